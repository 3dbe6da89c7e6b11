"""A feature is a column dealt into at most 256 bins. Bin 0 holds the missing values.

Numbers are cut at quantiles, and labels get a bin each. A column with many labels gives a second
feature, which ranks its labels by their mean target. A training row is ranked by the rows before
it alone, so that its own target never shows in its bin (Prokhorenkova and others, 2018).
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.compute.pacing import paced
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.steps import Steps
from algorithms.core.record import Floats, Ints, Record
from algorithms.core.table import Column, Table
from algorithms.methods.trees.binning.kernels import Bytes, earlier_means, find_bins

BINS = 256
FEW_LABELS = 32
_RANKS = 32
_COMMON_LABEL = 10
_PRIOR_ROWS = 2.0
_SAMPLED_ROWS = 50_000
_BINS_IN_ALL = 2**18


class Feature(Record):
    """`column` is a place among the inputs. Bin b of a number ends at `cuts[b - 1]`.

    Labels are looked up in `of_label`, whose last entry is for a missing value. If they are
    `ranked`, it has a line for each outcome, and the bins have an order, as those of numbers do.
    """

    kind: ClassVar[str] = "binned-feature"
    column: int
    cuts: Floats
    of_label: Bytes | None = None
    ranked: bool = False

    @model_validator(mode="after")
    def _fits_in_a_byte(self) -> Self:
        if self.cuts.ndim != 1 or len(self.cuts) > BINS - 2 or self.column < 0:
            raise ValueError("cuts")
        if self.of_label is not None and (
            self.of_label.ndim != 2 or self.of_label.dtype != np.uint8
        ):
            raise ValueError("labels")
        return self

    @property
    def ordered(self) -> bool:
        return self.of_label is None or self.ranked

    @property
    def size(self) -> int:
        """Its number of bins."""
        if self.of_label is None or self.ranked:
            return len(self.cuts) + 2
        return int(self.of_label.max()) + 1

    def label_bins(self, column: Column, outcome: int) -> Bytes:
        """The bin of each of a column's labels, and then of a missing value."""
        if self.of_label is None:
            return _cut(np.append(np.arange(len(column.labels)), np.nan), self.cuts)
        return np.asarray(self.of_label[outcome if self.ranked else 0])

    def bins(self, column: Column, outcome: int = 0) -> Bytes:
        if self.of_label is None:
            return _cut(column.values, self.cuts)
        lookup, codes = self.label_bins(column, outcome), column.codes
        return lookup[np.where(codes < len(lookup), codes, -1)]


def binned(features: Sequence[Feature], columns: Sequence[Column], outcomes: int) -> Bytes:
    """Other rows in the same bins, laid out as `binning` lays them out."""
    layers = outcomes if any(feature.ranked for feature in features) else 1
    bins = np.empty((layers, len(features), columns[0].rows), np.uint8)
    for place, feature in enumerate(features):
        lines = range(layers if feature.ranked else 1)
        bins[:, place] = [feature.bins(columns[feature.column], line) for line in lines]
    return bins


