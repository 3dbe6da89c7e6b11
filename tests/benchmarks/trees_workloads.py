"""A whole CART tree beside scikit-learn's, and C4.5, PART and RIPPER beside WEKA's."""

import os
import re
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from algorithms.contract.steps import finish
from algorithms.methods.rules.ripper.method import Ripper
from algorithms.methods.trees.c45 import C45
from algorithms.methods.trees.cart.method import CART
from algorithms.methods.trees.part.method import Part
from tests.benchmarks.workload import PeerAbsent, Timed, Workload, classification_table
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
    """WEKA's own figure for building the model, so without Java's start or reading the file."""
    jar = os.environ.get("WEKA_JAR")
    if not jar or not shutil.which("java"):
        raise PeerAbsent("install Java and set WEKA_JAR to weka.jar (in python-weka-wrapper3)")
    x, y, table = data
    header = ["@relation table", *(f"@attribute {name} numeric" for name in table.names[:-1])]
    header += ["@attribute y {" + ",".join(table.y.labels) + "}", "@data"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.arff"
        formats = ",".join(["%.17g"] * x.shape[1] + ["c%d"])
        np.savetxt(path, np.column_stack([x, y]), formats, header="\n".join(header), comments="")
        command = ["java", "-Xmx4g", "-cp", str(Path(jar).with_name("*"))]
        command += [f"weka.classifiers.{scheme}", "-t", str(path), "-no-cv"]
        environment = {**os.environ, "WEKA_HOME": folder}
        output = subprocess.run(
            command, capture_output=True, text=True, check=True, env=environment
        )
    seconds = re.search(r"Time taken to build model: ([\d.]+)", output.stdout)[1]
    model = re.search(rf"\n[-=]{{5,}}\s+(.*?)\s+{last_line}", output.stdout, re.S)[1]
    return Timed(model, float(seconds))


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
