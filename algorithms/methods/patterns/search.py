"""The search for a support that gives the rules wanted."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace

import numpy as np

from algorithms.contract.steps import Steps
from algorithms.methods.patterns.baskets import Baskets
from algorithms.methods.patterns.itemsets import Level, TooMany, frequent_sets
from algorithms.methods.patterns.rules import Found, Wanted, rules_of

_LOW_SUPPORTS = (0.05, 0.02, 0.01, 0.005, 0.002, 0.001)
_LOW_CONFIDENCES = (0.5, 0.25, 0.1)
_FEWEST_BASKETS = 5
_CONVINCING_BASKETS, _CONVINCING_SHARE = 50, 0.03


@dataclass(frozen=True, eq=False)
class Cycle:
    """All the mining at one `support`, which is `needed` baskets, and one `least` metric."""

    support: float
    needed: float
    least: float
    levels: list[Level]
    found: Found


@dataclass(eq=False)
class Search:
    """`tried` gathers each cycle's support, least metric, itemsets and rules."""

    baskets: Baskets
    wanted: Wanted
    rules: int
    largest: int | None
    tried: list[tuple[float, float, int, int]] = field(default_factory=list)

    def needed(self, support: float) -> float:
        """Rounded as in WEKA: to the nearest basket, but upwards for class rules."""
        share = support * self.baskets.total
        if not self.baskets.whole:
            return share
        if self.wanted.first_class is not None and share % 1:
            share = float(np.float32(share + 0.5))
        return max(math.floor(share + 0.5), 1)

    def mine(self, support: float, least: float, needed: float | None = None) -> Steps[Cycle]:
        baskets, needed = self.baskets, needed or self.needed(support)
        levels = yield from frequent_sets(baskets, needed, self.largest)
        wanted = replace(self.wanted, least=least)
        found = yield from rules_of(levels, baskets.items, baskets.total, wanted)
        self.tried.append((support, least, len(found.counts) - 1, found.number))
        return Cycle(support, needed, least, levels, found)

    def downwards(self, step: float, floor: float) -> Steps[Cycle]:
        """WEKA's search. The repeated subtraction drifts, and the drift decides the rounding."""
        support = 1.0
        floor = max(floor, 1 / self.baskets.total) if self.baskets.whole else floor
        while True:
            support = max(support - step, floor)
            cycle = yield from self.mine(support, self.wanted.least)
            if cycle.found.number >= self.rules or support == floor:
                return cycle

    def further(self, start: Cycle, *, any_confidence: bool) -> Steps[Cycle]:
        """For sparse data, in which few sets reach WEKA's floor. Among rare sets some reach any
        confidence by chance, so if only those are found, a lower confidence is tried."""
        convincing = min(_CONVINCING_BASKETS, _CONVINCING_SHARE * len(self.baskets.weights))
        cycle = yield from self._below(start)
        for least in _LOW_CONFIDENCES if any_confidence else ():
            if cycle.found.number and self._baskets(cycle.found.count_that_gives(1)) >= convincing:
                break
            cycle = yield from self._below((yield from self.mine(start.support, least)))
        if not cycle.found.number:
            return cycle if cycle.least == start.least else start
        if (needed := cycle.found.count_that_gives(self.rules)) <= cycle.needed:
            return cycle
        # Rarer rules would push the well-supported ones off the list.
        return (yield from self.mine(needed / self.baskets.total, cycle.least, needed))

    def _below(self, cycle: Cycle) -> Steps[Cycle]:
        fewest = _FEWEST_BASKETS / self._baskets(1.0)
        for support in _LOW_SUPPORTS:
            needed = max(self.needed(support), math.ceil(fewest) if self.baskets.whole else fewest)
            if cycle.found.number >= self.rules or needed >= cycle.needed:
                break
            try:
                cycle = yield from self.mine(needed / self.baskets.total, cycle.least, needed)
            except TooMany:
                break
        return cycle

    def _baskets(self, count: float) -> float:
        """How many baskets of average weight make this count."""
        return count * len(self.baskets.weights) / self.baskets.total
