import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy

from algorithms.core.table import Table
from algorithms.core.text import Problem
from algorithms.evaluation.views.clusters import adjusted_rand
from algorithms.methods.cluster.hierarchical.method import MAX_ROWS, Hierarchical
from algorithms.report.chart import Chart, Handle
from tests.algorithms.walking import blocks, fit, layers, replay, view
from tests.support import make_table, matrix_table, sample_table

LINKAGES = ["ward", "average", "complete", "single"]


@given(st.integers(0, 999), st.integers(2, 120), st.sampled_from(LINKAGES))
def test_merges_equal_scipys(seed, rows, linkage):
    x = np.random.default_rng(seed).normal(size=(rows, 3))
    model = fit(Hierarchical(linkage=linkage, scale="none"), matrix_table(x))
    peer = hierarchy.linkage(x, linkage)
    assert np.array_equal(model.pairs, peer[:, :2]) and np.allclose(model.heights, peer[:, 2])


@pytest.mark.parametrize("linkage", LINKAGES)
def test_iris_with_its_ties_cuts_as_in_scipy(linkage):
    table = sample_table("iris")
    model = fit(Hierarchical(linkage=linkage, scale="none"), table)
    peer = hierarchy.linkage(model.points, linkage)
    assert np.allclose(model.heights, peer[:, 2])
    assert adjusted_rand(model.assignments, hierarchy.fcluster(peer, 3, "maxclust")) == 1
    assert np.array_equal(model.assign(table), model.assignments)


@pytest.mark.parametrize("linkage", LINKAGES)
def test_a_weight_counts_as_copies(linkage):
    x, weights = np.random.default_rng(0).normal(size=(30, 2)), np.arange(30) % 3 + 1
    table = Table.of(matrix_table(x).columns, weights=weights)
    peer = hierarchy.linkage(np.repeat(x, weights, axis=0), linkage)
    assert np.allclose(
        fit(Hierarchical(linkage=linkage, scale="none"), table).heights, peer[-29:, 2]
    )


def test_duplicates_are_never_cut_apart():
    model = fit(Hierarchical(k=4), make_table(x=[1, 1, 5, 5, 1]))
    assert sorted(model.sizes) == [2, 3] and "only 2 clusters" in str(model.notices[-1])


def test_too_many_rows_are_refused_at_once():
    with pytest.raises(Problem, match="Sample the rows"):
        next(Hierarchical().fit(matrix_table(np.zeros((MAX_ROWS + 1, 1)))))


def test_the_cut_can_be_dragged_and_a_branch_clicked():
    table = make_table(x=[0, 1, 10, 13, 40])
    report = view(
        fit(Hierarchical(k=2, linkage="single", scale="none"), table), table, "dendrogram"
    )
    handle, chart = layers(report, Handle)[0], blocks(report, Chart)[0]
    assert handle.y == (9 + 27) / 2
    assert [handle.on_drop(0, y).settings["k"] for y in (99, 20, 5, 2, -1)] == [1, 2, 3, 4, 5]
    place = chart.x.ticks.index("3")
    assert [chart.on_click(place, y).rows.tolist() for y in (1, 3, 9)] == [
        [3],
        [3, 4],
        [1, 2, 3, 4],
    ]


def test_wards_formula_gives_the_height_of_the_merge():
    formula = replay(Hierarchical(scale="none"), make_table(x=[0, 2, 10]))[1].explain()[1]
    gap, height = formula.parts[-3], formula.parts[-1]
    assert (gap, height) == pytest.approx((9, np.sqrt(2 * 2 * 1 / 3) * 9))
