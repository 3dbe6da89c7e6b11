"""The header block: the lines above the first whose cells fit the body's kinds.

Its upper lines join into the names. Once the names tell the columns apart, further lines only
describe them, as units or a survey's questions do.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from workbench.files.kinds.numerals import is_gap
from workbench.files.layout.names import holds_names, holds_periods, joined_names
from workbench.files.layout.rows import (
    BRACKETED,
    JUDGED_COLUMNS,
    NOTE,
    Row,
    ValueColumns,
    misfits,
    recurring,
    value_columns,
)

_LINES_AT_MOST = 6
_UNIT = re.compile(r"\D{1,20}[23]?")
_RULE = re.compile(r":?[-=]+:?")
_QUALTRICS = '{"ImportId"'


@dataclass(frozen=True)
class HeaderBlock:
    """Places among a file's rows: names from `top`, descriptions from `named`, data from `body`."""

    top: int
    named: int
    body: int


def find_header(rows: list[Row], first: int, *, sure: bool, sheet: bool) -> HeaderBlock | None:
    """The block around row `first`, or None if that row is data. A `sure` row begins the names."""
    body = _Body(rows[first + 1 :])
    end = first + 1
    while end < min(len(rows) - 1, first + _LINES_AT_MOST):
        if not body.continues(rows[first:end], rows[end], rows[end + 1 :]):
            break
        end += 1
    periods = end > first + 1 and holds_periods(rows[first], rows[end:], body.values)
    if not (sure or periods or holds_names(rows[first], rows[end:], sheet)):
        return None

    # The names end on the last line that tells more columns apart.
    named = max(range(first + 1, end + 1), key=lambda stop: body.told_apart(rows[first:stop]))
    top = first
    last = rows[named - 1 : named]
    if not sure and body.is_named(last) and body.is_caption(rows[first], last[0]):
        top = named - 1
    while top and named - top < _LINES_AT_MOST and rows[top - 1].end == rows[top].line:
        upper, lines = rows[top - 1], rows[top:named]
        needed = len(upper.filled) > 1 and body.needs(upper, lines)
        if not (needed or (not sure and body.spans(upper, lines))):
            break
        top -= 1
    return HeaderBlock(top, named, end)


def is_description(row: Row) -> bool:
    """False for a line that is drawn under the names, or is meant for a program."""
    return not (_is_rule(row) or row.filled[0].startswith(_QUALTRICS))


