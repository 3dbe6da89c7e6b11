"""The dual problem of a support vector machine, and the loop that solves it.

Classes and numbers share one form. Each row has a signed coefficient β between its bounds, the
coefficients add up to 0, and Σ β × target − ε Σ |β| − ½ Σ Σ β β′ K is made as large as it can be.

The rows that break the conditions most are solved among themselves, a pair at a time, with their
similarities in the processor's cache. Only then are the other rows' errors brought up to date.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from algorithms.compute import pool
from algorithms.compute.pacing import paced
from algorithms.contract.steps import Step, Steps, aside
from algorithms.core.record import Floats, Ints
from algorithms.methods.svm.kernels import BLOCK, slopes, update_pairs
from algorithms.methods.svm.machine import Kernel, Machine, blocked
from algorithms.report.blocks import Report

TOLERANCE = 0.001
_WORKING_ROWS = 512
_UPDATES_IN_ROUND = 20_000
_WORK_AT_ONCE = 25_000_000


@dataclass(frozen=True, eq=False)
class Dual:
    """Scaled rows `x` with their targets: ±1 for two classes, and then `epsilon` is None.
    `bounds` are C times each row's weight."""

    kernel: Kernel
    x: Floats
    targets: Floats
    bounds: Floats
    epsilon: float | None = None


@dataclass(frozen=True, eq=False)
class Solution:
    """`support` are the rows whose coefficient is not 0, and `gap` is how far the conditions are
    from being met. `values` are f on the rows in hand, which at the end are all of them."""

    support: Ints
    coefficients: Floats
    bias: float
    gap: float
    updates: int
    values: Floats

    def machine(self, dual: Dual) -> Machine:
        return Machine.of(dual.kernel, dual.x[self.support], self.coefficients, self.bias)


@dataclass(frozen=True)
class Update:
    """`amount` moves from the coefficient of `rows[1]` to that of `rows[0]`."""

    rows: tuple[int, int]
    errors: tuple[float, float]
    before: tuple[float, float]
    amount: float


Explain: TypeAlias = Callable[[Solution, Update], Report]


def solving(dual: Dual, explain: Explain | None = None) -> Steps[Solution]:
    """With `explain`, the first updates are steps of the replay, and then fewer and fewer.
    Watching does not change the result."""
    solver, everyone = _Solver(dual, explain), np.arange(len(dual.x))
    while True:
        gains, losses = slopes(solver.state, solver.epsilon)
        gap = float(gains.max() - losses.min())
        if gap <= TOLERANCE or solver.exhausted:
            return solver.solution(everyone, solver.state)
        # Shrinking: rows that lie well clear of the margin sit out until the gap is much smaller.
        active = (gains >= losses.min()) | (losses <= gains.max()) | (len(gains) <= _WORKING_ROWS)
        before = solver.state[0].copy()
        yield from solver.narrowing(everyone[active], max(gap / 8, TOLERANCE))
        resting = blocked(dual.x[~active])
        shift = yield from solver.effect(everyone, solver.state[0] - before, resting)
        solver.state[1, ~active] -= shift[: len(active) - np.count_nonzero(active)]


