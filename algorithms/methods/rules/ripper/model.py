"""The rules that RIPPER learns."""

from __future__ import annotations

from algorithms.rule_lists.model import DecisionList


class RipperRules(DecisionList):
    kind = "ripper-rules"

    def text(self) -> str:
        lines = []
        for number in range(self.size()):
            conditions = " and ".join(f"({words})" for words in self.conditions(number))
            counts = "/".join(repr(round(count, 6) + 0.0) for count in self.tally(number))
            lines.append(
                f"{conditions} => {self.schema_table.target}={self.label(number)} ({counts})"
            )
        return "\n".join(lines)
