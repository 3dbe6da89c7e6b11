"""The pictures of association rules: their table and scatter, the itemsets, and the graph."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from algorithms.contract.steps import finish
from algorithms.contract.views import Pick, Toggle, View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.patterns.baskets import Baskets, baskets_of
from algorithms.methods.patterns.layouts import Layout
from algorithms.methods.patterns.rules import RuleList, named
from algorithms.report.blocks import Cell, Grid, Heading, Reply, Report
from algorithms.report.chart import Arrows, Axis, Chart, Labels, Layer, Line, Points
from algorithms.report.formula import Formula, Fraction

SUPPORT, CONFIDENCE, LIFT = Text("Support"), Text("Confidence"), Text("Lift")
_GRAPHED, _NUMBERED, _LONGEST_NAME = 20, 30, 36


def count_cell(count: float) -> Cell:
    return int(count) if float(count).is_integer() else float(count)


def rule_text(rules: RuleList, rule: int) -> str:
    return " → ".join(", ".join(side) for side in rules.sides(rule))


def rule_working(rules: RuleList, rule: int) -> Report:
    both, left, right = rules.count[rule], rules.left_count[rule], rules.right_count[rule]
    total, lift = rules.total, rules.lift[rule]
    chance = Fraction((both, " × ", total), (left, " × ", right))
    return (
        Heading(rule_text(rules, rule)),
        Text(
            "Of {total:basket|baskets}, {left} hold the left side, {right} hold the right side, "
            "and {both} hold both.",
            total=total,
            left=left,
            right=right,
            both=both,
        ),
        Formula(SUPPORT, " = ", Fraction(both, total), " = ", both / total),
        Formula(CONFIDENCE, " = ", Fraction(both, left), " = ", both / left),
        Formula(LIFT, " = ", chance, " = ", lift),
        Text(
            "With the left side, the right side is {lift} times as common as in all baskets.",
            lift=lift,
        ),
    )


def rules_grid(rules: RuleList, shown: Ints, caption: Text | None = None) -> Grid:
    figures = np.column_stack([rules.support, rules.confidence, rules.lift])
    cells: list[list[Cell]] = [
        [*map(", ".join, rules.sides(n)), count_cell(rules.count[n]), *figures[n].tolist()]
        for n in shown
    ]
    header = [Text("Left side"), Text("Right side"), Text("Baskets"), SUPPORT, CONFIDENCE, LIFT]
    numbers = [str(rule + 1) for rule in shown]
    return Grid("", header, cells, numbers, caption=caption, formats={3: 3, 4: 3, 5: 2})


@dataclass(frozen=True, eq=False)
class RuleViews:
    rules: RuleList
    reported: int
    about: Text
    table: Table
    layout: Layout

    def views(self) -> tuple[View, View]:
        names = [self.rules.items[item] for item in self._items]
        sides = [Text("Either side"), Text("Left side"), Text("Right side")]
        picks = (
            Pick("item", Text("With the item"), [Text("Any item"), *names]),
            Pick("side", Text("Side"), sides),
        )
        every = Toggle("every", Text("List more rules"))
        return (
            View("rules", Text("Rules"), self._table, (*picks, every), explain=_definitions),
            View("graph", Text("Graph"), self._graph, picks, explain=_definitions),
        )

    @cached_property
    def _items(self) -> list[int]:
        used = np.union1d(self.rules.left, self.rules.right)
        return sorted(used[used >= 0].tolist(), key=self.rules.items.__getitem__)

    @cached_property
    def _baskets(self) -> Baskets:
        return finish(baskets_of(self.table, self.layout))

    def _matching(self, item: int, side: int) -> Ints:
        left, right = self.rules.left, self.rules.right
        if not 0 < item <= len(self._items):
            return np.arange(len(left))
        items = (np.maximum(left, right), left, right)[side]
        return np.flatnonzero((items == self._items[item - 1]).any(axis=1))

    def _select(self, rule: int) -> Reply:
        left, right = self.rules.sides(rule)
        held = np.append(self._baskets.holding(left + right), False)
        return Reply(rule_working(self.rules, rule), self.table.ids[held[self._baskets.of_row]])

    def _table(self, item: int, side: int, every: bool) -> Report:
        matching = self._matching(item, side)
        if not len(matching):
            return self.about, Text("No rule to show.")
        shown = matching if every else matching[: self.reported]
        grid = rules_grid(self.rules, shown, self.about)
        clickable = replace(grid, on_cell=lambda row, _: self._select(int(shown[row])))
        return clickable, self._scatter(matching, len(shown))

    def _scatter(self, matching: Ints, listed: int) -> Chart:
        x, y = self.rules.support[matching], self.rules.confidence[matching]
        layers: list[Layer] = [Points(x[listed:], y[listed:], groups=-1, style="small")]
        layers.append(Points(x[:listed], y[:listed], values=self.rules.lift[matching[:listed]]))
        if listed <= _NUMBERED:
            numbers = [str(rule + 1) for rule in matching[:listed]]
            layers.append(Labels(x[:listed], y[:listed], numbers, beside=True))

        def nearest(at_x: float, at_y: float) -> Reply:
            gaps = np.hypot((x - at_x) / (np.ptp(x) or 1), (y - at_y) / (np.ptp(y) or 1))
            return self._select(int(matching[gaps.argmin()]))

        caption = Text("A listed rule is brighter the higher its lift. The other rules are grey.")
        title = Text("Support and confidence")
        margin = 0.15 * (float(np.ptp(y)) or 0.1)
        up = Axis(CONFIDENCE, limits=(y.min() - margin / 2, y.max() + margin))
        return Chart(title, Axis(SUPPORT), up, layers, caption, on_click=nearest)

    def _graph(self, item: int, side: int) -> Report:
        shown = self._matching(item, side)[: min(self.reported, _GRAPHED)]
        if not len(shown):
            return self.about, Text("No rule to show.")
        middle, heights = np.zeros(len(shown)), _spread(len(shown))
        layers: list[Layer] = []
        for across, sides in ((-1.0, self.rules.left[shown]), (1.0, self.rules.right[shown])):
            layers += self._links(across, sides, heights)
        numbers = [str(rule + 1) for rule in shown]
        layers.append(Points(middle, heights, values=self.rules.lift[shown]))
        layers.append(Labels(middle, heights, numbers, beside=True))
        chart = Chart(
            Text("From items, through rules, to items"),
            Axis(limits=(-1.7, 1.7), hidden=True),
            Axis(limits=(0.0, 1.0), hidden=True),
            layers,
            Text("Each dot is a rule, and is brighter the higher its lift."),
            on_click=lambda _, y: self._select(int(shown[np.abs(heights - y).argmin()])),
        )
        return (chart,)

    def _links(self, across: float, sides: Ints, heights: Floats) -> list[Layer]:
        """One side's items, each near the mean height of its rules so that few lines cross."""
        rule = np.nonzero(sides >= 0)[0]
        items, which = np.unique(sides[sides >= 0], return_inverse=True)
        means = np.bincount(which, rule) / np.bincount(which)
        y = _spread(len(items))[np.argsort(np.argsort(means, kind="stable"))]
        names = [_shortened(name) for name in named(self.rules.items, items)]
        labels = Labels(np.full(len(items), 1.2 * across), y, names, boxed=True)
        ends = np.full(len(rule), 0.7 * across)
        gaps, outer = np.full(len(items), np.nan), np.full(len(items), across)
        stubs = np.c_[0.7 * outer, 1.2 * outer, gaps].ravel(), np.repeat(y, 3)
        near = 0.04 * ends, heights[rule]
        arrows = (
            Arrows(ends, y[which], *near, -1) if across < 0 else Arrows(*near, ends, y[which], -1)
        )
        return [Line(*stubs, -1, thin=True), arrows, labels]


