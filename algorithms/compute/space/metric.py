"""The distances that a user can choose, as SciPy defines them.

Euclidean, Manhattan and Chebyshev are Minkowski distances. The other two become Euclidean after a
change of the points: cosine when each is scaled to length 1, Mahalanobis when they are whitened.
"""

from __future__ import annotations

from typing import ClassVar, Literal, TypeAlias

import numpy as np

from algorithms.compute.distances import encoded, in_slices
from algorithms.compute.encoding import Encoder
from algorithms.compute.pacing import detached
from algorithms.compute.space.norms import Norm, fill_reduced
from algorithms.compute.space.packing import Packing
from algorithms.contract import weka
from algorithms.contract.steps import Steps, aside
from algorithms.core.record import Floats, Ints, Record, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text

Distance: TypeAlias = Literal[
    "euclidean", "manhattan", "chebyshev", "minkowski", "cosine", "mahalanobis"
]

MAX_WHITENED = 1000
_TITLES = {
    "euclidean": N_("Euclidean distance"),
    "manhattan": N_("Manhattan distance"),
    "chebyshev": N_("Chebyshev distance"),
    "minkowski": N_("Minkowski distance"),
    "cosine": N_("Cosine distance"),
    "mahalanobis": N_("Mahalanobis distance"),
}
_WEKA_OPTIONS = weka.Fixed("R", "first-last"), weka.Flag("D", scale="none")
WEKA_DISTANCES = weka.Part(
    "A",
    weka.Scheme("weka.core.EuclideanDistance", *_WEKA_OPTIONS, distance="euclidean"),
    weka.Scheme("weka.core.ManhattanDistance", *_WEKA_OPTIONS, distance="manhattan"),
    weka.Scheme("weka.core.ChebyshevDistance", *_WEKA_OPTIONS, distance="chebyshev"),
    weka.Scheme(
        "weka.core.MinkowskiDistance",
        weka.Value("P", "p"),
        *_WEKA_OPTIONS,
        distance="minkowski",
        p=2.0,
    ),
)


def distance_setting() -> Distance:
    about = N_(
        "Euclidean is the straight line, Manhattan the sum of the gaps and Chebyshev the largest "
        "gap. Cosine compares directions, and Mahalanobis allows for correlated columns."
    )
    return setting("euclidean", N_("Distance"), help=about, choices=_TITLES)


def power_setting() -> float:
    """The field `p`."""
    about = N_("For the Minkowski distance: 1 gives Manhattan, and 2 Euclidean.")
    return setting(3.0, N_("Minkowski power (p)"), help=about, advanced=True, ge=1.0, le=20.0)


