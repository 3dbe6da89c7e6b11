"""Baum–Welch: expectation–maximisation for hidden Markov models (Baum et al. 1970).

Every count starts from a small `prior`, so that nothing learned is ever impossible; a typed zero
stays zero. Restarts compete on at most `TRIAL_ROWS` rows, and the winner goes on with all.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from algorithms.compute import pool
from algorithms.contract.steps import WHOLE, Step, Steps, stages
from algorithms.core.record import Floats
from algorithms.core.text import N_
from algorithms.methods.sequence import replay
from algorithms.methods.sequence.observations import Observations, Observer
from algorithms.methods.sequence.parameters import Parameters
from algorithms.methods.sequence.passes import Counts, expected_counts

TRIAL_ROWS = 20_000
_TRIAL_ITERATIONS = 100
_STRETCHES = 20
_SAME_HILL = 0.002

TRYING, CLIMBING = stages({N_("Trying random starts"): 3, N_("Learning the tables"): 2})


@dataclass(frozen=True, eq=False)
class Learned:
    """`history` holds the log-likelihood at the start and after each iteration."""

    model: Parameters
    history: Floats
    settled: bool
    narrow: bool
    trials: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class BaumWelch:
    """`tolerance` is the gain in log-likelihood, for each row, below which it stops."""

    observer: Observer
    max_iterations: int
    tolerance: float
    prior: float = 1e-10

    def climb(self, model: Parameters, data: Observations) -> Steps[Learned]:
        counts = yield from expected_counts(model, data)
        history, settled = [counts.log_likelihood], False
        narrator = replay.Narrator(self.observer, data)
        yield Step(explain=partial(replay.first_guess, narrator, model, counts))
        for iteration, turn in enumerate(WHOLE.split(self.max_iterations), 1):
            before, counted = model, counts
            model = self.maximised(before, counted)
            counts = yield from expected_counts(model, data)
            history.append(counts.log_likelihood)
            settled = abs(history[-1] - history[-2]) < self.tolerance * len(data)
            last = settled or iteration == self.max_iterations
            if iteration <= 15 or iteration % 10 == 0 or last:
                told = replay.Iteration(
                    narrator, before, counted, model, np.array(history), self.prior
                )
                yield turn.step(told.explain, told.inside)
            else:
                yield turn.step()
            if settled:
                break
        narrow = bool((model.deviations <= self.observer.resolution).any())
        return Learned(model, np.array(history), settled, narrow)

    def maximised(self, model: Parameters, counts: Counts) -> Parameters:
        """The M step: expected counts become probabilities, means and deviations."""
        emissions = np.empty_like(model.emissions)
        for begin, end in pairwise(self.observer.offsets):
            labels = slice(begin, end)
            emissions[:, labels] = self._shares(
                counts.symbols[:, labels], model.emissions[:, labels]
            )
        weight, total, squares = counts.moments.transpose(1, 2, 0)
        visited = weight > 1e-12
        weight = np.where(visited, weight, 1.0)
        move = np.where(visited, total / weight, 0.0)
        with np.errstate(all="ignore"):  # a typed deviation may be absurdly small
            stretch = np.sqrt(np.clip(squares / weight - move * move, 0.0, None))
        stretch = np.where(visited & np.isfinite(stretch), stretch, 1.0)
        return Parameters(
            start=self._shares(counts.starts, model.start),
            transitions=self._shares(counts.moves, model.transitions),
            emissions=emissions,
            means=model.means + move * model.deviations,
            deviations=np.maximum(stretch * model.deviations, self.observer.resolution),
        )

    def learn(
        self, data: Observations, states: int, restarts: int, seed: int, typed: dict[str, Floats]
    ) -> Steps[Learned]:
        """Climb from the best of several random starts, in which `typed` tables are given."""
        sample = _stretches(data)
        seeds = np.random.SeedSequence(seed).spawn(restarts)

        def guess(number: int) -> Parameters:
            random = np.random.default_rng(seeds[number])
            return _guess(self.observer, sample, states, random, number).changed(**typed)

        def trial(number: int) -> Steps[Learned]:
            short = replace(self, max_iterations=min(self.max_iterations, _TRIAL_ITERATIONS))
            return (yield from short.climb(guess(number), sample))

        if restarts == 1 or states == 1 or {"transitions", "emissions"} <= typed.keys():
            return (yield from self.climb(guess(0), data))
        trials = yield from TRYING.run(pool.together([trial(n) for n in range(restarts)]))
        best = _winner(trials)
        start = guess(best) if sample is data else trials[best].model
        if not typed and self.observer.numeric:
            start = start.reordered(np.argsort(trials[best].model.means[:, 0], kind="stable"))
        scores = tuple(float(trial.history[-1]) for trial in trials)
        curves = [trial.history for trial in trials]
        yield TRYING.step(partial(replay.restarts, curves, best, len(sample), len(data)))
        learned = yield from CLIMBING.run(self.climb(start, data))
        return replace(learned, trials=scores)

    def _shares(self, counts: Floats, before: Floats) -> Floats:
        padded = counts + self.prior * (before > 0)
        shares: Floats = padded / padded.sum(axis=-1, keepdims=True)
        return shares


def _winner(trials: list[Learned]) -> int:
    """Of the starts that reach the highest hill, the one that gets there soonest."""
    # A state that shrinks onto one value scores well and means nothing.
    sound = [n for n, trial in enumerate(trials) if not trial.narrow] or range(len(trials))
    top = max(trials[n].history[-1] for n in sound)
    level = [n for n in sound if trials[n].history[-1] >= top - _SAME_HILL]
    return min(level, key=lambda n: len(trials[n].history))


def _stretches(data: Observations) -> Observations:
    if len(data) <= TRIAL_ROWS:
        return data
    length = TRIAL_ROWS // _STRETCHES
    begins = np.linspace(0, len(data) - length, _STRETCHES).astype(np.int64)
    return data.take((begins[:, None] + np.arange(length)).ravel())


def _guess(
    observer: Observer, data: Observations, states: int, random: np.random.Generator, number: int
) -> Parameters:
    """Even starts look for states that last; odd ones for states that follow any pattern."""
    lasting = number % 2 == 0
    transitions = 0.7 * random.dirichlet(np.ones(states), states) + 0.3 / states
    if lasting:
        transitions = 0.2 * transitions + 0.8 * np.eye(states)
    symbols = len(observer.known)
    overall = np.bincount(data.symbols[data.symbols >= 0], minlength=symbols) + 0.5
    emissions = overall * (0.1 + random.exponential(size=(states, symbols)))
    if number % 4 == 2:
        for state, begin in enumerate(random.integers(len(data), size=states)):
            seen = data.symbols[begin : begin + 10]
            emissions[state] *= 2 / len(data)
            emissions[state] += np.bincount(seen[seen >= 0], minlength=symbols)
    for part in np.split(emissions, observer.offsets[1:], axis=1)[:-1]:
        part /= part.sum(axis=1, keepdims=True)
    centres, widths = _centres(observer, data, states, random, rounds=5 if number % 3 == 0 else 0)
    return Parameters(
        start=np.full(states, 1 / states),
        transitions=transitions,
        emissions=emissions,
        means=observer.centre + centres * observer.deviation,
        deviations=np.maximum(widths * observer.deviation, observer.resolution),
    )


def _centres(
    observer: Observer, data: Observations, states: int, random: np.random.Generator, rounds: int
) -> tuple[Floats, Floats]:
    """Standardised means seeded as in k-means++ and moved for some rounds, with their widths."""
    count = min(len(data), max(2_000_000 // (states * max(len(observer.centre), 1)), states), 2000)
    points = data.numbers[random.choice(len(data), count, replace=False)]
    points = np.nan_to_num((points - observer.centre) / observer.deviation)
    centres = np.empty((states, points.shape[1]))
    nearest = np.full(count, np.inf)
    for state in range(states):
        spread = state > 0 and nearest.sum() > 0
        centres[state] = points[random.choice(count, p=nearest / nearest.sum() if spread else None)]
        nearest = np.minimum(nearest, ((points - centres[state]) ** 2).sum(axis=1))
    widths = np.ones_like(centres)
    for _ in range(rounds):
        owners = ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
        for state in np.unique(owners):
            centres[state] = points[owners == state].mean(axis=0)
        widths[:] = np.maximum((points - centres[owners]).std(axis=0), 0.01)
    return centres, widths * random.uniform(0.7, 1.3, widths.shape)
