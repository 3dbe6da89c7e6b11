"""Multinomial Bayes (McCallum and Nigam 1998), with WEKA's arithmetic.

Each class has its own share of every word, and a document's words are drawn one by one. Departure:
WEKA refuses nominal inputs, while here a row's label counts as one more word.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from algorithms.compute.sparse_columns import by_class
from algorithms.contract import weka
from algorithms.contract.methods import Learner, Objection
from algorithms.contract.steps import WHOLE, Step, Steps
from algorithms.core.record import setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text
from algorithms.evaluation.baseline import learnable_rows
from algorithms.filters.text.words import Words
from algorithms.methods.bayes.multinomial import replay
from algorithms.methods.bayes.multinomial.model import WordModel
from algorithms.methods.bayes.multinomial.shares import word_counts, word_names

MAX_SHARES = 50_000_000
_FEW_COUNTS = 10
_CLASSES_REPLAYED = 20


class MultinomialBayes(Learner):
    kind = "multinomial-bayes"
    title = N_("Multinomial Bayes")
    about = N_(
        "Learns how often each class uses each word, and predicts the class that is likeliest to "
        "have written a document's words."
    )
    suits = N_("Sorting texts by topic or tone, and other tables of counts.")
    source = "McCallum and Nigam (1998), A comparison of event models for naive Bayes"
    order = 21
    schemes = (weka.Scheme("weka.classifiers.bayes.NaiveBayesMultinomial"),)

    smoothing: float = setting(
        1.0,
        N_("Added to each count"),
        help=N_("It keeps a word that a class never used from ruling that class out."),
        ge=1e-9,
        le=1e9,
    )

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if found := super().objections(table):
            return found
        counted = _counted(table)
        numbers = [column for column in counted if not column.labelled]
        few = len(numbers) < _FEW_COUNTS and not any(column.block for column in numbers)
        if few and (offer := Words.making_inputs(table)):
            return (offer,)
        if not numbers and not word_names(counted):
            return (Objection(Text("No column holds counts.")),)
        if negative := next((column for column in numbers if column.span[0] < 0), None):
            reason = Text(
                "{method} needs counts, but {name} holds negative numbers.",
                method=Text(self.title),
                name=negative.name,
            )
            return (Objection(reason),)
        return ()

    def fit(self, table: Table) -> Steps[WordModel]:
        table = learnable_rows(table)
        inputs, classes, codes = _counted(table), len(table.y.labels), table.y.codes
        if (count := classes * len(word_names(inputs))) > MAX_SHARES:
            raise Problem(
                "The model would have {count} estimates, past the limit of {limit}. "
                "Merge rare labels or set columns aside.",
                count=count,
                limit=MAX_SHARES,
            )
        for column in inputs:
            if column.span[1] > 1e150:
                raise Problem("{name} holds values too large to compute with.", name=column.name)
        counts = word_counts(inputs, table.rows)
        yield Step()
        model = WordModel(
            schema_table=table.with_columns([*inputs, table.y]).schema(),
            class_counts=np.bincount(codes, table.weights, classes).astype(np.float64),
            totals=by_class(counts, codes, table.weights, classes).toarray(),
            smoothing=self.smoothing,
            notices=_notices(table, inputs),
        )
        yield WHOLE.step(partial(replay.explain_prior, model))
        for code in np.flatnonzero(model.class_counts)[:_CLASSES_REPLAYED].tolist():
            yield WHOLE.step(partial(replay.explain_class, model, code))
        explain = partial(replay.explain_example, model, table)
        yield WHOLE.step(explain, partial(replay.word_by_word, model, table))
        return model


def _counted(table: Table) -> list[Column]:
    """Beside words, a price or a year would pass for thousands of words and drown them."""
    words = any(column.block is not None for column in table.inputs)

    def is_count(column: Column) -> bool:
        if column.labelled:
            return True
        return column.kind != "date" and (not words or 0 <= column.span[0] <= column.span[1] <= 1)

    return [column for column in table.inputs if column.block is not None or is_count(column)]


def _notices(table: Table, inputs: list[Column]) -> tuple[Text, ...]:
    kept = {column.name for column in inputs}
    others = [column.name for column in table.inputs if column.name not in kept]
    return (Text("Set aside, because they are not counts: {names}.", names=others),) * bool(others)
