"""Opening a CSV file, beside pandas' bare parse, which finds no encoding, header or kinds."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.workload import Workload, classification_table
from workbench.files.reading import read_table


def make(rows):
    x, y = classification_table(rows)
    frame = pd.DataFrame(x.round(4)).add_prefix("x").assign(kind=np.array(["a", "b", "c"])[y])
    folder = tempfile.TemporaryDirectory()  # it lasts as long as the data that holds it
    frame.to_csv(Path(folder.name) / "table.csv", index=False)
    return Path(folder.name) / "table.csv", folder


def agree(data, table, frame):
    assert table.names == tuple(frame.columns)
    assert np.array_equal(table.matrix(table.names[:-1]), frame.iloc[:, :-1].to_numpy())
    assert (np.array(table["kind"].labels)[table["kind"].codes] == frame["kind"]).all()
    return "the same cells"


WORKLOADS = [
    Workload(
        name="Open a CSV, 20 numbers and a class",
        peer_name="bare pandas",
        target=0.25,
        size=1_000_000,
        make=make,
        ours=lambda data: read_table(data[0]),
        peer=lambda data: pd.read_csv(data[0]),
        agree=agree,
    )
]
