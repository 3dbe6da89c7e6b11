"""CHAID's merging of a column's categories at one node (Kass, 1980; Biggs et al., 1991)."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from algorithms.compute.kernels import inner_kernel, kernel
from algorithms.core.record import Floats, Ints
from algorithms.methods.trees.chaid.significance import independence
from algorithms.methods.trees.engine.groups import coarse_groups, log_stirling
from algorithms.methods.trees.engine.training import as_int

CATEGORIES_AT_MOST = 50
# A row of the history: the groups joined, their own test, and whether one was too small.
INTO, GONE, PAIR_STATISTIC, PAIR_LOG_P, FORCED = range(5)


@dataclass(frozen=True)
class Rules:
    numeric: bool
    alpha_merge: float
    min_leaf: float
    exhaustive: bool
    bonferroni: bool


@dataclass(frozen=True, eq=False)
class Merged:
    """`codes` are the categories present, with `sums` for each; missing, if present, is the last.
    `start` gives each its first group, and `history` the merges from there."""

    codes: Ints
    sums: Floats
    start: Ints
    history: Floats
    statistic: float
    freedom: tuple[float, float]
    log_p: float
    log_multiplier: float

    @property
    def adjusted(self) -> float:
        """The log of the adjusted p-value."""
        return min(self.log_p + self.log_multiplier, 0.0)

    @property
    def count(self) -> int:
        return int(self.start.max()) + 1 - len(self.history)

    def leaders(self, merges: int | None = None) -> Ints:
        """Each category's group after so many merges, named by the lowest first group in it."""
        groups = self.start.copy()
        for into, gone in self.history[:merges, :2].astype(np.int64).tolist():
            groups[groups == gone] = into
        return groups

    def branches(self, merges: int | None = None) -> Ints:
        return np.unique(self.leaders(merges), return_inverse=True)[1]


def merge(table: Floats, ordered: bool, rules: Rules) -> Merged | None:
    """`table` has a row of sums for each category, then one for missing values."""
    sizes = table[:, 0] if rules.numeric else table.sum(axis=1)
    codes = np.flatnonzero(sizes > 0)
    if len(codes) < 2:
        return None
    floating = bool(sizes[-1] > 0)
    sums, known = table[codes], len(codes) - floating
    start, first = np.arange(len(codes)), sums.copy()
    if known > CATEGORIES_AT_MOST:
        start[:known] = start[:known] * CATEGORIES_AT_MOST // known
        if not ordered:
            amounts = sums[:known, 1:2].copy() if rules.numeric else sums[:known]
            start[:known] = coarse_groups(amounts, sizes[codes[:known]], CATEGORIES_AT_MOST)[0]
        start[known:] = CATEGORIES_AT_MOST
        first = np.zeros((CATEGORIES_AT_MOST + floating, sums.shape[1]))
        np.add.at(first, start, sums)
    if not rules.numeric:
        first = np.ascontiguousarray(first[:, first.any(axis=0)])
    history, statistic, freedom, second, log_p = _merge(
        first,
        ordered,
        floating,
        rules.numeric,
        math.log(rules.alpha_merge),
        rules.min_leaf,
        rules.exhaustive,
    )
    groups = len(first) - len(history)
    if groups < 2:
        return None
    ways = log_multiplier(len(codes), groups, ordered, floating, rules.exhaustive)
    return Merged(
        codes, sums, start, history, statistic, (freedom, second), log_p, ways * rules.bonferroni
    )


def log_multiplier(
    categories: int, groups: int, ordered: bool, floating: bool, exhaustive: bool
) -> float:
    """Bonferroni's factor: the ways in which the categories could have come to these groups."""
    if exhaustive:
        pairs = categories * (categories - 1) / 2
        ways = pairs if ordered else pairs * (categories + 1)
        return max(math.log(ways), 0.0 if ordered else _log_groupings(categories, groups))
    if not ordered:
        return _log_groupings(categories, groups)
    if not floating:
        return math.log(math.comb(categories - 1, groups - 1))
    alone = math.comb(categories - 2, groups - 2)
    return math.log(alone + groups * math.comb(categories - 2, groups - 1))


