"""Open a data file, a sample or pasted cells as a table."""

from __future__ import annotations

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from algorithms.core.contract import Step, Steps, finish
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, Text
from workbench.files.arff import read_arff
from workbench.files.found import Found
from workbench.files.options import READ_SUFFIXES, ImportOptions
from workbench.files.samples import PREFIX, find_sample, samples

__all__ = ["READ_SUFFIXES", "ImportOptions", "Reading", "read_table", "reading", "reading_pasted"]

AUTOMATIC = ImportOptions()


@dataclass(frozen=True)
class Reading:
    table: Table
    name: str
    notices: tuple[Text, ...]
    warnings: dict[str, tuple[Text, ...]]
    options: ImportOptions
    sheets: tuple[str, ...] = ()
    target_declared: bool = False


def read_table(source: str | Path, options: ImportOptions = AUTOMATIC) -> Table:
    return finish(reading(source, options)).table


def reading(source: str | Path, options: ImportOptions = AUTOMATIC) -> Steps[Reading]:
    path, sample = (
        Path(source),
        find_sample(str(source)) if str(source).startswith(PREFIX) else None,
    )
    if sample:
        path = sample.path
    elif str(source).startswith(PREFIX):
        known = [sample.name for sample in samples()]
        raise Problem("There is no sample {name}. Samples: {known}.", name=source, known=known)
    if not path.is_file():
        raise Problem("There is no file {path}.", path=str(path))
    text = path.read_text(encoding="utf-8-sig")
    yield Step(0.0)
    found = (yield from read_arff(text, options)) if path.suffix == ".arff" else _csv(text, ",")
    table = Table.of(found.columns, sample.target if sample else None, found.weights)
    return Reading(table, sample.name if sample else path.name, (), {}, options, (), bool(sample))


def reading_pasted(text: str) -> Steps[Reading]:
    yield Step(0.0)
    return Reading(Table.of(_csv(text, "\t").columns), "pasted", (), {}, AUTOMATIC)


def _csv(text: str, separator: str) -> Found:
    found = Found(AUTOMATIC)
    frame = pd.read_csv(io.StringIO(text), sep=separator, na_values=["?"])
    for name, cells in frame.items():
        if cells.dtype.kind in "if":
            found.columns.append(Column(str(name), cells.to_numpy(np.float64)))
        else:
            codes, labels = pd.factorize(cells)
            values = np.where(codes < 0, np.nan, codes)
            found.columns.append(Column(str(name), values, "nominal", tuple(map(str, labels))))
    return found
