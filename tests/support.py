"""Tables for tests, and the reference results that only the developers' machines have."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from algorithms.core.table import Column, Table

REFERENCE = Path(__file__).parents[2] / "shared" / "reference"

needs_reference = pytest.mark.skipif(not REFERENCE.is_dir(), reason="no reference results here")


def reference(name):
    """A reference JSON file, or None where there is none, so that parametrising still works."""
    path = REFERENCE / name
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else None


@cache
def reference_table(name):
    """A reference data set with its last column as the target."""
    from workbench.files.reading import read_table

    if not REFERENCE.is_dir():
        pytest.skip("no reference data here")
    table = read_table(REFERENCE / "data" / name)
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
