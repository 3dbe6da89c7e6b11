"""Every distance in every method that offers it, beside SciPy and scikit-learn."""

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial import distance as scipy
from sklearn import cluster

from algorithms.core.table import Table
from algorithms.core.text import Problem
from algorithms.methods.cluster.dbscan.method import Dbscan
from algorithms.methods.cluster.hierarchical.method import Hierarchical
from algorithms.methods.cluster.optics.method import Optics
from algorithms.methods.neighbors.method import NearestNeighbours
from algorithms.report.blocks import Grid
from algorithms.report.chart import Chart
from algorithms.report.formula import Formula
from tests.algorithms.walking import AWKWARD, blocks, fit, replay, view, walk
from tests.support import column, make_table, matrix_table
from workbench.render.text import as_text

CHOICES = {
    "euclidean": ({}, {"metric": "euclidean"}),
    "manhattan": ({}, {"metric": "cityblock"}),
    "chebyshev": ({}, {"metric": "chebyshev"}),
    "minkowski": ({"p": 2.5}, {"metric": "minkowski", "p": 2.5}),
    "cosine": ({}, {"metric": "cosine"}),
    "mahalanobis": ({}, {"metric": "mahalanobis"}),
}
each_distance = pytest.mark.parametrize("name", CHOICES)


def settings(name):
    return {"distance": name, "scale": "none", **CHOICES[name][0]}


def correlated(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=(rows, columns)) @ random.normal(size=(columns, columns)) + 1


def scipys(name, x):
    return scipy.squareform(scipy.pdist(x, **CHOICES[name][1]))


@each_distance
@pytest.mark.parametrize("linkage", ["single", "average", "complete"])
def test_merges_equal_scipys(name, linkage):
    x = correlated(80, 4)
    model = fit(Hierarchical(linkage=linkage, **settings(name)), matrix_table(x))
    peer = hierarchy.linkage(scipy.pdist(x, **CHOICES[name][1]), linkage)
    assert np.array_equal(model.pairs, peer[:, :2]) and np.allclose(model.heights, peer[:, 2])
    assert np.array_equal(model.assign(matrix_table(x)), model.assignments)


@each_distance
@pytest.mark.parametrize("columns", [3, 9])
def test_dbscan_equals_scikit_learn_on_scipys_distances(name, columns):
    x = correlated(700, columns)
    model, distances = fit(Dbscan(**settings(name)), matrix_table(x)), scipys(name, x)
    assert np.allclose(model.k_distances, np.sort(np.sort(distances)[:, 4]))
    eps = float(np.mean(model.k_distances[350:352])) * 1.0001
    model = fit(Dbscan(eps=eps, **settings(name)), matrix_table(x))
    assert np.array_equal(
        model.assignments, cluster.DBSCAN(eps, metric="precomputed").fit_predict(distances)
    )
    assert np.array_equal(model.assign(matrix_table(x)), model.assignments)


@each_distance
@pytest.mark.parametrize("rows", [60, 2100])
def test_neighbours_are_scipys(name, rows):
    x, queries, y = correlated(rows, 8), correlated(220, 8, 1), np.arange(rows) * 1.0
    method = NearestNeighbours(weighting="distance", **settings(name))
    extra = {"VI": np.linalg.inv(np.cov(x.T))} if name == "mahalanobis" else {}
    distances = scipy.cdist(queries, x, **CHOICES[name][1], **extra)
    nearest = np.argsort(distances)[:, :3]
    votes = 1 / (np.take_along_axis(distances, nearest, 1) + 0.001)
    predicted = fit(method, matrix_table(x, y)).predict(matrix_table(queries))
    assert np.allclose(predicted[:, 0], np.average(y[nearest], 1, votes))


@each_distance
@pytest.mark.parametrize("method", [NearestNeighbours, Hierarchical, Dbscan, Optics])
def test_the_matrix_and_its_arithmetic_are_scipys(name, method):
    x = correlated(12, 3)
    table = matrix_table(x, np.arange(12) % 2)
    model, expected = fit(method(**settings(name)), table), scipys(name, x)
    (grid,) = view(model, table, "distances")
    assert np.allclose(grid.cells, expected)
    assert blocks(grid.on_cell(2, 7).explain, Formula)[-1].parts[-1] == pytest.approx(
        expected[2, 7]
    )
    assert np.allclose(view(model, table, "distances", rows="9, 4")[0].cells[0, 1], expected[8, 3])
    with pytest.raises(Problem, match="no training row 99"):
        view(model, table, "distances", rows="99")


@pytest.mark.parametrize("name", list(CHOICES)[1:])
@pytest.mark.parametrize("table", ["two rows", "one column", "labels only", "gaps", "duplicates"])
@pytest.mark.filterwarnings("error")
def test_every_distance_copes_with_awkward_tables(name, table):
    for method in (Hierarchical(k=2), Dbscan(min_points=2)):
        assert walk(method.changed(distance=name), AWKWARD[table]).count >= 0


@pytest.mark.parametrize(
    ("name", "expected"), [("euclidean", 10), ("manhattan", 4), ("chebyshev", 3)]
)
def test_two_labels_are_one_apart(name, expected):
    model = fit(Hierarchical(k=1, **settings(name)), make_table(c=["a", "b"], x=[0, 3]))
    assert model.heights[0] == pytest.approx(expected ** (0.5 if name == "euclidean" else 1))


def test_wards_linkage_gives_way_where_it_has_no_meaning():
    table = matrix_table(correlated(20, 2))
    model = fit(Hierarchical(distance="manhattan"), table)
    average = fit(Hierarchical(distance="manhattan", linkage="average"), table)
    assert np.array_equal(model.heights, average.heights) and "average" in str(model.notices[-1])


@pytest.mark.parametrize("columns", [2, 8])
def test_dbscan_on_many_labels_equals_scikit_learn_on_indicators(columns):
    random = np.random.default_rng(1)
    towns = column("town", [f"t{code}" for code in random.zipf(1.3, 900) % 300])
    table = Table.of([towns, *matrix_table(random.normal(size=(900, columns))).columns])
    for eps in (0.9, 1.05, 2.0):
        model = fit(Dbscan(eps=eps), table)
        peer = cluster.DBSCAN(eps).fit_predict(model.encoder.encode(table))
        assert np.array_equal(model.assignments, peer)


@pytest.mark.parametrize("linkage", ["ward", "average", "complete", "single"])
def test_the_matrix_shrinks_under_the_rows_names(linkage):
    points = make_table(x=[1, 2, 4, 4, 5], y=[4, 1, 6, 3, 1])
    table = points.put(column("name", list("ABCDE")).changed(aside=True, identifies="name"))
    method = Hierarchical(linkage=linkage, scale="none")
    reports = [step.explain() for step in replay(method, table)[:4]]
    assert "Rows D and E" in as_text(reports[0]) and "2.236" in as_text(reports[0][1:2])
    grids = [blocks(report, Grid)[0] for report in reports]
    assert [len(grid.rows) for grid in grids] == [5, 4, 3, 2]
    assert list(grids[1].rows) == ["A", "B", "C", "D, E"]
    model = fit(method, table)
    assert np.allclose([grid.cells[grid.strong][0] for grid in grids], model.heights)
    assert sorted(blocks(view(model, table, "dendrogram"), Chart)[0].x.ticks) == list("ABCDE")
    assert view(model, table, "distances", rows="E, D")[0].rows == ["E", "D"]
