"""Linear regression by weighted least squares, with an optional ridge or M5's choice of inputs.

The normal equations are solved by the sweep operator (Goodnight 1979), which brings in one input
at a time and so doubles as the replay. An input that earlier ones determine is left out. With as
many inputs as rows, the exact fit with the smallest weights is taken.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from algorithms.compute.linear.design_matrix import DesignMatrix
from algorithms.compute.linear.least_squares import M5_RIDGE, m5_regression
from algorithms.compute.linear.ranked_labels import RankedLabels
from algorithms.compute.pacing import detached
from algorithms.contract import weka
from algorithms.contract.methods import Learner
from algorithms.contract.steps import Step, Steps, aside, stages
from algorithms.core.record import Floats, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.evaluation.baseline import learnable_rows
from algorithms.methods.linear.normal_equations import (
    MAX_INPUTS,
    NormalEquations,
    smallest_exact_fit,
)
from algorithms.methods.linear.regression import replay
from algorithms.methods.linear.regression.model import LinearModel
from algorithms.methods.linear.terms import left_out, reference_design, ridge_setting

MAX_SELECTED_INPUTS = 500
_TRACE_OF_RIDGE = 1e-6

SCALING, SUMMING, SOLVING = stages(
    {N_("Scaling the columns"): 2, N_("Adding up the products"): 4, N_("Solving"): 3}
)


def _collinear_as_selected(values: weka.Values) -> weka.Values:
    """WEKA drops collinear inputs unless told not to; here that is a part of M5 selection."""
    if values.pop("keep_collinear", False) != (values["selection"] == "none"):
        raise Problem("Namu drops collinear inputs only with M5 selection: use -S 0, or -S 1 -C.")
    return values


class LinearRegression(Learner):
    kind = "linear-regression"
    title = N_("Linear regression")
    about = N_(
        "Predicts a number as a weighted sum of the inputs, with the weights that make the "
        "squared errors smallest."
    )
    suits = N_(
        "A number that rises or falls steadily with each input, and the size of each effect."
    )
    source = "Legendre (1805); Goodnight (1979), A tutorial on the SWEEP operator; Quinlan (1992)"
    order = 24
    classifies = False
    regresses = True
    schemes = (
        weka.Scheme(
            "weka.classifiers.functions.LinearRegression",
            weka.Coded("S", "selection", {"0": "m5", "1": "none"}),
            weka.Flag("C", keep_collinear=True),
            weka.Value("R", "ridge"),
            weka.Flag("minimal"),
            weka.Flag("additional-stats"),
            settle=_collinear_as_selected,
            unsettle=lambda values: values | {"keep_collinear": values["selection"] == "none"},
            selection="m5",
            ridge=M5_RIDGE,
        ),
    )

    selection: Literal["none", "m5"] = setting(
        "none",
        N_("Choice of inputs"),
        help=N_(
            "M5 removes the weakest input for as long as the fit hardly suffers, as WEKA does."
        ),
        choices={"none": N_("Keep them all"), "m5": N_("M5 selection")},
    )
    ridge: float = ridge_setting(0.0)

    def fit(self, table: Table) -> Steps[LinearModel]:
        given = learnable_rows(table)
        ranked = _ranked_labels(given) if self.selection == "m5" else None
        table = given if ranked is None else ranked.apply(given)
        design = yield from aside(reference_design(table))
        x = yield from SCALING.run(design.building(table, sparse_columns=1))
        if min(x.dense.shape) > MAX_INPUTS:
            raise _too_many(x.dense.shape[1], MAX_INPUTS)
        target = _Target.of(table)
        model = LinearModel(
            design=design,
            ranked=ranked,
            weights=target.restored(np.zeros(design.width + 1)),
            rows=table.rows,
            ridge=self.ridge,
            dated=table.y.kind == "date",
            notices=design.encoder.notices,
        )
        yield SCALING.step(partial(replay.explain_mean, model, given, target.total))

        if ranked is not None:
            model = yield from self._selecting(model, x, target, given)
        elif x.dense.shape[1] >= table.rows:
            model = yield from self._interpolating(model, target, table)
        else:
            model = yield from self._solving(model, x, target, table)
        yield SOLVING.step(partial(replay.explain_fit, model, given, target.total))
        return model

    def _solving(
        self, model: LinearModel, x: DesignMatrix, target: _Target, table: Table
    ) -> Steps[LinearModel]:
        design, wide = model.design, model.design.width >= table.rows
        ridge = max(self.ridge, _TRACE_OF_RIDGE) if wide else self.ridge
        equations = NormalEquations(x, target.values, table.weights, ridge)
        yield from SUMMING.run(equations.summing())
        before = target.total
        for place, turn in enumerate(SOLVING.split(x.first_sparse)):
            # The sparse columns come in together with the intercept, at place 0.
            if equations.enter(place) if place else x.sparse_width:
                after = equations.squared_errors * target.unit * target.unit
                entry = replay.Entry(int(x.order[place or -1]), not place, before, after)
                weights = target.restored(equations.weights())
                yield turn.step(partial(replay.explain_entry, model, table, weights, entry))
                before = after

        weights, entered = equations.refined(), equations.independent
        terms, errors = np.append(True, entered), np.zeros(0)
        left, freedom = target.squares(equations.residuals(weights)), table.rows - int(terms.sum())
        yield Step()
        if freedom > 0 and ridge <= M5_RIDGE:
            with np.errstate(over="ignore", invalid="ignore"):
                errors = np.sqrt(equations.variances(design.origin) * left / freedom) * target.unit
                errors = (errors / np.append(1.0, design.encoder.spread[design.kept]))[terms]
        return model.changed(
            design=design.only(entered),
            weights=target.restored(weights)[terms],
            errors=errors,
            freedom=max(freedom, 0),
            r_squared=target.explained(left),
            notices=(*model.notices, *left_out(design, entered), *[_many_exact_fits()] * wide),
        )

    def _interpolating(
        self, model: LinearModel, target: _Target, table: Table
    ) -> Steps[LinearModel]:
        x = yield from SUMMING.run(model.design.building(table, sparse_columns=0))
        fitting = smallest_exact_fit(x.dense, target.values, table.weights, self.ridge)
        weights = yield from SOLVING.run(fitting)
        left = target.squares(target.values - x.net_inputs(weights[None])[:, 0])
        return model.changed(
            weights=target.restored(weights),
            r_squared=target.explained(left),
            notices=(*model.notices, _many_exact_fits()),
        )

    def _selecting(
        self, model: LinearModel, x: DesignMatrix, target: _Target, table: Table
    ) -> Steps[LinearModel]:
        data = x.dense, target.values, table.weights.copy(), max(self.ridge, M5_RIDGE)
        weights, trials = yield from SUMMING.run(detached(partial(m5_regression, *data)))
        trials[:, 2:4] *= target.unit * target.unit
        for number, turn in enumerate(SOLVING.split(len(trials)), 1):
            yield turn.step(partial(replay.explain_removal, model, data, trials[:number]))
        chosen = weights[1:] != 0
        left = target.squares(target.values - x.net_inputs(weights[None])[:, 0])
        return model.changed(
            design=model.design.only(chosen),
            weights=target.restored(weights)[np.append(True, chosen)],
            freedom=max(table.rows - 1 - int(chosen.sum()), 0),
            r_squared=target.explained(left),
        )


@dataclass(frozen=True, eq=False)
class _Target:
    """The target less its `mean`, and divided by `unit` so that its squares stay in range."""

    values: Floats
    row_weights: Floats
    mean: float
    unit: float

    @staticmethod
    def of(table: Table) -> _Target:
        low, high = table.y.span
        unit = high - low or 1.0
        values = (table.y.values - low) / unit
        centre = float(np.average(values, weights=table.weights))
        return _Target(values - centre, table.weights, low + centre * unit, unit)

    @property
    def total(self) -> float:
        """The sum of squares about the mean, in the target's own units."""
        return self.squares(self.values) * self.unit * self.unit

    def squares(self, residuals: Floats) -> float:
        return float(np.einsum("i,i,i", residuals, residuals, self.row_weights))

    def explained(self, left: float) -> float:
        total = self.squares(self.values)
        return 1 - left / total if total else 1.0

    def restored(self, weights: Floats) -> Floats:
        """Weights that predict the target in its own units."""
        return np.append(self.mean + self.unit * weights[0], self.unit * weights[1:])


def _ranked_labels(table: Table) -> RankedLabels:
    width = sum(len(column.labels) - 1 if column.labelled else 1 for column in table.inputs)
    if width > MAX_SELECTED_INPUTS:
        raise _too_many(width, MAX_SELECTED_INPUTS)
    return RankedLabels.fit(table)


def _too_many(count: int, limit: int) -> Problem:
    return Problem(
        "There are {count} inputs once labels become indicators, past the limit of "
        "{limit}. Merge rare labels or set columns aside.",
        count=count,
        limit=limit,
    )


def _many_exact_fits() -> Text:
    return Text(
        "There are at least as many inputs as rows, so many fits are exact. The one "
        "with the smallest weights is taken; a ridge may predict better."
    )
