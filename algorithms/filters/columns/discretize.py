"""Numbers cut into ordered intervals.

Dougherty, Kohavi and Sahami, Supervised and unsupervised discretization of continuous features
(1995). A value on a learned cut goes down, as in WEKA. One on a typed cut goes up, so that cuts
at 20 and 30 give the twenties.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import FiniteFloat, model_validator

from algorithms.compute.moments import known
from algorithms.contract.methods import Filter, Objection, Scope
from algorithms.contract.models import Transform
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Text
from algorithms.filters.columns.mdl import mdl_cuts, midpoint
from algorithms.filters.columns.per_column import ColumnFilter, IfPresent, Rule, Rules, captioned
from algorithms.pipeline.target import target_as_classes
from algorithms.report.blocks import Report
from algorithms.report.chart import Guide, Layer
from algorithms.report.formula import Formula, Fraction, joined

Method: TypeAlias = Literal["width", "frequency", "mdl", "cuts"]

MAX_BINS = 1000
_METHODS = {
    "width": N_("Equal width"),
    "frequency": N_("Equal frequency"),
    "mdl": N_("By the class (MDL)"),
    "cuts": N_("Typed cut points"),
}


class Intervals(Rule):
    kind = "intervals"
    cuts: tuple[float, ...]
    labels: tuple[str, ...]
    method: Method
    of_target: bool = False

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.labels) != len(self.cuts) + 1:
            raise ValueError("labels")
        return self

    def applied(self, column: Column) -> Column:
        side: Literal["left", "right"] = "right" if self.method == "cuts" else "left"
        codes = np.searchsorted(self.cuts, column.values, side).astype(np.float64)
        codes[np.isnan(column.values)] = np.nan
        return column.changed(values=codes, kind="nominal", labels=self.labels, ordered=True)

    def marks(self) -> Sequence[Layer]:
        return [Guide("x", cut) for cut in self.cuts[:50]]

    def fact(self) -> Any:
        return list(self.cuts)

    def working(self, column: Column, table: Table) -> Report:
        values, weights = known(column, table.weights)
        count = len(self.labels)
        named = {"name": column.name, "count": count}
        if not self.cuts:
            return (
                Text("No cut is worth making in {name}, so it becomes one interval.", **named),
                Formula(Text("intervals"), " = ", 1),
            )
        if self.method == "width" and len(values):
            low, high = float(values.min()), float(values.max())
            width = Fraction((high, " − ", low) if low >= 0 else (high, " + ", -low), count)
            return (
                Text("{name} is cut into {count} intervals of equal width.", **named),
                Formula(Text("width"), " = ", width, " = ", high / count - low / count),
            )
        if self.method == "frequency":
            total = float(weights.sum())
            return (
                Text(
                    "{name} is cut into {count} intervals with about as many rows in each. "
                    "Equal values stay together.",
                    **named,
                ),
                Formula(Text("rows"), " ≈ ", Fraction(total, count), " = ", total / count),
            )
        listed = Formula(Text("cut points"), " = ", *joined(", ", list(self.cuts)))
        if self.method == "mdl":
            sentence = Text(
                "{name} is cut into {count} intervals, wherever a cut tells more about the class "
                "than it costs to describe.",
                **named,
            )
        else:
            sentence = Text(
                "{name} is cut into {count} intervals. A value on a cut point goes up.", **named
            )
        return (sentence, listed)


class Discretize(ColumnFilter):
    kind = "discretize"
    title = N_("Discretise")
    about = N_(
        "Turns numbers into ordered intervals: of equal width, with equal numbers of rows, "
        "where the class changes, or at cut points that you type."
    )
    source = (
        "Fayyad and Irani, Multi-interval discretization of continuous-valued attributes (1993)"
    )
    order = 13
    column_kinds = ("numeric", "date")
    fact_name = "cut_points"

    method: Method = setting("width", N_("Cut by"), choices=_METHODS)
    bins: int = setting(
        5, N_("Intervals"), help=N_("For equal width and equal frequency."), ge=2, le=MAX_BINS
    )
    cuts: tuple[FiniteFloat, ...] = setting(
        (),
        N_("Cut points"),
        help=N_(
            "If any are typed, they are used. 20, 30 gives: under 20, the twenties, 30 and up."
        ),
        max_length=MAX_BINS,
    )
    names: tuple[str, ...] = setting(
        (),
        N_("Names of the intervals"),
        help=N_("One more name than typed cut points, such as: teens, twenties, older."),
        advanced=True,
    )
    pinned: Intervals | None = setting(None, N_("Intervals of the target"), editor="hidden")

    def learn(self, column: Column, table: Table) -> Steps[Rule | None]:
        if self.pinned is not None and self.pinned.column == column.name:
            return self.pinned
        yield Step()
        if self.cuts:
            cuts = np.unique(self.cuts)
        elif self.method == "mdl":
            cuts = yield from mdl_cuts(column, table.y, table.weights)
        elif self.method == "frequency":
            cuts = equal_frequency(*known(column, table.weights), self.bins)
        else:
            cuts = equal_width(known(column, table.weights)[0], self.bins)
        return Intervals(
            column=column.name,
            cuts=tuple(cuts.tolist()),
            labels=self.names or interval_labels(column, cuts, upward=bool(self.cuts)),
            method="cuts" if self.cuts else self.method,
            of_target=column.name == table.target,
        )

    def chosen(self, table: Table) -> list[Column]:
        """A target that is named is cut too, which turns a number to predict into a class."""
        return [table[name] for name in dict.fromkeys(self.columns)] or super().chosen(table)

    def in_folds(self, fitted: Transform) -> Filter:
        """The target's intervals define the classes, so every fold takes those of all rows."""
        rules = fitted.rules if isinstance(fitted, Rules) else ()
        of_target = [rule for rule in rules if isinstance(rule, Intervals) and rule.of_target]
        return IfPresent(step=self.changed(pinned=of_target[0]) if of_target else self)

    def scope(self) -> Scope:
        return "edit" if self.cuts else "learned"

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if self.method == "cuts" and not self.cuts:
            reason = Text("Type at least one cut point, such as 20, 30, 40.")
        elif self.names and not (
            self.cuts and len(set(self.names)) == len(self.names) == len(set(self.cuts)) + 1
        ):
            reason = Text("Type the cut points, and one more name than cut points, all different.")
        elif self.method == "mdl" and not self.cuts and table.classes is None:
            reason = Text("Cutting by the class needs a nominal target.")
            return (Objection(reason, target_as_classes(table)),)
        else:
            return super().objections(table)
        return (Objection(reason),)

    def caption(self) -> Text:
        if self.cuts:
            title = Text("Discretise at {cuts}", cuts=sorted(set(self.cuts)))
        elif self.method == "mdl":
            title = Text("Discretise by the class")
        elif self.method == "frequency":
            title = Text("Discretise into {bins} equal groups", bins=self.bins)
        else:
            title = Text("Discretise into {bins} equal widths", bins=self.bins)
        return captioned(title, self.columns)


