"""The correlation matrix that factor analysis and collinearity diagnostics start from."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal, Self, TypeAlias

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.compute.distances import weighted_rows
from algorithms.compute.encoding import Encoder
from algorithms.compute.pacing import detached
from algorithms.contract.methods import Objection
from algorithms.contract.steps import Step, Steps, aside
from algorithms.core.record import Bools, Floats, Record, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Remark, Text
from algorithms.report.blocks import Grid

Missing: TypeAlias = Literal["automatic", "listwise", "mean"]

MAX_COLUMNS = 1000
_ZERO = 1e-13  # an eigenvalue this small beside the largest is rounding
_INVOLVED = 1e-9
_SHOWN = 100


def missing_setting() -> Missing:
    return setting(
        "automatic",
        N_("Missing cells"),
        advanced=True,
        choices={
            "automatic": N_("Automatic"),
            "listwise": N_("Leave the row out"),
            "mean": N_("Use the mean"),
        },
        help=N_("Automatic leaves incomplete rows out, unless too few rows would remain."),
    )


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Eigenvalues from the largest down, with an eigenvector in each column of `vectors`."""

    values: Floats
    vectors: Floats

    @staticmethod
    def of(matrix: Floats) -> Spectrum:
        values, vectors = np.linalg.eigh(matrix)
        return Spectrum(values[::-1], vectors[:, ::-1])

    @property
    def real(self) -> Bools:
        return self.values > _ZERO * float(self.values[0])

    @property
    def dependent(self) -> Bools:
        """The columns that are an exact weighted sum of others."""
        involved: Bools = (self.vectors[:, ~self.real] ** 2).sum(axis=1) > _INVOLVED
        return involved

    @cached_property
    def inverse(self) -> Floats:
        """The pseudo-inverse, if there is no true one."""
        vectors = self.vectors[:, self.real]
        return (vectors / self.values[self.real]) @ vectors.T


class Correlations(Record):
    """`count` is the number of rows used, or their total weight."""

    kind: ClassVar[str] = "correlations"
    encoder: Encoder
    matrix: Floats
    count: float

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.matrix.shape != (self.encoder.width,) * 2 or not np.isfinite(self.matrix).all():
            raise ValueError("matrix")
        return self

    @staticmethod
    def fit(
        table: Table, missing: Missing, without: Collection[str] = ()
    ) -> Steps[tuple[Correlations, list[Text]]]:
        offered = [column.name for column in measurable(table, without)]
        notices = _kind_notices(table, offered, without)
        rows = weighted_rows(as_numbers(table, offered))
        varies = yield from aside(pool.stepping(lambda column: column.varies, rows.columns))
        complete = np.ones(rows.rows, np.bool_)
        for column, useful in zip(rows.columns, varies, strict=True):
            if useful and column.missing:
                complete &= ~np.isnan(column.values)
        left = np.count_nonzero(complete)
        enough = left > max(sum(varies), rows.rows / 4)
        if left < rows.rows and (missing == "listwise" or (missing == "automatic" and enough)):
            notice = Text("Left out for a missing cell: {count:row|rows}.", count=rows.rows - left)
            notices.append(notice)
            rows = rows.take(complete)
        yield Step()
        encoder = yield from aside(Encoder.fitting(rows, "standard"))
        if encoder.width < 2:
            raise Problem("At least two numeric columns must vary over the rows that are used.")
        shares = rows.weights / rows.weights.sum()
        matrix = np.zeros((encoder.width, encoder.width))
        for part in pool.chunks(rows.rows, max(2**19 // encoder.width, 1)):
            block = encoder.encode(rows.take(part)) * np.sqrt(shares[part, None])
            matrix += block.T @ block
            yield Step(part.stop / rows.rows)
        # A filled cell adds nothing to its column's variance, which leaves that short of 1.
        lengths = np.sqrt(np.diag(matrix))
        matrix = np.clip(matrix / np.outer(lengths, lengths), -1.0, 1.0)
        # Weights count repeated rows, unless they are too small to mean that.
        count = max(float(rows.weights.sum()), rows.rows)
        encoder = encoder.changed(spread=encoder.spread * lengths)
        correlations = Correlations(encoder=encoder, matrix=matrix, count=count)
        yield from detached(lambda: correlations.spectrum.inverse)  # both are kept for later
        return correlations, [*notices, *encoder.notices]

    @property
    def names(self) -> tuple[str, ...]:
        return self.encoder.schema_table.names

    @property
    def spectrum(self) -> Spectrum:
        return self._spectrum

    def named(self, which: Bools) -> list[str]:
        return [self.names[place] for place in np.flatnonzero(which)]

    def dependence(self) -> Text | None:
        """What makes the matrix singular, if it is."""
        if self.spectrum.real.all():
            return None
        if self.count <= len(self.names):
            return Text(
                "The correlation matrix is singular: {rows} rows are too few for {columns} "
                "columns.",
                rows=self.count,
                columns=len(self.names),
            )
        return Text(
            "The correlation matrix is singular, because these columns depend exactly on each "
            "other: {names}.",
            names=self.named(self.spectrum.dependent),
        )

    def grid(self) -> Grid:
        return heat_map(Text("Correlations"), self.names, self.matrix)

    @cached_property
    def _spectrum(self) -> Spectrum:
        return Spectrum.of(self.matrix)


def heat_map(title: Text, names: Sequence[str], matrix: Floats) -> Grid:
    shown, caption = matrix[:_SHOWN, :_SHOWN], None
    if len(names) > _SHOWN:
        caption = Text("The first {count} columns are shown.", count=_SHOWN)
    cells = np.round(shown, 2)
    return Grid(title, names[:_SHOWN], cells, names[:_SHOWN], 2, shade=shown, caption=caption)


def measurable(table: Table, without: Collection[str] = ()) -> list[Column]:
    """Numbers, and ordered labels such as the answers of a questionnaire."""
    return [c for c in table.inputs if (not c.labelled or c.ordered) and c.name not in without]


def as_numbers(table: Table, names: Sequence[str]) -> Table:
    """Only these columns, with an ordered label as its rank from 1."""
    columns = [table[name] for name in names]
    return Table(
        tuple(Column(c.name, c.values + 1) if c.labelled else c for c in columns),
        table.weights,
        table.ids,
    )


def column_objections(table: Table, without: Collection[str] = ()) -> tuple[Objection, ...]:
    count = len(measurable(table, without))
    if not table.rows:
        reason = Text("The table has no rows.")
    elif count < 2:
        reason = Text("At least two numeric or ordered columns are needed.")
    elif count > MAX_COLUMNS:
        reason = Text(
            "{count} columns pass the limit of {limit}. Select the best columns, or a sample of "
            "them, first.",
            count=count,
            limit=MAX_COLUMNS,
        )
    else:
        return ()
    return (Objection(reason),)


def _kind_notices(table: Table, offered: list[str], without: Collection[str]) -> list[Text]:
    notices = []
    labelled = [c for c in table.inputs if c.labelled and c.name not in without]
    if names := [column.name for column in labelled if column.name not in offered]:
        notices.append(
            Text("Set aside as nominal; one-hot encode them to take part: {names}.", names=names)
        )
    if names := [column.name for column in labelled if column.name in offered]:
        notices.append(
            Remark("Ordered labels count as 1, 2, 3 and so on in: {names}.", names=names)
        )
    return notices
