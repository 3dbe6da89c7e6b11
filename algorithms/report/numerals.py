"""A number in a formula, and the digits that it is printed with."""

from __future__ import annotations

import numbers
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from algorithms.report.formula import Rounded

_SMALL, _TINY, _HUGE = -2, -4, 15  # powers of ten
_OFFSET = 1e9


@dataclass(eq=False)
class Numeral:
    """`places` counts decimals, and is negative for a number that is rounded to tens or more."""

    value: Decimal
    places: int
    keeps_zeros: bool = False
    bracketed: bool = False

    @staticmethod
    def of(number: float | Rounded) -> Numeral:
        """A very small or very large number keeps significant digits instead of decimals."""
        given = number if isinstance(number, Rounded) else Rounded(number)
        if isinstance(given.value, numbers.Integral):
            value = Decimal(int(given.value))
        elif _OFFSET < abs(float(given.value)) < 10.0**_HUGE:
            value = Decimal(str(given.value))  # a difference of such numbers needs every digit
        else:
            value = Decimal(f"{given.value:.15g}")  # the digits after these are rounding error
        if not value or not value.is_finite():
            return Numeral(value, max(given.digits, 3))
        size = value.adjusted()
        by_decimals = given.style != "significant" and min(_SMALL, 1 - given.digits) <= size < _HUGE
        places = given.digits if by_decimals else max(given.digits, 1) - 1 - size
        if size < _HUGE:
            places = max(places, 0)
        numeral = Numeral(value, places, by_decimals and given.style == "fixed")
        # People and programs round a final 5 differently, so it is printed.
        numeral.places += abs(value - numeral.shown) == numeral.leeway
        return numeral

    @staticmethod
    def typed(text: str) -> Numeral:
        """A number that is part of a formula's words, and so has no more digits to give."""
        value = Decimal(text.replace(",", "").replace("−", "-"))
        return Numeral(value, 3 if text.isdecimal() else -int(value.as_tuple().exponent))

    @property
    def shown(self) -> Decimal:
        return self.value.scaleb(self.places).to_integral_value(ROUND_HALF_UP).scaleb(-self.places)

    @property
    def leeway(self) -> Decimal:
        """How far a number may lie from `shown`, and still round to it."""
        return Decimal(5).scaleb(-self.places - 1)

    def __str__(self) -> str:
        shown = self.shown.normalize()
        if not shown or shown.is_nan():
            return "?" if shown else "0"
        if shown.is_infinite():
            text = "∞" if shown > 0 else "-∞"
        elif self.places < 0 or not _TINY <= shown.adjusted() < _HUGE:
            text = f"{shown.scaleb(-shown.adjusted()):f}e{shown.adjusted():+03d}"
        else:
            decimals = f".{min(self.places, 3)}" if self._lacks_zeros(shown) else ""
            text = format(shown, f"{',' if abs(shown) >= 10_000 else ''}{decimals}f")
        text = text.replace("-", "−")
        return f"({text})" if self.bracketed else text

    def _lacks_zeros(self, shown: Decimal) -> bool:
        return self.keeps_zeros and -int(shown.as_tuple().exponent) < min(self.places, 3)
