"""Parquet files, through arro3: Arrow's Rust reader, at a quarter of the size of pyarrow."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from algorithms.contract.steps import Step, Steps
from algorithms.core.frames import column_from
from algorithms.core.table import Column
from algorithms.core.text import Problem, Text
from workbench.files import limits
from workbench.files.draft import Draft
from workbench.files.kinds.identifiers import set_identifiers_aside
from workbench.files.kinds.labels import declared_strings
from workbench.files.layout.names import unique_names

PARQUET_START = b"PAR1"
_BATCH_ROWS = 8192


def read_parquet(path: Path, draft: Draft) -> Steps[None]:
    try:
        cells = yield from _cells(path, draft)
    except (Problem, MemoryError, GeneratorExit, KeyboardInterrupt):
        raise
    except BaseException as error:  # a Rust library's panic is no Exception
        raise Problem(
            "It is damaged, or is not a Parquet file ({reason}).", reason=str(error)[:100]
        ) from None
    for name, parts in cells.items():
        draft.columns.append((yield from _column(name, np.concatenate([[], *parts]), draft)))
    set_identifiers_aside(draft)


def _cells(path: Path, draft: Draft) -> Steps[dict[str, list[Any]]]:
    """Each column's cells, in batches."""
    from arro3.core import DataType
    from arro3.io import read_parquet as open_batches

    with path.open("rb") as file:
        batches = open_batches(file, batch_size=_BATCH_ROWS)
        given = ["" if n.startswith("__index_level_") else n for n in batches.schema.names]
        names, nested = unique_names(given), list(map(DataType.is_nested, batches.schema.types))
        cells: dict[str, list[Any]] = {n: [] for n, no in zip(names, nested, strict=True) if not no}
        if left_out := [name for name in names if name not in cells]:
            draft.notices.append(
                Text("Columns of lists or records were left out: {names}.", names=left_out)
            )
        rows = size = 0
        for batch in batches:
            rows, size = rows + batch.num_rows, size + batch.nbytes
            limits.check_shape(rows, len(names))
            limits.check_unpacked(size, path.stat().st_size)
            for name, array in zip(names, batch.columns, strict=True):
                if name in cells:
                    cells[name].append(_values(array))
            yield Step()
            if rows >= (draft.options.max_rows or rows + 1):
                break
    return cells


def _values(array: Any) -> Any:
    """Floats for numbers that a float holds exactly, and objects for the rest."""
    from arro3.core import DataType

    if DataType.is_dictionary(array.type):
        array = array.cast(array.type.value_type)
    if DataType.is_float32(array.type):
        array = array.cast(DataType.string())  # so that 0.1 does not become 0.10000000149
    elif DataType.is_timestamp(array.type):
        array = array.cast(DataType.timestamp("us", tz=array.type.tz)).cast(DataType.int64())
        return pd.to_datetime(pd.array(array.to_pylist(), "Int64"), unit="us").to_numpy(object)
    elif not DataType.is_numeric(array.type):
        return np.array(array.to_pylist(), object)
    floats = array.cast(DataType.float64())
    values = np.array(floats.to_pylist(), np.float64) if floats.null_count else floats.to_numpy()
    exact = not DataType.is_integer(array.type) or not (np.abs(values) >= 2**53).any()
    return values if exact else np.array(array.to_pylist(), object)


def _column(name: str, cells: Any, draft: Draft) -> Steps[Column]:
    series = pd.Series(cells, dtype=cells.dtype)
    column = column_from(name, series)
    if cells.dtype == object and column.kind == "numeric":  # ids with more digits than a float
        column = column_from(name, series.map(lambda n: str(int(n)), na_action="ignore"))
    yield Step()
    return (yield from declared_strings(column)) if column.labelled else column
