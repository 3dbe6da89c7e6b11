"""CHAID, which merges categories and splits by significance."""
