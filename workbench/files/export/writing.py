"""Write a table as CSV, TSV, ARFF or xlsx, by the file's extension. Users' text stays text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np

from algorithms.compute.pool import chunks
from algorithms.contract.steps import Step, Steps, finish
from algorithms.core.frames import moments_of
from algorithms.core.record import Floats, Ints
from algorithms.core.spelling import USUAL
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, Text
from workbench.files.atomic import replacing
from workbench.files.export.xlsx import WRITING, write_xlsx
from workbench.files.kinds.dates import moment
from workbench.files.kinds.numerals import is_gap, numeral
from workbench.files.options import WRITE_SUFFIXES
from workbench.files.text.arff import ISO_FORMAT, ORDERED
from workbench.files.text.formulas import with_apostrophe

Speller: TypeAlias = Callable[[slice], list[str]]


_CELLS_A_STEP = 40_000
_NEEDS_CSV_QUOTES = re.compile(r"""[",;|\t\r\n]|^'|^\s|\s$""")
_PLAIN_CELLS = re.compile(r"(?>(?:-?[\d.]+(?:[eE][+-]\d+)?|\w(?:[\w./: -]*\w)?)?\0)*")
_NEEDS_ARFF_QUOTES = re.compile(r"""[\s\x00-\x20,{}%'"\\]|^\??\Z|^@""")
_ARFF_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"})


def write_table(table: Table, path: str | Path) -> tuple[Text, ...]:
    return finish(writing(table, path))


def writing(table: Table, path: str | Path) -> Steps[tuple[Text, ...]]:
    """Gives notices of what the format could not hold. Stopping it, or any failure, leaves an
    earlier file of that name as it was."""
    suffix = Path(path).suffix.lower()
    if suffix not in WRITE_SUFFIXES:
        raise Problem(
            "The name {name} must end in one of {known}, which says the format.",
            name=Path(path).name,
            known=WRITE_SUFFIXES,
        )
    if not table.columns:
        raise Problem("The table has no columns to write.")
    with replacing(path) as temporary:
        if suffix == ".xlsx":
            yield from write_xlsx(table, temporary)
        elif suffix == ".arff":  # WEKA chokes on a byte order mark
            yield from _write_text(_arff(table, Path(path).stem), table, temporary, "utf-8")
        else:
            pieces = _csv(table, "," if suffix == ".csv" else "\t")
            yield from _write_text(pieces, table, temporary, "utf-8-sig")
    if suffix == ".arff" or (table.weights == 1).all():
        return ()
    lost = Text(
        "{name} does not hold the row weights, so each of its rows counts once. ARFF keeps them.",
        name=Path(path).name,
    )
    return (lost,)


def _write_text(
    pieces: Iterator[tuple[int, str]], table: Table, path: Path, encoding: str
) -> Steps[None]:
    """Each piece comes with the number of rows that are written once it is."""
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        for rows, text in pieces:
            file.write(text)
            yield Step(rows / max(table.rows, 1), stage=WRITING)


def _csv(table: Table, separator: str) -> Iterator[tuple[int, str]]:
    # Quotes tell a reader that names which look like data are names.
    doubtful = any(
        is_gap(c.name) or numeral(c.name) or moment(c.name) or c.name in c.labels
        for c in table.columns
    )
    yield 0, separator.join(_csv_text(name, doubtful) for name in table.names) + "\r\n"
    spellers = [_as_typed(column, table.ids) for column in table.columns]
    for part, lines in _lines(table, spellers, separator):
        # A row of nothing but gaps would pass for an empty line.
        empty = separator * (len(spellers) - 1)
        yield part.stop, "".join([("?" + n if n == empty else n) + "\r\n" for n in lines])


def _as_typed(column: Column, ids: Ints) -> Speller:
    """A column that no step has changed is written as its file had it."""
    usual, spelling = _speller(column, _csv_text, "", " "), column.spelling
    forms = None if spelling is None else spelling.forms_of(column.values, ids)
    if spelling is None or forms is None:
        return usual
    literals = np.array(spelling.literals(), object)

    def spell(part: slice) -> list[str]:
        cells = spelling.cells(column.values[part], forms[part], literals)
        typed = forms[part] != USUAL
        if not _PLAIN_CELLS.fullmatch("\0".join(cells[typed]) + "\0"):
            cells[typed] = [_typed_text(cell) for cell in cells[typed]]
        return list(cells if typed.all() else np.where(typed, cells, np.array(usual(part), object)))

    return spell


