"""The pictures of a linear regression: the fit, the coefficients and the equation."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.compute.linear.design import Design
from algorithms.compute.random_numbers import spread_sample
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Label, Text
from algorithms.methods.linear.terms import Estimates, term_names
from algorithms.report.blocks import Format, Grid, Reply, Report
from algorithms.report.chart import Axis, Chart, Line, Points
from algorithms.report.formula import Formula, Fraction, Part

_TERMS_IN_EQUATION = 10
_ERRORS_DRAWN = 300


def fit_chart(design: Design, sample: Table, fitted: Floats, rows: int) -> Chart:
    """The line through the rows if there is one input, else actual against fitted. Thin strokes
    are the errors. `sample` is what is drawn of a table of `rows`."""
    actual, columns = sample.y.values, design.encoder.columns
    if len(columns) == 1 and not columns[0].labelled and columns[0].name in sample:
        values = sample[columns[0].name].values
        x = np.where(np.isnan(values), design.encoder.fill[0], values)
        across, ends = Axis.of(columns[0]), [x.argmin(), x.argmax()]
        line = Line(x[ends], fitted[ends], None)
    else:
        x, across = fitted, replace(Axis.of(sample.y), title=Text("Fitted"))
        span = np.array([min(x.min(), actual.min()), max(x.max(), actual.max())])
        line = Line(span, span, None)
    few = spread_sample(sample.rows, _ERRORS_DRAWN)
    strokes = np.column_stack([actual[few], fitted[few], np.full(len(few), np.nan)]).ravel()
    return Chart(
        Text("The fit and its errors"),
        across,
        Axis.of(sample.y),
        (Line(np.repeat(x[few], 3), strokes, -1, thin=True), line, Points(x, actual, sample.ids)),
        Text("{count} sampled rows", count=sample.rows) if sample.rows < rows else None,
    )


def coefficient_grid(design: Design, estimates: Estimates, caption: Text) -> Grid:
    names, titles = term_names(design), list[Label]([Text("Coefficient")])
    grid = Grid("", titles, estimates.values[:, None], names, 4, caption=caption)
    if not estimates.tested:
        return grid
    columns = estimates.values, estimates.intervals, estimates.errors, estimates.ratios
    formats: dict[int, Format] = {4: 2, 5: "p"}
    return replace(
        grid,
        columns=[*titles, Text("95% from"), Text("95% to"), Text("Standard error"), "t", "p"],
        cells=np.column_stack([*columns, estimates.p_values]),
        formats=formats,
        on_cell=partial(_explain_term, names, estimates),
    )


def equation(design: Design, coefficients: Floats, target: str) -> Report:
    parts: list[Part] = [target, " = ", float(coefficients[0])]
    terms = list(zip(coefficients, term_names(design), strict=True))[1:]
    for weight, name in terms[:_TERMS_IN_EQUATION]:
        parts += [" − " if weight < 0 else " + ", (abs(float(weight)), " × ", name)]
    return (
        Text(
            "A coefficient is the change in the prediction when its input rises by one and the "
            "others stay. If its 95% interval holds 0, these rows do not show an effect."
        ),
        Formula(*parts, *[" + …"] * (len(terms) > _TERMS_IN_EQUATION)),
    )


def _explain_term(names: list[Label], estimates: Estimates, term: int, _column: int) -> Reply:
    value, error = float(estimates.values[term]), float(estimates.errors[term])
    if not np.isfinite(error):
        return Reply(explain=(Text("{name} has no standard error.", name=names[term]),))
    (low, high), reach = estimates.intervals[term], (estimates.multiplier, " × ", error)
    return Reply(
        explain=(
            Text(
                "The 95% interval of {name} reaches {count} standard errors to each side, by "
                "Student's t with {freedom} degrees of freedom.",
                name=names[term],
                count=estimates.multiplier,
                freedom=estimates.freedom,
            ),
            Formula(value, " − ", reach, " = ", low),
            Formula(value, " + ", reach, " = ", high),
            Formula("t = ", Fraction(value, error), " = ", float(estimates.ratios[term])),
        )
    )
