"""A column read as another kind. One reading fits the whole column, and it is remembered, so that
a new file is read the same way."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from algorithms.compute.labels import by_label
from algorithms.compute.pool import chunks
from algorithms.core.record import Floats
from algorithms.core.table import Column
from algorithms.core.text import N_

Reading: TypeAlias = Literal[
    "same", "point", "comma", "places", "year-first", "day-first", "month-first",
    "digits", "years", "serial", "seconds", "codes",
]  # fmt: skip

READINGS: dict[Reading, str] = {
    "comma": N_("In {name}, a comma is read as the decimal mark."),
    "places": N_("No label of {name} is a number, so its labels are numbered in order from 0."),
    "day-first": N_("The dates in {name} are read as day, month, year."),
    "month-first": N_("The dates in {name} are read as month, day, year."),
    "digits": N_("The numbers in {name} are read as year, month and day, as in 20240131."),
    "years": N_("The numbers in {name} are read as years."),
    "serial": N_("The numbers in {name} are read as a spreadsheet's day numbers."),
    "seconds": N_("{name} counts seconds since 1970."),
}

_DAY = 86_400.0
_SERIAL_1970 = 25_569.0
_JUDGED = 2000
_UNITS = re.compile(r"^[$€£¥₩]\s*|\s*[%$€£¥₩원]$")
_GROUPED = {
    "point": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    "comma": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_DATE = re.compile(r"(\d{1,4})\s*[-./년]\s*(\d{1,2})\s*[-./월]\s*(\d{1,4})[.일]?(.*)")


def best_reading(column: Column, to: Literal["numeric", "date"]) -> Reading:
    if column.kind == to:
        return "same"
    if to == "numeric" and column.labelled and _all_coded(column):
        return "codes"
    if column.labelled:
        labels = column.labels[:: len(column.labels) // _JUDGED + 1]
        readings: tuple[Reading, ...] = ("year-first", "day-first", "month-first")
        if to == "numeric":
            readings = ("point", "comma")
        read = [np.count_nonzero(~np.isnan(parsed(labels, reading))) for reading in readings]
        return "places" if to == "numeric" and not any(read) else readings[int(np.argmax(read))]
    low, high = column.span
    if to == "date" and 10_000_101 <= low <= high <= 29_991_231:
        return "digits"
    if to == "date" and 1000 <= low <= high <= 2999:
        return "years"
    return "serial" if to == "date" and 0 < low <= high < 100_000 else "seconds"


def _all_coded(column: Column) -> bool:
    """Whether each label has a survey's code."""
    return bool(column.labels) and set(column.labels) <= {text for _, text in column.value_labels}


def read_as(column: Column, reading: Reading) -> Floats:
    """Numbers, or seconds since 1970; NaN where a cell cannot be read."""
    if reading in ("digits", "years"):
        column = as_labels(column)
        return by_label(column, parsed(column.labels, "year-first"))
    if reading == "codes":
        codes = {label: code for code, label in column.value_labels}
        return by_label(column, np.array([codes.get(label, np.nan) for label in column.labels]))
    if reading == "places":
        return column.values
    if column.labelled:
        return by_label(column, parsed(column.labels, reading))
    if reading == "serial":
        return (np.where(np.abs(column.values) < 3e6, column.values, np.nan) - _SERIAL_1970) * _DAY
    return column.values


def as_labels(column: Column) -> Column:
    """Each distinct number or date as a label, in ascending order."""
    if column.labelled:
        return column
    distinct = np.unique(column.values[~np.isnan(column.values)]) + 0.0
    codes = np.where(np.isnan(column.values), np.nan, np.searchsorted(distinct, column.values))
    labels = tuple(column.label_of(value) for value in distinct.tolist())
    return column.changed(
        values=codes, kind="nominal", labels=labels, value_labels=column.value_labels
    )


def parsed(labels: Sequence[str], reading: Reading) -> Floats:
    """Each label as a number or a date. Short pieces let the window's thread in between."""
    parse = _numbers if reading in ("point", "comma") else _dates
    pieces = [parse(labels[piece], reading) for piece in chunks(len(labels), 5000)]
    return np.concatenate([np.empty(0), *pieces])


def _numbers(labels: Sequence[str], reading: Reading) -> Floats:
    thousands, decimal = ",." if reading == "point" else ".,"

    def number(label: str) -> float:
        label = _UNITS.sub("", label.strip().replace("−", "-"))
        if _GROUPED[reading].fullmatch(label):
            label = label.replace(thousands, "")
        try:
            return (
                np.nan if thousands in label or "_" in label else float(label.replace(decimal, "."))
            )
        except ValueError:
            return np.nan

    numbers = np.array([number(label) for label in labels])
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _dates(labels: Sequence[str], reading: Reading) -> Floats:
    def standard(label: str) -> str:
        found = _DATE.fullmatch(label.strip())
        if found is None:
            return label.strip() if reading == "year-first" and label.strip()[:1].isdigit() else ""
        first, second, third, rest = found.groups()
        year, month, day = {
            "year-first": (first, second, third),
            "day-first": (third, second, first),
        }.get(reading, (third, first, second))
        return f"{year}-{month:0>2}-{day:0>2}{rest}" if len(year) == 4 else ""

    texts = pd.Series([standard(label) for label in labels], dtype=object)
    dates = pd.to_datetime(texts, errors="coerce", format="ISO8601", utc=True)
    moments = dates.dt.tz_localize(None).to_numpy("datetime64[us]")
    return np.where(np.isnat(moments), np.nan, moments.astype(np.int64) / 1e6)
