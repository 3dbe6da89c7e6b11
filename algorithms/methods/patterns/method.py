"""Apriori (Agrawal and Srikant, 1994), with WEKA's search for a support and its order of rules."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from algorithms.contract import weka
from algorithms.contract.methods import Algorithm, Objection
from algorithms.contract.steps import Steps, stages
from algorithms.core.record import setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Remark, Text
from algorithms.filters.columns.discretize import Discretize
from algorithms.methods.patterns import replay
from algorithms.methods.patterns.baskets import Baskets, baskets_of
from algorithms.methods.patterns.layouts import Layout, Reading, layout_of, present_value
from algorithms.methods.patterns.model import AssociationRules
from algorithms.methods.patterns.rules import Metric, Wanted, padded
from algorithms.methods.patterns.search import Cycle, Search

READING, MINING = stages({N_("Reading the baskets"): 1, N_("Counting itemsets"): 4})
MAX_RULES = 100_000
_KEPT = 2000
_FLOOR, _STEP = 0.1, 0.05
_USUAL = {"confidence": 0.9, "lift": 1.1}


def _from_weka(values: weka.Values) -> weka.Values:
    """A step that reaches the floor at once asks for that one support."""
    values.setdefault("min_metric", _USUAL[values.get("metric", "confidence")])
    if 1 - values.get("support_step", _STEP) <= values["lowest_support"]:
        values |= {"min_support": values.pop("lowest_support"), "support_step": _STEP}
    return values


def _to_weka(values: weka.Values) -> weka.Values:
    if values["min_support"] is not None:
        values |= {"lowest_support": values["min_support"], "support_step": 1.0}
    return values


class Apriori(Algorithm):
    """Unlike other methods it treats every column alike, the target included."""

    kind = "apriori"
    role = "associator"
    title = N_("Association rules (Apriori)")
    about = N_(
        "Finds the sets of items that many baskets hold, growing them one item at a time, and "
        "turns them into rules such as bread → butter."
    )
    suits = N_("What is bought together, and which labels of a table go together.")
    source = "Agrawal and Srikant (1994)"
    order = 70
    schemes = (
        weka.Scheme(
            "weka.associations.Apriori",
            weka.Value("N", "rules"),
            weka.Coded("T", "metric", {"0": "confidence", "1": "lift"}),
            weka.Value("C", "min_metric"),
            weka.Value("D", "support_step", read=float),
            weka.Fixed("U", "1.0"),
            weka.Value("M", "lowest_support", read=float),
            weka.Fixed("S", "-1.0"),
            weka.Flag("A", class_rules=True),
            weka.Fixed("c", "-1"),
            weka.Flag("I"),
            weka.Flag("V"),
            settle=_from_weka,
            unsettle=_to_weka,
            lowest_support=_FLOOR,
        ),
    )

    rules: int = setting(10, N_("Rules wanted"), ge=1, le=MAX_RULES)
    metric: Metric = setting(
        "confidence",
        N_("Rank by"),
        help=N_("Confidence is how often a rule holds. Lift compares that with chance."),
        choices={"confidence": N_("Confidence"), "lift": N_("Lift")},
    )
    min_metric: float | None = setting(
        None,
        N_("Least confidence or lift"),
        help=N_("Automatic is 0.9, or less if that gives no rules; for lift it is 1.1."),
        ge=0.0,
    )
    min_support: float | None = setting(
        None,
        N_("Minimum support"),
        help=N_("A share of the baskets. Automatic lowers it until there are enough rules."),
        gt=0.0,
        le=1.0,
    )
    class_rules: bool = setting(
        False,
        N_("Only rules for the target"),
        help=N_("The right side is one label of the target, or else of the last column."),
    )
    max_items: int | None = setting(None, N_("Most items in a rule"), advanced=True, ge=2)
    layout: Reading = setting(
        "auto",
        N_("Items are"),
        advanced=True,
        choices={
            "auto": N_("Automatic"),
            "labels": N_("All labels, no and 0 too"),
            "presence": N_("Only yes and 1"),
            "log": N_("Rows of a log"),
        },
    )
    order_column: str = setting("", N_("Order column of a log"), advanced=True, editor="column")
    item_column: str = setting("", N_("Item column of a log"), advanced=True, editor="column")
    lowest_support: float | None = setting(
        None,
        N_("Lowest support to try"),
        help=N_("Automatic is 0.1, as in WEKA, and goes on to 0.001 on sparse data."),
        advanced=True,
        gt=0.0,
        le=1.0,
    )
    support_step: float = setting(_STEP, N_("Step of the support"), advanced=True, ge=0.001, le=1.0)

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if not table.rows:
            return super().objections(table)
        try:
            layout = self._layout(table)
        except Problem as problem:
            return (Objection(problem.text),)
        numeric = (
            [] if layout.pooled else [table[n] for n in layout.columns if not table[n].labelled]
        )
        if numbers := tuple(column.name for column in numeric if present_value(column) is None):
            reason = Text(
                "Association rules need labels, and these columns hold numbers: {names}. Cut them "
                "into intervals, or set them aside.",
                names=numbers,
            )
            return (Objection(reason, Discretize(columns=numbers, method="frequency", bins=3)),)
        if not layout.pooled and len(layout.columns) < 2:
            reason = Text(
                "Association rules need two or more columns of labels or of 0 and 1, or a log "
                "with an order column and an item column."
            )
        elif self.class_rules and layout.pooled:
            reason = Text(
                "Rules for the target need a column for each item, and one for the class."
            )
        elif self.metric == "confidence" and (self.min_metric or 0) > 1:
            reason = Text(
                "A confidence is at most 1, so {value} gives no rule.", value=self.min_metric
            )
        else:
            return ()
        return (Objection(reason),)

    def also_reads(self, table: Table) -> tuple[str, ...]:
        try:
            layout = self._layout(table)
        except Problem:
            return ()
        return layout.used if layout.pooled else ()

    def fit(self, table: Table) -> Steps[AssociationRules]:
        self.check(table)
        layout = self._layout(table)
        baskets = yield from READING.run(baskets_of(table, layout))
        if baskets.total <= 0:
            raise Problem("No basket has any weight.")
        first_class = int((baskets.family < len(layout.columns) - 1).sum())
        least = _USUAL[self.metric] if self.min_metric is None else self.min_metric
        kept = max(self.rules, _KEPT)
        wanted = Wanted(self.metric, least, kept, first_class if self.class_rules else None)
        search = Search(baskets, wanted, self.rules, self.max_items)
        cycle = yield from MINING.run(self._searching(search, layout))
        yield from replay.steps(search, cycle)

        levels = [level for level in cycle.levels if len(level.sets)]
        sizes = [len(level.sets) for level in levels]
        if self.class_rules:
            sizes = [int((level.sets[:, -1] >= first_class).sum()) for level in levels[1:]]
        counts = cycle.found.counts[1:]
        commonest = np.sort(np.argsort(-counts, kind="stable")[:_KEPT])
        return AssociationRules(
            layout=layout,
            rules=cycle.found.best,
            reported=min(self.rules, cycle.found.number),
            found=cycle.found.number,
            metric=self.metric,
            min_metric=cycle.least,
            support=cycle.support,
            cycles=len(search.tried),
            itemsets=tuple(size for size in sizes if size),
            sets=padded([level.sets for level in cycle.levels])[commonest],
            set_counts=counts[commonest],
            notices=(*_reading_notices(table, layout, baskets), *_search_notices(cycle, least)),
        )

    def _searching(self, search: Search, layout: Layout) -> Steps[Cycle]:
        if self.min_support is not None:
            return (yield from search.mine(self.min_support, search.wanted.least))
        cycle = yield from search.downwards(self.support_step, self.lowest_support or _FLOOR)
        enough = cycle.found.number >= (self.rules if layout.of_baskets else 1)
        if enough or self.lowest_support is not None:
            return cycle
        free = self.min_metric is None and self.metric == "confidence"
        return (yield from search.further(cycle, any_confidence=free))

    def _layout(self, table: Table) -> Layout:
        """For class rules the class comes last, and each of its labels is an item."""
        layout = layout_of(table, self.layout, self.order_column, self.item_column)
        if not self.class_rules or not layout.columns or layout.pooled:
            return layout
        last = table.target if table.target in layout.columns else layout.columns[-1]
        return layout.changed(
            columns=(*(name for name in layout.columns if name != last), last),
            flags=tuple(n for n in layout.flags if n != last or len(table[n].labels) == 1),
        )


def _reading_notices(table: Table, layout: Layout, baskets: Baskets) -> Iterator[Text]:
    if layout.order:
        yield Text(
            "The rows were read as a log: each {order} is a basket, and {item} names its items. "
            "That gives {count:basket|baskets}.",
            order=layout.order,
            item=layout.columns[0],
            count=len(baskets.weights),
        )
        if lost := int((baskets.of_row < 0).sum()):
            yield Text("Rows with no order were left out: {count}.", count=lost)
    elif layout.pooled:
        yield Remark("Each row is a basket of the items under {names}.", names=layout.columns)
    elif any(len(table[name].labels) != 1 for name in layout.flags):
        yield Remark("Only yes and 1 count as items, so no rule speaks of what a basket lacks.")
    used = set(layout.used)
    if unused := [column.name for column in table.inputs if column.name not in used]:
        yield Remark("These columns give no items: {names}.", names=unused)


def _search_notices(cycle: Cycle, least: float) -> Iterator[Text]:
    if not cycle.found.number:
        yield Text("No rule was found. Lower the minimum support, or the least confidence or lift.")
    elif cycle.least < least:
        yield Text(
            "No well-supported rule reaches a confidence of {usual}, so the least confidence was "
            "lowered to {least}. A rule whose lift is near 1 is no better than chance.",
            usual=least,
            least=cycle.least,
        )
