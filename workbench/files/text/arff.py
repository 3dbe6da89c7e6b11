"""WEKA's attribute-relation file format: dense and sparse rows, weights, dates and strings."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Callable
from functools import partial

from algorithms.contract.steps import Step, Steps
from algorithms.core.text import Problem
from workbench.files import limits
from workbench.files.draft import Draft
from workbench.files.kinds.dates import MONTH_NUMBERS, full_year, midnight, zone_seconds
from workbench.files.kinds.numerals import NAN
from workbench.files.text.declared import (
    Cells,
    Declared,
    check_count,
    declared_labels,
    on_line,
    read_declared,
)
from workbench.files.text.decoding import Block, between

ISO_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"
ORDERED = "% ordered"
"""ARFF has no ordered kind, so Namu keeps that in a comment after the declaration."""

_BEGINNING = re.compile(rb"(?:\s|%.*+\n)*@relation\s", re.IGNORECASE)
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[{}'"]|[^\s,{}%]+""", re.ASCII)
_ESCAPE = re.compile(r"\\(u001E|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "u001E": "\x1e"}
_SPECIAL = (b'"', b"\\", b"{", b"}", b"%", b"\t", b"'?'", b"''")
_DATE_FIELDS = {
    **dict.fromkeys("yYMdHkhKmsS", r"\d{1,%d}"),
    **dict.fromkeys("Ea", r"[A-Za-z]{2,%d}"),
    **dict.fromkeys("zZX", r"Z|(?:UTC|GMT)?(?:[+-][\d:]{2,%d})?"),
}


def is_arff(block: Block) -> bool:
    return _BEGINNING.match(block.data) is not None


def read_arff(blocks: list[Block], draft: Draft) -> Steps[None]:
    columns: dict[str, Declared] = {}
    for number, line in enumerate((line for block in blocks for line in block.lines()), 1):
        try:
            tokens = _tokens(line)
            keyword = tokens[0].lower() if tokens else ""
            if keyword == "@attribute":
                column = _declaration(tokens[1:])
                column.ordered = column.kind == "nominal" and line.rstrip().endswith(ORDERED)
                if columns.setdefault(column.name, column) is not column:
                    raise Problem("The name {name} is declared twice.", name=column.name)
            elif keyword == "@data":
                if tokens[1:]:
                    raise Problem("The rows must begin on the line after @data.")
                break
            elif keyword not in ("", "@relation"):
                raise Problem(
                    "Expected @attribute or @data, but found “{word}”.", word=tokens[0][:60]
                )
        except Problem as problem:
            raise on_line(number, problem) from None
        limits.check_shape(0, len(columns))
        if number % 1000 == 0:
            yield Step()
    else:
        raise Problem("It has no @data line, so it is not a whole ARFF file.")
    if not columns:
        raise Problem("It declares no columns.")
    rows = between(blocks, number + 1, blocks[-1].end)
    read_row = partial(_row, len(columns))
    yield from read_declared(rows, list(columns.values()), read_row, "'", _SPECIAL, draft)


def _tokens(line: str) -> list[str]:
    tokens: list[str] = _TOKEN.findall(line)
    if tokens and tokens[-1][0] == "%":
        tokens.pop()
    if "'" in tokens or '"' in tokens:
        raise Problem("A quote opens and never closes.")
    return tokens


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), token[1:-1])


def _declaration(tokens: list[str]) -> Declared:
    if len(tokens) < 2 or not _unquoted(tokens[0]):
        raise Problem("An attribute needs a name and a type.")
    name, rest = unicodedata.normalize("NFC", _unquoted(tokens[0])), tokens[2:]
    match tokens[1].lower().partition("[")[0]:
        case "numeric" | "real" | "integer":
            return Declared(name, "numeric")
        case "string":
            return Declared(name, "text", open=True)
        case "date":
            written = _unquoted(rest[0]) if rest and rest[0] != "{" else ISO_FORMAT
            return Declared(name, "date", seconds=_date_reader(written))
        case "{":
            if "}" not in rest:
                raise Problem("The labels of {name} have no closing brace.", name=name)
            return declared_labels(name, map(_unquoted, rest[: rest.index("}")]))
    raise Problem(
        "{name} has the type “{type}”. Namu reads numeric, string, date and a list of labels; "
        "a name with spaces needs quotes.",
        name=name,
        type=tokens[1][:60],
    )


def _row(width: int, line: str) -> tuple[Cells, float] | None:
    tokens, weight = _tokens(line), 1.0
    if not tokens:
        return None
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        weight, tokens = _weight(tokens[-2]), tokens[:-3]
    if tokens[0] != "{":
        check_count(len(tokens), width)
        return enumerate(map(_cell, tokens)), weight
    places = [int(t) if t.isdecimal() and len(t) < 10 else width for t in tokens[1:-1:2]]
    if (
        tokens[-1] != "}"
        or len(tokens) % 2
        or len(set(places)) < len(places)
        or width in places
        or max(places, default=0) > width
    ):
        raise Problem(
            "A sparse row holds pairs of a column number and a value, in braces. Each number "
            "stands once, and lies between 0 and {last}.",
            last=width - 1,
        )
    return zip(places, map(_cell, tokens[2:-1:2]), strict=True), weight


def _cell(token: str) -> str | None:
    return None if token == "?" else _unquoted(token)


def _weight(token: str) -> float:
    try:
        weight = float(token)
    except ValueError:
        weight = NAN
    if not (math.isfinite(weight) and weight >= 0):
        raise Problem("A row's weight must be a number of at least 0, not {cell}.", cell=token[:60])
    return weight


def _date_reader(written: str) -> Callable[[str], float]:
    """`written` is a pattern of Java's SimpleDateFormat."""
    pieces = [piece[0] for piece in re.finditer(r"'[^']*'|([A-Za-z])\1*|.", written)]
    pattern, fields = "", list[str]()
    for piece, following in zip(pieces, [*pieces[1:], ""], strict=False):
        if not (piece.isascii() and piece.isalpha()):
            pattern += re.escape(piece.strip("'") or "'")
            continue
        if piece[0] not in _DATE_FIELDS or len(fields) > 12:
            raise Problem("The date format {format} is not one that Namu reads.", format=written)
        letter = "E" if piece.startswith("MMM") else piece[0]
        packed = following.isalpha() and letter not in "EazZX"  # as in yyyyMMdd
        pattern += "(" + _DATE_FIELDS[letter] % (len(piece) if packed else 9) + ")"
        fields.append(piece[0])
    return partial(_seconds, re.compile(pattern, re.ASCII), fields)


def _seconds(pattern: re.Pattern[str], fields: list[str], cell: str) -> float:
    match = pattern.fullmatch(cell)
    if match is None:
        return NAN
    given = dict(zip(fields, match.groups(), strict=True))

    def field(letters: str, default: str) -> str:
        return next((given[letter] for letter in letters if letter in given), default)

    month = field("M", "1")
    number = int(month) if month.isdigit() else MONTH_NUMBERS.get(month.lower(), 0)
    day = midnight(full_year(field("yY", "1970")), number, int(field("d", "1")))
    hour, minute, second = (int(field(letters, "0")) for letters in ("HkhK", "m", "s"))
    if hour > 24 or minute > 59 or second > 60:
        return NAN
    if "a" in given:
        hour = hour % 12 + (12 if given["a"].lower() == "pm" else 0)
    clock = hour * 3600 + minute * 60 + second - zone_seconds(field("zZX", ""))
    return day + clock + int(field("S", "0")) / 1000
