"""The forest of a large table. The size at which it takes over is lowered, to keep these quick."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_classification, make_friedman1
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from algorithms.compute import pool
from algorithms.contract.steps import finish
from algorithms.core.table import Column, Table, Units
from algorithms.methods.trees.engine.tree import counted
from algorithms.methods.trees.forest import histograms, method
from algorithms.methods.trees.forest.method import RandomForest
from tests.algorithms.walking import fit
from tests.learning import replay, said
from tests.support import matrix_table


@pytest.fixture(autouse=True)
def _large(monkeypatch):
    monkeypatch.setattr(histograms, "EXACT_ROWS", 100)


def untidy(classes, seed, rows=1500):
    random = np.random.default_rng(seed)
    town, x = random.integers(0, 300, rows), random.normal(size=(11, rows))
    y = x[0] + (town % 3 == 0) + 0.5 * random.normal(size=rows)
    x[1], x[2, :9], x[2, 9:20], x[3] = x[1].round(), np.inf, -np.inf, np.nan
    cells = np.vstack([town, town % 5, town % 4, x])
    cells[random.random(cells.shape) < 0.1] = np.nan
    names = tuple(map(str, range(300)))
    columns = [
        Column("town", cells[0], "nominal", names),
        Column("few", cells[1], "nominal", names[:5]),
        Column("grade", cells[2], "nominal", names[:4], ordered=True),
        *(Column(f"x{n}", values) for n, values in enumerate(cells[3:])),
        Column("y", (3 * y).round() % classes, "nominal", names[:classes])
        if classes
        else Column("y", y),
    ]
    return Table.of(columns, "y", random.uniform(0.5, 3, rows))


@pytest.mark.parametrize("classes", [0, 2, 9])
@pytest.mark.parametrize("settings", [{}, {"drawn": 14, "min_leaf": 7}, {"max_depth": 3}])
def test_the_tests_of_a_tree_send_its_rows_where_they_were_counted(classes, settings):
    table = untidy(classes, classes)
    model = fit(RandomForest(trees=2, **settings), table)
    tree = model.members[1].tree
    again = finish(counted(tree.shape, model.growth(table, 1).training))
    for name in ("weight", "value", "error", "classes", "class_weights"):
        np.testing.assert_allclose(getattr(tree, name), getattr(again, name), atol=1e-8)
    assert model.binned and tree.weight.min() >= settings.get("min_leaf", 0.1) - 1e-6
    assert len(tree.line(tree.size - 1)) <= 1 + settings.get("max_depth", 999)
    assert "bins" in said(model.growth(table).why_root())


@pytest.mark.parametrize("numeric", [False, True])
def test_is_as_accurate_as_scikit_learn(numeric):
    x, y = make_friedman1(4000, 9, noise=1, random_state=0)
    peer = RandomForestRegressor(25, max_features=3)
    if not numeric:
        x, y = make_classification(4000, 20, n_informative=8, n_classes=3, random_state=0)
        peer = RandomForestClassifier(25)
    taught, held, wanted = matrix_table(x[:2000], y[:2000]), matrix_table(x[2000:]), y[2000:]
    leads = []
    for seed in range(3):
        ours = fit(RandomForest(trees=25, seed=seed), taught).predict(held)
        wrong = (ours[:, 0] - wanted) ** 2 / wanted.var() if numeric else ours.argmax(1) != wanted
        peer.set_params(random_state=seed).fit(x[:2000], y[:2000])
        leads.append(1 - wrong.mean() - peer.score(x[2000:], wanted))
    assert np.mean(leads) > -0.005


def test_one_split_groups_hundreds_of_labels():
    town = np.random.default_rng(0).integers(0, 500, 5000)
    labels = Column("town", town, "nominal", tuple(map(str, range(500))))
    table = Table.of([labels, Column("y", town % 7 == 0)], "y")
    tree = fit(RandomForest(trees=1), table).members[0].tree
    assert tree.size == 3 and not tree.error[1:].any()


def test_a_rare_tail_is_found():
    x = np.random.default_rng(0).normal(size=(40_000, 2))
    table = matrix_table(x, 100.0 * (x[:, 0] > 3.3))
    assert fit(RandomForest(trees=10, drawn=2), table).errors[-1] < 0.4 * table.y.values.std()


def test_every_row_may_be_drawn():
    random = np.random.default_rng(0)
    table = matrix_table(random.random((150_000, 1)), random.integers(0, 2, 150_000))
    model = fit(RandomForest(trees=1, max_depth=1), table)
    assert model.members[0].tree.weight[0] == 150_000
    assert model.changed(drawn_at_most=100_000).growth(table).training.weights.sum() == 100_000


def test_a_forest_keeps_to_its_nodes(monkeypatch):
    monkeypatch.setattr(method, "MOST_NODES", 1000)
    model = fit(RandomForest(trees=5), untidy(0, 1))
    assert 700 < model.size() < 1200 and "is not split" in said(model.notices)


def test_threads_change_nothing(monkeypatch):
    table, models = untidy(3, 2), []
    for threads in (1, 3):
        monkeypatch.setattr(pool, "workers", lambda threads=threads: threads)
        models.append(fit(RandomForest(trees=5), table))
    assert np.array_equal(*(model.predict(table) for model in models))
    assert np.array_equal(*(model.errors for model in models))


def test_rows_in_time_have_no_out_of_bag_error():
    table = replace(untidy(2, 3, 60), units=Units(of_id=np.arange(61), in_order=True))
    model = fit(RandomForest(trees=40), table)
    assert np.isnan(model.facts()["oob_error"]) and "run in time" in said(model.notices)
    assert "out-of-bag" not in [view.key for view in model.views(table)]
    assert replay(RandomForest(trees=40).fit(table))