def _spread(count: int) -> Floats:
    return 1 - (np.arange(count) + 0.5) / count


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def _definitions() -> Report:
    return (
        Text(
            "A rule A → B says that baskets with A tend to hold B too. Here n counts baskets, and "
            "N is the number of all of them."
        ),
        Text("Click a rule to select its rows and see its arithmetic."),
        Formula(SUPPORT, " = ", Fraction("n(A, B)", "N")),
        Formula(CONFIDENCE, " = ", Fraction("n(A, B)", "n(A)")),
        Formula(LIFT, " = ", Fraction("n(A, B) × N", "n(A) × n(B)")),
        Text("A lift of 1 is what chance gives, however high the confidence is."),
    )


def itemsets_view(rules: RuleList, sets: Ints, counts: Floats) -> View:
    return View("itemsets", Text("Itemsets"), partial(_itemsets, rules, sets, counts))


def _itemsets(rules: RuleList, sets: Ints, counts: Floats) -> Report:
    if not len(sets):
        return (Text("No item reaches the minimum support."),)
    cells: list[list[Cell]] = [
        [", ".join(items), len(items), count_cell(counts[place]), counts[place] / rules.total]
        for place in np.argsort(-counts, kind="stable")
        if (items := named(rules.items, sets[place]))
    ]
    header = [Text("Itemset"), Text("Size"), Text("Baskets"), SUPPORT]
    title = Text("The {count} commonest frequent itemsets", count=len(sets))
    return (Grid(title, header, cells, formats={3: 3}),)
