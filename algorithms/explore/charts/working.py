"""A test of groups as a reader sees it: a verdict in words, then the arithmetic."""

from __future__ import annotations

import math

import numpy as np

from algorithms.core.record import Floats
from algorithms.core.table import Column
from algorithms.core.text import Text
from algorithms.explore.charts.groups import Groups, Moments, caption, moments
from algorithms.explore.charts.significance import (
    FEWEST_EXPECTED,
    LEVEL,
    Anova,
    ChiSquare,
    anova,
    chi_square,
    evidence,
    welch_t,
)
from algorithms.report.blocks import Notice, Report
from algorithms.report.formula import Formula, Fraction, Part, Root, Sub, Sup, joined, precise

_SPARSE = 0.2  # Cochran's rule: at most a fifth of the cells may expect fewer than 5 rows
_MOST_POOLED = 0.25  # of the rows
_UNEVEN = 4.0  # a ratio of variances


def labels_test(down: Groups, across: Groups, weights: Floats) -> Report:
    """Whether the shares of one column's labels differ between the groups of another."""
    told, weights = _weighted(weights), evidence(weights)
    test = chi_square(down, across, weights)
    if test is None:
        return (_no_test(),)
    figures = Text(
        "χ² test: {p}. Cramér's V is {v:.2f}, where 0 is no link and 1 a perfect one.",
        p=p_text(test.p),
        v=test.cramers_v,
    )
    terms: list[Part] = [
        Fraction(Sup(("(", o, " − ", e, ")"), 2), e)
        for o, e in zip(test.observed, test.expected, strict=True)
    ]
    terms += ["…"] * (math.prod(test.shape) > len(terms))
    gap = Sup(("(", Text("observed count"), " − ", Text("expected count"), ")"), 2)
    working = Formula(
        *("χ² = Σ ", Fraction(gap, Text("expected count")), " = ", *joined(" + ", terms)),
        *(" = ", precise(test.statistic)),
        *("  df = (", test.shape[0], " − 1) × (", test.shape[1], " − 1) = ", test.freedom),
    )
    if test.sparse > _SPARSE and (pooled := _with_small_pooled(down, across, weights)):
        again = Text(
            "Some groups are too small for it, so the verdict is that of the test with the {count} "
            "smallest pooled: {p}.",
            count=test.shape[0] - pooled.shape[0] + 1,
            p=p_text(pooled.p),
        )
        verdict = _verdict(pooled.p, across.title, down.title, figures, again)
        return verdict, working, *told
    if test.sparse > _SPARSE:
        doubt = Text(
            "The groups are too small to trust this test: {share:.0%} of the cells expect fewer "
            "than 5 rows.",
            share=test.sparse,
        )
        return Notice(doubt), figures, working, *told
    return _verdict(test.p, across.title, down.title, figures), working, *told


def _with_small_pooled(down: Groups, across: Groups, weights: Floats) -> ChiSquare | None:
    """The test again, if pooling a small part of the rows is enough to make it sound."""
    weights = weights * ((down.codes >= 0) & (across.codes >= 0))
    sizes, columns = down.totals(weights), across.totals(weights)
    small = sizes * columns[columns > 0].min() < FEWEST_EXPECTED * sizes.sum()
    if sizes[small].sum() > _MOST_POOLED * sizes.sum():
        return None
    codes = np.where(small[down.codes] & (down.codes >= 0), small.argmax(), down.codes)
    test = chi_square(Groups(down.title, codes, down.names), across, weights)
    return test if test is not None and test.sparse <= _SPARSE else None


def means_test(groups: Groups, column: Column, weights: Floats) -> Report:
    """Welch's t for two groups, and the analysis of variance for more."""
    told, weights = _weighted(weights), evidence(weights)
    every = moments(groups, column.values, weights)
    present = np.flatnonzero(every.counts)
    present = present[np.argsort(-every.means[present], kind="stable")]
    found = Moments(every.counts[present], every.means[present], every.variances[present])
    if len(present) > 2 and (analysis := anova(found)):
        return *_anova(analysis, found, column.name, groups.title), *told
    if len(present) != 2 or (test := welch_t(found)) is None:
        return (_no_test(),)
    difference = float(found.means[0] - found.means[1])
    figures = Text(
        "Welch's t-test: {p}. The mean is {difference} higher for “{first}” than for “{second}” "
        "(95% interval {low} to {high}).",
        p=p_text(test.p),
        first=groups.names[present[0]],
        second=groups.names[present[1]],
        difference=difference,
        low=test.interval[0],
        high=test.interval[1],
    )
    first, second = found.means
    errors = [Fraction(v, n) for v, n in zip(found.variances, found.counts, strict=True)]
    symbols = [Fraction(Sub("s²", group), Sub("n", group)) for group in (1, 2)]
    working = Formula(
        "t = ",
        Fraction((Sub("m", 1), " − ", Sub("m", 2)), Root((symbols[0], " + ", symbols[1]))),
        " = ",
        Fraction(
            (first, " − ", second),
            Root((errors[0], " + ", errors[1])),
        ),
        *(" = ", precise(test.statistic), "  df = ", precise(test.freedom)),
    )
    return _verdict(test.p, column.name, groups.title, figures), working, *told


def _anova(test: Anova, groups: Moments, name: str, by: str) -> Report:
    p, sentences = (
        test.p,
        [
            Text(
                "Analysis of variance: {p}. The groups account for {share:.1%} of the variance.",
                p=p_text(test.p),
                share=test.between / (test.between + test.within),
            )
        ],
    )
    if math.isfinite(test.welch_p) and groups.variances.max() > _UNEVEN * groups.variances.min():
        p = test.welch_p
        sentences.append(
            Text(
                "Their spreads differ widely, so the verdict is that of Welch's version, which "
                "allows for this: {p}.",
                p=p_text(p),
            )
        )
    working = Formula(
        "F = ",
        Fraction(
            (Text("squares between groups"), " / (k − 1)"),
            (Text("squares within groups"), " / (n − k)"),
        ),
        " = ",
        Fraction(
            (test.between, " / ", test.freedom[0]),
            (test.within, " / ", test.freedom[1]),
        ),
        *(" = ", precise(test.statistic)),
    )
    return _verdict(p, name, by, *sentences), working


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _verdict(p: float, name: str, by: str, *figures: Text) -> Text:
    if p < LEVEL:
        verdict = Text(
            "The differences in {name} by {by} are more than chance explains.", name=name, by=by
        )
    else:
        verdict = Text("The differences in {name} by {by} could be chance.", name=name, by=by)
    return caption(verdict, *figures) or verdict


def _no_test() -> Text:
    return Text("There is no test, since that needs two groups with rows that differ.")


def _weighted(weights: Floats) -> Report:
    if ((weights == 1) | (weights == 0)).all():
        return ()
    if (effective := evidence(weights)) is not weights:
        told = Text(
            "The weights are not counts, so the test and the intervals take the {rows} rows for "
            "an effective sample of {total}.",
            total=round(float(effective.sum()), 1),
            rows=np.count_nonzero(weights),
        )
        return (told,)
    told = Text(
        "The test counts each row as many times as its weight, which makes {total} rows of "
        "{rows}. It holds only if the weights are counts.",
        total=round(float(weights.sum()), 1),
        rows=np.count_nonzero(weights),
    )
    return (Notice(told),)
