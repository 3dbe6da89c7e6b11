"""The panes that tabs are made of."""
