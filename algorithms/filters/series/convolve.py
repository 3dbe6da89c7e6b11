"""A column filtered by a sliding kernel, added as a new column."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from algorithms.contract.methods import Filter, Objection, Scope
from algorithms.contract.models import Transform
from algorithms.contract.steps import Step, Steps, finish
from algorithms.core.record import Floats, Ints, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Text
from algorithms.filters.columns.per_column import absent, unsuited
from algorithms.filters.edits.steps import AddColumns
from algorithms.filters.series.sliding import (
    EDGES,
    MAX_WIDTH,
    SHAPES,
    Edges,
    Shape,
    Signal,
    Slide,
    preset,
)
from algorithms.pipeline.lineage import descended
from algorithms.plots.before_after import Previewed
from algorithms.report.blocks import Report

_REPLAYED_STRETCHES = 60


class Convolve(Filter):
    kind = "convolve"
    title = N_("Slide a kernel (convolve)")
    about = N_(
        "Slides a few weights along a column and adds their dot product at each row as a new "
        "column, to smooth it or to find its edges."
    )
    source = "Oppenheim and Schafer, Discrete-Time Signal Processing (1989)"
    order = 30

    column: str = setting("", N_("Column"), editor="numeric-column")
    shape: Shape = setting("average", N_("Kernel"), choices=SHAPES)
    width: int = setting(5, N_("Width"), ge=2, le=MAX_WIDTH)
    kernel: tuple[Annotated[float, Field(ge=-1e100, le=1e100)], ...] = setting(
        (),
        N_("Weights"),
        help=N_("If any are typed, such as 1, 2, 1, they are used."),
        max_length=MAX_WIDTH,
    )
    window: Literal["auto", "centred", "trailing"] = setting(
        "auto",
        N_("Window"),
        help=N_("Automatic is centred to look at, but a learner gets one that only looks back."),
        choices={"auto": N_("Automatic"), "centred": N_("Centred"), "trailing": N_("Looks back")},
    )
    edges: Edges | None = setting(
        None,
        N_("Past the ends"),
        help=N_("Automatic takes zeros, but repeats the first value when the window looks back."),
        choices=EDGES,
        advanced=True,
    )
    order_by: str = setting(
        "",
        N_("In the order of"),
        help=N_("A date or a number. With none, rows are taken as they stand."),
        editor="column",
        advanced=True,
    )
    flip: bool = setting(
        True,
        N_("Flip the kernel"),
        help=N_("Convolution flips the kernel; cross-correlation does not."),
        advanced=True,
    )
    normalize: bool = setting(False, N_("Scale the weights to a sum of 1"), advanced=True)
    bridge: bool = setting(False, N_("Draw a line over missing values"), advanced=True)
    name: str = setting("", N_("Name of the new column"), advanced=True)

    def scope(self) -> Scope:
        return "edit"

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        column = self.column or _first_number(table)
        name = table.free_name(self.name.strip() or f"{column}_filtered")
        settings = self.changed(column=column)
        slide = settings.slide(table)
        result = yield from slide.filtered()
        for stretch in np.array_split(
            np.arange(len(result)), min(len(result), _REPLAYED_STRETCHES)
        ):
            first, last = int(stretch[0]), int(stretch[-1])
            inside = partial(_row_by_row, slide, result, first, last) if first < last else None
            yield Step(1.0, partial(_explain, slide, result, last), inside)
        keys, time = [self.order_by] * bool(self.order_by), self.order_by
        lineage = descended(table, [column], keys=keys, time=time if slide.trailing else None)
        made = Column(name, _spread(table, slide, result), lineage=lineage)
        notices: list[Text] = [slide.statement()]
        if self.window == "centred":
            notices.append(Text("{name} reads later rows too, as was chosen.", name=name))
        elif slide.trailing:
            notices.append(Text("{name} only looks back, so it shows no future.", name=name))
        return Convolution(settings=settings, ids=table.ids, result=made, notices=tuple(notices))

    def for_learner(self, prepared: Table) -> Filter:
        """A smoothed target is what it is; an input must not show the rows that come later."""
        own_name = self.name.strip() or f"{self.column}_filtered"
        if self.window != "auto" or prepared.target == own_name:
            return self
        edges = None if self.edges in ("mirror", "wrap") else self.edges
        return self.changed(window="trailing", edges=edges)

    def slide(self, table: Table) -> Slide:
        order = table[self.order_by] if self.order_by else None
        trailing = self.window == "trailing"
        signal = Signal.of(table, table[self.column], order, bridge=self.bridge, trailing=trailing)
        edges = self.edges or ("nearest" if trailing else "zero")
        return Slide(signal, self.weights(), edges, self.flip, trailing)

    def weights(self) -> Floats:
        """As they lie over the signal."""
        weights = np.array(self.kernel) if self.kernel else preset(self.shape, self.width)
        if self.kernel and self.normalize:
            weights /= weights.sum()
        return weights[::-1].copy() if self.flip else weights

    def in_folds(self, fitted: Transform) -> Filter:
        """A fold's rows are shuffled and have gaps, so each keeps the value it has in the whole."""
        if isinstance(fitted, Convolution):
            return AddColumns(ids=fitted.ids, columns=(fitted.result,))
        return self

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if not table.rows:
            reason = Text("The table has no rows.")
        elif self.shape == "typed" and not self.kernel:
            reason = Text("Type the weights as numbers, such as 1, 2, 1.")
        elif self.kernel and self.normalize and abs(sum(self.kernel)) < 1e-12:
            reason = Text("These weights add up to 0, so they cannot be scaled to a sum of 1.")
        elif not self.column and not _first_number(table):
            reason = Text("The table has no numeric column.")
        else:
            column = self.column or _first_number(table)
            order = [self.order_by] if self.order_by else []
            return unsuited(self, table, [column], ("numeric",)) or absent(table, order)
        return (Objection(reason),)

    def caption(self) -> Text:
        kernel = self.kernel or Text(SHAPES[self.shape])
        return Text("Kernel along {name}: {kernel}", name=self.column or "…", kernel=kernel)


