"""Judge a whole column of text: numbers, dates, categories or free text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from algorithms.compute.pool import chunks
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Bools, Floats
from algorithms.core.table import Column
from algorithms.core.text import N_, Text
from workbench.files import limits
from workbench.files.found import Found
from workbench.files.layout.dates import iso_seconds, moment
from workbench.files.layout.numerals import (
    BLANKS,
    DASHES,
    NAN,
    are_codes,
    bare_numbers,
    is_gap,
    is_marker,
    numeral,
)
from workbench.files.options import DATE_ORDERS, DECIMAL_MARKS, Habits
from workbench.files.text.cells import Texts

T = TypeVar("T")

_CELLS_A_STEP = 8192
_NAMED_CELLS = 5
_ORDER_NAMES = {
    "ymd": N_("year, month, day"),
    "mdy": N_("month, day, year"),
    "dmy": N_("day, month, year"),
}
_BARE_NUMBER = re.compile(r"-?\d+(?:\.\d+)?", re.ASCII)
_WITH_UNIT = re.compile(r"[+-]?\d[\d.,]* ?(\D{1,12})")
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")


@dataclass
class Judge:
    """`decimal` is the mark that the rest of the file suggests, and `usual` holds the decimal marks
    of a related file. `markers` gathers the marks for missing values among numbers and dates."""

    found: Found
    decimal: str
    usual: Habits
    markers: set[str]

    def values(self, name: str, texts: Texts) -> Steps[Column | None]:
        """The column as numbers or dates, if one way of writing them fits all its cells."""
        if not _mostly(numeral, texts.cells) and not _mostly(moment, texts.cells):
            return None
        known = ~np.array((yield from _each(is_gap, texts.cells)), bool)
        cells = [cell for cell, kept in zip(texts.cells, known.tolist(), strict=True) if kept]
        if not cells:
            dashed = not DASHES.isdisjoint(texts.cells)
            return None if dashed else Column(name, np.full(len(texts.codes), np.nan))
        if are_codes(cells):
            self.markers.update(filter(is_marker, texts.cells))
            return None
        numbers = yield from self._numbers(name, texts, known, cells)
        values = (yield from self._dates(name, texts, known, cells)) if numbers is None else numbers
        if values is None:
            return None
        gaps = [texts.cells[place] for place in np.flatnonzero(~known)]
        self.markers.update(filter(is_marker, gaps))
        if dashes := [gap for gap in gaps if gap in DASHES]:
            warning = Text("In {name}, “{marks}” was read as missing.", name=name, marks=dashes)
            self.found.warn(name, warning)
        lookup = np.full(len(known), np.nan)
        lookup[known] = values
        return Column(name, lookup[texts.codes], "date" if numbers is None else "numeric")

    def usual_mark(self, name: str, signs: set[str]) -> str | None:
        """The decimal mark of the related file's numbers with these signs, in this column."""
        habit = self.usual.get(name, {})
        return next((habit[sign] for sign in DECIMAL_MARKS if sign in signs & habit.keys()), None)

    def note_mark(self, name: str, signs: set[str], mark: str) -> None:
        if signs:
            self.found.habits[name] = dict.fromkeys(sorted(signs), mark)

    def _numbers(
        self, name: str, texts: Texts, known: Bools, cells: list[str]
    ) -> Steps[Floats | None]:
        if not _mostly(numeral, cells):
            return None
        styles, units, bracketed = np.empty((len(cells), 2)), set(), 0
        signs: set[str] = set()
        for part in chunks(len(cells), _CELLS_A_STEP):
            signs |= signs_in(cells[part])
            point, comma = bare_numbers(cells[part], "."), bare_numbers(cells[part], ",")
            if point or comma:
                styles[part, 0], styles[part, 1] = point or NAN, comma or NAN
            else:
                numerals = [numeral(cell) for cell in cells[part]]
                styles[part] = [n[:2] if n else (NAN, NAN) for n in numerals]
                units |= {n.unit for n in numerals if n and n.unit}
                bracketed += sum(n.bracketed for n in numerals if n)
            yield Step()
        if bracketed == len(cells):
            return None
        by_mark = {".": styles[:, 0], ",": styles[:, 1]}
        habit = self.usual_mark(name, signs)
        likelier = habit or self.decimal
        mark = min(by_mark, key=lambda m: (np.isnan(by_mark[m]).sum(), m != likelier))
        values, other = by_mark[mark], by_mark["," if mark == "." else "."]
        if np.isnan(values).any():
            template = N_(
                "{good} of {all} values in {name} are numbers. These are not, so it is not "
                "numeric: {cells} (row {rows})."
            )
            self._name_misfits(template, name, texts, known, np.isnan(values))
            return None
        if len(units) > 1:
            warning = Text(
                "{name} mixes units, so it is not numeric: {units}.", name=name, units=sorted(units)
            )
            self.found.warn(name, warning)
            return None
        self.note_mark(name, signs, mark)
        differing = np.flatnonzero(values != other)
        doubtful = len(differing) and not np.isnan(other).any() and not self.found.options.decimal
        if doubtful and habit:
            self._follow_training(name, cells[differing[0]], f"{values[differing[0]]:.15g}")
        elif doubtful:
            warning = Text(
                "In {name}, {cell} was read as {value}. If it means {other}, choose the decimal "
                "mark in the import options.",
                name=name,
                cell=cells[differing[0]],
                value=f"{values[differing[0]]:.15g}",
                other=f"{other[differing[0]]:.15g}",
            )
            self.found.warn(name, warning)
        elif len(differing) and mark != self.decimal and mark == ",":
            self.found.warn(name, Text("In {name}, a comma marks the decimals.", name=name))
        for unit in units:
            warning = Text("{name} was read as numbers, without the {unit}.", name=name, unit=unit)
            self.found.warn(name, warning)
        if bracketed:
            self.found.warn(name, Text("In {name}, numbers in brackets are negative.", name=name))
        return values

    def _dates(
        self, name: str, texts: Texts, known: Bools, cells: list[str]
    ) -> Steps[Floats | None]:
        if not _mostly(moment, cells):
            return None
        moments = np.zeros((len(cells), 4))
        for part in chunks(len(cells), _CELLS_A_STEP):
            if (seconds := iso_seconds(cells[part])) is not None:
                moments[part, :3] = seconds[:, None]
            else:
                moments[part] = [moment(cell) or (NAN, NAN, NAN, False) for cell in cells[part]]
            yield Step()
        by_order = dict(zip(DATE_ORDERS, moments.T, strict=False))
        options = self.found.options
        wanted = options.date_order or options.habits.get(name, {}).get("date")
        order = min(self._orders(wanted, cells[0]), key=lambda o: np.isnan(by_order[o]).sum())
        values = by_order[order]
        if np.isnan(values).any():
            template = N_(
                "{good} of {all} values in {name} are dates of one format. These are not, so it "
                "is not a date column: {cells} (row {rows})."
            )
            self._name_misfits(template, name, texts, known, np.isnan(values))
            return None
        if any((other != values).any() for other in by_order.values()):
            self.found.habits[name] = {"date": order}
        rivals = [other != values for other in by_order.values() if not np.isnan(other).any()]
        doubtful = np.flatnonzero(np.any(rivals, axis=0))
        if len(doubtful) and order != wanted:
            warning = Text(
                "In {name}, dates such as {cell} were read as {order}. If day and month are "
                "swapped, choose the date order in the import options.",
                name=name,
                cell=cells[doubtful[0]],
                order=Text(_ORDER_NAMES[order]),
            )
            self.found.warn(name, warning)
        elif len(doubtful) and not options.date_order:
            self._follow_training(name, cells[doubtful[0]], Text(_ORDER_NAMES[order]))
        if moments[:, 3].any():
            self.found.warn(name, Text("The times in {name} were converted to UTC.", name=name))
        return values

    def _follow_training(self, name: str, cell: str, meaning: str | Text) -> None:
        warning = Text(
            "In {name}, {cell} was read in the way of the training data: {meaning}.",
            name=name,
            cell=cell,
            meaning=meaning,
        )
        self.found.warn(name, warning)

    def _orders(self, wanted: str | None, cell: str) -> Iterator[str]:
        """The orders of day, month and year, the likeliest first."""
        if wanted in DATE_ORDERS:
            yield wanted
        if self.decimal == ",":
            yield "dmy"
        yield from ("mdy", "dmy", "ymd") if "/" in cell else ("ymd", "dmy", "mdy")

    def _name_misfits(
        self, template: str, name: str, texts: Texts, known: Bools, misfits: Bools
    ) -> None:
        wrong = np.zeros(len(known), bool)
        wrong[known] = misfits
        rows, filled = np.flatnonzero(wrong[texts.codes]), int(known[texts.codes].sum())
        if 3 * len(rows) <= filled:
            self.markers.update(cell for cell in texts.cells[:1000] if is_marker(cell))
            cells = [texts.cells[place][:40] for place in np.flatnonzero(wrong)[:_NAMED_CELLS]]
            numbers = [str(row + 1) for row in rows[:_NAMED_CELLS]]
            more = ["…"] if len(rows) > _NAMED_CELLS else []
            counts = {"good": filled - len(rows), "all": filled}
            self.found.warn(
                name, Text(template, name=name, cells=cells, rows=numbers + more, **counts)
            )


