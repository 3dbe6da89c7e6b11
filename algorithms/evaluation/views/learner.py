"""Every view of a learner's run, in the order that the Classify tab shows them."""

from __future__ import annotations

from functools import partial

import numpy as np

from algorithms.contract.methods import Learner
from algorithms.contract.steps import finish
from algorithms.contract.views import Pick, Slider, View
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.evaluation.result import Evaluation
from algorithms.evaluation.sweep import sweep_view
from algorithms.evaluation.views import curves, errors, summary
from algorithms.evaluation.views.boundary import boundary_view
from algorithms.evaluation.views.listing import listing
from algorithms.evaluation.views.prediction import prepared_rows
from algorithms.pipeline.chain import Pipeline
from algorithms.pipeline.fitted import Fitted
from algorithms.plots.scatter import axis_picks
from algorithms.report.blocks import Report, flattened
from algorithms.report.chart import Chart


def learner_views(
    fitted: Fitted, evaluation: Evaluation, pipeline: Pipeline, source: Table, seed: int
) -> tuple[View, ...]:
    assert isinstance(fitted.algorithm, Learner)
    views = (
        View(
            "summary",
            Text("Summary"),
            partial(summary.summary, evaluation),
            explain=partial(summary.explain_summary, evaluation),
        ),
        *_score_views(fitted, evaluation, source),
        boundary_view(fitted),
        *fitted.model.views(fitted.table),
        sweep_view(fitted.algorithm, pipeline, source, evaluation.protocol, seed),
        View("text", Text("Text"), partial(listing, fitted, evaluation)),
    )
    return tuple(view for view in views if view is not None)


def prediction_picture(fitted: Fitted, evaluation: Evaluation) -> Report:
    """The main picture of a run whose model has none of its own."""
    if not evaluation.classifies and evaluation.scores.tested:
        return errors.numeric_errors(evaluation)[:1]
    if view := boundary_view(fitted):
        return tuple(b for b in flattened(finish(view.building())) if isinstance(b, Chart))
    return (summary.confusion if evaluation.classifies else summary.summary)(evaluation)[:1]


def _score_views(fitted: Fitted, evaluation: Evaluation, source: Table) -> tuple[View, ...]:
    if not evaluation.scores.tested:
        return ()
    if not evaluation.classifies:
        build = partial(errors.numeric_errors, evaluation)
        return (View("errors", Text("Errors"), build, explain=errors.explain_numeric_errors),)

    def class_errors(x: int, y: int) -> Report:
        rows = evaluation.rows
        if evaluation.of_dataset:
            rows = prepared_rows(fitted, source, evaluation.ids)
        return errors.class_errors(evaluation, rows, x, y)

    areas = np.nan_to_num(evaluation.scores.auc, nan=2.0)
    hardest = int(areas.argmin()) if len(areas) > 2 else 0
    curve_options = (
        Pick("positive", Text("Class"), evaluation.rows.y.labels, hardest),
        Slider("threshold", Text("Threshold"), 0.0, 1.0, 0.5),
    )
    return (
        View(
            "confusion",
            Text("Confusion"),
            partial(summary.confusion, evaluation),
            explain=summary.explain_confusion,
        ),
        View(
            "errors",
            Text("Errors"),
            class_errors,
            axis_picks(fitted.table),
            explain=errors.explain_class_errors,
        ),
        View(
            "roc",
            Text("ROC"),
            partial(curves.threshold_curves, evaluation),
            curve_options,
            explain=curves.explain_curves,
        ),
    )
