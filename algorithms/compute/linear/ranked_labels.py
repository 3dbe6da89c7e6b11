"""Labels ordered by their mean target and cut at every rank, as M5 reads them (Quinlan 1992)."""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from algorithms.compute.labels import by_label
from algorithms.compute.sorting import ascending
from algorithms.core.record import Ints, Record
from algorithms.core.table import Column, Table


class RankedLabels(Record):
    """`orders` gives each nominal input's label codes, from the lowest mean target up."""

    kind: ClassVar[str] = "ranked-labels"
    orders: dict[str, Ints]

    @staticmethod
    def fit(table: Table) -> RankedLabels:
        """Every row needs a numeric target. A label with no rows takes the mean of the others."""
        orders = {}
        for column in table.inputs:
            if column.labelled:
                codes, size = column.codes + 1, len(column.labels) + 1
                masses = np.bincount(codes, table.weights, size)[1:]
                sums = np.bincount(codes, table.weights * table.y.values, size)[1:]
                means = np.full(len(masses), sums.sum() / (masses.sum() or 1.0))
                orders[column.name] = ascending(np.divide(sums, masses, means, where=masses > 0))
        return RankedLabels(orders=orders)

    def sources(self, table: Table) -> dict[str, str]:
        """For each column that `apply` makes, the nominal column that it comes from."""
        made = [name for name in self.apply(table.schema()).names if name not in table]
        owners = [name for name in table.names for _ in self.orders.get(name, ())[1:]]
        return dict(zip(made, owners, strict=True))

    def apply(self, table: Table) -> Table:
        """Each nominal input becomes, in its place, a 0/1 column for every rank but the lowest,
        named like `size=medium,large`. A missing label is missing in all of them."""
        columns, taken = [], set(table.names)
        for column in table.columns:
            if column.name not in self.orders:
                columns.append(column)
                continue
            order = self.orders[column.name]
            ranks = by_label(column, np.argsort(order).astype(np.float64))
            for rank in range(1, len(order)):
                name = f"{column.name}={','.join(column.labels[code] for code in order[rank:])}"
                while name in taken:
                    name += "′"
                taken.add(name)
                columns.append(Column(name, np.clip(ranks - (rank - 1), 0.0, 1.0)))
        return table.with_columns(columns)
