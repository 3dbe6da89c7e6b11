"""Exploratory factor analysis of a correlation matrix (Harman 1976), laid out as in SPSS.

Scores are Thurstone's regression scores. Unlike SPSS, the number of factors is by default chosen by
parallel analysis, and a Heywood case is named instead of ending the run.
"""

from __future__ import annotations

from functools import partial
from typing import Literal

import numpy as np

from algorithms.compute.pacing import detached
from algorithms.contract.methods import Filter, Objection, Reducer
from algorithms.contract.steps import WHOLE, Step, Steps, stages
from algorithms.core.record import Floats, Record, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.methods.reduce.correlations import (
    Correlations,
    Missing,
    column_objections,
    missing_setting,
)
from algorithms.methods.reduce.factors import extraction, replay, rotation
from algorithms.methods.reduce.factors.extraction import Adequacy, Estimate
from algorithms.methods.reduce.factors.model import Factors, ScoreColumns
from algorithms.methods.reduce.factors.solution import degrees_of_freedom, factor_names
from algorithms.methods.reduce.factors.views import FactorAnalysisViews

CORRELATING, COUNTING, EXTRACTING, ROTATING = stages(
    {
        N_("Correlating the columns"): 3,
        N_("Counting the factors"): 2,
        N_("Extracting the factors"): 3,
        N_("Rotating the factors"): 2,
    }
)
MAX_FACTORS = 100
_MOST_SWEEPS = 200
_EXTRACTIONS = {
    "principal-components": extraction.principal_components,
    "principal-axis": extraction.principal_axis,
    "maximum-likelihood": extraction.maximum_likelihood,
}


class _Settings(Record):
    factors: int | None = setting(
        None,
        N_("Factors"),
        help=N_("Automatic keeps those whose eigenvalue beats that of random data."),
        ge=1,
        le=MAX_FACTORS,
    )
    extraction: Literal["principal-components", "principal-axis", "maximum-likelihood"] = setting(
        "principal-components",
        N_("Extraction"),
        choices={
            "principal-components": N_("Principal components"),
            "principal-axis": N_("Principal axis"),
            "maximum-likelihood": N_("Maximum likelihood"),
        },
        help=N_("Principal components explain all variance; the others only what columns share."),
    )
    rotation: Literal["none", "varimax", "promax"] = setting(
        "varimax",
        N_("Rotation"),
        choices={"none": N_("None"), "varimax": N_("Varimax"), "promax": N_("Promax")},
        help=N_("Makes the loadings easier to read. Promax lets the factors correlate."),
    )
    rule: Literal["parallel", "kaiser"] = setting(
        "parallel",
        N_("Automatic number by"),
        advanced=True,
        choices={"parallel": N_("Parallel analysis"), "kaiser": N_("Eigenvalues above 1")},
    )
    kappa: float = setting(4.0, N_("Promax power"), advanced=True, gt=1.0, le=10.0)
    max_iterations: int = setting(500, N_("Most iterations"), advanced=True, ge=1, le=100_000)
    missing: Missing = missing_setting()
    seed: int = seed_setting()


