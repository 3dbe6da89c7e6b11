"""Cut points chosen by class entropy and stopped by minimum description length.

Fayyad and Irani, Multi-interval discretization of continuous-valued attributes (1993). As in WEKA,
naming a cut costs log₂(rows − 1) bits when discretising, and log₂(possible cuts) when ranking.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column
from algorithms.core.text import Text
from algorithms.report.blocks import Report
from algorithms.report.chart import Axis, Chart, Guide, Line
from algorithms.report.formula import Formula, Fraction, Sub

_DRAWN_CUTS = 2000


@dataclass(frozen=True)
class Trial:
    """The best cut of the sorted rows from `start` up to `end`, which falls before row `at`."""

    start: int
    end: int
    at: int
    weight: float
    before: float
    after: float
    places: float
    delta: float

    @property
    def gain(self) -> float:
        return self.before - self.after

    @property
    def cost(self) -> float:
        return (math.log2(self.places) + self.delta) / self.weight

    @property
    def pays(self) -> bool:
        return self.gain > max(self.cost, 1e-12)


def mdl_cuts(
    column: Column, classes: Column, weights: Floats, *, ranking: bool = False
) -> Steps[Floats]:
    rows = np.flatnonzero(np.isfinite(column.values) & ~np.isnan(classes.values) & (weights > 0))
    rows = rows[np.argsort(column.values[rows])]
    yield Step()
    values = column.values[rows]
    scan = partial(_scan, values, classes.codes[rows], weights[rows], len(classes.labels))
    yield Step()
    cuts = []
    waiting = [(0, len(rows))]
    while waiting:
        trial = _best_cut(scan, *waiting.pop(), ranking)
        if trial is None:
            continue
        yield Step(None, partial(_explain, column, values, scan, trial))
        if trial.pays:
            cuts.append(midpoint(values[trial.at - 1], values[trial.at]))
            waiting += [(trial.at, trial.end), (trial.start, trial.at)]
    return np.sort(np.array(cuts, dtype=np.float64))


def midpoint(low: float, high: float) -> float:
    """Halfway, without the last-digit noise of the sum, and never as high as `high`."""
    middle = float(f"{low / 2 + high / 2:.15g}")
    return middle if low <= middle < high else float(low)


def entropy(counts: Floats) -> float:
    shares = counts[counts > 0] / counts.sum() if counts.any() else counts[:0]
    return max(0.0, float(-(shares * np.log2(shares)).sum()))


Scan = Callable[[int, int], tuple[Floats, int, Floats, Floats]]


def _best_cut(scan: Scan, start: int, end: int, ranking: bool) -> Trial | None:
    remaining, at, left, right = scan(start, end)
    whole = left + right
    classes = int(np.count_nonzero(whole))
    if at < 0 or classes < 2:
        return None
    weight, before = float(whole.sum()), entropy(whole)
    saved = classes * before - sum(np.count_nonzero(s) * entropy(s) for s in (left, right))
    places = np.count_nonzero(~np.isnan(remaining)) if ranking else max(weight - 1, 1.0)
    delta = math.log2(3**classes - 2) - float(saved)
    return Trial(start, end, at, weight, before, float(remaining[at - start]), float(places), delta)


def _explain(column: Column, values: Floats, scan: Scan, trial: Trial) -> Report:
    remaining = scan(trial.start, trial.end)[0]
    places = np.flatnonzero(~np.isnan(remaining))
    places = np.union1d(places[:: len(places) // _DRAWN_CUTS + 1], [trial.at - trial.start])
    x = values[trial.start + places - 1] / 2 + values[trial.start + places] / 2
    cut = midpoint(values[trial.at - 1], values[trial.at])
    named = {
        "name": column.name,
        "low": values[trial.start],
        "high": values[trial.end - 1],
        "cut": cut,
    }
    if trial.pays:
        sentence = Text(
            "Between {low} and {high}, {name} is best cut at {cut}. "
            "The cut gains more than it costs to describe, so it is kept.",
            **named,
        )
    else:
        sentence = Text(
            "Between {low} and {high}, {name} is best cut at {cut}. "
            "The cut gains less than it costs to describe, so the interval stays whole.",
            **named,
        )
    cost = Fraction((Sub("log", "2"), "(", trial.places, ") + ", trial.delta), trial.weight)
    return (
        sentence,
        Formula(
            *(Text("gain"), " = ", trial.before, " − ", trial.after, " = ", trial.gain),
            *(" > " if trial.pays else " ≤ ", cost, " = ", trial.cost),
        ),
        Chart(
            Text("The gain of each possible cut"),
            Axis.of(column),
            Axis(Text("Information gain (bits)")),
            (
                Line(x, trial.before - remaining[places], markers=len(x) < 60),
                Guide("y", trial.cost, Text("cost")),
                Guide("x", cut, Text("best cut")),
            ),
        ),
    )


@inline_kernel
def _bits(weight: float) -> float:
    return weight * math.log2(weight) if weight > 0 else 0.0


@kernel
def _scan(
    values: Floats, codes: Ints, weights: Floats, classes: int, start: int, end: int
) -> tuple[Floats, int, Floats, Floats]:
    """The entropy left by a cut before each row (NaN among equal values), the best such row, and
    the class weights on its two sides. A row changes one term, so classes add no work."""
    left, right = np.zeros(classes), np.zeros(classes)
    for row in range(start, end):
        right[codes[row]] += weights[row]
    total = right.sum()
    terms = np.array([_bits(weight) for weight in right])
    summed, passed = terms.sum(), 0.0
    remaining = np.full(end - start, np.nan)
    best, at = np.inf, -1
    for row in range(start, end - 1):
        code = codes[row]
        left[code] += weights[row]
        right[code] -= weights[row]
        passed += weights[row]
        term = _bits(left[code]) + _bits(right[code])
        summed += term - terms[code]
        terms[code] = term
        if values[row] < values[row + 1]:
            here = max((_bits(passed) + _bits(total - passed) - summed) / total, 0.0)
            remaining[row + 1 - start] = here
            if here < best - 1e-11:
                best, at = here, row + 1
    left[:], right[:] = 0.0, 0.0
    for row in range(start, end):
        (left if row < at else right)[codes[row]] += weights[row]
    return remaining, at, left, right
