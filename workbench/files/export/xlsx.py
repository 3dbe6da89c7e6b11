"""Write a workbook of one sheet. Labels are written as strings, so none can be a formula."""

from __future__ import annotations

import tempfile
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from algorithms.compute.pool import chunks
from algorithms.contract.steps import Step, Steps
from algorithms.core.frames import moments_of
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LETTERS = 1_048_575, 16_384, 32_767
_CELLS_A_STEP = 5_000
_FIRST_SHEET_DATE = datetime(1900, 3, 1)  # Excel's calendar is wrong before this day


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
    for part in chunks(table.rows, _CELLS_A_STEP // len(table.columns) + 1):
        columns = [_cells(column, part) for column in table.columns]
        for row, cells in enumerate(zip(*columns, strict=True), part.start + 1):
            if all(cell is None for cell in cells):
                sheet.write_string(row, 0, "?")  # or it would pass for an empty row
            for place, cell in enumerate(cells):
                if isinstance(cell, float):
                    sheet.write_number(row, place, _Exact(cell))
                elif isinstance(cell, datetime) and cell >= _FIRST_SHEET_DATE:
                    timed = cell.time() != datetime.min.time()
                    sheet.write_datetime(row, place, cell, clock if timed else day)
                elif cell is not None:
                    _write_text(sheet, row, place, str(cell))
        yield Step(0.9 * part.stop / table.rows)


def _write_text(sheet: Any, row: int, place: int, text: str, style: Any = None) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own rich text, and copy it into the XML unescaped.
        sheet.write_rich_string(row, place, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, place, text, style)


def _cells(column: Column, part: slice) -> list[Any]:
    values = column.values[part]
    if column.kind == "date":
        moments: list[datetime | None] = moments_of(values).tolist()
        return moments
    if column.labelled:
        return [
            None if code != code else column.labels[int(code)] or None for code in values.tolist()
        ]
    cells: list[Any] = [None if value != value else value for value in values.tolist()]
    for row in np.flatnonzero(np.isinf(values)):
        cells[row] = column.show(values[row])
    return cells
