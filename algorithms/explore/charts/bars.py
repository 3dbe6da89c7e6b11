"""Groups side by side: bars of a count, sum, mean or rate, and box plots."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.compute.moments import quantiles
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Text, format_number
from algorithms.explore.charts.groups import (
    Groups,
    Shown,
    as_counts,
    caption,
    counted,
    groups_of,
    left_out,
    moments,
    select_group,
    shown,
)
from algorithms.explore.charts.significance import evidence, mean_intervals, rate_intervals
from algorithms.explore.charts.working import labels_test, means_test
from algorithms.plots.histogram import histogram, histogram_chart
from algorithms.report.blocks import Grid, Reply, Report
from algorithms.report.chart import Axis, Bars, Chart, Labels, Layer, Line, Points

HEIGHT = 1.5
"""A chart's share of the room above its test and table."""
_LABELLED_BARS = 10
_FILL = 2  # the palette's green, on which whiskers and medians can be seen in every theme
_WHISKER = 1.5


def count_bars(table: Table, x: Column, order: int = 0) -> Report:
    """`order` is 0 for the data's own, 1 for the highest first and 2 for the lowest first."""
    groups, weights = groups_of(x), counted(table)
    drawn = shown(groups, weights, _ranks(groups.totals(weights), order))
    counts = drawn.totals(weights)
    title = Text("Rows by {by}", by=x.name)
    chart = _bars(title, Axis(Text("Rows"), whole=True), table, drawn, counts, weights)
    shares = np.round(100 * counts / counts.sum(), 1)
    return chart, _figures(table, drawn, [Text("Rows"), "%"], counts, shares, digits=1)


def sum_bars(table: Table, x: Column, y: Column, order: int = 0) -> Report:
    groups, weights = groups_of(x), counted(table, y)
    amounts = weights * np.where(weights > 0, y.values, 0.0)
    drawn = shown(groups, weights, _ranks(groups.totals(amounts), order))
    sums, name = drawn.totals(amounts), Text("Sum of {name}", name=y.name)
    chart = _bars(_by(name, x), Axis(name), table, drawn, sums, weights)
    return chart, _figures(table, drawn, [Text("Rows"), Text("Sum")], drawn.totals(weights), sums)


def mean_bars(table: Table, x: Column, y: Column, order: int = 0) -> Steps[Report]:
    groups, weights = groups_of(x), counted(table, y)
    yield Step()
    drawn = shown(groups, weights, _ranks(moments(groups, y.values, weights).means, order))
    found, name = moments(drawn, y.values, weights), Text("Mean of {name}", name=y.name)
    yield Step()
    ends = mean_intervals(moments(drawn, y.values, evidence(weights)))
    chart = _bars(_by(name, x), Axis(name), table, drawn, found.means, weights, ends)
    titles = [Text("Rows"), Text("Mean"), Text("Standard deviation"), *_interval_titles()]
    figures = found.counts, found.means, np.sqrt(found.variances), *ends
    return chart, *means_test(groups, y, weights), _figures(table, drawn, titles, *figures)


def rate_bars(table: Table, x: Column, y: Column, label: int, order: int = 0) -> Steps[Report]:
    """The percentage of each group's rows whose `y` has the code `label`."""
    groups, weights, hit = groups_of(x), counted(table, y), y.values == label
    yield Step()
    with np.errstate(all="ignore"):
        ranks = _ranks(groups.totals(weights * hit) / groups.totals(weights), order)
    drawn = shown(groups, weights, ranks)
    counts, hits = drawn.totals(weights), drawn.totals(weights * hit)
    yield Step()
    rates, name = 100 * hits / counts, rate_name(y, label)
    sizes = drawn.totals(evidence(weights))
    low, high = (100 * end for end in rate_intervals(hits / counts, sizes))
    overall = 100 * hits.sum() / counts.sum()
    digits = 1 if overall == 0 else min(max(1 - math.floor(math.log10(overall)), 1), 6)
    percent = f"{{:.{digits}f}}%".format  # a rare event must not read as 0.0%
    told = Text("The rate over all rows is {share}.", share=percent(overall))
    ends = low, high
    chart = _bars(_by(name, x), Axis(name), table, drawn, rates, weights, ends, percent, (told,))
    titles: list[Label] = [Text("Rows"), y.labels[label], "%", *_interval_titles()]
    shares = np.round([rates, low, high], digits)
    figures = _figures(table, drawn, titles, counts, hits, *shares, counts=2, digits=digits)
    outcome = Groups(y.name, hit.astype(np.int64), ("", ""))
    return chart, *labels_test(groups, outcome, weights), figures


def rate_name(y: Column, label: int) -> Text:
    return Text("% with {name} = {label}", name=y.name, label=y.labels[label])


