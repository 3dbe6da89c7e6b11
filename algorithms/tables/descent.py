"""The lineage of a new table's columns, so that a reshape can never hide the target in an input.

Lineage lists source columns by name. Three kinds of source exist only here, and their names hold a
control character so that they equal no column's: a column of another file, the part of a column
that a pivot cut out, and the rows that `count()` counts.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Lineage, Table, Units
from algorithms.core.text import Problem
from algorithms.filters.expressions.syntax import parse
from algorithms.filters.groups import grouped
from algorithms.filters.rows.dropping import SelectRows
from algorithms.pipeline.lineage import lineage_of
from algorithms.tables.keys import Matching
from algorithms.tables.reshape import Operand
from algorithms.tables.summaries import Summary

_OF_FILE, _PART, _ROWS = "\x1d", "\x1f", "\x1e"
_COMPARED_KEYS = 200


def fingerprint(source: Table) -> str:
    """Tells one file's table from another's, and is the same whenever it is read."""
    check = zlib.crc32(repr((source.rows, source.names)).encode())
    for column in source.columns[:50]:
        check = zlib.crc32(np.nan_to_num(column.values[:500]).tobytes(), check)
    return f"{check:08x}"


def summarised(summary: Column, table: Table, name: str) -> Column:
    """A group holds earlier and later rows alike, so a summary of a lag is no lag."""
    if name:
        return uncopied(summary.changed(lineage=_timeless(lineage_of(table[name]))))
    read = [column.name for column in table.columns if column.lineage is None]
    rows = f"{_ROWS}{zlib.crc32(repr(read).encode()):08x}"
    return summary.changed(lineage=Lineage(now=(rows,)))


def part_of(column: Column, across: Column) -> Column:
    """A pivot's columns come from different rows, so one may serve to predict another."""
    whole = lineage_of(column)
    parts = tuple(f"{source}{_PART}{column.name}" for source in whole.now)
    keys = _sorted(whole.now, whole.keys, _all(across))
    return column.changed(lineage=whole.changed(now=parts, keys=keys))


def merged(column: Column, parts: Sequence[Column]) -> Column:
    """The lineage of cells that were gathered from several columns."""
    if all(part.lineage is None and part.name == column.name for part in parts):
        return column
    lineages = [lineage_of(part) for part in parts]
    lineage = lineages[0].changed(
        now=_sorted(*(each.now for each in lineages)),
        earlier=_sorted(*(each.earlier for each in lineages)),
        keys=_sorted(*(each.keys for each in lineages)),
        untraced=any(each.untraced for each in lineages),
    )
    return uncopied(column.changed(lineage=lineage))


def moved(columns: Sequence[Column], ids: Ints, places: Ints, key: str) -> list[Column]:
    """Columns whose cells were taken from the rows at `places`, or -1, of a table with these `ids`.
    If a cell now stands in several rows, they must share a fold whenever it is the target."""
    known: dict[int, Units | None] = {}

    def copies(earlier: Units | None) -> Units | None:
        cells = np.append(ids if earlier is None else earlier.of_id[ids], -1)[places]
        if np.bincount(cells + 1)[1:].max(initial=0) < 2:
            return None
        lone = np.flatnonzero(cells < 0)
        cells[lone] = cells.max() + 1 + np.arange(len(lone))
        return Units(of_id=np.append(0, cells), column=key if earlier is None else earlier.column)

    def marked(column: Column) -> Column:
        own = lineage_of(column)
        if id(own.copies) not in known:
            known[id(own.copies)] = copies(own.copies)
        found = known[id(own.copies)]
        return column if found is own.copies else column.changed(lineage=own.changed(copies=found))

    return [marked(column) for column in columns]


def uncopied(column: Column) -> Column:
    """For rows that no longer answer to the former ones."""
    if column.lineage is None or column.lineage.copies is None:
        return column
    return column.changed(lineage=column.lineage.changed(copies=None))


