"""The frequent itemsets, level by level: join, prune, count."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from algorithms.compute import pool
from algorithms.compute.pacing import detached, paced
from algorithms.contract.steps import Step, Steps, aside
from algorithms.core.record import Floats, Ints
from algorithms.core.text import Problem, Text
from algorithms.methods.patterns.baskets import Baskets
from algorithms.methods.patterns.kernels import Bits, count_pairs, count_sets, set_bits

MAX_ITEMSETS = 500_000
MAX_CANDIDATES = 20_000_000
MAX_BITS = 8 * 10**9
SHOWN = 200
_JOINED_AT_ONCE = 200_000
_WORDS_AT_ONCE = 5_000_000


class TooMany(Problem):
    """The support is so low that the itemsets would fill the memory."""


@dataclass(frozen=True, eq=False)
class Tried:
    """The first candidates of a level, for the replay. `lacking` is the place of an item without
    which a candidate is not frequent, or -1. Those with -1 were counted; the rest have NaN."""

    sets: Ints
    lacking: Ints
    counts: Floats


@dataclass(frozen=True, eq=False)
class Level:
    """The frequent `sets` of one size, in order. `without[s, p]` is the place, in the level below,
    of set s without its item p. Of the `joined` candidates, `counted` were not pruned."""

    sets: Ints
    counts: Floats
    without: Ints
    joined: int
    counted: int
    tried: Tried


def frequent_sets(baskets: Baskets, needed: float, largest: int | None) -> Steps[list[Level]]:
    """Every level that had candidates. A set is frequent if `needed` baskets hold it."""
    levels = [_single_items(baskets, needed)]
    counter = _Counter(baskets, levels[0].sets[:, 0])
    while len(levels) != largest:
        room = MAX_ITEMSETS - sum(len(level.sets) for level in levels)
        level = yield from _next_level(levels[-1], counter, needed, room)
        if level is None:
            break
        levels.append(level)
    return levels


def _single_items(baskets: Baskets, needed: float) -> Level:
    counts, sets = baskets.counts, np.arange(len(baskets.items))[:, None]
    kept = counts >= needed
    shown = np.sort(np.argsort(-counts, kind="stable")[:SHOWN])
    tried = Tried(sets[shown], np.full(len(shown), -1), counts[shown])
    return Level(sets[kept], counts[kept], np.zeros_like(sets[kept]), len(sets), len(sets), tried)


def _next_level(level: Level, counter: _Counter, needed: float, room: int) -> Steps[Level | None]:
    sets, size, items = level.sets, level.sets.shape[1], len(counter.baskets.items)
    parents, lasts = level.without[:, -1], sets[:, -1]
    keys = parents * items + lasts
    # A set joins the later ones that differ only in a last item from another column.
    families = parents * items + counter.baskets.family[lasts]
    firsts = np.searchsorted(families, families, "right")
    partners = np.searchsorted(parents, parents, "right") - firsts
    if not (joined := int(partners.sum())):
        return None
    if joined > MAX_CANDIDATES:
        raise _too_many(needed, size + 1)
    found, counted, tried = [], 0, None
    for part in _pieces(partners, _JOINED_AT_ONCE):
        left = np.repeat(np.arange(part.start, part.stop), partners[part])
        right = firsts[left] + np.arange(len(left)) - np.searchsorted(left, left)
        candidates = np.column_stack([sets[left], lasts[right]])
        subsets = level.without[left, :-1] * items + lasts[right, None]
        places = np.minimum(np.searchsorted(keys, subsets), len(keys) - 1)
        lacking = np.where(keys[places] != subsets, np.arange(size - 1), -1).max(axis=1, initial=-1)
        counts = np.full(len(left), np.nan)
        counts[lacking < 0] = yield from counter.count(candidates[lacking < 0])
        kept = counts >= needed
        found.append((candidates[kept], counts[kept], np.column_stack([places, right, left])[kept]))
        counted, room = counted + int((lacking < 0).sum()), room - int(kept.sum())
        if room < 0:
            raise _too_many(needed, size + 1)
        if tried is None or not len(tried.sets):
            tried = Tried(*(array[:SHOWN].copy() for array in (candidates, lacking, counts)))
        yield Step()
    assert tried is not None
    frequent, counts, without = map(np.concatenate, zip(*found, strict=True))
    return Level(frequent, counts, without, joined, counted, tried)


def _pieces(sizes: Ints, most: int) -> list[slice]:
    """Runs of places whose sizes add up to about `most`."""
    ends = (np.flatnonzero(np.diff(np.cumsum(sizes) // most)) + 1).tolist()
    return list(map(slice, [0, *ends], [*ends, len(sizes)]))


def _too_many(needed: float, size: int) -> TooMany:
    advice = Text(
        "The support is too low for this table: too many sets of {size:item|items} are in at "
        "least {needed:basket|baskets}. Raise the minimum support, limit the items in a rule "
        "(max_items), or set aside the items that are in nearly every basket.",
        size=size,
        needed=needed,
    )
    return TooMany(advice)


class _Counter:
    """Counts sets of the frequent `items`."""

    def __init__(self, baskets: Baskets, items: Ints) -> None:
        self.baskets, self.items = baskets, items
        self.words = len(baskets.weights) // 64 + 1
        self.places = np.zeros(len(baskets.items), np.int64)
        self.places[items] = np.arange(len(items))
        self._pairs: Floats | None = None
        self._bits: Bits | None = None

    def count(self, sets: Ints) -> Steps[Floats]:
        places = self.places[sets]
        if sets.shape[1] == 2 and self._sparse:
            if self._pairs is None:
                self._pairs = yield from self._count_pairs()
            return self._pairs[places[:, 0], places[:, 1]]
        if self._bits is None:
            self._bits = yield from self._make_bits(sets.shape[1])
        bits, plain = self._bits, self.baskets.unweighted
        weights = np.empty(0) if plain else self.baskets.weights
        parts = pool.chunks(len(sets), _WORDS_AT_ONCE // (self.words * (1 if plain else 16)) + 1)
        counts = yield from aside(paced(lambda p: count_sets(bits, places[p], weights), parts))
        return np.concatenate([np.empty(0), *counts])

    @cached_property
    def _sparse(self) -> bool:
        """Whether going through each basket's pairs is quicker than through each pair's bits."""
        length = np.diff(self.baskets.held.indptr)[self.items].sum() / len(self.baskets.weights)
        return bool(
            len(self.items) > 40 * length + 20 and len(self.items) ** 2 < 2 * MAX_CANDIDATES
        )

    def _count_pairs(self) -> Steps[Floats]:
        rows = yield from detached(lambda: self.baskets.held[:, self.items].tocsr())
        starts, items = rows.indptr.astype(np.int64), rows.indices.astype(np.int64)
        counts = np.zeros((len(self.items), len(self.items)))
        for part in _pieces(np.diff(starts) ** 2, 4 * _WORDS_AT_ONCE):
            count_pairs(starts[part.start :], items, self.baskets.weights[part], counts)
            yield Step()
        return counts

    def _make_bits(self, size: int) -> Steps[Bits]:
        if len(self.items) * self.words * 64 > MAX_BITS:
            raise _too_many(float(self.baskets.counts[self.items].min()), size)
        bits = np.zeros((len(self.items), self.words), np.uint64)
        holders = [self.baskets.holders(item) for item in self.items]
        for part in _pieces(np.array([len(each) for each in holders]), _WORDS_AT_ONCE):
            for place in range(part.start, part.stop):
                set_bits(holders[place], bits[place])
            yield Step()
        return bits
