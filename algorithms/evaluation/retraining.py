"""Views that train the method again and again: over one setting, and over the training size."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from algorithms import catalog
from algorithms.compute import pool
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.methods import Learner
from algorithms.contract.models import Predictor
from algorithms.contract.steps import Steps, aside, stages
from algorithms.contract.views import SCORES, Entry, Pick, View
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.evaluation.measures import main_score
from algorithms.evaluation.protocols import Protocol
from algorithms.evaluation.setting_values import is_whole, numeric_settings, suggested_values
from algorithms.evaluation.validate import evaluate
from algorithms.filters.rows.resample import Sample
from algorithms.pipeline.chain import Pipeline
from algorithms.pipeline.fitted import fit_behind
from algorithms.report.blocks import Notice, Offer, Reply, Report
from algorithms.report.chart import Axis, Chart, Layer, Line

SWEPT_ROWS = 20_000
MAX_VALUES = 50
_PERCENTS = (5, 10, 20, 35, 50, 75, 100)
_FITTING, _TESTING = stages({N_("Fitting the model"): 1, N_("Testing"): 6})


@dataclass(frozen=True)
class Retraining:
    learner: Learner
    pipeline: Pipeline
    source: Table
    protocol: Protocol
    seed: int

    def sampled(self) -> Steps[tuple[Retraining, Report]]:
        """With the leading edits done once, on few enough rows to train many times."""
        start = len(self.pipeline.leading_edits)
        _, table = yield from aside(self.pipeline.up_to(start).fit(self.source))
        rest = replace(self, pipeline=self.pipeline.changed(steps=self.pipeline.steps[start:]))
        if table.rows <= SWEPT_ROWS:
            return replace(rest, source=table), ()
        # A random sample would tear sequences apart.
        whole = self.learner.also_reads(table)
        table = table.take(slice(SWEPT_ROWS) if whole else spread_sample(table.rows, SWEPT_ROWS))
        notice = Notice(Text("This uses a sample of {rows} rows.", rows=table.rows))
        return replace(rest, source=table), (notice,)

    def scores(self) -> Steps[_Scores | Problem]:
        try:
            fitting = fit_behind(self.learner, self.pipeline, self.source)
            fitted = yield from _FITTING.quietly(fitting)
            assert isinstance(fitted.model, Predictor)
            said = yield from aside(fitted.model.predicting(fitted.table))
            testing = evaluate(fitted, self.pipeline, self.source, self.protocol, self.seed)
            held = yield from _TESTING.quietly(testing)
        except Problem as problem:
            return problem
        tested = held.scores.accuracy if held.classifies else held.scores.rmse
        rows = fitted.table.rows / (1 + held.test_ratio)
        if self.protocol.method == "time":
            rows = fitted.table.rows * self.protocol.percent / 100
        return _Scores(main_score(fitted.table, said), tested, rows, held.classifies)


@dataclass(frozen=True)
class _Scores:
    training: float
    tested: float
    rows: float
    classifies: bool


def retraining_views(job: Retraining) -> tuple[View, ...]:
    if job.learner.grown_by_hand:
        return ()
    protocol = job.protocol
    if protocol.method not in ("cv", "split", "group", "time"):
        protocol = Protocol().resolved(job.pipeline.units)
    job = replace(job, protocol=protocol.changed(repeats=1))
    views = []
    if names := numeric_settings(job.learner):
        options = (
            Pick("chosen", Text("Setting"), [job.learner.setting_title(name) for name in names]),
            Entry("values", Text("Values (blank for automatic)")),
        )
        views.append(View("sweep", Text("Sweep"), partial(sweep, job), options, explain=_explain))
    if not job.learner.also_reads(job.source):
        curve = partial(learning_curve, job)
        views.append(View("training-size", Text("Training size"), curve, explain=_explain_size))
    return tuple(replace(view, on_demand=True, group=SCORES) for view in views)


def sweep(job: Retraining, chosen: int, values: str) -> Steps[Report]:
    learner, name = job.learner, numeric_settings(job.learner)[chosen]
    tried = _typed(values) if values.strip() else suggested_values(learner, name)
    variants = [learner.changed(**{name: value}) for value in tried]
    job, remarks = yield from job.sampled()
    found, failed = yield from _all_scores([replace(job, learner=each) for each in variants])
    settings = [variants[place].at(name) for place in found]
    xs, title = np.array(settings, np.float64), learner.setting_title(name)
    log = bool(xs[0] > 0 and xs[-1] >= 50 * xs[0])
    chart = _chart(
        Text("Training against validated score"),
        Axis(title, log=log, whole=is_whole(learner, name)),
        xs,
        list(found.values()),
        job.protocol,
        Text(
            "The best point of this curve owes something to luck, so it is no fair score. Tuning "
            "chooses the value inside each fold, and is scored on rows that it never saw."
        ),
    )
    grid = f"{name}={','.join(map(str, settings))}"
    tuning = catalog.method("tune").checked({"base": learner, "grid": grid})
    tune = Offer(Text("Tune {setting}", setting=title), partial(Reply, run=tuning))
    return chart, *remarks, *failed, tune


def learning_curve(job: Retraining) -> Steps[Report]:
    job, remarks = yield from job.sampled()
    fewest = 4 * max(len(job.source.y.labels) if job.source.target else 0, 2)
    percents = [p for p in _PERCENTS if p == 100 or p * job.source.rows / 100 >= fewest]
    shares = [Sample(percent=p, training_only=True, seed=job.seed) for p in percents]
    pipelines = [job.pipeline.changed(steps=(share, *job.pipeline.steps)) for share in shares]
    found, failed = yield from _all_scores([replace(job, pipeline=each) for each in pipelines])
    chart = _chart(
        Text("Score against training size"),
        Axis(Text("Training rows"), whole=True),
        np.array([round(each.rows) for each in found.values()], np.float64),
        list(found.values()),
        job.protocol,
        Text("Every point is tested on the same rows; only the training rows are thinned."),
    )
    return chart, *remarks, *failed


def _all_scores(jobs: list[Retraining]) -> Steps[tuple[dict[int, _Scores], Report]]:
    """Those that could be trained, by their places, and a notice of the first that could not."""
    outcomes = yield from pool.together([job.scores() for job in jobs])
    failures = [outcome for outcome in outcomes if isinstance(outcome, Problem)]
    if len(failures) == len(outcomes):
        raise failures[0]
    found = {place: each for place, each in enumerate(outcomes) if isinstance(each, _Scores)}
    return found, tuple(Notice(failure.text) for failure in failures[:1])


def _chart(
    title: Text, across: Axis, xs: Floats, found: list[_Scores], test: Protocol, caption: Text
) -> Chart:
    training, tested = np.array([(each.training, each.tested) for each in found]).T
    layers: tuple[Layer, ...] = (
        Line(xs, training, 1, Text("training set"), dashed=True, markers=True),
        Line(xs, tested, 0, test.caption(), markers=True),
    )
    up = Axis(Text("Accuracy") if found[0].classifies else Text("RMSE"))
    return Chart(title, across, up, layers, caption)


def _typed(text: str) -> list[float]:
    try:
        values = sorted({float(word) for word in re.split(r"[\s,;]+", text) if word})
    except ValueError:
        values = []
    if not 0 < len(values) <= MAX_VALUES:
        raise Problem("Type up to {limit} numbers, such as 1, 3, 10.", limit=MAX_VALUES)
    return values


def _explain() -> Report:
    return (
        Text(
            "The method is trained and tested again for each value. Where the training score "
            "keeps improving while the validated score gets worse, the model is overfitting: "
            "it has learned the noise in its training rows."
        ),
    )


def _explain_size() -> Report:
    return (
        Text(
            "The method is trained on more and more of the training rows. If the validated score "
            "is still improving at the right, more data would help. If it has met the training "
            "score, only a more flexible method or better inputs will."
        ),
    )
