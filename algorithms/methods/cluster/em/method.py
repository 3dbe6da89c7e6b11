"""Gaussian mixtures by expectation–maximisation (Dempster, Laird and Rubin, 1977).

Within a component, nominal columns are independent of each other and of the numbers. Missing cells
are filled beforehand, as for the other clusterers, and not integrated out.
"""

from __future__ import annotations

import numpy as np

from algorithms.compute.distances import (
    measuring_encoder,
    weighted_rows,
)
from algorithms.compute.encoding import Scale, scale_setting
from algorithms.compute.space.metric import (
    Metric,
)
from algorithms.contract import weka
from algorithms.contract.methods import Clusterer, Objection
from algorithms.contract.steps import Steps, aside, stages
from algorithms.core.record import seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.cluster.em import replay
from algorithms.methods.cluster.em.kernels import Estimator, Layout, Shape
from algorithms.methods.cluster.em.model import Gaussians
from algorithms.methods.cluster.em.search import (
    Ascent,
    Start,
    best_climb,
    compare,
    comparison_rows,
    to_the_top,
)
from algorithms.methods.cluster.partition import fewer_clusters
from algorithms.methods.cluster.space import Space

SCALING, CHOOSING, CLIMBING = stages(
    {
        N_("Scaling the columns"): 1,
        N_("Choosing the number of clusters"): 10,
        N_("Fitting the mixture"): 30,
    }
)
MAX_FULL_COLUMNS = 300


class Em(Clusterer):
    kind = "em"
    title = N_("EM (Gaussian mixture)")
    about = N_(
        "Describes the rows as a mixture of bell-shaped components, and gives each row a "
        "probability of belonging to each. Clusters may be stretched, and may overlap."
    )
    suits = N_("Stretched or overlapping clusters, with a probability for each row.")
    source = "Dempster, Laird and Rubin (1977); Schwarz (1978)"
    order = 20
    textbook = (("scale", "none"),)
    schemes = (
        weka.Scheme(
            "weka.clusterers.EM",
            weka.Value("N", "k", special={"-1": None}),
            weka.Value("I", "max_iterations"),
            weka.Value("ll-iter", "tolerance"),
            weka.Value("K", "restarts"),
            weka.Value("S", "seed"),
            weka.Fixed("X", "10"),
            weka.Fixed("max", "-1"),
            weka.Fixed("ll-cv", "1.0E-6"),
            weka.Fixed("M", "1.0E-6"),
            *map(weka.Flag, ("V", "O")),
            covariance="diagonal",
            scale="range",
            init="k-means",
            restarts=10,
            max_iterations=100,
            seed=100,
        ),
    )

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
        encoder = yield from measuring_encoder(weighted_rows(table), self.scale)
        space = yield from SCALING.run(Space.of(encoder, Metric(), table))
        k, comparison = self.k, None
        if k is None:
            sampling = Space.of(encoder, space.metric, table, comparison_rows(encoder.width))
            sample = yield from aside(sampling)
            comparison = yield from CHOOSING.run(compare(sample, self.covariance, self.seed))
            k = comparison.best

        layout = Layout(encoder)
        estimator = Estimator(layout, space.points, space.weights, self.covariance)
        tries = self.restarts or min(max(4_000_000 // (space.points.size * k), 1), 20)
        limits = self.max_iterations, self.tolerance
        ascent = yield from CLIMBING.run(
            best_climb(estimator, k, tries, *limits, self.seed, self.init)
        )
        if tries > 1:
            ascent = yield from aside(to_the_top(estimator, ascent, *limits))
        mixture, rounds = ascent.mixture, len(ascent.history) - 1
        labels, _ = yield from aside(mixture.likeliest(layout, space.points))
        yield from replay.steps(space, ascent, comparison)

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
            notices=(*encoder.notices, *_notices(estimator, ascent, k)),
        )
        return (yield from model.completed(table))


def _notices(estimator: Estimator, ascent: Ascent, k: int) -> list[Text]:
    mixture, rounds = ascent.mixture, len(ascent.history) - 1
    notices = [*fewer_clusters(k, len(mixture.shares))]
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
    return notices
