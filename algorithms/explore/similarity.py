"""The heat map of similarities, with one pair opened: its scatter, its arithmetic and an offset."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.steps import Step, Steps
from algorithms.contract.views import Pick, Slider, View
from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Text, without_residue
from algorithms.explore.correlation import Measure, Working, similarities, worked
from algorithms.filters.columns.one_hot import OneHot
from algorithms.plots.scatter import column_points, scatter
from algorithms.report.blocks import Beside, Grid, Notice, Offer, Reply, Report
from algorithms.report.chart import Guide, Layer
from algorithms.report.formula import Formula, Fraction, Part, Root, Sup, joined

BLOCK = 100
RANKED_ROWS = 200_000
_TITLES: dict[Measure, str] = {
    "pearson": N_("Pearson correlation"),
    "cosine": N_("Cosine similarity"),
    "spearman": N_("Spearman rank correlation"),
}
_MEASURES = tuple(_TITLES)
_SYMBOLS: dict[Measure, str] = {"pearson": "r", "cosine": "cos θ", "spearman": "ρ"}


def similarity_view(table: Table) -> View:
    columns = [c for c in table.columns if c.kind == "numeric" and not c.aside]
    if len(columns) < 2:
        return View("similarity", Text("Similarity"), lambda: _too_few(table))
    names = [column.name for column in columns]
    starts = [Column("", column.values[:2000]) for column in columns[:BLOCK]]
    x, y, *_ = sorted(range(len(starts)), key=lambda place: not starts[place].varies)
    options = (
        Pick("measure", Text("Measure"), [Text(title) for title in _TITLES.values()]),
        Pick("x", Text("X"), names, x),
        Pick("y", Text("Y"), names, y),
        Slider("offset", Text("Add to Y (× its largest value)"), -2.0, 2.0, 0.0),
    )
    build = _Similarity(table, columns).build
    return View("similarity", Text("Similarity"), build, options, explain=_about)


class _Similarity:
    """Keeps the latest heat map, so that moving the offset costs one pair."""

    def __init__(self, table: Table, columns: Sequence[Column]) -> None:
        self._table, self._columns = table, columns
        self._latest: dict[tuple[Measure, int, int], Floats] = {}

    def build(self, measure: int, x: int, y: int, offset: float) -> Steps[Report]:
        chosen, table = _MEASURES[measure], self._table
        heat_map = yield from self._heat_map(chosen, x, y)
        across, up = self._columns[x], self._columns[y]
        largest = float(np.abs(up.values[np.isfinite(up.values)]).max(initial=0.0))
        shift = float(f"{offset * min(largest, 1e300):.3g}")
        with np.errstate(over="ignore"):
            moved = up.changed(values=up.values + shift)
        if shift and chosen == "cosine":
            heat_map = yield from self._shifted(heat_map, moved, x, y)
        found = {}
        for each in dict.fromkeys((_MEASURES[0] if chosen == "cosine" else chosen, _MEASURES[1])):
            found[each] = self._worked(across, moved, each)
            yield Step()
        if any(np.isnan(pair.value) for pair in found.values()):
            sentence = Text(
                "A norm is 0, as when a column never varies, so the measure is undefined."
            )
        elif shift:
            sentence = Text(
                "Adding {shift} to {name} moves the cosine from {before:.3f} to {after:.3f}. "
                "The correlation stays, because centring takes the offset off again.",
                shift=shift,
                name=up.name,
                before=self._worked(across, up, "cosine").value,
                after=found["cosine"].value,
            )
        else:
            sentence = Text(
                "Over the {count:row|rows} with both values, each measure divides a dot product "
                "by two norms. Only correlation centres the columns first.",
                count=len(found["cosine"].rows),
            )
        layers: list[Layer] = [column_points(table, across, moved)]
        if chosen != "spearman":  # the point that the vectors are measured from
            centre_x, centre_y = found[chosen].centres
            layers += [Guide("x", centre_x), Guide("y", centre_y)]
        if shift:  # the axis follows the points, so only zero shows how far they have moved
            layers.append(Guide("y", 0.0, "0"))
        title = Text("{y} against {x}", x=across.name, y=up.name)
        share = 1.0 if len(self._columns) <= 5 else 0.6
        picture = Beside((heat_map, replace(scatter(title, across, moved, layers), width=share)))
        return (picture, sentence, *(_formula(each, pair) for each, pair in found.items()))

    def _rows(self, measure: Measure) -> slice | np.ndarray:
        sampled = measure == "spearman" and self._table.rows > RANKED_ROWS
        return spread_sample(self._table.rows, RANKED_ROWS) if sampled else slice(None)

    def _worked(self, x: Column, y: Column, measure: Measure) -> Working:
        rows = self._rows(measure)
        return worked(x.values[rows], y.values[rows], self._table.weights[rows], measure)

    def _heat_map(self, measure: Measure, x: int, y: int) -> Steps[Grid]:
        top, left = y - y % BLOCK, x - x % BLOCK
        down, across = self._columns[top : top + BLOCK], self._columns[left : left + BLOCK]
        rows = self._rows(measure)
        if (values := self._latest.get((measure, top, left))) is None:
            taken = {c: c.changed(values=c.values[rows]) for c in {*down, *across}}
            values = yield from similarities(
                [taken[c] for c in down],
                [taken[c] for c in across],
                self._table.weights[rows],
                measure,
            )
            self._latest = {(measure, top, left): values}
        strong = np.zeros(values.shape, np.bool_)
        strong[y - top, x - left] = True

        def opened(row: int, column: int) -> Reply:
            explain = self._in_full(across[column], down[row], measure)
            return Reply(explain, options={"x": left + column, "y": top + row, "offset": 0.0})

        grid = Grid(
            Text(_TITLES[measure]),
            [column.name for column in across],
            values.round(2),
            [column.name for column in down],
            digits=2,
            shade=np.nan_to_num(values),
            strong=strong,
            on_cell=opened,
        )
        named = {"rows": RANKED_ROWS, "shown": BLOCK, "count": len(self._columns)}
        if not isinstance(rows, slice):
            return replace(grid, caption=Text("Ranks come from a sample of {rows} rows.", **named))
        if len(self._columns) > BLOCK:
            caption = Text(
                "Of {count} columns, the {shown} around X and around Y are shown.", **named
            )
            return replace(grid, caption=caption)
        return grid

    def _shifted(self, grid: Grid, moved: Column, x: int, y: int) -> Steps[Grid]:
        """The heat map of cosines after column `y` has moved."""
        values, top, left = np.array(grid.cells), y - y % BLOCK, x - x % BLOCK
        for place, other in enumerate(self._columns[left : left + BLOCK]):
            if left + place != y:
                values[y - top, place] = self._worked(other, moved, "cosine").value
            yield Step()
        if top == left:
            values[:, y - top] = values[y - top]
        return replace(grid, cells=values.round(2), shade=np.nan_to_num(values))

    def _in_full(self, x: Column, y: Column, measure: Measure) -> Report:
        pair = self._worked(x, y, measure)
        a, b = map(without_residue, pair.centres, pair.norms)
        named = {"x": x.name, "y": y.name, "a": a, "b": b}
        if measure == "cosine":
            centring = Text("x is {x} and y is {y}. The cosine takes them as they are.", **named)
        elif measure == "pearson":
            centring = Text(
                "Centre: x is {x} less its mean {a}, and y is {y} less its mean {b}.", **named
            )
        else:
            centring = Text(
                "Centre: x and y are the ranks in {x} and {y}, less their mean {a}.", **named
            )
        weights = self._table.weights[self._rows(measure)][pair.rows]
        places = [*range(min(len(weights), 5)), *([-1] if len(weights) > 5 else [])]

        def summed(terms: list[Part]) -> tuple[Part, ...]:
            weighted: list[Part] = [
                term if weights[place] == 1 else (float(weights[place]), " × ", term)
                for place, term in zip(places, terms, strict=True)
            ]
            return joined(" + ", weighted, 5 if len(weights) <= 5 else 4)

        def norm(name: str, values: Floats, length: float) -> Formula:
            squares = summed([Sup(_factor(values[place]), "2") for place in places])
            return Formula(f"‖{name}‖ = ", Root(squares), " = ", length)

        products = summed([(_factor(pair.x[n]), " × ", _factor(pair.y[n])) for n in places])
        if not places:
            return (Text("No row has a value in both {x} and {y}.", **named),)
        return (
            centring,
            Text("Multiply row by row and add, for the dot product."),
            Formula("x · y = ", *products, " = ", pair.dot),
            Text("Divide by the two norms."),
            norm("x", pair.x, pair.norms[0]),
            norm("y", pair.y, pair.norms[1]),
            Formula(_SYMBOLS[measure], " = ", _quotient(pair), " = ", pair.value),
        )


def _formula(measure: Measure, pair: Working) -> Formula:
    centres = list(map(without_residue, pair.centres, pair.norms))
    x: Part = "x" if measure == "cosine" else ("x", *_less(centres[0]))
    y: Part = "y" if measure == "cosine" else ("y", *_less(centres[1]))
    top: Part = (x, " · ", y) if measure == "cosine" else ("(", x, ") · (", y, ")")
    named = Fraction(top, ("‖", x, "‖ × ‖", y, "‖"))
    return Formula(_SYMBOLS[measure], " = ", named, " = ", _quotient(pair), " = ", pair.value)


def _quotient(pair: Working) -> Fraction:
    return Fraction(pair.dot, (pair.norms[0], " × ", pair.norms[1]))


def _less(value: float) -> tuple[Part, Part]:
    return (" − ", value) if value >= 0 else (" + ", -value)


def _factor(value: float) -> Part:
    return ("(", float(value), ")") if value < 0 else float(value)


def _too_few(table: Table) -> Report:
    notice = Notice(Text("Similarity compares numeric columns, and needs at least two."))
    if not any(column.labelled for column in table.inputs):
        return (notice,)
    return (notice, Offer(Text("Turn labels into 0 and 1"), lambda: Reply(step=OneHot())))


def _about() -> Report:
    return (
        Text(
            "Each cell compares two columns, from −1 (opposite) through 0 to 1 (alike). A row "
            "with a missing value is left out of that pair only."
        ),
        Text("Click a cell for its arithmetic. Then add an offset, and see which measure moves."),
    )
