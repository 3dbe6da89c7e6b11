"""Distances written out: the arithmetic for two rows, and the matrix for many."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from algorithms.compute.encoding import Encoder
from algorithms.compute.space.metric import Metric
from algorithms.contract.steps import Steps, finish
from algorithms.contract.views import Entry, View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Label, Problem, Text
from algorithms.report.blocks import Grid, Reply, Report
from algorithms.report.formula import Formula, Fraction, Part, Root, Sup, joined

Working: TypeAlias = Callable[[Table, Table], Report]
"""The arithmetic of the distance between two tables of one row each."""

TERMS = 6
_FIRST_ROWS = 30
_MOST_ROWS = 300


def row_name(table: Table, place: int) -> str:
    """What the row at this place is called: its name if it has one, or else its number."""
    names = table.row_names
    if names is None or np.isnan(names.values[place]):
        return str(table.ids[place])
    return names.show(names.values[place])


def row_heading(table: Table, place: int) -> Label:
    name = row_name(table, place)
    return Text("Row {row}", row=table.ids[place]) if table.row_names is None else name


def find_row(table: Table, typed: str) -> int:
    """The place of the row with this name or number."""
    names, found = table.row_names, np.empty(0, np.int64)
    if names is not None and typed in names.labels:
        found = np.flatnonzero(names.values == names.labels.index(typed))
    elif typed.isdecimal():
        found = np.flatnonzero(table.ids == int(typed[:15]))
    if not len(found):
        raise Problem("There is no training row {row}.", row=typed)
    return int(found[0])


def gap_term(one: float, other: float, spread: float) -> Part:
    """The gap between two values in their original units, over the column's scale."""
    gap: Part = (one, " − ", other) if other >= 0 else (one, " + ", -other)
    return gap if spread == 1 else Fraction(gap, spread)


def squared_term(term: Part) -> Part:
    return Sup(term if isinstance(term, float) else ("(", term, ")"), "2")


def minkowski_formula(metric: Metric, terms: Sequence[Part], gaps: Floats) -> Formula:
    """`terms` spell out the first of the scaled `gaps`, which has one for each column."""
    power, more = metric.power, ["…"] * (len(gaps) > len(terms))
    sizes: list[Part] = [t if isinstance(t, float) else ("|", t, "|") for t in terms]
    if power == np.inf:
        return Formula("d = max(", *joined(", ", [*sizes, *more]), ") = ", np.abs(gaps).max())
    total = float((np.abs(gaps) ** power).sum())
    if power == 1:
        return Formula("d = ", *joined(" + ", [*sizes, *more]), " = ", total)
    if power == 2:
        squares = joined(" + ", [*map(squared_term, terms), *more])
        return Formula("d = ", Root(squares), " = ", Root(total), " = ", total**0.5)
    powers, root = joined(" + ", [*(Sup(size, power) for size in sizes), *more]), ("1/", power)
    whole = Sup(("(", *powers, ")"), root)
    return Formula("d = ", whole, " = ", Sup(total, root), " = ", total ** (1 / power))


def working(metric: Metric, encoder: Encoder, one: Table, other: Table) -> Report:
    """The distance between two tables of one row each. It ends with a formula for d."""
    if metric.by_columns:
        return (minkowski_formula(metric, *_gaps(encoder, one, other)),)
    a, b = (np.clip(encoder.encode(row)[0], -1e150, 1e150) for row in (one, other))
    if metric.whitening is not None:
        gaps = a - b
        weighted = metric.whitening @ (gaps @ metric.whitening)
        distance = float(np.linalg.norm(gaps @ metric.whitening))
        general = Root((Sup("g", "T"), Sup("S", "−1"), "g"))
        return (
            Text(
                "g holds the gaps between the two scaled rows, and S is the covariance matrix. "
                "Each gap is multiplied by its entry of S⁻¹g."
            ),
            Formula("d = ", general, " = ", Root(_products(gaps, weighted)), " = ", distance),
        )
    points = (finish(metric.points(encoder, row)) for row in (one, other))
    distance = round(float(finish(metric.between(encoder, *points))[0, 0]), 15)
    if not (a.any() and b.any()):
        about = Text("A row of zeros has no direction, so it is 1 from every row but its like.")
        return about, Formula("d = ", distance)
    lengths = float(np.hypot.reduce(np.abs(a))), " × ", float(np.hypot.reduce(np.abs(b)))
    cosine = Fraction("a · b", "‖a‖ ‖b‖"), " = 1 − ", Fraction(_products(a, b), lengths)
    return (Formula("d = 1 − ", *cosine, " = ", distance),)


