"""Find the table among a file's rows: titles, the header, a units row, and notes below.

One rule serves text and workbooks. Whatever it leaves out, it says.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, takewhile

from algorithms.core.text import Problem, Text
from workbench.files.layout.dates import moment
from workbench.files.layout.numerals import is_gap, numeral
from workbench.files.text.records import Row

_TITLES_AT_MOST = 40
_JUDGED_COLUMNS = 300
_YEAR = re.compile(r"(?:1[89]|2[01])\d\d(?:\.\d\d?)?")
_NOTE = re.compile(
    r"[#*※]|```|(?:sources?|notes?|출처|자료|주|단위|비고)\s*\d*\s*[:)]", re.IGNORECASE
)
_BRACKETED = re.compile(r"[(\[].*[)\]]")
_UNIT = re.compile(r"\D{1,20}[23]?")
_TOTAL = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|summe|gesamt|average|mean"
    r"|합 ?계|총 ?계|총합계?|소계|계|전체|전국|평균) ?:?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Layout:
    """`names` may be empty or repeated. The rows begin on line `start` with those in `head`."""

    header_line: int
    names: tuple[str, ...]
    start: int
    head: list[Row]
    notices: list[Text]


def find_layout(rows: list[Row], header_line: int | None, *, sheet: bool) -> Layout:
    """`rows` are the first filled rows of the file, reaching well past `header_line`."""
    if header_line:
        first = next((n for n, row in enumerate(rows) if row.line == header_line), None)
        if first is None:
            raise Problem("There are no column names on line {line}.", line=str(header_line))
    else:
        first = _titles(rows)
    top, below = rows[first], rows[first + 1 :]
    headed = bool(header_line) or (header_line is None and _is_header(top, below, sheet))
    if headed and not below:
        raise Problem("It has column names but no rows of data.")

    notices = []
    names = top.cells
    if headed and header_line is None and _is_lower_header(top, below):
        first, top, below = first + 1, below[0], below[1:]
        names = top.cells
    if headed and first and (joined := _under_groups(rows[first - 1], top)):
        first, names = first - 1, joined
        notices.append(
            Text("The names on lines {lines} were joined.", lines=lines_of([rows[first], top]))
        )
    if first:
        notices.append(
            Text(
                "Titles above the table were skipped (line {lines}): {text}",
                lines=lines_of(rows[:first]),
                text=excerpt(rows[0]),
            )
        )
    if not headed:
        head = rows[first:]
        width = max(row.extent for row in head) if sheet else _usual(len(r.cells) for r in head)
        if header_line is None:
            notices.append(
                Text("The first row looks like data, not names, so the columns are numbered.")
            )
        return Layout(0, ("",) * width, top.line, head, notices)

    start = top.end
    while len(below) > 1 and (_is_rule(below[0], below[1:]) or _is_units(below[0], below[1:])):
        notices.append(
            Text(
                "The row on line {line} holds units or remarks, not data, and was skipped: {text}",
                line=str(below[0].line),
                text=excerpt(below[0]),
            )
        )
        start, below = below[0].end, below[1:]
    return Layout(top.line, _spanning(names, below, sheet), start, below, notices)


def notes_below(tail: list[Row], layout: Layout) -> list[Row]:
    """The last rows of the file, where they are remarks and not data."""
    width, notes = len(layout.names), list[Row]()
    single = list(takewhile(lambda row: len(row.filled) == 1, reversed(tail[1:])))[::-1]
    for above, row in pairwise(tail[len(tail) - len(single) - 1 :]):
        text = row.filled[0]
        apart = width > 1 and row.line > above.end and not _is_value(text)
        marked = _NOTE.match(text) and not is_gap(text) and (width > 1 or text == "```")
        if notes or ((apart or marked) and not any(text in r.cells for r in _before(layout, row))):
            notes.append(row)
    return notes


def is_totals(row: Row, layout: Layout) -> bool:
    """Whether the row is labelled as a total, and no other row is."""
    others = [other for other in layout.head if other.line != row.line]
    return len(others) > 1 and any(
        _TOTAL.fullmatch(cell) and not any(other[place] == cell for other in others)
        for place, cell in enumerate(row.cells[:_JUDGED_COLUMNS])
    )


def lines_of(rows: Sequence[Row]) -> str:
    return str(rows[0].line) if len(rows) == 1 else f"{rows[0].line}–{rows[-1].line}"


def excerpt(row: Row) -> str:
    text = ", ".join(row.filled[:20]).replace("\n", " ")
    return text if len(text) <= 60 else text[:59] + "…"


def _before(layout: Layout, row: Row) -> list[Row]:
    return [other for other in layout.head if other.line < row.line]


def _usual(widths: Iterable[int]) -> int:
    """The width that most cells lie in, so that many short titles cannot outvote the table."""
    return max(Counter(widths).items(), key=lambda item: item[0] * item[1])[0]


def _is_value(cell: str) -> bool:
    return numeral(cell) is not None or moment(cell) is not None


def _value_columns(rows: list[Row]) -> dict[int, bool]:
    """The columns that hold numbers (True) or dates (False)."""
    found = {}
    judged = rows[:30]
    for place in range(min(max((row.extent for row in judged), default=0), _JUDGED_COLUMNS)):
        cells = [row[place] for row in judged if not is_gap(row[place])]
        if 2 * sum(numeral(cell) is not None for cell in cells) > len(cells):
            found[place] = True
        elif 2 * sum(moment(cell) is not None for cell in cells) > len(cells):
            found[place] = False
    return found


def _words_over_values(row: Row, columns: dict[int, bool]) -> list[str]:
    """The row's cells that are out of place in a column of numbers or dates."""
    return [
        row[place]
        for place, numeric in columns.items()
        if not is_gap(row[place]) and (numeral if numeric else moment)(row[place]) is None
    ]


