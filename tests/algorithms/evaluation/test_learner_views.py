import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from algorithms.catalog import method
from algorithms.contract.steps import finish
from algorithms.core.text import Problem
from algorithms.evaluation.learner_views import learner_views
from algorithms.evaluation.significance import corrected_t_test
from algorithms.evaluation.views.comparison import Entrant, comparison
from algorithms.evaluation.views.curves import Curve
from algorithms.methods.bayes.method import NaiveBayes
from algorithms.methods.linear.regression.method import LinearRegression
from algorithms.methods.neighbors.method import NearestNeighbours
from algorithms.pipeline.chain import Pipeline
from algorithms.report.blocks import Offer
from algorithms.report.chart import Chart, Field, Line, Points
from tests.learning import assess, blobs, blocks
from tests.support import sample_table


def shown(learner, table, key, test="cv:5", steps=(), **options):
    fitted, evaluation = assess(learner, table, test, steps)
    views = learner_views(fitted, evaluation, Pipeline(steps=steps, target=table.target), table, 1)
    return finish(next(view for view in views if view.key == key).building(options))


def layers(report, kind):
    return [each for c in blocks(report, Chart) for each in c.layers if isinstance(each, kind)]


def test_curves_agree_with_scikit_learn():
    table = blobs(gap=0.5)
    _, evaluation = assess(NearestNeighbours(k=5), table)
    curve, pair = Curve.of(evaluation, 2), (table.y.codes == 2, evaluation.predictions[:, 2])
    rate, recall, _ = metrics.roc_curve(*pair, drop_intermediate=False)
    assert curve.false_positive_rate == pytest.approx(rate)
    assert curve.recall == pytest.approx(recall)
    assert curve.area == pytest.approx(evaluation.scores.auc[2])
    assert curve.average_precision == pytest.approx(metrics.average_precision_score(*pair))


def test_the_corrected_test_is_the_paired_one_with_a_wider_error():
    first, second = np.random.default_rng(0).normal(size=(2, 30))
    plain = stats.ttest_rel(first, second)
    assert corrected_t_test(first, second, 0.0).p == pytest.approx(plain.pvalue)
    widened = plain.statistic / np.sqrt(1 + 30 / 9)
    assert corrected_t_test(first, second, 1 / 9).t == pytest.approx(widened)
    assert corrected_t_test(first, first, 1 / 9).p == 1


def test_only_runs_on_the_same_folds_are_tested_against_each_other():
    table = blobs()
    tests = [("cv:10", 1), ("cv:10", 1), ("cv:10", 2), ("training", 1)]
    runs = [assess(NaiveBayes(), table, test, seed=seed)[1] for test, seed in tests]
    grid = comparison([Entrant(str(n), run, 1, 0.0) for n, run in enumerate(runs)])[1]
    assert [str(line[-1]) for line in grid.cells[1:]] == [
        "unclear, p = 1.000",
        "other rows or folds",
        "training set",
        "worse, p < 0.001",
    ]


def test_regions_hold_each_rows_class_and_say_which_model_they_show():
    table = blobs(gap=6, columns=3)
    report = shown(NearestNeighbours(k=1), table, "boundary", x=0, y=1)
    (field,), (points,) = layers(report, Field), layers(report, Points)
    left, right, bottom, top = field.extent
    across = ((points.x - left) / (right - left) * field.values.shape[1]).astype(int)
    up = ((points.y - bottom) / (top - bottom) * field.values.shape[0]).astype(int)
    assert (field.values[up, across] == table.y.codes).mean() > 0.95
    assert "x1, x2 alone" in str(report[0].caption)
    assert "A slice" in str(shown(NearestNeighbours(), table, "boundary", sliced=1)[0].caption)


def test_rows_of_a_test_file_carry_no_ids():
    report = shown(NaiveBayes(), blobs(gap=0.3), "errors", blobs(seed=1))
    assert [points.ids for points in layers(report, Points)] == [None, None]
    assert blocks(report, Offer)[0].on_press().rows is None


def test_errors_show_the_tested_rows_even_if_training_was_sampled():
    table = blobs(gap=0.3).take(np.flatnonzero(np.arange(90) % 6 != 0))
    report = shown(NaiveBayes(), table, "errors", steps=(method("balance")(),), x=0, y=1)
    assert (layers(report, Points)[0].x == table["x1"].values).all()


def test_residuals_are_actual_minus_predicted():
    table = blobs().with_target("x1")
    against, residuals = layers(shown(LinearRegression(), table, "errors"), Points)
    assert residuals.x + residuals.y == pytest.approx(against.x)


def test_a_sweep_shows_overfitting():
    table = blobs(gap=0.5)
    training, validated = layers(shown(NearestNeighbours(), table, "sweep", values="1, 9"), Line)
    assert training.y[0] == 1 and validated.y[0] < 0.8
    assert validated.y[1] == assess(NearestNeighbours(k=9), table, "cv:5")[1].scores.accuracy
    for typed in ("one", "0", "1.5"):
        with pytest.raises(Problem):
            shown(NearestNeighbours(), table, "sweep", values=typed)


def test_a_sweep_offers_nested_tuning_and_claims_no_best_score():
    report = shown(NearestNeighbours(), blobs(gap=0.5), "sweep", values="1, 9")
    tuning = blocks(report, Offer)[0].on_press().run
    assert (tuning.kind, tuning.grid, tuning.base.kind) == ("tune", "k=1,9", "knn")


def test_the_training_size_curve_ends_at_the_runs_own_score():
    table = blobs(gap=1)
    _, validated = layers(shown(NaiveBayes(), table, "training-size"), Line)
    assert validated.y[-1] == assess(NaiveBayes(), table, "cv:5")[1].scores.accuracy
    assert validated.x[-1] == round(0.8 * table.rows) and (np.diff(validated.x) > 0).all()


def test_the_text_follows_wekas_layout():
    table = sample_table("iris").with_target("class")
    text = shown(NaiveBayes(), table, "text", "cv:10")[0].text
    assert "Correctly Classified Instances         144               96      %" in text
    assert "  0 48  2 |  b = Iris-versicolor" in text
