"""A fitted multinomial Bayes model, with its views."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from algorithms.contract.shapley import Places, Shapley
from algorithms.contract.steps import Step, Steps
from algorithms.contract.views import Pick, View
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.bayes.multinomial import views
from algorithms.methods.bayes.multinomial.shares import WordShares
from algorithms.report.blocks import Report

_CLASSES_LISTED = 100


class WordModel(WordShares):
    kind = "multinomial-bayes-model"

    def predicting(self, table: Table) -> Steps[Floats]:
        """One sparse product costs less than cutting thousands of columns into slices."""
        if any(column.block is not None for column in table.columns):
            yield Step()
            return self.predict(table)
        return (yield from super().predicting(table))

    def shapley(self, table: Table) -> Shapley:
        """The scores are sums over the words, so a word's part is its log ratio times how far
        its count is from the mean. A class leads the other of two, or the mean of more."""
        from scipy.sparse import csr_array

        two, inputs = len(self.labels) == 2, self.schema_table.inputs
        logs = np.column_stack([np.log(self.prior), self.logs])
        leads = (logs - logs.mean(axis=0)) * (2 if two else 1)
        means = self.totals.sum(axis=0) / self.class_counts.sum()
        owners = [column.name for column in inputs if not column.labelled]
        owners += [column.name for column in inputs for _ in column.labels]

        def parts(rows: Table, code: int, places: Places) -> Steps[Floats]:
            yield Step()
            cells = leads[code, 1:], (np.arange(len(owners)), [places[name] for name in owners])
            into = csr_array(cells, (len(owners), 1 + max(places.values())))
            found: Floats = (self.counts(rows) @ into).toarray() - means @ into
            found[:, 0] = leads[code, 0] + means @ leads[code, 1:]
            return found

        return Shapley("log-odds" if two else "score", parts)

    def facts(self) -> dict[str, Any]:
        deciding = {
            label: [self.words[place] for place in views.deciding(self, code)[0]]
            for code, label in enumerate(self.labels[:_CLASSES_LISTED])
        }
        return {
            "prior": self.prior,
            "vocabulary": len(self.words),
            "deciding_words": deciding,
            "text": views.listing(self),
        }

    def notices_for(self, rows: Table) -> tuple[Text, ...]:
        numbers = (rows[column.name] for column in self.schema_table.inputs)
        negative = [column.name for column in numbers if column.span[0] < 0]
        notice = Text("Negative counts are taken as 0 in: {names}.", names=negative)
        return (notice,) if negative else ()

    def views(self, table: Table) -> tuple[View, ...]:
        present = np.flatnonzero(self.class_counts).tolist()
        first = table.positive if table.positive in present else present[0]
        pick = Pick("code", Text("Class"), self.labels, first or 0)
        build = partial(views.class_words, self, table)
        return (View("model", Text("Deciding words"), build, (pick,), explain=views.explain_model),)

    def explain_row(self, row: Table, table: Table) -> Report:
        return views.explain_document(self, row)
