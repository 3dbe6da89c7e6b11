"""Apriori against WEKA's results and against counting by brute force, in every layout."""

import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from algorithms.checks.looking import everything_shown
from algorithms.contract.steps import finish
from algorithms.core.text import Problem
from algorithms.methods.patterns.method import Apriori
from algorithms.report.blocks import Grid
from algorithms.weka.reading import read_line
from algorithms.weka.writing import write_line
from tests.support import make_table, reference, reference_table, sample_table
from workbench.cli.arguments import parse
from workbench.cli.commands import COMMANDS

CASES = [
    case
    for case in reference("weka-patterns-functions.json")["cases"]
    if case.get("algorithm") == "apriori"
]
GOODS = ["beer", "bread", "cola", "eggs", "jam", "milk"]


def mined(table, **settings):
    return finish(Apriori(**settings).fit(table))


def as_set(rules):
    return {(frozenset(r["if"]), frozenset(r["then"]), round(r["count"], 6)) for r in rules}


def by_brute_force(held, weights, needed, least):
    def count(items):
        return weights[held[:, list(items)].all(axis=1)].sum()

    def names(items):
        return frozenset(GOODS[item] for item in items)

    return {
        (names(left), names(set(whole) - set(left)), round(count(whole), 6))
        for size in range(2, len(GOODS) + 1)
        for whole in combinations(range(len(GOODS)), size)
        for part in range(1, size)
        for left in combinations(whole, part)
        if count(whole) >= needed and count(whole) / count(left) >= least
    }


@pytest.mark.parametrize("case", CASES, ids=lambda c: f"{c['data']} {c['weka_options']}")
def test_it_gives_wekas_rules_in_wekas_order(case):
    table, pasted = reference_table(case["data"]), read_line(f"Apriori {case['weka_options']}")
    assert not write_line(pasted.algorithm).lost
    for algorithm in (Apriori(**case["options"]), pasted.algorithm):
        facts = finish(algorithm.fit(table)).facts()
        assert facts["support"] == pytest.approx(case["support"])
        assert (facts["cycles"], list(facts["itemsets"])) == (case["cycles"], case["itemsets"])
        for ours, theirs in zip(facts["rules"], case["rules"], strict=True):
            for key, value in theirs.items():
                assert ours[key] == (value if key in ("if", "then") else pytest.approx(value))


@pytest.mark.parametrize("seed", range(4))
def test_weighted_rules_are_those_of_brute_force(seed):
    random = np.random.default_rng(seed)
    held, weights = random.random((150, 6)) < 0.55, random.random(150) * 2
    table = make_table(weights=weights, **dict(zip(GOODS, held.T * 1.0, strict=True)))
    rules = mined(table, min_support=0.08, min_metric=0.5, rules=1000).facts()["rules"]
    assert as_set(rules) == by_brute_force(held, weights, 0.08 * weights.sum(), 0.5) != set()


def _files(held):
    baskets = [[GOODS[item] for item in np.flatnonzero(row)] for row in held]
    pairs = [(number + 1001, item) for number, basket in enumerate(baskets) for item in basket]
    slots = ",".join(f"Item {n}" for n in range(1, 7))
    return {
        "lines": [",".join(basket) for basket in baskets],
        "ones": [",".join(GOODS), *(",".join(map(str, row * 1)) for row in held)],
        "truths": [",".join(GOODS), *(",".join(map(str, row)) for row in held)],
        "log": ["order_id,item", *(f"{n},{item}" for n, item in pairs + pairs[:5])],
        "korean": ["주문번호,상품명,수량", *(f"A{n},{i},{n % 3 + 1}" for n, i in pairs[::-1])],
        "unnamed": ["a,b", *(f"{n},{item}" for n, item in pairs)],
        "wide log": [
            "InvoiceNo,CustomerID,Description,Price,Country",
            *(f"{n},{n % 12},{item},{len(item)}.5,{'KF'[n % 2]}R" for n, item in pairs),
        ],
        "cell": ["id,items", *(f'{n},"{", ".join(b)}"' for n, b in enumerate(baskets, 1))],
        "slots": [slots, *(",".join((basket + [""] * 6)[:6]) for basket in baskets)],
    }


