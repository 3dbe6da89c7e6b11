"""Thresholds and counts as trees and rules print them, which is as WEKA does."""

from __future__ import annotations

import math
from decimal import ROUND_HALF_UP, Decimal

from algorithms.core.table import Column


def cut_words(column: Column, cut: float) -> str:
    """Six decimals, as WEKA prints, but never so few that a small threshold reads as 0."""
    if column.kind == "date":
        return column.show(float(math.floor(cut)) if math.isfinite(cut) else cut)
    if cut and not 1e-4 <= abs(cut) < 1e15:
        return f"{cut:.6g}"
    return f"{cut + 0.0:.6f}".rstrip("0").rstrip(".") + _value_labels(column, cut)


def _value_labels(column: Column, cut: float) -> str:
    """For a survey's item, the label of the code at the cut, or of those on either side."""
    codes = sorted(column.value_labels)
    below = [label for code, label in codes if code <= cut][-1:]
    above = [label for code, label in codes if code >= cut][:1]
    return f" ({' | '.join(dict.fromkeys(below + above))})" if below and above else ""


def short(column: Column | None, value: float, decimals: int) -> str:
    """Rounded half up to a few decimals, as WEKA prints REP and model trees. A value of a column
    keeps more where it would read as 0, and a date stays a date."""
    hidden = not 0.5 * 10.0**-decimals <= abs(value) < 1e15
    if column is not None and (column.kind == "date" or hidden):
        return cut_words(column, float(value))
    if not abs(value) < 1e15:
        return f"{value:.6g}"
    rounded = Decimal(float(value)).quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP)
    return f"{rounded:f}".rstrip("0").rstrip(".")


def leaf_counts(weight: float, errors: float) -> str:
    """(rows/errors) to two decimals, without the errors if there are none."""
    shown = (weight, errors) if errors > 1e-6 else (weight,)
    return "(" + "/".join(repr(math.floor(100 * count + 0.5) / 100) for count in shown) + ")"
