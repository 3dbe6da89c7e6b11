"""Multinomial logistic regression with a ridge (le Cessie and van Houwelingen 1992).

As in WEKA, the last class is the reference and the ridge acts on standardised inputs. Small models
are fitted by Newton's method and large ones by L-BFGS. Each nominal input has a reference label.
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from functools import partial

import numpy as np

from algorithms.compute import pool
from algorithms.contract.methods import Learner
from algorithms.contract.steps import Step, Steps, within
from algorithms.core.record import Floats, Ints, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.evaluation.baseline import learnable_rows
from algorithms.methods.linear.logistic.model import LogisticModel
from algorithms.methods.linear.terms import Design, ridge_setting, shown_weights
from algorithms.report.blocks import Beside, Report
from algorithms.report.formula import Formula

MAX_WEIGHTS = 2_000_000
_NEWTON_WEIGHTS = 300
_MEMORY = 12


class Logistic(Learner):
    kind = "logistic"
    title = N_("Logistic regression")
    about = N_(
        "Turns a weighted sum of the inputs into the probability of each class, with the weights "
        "that make the training rows likeliest."
    )
    source = "le Cessie and van Houwelingen (1992), Ridge estimators in logistic regression"
    order = 23

    ridge: float = ridge_setting(1e-8)
    max_iterations: int = setting(200, N_("Iterations at most"), advanced=True, ge=1, le=100_000)

    def fit(self, table: Table) -> Steps[LogisticModel]:
        table = learnable_rows(table)
        design = yield from Design.fitting(table)
        classes = np.flatnonzero(np.bincount(table.y.codes))
        weights = np.zeros((len(classes) - 1, len(design.kept) + 1))
        if weights.size > MAX_WEIGHTS:
            raise Problem(
                "The model would have {count} weights, past the limit of {limit}. "
                "Merge rare labels or set columns aside.",
                count=weights.size,
                limit=MAX_WEIGHTS,
            )
        x = yield from within(design.building(table), 0.0, 0.05)
        codes = np.searchsorted(classes, table.y.codes)
        counts = np.bincount(codes, table.weights)
        weights[:, 0] = np.log(counts[:-1]) - np.log(counts[-1])
        loss = _Loss(x, codes, table.weights, self.ridge * _penalty_scales(x))
        newton = weights.size <= _NEWTON_WEIGHTS
        point = yield from loss.at(weights, newton)
        start = LogisticModel(
            design=design,
            target=table.with_columns([table.y]).schema(),
            classes=classes,
            weights=weights,
            shown=shown_weights(table, design.encoder),
            history=np.array([point.value]),
            errors=np.zeros(0),
        )
        yield Step(0.05, partial(_explain_start, start, table))

        history, settled = [point.value], not weights.size
        memory: deque[tuple[Floats, Floats]] = deque(maxlen=_MEMORY)
        while not settled and len(history) <= self.max_iterations:
            step = _newton_step(point) if newton else _remembered_step(point, memory)
            promised, length = -float(np.vdot(point.slope, step)), 1.0
            while promised * length > 1e-14 * point.value + 1e-12 * counts.sum() / table.rows:
                trial = yield from loss.at(point.weights + length * step, newton)
                if trial.value <= point.value - 1e-4 * length * promised:
                    break
                length /= 2
            else:
                settled = True
                break
            moved, turned = trial.weights - point.weights, trial.slope - point.slope
            if np.vdot(moved, turned) > 0:
                memory.append((moved, turned))
            history.append(trial.value)
            settled = _has_settled(history, newton)
            explain = partial(_explain_step, start, table, trial.weights, history, len(history))
            point = trial
            yield Step(1 - 0.95 * (0.8 if newton else 0.98) ** len(history), explain)

        notices, errors = list(design.encoder.notices), np.zeros(0)
        if np.abs(point.weights[:, 1:]).max(initial=0) > 15 and self.ridge < 1e-3:
            notices.append(
                Text(
                    "Some classes can be separated almost perfectly, so the weights are huge and "
                    "the probabilities too sure. A larger ridge tames them."
                )
            )
        elif not settled:
            notices.append(
                Text(
                    "The weights had not settled after {count} iterations.", count=len(history) - 1
                )
            )
        elif newton and len(classes) == 2:
            errors = design.standard_errors(_inverse(point.curvature))
        return start.changed(
            weights=point.weights, history=np.array(history), errors=errors, notices=tuple(notices)
        )


@dataclass(frozen=True, eq=False)
class _Point:
    weights: Floats
    value: float
    slope: Floats
    curvature: Floats


@dataclass(frozen=True, eq=False)
class _Loss:
    """The negative log-likelihood, plus each weight's square times its `penalty`."""

    x: Floats
    codes: Ints
    row_weights: Floats
    penalty: Floats

    def at(self, weights: Floats, curved: bool) -> Steps[_Point]:
        value, slope = float((self.penalty * weights**2).sum()), 2 * self.penalty * weights
        curvature = np.diag(np.tile(2 * self.penalty, len(weights) if curved else 0))
        work = weights.size * (weights.size if curved else 4) + 400 * (len(weights) + 1)
        pieces = pool.chunks(len(self.x), min(8192, 1 + 200_000_000 // work))
        for wave in pool.chunks(len(pieces), 8):
            for part in pool.each(partial(self._part, weights, curved), pieces[wave]):
                value, slope = value + part.value, slope + part.slope
                curvature = curvature + part.curvature
            yield Step()
        return _Point(weights, value, slope, curvature)

    def _part(self, weights: Floats, curved: bool, rows: slice) -> _Point:
        """Classes run down and rows across here, so that every sum runs along memory."""
        codes, row_weights = self.codes[rows], self.row_weights[rows]
        x = np.empty((weights.shape[1], len(codes)))
        x[0], x[1:] = 1.0, self.x[rows].T
        scores = np.vstack([weights @ x, np.zeros(len(codes))])
        scores -= scores.max(axis=0)
        raised = np.exp(scores)
        totals, own = raised.sum(axis=0), (codes, np.arange(len(codes)))
        value = float(((np.log(totals) - scores[own]) * row_weights).sum())
        chances = raised / totals
        gaps = chances.copy()
        gaps[own] -= 1.0
        slope = (gaps[:-1] * row_weights) @ x.T
        curvature = np.zeros((0, 0))
        if curved:
            x *= np.sqrt(row_weights)
            spread = (chances[:-1, None] * x).reshape(-1, len(codes))
            curvature = -(spread @ spread.T)
            for code, block in enumerate(pool.chunks(weights.size, len(x))):
                # Computed apart, because p − p² would cancel where p is nearly 1.
                scaled = x * np.sqrt(chances[code] * (1 - chances[code]))
                curvature[block, block] = scaled @ scaled.T
        return _Point(weights, value, slope, curvature)


def _has_settled(history: list[float], newton: bool) -> bool:
    """Near a true minimum Newton's gains collapse. Small gains that shrink only slowly come from
    inflating the weights of a class that is already separated, which just overfits."""
    gains, loss = -np.diff(history[-3:]), history[-1]
    creeping = newton and gains[0] / 10 < gains[-1] < min(1e-4 * loss, 0.05)
    return bool(creeping or gains[-1] < 1e-9 * loss)


def _penalty_scales(x: Floats) -> Floats:
    """Each input's variance, so that indicators are penalised as if standardised too."""
    means = np.einsum("ij->j", x) / len(x)
    return np.append(0.0, np.abs(np.einsum("ij,ij->j", x, x) / len(x) - means**2))


def _inverse(curvature: Floats) -> Floats:
    """Directions that the rows do not determine, as with copies of a column, are left alone."""
    return np.asarray(np.linalg.pinv(curvature, 1e-14, hermitian=True), np.float64)


def _newton_step(point: _Point) -> Floats:
    """Damped while the slope is steep: a class that is already separated has almost no curvature,
    and would otherwise ask for a step so long that the line search stalls."""
    damping = 0.01 * float(np.linalg.norm(point.slope)) + 1e-14 * point.curvature.max() + 1e-300
    damped = point.curvature + damping * np.eye(point.slope.size)
    return np.asarray(-np.linalg.solve(damped, point.slope.ravel()).reshape(point.slope.shape))


def _remembered_step(point: _Point, memory: deque[tuple[Floats, Floats]]) -> Floats:
    """The two-loop recursion of L-BFGS (Nocedal 1980)."""
    if not memory:
        return np.asarray(-point.slope / (np.linalg.norm(point.slope) or 1.0))
    step, shares = -point.slope, []
    for moved, turned in reversed(memory):
        shares.append(np.vdot(moved, step) / np.vdot(moved, turned))
        step = step - shares[-1] * turned
    step = step * (np.vdot(*memory[-1]) / np.vdot(memory[-1][1], memory[-1][1]))
    for (moved, turned), share in zip(memory, reversed(shares), strict=True):
        step = step + (share - np.vdot(turned, step) / np.vdot(moved, turned)) * moved
    return step


def _explain_start(model: LogisticModel, table: Table) -> Report:
    return (
        Text(
            "With every weight at 0, each row gets the classes' overall shares. The loss adds up "
            "how unlikely each row finds its own class."
        ),
        Formula(Text("loss"), " = −Σ ln P(y) = ", float(model.history[0])),
        model.design.encoder.statement(),
        model.picture(Text("Before training"), table),
    )


def _explain_step(
    start: LogisticModel, table: Table, weights: Floats, history: list[float], count: int
) -> Report:
    model = start.changed(weights=weights, history=np.array(history[:count]))
    before, after = history[count - 2 : count]
    return (
        Text(
            "Iteration {number}: the weights move towards the lowest loss that its slope and "
            "curvature promise, and the loss falls to {loss}.",
            number=count - 1,
            loss=after,
        ),
        Formula(Text("loss"), " = −Σ ln P(y) = ", before, " − ", before - after, " = ", after),
        Beside((model.picture(Text("Iteration {number}", number=count - 1), table), model.curve())),
    )
