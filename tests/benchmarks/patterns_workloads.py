"""Apriori beside WEKA's on its supermarket data, and beside mlxtend's FP-growth on many baskets."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from algorithms.contract.steps import finish
from algorithms.core.table import Column, Table
from algorithms.methods.patterns.method import Apriori
from tests.benchmarks.workload import PeerAbsent, Timed, Workload
from tests.support import REFERENCE
from workbench.files.reading import read_table

SUPERMARKET = REFERENCE / "data" / "supermarket.arff.gz"
SUPPORT, ITEMS = 0.005, 500


def _supermarket(rows):
    return read_table(str(SUPERMARKET)).take(slice(0, rows))


def _weka(_):
    """WEKA's own figure for the mining, so without Java's start or reading the file."""
    jar = os.environ.get("WEKA_JAR")
    if not jar or not shutil.which("java"):
        raise PeerAbsent("install Java and set WEKA_JAR to weka.jar (in python-weka-wrapper3)")
    command = ["java", "-Xmx4g", "-cp", str(Path(jar).with_name("*"))]
    command += ["weka.associations.Apriori", "-t", str(SUPERMARKET)]
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "WEKA_HOME": folder}
        output = subprocess.check_output(command, text=True, env=environment)
    return Timed(output, float(re.search(r"Elapsed time: ([\d.]+)", output)[1]))


def _same_rules(_, ours, theirs):
    counts = [int(count) for count in re.findall(r"==> .* (\d+) +<conf", theirs)]
    assert counts == ours.rules.count[: ours.reported].tolist()
    return f"the same {len(counts)} rules"


def _baskets(rows):
    """Products of unequal popularity, and sixty bundles that are bought together."""
    random = np.random.default_rng(1)
    held = np.array([random.random(rows) < 0.25 / rank**0.65 for rank in range(1, ITEMS + 1)])
    for _ in range(60):
        buyers = random.random(rows) < random.uniform(0.005, 0.03)
        for item in random.choice(ITEMS, random.integers(2, 6), replace=False):
            held[item] |= buyers & (random.random(rows) < 0.9)
    names = [f"product {item}" for item in range(ITEMS)]
    return pd.DataFrame(held.T, columns=names), Table.of(map(Column, names, held))


def _fp_growth(data):
    from mlxtend.frequent_patterns import fpgrowth

    return fpgrowth(data[0], min_support=SUPPORT)


def _same_itemsets(_, ours, theirs):
    assert list(ours.itemsets) == np.bincount(theirs["itemsets"].map(len))[1:].tolist()
    return f"{len(theirs):,} itemsets in both"


WORKLOADS = [
    Workload(
        "Apriori, 100k baskets at 0.5%",
        "mlxtend's FP-growth",
        10.0,
        100_000,
        _baskets,
        lambda data: finish(Apriori(min_support=SUPPORT).fit(data[1])),
        _fp_growth,
        _same_itemsets,
    )
]
if SUPERMARKET.exists():
    WORKLOADS.append(
        Workload(
            "Apriori, supermarket",
            "WEKA",
            10.0,
            4627,
            _supermarket,
            lambda table: finish(Apriori().fit(table)),
            _weka,
            _same_rules,
        )
    )
