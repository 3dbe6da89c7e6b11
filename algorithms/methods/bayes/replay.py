"""The prior, each column's estimates, and then one row's product, factor by factor."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from algorithms.contract.steps import Step
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.evaluation.baseline import class_bars
from algorithms.methods.bayes.estimates import Estimates
from algorithms.methods.bayes.views import cell_text, describe_column, explain_product
from algorithms.report.blocks import Beside, Grid, Report
from algorithms.report.formula import Formula, Fraction, Root, Sup


def explain_prior(model: Estimates) -> Report:
    target, best = model.schema_table.y, int(model.prior.argmax())
    share = _share(model, model.class_counts, best)
    return (
        Text("First count the classes: their shares are the prior."),
        *_smoothing(model),
        Formula("P(", target.labels[best], ") = ", share, " = ", model.prior[best]),
        class_bars(Text("Prior"), target, model.prior),
    )


def explain_column(model: Estimates, table: Table, place: int) -> Report:
    column, lines = model.schema_table.inputs[place], model.lines(place)
    code = int(model.prior.argmax())
    label = model.schema_table.y.labels[code]
    if not column.labelled:
        mean, deviation = lines[:, code]
        sentence = Text(
            "Within each class, {name} is taken to follow a bell curve. Values are first rounded "
            "to multiples of {precision}, the mean gap between them.",
            name=column.name,
            precision=model.precisions[place],
        )
        power = ("−", Fraction(Sup(("(x − ", mean, ")"), 2), ("2 × ", Sup(deviation, 2))))
        bell = (Fraction(1, (deviation, " ", Root("2π"))), " exp(", *power, ")")
        formula = Formula("p(x | ", label, ") ≈ ", *bell)
    elif len(lines):
        sentence = Text("Count each label of {name} within each class.", name=column.name)
        share, value = _share(model, lines[:, code], 0), model.shares(lines)[0, code]
        formula = Formula("P(", column.labels[0], " | ", label, ") = ", share, " = ", value)
        return sentence, *_smoothing(model), formula, *describe_column(model, table, place)
    else:
        sentence = Text("{name} has no labels, so it adds nothing.", name=column.name)
        formula = Formula("n = ", 0)
    return sentence, formula, *describe_column(model, table, place)


def _share(model: Estimates, counts: Floats, place: int) -> Fraction:
    added, total = model.smoothing, float(counts.sum())
    if not added:
        return Fraction(counts[place], total) if total else Fraction(1, len(counts))
    in_all = len(counts) if added == 1 else (len(counts), " × ", added)
    return Fraction((counts[place], " + ", added), (total, " + ", in_all))


def _smoothing(model: Estimates) -> Report:
    said = Text(
        "Each count is raised by {added}, so that no probability is 0.", added=model.smoothing
    )
    return (said,) if model.smoothing else ()


def explain_example(model: Estimates, row: Table) -> Report:
    *words, grid = explain_product(model, row)
    chart = class_bars(Text("Probability"), model.schema_table.y, model.predict(row)[0])
    opening = Text("The model is complete. Try it on row {row}.", row=row.ids[0])
    return opening, *words, Beside((chart, grid))


def factor_by_factor(model: Estimates, row: Table) -> Iterator[Step]:
    factors, belief = model.factors(row), model.prior
    for place in np.flatnonzero(~np.isnan(factors[:, 0])).tolist():
        if not belief @ factors[place]:
            return  # without smoothing, every class has been ruled out
        before, belief = belief, belief * factors[place] / factors[place].max()
        belief = belief / belief.sum()
        yield Step(
            None, partial(_explain_factor, model, row, place, factors[place], before, belief)
        )


def _explain_factor(
    model: Estimates, row: Table, place: int, factors: Floats, before: Floats, after: Floats
) -> Report:
    target, best = model.schema_table.y, int(after.argmax())
    share = Fraction((before[best], " × ", factors[best]), float(before @ factors))
    return (
        Text(
            "With {cell}, each class's probability is multiplied by its factor, and all are "
            "scaled to add up to 1 again.",
            cell=cell_text(model, row, place),
        ),
        Formula("P(", target.labels[best], ") = ", share, " = ", after[best]),
        class_bars(Text("Probability"), target, after),
        Grid(
            "",
            target.labels,
            np.array([before, factors, after]),
            (Text("Before"), Text("Factor"), Text("After")),
        ),
    )
