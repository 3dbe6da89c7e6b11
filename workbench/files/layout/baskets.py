"""Baskets: a line for each, with as many cells as it has items, and no header."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from algorithms.contract.steps import Step, Steps
from algorithms.core.table import Column
from algorithms.core.text import Text
from workbench.files import limits
from workbench.files.draft import Draft
from workbench.files.kinds.numerals import is_gap
from workbench.files.layout.names import unique_names
from workbench.files.layout.rows import Row, is_value

PRESENT = ("yes",)
_ROWS_A_STEP = 2000
_NUMBERED = re.compile(r"\D{0,12}\d+")
_HEADING = re.compile(
    r"(?i)t?id|(?:items?|products?|baskets?|transactions?|품목|상품|항목)(?:\(s\)|[ _]?id)?"
)


def are_baskets(head: list[Row], draft: Draft) -> bool:
    """Whether the lines are ragged, and the same items turn up at different places in them."""
    like = draft.options.like
    if like is not None and all(c.labels == PRESENT or c.identifies for c in like.columns):
        return not any(PRESENT[0] in row.cells for row in head)
    rows = head[_is_heading(head[0]) :]
    lengths = Counter(row.extent for row in rows)
    if len(rows) < 3 or 5 * max(lengths.values()) > 4 * len(rows):
        return False
    sets = sum(len(set(row.filled)) == row.extent for row in rows)
    items = [cell for row in rows for cell in row.filled]
    if 4 * sets < 3 * len(rows) or any(map(is_gap, items)):
        return False
    # Items may be numbers, but a sheet's rows of numbers are all as long.
    values = [item for item in set(items) if is_value(item)]
    padded = len({len(row.cells) for row in rows}) == 1
    numeric = not _is_numbered(rows) and 10 * len(values) > len(set(items))
    if numeric and (padded or not all(map(str.isdigit, items))):
        return False
    places = defaultdict(set)
    for row in rows:
        for place, item in enumerate(row.cells):
            places[item].add(place)
    counts = Counter(items)
    repeated = [item for item in counts if counts[item] > 1]
    moving = sum(counts[item] for item in repeated if len(places[item]) > 1)
    mixed = 3 * moving >= sum(counts[item] for item in repeated) > 0
    widest = (row for row in rows[:3] if row.extent == max(lengths))
    header = next((row for row in widest if all(counts[cell] == 1 for cell in row.filled)), None)
    if header is None:
        return mixed or (not padded and bool(repeated) and not values)
    # Programs pad a table's rows, so without padding only numbered names make a header.
    return mixed and not padded and not values and not any(map(_NUMBERED.fullmatch, header.filled))


def read_baskets(rows: Iterable[Row], head: list[Row], draft: Draft) -> Steps[None]:
    """A column for each item, which holds "yes" where the basket has it, as in WEKA."""
    start = head[_is_heading(head[0])].line
    numbered = _is_numbered(head[_is_heading(head[0]) :])
    like = draft.options.like
    trained = () if like is None else (c.name for c in like.columns if c.labels == PRESENT)
    holders: dict[str, list[int]] = {name: [] for name in trained}
    names: list[str] = []
    for row in (row for row in rows if row.line >= start):
        for item in row.filled[numbered:]:
            holders.setdefault(item, []).append(len(names))
        names.append(row[0])
        if len(names) == draft.options.max_rows:
            break
        if len(names) % _ROWS_A_STEP == 0:
            limits.check_shape(len(names), len(holders))
            yield Step()
    limits.check_shape(len(names), len(holders))
    *items, own = unique_names([*holders, "basket"])
    if numbered:
        codes = {name: code for code, name in enumerate(dict.fromkeys(names))}
        values = np.array([codes[name] for name in names], np.float64)
        draft.columns.append(Column(own, values, "text", tuple(codes), identifies="name"))
    for item, held in zip(items, holders.values(), strict=True):
        values = np.full(len(names), np.nan)
        values[held] = 0
        draft.columns.append(Column(item, values, "nominal", PRESENT))
        yield Step()
    draft.notices.append(
        Text(
            "Each line was read as a basket, and each of the {count} items became a column.",
            count=len(items),
        )
    )


def _is_heading(row: Row) -> bool:
    """Such as "id, items". Under "Item 1, Item 2" the file is a table like any other."""
    return all(map(_HEADING.fullmatch, row.filled))


def _is_numbered(rows: list[Row]) -> bool:
    """Whether each line begins with a number of its own, such as T100."""
    firsts = {row[0] for row in rows}
    elsewhere = not firsts.isdisjoint(cell for row in rows for cell in row.cells[1:])
    return len(firsts) == len(rows) and all(map(_NUMBERED.fullmatch, firsts)) and not elsewhere
