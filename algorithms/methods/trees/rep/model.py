"""A fitted REP tree."""

from __future__ import annotations

from typing import Self

from pydantic import model_validator

from algorithms.core.record import Floats
from algorithms.methods.trees.model import TreeModel
from algorithms.methods.trees.rep.views import RepWording


class RepModel(TreeModel):
    """`tallies` (nodes × 4) gives each node's growing weight and error, then its held-out weight
    and error. An error is a misclassified weight, or a mean square about the growing mean."""

    kind = "reduced-error-tree"
    tallies: Floats

    @model_validator(mode="after")
    def _a_tally_for_each_node(self) -> Self:
        if self.tallies.shape != (self.members[0].tree.size, 4):
            raise ValueError("tallies")
        return self

    def words(self, member: int = 0) -> RepWording:
        tree = self.members[member].tree
        return RepWording(tree, self.schema_table, strict=True, tallies=self.tallies)
