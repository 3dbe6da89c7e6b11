"""Parts of dates. Every function takes days since 1970, and gives NaN for a missing date."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from algorithms.core.record import Floats

DAY = 86_400.0
OfDays: TypeAlias = Callable[[Floats], Floats]


def _whole(days: Floats, unit: str, counted_in: str) -> Floats:
    """The start of the `unit` that holds each moment, as a count of `counted_in` since 1970."""
    real = np.abs(days) < 3e6
    moments = np.round(np.where(real, days, 0) * DAY).astype(np.int64).astype("M8[s]")
    starts = moments.astype(f"M8[{unit}]").astype(f"M8[{counted_in}]")
    return np.where(real, starts.astype(np.int64), np.nan)


def _part(unit: str, within: str, first: int) -> OfDays:
    return lambda days: _whole(days, unit, unit) - _whole(days, within, unit) + first


def _weekday(days: Floats) -> Floats:
    return np.asarray((np.floor(days) + 3) % 7 + 1)


def _week(days: Floats) -> Floats:
    """ISO 8601: a week starts on Monday, and belongs to the year of its Thursday."""
    return _part("D", "Y", 0)(np.floor(days) - _weekday(days) + 4) // 7 + 1


def _quarter_start(days: Floats) -> Floats:
    months = _whole(days, "M", "M") // 3 * 3
    starts = np.nan_to_num(months).astype(np.int64).astype("M8[M]").astype("M8[D]")
    return np.where(np.isnan(months), np.nan, starts.astype(np.int64))


PARTS: dict[str, OfDays] = {
    "year": lambda days: _whole(days, "Y", "Y") + 1970,
    "quarter": lambda days: _part("M", "Y", 0)(days) // 3 + 1,
    "month": _part("M", "Y", 1),
    "week": _week,
    "day": _part("D", "M", 1),
    "day_of_year": _part("D", "Y", 1),
    "weekday": _weekday,
    "hour": _part("h", "D", 0),
    "minute": _part("m", "h", 0),
}
STARTS: dict[str, OfDays] = {
    "year_start": lambda days: _whole(days, "Y", "D"),
    "quarter_start": _quarter_start,
    "month_start": lambda days: _whole(days, "M", "D"),
    "week_start": lambda days: np.floor(days) - _weekday(days) + 1,
    "day_start": np.floor,
}
