"""The Classify tab."""

from workbench.gui.tabs.classify.tab import ClassifyTab

__all__ = ["ClassifyTab"]
