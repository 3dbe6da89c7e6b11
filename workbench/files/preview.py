"""The start of a file as some options read it, for choosing between them."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from algorithms.contract.steps import Steps
from algorithms.core.table import Table
from algorithms.core.text import Problem, Text
from workbench.files.found import Found
from workbench.files.options import STATISTICS_SUFFIXES, ImportOptions
from workbench.files.reading import CUT_SHORT, reading
from workbench.files.sheets.workbooks import sheet_names
from workbench.files.text.arff import is_arff
from workbench.files.text.decoding import read_blocks

PREVIEW_ROWS = 200
_LINES, _LETTERS = 100, 400


@dataclass(frozen=True)
class Preview:
    """`choices` names the options that apply to this kind of file, and `lines` holds its first
    lines, numbered. With a `fault` there is no table, but the rest still helps to mend it."""

    options: ImportOptions
    choices: tuple[str, ...]
    sheets: tuple[str, ...] = ()
    lines: str = ""
    table: Table = field(default_factory=lambda: Table.of([]))
    notices: tuple[Text, ...] = ()
    fault: Text | None = None


def previewing(path: Path, options: ImportOptions) -> Steps[Preview]:
    options = replace(options, max_rows=min(options.max_rows or PREVIEW_ROWS, PREVIEW_ROWS))
    preview = yield from _file_itself(path, options)
    try:
        read = yield from reading(path, options)
    except Problem as problem:
        return replace(preview, fault=problem.text)
    notices = tuple(notice for notice in read.notices if notice.template != CUT_SHORT)
    return replace(preview, options=read.options, table=read.table, notices=notices)


def _file_itself(path: Path, options: ImportOptions) -> Steps[Preview]:
    of_cells = ("header", "date_order", "max_rows")
    if sheets := sheet_names(path):
        return Preview(options, ("sheet", *of_cells), sheets)
    declared, lines, found = path.suffix.lower() == ".arff", "", Found(options)
    if path.suffix.lower() in STATISTICS_SUFFIXES:
        return Preview(options, ("encoding", "max_rows"))
    with suppress(Problem, OSError):
        block, *_ = yield from read_blocks(path, found)
        declared |= is_arff(block)
        numbered = enumerate(block.lines()[:_LINES], 1)
        lines = "\n".join(f"{number:>3}│ {line[:_LETTERS]}" for number, line in numbered)
    choices = ("max_rows",) if declared else ("separator", "decimal", *of_cells)
    return Preview(found.options, ("encoding", *choices), (), lines)
