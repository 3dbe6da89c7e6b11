"""k-means as WEKA's SimpleKMeans does it: a nominal column's centre is its commonest label, and an
emptied cluster is dropped. Centres are averaged in original units, so that ties fall as there.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from algorithms.compute.distances import (
    in_slices,
)
from algorithms.contract.steps import Step, Steps, aside
from algorithms.core.record import Floats
from algorithms.methods.cluster.kmeans.kernels import nearest_in_order
from algorithms.methods.cluster.kmeans.lloyd import Descent, nearing
from algorithms.methods.cluster.plane import column_spans
from algorithms.methods.cluster.space import Space


def descend(space: Space, start: Floats, rounds: int) -> Steps[Descent]:
    """From `start`, of shape (k, width), which holds packed centres."""
    rows = _Rows(space)
    centres = rows.unpacked(start)
    trail, labels, renumbered = [start], np.zeros(len(space.points), np.int16), False
    for done in range(rounds):
        before, (labels, squares) = labels, (yield from aside(rows.nearest(centres)))
        if settled := not renumbered and np.array_equal(before, labels) and len(trail) > 1:
            break
        standing = ~np.isnan(centres[:, 0])
        means = yield from aside(rows.means_and_modes(labels, len(start)))
        # WEKA renumbers the clusters after a dropped one, so their rows count as moved.
        renumbered = bool((standing & np.isnan(means[:, 0]))[: labels.max()].any())
        centres = rows.scaled(means)
        trail.append(rows.packed(centres))
        # All rows begin in the first cluster, so a first round that leaves them there is the last.
        if settled := not done and not labels.any():
            break
        yield nearing(done, rounds)
    labels, squares = yield from aside(rows.nearest(centres))
    return Descent(trail, labels, float(squares @ space.weights), done + 1, settled, [])


class _Rows:
    """The rows with a cell for each column, in the table's order: a scaled number or a code."""

    def __init__(self, space: Space) -> None:
        self.space, encoder = space, space.encoder
        self.spans = column_spans(encoder)
        self.nominal = np.array([column.labelled for column in encoder.columns], np.bool_)
        firsts = [span.start for span in self.spans]
        self.shift = encoder.shift[firsts]
        self.spread = np.where(self.nominal, 1.0, encoder.spread[firsts])
        original = space.table.matrix(encoder.schema_table.names)
        self.original = np.where(np.isnan(original), encoder.fill, original)
        self.points = self.scaled(self.original)

    def scaled(self, original: Floats) -> Floats:
        return np.asarray((original - self.shift) / self.spread)

    def nearest(self, centres: Floats) -> Steps[tuple[NDArray[np.int16], Floats]]:
        labels, squares = np.zeros(len(self.points), np.int16), np.zeros(len(self.points))

        def assign(rows: slice) -> None:
            nearest_in_order(self.points[rows], self.nominal, centres, labels[rows], squares[rows])

        yield from in_slices(assign, len(labels), 4 * centres.size)
        return labels, squares

    def means_and_modes(self, labels: NDArray[np.int16], k: int) -> Steps[Floats]:
        """In original units, of shape (k, columns). A cluster with no rows gets NaN."""
        weights, groups = self.space.weights, labels.astype(np.int64)
        mass, centres = np.bincount(groups, weights, k), np.empty((k, len(self.spans)))
        for place, (values, span) in enumerate(zip(self.original.T, self.spans, strict=True)):
            if self.nominal[place]:
                count = span.stop - span.start
                votes = np.bincount(groups * count + values.astype(np.int64), weights, k * count)
                centres[:, place] = votes.reshape(k, count).argmax(axis=1)
            else:
                sums = np.bincount(groups, weights * values, k)
                centres[:, place] = sums / np.where(mass > 0, mass, 1.0)
            yield Step()
        centres[mass == 0] = np.nan
        return centres

    def packed(self, centres: Floats) -> Floats:
        cells = [centres[:, ~self.nominal]]
        for place in np.flatnonzero(self.nominal):
            codes = np.arange(self.spans[place].stop - self.spans[place].start)
            cells.append(centres[:, place, None] == codes)
        return np.where(np.isnan(centres[:, :1]), np.nan, np.hstack(cells))

    def unpacked(self, packed: Floats) -> Floats:
        encoded = self.space.packing.encoded(packed)
        cells = [
            encoded[:, span].argmax(axis=1) if nominal else encoded[:, span.start]
            for span, nominal in zip(self.spans, self.nominal, strict=True)
        ]
        return np.column_stack(cells).astype(np.float64)
