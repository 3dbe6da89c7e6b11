"""Best-first search among subsets of the inputs (Kohavi and John 1997), as WEKA runs it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import ClassVar, Protocol, Self, TypeAlias

import numpy as np
from pydantic import model_validator

from algorithms.contract.steps import WHOLE, Steps
from algorithms.core.record import Floats, Record
from algorithms.report.blocks import Report

Subset: TypeAlias = tuple[int, ...]
"""Places among the inputs, in ascending order."""

LEAST_GAIN = 1e-5
_TRIALS_KEPT = 12


class Judge(Protocol):
    def of_nothing(self) -> Steps[float]:
        """The merit of the empty subset."""

    def of_additions(self, subset: Subset, others: Subset) -> Steps[Floats]:
        """The merit of the subset with each of the other inputs in turn."""

    def operands(self, subset: Subset) -> Floats:
        """The numbers that the merit of a subset, already judged, is worked from."""


class Round(Record):
    """The subset `head` was tried with each other input. The best of those trials added `tried`
    and reached `merits`, the first of them from `operands`. Afterwards the best subset was
    `best`, and had been so for `stale` rounds."""

    kind: ClassVar[str] = "search-round"
    head: Subset
    tried: Subset
    merits: Floats
    operands: Floats
    best: Subset
    merit: float
    stale: int

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.tried or self.merits.shape != (len(self.tried),):
            raise ValueError("merits")
        return self


def best_first(
    judge: Judge, width: int, patience: int, explain: Callable[[list[Round], int], Report]
) -> Steps[list[Round]]:
    """Ends after `patience` rounds in a row without a better subset; so many are kept waiting."""
    best: Subset = ()
    merit = yield from judge.of_nothing()
    queue, stale = [(merit, best)], 0
    rounds: list[Round] = []
    while queue and stale < patience:
        # Nobody knows how many rounds are left, so the bar assumes a few more.
        turn = WHOLE.part(len(rounds), len(rounds) + patience + 1)
        head, stale = queue.pop(0)[1], stale + 1
        others = tuple(np.setdiff1d(np.arange(width), head).tolist())
        if not others:
            continue
        merits = yield from turn.quietly(judge.of_additions(head, others))
        for place in np.flatnonzero(merits > merit).tolist():
            if merits[place] - merit > LEAST_GAIN:
                best, merit, stale = grown(head, others[place]), float(merits[place]), 0
        order = np.argsort(-merits, kind="stable")
        queue += [(float(merits[place]), grown(head, others[place])) for place in order[:patience]]
        queue = sorted(queue, key=lambda waiting: -waiting[0])[:patience]
        tried = tuple(others[place] for place in order[:_TRIALS_KEPT])
        rounds.append(
            Round(
                head=head,
                tried=tried,
                merits=merits[order[:_TRIALS_KEPT]],
                operands=judge.operands(grown(head, tried[0])),
                best=best,
                merit=merit,
                stale=stale,
            )
        )
        yield turn.step(partial(explain, rounds, len(rounds) - 1))
    return rounds


def grown(subset: Subset, place: int) -> Subset:
    return tuple(sorted((*subset, place)))