def _titles(rows: list[Row]) -> int:
    usual = _usual(len(row.filled) for row in rows)
    if usual == 1:
        return _titles_of_one_column(rows)
    first = next(n for n, row in enumerate(rows) if 2 * len(row.filled) > usual)
    if first and not _is_header(rows[first], rows[first + 1 :], False):
        # Above bare data, a thin row may be a header with unnamed columns, or data with gaps.
        above = rows[first - 1]
        if above.end == rows[first].line and (not above[0] or _is_value(above[0])):
            return first - 1
    # Wider titles, such as the details of an export, show by the header that follows them.
    for place in range(first + 1, min(len(rows) - 1, _TITLES_AT_MOST)):
        if _follows_titles(rows[first:place], rows[place], rows[place + 1 :]):
            return place
    return first


def _titles_of_one_column(rows: list[Row]) -> int:
    """No width tells them from the data, so only a mark does, or the one empty line."""
    marked = len(list(takewhile(lambda row: row[0].startswith(("# ", "```")), rows[:-2])))
    gaps = [n for n, (above, row) in enumerate(pairwise(rows), 1) if row.line > above.end]
    if len(gaps) != 1 or gaps[0] > min(4, len(rows) - 4):
        return marked
    above, name, below = rows[: gaps[0]], rows[gaps[0]], rows[gaps[0] + 1 :]
    # Among cells that are all different words, a name would not stand out.
    telling = _value_columns(below) or len({row.cells for row in below}) <= len(below) / 2
    data = any(_is_value(row[0]) or _recurring(row, below) for row in [*above, name])
    return gaps[0] if telling and not data else marked


def _follows_titles(above: list[Row], row: Row, below: list[Row]) -> bool:
    width = _usual(other.extent for other in below)
    narrower = all(r.extent < width or r[0].startswith(("#", "```")) for r in above)
    apart = row.line > above[-1].end and len(above) <= len(below) and row.cells != above[0].cells
    if not (narrower or apart) or len(row.filled) < width - 1 or _recurring(row, below):
        return False
    columns = _value_columns(below)
    fitting = [r.extent == width and not _words_over_values(r, columns) for r in above[1:]]
    return len(_words_over_values(row, columns)) == len(columns) > 0 and not all(fitting or [0])


