"""A run: one request, its model and its evaluation. The window and the command share this."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from algorithms.contract.methods import Algorithm, Learner
from algorithms.contract.models import Model
from algorithms.contract.steps import WHOLE, Step, Steps, aside, finish, stages
from algorithms.contract.views import View
from algorithms.core.record import Record
from algorithms.core.table import Table
from algorithms.core.text import N_, Label, Problem, Text
from algorithms.evaluation.continuing import continued
from algorithms.evaluation.learner_views import learner_views
from algorithms.evaluation.planning import planned
from algorithms.evaluation.protocols import Protocol
from algorithms.evaluation.result import Evaluation
from algorithms.evaluation.validate import check_costs, check_size, evaluate
from algorithms.filters.edits.steps import SetAside
from algorithms.pipeline.chain import Pipeline
from algorithms.pipeline.fitted import Fitted, fit_behind
from algorithms.report.blocks import Report
from algorithms.report.renaming import renamed
from workbench.session.dataset import Dataset, Prepared

_FITTING, _TESTING = N_("Fitting the model"), N_("Testing")
UNTESTED = Text("The run was stopped before its model was tested, so it has no score.")


@dataclass(frozen=True)
class Request:
    """`test` is a test file's table, and `test_origin` its path. Only learners are evaluated.
    Training continues on the tables in `more`. The inputs in `left_out` are set aside for this
    run alone."""

    prepared: Prepared
    algorithm: Algorithm
    protocol: Protocol = field(default_factory=Protocol)
    seed: int = 1
    test: Table | None = None
    test_origin: str = ""
    more: tuple[Table, ...] = ()
    more_origins: tuple[str, ...] = ()
    threshold: float | None = None
    left_out: tuple[str, ...] = ()


class Run(Record):
    """It keeps its own dataset, so later edits do not change it. `names` are those that the user
    gave its clusters, by their labels, or its factors."""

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
    left_out: tuple[str, ...] = ()
    names: dict[str, str] = {}  # noqa: RUF012 - pydantic copies defaults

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
        if self.left_out:
            found.append(Text("Left out of this run: {names}.", names=self.left_out))
        if self.stopped_early and isinstance(self.algorithm, Learner):
            found.append(UNTESTED)
        elif self.stopped_early:
            found.append(Text("The run was stopped early. This is the result so far."))
        return tuple(dict.fromkeys(found))

    def headline(self) -> Text | None:
        if self.stopped_early and isinstance(self.algorithm, Learner):
            return Text("stopped, not tested")
        return (self.evaluation or self.fitted.model).headline()

    def at_threshold(self, threshold: float | None) -> Run:
        """The same model, predicting the positive class from this probability up."""
        if self.evaluation is None or threshold == self.fitted.threshold:
            return self
        if threshold is not None and not 0 <= threshold <= 1:
            raise Problem("The threshold must be from 0 to 1, not {value}.", value=threshold)
        evaluation = self.evaluation.at_threshold(threshold)
        return self.changed(
            fitted=self.fitted.changed(threshold=threshold),
            evaluation=evaluation,
            protocol=self.protocol and self.protocol.changed(least_cost=False),
        )

    def views(self) -> tuple[View, ...]:
        if self.evaluation is None:
            views = self.fitted.model.views(self.fitted.table)
            return tuple(_with_names(view, self.names) for view in views) if self.names else views
        source = self.dataset.source
        return learner_views(
            self.fitted, self.evaluation, self.pipeline, source, self.seed, self.more
        )

    def replay(self) -> Iterator[Step]:
        """The very loop that made the model, from the same table and seed."""
        model = yield from self.algorithm.fit(self.fitted.table)
        yield from continued(self.fitted.changed(model=model), self.more)

    def replay_evaluation(self) -> Iterator[Step]:
        if self.evaluation is not None:
            source, protocol = self.dataset.source, self.evaluation.protocol
            yield from evaluate(
                self.fitted, self.pipeline, source, protocol, self.seed, self.test, self.more
            )


def _with_names(view: View, given: Mapping[str, str]) -> View:
    """Each name keeps its number beside it, since sentences speak of the number."""
    names: dict[Label, str] = {
        Text("Cluster {number}", number=int(old)) if old.isdigit() else old: f"{new} ({old})"
        for old, new in given.items()
    }

    def build(**options: Any) -> Steps[Report]:
        return renamed((yield from view.building(options)), names)

    return replace(view, build=build)


def running(request: Request) -> Steps[Run]:
    algorithm, protocol = request.algorithm.seeded(request.seed), request.protocol
    prepared, pipeline, left_out = yield from aside(_set_up(request, algorithm))
    dataset = prepared.dataset
    test = request.test if protocol.method == "file" else None
    fitting, plan = WHOLE, None
    if isinstance(algorithm, Learner):
        _refuse_early(request, prepared.table_for(algorithm), test)
        planning = planned(
            algorithm, pipeline, dataset.source, prepared.table, protocol, request.seed
        )
        plan = yield from aside(planning)
        pipeline = plan.pipeline
        fitting, testing = stages({_FITTING: 1, _TESTING: plan.protocol.effort})

    def fit() -> Steps[Fitted]:
        first = yield from fit_behind(algorithm, pipeline, dataset.source)
        return (yield from continued(first, request.more))

    began = time.perf_counter()
    fitted, step_count = yield from _counted(fitting.run(fit()))
    run = Run(
        dataset=dataset,
        pipeline=pipeline,
        seed=request.seed,
        fitted=fitted,
        more=request.more,
        more_origins=request.more_origins,
        step_count=step_count,
        left_out=left_out,
        fit_seconds=time.perf_counter() - began,
    )
    if plan is None:
        return run

    began = time.perf_counter()
    evaluation = yield from testing.quietly(
        evaluate(fitted, pipeline, dataset.source, plan.protocol, request.seed, test, request.more)
    )
    run = run.changed(
        fitted=fitted.changed(threshold=evaluation.threshold),
        protocol=protocol,
        evaluation=plan.noted(evaluation),
        test=test,
        test_origin=request.test_origin if test else "",
        test_seconds=time.perf_counter() - began,
    )
    return run if protocol.least_cost else run.at_threshold(request.threshold)


def _set_up(
    request: Request, algorithm: Algorithm
) -> Steps[tuple[Prepared, Pipeline, tuple[str, ...]]]:
    """The table and the steps as this run needs them, and the inputs that it leaves out."""
    prepared = yield from request.prepared.aimed_for(algorithm)
    pipeline, table = prepared.pipeline_for(algorithm), prepared.table
    left_out = tuple(column.name for column in table.inputs if column.name in request.left_out)
    if left_out:
        pipeline = pipeline.changed(steps=(*pipeline.steps, SetAside(columns=left_out)))
        table = table.put(*(table[name].changed(aside=True) for name in left_out))
    return replace(prepared, table=table), pipeline, left_out


def _refuse_early(request: Request, table: Table, test: Table | None) -> None:
    """What the test would refuse is refused now, not after the model has been fitted."""
    if table.target is None:
        return
    dataset = request.prepared.dataset
    check_size(table.y, min(table.rows, dataset.source.rows) if test is None else test.rows)
    check_costs(request.protocol, table.y)
    if request.threshold is not None and len(table.y.labels) != 2:
        raise Problem("A threshold needs a target with two classes.")
    if dataset.positive is not None and table.y.labelled and dataset.positive not in table.y.labels:
        raise Problem(
            "{target} has no class {label} to be the positive one. Classes: {labels}.",
            target=table.target,
            label=dataset.positive,
            labels=table.y.labels,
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
    """The run so far, for a method whose unfinished result is worth keeping. A learner's is not
    tested, so it has no score."""
    algorithm = request.algorithm.seeded(request.seed)
    if step.so_far is None or (isinstance(algorithm, Learner) and not algorithm.kept_on_stop):
        return None
    prepared, pipeline, left_out = finish(_set_up(request, algorithm))
    dataset = prepared.dataset
    if isinstance(algorithm, Learner):
        test = request.protocol, request.seed
        pipeline = finish(
            planned(algorithm, pipeline, dataset.source, prepared.table, *test)
        ).pipeline
    chain, table = finish(pipeline.fit(dataset.source))
    model = step.so_far()
    assert isinstance(model, Model)
    fitted = Fitted(algorithm=algorithm, chain=chain, table=table, model=model)
    return Run(
        dataset=dataset,
        pipeline=pipeline,
        seed=request.seed,
        fitted=fitted,
        stopped_early=True,
        left_out=left_out,
    )
