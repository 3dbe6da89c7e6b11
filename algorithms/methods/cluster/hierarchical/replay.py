"""The replay of hierarchical clustering: the merges from the lowest up, then the cut.

The last merges are a step each. Earlier ones come in stretches that open into single merges.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from algorithms.contract.steps import Step
from algorithms.core.record import Ints
from algorithms.core.text import Text
from algorithms.methods.cluster.hierarchical.kernels import Linkage, Merges
from algorithms.methods.cluster.hierarchical.views import Drawing, cut_formula
from algorithms.methods.cluster.partition import Space, stretches
from algorithms.report.blocks import Beside, Report
from algorithms.report.chart import Line, Points
from algorithms.report.formula import Formula, Fraction, Root

_SINGLY = 20
_STRETCHES = 15
_BRANCHES = 400


def steps(space: Space, merges: Merges, linkage: Linkage, k: int) -> Iterator[Step]:
    count = len(merges.heights)
    early = np.linspace(0, count - 1, _STRETCHES).round().astype(np.int64)
    ends = np.union1d(early, np.arange(count)[-_SINGLY:])
    yield from stretches(partial(_merge, space, merges, linkage), ends)
    yield Step(1.0, partial(_cut, space, merges, k))


def _merge(space: Space, merges: Merges, linkage: Linkage, merge: int) -> Report:
    one, other = (merges.rows(node) for node in merges.pairs[merge])
    left = merges.leaves - merge - 1
    plane = space.scene.usual
    rows = plane.rows(_colours(merges, left), 0)
    centres = np.array([np.average(space.points[r], 0, space.weights[r]) for r in (one, other)])
    x, y = plane.place(centres)
    title = Text("Merge {number} of {count}", number=merge + 1, count=len(merges.heights))
    scatter = plane.chart(title, [rows, Line(x, y, None), Points(x, y, style="ring")])

    drawing = Drawing(merges, space.table.ids, _BRANCHES)
    tree = drawing.chart(
        [
            Line(*drawing.brackets(drawing.shown > merge), -1, thin=True),
            Line(*drawing.brackets(drawing.shown < merge), None, thin=True),
            Line(*drawing.brackets(drawing.shown == merge), 1),
        ]
    )
    sentence = Text(
        "The two nearest clusters, of {one:row|rows} and {other:row|rows}, merge, which leaves "
        "{left:cluster|clusters}.",
        one=len(one),
        other=len(other),
        left=left,
    )
    if len(one) == len(other) == 1:
        sentence = Text(
            "Rows {one} and {other} are the nearest pair, and merge, which leaves "
            "{left:cluster|clusters}.",
            one=space.table.ids[one[0]],
            other=space.table.ids[other[0]],
            left=left,
        )
    gap = float(np.linalg.norm(centres[0] - centres[1]))
    formula = _distance(space, linkage, one, other, gap, float(merges.heights[merge]))
    return sentence, formula, Beside([scatter, tree])


def _colours(merges: Merges, left: int) -> Ints:
    """Colours are dealt from the root down, the larger part keeping its parent's. So they hold
    still from step to step, and the last few clusters differ. A row still alone is grey."""
    colours, sizes = np.zeros(len(merges.sizes), np.int64), merges.sizes
    for fresh, pair in enumerate(merges.pairs[::-1][: left - 1].tolist(), 1):
        smaller, larger = sorted(pair, key=lambda node: sizes[node])
        colours[smaller], colours[larger] = fresh, colours[-fresh]
    colours[: merges.leaves] = -1
    return colours[merges.tops(left)][merges.cut(left)]


def _distance(
    space: Space, linkage: Linkage, one: Ints, other: Ints, gap: float, height: float
) -> Formula:
    a, b = float(space.weights[one].sum()), float(space.weights[other].sum())
    if linkage == "ward":
        factor = Root(Fraction(("2 × ", a, " × ", b), (a, " + ", b)))
        return Formula(
            "d = ",
            factor,
            " × ",
            Text("gap between means"),
            " = ",
            factor,
            " × ",
            gap,
            " = ",
            height,
        )
    if linkage == "average":
        pairs = (a, " × ", b)
        mean = Fraction("Σ ‖a − b‖", pairs), " = ", Fraction(height * a * b, pairs)
        return Formula("d = ", *mean, " = ", height)
    return Formula("d = max ‖a − b‖ = " if linkage == "complete" else "d = min ‖a − b‖ = ", height)


def _cut(space: Space, merges: Merges, k: int) -> Report:
    plane = space.scene.usual
    scatter = plane.chart(Text("Clusters"), [plane.rows(merges.cut(k), k)])
    tree = Drawing(merges, space.table.ids, max(_BRANCHES, k)).cut_at(k)
    return (
        Text(
            "Cutting the dendrogram undoes the merges above the line, "
            "and leaves {k:cluster|clusters}.",
            k=k,
        ),
        cut_formula(merges, k),
        Beside([scatter, tree]),
    )
