"""From the trials to a choice: a winner or a blend, and the simplest model that comes near it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from algorithms.contract.methods import Learner
from algorithms.core.record import Floats, Record
from algorithms.methods.meta.tuning.families import complexity
from algorithms.methods.meta.tuning.trials import Bench, Trial

_PLACES = 8
_WORTH_BLENDING = 0.002
_NEAR = 0.02


class Standings(Record):
    """The candidates that were `tried`, in that order, with their inner `scores` and `losses`.

    `shares` add up to 1 over the winner or the members of the blend, whose own figures are `score`
    and `loss`. The `simplest` candidate's loss is within `margin` of that. `weight` is that of
    the rows which were tested.
    """

    kind: ClassVar[str] = "standings"
    tried: tuple[Learner, ...]
    scores: Floats
    losses: Floats
    shares: Floats
    score: float
    loss: float
    simplest: int
    margin: float
    weight: float

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        count = len(self.tried)
        if any(figures.shape != (count,) for figures in (self.scores, self.losses, self.shares)):
            raise ValueError("shapes")
        if not 0 <= self.simplest < count or not (self.shares > 0).any():
            raise ValueError("choice")
        return self

    @property
    def chosen(self) -> list[int]:
        """The places of the winner or of the blend's members, the largest share first."""
        order = np.argsort(-self.shares, kind="stable")
        return [int(place) for place in order if self.shares[place] > 0]


def standings(bench: Bench, trials: Sequence[Trial], *, blend: bool) -> Standings:
    losses = np.array([trial.loss for trial in trials])
    shares = (np.arange(len(trials)) == losses.argmin()).astype(np.float64)
    if blend:
        blended = blend_shares(bench, trials)
        if bench.loss(_mixed(trials, blended)) < (1 - _WORTH_BLENDING) * losses.min():
            shares = blended
    winner = bench.scored(trials[0].learner, _mixed(trials, shares))
    margins = [_margin(bench, trial, winner) for trial in trials]
    near = [n for n, trial in enumerate(trials) if trial.loss - winner.loss <= margins[n]]
    simplest = min(
        near or [int(losses.argmin())], key=lambda n: (complexity(trials[n].learner), losses[n])
    )
    return Standings(
        tried=tuple(trial.learner for trial in trials),
        scores=np.array([trial.score for trial in trials]),
        losses=losses,
        shares=shares,
        score=winner.score,
        loss=winner.loss,
        simplest=simplest,
        margin=margins[simplest],
        weight=float(bench.truth.weights.sum()),
    )


def blend_shares(bench: Bench, trials: Sequence[Trial]) -> Floats:
    """Ensemble selection (Caruana and others, 2004): each of a few equal places goes to the
    candidate that lowers the loss of the mean most, and one candidate may take several."""
    counts, total = np.zeros(len(trials)), np.zeros_like(trials[0].predictions)
    for filled in range(1, _PLACES + 1):
        best = int(
            np.argmin([bench.loss((total + trial.predictions) / filled) for trial in trials])
        )
        counts[best] += 1
        total += trials[best].predictions
    return counts / _PLACES


def _mixed(trials: Sequence[Trial], shares: Floats) -> Floats:
    parts = [
        share * trial.predictions for trial, share in zip(trials, shares, strict=True) if share
    ]
    return np.asarray(np.sum(parts, axis=0))


def _margin(bench: Bench, trial: Trial, winner: Trial) -> float:
    """Two standard errors of the difference in loss, row by row, or a small part of the loss."""
    gaps = bench.squared_errors(trial.predictions) - bench.squared_errors(winner.predictions)
    shares = bench.truth.weights / bench.truth.weights.sum()
    error = float(np.hypot.reduce(shares * (gaps - (trial.loss - winner.loss))))
    return max(2 * abs(error), _NEAR * winner.loss)
