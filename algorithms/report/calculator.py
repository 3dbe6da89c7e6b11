"""Works out one side of an equation, as a reader with a calculator would."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import TypeAlias

from algorithms.report.numerals import Numeral

Token: TypeAlias = str | Numeral
Values: TypeAlias = list[Decimal]
"""One number, or the coordinates of a point."""

_SIGNS: dict[Token, Callable[[Decimal, Decimal], Decimal]] = {
    "+": operator.add,
    "−": operator.sub,
    "×": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
}
_FUNCTIONS: dict[Token, Callable[[Values], Decimal]] = {
    "√": lambda x: x[0].sqrt(),
    "ln": lambda x: x[0].ln(),
    "log": lambda x: x[0].ln(),
    "log10": lambda x: x[0].log10(),
    "abs": lambda x: abs(x[0]),
    "log2": lambda x: x[0].ln() / Decimal(2).ln(),
    "exp": lambda x: x[0].exp(),
    "tanh": lambda x: Decimal(math.tanh(x[0])),
    "max": max,
    "min": min,
    "H": lambda x: -sum(n / sum(x) * (n / sum(x)).ln() for n in x if n) / Decimal(2).ln(),
}
_CONSTANTS: dict[Token, Decimal] = {"e": Decimal(1).exp(), "½": Decimal("0.5")}


def calculated(tokens: Sequence[Token], *, as_shown: bool) -> Values | None:
    """From the printed digits, or from all of them. None if the side is not all arithmetic."""
    reader = _Reader([*tokens, ""], as_shown)
    try:
        values = reader.sum()
    except (ArithmeticError, ValueError, RecursionError):
        return None
    return values if reader.place == len(tokens) and all(v.is_finite() for v in values) else None


def _combined(sign: Token, left: Values, right: Values) -> Values:
    size = max(len(left), len(right))
    left, right = (each * size if len(each) == 1 else each for each in (left, right))
    return [_SIGNS[sign](a, b) for a, b in zip(left, right, strict=True)]


class _Reader:
    """Recursive descent. Whatever it cannot read raises a `ValueError`."""

    def __init__(self, tokens: list[Token], as_shown: bool) -> None:
        self.tokens, self.as_shown, self.place = tokens, as_shown, 0

    def sum(self) -> Values:
        values = self._product()
        while sign := self._take("+", "−"):
            values = _combined(sign, values, self._product())
        return values

    def _product(self) -> Values:
        values = self._factor()
        while (sign := self._take("×", "/")) or self.tokens[self.place] in ("(", *_FUNCTIONS):
            values = _combined(sign or "×", values, self._factor())
        return values

    def _factor(self) -> Values:
        if self._take("−"):
            return [-value for value in self._factor()]
        if name := self._take(*_FUNCTIONS):
            return [_FUNCTIONS[name](self._factor())]
        values = self._atom()
        return _combined("^", values, self._factor()) if self._take("^") else values

    def _atom(self) -> Values:
        token = self.tokens[self.place]
        self.place += 1
        if isinstance(token, Numeral):
            return [token.shown if self.as_shown else token.value]
        if token in _CONSTANTS:
            return [_CONSTANTS[token]]
        if token == "|":
            values = self.sum()
            if self._take("|"):
                return [abs(value) for value in values]
        elif token == "(":
            values = self.sum()
            while self._take(","):
                values += [] if self._take("…") else self.sum()
            if self._take(")"):
                return values
        raise ValueError(token)

    def _take(self, *wanted: Token) -> Token:
        token = self.tokens[self.place]
        self.place += token in wanted
        return token if token in wanted else ""
