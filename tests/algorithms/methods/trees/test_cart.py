import numpy as np
import pytest
from sklearn.datasets import make_classification, make_regression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from algorithms.methods.trees.cart.method import CART
from algorithms.report.chart import Chart
from tests.algorithms.methods.trees.growing import correct, grid, held_out, picture, sample
from tests.algorithms.walking import blocks, fit, view
from tests.support import make_table, matrix_table, reference, reference_table

RPART = reference("cart.json")


@pytest.mark.parametrize("case", RPART["cases"], ids=lambda case: case["data"])
def test_matches_rpart(case):
    table = reference_table(case["data"])
    model = fit(CART(**RPART["settings"]), table)
    facts = model.facts()
    assert (facts["root"], facts["leaves"]) == (case["root"], case["leaves"])
    for key in ("splits", "cp", "relative_error"):
        assert facts[key] == pytest.approx(case[key], abs=1e-6)
    if "training_correct" in case:
        assert correct(model, table) == case["training_correct"]
    else:
        errors = model.predict(table)[:, 0] - table.y.values
        assert np.sqrt(np.mean(errors**2)) == pytest.approx(case["training_rmse"])


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_a_whole_tree_is_scikit_learns_up_to_ties(criterion):
    x, y = make_classification(3000, 8, n_informative=5, n_classes=3, random_state=2)
    table = matrix_table(x, y)
    whole = fit(CART(complexity=0, criterion=criterion), table)
    theirs = DecisionTreeClassifier(criterion=criterion, random_state=0).fit(x, y)
    assert correct(whole, table) == len(y)
    assert whole.facts()["leaves"] == pytest.approx(theirs.get_n_leaves(), rel=0.03)
    ours = fit(CART(complexity=0, criterion=criterion, max_depth=4), table)
    theirs = DecisionTreeClassifier(criterion=criterion, max_depth=4).fit(x, y)
    assert ours.predict(table) == pytest.approx(theirs.predict_proba(x))


def test_a_weighted_regression_tree_is_scikit_learns():
    x, y = make_regression(800, 5, noise=10, random_state=1)
    weights = np.random.default_rng(0).uniform(0.2, 3, len(y))
    table = matrix_table(x, y + 1e6)
    table = table.of(table.columns, "y", weights)
    theirs = DecisionTreeRegressor(max_depth=6).fit(x, y, weights)
    ours = fit(CART(complexity=0, max_depth=6), table)
    assert ours.predict(table)[:, 0] - 1e6 == pytest.approx(theirs.predict(x), abs=1e-6)


def test_labels_are_split_into_the_best_two_groups():
    labels = list("abcdef") * 10
    classes = {"a": "x", "b": "y", "c": "x", "d": "z", "e": "x", "f": "y"}
    table = make_table("y", label=labels, y=[classes[label] for label in labels])
    assert (
        fit(CART(complexity=0), table).facts()["tree"].splitlines()[0]
        == "label in {a, c, e}: x (30.0)"
    )


def test_a_surrogate_places_a_row_that_lacks_the_column():
    iris = sample("iris")
    blind = iris.put(iris["petallength"].changed(values=np.full(150, np.nan)))
    model = fit(CART(complexity=0.01, min_leaf=7), iris)
    assert correct(model, blind) == 144
    assert correct(fit(CART(complexity=0.01, min_leaf=7, surrogates=False), iris), blind) < 100
    surrogates = grid(picture(model, iris).on_node(0).explain, "Surrogates")
    assert surrogates.rows == ["petalwidth <= 0.8", "sepallength <= 5.45", "sepalwidth > 3.35"]
    assert np.ravel(surrogates.cells) == pytest.approx([1, 0.92, 0.827], abs=0.007)


@pytest.mark.parametrize("validation", ["cross-validation", "holdout"])
def test_validation_chooses_a_smaller_and_better_tree(validation):
    table = sample("diabetes")
    chosen, whole = CART(validation=validation), CART(complexity=0)
    assert fit(chosen, table).size() < fit(whole, table).size() / 3
    assert held_out(chosen, table).accuracy > held_out(whole, table).accuracy + 0.02
    assert fit(chosen.changed(one_se=True), table).size() <= fit(chosen, table).size()


def test_a_click_on_the_curve_gives_the_tree_of_that_size():
    table = sample("diabetes")
    model = fit(CART(), table)
    chart = blocks(view(model, table, "complexity"), Chart)[0]
    for leaves in model.curve.leaves:
        picked = fit(CART(**chart.on_click(leaves, 0.0).settings), table)
        assert picked.facts()["leaves"] == leaves
    again = blocks(view(picked, table, "complexity"), Chart)[0]
    assert again.layers[1].y == pytest.approx(model.curve.validation)
