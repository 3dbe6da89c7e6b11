"""t-SNE (van der Maaten and Hinton, 2008), started from PCA (Kobak and Berens, 2019).

The learning rate is the number of rows over the exaggeration (Belkina and others, 2019). Row
weights play no part.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.distances import encoded, measuring_encoder
from algorithms.compute.encoding import Encoder, Scale, scale_setting
from algorithms.compute.principal_axes import principal_axes, projected
from algorithms.contract.methods import Objection, Reducer
from algorithms.contract.models import Embedding
from algorithms.contract.steps import Step, Steps, within
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.methods.reduce.tsne.affinities import Affinities, affinities, neighbour_count
from algorithms.methods.reduce.tsne.kernels import divergence, forces
from algorithms.methods.reduce.tsne.views import Frame, Replay, TsneViews

MAX_ROWS = 100_000
MAX_TIES = 30_000_000
_MOMENTUM = 0.8
_LONGEST_MOVE = 5.0
_ROUNDS_A_STEP = 10
_REDUCED_WIDTH = 50


class Tsne(Reducer):
    kind = "t-sne"
    title = N_("t-SNE")
    about = N_(
        "Draws a flat map on which rows that are neighbours in the data stay neighbours. "
        "The sizes of its groups and the gaps between them can mislead."
    )
    source = "van der Maaten and Hinton (2008); van der Maaten (2014)"
    order = 10

    perplexity: float = setting(
        30.0,
        N_("Perplexity"),
        help=N_("Roughly how many neighbours each row tries to keep near."),
        ge=1.0,
        le=1e6,
    )
    scale: Scale = scale_setting("range")
    iterations: int = setting(750, N_("Rounds"), ge=1, le=100_000)
    exaggeration: float = setting(
        12.0,
        N_("Early exaggeration"),
        help=N_("How much harder neighbours pull in the first rounds, so that groups form."),
        advanced=True,
        ge=1.0,
        le=1000.0,
    )
    seed: int = seed_setting()

    def objections(self, table: Table) -> tuple[Objection, ...]:
        limit = min(MAX_ROWS, MAX_TIES // max(neighbour_count(self.perplexity, table.rows), 1))
        if table.rows > limit:
            reason = Text(
                "At this perplexity t-SNE takes at most {limit} rows, and there are {rows}. "
                "Sample the rows, or use PCA.",
                limit=limit,
                rows=table.rows,
            )
            return (Objection(reason),)
        return super().objections(table)

    def fit(self, table: Table) -> Steps[Map]:
        self.check(table)
        table = Table(table.columns, np.ones(table.rows), table.ids, table.target)
        encoder = yield from measuring_encoder(table, self.scale)
        notices = list(encoder.notices)
        perplexity = min(self.perplexity, max((table.rows - 1) / 3, 1.0))
        if perplexity < self.perplexity:
            notices.append(
                Text(
                    "A perplexity of {asked} is too high for {rows} rows, so {used} is used.",
                    asked=self.perplexity,
                    rows=table.rows,
                    used=perplexity,
                )
            )
        points, start = yield from within(self._prepare(encoder, table), 0.0, 0.02)
        if points.shape[1] < encoder.width:
            notices.append(
                Text(
                    "Neighbours are sought on the first {count} principal components.",
                    count=points.shape[1],
                )
            )
        searched = 0.02 + table.rows / (table.rows + 100_000)
        ties = yield from within(affinities(points, perplexity), 0.02, searched)
        replay = Replay(table, encoder, ties)
        yield Step(
            searched,
            partial(replay.neighbours, points, perplexity, 0),
            partial(replay.row_by_row, points, perplexity),
        )

        def model(frame: Frame) -> Map:
            stopped = Text("Stopped after {count:round|rounds}.", count=frame.number)
            return Map(
                encoder=encoder,
                settings=self,
                ids=table.ids,
                places=frame.places,
                perplexity=perplexity,
                kl_divergence=divergence(frame.places, ties, frame.total),
                iterations=frame.number,
                notices=(*notices, stopped) if frame.number < self.iterations else tuple(notices),
            )

        return (yield from within(self._descend(start, ties, replay, model), searched, 1.0))

    def _prepare(self, encoder: Encoder, table: Table) -> Steps[tuple[Floats, Floats]]:
        """The points among which to seek neighbours, and the tiny map to start from."""
        reduced = encoder.width > 2 * _REDUCED_WIDTH and table.rows > 2000
        wanted = _REDUCED_WIDTH if reduced else 2
        axes = yield from principal_axes(encoder, table, wanted)
        scores = yield from projected(encoder, table, axes.mean, axes.vectors[:wanted])
        # A little noise parts duplicate rows, which would otherwise move as one for ever.
        start = np.random.default_rng(self.seed).normal(0, 0.01, (table.rows, 2))
        start[:, : scores.shape[1]] += scores[:, :2] / (scores[:, 0].std() or 1.0)
        return scores if reduced else (yield from encoded(encoder, table)), 1e-4 * start

    def _descend(
        self, places: Floats, ties: Affinities, replay: Replay, model: Callable[[Frame], Map]
    ) -> Steps[Map]:
        early = min(250, self.iterations // 3)
        move, gains = np.zeros_like(places), np.ones_like(places)
        frames: list[Frame] = []
        for number in range(self.iterations + 1):
            progress = number / self.iterations
            acting = yield from within(forces(places, ties), progress, progress)
            exaggeration = self.exaggeration if number < early else 1.0
            pull, push = exaggeration * acting.pull, acting.push
            frame = Frame(
                number, places, acting.total, exaggeration, pull[0].copy(), push[0].copy()
            )
            frames.append(frame)
            if number % _ROUNDS_A_STEP == 0 or number == self.iterations:
                inside = partial(replay.round_by_round, frames) if number else None
                yield Step(
                    progress, partial(replay.map, frame), inside, True, partial(model, frame)
                )
                frames = []

            if number == early:
                move, gains = np.zeros_like(places), np.ones_like(places)
            force = pull + push
            gains = np.maximum(np.where(force * move > 0, gains + 0.2, gains * 0.8), 0.01)
            move = _MOMENTUM * move + len(places) / exaggeration * gains * force
            lengths = np.sqrt(np.einsum("ij,ij->i", move, move))
            move *= (_LONGEST_MOVE / np.maximum(lengths, _LONGEST_MOVE))[:, None]
            places = places + move
            places -= np.einsum("ij->j", places) / len(places)
        return model(frame)


class Map(Embedding):
    kind = "t-sne-map"
    places_new_rows: ClassVar[bool] = False
    encoder: Encoder
    settings: Tsne
    ids: Ints
    places: Floats
    perplexity: float
    kl_divergence: float
    iterations: int

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.ids.ndim != 1 or self.places.shape != (len(self.ids), 2) or not len(self.ids):
            raise ValueError("shapes")
        return self

    def coordinates(self, table: Table) -> Floats:
        if np.array_equal(table.ids, self.ids):
            return self.places
        if not np.isin(table.ids, self.ids).all():
            raise Problem("t-SNE cannot place rows that it was not run on.")
        order = np.argsort(self.ids)
        return self.places[order[np.searchsorted(self.ids[order], table.ids)]]

    def used(self, table: Table) -> tuple[str, ...]:
        return self.encoder.schema_table.names

    def views(self, table: Table) -> tuple[View, ...]:
        return TsneViews(self, table).views()

    def facts(self) -> dict[str, Any]:
        return {
            "kl_divergence": self.kl_divergence,
            "perplexity": self.perplexity,
            "iterations": self.iterations,
        }

    def headline(self) -> Text:
        return Text(
            "Perplexity {perplexity}, KL {kl}", perplexity=self.perplexity, kl=self.kl_divergence
        )
