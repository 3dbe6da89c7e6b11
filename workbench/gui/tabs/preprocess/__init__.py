"""The Preprocess tab: the columns on the left, views of the table, and its steps on the right."""

from workbench.gui.tabs.preprocess.tab import PreprocessTab

__all__ = ["PreprocessTab"]
