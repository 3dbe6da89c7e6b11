"""Whether groups differ by more than chance. A row counts as often as its `evidence`."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from algorithms.core.record import Floats
from algorithms.explore.charts.groups import Groups, Moments

LEVEL = 0.05
FEWEST_EXPECTED = 5
_TERMS = 4


@dataclass(frozen=True, eq=False)
class ChiSquare:
    """Pearson's test, without a continuity correction. `observed` and `expected` hold the cells
    that add most to it. A `sparse` share of all cells expect fewer than 5 rows."""

    statistic: float
    shape: tuple[int, int]
    p: float
    cramers_v: float
    observed: Floats
    expected: Floats
    sparse: float

    @property
    def freedom(self) -> int:
        return (self.shape[0] - 1) * (self.shape[1] - 1)


@dataclass(frozen=True)
class WelchT:
    """`interval` holds the first mean less the second, with 95% confidence."""

    statistic: float
    freedom: float
    p: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Anova:
    """`between` and `within` are sums of squares. `welch_p` does not assume equal variances,
    and is NaN unless every group has some."""

    statistic: float
    freedom: tuple[int, float]
    p: float
    between: float
    within: float
    welch_p: float


def evidence(weights: Floats) -> Floats:
    """Whole weights count rows. Others are a survey's, which add no evidence, so they are scaled to
    add up to the effective sample size, (Σw)² / Σw² (Kish, 1965)."""
    if (weights == np.floor(weights)).all():
        return weights
    shares = weights / weights.max()
    return np.asarray(shares * shares.sum() / (shares**2).sum())


def chi_square(down: Groups, across: Groups, weights: Floats) -> ChiSquare | None:
    """None unless both have two groups. Empty cells are never listed, so labels may be many."""
    from scipy.sparse import coo_array
    from scipy.special import chdtrc

    used = (down.codes >= 0) & (across.codes >= 0) & (weights > 0)
    weights = weights * used
    row_sums, column_sums, total = down.totals(weights), across.totals(weights), weights.sum()
    rows, columns = row_sums[row_sums > 0], np.sort(column_sums[column_sums > 0])
    if min(len(rows), len(columns)) < 2:
        return None
    cells = coo_array((weights[used], (down.codes[used], across.codes[used]))).tocsr().tocoo()
    observed, expected = cells.data, row_sums[cells.row] * column_sums[cells.col] / total
    terms, size = (observed - expected) ** 2 / expected, len(rows) * len(columns)
    # An empty cell adds what it expects, and together the cells expect the total.
    statistic = float(terms.sum() + (total - expected.sum() if len(terms) < size else 0.0))
    largest = np.argsort(-terms, kind="stable")[:_TERMS]
    thin = np.searchsorted(columns, FEWEST_EXPECTED * total / rows).sum()
    return ChiSquare(
        statistic,
        (len(rows), len(columns)),
        float(chdtrc((len(rows) - 1) * (len(columns) - 1), statistic)),
        math.sqrt(statistic / total / (min(len(rows), len(columns)) - 1)),
        observed[largest],
        expected[largest],
        float(thin / size),
    )


def welch_t(two: Moments) -> WelchT | None:
    """None unless each group has more than one row, and one of them varies."""
    from scipy.special import stdtr, stdtrit

    errors = two.variances / two.counts
    if not errors.sum() > 0:
        return None
    error, difference = math.sqrt(errors.sum()), float(two.means[0] - two.means[1])
    freedom = float(1 / ((errors / errors.sum()) ** 2 / (two.counts - 1)).sum())
    t, margin = difference / error, float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    p = float(2 * stdtr(freedom, -abs(t)))
    return WelchT(t, freedom, p, (difference - margin, difference + margin))


def anova(groups: Moments) -> Anova | None:
    """One-way analysis of variance of groups that have rows. None if nothing varies within."""
    from scipy.special import fdtrc

    counts, means = groups.counts, groups.means
    between = float(counts @ (means - np.average(means, weights=counts)) ** 2)
    within = float(np.nansum((counts - 1) * groups.variances))
    freedom = len(counts) - 1, float(counts.sum() - len(counts))
    if not (within > 0 and freedom[1] > 0):
        return None
    f = between / freedom[0] / (within / freedom[1])
    return Anova(f, freedom, float(fdtrc(*freedom, f)), between, within, _welch_anova_p(groups))


def _welch_anova_p(groups: Moments) -> float:
    from scipy.special import fdtrc

    if not (groups.variances > 0).all():
        return math.nan
    k, precisions = len(groups.counts), groups.counts / groups.variances
    between = precisions @ (groups.means - np.average(groups.means, weights=precisions)) ** 2
    unevenness = ((1 - precisions / precisions.sum()) ** 2 / (groups.counts - 1)).sum() / (k**2 - 1)
    f = between / (k - 1) / (1 + 2 * (k - 2) * unevenness)
    return float(fdtrc(k - 1, 1 / (3 * unevenness), f))


def mean_intervals(groups: Moments) -> tuple[Floats, Floats]:
    """The ends of each mean's 95% confidence interval."""
    from scipy.special import stdtrit

    with np.errstate(all="ignore"):
        errors = np.sqrt(groups.variances / groups.counts)
        margins = stdtrit(groups.counts - 1, 1 - LEVEL / 2) * errors
    return groups.means - margins, groups.means + margins


def rate_intervals(rates: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Wilson's 95% intervals, which stay within 0 and 1 for small groups too."""
    pull = 1.959963984540054**2 / counts
    centres = (rates + pull / 2) / (1 + pull)
    margins = np.sqrt(pull * rates * (1 - rates) + pull**2 / 4) / (1 + pull)
    return np.maximum(centres - margins, 0.0), np.minimum(centres + margins, 1.0)
