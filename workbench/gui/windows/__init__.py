"""The windows and dialogs that open beside the main one."""