def equal_width(values: Floats, bins: int) -> Floats:
    if not len(values):
        return np.empty(0)
    low, high = float(values.min()), float(values.max())
    shares = np.arange(1, bins) / bins
    cuts = low * (1 - shares) + high * shares
    # Rounding noise would send a value that equals the printed cut to the wrong side.
    noise = max(abs(low), abs(high)) * 1e-15
    cuts = np.array([float(f"{cut:.15g}") if abs(cut) > noise else 0.0 for cut in cuts])
    return np.unique(cuts[(low <= cuts) & (cuts < high)])


def equal_frequency(values: Floats, weights: Floats, bins: int) -> Floats:
    """Each interval aims at an equal share of the rows that are left, so that a very common
    value takes one interval and not several."""
    if len(values) and weights.min() == weights.max():
        values = np.sort(values)
    else:
        order = np.argsort(values)
        values, weights = values[order], weights[order]
    gaps = np.flatnonzero(values[1:] > values[:-1])
    below, total = np.cumsum(weights)[gaps], float(weights.sum())
    cuts, first, done = [], 0, 0.0
    for left in range(min(bins, len(gaps) + 1), 1, -1):
        aim = done + (total - done) / left
        place = int(np.searchsorted(below, aim))
        if place == len(gaps) or (place and aim - below[place - 1] < below[place] - aim):
            place -= 1
        place = min(max(place, first), len(gaps) - left + 1)
        cuts.append(midpoint(values[gaps[place]], values[gaps[place] + 1]))
        first, done = place + 1, float(below[place])
    return np.array(cuts, dtype=np.float64)


def interval_labels(column: Column, cuts: Floats, *, upward: bool = False) -> tuple[str, ...]:
    if not len(cuts):
        return ("(-∞, ∞)",)
    if column.kind == "date":
        shown = [column.show(round(cut)) for cut in cuts.tolist()]
    else:
        shown = [f"{cut:.{15 if upward or abs(cut) >= 1e6 else 7}g}" for cut in cuts]
    if len(set(shown)) < len(shown):
        shown = [repr(cut) for cut in cuts.tolist()]
    if upward:
        return (f"< {shown[0]}", *(f"[{a}, {b})" for a, b in pairwise(shown)), f"≥ {shown[-1]}")
    return (f"≤ {shown[0]}", *(f"({a}, {b}]" for a, b in pairwise(shown)), f"> {shown[-1]}")
