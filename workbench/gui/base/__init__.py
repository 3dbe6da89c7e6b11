"""What every part of the window builds on: the theme, small controls, jobs and the session."""
