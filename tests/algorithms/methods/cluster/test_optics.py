import numpy as np
import pytest
from sklearn import cluster

from algorithms.core.table import Table
from algorithms.core.text import Problem
from algorithms.evaluation.views.clusters import adjusted_rand
from algorithms.methods.cluster.optics.method import MAX_ROWS, Optics
from algorithms.report.chart import Chart, Handle
from tests.algorithms.walking import blocks, fit, layers, view
from tests.support import make_table, matrix_table, sample_table


@pytest.mark.parametrize("seed", range(8))
def test_order_reachability_and_both_extractions_equal_scikit_learns(seed):
    random = np.random.default_rng(seed)
    groups = random.integers(0, 3, (150 + 20 * seed, 1))
    x = random.normal(size=(len(groups), 2 + seed % 2)) * (1 + groups) + 9 * groups
    needed, xi, table = 2 + 2 * seed, (0.02, 0.05, 0.2)[seed % 3], matrix_table(x)
    method = Optics(min_points=needed, scale="none", xi=xi)
    model, peer = fit(method, table), cluster.OPTICS(min_samples=needed, xi=xi).fit(x)
    assert np.array_equal(model.order, peer.ordering_)
    assert np.array_equal(model.source, peer.predecessor_)
    assert np.allclose(model.reachability, peer.reachability_)
    assert np.allclose(model.core, peer.core_distances_)
    cut = cluster.cluster_optics_dbscan(
        reachability=peer.reachability_,
        core_distances=peer.core_distances_,
        ordering=peer.ordering_,
        eps=model.radius,
    )
    assert np.array_equal(model.assignments, cut)
    slopes = fit(method.changed(extraction="xi"), table)
    assert np.array_equal(slopes.assignments, peer.labels_)
    assert np.array_equal(slopes.assign(table), peer.labels_)


def test_a_weight_counts_as_copies():
    x, weights = np.random.default_rng(0).normal(size=(40, 2)), np.arange(40) % 3 + 1
    model = fit(Optics(scale="none"), Table.of(matrix_table(x).columns, weights=weights))
    peer = cluster.OPTICS().fit(np.repeat(x, weights, axis=0))
    assert np.allclose(np.repeat(model.core, weights), peer.core_distances_)


@pytest.mark.parametrize("name", ["blobs", "moons", "rings"])
def test_the_automatic_cut_finds_the_shapes(name):
    table = sample_table(name)
    assert adjusted_rand(fit(Optics(), table).assignments, table.y.codes) > 0.85


def test_the_cut_can_be_dragged_a_bar_clicked_and_a_far_row_is_noise():
    table = make_table(x=[0, 1, 2, 10, 11, 13])
    model = fit(Optics(min_points=2, eps=3.0, scale="none"), table)
    report = view(model, table, "reachability")
    assert layers(report, Handle)[0].on_drop(0, 1.5).settings == {"extraction": "cut", "eps": 1.5}
    reply = blocks(report, Chart)[0].on_click(3, 0)
    assert (reply.rows.tolist(), reply.explain[1].parts[-1]) == ([4], 8)
    assert model.assign(make_table(x=[3, 6, 15])).tolist() == [0, -1, 1]


def test_too_many_rows_are_refused_at_once():
    with pytest.raises(Problem, match="Sample the rows"):
        next(Optics().fit(matrix_table(np.zeros((MAX_ROWS + 1, 1)))))
