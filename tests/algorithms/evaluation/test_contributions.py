"""Shapley values against the `shap` package, and against their definition."""

from itertools import combinations
from math import comb

import numpy as np
import pytest

from algorithms import catalog
from algorithms.contract.steps import finish
from algorithms.core.sparse import SparseBlock
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem
from algorithms.evaluation.importance.contributions import why_columns, why_row
from algorithms.evaluation.importance.sampled import sampled
from algorithms.filters.columns.one_hot import OneHot
from algorithms.methods.trees.engine.splits import Split
from algorithms.pipeline.chain import Pipeline
from algorithms.pipeline.fitted import fit_behind
from algorithms.report.chart import Chart
from tests.learning import blocks
from tests.support import make_table, matrix_table, sample_table


def learner(kind, **settings):
    return catalog.method(kind).checked(settings)


def fit(method, table, *steps):
    return finish(fit_behind(method, Pipeline(steps=steps, target=table.target), table))


def reasons(fitted, rows=None):
    columns, _ = finish(why_columns(fitted, rows or fitted.table))
    return np.column_stack([column.values for column in columns])


def numbers(classes, rows=150):
    random = np.random.default_rng(3)
    x = random.normal(size=(rows, 5)).round(2)
    y = x[:, 0] * x[:, 1] + 2 * x[:, 2] + random.normal(size=rows)
    return x, matrix_table(x, (y > 0.5).astype(int) if classes else y)


def untidy(classes, rows=90):
    random = np.random.default_rng(5)
    a, b = random.normal(size=(2, rows))
    town = random.choice(list("pqrs"), rows)
    y = a + (town == "q") * (2 + b) + 0.3 * random.normal(size=rows)
    cuts = np.quantile(y, np.linspace(0, 1, classes + 1)[1:-1]) if classes else None
    return make_table(
        "y",
        random.integers(1, 4, rows).astype(float),
        a=np.where(random.random(rows) < 0.15, np.nan, a),
        b=b,
        town=[None if random.random() < 0.1 else str(each) for each in town],
        same=np.ones(rows),
        y=[f"c{code}" for code in np.digitize(y, cuts)] if classes else y,
    )


def as_shap_tree(tree, code, share):
    left = np.where(tree.child_count > 0, tree.first_child, -1)
    splits = [Split.of(tree.test(n)) if tree.child_count[n] else None for n in range(tree.size)]
    values = tree.value
    if tree.class_count:
        values = np.array([tree.counts(n)[code] for n in range(tree.size)]) / tree.weight
    return {
        "children_left": left,
        "children_right": np.where(left > 0, left + 1, -1),
        "children_default": left,
        "features": np.array([split.column if split else -2 for split in splits]),
        "thresholds": np.array([split.keys[0] if split else 0.0 for split in splits]),
        "values": share * values[:, None],
        "node_sample_weight": tree.weight.copy(),
    }


@pytest.mark.parametrize(
    ("method", "classes"),
    [
        (learner("c45"), True),
        (learner("cart"), False),
        (learner("random-forest", trees=5), True),
        (learner("random-forest", trees=5), False),
    ],
)
def test_trees_agree_with_shap(method, classes):
    import shap

    x, table = numbers(classes)
    fitted = fit(method, table)
    members, code = fitted.model.members, fitted.table.positive
    peer = shap.TreeExplainer(
        {"trees": [as_shap_tree(each.tree, code, 1 / len(members)) for each in members]}
    )
    ours = reasons(fitted)
    np.testing.assert_allclose(ours[:, 1:], peer.shap_values(x), atol=1e-10)
    np.testing.assert_allclose(ours[:, 0], np.ravel(peer.expected_value)[0], atol=1e-10)


def test_boosting_agrees_with_shap():
    import shap

    x, _ = numbers(False)
    table = matrix_table(x, np.digitize(x[:, 0] * x[:, 1] + x[:, 2], [-0.5, 0.5]))
    model = finish(learner("gradient-boosting", rounds=6).fit(table))
    trees, places = model.trees, {name: place for place, name in enumerate(model.names, 1)}

    def plain(nodes):
        left = np.where(trees.child[nodes] > 0, trees.child[nodes], -1)
        lasts = [1 + np.argmax(trees.goes_second(n)[1:]) - 0.5 for n in np.r_[nodes]]
        return {
            "children_left": left,
            "children_right": np.where(left > 0, left + 1, -1),
            "children_default": left,
            "features": trees.feature[nodes],
            "thresholds": np.array(lasts),
            "values": trees.step[nodes, None] * (left < 0)[:, None],
            "node_sample_weight": trees.weight[nodes].copy(),
        }

    peer = shap.TreeExplainer({"trees": [plain(trees.nodes(n)) for n in range(1, trees.count, 3)]})
    ours, bins = finish(model.shapley(table).parts(table, 1, places)), model.bins(table)
    np.testing.assert_allclose(ours[:, 1:], peer.shap_values(bins[0].T * 1.0), atol=1e-9)
    np.testing.assert_allclose(ours.sum(axis=1), model.scores(bins)[1], atol=1e-9)


def test_linear_models_agree_with_shap():
    import shap
    from sklearn.linear_model import LinearRegression, LogisticRegression

    for kind, theirs in (
        ("linear-regression", LinearRegression()),
        ("logistic", LogisticRegression(C=1e12, tol=1e-10)),
    ):
        x, table = numbers(kind == "logistic")
        fitted = fit(learner(kind), table)
        theirs.fit(x, table.y.codes == fitted.table.positive if table.classes else table.y.values)
        peer = shap.LinearExplainer(theirs, shap.maskers.Independent(x, len(x)))
        ours = reasons(fitted)
        np.testing.assert_allclose(ours[:, 1:], peer.shap_values(x), atol=1e-4)
        np.testing.assert_allclose(ours[:, 0], peer.expected_value, atol=1e-4)


