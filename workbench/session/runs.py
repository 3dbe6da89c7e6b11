"""A run: one request, its model and its evaluation. The window and the command share this."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import ClassVar, TypeVar

from algorithms.contract.methods import Algorithm, Learner
from algorithms.contract.models import Model
from algorithms.contract.steps import Step, Steps, finish, within
from algorithms.contract.views import View
from algorithms.core.record import Record
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.evaluation.continuing import continued
from algorithms.evaluation.protocols import Protocol
from algorithms.evaluation.result import Evaluation
from algorithms.evaluation.validate import check_size, evaluate
from algorithms.evaluation.views.learner import learner_views
from algorithms.pipeline.chain import Pipeline
from algorithms.pipeline.fitted import Fitted, fit_behind
from workbench.session.dataset import Dataset, Prepared

A = TypeVar("A", bound=Algorithm)


@dataclass(frozen=True)
class Request:
    """`test` is a test file's table, and `test_origin` its path. Only learners are evaluated.
    Training continues on the tables in `more`."""

    prepared: Prepared
    algorithm: Algorithm
    protocol: Protocol = field(default_factory=Protocol)
    seed: int = 1
    test: Table | None = None
    test_origin: str = ""
    more: tuple[Table, ...] = ()
    more_origins: tuple[str, ...] = ()


class Run(Record):
    """It keeps its own dataset, so later edits do not change it."""

    kind: ClassVar[str] = "run"
    number: int = 0
    dataset: Dataset
    pipeline: Pipeline
    seed: int
    fitted: Fitted
    protocol: Protocol | None = None
    evaluation: Evaluation | None = None
    test: Table | None = None
    test_origin: str = ""
    more: tuple[Table, ...] = ()
    more_origins: tuple[str, ...] = ()
    fit_seconds: float = 0.0
    test_seconds: float = 0.0
    step_count: int | None = None
    stopped_early: bool = False

    @property
    def algorithm(self) -> Algorithm:
        return self.fitted.algorithm

    @property
    def title(self) -> Text:
        return Text("{number}. {method}", number=self.number, method=Text(self.algorithm.title))

    @property
    def notices(self) -> tuple[Text, ...]:
        found = [*self.fitted.chain.notices, *self.fitted.model.notices]
        found += self.evaluation.notices if self.evaluation else ()
        if self.stopped_early:
            found.append(Text("The run was stopped early. This is the result so far."))
        return tuple(dict.fromkeys(found))

    def headline(self) -> Text | None:
        return (self.evaluation or self.fitted.model).headline()

    def views(self) -> tuple[View, ...]:
        if self.evaluation is None:
            return self.fitted.model.views(self.fitted.table)
        source = self.dataset.source
        return learner_views(self.fitted, self.evaluation, self.pipeline, source, self.seed)

    def replay(self) -> Iterator[Step]:
        """The very loop that made the model, from the same table and seed."""
        model = yield from self.algorithm.fit(self.fitted.table)
        yield from continued(self.fitted.changed(model=model), self.more)

    def replay_evaluation(self) -> Iterator[Step]:
        if self.protocol is not None:
            source = self.dataset.source
            yield from evaluate(
                self.fitted, self.pipeline, source, self.protocol, self.seed, self.test, self.more
            )


def running(request: Request) -> Steps[Run]:
    dataset, algorithm = request.prepared.dataset, seeded(request.algorithm, request.seed)
    pipeline = request.prepared.pipeline_for(algorithm)
    learner = isinstance(algorithm, Learner)
    refits = learner and request.protocol.method not in ("training", "file")
    share = 0.15 if refits else 0.9 if learner else 1.0
    test = request.test if request.protocol.method == "file" else None

    if learner and (table := request.prepared.table_for(algorithm)).target is not None:
        # A test that is too large is refused now, not after the model has been fitted.
        check_size(table.y, min(table.rows, dataset.source.rows) if test is None else test.rows)

    began = time.perf_counter()

    def fitting() -> Steps[Fitted]:
        first = yield from fit_behind(algorithm, pipeline, dataset.source)
        return (yield from continued(first, request.more))

    fitted, step_count = yield from _counted(within(fitting(), 0.0, share))
    run = Run(
        dataset=dataset,
        pipeline=pipeline,
        seed=request.seed,
        fitted=fitted,
        more=request.more,
        more_origins=request.more_origins,
        step_count=step_count,
        fit_seconds=time.perf_counter() - began,
    )
    if not learner:
        return run

    began = time.perf_counter()
    evaluating = evaluate(
        fitted, pipeline, dataset.source, request.protocol, request.seed, test, request.more
    )
    evaluation = yield from within(evaluating, share, 1.0, quiet=True)
    return run.changed(
        protocol=request.protocol,
        evaluation=evaluation,
        test=test,
        test_origin=request.test_origin if test else "",
        test_seconds=time.perf_counter() - began,
    )


def _counted(fitting: Steps[Fitted]) -> Steps[tuple[Fitted, int]]:
    """Also count the steps that a replay will show, for its timeline."""
    count = 0
    with closing(fitting):
        while True:
            try:
                step = next(fitting)
            except StopIteration as end:
                return end.value, count
            count += step.explain is not None
            yield step


def kept_on_stop(request: Request, step: Step) -> Run | None:
    """The run so far, for a method whose unfinished result is worth keeping."""
    if step.so_far is None or isinstance(request.algorithm, Learner):
        return None
    dataset, algorithm = request.prepared.dataset, seeded(request.algorithm, request.seed)
    pipeline = request.prepared.pipeline_for(algorithm)
    chain, table = finish(pipeline.fit(dataset.source))
    model = step.so_far()
    assert isinstance(model, Model)
    fitted = Fitted(algorithm=algorithm, chain=chain, table=table, model=model)
    return Run(
        dataset=dataset, pipeline=pipeline, seed=request.seed, fitted=fitted, stopped_early=True
    )


def seeded(algorithm: A, seed: int) -> A:
    return algorithm.seeded(seed)