def signs_in(cells: list[str]) -> set[str]:
    text = "".join(cells)
    return {sign for sign in DECIMAL_MARKS if sign in text}


def labelled(
    name: str, texts: Texts, missing: Collection[str], restore: Callable[[str], str] = str
) -> Steps[Column]:
    """Categories in order of appearance, or free text where nearly every row has its own."""
    places: dict[str, int] = {}
    gaps = {*BLANKS, *missing}

    def code(cell: str) -> float:
        return NAN if cell in gaps else places.setdefault(restore(cell), len(places))

    lookup = np.array((yield from _each(code, texts.cells)), np.float64)
    column = Column(name, lookup[texts.codes], "nominal", tuple(places))
    distinct, known = len(places), len(column.values) - column.missing
    sentences = sum(map(len, column.labels[:100])) > 40 * min(distinct, 100)
    free = distinct >= 8 and distinct > (0.5 if sentences else 0.9) * known
    return column.changed(kind="text") if free or distinct > limits.MAX_LABELS else column


def value_lookalike(column: Column) -> str | None:
    """A category such as 10% or 2024-01, which a file without the others would read as a value."""
    labels = column.labels[:1000] if column.kind == "nominal" else ()
    dressed = (label for label in labels if not _BARE_NUMBER.fullmatch(label))
    return next((label for label in dressed if numeral(label) or moment(label)), None)


