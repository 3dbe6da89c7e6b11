import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import cluster, neighbors

from algorithms.core.table import Table
from algorithms.evaluation.views.clusters import adjusted_rand
from algorithms.methods.cluster.dbscan import grid
from algorithms.methods.cluster.dbscan.method import Dbscan
from algorithms.report.chart import Chart, Handle, Points
from tests.algorithms.walking import blocks, fit, layers, replay, sentences, view
from tests.support import make_table, matrix_table, sample_table


@given(
    st.integers(0, 999), st.integers(5, 700), st.integers(1, 6), st.integers(1, 9), st.booleans()
)
def test_equals_scikit_learn_even_with_ties(seed, rows, columns, min_points, on_grid):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns)) * 9 / columns
    x, weights = x.round() if on_grid else x, random.integers(1, 2 + seed % 3, rows)
    table = Table.of(matrix_table(x).columns, weights=weights)
    model = fit(Dbscan(eps=1.0, min_points=min_points, scale="none"), table)
    peer = cluster.DBSCAN(1.0, min_samples=min_points, algorithm="kd_tree").fit(
        x, sample_weight=weights
    )
    assert np.array_equal(np.flatnonzero(model.core), peer.core_sample_indices_)
    assert np.array_equal(model.assignments, peer.labels_)
    assert np.array_equal(model.assign(table), peer.labels_)


def test_equals_scikit_learn_when_the_tree_is_rebuilt_on_the_way():
    x = np.random.default_rng(0).normal(size=(6000, 8))
    model = fit(Dbscan(eps=1.3, scale="none"), matrix_table(x))
    assert np.array_equal(model.assignments, cluster.DBSCAN(1.3, algorithm="brute").fit(x).labels_)


@pytest.mark.parametrize(
    ("seed", "eps", "gap"), [(1, 2.4, 0), (2, 2.4, 9), (3, 2.0, 5), (4, 3.0, 7)]
)
def test_equals_scikit_learn_when_long_queues_are_visited_at_once(seed, eps, gap):
    random = np.random.default_rng(seed)
    x = random.normal(size=(12_000, 12))
    x[:, 0] += gap * random.integers(0, 2, len(x))
    method, table = Dbscan(eps=eps, scale="none"), matrix_table(x)
    peer = cluster.DBSCAN(eps, algorithm="brute").fit(x)
    assert np.array_equal(fit(method, table).assignments, peer.labels_)


def test_k_distances_equal_scikit_learns():
    x = np.random.default_rng(0).normal(size=(900, 5))
    model = fit(Dbscan(min_points=7, scale="none"), matrix_table(x))
    distances, _ = neighbors.NearestNeighbors(n_neighbors=7).fit(x).kneighbors(x)
    assert np.allclose(model.k_distances, np.sort(distances[:, -1]))


@pytest.mark.parametrize("name", ["blobs", "moons", "rings", "spiral"])
def test_the_automatic_radius_finds_the_shapes(name):
    table = sample_table(name)
    model = fit(Dbscan(), table)
    assert model.count == len(table.y.labels)
    assert adjusted_rand(model.assignments, table.y.codes) > 0.9


def test_noise_becomes_border_when_a_core_reaches_it():
    table, method = make_table(x=[0, 1, 2, 2, 9]), Dbscan(eps=1.0, min_points=3, scale="none")
    model = fit(method, table)
    assert model.assignments.tolist() == [0, 0, 0, 0, -1]
    lines = sentences(replay(method, table))
    assert "Row 1 has too few neighbours, so it is noise" in lines[0]
    assert "Row 2 is a core in no cluster yet" in lines[1]
    assert any("Row 1 was taken for noise" in line for line in lines[2:])
    drawn = {p.style: p.ids.tolist() for p in layers(view(model, table, "clusters"), Points)[:3]}
    assert drawn == {"cross": [5], "hollow": [1], "dot": [2, 3, 4]}


def test_all_noise_says_what_to_do():
    model = fit(Dbscan(eps=1e-6), sample_table("moons"))
    assert (model.count, model.noise) == (0, 300)
    assert "Widen the radius" in str(model.notices[-1])


def test_duplicates_get_a_radius_that_keeps_distinct_rows_apart():
    assert fit(Dbscan(), make_table(x=[1, 2, 7] * 20)).sizes.tolist() == [20, 20, 20]


def test_memory_does_not_grow_with_the_radius():
    table, peaks = matrix_table(np.random.default_rng(0).random((20_000, 2))), []
    for eps in (0.1, 0.1, 100.0):
        tracemalloc.start()
        fit(Dbscan(eps=eps), table)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


def test_the_radius_is_drawn_in_original_units_and_can_be_dragged():
    table = sample_table("faithful")
    report = view(fit(Dbscan(eps=0.3), table), table, "clusters")
    deviations = [column.values.std() for column in table.inputs]
    assert np.allclose(blocks(report, Chart)[0].pointer_radius, 0.3 * np.array(deviations))
    drop = layers(report, Handle)[0].on_drop
    assert drop(0, 0.41234).settings == {"eps": 0.412}
    assert drop(0, -1).settings["eps"] > 0


@pytest.mark.parametrize("seed", range(12))
def test_the_grid_equals_scikit_learn_and_replays_to_the_same_end(seed, monkeypatch):
    monkeypatch.setattr(grid, "_FROM_ROWS", 0)
    random = np.random.default_rng(seed)
    x, weights = random.normal(size=(1500, 2)) * (4 + seed), random.integers(1, 3, 1500)
    x = x.round() if seed % 2 else x
    table = Table.of(matrix_table(x).columns, weights=weights)
    method = Dbscan(eps=1.0, min_points=2 + seed, scale="none")
    model = fit(method, table)
    peer = cluster.DBSCAN(1.0, min_samples=2 + seed).fit(x, sample_weight=weights)
    assert np.array_equal(np.flatnonzero(model.core), peer.core_sample_indices_)
    assert np.array_equal(model.assignments, peer.labels_)
    drawn = layers(replay(method, table)[-1].explain(), Points)
    (cores,) = [points for points in drawn if points.style == "dot"]
    assert np.array_equal(cores.groups, peer.labels_[cores.ids - 1])
