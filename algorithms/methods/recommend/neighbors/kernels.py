"""Similarities worked out when they are needed, so that memory follows the ratings alone.

A *subject* is what gets compared: a user for user-based filtering, an item for item-based. A *link*
is the other side, through which two subjects have ratings in common. Walking from one subject
through its links gathers the sums for all of its similarities at once.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.core.record import Floats, Ints
from algorithms.methods.recommend.ratings import Side, grouped

COUNT, XY, XX, YY, X, Y = range(6)


class Lists(NamedTuple):
    """For each member of one side, those of the other side that it meets, and a value for each."""

    starts: Ints
    others: Ints
    values: Floats

    @staticmethod
    def of(side: Side, other: Side, values: Floats) -> tuple[Lists, Ints]:
        """The lists, and the rating that each entry stands for."""
        order, starts = grouped(side.of, len(side))
        return Lists(starts, other.of[order], values[order].astype(np.float64)), order


class Rule(NamedTuple):
    """`recentre` takes each subject's mean over the common ratings off first, as Pearson does."""

    recentre: bool
    min_overlap: int
    shrinkage: float
    neighbours: int


@kernel
def gather(subject: int, subjects: Lists, links: Lists, sums: Floats) -> int:
    """Add the sums that `subject` shares with every other. Gives the length of the walk."""
    walked = 0
    for own in range(subjects.starts[subject], subjects.starts[subject + 1]):
        link, x = subjects.others[own], subjects.values[own]
        begin, end = np.uint64(links.starts[link]), np.uint64(links.starts[link + 1])
        walked += links.starts[link + 1] - links.starts[link]
        for entry in range(begin, end):
            other, y = np.uint64(links.others[entry]), links.values[entry]
            sums[other, COUNT] += 1.0
            sums[other, XY] += x * y
            sums[other, XX] += x * x
            sums[other, YY] += y * y
            sums[other, X] += x
            sums[other, Y] += y
    return walked


@inline_kernel
def similarity(sums: Floats, other: int, rule: Rule) -> float:
    count = sums[other, COUNT]
    if count < rule.min_overlap:
        return 0.0
    xy, xx, yy = sums[other, XY], sums[other, XX], sums[other, YY]
    least_xx, least_yy = 1e-12 * xx, 1e-12 * yy  # what cancels to less than this is rounding
    if rule.recentre:
        x, y = sums[other, X], sums[other, Y]
        xy, xx, yy = xy - x * y / count, xx - x * x / count, yy - y * y / count
    if xx <= least_xx or yy <= least_yy or xy * xy <= 1e-24 * xx * yy or xx * yy == 0:
        return 0.0
    if rule.shrinkage > 0:
        return float(xy * (count - 1) / (math.sqrt(xx * yy) * (count - 1 + rule.shrinkage)))
    return float(xy / math.sqrt(xx * yy))


@kernel
def nearest(
    subject: int, link: int, links: Lists, sums: Floats, rule: Rule, entries: Ints, weights: Floats
) -> int:
    """The entries of `link` whose subjects are most like `subject`, best first; how many."""
    found = 0
    for entry in range(links.starts[link], links.starts[link + 1]):
        other = links.others[entry]
        weight = similarity(sums, other, rule)
        if weight <= 0 or other == subject:
            continue
        if found < rule.neighbours:
            found += 1
        elif weight <= weights[found - 1]:
            continue
        place = found - 1
        while place > 0 and weights[place - 1] < weight:
            weights[place], entries[place] = weights[place - 1], entries[place - 1]
            place -= 1
        weights[place], entries[place] = weight, entry
    return found


@kernel
def weigh(
    asked: Ints, through: Ints, subjects: Lists, links: Lists, deviations: Floats, rule: Rule
) -> tuple[Floats, Floats]:
    """For each subject `asked` and its link: the neighbours' Σ similarity × deviation, and their
    Σ similarity. Equal subjects should stand together, as they share one walk."""
    sums = np.zeros((len(subjects.starts) - 1, 6))
    entries, weights = np.empty(rule.neighbours, np.int64), np.empty(rule.neighbours)
    pulls, totals = np.zeros(len(asked)), np.zeros(len(asked))
    walked = 0
    for query, subject in enumerate(asked):
        if query == 0 or subject != asked[query - 1]:
            if 2 * walked > len(sums):
                sums.fill(0.0)
            elif query > 0:
                _forget(asked[query - 1], subjects, links, sums)
            walked = gather(subject, subjects, links, sums)
        for place in range(nearest(subject, through[query], links, sums, rule, entries, weights)):
            pulls[query] += weights[place] * deviations[entries[place]]
            totals[query] += weights[place]
    return pulls, totals


@inline_kernel
def _forget(subject: int, subjects: Lists, links: Lists, sums: Floats) -> None:
    for own in range(subjects.starts[subject], subjects.starts[subject + 1]):
        link = subjects.others[own]
        for entry in range(links.starts[link], links.starts[link + 1]):
            for part in range(6):
                sums[links.others[entry], part] = 0.0
