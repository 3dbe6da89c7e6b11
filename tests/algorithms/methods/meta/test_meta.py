"""WEKA's figures for these methods are in tests/catalog/test_weka_cases.py."""

from dataclasses import replace

import numpy as np
import pytest

from algorithms.checks.tables import mixed_table
from algorithms.contract.steps import finish
from algorithms.core.table import Units
from algorithms.core.text import Problem
from algorithms.evaluation.setting_values import numeric_settings
from algorithms.notebook import method
from algorithms.plugin import check
from algorithms.report.chart import Chart, Points
from tests.learning import assess, blobs, blocks, replay, said
from tests.support import sample_table


def sample(name):
    table = sample_table(name)
    return table.with_target(table.names[-1])


@pytest.mark.parametrize("seed", range(3))
def test_each_round_leaves_half_the_weight_on_the_wrong_rows(seed):
    table = blobs(classes=2, gap=0.6, seed=seed)
    table = replace(table, weights=np.random.default_rng(seed).uniform(0.5, 2, table.rows))
    model = finish(method("adaboost", rounds=4).fit(table))
    for place in range(len(model.members)):
        now = finish(model.round(table, place))
        assert now.error == pytest.approx(model.errors[place])
        assert now.next_weights()[now.wrong].sum() == pytest.approx(table.weights.sum() / 2)


def test_a_points_area_is_its_weight_and_the_questions_are_the_rounds():
    steps = replay(method("adaboost", rounds=1).fit(sample("weather.nominal")))
    error, vote = steps[0].ask()
    assert error.answer.accepts(5 / 14) and vote.answer.accepts(0.59)
    assert "halve" in str(vote.answer.slip(0.294))
    points = blocks(steps[1].explain(), Chart)[0].layers[0]
    assert isinstance(points, Points)
    assert sorted(set((points.sizes**2).round(3))) == [0.778, 1.4]


def test_a_base_that_cannot_be_boosted_is_named():
    model = finish(method("adaboost").fit(blobs(classes=6, gap=9)))
    assert len(model.members) == 1 and "stronger base learner" in said(model.notices)


def test_abilities_and_needs_pass_through():
    numbers = mixed_table(numeric_target=True)
    assert not method("bagging").objections(numbers)
    over_c45 = method("bagging", base="c45")
    assert not over_c45.predicts_numbers and "C4.5" in str(over_c45.objections(numbers)[0].reason)
    stacked = method("stacking", members=("rep-tree", "knn"))
    assert "Logistic" in str(stacked.objections(numbers)[0].reason)
    torn = method("bagging", base="hmm-classifier").objections(sample("sequences"))
    assert "whole sequences" in str(torn[0].reason)
    assert "base.min_leaf" in numeric_settings(over_c45)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("vote", {"members": ("rep-tree", "zero-r")}),
        ("stacking", {"members": ("stump",), "combiner": "stump", "folds": 2}),
        ("vote", {"members": ("stump", "one-r"), "combiner": "majority"}),
    ],
)
def test_other_settings_and_numeric_targets_keep_the_contract(kind, settings):
    check(method(kind, **settings))


def test_the_stack_does_not_build_on_the_neighbours_smoothing():
    stack = method("stacking", **{"members.3.k": 1})
    assert assess(stack, sample("iris"))[1].facts()["correct"] >= 140  # WEKA gets 116


def test_the_combiner_never_sees_a_member_recall_its_own_subject():
    table = blobs(rows=40, classes=2, gap=0)
    twice = table.take(np.tile(np.arange(40), 2))
    grouped = replace(twice, units=Units(of_id=np.arange(41)))
    stack = method("stacking", members=("knn",), **{"members.1.k": 1})
    recalled = []
    for rows in (twice, grouped):
        held = finish(stack.fit(rows)).held_out
        recalled.append(np.mean((held.inputs[1].values > 0.5) == held.y.values))
    assert recalled[0] > 0.9 and recalled[1] < 0.7


@pytest.mark.parametrize("mode", ["reweight", "expected-cost"])
def test_a_dear_mistake_becomes_rarer(mode):
    table = blobs(rows=200, classes=2, gap=0.4)
    plain = method("cost-sensitive", base="naive-bayes", mode=mode)
    costly = plain.changed(costs=((0, 1), (9, 0)))
    missed = [assess(each, table, "training")[1].scores.confusion[1, 0] for each in (plain, costly)]
    assert missed[1] < missed[0] / 2
    replay(costly.fit(table))
    with pytest.raises(Problem, match="3 rows of 3"):
        costly.check(blobs())


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"base.k": 1}, "no setting base.k"),
        ({"base": "pca"}, "another kind of method"),
        ({"base": "vote", "base.members.4.k": 1}, "numbered from 1"),
        ({"base": "vote", "base.members.3.k": 0}, "base.members.3.k must be at least 1"),
    ],
)
def test_a_bad_path_is_named_in_full(settings, named):
    with pytest.raises(Problem, match=named):
        method("bagging", **settings)
