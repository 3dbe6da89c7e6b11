"""Whether a row holds names or data, and the names that several lines make together."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from workbench.files.kinds.numerals import is_gap
from workbench.files.layout.rows import (
    JUDGED_COLUMNS,
    Row,
    ValueColumns,
    is_value,
    misfits,
    recurring,
    value_columns,
)

_PERIOD = re.compile(r"(?:1[89]|2[01])\d\d(?:\. ?\d\d?|0[1-9]|1[0-2]|년)?")


def holds_names(row: Row, below: Sequence[Row], sheet: bool) -> bool:
    quoted_below = 2 * sum(other.all_quoted for other in below) > len(below)
    if row.all_quoted and not quoted_below:
        return True
    if not below:
        return not all(map(is_value, row.filled))
    columns = value_columns(below)
    if misfits(row, columns):
        return True
    values = [row[place] for place in columns if not is_gap(row[place])]
    again = recurring(row, below, columns)
    if not values:
        return sheet or not (again and _fits_labels(row, below, again))
    if again:
        return False
    if all(map(_PERIOD.fullmatch, values)):
        return len(set(values)) == len(values) and holds_periods(row, below, columns)
    # Numbered questions or wavelengths, or the 0, 1, 2, … that pandas writes for no names.
    if values == ["0", "1"] and row.extent > 2 and len(below) > 2:
        under = [other[place] for other in below for place in columns if row[place]]
        return not any(map(str.isdigit, under))
    alike = all(cell.isdigit() for other in below for cell in other.filled)
    return _counts_up(values) and not alike and not _counts_up([below[0][n] for n in columns])


def holds_periods(row: Row, below: Sequence[Row], columns: ValueColumns) -> bool:
    """Whether its only numbers are years or months, over numbers of another kind."""
    words = set(misfits(row, columns))
    places = [n for n in columns if not is_gap(row[n]) and row[n] not in words]
    under = [other[place] for other in below for place in places if other[place]]
    periods = all(_PERIOD.fullmatch(row[place]) for place in places)
    return periods and not all(map(_PERIOD.fullmatch, under))


def joined_names(lines: Sequence[Row]) -> tuple[str, ...]:
    """A name for each column. A group's name carries right over the names beneath it."""
    width = max(len(line.cells) for line in lines)
    names, carried = [], [""] * len(lines)
    for place in range(width):
        own = [line[place] for line in lines]
        highest = next((level for level, cell in enumerate(own) if cell), 0)
        carried[highest:] = own[highest:]
        names.append(" ".join(dict.fromkeys(filter(None, carried))))
    return tuple(names)


def unique_names(given: Sequence[str]) -> list[str]:
    """A name that the file has once is never taken from its column."""
    cleaned = [" ".join(name.split("\n")) for name in given]
    reserved, numbers = set(cleaned), dict[str, int]()
    names: dict[str, None] = {}
    for place, own in enumerate(cleaned, 1):
        name = stem = own or f"column{place}"
        while name in names or (name != own and name in reserved):
            numbers[stem] = numbers.get(stem, 1) + 1
            name = f"{stem}_{numbers[stem]}"
        names[name] = None
    return list(names)


def _fits_labels(row: Row, below: Sequence[Row], again: int) -> bool:
    """Free text never comes again, so only columns of categories can tell."""
    places = range(min(row.extent, JUDGED_COLUMNS))
    free = sum(len({other[n] for other in below}) == len(below) > 3 for n in places if row[n])
    return 2 * again > len(row.filled[:JUDGED_COLUMNS]) - free


def _counts_up(cells: list[str]) -> bool:
    if len(cells) < 3 or not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(cells)}
    return len(steps) == 1 and min(steps) > 0
