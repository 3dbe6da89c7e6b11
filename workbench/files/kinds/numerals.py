"""Numbers as people write them, and the marks that stand for a missing one."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

BLANKS = ("", "?")
COMMON_MARKERS = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "#DIV/0!", "#VALUE!")
DASHES = frozenset(["-", "--", "---", "–", "—", "―", "－", ".", "..", "...", "…"])
"""Statisticians print these for "no figure", but accountants for zero, so they get a notice."""

_MARKERS = frozenset(
    [
        *("na", "n/a", "n.a", "n.a.", "nan", "-nan", "nat", "null", "<na>", "\\n", "#na", "#n/a"),
        *("#div/0!", "#name?", "#value!", "#ref!", "#num!", "#null!", "#spill!", "#calc!"),
        *("#" * width for width in range(3, 20)),
    ]
)
_GAPS = _MARKERS | DASHES | set(BLANKS)
# Korean counters are units. Words that number categories, as 1반 and 2호선 do, are not among them.
_COUNTERS = (
    "(?:천|만|백만|억)?(?:원|명|개|건)|세|살|점|회|대|권|장|매|마리|가구|세대|곳|개소|개월|년|주|일"
    "|시간|분|초|층|평|인|병|잔|톤|배|표|석|척|채|통|벌|그루|켤레|달러"
)
_UNITS = f"%|[$€£¥₩]|{_COUNTERS}|[kmc]m|[km]?g|m[lL]|°[CF]|℃|㎡|㎏|㎝"
_DRESSED = re.compile(
    r"(?P<open>\()?(?P<sign>[+-]?)(?P<before>[$€£¥₩\\]?) ?"
    r"(?P<digits>[+-]?[.,]?\d(?:[\d.,' ]*[\d.])?(?:[eE][+-]?\d+)?)"
    rf" ?(?P<after>{_UNITS})?(?(open)\))",
    re.ASCII,
)
_STYLES = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+{lakhs})(?:[{mark}]\d*)?"
        rf"|[{mark}]\d+)(?:[eE][+-]?\d+)?",
        re.ASCII,
    )
    for mark, group, lakhs in [(".", ",", r"|[1-9]\d?(?:,\d\d)+,\d{3}"), (",", ".", "")]
}
_RUNS = {mark: re.compile(f"(?>{style.pattern}\0)*", re.ASCII) for mark, style in _STYLES.items()}
_TO_PYTHON = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
_HALF_WIDTH = str.maketrans("０１２３４５６７８９．，＋－−–％￦＄’\u2009", "0123456789.,+---%₩$' ")
_INFINITY = re.compile(r"([+-]?)(?:inf|infinity|∞)", re.IGNORECASE | re.ASCII)
_CODE = re.compile(r"\+?0\d+|\+\d{10,}", re.ASCII)
_WHOLE = re.compile(r"[+-]?\d+", re.ASCII)
NAN = float("nan")


class Numeral(NamedTuple):
    """A cell's value with a decimal point and with a decimal comma; NaN where it does not fit."""

    point: float
    comma: float
    unit: str = ""
    bracketed: bool = False

    def value(self, decimal: str) -> float:
        return self.point if decimal == "." else self.comma


def is_marker(cell: str) -> bool:
    return cell.lower() in _MARKERS


def is_gap(cell: str) -> bool:
    """Whether the cell would be missing among numbers."""
    return cell.lower() in _GAPS


@lru_cache(2**14)
def numeral(cell: str) -> Numeral | None:
    if not cell.isascii():
        cell = cell.translate(_HALF_WIDTH)
    parts = _DRESSED.fullmatch(cell)
    if parts is None:
        endless = _INFINITY.fullmatch(cell)
        return endless and Numeral(float(endless[1] + "inf"), float(endless[1] + "inf"))
    digits, bracketed = parts["sign"] + parts["digits"], bool(parts["open"])
    if bracketed:
        digits = "-" + digits
    point, comma = (
        float(digits.translate(_TO_PYTHON[mark])) if style.fullmatch(digits) else NAN
        for mark, style in _STYLES.items()
    )
    if point != point and comma != comma:
        return None
    return Numeral(
        point, comma, parts["before"].replace("\\", "₩") or parts["after"] or "", bracketed
    )


def bare_numbers(cells: list[str], decimal: str) -> list[float] | None:
    """Many cells at once, if each is nothing but a number with that decimal mark."""
    text = "\0".join(cells) + "\0"
    if not _RUNS[decimal].fullmatch(text):
        return None
    return list(map(float, text.translate(_TO_PYTHON[decimal]).split("\0")[:-1]))


def are_codes(cells: list[str]) -> bool:
    """Whole numbers that a float would change: by dropping a leading zero or a telephone
    number's plus, or by rounding."""
    return all(map(_WHOLE.fullmatch, cells)) and any(
        _CODE.fullmatch(cell) or (len(cell) > 15 and abs(float(cell)) >= 2**53) for cell in cells
    )
