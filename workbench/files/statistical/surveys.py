"""SPSS, Stata and SAS files, with their labels, weights and codes for missing answers."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyreadstat

from algorithms.contract.steps import Step, Steps
from algorithms.core.frames import column_from
from algorithms.core.table import Column
from algorithms.core.text import Problem, Remark
from workbench.files import limits
from workbench.files.draft import Draft
from workbench.files.kinds.cells import tidy
from workbench.files.kinds.identifiers import set_identifiers_aside, weigh_by
from workbench.files.kinds.labels import declared_strings
from workbench.files.layout.names import unique_names
from workbench.files.statistical.periods import as_seconds
from workbench.files.statistical.spss_header import SpssHeader, read_header
from workbench.files.text.decoding import encoding_notice, encoding_of

Decode: TypeAlias = Callable[[str], str]

_READERS = {
    "spss": pyreadstat.read_sav,
    "stata": pyreadstat.read_dta,
    "sas": pyreadstat.read_sas7bdat,
    "sas-transport": pyreadstat.read_xport,
}
_SUFFIXES = {
    ".sav": "spss",
    ".zsav": "spss",
    ".dta": "stata",
    ".sas7bdat": "sas",
    ".xpt": "sas-transport",
}
_UNICODE_STATA = re.compile(rb"<stata_dta><header><release>(?!117)")
_BYTES_AS_LETTERS = "ISO-8859-1"
_CELLS_A_STEP = 400_000
_STEPS_AT_MOST = 40  # a compressed file is unpacked from its start for each
_ITEMS_IN_A_BATTERY, _POINTS_ON_A_SCALE = 3, range(3, 12)


def program_of(path: Path, start: bytes) -> str | None:
    """Which program wrote the file, if one of these did."""
    return "spss" if start.startswith((b"$FL2", b"$FL3")) else _SUFFIXES.get(path.suffix.lower())


def read_survey(path: Path, start: bytes, program: str, draft: Draft) -> Steps[None]:
    header = read_header(path) if program == "spss" else SpssHeader()
    declared = header.declares_encoding or program == "sas" or _UNICODE_STATA.match(start)
    undeclared = not (declared or draft.options.encoding)
    encoding = _BYTES_AS_LETTERS if undeclared else draft.options.encoding
    read = partial(_read, _READERS[program], path, encoding)
    _, about = read(metadataonly=True, **({"user_missing": True} if program == "spss" else {}))
    frame = yield from _rows(read, about, draft.options.max_rows)
    decode = _decoder(frame, about, draft) if undeclared else str

    variables = list(frame.columns)
    names = unique_names([tidy(decode(variable or "")) for variable in variables])
    labels = {v: _value_labels(v, about, decode) for v in variables}
    uses = Counter(tuple(pairs.items()) for pairs in labels.values())
    for variable, name in zip(variables, names, strict=True):
        cells, pairs = frame[variable], labels[variable]
        column = column_from(name, cells)
        written = about.original_variable_types.get(variable) or ""
        seconds = as_seconds(column.values, written, program) if column.kind == "numeric" else None
        if seconds is not None:
            column = Column(name, seconds, "date")
        elif column.labelled:
            column = replace(column, labels=tuple(map(decode, column.labels)))
        if pairs and column.kind != "date":
            battery = uses[tuple(pairs.items())] >= _ITEMS_IN_A_BATTERY
            measure = about.variable_measure.get(variable)
            column = _with_labels(column, cells, pairs, measure, battery, draft)
        if column.labelled and not column.value_labels and column.labels != tuple(pairs.values()):
            column = yield from declared_strings(column)
        description = tidy(decode(about.column_names_to_labels.get(variable) or ""))
        draft.columns.append(replace(column, description=description))
        yield Step()
    if header.weight is not None:
        numeric = [v for v in variables if about.readstat_variable_types[v] != "string"]
        for variable in numeric[header.weight : header.weight + 1]:
            place = variables.index(variable)
            draft.columns[place] = column_from(names[place], frame[variable]).changed(
                description=draft.columns[place].description
            )
            weigh_by(place, draft)
    set_identifiers_aside(draft)


def _rows(read: Callable[..., Any], about: Any, wanted: int | None) -> Steps[pd.DataFrame]:
    stated = max(about.number_rows or 0, 0)
    limits.check_shape(min(stated, wanted or stated), about.number_columns)
    if not about.number_columns:
        raise Problem("It declares no columns.")
    size = wanted or max(_CELLS_A_STEP // about.number_columns, stated // _STEPS_AT_MOST, 1)
    parts: list[pd.DataFrame] = []
    while not parts or (len(parts[-1]) == size and not wanted):
        parts.append(read(row_offset=size * len(parts), row_limit=size)[0])
        limits.check_shape(size * (len(parts) - 1), about.number_columns)
        yield Step(min(size * len(parts) / max(stated, 1), 1.0))
    return pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)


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
            "It is damaged, is not an SPSS, Stata or SAS file, or needs another encoding "
            "({reason}).",
            reason=str(error)[:100],
        ) from None


def _decoder(frame: pd.DataFrame, about: Any, draft: Draft) -> Decode:
    """For a file that declares no encoding, and was read with a letter for each byte."""
    words = [word for word in _words(frame, about) if not word.isascii()]
    encoding = encoding_of("\n".join(words[:5000]).encode(_BYTES_AS_LETTERS, "replace"))
    draft.options = replace(draft.options, encoding=encoding)
    if encoding != "utf-8":
        draft.notices.append(encoding_notice(encoding))
    return lambda text: text.encode(_BYTES_AS_LETTERS, "replace").decode(encoding, "replace")


def _words(frame: pd.DataFrame, about: Any) -> Iterator[str]:
    yield from filter(None, [*about.column_names, *about.column_labels])
    for labels in about.value_labels.values():
        yield from labels.values()
    for _, cells in frame.select_dtypes(exclude="number").items():
        yield from (cell for cell in cells.unique() if isinstance(cell, str))


def _value_labels(variable: str, about: Any, decode: Decode) -> dict[Any, str]:
    """In the order of their codes, and without those that mean a missing answer."""
    missing = about.missing_ranges.get(variable, [])
    given = about.variable_value_labels.get(variable, {})
    of_text = about.readstat_variable_types.get(variable) == "string"
    labels = {
        code: tidy(decode(given[code])) or _code(code)
        for code in sorted(code for code in given if isinstance(code, str) == of_text)
        if not any(span["lo"] <= code <= span["hi"] for span in missing)
    }
    counts = Counter(labels.values())
    return {
        c: label if counts[label] == 1 else f"{label} ({_code(c)})" for c, label in labels.items()
    }


def _with_labels(
    column: Column,
    cells: pd.Series[Any],
    labels: dict[Any, str],
    measure: str | None,
    battery: bool,
    draft: Draft,
) -> Column:
    """Categories where the labels cover every value. But items that share one scale of answers
    stay numbers, so that they can be summed and correlated. Either keeps its codes and labels."""
    observed = set(cells.dropna().unique()) - {""}
    pairs = () if column.labelled else tuple((float(c), label) for c, label in labels.items())
    steps = set(np.diff([code for code, _ in pairs]).tolist())
    scale = len(pairs) in _POINTS_ON_A_SCALE and len(steps) == 1 and measure != "nominal"
    if observed and observed <= set(labels) and not (scale and battery):
        codes = pd.Index(list(labels)).get_indexer(pd.Index(cells))
        ordered = measure == "ordinal" or (scale and measure == "scale")
        values, texts = np.where(codes < 0, np.nan, codes), tuple(labels.values())
        return Column(column.name, values, "nominal", texts, ordered, value_labels=pairs)
    if observed & set(labels) and observed - set(labels):
        warning = Remark(
            "Only some values of {name} have labels, so it keeps its codes: {labels}.",
            name=column.name,
            labels=[f"{_code(code)} = {label}" for code, label in labels.items()],
        )
        draft.warn(column.name, warning)
    return replace(column, value_labels=pairs)


def _code(code: str | float) -> str:
    return str(code).removesuffix(".0")
