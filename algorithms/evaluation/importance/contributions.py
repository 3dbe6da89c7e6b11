"""Each input's part in a prediction: as a chart for one row, and as columns for a file."""

from __future__ import annotations

import numpy as np

from algorithms.compute import pool
from algorithms.contract.models import Predictor
from algorithms.contract.shapley import Scale, Shapley
from algorithms.contract.steps import WHOLE, Steps, aside
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Problem, Text, without_residue
from algorithms.evaluation.importance.inputs import inputs_of, places_of, reads_sequences
from algorithms.evaluation.importance.sampled import sampled
from algorithms.evaluation.measures import decided
from algorithms.evaluation.result import Evaluation
from algorithms.evaluation.views.prediction import explain_prediction
from algorithms.pipeline.fitted import Fitted
from algorithms.report.blocks import Report
from algorithms.report.chart import Axis, Bars, Chart, Guide
from algorithms.report.formula import Formula, Part

MAX_REASONS = 200_000_000
_BARS = 10
_CELLS_AT_ONCE = 4_000_000
_RAISES, _LOWERS = 1, 0


def explaining_row(
    fitted: Fitted, rows: Table, number: int, evaluation: Evaluation | None = None
) -> Steps[Report]:
    """`explain_prediction`, with the row's contributions."""
    reasons = yield from why_row(fitted, rows.take(np.flatnonzero(rows.ids == number)[:1]))
    return explain_prediction(fitted, rows, number, evaluation, reasons)


def why_row(fitted: Fitted, row: Table) -> Steps[Report]:
    """A chart of the largest contributions to one prepared row, and their sum."""
    inputs = inputs_of(fitted)
    if not inputs or not fitted.used or reads_sequences(fitted):
        return ()
    shapley, exact = yield from _shapley(fitted)
    code = int((yield from aside(_explained_classes(fitted, row)))[0])
    (line,) = yield from shapley.parts(row, code, places_of(inputs))
    if not np.isfinite(line).all():
        return ()
    size = float(np.abs(line).max())
    base, parts = float(line[0]), np.where(np.abs(line[1:]) < 1e-12 * size, 0.0, line[1:])
    order = np.argsort(-np.abs(parts), kind="stable")
    shown = order if len(order) <= _BARS + 1 else order[:_BARS]
    names: list[Label] = [inputs[place].caption(row, fitted.table) for place in shown]
    heights = parts[shown]
    if others := len(order) - len(shown):
        names.append(Text("{count} others", count=others))
        heights = np.append(heights, parts[order[_BARS:]].sum())
    target = fitted.table.y
    if target.kind == "date":  # in days from the usual prediction
        base, heights = 0.0, heights / 86_400
    quantity = _quantity(target, shapley.scale, code)
    bars = Bars(
        np.arange(float(len(heights))),
        heights,
        groups=np.where(heights > 0, _RAISES, _LOWERS),
        horizontal=True,
    )
    caption = Text(
        "Shapley values: how far each input moves this row from the base, which is the model's "
        "average answer."
    )
    if not exact:
        caption = Text("{first} {second}", first=caption, second=_sampling())
    chart = Chart(
        Text("What moves this prediction"),
        Axis(quantity),
        Axis("", names, reverse=True),
        (bars, Guide("x", 0.0)),
        caption,
    )
    terms: list[Part] = [Text("base + contributions"), " = ", without_residue(base, size)]
    for height in heights[heights != 0].tolist():
        terms += [" − " if height < 0 else " + ", abs(height)]
    total = without_residue(base + float(heights.sum()), size)
    return chart, Formula(quantity, " = ", *terms, " = ", total)


def why_columns(fitted: Fitted, rows: Table) -> Steps[tuple[tuple[Column, ...], Text]]:
    """`why_base` and a column for each input of prepared rows, and what they add up to. The words
    of a text are added into one column."""
    if not isinstance(fitted.model, Predictor):
        method = Text(fitted.algorithm.title)
        raise Problem("{method} makes no predictions, so it has no reasons to add.", method=method)
    if reads_sequences(fitted):
        raise Problem("This model judges whole sequences, so a row has no reasons of its own.")
    inputs = inputs_of(fitted)
    slots = {name: n for n, name in enumerate(dict.fromkeys(each.source for each in inputs), 1)}
    if rows.rows * len(slots) > MAX_REASONS:
        raise Problem(
            "{rows} rows by {count} inputs pass the limit of {limit} reasons. Use fewer rows.",
            rows=rows.rows,
            count=len(slots),
            limit=MAX_REASONS,
        )
    places, slot_of = places_of(inputs), np.array([0, *(slots[each.source] for each in inputs)])
    shapley, exact = yield from _shapley(fitted)
    codes = yield from aside(_explained_classes(fitted, rows))
    order, result = np.argsort(codes, kind="stable"), np.zeros((1 + len(slots), rows.rows))
    batches = [
        members[batch]
        for members in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
        for batch in pool.chunks(len(members), 1 + _CELLS_AT_ONCE // len(slot_of))
    ]
    for batch, turn in zip(batches, WHOLE.split(len(batches)), strict=True):
        parts = yield from turn.quietly(shapley.parts(rows.take(batch), codes[batch[0]], places))
        result[:, batch] = _summed(parts.T, slot_of)
    columns = (Column(f"why_{n}", v) for n, v in zip(("base", *slots), result, strict=True))
    notice = _meaning(fitted.table, shapley.scale)
    if not exact:
        notice = Text("{first} {second}", first=notice, second=_sampling())
    return tuple(columns), notice


def _shapley(fitted: Fitted) -> Steps[tuple[Shapley, bool]]:
    """And whether it is exact."""
    assert isinstance(fitted.model, Predictor)
    if exact := fitted.model.shapley(fitted.table):
        return exact, True
    return (yield from sampled(fitted.model, fitted.table)), False


def _explained_classes(fitted: Fitted, rows: Table) -> Steps[Ints]:
    """The positive class of two, and otherwise each row's predicted class."""
    assert isinstance(fitted.model, Predictor)
    if len(fitted.table.y.labels) <= 2:
        return np.full(rows.rows, fitted.table.positive or 0)
    return decided((yield from fitted.model.predicting(rows)), None, None)


def _summed(lines: Floats, slot_of: Ints) -> Floats:
    order = np.argsort(slot_of, kind="stable")
    return np.add.reduceat(lines[order], np.flatnonzero(np.diff(slot_of[order], prepend=-1)))


def _sampling() -> Text:
    return Text("For this model they are estimated by sampling, but they add up exactly.")


def _quantity(target: Column, scale: Scale, code: int) -> Text:
    if target.kind == "date":
        return Text("days after the average prediction")
    if not target.labelled:
        return Text("predicted {target}", target=target.name)
    label = target.labels[code]
    if scale == "answer":
        return Text("probability of {label}", label=label)
    if scale == "log-odds":
        return Text("log-odds of {label}", label=label)
    return Text("score of {label}", label=label)


def _meaning(table: Table, scale: Scale) -> Text:
    target = table.y
    if target.kind == "date":
        return Text("The why columns add up to the predicted date, in seconds since 1970.")
    if not target.labelled:
        return Text("The why columns add up to the prediction.")
    if len(target.labels) <= 2:
        quantity = _quantity(target, scale, table.positive or 0)
        return Text("The why columns add up to the {quantity}.", quantity=quantity)
    if scale == "answer":
        return Text("The why columns add up to the probability of each row's predicted class.")
    return Text("The why columns add up to the score of each row's predicted class.")