@dataclass
class _Body:
    """What the rows under a header's first line show of the columns."""

    rows: list[Row]

    @cached_property
    def data(self) -> list[Row]:
        """Rows low enough to be data, however short the file is."""
        return self.rows[min(3, len(self.rows) // 2) :][:30]

    @cached_property
    def values(self) -> ValueColumns:
        return value_columns([row for row in self.data if len(row.filled) > 1] or self.data)

    @cached_property
    def places(self) -> list[int]:
        width = min(max((row.extent for row in self.data), default=0), JUDGED_COLUMNS)
        return [n for n in range(width) if 4 * sum(bool(r[n]) for r in self.data) > len(self.data)]

    @cached_property
    def stub(self) -> list[int]:
        """The columns of labels."""
        return [place for place in self.places if place not in self.values]

    def told_apart(self, lines: Sequence[Row]) -> int:
        """How many columns have a name of their own. The first may hold unnamed row names."""
        names = Row(0, 0, joined_names(lines))
        unnamed = bool(self.places) and not names[self.places[0]] and len(lines) == 1
        return len({names[place] for place in self.places} - {""}) + unnamed

    def is_named(self, lines: Sequence[Row]) -> bool:
        return self.told_apart(lines) == len(self.places)

    def needs(self, upper: Row, lines: Sequence[Row]) -> bool:
        return not _is_remark(upper) and self.told_apart([upper, *lines]) > self.told_apart(lines)

    def is_caption(self, upper: Row, lower: Row) -> bool:
        """Whether it has words of its own over the labels' names, as no spanning line has."""
        return any(upper[n] and lower[n] and upper[n] != lower[n] for n in self.places[:1])

    def spans(self, upper: Row, lines: Sequence[Row]) -> bool:
        """Whether the line names groups of columns, although their names could stand alone."""
        groups = [upper[place] for place in self.places if place not in self.stub]
        if not any(groups) or _is_remark(upper):
            return False
        if not self.stub and upper[self.places[0]] != lines[0][self.places[0]]:
            starts = [n for n, group in enumerate(groups) if group and group not in groups[:n]]
            sizes = [b - a for a, b in zip(starts, [*starts[1:], len(groups)], strict=True)]
            return (len(sizes) > 1 or (len(lines) > 1 and starts[0] > 0)) and min(sizes) > 1
        if self.is_caption(upper, lines[0]):
            return False
        return len(upper.filled) > 1 or (len(lines) > 1 and bool(groups[0]))

    def continues(self, above: Sequence[Row], row: Row, below: list[Row]) -> bool:
        """Whether `row` is one more line of the header whose lines so far are `above`."""
        if any(r[0].startswith(_QUALTRICS) for r in (row, below[0])):
            return True
        words = misfits(row, self.values)
        if words and all(map(BRACKETED.fullmatch, row.filled)):
            return True
        # The header's own lines may come again, and those that follow repeat its first cells.
        lines = {r.cells for r in (*above, *(r for r in below[:3] if misfits(r, self.values)))}
        others = [other for other in below if other.cells not in lines]
        if len(row.cells) < 2 or recurring(row, others, self.values):
            return False
        if _is_rule(row):
            return not recurring(row, others)

        names = Row(0, 0, joined_names(above))
        lacking = not self.is_named(above)
        completes = lacking and self.told_apart([*above, row]) > self.told_apart(above)
        echoes = any(row[n] and row[n] == above[-1][n] for n in self.stub or self.places[:1])
        bare = all(is_gap(row[n]) or BRACKETED.fullmatch(row[n]) or not names[n] for n in self.stub)
        cells = [row[place] for place in self.values if not is_gap(row[place])]
        if not self.values:
            return completes and (echoes or any(names[n] and not row[n] for n in self.stub))
        if not cells:  # pandas names its index on a line of its own
            return len(above) > 1 and not any(row[n] and names[n] for n in self.stub)
        if len(words) < len(cells):
            if echoes and (self.stub or words) and not _fits(above[-1], self.values, self.data):
                return True
            blank = bool(self.stub) and not any(row[place] for place in self.stub)
            counting = blank and all(cell.isdigit() and len(cell) < 3 for cell in cells)
            periods = (bare or echoes) and holds_periods(row, self.data, self.values)
            return completes and (periods or (counting and self.is_named([*above, row])))
        if echoes or all(map(BRACKETED.fullmatch, words)):
            return True
        if any(recurring(row, [other]) for other in others if other[0] != row[0]):
            return False  # words such as "absent", which stand for a number in other rows too
        if len(set(words)) > 2 or (bare and (lacking or all(map(_UNIT.fullmatch, words)))):
            return True
        whole = len(words) == len(self.values) and self.is_named([row])
        return lacking and (whole or (completes and len(set(words)) > 1))


def _fits(row: Row, values: ValueColumns, data: list[Row]) -> bool:
    """Whether the row could itself be data."""
    return not misfits(row, values) and not holds_periods(row, data, values)


def _is_rule(row: Row) -> bool:
    """Lines drawn under the header, or a row of units that has only dashes."""
    return all(map(_RULE.fullmatch, row.filled))


def _is_remark(row: Row) -> bool:
    """A title, as its unit, its colon or its comment sign shows."""
    return row[0].startswith("#") or any(
        NOTE.match(cell) or BRACKETED.fullmatch(cell) or cell.endswith(":") for cell in row.filled
    )
