"""Gaussian mixtures by expectation–maximisation (Dempster, Laird and Rubin, 1977).

Within a component, nominal columns are independent of each other and of the numbers. Missing cells
are filled beforehand, as for the other clusterers, and not integrated out.
"""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.encoding import Scale, scale_setting
from algorithms.contract.methods import Clusterer, Objection
from algorithms.contract.steps import Steps, within
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.cluster.em import replay
from algorithms.methods.cluster.em.kernels import Estimator, Layout, Mixture, Shape
from algorithms.methods.cluster.em.search import (
    Comparison,
    Start,
    best_climb,
    bic,
    compare,
    comparison_rows,
    to_the_top,
)
from algorithms.methods.cluster.em.views import EmViews
from algorithms.methods.cluster.partition import Partition, Space, fewer_clusters
from algorithms.methods.cluster.plane import Scene

MAX_FULL_COLUMNS = 300


class Em(Clusterer):
    kind = "em"
    title = N_("EM (Gaussian mixture)")
    about = N_(
        "Describes the rows as a mixture of bell-shaped components, and gives each row a "
        "probability of belonging to each. Clusters may be stretched, and may overlap."
    )
    source = "Dempster, Laird and Rubin (1977); Schwarz (1978)"
    order = 20

    k: int | None = setting(
        None,
        N_("Clusters (k)"),
        help=N_("Automatic tries up to ten and takes the number with the lowest BIC."),
        ge=1,
        le=100,
    )
    covariance: Shape = setting(
        "full",
        N_("Covariance"),
        help=N_("Full allows tilted ellipses, diagonal upright ones, and spherical only circles."),
        choices={"full": N_("Full"), "diagonal": N_("Diagonal"), "spherical": N_("Spherical")},
    )
    scale: Scale = scale_setting("standard")
    init: Start = setting(
        "both",
        N_("Start"),
        help=N_("A k-means start is nearly there already; from random rows EM has far to climb."),
        choices={"both": N_("Try both"), "k-means": N_("k-means"), "random": N_("Random rows")},
    )
    restarts: int | None = setting(
        None,
        N_("Restarts"),
        help=N_(
            "How many starts to try; the best is kept. Automatic tries 20, "
            "or as few as 1 on a large table."
        ),
        advanced=True,
        ge=1,
        le=100,
    )
    max_iterations: int = setting(300, N_("Most rounds"), advanced=True, ge=1, le=100_000)
    tolerance: float = setting(
        1e-6,
        N_("Least gain"),
        help=N_("A start ends when a round adds less than this to the log-likelihood of a row."),
        advanced=True,
        ge=0.0,
        le=1.0,
    )
    seed: int = seed_setting()

    def objections(self, table: Table) -> tuple[Objection, ...]:
        numbers = sum(not column.labelled for column in table.inputs)
        if self.covariance == "full" and numbers > MAX_FULL_COLUMNS:
            reason = Text(
                "Full covariance takes at most {limit} numeric columns, and there are {count}. "
                "Choose diagonal covariance, or reduce the columns first.",
                limit=MAX_FULL_COLUMNS,
                count=numbers,
            )
            return (Objection(reason),)
        return super().objections(table)

    def fit(self, table: Table) -> Steps[Gaussians]:
        self.check(table)
        space = yield from Space.fit(table, self.scale)
        k, comparison = self.k, None
        if k is None:
            sampling = Space.of(space.encoder, table, comparison_rows(space.encoder.width))
            sample = yield from within(sampling, 0.02, 0.02)
            comparison = yield from within(compare(sample, self.covariance, self.seed), 0.02, 0.4)
            k = comparison.best

        layout = Layout(space.encoder)
        estimator = Estimator(layout, space.points, space.weights, self.covariance)
        tries = self.restarts or min(max(4_000_000 // (space.points.size * k), 1), 20)
        climbing = best_climb(
            estimator, k, tries, self.max_iterations, self.tolerance, self.seed, self.init
        )
        ascent = yield from within(climbing, 0.4 if comparison else 0.02, 0.95)
        if tries > 1:
            topping = to_the_top(estimator, ascent, self.max_iterations, self.tolerance)
            ascent = yield from within(topping, 0.95, 0.99)
        mixture, rounds = ascent.mixture, len(ascent.history) - 1
        labels, _ = yield from within(mixture.likeliest(layout, space.points), 0.99, 1.0)
        yield from replay.steps(space, ascent, comparison)

        notices = [*space.encoder.notices, *fewer_clusters(k, len(mixture.shares))]
        if len(collapsed := np.flatnonzero(estimator.collapsed(mixture))):
            notices.append(
                Text(
                    "Clusters that collapsed onto a point or a flat slice: {numbers}. A small "
                    "floor holds up their variance, which flatters the likelihood. Try fewer "
                    "clusters or a simpler covariance.",
                    numbers=collapsed + 1,
                )
            )
        if not ascent.settled:
            notices.append(
                Text("The likelihood was still rising after {count:round|rounds}.", count=rounds)
            )
        model = Gaussians(
            encoder=space.encoder,
            assignments=labels,
            count=len(mixture.shares),
            mixture=mixture,
            log_likelihood=ascent.history[-1],
            weight=float(space.weights.sum()),
            iterations=rounds,
            comparison=comparison,
            seed=self.seed,
            notices=tuple(notices),
        )
        return (yield from model.covering(table))


class Gaussians(Partition):
    """The likelihood is that of the scaled rows. `comparison` is there if it chose k."""

    kind = "em-gaussians"
    mixture: Mixture
    log_likelihood: float
    weight: float
    iterations: int
    comparison: Comparison | None
    seed: int

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        layout, mixture = Layout(self.encoder), self.mixture
        sizes = (*mixture.means.shape, mixture.chances.shape[1])
        if sizes != (self.count, layout.numbers, len(layout.owners)):
            raise ValueError("shapes")
        return self

    @property
    def parameters(self) -> int:
        return self.mixture.parameters(Layout(self.encoder))

    @property
    def bic(self) -> float:
        return bic(self.log_likelihood, self.parameters, self.weight)

    def nearest_clusters(self, points: Floats) -> Steps[Ints]:
        return (yield from self.mixture.likeliest(Layout(self.encoder), points))[0]

    def own_views(self, scene: Scene) -> tuple[View, ...]:
        return EmViews(self, scene).views()

    def facts(self) -> dict[str, Any]:
        return {
            **super().facts(),
            "log_likelihood": self.log_likelihood,
            "bic": self.bic,
            "weights": self.mixture.shares,
            "centers": self.encoder.decode(self.mixture.centres(Layout(self.encoder))),
            "center_columns": self.encoder.names,
            "iterations": self.iterations,
        }

    def headline(self) -> Text:
        return Text("{count:cluster|clusters}, BIC {bic:,.1f}", count=self.count, bic=self.bic)
