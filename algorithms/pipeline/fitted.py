"""An algorithm fitted behind its pipeline: the whole of what predicts on raw rows."""

from __future__ import annotations

from typing import ClassVar

from algorithms.contract.methods import Algorithm
from algorithms.contract.models import Model
from algorithms.contract.steps import Steps, stages
from algorithms.core.record import Record
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem
from algorithms.pipeline.chain import Chain, Pipeline

PREPARING, FITTING = stages({N_("Applying the steps"): 1, N_("Fitting the model"): 49})


class Fitted(Record):
    """`table` is the prepared table that `model` was fitted on. With a `threshold`, the positive
    class is predicted from that probability up; otherwise the likeliest class is."""

    kind: ClassVar[str] = "fitted"
    algorithm: Algorithm
    chain: Chain
    table: Table
    model: Model
    threshold: float | None = None

    @property
    def used(self) -> tuple[str, ...]:
        return self.model.used(self.table)

    @property
    def read(self) -> set[str | None]:
        """The columns that the model uses, its target, and the texts that its steps cut."""
        texts = (name for link in self.chain.links for name in link.transform.reads_as_text())
        return {*self.used, self.table.target, *texts}


def fit_behind(algorithm: Algorithm, pipeline: Pipeline, source: Table) -> Steps[Fitted]:
    chain, table = yield from PREPARING.quietly(pipeline.fit(source))
    if chain.set_aside and not table.inputs and algorithm.objections(table):
        raise Problem("No input is left. {reason}", reason=chain.set_aside[0])
    algorithm.check(table)
    yield PREPARING.step()
    chain = chain.changed(identifiers=algorithm.also_reads(table))
    model = yield from FITTING.run(algorithm.fit(table))
    return Fitted(algorithm=algorithm, chain=chain, table=table, model=model)
