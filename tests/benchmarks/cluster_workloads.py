"""Neighbours, k-means, DBSCAN, EM, PCA and t-SNE. Our times include encoding the table."""

import importlib
import warnings

import numpy as np
from sklearn import cluster, datasets, decomposition, manifold, mixture
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from algorithms import catalog
from algorithms.compute.pool import workers
from algorithms.contract.steps import finish
from algorithms.core.table import Column
from algorithms.evaluation.views.clusters import adjusted_rand
from tests.benchmarks.workload import PeerAbsent, Workload, classification_table
from tests.support import matrix_table

THREADS = ThreadpoolController()


def both(x):
    x = np.ascontiguousarray(x)
    return x, matrix_table(x)


def ours(kind, **settings):
    """With one BLAS thread, as in the program, whose own pool uses the cores."""

    def run(data):
        with THREADS.limit(limits=1, user_api="blas"):
            return finish(catalog.method(kind)(scale="none", **settings).fit(data[1]))

    return run


def blobs(rows, columns, spread):
    return datasets.make_blobs(rows, columns, centers=12, cluster_std=spread, random_state=1)[0]


def their_kmeans(data):
    return cluster.KMeans(10, init=data[0][:10], n_init=1, max_iter=30, tol=0).fit(data[0])


def same_kmeans(data, model, peer):
    assert model.iterations == peer.n_iter_
    assert np.array_equal(model.assignments, peer.labels_)
    assert np.isclose(model.sse, peer.inertia_, rtol=1e-9)
    return "same clusters and error"


def same_dbscan(data, model, peer):
    assert np.array_equal(np.flatnonzero(model.core), peer.core_sample_indices_)
    assert np.array_equal(model.assignments, peer.labels_)
    return "same cores, clusters and noise"


def dbscan(name, target, rows, columns, spread, eps):
    return Workload(
        name,
        "scikit-learn",
        target,
        rows,
        lambda size: both(blobs(size, columns, spread)),
        ours("dbscan", eps=eps),
        lambda data: cluster.DBSCAN(eps).fit(data[0]),
        same_dbscan,
    )


def their_em(data):
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return mixture.GaussianMixture(10, max_iter=20, tol=0, random_state=1).fit(data[0])


def as_likely(data, model, peer):
    mine, theirs = model.log_likelihood / len(data[0]), peer.score(data[0])
    assert model.iterations == peer.n_iter_
    assert mine > theirs - 0.01 * abs(theirs)
    return f"log-likelihood a row {mine:.2f} against {theirs:.2f}, each from its own start"


def mixed_columns(rows):
    random = np.random.default_rng(1)
    return both(random.normal(size=(rows, 50)) @ random.normal(size=(50, 50)))


def same_pca(data, model, peer):
    assert np.allclose(model.shares[:10], peer.explained_variance_ratio_)
    assert np.allclose(model.vectors, peer.components_)
    return "same components"


def their_tsne(data):
    try:
        from openTSNE import TSNE
    except ImportError:
        raise PeerAbsent("Install the benchmark extra for openTSNE.") from None
    return np.asarray(TSNE(n_jobs=workers(), random_state=1).fit(data[0]))


def as_trustworthy(data, model, peer):
    x, table = data
    rows = slice(0, 3000)
    mine = manifold.trustworthiness(x[rows], model.coordinates(table)[rows])
    theirs = manifold.trustworthiness(x[rows], peer[rows])
    assert mine > theirs - 0.003
    return f"trustworthiness {mine:.3f} against {theirs:.3f}"


def one_dal(module, name):
    try:
        return getattr(importlib.import_module(f"sklearnex.{module}"), name)
    except ImportError:
        raise PeerAbsent("Install scikit-learn-intelex for oneDAL.") from None


def grid_dbscan(data):
    try:
        from dbscan import DBSCAN
    except ImportError:
        raise PeerAbsent("Install the dbscan package.") from None
    return DBSCAN(data[0], 0.05, 5)


def same_cores(data, model, peer):
    labels, core = peer
    assert np.array_equal(model.core, core) and np.array_equal(model.assignments < 0, labels < 0)
    assert adjusted_rand(model.assignments[core], labels[core].astype(np.int64)) == 1
    return "same cores, noise and clusters of cores"


