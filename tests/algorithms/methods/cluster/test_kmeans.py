import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import cluster

from algorithms.core.table import Table
from algorithms.core.text import Problem
from algorithms.methods.cluster.kmeans.method import KMeans
from algorithms.report.blocks import Grid, Offer
from algorithms.report.chart import Chart, Handle, Line, Points
from tests.algorithms.walking import blocks, fit, layers, replay, sentences, view, walk
from tests.support import (
    make_table,
    matrix_table,
    reference,
    reference_table,
    sample_table,
)
from workbench.render.text import as_text


def test_random_start_gives_wekas_iris_result():
    weka = reference("attributes.json")["kmeans"]
    model = fit(
        KMeans(init="random", seed=10, scale="range", restarts=1), reference_table("iris.arff")
    )
    facts = model.facts()
    assert (facts["sizes"].tolist(), facts["iterations"]) == (weka["sizes"], weka["iterations"])
    assert facts["sse"] == pytest.approx(weka["sse"])
    assert np.allclose(facts["centers"], weka["centres"])
    assert np.allclose(model.encoder.decode(model.trail[0]), weka["starting_centres"])


@given(st.integers(0, 999), st.integers(1, 12), st.integers(1, 9), st.sampled_from([2, 300]))
def test_equals_scikit_learn_from_the_same_start(seed, k, columns, rounds):
    random = np.random.default_rng(seed)
    x, weights = random.normal(size=(300, columns)), random.uniform(0.5, 3, 300)
    table = Table.of(matrix_table(x).columns, weights=weights)
    model = fit(KMeans(k=k, init="first", scale="none", max_iterations=rounds), table)
    peer = cluster.KMeans(k, init=x[:k], n_init=1, tol=0, max_iter=rounds).fit(
        x, sample_weight=weights
    )
    assert np.array_equal(model.assignments, peer.labels_)
    assert np.array_equal(model.assign(table), peer.labels_)
    assert np.allclose(model.facts()["centers"], peer.cluster_centers_)
    assert (model.sse, model.iterations) == (pytest.approx(peer.inertia_), peer.n_iter_)


@pytest.mark.parametrize("name", ["iris", "wine", "faithful"])
def test_defaults_are_as_good_as_scikit_learns(name):
    table = sample_table(name)
    model = fit(KMeans(), table)
    peer = cluster.KMeans(3, n_init=10, random_state=0).fit(model.encoder.encode(table))
    assert model.sse <= peer.inertia_ * (1 + 1e-9)


def test_an_emptied_cluster_takes_the_farthest_row():
    table = make_table(x=[0, 1, 2, 10])
    method = KMeans(k=2, scale="none", centres=((1.0,), (100.0,)))
    assert fit(method, table).assignments.tolist() == [0, 0, 0, 1]
    assert any("left with none (2)" in line for line in sentences(replay(method, table)))


@pytest.mark.parametrize("init", ["k-means++", "random", "first"])
def test_k_above_the_distinct_rows_is_lowered(init):
    model = fit(KMeans(k=5, init=init), make_table(x=[1, 1, 2, 2, 1, 2]))
    assert (model.count, model.sse) == (2, 0)
    assert "only 2 clusters" in str(model.notices[-1])


def test_two_different_labels_are_one_apart():
    model = fit(KMeans(k=1), make_table(colour=["red", "blue"]))
    assert model.sse == pytest.approx(2 * 0.5**2)
    assert np.allclose(model.facts()["centers"], [[0.5, 0.5]])


def test_centres_that_do_not_fit_are_ignored_with_a_notice():
    model = fit(KMeans(centres=((1.0, 2.0),) * 3), sample_table("iris"))
    assert not model.placed and "not used" in str(model.notices[-1])


def test_replay_assigns_then_moves_and_ends_on_the_error():
    table = make_table(x=[1, 2, 10, 12])
    steps = replay(KMeans(k=2, init="first", scale="none"), table)
    assert [str(step.explain()[2].title) for step in steps[1:3]] == [
        "Round 1: assign",
        "Round 1: move",
    ]
    assert [step.explain()[1].parts[-1] for step in steps[1::2]] == [164, 21, 2.5]
    assert sentences(steps[1].inside())[2] == "Row 3 is nearest to centre 2."


