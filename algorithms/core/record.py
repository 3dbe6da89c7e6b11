"""Frozen, validated values. Settings and models are records, so a project file can hold them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from algorithms.core.text import N_, Problem, Text

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]

Editor: TypeAlias = Literal[
    "column", "numeric-column", "nominal-column", "columns", "other-columns", "class-matrix",
    "expression", "summaries", "summary", "hidden",
]  # fmt: skip
T = TypeVar("T")


class Record(BaseModel):
    """Fields may hold scalars, arrays, texts, tables, records, and tuples or str-keyed dicts of
    these. `kind` is the record's stable id in project files: never change one."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", arbitrary_types_allowed=True, defer_build=True
    )
    kind: ClassVar[str]

    def changed(self, **changes: Any) -> Self:
        """A validated copy. A bad value raises a `Problem` that names the setting.
        A name may be a path into an inner record, such as `base.min_leaf` or `members.3.k`."""
        return type(self).checked(self.field_values() | changes)

    def field_values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in type(self).model_fields}

    def at(self, path: str) -> Any:
        """The value at a path such as `base.min_leaf`. A tuple's members count from 1."""
        value: Any = self
        for name in path.split("."):
            value = value[int(name) - 1] if isinstance(value, tuple) else getattr(value, name)
        return value

    @classmethod
    def checked(cls, values: Mapping[str, Any], *, titled: bool = False, under: str = "") -> Self:
        """A complaint names the setting as the command does, after the path `under`, or as the
        form does if `titled`."""
        own, inner = by_first_name(values)
        try:
            record = cls(**own)
            for name, changes in inner.items():
                if name not in cls.model_fields:
                    raise Problem(_unknown(cls, under + name))
                own[name] = _with_changes(getattr(record, name), changes, under + name)
            return cls(**own) if inner else record
        except ValidationError as error:
            raise Problem(_complaint(cls, error, titled, under)) from None


def by_first_name(values: Mapping[str, T]) -> tuple[dict[str, T], dict[str, dict[str, T]]]:
    """The values with plain names, and for each first name of a path the values below it."""
    own: dict[str, T] = {}
    inner: dict[str, dict[str, T]] = {}
    for path, value in values.items():
        name, dot, rest = path.partition(".")
        if dot:
            inner.setdefault(name, {})[rest] = value
        else:
            own[name] = value
    return own, inner


def _with_changes(held: Any, changes: Mapping[str, Any], path: str) -> Any:
    if isinstance(held, Record):
        return held.checked(held.field_values() | dict(changes), under=f"{path}.")
    if not (isinstance(held, tuple) and all(isinstance(member, Record) for member in held)):
        raise Problem("{name} has no settings of its own.", name=path)
    members = {str(number): member for number, member in enumerate(held, 1)}
    own, inner = by_first_name(changes)
    for number in (*own, *inner):
        if number in own or number not in members:
            raise Problem(
                "{name} lists {count:method|methods}, numbered from 1. Write a member's setting "
                "as {name}.1.NAME, not {path}.",
                name=path,
                count=len(held),
                path=f"{path}.{number}",
            )
        members[number] = _with_changes(members[number], inner[number], f"{path}.{number}")
    return tuple(members.values())


def setting(
    default: T,
    title: str,
    *,
    help: str | None = None,
    advanced: bool = False,
    choices: Mapping[str, str] | None = None,
    editor: Editor | None = None,
    **bounds: Any,
) -> T:
    """Declare a setting once, for the form, the command and the project file.

    Its type picks the control: bool, int, float, `Literal` (titled by `choices`), str, a tuple of
    numbers or strings, or a tuple of rows of numbers. `None` is shown as "Automatic".
    """
    extra: dict[str, Any] = {"advanced": advanced, "choices": dict(choices or {}), "editor": editor}
    if isinstance(default, float) or any(isinstance(bound, float) for bound in bounds.values()):
        bounds["allow_inf_nan"] = False
    return cast(T, Field(default, title=title, description=help, json_schema_extra=extra, **bounds))


def seed_setting() -> int:
    """The field `seed`. A run fills it from its own seed, so the form leaves it out.
    An ensemble gives its members seeds of up to 48 bits."""
    return setting(1, N_("Seed"), editor="hidden", ge=0, lt=2**48)


def setting_names(record: type[Record]) -> list[str]:
    """Its fields in the form's order. `own_seed` comes last, and only beside a `seed`."""
    names = [name for name in record.model_fields if name != "own_seed"]
    return [*names, "own_seed"] if {"seed", "own_seed"} <= record.model_fields.keys() else names


def _unknown(record: type[Record], name: str) -> Text:
    known = setting_names(record)
    return Text("There is no setting {name}. Settings: {known}.", name=name, known=known)


def _complaint(record: type[Record], error: ValidationError, titled: bool, under: str) -> Text:
    first = error.errors()[0]
    name = str(first["loc"][0]) if first["loc"] else record.__name__
    limits = first.get("ctx", {})
    title = getattr(record.model_fields.get(name), "title", None)
    value = str(getattr(first["input"], "kind", first["input"]))[:60]
    given = {"name": Text(title) if titled and title else under + name, "value": value}
    match first["type"]:
        case "extra_forbidden":
            return _unknown(record, under + name)
        case "model_type":
            return Text("{name} cannot be {value}, which is another kind of method.", **given)
        case "greater_than_equal":
            return Text("{name} must be at least {low}, not {value}.", low=limits["ge"], **given)
        case "greater_than":
            return Text("{name} must be above {low}, not {value}.", low=limits["gt"], **given)
        case "less_than_equal":
            return Text("{name} must be at most {high}, not {value}.", high=limits["le"], **given)
        case "less_than":
            return Text("{name} must be below {high}, not {value}.", high=limits["lt"], **given)
        case "literal_error":
            known = limits["expected"].replace(" or ", ", ").replace("'", "")
            return Text("{name} must be one of {known}; it is {value}.", known=known, **given)
        case "int_parsing" | "int_from_float" | "int_type":
            return Text("{name} must be a whole number, not {value}.", **given)
        case "float_parsing" | "float_type" | "finite_number":
            return Text("{name} must be a number, not {value}.", **given)
        case "bool_parsing" | "bool_type":
            return Text("{name} must be true or false, not {value}.", **given)
    return Text("{name} cannot be {value}.", **given)