class _Solver:
    """`state` has a column for each row, with the four lines that `update_pairs` describes."""

    def __init__(self, dual: Dual, explain: Explain | None) -> None:
        self.dual, self.explain, self.epsilon = dual, explain, dual.epsilon or 0.0
        self.state = np.stack([np.zeros(len(dual.x)), dual.targets, -dual.bounds, dual.bounds])
        if dual.epsilon is None:
            self.state[2:] *= dual.targets < 0, dual.targets > 0
        self.updates, self.next_shown = 0, 1

    @property
    def exhausted(self) -> bool:
        return self.updates >= 2_000_000 + 200 * len(self.dual.x)

    def narrowing(self, rows: Ints, aim: float) -> Steps[None]:
        """Solve among `rows` until their gap is at most `aim`, a working set at a time."""
        state, chosen = self.state.take(rows, axis=1), np.zeros(0, np.int64)
        blocks, whole = blocked(self.dual.x[rows]), len(rows) <= _WORKING_ROWS
        while not self.exhausted:
            gains, losses = slopes(state, self.epsilon)
            if (gap := gains.max() - losses.min()) <= aim:
                break
            chosen = _working_set(state, gains, losses, chosen, self.dual.kernel.linear)
            part, alone = state.take(chosen, axis=1), len(chosen) == len(self.dual.x)
            yield from self._updating(
                rows[chosen], part, max(TOLERANCE / 2, 0 if alone else gap / 10)
            )
            if not whole:
                shift = yield from self.effect(rows[chosen], part[0] - state[0, chosen], blocks)
                state[1] -= shift[: len(rows)]
            state[:, chosen], self.state[0, rows[chosen]] = part, part[0]
        self.state[:, rows] = state

    def effect(self, rows: Ints, change: Floats, blocks: Floats) -> Steps[Floats]:
        """How a `change` in the coefficients of `rows` moves f on the rows in `blocks`."""
        if not len(blocks):
            return np.zeros(0)
        moved = Machine.of(self.dual.kernel, self.dual.x[rows[change != 0]], change[change != 0])
        work = BLOCK * (moved.vectors.size + 30 * len(moved.vectors)) + 1
        pieces = pool.chunks(len(blocks), 1 + _WORK_AT_ONCE // work)
        parts = yield from aside(paced(lambda piece: moved.on_blocks(blocks[piece]), pieces))
        return np.concatenate(parts)

    def solution(self, rows: Ints, part: Floats) -> Solution:
        """`part` is the newest state of `rows`. The bias lies midway in what they allow."""
        coefficients = self.state[0].copy()
        coefficients[rows] = part[0]
        gains, losses = slopes(part, self.epsilon)
        ends = [end for end in (gains.max(), losses.min()) if np.isfinite(end)]
        bias, support = float(np.mean(ends)), np.flatnonzero(coefficients)
        values = self.dual.targets[rows] - part[1] + bias
        gap = max(float(gains.max() - losses.min()), 0.0)
        return Solution(support, coefficients[support], bias, gap, self.updates, values)

    def _updating(self, rows: Ints, part: Floats, aim: float) -> Steps[None]:
        """Update pairs of `rows`, whose state is `part`."""
        x, last, stop = self.dual.x[rows], np.zeros(7), self.updates + _UPDATES_IN_ROUND
        gram = self.dual.kernel.between(x, x)
        while wanted := (min(stop, self.next_shown) if self.explain else stop) - self.updates:
            done = update_pairs(gram, part, self.epsilon, aim, wanted, last)
            self.updates += done
            # The number of updates is not known beforehand, but is usually near that of the rows.
            progress = self.updates / (self.updates + len(self.dual.x) / 2)
            if self.explain and self.updates == self.next_shown:
                self.next_shown += 1 + self.next_shown // 4
                yield Step(
                    progress, partial(self.explain, self.solution(rows, part), _update(last, rows))
                )
            if done < wanted or self.updates == stop:
                yield Step(progress)
                return


def _working_set(state: Floats, gains: Floats, losses: Floats, before: Ints, linear: bool) -> Ints:
    """Rows of the last set that ended between their bounds, and from each side the rows that break
    the conditions most. One move of a straight boundary would satisfy all those at once, so for a
    `linear` machine the choice is spread over every row that breaks them."""
    if len(gains) <= _WORKING_ROWS:
        return np.arange(len(gains))
    coefficients, _, low, high = state[:, before]
    free = before[(coefficients != 0) & (coefficients > low) & (coefficients < high)]
    free = free[: _WORKING_ROWS // 2]
    up, down, count = gains.argmax(), losses.argmin(), (_WORKING_ROWS - len(free)) // 2
    middle, chosen = (gains[up] + losses[down]) / 2, [np.array([up, down])]
    for excess in (gains - middle, middle - losses):
        rows = np.flatnonzero(excess > -np.inf)
        if len(rows) > count:
            wanted = max(int(np.count_nonzero(excess > 0)) * linear, count)
            rows = rows[excess[rows] >= np.partition(excess[rows], -wanted)[-wanted]]
            rows = rows[np.arange(count) * len(rows) // count]
        chosen.append(rows)
    return np.concatenate([np.setdiff1d(np.concatenate(chosen), free), free])


def _update(last: Floats, rows: Ints) -> Update:
    up, down, gain, loss, raised, lowered, amount = last.tolist()
    return Update(
        (int(rows[int(up)]), int(rows[int(down)])), (gain, loss), (raised, lowered), amount
    )
