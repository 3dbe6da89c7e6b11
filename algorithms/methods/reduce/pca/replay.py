"""The replay of PCA: centre, covariance, eigenvectors, projection."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from algorithms.compute.principal_axes import projected
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.steps import Step, finish
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.reduce.pca.solution import Solution
from algorithms.methods.reduce.pca.views import PcaViews, weighted_sum
from algorithms.plots.distances import row_name
from algorithms.plots.scatter import row_points
from algorithms.report.blocks import Grid, Report
from algorithms.report.chart import Arrows, Axis, Chart, Guide, Labels, Layer, Line, Points
from algorithms.report.formula import Formula, Fraction, Part, Sub, joined

_COLUMNS_SHOWN = 8
_EIGENVECTORS_SHOWN = 5
_ROWS_INSIDE = 100


def steps(model: Solution, table: Table, divisor: float) -> Iterator[Step]:
    replay = _Replay(model, table, divisor)
    yield Step(None, replay.original)
    yield Step(None, replay.centred)
    yield Step(None, replay.covariance, replay.cell_by_cell)
    for component in range(min(len(model.vectors), _EIGENVECTORS_SHOWN)):
        yield Step(None, partial(replay.eigenvector, component))
    yield Step(None, replay.cut)
    yield Step(None, replay.dropped)
    yield Step(None, partial(replay.projection, 0), replay.row_by_row)


class _Replay:
    """Pictures use the columns that weigh most in the first and in the second component."""

    def __init__(self, model: Solution, table: Table, divisor: float) -> None:
        self.model, self.table, self.divisor = model, table, divisor

    @cached_property
    def _ranked(self) -> Ints:
        """The encoded columns on show, that pair first."""
        sizes = np.abs(self.model.vectors[:2]).round(9)
        order = np.argsort(-sizes[0], kind="stable")
        order[1:] = order[1:][np.argsort(-sizes[-1, order[1:]], kind="stable")]
        order[2:] = order[2:][np.argsort(-np.hypot.reduce(sizes)[order[2:]], kind="stable")]
        return order[:_COLUMNS_SHOWN]

    @property
    def _columns(self) -> Ints:
        return np.sort(self._ranked)

    @cached_property
    def _names(self) -> list[str]:
        names = self.model.encoder.names
        return [names[column] for column in self._columns]

    @cached_property
    def _centred(self) -> Floats:
        picks = (self._columns[:, None] == np.arange(self.model.encoder.width)).astype(np.float64)
        return finish(projected(self.model.encoder, self.table, self.model.mean, picks))

    @cached_property
    def _products(self) -> Floats:
        return (self._centred.T * self.table.weights) @ self._centred

    @cached_property
    def _projection(self) -> Chart:
        return finish(PcaViews(self.model, self.table).biplot(0, self._second, 0))

    @property
    def _second(self) -> int:
        return min(1, len(self.model.vectors) - 1)

    @property
    def _pair(self) -> list[int]:
        """Their places among the columns on show."""
        places = np.searchsorted(self._columns, self._ranked[:2])
        return [int(places.min()), int(places.max())]

    def original(self) -> Report:
        encoder, columns = self.model.encoder, self._columns[self._pair]
        means = encoder.decode(self.model.mean)[columns]
        x, y = (self._centred[:, self._pair] * encoder.spread[columns] + means).T
        weight = float(self.table.weights.sum())
        guides = Guide("x", means[0], Text("mean")), Guide("y", means[1], Text("mean"))
        chart = self._chart(Text("The rows and their mean"), x, y, *guides)
        return (
            Text(
                "PCA starts from the mean of each column, such as {name}.",
                name=self._names[self._pair[0]],
            ),
            Formula(Text("mean"), " = ", Fraction(means[0] * weight, weight), " = ", means[0]),
            replace(chart, caption=None, square=False),
        )

    def centred(self) -> Report:
        encoder, column = self.model.encoder, self._columns[self._pair[0]]
        mean, spread = encoder.decode(self.model.mean)[column], encoder.spread[column]
        result = self._centred[0, self._pair[0]]
        gap: Part = (result * spread + mean, " − " if mean >= 0 else " + ", abs(mean))
        return (
            Text(
                "Each column is centred on 0 and scaled, as here for {name} in row {row}.",
                name=self._names[self._pair[0]],
                row=row_name(self.table, 0),
            ),
            Formula("z = ", gap if spread == 1 else Fraction(gap, spread), " = ", result),
            self._cloud(Text("The centred rows"), Guide("x", 0.0), Guide("y", 0.0)),
        )

    def covariance(self, cell: tuple[int, int] | None = None) -> Report:
        first, second = cell or self._pair
        matrix, names = self._products / self.divisor, self._names
        strong = np.zeros(matrix.shape, np.bool_)
        strong[first, second] = strong[second, first] = True
        caption = None
        if len(names) < self.model.encoder.width:
            caption = Text("The {count} columns that weigh most in PC1 and PC2.", count=len(names))
        shade = matrix / (np.abs(matrix).max() or 1.0)
        grid = Grid(
            Text("Covariance matrix"), names, matrix, names, 3, shade, None, strong, None, caption
        )
        return (
            Text(
                "The covariance matrix holds how each pair of columns varies together, such as "
                "{first} and {second}.",
                first=names[first],
                second=names[second],
            ),
            Formula(
                "cov = ",
                Fraction(("Σ ", Sub("z", "1"), Sub("z", "2")), self.divisor),
                " = ",
                Fraction(self._products[first, second], self.divisor),
                " = ",
                matrix[first, second],
            ),
            grid,
        )

    def cell_by_cell(self) -> Iterator[Step]:
        for first in range(len(self._columns)):
            for second in range(first, len(self._columns)):
                yield Step(None, partial(self.covariance, (first, second)))

    def eigenvector(self, component: int) -> Report:
        model, count = self.model, component + 1
        named = {"number": count, "share": model.shares[component]}
        sentence = Text(
            "The first eigenvector points where the rows spread most, and holds {share:.1%} of "
            "the variance.",
            **named,
        )
        if component:
            sentence = Text(
                "Eigenvector {number} is at right angles to those before it in the space of all "
                "columns, and holds {share:.1%} of the variance.",
                **named,
            )
        lengths = 2 * np.sqrt(model.variances[:count, None])
        x, y = (model.vectors[:count, self._columns[self._pair]] * lengths).T
        arrows = Arrows(np.zeros(count), np.zeros(count), x, y)
        names = [f"PC{number}" for number in range(count, 0, -1)]
        labels = Labels(1.15 * x[::-1], 1.15 * y[::-1], names, boxed=True)
        vector = joined(", ", model.vectors[component].tolist(), 5)
        v = Sub("v", str(count))
        return (
            sentence,
            Formula("C", v, " = λ", v, " = ", model.variances[component], " × (", *vector, ")"),
            self._cloud(Text("Eigenvectors, two deviations long"), arrows, labels),
        )

    def cut(self) -> Report:
        views = PcaViews(self.model, self.table)
        return (*views.explain(), views.scree())

    def dropped(self) -> Report:
        model = self.model
        scores = finish(model.scores(self.table, [0]))[:, 0]
        feet = scores[:, None] * model.vectors[0, self._columns[self._pair]]
        rows = spread_sample(self.table.rows, 300)
        ends = self._centred[rows][:, self._pair], feet[rows], np.full((len(rows), 2), np.nan)
        x, y = np.stack(ends, axis=1).reshape(-1, 2).T
        line = feet[[scores.argmin(), scores.argmax()]]
        layers = Line(x, y, -1, thin=True), Line(line[:, 0], line[:, 1], None, "PC1")
        return (
            Text("Each row drops onto the first eigenvector; where it lands is its score on PC1."),
            Formula("PC1 = ", *weighted_sum(model.vectors[0], [*model.encoder.names])),
            self._cloud(Text("Projection onto PC1"), *layers),
        )

    def projection(self, row: int) -> Report:
        model, one = self.model, self.table.take(slice(row, row + 1))
        centred = model.encoder.encode(one)[0] - model.mean
        terms: list[Part] = [z if z >= 0 else ("(", z, ")") for z in centred.tolist()]
        chart = self._projection
        points = chart.layers[0]
        assert isinstance(points, Points)
        ring = Points(points.x[row : row + 1], points.y[row : row + 1], style="ring")
        return (
            Text(
                "The scores become the new coordinates, as here for row {row}.",
                row=row_name(one, 0),
            ),
            Formula("PC1 = ", *weighted_sum(model.vectors[0], terms), " = ", points.x[row]),
            replace(chart, layers=[points, ring]),
        )

    def row_by_row(self) -> Iterator[Step]:
        for row in range(min(self.table.rows, _ROWS_INSIDE)):
            yield Step(None, partial(self.projection, row))

    def _cloud(self, title: Text, *layers: Layer) -> Chart:
        x, y = self._centred[:, self._pair].T
        return self._chart(title, x, y, *layers)

    def _chart(self, title: Text, x: Floats, y: Floats, *layers: Layer) -> Chart:
        across, up = (Axis(self._names[place]) for place in self._pair)
        drawn = [row_points(self.table, x, y), *layers]
        caption = self.model.encoder.statement()
        if (count := self.model.encoder.width) > 2:
            caption = Text(
                "Two of {count} columns are drawn, so right angles may not look right. {scaling}",
                count=count,
                scaling=caption,
            )
        return Chart(title, across, up, drawn, caption, square=True)
