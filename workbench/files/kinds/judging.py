"""Judge a whole column of text: whether one way of writing numbers or dates fits all its cells."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from algorithms.compute.pool import chunks
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Bools, Floats
from algorithms.core.spelling import USUAL, Forms, Spelling
from algorithms.core.table import Column
from algorithms.core.text import N_, Remark, Text
from workbench.files.draft import Draft
from workbench.files.kinds.cells import CELLS_A_STEP, Texts, each_cell
from workbench.files.kinds.dates import as_months, iso_seconds, moment
from workbench.files.kinds.numerals import (
    DASHES,
    NAN,
    are_codes,
    bare_numbers,
    is_gap,
    is_marker,
    numeral,
)
from workbench.files.options import DATE_ORDERS, DECIMAL_MARKS, Conventions

DATE_NAME = re.compile(
    r"(?i)(?<![a-z])(?:date|day|datum|month|period)(?![a-z])|날짜|일자|일시|시점|기간|월$"
)
_NAMED_CELLS = 5
_ORDER_NAMES = {
    "ymd": N_("year, month, day"),
    "mdy": N_("month, day, year"),
    "dmy": N_("day, month, year"),
}
_AGE_GROUP = re.compile(r"[1-9]0대")


@dataclass
class Judge:
    """`decimal` is the mark that the rest of the file suggests, and `usual` holds the decimal marks
    of a related file. In the `suspect` columns, a point may group thousands all the same.
    `markers` gathers the marks for missing values among numbers and dates."""

    draft: Draft
    decimal: str
    usual: Conventions
    suspect: set[str] = field(default_factory=set)
    markers: set[str] = field(default_factory=set)

    def values(self, name: str, texts: Texts) -> Steps[Column | None]:
        """The column as numbers or dates, if one way of writing them fits all its cells."""
        trained = self.draft.trained(name)
        if not (trained or _mostly(numeral, texts.cells) or _mostly(moment, texts.cells)):
            return None
        known = ~np.array((yield from each_cell(is_gap, texts.cells)), bool)
        cells = [cell for cell, kept in zip(texts.cells, known.tolist(), strict=True) if kept]
        if not cells:
            dashed = not (trained or DASHES.isdisjoint(texts.cells))
            return None if dashed else _spelled(name, np.full(len(known), NAN), texts)
        if not trained and (are_codes(cells) or all(map(_AGE_GROUP.fullmatch, cells))):
            self.markers.update(filter(is_marker, texts.cells))
            return None

        wanted = trained.kind if trained else None
        months = as_months(cells, wanted == "date" or bool(DATE_NAME.search(name)))
        values, dated = None, False
        if wanted == "numeric" or (not months and _mostly(numeral, cells) and wanted is None):
            values = yield from self._numbers(name, texts, known, cells)
        if values is None and wanted != "numeric":
            values, dated = (yield from self._dates(name, texts, known, months or cells)), True
        if values is None:
            return None
        lookup = np.full(len(known), np.nan)
        lookup[known] = values
        column = _spelled(name, lookup, texts, dated)
        if np.isnan(values).any():
            return _with_misfits(column, texts, lookup, known)
        gaps = [texts.cells[place] for place in np.flatnonzero(~known)]
        self.markers.update(filter(is_marker, gaps))
        if dashes := [gap for gap in gaps if gap in DASHES]:
            warning = Text("In {name}, “{marks}” was read as missing.", name=name, marks=dashes)
            self.draft.warn(name, warning)
        return column

    def usual_mark(self, name: str, signs: set[str]) -> str | None:
        """The decimal mark of the related file's numbers with these signs, in this column."""
        usual = self.usual.get(name, {})
        return next((usual[sign] for sign in DECIMAL_MARKS if sign in signs & usual.keys()), None)

    def note_mark(self, name: str, signs: set[str], mark: str) -> None:
        if signs:
            self.draft.conventions[name] = dict.fromkeys(sorted(signs), mark)

    def _numbers(
        self, name: str, texts: Texts, known: Bools, cells: list[str]
    ) -> Steps[Floats | None]:
        """In a column that was numeric in training, a cell that does not fit gives NaN."""
        styles, units = np.empty((len(cells), 2)), np.full(len(cells), "", object)
        signs, bracketed = set[str](), 0
        for part in chunks(len(cells), CELLS_A_STEP):
            signs |= signs_in(cells[part])
            point, comma = bare_numbers(cells[part], "."), bare_numbers(cells[part], ",")
            # Among new rows, each cell is judged by the usual mark even if another fits all.
            if {".": point, ",": comma, None: point or comma}[self.usual_mark(name, signs)]:
                styles[part, 0], styles[part, 1] = point or NAN, comma or NAN
            else:
                numerals = [numeral(cell) for cell in cells[part]]
                styles[part] = [n[:2] if n else (NAN, NAN) for n in numerals]
                units[part] = [n.unit if n else "" for n in numerals]
                bracketed += sum(n.bracketed for n in numerals if n)
            yield Step()
        trained = self.draft.trained(name)
        if bracketed == len(cells) and not trained:
            return None
        by_mark = {".": styles[:, 0], ",": styles[:, 1]}
        usual = self.usual_mark(name, signs)
        mark = min(
            by_mark, key=lambda m: (np.isnan(by_mark[m]).sum(), m != (usual or self.decimal))
        )
        values, other = by_mark[mark], by_mark["," if mark == "." else "."]
        if usual and mark != usual and (values != other)[~np.isnan(other)].any():
            values, other, mark = other, values, usual  # one odd cell must not change the rest
        used = sorted(set(units.tolist()) - {""})
        if trained:
            values = self._in_trained_unit(trained, values, units, used)
        elif np.isnan(values).any():
            template = N_(
                "{good} of {all} values in {name} are numbers. These are not, so it is not "
                "numeric: {cells} (row {rows})."
            )
            self._name_misfits(template, name, texts, known, np.isnan(values))
            return None
        elif len(used) > 1:
            warning = Text(
                "{name} mixes units, so it is not numeric: {units}.", name=name, units=used
            )
            self.draft.warn(name, warning)
            return None

        self.note_mark(name, signs, mark)
        differing = np.flatnonzero((by_mark[mark] != other) & ~np.isnan(values))
        plain = signs == {mark} == {self.decimal} and name not in self.suspect and not usual
        if len(differing) and not (plain or np.isnan(other).any() or self.draft.options.decimal):
            row = differing[0]
            self._tell_mark(name, cells[row], values[row], other[row], trained=bool(usual))
        elif len(differing) and mark != self.decimal and mark == ",":
            self.draft.warn(name, Remark("In {name}, a comma marks the decimals.", name=name))
        for unit in [] if trained else used:
            self.draft.conventions.setdefault(name, {})["unit"] = unit
            warning = Remark(
                "{name} was read as numbers, without the {unit}.", name=name, unit=unit
            )
            self.draft.warn(name, warning)
        if bracketed:
            self.draft.warn(name, Text("In {name}, numbers in brackets are negative.", name=name))
        return values

    def _in_trained_unit(
        self, trained: Column, values: Floats, units: NDArray[np.object_], used: list[str]
    ) -> Floats:
        """A cell in another unit does not fit. Among fractions, 81% is 0.81."""
        name = trained.name
        unit = self.draft.options.conventions.get(name, {}).get("unit")
        if unit is None and trained.span[0] >= -1 and trained.span[1] <= 1:
            unit = "1"
        if unit == "1" and "%" in used:
            self._follow_training(name, "81%", "0.81")
            values, units = np.where(units == "%", values / 100, values), units.copy()
            units[units == "%"] = ""
        unit = next(iter(used), "") if unit in (None, "1") else unit
        return np.where((units == "") | (units == unit), values, np.nan)

    def _tell_mark(self, name: str, cell: str, value: float, other: float, trained: bool) -> None:
        if trained:
            return self._follow_training(name, cell, f"{value:.15g}")
        warning = Text(
            "In {name}, {cell} was read as {value}. If it means {other}, choose the decimal "
            "mark in the import options.",
            name=name,
            cell=cell,
            value=f"{value:.15g}",
            other=f"{other:.15g}",
        )
        self.draft.warn(name, warning)

    def _dates(
        self, name: str, texts: Texts, known: Bools, cells: list[str]
    ) -> Steps[Floats | None]:
        """In a column of dates in training, a cell that does not fit gives NaN."""
        trained = self.draft.trained(name)
        if not (trained or _mostly(moment, cells)):
            return None
        moments = np.zeros((len(cells), 4))
        for part in chunks(len(cells), CELLS_A_STEP):
            if (seconds := iso_seconds(cells[part])) is not None:
                moments[part, :3] = seconds[:, None]
            else:
                moments[part] = [moment(cell) or (NAN, NAN, NAN, False) for cell in cells[part]]
            yield Step()
        by_order = dict(zip(DATE_ORDERS, moments.T, strict=False))
        options = self.draft.options
        wanted = options.date_order or options.conventions.get(name, {}).get("date")
        order = min(self._orders(wanted, cells[0]), key=lambda o: np.isnan(by_order[o]).sum())
        values = by_order[order]
        if trained and wanted in by_order and order != wanted:
            usual = by_order[wanted]
            if (usual != values)[~np.isnan(usual)].any():
                values, order = usual, wanted  # one odd cell must not change the rest
        if trained and np.isnan(values).any():
            return values
        if np.isnan(values).any():
            template = N_(
                "{good} of {all} values in {name} are dates of one format. These are not, so it "
                "is not a date column: {cells} (row {rows})."
            )
            self._name_misfits(template, name, texts, known, np.isnan(values))
            return None
        if any((other != values).any() for other in by_order.values()):
            self.draft.conventions[name] = {"date": order}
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
            self.draft.warn(name, warning)
        elif len(doubtful) and not options.date_order:
            self._follow_training(name, cells[doubtful[0]], Text(_ORDER_NAMES[order]))
        if moments[:, 3].any():
            self.draft.warn(name, Remark("The times in {name} were converted to UTC.", name=name))
        return values

    def _follow_training(self, name: str, cell: str, meaning: str | Text) -> None:
        warning = Text(
            "In {name}, {cell} was read in the way of the training data: {meaning}.",
            name=name,
            cell=cell,
            meaning=meaning,
        )
        self.draft.warn(name, warning)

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
            self.draft.warn(
                name, Text(template, name=name, cells=cells, rows=numbers + more, **counts)
            )


