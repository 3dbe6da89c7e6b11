"""Records as plain JSON values and arrays, and back. docs/project-files.md gives the format.

Records, tables, columns and runs of labels form one list, in which each may refer only to those
before it. So what was shared is stored once and comes back shared, and nothing can contain itself.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import Any, TypeAlias, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from algorithms.compute.pool import chunks
from algorithms.core.record import Record
from algorithms.core.sparse import SparseBlock
from algorithms.core.spelling import Spelling
from algorithms.core.table import Column, Identifies, Kind, Lineage, Table, Units
from algorithms.core.text import Remark, Text
from workbench.files import limits
from workbench.files.project.migration import migrated
from workbench.files.project.waiting import sorted_out
from workbench.session.absent import Absent, absent_in

Array: TypeAlias = NDArray[Any]
Json: TypeAlias = Any

_LABELS_AN_OBJECT = 20_000
_SMALL_ARRAY_BYTES = 256
_OPTIONAL_FIELDS = ("lineage", "positive", "identifies", "description", "value_labels", "spelling")
_DEEPEST, _LARGEST = 40, 10**8


class Malformed(ValueError):
    """The file does not hold what Namu writes. The message is for whoever looks into it."""


class Packer:
    """`pack` gives a value's JSON, and adds what it refers to to `objects` and `arrays`.
    `plugins` gathers the kinds that belong to plug-ins, of which `owners` has those installed."""

    def __init__(self, owners: Mapping[str, str]) -> None:
        self._owners = owners
        self.plugins: dict[str, str] = {}
        self.objects: list[Json] = []
        self.arrays: list[Array] = []
        self._array_places: dict[Hashable, int] = {}
        self._references: dict[int, Json] = {}

    def pack(self, value: Any) -> Json:
        match value:
            case np.generic():
                return self.pack(value.item())
            case float() if not math.isfinite(value):
                return {"number": repr(value)}
            case None | bool() | int() | float() | str():
                return value
            case tuple() | list():
                return [self.pack(item) for item in value]
            case np.ndarray() if value.dtype.kind in "biuf":
                return self._array(value)
            case Text():
                weight = "remark" if isinstance(value, Remark) else "text"
                return {weight: value.template, "values": self._fields(value.values)}
            case Mapping() if all(isinstance(key, str) for key in value):
                return {"map": self._fields(value)}
            case Record() | Table() | Column():
                if id(value) not in self._references:
                    self._references[id(value)] = self._added(self._object(value))
                return self._references[id(value)]
        raise TypeError(f"A project cannot hold {value!r:.80}")

    def _fields(self, fields: Mapping[str, Any]) -> Json:
        return {name: self.pack(value) for name, value in fields.items()}

    def _added(self, packed: Json) -> Json:
        self.objects.append(packed)
        return {"object": len(self.objects) - 1}

    def _object(self, value: Record | Table | Column) -> Json:
        if isinstance(value, Absent):
            self.plugins |= {value.name: value.plugin} if value.plugin else {}
            return {"record": value.name, "fields": self._fields(value.fields)}
        if isinstance(value, Record):
            if "kind" not in vars(type(value)):
                raise TypeError(f"{type(value).__name__} needs a kind of its own to be saved")
            if value.kind in self._owners:
                self.plugins[value.kind] = self._owners[value.kind]
            return {"record": value.kind, "fields": self._named(value, type(value).model_fields)}
        if isinstance(value, Table):
            return {"table": self._named(value, ("columns", "weights", "ids", "target", "units"))}
        cells = ("values",) if value.block is None else ("block", "place")
        packed = self._named(value, ("name", *cells, "kind", "ordered", "aside"))
        packed |= self._named(value, (n for n in _OPTIONAL_FIELDS if getattr(value, n)))
        return {"column": packed | {"labels": self._labels(value.labels)}}

    def _named(self, owner: object, names: Iterable[str]) -> Json:
        return {name: self.pack(getattr(owner, name)) for name in names}

    def _labels(self, labels: tuple[str, ...]) -> Json:
        if id(labels) not in self._references:
            parts = chunks(len(labels), _LABELS_AN_OBJECT)
            self._references[id(labels)] = [self._added({"labels": labels[p]}) for p in parts]
        return self._references[id(labels)]

    def _array(self, array: Array) -> Json:
        # Views of one buffer are different objects, so they are told by where their numbers lie.
        small = array.nbytes <= _SMALL_ARRAY_BYTES
        where = array.tobytes() if small else array.__array_interface__["data"][0]
        key = where, array.dtype.str, array.shape, array.strides
        place = self._array_places.setdefault(key, len(self.arrays))
        if place == len(self.arrays):
            self.arrays.append(array)
        # A kernel is compiled anew for an array that differs in this.
        return {"array": place, "writable": True} if array.flags.writeable else {"array": place}


class Unpacker:
    """`add` builds and checks the next object. It raises an ordinary error for any fault.
    `plugins` names the plug-in of each kind that is not Namu's own, as the file's header does."""

    def __init__(
        self,
        records: Mapping[str, type[Record]],
        arrays: list[Array],
        version: int,
        plugins: Mapping[str, str],
    ) -> None:
        self._records, self._arrays, self._version = records, arrays, version
        self._plugins = plugins
        self._objects: list[Any] = []
        self._label_lists: dict[tuple[int, ...], tuple[str, ...]] = {}
        # Each object's depth, and its size if nothing were shared: a few lines could otherwise
        # describe a model that takes for ever to walk.
        self._extents: list[tuple[int, int]] = []
        self._depth = self._size = 0

    def add(self, packed: Json) -> Any:
        self._depth = self._size = 1
        built = self._built(packed)
        _require(self._depth <= _DEEPEST and self._size <= _LARGEST, "objects nest too far")
        self._objects.append(built)
        self._extents.append((self._depth, self._size))
        return built

    def _built(self, packed: Json) -> Any:
        match packed:
            case {"labels": list(labels)}:
                _require(set(map(type, labels)) <= {str}, "labels must be text")
                return labels
            case {"column": dict(fields)}:
                joined = self._labels(fields.pop("labels"))
                build = _sparse_column if "block" in fields else _column
                return build(labels=joined, **self._fields(fields))
            case {"table": dict(fields)}:
                return _table(**self._fields(fields))
            case {"record": str(kind), "fields": dict(fields)}:
                _require(kind in self._records or kind in self._plugins, f"unknown record {kind}")
                return self._record(kind, migrated(kind, self._fields(fields), self._version))
        raise Malformed("unknown object")

    def _record(self, kind: str, fields: dict[str, Any]) -> Record:
        """It is `Absent` if its plug-in cannot read it, or if it holds a record that is."""
        if kind == "project":
            return _record(self._records[kind], sorted_out(fields))
        plugin = self._plugins.get(kind, "")
        needs = (
            {name for part in absent_in(fields) for name in part.needs} if self._plugins else set()
        )
        if kind in self._records and not needs:
            with suppress(*[Exception] if plugin else []):  # the plug-in may be another version
                return _record(self._records[kind], fields)
        names = tuple(sorted(needs or {plugin}))
        return Absent(name=kind, fields=fields, plugin=plugin, needs=names)

    def _fields(self, fields: dict[str, Json]) -> dict[str, Any]:
        return {name: self._value(value) for name, value in fields.items()}

    def _value(self, packed: Json) -> Any:
        match packed:
            case None | bool() | int() | float() | str():
                return packed
            case list():
                return tuple(map(self._value, packed))
            case {"object": int(place)} if 0 <= place < len(self._objects):
                depth, size = self._extents[place]
                self._depth, self._size = max(self._depth, depth + 1), self._size + size
                return self._objects[place]
            case {"array": int(place)} if 0 <= place < len(self._arrays):
                view = self._arrays[place].view()
                view.flags.writeable = packed.get("writable") is True
                return view
            case {"number": "inf" | "-inf" | "nan" as number}:
                return float(number)
            case {"map": dict(fields)}:
                return self._fields(fields)
            case {"text": str(template), "values": dict(fields)} | {
                "remark": str(template),
                "values": dict(fields),
            }:
                values = self._fields(fields)
                _require(all(map(_can_be_shown, values.values())), "a sentence holds an object")
                return (Remark if "remark" in packed else Text)(template, **values)
        raise Malformed("unknown value")

    def _labels(self, references: list[Json]) -> tuple[str, ...]:
        parts = [self._value(reference) for reference in references]
        key = tuple(map(id, parts))
        _require(len(set(key)) == len(key), "labels are repeated")
        _require(all(isinstance(part, list) for part in parts), "labels must be text")
        if key not in self._label_lists:
            self._label_lists[key] = tuple(chain.from_iterable(parts))
        return self._label_lists[key]


def _require(holds: Any, fault: str) -> None:
    if not holds:
        raise Malformed(fault)


def _can_be_shown(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_can_be_shown, value))
    return isinstance(value, str | float | Text) or (isinstance(value, int) and abs(value) < 1e300)


def _is_vector(value: Any, dtype: type) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype == dtype


def _column(
    name: str,
    values: Array,
    kind: Kind,
    labels: tuple[str, ...],
    ordered: bool,
    aside: bool,
    lineage: Lineage | None = None,
    positive: str | None = None,
    identifies: Identifies | None = None,
    description: str = "",
    value_labels: tuple[tuple[float, str], ...] = (),
    spelling: Spelling | None = None,
) -> Column:
    _require(isinstance(name, str) and kind in get_args(Kind), "a column needs a name and a kind")
    _require(_is_vector(values, np.float64), f"the values of {name} are not a row of numbers")
    _require(isinstance(lineage, Lineage | None), f"{name} has no proper lineage")
    _require(isinstance(positive, str | None), f"the positive class of {name} is not a label")
    _require(identifies in (None, *get_args(Identifies)), f"{name} identifies nothing known")
    _require(isinstance(spelling, Spelling | None), f"{name} has no proper spelling")
    pairs = tuple((float(code), str(label)) for code, label in value_labels)
    from_file = identifies, str(description), pairs, spelling
    column = Column(
        name, values, kind, labels, bool(ordered), bool(aside), lineage, positive, *from_file
    )
    if column.labelled:
        wrong = (values < 0) | (values >= len(labels)) | (values > np.floor(values))
        _require(not wrong.any(), f"{name} has codes outside its labels")
    return column


def _sparse_column(block: SparseBlock, place: int, **fields: Any) -> Column:
    _require(isinstance(block, SparseBlock), "a sparse column needs a block")
    _require(type(place) is int and 0 <= place < block.width, "a column is outside its block")
    column = _column(values=np.zeros(0), **fields)
    _require(column.kind == "numeric", f"{column.name} is sparse but not numeric")
    return column.in_block(block, place)


def _table(
    columns: tuple[Column, ...],
    weights: Array,
    ids: Array,
    target: str | None,
    units: Units | None = None,
) -> Table:
    _require(isinstance(columns, tuple), "a table needs columns")
    _require(all(isinstance(column, Column) for column in columns), "a table needs columns")
    _require(_is_vector(weights, np.float64) and _is_vector(ids, np.int64), "a table needs rows")
    lengths = {len(weights), len(ids), *(column.rows for column in columns)}
    _require(len(lengths) == 1, "a table's columns differ in length")
    _require(((weights >= 0) & (weights < np.inf)).all(), "a row's weight is out of range")
    _require(((ids >= 0) & (ids <= limits.MAX_CELLS)).all(), "a row's id is out of range")
    _require(units is None or (ids < len(units.of_id)).all(), "a row has no unit")
    table = Table(columns, weights, ids, target, units)
    _require(len(table.names) == len(columns), "a table repeats a column's name")
    _require(target is None or target in table, "a table lacks its target")
    return table


def _record(record: type[Record], fields: dict[str, Any]) -> Record:
    for name, value in fields.items():
        _require(name in record.model_fields, f"{record.kind} has no field {name}")
        if isinstance(value, np.ndarray):
            # pydantic checks that it is an array, but not of what.
            declared = list(_array_types(record.model_fields[name].annotation))
            fitting = [of for of in declared if np.issubdtype(value.dtype, of)]
            _require(fitting or not declared, f"{record.kind}.{name} has the wrong type")
    return record(**fields)


def _array_types(annotation: Any) -> Iterator[type]:
    for argument in get_args(annotation):
        if get_origin(annotation) is not np.dtype:
            yield from _array_types(argument)
        elif isinstance(argument, type) and issubclass(argument, np.generic):
            yield np.integer if issubclass(argument, np.integer) else argument
