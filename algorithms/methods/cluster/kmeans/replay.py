"""The replay of k-means: assign, then move. Each step is worked from the centres of its round."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from algorithms.compute.distances import nearest, squared_distances
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.steps import Step, finish
from algorithms.core.record import Floats, Ints
from algorithms.core.text import N_, Text
from algorithms.methods.cluster.kmeans.kernels import Descent, best_of
from algorithms.methods.cluster.partition import Space
from algorithms.methods.cluster.plane import Plane, segments
from algorithms.report.blocks import Beside, Grid, Report
from algorithms.report.chart import Axis, Bars, Chart, Layer, Line, Points
from algorithms.report.formula import Formula, Fraction, Part, Sub, Sup, joined

_SPOKES_UP_TO = 500
_ROWS_INSIDE = 200
_TRAILS_UP_TO = 50
_STARTS = {
    "k-means++": N_("The centres start on {k:row|rows} that k-means++ picks to be far apart."),
    "random": N_("The centres start on {k:row|rows} picked at random."),
    "first": N_("The centres start on the first {k:row|rows}, skipping duplicates."),
    "placed": N_("The run starts from the {k:centre|centres} that you placed."),
}


def steps(space: Space, descent: Descent, start: str) -> Iterator[Step]:
    yield Step(1.0, partial(_start, space, descent, start))
    for done in range(len(descent.trail)):
        about = space, descent, done
        yield Step(1.0, partial(_assign, *about), partial(_row_by_row, *about))
        if done + 1 < len(descent.trail):
            yield Step(1.0, partial(_move, *about), partial(_centre_by_centre, *about))


def restarts(space: Space, descents: list[Descent]) -> Report:
    errors, best = np.array([descent.sse for descent in descents]), best_of(descents)
    numbers = np.arange(1.0, len(errors) + 1)
    bars = Bars(numbers, errors, groups=np.where(numbers == best + 1, 0, -1))
    starts = Chart(
        Text("The error of each start"), Axis(Text("Start"), whole=True), Axis("SSE"), [bars]
    )
    labels = descents[best].labels.astype(np.int64)
    return (
        Text(
            "That was start number {best} of {count}; it is kept because it ends with the least "
            "squared error.",
            count=len(errors),
            best=best + 1,
        ),
        Formula("SSE = min(", *joined(", ", errors.tolist(), 5), ") = ", errors[best]),
        Beside([_picture(space, Text("The result"), labels, descents[best].trail), starts]),
    )


def trails(plane: Plane, trail: Sequence[Floats] | Floats) -> list[Layer]:
    """The path that each centre has taken."""
    x, y = plane.place(np.array([centres[:_TRAILS_UP_TO] for centres in trail]))
    return [Line(x[:, c], y[:, c], None, markers=True, thin=True) for c in range(x.shape[1])]


def _squared_gaps(point: Floats, other: Floats) -> tuple[Part, ...]:
    """The terms of a squared distance, as (a − b)² + …"""
    pairs = [
        *zip(point[:5], other[:5], strict=True),
        *zip(point[5:][-1:], other[5:][-1:], strict=True),
    ]
    terms: list[Part] = [
        Sup(("(", a, " − ", b, ")") if b >= 0 else ("(", a, " + ", -b, ")"), "2") for a, b in pairs
    ]
    return joined(" + ", terms, 5)


def _labels(space: Space, descent: Descent, done: int, *, rescued: bool = False) -> Ints:
    labels, _ = finish(nearest(space.points, descent.trail[done]))
    for when, cluster, row in descent.reseeded:
        if rescued and when == done:
            labels[row] = cluster
    return labels


def _picture(
    space: Space,
    title: Text,
    labels: Ints,
    trail: list[Floats],
    *under: Layer,
    ring: Ints | None = None,
) -> Chart:
    plane = space.scene.usual
    layers = [*under, plane.rows(labels, len(trail[-1]))]
    if ring is not None and 0 < len(ring) <= _SPOKES_UP_TO:
        layers.append(Points(plane.x.rows[ring], plane.y.rows[ring], style="ring"))
    return plane.chart(title, [*layers, *trails(plane, trail), plane.centres(trail[-1])])


def _start(space: Space, descent: Descent, start: str) -> Report:
    centres = descent.trail[0]
    listed: list[Part] = [
        (Sub("c", str(number)), " = (", *joined(", ", centre.tolist(), 5), ")")
        for number, centre in enumerate(centres[:7], 1)
    ]
    return (
        Text(_STARTS[start], k=len(centres)),
        Formula(*joined(",  ", listed[:6]), *([",  …"] if len(centres) > 6 else [])),
        _picture(space, Text("The start"), np.full(len(space.points), -1), descent.trail[:1]),
    )


def _assign(space: Space, descent: Descent, done: int) -> Report:
    centres, plane = descent.trail[done], space.scene.usual
    labels, squares = finish(nearest(space.points, centres))
    errors = np.bincount(labels, squares * space.weights, len(centres))
    changed = None
    if not done:
        sentence = Text("Each row joins its nearest centre.")
    elif len(changed := np.flatnonzero(labels != _labels(space, descent, done - 1, rescued=True))):
        sentence = Text(
            "Each row joins its nearest centre, which changes the cluster of {count:row|rows}.",
            count=len(changed),
        )
    else:
        sentence = Text("No row changes cluster, so k-means has finished.")
    spokes: list[Layer] = []
    if len(labels) <= _SPOKES_UP_TO:
        x, y = segments(plane.x.rows, plane.y.rows, *plane.place(centres[labels]))
        spokes.append(Line(x, y, -1, thin=True))
    title = Text("Round {number}: assign", number=done + 1)
    total = joined(" + ", errors.tolist())
    return (
        sentence,
        Formula("SSE = Σ", Sup("‖x − c‖", "2"), " = ", *total, " = ", errors.sum()),
        _picture(space, title, labels, descent.trail[: done + 1], *spokes, ring=changed),
    )


def _move(space: Space, descent: Descent, done: int) -> Report:
    labels = _labels(space, descent, done, rescued=True)
    moves = np.linalg.norm(descent.trail[done + 1] - descent.trail[done], axis=1)
    sentence = Text(
        "Each centre moves to the mean of its rows; centre {number} moves farthest, by {distance}.",
        number=moves.argmax() + 1,
        distance=moves.max(),
    )
    if emptied := [cluster + 1 for when, cluster, _ in descent.reseeded if when == done]:
        sentence = Text(
            "Each centre moves to the mean of its rows, and those left with none ({numbers}) "
            "take the rows that lie farthest from a centre.",
            numbers=emptied,
        )
    title = Text("Round {number}: move", number=done + 1)
    return (
        sentence,
        _mean(space, labels, int(moves.argmax())),
        _picture(space, title, labels, descent.trail[: done + 2]),
    )


def _mean(space: Space, labels: Ints, cluster: int) -> Formula:
    weights = np.where(labels == cluster, space.weights, 0.0)
    sums, total = weights @ space.points, float(weights.sum())
    return Formula(
        Sub("c", str(cluster + 1)),
        " = ",
        Fraction(("(", *joined(", ", sums.tolist(), 4), ")"), total),
        " = ",
        ("(", *joined(", ", (sums / (total or 1.0)).tolist(), 4), ")"),
    )


def _row_by_row(space: Space, descent: Descent, done: int) -> Iterator[Step]:
    labels = _labels(space, descent, done)
    before = _labels(space, descent, done - 1, rescued=True) if done else np.full_like(labels, -1)
    for row in spread_sample(len(labels), _ROWS_INSIDE).tolist():
        yield Step(None, partial(_one_row, space, descent.trail[: done + 1], before, labels, row))


def _one_row(space: Space, trail: list[Floats], before: Ints, after: Ints, row: int) -> Report:
    centres, plane, cluster = trail[-1], space.scene.usual, int(after[row])
    squares = finish(squared_distances(space.points[row : row + 1], centres))
    x, y = segments(plane.x.rows[row], plane.y.rows[row], *plane.place(centres))
    labels = np.where(np.arange(len(after)) <= row, after, before)
    title = Text("Round {number}: assign", number=len(trail))
    if len(after) > _ROWS_INSIDE:
        title = Text("Round {number}: assign, for a sample of the rows", number=len(trail))
    strokes = Line(x, y, -1, dashed=True), Line(x[3 * cluster :][:2], y[3 * cluster :][:2], cluster)
    gaps = _squared_gaps(space.points[row], centres[cluster])
    return (
        Text(
            "Row {row} is nearest to centre {number}.", row=space.table.ids[row], number=cluster + 1
        ),
        Formula(Sup("d", "2"), " = ", *gaps, " = ", squares[0, cluster]),
        _picture(space, title, labels, trail, *strokes, ring=np.array([row])),
        Grid(
            "",
            [Text("Centre {number}", number=number + 1) for number in range(len(centres))],
            squares,
            ["d²"],
            strong=np.arange(len(centres))[None] == cluster,
        ),
    )


def _centre_by_centre(space: Space, descent: Descent, done: int) -> Iterator[Step]:
    labels = _labels(space, descent, done, rescued=True)
    for cluster in np.unique(labels).tolist():
        yield Step(None, partial(_one_centre, space, descent.trail[: done + 2], labels, cluster))


def _one_centre(space: Space, trail: list[Floats], labels: Ints, cluster: int) -> Report:
    so_far = np.concatenate([trail[-1][: cluster + 1], trail[-2][cluster + 1 :]])
    title = Text("Round {number}: move", number=len(trail) - 1)
    return (
        Text(
            "Centre {number} moves to the mean of its {count:row|rows}.",
            number=cluster + 1,
            count=np.count_nonzero(labels == cluster),
        ),
        _mean(space, labels, cluster),
        _picture(space, title, np.where(labels == cluster, labels, -1), [*trail[:-1], so_far]),
    )