class Convolution(Previewed):
    kind = "convolution"
    settings: Convolve
    ids: Ints
    result: Column

    def apply(self, table: Table) -> Table:
        if any(name not in table for name in self.used(table)):
            return table
        order = self.settings.order_by
        if not table.rows or (order and table[order].missing == table.rows):
            return table.put(self.result.changed(values=np.full(table.rows, np.nan)))
        slide = self.settings.slide(table)
        result = finish(slide.filtered())
        return table.put(self.result.changed(values=_spread(table, slide, result)))

    def sources(self, name: str) -> tuple[str, ...]:
        return (self.settings.column if name == self.result.name else name,)

    def keys(self, name: str) -> tuple[str, ...]:
        return (order,) if (order := self.ordered_by(name)) else ()

    def ordered_by(self, name: str) -> str:
        return self.settings.order_by if name == self.result.name else ""

    def follows_time(self, name: str) -> bool:
        return name == self.result.name and self.settings.window == "trailing"

    def used(self, table: Table) -> tuple[str, ...]:
        return (*self.sources(self.result.name), *self.keys(self.result.name))

    def facts(self) -> dict[str, Any]:
        return {"column": self.result.name, "flipped": self.settings.flip}

    def preview(self, table: Table) -> Report:
        slide = self.settings.slide(table)
        result = self.result.values[slide.signal.rows]
        middle = len(result) // 2
        return (
            slide.sentence(middle),
            slide.formula(middle, result),
            slide.chart(result, middle),
        )


def _first_number(table: Table) -> str:
    return next((c.name for c in (*table.inputs, *table.columns) if c.kind == "numeric"), "")


def _spread(table: Table, slide: Slide, result: Floats) -> Floats:
    values = np.full(table.rows, np.nan)
    values[slide.signal.rows] = result
    return values


def _row_by_row(slide: Slide, result: Floats, first: int, last: int) -> Iterator[Step]:
    for place in range(first, last + 1):
        yield Step(None, partial(_explain, slide, result, place))


def _explain(slide: Slide, result: Floats, place: int) -> Report:
    so_far = np.where(np.arange(len(result)) <= place, result, np.nan)
    return (slide.sentence(place), slide.formula(place, result), slide.chart(so_far, place))
