"""Redoes each printed equation from its text alone, as a student with a calculator would.

It shares no arithmetic with the code that chooses a formula's digits, which it is there to check.
"""

from __future__ import annotations

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator
from decimal import MAX_EMAX, MIN_EMIN, Decimal, localcontext
from typing import Any

import numpy as np

from algorithms.report.blocks import Report, flattened
from algorithms.report.formula import Formula
from algorithms.report.printing import on_one_line

_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?(?:e[+−-]?\d+)?"
_RESULT = re.compile(rf"[−-]?{_NUMBER}|\([−-]?{_NUMBER}(?:, [−-]?{_NUMBER}|, …)+\)")
_NEW_EQUATION, _NEW_PHRASE = r",?(?:\n| {2,})", r"[,;:] | [<>≤≥≈≠←→∝] "
_KEYS: dict[str, Callable[[Any], Any]] = {
    "sqrt": lambda x: x.sqrt(),
    "ln": lambda x: x.ln(),
    "lb": lambda x: x.ln() / Decimal(2).ln(),
    "exp": lambda x: x.exp(),
    "tanh": lambda x: Decimal(math.tanh(x)),
    "abs": abs,
    "max": np.max,
    "min": np.min,
    "H": lambda x: sum(-p * p.ln() for p in np.ravel(x) / np.sum(x) if p) / Decimal(2).ln(),
}
_SIGNS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_UNRAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
# From the printed text to Python's syntax. A function becomes `name ** argument`, which binds
# as tightly as a calculator's key.
_REWRITES: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    ("−", "-"),
    (r"(?<=\d),(?=\d{3})", ""),
    ("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda match: "^" + match[0].translate(_UNRAISED)),
    (r"\|([^|]+)\|", r"abs(\1)"),
    ("½", "0.5"),
    ("√", " sqrt "),
    ("log₂", "lb"),
    (r"\be\^", "exp "),
    (r"(?<=[\d)]) *(?=\(|(?:sqrt|ln|lb|exp)\b)", " * "),
    (rf"\b({'|'.join(_KEYS)})\b", r"\1 ** "),
    (_NUMBER, r"'\g<0>'"),
    ("[×·]", "*"),
    (r"\^", "**"),
)


def check_equations(report: Report) -> int:
    """Raise an `AssertionError` if an equation does not hold. Gives the number that do."""
    formulas = (block for block in flattened(report) if isinstance(block, Formula))
    return sum(check_line(on_one_line(formula.parts)) for formula in formulas)


def check_line(line: str) -> int:
    """Each side that is all arithmetic must round to the last side that is a number or a point."""
    count = 0
    with localcontext(Emin=MIN_EMIN, Emax=MAX_EMAX):
        for sides in _chains(line):
            results = [side for side in sides if _RESULT.fullmatch(side)]
            for side in sides if results else ():
                if side not in results and (found := _worked(side, results[-1], line)) is not None:
                    _expect_equal(found, results[-1], line)
                    count += 1
    return count


def _chains(line: str) -> Iterator[list[str]]:
    sides, depth = [""], 0
    for piece in re.split(f"( = |{_NEW_EQUATION}|{_NEW_PHRASE})", line):
        if piece == " = ":
            sides, depth = [*sides, ""], 0
        elif re.fullmatch(_NEW_EQUATION if depth > 0 else f"{_NEW_EQUATION}|{_NEW_PHRASE}", piece):
            yield [side.strip() for side in sides]
            sides, depth = [""], 0
        else:
            sides[-1] += piece
            depth += piece.count("(") - piece.count(")")
    yield [side.strip() for side in sides]


def _worked(side: str, result: str, line: str) -> Any:
    """None for a side that has symbols or words in it, or terms left out."""
    source = side.replace(", …", "") if "…" in result else side
    for pattern, replacement in _REWRITES:
        source = re.sub(pattern, replacement, source)
    rest = re.sub(rf"'[^']*'|\b({'|'.join(_KEYS)})\b", "", source)
    if "'" not in source or re.search(r"[^-+*/(), ]", rest) or side.count("(") != side.count(")"):
        return None
    try:
        return _value(ast.parse(source.strip(), mode="eval").body)
    except (SyntaxError, ArithmeticError, ValueError, KeyError) as error:
        raise AssertionError(f"A calculator cannot work out {side} in: {line}") from error


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=str(number)):
            return Decimal(number)
        case ast.Tuple(elts=items):
            return np.array([_value(item) for item in items])
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value(operand)
        case ast.BinOp(left=ast.Name(id=key), right=argument):
            return _KEYS[key](_value(argument))
        case ast.BinOp(left=left, op=sign, right=right):
            return _SIGNS[type(sign)](_value(left), _value(right))
    raise ValueError(node)


def _expect_equal(found: Any, result: str, line: str) -> None:
    texts = re.findall(f"[−-]?{_NUMBER}", result)
    if np.size(found) != len(texts):
        raise AssertionError(f"A point is said to equal a number in: {line}")
    for value, text in zip(np.ravel(found), texts, strict=True):
        wanted = Decimal(text.replace(",", "").replace("−", "-"))
        last_place = int(wanted.as_tuple().exponent)
        if last_place >= -1 and "e" not in text:  # 0.5 stands for 0.500, and 1 for 1.000
            last_place = min(last_place, max(wanted.adjusted() - 3, -3))
        if abs(value - wanted) > Decimal("5.000001").scaleb(last_place - 1):
            raise AssertionError(f"A calculator gives {value:.8g}, not {text}, in: {line}")
