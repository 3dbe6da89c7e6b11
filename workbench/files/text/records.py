"""Separators, quotes and records. pandas reads the bulk of the cells, but it is lenient about
quotes and counts records, not lines, so the checking and the line numbers are here."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import clevercsv

from algorithms.contract.steps import Step, Steps
from algorithms.core.text import Problem
from workbench.files import limits
from workbench.files.kinds.cells import tidy
from workbench.files.layout.rows import Row
from workbench.files.text.decoding import Block

SPACES = " "
NO_QUOTE = "\x01"
_SAMPLE_BYTES = 2**14
_QUOTED_LINES = re.compile(r'(?<![^,;|\t \n])"[^"\n]*+\n[^"]*+(?:""[^"]*+)*"(?![^,;|\t \n])')

csv.field_size_limit(limits.MAX_LINE_BYTES)


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'


def find_dialect(blocks: list[Block], separators: str, usual: str) -> Dialect:
    """`usual` serves a table of one column, which has no separator to find."""
    data = blocks[0].data if blocks else b""
    # A sample that ended inside a quoted cell would speak against the true dialect.
    end = data.find(b"\n", _SAMPLE_BYTES) + 1 or len(data)
    while data.count(b'"', 0, end) % 2 and end < min(len(data), 2 * _SAMPLE_BYTES):
        end = data.find(b"\n", end) + 1
    # The library would split the lines of a quoted cell, if they were more regular than the table.
    sample = _QUOTED_LINES.sub('"x"', data[:end].decode())
    detected = clevercsv.Detector().detect(sample, delimiters=separators) if sample else None
    if detected is None:
        return Dialect(usual)
    return Dialect(detected.delimiter or usual, "'" if detected.quotechar == "'" else '"')


def whole_records(blocks: list[Block], dialect: Dialect, cut_short: bool) -> Steps[list[Block]]:
    """Join blocks that part inside a quoted cell, and refuse a quote that swallows other rows."""
    quote = dialect.quote.encode()
    sound, quoted, quoting = _patterns(dialect)
    whole: list[Block] = []
    unfinished: Block | None = None
    opened = 0
    for block in blocks:
        if dialect.separator == SPACES:
            block = Block(block.line, block.data.replace(b"\t", b" "))
        if unfinished:
            block, unfinished = Block(unfinished.line, unfinished.data + block.data), None
        data, pieces, at = block.data, [], 0
        while quote in data and (cells := sound.match(data, at)) and cells.end() < len(data):
            if plain := quoting.match(data, cells.end()):
                # As in `"Best" burger`: the quotes belong to the text.
                pieces += [cells[0], quote, plain[0].replace(quote, quote * 2), quote]
                at = plain.end()
                continue
            opened = block.line_at(cells.end())
            if quoted.match(data, cells.end()) or len(data) > limits.MAX_LINE_BYTES:
                raise _unclosed(opened)
            unfinished = block
            break
        if not unfinished:
            whole.append(Block(block.line, b"".join([*pieces, data[at:]])) if pieces else block)
        yield Step()
    if unfinished and not (cut_short and whole):
        raise _unclosed(opened)
    return whole


def _patterns(dialect: Dialect) -> list[re.Pattern[bytes]]:
    q, ends = dialect.quote, re.escape(dialect.separator) + r"\n"
    pad = "" if dialect.separator == SPACES else " *+"
    quoted = f"{pad}{q}[^{q}]*+(?:{q}{q}[^{q}]*+)*{q}(?!{q})"
    sound = f"(?:{quoted}{pad}[{ends}]|[^{q}]*[{ends}]|{pad}[^{q}{ends}][^{ends}]*+[{ends}])*"
    quoting = f"{pad}{q}[^{q}{ends}]*+{q}[^{ends}]++"
    return [re.compile(pattern.encode()) for pattern in (sound, quoted, quoting)]


def _unclosed(line: int) -> Problem:
    return Problem(
        "The quote that opens a cell on line {line} does not close at the end of a cell. "
        "Close it or remove it.",
        line=str(line),
    )


def raw_rows(block: Block, dialect: Dialect) -> Iterator[tuple[int, int, list[str]]]:
    """Each record's first line, the line after it, and its cells as they stand."""
    reader = csv.reader(
        io.StringIO(block.data.decode(), newline="\n"),
        delimiter=dialect.separator,
        quotechar=dialect.quote,
        skipinitialspace=True,
    )
    line = block.line
    for cells in reader:
        if dialect.separator == SPACES and cells and not cells[-1]:
            cells.pop()
        yield line, block.line + reader.line_num, cells
        line = block.line + reader.line_num


def rows_of(blocks: Iterable[Block], dialect: Dialect) -> Iterator[Row]:
    """The rows that have any cell filled."""
    q, edge = dialect.quote, re.escape(dialect.separator)
    all_quoted = re.compile(f"(?:{q}[^{q}]*+(?:{q}{q}[^{q}]*+)*{q}(?:{edge}|$))+".encode())
    for block in blocks:
        lines = block.data.split(b"\n")
        for line, end, cells in raw_rows(block, dialect):
            text = b"\n".join(lines[line - block.line : end - block.line])
            row = Row(line, end, tuple(map(tidy, cells)), bool(all_quoted.fullmatch(text)))
            if row.filled:
                yield row


def last_rows(blocks: list[Block], dialect: Dialect, count: int) -> list[Row]:
    rows: list[Row] = []
    for block in reversed(blocks):
        # Without quotes every line is a record, so the block's end is enough.
        cut = (
            0 if dialect.quote.encode() in block.data else block.data.rfind(b"\n", 0, -(2**16)) + 1
        )
        end = Block(block.line_at(cut), block.data[cut:])
        filled = [raw for raw in raw_rows(end, dialect) if "".join(raw[2]).strip()]
        if cut and len(filled) < count:
            filled = [raw for raw in raw_rows(block, dialect) if "".join(raw[2]).strip()]
        rows[:0] = [Row(a, b, tuple(map(tidy, cells))) for a, b, cells in filled[-count:]]
        if len(rows) >= count:
            break
    return [row for row in rows[-count:] if row.filled]


def joined(rows: Iterable[Sequence[str]], dialect: Dialect) -> bytes:
    q = dialect.quote
    between_cells = q + dialect.separator + q
    lines = (q + between_cells.join([c.replace(q, q + q) for c in row]) + q + "\n" for row in rows)
    return "".join(lines).encode()
