import numpy as np
import pytest

from algorithms.core.text import Problem
from algorithms.methods.trees.c45 import C45
from tests.algorithms.methods.trees.growing import correct, held_out, sample
from tests.algorithms.walking import fit
from tests.support import make_table, reference, reference_table

CASES = [c for c in reference("weka.json")["cases"] if c["algorithm"] == "c45"]


@pytest.mark.parametrize("case", CASES, ids=lambda c: f"{c['data']} {c['weka_options']}")
def test_matches_weka(case):
    table, method = reference_table(case["data"]), C45(**case["options"])
    model = fit(method, table)
    facts = model.facts()
    for key in ("tree", "leaves", "size", "root"):
        assert facts[key] == case[key]
    assert correct(model, table) == case["training_correct"]
    scores, wanted = held_out(method, table), case["cv10"]
    assert scores.confusion.tolist() == wanted["confusion"]
    assert (scores.mae, scores.rmse) == pytest.approx((wanted["mae"], wanted["rmse"]), abs=1e-7)
    slack = 0.01 if any(column.missing for column in table.columns) else 1e-7
    assert scores.auc == pytest.approx(np.array(wanted["auc"], float), abs=slack, nan_ok=True)
    assert held_out(method, table, "split:66").correct == case["split66"]["correct"]
    if "test" in case:
        assert correct(model, reference_table(case["test"]["data"])) == case["test"]["correct"]


def test_the_handout_figures():
    assert held_out(C45(), sample("iris")).correct == 144
    credit = sample("credit-g")
    facts = fit(C45(), credit).facts()
    assert (facts["leaves"], facts["size"]) == (103, 140)
    assert held_out(C45(), credit).correct == 705


def test_plain_gain_prefers_the_column_with_more_labels():
    table = make_table(
        "y",
        many=[f"m{row // 4}" for row in range(40)],
        few=["a"] * 19 + ["b"] * 21,
        noise=["p", "q"] * 20,
        y=["no"] * 20 + ["yes"] * 20,
    )
    assert fit(C45(), table).facts()["root"] == "few"
    assert fit(C45(criterion="gain"), table).facts()["root"] == "many"


def test_a_costly_column_gives_way():
    iris = sample("iris")
    assert fit(C45(), iris).facts()["root"] == "petalwidth"
    assert fit(C45(costs=("petalwidth=5",)), iris).facts()["root"] == "petallength"
    for costs in (("petalwidth",), ("petalwidth=0",), ("stem=2",)):
        with pytest.raises(Problem, match="cost"):
            C45(costs=costs).check(iris)


def test_one_split_can_make_several_intervals():
    table = make_table("y", x=np.arange(90.0), y=["a"] * 30 + ["b"] * 30 + ["a"] * 30)
    assert fit(C45(intervals=5), table).facts()["tree"].splitlines() == [
        "x <= 29: a (30.0)",
        "29 < x <= 59: b (30.0)",
        "x > 59: a (30.0)",
    ]


def test_a_weight_of_two_counts_as_two_rows():
    vote = sample("vote")
    weights = np.arange(vote.rows) % 3.0
    weighted = type(vote)(vote.columns, weights, vote.ids, vote.target)
    repeated = vote.take(np.repeat(np.arange(vote.rows), weights.astype(int)))
    assert fit(C45(), weighted).facts()["tree"] == fit(C45(), repeated).facts()["tree"]


def test_a_column_in_tiny_units_can_still_be_cut():
    table = make_table("y", x=np.arange(20) * 1e-9, y=["a"] * 10 + ["b"] * 10)
    assert fit(C45(), table).facts()["tree"].startswith("x <= 9e-09: a (10.0)")


def test_a_few_heavy_rows_are_too_few_to_cut():
    """At 400 the least side is 20, and WEKA asks for that many rows on each side too."""
    cells = {"x": np.arange(20.0), "y": ["a"] * 10 + ["b"] * 10}
    assert fit(C45(), make_table("y", **cells)).facts()["leaves"] == 2
    assert fit(C45(), make_table("y", np.full(20, 20.0), **cells)).facts()["leaves"] == 1
