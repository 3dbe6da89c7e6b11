"""The rules that PART learns."""

from __future__ import annotations

from algorithms.report.thresholds import leaf_counts
from algorithms.rule_lists.model import DecisionList


class PartRules(DecisionList):
    kind = "part-rules"

    def text(self) -> str:
        return "\n\n".join(
            " AND\n".join(self.conditions(n)) + f": {self.label(n)} {leaf_counts(*self.tally(n))}"
            for n in range(self.size())
        )
