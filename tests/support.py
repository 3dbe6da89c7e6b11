"""Tables for tests, and the results of other programs that they are held to.

tests/reference holds the figures on bundled samples. Other data may not be passed on, so its cases
run only beside a folder of reference results, and are skipped elsewhere.
"""

import json
import os
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from algorithms.core.table import Column, Table

ROOT = Path(__file__).parents[1]
REFERENCE = Path(os.environ.get("NAMU_REFERENCE", ROOT.parent / "shared" / "reference"))


def reference(name):
    """A file of reference results. Without its data, a case has its name but no figures."""
    folder = REFERENCE if REFERENCE.is_dir() else ROOT / "tests" / "reference"
    return json.loads((folder / name).read_text(encoding="utf-8"))


def reference_source(name):
    """Where to read a reference data set from. The test is skipped if it is not here."""
    if REFERENCE.is_dir():
        return str(REFERENCE / "data" / name)
    sample = "personality" if name == "bfi.csv" else name.rpartition(".")[0]
    if not (ROOT / "resources" / "samples" / f"{sample}.arff").exists():
        pytest.skip(f"{name} is not bundled")
    return f"sample:{sample}"


@cache
def reference_table(name):
    """A reference data set with its last column as the target."""
    from workbench.files.reading import read_table

    table = read_table(reference_source(name))
    return table.with_target(table.names[-1])


def sample_table(name):
    from workbench.files.reading import read_table

    return read_table(f"sample:{name}")


def column(name, cells):
    """Strings make a nominal column and numbers a numeric one; None is missing."""
    if any(isinstance(cell, str) for cell in cells):
        labels = tuple(dict.fromkeys(cell for cell in cells if cell is not None))
        codes = {label: place for place, label in enumerate(labels)}
        return Column(name, np.array([codes.get(c, np.nan) for c in cells]), "nominal", labels)
    return Column(name, np.array(cells, dtype=float))


def make_table(target=None, weights=None, **columns):
    return Table.of([column(name, cells) for name, cells in columns.items()], target, weights)


def matrix_table(x, y=None):
    """Columns x1, x2, … and a target y: a class if it holds whole numbers, else a number."""
    columns = [Column(f"x{place + 1}", x[:, place]) for place in range(x.shape[1])]
    if y is None:
        return Table.of(columns)
    if np.issubdtype(y.dtype, np.integer):
        target = Column("y", y, "nominal", tuple(f"c{k}" for k in range(y.max() + 1)))
    else:
        target = Column("y", y)
    return Table.of([*columns, target], "y")
