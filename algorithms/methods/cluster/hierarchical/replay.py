"""The replay of hierarchical clustering: the merges from the lowest up, then the cut.

The last merges are a step each. Earlier ones come in stretches that open into single merges.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from algorithms.contract.steps import Step, finish
from algorithms.core.record import Ints
from algorithms.core.text import Text
from algorithms.methods.cluster.hierarchical.kernels import Linkage, Merges
from algorithms.methods.cluster.hierarchical.views import Drawing, cut_formula
from algorithms.methods.cluster.partition import BY_HAND, stretches
from algorithms.methods.cluster.space import Space
from algorithms.plots.distances import (
    matrix_grid,
)
from algorithms.report.blocks import Beside, Grid, Reply, Report
from algorithms.report.chart import Line, Points
from algorithms.report.formula import Formula, Fraction, Part, Root, joined

_SINGLY = 20
_STRETCHES = 15
_BRANCHES = 400
_PAIRS_PRINTED = 9


def steps(space: Space, merges: Merges, linkage: Linkage, k: int) -> Iterator[Step]:
    count = len(merges.heights)
    early = np.linspace(0, count - 1, _STRETCHES).round().astype(np.int64)
    ends = np.union1d(early, np.arange(count)[-_SINGLY:])
    yield from stretches(partial(_merge, space, merges, linkage), ends)
    yield Step(None, partial(_cut, space, merges, k))


def _merge(space: Space, merges: Merges, linkage: Linkage, merge: int) -> Report:
    one, other = (merges.rows(node) for node in merges.pairs[merge])
    left = merges.leaves - merge - 1
    plane = space.planes.usual
    rows = plane.rows(_colours(merges, left), 0)
    x, y = (
        np.array([np.average(axis.rows[r], 0, space.weights[r]) for r in (one, other)])
        for axis in (plane.x, plane.y)
    )
    title = Text("Merge {number} of {count}", number=merge + 1, count=len(merges.heights))
    scatter = plane.chart(title, [rows, Line(x, y, None), Points(x, y, style="ring")])

    drawing = Drawing(merges, space.table, _BRANCHES)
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
            one=space.name(one[0]),
            other=space.name(other[0]),
            left=left,
        )
    elif merges.leaves <= BY_HAND:
        sentence = Text(
            "({one}) and ({other}) are the nearest clusters, and merge, which leaves "
            "{left:cluster|clusters}.",
            one=_name(space, one),
            other=_name(space, other),
            left=left,
        )
    formulas = _working(space, linkage, one, other, float(merges.heights[merge]))
    if merges.leaves > BY_HAND:
        return sentence, *formulas, Beside([scatter, tree])
    return sentence, *formulas, Beside([scatter, tree]), _matrix(space, merges, linkage, merge)


def _name(space: Space, rows: Ints) -> str:
    return ", ".join(space.name(row) for row in rows)


def _matrix(space: Space, merges: Merges, linkage: Linkage, merge: int) -> Grid:
    """The distances between the clusters that stand before a merge, with its pair in bold."""
    nodes = sorted(merges.tops(merges.leaves - merge), key=lambda node: merges.rows(node)[0])
    groups = [merges.rows(node) for node in nodes]
    names = [_name(space, rows) for rows in groups]
    distances = np.array([[_linkage(space, linkage, a, b) for b in groups] for a in groups])
    np.fill_diagonal(distances, 0.0)

    def explain(row: int, column: int) -> Reply:
        one, other = groups[row], groups[column]
        ids = space.table.ids[np.union1d(one, other)]
        if row == column:
            return Reply(rows=ids)
        return Reply(_working(space, linkage, one, other, distances[row, column]), ids)

    pair = np.flatnonzero(np.isin(nodes, merges.pairs[merge]))
    return matrix_grid(
        Text("Distances between the clusters"), names, distances, explain, None, pair
    )


def _linkage(space: Space, linkage: Linkage, one: Ints, other: Ints) -> float:
    """The distance between two small clusters, from its definition."""
    a, b = space.weights[one], space.weights[other]
    between = finish(space.distances(one, other))
    if linkage == "average":
        return float(a @ between @ b / (a.sum() * b.sum()))
    if linkage != "ward":
        return float(between.max() if linkage == "complete" else between.min())
    rows, shares = np.append(one, other), np.append(a / a.sum(), -b / b.sum())
    gap = -shares @ finish(space.distances(rows, rows)) ** 2 @ shares / 2  # between means, squared
    return float(np.sqrt(max(gap, 0.0) * 2 * a.sum() * b.sum() / (a.sum() + b.sum())))


def _colours(merges: Merges, left: int) -> Ints:
    """Colours are dealt from the root down, the larger part keeping its parent's. So they hold
    still from step to step, and the last few clusters differ. A row still alone is grey."""
    colours, sizes = np.zeros(len(merges.sizes), np.int64), merges.sizes
    for fresh, pair in enumerate(merges.pairs[::-1][: left - 1].tolist(), 1):
        smaller, larger = sorted(pair, key=lambda node: sizes[node])
        colours[smaller], colours[larger] = fresh, colours[-fresh]
    colours[: merges.leaves] = -1
    return colours[merges.tops(left)][merges.cut(left)]


def _working(space: Space, linkage: Linkage, one: Ints, other: Ints, height: float) -> Report:
    a, b = float(space.weights[one].sum()), float(space.weights[other].sum())
    if len(one) == len(other) == 1 and (linkage != "ward" or a == b == 1):
        return space.working(one[0], other[0])
    if linkage == "ward":
        factor = Root(Fraction(("2 × ", a, " × ", b), (a, " + ", b)))
        gap, named = height / math.sqrt(2 * a * b / (a + b)), Text("gap between means")
        return (Formula("d = ", factor, " × ", named, " = ", factor, " × ", gap, " = ", height),)
    terms: list[Part] = []
    if len(one) * len(other) <= _PAIRS_PRINTED:
        terms = [*finish(space.distances(one, other)).ravel()]
    if linkage == "average":
        pairs, plain = (a, " × ", b), (space.weights[np.append(one, other)] == 1).all()
        total = joined(" + ", terms, _PAIRS_PRINTED) if terms and plain else height * a * b
        mean = Fraction("Σ d(a, b)", pairs), " = ", Fraction(total, pairs)
        return (Formula("d = ", *mean, " = ", height),)
    pick = "max" if linkage == "complete" else "min"
    listed = (f" = {pick}(", *joined(", ", terms, _PAIRS_PRINTED), ")") if terms else ()
    return (Formula(f"d = {pick} d(a, b)", *listed, " = ", height),)


def _cut(space: Space, merges: Merges, k: int) -> Report:
    plane = space.planes.usual
    scatter = plane.chart(Text("Clusters"), [plane.rows(merges.cut(k), k)])
    tree = Drawing(merges, space.table, max(_BRANCHES, k)).cut_at(k)
    return (
        Text(
            "Cutting the dendrogram undoes the merges above the line, "
            "and leaves {k:cluster|clusters}.",
            k=k,
        ),
        cut_formula(merges, k),
        Beside([scatter, tree]),
    )
