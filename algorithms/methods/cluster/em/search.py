"""EM's climb to a likely mixture (Dempster, Laird and Rubin, 1977), from several starts,
and the choice of k by BIC (Schwarz, 1978)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Literal, Self, TypeAlias

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.compute.space.packing import Packed
from algorithms.contract.steps import WHOLE, Steps, aside
from algorithms.core.record import Bools, Floats, Record
from algorithms.methods.cluster.em.kernels import Estimator, Layout, Mixture, Shape
from algorithms.methods.cluster.kmeans.lloyd import distinct_start, lloyd, nearing, spread_start
from algorithms.methods.cluster.space import Space

Start: TypeAlias = Literal["both", "k-means", "random"]

LARGEST_K = 10
_EVERY_ROUND_UP_TO = 15
_KEPT_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Ascent:
    """`history[n]` is the log-likelihood after n rounds. `rounds` holds some of the rounds for
    the replay, each as its number and the mixtures before and after; the last is always there."""

    history: list[float]
    rounds: list[tuple[int, Mixture, Mixture]]
    settled: bool

    @property
    def mixture(self) -> Mixture:
        return self.rounds[-1][2]


def climb(estimator: Estimator, mixture: Mixture, rounds: int, tolerance: float) -> Steps[Ascent]:
    """E and M steps, until the log-likelihood of a row gains less than `tolerance`."""
    likelihood, better = yield from aside(estimator.improved(mixture))
    history = [likelihood]
    kept: list[tuple[int, Mixture, Mixture]] = []
    room = max(_KEPT_CELLS // (mixture.covariances.size + mixture.chances.size), 1)
    for number in range(1, rounds + 1):
        before, mixture = mixture, better
        likelihood, better = yield from aside(estimator.improved(mixture))
        yield nearing(number, rounds)
        settled = abs(likelihood - history[-1]) < tolerance * estimator.weights.sum()
        history.append(likelihood)
        notable = len(kept) < room and (number <= _EVERY_ROUND_UP_TO or number % 20 == 0)
        if notable or settled or number == rounds:
            kept.append((number, before, mixture))
        if settled:
            break
    return Ascent(history, kept, bool(settled))


def best_climb(
    estimator: Estimator,
    k: int,
    tries: int,
    rounds: int,
    tolerance: float,
    seed: int,
    init: Start = "both",
) -> Steps[Ascent]:
    """The first of the climbs that end highest, as far as the tolerance can tell."""
    points, weights = estimator.points, estimator.weights

    def rough(number: int) -> bool:
        # k-means runs often agree, so a third of several starts go without it, for variety.
        return init == "random" or (init == "both" and tries > 1 and number % 3 == 0)

    def start(number: int) -> Steps[Mixture]:
        random = np.random.default_rng([seed, number])
        if rough(number):
            rows = yield from distinct_start(points, random.permutation(len(points)), k)
            return (yield from estimator.around(points[rows]))
        rows = yield from spread_start(Packed.plain(points), weights, k, random)
        descent = yield from lloyd(Packed.plain(points), weights, points[rows], 30)
        return (yield from estimator.fitting(descent.trail[-1], descent.labels.astype(np.int64)))

    def attempt(number: int) -> Steps[Ascent]:
        mixture = yield from aside(start(number))
        return (yield from climb(estimator, mixture, rounds, tolerance))

    ascents = yield from pool.together([attempt(number) for number in range(tries)])
    # From random rows EM can shrink onto a few points: very likely, and no clustering at all.
    ascents = [
        ascent
        for number, ascent in enumerate(ascents)
        if not (rough(number) and estimator.spurious(ascent.mixture))
    ] or ascents
    heights = np.array([ascent.history[-1] for ascent in ascents])
    return ascents[int((heights >= heights.max() - 3 * tolerance * weights.sum()).argmax())]


def to_the_top(
    estimator: Estimator, ascent: Ascent, rounds: int, tolerance: float
) -> Steps[Ascent]:
    """A few more rounds at a far finer tolerance, so that the last digits do not depend on which
    start won. `rounds` limits the whole climb."""
    done = len(ascent.history) - 1
    if done >= rounds:
        return ascent
    rest = yield from climb(estimator, ascent.mixture, min(rounds - done, 30), tolerance / 10_000)
    number, before, after = rest.rounds[-1]
    kept = [*ascent.rounds, (done + number, before, after)]
    return Ascent(ascent.history + rest.history[1:], kept, ascent.settled)


def bic(log_likelihood: float, parameters: int, weight: float) -> float:
    return -2 * log_likelihood + parameters * float(np.log(max(weight, 1.0)))


class Comparison(Record):
    """BIC for k = 1, 2, …, scored on `rows` rows."""

    kind: ClassVar[str] = "em-comparison"
    scores: Floats
    collapsed: Bools
    rows: int

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (
            not self.scores.size
            or not (self.scores.size,) == self.scores.shape == self.collapsed.shape
        ):
            raise ValueError("shapes")
        return self

    @property
    def best(self) -> int:
        """A collapsed component flatters the likelihood, so those k are passed over, unless
        every mixture has one, as it will when a column holds only a few values."""
        sound = ~self.collapsed if not self.collapsed[1:].all() else np.ones_like(self.collapsed)
        return int(np.where(sound, self.scores, np.inf).argmin()) + 1


def comparison_rows(width: int) -> int:
    return min(max(100_000 // width, 2000), 5000)


def compare(space: Space, shape: Shape, seed: int, patience: int = 3) -> Steps[Comparison]:
    """Try ever more components, until `patience` in a row have brought no better score."""
    layout = Layout(space.encoder)
    estimator = Estimator(layout, space.points, space.weights, shape)
    scores: list[float] = []
    collapsed: list[bool] = []
    for k in range(1, LARGEST_K + 1):
        climbing = best_climb(estimator, k, 1 if k == 1 else 3, 100, 1e-4, seed)
        ascent = yield from WHOLE.part(k - 1, LARGEST_K).run(climbing)
        if len(ascent.mixture.shares) < k:
            break
        parameters = ascent.mixture.parameters(layout)
        scores.append(bic(ascent.history[-1], parameters, float(space.weights.sum())))
        collapsed.append(bool(estimator.collapsed(ascent.mixture).any()))
        found = Comparison(
            scores=np.array(scores), collapsed=np.array(collapsed), rows=len(space.points)
        )
        if k >= found.best + patience:
            break
    return found
