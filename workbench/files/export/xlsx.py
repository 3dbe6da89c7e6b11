"""Write a workbook of one sheet. Labels are written as strings, so none can be a formula."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Callable
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from algorithms.compute.pool import chunks
from algorithms.contract.steps import Step, Steps
from algorithms.core.frames import moments_of
from algorithms.core.record import Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem
from workbench.files.kinds.numerals import numeral

WRITING = N_("Writing the rows")

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LETTERS = 1_048_575, 16_384, 32_767
_CELLS_A_STEP = 5_000
_FIRST_SHEET_DATE = datetime(1900, 3, 1)  # Excel's calendar is wrong before this day
_SHEET_DIGITS = 1e15  # a spreadsheet keeps 15 digits, and turns the next into 0
_CODE = re.compile(r"\+\d+|\d+[Ee]\d+")
_DECIMALS = re.compile(r"-?\d*[.,](\d*0)")


class _Formatted(NamedTuple):
    value: float
    code: str


class _Exact(float):
    """XlsxWriter formats a number with 16 digits, and some need 17 to read back the same."""

    def __format__(self, specification: str) -> str:
        return float.__repr__(self).removesuffix(".0").upper()


def write_xlsx(table: Table, path: Path) -> Steps[None]:
    import xlsxwriter

    _check_size(table)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        workbook = xlsxwriter.Workbook(path, options)
        sheet = workbook.add_worksheet()
        try:
            yield from _fill(workbook, sheet, table)
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            sheet.row_data_fh.close()


def _check_size(table: Table) -> None:
    if table.rows > _SHEET_ROWS or len(table.columns) > _SHEET_COLUMNS:
        raise Problem(
            "A sheet holds at most {rows} rows and {columns} columns. Write CSV or ARFF instead.",
            rows=_SHEET_ROWS,
            columns=_SHEET_COLUMNS,
        )
    for column in table.columns:
        if max(map(len, (column.name, *column.labels))) > _CELL_LETTERS:
            raise Problem(
                "{name} has a cell of more than {limit} characters, which a sheet cannot hold. "
                "Write CSV or ARFF instead.",
                name=column.name[:60],
                limit=_CELL_LETTERS,
            )


def _fill(workbook: Any, sheet: Any, table: Table) -> Steps[None]:
    bold = workbook.add_format({"bold": True})
    day = workbook.add_format({"num_format": "yyyy-mm-dd"})
    clock = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
    sheet.freeze_panes(1, 0)
    for place, column in enumerate(table.columns):
        width = 19 if column.kind == "date" else min(max(len(column.name) + 4, 11), 40)
        sheet.set_column(place, place, width)
        _write_text(sheet, 0, place, column.name, bold)
    makers = [_as_typed(column, table.ids) for column in table.columns]
    style = cache(lambda code: workbook.add_format({"num_format": code}))
    for part in chunks(table.rows, _CELLS_A_STEP // len(table.columns) + 1):
        columns = [make(part) for make in makers]
        for row, cells in enumerate(zip(*columns, strict=True), part.start + 1):
            if all(cell is None for cell in cells):
                sheet.write_string(row, 0, "?")  # or it would pass for an empty row
            for place, cell in enumerate(cells):
                if isinstance(cell, float):
                    sheet.write_number(row, place, _Exact(cell))
                elif isinstance(cell, _Formatted):
                    sheet.write_number(row, place, _Exact(cell.value), style(cell.code))
                elif isinstance(cell, datetime) and cell >= _FIRST_SHEET_DATE:
                    timed = cell.time() != datetime.min.time()
                    sheet.write_datetime(row, place, cell, clock if timed else day)
                elif cell is not None:
                    _write_text(sheet, row, place, str(cell))
        yield Step(part.stop / (table.rows * 1.1), stage=WRITING)  # packing takes the last tenth


def _write_text(sheet: Any, row: int, place: int, text: str, style: Any = None) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own rich text, and copy it into the XML unescaped.
        sheet.write_rich_string(row, place, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, place, text, style)


def _as_typed(column: Column, ids: Ints) -> Callable[[slice], list[Any]]:
    """The cells of some rows. Where no step has changed a column, they look as they were typed."""
    spelling, long_ids = column.spelling, _has_long_ids(column)
    forms = None if spelling is None else spelling.forms_of(column.values, ids)
    if spelling is None or forms is None:
        return lambda part: _cells(column, part, long_ids)
    literals = np.array(spelling.literals(), object)

    def make(part: slice) -> list[Any]:
        typed = spelling.cells(column.values[part], forms[part], literals)
        cells = zip(_cells(column, part, long_ids), typed, strict=True)
        return [_typed_cell(cell, text) if text else cell for cell, text in cells]

    return make


def _typed_cell(cell: Any, text: str) -> Any:
    if cell is None or (isinstance(cell, float) and _CODE.fullmatch(text)):
        return text
    if not isinstance(cell, float):
        return cell
    if text.endswith("%") and numeral(text):
        decimals = len(f"{cell:.15g}".partition(".")[2])
        return _Formatted(float(f"{cell / 100:.15g}"), f"0.{'0' * decimals}".rstrip(".") + "%")
    padded = _DECIMALS.fullmatch(text)
    exact = padded and float(text.replace(",", ".")) == cell
    return _Formatted(cell, "0." + "0" * len(padded[1])) if padded and exact else cell


def _has_long_ids(column: Column) -> bool:
    """Whole numbers of 16 digits, which only text can keep."""
    longest = max(map(abs, column.span)) if column.kind == "numeric" else 0
    return _SHEET_DIGITS <= longest < 2**53 and not (column.values % 1 > 0).any()


def _cells(column: Column, part: slice, as_text: bool) -> list[Any]:
    values = column.values[part]
    if column.kind == "date":
        moments: list[datetime | None] = moments_of(values).tolist()
        return moments
    if column.labelled:
        return [
            None if code != code else column.labels[int(code)] or None for code in values.tolist()
        ]
    cells: list[Any] = [None if value != value else value for value in values.tolist()]
    for row in np.flatnonzero(~np.isnan(values) if as_text else np.isinf(values)):
        cells[row] = column.show(values[row])
    return cells
