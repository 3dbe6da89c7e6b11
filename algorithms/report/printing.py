"""Prints a formula's numbers with enough digits for each equation to hold on a calculator.

A result keeps its usual digits. Its operands get one more at a time, until working from the
printed operands gives the printed result: 0.9403 − 0.6935 = 0.247, where 0.940 − 0.694 does not.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Decimal, localcontext
from itertools import accumulate, pairwise

from algorithms.core.text import Text
from algorithms.report.calculator import Token, calculated
from algorithms.report.formula import Fraction, Part, Root, Rounded, Sub, Sup
from algorithms.report.numerals import Numeral

_TOKEN = re.compile(
    r"(?P<number>\d+(?:,\d{3})*(?:\.\d+)?(?:e[+−-]?\d{1,9})?)| = |\n| {2,}|[A-Za-z]\w*|\S", re.ASCII
)
_SPELLINGS: dict[str, list[Token]] = {
    " = ": ["="],
    "-": ["−"],
    "*": ["×"],
    "·": ["×"],
    "sqrt": ["√"],
    "²": ["^", Numeral(Decimal(2), 0)],
}
_ENDS_AN_EQUATION = frozenset(",;:<>≤≥≈≠←→∝")
_TAKE_A_NUMBER = ("log₂", "ln", "/")
_RESULT_DIGITS = 6  # a longer result is shortened, or its operands would be longer still
_BILLIONS = 9
_ROUNDING_ERROR = Decimal("1e-12")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def printed(part: Part) -> Part:
    """The same formula with each number written out, for any renderer to set."""
    with localcontext(Emin=MIN_EMIN, Emax=MAX_EMAX):
        tokens: list[Token] = []
        numerals: list[Numeral] = []
        _read(part, tokens, numerals)
        equations = [equation for sides in _chains(tokens) for equation in _equations(sides)]
        while any(equation.mend() for equation in equations):
            pass
        return _filled(part, map(str, numerals))


def on_one_line(part: Part, translate: Callable[[str], str] = str) -> str:
    """A formula as plain text."""
    return _line(printed(part), translate)


@dataclass(frozen=True)
class _Equation:
    """`side` must come to `result`: in this `coordinate`, if it is a point. A result that is not
    `final` is an operand too, so it never loses digits."""

    side: list[Token]
    result: Numeral
    coordinate: int
    final: bool

    def mend(self) -> bool:
        """Change the digits by one, unless the equation holds or no digits can make it hold."""
        result, miss, least = self.result, self._miss(as_shown=True), self._miss(as_shown=False)
        if miss is None and least is None:
            return False
        if miss is not None and miss <= result.leeway:
            return False
        operands = [token for token in self.side if isinstance(token, Numeral)]
        size = result.value.adjusted()
        long = result.places + size >= _RESULT_DIGITS and (result.places > 0 or size >= _BILLIONS)
        if long and self.final:
            result.places -= 1
            return True
        if least is not None and least > result.leeway:
            noise = _ROUNDING_ERROR * max((abs(each.value) for each in operands), default=0)
            only_noise = self.final and result.leeway < noise and least <= 2 * noise
            result.places -= only_noise
            return only_noise
        rounded = [each for each in operands if each.value.is_finite() and each.shown != each.value]
        for each in rounded:
            each.places += 1
        return bool(rounded)

    def _miss(self, *, as_shown: bool) -> Decimal | None:
        values = calculated(self.side, as_shown=as_shown) or []
        if self.coordinate >= len(values):
            return None
        return abs(values[self.coordinate] - self.result.shown)


def _equations(sides: list[list[Token]], final: bool = True) -> Iterator[_Equation]:
    """Every side against the last that is a bare number or a point, and √(a + b) = √c within."""
    last = next((side for side in reversed(sides) if _is_result(side)), [])
    results = [token for token in last if isinstance(token, Numeral)]
    for coordinate, result in enumerate(results):
        if result.value.is_finite():
            yield from (
                _Equation(side, result, coordinate, final) for side in sides if not _is_result(side)
            )
    for before, after in pairwise(sides):
        if before[:1] == after[:1] == ["√"] and _is_result(after[1:]):
            yield from _equations([before[1:], after[1:]], final=False)


def _is_result(side: list[Token]) -> bool:
    signs = [token for token in side if isinstance(token, str)]
    return len(signs) < len(side) and set(signs) <= {"(", ")", ",", "…"}


def _chains(tokens: list[Token]) -> list[list[list[Token]]]:
    """Each run of sides that are said to be equal."""
    chains: list[list[list[Token]]] = [[[]]]
    depth = 0
    for token in tokens:
        if token == "=":
            chains[-1].append([])
            depth = 0
        elif token == "\n" or (depth <= 0 and token in _ENDS_AN_EQUATION):
            chains.append([[]])
            depth = 0
        else:
            chains[-1][-1].append(token)
            depth += (token == "(") - (token == ")")
    return [sides for sides in chains if len(sides) > 1]


def _read(part: Part, tokens: list[Token], numerals: list[Numeral]) -> None:
    """Add a part's tokens, and those of its numbers that are still to be printed, in order."""
    pieces: tuple[Part, ...] = ()
    match part:
        case str():
            for match in _TOKEN.finditer(part):
                word = "\n" if match[0].isspace() else match[0]
                tokens += [Numeral.typed(word)] if match["number"] else _SPELLINGS.get(word, [word])
        case Text():
            tokens.append("words")
        case tuple():
            pieces = part
        case Fraction():
            pieces = ("((", part.top, ")/(", part.bottom, "))")
        case Root():
            pieces = ("√(", part.inside, ")")
        case Sub():
            _read((part.base, part.index), [], numerals)
            tokens.append("log2" if part.base == "log" and str(part.index) == "2" else "words")
        case Sup():
            _read(("(", part.base), tokens, numerals)
            if isinstance(part.base, float | int | Rounded):
                numerals[-1].bracketed = "e" in str(numerals[-1]) or numerals[-1].value.is_signed()
            pieces = (")^(", part.power, ")")
        case _:
            numerals.append(numeral := Numeral.of(part))
            numeral.bracketed = numeral.value.is_signed() and tokens[-1:] in (["+"], ["−"], ["×"])
            tokens.append(numeral)
    for piece in pieces:
        _read(piece, tokens, numerals)


