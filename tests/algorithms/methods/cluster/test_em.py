import numpy as np
import pytest
from scipy import special, stats
from sklearn.mixture import GaussianMixture

from algorithms.core.table import Table
from algorithms.core.text import Problem
from algorithms.methods.cluster.em.method import Em
from algorithms.report.blocks import Grid
from algorithms.report.chart import Chart, Line
from tests.algorithms.walking import blocks, fit, layers, replay, view
from tests.support import make_table, matrix_table, sample_table

THEIR_NAMES = {"full": "full", "diagonal": "diag", "spherical": "spherical"}


@pytest.mark.parametrize("shape", THEIR_NAMES)
@pytest.mark.parametrize(("name", "k"), [("iris", 3), ("faithful", 2), ("wine", 3)])
def test_likelihood_is_at_least_scikit_learns(name, k, shape):
    table = sample_table(name)
    model = fit(Em(k=k, covariance=shape, scale="none"), table)
    x = model.encoder.encode(table)
    peer = GaussianMixture(k, covariance_type=THEIR_NAMES[shape], random_state=0).fit(x)
    assert model.log_likelihood >= peer.score(x) * len(x) - 1e-6
    assert model.bic + 2 * model.log_likelihood == pytest.approx(
        peer.bic(x) + 2 * peer.score(x) * len(x)
    )


def test_the_likelihood_is_that_of_the_mixture_given():
    table = sample_table("iris")
    model = fit(Em(k=3, restarts=1, max_iterations=2), table)
    x, m = model.encoder.encode(table), model.mixture
    logs = [
        np.log(share) + stats.multivariate_normal(mean, covariance).logpdf(x)
        for share, mean, covariance in zip(m.shares, m.means, m.covariances, strict=True)
    ]
    assert model.log_likelihood == pytest.approx(special.logsumexp(logs, axis=0).sum())
    assert np.array_equal(model.assignments, np.argmax(logs, axis=0))


@pytest.mark.parametrize(("name", "k"), [("blobs", 3), ("faithful", 2)])
def test_bic_chooses_k_and_its_chart_can_be_clicked(name, k):
    table = sample_table(name)
    model = fit(Em(), table)
    assert model.count == k
    assert blocks(view(model, table, "clusters"), Chart)[1].on_click(3.9, 0).settings == {"k": 4}


def test_nominal_columns_alone_give_latent_classes():
    table = make_table(a=["x"] * 30 + ["y"] * 10, b=["p"] * 30 + ["q"] * 10)
    model = fit(Em(), table)
    assert sorted(model.sizes) == [10, 30]
    assert model.log_likelihood == pytest.approx(30 * np.log(0.75) + 10 * np.log(0.25), abs=0.01)


def test_a_weight_counts_as_copies():
    table = sample_table("faithful")
    weights = np.arange(table.rows) % 3
    weighted = fit(Em(k=2), Table.of(table.columns, weights=weights))
    copied = fit(Em(k=2), table.take(np.repeat(np.arange(table.rows), weights)))
    assert weighted.log_likelihood == pytest.approx(copied.log_likelihood)


@pytest.mark.parametrize("shape", THEIR_NAMES)
def test_a_collapse_is_finite_and_named(shape):
    x = np.vstack([np.random.default_rng(0).normal(size=(50, 2)), np.full((10, 2), 8.0)])
    model = fit(Em(k=2, covariance=shape), matrix_table(x))
    assert np.isfinite(model.log_likelihood) and "collapsed" in str(model.notices[-1])


def test_a_start_that_shrinks_onto_a_few_rows_does_not_win():
    table = sample_table("iris")
    assert sorted(fit(Em(k=3), table).sizes) == [45, 50, 55]


def test_huge_dependent_columns_do_not_break_the_covariance():
    a = np.random.default_rng(0).normal(size=200) * 1e9
    assert np.isfinite(fit(Em(k=2, scale="none"), make_table(a=a, b=3 * a)).log_likelihood)


def test_full_covariance_refuses_very_wide_tables():
    table = matrix_table(np.random.default_rng(0).normal(size=(20, 400)))
    with pytest.raises(Problem, match="diagonal"):
        fit(Em(), table)
    assert fit(Em(k=2, covariance="diagonal", restarts=1), table).count == 2


def test_an_ellipse_lies_two_deviations_out():
    table = sample_table("faithful")
    ellipse = layers(view(fit(Em(k=1), table), table, "clusters"), Line)[0]
    x = table.matrix(table.names)
    gaps = np.column_stack([ellipse.x, ellipse.y]) - x.mean(axis=0)
    assert np.allclose((gaps @ np.linalg.inv(np.cov(x.T, bias=True)) * gaps).sum(axis=1), 4, 1e-3)


def test_memberships_add_up_and_select_their_row():
    table = sample_table("iris")
    (grid,) = blocks(view(fit(Em(k=3), table), table, "membership"), Grid)
    assert np.allclose(grid.cells.sum(axis=1), 1, atol=2e-3) and grid.cells[0].max() < 0.9
    reply = grid.on_cell(0, 0)
    assert str(grid.rows[0]) == f"Row {reply.rows[0]}"
    assert reply.explain[1].parts[-1] == pytest.approx(grid.cells[0].max(), abs=1e-3)


def test_the_replay_climbs_a_long_way_to_the_model():
    table, method = sample_table("faithful"), Em(k=2)
    climb = blocks(replay(method, table)[-1].explain(), Chart)[1].layers[0].y
    assert (np.diff(climb) > -1e-6).all() and climb[-1] - climb[0] > 50
    assert climb[-1] == fit(method, table).log_likelihood