def box_plots(table: Table, x: Column | None, y: Column, order: int = 0) -> Steps[Report]:
    """Tukey's boxes of `y`, one for each group of `x` or one for all rows."""
    weights = counted(table, y)
    groups = groups_of(x) if x else Groups("", np.zeros(table.rows, np.int64), [y.name])
    drawn = shown(groups, weights, _ranks(moments(groups, y.values, weights).means, order))
    boxes = np.empty((7, len(drawn.names)))
    for place in range(len(drawn.names)):
        yield Step(place / len(drawn.names))
        rows = np.flatnonzero(drawn.codes == place)
        boxes[:, place] = _box(y.values[rows], weights[rows])
    least, low, lower, median, upper, high, greatest = boxes
    beyond = (drawn.codes >= 0) & ((y.values < low[drawn.codes]) | (y.values > high[drawn.codes]))
    at, where = drawn.places, drawn.codes[beyond].astype(np.float64)
    layers = (
        _whiskers(at, low, high),
        Bars(at, upper - lower, 0.6, drawn.colours(_FILL), horizontal=True, starts=lower),
        Line(_segments(median, median), _segments(at - 0.3, at + 0.3), None),
        Points(y.values[beyond], where, table.ids[beyond], style="small"),
    )
    key = Text(
        "A box holds the middle half of the rows, with a line at the median. Rows more than 1.5 "
        "boxes beyond it are dots."
    )
    chart = Chart(
        _by(y.name, x) if x else y.name,
        Axis.of(y),
        drawn.axis(),
        layers,
        caption(key, *left_out(table, weights)),
        on_click=partial(_select_bar, table, drawn),
        height=HEIGHT,
    )
    titles = [Text("Rows"), Text("Minimum"), Text("Lower quartile"), Text("Median")]
    titles += [Text("Upper quartile"), Text("Maximum")]
    figures = drawn.totals(weights), least, lower, median, upper, greatest
    test = means_test(groups, y, weights) if x else ()
    return chart, *test, _figures(table, drawn, titles, *figures)


def histogram_bars(table: Table, x: Column) -> Report:
    weights, bins = counted(table, x), histogram(x)
    chart = histogram_chart(Text("Rows by {by}", by=x.name), bins, table.with_target(None))

    def select(at: float, _: float) -> Reply:
        bar = bins.bar_at(at)
        return Reply(rows=table.ids[:0] if bar is None else table.ids[bins.places == bar])

    return (replace(chart, caption=caption(*left_out(table, weights)), on_click=select),)


def _box(values: Floats, weights: Floats) -> tuple[float, ...]:
    """The minimum, a whisker's end, the three quartiles, the other whisker's end, the maximum."""
    lower, median, upper = quantiles(values, weights, (0.25, 0.5, 0.75))
    reach = _WHISKER * (upper - lower)
    inside = values[(values >= lower - reach) & (values <= upper + reach)]
    low, high = inside.min(initial=lower), inside.max(initial=upper)
    return values.min(), low, lower, median, upper, high, values.max()


def _bars(
    title: Text,
    axis: Axis,
    table: Table,
    drawn: Shown,
    heights: Floats,
    weights: Floats,
    interval: tuple[Floats, Floats] | None = None,
    written: Callable[[float], str] | None = None,
    told: Sequence[Text] = (),
) -> Chart:
    at, notes = drawn.places, (*told, *left_out(table, weights))
    layers: list[Layer] = [Bars(at, heights, 0.7, drawn.colours(_FILL), horizontal=True)]
    low, high = interval or (heights, heights)
    if interval is not None:
        layers.append(_whiskers(at, low, high))
        notes = (Text("The lines are 95% confidence intervals."), *notes)
    if len(at) <= _LABELLED_BARS:
        low, high = np.fmin(low, heights), np.fmax(high, heights)
        left, right = min(low.min(), 0.0), max(high.max(), 0.0)
        room = 0.08 * (right - left)
        texts = [written(h) if written else format_number(h, 2) for h in heights]
        layers.append(Labels(np.where(heights < 0, low - room, high + room), at, texts))
        axis = replace(axis, limits=(left - 2 * room * (heights.min() < 0), right + 2 * room))
    select = partial(_select_bar, table, drawn)
    return Chart(title, axis, drawn.axis(), layers, caption(*notes), on_click=select, height=HEIGHT)


def _whiskers(at: Floats, low: Floats, high: Floats) -> Line:
    x = [_segments(low, high), _segments(low, low), _segments(high, high)]
    cap = _segments(at - 0.1, at + 0.1)
    return Line(np.concatenate(x), np.concatenate([_segments(at, at), cap, cap]), None, thin=True)


def _segments(starts: Floats, ends: Floats) -> Floats:
    return np.column_stack([starts, ends, np.full(len(starts), np.nan)]).ravel()


def _figures(
    table: Table,
    drawn: Shown,
    titles: Sequence[Label],
    *columns: Floats,
    counts: int = 1,
    digits: int = 2,
) -> Grid:
    """The first `counts` columns count rows."""

    def select(row: int, _: int) -> Reply:
        return select_group(table, drawn, row)

    cells = list(zip(*map(as_counts, columns[:counts]), *columns[counts:], strict=True))
    return Grid("", titles, cells, drawn.names, digits, on_cell=select)


def _select_bar(table: Table, drawn: Shown, _: float, y: float) -> Reply:
    return select_group(table, drawn, y)


def _ranks(scores: Floats, order: int) -> Floats | None:
    return (None, -scores, scores)[order]


def _by(what: Label, x: Column) -> Text:
    return Text("{what} by {by}", what=what, by=x.name)


def _interval_titles() -> tuple[Text, Text]:
    return Text("95% from"), Text("95% to")
