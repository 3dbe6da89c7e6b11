"""A mixture of Gaussians, with a table of chances for each nominal column, and one round of EM.

Rows are taken a block at a time and measured from each component's own mean, so that memory is
bounded and tight components far from the origin lose no digits.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal, Self, TypeAlias

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.compute.distances import in_slices
from algorithms.compute.encoding import Encoder
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Bools, Floats, Ints, Record
from algorithms.methods.cluster.plane import column_spans

Shape: TypeAlias = Literal["full", "diagonal", "spherical"]

_FLOOR = 1e-6
_PRIOR_COUNT = 1e-3
_PARTS = 8


class Layout:
    """Which encoded columns are numbers, and which are the labels of nominal columns."""

    def __init__(self, encoder: Encoder) -> None:
        widths = [span.stop - span.start for span in column_spans(encoder)]
        self.labelled: Bools = np.repeat([column.labelled for column in encoder.columns], widths)
        self.owners: Ints = np.repeat(np.arange(len(widths)), widths)[self.labelled]
        self.mark: Floats = 1 / encoder.spread[self.labelled]
        self.numbers = encoder.width - len(self.owners)

    def split(self, points: Floats) -> tuple[Floats, Floats]:
        """The numbers and the 0/1 marks of these rows, with a row of the table in each column."""
        return points.T[~self.labelled], points.T[self.labelled] / self.mark[:, None]


class Mixture(Record):
    """Each array has a component in each row. `covariances` holds matrices for the full shape
    and their diagonals for the others; `chances` has a column for each label."""

    kind: ClassVar[str] = "em-mixture"
    shape: Shape
    shares: Floats
    means: Floats
    covariances: Floats
    chances: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        k, numbers = self.means.shape
        wanted = (k, numbers, numbers) if self.shape == "full" else (k, numbers)
        if (self.shares.shape, self.covariances.shape, self.chances.shape[:-1]) != (
            (k,),
            wanted,
            (k,),
        ):
            raise ValueError("shapes")
        return self

    @cached_property
    def whitening(self) -> Floats:
        """What turns a component's gaps into uncorrelated ones of variance 1."""
        if self.shape == "full":
            return np.asarray(np.linalg.inv(np.linalg.cholesky(self.covariances)))
        return 1 / np.sqrt(self.covariances)

    @cached_property
    def _log_peaks(self) -> Floats:
        scales = self.whitening.diagonal(0, 1, 2) if self.shape == "full" else self.whitening
        peaks: Floats = np.log(self.shares) + np.log(scales / np.sqrt(2 * np.pi)).sum(axis=1)
        return peaks

    @property
    def block_rows(self) -> int:
        cells = self.means.size + len(self.shares) + self.chances.shape[1]
        return max(2**18 // cells, 64 if self.shape == "full" else 1)

    def log_joint(self, gaps: Floats, marks: Floats) -> Floats:
        """log(share × density) by component and row, from `gaps[component, column, row]`."""
        white = self.whitening @ gaps if self.shape == "full" else self.whitening[..., None] * gaps
        logs: Floats = self._log_peaks[:, None] - 0.5 * np.einsum("kcr,kcr->kr", white, white)
        return logs + np.log(self.chances) @ marks if len(marks) else logs

    def log_joints(self, layout: Layout, points: Floats) -> Floats:
        numbers, marks = layout.split(points)
        # A new row may lie so far off that its square overflows; it is then equally unlikely.
        with np.errstate(over="ignore", invalid="ignore"):
            return np.fmax(self.log_joint(numbers - self.means[..., None], marks), -1e300)

    def likeliest(self, layout: Layout, points: Floats) -> Steps[tuple[Ints, Floats]]:
        """Each row's likeliest component, and its membership there."""
        labels, certainty = np.empty(len(points), np.int64), np.empty(len(points))

        def judge(rows: slice) -> None:
            members, _ = memberships(self.log_joints(layout, points[rows]))
            labels[rows], certainty[rows] = members.argmax(axis=0), members.max(axis=0)

        cells = 100 * (self.means.size + len(self.shares)) + 10 * self.chances.size
        yield from in_slices(judge, len(points), cells)
        return labels, certainty

    def parameters(self, layout: Layout) -> int:
        k, numbers = self.means.shape
        spread = {
            "full": numbers * (numbers + 1) // 2,
            "diagonal": numbers,
            "spherical": min(numbers, 1),
        }
        labels = len(layout.owners) - len(np.unique(layout.owners))
        return int(k * (1 + numbers + spread[self.shape] + labels) - 1)

    def centres(self, layout: Layout) -> Floats:
        """The means as encoded points."""
        centres = np.empty((len(self.shares), len(layout.labelled)))
        centres[:, ~layout.labelled] = self.means
        centres[:, layout.labelled] = self.chances * layout.mark
        return centres

    def covariance_along(self, layout: Layout, component: int, vectors: Floats) -> Floats:
        """A component's covariance along some directions of the encoded space."""
        numbers, labels = vectors[:, ~layout.labelled], vectors[:, layout.labelled] * layout.mark
        covariance, chances = self.covariances[component], self.chances[component]
        flat = (numbers @ covariance if self.shape == "full" else numbers * covariance) @ numbers.T
        means = np.array([np.bincount(layout.owners, row * chances) for row in labels])
        return np.asarray(flat + (labels * chances) @ labels.T - means @ means.T)


def memberships(log_joints: Floats) -> tuple[Floats, Floats]:
    """Bayes' rule: each component's share of each row, and each row's log-likelihood."""
    top = log_joints.max(axis=0)
    # Shares too small to matter are held above the range in which arithmetic turns slow.
    members = np.exp(np.maximum(log_joints - top, -200.0))
    totals = members.sum(axis=0)
    return members / totals, top + np.log(totals)


@dataclass(eq=False)
class _Sums:
    """Weighted sums over each component's rows; gaps are measured from the former means."""

    mass: Floats
    gaps: Floats
    products: Floats
    marks: Floats
    log_likelihood: float = 0.0

    @staticmethod
    def like(mixture: Mixture) -> _Sums:
        arrays = mixture.shares, mixture.means, mixture.covariances, mixture.chances
        mass, gaps, products, marks = (np.zeros_like(array) for array in arrays)
        return _Sums(mass, gaps, products, marks)

    def add_rows(self, members: Floats, gaps: Floats, marks: Floats) -> None:
        """`gaps` is used up."""
        self.mass += members.sum(axis=1)
        self.gaps += (gaps @ members[..., None])[..., 0]
        if self.products.ndim == 3:
            gaps *= np.sqrt(members)[:, None]
            self.products += gaps @ gaps.transpose(0, 2, 1)
        else:
            self.products += (np.square(gaps) @ members[..., None])[..., 0]
        self.marks += members @ marks.T

    def add(self, other: _Sums) -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)


