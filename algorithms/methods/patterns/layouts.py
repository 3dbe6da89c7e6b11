"""How a table holds its baskets. This is judged from names, kinds and the first rows."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import ClassVar, Literal, TypeAlias

import numpy as np
import pandas as pd

from algorithms.core.meanings import names_a_subject, names_an_identifier
from algorithms.core.record import Record
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem

Reading: TypeAlias = Literal["auto", "labels", "presence", "log"]

_HEAD = 2000
_SPARSE = 0.4
_TRUTHS = {"1": "0", "1.0": "0.0", "true": "false", "t": "f"}
_ANSWERS = {"yes": "no", "y": "n", "o": "x", "예": "아니오", "네": "아니요", "있음": "없음"}
_CODE = r"[ _.-]?(id|no\.?|num|number|code|key|번호|코드)"
_ORDER = re.compile(
    r"(?i)(order|invoice|transaction|trans|txn|basket|cart|receipt|bill|ticket|session|visit|"
    rf"주문|거래|영수증|장바구니|전표|구매)({_CODE})?|tid"
)
_ITEM = r"(item|product|article|goods|sku|stock|상품|품목|제품|항목|물품|메뉴)"
_ITEM_NAME = re.compile(
    rf"(?i){_ITEM}s?([ _.-]?(name|title|desc|description|명|이름))?|description"
)
_ITEM_CODE = re.compile(rf"(?i){_ITEM}{_CODE}")
_SLOT = re.compile(rf"(?i){_ITEM}[ _.-]?\d+")


class Layout(Record):
    """Each label of `columns` is an item, such as outlook=sunny. A column among `flags` is one
    item itself, held where it says yes or 1. Labels that are `pooled` are items whatever their
    column, and with a `separator` each lists several. With an `order`, the rows that share its
    value are one basket."""

    kind: ClassVar[str] = "basket-layout"
    columns: tuple[str, ...]
    flags: tuple[str, ...] = ()
    pooled: bool = False
    separator: str = ""
    order: str = ""

    @property
    def used(self) -> tuple[str, ...]:
        return (self.order, *self.columns) if self.order else self.columns

    @property
    def of_baskets(self) -> bool:
        return self.pooled or 2 * len(self.flags) > len(self.columns)


def layout_of(table: Table, reading: Reading, order: str, item: str) -> Layout:
    """`order` and `item` name a log's columns, and may be empty."""
    if reading == "log" or order or item:
        if log := _log(table, order, item, sure=True):
            return log
        raise Problem("Choose the order column and the item column, in the advanced settings.")
    if reading == "auto" and (pooled := _lists(table) or _log(table, "", "", sure=False)):
        return pooled
    columns = [
        column
        for column in table.columns
        if not column.aside
        and (column.kind == "nominal" or (column.kind == "numeric" and _may_hold_items(column)))
    ]
    flags = [column for column in columns if present_value(column) is not None]
    if reading == "labels" or (reading == "auto" and not _mark_presence(flags, len(columns))):
        flags = [column for column in flags if column.labels == ("yes",)]
    return Layout(columns=_names(columns), flags=_names(flags))


def present_value(column: Column) -> float | None:
    """The value that means yes, in a column of yes and no or of 1 and 0."""
    if not column.labelled:
        head = column.values[:_HEAD]
        binary = set(column.span) <= {0, 1} and not ((head > 0) & (head < 1)).any()
        return 1.0 if binary else None
    words = [label.lower() for label in column.labels[:3]]
    for yes, no in (_TRUTHS | _ANSWERS).items():
        if set(words) == {yes, no} or (set(words) in ({yes}, {no}) and yes != "t"):
            return float(words.index(yes)) if yes in words else -1.0
    return None


def _may_hold_items(column: Column) -> bool:
    return column.varies or column.span[0] in (0, 1)


def _names(columns: Sequence[Column]) -> tuple[str, ...]:
    return tuple(column.name for column in columns)


