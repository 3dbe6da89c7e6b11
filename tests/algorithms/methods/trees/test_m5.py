import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from algorithms.core.text import Problem
from algorithms.methods.trees.m5.method import M5P
from tests.algorithms.methods.trees.growing import (
    grid,
    matching_weka,
    mixed_table,
    picture,
    sample,
    weka_cases,
    words,
)
from tests.algorithms.walking import fit
from tests.support import make_table, matrix_table


@weka_cases("m5p")
def test_matches_weka(case):
    facts = matching_weka(M5P(), case)
    assert facts["leaves"] == case["leaves"]
    assert facts["tree"] == case["tree"]
    for ours, theirs in zip(facts["coefficients"], case["coefficients"], strict=True):
        assert ours == pytest.approx(theirs, abs=6e-5)


def test_unsmoothed_leaves_are_least_squares_lines():
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, (600, 2))
    y = np.where(x[:, 0] > 0, 20 + 3 * x[:, 1], -2 * x[:, 1]) + random.normal(0, 0.3, 600)
    table = matrix_table(x, y)
    predicted = fit(M5P(smooth=False), table).predict(table)[:, 0]
    for side in (x[:, 0] > 0, x[:, 0] <= 0):
        peer = LinearRegression().fit(x[side, 1:], y[side]).predict(x[side, 1:])
        assert np.abs(predicted[side] - peer).mean() < 0.05


@pytest.mark.parametrize(("origin", "unit"), [(1e9, 1.0), (0.0, 1e-7)])
def test_the_targets_units_change_nothing(origin, unit):
    table = mixed_table(200, 1, gaps=0.05, classes=0)
    moved = table.put(table.y.changed(values=origin + unit * table.y.values))
    plain, other = fit(M5P(min_split=20), table), fit(M5P(min_split=20), moved)
    np.testing.assert_allclose(
        (other.predict(moved) - origin) / unit, plain.predict(table), 0, 1e-4
    )


def test_a_rows_terms_add_up_to_its_prediction():
    table = mixed_table(200, 3, gaps=0.2, classes=0)
    model = fit(M5P(), table)
    for place in range(5):
        row = table.take(np.array([place]))
        products = [line[2] for line in grid(model.explain_row(row, table), "LM").cells]
        assert sum(products) == pytest.approx(model.predict(row)[0, 0])


def test_the_working_reaches_the_score_that_won():
    table = sample("cpu")
    report = picture(fit(M5P(), table), table).on_node(0).explain
    candidates = grid(report, "Candidates")
    assert candidates.rows[0] == "CHMIN ≤ 7.5"
    (line,) = [line for line in words(report).splitlines() if line.startswith("gain =")]
    assert line.endswith(f"= {candidates.cells[0][0]:.3f}")


def test_many_labels_become_one_number():
    random = np.random.default_rng(0)
    towns = random.integers(0, 200, 4000)
    y = random.normal(size=200)[towns] + random.normal(0, 0.1, 4000)
    table = make_table("y", town=[f"t{town}" for town in towns], y=y)
    model = fit(M5P(), table)
    assert model.names == ("town",) and "many labels" in str(model.notices[0])
    assert np.corrcoef(model.predict(table)[:, 0], y)[0, 1] > 0.98


def test_too_wide_a_table_is_refused():
    with pytest.raises(Problem, match="at most 500 inputs"):
        M5P().check(matrix_table(np.zeros((3, 501)), np.arange(3.0)))
