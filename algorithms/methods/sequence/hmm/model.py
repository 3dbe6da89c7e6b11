"""A fitted hidden Markov model."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.contract.models import Clustering
from algorithms.contract.steps import finish
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.sequence.grouping import (
    Sequences,
)
from algorithms.methods.sequence.hmm.views import ModelViews
from algorithms.methods.sequence.observations import Observer
from algorithms.methods.sequence.parameters import (
    Parameters,
)
from algorithms.methods.sequence.passes import posteriors, viterbi


class HmmModel(Clustering):
    """`history` holds the log-likelihood after each iteration; the last is the model's own."""

    kind = "hmm-model"
    observer: Observer
    parameters: Parameters
    history: Floats
    log_best: float
    typed: bool

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.parameters.suits(self.observer) or self.count != self.parameters.states:
            raise ValueError("shapes")
        if self.history.ndim != 1 or not len(self.history):
            raise ValueError("history")
        return self

    def assign(self, table: Table) -> Ints:
        sequences = Sequences.of(table, self.observer.sequence)
        path, _ = finish(viterbi(self.parameters, self.observer.read(table, sequences)))
        return sequences.in_table_order(path)

    def posteriors(self, table: Table) -> Floats:
        """For each row, the probability of each state given the row's whole sequence."""
        sequences = Sequences.of(table, self.observer.sequence)
        shares, _, _ = finish(posteriors(self.parameters, self.observer.read(table, sequences)))
        return sequences.in_table_order(shares)

    def notices_for(self, table: Table) -> tuple[Text, ...]:
        return self.observer.strangers(table)

    def used(self, table: Table) -> tuple[str, ...]:
        return self.observer.used

    def headline(self) -> Text:
        return Text(
            "{count:state|states}, log-likelihood {value:.1f}",
            count=self.count,
            value=self.history[-1],
        )

    def facts(self) -> dict[str, Any]:
        return {
            "sizes": np.bincount(self.assignments, minlength=self.count),
            "log_likelihood": float(self.history[-1]),
            "path_log_probability": self.log_best,
            "iterations": len(self.history) - 1,
            "sequence": self.observer.sequence,
            **self.parameters.facts(self.observer),
        }

    def views(self, table: Table) -> tuple[View, ...]:
        return ModelViews(
            table, self.observer, self.parameters, self.assignments, self.history, self.typed
        ).all()
