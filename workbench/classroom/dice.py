"""The random choices behind a variant.

Marks are worked out again from a variant's number, perhaps on another computer. So this uses only
`Random.random`, whose sequence Python promises to keep, and every comparison has a margin.
"""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import TypeVar

from algorithms.core.text import Problem, Text

T = TypeVar("T")


class Unfit(Problem):
    """These numbers make no good exercise, so others are drawn."""

    def __init__(self) -> None:
        super().__init__(
            Text(
                "On this table the exercise has no single answer, because of a tie or a quantity "
                "that is not defined. Change a value or two."
            )
        )


class Dice:
    """While it is `choosy`, it also turns down a draw that is sound but dull."""

    def __init__(self, seed: str) -> None:
        self._random = Random(seed)
        self.choosy = True

    def between(self, low: int, high: int) -> int:
        """Both ends included."""
        return low + int(self._random.random() * (high - low + 1))

    def several(self, count: int, low: int, high: int) -> list[int]:
        return [self.between(low, high) for _ in range(count)]

    def pick(self, options: Sequence[T]) -> T:
        return options[self.between(0, len(options) - 1)]

    def sample(self, options: Sequence[T], count: int) -> list[T]:
        return sorted(options, key=lambda _: self._random.random())[:count]

    def tenths(self, count: int, most: int) -> list[float]:
        """From −`most` to `most` tenths, but never 0."""
        return [self.pick((-1, 1)) * self.between(1, most) / 10 for _ in range(count)]

    def shares(self, count: int) -> list[float]:
        """Tenths that add up to 1, none of them 0."""
        cuts = [0, *sorted(self.sample(range(1, 10), count - 1)), 10]
        return [(cuts[place + 1] - cuts[place]) / 10 for place in range(count)]

    def with_whole_mean(self, count: int, low: int, high: int) -> list[int]:
        while sum(values := self.several(count, low, high)) % count:
            pass
        return values

    def prefer(self, *conditions: object) -> None:
        if self.choosy:
            require(*conditions)


def require(*conditions: object) -> None:
    if not all(conditions):
        raise Unfit


def apart(one: float, other: float, margin: float = 0.0) -> bool:
    """Whether two numbers differ by more than the margin. Rounding error never decides it."""
    return bool(abs(one - other) > margin + 1e-9)
