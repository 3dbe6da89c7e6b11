import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.linalg import eigsh
from sklearn.decomposition import PCA

from algorithms.compute import principal_axes as principal
from algorithms.contract.steps import finish
from algorithms.core.table import Column, Table
from algorithms.methods.reduce.pca.method import Pca
from algorithms.pipeline.chain import Pipeline
from algorithms.report.chart import Handle
from tests.algorithms.walking import AWKWARD, fit, layers, replay, view, walk
from tests.support import make_table, matrix_table, sample_table


@given(st.integers(0, 999), st.sampled_from([(40, 6), (9000, 5), (8, 20), (12, 300)]))
def test_equals_scikit_learn_signs_and_new_rows_included(seed, shape):
    random = np.random.default_rng(seed)
    x, new = random.normal(5, np.arange(1, shape[1] + 1), shape), random.normal(size=(3, shape[1]))
    model = fit(Pca(components=4, scale="none"), matrix_table(x))
    peer = PCA(4, svd_solver="full").fit(x)
    facts = model.facts()
    assert np.allclose(facts["explained_variance_ratio"], peer.explained_variance_ratio_)
    assert np.allclose(facts["explained_variance"], peer.explained_variance_)
    assert np.allclose(model.coordinates(matrix_table(new)), peer.transform(new))


def test_standardising_gives_the_eigenvalues_of_the_correlation_matrix():
    table = sample_table("wine")
    model = fit(Pca(), table)
    expected = np.linalg.eigvalsh(np.corrcoef([c.values for c in table.inputs]))[::-1]
    assert np.allclose(model.variances, expected)
    assert model.shares[: model.kept - 1].sum() < 0.95 <= model.shares[: model.kept].sum()


def test_the_leading_axes_of_a_table_both_long_and_wide(monkeypatch):
    monkeypatch.setattr(principal, "EXACT_UP_TO", 50)
    x = np.random.default_rng(0).normal(size=(200, 120)) * 0.95 ** np.arange(120)
    model = fit(Pca(components=5, scale="none"), matrix_table(x))
    peer = PCA(5, svd_solver="full").fit(x)
    assert np.allclose(model.vectors, peer.components_, atol=1e-5)
    assert np.allclose(model.shares, peer.explained_variance_ratio_)
    assert "approximated" in str(model.notices[-1])


def test_values_near_1e12_lose_nothing():
    x = np.random.default_rng(0).integers(0, 3, (500, 3)).astype(float)
    far, near = (fit(Pca(scale="none"), matrix_table(x + shift)) for shift in (1e12, 0))
    assert np.allclose(far.variances, near.variances, rtol=1e-9)


def test_a_weight_counts_as_copies():
    x, weights = np.random.default_rng(0).normal(size=(30, 3)), np.arange(30) % 3
    model = fit(Pca(scale="none"), Table.of(matrix_table(x).columns, weights=weights))
    assert np.allclose(
        model.variances, PCA().fit(np.repeat(x, weights, axis=0)).explained_variance_
    )


def test_signs_do_not_depend_on_the_order_of_the_rows():
    table = sample_table("faithful")
    for seed in range(5):
        shuffled = table.take(np.random.default_rng(seed).permutation(table.rows))
        assert np.allclose(fit(Pca(), shuffled).vectors, np.array([[1, 1], [1, -1]]) / np.sqrt(2))


def test_too_many_components_are_lowered():
    model = fit(Pca(components=9), sample_table("iris"))
    assert model.kept == 4 and "only 4 components" in str(model.notices[-1])


def test_as_a_step_it_learns_from_the_training_rows_alone():
    table, method = sample_table("iris"), Pca(components=2)
    training, test = table.take(slice(0, None, 2)), table.take(slice(1, None, 2))
    chain, prepared = finish(Pipeline(steps=(method.as_step(),), target="class").fit(training))
    assert prepared.names == ("PC1", "PC2", "class")
    expected = fit(method, training).coordinates(test)
    assert np.allclose(chain.held_out(test).matrix(["PC1", "PC2"]), expected)
    assert chain.raw_sources(["PC1"]) == table.names[:4]


def test_the_cut_off_can_be_dragged():
    table = sample_table("iris")
    (handle,) = layers(view(fit(Pca(), table), table, "components"), Handle)
    assert [handle.on_drop(x, 0).settings["components"] for x in (-3, 1.4, 3.6, 50)] == [1, 1, 3, 4]


def test_the_replay_agrees_with_a_hand_calculation():
    table = make_table(x=[1, 2, 3, 6], y=[2, 2, 4, 4])
    steps = replay(Pca(scale="none"), table)
    assert [step.explain()[1].parts[-1] for step in steps[:3]] == pytest.approx([3, -2, 2])
    score = fit(Pca(scale="none"), table).coordinates(table)[0, 0]
    assert steps[-1].explain()[1].parts[-1] == pytest.approx(score)


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.filterwarnings("error")
def test_every_picture_copes_with_awkward_tables(name):
    assert np.isfinite(walk(Pca(), AWKWARD[name]).coordinates(AWKWARD[name])).all()


@pytest.mark.parametrize(("labels", "numbers"), [((300,), 3), ((1500,), 4), ((40,) * 28, 0)])
def test_many_labels_give_the_components_of_their_indicators(labels, numbers):
    random = np.random.default_rng(0)
    hidden, weights = random.random(1600), random.uniform(0.5, 2, 1600)
    columns = [Column(f"x{n}", hidden + random.random(1600) * (n + 1)) for n in range(numbers)]
    for place, count in enumerate(labels):
        codes = np.floor(((hidden + random.random(1600) / 9) % 1) ** 3 * count)
        columns.append(Column(f"c{place}", codes, "nominal", tuple(map(str, range(count)))))
    table = Table.of(columns[::-1], weights=weights)
    model = fit(Pca(components=8), table)
    x = model.encoder.encode(table)
    covariance = np.cov(x.T, aweights=weights, ddof=0)
    assert np.allclose(model.variances[:8], eigsh(covariance, 8)[0][::-1], rtol=1e-4)
    assert model.total == pytest.approx(covariance.trace())
    assert np.allclose(model.coordinates(table), (x - np.average(x, 0, weights)) @ model.vectors.T)