def by_definition(worth, players):
    values = np.zeros(len(players))
    for place, player in enumerate(players):
        others = [each for each in players if each != player]
        for size in range(len(players)):
            for known in combinations(others, size):
                gain = worth({*known, player}) - worth(set(known))
                values[place] += gain / len(players) / comb(len(others), size)
    return values


@pytest.mark.parametrize("steps", [(), (OneHot(),)])
def test_c45_meets_the_definition_with_labels_gaps_and_indicators(steps):
    """C4.5 treats a missing cell just as the game treats an unknown one."""
    fitted = fit(learner("c45"), untidy(2), *steps)
    names, code = ["a", "b", "town", "same"], fitted.table.positive
    assert [c.name for c in finish(why_columns(fitted, fitted.table))[0]] == [
        f"why_{name}" for name in ("base", *names)
    ]
    for place in range(12):
        row = fitted.table.take(np.array([place]))

        def worth(known, row=row):
            hidden = [c for c in row.inputs if c.name.partition("=")[0] not in known]
            blank = row.put(*(c.changed(values=np.array([np.nan])) for c in hidden))
            return fitted.model.predict(blank)[0, code]

        np.testing.assert_allclose(
            reasons(fitted, row)[0, 1:], by_definition(worth, names), atol=1e-9
        )


@pytest.mark.parametrize(
    ("kind", "classes", "settings"),
    [
        ("linear-regression", 0, {}),
        ("linear-regression", 0, {"selection": "m5"}),
        ("cart", 0, {}),
        ("rep-tree", 0, {}),
        ("m5p", 0, {}),
        ("gradient-boosting", 0, {"rounds": 9}),
        ("svm", 0, {"kernel": "linear"}),
        ("knn", 0, {}),
        ("zero-r", 0, {}),
        ("bagging", 0, {"count": 3}),
        ("chaid", 2, {}),
        ("c50", 3, {}),
        ("stump", 2, {}),
        ("naive-bayes", 3, {}),
        ("tune", 2, {"grid": "min_leaf=2,5"}),
    ],
)
def test_reasons_add_up_and_do_not_depend_on_the_other_rows(kind, classes, settings):
    fitted = fit(learner(kind, **settings), untidy(classes))
    said, ours = fitted.model.predict(fitted.table), reasons(fitted)
    wanted = said.max(axis=1) if classes > 2 else said[:, fitted.table.positive or 0]
    np.testing.assert_allclose(ours.sum(axis=1), wanted, atol=1e-9)
    np.testing.assert_allclose(
        reasons(fitted, fitted.table.take(slice(7, 8))), ours[7:8], atol=1e-12
    )
    assert not ours[:, -1].any()


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("logistic", {}),
        ("svm", {"kernel": "linear"}),
        ("perceptron", {}),
        ("multinomial-bayes", {}),
        ("gradient-boosting", {"rounds": 9}),
    ],
)
def test_scores_speak_of_the_positive_class(kind, settings):
    for label in ("c0", "c1"):
        table = untidy(2)
        table = table.put(*(table[name].changed(values=table[name].values + 4) for name in "ab"))
        fitted = fit(learner(kind, **settings), table.put(table.y.changed(positive=label)))
        chances = fitted.model.predict(fitted.table)[:, fitted.table.positive]
        totals = reasons(fitted).sum(axis=1)
        assert ((totals > 0) == (chances > 0.5)).all()
        if kind not in ("svm", "perceptron"):
            np.testing.assert_allclose(1 / (1 + np.exp(-totals)), chances, atol=1e-9)


def test_sampling_comes_close_to_the_exact_values():
    _, table = numbers(False)
    model, places = finish(learner("linear-regression").fit(table)), {}
    places = {column.name: place for place, column in enumerate(table.inputs, 1)}
    exact = finish(model.shapley(table).parts(table, 0, places))
    rough = finish(finish(sampled(model, table)).parts(table, 0, places))
    assert np.abs(rough - exact).max() < 0.1 * table.y.values.std()


@pytest.mark.parametrize("kind", ["linear-regression", "cart", "knn"])
def test_hundreds_of_sparse_columns(kind):
    from scipy.sparse import random_array

    cells = random_array((120, 300), density=0.02, rng=1).tolil()
    cells[::2, 17] = 1.0
    words = Column.sparse([f"w{n}" for n in range(300)], SparseBlock.of(cells))
    table = Table.of([*words, Column("y", 5 * words[17].values)], "y")
    fitted, rows = fit(learner(kind), table), table.take(slice(4))
    ours = reasons(fitted, rows)
    np.testing.assert_allclose(ours.sum(axis=1), fitted.model.predict(rows)[:, 0], atol=1e-9)
    (chart,) = blocks(finish(why_row(fitted, rows.take(slice(1)))), Chart)
    assert len(chart.y.ticks) == 11
    assert kind == "knn" or chart.y.ticks[0] == "w17 = 1"


def test_the_chart_is_sorted_and_names_a_label_for_its_indicators():
    fitted = fit(learner("logistic"), sample_table("weather"), OneHot())
    (chart,) = blocks(finish(why_row(fitted, fitted.table.take(slice(1)))), Chart)
    assert "outlook = sunny" in chart.y.ticks and len(chart.y.ticks) == 4
    assert (np.diff(np.abs(chart.layers[0].heights)) <= 0).all()


def test_a_clusterer_has_no_reasons():
    fitted = fit(learner("k-means"), numbers(True)[1])
    with pytest.raises(Problem, match="no reasons"):
        reasons(fitted)