class Lookup:
    """Gives the columns that a join brings from `operand` their lineage. `home` is the fingerprint
    of the left table's source, and `keys` are its key columns."""

    def __init__(self, operand: Operand, home: str, keys: Sequence[Column], once: bool) -> None:
        self._file, self._home = fingerprint(operand.source), home
        # Whatever chose the other table's rows has a say in all of its cells.
        choosing = self._translated(_choosing_rows(operand))
        self._keys = _sorted(choosing, *map(_all, keys))
        self._time = next((key.name for key in keys if key.kind == "date" and once), None)

    def lineage(self, column: Column, also: Iterable[Column] = ()) -> Lineage:
        """A lag stays one only if each row finds the one row of its own date."""
        own = lineage_of(column)
        own = _timeless(own) if self._time is None else own
        return own.changed(
            now=_sorted(self._translated(own.now), *map(_all, also)),
            earlier=self._translated(own.earlier),
            keys=_sorted(self._translated(own.keys), self._keys),
            ordered_by=self._time if own.follows_time else "",
        )

    def _translated(self, sources: Iterable[str]) -> tuple[str, ...]:
        named = (name if _OF_FILE in name else self._file + _OF_FILE + name for name in sources)
        return tuple(name.removeprefix(self._home + _OF_FILE) for name in named)


def overlapping(columns: Sequence[Column], others: Sequence[Column]) -> list[Column]:
    """`columns`, each tied to the parts of its own sources among `others`: a total gives away a
    part of it, such as one year's."""
    parts: dict[str, list[str]] = {}
    for source in (s for other in others for s in lineage_of(other).now if _PART in s):
        parts.setdefault(source.partition(_PART)[0], []).append(source)

    def tied(column: Column) -> Column:
        own = lineage_of(column)
        shared = [part for source in own.now for part in parts.get(source.partition(_PART)[0], ())]
        keys = _sorted(own.keys, shared)
        return column.changed(lineage=own.changed(keys=keys)) if shared else column

    return [tied(column) if parts else column for column in columns]


def summaries_of_target(left: Table, columns: Sequence[Column], found: Matching) -> set[str]:
    """The columns of the right table that hold the left's target, or its mean or the like for each
    key. A file that was summarised earlier, or elsewhere, carries no lineage to say so."""
    if left.target is None:
        return set()
    rows = np.flatnonzero((found.left >= 0) & (found.left < _COMPARED_KEYS))
    rows = rows[found.partners[rows] == 1]
    if len(rows) < 10:
        return set()
    target = left.with_columns([left.y]).take(rows)
    groups = grouped([Column("", found.left[rows])], len(rows))
    compared = np.flatnonzero((found.right >= 0) & (found.right < _COMPARED_KEYS))
    row_of = np.zeros(_COMPARED_KEYS, np.int64)
    row_of[found.right[compared]] = compared
    partners = row_of[found.left[rows[groups.members]]]
    views = [target.y]
    if target.y.labelled:
        codes = range(min(len(target.y.labels), 10))
        views = [Column(left.target, np.where(target.y.codes == c, 1.0, 0.0)) for c in codes]
    figures = [
        Summary(function, left.target).of(target.put(view), groups).values
        for view in views
        for function in ("mean", "sum", "median", "min", "max")
    ]
    revealing = set()
    for column in columns:
        cells = column.values[partners]
        same_class = column.labelled and column.name == left.target
        if same_class or (not column.labelled and any(_proportional(cells, f) for f in figures)):
            revealing.add(column.name)
    return revealing


def _proportional(ours: Floats, theirs: Floats) -> bool:
    """Equal but for units and rounding, over enough different values that it is no chance."""
    known = np.isfinite(ours) & np.isfinite(theirs)
    if known.sum() < 3 or (known.sum() < 12 and len(np.unique(theirs[known])) < 3):
        return False
    if known.sum() < 6:
        return bool(np.allclose(ours[known], theirs[known], rtol=2e-3, atol=0))
    with np.errstate(all="ignore"):
        return bool(abs(np.corrcoef(ours[known], theirs[known])[0, 1]) > 0.999)


def _choosing_rows(operand: Operand) -> list[str]:
    names: list[str] = []
    for step in operand.steps:
        with suppress(Problem):
            tokens = parse(step.condition) if isinstance(step, SelectRows) else ()
            names += [token.text for token in tokens if token.text in operand.source]
    return names


def _timeless(lineage: Lineage) -> Lineage:
    now = _sorted(lineage.now, lineage.earlier)
    return lineage.changed(now=now, earlier=(), follows_time=False, ordered_by="")


def _all(column: Column) -> tuple[str, ...]:
    lineage = lineage_of(column)
    return (*lineage.now, *lineage.earlier, *lineage.keys)


def _sorted(*groups: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({name for group in groups for name in group}))
