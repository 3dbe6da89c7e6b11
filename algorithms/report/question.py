"""What a student may be asked before a step is shown: a number, a choice or a set."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from algorithms.core.text import Label, Text
from algorithms.report.blocks import Report


@dataclass(frozen=True)
class Slip:
    """The result of a usual mistake, such as natural logarithms, and a hint that names it."""

    value: float
    hint: Text


@dataclass(frozen=True)
class Number:
    """An answer may be off by one in the last of `decimals` places, as rounding by hand is.
    With 0 decimals it is a count, and must be exact."""

    value: float
    decimals: int = 3
    slips: Sequence[Slip] = ()

    def accepts(self, given: float) -> bool:
        return self._near(given, self.value)

    def slip(self, given: float) -> Text | None:
        """The hint of the usual mistake that leads to this wrong answer, if there is one."""
        hints = (slip.hint for slip in self.slips if self._near(given, slip.value))
        return None if self.accepts(given) else next(hints, None)

    def _near(self, given: float, value: float) -> bool:
        return abs(given - value) <= (10.0**-self.decimals if self.decimals else 0.0) + 1e-9


@dataclass(frozen=True)
class Choice:
    """One of `options`, by its place from 0. Those that are `tied` with it are right too."""

    options: Sequence[Label]
    value: int
    tied: Collection[int] = ()

    def accepts(self, given: int) -> bool:
        return given == self.value or given in self.tied


@dataclass(frozen=True)
class Subset:
    """Any number of `options`, by their places from 0."""

    options: Sequence[Label]
    value: frozenset[int]

    def accepts(self, given: Collection[int]) -> bool:
        return frozenset(given) == self.value


Answer: TypeAlias = Number | Choice | Subset


@dataclass(frozen=True)
class Question:
    """The `prompt` holds or names whatever the answer depends on, and never gives it away.
    The `hint` follows a wrong answer. The worked solution is the step's own explanation.
    `picture` is what the prompt points at, such as a tree with a marked node."""

    prompt: Text
    answer: Answer
    hint: Text | None = None
    picture: Report = ()
