"""The start of a file as some options read it, for choosing between them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

from algorithms.contract.steps import Steps
from algorithms.core.table import Table
from algorithms.core.text import Problem, Text
from workbench.files.draft import Draft, Format
from workbench.files.options import ImportOptions
from workbench.files.reading import CUT_SHORT, reading_into

PREVIEW_ROWS = 200
_OF_CELLS = ("date_order", "max_rows", "keep_totals")
_CHOICES: dict[Format, tuple[str, ...]] = {
    "text": ("encoding", "separator", "decimal", "header", *_OF_CELLS),
    "workbook": ("sheet", "header", *_OF_CELLS),
    "markup": ("encoding", "sheet", "decimal", "header", *_OF_CELLS),
    "json": ("encoding", *_OF_CELLS),
    "declared": ("encoding", "max_rows"),
    "parquet": ("max_rows",),
}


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
    rows = min(options.max_rows or PREVIEW_ROWS, PREVIEW_ROWS)
    draft, table, notices, fault = Draft(replace(options, max_rows=rows)), Table.of([]), [], None
    try:
        read = yield from reading_into(draft, path)
        table, notices = read.table, [n for n in read.notices if n.template != CUT_SHORT]
    except Problem as problem:
        fault = problem.text
    lines = "\n".join(f"{number:>3}│ {line}" for number, line in enumerate(draft.first_lines, 1))
    choices = _CHOICES[draft.format]
    return Preview(draft.options, choices, draft.sheets, lines, table, tuple(notices), fault)