def signs_in(cells: list[str]) -> set[str]:
    text = "".join(cells)
    return {sign for sign in DECIMAL_MARKS if sign in text}


def spelling_of(values: Floats, forms: Forms, literals: list[str], mark: str) -> Spelling | None:
    """None where the usual way of writing serves, or where 1,286 would read back as 1286."""
    if (forms == USUAL).all():
        return None
    spelling = Spelling.of(values, forms, literals, mark)
    rows = np.flatnonzero((forms[:1000] != USUAL) & ~np.isnan(values[:1000]))
    if len(rows) and (mark == "," or "." in "".join(literals[:1000])):
        cells = spelling.cells(values[rows], forms[rows], np.array(literals, object))
        again = np.array([n.point if (n := numeral(cell)) else NAN for cell in cells])
        if not np.isnan(again).any() and not np.allclose(again, values[rows]):
            return None
    return spelling


def _spelled(name: str, lookup: Floats, texts: Texts, dated: bool = False) -> Column:
    """`lookup` has the value of each distinct cell."""
    values = lookup[texts.codes]
    if dated:
        return Column(name, values, "date", spelling=Spelling.of(values, texts.codes, texts.cells))
    return Column(name, values, spelling=spelling_of(values, texts.codes, texts.cells, ","))


def _with_misfits(column: Column, texts: Texts, lookup: Floats, known: Bools) -> Column:
    """Labels, of which only the misfits are not plain values, so that matching can name them."""
    places: dict[str, int] = {}
    labels = (c if v != v else column.show(v) for c, v in zip(texts.cells, lookup, strict=True))
    codes = [
        places.setdefault(label, len(places)) if kept else NAN
        for label, kept in zip(labels, known.tolist(), strict=True)
    ]
    values = np.array(codes, np.float64)[texts.codes]
    spelling = Spelling.of(values, texts.codes, texts.cells)
    return Column(column.name, values, "nominal", tuple(places), spelling=spelling)


def _mostly(read: Callable[[str], object], cells: list[str]) -> bool:
    """Spares a long column of words from being tried cell by cell."""
    return len(cells) <= 200 or sum(read(cell) is not None for cell in cells[:200]) > 100
