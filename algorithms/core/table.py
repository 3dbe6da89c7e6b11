"""The table: read-only float64 columns, with row weights, row ids and a target."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, ClassVar, Literal, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike
from pydantic_core import core_schema

from algorithms.core.meanings import default_positive
from algorithms.core.record import Bools, Floats, Ints, Record
from algorithms.core.sparse import SparseBlock
from algorithms.core.spelling import Spelling
from algorithms.core.text import Problem

Kind: TypeAlias = Literal["numeric", "nominal", "date", "text"]
Identifies: TypeAlias = Literal["name", "id"]
Rows: TypeAlias = Ints | Bools | slice

_EPOCH = datetime(1970, 1, 1)


class _Opaque:
    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> core_schema.CoreSchema:
        return core_schema.is_instance_schema(cls)


def _read_only(values: ArrayLike, dtype: type) -> Any:
    array: Any = np.ascontiguousarray(values, dtype=dtype)
    if array.flags.writeable:
        array = array.view()
        array.flags.writeable = False
    return array


class Units(Record):
    """What a fair test deals into folds: whole subjects, sets of copies, or moments in time.

    `of_id[id]` numbers the unit of the row with that id. Rows of one unit stay together, and
    `in_order` units are tested only by a model of lower ones. `column` is the identifier or the
    date; it is empty for copies, and for rows that run in time as they stand.
    """

    kind: ClassVar[str] = "units"
    of_id: Ints
    in_order: bool = False
    column: str = ""


class Lineage(Record):
    """The source columns that a column descends from: through its own row or later ones (`now`),
    through strictly `earlier` rows alone, or as `keys` that only arranged the rows.

    An `untraced` column was worked out from all rows at once, in a way that a fold cannot repeat.
    One that `follows_time` reads earlier rows: by the column `ordered_by`, or as they stand.
    Where a join or an unpivot put one cell in several rows, `copies` says which rows share it.
    """

    kind: ClassVar[str] = "lineage"
    now: tuple[str, ...] = ()
    earlier: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    untraced: bool = False
    follows_time: bool = False
    ordered_by: str = ""
    copies: Units | None = None


class _FromBlock:
    """The values of a column that has none of its own: made each time, and not kept."""

    def __get__(self, column: Any, owner: type) -> Floats:
        if column is None:
            raise AttributeError("values")  # so that the field has no default
        return cast(Floats, column.block.column(column.place))


_VALUES: Any = _FromBlock()
_OF_THE_CELLS = ("values", "block", "place", "missing", "span")


@dataclass(frozen=True, eq=False)
class Column(_Opaque):
    """NaN is missing. Nominal and text columns hold codes into `labels`; a date is seconds since
    1970. A column set `aside` is shown and exported but not learned from. One with no `lineage` is
    a source. `positive` is the label that a target's rates and odds speak of.

    The rest comes from the file. A column that `identifies` holds the names of the rows, or ids,
    which may repeat. `description` is a survey's variable label. `value_labels` pair a survey's
    codes with their labels, whichever of the two the column holds.

    A sparse column lies at `place` in a `block`. Its `values` are made anew for each reader, so
    read them once, and do not hold those of many columns at a time."""

    name: str
    values: Floats = _VALUES
    kind: Kind = "numeric"
    labels: tuple[str, ...] = ()
    ordered: bool = False
    aside: bool = False
    lineage: Lineage | None = None
    positive: str | None = None
    identifies: Identifies | None = None
    description: str = ""
    value_labels: tuple[tuple[float, str], ...] = ()
    spelling: Spelling | None = None
    block: SparseBlock | None = field(default=None, init=False, repr=False)
    place: int = field(default=0, init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", _read_only(self.values, np.float64))

    @staticmethod
    def sparse(names: Iterable[str], block: SparseBlock) -> list[Column]:
        """A numeric column for each of the block's."""
        return [_column({"name": name, "block": block, "place": n}) for n, name in enumerate(names)]

    def in_block(self, block: SparseBlock, place: int) -> Column:
        """The same column with other cells, which are sparse."""
        return _column(self._heading() | {"block": block, "place": place})

    def _heading(self) -> dict[str, Any]:
        fields = self.__dict__.copy()
        for name in _OF_THE_CELLS:
            fields.pop(name, None)
        return fields

    @property
    def rows(self) -> int:
        return len(self.values) if self.block is None else self.block.rows

    @property
    def labelled(self) -> bool:
        return self.kind in ("nominal", "text")

    @property
    def codes(self) -> Ints:
        """The label of each row as an index, or -1 where it is missing."""
        return np.fmax(self.values, -1.0).astype(np.int64)

    @cached_property
    def missing(self) -> int:
        if self.block is not None:
            return int(self.block.missing[self.place])
        return int(np.count_nonzero(np.isnan(self.values)))

    @cached_property
    def span(self) -> tuple[float, float]:
        """The least and greatest known value; NaN if there is none."""
        if self.block is not None:
            low, high = self.block.spans
            return float(low[self.place]), float(high[self.place])
        if self.missing == len(self.values):
            return np.nan, np.nan
        return float(np.fmin.reduce(self.values)), float(np.fmax.reduce(self.values))

    @property
    def varies(self) -> bool:
        return self.span[0] < self.span[1]

    def changed(self, **changes: Any) -> Column:
        """New values lose the value labels, and a new kind loses the spelling."""
        if self.block is not None and changes.keys() <= {"name", "aside", "lineage"}:
            return _column(self.__dict__ | changes)
        if "values" in changes:
            changes.setdefault("value_labels", ())
        if changes.get("kind", self.kind) != self.kind:
            changes.setdefault("spelling", None)
        return replace(self, **changes)

    def label_of(self, value: float) -> str:
        """As `show`, but a survey's code gives its label."""
        labels = dict(self.value_labels) if self.kind == "numeric" else {}
        return labels.get(value) or self.show(value)

    def show(self, value: float) -> str:
        """A cell as text, with every digit it has."""
        if np.isnan(value):
            return "?"
        if self.labelled:
            return self.labels[int(value)]
        if self.kind == "date" and -6.2e10 < value < 2.5e11:
            return (_EPOCH + timedelta(seconds=value)).isoformat(" ").removesuffix(" 00:00:00")
        return repr(float(value)).removesuffix(".0")


