"""Excel's workbooks: xlsx and xlsb through calamine, and the older xls through xlrd."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import python_calamine as calamine

from algorithms.contract.steps import Step, Steps
from workbench.files.sheets.grid import Grid, Merge, grid_of, is_percent_format, percent
from workbench.files.sheets.inspection import inspect_sheet, without_cells

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


class ZippedWorkbook:
    """`names` lists the visible sheets first."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file, calamine.load_workbook(file) as book:
            sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        sheets.sort(key=lambda sheet: sheet.visible != calamine.SheetVisibleEnum.Visible)
        self.names = tuple(sheet.name for sheet in sheets)

    def grid(self, name: str) -> Steps[Grid]:
        with ZipFile(self.path) as archive:
            inspection = yield from inspect_sheet(archive, name, self.path.stat().st_size)
            strays, part, mended = inspection.strays(), inspection.part, io.BytesIO()
            if strays:
                with ZipFile(mended, "w") as copy:
                    copy.writestr(part, without_cells(archive.read(part), strays, ".bin" in part))
                    for entry in set(archive.namelist()) - {part}:
                        copy.writestr(entry, archive.read(entry))
                mended.seek(0)
        yield Step()
        with (
            mended if strays else self.path.open("rb") as file,
            calamine.load_workbook(file) as book,
        ):
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        left = (sheet.start or (0, 0))[1]
        merges = [
            Merge(top, bottom, column - left)
            for (top, column), (bottom, last) in sheet.merged_cell_ranges
            if column == last
        ]
        return Grid(_rows(sheet, inspection.percentages), sheet.height, sheet.width, merges, strays)


def _rows(
    sheet: calamine.CalamineSheet, percentages: dict[int, list[int]]
) -> Iterator[tuple[int, list[Any]]]:
    top, left = sheet.start or (0, 0)
    for number, cells in enumerate(sheet.iter_rows()):
        row: list[Any] = cells[-sheet.width :]
        for place in (column - left for column in percentages.get(number, ())):
            if 0 <= place < len(row) and type(row[place]) in (int, float):
                row[place] = percent(row[place])
        if number >= top:
            yield number, row


class OldWorkbook:
    """xlrd keeps one copy of a shared string and only the cells that there are."""

    def __init__(self, path: Path) -> None:
        import xlrd

        data = path.read_bytes()
        if _ENCRYPTED in data:
            raise calamine.PasswordError
        try:
            self.book = xlrd.open_workbook(
                file_contents=data,
                logfile=io.StringIO(),
                formatting_info=True,
                ragged_rows=True,
                ignore_workbook_corruption=True,
            )
        except MemoryError:
            raise
        except Exception as error:  # it lets through whatever a damaged record causes
            raise (
                calamine.PasswordError if "encrypted" in str(error) else ValueError(error)
            ) from None
        self.names = tuple(s.name for s in sorted(self.book.sheets(), key=lambda s: s.visibility))

    def grid(self, name: str) -> Steps[Grid]:
        sheet, formats = self.book.sheet_by_name(name), self.book.format_map
        percentages = {
            style.xf_index
            for style in self.book.xf_list
            if style.format_key in formats
            and is_percent_format(formats[style.format_key].format_str or "")
        }
        rows = {}
        for number in range(sheet.nrows):
            rows[number] = [self._value(cell, percentages) for cell in sheet.row(number)]
            if number % 500 == 0:
                yield Step()
        ranges = sheet.merged_cells
        return grid_of(rows, [Merge(a, b - 1, c) for a, b, c, end in ranges if end == c + 1])

    def _value(self, cell: Any, percentages: set[int]) -> Any:
        import xlrd

        if cell.ctype == xlrd.XL_CELL_DATE:
            with suppress(OverflowError, ValueError):
                moment = xlrd.xldate_as_datetime(cell.value, self.book.datemode)
                return (
                    moment.time() if cell.value < 1 else moment if cell.value % 1 else moment.date()
                )
        if cell.ctype == xlrd.XL_CELL_NUMBER and cell.xf_index in percentages:
            return percent(cell.value)
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        return "" if cell.ctype == xlrd.XL_CELL_ERROR else cell.value
