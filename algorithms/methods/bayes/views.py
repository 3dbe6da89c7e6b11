"""Naive Bayes written out: each column's estimates, and one row's product."""

from __future__ import annotations

import numpy as np

from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Label, Text, format_number
from algorithms.evaluation.views.listing import aligned
from algorithms.methods.bayes.estimates import Estimates
from algorithms.plots.scatter import row_points
from algorithms.report.blocks import Cell, Grid, Report
from algorithms.report.chart import Axis, Bars, Chart, Layer, Line
from algorithms.report.formula import Formula, Fraction, Part, Sub, Sup, joined

_CLASSES_DRAWN = 12
_LABELS_DRAWN = 30
_DAY = 86_400.0
_ESTIMATES_PRINTED = 100_000


def explain_model() -> Report:
    product = ("P(y) × Π P(", Sub("x", "j"), " | y)")
    return (
        Text(
            "Each column says how typical a value is for each class. A prediction multiplies "
            "these factors with the class's share, and scales the products to add up to 1."
        ),
        Formula("P(y | x) ∝ ", *product),
    )


def describe_column(model: Estimates, table: Table, place: int) -> Report:
    column, lines = model.schema_table.inputs[place], model.lines(place)
    labels = model.schema_table.y.labels
    if column.labelled:
        return _label_chart(model, place), Grid("", labels, lines, column.labels)
    grid = Grid("", labels, lines, (Text("Mean"), Text("Standard deviation")), 4)
    return _bell_chart(model, table, place), grid


def explain_product(model: Estimates, row: Table) -> Report:
    factors, posterior = model.factors(row), model.predict(row)[0]
    best, known = int(posterior.argmax()), ~np.isnan(factors[:, 0])
    label = model.schema_table.y.labels[best]
    terms: list[Part] = [model.prior[best], *factors[known, best].tolist()]
    with np.errstate(divide="ignore"):
        logs = np.log(model.prior) + np.log(factors[known]).sum(axis=0)
    grid = _factor_grid(model, row, factors, np.argsort(-posterior, kind="stable"))
    if logs[best] == -np.inf:
        stuck = Text(
            "Without smoothing, every class's product is 0. The classes with the fewest factors "
            "of 0 are compared on their other factors, and {label} wins.",
            label=label,
        )
        return stuck, Formula(*joined(" × ", terms), " = ", 0), grid
    report: Report = (
        Text(
            "For each class, the prior is multiplied by one factor for each known cell. "
            "{label} has the largest product.",
            label=label,
        ),
        Formula(*joined(" × ", terms), " = ", _from_log(logs[best])),
    )
    share = Fraction(_from_log(logs[best]), _from_log(np.logaddexp.reduce(logs)))
    total = Formula("P(", label, " | x) = ", share, " = ", posterior[best])
    return *report, total, grid


def listing(model: Estimates) -> str:
    """In WEKA's layout, whose counts include the smoothing."""
    if model.estimates.size > _ESTIMATES_PRINTED:
        return "[too many estimates to print]"
    labels = model.schema_table.y.labels
    lines = [["Attribute", *labels], ["", *(f"({share:.2f})" for share in model.prior)]]
    for place, column in enumerate(model.schema_table.inputs):
        values = model.lines(place)
        if column.labelled:
            names, digits = [*column.labels, "[total]"], 1
            values = values + model.smoothing
            values = np.vstack([values, values.sum(axis=0)])
        else:
            names, digits = ["mean", "std. dev.", "precision"], 4
            values = np.vstack([values, np.full(len(labels), model.precisions[place])])
        lines.append([column.name, *[""] * len(labels)])
        if column.kind == "date":
            means = (
                np.round(values[0] / _DAY) * _DAY if values[1].min() > _DAY else values[0].round()
            )
            lines.append(["  mean", *map(column.show, means)])
            names, values = ["std. dev. (days)", "precision (days)"], values[1:] / _DAY
        for name, line in zip(names, values, strict=True):
            lines.append([f"  {name}", *(f"{value:.{digits}f}" for value in line)])
    return "\n".join(aligned(lines))


def cell_text(model: Estimates, row: Table, place: int) -> str:
    column = row[model.schema_table.inputs[place].name]
    value = column.values[0]
    shown = format_number(value, 4) if column.kind == "numeric" else column.show(value)
    return f"{column.name} = {shown}"


def _from_log(logarithm: float) -> Part:
    """A product of thousands of factors is too small for a float, but can still be written."""
    return float(np.exp(logarithm)) if abs(logarithm) < 700 else Sup("e", float(logarithm))


def _factor_grid(model: Estimates, row: Table, factors: Floats, likeliest: Ints) -> Grid:
    shown = np.sort(likeliest[:_CLASSES_DRAWN])
    names: list[Label] = [cell_text(model, row, place) for place in range(len(factors))]
    cells: list[list[Cell]] = np.vstack([model.prior, factors])[:, shown].tolist()
    labels = [model.schema_table.y.labels[code] for code in shown]
    return Grid("", labels, cells, [Text("Prior"), *names])


def _commonest(model: Estimates) -> tuple[Ints, Text | None]:
    present = np.count_nonzero(model.class_counts)
    codes = np.argsort(-model.class_counts, kind="stable")[: min(present, _CLASSES_DRAWN)]
    caption = Text("The {shown} commonest of {count} classes.", shown=len(codes), count=present)
    return np.sort(codes), caption if len(codes) < present else None


def _label_chart(model: Estimates, place: int) -> Chart:
    column, counts = model.schema_table.inputs[place], model.lines(place)
    shares = model.shares(counts)[:_LABELS_DRAWN]
    codes, caption = _commonest(model)
    width = 0.8 / len(codes)
    offsets = width * (np.arange(len(codes)) + 0.5) - 0.4
    bars = Bars(
        (np.arange(len(shares))[:, None] + offsets).ravel(),
        shares[:, codes].ravel(),
        width,
        np.tile(codes, len(shares)),
        model.schema_table.y.labels,
    )
    across = Axis(column.name, column.labels[:_LABELS_DRAWN])
    title = Text("{name} within each class", name=column.name)
    return Chart(title, across, Axis(Text("Probability")), (bars,), caption)


def _bell_chart(model: Estimates, table: Table, place: int) -> Chart:
    column = table[model.schema_table.inputs[place].name]
    codes, caption = _commonest(model)
    means, deviations = model.lines(place)[:, codes]
    layers: list[Layer] = []
    reach = np.linspace(-3.5, 3.5, 141)
    peaks = 1 / (np.maximum(deviations, 1e-300) * np.sqrt(2 * np.pi))
    for code, mean, deviation, peak in zip(codes, means, deviations, peaks, strict=True):
        layers.append(Line(mean + deviation * reach, peak * np.exp(-(reach**2) / 2), int(code)))
    under = -peaks.max() * (0.03 + 0.08 * (table.ids * 0.618034 % 1.0))
    layers.append(row_points(table, column.values, under))
    title = Text("{name} within each class", name=column.name)
    return Chart(title, Axis.of(column), Axis(Text("Density")), layers, caption)
