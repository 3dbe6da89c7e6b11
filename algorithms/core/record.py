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

Editor: TypeAlias = Literal["column", "numeric-column", "nominal-column", "columns", "hidden"]
T = TypeVar("T")


class Record(BaseModel):
    """Fields may hold scalars, arrays, texts, tables, records, and tuples or str-keyed dicts of
    these. `kind` is the record's stable id in project files: never change one."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", arbitrary_types_allowed=True, defer_build=True
    )
    kind: ClassVar[str]

    def changed(self, **changes: Any) -> Self:
        """A validated copy. A bad value raises a `Problem` that names the setting."""
        return type(self).checked(self.field_values() | changes)

    def field_values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in type(self).model_fields}

    @classmethod
    def checked(cls, values: Mapping[str, Any], *, titled: bool = False) -> Self:
        """A complaint names the setting as the command does, or as the form does if `titled`."""
        try:
            return cls(**values)
        except ValidationError as error:
            raise Problem(_complaint(cls, error, titled)) from None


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
    """The field `seed`. A run fills it from its own seed, so the form leaves it out."""
    return setting(1, N_("Seed"), editor="hidden", ge=0, lt=2**32)


def _complaint(record: type[Record], error: ValidationError, titled: bool) -> Text:
    first = error.errors()[0]
    name = str(first["loc"][0]) if first["loc"] else record.__name__
    limits = first.get("ctx", {})
    title = getattr(record.model_fields.get(name), "title", None)
    given = {"name": Text(title) if titled and title else name, "value": str(first["input"])[:60]}
    match first["type"]:
        case "extra_forbidden":
            known = list(record.model_fields)
            return Text("There is no setting {name}. Settings: {known}.", name=name, known=known)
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