def _is_header(row: Row, below: list[Row], sheet: bool) -> bool:
    quoted_below = 2 * sum(other.all_quoted for other in below) > len(below)
    if row.all_quoted and not quoted_below:
        return True
    if not below:
        return not all(map(_is_value, row.filled))
    columns = _value_columns(below)
    if _words_over_values(row, columns):
        return True
    values = [row[place] for place in columns if not is_gap(row[place])]
    recurring = _recurring(row, below, columns)
    if not values:
        return sheet or 2 * recurring <= len(row.filled[:_JUDGED_COLUMNS])
    if recurring:
        return False
    if all(map(_YEAR.fullmatch, values)):
        under = [other[place] for other in below for place in columns if other[place]]
        return len(set(values)) == len(values) and not all(map(_YEAR.fullmatch, under))
    # Numbered questions or wavelengths, or the 0, 1, 2, … that pandas writes for no names.
    if values == ["0", "1"] and row.extent > 2 and len(below) > 2:
        under = [other[place] for other in below for place in columns if row[place]]
        return not any(map(str.isdigit, under))
    alike = all(cell.isdigit() for other in below for cell in other.filled)
    return _counts_up(values) and not alike and not _counts_up([below[0][n] for n in columns])


def _recurring(row: Row, below: list[Row], skipped: Iterable[int] = ()) -> int:
    """How many of the row's cells are found again in their own column, as labels are."""
    places = set(range(min(row.extent, _JUDGED_COLUMNS))) - set(skipped)
    # A copy of the whole row may be the header again, where files were joined.
    others = [other for other in below if other.cells != row.cells or row.extent == 1]
    return sum(any(other[n] == row[n] for other in others) for n in places if row[n])


def _counts_up(cells: list[str]) -> bool:
    if len(cells) < 3 or not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(cells)}
    return len(steps) == 1 and min(steps) > 0


def _is_lower_header(top: Row, below: list[Row]) -> bool:
    """Whether `top` only names groups of columns, and the names proper come next."""
    width = max(top.extent, below[0].extent)
    if len(below) < 2 or len(set(top.filled)) + (not top[0]) >= width:
        return False
    columns = _value_columns(below[1:])
    words = _words_over_values(below[0], columns)
    if len(words) < len(columns) or any(map(_BRACKETED.fullmatch, words)):
        return False
    complete = len(set(below[0].filled)) == width and not _recurring(below[0], below[1:])
    return len(words) > 1 or (len(words) == 1 and complete and len(top.filled) < width)


def _under_groups(groups: Row, header: Row) -> tuple[str, ...]:
    """Names joined to the groups above them, where they cannot stand alone."""
    start = min(groups.cells.index(groups.filled[0]), header.cells.index(header.filled[0]))
    alone = len(set(header.filled)) == header.extent - start
    if alone or groups.end != header.line or len(groups.filled) < 2:
        return ()
    places = range(max(len(header.cells), groups.extent))
    spread = accumulate([groups[n] for n in places], _own_or_left)
    return tuple(
        " ".join(dict.fromkeys(filter(None, (group, header[n])))) if header[n] else groups[n]
        for n, group in enumerate(spread)
    )


def _own_or_left(left: str, own: str) -> str:
    return own or left


def _is_rule(row: Row, below: list[Row]) -> bool:
    """Lines drawn under the header, or a row of units that has only dashes."""
    dashes = all(re.fullmatch(r":?[-=]+:?", cell) for cell in row.filled)
    return dashes and len(row.cells) > 1 and not _recurring(row, below)


def _is_units(row: Row, below: list[Row]) -> bool:
    columns = _value_columns(below)
    words = _words_over_values(row, columns)
    if words and all(map(_BRACKETED.fullmatch, row.filled)):
        return True
    if not words or len(words) < sum(not is_gap(row[place]) for place in columns):
        return False
    others = [c for n, c in enumerate(row.cells[:_JUDGED_COLUMNS]) if n not in columns]
    if _recurring(row, below):
        return False
    if len(set(words)) > 2 or all(map(_BRACKETED.fullmatch, words)):
        return True
    bare = all(is_gap(cell) or _BRACKETED.fullmatch(cell) for cell in others)
    return bare and len(row.cells) > 1 and all(map(_UNIT.fullmatch, words))


def _spanning(names: tuple[str, ...], below: list[Row], sheet: bool) -> tuple[str, ...]:
    """A name for each column of the table, be it empty."""
    if sheet:
        return names
    numbered = all(row[0] == str(n) for n, row in enumerate(below, 1))
    if numbered and len(below) > 1 and all(row.extent == len(names) + 1 for row in below):
        return ("", *names)  # R gives its row numbers no place in the header
    # A stray value under no name is more likely a shifted row than a column.
    width = len(names)
    while not names[width - 1] and 2 * sum(bool(row[width - 1]) for row in below) < len(below):
        width -= 1
    return names[:width]
