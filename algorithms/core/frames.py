"""The door to pandas."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
_DATES = ("datetime64", "datetime", "date")
_EPOCH = np.datetime64(0, "us")


def from_frame(
    frame: pd.DataFrame, target: str | None = None, weights: ArrayLike | None = None
) -> Table:
    """Numbers and dates keep their kind, with infinities as missing. Anything else is nominal, in
    the order of a categorical's categories or of first appearance. The index is left behind."""
    names = [str(name) for name in frame.columns]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise Problem("Each column needs a name of its own. Repeated: {names}.", names=repeated)
    weighed = None if weights is None else np.array(weights, np.float64)
    if weighed is not None and not (
        weighed.shape == (len(frame),) and np.isfinite(weighed).all() and (weighed >= 0).all()
    ):
        raise Problem("Each row needs one weight, a number of at least 0.")
    columns = (column_from(n, cells) for n, (_, cells) in zip(names, frame.items(), strict=True))
    return Table.of(columns, None, weighed).with_target(target)


def to_frame(table: Table) -> pd.DataFrame:
    """Nominal columns become categoricals, and the row ids the index."""
    frame = pd.DataFrame({column.name: _cells(column) for column in table.columns})
    return frame.reindex(range(table.rows)).set_axis(pd.Index(table.ids, name="row"))


def column_from(name: str, cells: pd.Series[Any]) -> Column:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return _nominal(name, cells.cat.codes, cells.cat.categories, bool(cells.cat.ordered))
    holds = pd.api.types.infer_dtype(cells, skipna=True)
    if holds in _NUMBERS:
        values = np.array(cells.to_numpy(np.float64, na_value=np.nan), np.float64)
        values[np.isinf(values)] = np.nan
        return Column(name, values)
    if holds in _DATES:
        moments = pd.to_datetime(cells, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
        seconds = (moments - _EPOCH) / np.timedelta64(1, "s")
        return Column(name, seconds.astype(np.float64), "date")
    if holds in ("timedelta64", "timedelta"):
        return Column(name, np.array(pd.to_timedelta(cells).dt.total_seconds(), np.float64))
    try:
        return _nominal(name, *pd.factorize(cells), False)
    except TypeError:
        raise Problem("The cells of {name} hold lists or other containers.", name=name) from None


def moments_of(seconds: Floats) -> np.ndarray[Any, np.dtype[np.datetime64]]:
    """A date column's values to the microsecond. One outside the years 1 to 9999 is missing."""
    within = np.where((seconds >= -62135596800) & (seconds < 253402300800), seconds, np.nan)
    whole = np.floor(within)
    fractions = np.round((within - whole) * 1e6).astype("timedelta64[us]")
    return np.asarray(_EPOCH + whole.astype("timedelta64[s]") + fractions)


def _nominal(name: str, codes: ArrayLike, values: Any, ordered: bool) -> Column:
    places: dict[str, int] = {}  # 1 and "1" are different values with the same label
    texts = (str(v).removesuffix(".0") if isinstance(v, float) else str(v) for v in values.tolist())
    lookup = np.array([*(places.setdefault(text, len(places)) for text in texts), np.nan])
    return Column(name, lookup[np.asarray(codes)], "nominal", tuple(places), ordered)


def _cells(column: Column) -> Any:
    if column.kind == "date":
        return moments_of(column.values)
    if not column.labelled:
        return column.values
    categories = pd.Categorical.from_codes(column.codes, pd.Index(column.labels), column.ordered)
    return categories if column.kind == "nominal" else pd.Series(categories).astype("str")
