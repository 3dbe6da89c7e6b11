"""The syntax of conditions and computed columns, parsed by precedence climbing.

An expression becomes a flat program for a stack, which `calculation` runs over whole columns. It
can name only columns and a fixed list of functions, and it has no loops.
"""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Literal

from algorithms.core.text import Problem

MAX_LENGTH = 2000
MAX_DEPTH = 40

_TOKEN = re.compile(
    r"""\s*(?:
      (?P<date>[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?![\w.]))
    | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?![\w.]))
    | (?P<word>\w[\w.]*)
    | (?P<column>\[[^\]]*\]|`[^`]*`)
    | (?P<text>"[^"]*"|'[^']*'|“[^”]*”|‘[^’]*’)
    | (?P<sign>\*\*|[<>=!]=|<>|&&|\|\||[-+*/%^<>=(),&|!×÷−≤≥≠])
    )""",
    re.VERBOSE,
)
_SPELLINGS = {
    "**": "^", "==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "×": "*", "÷": "/",
    "−": "-", "&": "and", "&&": "and", "|": "or", "||": "or", "!": "not",
}  # fmt: skip
_KEYWORDS = ("and", "or", "not", "in")
COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
_NOT, _COMPARE, _NEGATE = 3, 4, 7
_BINDING = {"or": 1, "and": 2, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6, "^": 8} | dict.fromkeys(
    (*COMPARISONS, "in"), _COMPARE
)


@dataclass(frozen=True)
class Token:
    """A `word` is a column if there is one of that name, and else a label. In a program, a `sign`
    or `call` takes `count` values off the stack. `start` and `end` locate it in the source."""

    kind: Literal["number", "word", "column", "text", "sign", "call", "end"]
    text: str
    start: int
    end: int
    count: int = 0


def parse(source: str) -> tuple[Token, ...]:
    if len(source) > MAX_LENGTH:
        raise Problem("An expression may have at most {limit} characters.", limit=MAX_LENGTH)
    parser = _Parser(tokens(source))
    parser.expression(0, 0)
    parser.expect("")
    return tuple(parser.program)


def quoted(name: str) -> str:
    """A column's name as it is written in an expression."""
    if name.isidentifier() and name.lower() not in _KEYWORDS:
        return name
    return f"`{name}`" if "]" in name else f"[{name}]"


def tokens(source: str) -> list[Token]:
    found: list[Token] = []
    place = 0
    while source[place:].strip():
        match = _TOKEN.match(source, place)
        if match is None or match.lastgroup is None:
            raise Problem(
                "The expression cannot be read from here: {rest}", rest=source[place:][:30]
            )
        kind = match.lastgroup
        text, (start, place) = unicodedata.normalize("NFC", match[kind]), match.span(kind)
        if kind == "sign" or (kind == "word" and text.lower() in _KEYWORDS):
            found.append(Token("sign", _SPELLINGS.get(text, text.lower()), start, place))
        elif kind == "date":
            found.append(Token("text", text, start, place))
        elif kind in ("column", "text"):
            found.append(Token("text" if kind == "text" else "column", text[1:-1], start, place))
        elif found and found[-1].kind in ("word", "number") and "word" in (kind, found[-1].kind):
            start = found[-1].start  # words in a row are one name, as in: petal length * 2
            found[-1] = Token(
                "word", unicodedata.normalize("NFC", source[start:place]), start, place
            )
        else:
            found.append(Token("word" if kind == "word" else "number", text, start, place))
    return [*found, Token("end", "", place, place)]


class _Parser:
    def __init__(self, source: list[Token]) -> None:
        self.waiting = source[::-1]
        self.program: list[Token] = []
        self.passed = 0

    def expression(self, least: int, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise Problem("An expression may nest at most {limit} levels deep.", limit=MAX_DEPTH)
        self.operand(depth)
        compared = False
        while (sign := self.waiting[-1]).kind == "sign" and _BINDING.get(sign.text, 0) > least:
            binding = _BINDING[self.waiting.pop().text]
            if compared and binding == _COMPARE:
                raise Problem("Join comparisons with and, as in: 1 < x and x < 5")
            compared = binding == _COMPARE
            if sign.text == "in":
                self.expect("(")
                self.emit(sign, 1 + self.arguments(depth))
            else:
                self.expression(_NEGATE if sign.text == "^" else binding, depth + 1)
                self.emit(sign, 2)

    def operand(self, depth: int) -> None:
        token = self.waiting[-1]
        if self.accept("("):
            self.expression(0, depth + 1)
            self.expect(")")
        elif self.accept("not") or self.accept("-") or self.accept("+"):
            self.expression(_NOT if token.text == "not" else _NEGATE, depth + 1)
            self.emit(token, 1)
        elif token.kind in ("sign", "end"):
            raise self.surprise()
        elif self.waiting.pop().kind == "word" and self.accept("("):
            count = self.arguments(depth)
            self.program.append(Token("call", token.text.lower(), token.start, self.passed, count))
        else:
            self.program.append(token)

    def arguments(self, depth: int) -> int:
        count = 0
        while not count or self.accept(","):
            self.expression(0, depth + 1)
            count += 1
        self.expect(")")
        return count

    def emit(self, sign: Token, count: int) -> None:
        self.program.append(replace(sign, count=count))

    def accept(self, sign: str) -> bool:
        token = self.waiting[-1]
        if token.kind not in ("sign", "end") or token.text != sign:
            return False
        self.passed = self.waiting.pop().end
        return True

    def expect(self, sign: str) -> None:
        if not self.accept(sign):
            raise self.surprise()

    def surprise(self) -> Problem:
        token = self.waiting[-1]
        if token.kind == "end":
            return Problem("The expression ends too soon. Is a value or a bracket missing?")
        return Problem(
            "The expression cannot have {text} at character {place}.",
            text=token.text,
            place=token.start + 1,
        )
