"""Multinomial logistic regression with a ridge (le Cessie and van Houwelingen 1992).

As in WEKA, the last class is the reference and the ridge acts on standardised inputs. Small models
are fitted by Newton's method and large ones by L-BFGS. Each nominal input has a reference label.
"""

from __future__ import annotations

from collections import deque
from functools import partial

import numpy as np

from algorithms.compute.linear.design import Design
from algorithms.compute.linear.design_matrix import DesignMatrix
from algorithms.compute.pacing import detached
from algorithms.contract import weka
from algorithms.contract.methods import Learner
from algorithms.contract.steps import Steps, aside, stages
from algorithms.core.record import Bools, Floats, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.evaluation.baseline import learnable_rows
from algorithms.methods.linear.logistic import replay
from algorithms.methods.linear.logistic.likelihood import Loss, Point
from algorithms.methods.linear.logistic.model import LogisticModel
from algorithms.methods.linear.normal_equations import NormalEquations
from algorithms.methods.linear.terms import left_out, reference_design, ridge_setting

MAX_WEIGHTS = 2_000_000
_CHECKED_INPUTS = 1000
_MEMORY = 12
_SLIGHT_RIDGE = 1e-3
_HUGE_WEIGHT = 15

SCALING, DESCENDING = stages({N_("Scaling the columns"): 1, N_("Lowering the loss"): 19})


class Logistic(Learner):
    kind = "logistic"
    title = N_("Logistic regression")
    about = N_(
        "Turns a weighted sum of the inputs into the probability of each class, with the weights "
        "that make the training rows likeliest."
    )
    suits = N_("Probabilities that can be trusted, and how much each input changes the odds.")
    source = "le Cessie and van Houwelingen (1992), Ridge estimators in logistic regression"
    order = 23
    schemes = (
        weka.Scheme(
            "weka.classifiers.functions.Logistic",
            weka.Value("R", "ridge"),
            weka.Value("M", "max_iterations", {"-1": 200}),
            weka.Flag("C"),
        ),
    )

    ridge: float = ridge_setting(1e-8)
    max_iterations: int = setting(200, N_("Iterations at most"), advanced=True, ge=1, le=100_000)

    def fit(self, table: Table) -> Steps[LogisticModel]:
        table = learnable_rows(table)
        classes = np.flatnonzero(np.bincount(table.y.codes))
        design, x, notices = yield from SCALING.run(self._independent_inputs(table, len(classes)))
        codes = np.searchsorted(classes, table.y.codes)
        counts = np.bincount(codes, table.weights)
        weights = np.zeros((len(classes) - 1, design.width + 1))
        weights[:, 0] = np.log(counts[:-1]) - np.log(counts[-1])
        loss = Loss(x, codes, table.weights, self.ridge)
        point = yield from loss.at(weights)
        start = LogisticModel(
            design=design,
            target=table.with_columns([table.y]).schema(),
            classes=classes,
            positive=table.positive,
            weights=weights,
            history=np.array([point.value]),
            errors=np.zeros(0),
        )
        yield SCALING.step(partial(replay.explain_start, start, table))

        history, settled = [point.value], not weights.size
        memory: deque[tuple[Floats, Floats]] = deque(maxlen=_MEMORY)
        while not settled and len(history) <= self.max_iterations:
            lower = yield from _line_search(loss, point, loss.downhill(point, memory))
            if settled := lower is point:
                break
            moved, turned = lower.weights - point.weights, lower.slope - point.slope
            if np.vdot(moved, turned) > 0:
                memory.append((moved, turned))
            point = lower
            history.append(point.value)
            settled, count = _has_settled(history, loss.newton), len(history)
            # Nobody knows how many iterations are left, so the bar assumes a few more.
            turn = DESCENDING.part(count - 1, count + (3 if loss.newton else 40))
            weights = x.unpacked(point.weights)
            yield turn.step(partial(replay.explain_step, start, table, weights, history, count))

        errors, doubts = self._errors(design, x, point, settled)
        if not settled and not doubts:
            count = len(history) - 1
            doubts = (Text("The weights had not settled after {count} iterations.", count=count),)
        return start.changed(
            weights=weights, history=np.array(history), errors=errors, notices=(*notices, *doubts)
        )

    def _independent_inputs(
        self, table: Table, classes: int
    ) -> Steps[tuple[Design, DesignMatrix, tuple[Text, ...]]]:
        """Without a ridge to share out their weight, inputs that others determine are left out."""
        design = yield from aside(reference_design(table))
        if (count := (classes - 1) * (design.width + 1)) > MAX_WEIGHTS:
            raise Problem(
                "The model would have {count} weights, past the limit of {limit}. "
                "Merge rare labels or set columns aside.",
                count=count,
                limit=MAX_WEIGHTS,
            )
        x, notices = (yield from design.building(table)), design.encoder.notices
        checkable = x.disjoint and x.first_sparse <= _CHECKED_INPUTS and design.width < table.rows
        if self.ridge < _SLIGHT_RIDGE and checkable:
            equations = NormalEquations(x, np.zeros(table.rows), table.weights)
            yield from aside(equations.solving())
            if dropped := left_out(design, equations.independent):
                x = yield from detached(partial(x.only, equations.entered))
                design, notices = design.only(equations.independent), (*notices, *dropped)
        return design, x, notices

    def _errors(
        self, design: Design, x: DesignMatrix, point: Point, settled: bool
    ) -> tuple[Floats, tuple[Text, ...]]:
        """Standard errors, which are NaN for weights that would grow for ever, and a notice."""
        if self.ridge >= _SLIGHT_RIDGE:
            return np.zeros(0), ()
        huge = x.unpacked(np.abs(point.weights) > _HUGE_WEIGHT)
        if point.curvature is None or not settled:
            return np.zeros(0), _separation(design, np.full(design.width, huge[:, 1:].any()))
        origin = x.packed(design.origin)[: x.first_sparse]
        with np.errstate(over="ignore", invalid="ignore"):
            errors = np.sqrt(x.unpacked(point.curvature.variances(origin)))
        # At a true minimum nothing is left of Newton's step; under separation it stays near 1.
        step = x.unpacked(point.curvature.solved(point.slope, point.curvature.least_damping))
        unbounded = np.abs(step) > 0.1
        slopes = unbounded[:, 1:]
        slopes |= (huge & (errors > np.abs(x.unpacked(point.weights))))[:, 1:]
        slopes |= slopes.any(axis=1, keepdims=True) & (errors[:, 1:] > _HUGE_WEIGHT)
        unbounded[:, 0] |= slopes.all(axis=1) & bool(design.width)
        if point.value < 0.01 * np.log(2):  # no row is in doubt any more
            unbounded[:] = True
        with np.errstate(over="ignore"):
            errors[:, 1:] /= design.encoder.spread[design.kept]
        errors[unbounded] = np.nan
        return errors.ravel(), _separation(design, slopes.sum(axis=0) > 0)