def _column(fields: dict[str, Any]) -> Column:
    """From fields that need no check; the others keep their defaults. Tables of thousands of
    columns are taken apart so often that `replace` would be most of the work."""
    column = object.__new__(Column)
    object.__setattr__(column, "__dict__", fields)
    return column


@dataclass(frozen=True, eq=False)
class Table(_Opaque):
    """`ids` number the rows from 1 as they stood in the file, and follow them everywhere. With
    `units`, any validation inside a method must split as `pipeline.folds` does."""

    columns: tuple[Column, ...]
    weights: Floats
    ids: Ints
    target: str | None = None
    units: Units | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "weights", _read_only(self.weights, np.float64))
        object.__setattr__(self, "ids", _read_only(self.ids, np.int64))

    @staticmethod
    def of(
        columns: Iterable[Column], target: str | None = None, weights: Floats | None = None
    ) -> Table:
        kept = tuple(columns)
        rows = kept[0].rows if kept else 0
        return Table(
            kept, np.ones(rows) if weights is None else weights, np.arange(1, rows + 1), target
        )

    @property
    def rows(self) -> int:
        return len(self.ids)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._by_name)

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Column:
        if name not in self._by_name:
            raise Problem("There is no column {name}. Columns: {all}.", name=name, all=self.names)
        return self._by_name[name]

    @cached_property
    def inputs(self) -> tuple[Column, ...]:
        """The columns to learn from: not the target, not text, not set aside."""
        return tuple(
            column
            for column in self.columns
            if column.name != self.target and column.kind != "text" and not column.aside
        )

    @property
    def row_names(self) -> Column | None:
        """The column whose labels name the rows, such as towns or students."""
        return next((c for c in self.columns if c.identifies == "name" and c.labelled), None)

    @property
    def y(self) -> Column:
        if self.target is None:
            raise Problem("Choose a target column first.")
        return self[self.target]

    @property
    def classes(self) -> Column | None:
        """The target, if there is one and it is nominal."""
        return self.y if self.target is not None and self.y.kind == "nominal" else None

    @property
    def positive(self) -> int | None:
        """The code of the positive class. Of two classes, one always is."""
        target = self.classes
        if target is not None and target.positive in target.labels:
            return target.labels.index(target.positive)
        if target is None or len(target.labels) != 2:
            return None
        return default_positive(target.labels, np.bincount(target.codes + 1, minlength=3)[1:])

    @property
    def repeats_rows(self) -> bool:
        """Whether any row is here twice, as in a sample drawn with replacement."""
        return bool((np.diff(np.sort(self.ids)) == 0).any())

    def take(self, rows: Rows) -> Table:
        if not isinstance(rows, slice) and rows.dtype == np.bool_:
            if rows.all():
                return self
            rows = np.flatnonzero(rows)
        blocks: dict[int, SparseBlock] = {}
        columns = []
        for column in self.columns:
            fields, block = column.__dict__.copy(), column.block
            fields.pop("missing", None)
            fields.pop("span", None)
            if block is None:
                fields["values"] = _read_only(column.values[rows], np.float64)
            elif id(block) in blocks:
                fields["block"] = blocks[id(block)]
            else:
                fields["block"] = blocks[id(block)] = block.take(cast("Ints | slice", rows))
            columns.append(_column(fields))
        return replace(self, columns=tuple(columns), weights=self.weights[rows], ids=self.ids[rows])

    def schema(self) -> Table:
        """The same columns with no rows: what a model keeps of its training table."""
        return self.take(np.empty(0, np.int64))

    def labelled_rows(self) -> Table:
        """The rows that have a target and some weight: those a learner learns from."""
        return self.take(~np.isnan(self.y.values) & (self.weights > 0))

    def with_target(self, target: str | None) -> Table:
        if target is not None:
            self[target]
        return self if target == self.target else replace(self, target=target)

    def with_columns(self, columns: Iterable[Column]) -> Table:
        """Other columns over the same rows. The target stays if its column does."""
        kept = tuple(columns)
        target = self.target if any(c.name == self.target for c in kept) else None
        return replace(self, columns=kept, target=target)

    def put(self, *columns: Column) -> Table:
        """Replace columns of the same name in place, and append the others."""
        return self.with_columns({**self._by_name, **{c.name: c for c in columns}}.values())

    def free_name(self, wanted: str) -> str:
        name, number = wanted, 1
        while name in self:
            number += 1
            name = f"{wanted}_{number}"
        return name

    def matrix(self, names: Sequence[str]) -> Floats:
        """The named columns side by side, a row of the table in each row."""
        result = np.zeros((self.rows, len(names)))
        columns = []
        for place, name in enumerate(names):
            if (column := self[name]).block is None:
                columns.append((place, column.values))
            else:
                rows, numbers = column.block.listed(column.place)
                result[rows, place] = numbers
        block = max(1024, 2**17 // max(len(names), 1))  # a block that stays in the cache
        for start in range(0, self.rows, block):
            part = result[start : start + block]
            for place, values in columns:
                part[:, place] = values[start : start + block]
        return result
