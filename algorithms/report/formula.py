"""Formulas as small trees, so that each renderer can typeset them and users' text stays text."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from typing import Literal, TypeAlias

from algorithms.core.text import Text

Part: TypeAlias = "str | float | Rounded | Text | Fraction | Sub | Sup | Root | tuple[Part, ...]"


@dataclass(frozen=True)
class Rounded:
    """A number with other than the usual three decimals. "fixed" keeps its final zeros. It is
    still printed with more digits where its equation needs them."""

    value: float | Decimal
    digits: int = 3
    style: Literal["decimals", "fixed", "significant"] = "decimals"


@dataclass(frozen=True)
class Fraction:
    top: Part
    bottom: Part


@dataclass(frozen=True)
class Sub:
    base: Part
    index: Part


@dataclass(frozen=True)
class Sup:
    base: Part
    power: Part


@dataclass(frozen=True)
class Root:
    inside: Part


class Formula:
    """Parts set side by side: `Formula(Text("gain"), " = ", 0.94, " − ", Fraction(5, 14))`.

    Give numbers unrounded and words as `Text`: each number is printed with the digits that make
    its equation hold on a calculator. Two spaces part one equation from the next, and a long
    formula wraps there by preference.
    """

    __slots__ = ("parts",)

    def __init__(self, *parts: Part) -> None:
        self.parts = parts


def joined(separator: Part, terms: list[Part], at_most: int = 8) -> tuple[Part, ...]:
    """Terms with a sign between them, the middle of a long sum left out."""
    shown = terms if len(terms) <= at_most else [*terms[: at_most - 1], "…", terms[-1]]
    return tuple(part for term in shown for part in (separator, term))[1:]


def precise(value: float) -> Rounded:
    """Four significant digits, for a quantity that is often small."""
    return Rounded(value, 4, "significant")


def exponential(logarithm: float, digits: int = 4) -> Rounded:
    """e to this power, even where no float could hold it."""
    wide = Context(Emin=MIN_EMIN, Emax=MAX_EMAX, traps=[])
    return Rounded(wide.exp(Decimal(logarithm)), digits, "significant")