def _mark_presence(flags: Sequence[Column], columns: int) -> bool:
    """A no in a survey is an answer, but among a shop's goods it only means not bought."""
    if 2 * len(flags) <= columns:
        return False
    answers = [
        c for c in flags if len(c.labels) == 2 and _ANSWERS.keys() & map(str.lower, c.labels)
    ]
    shares = [np.mean(column.values[:_HEAD] == present_value(column)) for column in answers]
    return not answers or bool(np.mean(shares) <= _SPARSE)


def _lists(table: Table) -> Layout | None:
    """Items under Item 1, Item 2 and so on, or all of a basket's in one cell."""
    worded = [c for c in table.columns if c.kind == "text" or (c.labelled and not c.aside)]
    slots = [c for c in worded if _SLOT.fullmatch(c.name) and c.labels]
    if len(slots) > 1 and _share_items(slots):
        return Layout(columns=_names(slots), pooled=True)
    usable = table.with_target(None).inputs
    for column in worded:
        if _ITEM_NAME.fullmatch(column.name) or all(other is column for other in usable):
            labels = column.labels[:_HEAD]
            for sign in ",;|":
                parts = [part.strip() for label in labels for part in label.split(sign)]
                listing = 2 * sum(sign in label for label in labels) > len(labels)
                if listing and len(parts) > 1.5 * len(set(parts)):
                    return Layout(columns=(column.name,), pooled=True, separator=sign)
    return None


def _share_items(slots: Sequence[Column]) -> bool:
    """A basket names an item once, whereas a questionnaire's items often get the same answer."""
    cells = np.array([np.array([*c.labels, ""], object)[c.codes[:_HEAD]] for c in slots[:2]])
    repeated = (cells[0] == cells[1]) & (cells[0] != "")
    return bool(set(slots[0].labels) & set(slots[1].labels)) and bool(repeated.mean() < 0.1)


def _log(table: Table, order: str, item: str, sure: bool) -> Layout | None:
    if not table.rows:
        return None
    free = [c for c in table.columns if not c.aside or c.identifies or c.kind == "text"]
    keys = [c for c in free if c.name != item and _order_rank(c) and _repeats(c)]
    key = table[order] if order else max(keys, key=_order_rank, default=None)
    if key is None and len(free) == 2:
        key = next((c for c in free if c.name != item and _repeats(c)), None)
    if key is None:
        return None
    others = [column for column in free if column is not key and column.kind != "date"]
    named = [c for c in others if _ITEM_NAME.fullmatch(c.name) or _ITEM_CODE.fullmatch(c.name)]
    named.sort(key=lambda column: (not column.labelled, not _ITEM_NAME.fullmatch(column.name)))
    worded = [column for column in others if column.labelled]
    candidates = [table[item]] if item else named or (worded if len(worded) == 1 else [])
    if not candidates or candidates[0] is key:
        return None
    evident = named and _order_rank(key) > 1
    if sure or evident or _seldom_twice(key, candidates[0]):
        return Layout(columns=(candidates[0].name,), pooled=True, order=key.name)
    return None


def _order_rank(column: Column) -> int:
    """An order is a better basket than a customer, and either is better than some other id."""
    name = column.name
    if _ITEM_CODE.fullmatch(name) or _ITEM_NAME.fullmatch(name):
        return 0
    if _ORDER.fullmatch(name):
        return 3
    return 2 if names_a_subject(name) else int(bool(column.identifies) or names_an_identifier(name))


def _repeats(column: Column) -> bool:
    """Whether it has several values, some in more than one row. A long log may be shuffled."""
    values = column.values[: 25 * _HEAD]
    values = values[~np.isnan(values)]
    return 2 < len(pd.unique(values)) < 0.99 * len(values) and bool(
        (values == values.round()).all()
    )


def _seldom_twice(key: Column, item: Column) -> bool:
    pairs = pd.DataFrame({"key": key.values[:_HEAD], "item": item.values[:_HEAD]})
    return bool(pairs.duplicated().mean() <= 0.25)
