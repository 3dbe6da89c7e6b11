"""A table's rows parted into groups by one column, and the few of those that a chart draws."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Problem, Text
from algorithms.report.blocks import Reply
from algorithms.report.chart import Axis

MOST_GROUPS = 20
BANDS = 8
_OWN_GROUPS = 12  # a number with so few values is not cut into bands
_LARGEST = 1e100  # squares of more could overflow


@dataclass(frozen=True, eq=False)
class Groups:
    """`codes` gives each row's place in `names`, or -1 if it has none."""

    title: str
    codes: Ints
    names: Sequence[Label]

    def totals(self, amounts: Floats) -> Floats:
        """For each group, the sum of its rows' amounts."""
        return np.bincount(self.codes + 1, amounts, len(self.names) + 1)[1:].astype(np.float64)

    def axis(self) -> Axis:
        """The names from the top down. The chart's title says what they are."""
        return Axis("", self.names, reverse=True)


@dataclass(frozen=True, eq=False)
class Shown(Groups):
    """Groups as drawn. The first `named` are the data's own; the rest pool the other labels, or
    the rows without one."""

    named: int = 0

    @property
    def places(self) -> Floats:
        return np.arange(len(self.names), dtype=np.float64)

    def colours(self, colour: int = 0) -> Ints:
        return np.where(self.places < self.named, colour, -1)


@dataclass(frozen=True, eq=False)
class Moments:
    """For each group: its weight, its mean, and its variance, which divides by n − 1."""

    counts: Floats
    means: Floats
    variances: Floats


def known(column: Column) -> Bools:
    """The rows whose value can be charted."""
    return np.abs(column.values) < _LARGEST


def counted(table: Table, *columns: Column) -> Floats:
    """Each row's weight, or 0 if it lacks a value in one of the columns."""
    weights = table.weights
    for column in columns:
        weights = weights * known(column)
    if not weights.any():
        raise Problem("No row has the values that this chart needs.")
    return weights


def left_out(table: Table, weights: Floats) -> tuple[Text, ...]:
    """What a caption says of the rows that `counted` dropped, and of weights."""
    lacking = np.count_nonzero(table.weights) - np.count_nonzero(weights)
    notes = [Text("Rows left out for a missing value: {count}.", count=lacking)] if lacking else []
    if (table.weights != 1).any():
        notes.append(Text("Rows are weighted."))
    return tuple(notes)


def caption(*sentences: Text) -> Text | None:
    if len(sentences) < 2:
        return next(iter(sentences), None)
    return Text("{sentence} {next}", sentence=sentences[0], next=caption(*sentences[1:]))


def groups_of(column: Column) -> Groups:
    """By label; a number by its few values, or else in bands of about equally many rows."""
    if column.labelled:
        return Groups(column.name, column.codes, column.labels)
    usable = known(column)
    values = np.sort(column.values[usable])
    distinct = values[np.diff(values, prepend=-np.inf) > 0]
    names: list[Label]
    if len(distinct) <= _OWN_GROUPS:
        cuts, names = distinct[1:], [column.label_of(value) for value in distinct]
    else:
        cuts = _round_cuts(values, distinct)
        ends = [column.show(cut) for cut in cuts]
        between = (f"{low} – <{high}" for low, high in pairwise(ends))
        names = [f"<{ends[0]}", *between, f"≥{ends[-1]}"]
    codes = np.searchsorted(cuts, column.values, side="right")
    return Groups(column.name, np.where(usable, codes, -1), names)


def _round_cuts(values: Floats, distinct: Floats) -> Floats:
    """Short numbers near the quantiles of sorted values."""
    places = np.arange(1, BANDS)
    cuts = np.unique(values[places * len(values) // BANDS])
    if len(cuts) < 3:  # one value fills most rows, so the others are parted among themselves
        cuts = np.unique(np.append(distinct[places * len(distinct) // BANDS], distinct[1]))
    gaps = np.diff(cuts)
    nearest = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    short = [
        round(float(cut), -math.floor(math.log10(gap) - 0.3))
        for cut, gap in zip(cuts, nearest, strict=True)
    ]
    return np.unique([cut for cut in short if cut > distinct[0]])


def shown(
    groups: Groups, weights: Floats, ranks: Floats | None = None, most: int = MOST_GROUPS
) -> Shown:
    """The groups that have rows, by rising `ranks` if given. Of more than `most`, the first or
    else the commonest stay, and the others are pooled."""
    totals = groups.totals(weights)
    order = np.flatnonzero(totals)
    if ranks is not None:
        order = order[np.lexsort((-totals[order], ranks[order]))]
    elif len(order) > most:
        order = order[np.argsort(-totals[order], kind="stable")]
    kept = order if len(order) <= most else order[: most - 1]
    names = [groups.names[code] for code in kept]
    places = np.full(len(totals) + 1, len(kept))
    places[kept] = np.arange(len(kept))
    if len(kept) < len(order):
        names.append(Text("{count} others", count=len(order) - len(kept)))
    places[-1] = len(names)
    if weights[groups.codes < 0].any():
        names.append(Text("(missing)"))
    return Shown(groups.title, np.where(weights > 0, places[groups.codes], -1), names, len(kept))


def moments(groups: Groups, values: Floats, weights: Floats) -> Moments:
    """NaN for a mean of no rows, and a variance of one."""
    counts, used = groups.totals(weights), weights > 0
    origin = values[used.argmax()]  # sums of what is left keep their digits
    shifted = np.where(used, values, origin) - origin
    with np.errstate(all="ignore"):
        means = groups.totals(weights * shifted) / counts
        gaps = shifted - np.append(np.nan_to_num(means), 0.0)[groups.codes]
        variances = groups.totals(weights * gaps * gaps) / (counts - 1)
    # What rounding leaves of equal values is no spread.
    variances[variances < (1e-12 * means) ** 2] = 0.0
    return Moments(counts, means + origin, np.where(counts > 1, variances, np.nan))


def as_counts(weights: Floats) -> list[float]:
    """For a table's cells: whole numbers, unless rows have fractional weights."""
    whole = (weights == np.round(weights)).all() and weights.max(initial=0) < 1e15
    return list((weights.astype(np.int64) if whole else weights).tolist())


def select_group(table: Table, groups: Groups, place: float) -> Reply:
    """The rows of the group drawn nearest to a place; none, away from all groups."""
    return Reply(rows=table.ids[(groups.codes == round(place)) & (groups.codes >= 0)])
