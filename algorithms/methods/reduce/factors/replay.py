"""The replay of factor analysis: correlate, count, extract, rotate."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from algorithms.contract.steps import Step
from algorithms.core.record import Floats
from algorithms.core.text import Text
from algorithms.methods.reduce.correlations import Correlations
from algorithms.methods.reduce.factors import views
from algorithms.methods.reduce.factors.extraction import Adequacy, Estimate, first_communalities
from algorithms.methods.reduce.factors.rotation import Turn, simplicity, varimax_sweep
from algorithms.report.blocks import Beside, Report
from algorithms.report.formula import Formula, Fraction, Part, Root, Rounded, Sub, Sup, joined


def correlated(correlations: Correlations, adequacy: Adequacy) -> Report:
    sentence = Text("The columns are standardised, and their correlations are all that is used.")
    if np.isnan(adequacy.kmo):
        formula = Formula("|R| = ", float(np.prod(correlations.spectrum.values.round(12).clip(0))))
        return sentence, formula, correlations.grid()
    return sentence, *views.kmo_working(adequacy), correlations.grid()


def counted(correlations: Correlations, chance: Floats, count: int) -> Report:
    values = correlations.spectrum.values
    comparisons: list[Part] = [
        (
            Sub("λ", str(k + 1)),
            " = ",
            values[k],
            " > " if values[k] > chance[k] else " ≤ ",
            chance[k],
        )
        for k in range(count - 1, min(count + 1, len(values)))
    ]
    return (
        Text(
            "The eigenvalues are compared with those of random data of the same size. Kept: "
            "{count:factor|factors}.",
            count=count,
        ),
        Formula(*joined(",  ", comparisons)),
        views.scree(values, chance, count, drag=False),
    )


def extracted(
    method: str, correlations: Correlations, number: int, before: Estimate | None, now: Estimate
) -> Report:
    names = correlations.names
    grid = views.loading_grid(Text("Before rotation"), names, now.loadings, np.arange(len(names)))
    if method == "principal-components":
        root, loading = np.sqrt(correlations.spectrum.values[0]), now.loadings[0, 0]
        sentence = Text(
            "A loading is an eigenvector's entry times the root of its eigenvalue. For {name} on "
            "the first factor:",
            name=names[0],
        )
        return sentence, Formula(loading / root, " × ", Root(root * root), " = ", loading), grid
    if method == "principal-axis":
        old = first_communalities(correlations) if before is None else before.communalities
        moved = int(np.abs(now.communalities - old).argmax())
        sentence = Text(
            "Iteration {number}: the communalities replace the diagonal, and the leading "
            "components give new ones. That of {name} moves most, from {old:.3f}.",
            number=number,
            name=names[moved],
            old=old[moved],
        )
        return sentence, views.communality_formula(now.loadings[moved]), grid
    sentence = Text(
        "Iteration {number}: the uniquenesses move so that the correlations which the factors "
        "imply, Σ, come closer to the real ones, R.",
        number=number,
    )
    misfit = ("F = ", "ln |Σ| − ln |R|", " + ", ("tr(R ", Sup("Σ", "−1"), ")"), " − ", len(names))
    return sentence, Formula(*misfit, " = ", Rounded(now.misfit, 5)), grid


def swept(names: Sequence[str], number: int, before: Floats, after: Floats) -> Report:
    sentence = Text(
        "Varimax round {number} turns each pair of factors so that loadings move towards 0 or ±1. "
        "The variance of the squared loadings was {before:.4f}.",
        number=number,
        before=simplicity(before).sum(),
    )
    parts = simplicity(after)
    formula = Formula("V = ", *joined(" + ", [*parts], 6), " = ", Rounded(parts.sum(), 4))
    grid = views.loading_grid(Text("Loadings"), names, after, views.sorted_rows(after))
    plot = views.loading_plot(names, after[:, :2], (0, 1), before[:, :2])
    return sentence, formula, Beside((plot, grid))


def turns(names: Sequence[str], before: Floats) -> Iterator[Step]:
    return (Step(None, partial(_turned, names, turn)) for turn in varimax_sweep(before.copy()))


def leaned(names: Sequence[str], power: float, pattern: Floats, between: Floats) -> Report:
    sentence = Text(
        "Promax raises the normalised varimax loadings to a power, which all but erases the small "
        "ones, and lets the factors lean towards that target. For example:"
    )
    examples: list[Part] = [(Sup(x, power), " = ", x**power) for x in (0.9, 0.3)]
    plot = views.loading_plot(names, pattern[:, :2], (0, 1))
    formula = Formula(*joined(",  ", examples))
    return sentence, formula, Beside((plot, views.factor_correlations(between)))


def _turned(names: Sequence[str], turn: Turn) -> Report:
    sentence = Text(
        "Factors {first} and {second} are turned by the angle that spreads their squared loadings "
        "most. Each column's loadings are first scaled to length 1.",
        first=turn.pair[0] + 1,
        second=turn.pair[1] + 1,
    )
    angle = ("φ = ", Fraction(1, 4), " atan2(", turn.top, ", ", turn.bottom, ")")
    formula = Formula(*angle, " = ", (float(np.degrees(turn.angle)), "°"))
    return sentence, formula, views.loading_plot(names, turn.after, turn.pair, turn.before)
