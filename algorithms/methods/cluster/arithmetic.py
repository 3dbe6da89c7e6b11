"""Formulas about centres, which k-means, EM and the self-organising map share."""

from __future__ import annotations

import numpy as np

from algorithms.core.record import Floats
from algorithms.methods.cluster.plane import column_spans
from algorithms.methods.cluster.space import Space
from algorithms.plots.distances import (
    TERMS,
    gap_term,
    squared_term,
)
from algorithms.report.formula import Formula, Part, Sup, joined


def coordinates(point: Floats) -> Part:
    """A point as (a, b, …)."""
    plain = np.where(np.abs(point) < 1e-13 * np.abs(point).max(), 0.0, point)
    return ("(", *joined(", ", plain.tolist(), TERMS), ")")


def centre_distance(space: Space, row: int, centre: Floats) -> Formula:
    """The squared distance from a row to a packed centre, from values in their original units.
    A nominal column's part is given as one number."""
    encoder = space.encoder
    point, other = encoder.encode(space.row(row))[0], space.packing.encoded(centre)
    values, means, squares = encoder.decode(point), encoder.decode(other), (point - other) ** 2
    terms: list[Part] = []
    for column, span in zip(encoder.columns[:TERMS], column_spans(encoder), strict=False):
        gap = gap_term(values[span.start], means[span.start], encoder.spread[span.start])
        terms.append(round(squares[span].sum(), 12) if column.labelled else squared_term(gap))
    terms += ["…"] * (len(encoder.columns) > TERMS)
    return Formula(Sup("d", "2"), " = ", *joined(" + ", terms), " = ", squares.sum())