class FactorAnalysis(_Settings, Reducer):
    kind = "factor-analysis"
    title = N_("Factor analysis")
    about = N_(
        "Explains the correlations among many columns, such as the questions of a survey, by a few "
        "hidden factors, and shows which columns belong to which."
    )
    suits = N_("Questionnaires: which items measure the same thing, and how reliably.")
    source = "Harman (1976), Modern factor analysis; Kaiser (1958); Jöreskog (1967); Horn (1965)"
    order = 20

    def fit(self, table: Table) -> Steps[Factors]:
        self.check(table)
        correlations, notices = yield from CORRELATING.run(Correlations.fit(table, self.missing))
        size, adequacy = len(correlations.names), Adequacy.of(correlations)
        if (singular := correlations.dependence()) is not None:
            if self.extraction == "maximum-likelihood":
                raise Problem(
                    "{cause} Maximum likelihood cannot work with that: set columns aside, or "
                    "choose another extraction.",
                    cause=singular,
                )
            notices += [singular, Text("KMO and Bartlett's test are undefined for such a matrix.")]
        yield CORRELATING.step(partial(replay.correlated, correlations, adequacy))

        simulation = extraction.chance_eigenvalues(size, correlations.count, self.seed)
        chance = yield from COUNTING.run(simulation)
        count = self._count(correlations, chance)
        yield COUNTING.step(partial(replay.counted, correlations, chance, count))

        estimate = yield from EXTRACTING.run(self._extract(correlations, count))
        strengths = (estimate.loadings**2).sum(axis=0)
        unrotated = estimate.loadings[:, : max(np.count_nonzero(strengths > 1e-9), 1)]
        notices += self._extraction_notices(correlations, estimate, unrotated.shape[1])

        pattern, between = yield from ROTATING.run(self._rotate(correlations, unrotated, notices))
        model = Factors(
            correlations=correlations,
            adequacy=adequacy,
            chance=chance,
            initial=np.ones(size)
            if self.extraction == "principal-components"
            else extraction.first_communalities(correlations),
            unrotated=unrotated,
            loadings=pattern,
            between=between,
            misfit=estimate.misfit,
            notices=tuple(notices),
        )
        yield ROTATING.step(FactorAnalysisViews(model, table).conclusion)
        return model

    def objections(self, table: Table) -> tuple[Objection, ...]:
        return column_objections(table)

    def as_step(self) -> Filter:
        return FactorScores(**dict(self))

    def _count(self, correlations: Correlations, chance: Floats) -> int:
        spectrum = correlations.spectrum
        beaten = spectrum.values > (chance if self.rule == "parallel" else 1 + 1e-12)
        wanted = self.factors or min(int(beaten.argmin()), MAX_FACTORS) or 1
        common = self.extraction != "principal-components"
        return min(wanted, int(spectrum.real.sum()), len(chance) - common)

    def _extract(self, correlations: Correlations, count: int) -> Steps[Estimate]:
        before: Estimate | None = None
        estimates = _EXTRACTIONS[self.extraction](correlations, count)
        for number in range(1, self.max_iterations + 1):
            estimate = yield from detached(lambda: next(estimates))
            last = estimate.settled or number == self.max_iterations
            explain = partial(
                replay.extracted, self.extraction, correlations, number, before, estimate
            )
            told = last or number <= 8 or number % 25 == 0
            yield Step(number / self.max_iterations, explain if told else None)
            if last:
                break
            before = estimate
        return estimate

    def _rotate(
        self, correlations: Correlations, unrotated: Floats, notices: list[Text]
    ) -> Steps[tuple[Floats, Floats]]:
        count, names = unrotated.shape[1], correlations.names
        if self.rotation == "none" or count == 1:
            return unrotated, np.eye(count)
        loadings = unrotated
        for number in range(1, _MOST_SWEEPS + 1):
            before, loadings, widest = loadings, loadings.copy(), 0.0
            for turn in rotation.varimax_sweep(loadings):
                widest = max(widest, abs(turn.angle))
                yield Step(number / _MOST_SWEEPS)
            if number == 1 or (widest > 0.005 and number <= 10):
                explain = partial(replay.swept, names, number, before, loadings)
                yield Step(None, explain, partial(replay.turns, names, before))
            if widest < 1e-7:
                break
        if self.rotation == "promax":
            if (oblique := rotation.promax(loadings, self.kappa)) is not None:
                pattern, between = rotation.tidied(*oblique)
                yield WHOLE.step(partial(replay.leaned, names, self.kappa, pattern, between))
                return pattern, between
            notices.append(Text("Promax would merge some factors, so varimax is shown instead."))
        return rotation.tidied(loadings, np.eye(count))

    def _extraction_notices(
        self, correlations: Correlations, estimate: Estimate, kept: int
    ) -> list[Text]:
        notices = []
        if kept < (self.factors or 0):
            notices.append(
                Text(
                    "This data supports only {kept:factor|factors}, not the {asked} asked for.",
                    kept=kept,
                    asked=self.factors,
                )
            )
        if self.extraction == "principal-components":
            return notices
        if degrees_of_freedom(len(correlations.names), kept) < 0:
            notices.append(
                Text("There are too many factors for so few columns: other loadings fit as well.")
            )
        if not estimate.settled:
            notices.append(
                Text(
                    "The extraction had not settled after {count:iteration|iterations}.",
                    count=self.max_iterations,
                )
            )
        heywood = estimate.communalities > 1 - 1.2 * extraction.LEAST_UNIQUENESS
        if heywood.any():
            notices.append(
                Text(
                    "Heywood case: the communality reaches 1 for {names}. Treat the solution with "
                    "care, and try fewer factors.",
                    names=correlations.named(heywood),
                )
            )
        return notices


class FactorScores(_Settings, Filter):
    kind = "factor-scores"
    title = N_("Factor scores")
    about = N_("Replaces the numeric inputs by their factor scores.")
    listed = False

    def objections(self, table: Table) -> tuple[Objection, ...]:
        return column_objections(table)

    def fit(self, table: Table) -> Steps[ScoreColumns]:
        factors = yield from FactorAnalysis(**dict(self)).fit(table)
        names = tuple(table.free_name(name) for name in factor_names(factors.count))
        return ScoreColumns(factors=factors, names=names, notices=factors.notices)
