"""Linear regression by weighted least squares, with an optional ridge.

The normal equations are solved by the sweep operator (Goodnight 1979), which brings in one input
at a time and so doubles as the replay; one round of refinement restores the digits that they lose.
An input that earlier ones determine is left out. With as many inputs as rows, the exact fit with
the smallest weights is taken.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from algorithms.compute import pool
from algorithms.compute.kernels import kernel
from algorithms.contract.methods import Learner
from algorithms.contract.steps import Step, Steps, within
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.evaluation.baseline import learnable_rows
from algorithms.methods.linear.regression.model import LinearModel
from algorithms.methods.linear.terms import Design, net_inputs, ridge_setting
from algorithms.report.blocks import Report
from algorithms.report.formula import Formula, Fraction, Sup

MAX_INPUTS = 3000
_DETERMINED = 1e-11  # the share of an input's variance left once earlier inputs are in


class LinearRegression(Learner):
    kind = "linear-regression"
    title = N_("Linear regression")
    about = N_(
        "Predicts a number as a weighted sum of the inputs, with the weights that make the "
        "squared errors smallest."
    )
    source = "Legendre (1805); Goodnight (1979), A tutorial on the SWEEP operator"
    order = 24
    classifies = False
    regresses = True

    ridge: float = ridge_setting(0.0)

    def fit(self, table: Table) -> Steps[LinearModel]:
        table = learnable_rows(table)
        design = yield from Design.fitting(table)
        width = len(design.kept)
        if min(width, table.rows) > MAX_INPUTS:
            raise Problem(
                "There are {count} inputs once labels become indicators, past the limit of "
                "{limit}. Merge rare labels, set columns aside or sample the rows.",
                count=width,
                limit=MAX_INPUTS,
            )
        squares = _Squares((yield from within(design.building(table), 0.0, 0.2)), table)
        yield from squares.centring()
        model = LinearModel(design=design, weights=squares.weights(np.zeros(width)))
        yield Step(0.2, partial(_explain_mean, model, table, squares.in_units(squares.total)))
        notices, errors = list(design.encoder.notices), np.zeros(0)

        if width >= table.rows:
            slopes = yield from within(squares.smallest_exact_fit(self.ridge), 0.2, 0.9)
            entered = np.ones(width, bool)
            notices.append(
                Text(
                    "There are at least as many inputs as rows, so many fits are exact. The one "
                    "with the smallest weights is taken; a ridge may predict better."
                )
            )
        else:
            sums = yield from within(squares.cross_products(), 0.2, 0.6)
            variances, entered = sums.diagonal().copy(), np.zeros(width, bool)
            sums[np.arange(width), np.arange(width)] += self.ridge
            for place in range(width):
                if sums[place, place] <= _DETERMINED * variances[place]:
                    continue
                left = squares.in_units(sums[-1, -1])
                _sweep(sums, place)
                entered[place] = True
                weights = squares.weights(sums[-1, :-1] * entered)
                change = left, squares.in_units(sums[-1, -1])
                explain = partial(_explain_entry, model, table, place, weights, *change)
                yield Step(0.6 + 0.3 * (place + 1) / width, explain)
            inverse = -sums[:-1, :-1] * np.outer(entered, entered)
            slopes = sums[-1, :-1] * entered
            slopes += inverse @ (squares.downhill(slopes) - self.ridge * slopes)
            if determined := [design.names[place] for place in np.flatnonzero(~entered)]:
                notices.append(
                    Text("Left out because other inputs determine them: {names}.", names=determined)
                )

        yield Step(0.95)
        left, free = squares.residual_sum(slopes), table.rows - 1 - int(entered.sum())
        if free > 0 and not self.ridge:
            errors = design.standard_errors(squares.covariance(inverse))
            errors *= np.append(True, entered) * squares.unit * np.sqrt(left / free)
        model = model.changed(
            weights=squares.weights(slopes),
            errors=errors,
            freedom=max(free, 0),
            r_squared=1 - left / squares.total if squares.total else 1.0,
            rows=table.rows,
            notices=tuple(notices),
        )
        sums_of_squares = squares.in_units(left), squares.in_units(squares.total)
        yield Step(1.0, partial(_explain_fit, model, table, *sums_of_squares))
        return model


class _Squares:
    """The least-squares problem, centred, with the target scaled by `unit` to stay in range."""

    def __init__(self, x: Floats, table: Table) -> None:
        self.row_weights, self.mass = table.weights, float(table.weights.sum())
        low, high = table.y.span
        self.unit = high - low or 1.0
        y = (table.y.values - low) / self.unit
        centre = float((y * self.row_weights).sum()) / self.mass
        self.y, self.mean = y - centre, low + centre * self.unit
        self.means = np.einsum("ij,i->j", x, self.row_weights) / self.mass
        self.x = x
        self.total = float((self.y**2 * self.row_weights).sum())

    def centring(self) -> Steps[None]:
        for rows in pool.chunks(len(self.x), 1 + 2**22 // (self.x.shape[1] + 1)):
            yield Step(0.2)
            self.x[rows] -= self.means

    def in_units(self, squares: float) -> float:
        return max(float(squares), 0.0) * self.unit * self.unit

    def weights(self, slopes: Floats) -> Floats:
        return np.append(self.mean - self.unit * (slopes @ self.means), self.unit * slopes)

    def cross_products(self) -> Steps[Floats]:
        """Of the inputs and, last, the target."""
        size = self.x.shape[1] + 1
        sums = np.zeros((size, size))
        for rows in pool.chunks(len(self.x), min(16_384, 1 + 2**31 // size**2)):
            part = np.column_stack([self.x[rows], self.y[rows]])
            part *= np.sqrt(self.row_weights[rows])[:, None]
            sums += part.T @ part
            yield Step(rows.stop / len(self.x))
        return sums

    def smallest_exact_fit(self, ridge: float) -> Steps[Floats]:
        """Solved over the rows, which are fewer than the inputs."""
        roots = np.sqrt(self.row_weights)
        x = self.x * roots[:, None]
        sums = np.zeros((len(x) + 1, len(x) + 1))
        for rows in pool.chunks(len(x), 1 + 2**30 // x.size):
            sums[rows, :-1] = x[rows] @ x.T
            yield Step(0.5 * rows.stop / len(x))
        lengths = sums.diagonal().copy()
        sums[-1, :-1] = sums[:-1, -1] = self.y * roots
        # A trace of ridge lets copies of a row with different targets share their mean.
        sums[np.diag_indices(len(x))] += max(ridge, 1e-9 * lengths.max(), 1e-300)
        for place in range(len(x)):
            _sweep(sums, place)
            yield Step(0.5 + 0.5 * place / len(x))
        return np.asarray(sums[-1, :-1] @ x)

    def downhill(self, slopes: Floats) -> Floats:
        return np.asarray(np.einsum("ij,i->j", self.x, self._residuals(slopes) * self.row_weights))

    def residual_sum(self, slopes: Floats) -> float:
        return float((self._residuals(slopes) ** 2 * self.row_weights).sum())

    def covariance(self, inverse: Floats) -> Floats:
        """Of the intercept and slopes, for errors of variance 1."""
        across = -inverse @ self.means
        return np.block([[1 / self.mass - across @ self.means, across], [across[:, None], inverse]])

    def _residuals(self, slopes: Floats) -> Floats:
        return self.y - net_inputs(np.append(0.0, slopes)[None], self.x)[:, 0]


def _explain_mean(model: LinearModel, table: Table, total: float) -> Report:
    return (
        Text(
            "With no input, the best guess for every row is the mean, {mean}.",
            mean=model.weights[0],
        ),
        Formula("SST = Σ ", Sup("(y − ȳ)", 2), " = ", total),
        model.picture(table),
    )


def _explain_entry(
    start: LinearModel, table: Table, place: int, weights: Floats, before: float, after: float
) -> Report:
    model = start.changed(weights=weights)
    return (
        Text(
            "{name} joins the model with the coefficient {slope}, and the earlier coefficients "
            "adjust to it. The squared errors fall to {after}.",
            name=model.design.names[place],
            slope=model.coefficients[place + 1],
            after=after,
        ),
        Formula("SSE = Σ ", Sup("(y − ŷ)", 2), " = ", before, " − ", before - after, " = ", after),
        model.picture(table),
    )


def _explain_fit(model: LinearModel, table: Table, left: float, total: float) -> Report:
    return (
        Text(
            "The inputs together explain {share:.1%} of the variation in {name}.",
            share=model.r_squared,
            name=table.y.name,
        ),
        Formula(Sup("R", 2), " = 1 − ", Fraction(left, total), " = ", model.r_squared),
        *model.describe(table),
    )


@kernel
def _sweep(sums: Floats, pivot: int) -> None:
    """Afterwards the swept block holds minus its inverse, and the last row the coefficients."""
    line, divisor = sums[pivot].copy(), sums[pivot, pivot]
    for row in range(len(sums)):
        share = line[row] / divisor
        for column in range(len(sums)):
            sums[row, column] -= share * line[column]
    for other in range(len(sums)):
        sums[pivot, other] = sums[other, pivot] = line[other] / divisor
    sums[pivot, pivot] = -1 / divisor
