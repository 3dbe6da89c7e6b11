"""Exploratory factor analysis of a correlation matrix (Harman 1976), laid out as in SPSS.

Scores are Thurstone's regression scores. Unlike SPSS, the number of factors is by default chosen by
parallel analysis, and a Heywood case is named instead of ending the run.
"""

from __future__ import annotations

from functools import partial
from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.pacing import detached
from algorithms.compute.principal_axes import projected
from algorithms.contract.methods import Filter, Objection, Reducer
from algorithms.contract.models import Embedding, Transform
from algorithms.contract.steps import Step, Steps, finish, within
from algorithms.contract.views import View
from algorithms.core.record import Floats, Record, seed_setting, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text
from algorithms.methods.reduce.correlations import (
    Correlations,
    Missing,
    as_numbers,
    column_objections,
    missing_setting,
)
from algorithms.methods.reduce.factors import extraction, replay, rotation
from algorithms.methods.reduce.factors.extraction import Adequacy, Estimate
from algorithms.methods.reduce.factors.views import FactorAnalysisViews, factor_names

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
    source = "Harman (1976), Modern factor analysis; Kaiser (1958); Jöreskog (1967); Horn (1965)"
    order = 20

    def fit(self, table: Table) -> Steps[Factors]:
        self.check(table)
        correlations, notices = yield from within(Correlations.fit(table, self.missing), 0.0, 0.3)
        size, adequacy = len(correlations.names), Adequacy.of(correlations)
        if (singular := correlations.dependence()) is not None:
            if self.extraction == "maximum-likelihood":
                raise Problem(
                    "{cause} Maximum likelihood cannot work with that: set columns aside, or "
                    "choose another extraction.",
                    cause=singular,
                )
            notices += [singular, Text("KMO and Bartlett's test are undefined for such a matrix.")]
        yield Step(0.3, partial(replay.correlated, correlations, adequacy))

        simulation = extraction.chance_eigenvalues(size, correlations.count, self.seed)
        chance = yield from within(simulation, 0.3, 0.5)
        count = self._count(correlations, chance)
        yield Step(0.5, partial(replay.counted, correlations, chance, count))

        estimate = yield from within(self._extract(correlations, count), 0.5, 0.8)
        strengths = (estimate.loadings**2).sum(axis=0)
        unrotated = estimate.loadings[:, : max(np.count_nonzero(strengths > 1e-9), 1)]
        notices += self._extraction_notices(correlations, estimate, unrotated.shape[1])

        pattern, between = yield from within(self._rotate(correlations, unrotated, notices), 0.8, 1)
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
        yield Step(1.0, FactorAnalysisViews(model, table).conclusion)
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
                yield Step(1.0, partial(replay.leaned, names, self.kappa, pattern, between))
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
        if _freedom(len(correlations.names), kept) < 0:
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


class Factors(Embedding):
    """`loadings` is the pattern matrix, and `between` holds the factors' correlations. `chance`
    has the eigenvalues of random data, and `initial` the communalities before extraction."""

    kind = "factors"
    correlations: Correlations
    adequacy: Adequacy
    chance: Floats
    initial: Floats
    unrotated: Floats
    loadings: Floats
    between: Floats
    misfit: float

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        shape = len(self.correlations.names), len(self.between)
        if not self.loadings.shape == self.unrotated.shape == shape:
            raise ValueError("loadings")
        if (
            not self.chance.shape
            == self.initial.shape
            == self.adequacy.by_column.shape
            == shape[:1]
        ):
            raise ValueError("columns")
        if self.between.shape != (self.count, self.count) or not self.count:
            raise ValueError("factors")
        return self

    @property
    def count(self) -> int:
        return len(self.between)

    @property
    def oblique(self) -> bool:
        return not np.array_equal(self.between, np.eye(self.count))

    @property
    def communalities(self) -> Floats:
        return extraction.row_squares(self.unrotated)

    @property
    def structure(self) -> Floats:
        """The correlation of each column with each factor."""
        return self.loadings @ self.between

    @property
    def score_weights(self) -> Floats:
        return self.correlations.spectrum.inverse @ self.structure

    @property
    def fit_test(self) -> tuple[float, int]:
        """χ² and degrees of freedom for the hypothesis that so many factors are enough."""
        size = len(self.loadings)
        rows = self.correlations.count - 1 - (2 * size + 5) / 6 - 2 * self.count / 3
        return rows * self.misfit, _freedom(size, self.count)

    def scores(self, table: Table, factors: slice | list[int]) -> Steps[Floats]:
        correlations = self.correlations
        # Scores use the sample deviation, as in SPSS, and the encoder the population's.
        weights = self.score_weights[:, factors] * np.sqrt(1 - 1 / correlations.count)
        rows = as_numbers(table, correlations.names)
        return projected(correlations.encoder, rows, np.zeros(len(weights)), weights.T)

    def coordinates(self, table: Table) -> Floats:
        return finish(self.scores(table, slice(None)))

    def used(self, table: Table) -> tuple[str, ...]:
        return self.correlations.names

    def views(self, table: Table) -> tuple[View, ...]:
        return FactorAnalysisViews(self, table).all()

    def headline(self) -> Text:
        share = self.communalities.mean()
        return Text(
            "{count:factor|factors}, {share:.1%} of the variance", count=self.count, share=share
        )

    def facts(self) -> dict[str, Any]:
        return {
            "factors": self.count,
            "kmo": self.adequacy.kmo,
            "bartlett_chi2": self.adequacy.chi2,
            "bartlett_df": self.adequacy.freedom,
            "bartlett_p": extraction.upper_tail(self.adequacy.chi2, self.adequacy.freedom),
            "eigenvalues": self.correlations.spectrum.values,
            "communalities": self.communalities,
            "loadings": self.loadings,
            "factor_correlations": self.between,
            "rows_used": self.correlations.count,
        }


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


class ScoreColumns(Transform):
    kind = "factor-score-columns"
    factors: Factors
    names: tuple[str, ...]

    def apply(self, table: Table) -> Table:
        scores = self.factors.coordinates(table).T
        made = [Column(name, values) for name, values in zip(self.names, scores, strict=True)]
        replaced = set(self.factors.used(table))
        return table.with_columns([*made, *(c for c in table.columns if c.name not in replaced)])

    def sources(self, name: str) -> tuple[str, ...]:
        return self.factors.correlations.names if name in self.names else (name,)


def _freedom(size: int, count: int) -> int:
    return ((size - count) ** 2 - size - count) // 2