class Metric(Record):
    """A distance between the rows of an encoder. If `coded`, points are packed rows; otherwise
    they hold an indicator for each label. `whitening` has shape (encoded columns, directions),
    and applies to rows measured from `origin`."""

    kind: ClassVar[str] = "metric"
    distance: Distance = "euclidean"
    p: float = power_setting()
    coded: bool = False
    origin: Floats | None = None
    whitening: Floats | None = None

    @staticmethod
    def fitting(distance: Distance, p: float, encoder: Encoder, table: Table) -> Steps[Metric]:
        if distance == "mahalanobis":
            origin, whitening = yield from _whitening(encoder, table)
            return Metric(distance=distance, origin=origin, whitening=whitening)
        metric = Metric(distance=distance, p=p, coded=distance != "cosine")
        if distance == "minkowski" and encoder.scale == "none":
            spans = [table[column.name].span for column in encoder.columns]
            widest = max((high - low for low, high in spans), default=1.0)
            if abs(np.log10(widest)) * p > 200:
                raise Problem(
                    "These numbers are too large or too small to raise to the power {p}. "
                    "Choose a scaling.",
                    p=p,
                )
        return metric

    @property
    def title(self) -> Text:
        return Text(_TITLES[self.distance])

    @property
    def power(self) -> float:
        powers = {"manhattan": 1.0, "chebyshev": np.inf, "minkowski": self.p}
        return powers.get(self.distance, 2.0)

    @property
    def by_columns(self) -> bool:
        """Whether it is made of the gaps in each column, as the Minkowski distances are."""
        return self.distance not in ("cosine", "mahalanobis")

    def norm(self, encoder: Encoder) -> Norm:
        return Norm(self.power, sum(c.labelled for c in encoder.columns) if self.coded else 0)

    def columns(self, encoder: Encoder) -> int:
        """The number of cells in a point."""
        if self.whitening is not None:
            return int(self.whitening.shape[1])
        return len(encoder.columns) if self.coded else encoder.width + (self.distance == "cosine")

    def points(self, encoder: Encoder, table: Table) -> Steps[Floats]:
        """The rows as points, of shape (rows, `columns`), for kernels to measure with `norm`."""
        plain = (yield from Packing(encoder, self.coded).pack(table)).values
        if self.by_columns:
            return plain
        points = np.empty((table.rows, self.columns(encoder)))

        def change(rows: slice) -> None:
            part = np.clip(plain[rows], -1e150, 1e150)
            if self.whitening is None or self.origin is None:
                points[rows] = _directions(part)
            else:
                # Unlike a matrix product, this rounds a row alike wherever it stands in the table.
                points[rows] = np.einsum("rc,cd->rd", part - self.origin, self.whitening)

        cells = encoder.width * (30 if self.whitening is None else 4 * points.shape[1])
        yield from aside(in_slices(change, table.rows, cells))
        return points

    def reduced(self, radius: float) -> float:
        """A distance as kernels compare it. It is kept finite, so that no spare place is near."""
        if self.distance == "cosine":
            return min(2 * radius, 1e300)
        power = 1.0 if self.power == np.inf else self.power
        radius = min(radius, 1e300 ** (1 / power))
        return radius * radius * radius if power == 3 else float(radius**power)

    def distances(self, reduced: Floats) -> Floats:
        """The inverse of `reduced`."""
        if self.distance == "cosine":
            return reduced / 2
        if self.power == 2:
            return np.sqrt(reduced)
        return reduced if self.power in (1, np.inf) else np.asarray(reduced ** (1 / self.power))

    def between(self, encoder: Encoder, points: Floats, others: Floats) -> Steps[Floats]:
        """Distances, of shape (points, others)."""
        result, norm = np.empty((len(points), len(others))), self.norm(encoder)

        def fill(rows: slice) -> None:
            fill_reduced(norm, points[rows], others, result[rows])
            result[rows] = self.distances(result[rows])

        yield from in_slices(fill, len(points), others.size * effort(norm) + 8 * len(others))
        return result

    def nearest(
        self, encoder: Encoder, points: Floats, others: Floats
    ) -> Steps[tuple[Ints, Floats]]:
        """For each point, the nearest of `others` (the first of equals) and its distance."""
        places, least = np.empty(len(points), np.int64), np.empty(len(points))
        norm = self.norm(encoder)

        def search(rows: slice) -> None:
            reduced = np.empty((rows.stop - rows.start, len(others)))
            fill_reduced(norm, points[rows], others, reduced)
            places[rows], least[rows] = reduced.argmin(axis=1), reduced.min(axis=1)

        yield from in_slices(search, len(points), others.size * effort(norm) + 8 * len(others))
        return places, self.distances(least)


def effort(norm: Norm) -> int:
    """The cost of a column beside that of squaring it: a general power is slow."""
    return 1 if norm.power in (1, 2, 3, np.inf) else 50


def _directions(points: Floats) -> Floats:
    """Points of length 1. One of length 0 has no direction, so it is given a new one of its own,
    which puts it at a cosine distance of 1 from every other."""
    largest = np.abs(points).max(axis=1, keepdims=True, initial=0.0)
    result = np.hstack([points / np.where(largest > 0, largest, 1.0), largest == 0])
    return np.asarray(result / np.linalg.norm(result, axis=1, keepdims=True))


def _whitening(encoder: Encoder, table: Table) -> Steps[tuple[Floats, Floats]]:
    """The mean, and a matrix that leaves the rows uncorrelated with sample variances of 1.
    Directions in which they do not vary are dropped, as by the pseudo-inverse."""
    if encoder.width > MAX_WHITENED:
        raise Problem(
            "The Mahalanobis distance takes at most {limit} encoded columns, and there are "
            "{count}. Merge rare labels, or choose another distance.",
            limit=MAX_WHITENED,
            count=encoder.width,
        )
    points, weights = (yield from encoded(encoder, table)), table.weights
    total = float(weights.sum())
    mean = weights @ points / total
    units = np.where((spans := np.ptp(points, axis=0)) > 0, spans, 1.0)

    def decompose() -> Floats:
        gaps = (points - mean) / units * np.sqrt(weights / (total - (total > 1)))[:, None]
        variances, vectors = np.linalg.eigh(gaps.T @ gaps)
        real = variances > 1e-13 * variances.max(initial=0.0)
        return np.asarray(vectors[:, real] / np.sqrt(variances[real]) / units[:, None])

    return mean, (yield from detached(decompose))
