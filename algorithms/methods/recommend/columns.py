"""Which columns hold users, items and ratings, when the settings do not say."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from algorithms.core.record import Floats
from algorithms.core.table import Column, Table

_USER = re.compile(
    r"user|customer|client|member|viewer|reader|listener|reviewer|critic|rater|person|student|^uid$"
    r"|사용자|유저|고객|회원|학생",
    re.IGNORECASE,
)
_ITEM = re.compile(
    r"item|movie|film|product|book|song|track|artist|game|title|isbn|asin|^iid$"
    r"|아이템|항목|영화|상품|제품|도서|제목",
    re.IGNORECASE,
)
_RATING = re.compile(r"rating|score|stars?$|평점|별점|점수", re.IGNORECASE)
_ID = re.compile(r"id$|번호|코드", re.IGNORECASE)
_NARROW = 4


def guess_user_and_item(table: Table, user: str, item: str) -> tuple[str, str] | None:
    """By their names, or else by their order. Given ones stand. Cell values count for as little
    as possible, so that every fold guesses alike."""
    ids = [c for c in table.columns[:50] if c.name != table.target and _can_be_id(c)]
    user = user or _named(ids, _USER, item)
    item = item or _named(ids, _ITEM, user)
    others = [column for column in ids if column.name not in (user, item)]
    if len(table.columns) > _NARROW:  # among many columns, a whole number is seldom an id
        others = [column for column in others if column.labelled or _ID.search(column.name)]
    elif len(others) > (not user) + (not item):
        others = [column for column in others if not column.aside] or others
    names = (column.name for column in others)
    user = user or next(names, "")
    item = item or next(names, "")
    return (user, item) if user and item else None


def likelier_rating(table: Table) -> str | None:
    """A column named like a rating, when the target is not."""
    if _RATING.search(table.target or ""):
        return None
    return next((c.name for c in table.inputs if not c.labelled and _RATING.search(c.name)), None)


def looks_like_grid(table: Table) -> bool:
    """Whether it has a row for each user and a column of ratings for each item."""
    names = name_column(table)
    rest = [column for column in table.columns if column is not names]
    if len(rest) < 3 or not all(map(holds_ratings, rest)):
        return False
    if any(_RATING.fullmatch(column.name) for column in rest) or (
        _named(rest, _USER, "") and _named(rest, _ITEM, "")
    ):
        return False
    gaps = sum(column.missing > 0 or column.labelled for column in rest[:100])
    if names is None:
        return gaps > max(min(len(rest), 100) / 2, 1)
    return _distinct(names) and (gaps > 0 or len(rest) > 3)


def name_column(table: Table) -> Column | None:
    """The column that names the rows of a grid."""
    for first in table.columns[:1]:
        titled = _USER.match(first.name) or lists_items(first) or _ID.search(first.name)
        # Ratings repeat, so many values that are all there and all different are ids.
        if not first.missing and _distinct(first) and (titled or table.rows > 10):
            return first
    return next((c for c in table.columns if c.aside or not holds_ratings(c)), None)


def lists_items(column: Column) -> bool:
    return bool(_ITEM.match(column.name))


def holds_ratings(column: Column) -> bool:
    """Numbers, among which a mark such as "-" or "x" may stand for no rating."""
    if column.kind != "nominal" or len(column.labels) > 200:
        return column.kind == "numeric"
    marks = int(np.isnan(_label_numbers(column)).sum())
    return marks <= 1 or 2 == marks < len(column.labels)


def as_ratings(column: Column) -> Floats:
    if not column.labelled:
        return column.values
    return np.append(_label_numbers(column), np.nan).take(column.codes)


def _label_numbers(column: Column) -> Floats:
    labels = pd.Series(column.labels, dtype=object)
    numbers = pd.to_numeric(labels, errors="coerce").to_numpy(np.float64)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _distinct(column: Column) -> bool:
    head = column.values[:5000]
    return len(np.unique(head)) == len(head)


def _can_be_id(column: Column) -> bool:
    if column.labelled or column.kind == "date":
        return column.labelled
    head = column.values[:1000]
    return not (np.abs(head[np.isfinite(head)]) % 1 > 0).any()


def _named(columns: list[Column], pattern: re.Pattern[str], taken: str) -> str:
    names = [c.name for c in columns if c.name != taken and pattern.search(c.name)]
    return max(names, key=lambda name: bool(_ID.search(name)), default="")
