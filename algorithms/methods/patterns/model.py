"""The rules that were found, and what they suggest for a basket."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.contract.models import Model
from algorithms.contract.steps import Step, Steps
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Text
from algorithms.methods.patterns.baskets import baskets_of
from algorithms.methods.patterns.layouts import Layout
from algorithms.methods.patterns.rules import Metric, RuleList
from algorithms.methods.patterns.views import RuleViews, itemsets_view


class AssociationRules(Model):
    """`rules` holds the best of the `found` rules, and the first `reported` are the result.
    `itemsets` counts the frequent sets by size, and `sets` lists the commonest, padded with -1."""

    kind = "association-rules"
    layout: Layout
    rules: RuleList
    reported: int
    found: int
    metric: Metric
    min_metric: float
    support: float
    cycles: int
    itemsets: tuple[int, ...]
    sets: Ints
    set_counts: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not 0 <= self.reported <= len(self.rules.count):
            raise ValueError("reported")
        known = self.sets.max(initial=-1) < len(self.rules.items)
        if self.sets.shape[:-1] != (self.set_counts.size,) or not known:
            raise ValueError("sets")
        return self

    def used(self, table: Table) -> tuple[str, ...]:
        return self.layout.used

    def added_columns(self, table: Table, *, own: bool) -> Steps[tuple[Column, ...]]:
        """The first rule whose left side a basket holds and whose right side it does not."""
        baskets = yield from baskets_of(table, self.layout)
        first, codes = np.full((2, len(baskets.weights) + 1), np.nan)  # the last is for no basket
        labels: dict[str, int] = {}
        for rule in reversed(range(self.reported)):
            left, right = self.rules.sides(rule)
            lacking = np.flatnonzero(baskets.holding(left) & ~baskets.holding(right))
            first[lacking] = rule + 1
            codes[lacking] = labels.setdefault(", ".join(right), len(labels))
            yield Step()
        suggestion = Column("suggestion", codes[baskets.of_row], "nominal", tuple(labels))
        return suggestion, Column("rule", first[baskets.of_row])

    def views(self, table: Table) -> tuple[View, ...]:
        limits = {"support": self.support, "least": self.min_metric, "found": self.found}
        if self.metric == "lift":
            about = Text(
                "Rules with a support of {support} and a lift of {least} or more: {found}.",
                **limits,
            )
        else:
            about = Text(
                "Rules with a support of {support} and a confidence of {least} or more: {found}.",
                **limits,
            )
        rules, graph = RuleViews(self.rules, self.reported, about, table, self.layout).views()
        return rules, itemsets_view(self.rules, self.sets, self.set_counts), graph

    def facts(self) -> dict[str, Any]:
        rules, confidence, lift = self.rules, self.rules.confidence, self.rules.lift
        listed = [
            dict(zip(("if", "then"), rules.sides(rule), strict=True))
            | {
                "if_count": _count(rules.left_count[rule]),
                "count": _count(rules.count[rule]),
                "support": rules.count[rule] / rules.total,
                "confidence": confidence[rule],
                "lift": lift[rule],
            }
            for rule in range(self.reported)
        ]
        return {
            "baskets": _count(rules.total),
            "support": round(self.support, 12),
            "min_metric": self.min_metric,
            "cycles": self.cycles,
            "itemsets": self.itemsets,
            "rules_found": self.found,
            "rules": listed,
        }

    def headline(self) -> Text:
        return Text(
            "{count:rule|rules}, support {support}", count=self.reported, support=self.support
        )


def _count(value: float) -> float:
    return int(value) if float(value).is_integer() else float(value)
