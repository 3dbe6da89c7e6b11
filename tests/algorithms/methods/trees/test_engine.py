import numpy as np
import pytest

from algorithms.core.text import Problem
from algorithms.methods.trees.c45 import C45
from algorithms.methods.trees.c50.method import C50
from algorithms.methods.trees.cart.method import CART
from algorithms.methods.trees.chaid.method import CHAID
from algorithms.methods.trees.engine import grow, pessimistic, tree
from algorithms.methods.trees.engine.splits import COLUMN, HEADER, KEYS, OTHER
from algorithms.methods.trees.forest.method import RandomForest
from algorithms.methods.trees.id3 import ID3
from tests.algorithms.methods.trees.growing import correct, grid, mixed_table, picture, sample
from tests.algorithms.walking import fit, replay, view
from tests.support import make_table


@pytest.mark.parametrize("gaps", [0.0, 0.15])
@pytest.mark.parametrize("method", [C45(), C50(), CART(complexity=0), RandomForest(trees=1)])
def test_large_and_small_nodes_give_the_same_tree(method, gaps, monkeypatch):
    table = mixed_table(500, 7, gaps)
    whole = fit(method, table)
    monkeypatch.setattr(grow, "_SMALL_CELLS", 150)
    monkeypatch.setattr(grow, "_BATCH_CELLS", 400)
    monkeypatch.setattr(tree, "ROWS_A_CALL", 40)
    monkeypatch.setattr(pessimistic, "ROWS_A_CALL", 120)
    pieced = fit(method, table)
    assert pieced.words().text() == whole.words().text()
    assert pieced.predict(table) == pytest.approx(whole.predict(table))


@pytest.mark.parametrize("seed", range(4))
def test_raising_by_the_moved_rows_alone_agrees_with_moving_all(seed, monkeypatch):
    table = mixed_table(1500, seed)
    quick = fit(C45(), table).members[0].log
    monkeypatch.setattr(pessimistic, "_COUNTS_AT_MOST", 0)
    plain = fit(C45(), table).members[0].log
    assert quick.sources.tolist() == plain.sources.tolist()
    assert quick.figures == pytest.approx(plain.figures)


@pytest.mark.parametrize("method", [C45(), CART(complexity=0), CHAID()])
def test_a_nodes_weight_is_that_of_its_children(method):
    fitted = fit(method, mixed_table(400, 2, 0.2)).members[0].tree
    below = np.bincount(fitted.parents[1:], fitted.weight[1:], fitted.size)
    assert below[fitted.inner] == pytest.approx(fitted.weight[fitted.inner])


def test_a_tree_a_thousand_levels_deep_works_everywhere():
    table, method = make_table("y", x=np.arange(1100.0), y=["a", "b"] * 550), CART(complexity=0)
    model = fit(method, table)
    assert model.facts()["depth"] == 1099 and correct(model, table) == 1100
    assert len(grid(view(model, table, "rules"), "Rules").cells) == 1100
    deep = picture(model, table)
    assert len(deep.on_node(2198).rows) == 1 and len(deep.path(1100)) == 1100
    steps = replay(method, table)
    assert len(steps) < 150 and steps[-2].explain() and next(steps[-2].inside()).explain()


@pytest.mark.parametrize(
    "method", [ID3(), C45(), C50(), CART(complexity=0.01), CHAID(), RandomForest(trees=3)]
)
def test_five_thousand_labels_and_idle_columns_give_a_sensible_tree(method):
    codes = np.arange(20_000) % 5000
    table = make_table(
        "y",
        label=[f"k{code}" for code in codes],
        constant=np.ones(len(codes)),
        empty=[None] * len(codes),
        y=["lone"] + [f"y{code % 2}" for code in codes[1:]],
    )
    model = fit(method, table)
    assert correct(model, table) > 0.95 * table.rows
    said = " ".join(map(str, model.notices))
    assert all(word in said for word in ("constant, empty", "many labels", "lone"))
    assert model.views(table)[0].explain()
    unseen = table.take(slice(0, 1)).put(table["label"].changed(values=[np.nan]))
    assert model.predict(unseen).sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("field", "place", "value"),
    [
        ("first_child", 2, 0),
        ("child_count", 0, 99),
        ("test_start", 1, 10**6),
        ("tests", COLUMN, 4),
        ("tests", KEYS, 1e18),
        ("tests", OTHER, 2),
        ("tests", HEADER + 1, np.nan),
        ("classes", 0, 3),
        ("class_start", 1, -1),
    ],
)
def test_a_damaged_tree_is_refused(field, place, value):
    fitted = fit(C45(), sample("iris")).members[0].tree
    damaged = getattr(fitted, field).copy()
    damaged[place] = value
    with pytest.raises(Problem):
        fitted.changed(**{field: damaged})
