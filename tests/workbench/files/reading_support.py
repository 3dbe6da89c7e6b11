"""Read text as if it were a file, and look at the result in plain terms."""

import tempfile
from pathlib import Path

import numpy as np
import pytest

from algorithms.contract.steps import finish
from algorithms.core.text import Problem
from workbench.files.reading import ImportOptions, reading

FILES = Path(__file__).parents[2] / "files"


def read(content, name="data.csv", **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return finish(reading(path, ImportOptions(**options)))


def refusal(content, name="data.csv", **options):
    with pytest.raises(Problem) as caught:
        read(content, name, **options)
    return str(caught.value)


def cells(table):
    """Numbers as numbers, missing as None, and anything else as it is shown."""
    return {
        column.name: [
            None if np.isnan(value) else value if column.kind == "numeric" else column.show(value)
            for value in column.values.tolist()
        ]
        for column in table.columns
    }


def said(result):
    return " ".join(map(str, result.notices))
