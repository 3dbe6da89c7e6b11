"""The pictures of EM: ellipses, soft membership and BIC."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from algorithms.compute.distances import (
    encoded,
)
from algorithms.compute.space.metric import (
    Metric,
)
from algorithms.contract.steps import Steps, aside
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.evaluation.views import clusters
from algorithms.methods.cluster.em.kernels import Layout, Mixture, memberships
from algorithms.methods.cluster.em.search import (
    LARGEST_K,
    Comparison,
    bic,
    compare,
    comparison_rows,
)
from algorithms.methods.cluster.partition import Partition, choice_of_k, sample_caption
from algorithms.methods.cluster.plane import Plane, Planes
from algorithms.methods.cluster.space import Space
from algorithms.plots.distances import (
    row_heading,
    row_name,
)
from algorithms.report.blocks import Beside, Grid, Reply, Report
from algorithms.report.chart import Chart, Layer, Points
from algorithms.report.formula import Formula, Fraction, Part, Sub, Sup, joined

_LEAST_CERTAIN = 200
_CHEAP_CELLS = 30_000


def mixture_layers(plane: Plane, mixture: Mixture, labels: Ints, certainty: Floats) -> list[Layer]:
    """Rows, paler the less certain, under each component's centre and two-deviation ellipse."""
    layout, k = Layout(plane.encoder), len(mixture.shares)
    centres = mixture.centres(layout)
    layers: list[Layer] = [plane.rows(labels, k, np.maximum(2 * certainty - 1, 0.2))]
    for component in range(k if plane.continuous else 0):
        along = partial(mixture.covariance_along, layout, component)
        layers.append(plane.ellipse(centres[component], along, component, 2.0))
    return [*layers, plane.centres(centres)]


def bayes_rule(log_joints: Floats) -> Formula:
    """One row's membership of its likeliest component."""
    best, top = int(log_joints.argmax()), float(log_joints.max())
    terms: list[Part] = [
        float(np.exp(value)) if abs(top) < 300 else Sup("e", value) for value in log_joints.tolist()
    ]
    number = str(best + 1)
    return Formula(
        Sub("r", number),
        " = ",
        Fraction((Sub("π", number), Sub("p", number), "(x)"), "Σ π p(x)"),
        " = ",
        Fraction(terms[best], joined(" + ", terms, 3)),
        " = ",
        float(memberships(log_joints[:, None])[0][best, 0]),
    )


def bic_chart(found: Comparison, current: int, table: Table) -> Chart:
    ks, caption = np.arange(1.0, len(found.scores) + 1), sample_caption(found.rows, table)
    title, scored = Text("Choose k"), Text("BIC (lower is better)")
    chart = choice_of_k(title, scored, ks, found.scores, found.best - 1, current, caption, {})
    if not (flat := found.collapsed).any():
        return chart
    crosses = Points(ks[flat], found.scores[flat], None, -1, name=Text("Collapsed"), style="cross")
    return replace(chart, layers=[*chart.layers, crosses])


class Fit(NamedTuple):
    """What BIC is made from. `weight` is the number of rows, or their total weight."""

    log_likelihood: float
    parameters: int
    weight: float


@dataclass(eq=False)
class EmViews:
    model: Partition
    planes: Planes
    mixture: Mixture
    fit: Fit
    _comparison: Comparison | None
    seed: int

    @property
    def table(self) -> Table:
        return self.planes.table

    def views(self) -> tuple[View, ...]:
        picks = self.planes.picks()
        return (
            View("clusters", Text("Clusters"), self._clusters, picks, explain=self._explain),
            View("suggest", Text("Suggest k"), self._suggest, (), True, self._explain_bic),
            View("membership", Text("Membership"), self._membership, explain=_explain_membership),
        )

    def _clusters(self, x: int, y: int) -> Steps[Report]:
        model = self.model
        plane = yield from self.planes.plane(x, y)
        layers = mixture_layers(
            plane, self.mixture, model.assignments, (yield from self._certainty())
        )
        pictures = [plane.chart(Text("Clusters and their ellipses"), layers)]
        if self._comparison is None and self.table.rows * model.encoder.width <= _CHEAP_CELLS:
            self._comparison = yield from self._compare(3)
        if self._comparison is not None:
            pictures.append(bic_chart(self._comparison, model.count, self.table))
        return Beside(pictures), model.size_grid(self.table)

    def _suggest(self) -> Steps[Report]:
        return (bic_chart((yield from self._compare(LARGEST_K)), self.model.count, self.table),)

    def _membership(self) -> Steps[Report]:
        model = self.model
        rows = np.argsort((yield from self._certainty()), kind="stable")[:_LEAST_CERTAIN]
        shown = self.table.take(rows)
        logs = self.mixture.log_joints(Layout(model.encoder), model.encoder.encode(shown))
        members = memberships(logs)[0].T.round(6)

        def pick(row: int, column: int) -> Reply:
            sentence = Text(
                "Row {row} most likely belongs to cluster {number}.",
                row=row_name(shown, row),
                number=members[row].argmax() + 1,
            )
            report = sentence, bayes_rule(logs[:, row]), model.encoder.statement()
            return Reply(report, shown.ids[row : row + 1])

        grid = Grid(
            Text("Memberships of the {count} least certain rows", count=len(rows)),
            clusters.cluster_names(model.count),
            members.round(3),
            [row_heading(shown, row) for row in range(shown.rows)],
            shade=members,
            on_cell=pick,
        )
        return (grid,)

    def _certainty(self) -> Steps[Floats]:
        encoder = self.model.encoder
        points = yield from aside(encoded(encoder, self.table))
        judging = self.mixture.likeliest(Layout(encoder), points)
        return (yield from judging)[1]

    def _compare(self, patience: int) -> Steps[Comparison]:
        encoder = self.model.encoder
        sample = yield from Space.of(encoder, Metric(), self.table, comparison_rows(encoder.width))
        return (yield from compare(sample, self.mixture.shape, self.seed, patience))

    def _explain(self) -> Report:
        return (
            Text(
                "Each ellipse reaches two standard deviations from its cluster's mean. "
                "Paler rows are less sure of their cluster."
            ),
            Formula(Text("log-likelihood"), " = Σ ln Σ π p(x) = ", self.fit.log_likelihood),
            *self._explain_bic(),
        )

    def _explain_bic(self) -> Report:
        return (
            Text("BIC charges a mixture for each of its m parameters. The lowest is best."),
            bic_formula(*self.fit, bic(*self.fit)),
        )


def bic_formula(log_likelihood: float, parameters: int, weight: float, score: float) -> Formula:
    fit: Part = ("−2 × (", log_likelihood, ")")
    return Formula(
        "BIC = −2 ln L + m ln n = ", fit, " + ", (parameters, " × ln ", weight), " = ", score
    )


def _explain_membership() -> Report:
    return (
        Text(
            "A row belongs to every cluster in part: in proportion to the cluster's share π times "
            "its density p at the row. Click a row to see the arithmetic."
        ),
    )
