"""One setting over a range of values: the training score against the validated one."""

from __future__ import annotations

import re
from functools import partial
from typing import get_args

import numpy as np

from algorithms.compute import pool
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.methods import Algorithm, Learner
from algorithms.contract.steps import Steps, within
from algorithms.contract.views import Entry, Pick, View
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Problem, Text
from algorithms.evaluation.protocols import Protocol
from algorithms.evaluation.validate import evaluate
from algorithms.pipeline.chain import Pipeline
from algorithms.pipeline.fitted import fit_behind
from algorithms.report.blocks import Notice, Offer, Reply, Report
from algorithms.report.chart import Axis, Chart, Guide, Line

SWEPT_ROWS = 20_000
MAX_VALUES = 50


def sweep_view(
    learner: Learner, pipeline: Pipeline, source: Table, protocol: Protocol, seed: int
) -> View | None:
    names = numeric_settings(learner)
    if not names:
        return None
    if protocol.method not in ("cv", "split"):
        protocol = Protocol()
    options = (
        Pick("chosen", Text("Setting"), [learner.setting_title(name) for name in names]),
        Entry("values", Text("Values (blank for automatic)")),
    )
    build = partial(sweep, learner, pipeline, source, protocol.changed(repeats=1), seed)
    return View("sweep", Text("Sweep"), build, options, on_demand=True, explain=_explain)


def numeric_settings(algorithm: Algorithm) -> list[str]:
    """Their paths, those of inner methods included."""
    return [
        prefix + name
        for prefix, method in algorithm.walk()
        for name, field in type(method).model_fields.items()
        if not name.endswith("seed") and field.annotation in (int, float, int | None, float | None)
    ]


def sweep(
    learner: Learner,
    pipeline: Pipeline,
    source: Table,
    protocol: Protocol,
    seed: int,
    chosen: int,
    values: str,
) -> Steps[Report]:
    name = numeric_settings(learner)[chosen]
    tried = _typed(values) if values.strip() else suggested_values(learner, name)
    variants = [learner.changed(**{name: value}) for value in tried]
    report: Report = ()
    if source.rows > SWEPT_ROWS:
        sample = spread_sample(source.rows, SWEPT_ROWS)
        # A random sample would tear sequences apart.
        source = source.take(slice(SWEPT_ROWS) if learner.also_reads(source) else sample)
        report += (Notice(Text("The sweep uses a sample of {rows} rows.", rows=source.rows)),)
    outcomes = yield from pool.together(
        [_scores(variant, pipeline, source, protocol, seed) for variant in variants]
    )
    failures = [outcome for outcome in outcomes if isinstance(outcome, Problem)]
    if len(failures) == len(outcomes):
        raise failures[0]
    report += tuple(Notice(failure.text) for failure in failures[:1])
    kept = [(v.at(name), o) for v, o in zip(variants, outcomes, strict=True)]
    settings = [value for value, outcome in kept if not isinstance(outcome, Problem)]
    training, validated, classifies = np.array([o for _, o in kept if isinstance(o, tuple)]).T
    best = int(validated.argmax() if classifies[0] else validated.argmin())

    xs, title = np.array(settings, np.float64), learner.setting_title(name)
    chart = Chart(
        Text("Training against validated score"),
        Axis(title, log=bool(xs[0] > 0 and xs[-1] >= 50 * xs[0]), whole=_is_whole(learner, name)),
        Axis(Text("Accuracy") if classifies[0] else Text("RMSE")),
        (
            Guide("x", xs[best], Text("best")),
            Line(xs, training, 1, Text("training set"), dashed=True, markers=True),
            Line(xs, validated, 0, protocol.caption(), markers=True),
        ),
        Text(
            "The best validated score is {score}, at {value}. Chosen from several, it is a "
            "little optimistic.",
            score=validated[best],
            value=settings[best],
        ),
    )
    adopt = Offer(
        Text("Run with {setting} = {value}", setting=title, value=settings[best]),
        partial(Reply, settings={name: settings[best]}),
    )
    return chart, *report, adopt


def suggested_values(algorithm: Algorithm, name: str) -> list[float]:
    """About nine allowed values, spread by ratio around the present one."""
    present = algorithm.at(name)
    candidates: Floats
    if _is_whole(algorithm, name):
        candidates = np.geomspace(1, max(2 * (present or 0), 32), 10).round()
    elif present and present > 1e-6:
        candidates = present * np.array([0.004, 0.01, 0.04, 0.1, 0.2, 0.4, 1, 1.5, 2, 4, 10, 100])
    else:
        candidates = np.geomspace(1e-4, 1e2, 13) if present else np.geomspace(1e-4, 1, 9)
    allowed = []
    for value in sorted({float(f"{value:.2g}") for value in candidates} | {present or 1.0}):
        try:
            algorithm.changed(**{name: value})
        except Problem:
            continue
        allowed.append(value)
    return allowed or [present]


def _scores(
    learner: Learner, pipeline: Pipeline, source: Table, protocol: Protocol, seed: int
) -> Steps[tuple[float, float, bool] | Problem]:
    """The training score, the validated score, and whether they are accuracies."""
    try:
        fitted = yield from within(fit_behind(learner, pipeline, source), 0.0, 0.1)
        own = evaluate(fitted, pipeline, source, Protocol(method="training"), seed)
        training = yield from within(own, 0.1, 0.15)
        held = yield from within(evaluate(fitted, pipeline, source, protocol, seed), 0.15, 1.0)
    except Problem as problem:
        return problem
    if held.classifies:
        return training.scores.accuracy, held.scores.accuracy, True
    return training.scores.rmse, held.scores.rmse, False


def _typed(text: str) -> list[float]:
    try:
        values = sorted({float(word) for word in re.split(r"[\s,;]+", text) if word})
    except ValueError:
        values = []
    if not 0 < len(values) <= MAX_VALUES:
        raise Problem("Type up to {limit} numbers, such as 1, 3, 10.", limit=MAX_VALUES)
    return values


def _is_whole(algorithm: Algorithm, name: str) -> bool:
    above, _, name = name.rpartition(".")
    annotation = type(algorithm.at(above) if above else algorithm).model_fields[name].annotation
    return int in (annotation, *get_args(annotation))


def _explain() -> Report:
    return (
        Text(
            "The method is trained and tested again for each value. Where the training score "
            "keeps improving while the validated score gets worse, the model is overfitting: "
            "it has learned the noise in its training rows."
        ),
    )
