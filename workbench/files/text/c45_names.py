"""C4.5's pair of files: `.names` declares the columns, and `.data` or `.test` holds the rows.

Most `.names` files in the UCI repository are prose. Their `.data` is read as plain text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from algorithms.contract.steps import Steps
from algorithms.core.text import Text
from workbench.files.draft import Draft
from workbench.files.kinds.cells import tidy
from workbench.files.kinds.dates import moment
from workbench.files.kinds.numerals import NAN
from workbench.files.layout.names import unique_names
from workbench.files.text.declared import (
    Cells,
    Declared,
    check_count,
    declared_labels,
    read_declared,
)
from workbench.files.text.decoding import Block, read_blocks
from workbench.files.text.delimited import read_text

_COMMENT = re.compile(r"(?<!\\)\|.*")
_ENTRY_END = re.compile(r"(?<!\\)\.(?=\s|\Z)|(?<![,:\s])[ \t]*\n(?!\s*,)")
_COMMA = re.compile(r"(?<!\\),")
_COLON = re.compile(r"(?<!\\):")
_SPECIAL = (b"\\", b"|", b'"', b"N/A")


def sibling(path: Path, suffix: str) -> Path | None:
    candidates = (path.with_suffix(suffix), path.with_suffix(suffix.upper()))
    return next((candidate for candidate in candidates if candidate.is_file()), None)


def read_pair(blocks: list[Block], names: Path, draft: Draft) -> Steps[None]:
    given = replace(draft.options, encoding=None, max_rows=None)
    text = ""
    if names.stat().st_size:
        text = "".join(b.data.decode() for b in (yield from read_blocks(names, Draft(given))))
    columns, target = _declarations(text)
    first = next(filter(None, map(_cells, blocks[0].lines())), [])
    if not columns or len(first) != len(columns):
        draft.notices.append(
            Text(
                "{file} does not declare these columns in C4.5's format, so it was not used.",
                file=names.name,
            )
        )
        yield from read_text(blocks, ".data", draft)
        return
    for column, name in zip(columns, unique_names([c.name for c in columns]), strict=True):
        column.name = name
    draft.target = target
    # A row may end in a full stop.
    rows = [
        Block(
            b.line,
            b.data.replace(b"\\.\n", b"\\..\n").replace(b".\n", b" \n").replace(b" \n", b"\n"),
        )
        for b in blocks
    ]
    yield from read_declared(rows, columns, partial(_row, len(columns)), '"', _SPECIAL, draft)


def _declarations(text: str) -> tuple[list[Declared], str | None]:
    """The first entry lists the classes, or names the attribute that is the target."""
    entries = list(filter(str.strip, _ENTRY_END.split(_COMMENT.sub("", text))))
    columns: list[Declared] = []
    for entry in entries[1:]:
        parts = _COLON.split(entry)
        if len(parts) != 2:
            return [], None
        name, values = _plain(parts[0]), list(_values(parts[1]))
        if name.lower() in ("attributes included", "attributes excluded"):
            for column in columns:
                column.aside |= (column.name in values) == name.lower().endswith("excluded")
        elif not parts[1].startswith("="):  # C5.0's computed attributes have no cells
            columns.append(_declaration(name, values))
    if not columns or _COLON.search(entries[0]):
        return [], None
    classes = list(_values(entries[0]))
    for column in columns:
        if [column.name] == classes:
            column.aside = False
            return columns, column.name
    regression = classes == ["continuous"]
    return [
        *columns,
        Declared("class", "numeric") if regression else declared_labels("class", classes),
    ], None


def _declaration(name: str, values: list[str]) -> Declared:
    word = values[0].lower() if len(values) == 1 else ""
    if word == "continuous":
        return Declared(name, "numeric")
    if word in ("date", "timestamp"):
        return Declared(name, "date", seconds=lambda cell: (moment(cell) or [NAN])[0])
    if word in ("ignore", "label", "time"):
        return Declared(name, "text", open=True)
    if re.fullmatch(r"discrete(?: \d+)?", word):
        return Declared(name, "nominal", open=True)
    column = declared_labels(name, (value.removeprefix("[ordered]").strip() for value in values))
    column.ordered = bool(values) and values[0].startswith("[ordered]")
    return column


def _plain(text: str) -> str:
    return tidy(re.sub(r"\\(.)", r"\1", " ".join(text.split())))


def _values(text: str) -> Iterator[str]:
    return filter(None, map(_plain, _COMMA.split(text)))


def _cells(line: str) -> list[str]:
    row = re.sub(r"(?<!\\)\.$", "", _COMMENT.sub("", line).strip())
    return [_plain(cell) for cell in _COMMA.split(row)] if row else []


def _row(width: int, line: str) -> tuple[Cells, float] | None:
    cells = _cells(line)
    if not cells:
        return None
    check_count(len(cells), width)
    return enumerate(None if cell in ("", "?", "N/A") else cell for cell in cells), 1.0
