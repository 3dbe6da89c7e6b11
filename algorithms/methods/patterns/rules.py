"""Every division of each frequent set into A → B, and the best of them in WEKA's order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, Self, TypeAlias

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints, Record
from algorithms.methods.patterns.itemsets import Level

Metric: TypeAlias = Literal["confidence", "lift"]

_RULES_AT_ONCE = 300_000


class RuleList(Record):
    """`left` and `right` hold each rule's items, padded with -1. Of `total` baskets, `count` hold
    both sides, `left_count` the left and `right_count` the right."""

    kind: ClassVar[str] = "association-rule-list"
    items: tuple[str, ...]
    total: float
    left: Ints
    right: Ints
    count: Floats
    left_count: Floats
    right_count: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        shapes = {self.left_count.shape, self.right_count.shape, self.left.shape[:-1]}
        if shapes != {(self.count.size,)} or self.left.shape != self.right.shape:
            raise ValueError("shapes")
        if max(self.left.max(initial=-1), self.right.max(initial=-1)) >= len(self.items):
            raise ValueError("items")
        return self

    @property
    def support(self) -> Floats:
        return self.count / self.total

    @property
    def confidence(self) -> Floats:
        return self.count / self.left_count

    @property
    def lift(self) -> Floats:
        return self.confidence / (self.right_count / self.total)

    def sides(self, rule: int) -> tuple[list[str], list[str]]:
        return named(self.items, self.left[rule]), named(self.items, self.right[rule])


def named(items: Sequence[str], places: Ints) -> list[str]:
    return [items[place] for place in places.tolist() if place >= 0]


@dataclass(frozen=True, eq=False)
class Found:
    """The `best` rules. `per_set` says how many rules each frequent set gave, and `counts` how
    many baskets hold it."""

    best: RuleList
    per_set: Ints
    counts: Floats

    @property
    def number(self) -> int:
        return int(self.per_set.sum())

    def count_that_gives(self, wanted: int) -> float:
        """The highest count that this many rules reach, or that all do if there are fewer."""
        order = np.argsort(-self.counts)
        place = np.searchsorted(np.cumsum(self.per_set[order]), min(wanted, self.number))
        return float(self.counts[order[place]])


@dataclass(frozen=True)
class Wanted:
    """With a `first_class`, B is always one of the items from that one on."""

    metric: Metric
    least: float
    kept: int
    first_class: int | None = None


def rules_of(levels: list[Level], items: tuple[str, ...], total: float, of: Wanted) -> Steps[Found]:
    counts, sets, without, starts = _numbered(levels, total)
    per_set = np.zeros(len(counts), np.int64)
    best = np.empty((0, 8))  # four keys to sort by; the set; its items in A, as bits; n(A); n(B)
    for size, level in enumerate(levels[1:], 2):
        masks, ranks = _divisions(size, of)
        places, turns = _turns(level, of)
        for part in pool.chunks(len(places), _RULES_AT_ONCE // 2**size + 1):
            whole = starts[size] + places[part]
            subsets = whole[:, None]
            for place in reversed(range(size)):
                subsets = np.stack([without[subsets, place], subsets], -1).reshape(len(whole), -1)
            left, right = counts[subsets[:, masks]], counts[subsets[:, 2**size - 1 - masks]]
            metric = counts[whole, None] / left
            if of.metric == "lift":
                metric = metric / (right / total)
            per_set[whole] = (metric >= of.least).sum(axis=1)
            row, column = np.nonzero(metric >= (-best[-1, 0] if len(best) == of.kept else of.least))
            keys = -metric[row, column], -counts[whole[row]], starts[size] + turns[part][row]
            facts = ranks[column], whole[row], masks[column], left[row, column], right[row, column]
            best = np.concatenate([best, np.column_stack([*keys, *facts])])
            best = best[np.lexsort(best.T[3::-1])[: of.kept]]
            yield Step()
    members, masks = sets[best[:, 4].astype(np.int64)], best[:, 5].astype(np.int64)
    in_left = (masks[:, None] >> np.arange(sets.shape[1]) & 1).astype(np.bool_)
    rules = RuleList(
        items=items,
        total=total,
        left=np.where(in_left, members, -1),
        right=np.where(in_left, -1, members),
        count=-best[:, 1],
        left_count=best[:, 6].copy(),
        right_count=best[:, 7].copy(),
    )
    return Found(rules, per_set, counts)


def padded(levels: Sequence[Ints]) -> Ints:
    """The rows of all levels in one matrix, filled up with -1."""
    result = np.full((sum(map(len, levels)), levels[-1].shape[1]), -1)
    start = 0
    for rows in levels:
        result[start : start + len(rows), : rows.shape[1]] = rows
        start += len(rows)
    return result


def _numbered(levels: list[Level], total: float) -> tuple[Floats, Ints, Ints, Ints]:
    """All sets in one numbering, with the empty set as 0: their counts, their items, their subsets
    that lack one item, and where each size starts."""
    starts, empty = np.cumsum([0, 1, *(len(level.sets) for level in levels)]), np.full((1, 1), -1)
    counts = np.concatenate([[total], *(level.counts for level in levels)])
    links = [level.without + start for level, start in zip(levels, starts, strict=False)]
    return counts, padded([empty, *(each.sets for each in levels)]), padded([empty, *links]), starts


def _divisions(size: int, of: Wanted) -> tuple[Ints, Ints]:
    """The choices of A as bits, and their order among rules of one set that are equally good."""
    masks = np.arange(1, 2**size - 1) if of.first_class is None else np.array([2 ** (size - 1) - 1])
    if of.metric == "lift":
        return masks, masks
    in_left = masks[:, None] >> np.arange(size) & 1
    return masks, in_left @ 2 ** np.arange(size)[::-1] - in_left.sum(axis=1) * 2**size


def _turns(level: Level, of: Wanted) -> tuple[Ints, Ints]:
    """The sets that give rules, and their order."""
    if of.first_class is None:
        return np.arange(len(level.sets)), np.arange(len(level.sets))
    places = np.flatnonzero(level.sets[:, -1] >= of.first_class)
    sets = level.sets[places]
    return places[np.lexsort([sets[:, -1], sets[:, 0]])], np.arange(len(places))