def _filled(part: Part, numbers: Iterator[str]) -> Part:
    match part:
        case str() | Text():
            return part
        case tuple():
            return tuple(_filled(each, numbers) for each in part)
        case Fraction() | Sub() | Sup() | Root():
            return type(part)(*(_filled(each, numbers) for each in vars(part).values()))
        case _:
            return next(numbers)


def _line(part: Part, translate: Callable[[str], str]) -> str:
    def bracketed(inner: Part) -> str:
        text = _line(inner, translate)
        depths = list(accumulate((letter == "(") - (letter == ")") for letter in text))
        enclosed = text.endswith(")") and all(depths[:-1])
        simple = not any(sign in text for sign in " +−×/")
        return text if enclosed or simple else f"({text})"

    def script(inner: Part, sign: str, digits: dict[int, int]) -> str:
        text = _line(inner, translate)
        return text.translate(digits) if text.isdecimal() else sign + bracketed(inner)

    match part:
        case Text():
            return part.render(translate)
        case tuple():
            line = ""
            for each in part:
                # On one line, "ln 1/2" would read as half of ln 1.
                is_argument = isinstance(each, Fraction) and line.rstrip().endswith(_TAKE_A_NUMBER)
                line += bracketed(each) if is_argument else _line(each, translate)
            return line
        case Fraction():
            return f"{bracketed(part.top)}/{bracketed(part.bottom)}"
        case Sub():
            return _line(part.base, translate) + script(part.index, "_", _LOWERED)
        case Sup():
            return bracketed(part.base) + script(part.power, "^", _RAISED)
        case Root():
            return "√" + bracketed(part.inside)
        case _:
            return str(part)
