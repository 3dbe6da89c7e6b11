"""Description lengths: the bits that it takes to send a list of rules, and then its mistakes.

A tally has a line for each rule, with the positive and the negative weight that it is the first
to cover, and a last line for the rows that no rule covers.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from algorithms.core.record import Floats
from algorithms.rule_lists.kernels import EPSILON


def subset_bits(total: float, chosen: float, chance: float) -> float:
    """The bits that single out `chosen` of `total` things, each expected with this chance."""
    bits = -chosen * _log2(chance) if chance > EPSILON else 0.0
    return bits - (total - chosen) * _log2(1 - chance) if total - chosen > EPSILON else bits


@dataclass(frozen=True)
class Lengths:
    """`conditions` counts the possible conditions, and `rarity` is the class's share of the rows
    that are not of an earlier class."""

    conditions: int
    rarity: float

    def of_rule(self, size: int) -> float:
        """Halved, since the conditions of a real rule are far from independent."""
        if not size:
            return 0.0
        bits = _log2(size) + (2 * _log2(_log2(size)) if size > 1 else 0.0)
        return (bits + subset_bits(self.conditions, size, size / self.conditions)) / 2

    def of_errors(self, covered: Sequence[float], uncovered: Sequence[float]) -> float:
        """From the positive and negative weight on each side."""
        inside, outside, extra, missed = sum(covered), sum(uncovered), covered[1], uncovered[0]
        if inside - outside > EPSILON:
            expected = self.rarity * (extra + missed), missed
        else:
            expected = extra, (1 - self.rarity) * (extra + missed)
        bits = _log2(inside + outside + 1)
        for side, errors, mean in zip((inside, outside), (extra, missed), expected, strict=True):
            bits += subset_bits(side, errors, mean / side) if side > EPSILON else 0.0
        return bits

    def drops(
        self, tally: Floats, sizes: Sequence[int], tried: Iterable[int]
    ) -> tuple[list[int], float]:
        """Try to drop some rules in turn, recounting no other. Gives those whose drop stands, and
        the bits for the errors in the end, less what the drops saved."""
        covered, uncovered = tally[:-1].sum(axis=0).tolist(), tally[-1].tolist()
        dropped, saved, bits = [], 0.0, self.of_errors(covered, uncovered)
        for rule in tried:
            good, bad = tally[rule].tolist()
            fewer = [covered[0] - good, covered[1] - bad]
            more = [uncovered[0] + good, uncovered[1] + bad]
            after = self.of_errors(fewer, more)
            saving = bits + self.of_rule(sizes[rule]) - after
            if saving > -EPSILON or mostly_wrong(good, bad):
                dropped.append(rule)
                covered, uncovered, bits, saved = fewer, more, after, saved + saving
        return dropped, bits - saved

    def price(self, size: int, tally: Floats, without: Floats, later: Sequence[int]) -> float:
        """What a rule of this size adds to the length. Both tallies have a line for all earlier
        rules, one for this rule, and one for each later rule, whose sizes are in `later`."""
        sizes, tried = [0, size, *later], range(2, 2 + len(later))
        kept, lacking = (self.drops(one, sizes, tried)[1] for one in (tally, without))
        return self.of_rule(size) + kept - lacking


def mostly_wrong(good: float, bad: float) -> bool:
    return good + bad > 0 and 0.5 - bad / (good + bad) < EPSILON


def _log2(value: float) -> float:
    return math.log2(value) if value > 0 else -math.inf
