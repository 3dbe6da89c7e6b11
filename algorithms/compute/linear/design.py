"""Which of an encoder's columns a model weighs, and those columns as a matrix."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.compute.encoding import Encoder
from algorithms.compute.linear.design_matrix import DesignMatrix
from algorithms.compute.pacing import paced
from algorithms.compute.sparse_columns import cell_owners, sparse_matrix, with_cells
from algorithms.contract.steps import Steps, finish
from algorithms.core.record import Bools, Floats, Ints, Record
from algorithms.core.sparse import MANY_COLUMNS, Matrix
from algorithms.core.table import Column, Table

DAY = 86_400.0
MANY_LABELS = 32
"""A column with more indicators than this is held by its codes, in the sparse part."""


class Design(Record):
    """`kept` picks columns of the encoder, in ascending order. Weights have the bias first."""

    kind: ClassVar[str] = "design"
    encoder: Encoder
    kept: Ints

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not (np.diff(self.kept, prepend=-1, append=self.encoder.width) > 0).all():
            raise ValueError("columns")
        return self

    @staticmethod
    def whole(encoder: Encoder) -> Design:
        return Design(encoder=encoder, kept=np.arange(encoder.width))

    @staticmethod
    def choosing(encoder: Encoder, table: Table, labels: Callable[[Ints], Ints]) -> Design:
        """Every number, and the indicators that `labels` picks from a column's label counts."""
        kept = [np.empty(0, np.int64)]
        for column, span in _spans(encoder):
            if column.labelled:
                counts = np.bincount(table[column.name].codes + 1, minlength=len(span) + 1)[1:]
                kept.append(span.start + labels(counts))
            else:
                kept.append(np.array([span.start]))
        return Design(encoder=encoder.uncentred(), kept=np.concatenate(kept))

    def only(self, chosen: Bools) -> Design:
        return self.changed(kept=self.kept[chosen])

    @property
    def width(self) -> int:
        return len(self.kept)

    @property
    def names(self) -> list[str]:
        names = self.encoder.names
        return [names[place] for place in self.kept]

    @property
    def sources(self) -> list[Column]:
        """The table's column behind each input."""
        columns = [column for column, span in _spans(self.encoder) for _ in span]
        return [columns[place] for place in self.kept]

    @property
    def units(self) -> Floats:
        """What one unit of each input is in its column's values: dates count in days."""
        return np.array([DAY if column.kind == "date" else 1.0 for column in self.sources])

    @property
    def spread(self) -> Floats:
        """How many of its own units each input rises by when its scaled value rises by one."""
        return np.asarray(self.encoder.spread[self.kept] / self.units)

    @property
    def origin(self) -> Floats:
        """The scaled row, bias first, at which every input is 0 in its own units."""
        return np.append(1.0, -self.encoder.shift[self.kept] / self.encoder.spread[self.kept])

    def building(self, table: Table, sparse_columns: int | None = None) -> Steps[DesignMatrix]:
        """The table's rows. Columns of many labels go into the sparse part, and so do those of a
        large sparse block; or else only as many of the former as `sparse_columns` says."""
        encoder, spans = self.encoder, list(_spans(self.encoder))
        owners = np.repeat(np.arange(len(spans)), [len(span) for _, span in spans])
        widths = np.bincount(owners[self.kept], minlength=len(spans))
        coded = np.argsort(-widths, kind="stable")[:sparse_columns]
        coded = np.sort(coded[widths[coded] > MANY_LABELS])
        written = widths > 0
        stays_zero = [
            written[index]
            and table[column.name].block is not None
            and not encoder.shift[span.start]
            for index, (column, span) in enumerate(spans)
            if sparse_columns is None
        ]
        blocked = np.flatnonzero(stays_zero if sum(stays_zero) > MANY_COLUMNS else [])
        written[coded] = written[blocked] = False
        in_dense = written[owners[self.kept]]
        order = np.concatenate([[-1], np.flatnonzero(in_dense), np.flatnonzero(~in_dense)]) + 1

        picked = (np.cumsum(written[owners]) - 1)[self.kept[in_dense]]
        dense = yield from _dense_part(_narrowed(encoder, written, written[owners]), table, picked)
        if not len(coded) and not len(blocked):
            return DesignMatrix.of(dense)
        packed_place = np.full(encoder.width, -1)
        packed_place[self.kept[~in_dense]] = np.arange(len(picked) + 1, len(order))
        cells = np.empty((table.rows, len(coded)), np.int64)
        for place, index in enumerate(coded):
            column, span = spans[index]
            codes = table[column.name].codes
            codes[codes < 0] = encoder.fill[index]
            cells[:, place] = packed_place[span.start + codes]
        places, starts = cells[cells >= 0], np.append(0, np.cumsum((cells >= 0).sum(axis=1)))
        heights = 1 / encoder.spread[self.kept[~in_dense]]
        x = DesignMatrix(dense, starts, places, heights[places - len(picked) - 1], order)
        if not len(blocked):
            return x
        inputs = np.array([spans[index][1].start for index in blocked])
        listed = sparse_matrix([table[spans[index][0].name] for index in blocked], table.rows)
        whose = cell_owners(listed)
        values = np.where(np.isnan(listed.data), encoder.fill[blocked][whose], listed.data)
        scaled = with_cells(listed, values / encoder.spread[inputs][whose])
        return _with_block(x, scaled.tocsr(), packed_place[inputs])

    def matrix(self, table: Table) -> DesignMatrix:
        return finish(self.building(table))

    def raw(self, row: Table) -> Floats:
        """One row in its own units, with missing cells filled."""
        values = self.encoder.decode(self.encoder.encode(row))[0, self.kept] / self.units
        return np.where(np.abs(values) < 1e-12 * self.spread, 0.0, values)

    def per_unit(self, errors: Floats) -> Floats:
        """Errors of slopes, intercept first, with those of dates by the day. They may be empty."""
        return np.ravel(errors.reshape(-1, self.width + 1) * np.append(1.0, self.units))

    @np.errstate(over="ignore", invalid="ignore")
    def unscaled(self, weights: Floats) -> Floats:
        """Weights, intercept first along the last axis, for inputs in their own units."""
        intercept = weights @ self.origin
        return np.concatenate([intercept[..., None], weights[..., 1:] / self.spread], axis=-1)