def binning(
    table: Table, outcomes: Floats, weights: Floats, seed: int
) -> Steps[tuple[tuple[Feature, ...], Bytes]]:
    """The features of the inputs, and the training rows' bins: layers × features × rows.

    `outcomes` has a line of numbers for each thing that trees will predict, such as 0 or 1 for a
    class. If any feature is ranked, there is a layer for each outcome; otherwise there is one.
    """
    columns = table.inputs
    most = int(np.clip(_BINS_IN_ALL // len(columns), 16, BINS))
    sample = spread_sample(table.rows, _SAMPLED_ROWS)
    wide = [place for place, c in enumerate(columns) if _grouped(c) and len(c.labels) > FEW_LABELS]
    bins = np.empty((len(outcomes) if wide else 1, len(columns) + len(wide), table.rows), np.uint8)

    def plain(place: int) -> Feature:
        column = columns[place]
        if _grouped(column):
            feature = Feature(column=place, cuts=np.empty(0), of_label=_own_bins(column, weights))
        else:
            feature = Feature(column=place, cuts=quantile_cuts(column.values[sample], most))
        bins[:, place] = feature.bins(column)
        return feature

    features = yield from paced(plain, range(len(columns)))
    if wide:
        rank = partial(_ranked, outcomes, weights, *_history(table, seed), sample)
        features += yield from pool.stepping(
            lambda n: rank(columns[wide[n]], wide[n], bins[:, len(columns) + n]), range(len(wide))
        )
    return tuple(features), bins


def quantile_cuts(values: Floats, bins: int) -> Floats:
    """Midpoints that deal the known values into fewer than `bins` bins of about one size."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    ends = np.arange(len(distinct) - 1)
    if len(distinct) >= bins:
        for _ in range(3):  # a very common value needs one bin, not its share of them
            counts = np.minimum(counts, max(counts.sum() // bins, 1))
        reached = np.cumsum(counts)
        wanted = np.arange(1, bins - 1) * reached[-1] / (bins - 1)
        ends = np.unique(np.minimum(np.searchsorted(reached, wanted), len(distinct) - 2))
    low, high = distinct[ends], distinct[ends + 1]
    with np.errstate(invalid="ignore"):
        middle = low / 2 + high / 2
    return np.where((low <= middle) & (middle < high), middle, low)


def _grouped(column: Column) -> bool:
    return column.labelled and not column.ordered


def _cut(values: Floats, cuts: Floats) -> Bytes:
    bins = np.empty(len(values), np.uint8)
    find_bins(_locked(values), _locked(cuts), bins)
    return bins


def _locked(values: Floats) -> Floats:
    """Read-only, as a column is, so that the kernel is compiled for one form."""
    view = np.ascontiguousarray(values, np.float64).view()
    view.flags.writeable = False
    return view


def _own_bins(column: Column, weights: Floats) -> Bytes:
    """A bin for each label, except that the rare ones among many share a bin."""
    count = len(column.labels)
    rows = np.bincount(column.codes + 1, weights, count + 1)[1:]
    own = np.argsort(-rows, kind="stable")[: BINS - 2]
    own = np.sort(own[rows[own] >= (_COMMON_LABEL if count > FEW_LABELS else 0)])
    lookup = np.append(np.full(count, len(own) + 1), 0)
    lookup[own] = np.arange(1, len(own) + 1)
    return lookup.astype(np.uint8)[None]


def _history(table: Table, seed: int) -> tuple[Ints, Ints]:
    """Each row's unit, and the rows unit by unit: in time if they run in time, else at random."""
    units = table.ids if table.units is None else table.units.of_id[table.ids]
    units = np.unique(units, return_inverse=True)[1]
    if table.units is None or not table.units.in_order:
        units = np.random.default_rng(seed).permutation(units.max() + 1)[units]
    return units, np.argsort(units, kind="stable")


def _ranked(
    outcomes: Floats,
    weights: Floats,
    units: Ints,
    order: Ints,
    sample: Ints,
    column: Column,
    place: int,
    bins: Bytes,
) -> Feature:
    size = len(column.labels) + 1
    labels = column.codes % size
    rows = np.bincount(labels, weights, size) + _PRIOR_ROWS
    of_label = np.empty((len(outcomes), size), np.uint8)
    for line, outcome in enumerate(outcomes):
        centred = outcome - np.average(outcome, weights=weights)
        earlier = earlier_means(labels, centred, weights, units, order, _PRIOR_ROWS)
        cuts = quantile_cuts(earlier[sample], _RANKS)
        bins[line] = _cut(earlier, cuts)
        of_label[line] = _cut(np.bincount(labels, weights * centred, size) / rows, cuts)
    return Feature(column=place, cuts=np.arange(1.5, _RANKS - 1), of_label=of_label, ranked=True)
