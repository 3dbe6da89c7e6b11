"""The replay of t-SNE: each row's neighbours, then the map unfolding."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from algorithms.compute.encoding import Encoder
from algorithms.contract.steps import Step, finish
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.reduce.tsne.affinities import (
    Affinities,
    conditionals,
    neighbour_count,
    neighbours,
)
from algorithms.methods.reduce.tsne.kernels import divergence
from algorithms.methods.reduce.tsne.views import map_chart
from algorithms.plots.distances import row_name
from algorithms.report.blocks import Report
from algorithms.report.chart import Axis, Bars, Chart, Points
from algorithms.report.formula import Formula, Fraction, Part, Sub, Sup

_ROWS_INSIDE = 20


@dataclass(frozen=True, eq=False)
class Frame:
    """The map after `number` rounds, with its Z and the forces on its first row."""

    number: int
    places: Floats
    total: float
    exaggeration: float
    pull: Floats
    push: Floats


@dataclass(frozen=True, eq=False)
class Replay:
    table: Table
    encoder: Encoder
    ties: Affinities

    def neighbours(self, points: Floats, perplexity: float, row: int) -> Report:
        count = neighbour_count(perplexity, len(points))
        squares = np.sort(finish(neighbours(points, count, row + 1))[1][row:])
        chances, sigmas = conditionals(squares, perplexity)
        named = {"row": row_name(self.table, row), "perplexity": perplexity, "sigma": sigmas[0]}
        chart = Chart(
            Text("The neighbours of row {row}", **named),
            Axis(Text("Neighbour, nearest first"), whole=True),
            Axis(Text("Attention p")),
            [Bars(np.arange(1.0, count + 1), chances[0])],
            self.encoder.statement(),
        )
        bells = float(np.exp(-squares[0, 0] / (2 * sigmas[0] ** 2)) / chances[0, 0])
        bell: Part = ("exp(−", squares[0, 0], " / (2 × ", Sup(sigmas[0], "2"), "))")
        return (
            Text(
                "Each row shares its attention among its neighbours by a bell curve; for row "
                "{row}, a width σ of {sigma} gives perplexity {perplexity}.",
                **named,
            ),
            Formula(Sub("p", "1"), " = ", Fraction(bell, bells), " = ", chances[0, 0]),
            chart,
        )

    def row_by_row(self, points: Floats, perplexity: float) -> Iterator[Step]:
        for row in range(min(len(points), _ROWS_INSIDE)):
            yield Step(None, partial(self.neighbours, points, perplexity, row))

    def map(self, frame: Frame) -> Report:
        if not frame.number:
            sentence = Text("The map starts as the first two principal components, shrunk small.")
        elif frame.exaggeration > 1:
            sentence = Text(
                "Neighbours pull {factor} times harder than usual, so groups gather.",
                factor=frame.exaggeration,
            )
        else:
            sentence = Text("Neighbours pull and all rows push, so the map spreads and settles.")
        mismatch = divergence(frame.places, self.ties, frame.total)
        terms = -self.ties.entropy, " + ", self.ties.entropy + mismatch
        formula = Formula("KL = Σ p ln p − Σ p ln q = ", *terms, " = ", mismatch)
        return sentence, formula, self._chart(frame)

    def round_by_round(self, frames: list[Frame]) -> Iterator[Step]:
        for frame in frames:
            yield Step(None, partial(self._forces, frame))

    def _forces(self, frame: Frame) -> Report:
        chart, (x, y) = self._chart(frame), frame.places[:1].T
        pull, push, both = (
            ("(", float(across), ", ", float(up), ")")
            for across, up in (frame.pull, frame.push, frame.pull + frame.push)
        )
        return (
            Text(
                "Row {row} is pulled by its neighbours and pushed by all rows, and the sum "
                "steers its next move.",
                row=row_name(self.table, 0),
            ),
            Formula(Text("pull"), " + ", Text("push"), " = ", pull, " + ", push, " = ", both),
            replace(chart, layers=[*chart.layers, Points(x, y, style="ring")]),
        )

    def _chart(self, frame: Frame) -> Chart:
        return map_chart(Text("Round {number}", number=frame.number), self.table, frame.places)
