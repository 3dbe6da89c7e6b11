"""A weighted sum written out: as a formula, as a table of products, and as bars."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from algorithms.core.record import Floats
from algorithms.core.text import Label, Text
from algorithms.report.blocks import Format, Grid
from algorithms.report.chart import Axis, Bars, Chart
from algorithms.report.formula import Part

_TERMS_WRITTEN = 6
_BARS = 15


def signed(value: float) -> Part:
    """A number as a factor: in brackets if it is negative."""
    return ("(", float(value), ")") if value < 0 else float(value) + 0.0


def written_sum(weights: Floats, values: Floats) -> tuple[Part, ...]:
    """`b + w₁ × x₁ + …` in numbers; `weights` has the bias first. In a long sum, inputs of zero
    are left out, and the smallest terms are given as one total at the end."""
    with np.errstate(all="ignore"):
        products = weights[1:] * values
        places = np.flatnonzero(values) if len(values) > _TERMS_WRITTEN else np.arange(len(values))
        ranked = places[np.argsort(-np.abs(products[places]), kind="stable")]
        rest = float(products[ranked[_TERMS_WRITTEN:]].sum())
    parts: list[Part] = [float(weights[0])]
    for place in np.sort(ranked[:_TERMS_WRITTEN]):
        weight = float(weights[place + 1])
        parts += [" − " if weight < 0 else " + ", (abs(weight), " × ", signed(values[place]))]
    if len(ranked) > _TERMS_WRITTEN:
        parts += [" − " if rest < 0 else " + ", abs(rest)]
    return tuple(parts)


def sum_grid(first: Label, names: Sequence[Label], weights: Floats, values: Floats) -> Grid:
    """The same sum in full, a term in each line. `first` names the bias."""
    inputs = np.append(1.0, values)
    with np.errstate(all="ignore"):
        cells = np.column_stack([inputs, weights, inputs * weights])
    titles = Text("Input"), Text("Weight"), Text("Product")
    caption = None
    if np.count_nonzero(values) > _TERMS_WRITTEN:
        caption = Text("The formula's last number is the total of the smaller products.")
    formats: dict[int, Format] = {0: "mixed", 1: "mixed"}
    return Grid("", titles, cells, [first, *names], caption=caption, formats=formats)


def weight_bars(title: Label, names: Sequence[Label], weights: Floats, group: int = 0) -> Chart:
    """The largest weights, in the columns' order."""
    largest = np.sort(np.argsort(-np.abs(weights), kind="stable")[:_BARS])
    cut = Text("The largest {shown} of {count}.", shown=len(largest), count=len(weights))
    bars = Bars(np.arange(float(len(largest))), weights[largest], groups=group, horizontal=True)
    return Chart(
        title,
        Axis(Text("Weight")),
        Axis("", [names[place] for place in largest], reverse=True),
        (bars,),
        cut if len(largest) < len(weights) else None,
    )
