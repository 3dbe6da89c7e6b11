import numpy as np
import pytest

from algorithms.methods.trees.c45 import C45
from algorithms.methods.trees.c50.method import C50
from algorithms.methods.trees.cart.method import CART
from algorithms.methods.trees.chaid.method import CHAID
from algorithms.methods.trees.forest.method import RandomForest
from algorithms.methods.trees.id3 import ID3
from algorithms.methods.trees.manual import ManualTree
from algorithms.report.blocks import Offer
from algorithms.report.chart import Handle
from algorithms.report.hierarchy import Hierarchy
from tests.algorithms.methods.trees.growing import (
    correct,
    grid,
    mixed_table,
    picture,
    sample,
    words,
)
from tests.algorithms.walking import blocks, fit, layers, replay, view
from tests.support import make_table

METHODS = [
    C45(),
    C45(binary_splits=True, intervals=3, costs=("x=2",)),
    C50(trials=2, rules=True, winnow=True),
    CART(),
    CART(criterion="entropy", complexity=0.02),
    CHAID(min_leaf=5),
    CHAID(exhaustive=True),
    RandomForest(trees=2, min_leaf=4),
]


def test_the_root_of_weather_reads_as_in_the_textbook():
    table = sample("weather.nominal")
    model = fit(ID3(), table)
    facts = model.facts()
    assert (facts["root"], facts["leaves"], facts["size"]) == ("outlook", 5, 8)
    report = model.views(table)[0].explain()
    assert "entropy = −9/14 log₂ (9/14) − 5/14 log₂ (5/14) = 0.940" in words(report)
    assert "0.971 × 5/14 + 0 × 4/14 + 0.971 × 5/14 = 0.694" in words(report)
    assert "gain = 0.9403 − 0.6935 = 0.247" in words(report)
    ranking = grid(report, "Candidates")
    assert ranking.rows == ["outlook", "humidity", "windy", "temperature"]
    gains = [row[0] for row in ranking.cells]
    assert gains == pytest.approx([0.24675, 0.15184, 0.04813, 0.02922], abs=1e-5)
    assert grid(report, "Branches").cells[0][:2] == [2, 3]


def test_id3_offers_to_discretise():
    table = sample("weather.numeric")
    (objection,) = ID3().objections(table)
    assert "discretise temperature, humidity" in str(objection.reason)
    assert not ID3().objections(fit(objection.mend, table).apply(table))


def test_id3_learns_exclusive_or():
    table = make_table("y", a=list("ppqq"), b=list("pqpq"), y=list("nyyn"))
    assert correct(fit(ID3(), table), table) == 4


def test_dragging_a_threshold_reworks_the_arithmetic():
    table = sample("weather.numeric")
    ranking = grid(picture(fit(C45(), table), table).on_node(0).explain, "Candidates")
    row = next(place for place, name in enumerate(ranking.rows) if name.startswith("temperature"))
    (handle,) = layers(ranking.on_cell(row, 0).explain, Handle)
    report = handle.on_drop(71.2, 0.0).explain
    assert "temperature ≤ 71.5" in words(report) and "gain = 0.94029 − 0.93895" in words(report)
    assert [row[:2] for row in grid(report, "Branches").cells] == [[4, 2], [5, 3]]


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.kind)
@pytest.mark.parametrize("gaps", [0.0, 0.1])
def test_every_node_explains_itself_and_knows_its_rows(method, gaps):
    table = mixed_table(120, 3, gaps)
    model = fit(method, table)
    options = [{}, {"unpruned": True}] if len(model.members[0].log) else [{}]
    for tree in (picture(model, table, **chosen) for chosen in options):
        for node in range(len(tree.weights)):
            reply = tree.on_node(node)
            assert "{n" not in words(reply.explain) and "= ?" not in words(reply.explain)
            assert str(tree.label(node)) and len(reply.rows) >= (tree.weights[node] > 0)
            assert all(node in tree.path(row) for row in reply.rows[:2])
        assert not tree.path(-5)
    assert words(model.explain_row(table.take(slice(0, 1)), table))