def _typed_text(cell: str) -> str:
    """Neither -$3 nor a dash for a missing value is a formula."""
    return _quoted(cell) if is_gap(cell) or numeral(cell) else _csv_text(cell)


def _csv_text(text: str, always_quoted: bool = False) -> str:
    return _quoted(with_apostrophe(text), always_quoted)


def _quoted(text: str, always_quoted: bool = False) -> str:
    quoted = always_quoted or _NEEDS_CSV_QUOTES.search(text)
    return '"' + text.replace('"', '""') + '"' if quoted else text


def _arff(table: Table, relation: str) -> Iterator[tuple[int, str]]:
    declarations = "".join(
        f"@attribute {_arff_text(c.name)} {_arff_type(c)}\n" for c in table.columns
    )
    yield 0, f"@relation {_arff_text(relation)}\n\n{declarations}\n@data\n"
    spellers = [_speller(column, _arff_text, "?", "T", "ms") for column in table.columns]
    for part, lines in _lines(table, spellers, ","):
        weights = table.weights[part]
        for row in np.flatnonzero(weights != 1):
            lines[row] += f",{{{_numbers('?', weights[row : row + 1])[0]}}}"
        yield part.stop, "\n".join(lines) + "\n"


def _arff_text(text: str) -> str:
    return f"'{text.translate(_ARFF_ESCAPES)}'" if _NEEDS_ARFF_QUOTES.search(text) else text


def _arff_type(column: Column) -> str:
    if column.kind == "nominal":
        labels = "{" + ",".join(map(_arff_text, column.labels)) + "}"
        return f"{labels} {ORDERED}" if column.ordered else labels
    if column.kind == "date":
        return f'date "{ISO_FORMAT}{".SSS" if _date_unit(column, "ms") == "ms" else ""}"'
    return "string" if column.kind == "text" else "numeric"


def _lines(
    table: Table, spellers: list[Speller], separator: str
) -> Iterator[tuple[slice, list[str]]]:
    for part in chunks(table.rows, max(_CELLS_A_STEP // len(spellers), 8)):
        cells = [spell(part) for spell in spellers]
        yield part, list(map(separator.join, zip(*cells, strict=True)))


def _speller(
    column: Column, quoted: Callable[[str], str], gap: str, before_time: str, finest: str = "us"
) -> Speller:
    if column.labelled:
        spell = partial(_labels, column.labels, quoted, gap)
    elif column.kind == "numeric":
        spell = partial(_numbers, gap)
    else:
        unit = _date_unit(column, finest)
        spell = partial(
            _dates, "s" if unit == "D" and before_time == "T" else unit, before_time, gap
        )
    return lambda part: spell(column.values[part])


def _date_unit(column: Column, finest: str) -> str:
    known = column.values[np.isfinite(column.values)]
    return finest if (known % 1).any() else "s" if (known % 86400).any() else "D"


def _labels(
    labels: tuple[str, ...], quoted: Callable[[str], str], gap: str, values: Floats
) -> list[str]:
    present, codes = np.unique(np.fmax(values, -1.0).astype(np.int64), return_inverse=True)
    texts = [gap if code < 0 else quoted(labels[code]) for code in present.tolist()]
    return [texts[code] for code in codes.tolist()]


def _numbers(gap: str, values: Floats) -> list[str]:
    """The shortest digits that read back as the same number."""
    text = ",".join(map(repr, values.tolist())) + ","
    text = text.replace(".0,", ",").replace("nan", gap).replace("inf", "Infinity")
    cells = text.split(",")[:-1]
    for row in np.flatnonzero(np.isfinite(values) & (np.abs(values) >= 2**53)):
        # In plain digits, it would read back as a code.
        cells[row] = np.format_float_scientific(values[row], trim="-")
    return cells


def _dates(unit: str, before_time: str, gap: str, values: Floats) -> list[str]:
    moments = moments_of(values) + np.timedelta64(500 if unit == "ms" else 0, "us")
    texts = moments.astype(f"datetime64[{unit}]").astype(str).tolist()
    return [gap if text == "NaT" else text.replace("T", before_time) for text in texts]
