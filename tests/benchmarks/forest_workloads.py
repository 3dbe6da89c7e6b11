"""Random forests of 100 whole trees beside oneDAL's, each tree drawing from all the rows."""

from algorithms.contract.steps import finish
from algorithms.methods.trees.forest.method import RandomForest
from tests.benchmarks.cluster_workloads import one_dal
from tests.benchmarks.workload import Workload, classification_table
from tests.support import matrix_table

_TESTED = 20_000


def _make(rows):
    x, y = classification_table(rows + _TESTED)
    return (x[:rows], y[:rows]), matrix_table(x[:rows], y[:rows]), (x[rows:], y[rows:])


def _ours(data):
    return finish(RandomForest().fit(data[1]))


def _theirs(data):
    """By default it draws 4 of the 20 columns at a node, where Namu draws 5."""
    return one_dal("ensemble", "RandomForestClassifier")(n_jobs=-1, random_state=0).fit(*data[0])


def _as_accurate(data, ours, theirs):
    x, y = data[2]
    own, other = (ours.predict(matrix_table(x, y)).argmax(axis=1) == y).mean(), theirs.score(x, y)
    assert own >= other - 0.005
    return f"{own:.1%} and {other:.1%} of new rows right"


WORKLOADS = [
    Workload(
        f"Random forest, {name} × 20", "oneDAL", 1, rows, _make, _ours, _theirs, _as_accurate, n
    )
    for name, rows, n in (("100k", 100_000, 3), ("1M", 1_000_000, 1))
]
