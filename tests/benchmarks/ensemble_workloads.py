"""AdaBoost over stumps and bagging over whole trees, beside scikit-learn's."""

from algorithms.contract.steps import finish
from algorithms.notebook import method
from tests.benchmarks.workload import Workload, classification_table
from tests.support import matrix_table


def _make(rows):
    x, y = classification_table(rows)
    y = (y == 0).astype(int)  # a stump can tell only two classes apart
    return x, y, matrix_table(x, y)


def _boosted(data):
    return finish(method("adaboost", rounds=50).fit(data[2]))


def _their_boosted(data):
    from sklearn.ensemble import AdaBoostClassifier

    return AdaBoostClassifier(n_estimators=50, random_state=0).fit(*data[:2])


def _bagged(data):
    return finish(method("bagging", base=method("cart", complexity=0)).fit(data[2]))


def _their_bagged(data):
    from joblib import parallel_config
    from sklearn.ensemble import BaggingClassifier

    # Idle worker processes would keep the benchmark waiting for five minutes.
    with parallel_config("threading"):
        return BaggingClassifier(n_jobs=-1, random_state=0).fit(*data[:2])


def _as_accurate(data, ours, theirs):
    x, y, table = data
    own, other = (ours.predict(table).argmax(axis=1) == y).mean(), theirs.score(x, y)
    assert own >= other - 0.02
    return f"{own:.1%} and {other:.1%} of the training rows right"


WORKLOADS = [
    Workload(name, "scikit-learn", 1.0, 20_000, _make, ours, peer, _as_accurate)
    for name, ours, peer in (
        ("AdaBoost, 50 stumps", _boosted, _their_boosted),
        ("Bagging, 10 whole trees", _bagged, _their_bagged),
    )
]
