"""Tables that declare nothing: CSV and its kin, pasted cells, and the sheets of a workbook."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from algorithms.contract.steps import Step, Steps
from algorithms.core.text import Problem, Text
from workbench.files import limits
from workbench.files.draft import Draft
from workbench.files.kinds.numerals import is_gap, numeral
from workbench.files.layout.account import account_of
from workbench.files.layout.baskets import are_baskets, read_baskets
from workbench.files.layout.rows import Row
from workbench.files.text.columns import read_columns
from workbench.files.text.decoding import Block, between
from workbench.files.text.records import (
    NO_QUOTE,
    SPACES,
    Dialect,
    find_dialect,
    last_rows,
    rows_of,
    whole_records,
)
from workbench.files.text.split_warnings import splitting_warnings

_HEAD_ROWS, _HEAD_CELLS, _TAIL_ROWS = 200, 50_000, 60
_SEPARATORS = ",;\t|"
_QUOTED_LINE = re.compile(rb'^"((?:[^"]++|"")*+)"$', re.MULTILINE)
_SEPARATOR_LINE = re.compile(rb'"?sep=([ -~\t])"?[,; ]*\n', re.IGNORECASE)


def read_text(blocks: list[Block], suffix: str, draft: Draft) -> Steps[None]:
    """`suffix` is empty for pasted cells."""
    options, end = draft.options, blocks[-1].end
    separator = options.separator
    if stated := _SEPARATOR_LINE.match(blocks[0].data):
        blocks, separator = between(blocks, 2, end), separator or stated[1].decode()
    usual = separator or ("\t" if suffix in ("", ".tsv", ".tab") else ",")
    offered = separator or _SEPARATORS + ("" if suffix in ("", ".csv", ".tsv") else SPACES)
    if not separator and suffix not in (".csv", ".data", ".dat") and _tabs_line_up(blocks[:1]):
        offered = usual = "\t"
    dialect = find_dialect(between(blocks, options.header_row or 1, end), offered, usual)
    yield Step(0.0)
    if not separator and dialect.separator == "," and _is_column_of_numbers(blocks[0]):
        dialect = Dialect("\t")
    draft.options = replace(options, separator=dialect.separator)
    try:
        blocks = yield from whole_records(blocks, dialect, options.max_rows is not None)
    except Problem:
        if dialect.separator != "\t" or not _tabs_line_up(blocks):
            raise
        dialect = Dialect("\t", NO_QUOTE)
    yield from read_cells(blocks, dialect, draft, sheet=False)
    draft.notices += splitting_warnings(draft.columns, dialect.separator, chosen=bool(separator))


def read_cells(blocks: list[Block], dialect: Dialect, draft: Draft, *, sheet: bool) -> Steps[None]:
    options = draft.options
    head = list(_first_rows(blocks, dialect, options.header_row or 0))
    if not head:
        raise Problem("It is empty.")
    if not options.header_row and are_baskets(head, draft):
        draft.options = replace(options, header_row=0)
        return (yield from read_baskets(rows_of(blocks, dialect), head, draft))

    account = account_of(head, options, sheet=sheet, commas=dialect.separator == ",")
    draft.options = replace(options, header_row=account.header[0].line if account.header else 0)
    if len(account.names) == 1:
        blocks = [_with_gaps_marked(block) for block in blocks]
    stop = blocks[-1].end
    lines = sum(block.end - block.line for block in blocks)
    limits.check_shape(min(lines, options.max_rows or lines), len(account.names))
    yield Step()
    account.find_notes(last_rows(between(blocks, account.start, stop), dialect, _TAIL_ROWS))
    draft.notices += account.notices()
    if not account.header and options.header_row is None:
        draft.notices.append(
            Text("The first row looks like data, not names, so the columns are numbered.")
        )
    yield Step()
    body = between(blocks, account.start, account.notes[0].line if account.notes else stop)
    yield from read_columns(body, dialect, account, draft, sheet)


def _tabs_line_up(blocks: list[Block]) -> bool:
    """Whether each line is a whole row of cells between tabs. Commas and stray quotes are then
    only letters of free text."""
    lines = (line for block in blocks if b"\t" in block.data for line in block.data.split(b"\n"))
    counts = {line.count(b"\t") for line in lines if line}
    return len(counts) == 1 and 0 not in counts


def _with_gaps_marked(block: Block) -> Block:
    """In a file of one column, "" is how programs tell a missing value from an empty line."""
    if b'\n""\n' not in b"\n" + block.data:
        return block
    return Block(block.line, _QUOTED_LINE.sub(lambda m: m[0] if m[1] else b"?", block.data))


def _first_rows(blocks: list[Block], dialect: Dialect, header_line: int) -> Iterator[Row]:
    count = cells = 0
    for row in rows_of(blocks, dialect):
        limits.check_shape(0, len(row.cells))
        yield row
        if row.line > header_line:
            count, cells = count + 1, cells + len(row.cells)
        if count >= _HEAD_ROWS or (cells > _HEAD_CELLS and count >= 10):
            return


def _is_column_of_numbers(block: Block) -> bool:
    """A lone name above cells such as 1,250 or 1,5 heads one column, not two."""
    name, *cells = islice(filter(None, map(str.strip, [*block.lines(), "?"])), _HEAD_ROWS)
    numbers = [cell for cell in cells if not is_gap(cell)]
    return "," not in name and "," in "".join(numbers) and all(map(numeral, numbers))
