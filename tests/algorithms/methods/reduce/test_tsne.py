import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import manifold, neighbors
from threadpoolctl import threadpool_limits

from algorithms.contract.steps import finish
from algorithms.core.text import Problem
from algorithms.methods.reduce.tsne import affinities as tsne_affinities
from algorithms.methods.reduce.tsne import kernels as tsne_forces
from algorithms.methods.reduce.tsne.method import MAX_ROWS, Tsne
from algorithms.report.blocks import Offer
from algorithms.report.chart import Chart, Points
from tests.algorithms.walking import AWKWARD, blocks, fit, layers, replay, view, walk
from tests.support import matrix_table, sample_table


def test_digits_are_trustworthy_and_show_their_image():
    table = sample_table("digits")
    model, pixels = fit(Tsne(), table), table.matrix([c.name for c in table.inputs])
    assert manifold.trustworthiness(pixels, model.coordinates(table), n_neighbors=5) >= 0.99
    assert np.array_equal(
        layers(view(model, table, "map"), Points)[0].image(7), pixels[7].reshape(8, 8)
    )


def test_divergence_is_near_scikit_learns():
    table = sample_table("iris")
    model = fit(Tsne(scale="none"), table)
    with threadpool_limits(1):
        peer = manifold.TSNE(max_iter=500, random_state=0).fit(model.encoder.encode(table))
    assert 0.7 * peer.kl_divergence_ < model.kl_divergence < 1.1 * peer.kl_divergence_


def test_neighbours_are_exact_and_have_the_perplexity():
    x = np.random.default_rng(0).normal(size=(500, 7))
    others, squares = finish(tsne_affinities.neighbours(x, 30, 500))
    peer = neighbors.NearestNeighbors(n_neighbors=30).fit(x).kneighbors(return_distance=False)
    assert np.array_equal(others, np.sort(peer, axis=1))
    chances, _ = tsne_affinities.conditionals(squares, 10.0)
    assert np.allclose(np.exp(-(chances * np.log(chances)).sum(axis=1)), 10, rtol=1e-4)


@pytest.mark.parametrize("spread", [1e-4, 1, 30])
def test_forces_and_divergence_are_near_the_exact_ones(spread):
    random = np.random.default_rng(0)
    ties = finish(tsne_affinities.affinities(random.normal(size=(600, 5)), 10.0))
    p = np.zeros((600, 600))
    p[np.repeat(np.arange(600), np.diff(ties.starts)), ties.others] = ties.ties
    p += p.T
    assert p.sum() == pytest.approx(1)
    places = random.normal(size=(600, 2)) * spread
    near, gaps = (
        1 / (1 + cdist(places, places, "sqeuclidean")) - np.eye(600),
        places[:, None] - places,
    )
    q, found = near / near.sum(), finish(tsne_forces.forces(places, ties))
    push = np.einsum("ij,ijk->ik", q * near, gaps)
    assert np.allclose(found.pull, -np.einsum("ij,ijk->ik", p * near, gaps), atol=1e-14)
    assert np.linalg.norm(found.push - push) < 0.03 * np.linalg.norm(push)
    exact = (p[p > 0] * np.log(p[p > 0] / q[p > 0])).sum()
    assert tsne_forces.divergence(places, ties, found.total) == pytest.approx(exact, abs=0.02)


def test_the_map_is_live_and_stop_keeps_it():
    table, method = sample_table("iris"), Tsne(iterations=60)
    live = [step for step in replay(method, table) if step.live]
    stopped = live[3].so_far()
    assert np.array_equal(layers(live[3].explain(), Points)[0].x, stopped.places[:, 0])
    assert "Stopped after 30 rounds" in str(stopped.notices[-1])
    assert np.array_equal(live[-1].so_far().places, fit(method, table).places)


def test_a_perplexity_above_the_rows_is_lowered():
    model = fit(Tsne(perplexity=500, iterations=5), sample_table("iris"))
    assert model.perplexity == pytest.approx(149 / 3) and "too high" in str(model.notices[-1])


def test_too_many_rows_are_refused_at_once():
    with pytest.raises(Problem, match="Sample the rows"):
        next(Tsne().fit(matrix_table(np.zeros((MAX_ROWS + 1, 1)))))


def test_perplexities_side_by_side():
    table = sample_table("iris")
    model = fit(Tsne(iterations=20), table)
    report = view(model, table, "perplexities", perplexities="4, 20")
    assert [str(chart.title) for chart in blocks(report, Chart)] == [
        "Perplexity 4",
        "Perplexity 20",
    ]
    assert blocks(report, Offer)[1].on_press().settings == {"perplexity": 20}
    for typed in ("", "five", "0", "nan"):
        with pytest.raises(Problem):
            view(model, table, "perplexities", perplexities=typed)


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.filterwarnings("error")
def test_every_picture_copes_with_awkward_tables(name):
    model = walk(Tsne(iterations=60), AWKWARD[name])
    assert np.isfinite(model.places).all() and np.isfinite(model.kl_divergence)