@pytest.mark.parametrize("axes", [{}, {"x": 1, "y": 3}, {"x": 0, "y": 5}])
def test_a_dropped_centre_starts_where_it_was_dropped(axes):
    table = sample_table("iris")
    handle = layers(view(fit(KMeans(), table), table, "clusters", **axes), Handle)[0]
    model = fit(KMeans().changed(**handle.on_drop(2.5, 0.5).settings), table)
    trail = layers(view(model, table, "clusters", **axes), Line)[0]
    assert (trail.x[0], trail.y[0]) == pytest.approx((2.5, 0.5))


def test_several_centres_can_be_placed_before_running():
    table = sample_table("blobs")
    model, options = fit(KMeans(), table), {}
    for centre in range(3):
        options = (
            layers(view(model, table, "place", **options), Handle)[centre]
            .on_drop(centre, 1)
            .options
        )
    settings = blocks(view(model, table, "place", **options), Offer)[0].on_press().settings
    assert np.allclose(settings["centres"], [[0, 1], [1, 1], [2, 1]])


def test_both_curves_suggest_three_blobs_and_a_click_chooses():
    table = sample_table("blobs")
    for chart in blocks(view(fit(KMeans(k=6), table), table, "suggest"), Chart):
        assert str(chart.layers[-1].name) == "Suggested: 3"
        assert chart.on_click(4.2, 0).settings == {"k": 4, "centres": ()}


def test_typed_rows_give_the_textbooks_table_of_distances():
    table = make_table(x=[1, 2, 3, 4, 5], y=[1, 2, 3, 4, 5])
    for start in ({"start_rows": (1, 4)}, {"centres": ((1, 1), (4, 4))}):
        steps = replay(KMeans(scale="none", **start), table)
        (grid,) = blocks(steps[1].explain(), Grid)
        assert grid.cells.tolist() == [[0, 18], [2, 8], [8, 2], [18, 0], [32, 2]]
    assert "(5 − 4)² + (5 − 4)² = 2" in as_text(grid.on_cell(4, 1).explain)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"start_rows": (1, 9)}, "no training row 9"),
        ({"start_rows": (1, 2)}, "must all differ"),
        ({"start_rows": (1, 3), "k": 4}, "Make them agree"),
    ],
)
def test_unusable_starting_rows_are_refused(settings, message):
    with pytest.raises(Problem, match=message):
        fit(KMeans(**settings), make_table(x=[1, 1, 5]))


def test_a_centre_is_printed_where_it_is_drawn():
    report = replay(KMeans(start_rows=(1, 3)), make_table(x=[7, 8, 1], y=[3, 4, 0]))[2].explain()
    centres = [one for one in layers(report, Points) if one.style == "centre"]
    assert "= (7.5, 3.5)" in as_text(report[1:2])
    assert (centres[0].x[0], centres[0].y[0]) == pytest.approx((7.5, 3.5))


@given(st.integers(0, 999), st.integers(2, 40))
def test_labels_read_from_their_codes_cluster_like_indicators(seed, labels):
    random = np.random.default_rng(seed)
    names = [[f"t{code}" for code in random.integers(0, count, 200)] for count in (labels, 3)]
    table = make_table(a=names[0], x=random.normal(size=200), b=names[1])
    model = fit(KMeans(k=4, init="first"), table)
    x = model.encoder.encode(table)
    peer = cluster.KMeans(4, init=x[:4], n_init=1, tol=0).fit(x)
    assert np.array_equal(model.assignments, peer.labels_)
    assert np.allclose(model.centres, peer.cluster_centers_)
    assert model.sse == pytest.approx(peer.inertia_)


def test_wekas_variant_drops_an_emptied_cluster():
    method = KMeans(method="weka", centres=((0.0,), (100.0,), (9.0,)))
    assert walk(method, make_table(x=[0, 1, 9, 10])).assignments.tolist() == [0, 0, 1, 1]


WEKA_CASES = [
    case
    for case in reference("weka-patterns-functions.json")["cases"]
    if case.get("algorithm") == "k-means"
]


@pytest.mark.parametrize("case", WEKA_CASES, ids=lambda c: f"{c['data']} {c['weka_options']}")
def test_wekas_variant_gives_wekas_figures(case):
    facts = fit(KMeans(**case["options"]), reference_table(case["data"])).facts()
    assert facts["sizes"].tolist() == case["sizes"]
    assert (facts["iterations"], facts["incorrect"]) == (case["iterations"], case["incorrect"])
    assert facts["sse"] == pytest.approx(case["sse"], abs=1e-7)
