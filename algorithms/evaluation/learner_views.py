"""Every view of a learner's run, in the order that the Classify tab shows them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from algorithms.contract.methods import Learner
from algorithms.contract.steps import finish
from algorithms.contract.views import SCORES, TEXT, View
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.evaluation.importance.permutation import Shuffling
from algorithms.evaluation.importance.views import input_views
from algorithms.evaluation.result import Evaluation
from algorithms.evaluation.retraining import Retraining, retraining_views
from algorithms.evaluation.views import curves, decision, errors, summary
from algorithms.evaluation.views.boundary import boundary_view
from algorithms.evaluation.views.listing import listing
from algorithms.evaluation.views.prediction import prepared_rows
from algorithms.pipeline.chain import Pipeline
from algorithms.pipeline.fitted import Fitted
from algorithms.plots.scatter import axis_picks
from algorithms.report.blocks import Report, flattened
from algorithms.report.chart import Chart


def learner_views(
    fitted: Fitted,
    evaluation: Evaluation,
    pipeline: Pipeline,
    source: Table,
    seed: int,
    more: Sequence[Table] = (),
) -> tuple[View, ...]:
    learner = fitted.algorithm
    assert isinstance(learner, Learner)
    plain = evaluation.protocol.changed(least_cost=False)
    views = (
        View(
            "summary",
            Text("Summary"),
            partial(summary.summary, evaluation, Text(learner.title)),
            explain=partial(summary.explain_summary, evaluation),
            group=SCORES,
        ),
        *_score_views(fitted, evaluation, source),
        *fitted.model.views(fitted.table),
        boundary_view(fitted),
        *input_views(Shuffling(fitted, evaluation, pipeline, source, seed, more)),
        *retraining_views(Retraining(learner, pipeline, source, plain, seed)),
        View("text", Text("Text"), partial(listing, fitted, evaluation), group=TEXT),
    )
    return tuple(view for view in views if view is not None)


def prediction_picture(fitted: Fitted, evaluation: Evaluation) -> Report:
    """The main picture of a run whose model has none of its own."""
    if not evaluation.classifies and evaluation.scores.tested:
        timed = evaluation.protocol.method == "time"
        return (errors.over_time if timed else errors.numeric_errors)(evaluation)[:1]
    if view := boundary_view(fitted):
        return tuple(b for b in flattened(finish(view.building())) if isinstance(b, Chart))
    return summary.confusion(evaluation)[:1] if evaluation.classifies else (evaluation.headline(),)


def _score_views(fitted: Fitted, evaluation: Evaluation, source: Table) -> tuple[View, ...]:
    if not evaluation.scores.tested:
        return ()
    if not evaluation.classifies:
        build = partial(errors.numeric_errors, evaluation)
        explain = errors.explain_numeric_errors
        view = View("errors", Text("Errors"), build, explain=explain, group=SCORES)
        if evaluation.protocol.method != "time":
            return (view,)
        along = partial(errors.over_time, evaluation)
        return View("forecast", Text("Forecast"), along, group=SCORES), view

    def class_errors(x: int, y: int) -> Report:
        rows = evaluation.rows
        if evaluation.of_dataset:
            rows = prepared_rows(fitted, source, evaluation.ids)
        return errors.class_errors(evaluation, rows, x, y)

    return (
        View(
            "confusion",
            Text("Confusion"),
            partial(summary.confusion, evaluation),
            explain=summary.explain_confusion,
            group=SCORES,
        ),
        View(
            "errors",
            Text("Errors"),
            class_errors,
            axis_picks(fitted.table),
            explain=errors.explain_class_errors,
            group=SCORES,
        ),
        curves.curves_view(evaluation),
        decision.decision_view(evaluation),
    )
