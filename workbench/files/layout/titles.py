"""What stands around a table: titles above it, and notes below."""

from __future__ import annotations

import re
from itertools import pairwise, takewhile

from workbench.files.kinds.numerals import is_gap
from workbench.files.layout.names import holds_names, holds_periods
from workbench.files.layout.rows import (
    NOTE,
    Row,
    ValueColumns,
    is_value,
    misfits,
    recurring,
    usual_width,
    value_columns,
)

_TITLES_AT_MOST = 40
_FAR_LINES = 20
_NOTE_SIGN = re.compile(r"[#*※○†©]|```|\d\) ")


def count_titles(rows: list[Row]) -> int:
    """How many rows stand above the first that is as full as the table's."""
    usual = usual_width(len(row.filled) for row in rows)
    if usual == 1:
        return _titles_of_one_column(rows)
    first = next(n for n, row in enumerate(rows) if 2 * len(row.filled) > usual)
    top, below = rows[first], rows[first + 1 :]
    if first and not holds_names(top, below, False) and not _holds_years(top, below):
        # Above bare data, a thin row may be a header with unnamed columns, or data with gaps.
        above = rows[first - 1]
        if above.end == rows[first].line and (not above[0] or is_value(above[0])):
            return first - 1
    # Wider titles, such as the details of an export, show by the header that follows them.
    for place in range(first + 1, min(len(rows) - 1, _TITLES_AT_MOST)):
        if _follows_titles(rows[first:place], rows[place], rows[place + 1 :]):
            return place
    return first


def notes_below(tail: list[Row], head: list[Row], width: int) -> list[Row]:
    """Those of the file's last rows that are remarks. `head` holds the first rows of data."""
    columns = value_columns([row for row in head if 2 * len(row.filled) > width])
    loose = list(takewhile(lambda row: _may_be_note(row, columns, width), reversed(tail[1:])))
    for place in range(len(tail) - len(loose), len(tail)):
        above, row = tail[place - 1], tail[place]
        text, gap = row.filled[0], row.line - above.end
        if any(text in other.cells for other in head if other.line < row.line):
            continue
        marked = (NOTE.match(text) or _NOTE_SIGN.match(text)) and not is_gap(text)
        worded = len(text.split()) > 3 or row.extent > width
        apart = gap > 0 and not is_value(text) and (len(row.filled) == 1 or worded)
        if text == "```" or (width > 1 and (marked or apart or gap > _FAR_LINES)):
            return tail[place:]
    return []


def _holds_years(row: Row, below: list[Row]) -> bool:
    return holds_periods(row, below, value_columns(below))


def _may_be_note(row: Row, columns: ValueColumns, width: int) -> bool:
    """A note may hold separators, but it does not fill the table's columns as data does."""
    if len(row.filled) == 1 or NOTE.match(row.filled[0]):
        return True
    if not columns:
        return len(row.filled) != width and len(row.filled[0].split()) > 3
    values = sum(not is_gap(row[place]) for place in columns) - len(misfits(row, columns))
    return not values or (len(row.filled[0].split()) > 3 and len(row.filled) != width)


def _titles_of_one_column(rows: list[Row]) -> int:
    """No width tells them from the data, so only a mark does, or the one empty line."""
    marked = len(list(takewhile(lambda row: row[0].startswith(("# ", "```")), rows[:-2])))
    gaps = [n for n, (above, row) in enumerate(pairwise(rows), 1) if row.line > above.end]
    if len(gaps) != 1 or gaps[0] > min(4, len(rows) - 4):
        return marked
    above, name, below = rows[: gaps[0]], rows[gaps[0]], rows[gaps[0] + 1 :]
    # Among cells that are all different words, a name would not stand out.
    telling = value_columns(below) or len({row.cells for row in below}) <= len(below) / 2
    data = any(is_value(row[0]) or recurring(row, below) for row in [*above, name])
    return gaps[0] if telling and not data else marked


def _follows_titles(above: list[Row], row: Row, below: list[Row]) -> bool:
    width = usual_width(other.extent for other in below)
    narrower = all(r.extent < width or r[0].startswith(("#", "```")) for r in above)
    apart = row.line > above[-1].end and len(above) <= len(below)
    if not (narrower or apart) or len(row.filled) < width - 1 or recurring(row, below):
        return False
    if any(row.cells == other.cells for other in above):
        return False  # the header again
    columns = value_columns(below)
    fitting = [r.extent == width and not misfits(r, columns) for r in above[1:]]
    return len(misfits(row, columns)) == len(columns) > 0 and not all(fitting or [0])
