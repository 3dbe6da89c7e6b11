"""Open a workbook of any format, and choose its sheet."""

from __future__ import annotations

import struct
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Protocol
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import python_calamine as calamine

from algorithms.contract.steps import Step, Steps, aside
from algorithms.core.text import Problem, Text
from workbench.files import limits
from workbench.files.draft import Draft
from workbench.files.sheets.excel import OldWorkbook, ZippedWorkbook
from workbench.files.sheets.grid import Grid, read_grid
from workbench.files.sheets.opendocument import CONTENT, OpenDocument

ZIP_START, OLD_EXCEL_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, struct.error),
    *(calamine.CalamineError, ParseError, ExpatError, ValueError, LookupError, OverflowError),
)
_COVER_LINES = 5


class Workbook(Protocol):
    """A sheet is unpacked only when its grid is asked for."""

    names: tuple[str, ...]

    def grid(self, name: str) -> Steps[Grid]: ...


def is_workbook(path: Path, start: bytes) -> bool:
    """A zip file is one unless it opens and lacks a workbook's entries."""
    if start.startswith(ZIP_START):
        with suppress(*DAMAGE), zipfile.ZipFile(path) as archive:
            return not {"[Content_Types].xml", CONTENT}.isdisjoint(archive.namelist())
    return start.startswith((ZIP_START, OLD_EXCEL_START))


def read_workbook(path: Path, start: bytes, draft: Draft) -> Steps[None]:
    try:
        workbook = OldWorkbook(path) if start.startswith(OLD_EXCEL_START) else _zipped(path)
        yield Step()
        grid = yield from aside(chosen_grid(workbook, draft))
    except calamine.PasswordError:
        raise Problem("It is protected by a password. Save a copy without one.") from None
    except DAMAGE as error:
        raise Problem(
            "It is damaged, or is not a workbook ({reason}).", reason=str(error)[:100]
        ) from None
    yield from read_grid(grid, draft, path.stat().st_size)


def chosen_grid(workbook: Workbook, draft: Draft) -> Steps[Grid]:
    """The sheet that the options name, or else the first that holds a table."""
    wanted, draft.sheets = draft.options.sheet, workbook.names
    if wanted is not None and wanted not in draft.sheets:
        raise Problem("There is no sheet {name}. Sheets: {all}.", name=wanted, all=draft.sheets)
    cover = None
    for name in draft.sheets if wanted is None else [wanted]:
        grid = yield from workbook.grid(name)
        if grid.height > 1 and (grid.width > 1 or grid.height > _COVER_LINES):
            break
        if grid.height and cover is None:
            cover = name, grid  # only a note, if another sheet has a table
    else:
        if cover is None:
            raise Problem("It is empty.")
        name, grid = cover
    if wanted is None and len(draft.sheets) > 1:
        draft.notices.append(
            Text(
                "The sheet {name} was read. The import options offer the others: {others}.",
                name=name,
                others=[other for other in draft.sheets if other != name],
            )
        )
    draft.options = replace(draft.options, sheet=name)
    return grid


def _zipped(path: Path) -> Workbook:
    with zipfile.ZipFile(path) as archive:
        limits.check_unpacked(sum(e.file_size for e in archive.infolist()), path.stat().st_size)
        return OpenDocument(path) if CONTENT in archive.namelist() else ZippedWorkbook(path)
