"""The Chart view: the user chooses one or two columns, and it offers the charts that fit them."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.steps import Steps
from algorithms.contract.views import Pick, View
from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Text
from algorithms.explore.charts import bars, crosstab, lines
from algorithms.explore.charts.groups import MOST_GROUPS
from algorithms.explore.charts.pairs import SCATTER, all_pairs
from algorithms.explore.charts.scatter import scatter_chart
from algorithms.plots.scatter import plottable, telling_pair
from algorithms.report.blocks import Notice, Report

MOST_RATED = 1000
_NONE = Text("None")


@dataclass(frozen=True)
class _Control:
    """A drop-down list, and the argument that each of its choices stands for."""

    pick: Pick
    values: Sequence[Any] | None = None


@dataclass(frozen=True)
class _Kind:
    """`draw` takes a keyword for each control."""

    title: Text
    draw: Callable[..., Report | Steps[Report]]
    controls: Sequence[_Control] = ()


def chart_view(table: Table) -> View:
    if not table.columns:
        return View("chart", Text("Chart"), lambda: (Notice(Text("The table has no columns.")),))
    x, y = (table.names.index(plottable(table)[place].name) for place in telling_pair(table))
    options = (
        Pick("x", Text("Column"), table.names, x),
        Pick("y", Text("Second column"), [_NONE, *table.names], 0 if x == y else y + 1),
    )
    build, more = partial(_build, table), partial(_more_options, table)
    return View("chart", Text("Chart"), build, options, explain=_about, more_options=more)


def _more_options(table: Table, chosen: Mapping[str, Any]) -> list[Pick]:
    kinds = _kinds(table, chosen["x"], chosen["y"])
    show = Pick("show", Text("Show"), [kind.title for kind in kinds])
    return [show, *(control.pick for control in kinds[chosen.get("show", 0)].controls)]


def _build(table: Table, x: int, y: int, show: int, **chosen: int) -> Steps[Report]:
    kind, arguments = _kinds(table, x, y)[show], {}
    for control in kind.controls:
        place = chosen[control.pick.key]
        arguments[control.pick.key] = place if control.values is None else control.values[place]
    drawn = kind.draw(**arguments)
    return (yield from drawn) if isinstance(drawn, Generator) else drawn


def _kinds(table: Table, first: int, second: int) -> list[_Kind]:
    """What fits the columns, the most telling first."""
    x, y = table.columns[first], table.columns[second - 1] if second else None
    if y is None or y is x:
        return _of_one(table, x)
    cloud = _scatter(table, x, y)
    if y.kind == "date" and x.kind != "date":
        return [*_over_time(table, y, x), cloud]
    if x.kind == "date":
        return [*_over_time(table, x, y), cloud]
    if y.labelled:
        numbers = [] if x.labelled else _numbers_by_group(table, y, x)
        return [*_labels_by_group(table, x, y), *numbers, cloud]
    if x.labelled:
        # A number such as a score from 1 to 5, or a 0 or 1, is counted like labels.
        return [*_numbers_by_group(table, x, y), _crosstab(table, x, y), cloud]
    line = partial(lines.line_chart, table, x, y, "mean")
    return [
        cloud,
        _Kind(Text("Line of means"), line, [_colour(table, labelled=True)]),
        *_numbers_by_group(table, x, y),
        _crosstab(table, x, y),
        _Kind(Text("All pairs"), partial(all_pairs, table, x, y)),
    ]


def _of_one(table: Table, x: Column) -> list[_Kind]:
    if x.kind == "date":
        return _over_time(table, x, None)
    counts = _Kind(Text("Bars of counts"), partial(bars.count_bars, table, x), _order(x))
    if x.labelled:
        return [counts]
    histogram = _Kind(Text("Histogram"), partial(bars.histogram_bars, table, x))
    return [histogram, _Kind(Text("Box plots"), partial(bars.box_plots, table, None, x)), counts]


def _numbers_by_group(table: Table, x: Column, y: Column) -> list[_Kind]:
    charts = (
        (Text("Bars of means"), bars.mean_bars),
        (Text("Box plots"), bars.box_plots),
        (Text("Bars of sums"), bars.sum_bars),
    )
    return [_Kind(title, partial(draw, table, x, y), _order(x)) for title, draw in charts]


def _labels_by_group(table: Table, x: Column, y: Column) -> list[_Kind]:
    scale = _Control(Pick("shares", Text("Bars"), [Text("Rows"), "%"]))
    kinds = [
        _crosstab(table, x, y),
        _Kind(Text("Stacked bars"), partial(crosstab.stacked_bars, table, x, y), [scale]),
    ]
    if 0 < len(y.labels) <= MOST_RATED:
        draw = partial(bars.rate_bars, table, x, y)
        rates = _Kind(Text("Bars of rates"), draw, [_label(table, y), *_order(x)])
        kinds.insert(0 if len(y.labels) <= 2 else 2, rates)
    return kinds


def _crosstab(table: Table, x: Column, y: Column) -> _Kind:
    choices = [Text("Rows"), Text("% of each row"), Text("% of each column")]
    cells = _Control(Pick("cells", Text("Cells"), choices))
    return _Kind(Text("Crosstab"), partial(crosstab.crosstab, table, x, y), [cells])


def _over_time(table: Table, dates: Column, y: Column | None) -> list[_Kind]:
    periods = lines.periods_for(dates)
    titles = [Text("Automatic"), *(Text(period.title) for period in periods)]
    period = _Control(Pick("period", Text("Period"), titles), [None, *periods])
    draw, controls = (
        partial(lines.line_chart, table, dates),
        [period, _colour(table, labelled=True)],
    )
    if y is None or y.kind == "date":
        return [] if y else [_Kind(Text("Line of counts"), partial(draw, None, "count"), controls)]
    if not y.labelled:
        return [
            _Kind(Text("Line of means"), partial(draw, y, "mean"), controls),
            _Kind(Text("Line of sums"), partial(draw, y, "sum"), controls),
        ]
    kinds = [_Kind(Text("Line of counts"), partial(draw, None, "count", colour=y), [period])]
    if 0 < len(y.labels) <= MOST_RATED:
        rates = _Kind(
            Text("Line of rates"), partial(draw, y, "rate"), [_label(table, y), *controls]
        )
        kinds.insert(0 if len(y.labels) <= 2 else 1, rates)
    return kinds


def _scatter(table: Table, x: Column, y: Column) -> _Kind:
    numbers = [column for column in table.columns if column.kind == "numeric"]
    controls = [
        _colour(table, default=table.target),
        _columns("size", Text("Size"), numbers),
        _columns("labels", Text("Point names"), table.columns),
    ]
    if not (x.labelled or y.labelled):
        trends = [_NONE, Text("One line"), Text("For each colour")]
        controls.append(_Control(Pick("trend", Text("Trend"), trends)))
    return _Kind(SCATTER, partial(scatter_chart, table, x, y), controls)


def _colour(table: Table, *, labelled: bool = False, default: str | None = None) -> _Control:
    offered = [c for c in table.columns if c.labelled or not (labelled or c.kind == "date")]
    return _columns("colour", Text("Colour"), offered, default)


def _columns(
    key: str, title: Text, offered: Sequence[Column], default: str | None = None
) -> _Control:
    names: list[Label] = [_NONE, *(column.name for column in offered)]
    place = names.index(default) if default is not None and default in names else 0
    return _Control(Pick(key, title, names, place), [None, *offered])


def _label(table: Table, y: Column) -> _Control:
    """The positive class of the target, and the rarer of any other two labels."""
    default = table.positive if y.name == table.target else None
    if default is None and len(y.labels) == 2:
        sample = y.values[spread_sample(table.rows, 2000)]
        default = int(np.count_nonzero(sample == 1) <= np.count_nonzero(sample == 0))
    return _Control(Pick("label", Text("Rate of"), y.labels, default or 0))


def _order(x: Column) -> list[_Control]:
    if not x.labelled:
        return []
    usual = Text("Commonest first") if len(x.labels) > MOST_GROUPS else Text("As listed")
    orders = [usual, Text("Highest first"), Text("Lowest first")]
    return [_Control(Pick("order", Text("Order"), orders))]


def _about() -> Report:
    return (
        Text("Select one column or two, and Show lists the charts that fit them."),
        Text("Click a bar, box, cell or point to select its rows."),
        Text(
            "Under a comparison of groups stands its test. Its p is the chance of differences "
            "this large if the groups were really alike; below 0.05, chance is a poor "
            "explanation. A difference does not show what causes it."
        ),
    )
