"""The pictures of t-SNE: the map, and several perplexities side by side."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from algorithms.compute import pool
from algorithms.compute.encoding import Encoder
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.models import Embedding
from algorithms.contract.steps import Steps
from algorithms.contract.views import Entry, View
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Problem, Text
from algorithms.plots.scatter import row_points
from algorithms.report.blocks import Beside, Offer, Reply, Report
from algorithms.report.chart import Axis, Chart
from algorithms.report.formula import Formula, Fraction
from algorithms.report.pixels import row_image

_COMPARED_ROWS = 3000
_COMPARED_AT_MOST = 6


def map_chart(title: Text, table: Table, places: Floats) -> Chart:
    points = replace(row_points(table, *places.T.copy()), image=row_image(table))
    return Chart(title, Axis("t-SNE 1"), Axis("t-SNE 2"), [points], _warning(), square=True)


def _warning() -> Text:
    return Text("Only nearness counts: the sizes of groups and the gaps between them can mislead.")


@dataclass(frozen=True, eq=False)
class TsneViews:
    """`redraw` maps some rows at another perplexity, and gives the one used and the places."""

    model: Embedding
    table: Table
    encoder: Encoder
    perplexity: float
    kl_divergence: float
    redraw: Callable[[Table, float], Steps[tuple[float, Floats]]]

    def views(self) -> tuple[View, ...]:
        entry = Entry("perplexities", Text("Perplexities"), "5, 30, 100")
        return (
            View("map", Text("Map"), self._map, explain=self._explain),
            View(
                "perplexities",
                Text("Perplexities"),
                self._compare,
                (entry,),
                True,
                _explain_perplexity,
            ),
        )

    def _map(self) -> Report:
        title = Text("t-SNE at perplexity {perplexity}", perplexity=self.perplexity)
        return (map_chart(title, self.table, self.model.coordinates(self.table)),)

    def _explain(self) -> Report:
        return (
            Text(
                "p is how near two rows are in the data, and q how near on the map. KL measures "
                "their mismatch; at one perplexity, lower is better."
            ),
            Formula("KL = Σ p ln ", Fraction("p", "q"), " = ", self.kl_divergence),
            self.encoder.statement(),
        )

    def _compare(self, perplexities: str) -> Steps[Report]:
        try:
            wanted = [float(word) for word in perplexities.replace(",", " ").split()]
        except ValueError:
            wanted = []
        if not 0 < len(wanted) <= _COMPARED_AT_MOST:
            raise Problem(
                "Type up to {count} perplexities, such as 5, 30, 100.", count=_COMPARED_AT_MOST
            )
        sample = self.table.take(spread_sample(self.table.rows, _COMPARED_ROWS))
        runs = [self.redraw(sample, value) for value in wanted]
        charts, offers = [], []
        for used, places in (yield from pool.together(runs)):
            named = {"perplexity": used}
            chart = map_chart(Text("Perplexity {perplexity}", **named), sample, places)
            hidden = Axis(hidden=True)
            charts.append(replace(chart, x=hidden, y=hidden, caption=None, square=False))
            offers.append(
                Offer(Text("Run with {perplexity}", **named), partial(Reply, settings=named))
            )
        report: Report = (Beside(charts), Beside(offers), _warning())
        if sample.rows < self.table.rows:
            report += (Text("Drawn from a sample of {rows} rows.", rows=sample.rows),)
        return report


def _explain_perplexity() -> Report:
    return (
        Text(
            "A low perplexity shows fine detail and may split true groups; a high one shows the "
            "broad layout. Trust the groups that appear at several."
        ),
    )