class Estimator:
    """Rounds of EM on one set of rows.

    `floor` is added to every variance, so that a component on a single point or a flat slice
    keeps a finite likelihood. It is a millionth, or less for a column of smaller variance.
    """

    def __init__(self, layout: Layout, points: Floats, weights: Floats, shape: Shape) -> None:
        self.layout, self.points, self.weights, self.shape = layout, points, weights, shape
        sample = points[:: points.size // 200_000 + 1][:, ~layout.labelled]
        variances = sample.var(axis=0)
        self.floor = _FLOOR * np.where(variances > 1e-280, np.minimum(variances, 1.0), 1.0)

    def around(self, centres: Floats) -> Steps[Mixture]:
        """Equal, upright components on these points, each half as wide as the whole table."""
        whole = yield from self.fitting(centres[:1], np.zeros(len(self.points), np.int64))
        spread = whole.covariances / 4
        if self.shape == "full":
            spread *= np.eye(self.layout.numbers)
        numbers, marks = self.layout.split(centres)
        return Mixture(
            shape=self.shape,
            shares=np.full(len(centres), 1 / len(centres)),
            means=numbers.T.copy(),
            covariances=np.repeat(spread, len(centres), axis=0),
            chances=(marks.T + whole.chances) / 2,
        )

    def fitting(self, centres: Floats, labels: Ints) -> Steps[Mixture]:
        """The mixture that fits a hard clustering."""
        means = centres[:, ~self.layout.labelled]
        k, numbers = means.shape
        blank = Mixture(
            shape=self.shape,
            shares=np.zeros(k),
            means=means,
            covariances=np.zeros((k, numbers, numbers) if self.shape == "full" else (k, numbers)),
            chances=np.zeros((k, len(self.layout.owners))),
        )
        return self._maximise(blank, (yield from self._expect(blank, labels)))

    def improved(self, mixture: Mixture) -> Steps[tuple[float, Mixture]]:
        """The log-likelihood of a mixture, and the mixture after one more round."""
        sums = yield from self._expect(mixture, None)
        return sums.log_likelihood, self._maximise(mixture, sums)

    def collapsed(self, mixture: Mixture) -> Bools:
        """Which components have, in some direction, no variance but the floor."""
        if mixture.shape == "full":
            floor_share = np.square(mixture.whitening) @ self.floor
        else:
            floor_share = self._shaped(self.floor[None]) / mixture.covariances
        return np.asarray((floor_share > 0.5).any(axis=1))

    def spurious(self, mixture: Mixture) -> bool:
        """Whether a component has collapsed, or has hardly more rows than its spread needs."""
        needed = self.layout.numbers + 1 if self.shape == "full" else 2
        starved = mixture.shares * len(self.points) < 2 * needed
        return bool((starved | self.collapsed(mixture)).any())

    def _expect(self, mixture: Mixture, labels: Ints | None) -> Steps[_Sums]:
        blocks = pool.chunks(len(self.points), mixture.block_rows)
        components = np.arange(len(mixture.shares))[:, None]

        def gather(part: slice) -> Steps[_Sums]:
            sums = _Sums.like(mixture)
            for rows in blocks[part]:
                numbers, marks = self.layout.split(self.points[rows])
                gaps = numbers - mixture.means[..., None]
                if labels is None:
                    members, logs = memberships(mixture.log_joint(gaps, marks))
                    sums.log_likelihood += float(logs @ self.weights[rows])
                else:
                    members = labels[rows] == components
                sums.add_rows(members * self.weights[rows], gaps, marks)
                yield Step()
            return sums

        parts = pool.chunks(len(blocks), len(blocks) // _PARTS + 1)
        total, *others = yield from pool.together([gather(part) for part in parts])
        for sums in others:
            total.add(sums)
        return total

    def _maximise(self, former: Mixture, sums: _Sums) -> Mixture:
        mass = np.maximum(sums.mass, 1e-100 * sums.mass.sum())[:, None]
        shifts = sums.gaps / mass
        if self.shape == "full":
            covariances = sums.products / mass[..., None]
            squares, across = covariances.diagonal(0, 1, 2).copy(), np.arange(len(self.floor))
            covariances -= shifts[:, :, None] * shifts[:, None, :]
            # The second term outweighs rounding where columns are huge and exactly dependent.
            covariances[:, across, across] += self.floor + 1e-12 * squares
        else:
            covariances = self._shaped(np.maximum(sums.products / mass - shifts**2, 0) + self.floor)
        prior = _PRIOR_COUNT * self.weights.mean()
        label_counts = np.bincount(self.layout.owners)[self.layout.owners]
        return Mixture(
            shape=self.shape,
            shares=mass[:, 0] / mass.sum(),
            means=former.means + shifts,
            covariances=covariances,
            chances=(sums.marks + prior) / (mass + prior * label_counts),
        )

    def _shaped(self, variances: Floats) -> Floats:
        if self.shape != "spherical" or not variances.size:
            return variances
        return np.repeat(variances.mean(axis=1, keepdims=True), variances.shape[1], axis=1)