@pytest.mark.parametrize("method", [C45(prune=False), CART(complexity=0), RandomForest(trees=1)])
def test_the_worked_gain_is_the_growers_and_the_winner_leads(method):
    table = mixed_table(150, 5, 0.1)
    tree = picture(fit(method, table), table)
    for node in np.flatnonzero(tree.child_count):
        report = tree.on_node(node).explain
        ranking = grid(report, "Candidates")
        standing = [
            row[-1] for row, out in zip(ranking.cells, ranking.faded, strict=True) if not out[0]
        ]
        assert ranking.rows[0].startswith(tree.label(node))
        assert standing[0] == pytest.approx(max(standing), abs=2e-6)
        worked = next(line for line in words(report).splitlines() if line.startswith("gain ="))
        assert float(worked.rpartition("= ")[2]) == pytest.approx(ranking.cells[0][0], abs=6e-4)


def test_a_pruned_branch_says_why_it_went():
    table = sample("credit-g")
    model = fit(C45(), table)
    whole, steps = picture(model, table, unpruned=True), replay(C45(), table)
    assert len(whole.weights) == 466 and 0 < whole.faded.sum() <= 466 - 140
    tree = picture(model, table)
    reasons = [words(tree.on_node(node).explain) for node in range(140)]
    reasons += [words(whole.on_node(n).explain) for n in np.flatnonzero(whole.child_count)[:45]]
    for phrase in ("is pruned", "gives way", "stays", "No training row", "same target"):
        assert any(phrase in reason for reason in reasons), phrase
    assert len(blocks(steps[-1].explain(), Hierarchy)[0].weights) == 140


def test_the_replay_grows_the_tree_split_by_split():
    steps = replay(ID3(), sample("weather.nominal"))
    sizes = [len(blocks(step.explain(), Hierarchy)[0].weights) for step in steps]
    assert sizes == [1, 1, 4, 4, 4, 6, 6, 6, 8, 8]
    assert len(list(steps[0].inside())) == 4


def test_chaid_replays_each_merge():
    steps = replay(CHAID(), sample("iris"))
    said = [words(step.explain()) for step in steps]
    assert sum("so they merge" in sentence for sentence in said) >= 5


def test_rules_cover_each_row_once():
    table = sample("iris")
    rules = grid(view(fit(C45(), table), table, "rules"), "Rules")
    assert rules.cells[0] == ["petalwidth <= 0.6", "Iris-setosa", 50, pytest.approx(1 / 3), 1, 3]
    assert rules.cells[1][0] == "0.6 < petalwidth <= 1.7  &  petallength <= 4.9"
    rows = np.concatenate([rules.on_cell(rule, 0).rows for rule in range(5)])
    assert sorted(rows) == table.ids.tolist()


def test_a_tree_is_grown_and_cut_back_by_clicks():
    table, method = sample("weather.nominal"), ManualTree()

    def explained(node):
        return picture(fit(method, table), table).on_node(node).explain

    for node in (0, 1, 3):
        method = method.changed(**grid(explained(node), "Candidates").on_cell(0, 0).settings)
    assert fit(method, table).facts()["tree"] == fit(ID3(), table).facts()["tree"]
    assert "100.0%" in words(explained(0))
    (remove,) = blocks(explained(1), Offer)
    method = method.changed(**remove.on_press().settings)
    assert fit(method, table).size() == 6


def test_a_threshold_can_be_chosen_by_hand():
    table = sample("iris")
    (handle,) = layers(picture(fit(ManualTree(), table), table).on_node(0).explain, Handle)
    (split,) = blocks(handle.on_drop(4.72, 0.0).explain, Offer)
    model = fit(ManualTree(**split.on_press().settings), table)
    assert model.facts()["tree"].startswith("petallength <= 4.75")