def label_warnings(column: Column) -> Iterator[Text]:
    name, labels = column.name, column.labels[:5000]
    spellings: dict[str, list[str]] = {}
    for label in labels if column.kind == "nominal" else ():
        plain = unicodedata.normalize("NFKC", label).translate(_PLAIN_PUNCTUATION).casefold()
        spellings.setdefault(" ".join(plain.removesuffix(".").split()), []).append(label)
    if alike := [" / ".join(group) for group in spellings.values() if len(group) > 1]:
        yield Text(
            "{name} has categories that differ only in letter case, spacing or punctuation: "
            "{labels}.",
            name=name,
            labels=alike,
        )
    if kept := [label for label in labels if is_marker(label)]:
        yield Text(
            "In {name}, {labels} is kept as a category, because no column of numbers uses it for "
            "a missing value.",
            name=name,
            labels=kept,
        )
    units = {match and match[1] for match in map(_WITH_UNIT.fullmatch, labels)}
    if len(units) == 1 and None not in units and (len(labels) > 7 or "." in "".join(labels)):
        yield Text(
            "{name} holds numbers followed by “{unit}”, so it is not numeric.",
            name=name,
            unit=units.pop(),
        )
    if labels and are_codes(list(labels)):
        yield Text(
            "{name} holds codes with leading zeros or very many digits, so they stay as written.",
            name=name,
        )


def _mostly(read: Callable[[str], object], cells: list[str]) -> bool:
    """Spares a long column of words from being tried cell by cell."""
    return len(cells) <= 200 or sum(read(cell) is not None for cell in cells[:200]) > 100


def _each(function: Callable[[str], T], cells: list[str]) -> Steps[list[T]]:
    results: list[T] = []
    for part in chunks(len(cells), 4 * _CELLS_A_STEP):
        results += map(function, cells[part])
        yield Step()
    return results
