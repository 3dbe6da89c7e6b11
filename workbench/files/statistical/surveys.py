"""SPSS and Stata files, with their value labels and their codes for missing answers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from algorithms.contract.steps import Step, Steps
from algorithms.core.frames import column_from
from algorithms.core.table import Column
from algorithms.core.text import Problem, Text
from workbench.files import limits
from workbench.files.found import Found
from workbench.files.layout.identifiers import set_row_numbers_aside
from workbench.files.layout.kinds import labelled
from workbench.files.text.cells import Texts
from workbench.files.text.delimited import unique_names
from workbench.files.text.records import tidy

_CELLS_A_STEP = 400_000
_STEPS_AT_MOST = 40  # a compressed file is unpacked from its start for each


def read_survey(path: Path, spss: bool, found: Found) -> Steps[None]:
    reader = pyreadstat.read_sav if spss else pyreadstat.read_dta
    read = partial(_read, reader, path, found.options.encoding)
    _, about = read(metadataonly=True, user_missing=True)
    stated = max(about.number_rows or 0, 0)
    wanted = found.options.max_rows
    limits.check_shape(min(stated, wanted or stated), about.number_columns)
    if not about.number_columns:
        raise Problem("It declares no columns.")
    size = wanted or max(_CELLS_A_STEP // about.number_columns, stated // _STEPS_AT_MOST, 1)
    parts: list[pd.DataFrame] = []
    while not parts or (len(parts[-1]) == size and not wanted):
        parts.append(read(row_offset=size * len(parts), row_limit=size)[0])
        limits.check_shape(size * (len(parts) - 1), about.number_columns)
        yield Step(min(size * len(parts) / max(stated, 1), 1.0))
    parts = [part for part in parts if len(part)] or parts
    given = list(parts[0].columns)
    for variable, name in zip(given, unique_names([tidy(n or "") for n in given]), strict=True):
        cells = pd.concat([part[variable] for part in parts], ignore_index=True)
        found.columns.append((yield from _column(name, variable, cells, about, found)))
        yield Step()
    set_row_numbers_aside(found)


def _read(reader: Callable[..., Any], path: Path, encoding: str | None, **options: Any) -> Any:
    try:
        with path.open("rb") as file:
            return reader(file, encoding=encoding, **options)
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        ValueError,
        OverflowError,
    ) as error:
        raise Problem(
            "It is damaged, is not an SPSS or Stata file, or needs another encoding ({reason}).",
            reason=str(error)[:100],
        ) from None


def _column(
    name: str, variable: str, cells: pd.Series[Any], about: Any, found: Found
) -> Steps[Column]:
    column = column_from(name, cells)
    observed = set(cells.dropna().unique()) - {""}
    labels = _value_labels(variable, about, column.labelled)
    if observed and observed <= set(labels) and column.kind != "date":
        codes = pd.Index(list(labels)).get_indexer(pd.Index(cells))
        ordered = about.variable_measure.get(variable) == "ordinal"
        return Column(
            name, np.where(codes < 0, np.nan, codes), "nominal", tuple(labels.values()), ordered
        )
    if observed & set(labels):
        warning = Text(
            "Only some values of {name} have labels, so it keeps its codes: {labels}.",
            name=name,
            labels=[f"{_code(code)} = {label}" for code, label in labels.items()],
        )
        found.warn(name, warning)
    if column.labelled:
        return (yield from labelled(name, Texts([*map(tidy, column.labels), ""], column.codes), ()))
    return column


def _value_labels(variable: str, about: Any, of_text: bool) -> dict[Any, str]:
    """In the order of their codes, and without those that mean a missing answer."""
    missing = about.missing_ranges.get(variable, [])
    given = about.variable_value_labels.get(variable, {})
    labels = {
        code: tidy(given[code]) or _code(code)
        for code in sorted(code for code in given if isinstance(code, str) == of_text)
        if not any(span["lo"] <= code <= span["hi"] for span in missing)
    }
    counts = Counter(labels.values())
    return {
        c: label if counts[label] == 1 else f"{label} ({_code(c)})" for c, label in labels.items()
    }


def _code(code: str | float) -> str:
    return str(code).removesuffix(".0")
