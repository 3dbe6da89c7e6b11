"""Gradient boosting beside LightGBM and XGBoost: 100 rounds of 31 leaves, every split tried."""

from algorithms.compute import pool
from algorithms.contract.steps import finish
from algorithms.methods.trees.boosting.method import GradientBoosting
from tests.benchmarks.workload import PeerAbsent, Workload, classification_table
from tests.support import matrix_table

_TESTED = 20_000


def _make(rows):
    x, y = classification_table(rows + _TESTED)
    table = matrix_table(x, y)
    return x[:rows], y[:rows], table.take(slice(rows)), x[rows:], table.take(slice(rows, None))


def _ours(data):
    method = GradientBoosting(rounds=100, rate=0.1, leaves=31, penalty=1.0, column_share=1.0)
    return finish(method.fit(data[2]))


def _lightgbm(data):
    try:
        from lightgbm import LGBMClassifier
    except ImportError:
        raise PeerAbsent("Install the `benchmark` extra.") from None
    return LGBMClassifier(n_jobs=pool.workers(), verbose=-1).fit(*data[:2])


def _xgboost(data):
    try:
        from xgboost import XGBClassifier
    except ImportError:
        raise PeerAbsent("Install the `benchmark` extra.") from None
    shape = {"max_leaves": 31, "max_depth": 0, "grow_policy": "lossguide"}
    peer = XGBClassifier(n_estimators=100, learning_rate=0.1, n_jobs=pool.workers(), **shape)
    return peer.fit(*data[:2])


def _as_accurate(data, ours, theirs):
    *_, x, table = data
    own = (ours.predict(table).argmax(axis=1) == table.y.values).mean()
    other = (theirs.predict(x) == table.y.values).mean()
    assert own >= other - 0.005
    return f"{own:.2%} and {other:.2%} right on new rows"


WORKLOADS = [
    Workload(
        f"Gradient boosting beside {name}, {size} × 20",
        name,
        1,
        rows,
        _make,
        _ours,
        peer,
        _as_accurate,
        repeats,
    )
    for size, rows, repeats in (("100k", 100_000, 3), ("1M", 1_000_000, 1))
    for name, peer in (("LightGBM", _lightgbm), ("XGBoost", _xgboost))
]
