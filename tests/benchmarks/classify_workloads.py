import numpy as np

from algorithms.contract.steps import finish
from algorithms.methods.linear.neurons.method import Perceptron
from tests.benchmarks.workload import Workload, classification_table
from tests.support import matrix_table

EPOCHS = 5


def make(rows):
    x, y = classification_table(rows)
    return np.ascontiguousarray(x), y, matrix_table(x, y)


def ours(data):
    # A fresh table each time, so that no column statistic is left over from the last run.
    table = data[2].take(slice(None))
    return finish(Perceptron(rate=0.1, epochs=EPOCHS, standardize=False).fit(table)).weights


def peer(data):
    from sklearn.linear_model import Perceptron as TheirPerceptron

    x, y, _ = data
    start = np.random.RandomState(1).normal(0, 0.01, (3, x.shape[1] + 1))
    # Their step is the rate times y; ours is the rate times y − ŷ, which is twice that.
    model = TheirPerceptron(eta0=0.2, max_iter=EPOCHS, tol=None, shuffle=False)
    model.fit(x, y, coef_init=start[:, 1:].copy(), intercept_init=start[:, 0].copy())
    return np.column_stack([model.intercept_, model.coef_])


def agree(data, our_weights, their_weights):
    np.testing.assert_allclose(our_weights, their_weights, rtol=1e-6, atol=1e-6)
    return "the same weights"


WORKLOADS = [
    Workload("Perceptron, five epochs", "scikit-learn", 2.0, 1_000_000, make, ours, peer, agree)
]
