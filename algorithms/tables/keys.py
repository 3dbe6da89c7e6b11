"""Keys of two tables: which rows have equal ones, and which columns are likely to be the key."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

import numpy as np
import pandas as pd

from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.filters.edits.conversion import parsed
from algorithms.filters.groups import offsets

_SAMPLED_ROWS = 1000
_CANDIDATES = 30
_EXACT = 2.0**53


class KeyIndex:
    """The distinct keys of a column. `codes` numbers each row's, or is -1 for a missing key.

    Spaces around and within a label do not count, and a label equals the number or the date that
    it spells. A missing key equals nothing, not even another missing key.
    """

    def __init__(self, column: Column) -> None:
        self.column = column
        if column.labelled:
            codes, distinct = pd.factorize(_tidied(column.labels))
            self.codes: Ints = np.append(codes, -1)[column.codes]
        else:
            self.codes, distinct = pd.factorize(column.values)
        self.keys = pd.Index(distinct, dtype=distinct.dtype)

    @cached_property
    def uniqueness(self) -> float:
        """The distinct keys over the rows that have one: 1 if none repeats."""
        counts = np.bincount(self.codes + 1)[1:]
        return np.count_nonzero(counts) / max(int(counts.sum()), 1)

    def find(self, other: Column) -> Ints:
        """The code of each of another column's keys, or -1. If this column has labels, so must
        the other."""
        if not other.labelled:
            return self._places_of_numbers(other.values)
        keys = _tidied(other.labels) if self.column.labelled else _spelled(other, self.column)
        return np.asarray(np.append(self._places(keys), -1)[other.codes])

    def _places_of_numbers(self, values: Floats) -> Ints:
        low, high = self.column.span
        if -1e15 < low <= high < 1e15 and high - low < 4 * len(values):
            size = int(high - low) + 1
            if (own := offsets(self.keys.to_numpy(), low, size)).max() < size:
                codes = np.full(size + 1, -1)
                codes[own] = np.arange(len(own))
                return codes[offsets(values, low, size)]
        return self._places(values)

    def _places(self, keys: np.ndarray) -> Ints:
        return np.asarray(
            self.keys.get_indexer(pd.Index(keys, dtype=keys.dtype)).astype(np.int64, copy=False)
        )


@dataclass(frozen=True, eq=False)
class Matching:
    """`left` and `right` give equal keys equal codes, below `count`. A row with -1 has a missing
    key or, on the left, one that the right table lacks."""

    left: Ints
    right: Ints
    count: int

    @cached_property
    def right_counts(self) -> Ints:
        """The right rows that have each code, with a 0 at the end for -1."""
        return np.append(np.bincount(self.right + 1, minlength=self.count + 1)[1:], 0)

    @cached_property
    def partners(self) -> Ints:
        """How many right rows each left row matches."""
        return self.right_counts[self.left]

    @cached_property
    def lone_right(self) -> Ints:
        """The places of the right rows that match no left row."""
        wanted = np.zeros(self.count + 1, np.bool_)
        wanted[self.left] = True
        wanted[-1] = False
        return np.flatnonzero(~wanted[self.right])


def matching(left: Sequence[Column], right: Sequence[Column]) -> Matching:
    """Rows match when they are equal in every pair of columns."""
    found = _match_one(left[0], right[0])
    for pair in zip(left[1:], right[1:], strict=True):
        inner = _match_one(*pair)
        ours, theirs = (
            np.where((a < 0) | (b < 0), -1, a * inner.count + b)
            for a, b in ((found.left, inner.left), (found.right, inner.right))
        )
        distinct = pd.Index(pd.unique(theirs[theirs >= 0]))
        ours, theirs = (distinct.get_indexer(pd.Index(codes)) for codes in (ours, theirs))
        found = Matching(ours, theirs, len(distinct))
    return found


def in_kind_of(column: Column, model: Column) -> Column:
    """Labels as the numbers or dates that they spell, if `model` holds such."""
    if not column.labelled or model.labelled:
        return column
    values = np.append(_spelled(column, model), np.nan)[column.codes]
    return column.changed(values=values, kind=model.kind, labels=(), ordered=False)


def proposed_keys(
    left: Table, right: Table, on: Sequence[str] = (), other: Sequence[str] = ()
) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
    """The likeliest key of each table, among `on` and `other` if given; None if nothing matches.

    A good key matches many rows, is unique in one of the tables, and has like names in both.
    """
    ours = [left[name] for name in on] or _candidates(left, right)
    theirs = [right[name] for name in other] or _candidates(right, left)
    rows = np.unique(np.linspace(0, left.rows - 1, min(left.rows, _SAMPLED_ROWS)).astype(np.int64))
    samples = {column.name: _sampled(column, rows) for column in ours}
    own = {name: KeyIndex(sample).uniqueness for name, sample in samples.items()}
    scored = []
    for column in theirs:
        indexes = {column.kind: KeyIndex(column)}
        for name, sample in samples.items():
            comparable = column.labelled or sample.labelled or column.kind == sample.kind
            kind = sample.kind if column.labelled and not sample.labelled else column.kind
            if kind not in indexes:
                indexes[kind] = KeyIndex(in_kind_of(column, sample))
            index = indexes[kind]
            if comparable and (matched := np.count_nonzero(index.find(sample) >= 0)):
                unique = max(index.uniqueness, 0.9 * own[name])
                fit = (matched / len(rows)) ** 0.25 * unique
                scored.append((fit * (1 + _likeness(name, column.name)), unique, name, column.name))
    if not scored:
        return None
    _, unique, name, partner = max(scored, key=lambda entry: entry[0])
    shared = tuple(a for _, _, a, b in scored if a == b)
    if unique < 0.9 and len(shared) > 1 and name in shared:
        # No column is a key alone, as with a store and a day.
        together = matching([samples[n] for n in shared], [right[n] for n in shared])
        if together.partners.max() == 1:
            return shared, shared
    return (name,), (partner,)


def _match_one(left: Column, right: Column) -> Matching:
    index = KeyIndex(in_kind_of(right, left))
    return Matching(index.find(left), index.codes, len(index.keys))


def _tidied(labels: Sequence[str]) -> np.ndarray:
    tidy = [unicodedata.normalize("NFC", " ".join(label.split())) or None for label in labels]
    return np.array(tidy, dtype=object)


def _spelled(column: Column, model: Column) -> Floats:
    """A number too long to be held exactly would equal its neighbours, so it equals none."""
    values = parsed(column.labels, "year-first" if model.kind == "date" else "point")
    return np.where(np.abs(values) < _EXACT, values, np.nan)


def _candidates(table: Table, other: Table) -> list[Column]:
    """Columns that both tables have come first. Measurements are no keys."""
    columns = sorted(table.columns, key=lambda column: column.name not in other)
    whole = (c for c in columns if c.kind != "numeric" or not _has_fractions(c.values[:1000]))
    return list(whole)[:_CANDIDATES]


def _has_fractions(values: Floats) -> bool:
    return bool((values > np.floor(values)).any())


def _sampled(column: Column, rows: Ints) -> Column:
    values = column.values[rows]
    if not column.labelled:
        return column.changed(values=values)
    codes, used = pd.factorize(values)
    labels = tuple(column.labels[int(code)] for code in used)
    return column.changed(values=np.where(codes < 0, np.nan, codes), labels=labels)


def _likeness(one: str, other: str) -> float:
    """2 for the same name, and else less than 1."""
    one, other = ("".join(filter(str.isalnum, name.lower())) for name in (one, other))
    return 2.0 if one == other else 0.5 * SequenceMatcher(None, one, other).ratio()
