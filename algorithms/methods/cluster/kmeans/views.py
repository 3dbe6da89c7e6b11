"""The pictures of k-means: the clusters, centres placed by hand, and the choice of k."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from algorithms.compute.space.packing import Packing
from algorithms.contract.steps import WHOLE, Steps, aside
from algorithms.contract.views import Kept, View
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.cluster import silhouette
from algorithms.methods.cluster.kmeans.lloyd import Descent, best_of, lloyd, spread_start
from algorithms.methods.cluster.partition import (
    Partition,
    choice_of_k,
    sample_caption,
)
from algorithms.methods.cluster.plane import Plane, Planes
from algorithms.methods.cluster.space import Space
from algorithms.report.blocks import Beside, Notice, Offer, Reply, Report
from algorithms.report.chart import Chart, Handle, Layer, Line
from algorithms.report.formula import Formula, Sup

_HANDLES_UP_TO = 30
_TRAILS_UP_TO = 50
_SWEEP_POINTS = 30


@dataclass(frozen=True, eq=False)
class Sweep:
    """k-means for a range of k, on `rows` rows. The silhouette of one cluster is NaN."""

    ks: Floats
    errors: Floats
    silhouettes: Floats
    rows: int


def sweep(space: Space, largest: int, restarts: int) -> Steps[Sweep]:
    distances = yield from space.distances(slice(None))

    def score(k: int) -> Steps[tuple[int, float, float]]:
        descents: list[Descent] = []
        for attempt in range(restarts):
            random = np.random.default_rng([k, attempt])
            start = yield from spread_start(space.packed, space.weights, k, random)
            descents.append(
                (yield from lloyd(space.packed, space.weights, space.packed.centres(start), 50))
            )
        best = descents[best_of(descents)]
        labels = best.labels.astype(np.int64)
        if labels.min() == labels.max():
            return 1, best.sse, np.nan
        widths = silhouette.scores(*silhouette.own_and_next(distances, labels))
        return len(start), best.sse, float(widths.mean())

    tried = np.unique(np.linspace(1, min(largest, len(space.points)), _SWEEP_POINTS).round())
    scored = []
    for k, part in zip(tried, WHOLE.split(len(tried)), strict=True):
        scored.append((yield from aside(score(int(k)))))
        yield part.step()
    results = np.array(scored)
    ks, errors, widths = results[np.unique(results[:, 0], return_index=True)[1]].T
    return Sweep(ks, errors, widths, len(space.points))


def trails(plane: Plane, trail: Floats) -> list[Layer]:
    """The path that each centre has taken. `trail` has shape (rounds, centres, encoded columns)."""
    x, y = plane.place(trail[:, :_TRAILS_UP_TO])
    return [Line(x[:, c], y[:, c], None, markers=True, thin=True) for c in range(x.shape[1])]


@dataclass(eq=False)
class KMeansViews:
    model: Partition
    planes: Planes
    trail: Floats
    placed: bool
    sse: float
    iterations: int
    _quick_sweep: Sweep | None = None

    @property
    def table(self) -> Table:
        return self.planes.table

    def views(self) -> tuple[View, ...]:
        picks = self.planes.picks()
        return (
            View("clusters", Text("Clusters"), self._clusters, picks, explain=self._explain),
            View("suggest", Text("Suggest k"), self._suggest, (), True, _explain_suggestion),
            View(
                "place",
                Text("Place centres"),
                self._place,
                (*picks, Kept("centres")),
                True,
                _explain_placing,
            ),
        )

    def _clusters(self, x: int, y: int) -> Steps[Report]:
        model = self.model
        plane = yield from self.planes.plane(x, y)
        layers: list[Layer] = [plane.rows(model.assignments, model.count)]
        if self.placed:
            layers += trails(plane, self.trail)
        layers += self._centres(plane, self.trail[-1], run=True)
        if self._quick_sweep is None:
            self._quick_sweep = yield from self._sweep(1000, 10, 3)
        pictures = [plane.chart(Text("Clusters and their centres"), layers)]
        if len(self._quick_sweep.ks) > 1:
            pictures.append(self._silhouettes(self._quick_sweep))
        return Beside(pictures), model.size_grid(self.table)

    def _explain(self) -> Report:
        return (
            Text(
                "k-means made {count:cluster|clusters} in {rounds:round|rounds}. "
                "SSE adds up each row's squared distance to its centre.",
                count=self.model.count,
                rounds=self.iterations,
            ),
            Formula("SSE = Σ", Sup("‖x − c‖", "2"), " = ", self.sse),
            Text("Drag a centre to run again from there, or click the curve to choose another k."),
        )

    def _suggest(self) -> Steps[Report]:
        found = yield from self._sweep(
            silhouette.SAMPLE, max(12, min(2 * self.model.count, 100)), 10
        )
        if len(found.ks) < 2:
            return (Notice(Text("Too few rows are distinct to compare values of k.")),)
        elbow = self._curve(Text("Elbow"), Text("SSE"), found, found.errors, _elbow(found))
        return (Beside([elbow, self._silhouettes(found)]),)

    def _place(self, x: int, y: int, centres: list[list[float]] | None) -> Steps[Report]:
        plane = yield from self.planes.plane(x, y)
        placed = self.trail[-1] if centres is None else np.array(centres)
        packing = Packing(plane.encoder)
        rows = yield from packing.pack(self.table)
        labels, squares = yield from rows.nearest(packing.centres(placed))
        title = Text(
            "Drag the centres, then run: SSE {sse}",
            sse=np.where(self.table.weights > 0, squares, 0.0) @ self.table.weights,
        )
        layers = [plane.rows(labels, len(placed)), *self._centres(plane, placed, run=False)]
        offer = Offer(Text("Run from these centres"), partial(self._run_from, placed))
        return plane.chart(title, layers), offer

    def _centres(self, plane: Plane, centres: Floats, *, run: bool) -> list[Layer]:
        def drop(cluster: int, x: float, y: float) -> Reply:
            moved = centres.copy()
            moved[cluster] = plane.moved(centres[cluster], x, y)
            return self._run_from(moved) if run else Reply(options={"centres": moved.tolist()})

        across, up = plane.place(centres[:_HANDLES_UP_TO])
        handles = [
            Handle(float(x), float(y), partial(drop, cluster), group=cluster)
            for cluster, (x, y) in enumerate(zip(across, up, strict=True))
        ]
        return [plane.centres(centres), *handles]

    def _run_from(self, centres: Floats) -> Reply:
        original = tuple(map(tuple, self.model.encoder.decode(centres).tolist()))
        return Reply(settings={"k": len(centres), "centres": original, "start_rows": ()})

    def _sweep(self, rows: int, largest: int, restarts: int) -> Steps[Sweep]:
        encoder, metric = self.model.encoder, self.model.metric
        rows = silhouette.affordable_rows(metric.columns(encoder), rows)
        space = yield from aside(Space.of(encoder, metric, self.table, rows))
        return (yield from sweep(space, largest, restarts))

    def _silhouettes(self, found: Sweep) -> Chart:
        best = int(np.nanargmax(found.silhouettes))
        return self._curve(
            Text("Choose k"), Text("Mean silhouette"), found, found.silhouettes, best
        )

    def _curve(self, title: Text, scored: Text, found: Sweep, values: Floats, best: int) -> Chart:
        caption = sample_caption(found.rows, self.table)
        afresh = dict.fromkeys(["centres", "start_rows"] if self.placed else ["centres"], ())
        return choice_of_k(title, scored, found.ks, values, best, self.model.count, caption, afresh)


def _elbow(found: Sweep) -> int:
    """The point farthest below the straight line from the first to the last."""
    chord = np.interp(found.ks, found.ks[[0, -1]], found.errors[[0, -1]])
    return int((chord - found.errors).argmax())


def _explain_placing() -> Report:
    return (
        Text(
            "Each row takes the colour of its nearest centre. Try a poor start, such as all "
            "centres in one corner, then run and replay it: k-means may end somewhere worse."
        ),
    )


def _explain_suggestion() -> Report:
    return (
        Text(
            "The error always falls as k grows, so look for the elbow, where it stops falling "
            "fast. The silhouette is highest where clusters are tight and well apart."
        ),
        Text("Click either curve to run with that k."),
    )
