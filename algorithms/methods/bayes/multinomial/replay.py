"""The prior, each class's words, and then one document, word by word."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from algorithms.compute.linear.design_matrix import softmax
from algorithms.contract.steps import Step
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.evaluation.baseline import class_bars
from algorithms.methods.bayes.multinomial import views
from algorithms.methods.bayes.multinomial.shares import WordShares
from algorithms.report.blocks import Grid, Report
from algorithms.report.formula import Formula, Fraction


def explain_prior(model: WordShares) -> Report:
    counts, best = model.class_counts, int(model.prior.argmax())
    share = Fraction((counts[best], " + 1"), (float(counts.sum()), " + ", len(counts)))
    return (
        Text(
            "First count the classes: their shares are the prior. One is added to each count, "
            "so that no class is ruled out."
        ),
        Formula("P(", model.labels[best], ") = ", share, " = ", model.prior[best]),
        class_bars(Text("Prior"), model.schema_table.y, model.prior),
    )


def explain_class(model: WordShares, code: int) -> Report:
    places = views.deciding(model, code)[0]
    sentence = Text(
        "The rows of {label} hold {total} words in all. Each of the {count} different words gets "
        "its share of them, after {added} is added to every count.",
        label=model.labels[code],
        total=float(model.totals[code].sum()),
        count=len(model.words),
        added=model.smoothing,
    )
    example = int(places[0]) if len(places) else 0
    return sentence, views.share_formula(model, code, example), views.class_chart(model, code)


def explain_example(model: WordShares, table: Table) -> Report:
    row = table.take(slice(1))
    opening = Text("The model is complete. Try it on row {row}.", row=row.ids[0])
    report = views.explain_document(model, row)
    if not isinstance(report[-1], Grid):
        return opening, *report, class_bars(Text("Prior"), model.schema_table.y, model.prior)
    return opening, *report[:-1]


def word_by_word(model: WordShares, table: Table) -> Iterator[Step]:
    scores = np.log(model.prior)
    for place, count in zip(*model.document(table.take(slice(1))), strict=True):
        before, scores = scores, scores + count * model.logs[:, place]
        yield Step(None, partial(_explain_word, model, int(place), float(count), before, scores))


def _explain_word(
    model: WordShares, place: int, count: float, before: Floats, after: Floats
) -> Report:
    best, logs = int(after.argmax()), model.logs[:, place]
    sentence = Text(
        "For {word}, each class's score takes the word's count times the logarithm of its "
        "probability there. {label} now leads.",
        word=model.words[place],
        label=model.labels[best],
    )
    sums = before[best], " − ", count, " × ", -logs[best], " = ", after[best]
    rows = Text("Before"), "ln P(w | y)", Text("After")
    return (
        sentence,
        Formula(model.labels[best], ": ", *sums),
        class_bars(Text("Probability"), model.schema_table.y, softmax(after[None])[0]),
        Grid("", model.labels, np.array([before, logs, after]), rows),
    )
