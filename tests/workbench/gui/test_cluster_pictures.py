"""Drags and clicks in the pictures of the clusterers, PCA and t-SNE."""

import numpy as np
import pytest

from algorithms.report.chart import Handle


def run(namu, sample, tab, kind, **settings):
    namu.open(f"sample:{sample}")
    namu.go(tab)
    namu.run(kind, **settings)
    return namu.tab.pane.report.charts


def model(namu):
    return namu.tab.run.fitted.model


def handle(chart):
    return next(layer for layer in chart.drawing.chart.layers if isinstance(layer, Handle))


def test_choosing_k_takes_three_clicks(namu):
    namu.open("sample:faithful")
    namu.go("cluster")
    namu.press("Run")
    curve = namu.tab.pane.report.charts[1]
    suggested = curve.drawing.chart.layers[-1]
    namu.click_chart(curve, suggested.x[0], suggested.y[0])
    assert model(namu).count == 2
    namu.click_cell(namu.grids()[0], 0, 1)
    assert len(namu.context.selection) == model(namu).sizes[1]


def test_dragging_a_centre_runs_from_there(namu):
    scatter, _ = run(namu, "faithful", "cluster", "k-means", k=2)
    centre = handle(scatter)
    namu.drag(scatter, (centre.x, centre.y), (3.2, 72), (3.0, 85))
    start = model(namu).encoder.decode(model(namu).trail[0])
    assert model(namu).placed and start[0] == pytest.approx([3.0, 85], rel=0.02)


def test_centres_are_placed_and_then_run(namu):
    run(namu, "faithful", "cluster", "k-means", k=2)
    (scatter,) = namu.view("place").charts
    centre = handle(scatter)
    namu.drag(scatter, (centre.x, centre.y), (3.2, 72), (3.0, 85))
    assert not model(namu).placed
    namu.press("Run from these centres")
    assert model(namu).encoder.decode(model(namu).trail[0])[0] == pytest.approx([3.0, 85], rel=0.02)


def test_dragging_the_radius_reruns_dbscan(namu):
    _, plot = run(namu, "moons", "cluster", "dbscan")
    assert model(namu).count == 2
    namu.drag(plot, (30, handle(plot).y), (30, 0.15), (30, 0.1))
    assert model(namu).radius == pytest.approx(0.1, abs=0.005) and model(namu).count > 2


def test_a_click_on_bic_reruns_em(namu):
    _, curve = run(namu, "faithful", "cluster", "em")
    namu.click_chart(curve, 3, curve.drawing.chart.layers[1].y[2])
    assert model(namu).count == 3


def test_the_dendrogram_selects_and_cuts(namu):
    _, tree = run(namu, "iris", "cluster", "hierarchical")
    heights = model(namu).heights
    namu.click_chart(tree, 0, heights[-2:].mean())
    assert len(namu.context.selection) == model(namu).sizes[0]
    namu.drag(tree, (5, handle(tree).y), (5, heights[-2]), (5, heights[-2:].mean()))
    assert model(namu).count == 2


def test_a_cell_of_clusters_against_classes_selects_its_rows(namu):
    run(namu, "iris", "cluster", "hierarchical")
    namu.view("classes")
    namu.click_cell(namu.grids()[0], 0, model(namu).assignments[0])
    assert len(namu.context.selection) == np.sum(
        model(namu).assignments[:50] == model(namu).assignments[0]
    )


def test_dragging_the_cut_off_keeps_other_components(namu):
    _, scree = run(namu, "wine", "reduce", "pca")
    namu.drag(scree, (handle(scree).x, 30), (6, 30), (3.5, 30))
    assert model(namu).kept == 3


def test_a_perplexity_is_chosen_from_those_side_by_side(namu):
    run(namu, "blobs", "reduce", "t-sne", iterations=30)
    assert len(namu.view("perplexities").charts) == 3
    namu.press("Run with 5")
    assert model(namu).perplexity == 5
