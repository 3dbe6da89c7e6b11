"""What all clusterers share: summaries, silhouettes, and patience with awkward tables."""

import numpy as np
import pytest
from sklearn import metrics

from algorithms.core.table import Table
from algorithms.core.text import Problem
from algorithms.evaluation.views.clusters import adjusted_rand
from algorithms.methods.cluster.dbscan.method import Dbscan
from algorithms.methods.cluster.em.method import Em
from algorithms.methods.cluster.hierarchical.method import Hierarchical
from algorithms.methods.cluster.kmeans.method import KMeans
from algorithms.methods.cluster.optics.method import Optics
from algorithms.methods.cluster.som.method import SelfOrganisingMap
from algorithms.report.blocks import Grid
from algorithms.report.chart import Bars
from tests.algorithms.walking import AWKWARD, blocks, fit, layers, view, walk
from tests.support import make_table, sample_table

each_method = pytest.mark.parametrize(
    "method",
    [
        KMeans(k=2, restarts=2),
        Dbscan(min_points=2),
        Em(k=2, restarts=2),
        Hierarchical(k=2),
        KMeans(k=2, method="weka"),
        Optics(min_points=2),
        SelfOrganisingMap(width=2, height=1, rounds=5),
    ],
    ids=lambda method: method.kind,
)


@each_method
@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.filterwarnings("error")
def test_every_picture_copes_with_awkward_tables(method, name):
    table = AWKWARD[name]
    assert np.array_equal(walk(method, table).assignments.shape, (table.rows,))


@each_method
@pytest.mark.parametrize("scale", ["none", "standard", "range"])
def test_values_near_1e12_that_differ_by_1(method, scale):
    near = np.array([0, 1, 2, 3, 20, 21, 22, 23.0])
    model = fit(method.changed(scale=scale), make_table(x=1e12 + near))
    assert adjusted_rand(model.assignments, (near > 10).astype(int)) == 1


@each_method
def test_rows_of_no_weight_are_placed_but_change_nothing(method):
    table = make_table(weights=np.array([1, 1, 0, 1, 1, 0]), x=[0, 1, 0.5, 10, 11, 1e6])
    labels = fit(method, table).assignments
    assert labels[0] == labels[1] == labels[2] != labels[3] == labels[4]


@each_method
def test_hopeless_tables_get_a_message(method):
    with pytest.raises(Problem, match="constant or empty"):
        fit(method, make_table(x=[1, 1], y=[None, None]))
    with pytest.raises(Problem, match="weight"):
        fit(method, make_table(weights=np.zeros(2), x=[1, 2]))
    if getattr(method, "method", None) != "weka":  # which always scales
        with pytest.raises(Problem, match="Choose a scaling"):
            fit(method.changed(scale="none"), make_table(x=[1e-200, 3e-200]))


def test_the_target_is_no_input():
    table = sample_table("iris")
    assert fit(KMeans(), table).sse == fit(KMeans(), Table.of(table.inputs)).sse


def test_silhouettes_equal_scikit_learns():
    table = sample_table("iris")
    model = fit(KMeans(k=4), table)
    peer = metrics.silhouette_samples(model.encoder.encode(table), model.assignments)
    bars = layers(view(model, table, "silhouette"), Bars)[0]
    assert np.allclose(np.sort(bars.heights), np.sort(peer))


def test_clusters_against_classes_and_their_cells():
    table = sample_table("iris")
    model = fit(Dbscan(), table)
    grid, formula, _ = view(model, table, "classes")
    assert formula.parts[-1] == pytest.approx(
        metrics.adjusted_rand_score(table.y.codes, model.assignments)
    )
    assert str(grid.columns[-1]) == "Noise" and grid.cells.sum() == 150
    noisy = table.ids[(table.y.codes == 2) & (model.assignments < 0)]
    assert np.array_equal(grid.on_cell(2, model.count).rows, noisy) and len(noisy)


def test_profiles_are_in_original_units_and_skip_missing_cells():
    table = make_table(x=[1, 3, 100, 104, 102], y=[5, None, 9, 9, 9], c=["a", "a", "b", "b", "a"])
    model = fit(KMeans(k=2, scale="none", init="first"), table)
    (grid,) = blocks(view(model, table, "profiles"), Grid)
    assert np.allclose(grid.cells[:3], [[2, 3, 5], [2, 102, 62], [5, 9, 8]])
    assert [str(cell) for cell in grid.cells[3]] == ["a (100%)", "b (67%)", "a (60%)"]


def test_incorrectly_clustered_rows_follow_the_best_pairing():
    table = make_table("y", x=[0, 0, 0, 0, 0, 9, 9, 9], y=[*"aaabbaa", None])
    model = fit(KMeans(k=2, init="first"), table)
    grid, _, note = view(model, table, "classes")
    assert model.facts()["incorrect"] == 3 and "3 of 7 rows (42.86%)" in str(note)
    assert grid.strong.tolist() == [[False, True], [True, False]]
