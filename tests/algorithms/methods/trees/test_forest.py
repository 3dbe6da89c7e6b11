import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestRegressor

from algorithms.methods.trees.forest.method import RandomForest
from tests.algorithms.methods.trees.growing import grid, held_out, sample
from tests.algorithms.walking import fit, view
from tests.support import matrix_table, reference, reference_table


def test_is_at_the_level_of_wekas_forest():
    cases = [c for c in reference("weka.json")["cases"] if c["algorithm"] == "random-forest"]
    gaps = [
        fit(RandomForest(), reference_table(c["data"])).facts()["oob_error"]
        - (1 - c["cv10"]["correct"] / c["rows"])
        for c in cases
        if c["rows"] > 100
    ]
    assert np.mean(gaps) < 0.01 and max(gaps) < 0.035


def test_the_out_of_bag_error_is_near_the_cross_validated_one():
    table, method = sample("diabetes"), RandomForest(trees=40)
    wanted = 1 - held_out(method, table, "cv:5").accuracy
    assert fit(method, table).facts()["oob_error"] == pytest.approx(wanted, abs=0.03)


def test_regression_and_importance_agree_with_scikit_learn():
    x, y = make_friedman1(600, 9, noise=1, random_state=0)
    table = matrix_table(x, y)
    model = fit(RandomForest(trees=60), table)
    theirs = RandomForestRegressor(60, max_features=3, oob_score=True, random_state=0).fit(x, y)
    facts = model.facts()
    rmse = np.sqrt(np.mean((theirs.oob_prediction_ - y) ** 2))
    assert facts["oob_error"] == pytest.approx(rmse, rel=0.08)
    assert list(facts["importance"].values()) == pytest.approx(
        theirs.feature_importances_, abs=0.04
    )
    shuffled = grid(view(model, table, "importance", way=1), "Columns")
    assert set(shuffled.rows[:5]) == {"x1", "x2", "x3", "x4", "x5"}