def _log_groupings(categories: int, groups: int) -> float:
    return float(log_stirling(categories, groups)[groups])


@kernel
def _merge(
    first: Floats,
    ordered: bool,
    floating: bool,
    numeric: bool,
    log_alpha: float,
    min_leaf: float,
    exhaustive: bool,
) -> tuple[Floats, float, float, float, float]:
    """Join the two most alike groups while they do not differ significantly, then join any group
    that is too small to the one most like it. Exhaustive merging goes on down to two groups, and
    returns to the most significant stage. Gives the history and the test of the result."""
    count, kinds = first.shape
    history, done = np.zeros((count, 5)), 0
    sums, alive = first.copy(), np.ones(count, np.bool_)
    tests, pair = np.full((count, count, 2), np.nan), np.empty((2, kinds))
    best_stage, best, planned = 0, np.inf, -1
    while done < count - 1:
        if exhaustive and planned < 0:
            log_p = _whole(sums, alive, numeric)[3]
            if log_p < best:
                best_stage, best = done, log_p
            if done == count - 2:
                sums, planned, done = first.copy(), best_stage, 0
                alive, tests = np.ones(count, np.bool_), np.full((count, count, 2), np.nan)
        smallest, least = -1, min_leaf - 1e-6
        for group in range(count):
            size = 0.0
            for kind in range(1 if numeric else kinds):
                size += sums[group, kind]
            if alive[group] and size < least:
                smallest, least = group, size
        into, gone = _closest(sums, alive, tests, pair, ordered, floating, numeric, as_int(-1))
        if exhaustive:
            wanted = planned < 0 or done < planned
        else:
            wanted = done < count - 2 and tests[into, gone, 1] > log_alpha
        if not wanted and smallest < 0:
            break
        if not wanted:
            into, gone = _closest(sums, alive, tests, pair, ordered, floating, numeric, smallest)
        history[done, INTO], history[done, GONE], history[done, FORCED] = into, gone, not wanted
        history[done, PAIR_STATISTIC] = tests[into, gone, 0]
        history[done, PAIR_LOG_P] = tests[into, gone, 1]
        done += 1
        alive[gone] = False
        for kind in range(kinds):
            sums[into, kind] += sums[gone, kind]
        for group in range(count):
            tests[into, group, 1] = tests[group, into, 1] = np.nan
    statistic, freedom, second, log_p = _whole(sums, alive, numeric)
    return history[:done], statistic, freedom, second, log_p


@kernel
def _closest(
    sums: Floats,
    alive: np.ndarray,
    tests: Floats,
    pair: Floats,
    ordered: bool,
    floating: bool,
    numeric: bool,
    needed: int,
) -> tuple[int, int]:
    """The pair with the highest p, with the group `needed` if that is not -1. In an ordered column
    only neighbours may join, but missing values float to any group."""
    count, into, gone, highest = len(sums), 0, 0, -np.inf
    for first in range(count):
        neighbour = True
        for second in range(first + 1, count if alive[first] else 0):
            if not alive[second]:
                continue
            allowed = not ordered or neighbour or (floating and second == count - 1)
            neighbour = False
            if not allowed or (needed >= 0 and needed != first and needed != second):
                continue
            if np.isnan(tests[first, second, 1]):
                for kind in range(sums.shape[1]):
                    pair[0, kind], pair[1, kind] = sums[first, kind], sums[second, kind]
                tests[first, second, 0], _, _, tests[first, second, 1] = independence(pair, numeric)
            if tests[first, second, 1] > highest + 1e-12 or into == gone:
                into, gone, highest = first, second, tests[first, second, 1]
    return into, gone


@inner_kernel
def _whole(sums: Floats, alive: np.ndarray, numeric: bool) -> tuple[float, float, float, float]:
    kept, count = np.empty(sums.shape), 0
    for group in range(len(sums)):
        for kind in range(sums.shape[1]):
            kept[count, kind] = sums[group, kind]
        count += alive[group]
    return independence(kept[:count], numeric)
