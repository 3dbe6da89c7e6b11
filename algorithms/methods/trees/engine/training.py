"""The training rows as kernels see them. Columns are read where they lie, never copied."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from algorithms.compute.machine.cells import addresses
from algorithms.compute.weights import counting_weights
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, Text

Places: TypeAlias = NDArray[np.int32]

EPSILON = 1e-6
MAX_CLASSES = 10_000

# In a kernel, a constant passed through this does not compile its own copy of the callee.
as_int: Callable[[Any], int] = np.int64  # type: ignore[assignment]


class Data(NamedTuple):
    """`target` holds class codes, or numbers when `classes` is 0. `rises[n]` is how much
    x·log₂x rises from n to n + 1.
    """

    addresses: Ints
    target: Floats
    classes: int
    rises: Floats


@dataclass(frozen=True, eq=False)
class Training:
    """`table` keeps alive the columns that `data` points at. A numeric target is divided by
    `scale`, which is 1 unless its squares would leave the range of a float."""

    table: Table
    columns: tuple[Column, ...]
    weights: Floats
    data: Data
    scale: float
    notices: tuple[Text, ...]

    @staticmethod
    def of(table: Table, names: Sequence[str] | None = None) -> Training:
        """The rows that have a target, with the named columns or all inputs."""
        notices = []
        table = table.labelled_rows()
        if endless := int(np.isinf(table.y.values).sum()):
            table = table.take(np.isfinite(table.y.values))
            notices.append(Text("Rows left out for an infinite target: {count}.", count=endless))
        if not table.rows:
            raise Problem("No row has both a target and a weight above zero.")
        weights, scaled = counting_weights(table)
        classes = len(table.y.labels) if table.y.labelled else 0
        if classes > MAX_CLASSES:
            raise Problem(too_many_classes(table))
        if table.y.labelled and not 0 <= table.y.span[0] <= table.y.span[1] < classes:
            raise Problem("The target holds a code that has no label.")
        largest = float(np.abs(table.y.values).max())
        scale = 1.0 if largest == 0 or 1e-100 < largest < 1e100 else largest
        columns = table.inputs if names is None else tuple(table[name] for name in names)
        counts = np.arange(table.rows + 2.0)
        data = Data(
            addresses(columns, table.rows),
            table.y.values / scale,
            classes,
            np.diff(counts * np.log2(np.maximum(counts, 1.0))),
        )
        return Training(table, columns, weights, data, scale, (*notices, *scaled))

    @property
    def rows(self) -> Places:
        """The rows that take part: a bootstrap sample or a fold gives the others no weight."""
        return np.flatnonzero(self.weights > 0).astype(np.int32)

    def weighted(self, weights: Floats) -> Training:
        """The same rows with other weights, one for each row of `table`."""
        return replace(self, weights=weights)

    def schema(self) -> Table:
        return self.table.with_columns([*self.columns, self.table.y]).schema()


def too_many_classes(table: Table) -> Text:
    return Text(
        "{target} has {count} classes, and a tree takes at most {limit}. "
        "Merge rare labels or choose another target.",
        target=table.target,
        count=len(table.y.labels),
        limit=MAX_CLASSES,
    )
