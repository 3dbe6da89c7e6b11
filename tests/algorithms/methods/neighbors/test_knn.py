import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import minmax_scale

from algorithms.contract.steps import finish
from algorithms.methods.neighbors.method import NearestNeighbours
from algorithms.report.formula import Formula
from tests.learning import blobs, blocks, replay, weka_cases, weka_tests
from tests.support import column, make_table, matrix_table


@weka_cases("knn")
def test_figures_are_within_tolerance_of_wekas(case):
    for facts, expected in weka_tests(NearestNeighbours(**case["options"]), case):
        if "correct" in expected:
            assert abs(facts["correct"] - expected["correct"]) <= max(2, facts["tested"] / 100)
        else:
            assert facts["rmse"] == pytest.approx(expected["rmse"], rel=0.01)


@pytest.mark.parametrize("k", [1, 7, 60])
def test_votes_agree_with_scikit_learn(k):
    table = blobs(1500, gap=0.5)
    x = minmax_scale(table.matrix(table.names[:-1]))
    theirs = KNeighborsClassifier(k).fit(x, table.y.codes).predict_proba(x)
    ours = finish(NearestNeighbours(k=k).fit(table)).predict(table)
    np.testing.assert_allclose(ours, theirs, atol=2 / table.rows)


def test_weighted_means_agree_with_scikit_learn():
    table = blobs()
    table = table.with_columns(table.inputs).with_target("x4")
    x = minmax_scale(table.matrix(table.names[:-1]))
    theirs = KNeighborsRegressor(4, weights=lambda d: 1 / (d + 0.001)).fit(x, table.y.values)
    ours = finish(NearestNeighbours(k=4, weighting="distance").fit(table)).predict(table)
    np.testing.assert_allclose(ours[:, 0], theirs.predict(x), 1e-4)


def test_a_rows_prediction_does_not_depend_on_the_other_rows():
    model = finish(NearestNeighbours(k=1).fit(make_table("y", a=[0, 1], b=[0, 1], y=["p", "q"])))
    alone = model.predict(make_table(a=[0.9], b=[0.4]))
    assert (model.predict(make_table(a=[1000, 0.9], b=[0, 0.4]))[1] == alone[0]).all()


def test_rows_tied_with_the_kth_vote_too_and_a_gap_is_as_far_as_can_be():
    table = make_table("y", x=[0, 2, 2, 8, None], y=[10, 20, 30, 40, 50])
    model = finish(NearestNeighbours(k=1).fit(table))
    assert model.predict(make_table(x=[3]))[0, 0] == 25
    places, distances = model.changed(k=5).nearest(make_table(x=[2]))
    assert (places[-2:].tolist(), distances[-2:].tolist()) == ([3, 4], [0.75, 0.75])


def test_the_working_arrives_at_the_prediction():
    table = blobs(30, gap=0.5)
    assert len(replay(NearestNeighbours().fit(table))) == 13
    model, row = finish(NearestNeighbours().fit(table)), blobs(seed=1).take(slice(1))
    vote = blocks(model.explain_row(row, table), Formula)[0]
    assert vote.parts[-1] == pytest.approx(model.predict(row).max())


@weka_cases("knn")
def test_widened_ranges_give_wekas_counts(case):
    for facts, expected in weka_tests(NearestNeighbours(ranges="weka", **case["options"]), case):
        if "correct" in expected:
            assert facts["correct"] == expected["correct"]
        else:
            assert facts["rmse"] == pytest.approx(expected["rmse"])


@pytest.mark.parametrize("columns", [2, 9])
@pytest.mark.parametrize("kind", ["plain", "ties", "near 1e12", "outlier"])
def test_the_tree_finds_what_the_scan_finds(columns, kind):
    random = np.random.default_rng(columns)
    x = random.normal(size=(2800, columns))
    x = x.round() if kind == "ties" else (x * 50).round() + 1e12 * (kind == "near 1e12")
    x[[5, 2600], 0] *= 1e30 if kind == "outlier" else 1
    x[2700, 1] = np.nan
    towns = column("town", [f"t{code}" if code else None for code in random.integers(0, 9, 2800)])
    table = matrix_table(x, random.normal(size=2800)).put(towns)
    model = finish(NearestNeighbours(k=4, scale="none").fit(table.take(slice(2500))))
    scanned = [model.predict(table.take(slice(start, start + 100))) for start in (2500, 2600, 2700)]
    assert np.array_equal(model.predict(table.take(slice(2500, None))), np.concatenate(scanned))
