"""Dates that a statistics program stores as counts, and that pyreadstat leaves as numbers."""

from __future__ import annotations

import re

import numpy as np

from algorithms.core.record import Floats

_DAY = 86_400.0
_SPSS_EPOCH, _EPOCH_1960 = -141_428 * _DAY, -3653 * _DAY  # 14 October 1582, and 1 January 1960
_SPSS = re.compile(r"(?:MOYR|QYR|WKYR|[AEJS]?DATE|DATETIME|YMDHMS)[\d.]*")
_SAS = re.compile(
    r"(?:MONYY|YYQR?|YYMM(?:DD)?|YYMON|MMYY|MMDDYY|DDMMYY|WORDDAT[EX])[BCDNPS]?[\d.]*"
)
_STATA = re.compile(r"%-?(?:t([cCdwmqh])|(d)).*")
_MONTHS_IN = {"m": 1, "q": 3, "h": 6}


def as_seconds(counts: Floats, written: str, program: str) -> Floats | None:
    """Seconds since 1970, if the format `written` is one of dates."""
    if program == "spss":
        return counts + _SPSS_EPOCH if _SPSS.fullmatch(written) else None
    if program != "stata":
        return counts * _DAY + _EPOCH_1960 if _SAS.fullmatch(written) else None
    if (parts := _STATA.fullmatch(written)) is None:
        return None
    unit = parts[1] or parts[2]
    if unit in "cCd":
        return counts * (_DAY if unit == "d" else 0.001) + _EPOCH_1960
    known = np.abs(counts) < 1e6
    whole = np.where(known, counts, 0).astype(np.int64)
    # Stata's years have 52 weeks each.
    months, days = (
        (whole // 52 * 12, whole % 52 * 7) if unit == "w" else (whole * _MONTHS_IN[unit], 0)
    )
    starts = (np.datetime64("1960-01") + months).astype("datetime64[s]").astype(np.int64)
    return np.where(known, starts + days * _DAY, np.nan)