def known_and_asked(rows):
    x, y = classification_table(rows + rows // 12)
    table, scaled = matrix_table(x, y), (x - x[:rows].min(0)) / np.ptp(x[:rows], axis=0)
    return (
        table.take(slice(rows)),
        table.take(slice(rows, None)),
        *np.split(scaled, [rows]),
        y[:rows],
    )


def their_neighbours(data):
    peer = one_dal("neighbors", "KNeighborsClassifier")(5, algorithm="brute")
    return peer.fit(data[2], data[4]).predict(data[3])


def same_votes(data, chances, peer):
    assert np.array_equal(chances.argmax(axis=1), peer)
    return "same predictions"


def many_labels(kind, rows):
    """The peer is the same method without the column, and a fifth of its speed is the target."""

    def make(size):
        plain = matrix_table(classification_table(size)[0])
        codes = np.random.default_rng(1).integers(0, 5000, size)
        return plain, plain.put(Column("town", codes, "nominal", tuple(map(str, range(5000)))))

    def run(table):
        with THREADS.limit(limits=1, user_api="blas"):
            return finish(catalog.method(kind)().fit(table))

    def uses_it(data, model, peer):
        assert "town" in model.used(data[1])
        return "the column is used"

    name = f"{kind}, {rows // 1000}k × 20 with 5,000 labels"
    runs = lambda data: run(data[1]), lambda data: run(data[0])
    return Workload(name, "Namu without them", 0.2, rows, make, *runs, uses_it, repeats=2)


WORKLOADS = [
    Workload(
        "k nearest neighbours, 10k queries on 120k × 20",
        "oneDAL",
        1,
        120_000,
        known_and_asked,
        lambda data: finish(catalog.method("knn")(k=5).fit(data[0])).predict(data[1]),
        their_neighbours,
        same_votes,
    ),
    Workload(
        "DBSCAN, 40k × 20",
        "oneDAL",
        1,
        40_000,
        lambda size: both(classification_table(size)[0]),
        ours("dbscan", eps=5.0),
        lambda data: one_dal("cluster", "DBSCAN")(5.0).fit(data[0]),
        lambda data, model, peer: same_cores(
            data, model, (peer.labels_, np.isin(range(len(data[0])), peer.core_sample_indices_))
        ),
    ),
    Workload(
        "DBSCAN, 500k × 2",
        "dbscan",
        1,
        500_000,
        lambda size: both(blobs(size, 2, 0.7)),
        ours("dbscan", eps=0.05),
        grid_dbscan,
        same_cores,
    ),
    many_labels("k-means", 100_000),
    many_labels("pca", 100_000),
    many_labels("dbscan", 10_000),
    many_labels("hierarchical", 5000),
    Workload(
        "k-means, 1M × 20, k = 10, 30 rounds",
        "scikit-learn",
        1.4,
        1_000_000,
        lambda size: both(classification_table(size)[0]),
        ours("k-means", k=10, init="first", max_iterations=30),
        their_kmeans,
        same_kmeans,
    ),
    dbscan("DBSCAN, 100k × 2", 30, 100_000, 2, 0.7, 0.5),
    dbscan("DBSCAN, 30k × 10", 3, 30_000, 10, 1.0, 2.0),
    Workload(
        "EM, 100k × 20, ten full components, 20 rounds",
        "scikit-learn",
        2,
        100_000,
        lambda size: both(classification_table(size)[0]),
        ours("em", k=10, restarts=1, max_iterations=20, tolerance=0.0),
        their_em,
        as_likely,
        repeats=2,
    ),
    Workload(
        "PCA, 1M × 50",
        "scikit-learn",
        0.9,
        1_000_000,
        mixed_columns,
        ours("pca", components=10),
        lambda data: decomposition.PCA(10).fit(data[0]),
        same_pca,
    ),
    Workload(
        "t-SNE, 10k × 50",
        "openTSNE",
        1.2,
        10_000,
        lambda size: both(blobs(size, 50, 4.0)),
        ours("t-sne"),
        their_tsne,
        as_trustworthy,
        repeats=1,
    ),
]
