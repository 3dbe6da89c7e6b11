import numpy as np
import pytest
from sklearn import metrics

from algorithms.catalog import method
from algorithms.compute import pool
from algorithms.core.table import Table
from algorithms.core.text import Problem
from algorithms.evaluation.baseline import ZeroR
from algorithms.evaluation.protocols import Protocol
from algorithms.evaluation.validate import evaluate
from algorithms.methods.bayes.method import NaiveBayes
from algorithms.methods.linear.regression.method import LinearRegression
from algorithms.methods.neighbors.method import NearestNeighbours
from algorithms.pipeline.chain import Pipeline
from tests.learning import assert_matches_weka, assess, blobs, replay, said, weka_cases
from tests.support import make_table, matrix_table


@weka_cases("zero-r")
def test_zero_r_gives_wekas_figures(case):
    assert_matches_weka(ZeroR(), case)


def weighted(table):
    weights = np.random.default_rng(1).uniform(0.5, 3, table.rows)
    return Table.of(table.columns, table.target, weights)


def test_class_measures_agree_with_scikit_learn():
    table = weighted(blobs(gap=0.6))
    _, evaluation = assess(NaiveBayes(), table)
    scores, pair = evaluation.scores, (table.y.codes, evaluation.guesses)
    weights = {"sample_weight": table.weights}
    assert scores.confusion == pytest.approx(metrics.confusion_matrix(*pair, **weights))
    assert scores.kappa == pytest.approx(metrics.cohen_kappa_score(*pair, **weights))
    f1 = metrics.f1_score(*pair, average="weighted", **weights)
    assert scores.averaged(scores.f1) == pytest.approx(f1)
    members = table.y.codes == 1
    area = metrics.roc_auc_score(members, evaluation.predictions[:, 1], **weights)
    assert scores.auc[1] == pytest.approx(area)
    matthews = metrics.matthews_corrcoef(members, evaluation.guesses == 1, **weights)
    assert scores.matthews[1] == pytest.approx(matthews)


def test_numeric_measures_agree_with_scikit_learn():
    table = blobs().with_target("x1")
    _, evaluation = assess(LinearRegression(), table)
    pair = table.y.values, evaluation.predictions[:, 0]
    assert evaluation.scores.mae == pytest.approx(metrics.mean_absolute_error(*pair))
    assert evaluation.scores.rmse == pytest.approx(metrics.root_mean_squared_error(*pair))
    assert evaluation.scores.correlation == pytest.approx(np.corrcoef(*pair)[0, 1])


@pytest.mark.parametrize("test", ["cv:7x2", "split:66", "training"])
def test_the_baseline_is_zero_r_on_the_same_folds(test):
    table = weighted(blobs(50))
    baseline, own = assess(NaiveBayes(), table, test)[1].baseline, assess(ZeroR(), table, test)[1]
    for name, value in own.scores:
        np.testing.assert_allclose(getattr(baseline, name), value)


def test_selecting_among_noise_does_not_leak():
    random = np.random.default_rng(0)
    table = matrix_table(random.normal(size=(60, 300)), np.arange(60) % 2)
    steps = (method("select-best")(count=10),)
    assert assess(NaiveBayes(), table, "training", steps)[1].scores.accuracy > 0.8
    assert assess(NaiveBayes(), table, "cv:5", steps)[1].scores.accuracy < 0.7


@pytest.mark.parametrize("test", ["cv:5", "training"])
def test_balancing_changes_what_is_learned_but_not_what_is_tested(test):
    table = make_table("y", x=np.arange(30.0), y=["a"] * 24 + ["b"] * 6)
    _, evaluation = assess(NaiveBayes(), table, test, (method("balance")(),))
    assert evaluation.ids.tolist() == table.ids.tolist()
    assert evaluation.scores.support.tolist() == [24, 6]


def test_repetitions_pool_the_runs_of_successive_seeds():
    table = blobs(gap=0.5)
    _, repeated = assess(NaiveBayes(), table, "cv:5x2", seed=3)
    single = [assess(NaiveBayes(), table, "cv:5", seed=seed)[1] for seed in (3, 4)]
    assert repeated.scores.correct == sum(each.scores.correct for each in single)
    assert (repeated.predictions == single[0].predictions).all()
    assert len(repeated.fold_scores) == 10


def test_leave_one_out_agrees_with_fitting_without_each_row():
    table = blobs(20)
    _, evaluation = assess(NearestNeighbours(), table, "loo")
    for place in range(table.rows):
        fitted, _ = assess(NearestNeighbours(), table.take(table.ids != place + 1), "training")
        assert (fitted.model.predict(table)[place] == evaluation.predictions[place]).all()


def test_results_do_not_depend_on_the_cores(monkeypatch):
    together = assess(NaiveBayes(), blobs())[1].predictions
    monkeypatch.setattr(pool, "workers", lambda: 1)
    assert (assess(NaiveBayes(), blobs())[1].predictions == together).all()


def test_rows_without_a_target_are_predicted_but_not_scored():
    table = make_table("y", x=np.arange(12.0), y=["a"] * 5 + [None] * 2 + ["b"] * 5)
    _, evaluation = assess(NaiveBayes(), table, "cv:3")
    assert evaluation.facts()["tested"] == 10
    assert evaluation.predictions.sum(axis=1) == pytest.approx(np.ones(12))


def test_too_few_rows_shrink_the_test_and_say_so():
    _, four = assess(ZeroR(), make_table("y", x=[1, 2, 3, 4], y=list("abab")))
    assert four.protocol.folds == 4 and "too few rows for 10 folds" in said(four.notices)
    _, one = assess(ZeroR(), make_table("y", x=[1], y=["a"]))
    assert one.protocol.method == "training" and "too little data" in said(one.notices)
    with pytest.raises(Problem, match="no row with a target is left"):
        assess(ZeroR(), make_table("y", x=[1, 2], y=["a", "b"]), "split:99")


def test_a_test_file_is_matched_by_name_and_may_lack_the_target():
    table = make_table("y", x=list("ppqq"), y=list("aabb"))
    _, scored = assess(NaiveBayes(), table, make_table(y=list("baa"), x=list("qpr")))
    assert scored.scores.correct == 3 and not scored.of_dataset
    assert "not seen in training" in said(scored.notices)
    _, unscored = assess(NaiveBayes(), table, make_table(x=list("qp")))
    assert unscored.guesses.tolist() == [1, 0] and unscored.facts()["tested"] == 0


def test_the_replay_names_each_folds_rows_and_ends_on_the_pooled_score():
    table = blobs(12)
    fitted, evaluation = assess(NaiveBayes(), table, "cv:3")
    *folds, last = replay(evaluate(fitted, Pipeline(target="y"), table, Protocol(folds=3), 1))
    named = [row for step in folds for row in step.explain()[0].values["rows"]]
    assert sorted(named) == table.ids.tolist()
    assert last.explain()[1].parts[-1] == evaluation.scores.accuracy
