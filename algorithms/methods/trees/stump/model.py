"""A fitted stump."""

from __future__ import annotations

from typing import Any

from algorithms.core.text import Text
from algorithms.methods.trees.model import TreeModel


class StumpModel(TreeModel):
    kind = "stump-tree"

    def headline(self) -> Text:
        words = self.words()
        if words.tree.size == 1:
            return super().headline()
        return Text("splits on {name}", name=words.column(0).name)

    def facts(self) -> dict[str, Any]:
        facts = super().facts()
        return {**facts, "rules": facts["tree"]}
