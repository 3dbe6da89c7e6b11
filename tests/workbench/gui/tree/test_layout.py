"""Boxes and labels never overlap, and words stay inside them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.hierarchies import hierarchy_of, random_counts
from workbench.gui.tree.drawing import PAD, Drawing
from workbench.gui.tree.layout import PACKED_AT_MOST

WORDS = [
    "대출",
    "신용카드보유여부",
    "월평균소득(만원)",
    "서울특별시",
    "≤ 12.5",
    "{",
    "WWWWWWWW",
    "\n",
    "i",
]


def korean_tree(random, nodes):
    counts = random_counts(random, nodes)
    texts = [" ".join(random.choice(WORDS, random.integers(0, 12))) for _ in range(97)]
    return hierarchy_of(counts, lambda node: texts[node % 97], lambda node: texts[node * 7 % 97])


def assert_apart(layout):
    parts = np.vstack([layout.boxes, layout.labels, layout.tags])
    parts = parts[(parts[:, 2:] > 0).all(axis=1)]
    low, high = parts[:, :2] + 1e-6, parts[:, :2] + parts[:, 2:] - 1e-6
    assert (low >= 0).all() and (high <= layout.size).all()
    for place in range(len(parts)):
        meets = (low[place] < high[place + 1 :]) & (high[place] > low[place + 1 :])
        assert not meets.all(axis=1).any()


def assert_in_order(tree, layout):
    """Each level keeps its parents' order, so no branches cross."""
    across = layout.centres[:, int(layout.sideways)]
    for depth in range(1, tree.depths[layout.nodes].max() + 1):
        assert (np.diff(across[tree.depths[layout.nodes] == depth]) > 0).all()


@given(st.integers(0, 2**32), st.integers(1, 120), st.booleans(), st.floats(0, 0.4))
def test_nothing_overlaps_with_long_korean_labels(qapp, seed, nodes, sideways, folded):
    random = np.random.default_rng(seed)
    tree = korean_tree(random, nodes)
    drawing = Drawing(tree, sideways)
    drawing.folded &= random.random(len(tree.weights)) < folded
    drawing.arrange()

    assert_apart(drawing.layout)
    assert_in_order(tree, drawing.layout)
    assert_words_fit(drawing)


def assert_words_fit(drawing):
    layout = drawing.layout
    for place, node in enumerate(layout.nodes[:200].tolist()):
        words = drawing.words(node)
        for line in words.title:
            assert drawing.title_font.width(line) <= layout.boxes[place, 2] - 2 * PAD + 1e-6
        for line in words.branch:
            assert drawing.branch_font.width(line) <= layout.labels[place, 2]


@pytest.mark.parametrize("sideways", [False, True])
@pytest.mark.parametrize("nodes", [600, PACKED_AT_MOST + 100])
def test_nothing_overlaps_in_large_trees(qapp, nodes, sideways):
    tree = korean_tree(np.random.default_rng(nodes), nodes)
    drawing = Drawing(tree, sideways)
    drawing.fold_below(tree.depths.max() - (nodes < 1000))
    drawing.arrange()
    assert_apart(drawing.layout)
    assert_in_order(tree, drawing.layout)
    assert_words_fit(drawing)


def test_a_parent_is_centred_and_a_shallow_leaf_tucks_in(qapp):
    drawing = Drawing(hierarchy_of([2, 0, 4, 0, 0, 0, 0]))
    drawing.fold_below(9)
    drawing.arrange()
    x = drawing.layout.centres[:, 0]
    assert x[0] == pytest.approx((x[1] + x[2]) / 2)
    assert x[3] < x[1] < x[2]
