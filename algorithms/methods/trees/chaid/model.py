"""A CHAID tree, with the test of its first split."""

from __future__ import annotations

import math
from typing import Any

from algorithms.methods.trees.model import TreeModel


class ChaidModel(TreeModel):
    kind = "chaid-tree"
    root_statistic: float | None
    root_log_p: float | None

    def facts(self) -> dict[str, Any]:
        return {
            **super().facts(),
            "root_statistic": self.root_statistic,
            "root_branches": int(self.members[0].tree.child_count[0]),
            "root_p": None if self.root_log_p is None else math.exp(self.root_log_p),
        }
