"""What a tree shows: its wording, the reasons for its splits, its views and its replay."""
