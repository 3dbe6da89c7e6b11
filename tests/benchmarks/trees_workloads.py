"""A whole CART tree beside scikit-learn's, and C4.5, PART and RIPPER beside WEKA's."""

import re
from functools import partial

from algorithms.contract.steps import finish
from algorithms.methods.rules.ripper.method import Ripper
from algorithms.methods.trees.c45 import C45
from algorithms.methods.trees.cart.method import CART
from algorithms.methods.trees.part.method import Part
from tests.benchmarks.weka import weka
from tests.benchmarks.workload import Timed, Workload, classification_table
from tests.support import matrix_table


def _make(rows):
    x, y = classification_table(rows)
    return x, y, matrix_table(x, y)


def _scikit_learn(data):
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(random_state=0).fit(*data[:2])


def _same_whole_tree(data, ours, theirs):
    _, y, table = data
    leaves, their_leaves = ours.members[0].tree.leaves, theirs.get_n_leaves()
    assert (ours.predict(table).argmax(axis=1) == y).all()
    assert ours.members[0].tree.tested[0] == theirs.tree_.feature[0]
    assert abs(leaves - their_leaves) <= 0.01 * their_leaves
    return f"same root; {leaves:,} and {their_leaves:,} leaves"


def _weka(scheme, last_line, data):
    run = weka(scheme, data)
    model = re.search(rf"\n[-=]{{5,}}\s+(.*?)\s+{last_line}", run.result, re.S)[1]
    return Timed(model, run.seconds)


def _same_text(data, ours, theirs):
    facts = ours.facts()
    assert facts["tree"] == theirs
    return f"the same tree, line for line; {facts['leaves']:,} leaves"


def _same_rules(data, ours, theirs):
    assert ours.text() == theirs
    return f"the same {ours.size():,} rules, line for line"


def _rules(method, data):
    return finish(method.fit(data[2]))


def _cart(data):
    return finish(CART(complexity=0).fit(data[2]))


def _c45(data):
    return finish(C45().fit(data[2]))


WORKLOADS = [
    Workload(
        "Whole CART tree, 100k × 20",
        "scikit-learn",
        15,
        100_000,
        _make,
        _cart,
        _scikit_learn,
        _same_whole_tree,
    ),
    Workload(
        "Whole CART tree, 1M × 20",
        "scikit-learn",
        15,
        1_000_000,
        _make,
        _cart,
        _scikit_learn,
        _same_whole_tree,
        1,
    ),
    Workload(
        "C4.5 with pruning, 100k × 20",
        "WEKA J48",
        25,
        100_000,
        _make,
        _c45,
        partial(_weka, "trees.J48", "Number of Leaves"),
        _same_text,
    ),
    *(
        Workload(
            f"{name}, 20k × 20",
            f"WEKA {scheme}",
            10,
            20_000,
            _make,
            partial(_rules, method),
            partial(_weka, f"rules.{scheme}", "Number of Rules"),
            _same_rules,
            1,
        )
        for name, scheme, method in (("RIPPER", "JRip", Ripper()), ("PART", "PART", Part()))
    ),
]