def _spans(encoder: Encoder) -> Iterator[tuple[Column, range]]:
    """Each column with its places in the encoder's matrix."""
    start = 0
    for column in encoder.columns:
        stop = start + (len(column.labels) if column.labelled else 1)
        yield column, range(start, stop)
        start = stop


def _narrowed(encoder: Encoder, columns: Bools, places: Bools) -> Encoder:
    if columns.all():
        return encoder
    kept = [column for column, wanted in zip(encoder.columns, columns, strict=True) if wanted]
    return encoder.changed(
        schema_table=encoder.schema_table.with_columns(kept),
        fill=encoder.fill[columns],
        shift=encoder.shift[places],
        spread=encoder.spread[places],
    )


def _dense_part(encoder: Encoder, table: Table, picked: Ints) -> Steps[Floats]:
    room = encoder.room(table).reshape(-1)
    dense = room[: table.rows * len(picked)].reshape(table.rows, len(picked))

    def write(rows: slice) -> None:
        block = np.empty((rows.stop - rows.start, encoder.width), order="F")
        encoder.write(table, rows, block)
        dense[rows] = block if len(picked) == encoder.width else block[:, picked]

    yield from paced(write, pool.chunks(table.rows, min(4096, 2**21 // (encoder.width + 1) + 1)))
    return dense


def _with_block(x: DesignMatrix, by_row: Matrix, packed_places: Ints) -> DesignMatrix:
    """With more cells, whose columns go to these places in the packed weights."""
    columns = (packed_places - x.first_sparse)[by_row.indices]
    cells = type(by_row)((by_row.data, columns, by_row.indptr), x.sparse.shape)
    cells = cells + x.sparse if len(x.places) else cells
    places = cells.indices.astype(np.int64) + x.first_sparse
    return DesignMatrix(x.dense, cells.indptr.astype(np.int64), places, cells.data, x.order, False)
