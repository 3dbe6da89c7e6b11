"""The pictures of PCA: biplot, scree plot and loadings."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from algorithms.contract.steps import Steps
from algorithms.contract.views import Pick, Toggle, View
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.reduce.pca.solution import Solution
from algorithms.plots.scatter import row_points
from algorithms.report.blocks import Beside, Grid, Reply, Report
from algorithms.report.chart import Arrows, Axis, Bars, Chart, Handle, Labels, Layer, Line
from algorithms.report.formula import Formula, Fraction, Part, joined
from algorithms.report.pixels import row_image

_ARROWS_BESIDE = 8
_ARROWS_ALONE = 30
_SCREE_AT_LEAST = 20
_LOADINGS_BESIDE = 6


def component_names(count: int) -> list[str]:
    return [f"PC{number}" for number in range(1, count + 1)]


def weighted_sum(weights: Floats, terms: list[Part], at_most: int = 5) -> tuple[Part, ...]:
    """w·a − w·b + …, with the largest weights if there are too many to show."""
    shown = np.sort(np.argsort(-np.abs(weights), kind="stable")[:at_most])
    parts: list[Part] = []
    for place in shown:
        sign = " − " if weights[place] < 0 else " + " if parts else ""
        parts += [sign, (abs(float(weights[place])), " × ", terms[place])]
    return (*parts, " + …") if len(weights) > at_most else tuple(parts)


class PcaViews:
    def __init__(self, model: Solution, table: Table) -> None:
        self.model, self.table = model, table

    def views(self) -> tuple[View, ...]:
        names = component_names(len(self.model.vectors))
        options = (
            Pick("x", Text("X"), names, 0),
            Pick("y", Text("Y"), names, min(1, len(names) - 1)),
            Toggle("arrows", Text("Arrows"), self.model.encoder.width <= 30),
        )
        return (
            View("components", Text("Components"), self._together, options, explain=self.explain),
            View("biplot", Text("Biplot"), self._alone, options, True, _explain_biplot),
            View("loadings", Text("Loadings"), self._loadings, explain=_explain_loadings),
            View("variance", Text("Variance"), self._variance, explain=self.explain),
        )

    def explain(self) -> Report:
        model = self.model
        held = joined(" + ", model.variances[: model.kept].tolist(), 4)
        share = float(model.shares[: model.kept].sum())
        return (
            Text(
                "Keeping {count:component|components} keeps {share:.1%} of the variance.",
                count=model.kept,
                share=share,
            ),
            Formula(Fraction(held, model.total), " = ", share),
        )

    def biplot(self, x: int, y: int, arrows: int) -> Steps[Chart]:
        """With at most so many arrows."""
        model = self.model
        scores = yield from model.scores(self.table, [x, y])
        across, up = scores.T.copy()
        axes = [
            Axis(Text("PC{number} ({share:.1%})", number=place + 1, share=model.shares[place]))
            for place in (x, y)
        ]
        if len(model.vectors) == 1:
            up, axes[1], arrows = self.table.ids.astype(np.float64), Axis(Text("Row")), 0
        layers: list[Layer] = [
            replace(row_points(self.table, across, up), image=row_image(self.table))
        ]
        if arrows:
            layers += self._arrows(
                x, y, arrows, float(np.abs(scores[self.table.weights > 0]).max())
            )
        title = Text("Biplot") if arrows else Text("Rows on the components")
        if arrows and model.encoder.width > arrows:
            title = Text("Biplot, with the {count} longest arrows", count=arrows)
        return Chart(title, axes[0], axes[1], layers, model.encoder.statement(), width=1.5)

    def scree(self) -> Chart:
        model = self.model
        shares = 100 * model.shares[: max(_SCREE_AT_LEAST, 2 * model.kept)]
        numbers = np.arange(1.0, len(shares) + 1)

        def keep(count: float) -> Reply:
            return Reply(settings={"components": int(np.clip(count, 1, len(model.shares)))})

        return Chart(
            Text("Scree plot"),
            Axis(Text("Component"), whole=True, limits=(0.3, len(shares) + 0.9)),
            Axis(Text("Variance (%)"), limits=(0.0, 105.0)),
            [
                Bars(numbers, shares, groups=np.where(numbers <= model.kept, 0, -1)),
                Line(numbers, np.cumsum(shares), None, Text("Cumulative"), markers=True),
                Handle(model.kept + 0.5, None, lambda x, y: keep(x), Text("Keep")),
            ],
            Text("Drag the line to keep more or fewer components."),
            on_click=lambda x, y: keep(x + 0.5),
        )

    def _together(self, x: int, y: int, arrows: bool) -> Steps[Report]:
        biplot = yield from self.biplot(x, y, arrows * _ARROWS_BESIDE)
        shown = sorted({x, y})
        vectors, names = self.model.vectors[shown], self.model.encoder.names
        columns = np.sort(np.argsort(-np.hypot.reduce(vectors), kind="stable")[:_LOADINGS_BESIDE])
        loadings = Grid(
            Text("Loadings") if len(columns) == len(names) else Text("Largest loadings"),
            [names[column] for column in columns],
            vectors[:, columns],
            [f"PC{place + 1}" for place in shown],
            shade=vectors[:, columns] / np.abs(vectors).max(),
            on_cell=lambda row, column: self._recipe(shown[row]),
        )
        return Beside([biplot, self.scree()]), loadings

    def preview(self) -> Steps[Report]:
        """For PCA as a step, where nothing can be dragged."""
        scree = self.scree()
        fixed = replace(scree, layers=scree.layers[:-1], caption=None, on_click=None)
        rows = yield from self.biplot(0, min(1, len(self.model.vectors) - 1), 0)
        return self.explain()[0], Beside([rows, fixed])

    def _alone(self, x: int, y: int, arrows: bool) -> Steps[Report]:
        return ((yield from self.biplot(x, y, arrows * _ARROWS_ALONE)),)

    def _loadings(self) -> Report:
        loadings = self.model.vectors[: self.model.kept].T
        grid = Grid(
            Text("Loadings"),
            component_names(self.model.kept),
            loadings,
            self.model.encoder.names,
            shade=loadings / np.abs(loadings).max(),
            on_cell=lambda row, column: self._recipe(column),
            by_column=True,
            caption=self.model.encoder.statement(),
        )
        return (grid,)

    def _variance(self) -> Report:
        model = self.model
        cells = np.column_stack([model.variances, 100 * model.shares, 100 * model.shares.cumsum()])
        grid = Grid(
            Text("Variance of each component"),
            [Text("Eigenvalue"), Text("Variance (%)"), Text("Cumulative (%)")],
            cells,
            component_names(len(cells)),
            faded=np.repeat(np.arange(len(cells))[:, None] >= model.kept, 3, axis=1),
            on_cell=lambda row, column: Reply(settings={"components": row + 1}),
            caption=Text("Click a component to keep it and those before it."),
        )
        return (grid,)

    def _recipe(self, component: int) -> Reply:
        terms = weighted_sum(self.model.vectors[component], [*self.model.encoder.names], 8)
        sentence = Text(
            "PC{number} is this weighted sum of the centred columns, and holds {share:.1%} of "
            "the variance.",
            number=component + 1,
            share=self.model.shares[component],
        )
        formula = Formula(f"PC{component + 1} = ", *terms)
        return Reply((sentence, formula, self.model.encoder.statement()))

    def _arrows(self, x: int, y: int, count: int, reach: float) -> list[Layer]:
        tips = self.model.vectors[[x, y]] * np.sqrt(self.model.variances[[x, y], None])
        longest = np.argsort(-np.hypot(*tips), kind="stable")[:count]
        across, up = tips[:, longest] * (0.7 * reach / (np.abs(tips).max() or 1.0))
        names, origin = self.model.encoder.names, np.zeros(len(longest))
        return [
            Arrows(origin, origin, across, up),
            Labels(1.12 * across, 1.12 * up, [names[column] for column in longest]),
        ]


def _explain_biplot() -> Report:
    return (
        Text(
            "Each point is a row and each arrow a column. Rows that lie along an arrow have high "
            "values in that column, and arrows that point the same way are correlated columns. "
            "All arrows are stretched alike to fit the picture."
        ),
    )


def _explain_loadings() -> Report:
    return (
        Text(
            "A loading is a column's weight in a component; the squares of a component's "
            "loadings add up to 1. Click one to see that component as a sum."
        ),
    )
