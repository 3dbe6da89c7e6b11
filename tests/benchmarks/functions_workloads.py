"""The linear models, the support vector machine and the network beside their peers."""

import importlib
import re
from functools import partial

import numpy as np

from algorithms.contract.steps import finish
from algorithms.core.table import Column
from algorithms.methods.linear.logistic.method import Logistic
from algorithms.methods.linear.neurons.method import Perceptron
from algorithms.methods.linear.regression.method import LinearRegression
from algorithms.methods.neural.method import NeuralNetwork
from algorithms.methods.svm.method import SupportVectorMachine
from tests.benchmarks.weka import weka
from tests.benchmarks.workload import PeerAbsent, Workload, classification_table
from tests.support import REFERENCE, matrix_table, reference_table

GAMMA = 3.3


def make(rows):
    x, y = classification_table(rows)
    return np.ascontiguousarray(x), y, matrix_table(x, y)


def ours(data, epochs=5):
    # A fresh table each time, so that no column statistic is left over from the last run.
    table = data[2].take(slice(None))
    return finish(Perceptron(rate=0.1, epochs=epochs, standardize=False).fit(table)).weights


def peer(data, epochs=5):
    from sklearn.linear_model import Perceptron as TheirPerceptron

    x, y, _ = data
    start = np.random.RandomState(1).normal(0, 0.01, (3, x.shape[1] + 1))
    # Their step is the rate times y; ours is the rate times y − ŷ, which is twice that.
    model = TheirPerceptron(eta0=0.2, max_iter=epochs, tol=None, shuffle=False)
    model.fit(x, y, coef_init=start[:, 1:].copy(), intercept_init=start[:, 0].copy())
    return np.column_stack([model.intercept_, model.coef_])


def agree(data, our_weights, their_weights):
    np.testing.assert_allclose(our_weights, their_weights, rtol=1e-6, atol=1e-6)
    return "the same weights"


def fit(learner, data):
    return finish(learner.fit(data[2].take(slice(None))))


def make_scaled(rows):
    x, y, _ = make(rows)
    x = (x - x.min(axis=0)) / np.ptp(x, axis=0)
    return x, y, matrix_table(x, y)


def make_segment(rows):
    if not (REFERENCE / "data" / "segment-challenge.arff").exists():
        raise PeerAbsent("WEKA's segment-challenge.arff is not among the reference data")
    table = reference_table("segment-challenge.arff").take(slice(rows))
    return (
        table.matrix(table.names[:-1]),
        table.y.codes,
        matrix_table(table.matrix(table.names[:-1]), table.y.codes),
    )


def make_towns(numeric, rows):
    """The table with a column of 5,000 labels, and in place of x the table without it."""
    x, y, _ = make(rows)
    plain = matrix_table(x, x[:, 0] + y if numeric else y)
    codes = np.random.default_rng(0).integers(0, 5000, rows)
    town = Column("town", codes, "nominal", tuple(map(str, range(5000))))
    return plain, y, plain.put(town)


def without_towns(learner, data):
    return finish(learner.fit(data[0].take(slice(None))))


def estimator(package, name, settings, data):
    module, _, name = name.rpartition(".")
    try:
        kind = getattr(importlib.import_module(f"{package}.{module}"), name)
    except ImportError:
        raise PeerAbsent("Install scikit-learn-intelex for oneDAL.") from None
    return kind(**settings).fit(*data[:2])


def as_accurate(data, model, theirs):
    x, y, table = data
    ours = (model.predict(table).argmax(axis=1) == y).mean()
    if isinstance(theirs, str):
        other = int(re.search(r"Correctly Classified Instances\s+(\d+)", theirs)[1]) / len(y)
    else:
        other = theirs.score(x, y)
    assert ours > other - 0.005
    return f"accuracy {ours:.1%} against {other:.1%}"


def more_weights(data, model, plain):
    assert model.size() > plain.size() + 4000
    return f"{model.size():,} weights against {plain.size():,}"


WORKLOADS = [
    Workload("Perceptron, five epochs", "scikit-learn", 2.0, 1_000_000, make, ours, peer, agree),
    Workload(
        "Perceptron, 150k × 20, 20 epochs",
        "scikit-learn",
        2.0,
        150_000,
        make,
        partial(ours, epochs=20),
        partial(peer, epochs=20),
        agree,
    ),
    Workload(
        "Logistic regression, 100k × 20",
        "oneDAL",
        1.0,
        100_000,
        make,
        partial(fit, Logistic()),
        partial(estimator, "sklearnex", "linear_model.LogisticRegression", {}),
        as_accurate,
    ),
    *(
        Workload(
            f"RBF support vector machine, 15k × 20, beside {name}",
            name,
            target,
            15_000,
            make_scaled,
            partial(fit, SupportVectorMachine(kernel="rbf", gamma=GAMMA)),
            partial(estimator, package, "svm.SVC", {"gamma": GAMMA}),
            as_accurate,
        )
        for name, package, target in (
            ("scikit-learn", "sklearn", 3.0),
            ("oneDAL", "sklearnex", 0.0),
        )
    ),
    Workload(
        "Neural network, segment",
        "WEKA",
        10.0,
        1500,
        make_segment,
        partial(fit, NeuralNetwork()),
        partial(weka, "functions.MultilayerPerceptron"),
        as_accurate,
    ),
    *(
        Workload(
            f"{learner.title}, 100k × 20 and 5,000 labels",
            "itself without the labels",
            0.2,
            100_000,
            partial(make_towns, learner.regresses),
            partial(fit, learner),
            partial(without_towns, learner),
            more_weights,
        )
        for learner in (Logistic(), LinearRegression(), Perceptron())
    ),
]
