"""Clusters from a reachability plot: its valleys under a cut, or between steep slopes.

Both give each row's cluster, numbered from left to right, or -1 for noise. The slopes are the
ξ method of Ankerst and others (1999), with the correction of Schubert and Gertz (2018).
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from algorithms.core.record import Bools, Ints
from algorithms.methods.cluster.optics.kernels import Walk


def under_cut(walk: Walk, radius: float) -> Ints:
    """DBSCAN's clusters at this radius, except that a border row met too early stays noise."""
    apart, core = walk.reachability[walk.order] > radius, walk.core[walk.order] <= radius
    labels = np.empty(len(apart), np.int64)
    labels[walk.order] = np.where(apart & ~core, -1, np.cumsum(apart & core) - 1)
    return labels


def between_slopes(walk: Walk, xi: float, min_points: int) -> Ints:
    """The innermost valleys whose sides change by at least the share `xi` from row to row."""
    in_order, count = np.full(len(walk.order), -1), 0
    for first, last in _Plot(walk, xi, min_points).valleys():
        if in_order[first : last + 1].max() < 0:
            in_order[first : last + 1], count = count, count + 1
    return in_order[np.argsort(walk.order)]


@dataclass
class _Descent:
    """A steep way down, and the highest point of the plot since it ended."""

    first: int
    last: int
    highest: float = 0.0


class _Plot:
    def __init__(self, walk: Walk, xi: float, min_points: int) -> None:
        self.keep, self.min_points = 1 - xi, min_points
        self.heights = np.append(walk.reachability[walk.order], np.inf)
        self.source_places = np.append(np.argsort(walk.order), -1)[walk.source[walk.order]]
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = self.heights[:-1] / self.heights[1:]
        self.falls, self.rises = ratios > 1, ratios < 1
        self.steep_falls, self.steep_rises = ratios >= 1 / self.keep, ratios <= self.keep

    def valleys(self) -> Iterator[tuple[int, int]]:
        """The first and last place of each. A valley comes before any that holds it."""
        heights, place = self.heights, 0
        descents: list[_Descent] = []
        for first in np.flatnonzero(self.steep_falls | self.steep_rises).tolist():
            if first < place:
                continue
            highest = float(heights[place : first + 1].max())
            descents = [d for d in descents if np.inf > highest <= heights[d.first] * self.keep]
            for descent in descents:
                descent.highest = max(descent.highest, highest)
            if self.steep_falls[first]:
                last = self._slope_end(first, self.steep_falls, self.rises)
                descents.append(_Descent(first, last))
            else:
                last = self._slope_end(first, self.steep_rises, self.falls)
                yield from filter(None, (self._valley(d, first, last) for d in descents[::-1]))
            place = last + 1

    def _slope_end(self, first: int, steep: Bools, against: Bools) -> int:
        """A slope ends where the plot turns back, or stays gentle for too long."""
        last = first
        for place in range(first, len(steep)):
            if steep[place]:
                last = place
            elif against[place] or place - last > self.min_points:
                break
        return last

    def _valley(self, descent: _Descent, foot: int, top: int) -> tuple[int, int] | None:
        """Between a descent and the ascent from `foot` to `top`, its higher side cut level."""
        heights, first, last = self.heights, descent.first, top
        left, right = heights[first], heights[top + 1]
        if right * self.keep < descent.highest:
            return None
        if left * self.keep >= right:
            while heights[first + 1] > right and first < descent.last:
                first += 1
        elif right * self.keep >= left:
            while heights[last - 1] > left and last > foot:
                last -= 1
        # A last row that was reached from outside the valley does not belong to it.
        while last > first and heights[first] <= heights[last] and self.source_places[last] < first:
            last -= 1
        whole = last > first and last >= foot and last - first + 1 >= self.min_points
        return (first, last) if whole else None
