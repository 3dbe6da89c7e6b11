"""Which columns hold the user and the item, when the settings do not say."""

from __future__ import annotations

import re

import numpy as np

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
    """Whether it has a row for each user and a column of numbers for each item."""
    if sum(column.kind == "numeric" for column in table.columns) < 2:
        return False
    first, *rest = table.columns
    if any(column.kind != "numeric" for column in rest) or any(
        _RATING.fullmatch(c.name) for c in rest
    ):
        return False
    names = first.values[:5000]
    if len(np.unique(names)) == len(names) and (first.labelled or first.aside):
        return True
    return not first.labelled and sum(column.missing > 0 for column in rest) > max(len(rest) / 2, 1)


def _can_be_id(column: Column) -> bool:
    if column.labelled or column.kind == "date":
        return column.labelled
    head = column.values[:1000]
    return not (np.abs(head[np.isfinite(head)]) % 1 > 0).any()


def _named(columns: list[Column], pattern: re.Pattern[str], taken: str) -> str:
    names = [c.name for c in columns if c.name != taken and pattern.search(c.name)]
    return max(names, key=lambda name: bool(_ID.search(name)), default="")