def _line_search(loss: Loss, point: Point, step: Floats) -> Steps[Point]:
    """Halve the step until the loss falls as its slope promises; `point` itself if it cannot."""
    promised, length = -float(np.vdot(point.slope, step)), 1.0
    while promised * length > 1e-14 * point.value + 1e-12 * loss.row_weights.mean():
        trial = yield from loss.at(point.weights + length * step)
        if trial.value <= point.value - 1e-4 * length * promised:
            return trial
        length /= 2
    return point


def _has_settled(history: list[float], newton: bool) -> bool:
    """Near a true minimum Newton's gains collapse. Small gains that shrink only slowly come from
    inflating the weights of a class that is already separated, which just overfits."""
    gains, loss = -np.diff(history[-3:]), history[-1]
    creeping = newton and gains[0] / 10 < gains[-1] < min(1e-4 * loss, max(0.05, 2e-5 * loss))
    return bool(creeping or gains[-1] < 1e-9 * loss)


def _separation(design: Design, unbounded: Bools) -> tuple[Text, ...]:
    if not unbounded.any():
        return ()
    if unbounded.all():
        return (
            Text(
                "Some classes can be separated almost perfectly, so the weights are huge and "
                "the probabilities too sure. A larger ridge tames them."
            ),
        )
    return (
        Text(
            "Some rows are separated almost perfectly by {names}, so those odds ratios have no "
            "bound and no interval. Merging rare labels or a larger ridge tames them.",
            names=design.only(unbounded).names,
        ),
    )