HELD = (lambda held: held[held.any(axis=1)])(np.random.default_rng(1).random((80, 6)) < 0.45)


@pytest.mark.parametrize("layout", _files(HELD))
def test_every_layout_of_the_same_baskets_gives_the_same_rules(layout, tmp_path, capsys):
    path = tmp_path / "shop.csv"
    path.write_text("\n".join(_files(HELD)[layout]) + "\n", encoding="utf-8")
    typed = ["--set", "min_support=0.1", "--set", "min_metric=0.4", "--set", "rules=500"]
    COMMANDS["run"](parse(["run", "apriori", str(path), "--json", *typed]))
    rules = json.loads(capsys.readouterr().out)["model"]["rules"]
    assert as_set(rules) == by_brute_force(HELD, np.ones(len(HELD)), round(0.1 * len(HELD)), 0.4)


@pytest.mark.parametrize("confidence", [0.95, 0.65])
def test_the_default_finds_the_rule_in_sparse_baskets(confidence):
    random = np.random.default_rng(2)
    held = random.random((5000, 300)) < 0.2 / np.arange(1, 301) ** 0.7
    held[:, 200] = random.random(5000) < 0.03
    held[:, 250] |= held[:, 200] & (random.random(5000) < confidence)
    rows, items = np.nonzero(held)
    model = mined(make_table(order=rows, product=[f"p{item}" for item in items]))
    rule = next(r for r in model.facts()["rules"] if (r["if"], r["then"]) == (["p200"], ["p250"]))
    assert rule["count"] == (held[:, 200] & held[:, 250]).sum()
    assert (model.min_metric < 0.9) == (confidence < 0.9)


def test_too_low_a_support_is_stopped_with_advice():
    table = make_table(**{f"item {n}": [1, 1, 0] for n in range(60)})
    with pytest.raises(Problem, match="Raise the minimum support"):
        mined(table, min_support=0.5)
    assert mined(table, min_support=0.5, max_items=2).itemsets == (60, 1770)


def test_a_zero_among_labels_is_an_item_and_other_numbers_get_an_offer():
    table = make_table(sex=list("mmff"), deck=list("abab"), lived=[0, 0, 1, 1])
    assert "lived=0" in mined(table).rules.items
    (objection,) = Apriori().objections(sample_table("iris"))
    assert objection.mend.kind == "discretize" and len(objection.mend.columns) == 4


def test_a_rule_selects_its_rows_and_the_list_is_filtered_by_item():
    table = sample_table("weather.nominal")
    view = mined(table).views(table)[0]
    assert finish(view.building())[0].on_cell(0, 0).rows.tolist() == [3, 7, 12, 13]
    item = view.options[0].choices.index("play=no")
    grid = finish(view.building({"item": item, "side": 2}))[0]
    assert isinstance(grid, Grid) and all("play=no" in row[1] for row in grid.cells)


def test_a_basket_is_offered_what_it_lacks():
    table = make_table(tea=[1, 1, 1, 1, 0], milk=[1, 1, 1, 0, 0], jam=[0, 0, 0, 0, 1])
    model = mined(table, min_support=0.5, min_metric=0.7)
    suggestion, _ = finish(model.added_columns(table, own=True))
    assert [suggestion.show(value) for value in suggestion.values] == ["?", "?", "?", "milk", "?"]


def test_the_bundled_baskets_give_rules_and_pictures():
    table = sample_table("baskets")
    model = mined(table)
    assert model.reported == 10 and model.support < 0.1 and model.rules.lift[:10].min() > 2
    assert list(everything_shown(model.views(table)))
    doubled = mined(replace(table, weights=np.full(table.rows, 2.0)))
    assert np.array_equal(doubled.rules.count, 2 * model.rules.count)
    shares = mined(replace(table, weights=np.full(table.rows, 2.0**-11)))
    assert np.array_equal(shares.rules.confidence, model.rules.confidence)
