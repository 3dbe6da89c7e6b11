"""A column as a signal under a sliding kernel, with the places where it best matches the kernel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.compute.moments import magnitude
from algorithms.contract.steps import Step, Steps
from algorithms.contract.views import Entry, Kept, Pick, Slider, Toggle, View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Problem, Text
from algorithms.filters.series.convolve import Convolve
from algorithms.filters.series.sliding import EDGES, SHAPES, Slide, dot_products
from algorithms.report.blocks import Beside, Notice, Offer, Reply, Report
from algorithms.report.chart import Handle, Layer, Points

MATCHES = 3
_PRESETS = [shape for shape in SHAPES if shape != "typed"]
_DRAGGABLE_WEIGHTS = 15


def signal_view(table: Table) -> View:
    columns = [column for column in table.columns if column.kind == "numeric"]
    if not columns or not table.rows:
        notice = Notice(Text("A signal needs a numeric column."))
        return View("signal", Text("Signal"), lambda: (notice,))
    dates = [column for column in table.columns if column.kind == "date"]
    orders = [None, *dates, *columns]
    order_names: list[Label] = [Text("Row"), *(column.name for column in (*dates, *columns))]
    marks = [Text("Largest dot products"), Text("Closest in shape"), Text("Nothing")]
    options = (
        Pick("column", Text("Column"), [c.name for c in columns], _first_signal(columns)),
        Pick("order", Text("Along"), order_names, 1 if dates else 0),
        Pick("shape", Text("Kernel"), [Text(SHAPES[shape]) for shape in _PRESETS]),
        Slider("width", Text("Width"), 2, int(np.clip(table.rows // 4, 9, 201)), 5, whole=True),
        Entry("weights", Text("Or these weights")),
        Toggle("flip", Text("Flip")),
        Pick("edges", Text("Past the ends"), [Text(title) for title in EDGES.values()], 1),
        Pick("mark", Text("Mark"), marks),
        Kept("at"),
    )
    build = partial(_build, table, columns, orders)
    return View("signal", Text("Signal"), build, options, explain=_about)


def best_matches(slide: Slide, result: Floats, *, by_shape: bool) -> Steps[Ints]:
    """The best few places whose windows neither overlap nor pass an end."""
    width, count = len(slide.weights), len(slide.signal.values)
    if count < width:
        return np.empty(0, np.int64)
    if by_shape:
        scores = yield from _correlations(slide.signal.values, slide.weights)
    else:
        scores = result[slide.behind : slide.behind + count - width + 1]
        if np.array_equal(slide.weights, -slide.weights[::-1]):
            # Such a kernel detects edges, and a step down is as much an edge as a step up.
            scores = result = np.abs(scores)
    scores = np.fmax(scores, -np.inf)
    found: list[int] = []
    floor = 0.0 if by_shape else np.fmin.reduce(result)
    while len(found) < MATCHES and scores.max() > floor:
        start = int(scores.argmax())
        found.append(start + slide.behind)
        scores[max(start - width + 1, 0) : start + width] = -np.inf
    return np.array(found, dtype=np.int64)


def _correlations(values: Floats, weights: Floats) -> Steps[Floats]:
    """Pearson's r between the kernel and each whole window: its height and level do not count."""
    finite = values[np.isfinite(values)]
    unit = magnitude(finite)
    values = values / unit - ((finite / unit).mean() if len(finite) else 0.0)
    pattern = weights / magnitude(weights)
    pattern = pattern - pattern.mean()
    ones = np.ones(len(weights))
    dots = yield from dot_products(values, pattern)
    sums = yield from dot_products(values, ones)
    squares = yield from dot_products(values * values, ones)
    spread = squares - sums * sums / len(weights)
    varies = (spread > squares * 1e-10) & (np.ptp(weights) > 0)
    norms = np.sqrt(np.where(varies, spread * (pattern @ pattern), np.nan))
    return np.asarray(dots / norms)


def _build(
    table: Table,
    columns: Sequence[Column],
    orders: Sequence[Column | None],
    column: int,
    order: int,
    shape: int,
    width: float,
    weights: str,
    flip: bool,
    edges: int,
    mark: int,
    at: int | None,
) -> Steps[Report]:
    along = orders[order]
    step = Convolve.checked(
        {
            "column": columns[column].name,
            "order_by": "" if along is None else along.name,
            "shape": "typed" if weights.strip() else _PRESETS[shape],
            "width": round(width),
            "kernel": _typed(weights),
            "flip": flip,
            "edges": list(EDGES)[edges],
        }
    )
    step.check(table)
    slide = step.slide(table)
    yield Step()
    result = yield from slide.filtered()
    x = slide.signal.x
    layers: list[Layer] = []
    found = np.empty(0, np.int64)
    if mark < 2:
        found = yield from best_matches(slide, result, by_shape=mark == 1)
    if len(found):
        ids = slide.signal.ids[found]
        layers.append(Points(x[found], result[found], ids, name=Text("best matches"), style="ring"))
    place = int(
        np.clip((found[0] if len(found) else len(x) // 2) if at is None else at, 0, len(x) - 1)
    )

    def moved(to_x: float, to_y: float) -> Reply:
        return Reply(options={"at": int(np.abs(x - to_x).argmin())})

    layers.append(Handle(float(x[place]), None, moved))
    return (
        replace(slide.chart(result, place, *layers), on_click=moved),
        slide.formula(place, result),
        slide.close_up(place, *_weight_handles(slide)),
        slide.sentence(place),
        Beside((Offer(Text("Add as column"), lambda: Reply(step=step)), slide.statement())),
    )


def _weight_handles(slide: Slide) -> list[Handle]:
    def changed(place: int, to_x: float, to_y: float) -> Reply:
        weights = slide.weights.copy()
        weights[place] = to_y
        typed = weights[::-1] if slide.flipped else weights
        return Reply(options={"weights": ", ".join(f"{weight:.3g}" for weight in typed)})

    if len(slide.weights) > _DRAGGABLE_WEIGHTS:
        return []
    return [
        Handle(float(place - slide.behind), weight, partial(changed, place), group=2)
        for place, weight in enumerate(slide.weights.tolist())
    ]


def _typed(text: str) -> tuple[float, ...]:
    """Numbers or fractions, between commas or spaces."""
    weights = []
    for word in text.replace(",", " ").replace("−", "-").strip(" []()").split():
        top, _, bottom = word.partition("/")
        try:
            weights.append(float(top) / float(bottom or 1))
        except (ValueError, ZeroDivisionError):
            raise Problem("Type the weights as numbers, such as 1, 2, 1.") from None
    return tuple(weights)


def _first_signal(columns: Sequence[Column]) -> int:
    """Not a column that only counts the rows or the time."""
    for place, column in enumerate(columns[:10]):
        start = column.values[:200]
        if not column.aside and not np.all(start[1:] >= start[:-1]):
            return place
    return 0


def _about() -> Report:
    return (
        Text(
            "The kernel slides along the signal. At each row, the dot product of its weights and "
            "the values under them gives the filtered value."
        ),
        Text("Drag the window along the signal, and drag or type the weights."),
    )
