"""A count, sum, mean or rate for each period of a date, or for each value of a number."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text
from algorithms.explore.charts.bars import rate_name
from algorithms.explore.charts.groups import caption, counted, groups_of, left_out, shown
from algorithms.report.blocks import Reply, Report
from algorithms.report.chart import Axis, Chart, Line

Measure: TypeAlias = Literal["count", "sum", "mean", "rate"]

MOST_LINES, MOST_PERIODS = 8, 50_000
_WANTED_PERIODS, _FILLED = 92, 0.6
_DAY = 86_400


@dataclass(frozen=True)
class Period:
    """`length` of numpy's `unit`, about `seconds` long, counted from `origin` units after 1970."""

    title: str
    seconds: float
    unit: str
    length: int = 1
    origin: int = 0

    def numbers(self, dates: Floats) -> Ints:
        units = np.floor(dates).astype("datetime64[s]").astype(f"datetime64[{self.unit}]")
        return (units.astype(np.int64) - self.origin) // self.length

    def starts(self, numbers: Ints) -> Floats:
        units = (numbers * self.length + self.origin).astype(f"datetime64[{self.unit}]")
        return units.astype("datetime64[s]").astype(np.int64).astype(np.float64)


PERIODS = (
    Period(N_("Each minute"), 60, "m"),
    Period(N_("Each hour"), 3600, "h"),
    Period(N_("Each day"), _DAY, "D"),
    Period(N_("Each week"), 7 * _DAY, "D", 7, origin=4),  # 5 January 1970 was a Monday
    Period(N_("Each month"), 30.44 * _DAY, "M"),
    Period(N_("Each quarter"), 91.31 * _DAY, "M", 3),
    Period(N_("Each year"), 365.25 * _DAY, "Y"),
)


def periods_for(dates: Column) -> list[Period]:
    span = dates.span[1] - dates.span[0]
    return [period for period in PERIODS if span <= MOST_PERIODS * period.seconds]


def line_chart(
    table: Table,
    x: Column,
    y: Column | None,
    measure: Measure,
    label: int = 0,
    colour: Column | None = None,
    period: Period | None = None,
) -> Steps[Report]:
    """A line for each group of `colour`. With no `period`, one is chosen to suit the dates."""
    weights = counted(table, *filter(None, (x, y)))
    notes, rows = left_out(table, weights), np.flatnonzero(weights)
    lines = shown(groups_of(colour), weights, most=MOST_LINES) if colour else None
    yield Step()
    if x.kind == "date":
        period = period or _suitable_period(x, x.values[rows])
        numbers = period.numbers(x.values[rows])
        places, at = (
            numbers - numbers.min(),
            period.starts(np.arange(numbers.min(), numbers.max() + 1)),
        )
        axis = Axis(Text("{name} ({period})", name=x.name, period=Text(period.title)), dates=True)
    else:
        (at, places), axis = np.unique(x.values[rows], return_inverse=True), Axis.of(x)
    yield Step()
    count = len(lines.names) if lines else 1
    cells = places + (lines.codes[rows] * len(at) if lines else 0)

    def totals(amounts: Floats) -> Floats:
        return np.bincount(cells, amounts, count * len(at)).reshape(count, -1).astype(np.float64)

    sizes = heights = totals(weights[rows])
    name = Text("Rows")
    if y is not None and measure != "count":
        values = 100.0 * (y.values[rows] == label) if measure == "rate" else y.values[rows]
        heights, name = totals(weights[rows] * values), Text("Sum of {name}", name=y.name)
        if measure != "sum":
            heights = heights / np.where(sizes > 0, sizes, 1.0)
            name = rate_name(y, label) if measure == "rate" else Text("Mean of {name}", name=y.name)
    # A period without rows has a total of 0, but no mean.
    averaged = measure in ("mean", "rate")
    drawn = sizes > 0 if averaged else np.ones(sizes.shape, np.bool_)
    layers = [
        Line(at[on], heights[n, on], n, lines.names[n] if lines else None, markers=on.sum() <= 60)
        for n, on in enumerate(drawn)
    ]
    if period is not None and not averaged:
        unit = _DAY if period.seconds >= _DAY else 1
        ends = Text(
            "The dates run from {first} to {last}, so the first and last periods may be partial.",
            first=x.show(x.values[rows].min() // unit * unit),
            last=x.show(x.values[rows].max() // unit * unit),
        )
        notes = (ends, *notes)

    def select(across: float, up: float) -> Reply:
        place = int(np.abs(at - across).argmin())
        line = np.where(drawn[:, place], np.abs(heights[:, place] - up), np.inf).argmin()
        return Reply(rows=table.ids[rows[cells == line * len(at) + place]])

    from_zero = measure != "mean" and heights.min() >= 0 and heights.max() > 0
    up = Axis(
        name, limits=(0.0, 1.05 * heights.max()) if from_zero else None, whole=measure == "count"
    )
    title = Text("{what} by {by}", what=name, by=x.name)
    return (Chart(title, axis, up, layers, caption(*notes), on_click=select),)


def _suitable_period(column: Column, dates: Floats) -> Period:
    """The shortest that makes a readable line, with rows in most of its periods."""
    offered, span = periods_for(column), np.ptp(dates)
    if not offered or np.abs(dates).max() > 1e12:
        raise Problem("The dates of {name} lie too far apart to chart.", name=column.name)
    for period in offered:
        if span <= _WANTED_PERIODS * period.seconds:
            numbers = period.numbers(dates)
            if (np.bincount(numbers - numbers.min()) > 0).mean() >= _FILLED:
                return period
    return offered[-1]