def matrix_grid(
    title: Label,
    names: Sequence[Label],
    distances: Floats,
    on_cell: Callable[[int, int], Reply] | None = None,
    caption: Label | None = None,
    marked: Ints | None = None,
) -> Grid:
    """A square matrix, darker where it is nearer, with the `marked` pair in bold."""
    shade = 0.7 * (1 - distances / (distances.max() or 1.0))
    np.fill_diagonal(shade, 0.0)
    strong = np.zeros(distances.shape, np.bool_)
    if marked is not None:
        strong[marked, marked[::-1]] = True
    cells = np.where(distances < 1e-14 * distances.max(), 0.0, distances)
    return Grid(title, names, cells, names, 3, shade, None, strong, on_cell, caption)


def matrix_view(
    table: Callable[[], Table],
    title: Text,
    scaling: Text,
    measure: Callable[[Table], Steps[Floats]],
    explain: Working,
) -> View:
    """The distances among the first rows, or among those typed. `measure` gives a square matrix."""

    def build(rows: str) -> Steps[Report]:
        whole = table()
        typed = [word.strip() for word in rows.split(",") if word.strip()][:_MOST_ROWS]
        places = np.array([find_row(whole, word) for word in typed], np.int64)
        shown = whole.take(places if typed else slice(_FIRST_ROWS))
        caption = Text("Darker cells are nearer. Click one to see its arithmetic.")
        if not typed and shown.rows < whole.rows:
            caption = Text(
                "These are the first {count} rows. Type row numbers or names, with commas "
                "between them, to see others.",
                count=shown.rows,
            )
        names = [row_name(shown, place) for place in range(shown.rows)]
        on_cell = partial(_pair, shown, scaling, explain)
        return (matrix_grid(title, names, (yield from measure(shown)), on_cell, caption),)

    about = Text("Each cell is the distance between two rows, over all the inputs.")
    entry = Entry("rows", Text("Rows"))
    return View("distances", Text("Distances"), build, (entry,), explain=lambda: (about, scaling))


def _pair(table: Table, scaling: Text, explain: Working, one: int, other: int) -> Reply:
    sentence = Text(
        "The distance between rows {one} and {other}:",
        one=row_name(table, one),
        other=row_name(table, other),
    )
    formula = explain(table.take(slice(one, one + 1)), table.take(slice(other, other + 1)))
    return Reply((sentence, *formula, scaling), np.unique(table.ids[[one, other]]))


def _gaps(encoder: Encoder, one: Table, other: Table) -> tuple[list[Part], Floats]:
    terms: list[Part] = []
    gaps, place = [], 0
    for column, fill in zip(encoder.columns, encoder.fill.tolist(), strict=True):
        a, b = (float(np.nan_to_num(row[column.name].values[0], nan=fill)) for row in (one, other))
        spread = float(encoder.spread[place])
        gaps.append(float(a != b) if column.labelled else (a - b) / spread)
        terms.append(gaps[-1] if column.labelled else gap_term(a, b, spread))
        place += len(column.labels) if column.labelled else 1
    return terms[:TERMS], np.array(gaps)


def _products(left: Floats, right: Floats) -> tuple[Part, ...]:
    def signed(value: float) -> Part:
        return ("(", value, ")") if value < 0 else value

    pairs = zip(left[:TERMS].tolist(), right[:TERMS].tolist(), strict=True)
    terms: list[Part] = [(signed(a), " × ", signed(b)) for a, b in pairs]
    return joined(" + ", terms + ["…"] * (len(left) > TERMS))
