from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from algorithms.compute import pool
from algorithms.contract.steps import finish
from algorithms.core.table import Column, Table, Units
from algorithms.core.text import Problem
from algorithms.methods.trees.boosting import stopping
from algorithms.methods.trees.boosting.method import GradientBoosting
from algorithms.methods.trees.boosting.story import Member, Story


def table_of(x, y, classes=0, weights=None):
    labels = tuple(f"c{code}" for code in range(classes))
    target = Column("y", y, "nominal", labels) if classes else Column("y", y)
    return Table.of([*(Column(f"x{n}", v) for n, v in enumerate(x.T)), target], "y", weights)


def drawn(rows, classes=0, seed=0):
    random = np.random.default_rng(seed)
    x = random.integers(0, 40, (rows, 4)).astype(float)
    y = np.sin(x[:, 0] / 6) + x[:, 1] * x[:, 2] / 800 + random.normal(0, 0.3, rows)
    x[random.random(rows) < 0.1, 0] = np.nan
    if classes:
        y = np.searchsorted(np.quantile(y, np.arange(1, classes) / classes), y).astype(float)
    return x, y


def labelled(name, codes, count):
    return Column(name, codes, "nominal", tuple(f"{name}{n}" for n in range(count)))


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_it_matches_scikit_learn_with_weights_and_missing_values(classes):
    x, y = drawn(1500, classes)
    weights = np.random.default_rng(1).uniform(0.5, 2, len(y))
    table = table_of(x, y, classes, weights)
    method = GradientBoosting(rounds=6, rate=0.3, leaves=5, penalty=1.5, column_share=1)
    peer = (HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor)(
        max_iter=6, learning_rate=0.3, max_leaf_nodes=5, l2_regularization=1.5, min_samples_leaf=1
    ).fit(x, y, sample_weight=weights)
    theirs = peer.predict_proba(x) if classes else peer.predict(x)[:, None]
    assert finish(method.fit(table)).predict(table) == pytest.approx(theirs, abs=1e-5)


def test_a_weight_counts_as_copies_of_the_row():
    x, y = drawn(200)
    times = np.random.default_rng(2).integers(1, 4, 200)
    weighted, method = table_of(x, y, 0, times.astype(float)), GradientBoosting(rounds=8, leaves=4)
    copied = table_of(np.repeat(x, times, axis=0), np.repeat(y, times))
    one, other = (finish(method.fit(table)).predict(weighted) for table in (weighted, copied))
    assert one == pytest.approx(other)


def test_a_large_table_gives_the_same_trees_on_any_number_of_threads(monkeypatch):
    x, y = drawn(110_000, 2)
    table, found = table_of(x, y, 2), []
    for count in (1, 3):
        monkeypatch.setattr(pool, "workers", lambda count=count: count)
        found.append(finish(GradientBoosting(rounds=3).fit(table)))
    assert np.array_equal(found[0].trees.step, found[1].trees.step)
    first = Member(Story(found[0], table), 0)
    leaves = first.reached(first.story.bins)
    residuals = np.bincount(leaves, y - y.mean())
    for leaf in np.unique(leaves):
        assert first.sums(leaf)[:2] == pytest.approx(((leaves == leaf).sum(), residuals[leaf]))


def test_it_stops_early_on_noise_and_late_on_signal():
    x, y = drawn(2000)
    noise = np.random.default_rng(3).permutation(y)
    assert finish(GradientBoosting().fit(table_of(x, noise))).rounds < 15
    assert finish(GradientBoosting().fit(table_of(x, y))).rounds > 50


@pytest.mark.parametrize("in_order", [False, True])
def test_the_rows_held_back_are_whole_units(in_order):
    table = table_of(*drawn(300))
    table = replace(table, units=Units(of_id=np.arange(301) // 10, in_order=in_order))
    folds = finish(stopping._folds(table, 1))
    assert folds
    for fold in folds:
        train, test = (table.ids[rows] // 10 for rows in (fold.train(), fold.test()))
        assert not set(train) & set(test)
        assert not in_order or train.max() < test.min()


def test_thousands_of_labels_are_used_and_idle_ones_are_not_memorised():
    random = np.random.default_rng(4)
    town, idle = random.integers(0, 2000, (2, 24_000))
    x = random.normal(size=24_000)
    y = random.normal(size=2000)[town] + x + random.normal(0, 0.5, 24_000)
    columns = [labelled("town", town, 2000), labelled("idle", idle, 2000), Column("x", x)]
    table = Table.of([*columns, Column("y", y)], "y")
    model = finish(GradientBoosting(rounds=60).fit(table.take(slice(20_000))))
    # Without the town the error is 1.25; with its mean over ten rows, 0.25 + 1.25 / 11 = 0.36.
    assert np.mean((model.predict(table)[20_000:, 0] - y[20_000:]) ** 2) < 0.45
    assert model.facts()["importance"]["idle"] < 0.03


def test_each_branch_admits_the_rows_that_its_words_name():
    x, y = drawn(400)
    colour = np.random.default_rng(5).integers(0, 6, 400)
    table = table_of(x, y + colour % 2).put(labelled("colour", colour, 6))
    story = Story(finish(GradientBoosting(rounds=4).fit(table)), table)
    for member in (Member(story, number) for number in range(4)):
        for node in range(1, len(member.child)):
            admitted = np.ones(400, bool)
            for below in member.line(node)[1:]:
                said = member.condition(below)
                values = table.inputs[member.feature(member.parent(below)).column].values
                meets = np.isin(values, list(said.labels or ()))
                if said.labels is None:
                    meets = (values > (said.low or -np.inf)) & (values <= (said.high or np.inf))
                admitted &= meets | (np.isnan(values) & said.missing)
            assert np.array_equal(member.reply(node).rows, table.ids[admitted])


def test_too_many_classes_are_refused():
    table = table_of(np.arange(300.0)[:, None], np.arange(300.0), 300)
    with pytest.raises(Problem, match="at most 200"):
        GradientBoosting().check(table)


def test_a_saved_tree_cannot_point_outside_itself():
    trees = finish(GradientBoosting(rounds=2).fit(table_of(*drawn(50)))).trees
    with pytest.raises(ValidationError):
        type(trees)(**trees.field_values() | {"child": trees.child * 1000})
