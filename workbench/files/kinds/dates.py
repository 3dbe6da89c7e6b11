"""Dates as people write them. Month names are English whatever the system's language."""

from __future__ import annotations

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from algorithms.core.record import Floats
from workbench.files.kinds.numerals import NAN

_MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBERS = {
    name[:length]: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for length in (3, 4, len(name))
}
_ZONE_HOURS = {
    "UTC": 0, "GMT": 0, "KST": 9, "JST": 9, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "EST": -5,
    "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip
_FIRST_DAY = date(1970, 1, 1).toordinal()

_ISO_RUN = re.compile(r"(?>\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?\0)*", re.ASCII)
_CLOCK_STARTS = re.compile(r"(?:T|,? +)(?=(?:오[전후] ?)?\d\d?:\d\d)", re.ASCII)
_CLOCK = re.compile(
    r"(오[전후])? ?(\d\d?):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))? ?([AaPp][Mm]|오[전후])?"
    rf" ?(Z|{'|'.join(_ZONE_HOURS)}|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?)?",
    re.ASCII,
)
_WEEKDAY = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? | ?\(?[월화수목금토일](?:요일\)?|\))$"
)
_YEAR_FIRST = re.compile(r"(\d{4})([-/.]) ?(\d\d?)\2 ?(\d\d?)\.?", re.ASCII)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})", re.ASCII)
_SHORT = re.compile(
    r"(\d\d?)/(\d\d?)/(\d\d)|(\d\d)[-.](\d\d)[-.](\d\d)|(\d\d?)\. (\d\d?)\. (\d\d)", re.ASCII
)
_QUARTER = re.compile(
    r"(\d{4})(?:[-. 년]*q([1-4])|[-. 년]+([1-4])(?:/4 ?(?:분기)?|분기|q))", re.ASCII
)
_DOTTED_MONTH = re.compile(r"(?:19|20)\d\d\.(?:0[1-9]|1[0-2]?)", re.ASCII)
_PLAIN_ORDERS = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"(?P<y>\d{4}|\d\d)[년年] ?(?P<m>\d\d?)[월月](?: ?(?P<d>\d\d?)[일日])?",
        r"(?P<y>(?:19|20)\d\d)(?:[-/m]|\. ?)(?P<m>\d\d)[.월]?",
        r"(?P<y>(?:19|20)\d\d)\. (?P<m>\d)\.?",
        r"(?P<y>\d\d)\. ?(?P<m>\d\d?)\. ?(?P<d>\d\d?)\.",
        r"(?P<y>\d\d)\. (?P<m>\d\d?)\. (?P<d>\d)",
        r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[- ]?(?P<m>[a-z]{3,9})[.,]?[- ]?(?P<y>\d{4}|\d\d)",
        r"(?P<m>[a-z]{3,9})\.?(?: (?P<d>\d\d?)(?:st|nd|rd|th)?,?)?[ -](?P<y>\d{4})",
    )
]


class Moment(NamedTuple):
    """Seconds since 1970 under each order of day, month and year; NaN where it does not fit."""

    ymd: float
    mdy: float
    dmy: float
    zoned: bool = False


def moment(cell: str) -> Moment | None:
    if len(cell) > 60:
        return None
    parted = _CLOCK_STARTS.search(cell)
    days = _days(cell[: parted.start()] if parted else cell)
    clock = _clock(cell[parted.end() :]) if parted else (0.0, False)
    if days is None or clock is None:
        return None
    return Moment(days[0] + clock[0], days[1] + clock[0], days[2] + clock[0], clock[1])


def iso_seconds(cells: list[str]) -> Floats | None:
    """Many cells at once, if each is a date and time in the standard form."""
    if not _ISO_RUN.fullmatch("\0".join(cells) + "\0"):
        return None
    try:
        return np.array(cells, "datetime64[us]").astype(np.int64) / 1e6
    except ValueError:
        return None


def as_months(cells: list[str], expected: bool) -> list[str] | None:
    """Cells such as 2023.01 to 2023.12, which only look like numbers. A spreadsheet turns October
    into 2023.1. Fewer than three are numbers, unless dates are `expected`."""
    if not all(map(_DOTTED_MONTH.fullmatch, cells)):
        return None
    telling = len({cell[4:] for cell in cells}) > 2 or any(cell.endswith(".10") for cell in cells)
    return [cell.ljust(7, "0") for cell in cells] if expected or telling else None


def midnight(year: int, month: int, day: int) -> float:
    try:
        return (date(year, month, day).toordinal() - _FIRST_DAY) * 86400.0
    except (ValueError, OverflowError):
        return NAN


def full_year(year: str) -> int:
    """Two digits mean 1930 to 2029, as in spreadsheets."""
    return int(year) + (0 if len(year) > 2 else 2000 if int(year) < 30 else 1900)


def zone_seconds(zone: str) -> int:
    if zone in _ZONE_HOURS:
        return _ZONE_HOURS[zone] * 3600
    digits = re.sub(r"\D", "", zone)
    digits = digits.zfill(len(digits) + len(digits) % 2)
    seconds = int(digits[:2] or 0) * 3600 + int(digits[2:] or 0) * 60
    return -seconds if "-" in zone else seconds


@lru_cache(2**14)
def _days(text: str) -> tuple[float, float, float] | None:
    text = _WEEKDAY.sub("", text.lower())
    ymd = mdy = dmy = NAN
    if parts := _YEAR_FIRST.fullmatch(text):
        ymd = mdy = dmy = midnight(int(parts[1]), int(parts[3]), int(parts[4]))
    elif parts := _YEAR_LAST.fullmatch(text) or _SHORT.fullmatch(text):
        first, second, last = (part for part in parts.groups() if part and part.isdigit())
        mdy = midnight(full_year(last), int(first), int(second))
        dmy = midnight(full_year(last), int(second), int(first))
        if len(first) == len(last) == 2:
            ymd = midnight(full_year(first), int(second), int(last))
    elif parts := _QUARTER.fullmatch(text):
        ymd = mdy = dmy = midnight(int(parts[1]), 3 * int(parts[2] or parts[3]) - 2, 1)
    elif parts := next(filter(None, (order.fullmatch(text) for order in _PLAIN_ORDERS)), None):
        month = int(parts["m"]) if parts["m"].isdigit() else MONTH_NUMBERS.get(parts["m"], 0)
        day = int(parts.groupdict().get("d") or 1)
        ymd = mdy = dmy = midnight(full_year(parts["y"]), month, day)
    return (ymd, mdy, dmy) if ymd == ymd or mdy == mdy or dmy == dmy else None


@lru_cache(2**17)
def _clock(text: str) -> tuple[float, bool] | None:
    parts = _CLOCK.fullmatch(text)
    if parts is None:
        return None
    hour, half = int(parts[2]), (parts[1] or parts[5] or "").lower()
    if hour > (12 if half else 24):
        return None
    if half:
        hour = hour % 12 + (12 if half in ("pm", "오후") else 0)
    seconds = hour * 3600 + int(parts[3]) * 60 + float((parts[4] or "0").replace(",", "."))
    return seconds - zone_seconds(parts[6] or ""), bool(parts[6])
