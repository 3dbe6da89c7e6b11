"""xlsx, xls and ods. A sheet is set out as CSV, so that one rule finds the table in both."""

from __future__ import annotations

import zipfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import python_calamine as calamine

from algorithms.contract.steps import Step, Steps, within
from algorithms.core.text import Problem, Text
from workbench.files import limits
from workbench.files.found import Found
from workbench.files.text.decoding import BLOCK_BYTES, Block
from workbench.files.text.delimited import read_cells
from workbench.files.text.records import Dialect

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CELLS_A_STEP = 20_000
_ROWS_ABOVE_THE_DATA = 1000
_COVER_LINES = 5


def sheet_names(path: Path) -> tuple[str, ...]:
    """The visible sheets first. A file that is not a workbook has none."""
    try:
        with path.open("rb") as file:
            if file.read(4) not in WORKBOOK_STARTS:
                return ()
            file.seek(0)
            with calamine.load_workbook(file) as workbook:
                return _names(workbook)
    except (calamine.CalamineError, OSError):
        return ()


def read_workbook(path: Path, found: Found) -> Steps[None]:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                limits.check_bytes(sum(entry.file_size for entry in archive.infolist()))
        with path.open("rb") as file, calamine.load_workbook(file) as workbook:
            found.sheets = _names(workbook)
            yield Step(0.0)
            sheet = _chosen(workbook, found)
    except calamine.PasswordError:
        raise Problem("It is protected by a password. Save a copy without one.") from None
    except (calamine.CalamineError, zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise Problem(
            "It is damaged, or is not a workbook ({reason}).", reason=str(error)[:100]
        ) from None
    found.options = replace(found.options, sheet=sheet.name)
    blocks = yield from within(_blocks(sheet, found.options.max_rows), 0.2, 0.8)
    yield from within(read_cells(blocks, Dialect(","), found, sheet=True), 0.8, 1.0)


def _names(workbook: calamine.CalamineWorkbook) -> tuple[str, ...]:
    sheets = [s for s in workbook.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    sheets.sort(key=lambda sheet: sheet.visible != calamine.SheetVisibleEnum.Visible)
    return tuple(sheet.name for sheet in sheets)


def _chosen(workbook: calamine.CalamineWorkbook, found: Found) -> calamine.CalamineSheet:
    wanted = found.options.sheet
    if wanted is not None and wanted not in found.sheets:
        raise Problem("There is no sheet {name}. Sheets: {all}.", name=wanted, all=found.sheets)
    cover = None
    for name in found.sheets if wanted is None else [wanted]:
        sheet = _sheet(workbook, name)
        if sheet.height > 1 and (sheet.width > 1 or sheet.height > _COVER_LINES):
            break
        if sheet.height and cover is None:
            cover = sheet  # only a note, if another sheet has a table
    else:
        if cover is None:
            raise Problem("It is empty.")
        sheet = cover
    if wanted is None and len(found.sheets) > 1:
        found.notices.append(
            Text(
                "The sheet {name} was read. The import options offer the others: {others}.",
                name=sheet.name,
                others=[name for name in found.sheets if name != sheet.name],
            )
        )
    return sheet


def _sheet(workbook: calamine.CalamineWorkbook, name: str) -> calamine.CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _blocks(sheet: calamine.CalamineSheet, rows: int | None) -> Steps[list[Block]]:
    """A line for each row of the sheet, so that line numbers are row numbers."""
    height = (sheet.end or (0, 0))[0] + 1
    height = height if rows is None else min(height, rows + _ROWS_ABOVE_THE_DATA)
    limits.check_shape(height, sheet.width)
    blocks: list[Block] = []
    lines: list[str] = []
    size = 0
    for number, row in enumerate(islice(_unmerged(sheet), height), 1):
        lines.append(",".join(map(_cell, row)) + "\n")
        size += len(lines[-1])
        if size > BLOCK_BYTES:
            blocks.append(Block(number + 1 - len(lines), "".join(lines).encode()))
            lines, size = [], 0
        if number % (_CELLS_A_STEP // sheet.width + 1) == 0:
            yield Step(number / height)
    if lines:
        blocks.append(Block(blocks[-1].end if blocks else 1, "".join(lines).encode()))
    return blocks


def _unmerged(sheet: calamine.CalamineSheet) -> Iterator[list[Any]]:
    """A cell merged down a column belongs to each of its rows."""
    try:
        merged = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:
        merged = []
    left = (sheet.start or (0, 0))[1]
    starting: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, last) in merged:
        if column == last and 0 <= column - left < sheet.width:
            starting.setdefault(top, []).append((column - left, bottom))
    carried: dict[int, tuple[Any, int]] = {}
    for number, cells in enumerate(sheet.iter_rows()):
        row = cells[-sheet.width :]
        carried = {place: held for place, held in carried.items() if number <= held[1]}
        if any(cell != "" for cell in row):
            for place, (value, _) in carried.items():
                row[place] = value
        carried |= {place: (row[place], bottom) for place, bottom in starting.get(number, ())}
        yield row


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0") if abs(value) < 2**53 else f"{value:.17e}"
    if isinstance(value, str | timedelta):
        text = str(value).replace("\r\n", "\r").replace("\n", "\r").replace("\0", "")
        return '"' + text.replace('"', '""') + '"' if text else ""
    return str(value).upper() if isinstance(value, bool) else str(value)
