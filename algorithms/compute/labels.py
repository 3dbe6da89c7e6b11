"""Labels are found by name, never by code: another file may number them differently."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from algorithms.core.record import Floats
from algorithms.core.table import Column


def label_code(column: Column, label: str) -> tuple[Column, int]:
    """The column, with the label added if it is new, and the label's code."""
    if label in column.labels:
        return column, column.labels.index(label)
    return column.changed(labels=(*column.labels, label)), len(column.labels)


def by_label(column: Column, lookup: Floats) -> Floats:
    """For each row, the entry of `lookup` for its label; NaN where the label is missing."""
    return np.append(lookup, np.nan)[column.codes]


def relabelled(column: Column, labels: tuple[str, ...], otherwise: float = np.nan) -> Column:
    """The same cells under another list of labels. One not in the list gets code `otherwise`."""
    if labels == column.labels:
        return column
    codes: Mapping[str, float] = {label: code for code, label in enumerate(labels)}
    lookup = np.array([codes.get(label, otherwise) for label in column.labels], dtype=np.float64)
    return column.changed(values=by_label(column, lookup), labels=labels)
