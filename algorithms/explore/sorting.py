"""Rows in the order of one column, for display."""

from __future__ import annotations

import numpy as np

from algorithms.core.record import Ints
from algorithms.core.table import Column


def sorted_rows(column: Column, places: Ints, descending: bool) -> Ints:
    """Labels sort by their text unless they have an order of their own. Missing values go last."""
    keys = column.values[places]
    if column.labelled and not column.ordered:
        ranks = np.argsort(np.argsort(np.array(column.labels, np.dtypes.StringDType())))
        keys = np.append(ranks, np.nan)[column.codes[places]]
    return places[np.argsort(-keys if descending else keys, kind="stable")]
