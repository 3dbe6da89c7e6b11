from dataclasses import replace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from algorithms.core.table import Units
from algorithms.methods.trees.c50.method import C50
from algorithms.methods.trees.cart.method import CART
from algorithms.methods.trees.forest.method import RandomForest
from algorithms.methods.trees.rep import kernels
from algorithms.methods.trees.rep.method import RepTree
from tests.algorithms.methods.trees.growing import (
    grid,
    matching_weka,
    mixed_table,
    picture,
    weka_cases,
    words,
)
from tests.algorithms.walking import fit
from tests.support import make_table, matrix_table


@weka_cases("rep-tree")
def test_matches_weka(case):
    facts = matching_weka(RepTree(), case)
    assert facts["tree"] == case["tree"].replace("/-0)", "/0)").replace("/-0]", "/0]")
    assert facts["size"] == case["size"]


def test_unpruned_it_starts_as_scikit_learns_tree():
    random = np.random.default_rng(1)
    x = random.normal(size=(300, 3))
    y = (x[:, 0] * x[:, 1] + x[:, 2] > 0).astype(int)
    peer = DecisionTreeClassifier(criterion="entropy", max_depth=3).fit(x, y)
    table = matrix_table(x, y)
    ours = fit(RepTree(prune=False, min_leaf=1, max_depth=3), table)
    np.testing.assert_allclose(ours.predict(table), peer.predict_proba(x))


def test_a_value_on_the_threshold_goes_up_and_the_picture_says_so():
    table = make_table("y", x=[-1] * 5 + [1] * 5, y=["low"] * 5 + ["high"] * 5)
    model = fit(RepTree(prune=False), table)
    assert [picture(model, table).edge(node) for node in (1, 2)] == ["< 0", "≥ 0"]
    assert model.predict(table.put(table["x"].changed(values=np.zeros(10))))[0].tolist() == [0, 1]


@pytest.mark.parametrize("classes", [3, 0])
def test_the_working_reaches_the_gain_that_won(classes):
    table = mixed_table(400, 2, gaps=0.1, classes=classes)
    report = picture(fit(RepTree(), table), table).on_node(0).explain
    gains = [row[0] for row in grid(report, "Candidates").cells]
    assert gains == sorted(gains, reverse=True)
    (line,) = [line for line in words(report).splitlines() if line.startswith("gain =")]
    assert line.endswith(f"= {gains[0]:.3f}")


def repeated_noise():
    """Sixty subjects, each seen eight times, whose class has nothing to do with their columns."""
    random, subjects = np.random.default_rng(0), np.repeat(np.arange(60), 8)
    x = random.normal(size=(60, 6))[subjects] + random.normal(0, 1e-3, (480, 6))
    table = matrix_table(x, random.integers(0, 2, 60)[subjects])
    return table, replace(table, units=Units(of_id=np.append(0, subjects)))


@pytest.mark.parametrize("method", [RepTree(), CART(one_se=True)], ids=lambda m: m.kind)
def test_pruning_is_not_fooled_by_a_subjects_other_rows(method):
    loose, grouped = (fit(method, table).facts()["leaves"] for table in repeated_noise())
    assert grouped <= 0.6 * loose


def test_out_of_bag_rows_are_whole_subjects():
    forest = RandomForest(trees=20)
    loose, grouped = (fit(forest, table).facts()["oob_error"] for table in repeated_noise())
    assert loose < 0.05 and grouped > 0.35


def test_in_time_order_only_earlier_rows_grow_the_tree_that_is_judged():
    """x2 comes to matter only in the last third."""
    x, later = np.random.default_rng(0).normal(size=(600, 2)), np.arange(600) >= 400
    table = matrix_table(x, ((x[:, 0] > 0) | later & (x[:, 1] > 0)).astype(int))
    dated = replace(table, units=Units(of_id=np.arange(601), in_order=True))
    assert 1 in fit(RepTree(), table).members[0].grown.tested
    assert fit(RepTree(), dated).members[0].grown.tested.tolist() == [0]
    assert fit(C50(winnow=True), dated).winnowed == ("x2",)
    curve = fit(CART(validation="holdout"), dated).curve
    assert curve.validation[1:] == pytest.approx(curve.validation[1])


@pytest.mark.parametrize("gaps", [0.0, 0.2])
def test_large_nodes_split_as_small_ones_do(gaps, monkeypatch):
    table = mixed_table(400, 1, gaps)
    at_once = fit(RepTree(), table)  # which also compiles the kernel, with its own bound
    monkeypatch.setattr(kernels, "CELLS_A_CALL", 0)
    assert fit(RepTree(), table).facts() == at_once.facts()
