"""t-SNE (van der Maaten and Hinton, 2008), started from PCA (Kobak and Berens, 2019).

The learning rate is the number of rows over the exaggeration (Belkina and others, 2019). Row
weights play no part.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from algorithms.compute.distances import encoded, measuring_encoder
from algorithms.compute.encoding import Encoder, Scale, scale_setting
from algorithms.compute.principal_axes import principal_axes, projected
from algorithms.contract.methods import Objection, Reducer
from algorithms.contract.steps import Step, Steps, aside, stages
from algorithms.core.record import Floats, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Remark, Text
from algorithms.methods.reduce.tsne.affinities import Affinities, affinities, neighbour_count
from algorithms.methods.reduce.tsne.kernels import divergence, forces
from algorithms.methods.reduce.tsne.model import Map
from algorithms.methods.reduce.tsne.replay import Frame, Replay

SCALING, TYING, DESCENDING = stages(
    {N_("Scaling the columns"): 1, N_("Finding the neighbours"): 8, N_("Unfolding the map"): 40}
)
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
    suits = N_("Seeing groups in data with many columns. It cannot place new rows.")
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
        points, start = yield from SCALING.run(self._prepare(encoder, table))
        if points.shape[1] < encoder.width:
            notices.append(
                Remark(
                    "Neighbours are sought on the first {count} principal components.",
                    count=points.shape[1],
                )
            )
        ties = yield from TYING.run(affinities(points, perplexity))
        replay = Replay(table, encoder, ties)
        yield TYING.step(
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

        return (yield from DESCENDING.run(self._descend(start, ties, replay, model)))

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
            acting = yield from aside(forces(places, ties))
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
