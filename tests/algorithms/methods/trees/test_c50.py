import numpy as np
import pytest

from algorithms.core.text import Problem
from algorithms.methods.trees.c50.method import C50
from algorithms.report.chart import Points
from tests.algorithms.methods.trees.growing import correct, grid, held_out, mixed_table, sample
from tests.algorithms.walking import fit, layers, replay, view
from tests.support import make_table, reference, reference_table


@pytest.mark.parametrize(
    ("key", "settings"), [("tree", {}), ("rules", {"rules": True}), ("boost10", {"trials": 10})]
)
def test_is_as_accurate_as_the_original(key, settings):
    cases = reference("c50.json")["cases"]
    ours = [held_out(C50(**settings), reference_table(name)).accuracy for name in cases]
    assert np.mean(ours) >= np.mean([case[key] for case in cases.values()]) - 0.01


def test_has_few_more_rules_than_the_original():
    cases = reference("c50.json")["cases"]
    ours = [fit(C50(rules=True), reference_table(name)).facts()["rule_count"] for name in cases]
    assert sum(ours) <= 1.5 * sum(case["rule_count"] for case in cases.values())


def test_a_rules_figures_are_those_of_the_rows_it_selects():
    table = sample("credit-g")
    rules = grid(view(fit(C50(rules=True), table), table, "rules"), "Rule set")
    for place, (_, label, rows, coverage, confidence, lift) in enumerate(rules.cells):
        chosen = table.y.values[np.isin(table.ids, rules.on_cell(place, 0).rows)]
        code = table.y.labels.index(label)
        assert (rows, coverage) == (len(chosen), len(chosen) / table.rows)
        assert confidence == pytest.approx(((chosen == code).sum() + 1) / (len(chosen) + 2))
        assert lift == pytest.approx(confidence / (table.y.values == code).mean())


def test_rules_drop_the_conditions_they_do_not_need():
    a, b, c, d = (np.arange(320) >> bit & 1 for bit in range(4))
    table = make_table("y", a=a, b=b, c=c, d=d, y=[f"y{v}" for v in (a & b) | (c & d)])
    model = fit(C50(rules=True), table)
    rules = grid(view(model, table, "rules"), "Rule set").cells
    assert {row[0] for row in rules if row[1] == "y1"} == {"a > 0  &  b > 0", "c > 0  &  d > 0"}
    assert correct(model, table) == table.rows


def test_like_labels_share_a_branch():
    labels = list("abcdef") * 20
    table = make_table("y", x=labels, y=["yes" if label in "ace" else "no" for label in labels])
    assert fit(C50(), table).facts()["tree"].splitlines() == [
        "x in {a, c, e}: yes (60.0)",
        "x in {b, d, f}: no (60.0)",
    ]
    assert fit(C50(group_labels=False), table).facts()["leaves"] == 6


def test_boosting_lowers_the_training_error_and_shows_the_weights():
    table = sample("diabetes")
    boosted = fit(C50(trials=10), table)
    assert correct(boosted, table) > correct(fit(C50(), table), table) + 30
    trials = grid(view(boosted, table, "boosting"), "Trials").cells
    assert trials[-1, 2] == pytest.approx(1 - correct(boosted, table) / table.rows)
    points, wrong = layers(replay(C50(trials=2), table)[1].explain(), Points)
    heavier = np.isin(points.ids, wrong.ids)
    assert points.sizes[heavier].min() > points.sizes[~heavier].max()


def test_winnowing_drops_noise():
    table = mixed_table(600, 1)
    noise = np.random.default_rng(0).normal(size=(12, 600))
    table = table.put(*(table["x"].changed(name=f"n{i}", values=v) for i, v in enumerate(noise)))
    model = fit(C50(winnow=True), table)
    assert len(model.winnowed) >= 6 and not {"x", "z", "colour"} & set(model.winnowed)


@pytest.mark.parametrize("settings", [{}, {"rules": True}, {"trials": 5}])
def test_costs_buy_fewer_of_the_dear_mistakes(settings):
    table, costs = sample("credit-g"), ((0, 1), (5, 0))
    plain, careful = (
        (held_out(C50(costs=given, **settings), table, "cv:3").confusion * costs).sum()
        for given in ((), costs)
    )
    assert careful < 0.85 * plain


@pytest.mark.parametrize("costs", [((0, 1),), ((1, 1), (1, 0)), ((0, 0), (1, 0))])
def test_bad_costs_are_refused(costs):
    with pytest.raises(Problem, match="cost"):
        C50(costs=costs).check(sample("vote"))
