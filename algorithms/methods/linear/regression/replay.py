"""The replay of a linear regression: inputs join one by one, or M5 takes them away."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from algorithms.compute.linear.least_squares import COLLINEAR
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.linear.regression.model import LinearModel
from algorithms.methods.linear.terms import term_names
from algorithms.report.blocks import Report
from algorithms.report.chart import Axis, Bars, Chart
from algorithms.report.formula import Formula, Fraction, Part, Sub, Sup

Regression: TypeAlias = tuple[Floats, Floats, Floats, float]

_BARS = 15


@dataclass(frozen=True)
class Entry:
    """The weight at `place` joins, alone or with its `whole_column` of labels, and the squared
    errors fall from `before` to `after`."""

    place: int
    whole_column: bool
    before: float
    after: float


def explain_mean(model: LinearModel, table: Table, total: float) -> Report:
    mean = float(model.weights[0])
    return (
        Text(
            "With no input, the best guess for every row is the mean, {mean}.",
            mean=table.y.show(round(mean)) if model.dated else mean,
        ),
        Formula("SST = Σ ", Sup("(y − ȳ)", 2), " = ", total / model.unit**2),
        model.picture(table),
    )


def explain_entry(start: LinearModel, table: Table, weights: Floats, entry: Entry) -> Report:
    model = start.changed(weights=weights)
    before, after = entry.before / model.unit**2, entry.after / model.unit**2
    if entry.whole_column:
        sentence = Text(
            "Each label of {name} gets the mean of its rows. The squared errors fall to {after}.",
            name=model.design.sources[entry.place - 1].name,
            after=after,
        )
    else:
        sentence = Text(
            "{name} joins the model with the coefficient {slope}, and the earlier coefficients "
            "adjust to it. The squared errors fall to {after}.",
            name=term_names(model.design)[entry.place],
            slope=model.coefficients[entry.place],
            after=after,
        )
    return (
        sentence,
        Formula("SSE = Σ ", Sup("(y − ŷ)", 2), " = ", before, " − ", before - after, " = ", after),
        model.picture(table),
    )


def explain_removal(model: LinearModel, data: Regression, trials: Floats) -> Report:
    """`data` went to `m5_regression`, and `trials` are its own, up to and including this one."""
    strength, before, after = (trials[-1, 1:4] / [1, model.unit**2, model.unit**2]).tolist()
    facts = {"name": model.design.names[int(trials[-1, 0])], "strength": strength}
    collinear = int(np.cumprod(trials[:, 1] > COLLINEAR).sum())
    chart = _strengths(model, data, trials[:, 0].astype(np.int64))
    if collinear == len(trials):
        sentence = Text(
            "{name} has a standardised coefficient of size {strength}. One so large only cancels "
            "out other inputs, so it is removed.",
            **facts,
        )
        return sentence, Formula(strength, " > ", COLLINEAR), chart

    full, first = model.design.width + 1 - collinear, float(trials[collinear, 2]) / model.unit**2
    count, free = model.design.width + 2 - len(trials), model.rows - full

    def score(squares: float, terms: int) -> tuple[Part, ...]:
        value = free * squares / first + 2 * terms if first else np.nan
        return free, " × ", Fraction(squares, first), " + 2 × ", terms, " = ", value

    if trials[-1, 4]:
        sentence = Text(
            "{name} is the weakest input, at {strength}. Without it the score falls, so it goes.",
            **facts,
        )
    else:
        sentence = Text(
            "{name} is the weakest input, at {strength}. Without it the score does not fall, so "
            "it stays and the search ends.",
            **facts,
        )
    law = "(N − ", Sub("k", 0), ") × ", Fraction("SSE", Sub("SSE", 0)), " + 2k"
    return (
        sentence,
        Formula(Text("score"), " = ", *law),
        Formula(Text("with it"), " = ", *score(before, count)),
        Formula(Text("without it"), " = ", *score(after, count - 1)),
        chart,
    )


def _strengths(model: LinearModel, data: Regression, tried: Ints) -> Chart:
    """The inputs still in the model, of which the last of `tried` is in question."""
    x, y, weights, ridge = data
    places = np.setdiff1d(np.arange(x.shape[1]), tried[:-1])
    products = np.cov(np.column_stack([x[:, places], y]), rowvar=False, aweights=weights)
    deviations = np.sqrt(products.diagonal()) + 1e-300
    products = (len(x) - 1) * products / deviations / deviations[:, None]
    ridged = products[:-1, :-1] + ridge * np.eye(len(places))
    sizes = np.abs(np.linalg.lstsq(ridged, products[:-1, -1])[0])
    shown = np.argsort(-sizes, kind="stable")
    shown = shown[:_BARS] if tried[-1] in places[shown[:_BARS]] else shown[-_BARS:]
    names, groups = model.design.names, (places[shown] == tried[-1]).astype(np.int64)
    return Chart(
        Text("The inputs still in the model"),
        Axis(Text("Size of the standardised coefficient")),
        Axis("", [names[place] for place in places[shown]], reverse=True),
        (Bars(np.arange(float(len(shown))), sizes[shown], groups=groups, horizontal=True),),
    )


def explain_fit(model: LinearModel, table: Table, total: float) -> Report:
    total /= model.unit**2
    left = max(1 - model.r_squared, 0.0) * total
    return (
        Text(
            "The inputs together explain {share:.1%} of the variation in {name}.",
            share=model.r_squared,
            name=table.y.name,
        ),
        Formula(Sup("R", 2), " = 1 − ", Fraction(left, total), " = ", model.r_squared),
        *model.describe(table),
    )
