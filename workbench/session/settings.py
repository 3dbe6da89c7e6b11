"""An algorithm's settings as the form and the command see them, and as typed text."""

from __future__ import annotations

import csv
import io
import json
import re
import types
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, TypeAlias, Union, cast, get_args, get_origin

from algorithms import catalog
from algorithms.contract.methods import Filter, Reducer
from algorithms.core.record import Record
from algorithms.core.text import Problem

Shape: TypeAlias = Literal[
    "bool", "int", "float", "choice", "text", "names", "numbers", "matrix", "data"
]

_SCALARS: dict[Any, Shape] = {bool: "bool", int: "int", float: "float", str: "text"}
_NEXT = r"(?=\s+\w+=(?!=)|\s*$)"
_PAIR = re.compile(rf"""\s*(\w+)=("(?:[^"\\]|\\.)*"{_NEXT}|'[^']*'{_NEXT}|.*?{_NEXT})""", re.S)


@dataclass(frozen=True)
class Setting:
    """A setting of shape `data` holds arrays or records, and cannot be typed."""

    name: str
    shape: Shape
    default: Any
    optional: bool
    title: str
    help: str | None
    advanced: bool
    editor: str | None
    choices: dict[str, str]
    low: float | None
    high: float | None

    @property
    def hidden(self) -> bool:
        return self.editor == "hidden" or self.shape == "data"

    def parse(self, text: str) -> Any:
        """Typed text as a value that the record can then validate."""
        text = text.strip()
        unset = text.lower() in ("", "auto", "automatic", "null")
        if self.optional and (unset or (text.lower() == "none" and "none" not in self.choices)):
            return None
        match self.shape:
            case "names":
                return _listed_names(text)
            case "numbers":
                return tuple(re.findall(r"[^\s,;\[\]()]+", text))
            case "matrix":
                rows = re.split(r"[;\n]|\]\s*,", text)
                return tuple(filter(None, (tuple(re.findall(r"[^\s,\[\]]+", r)) for r in rows)))
            case "data":
                raise Problem("{name} is set by clicking in the window.", name=self.name)
        return text

    def show(self, value: Any) -> str:
        if value is None:
            return "auto"
        match self.shape:
            case "bool":
                return "true" if value else "false"
            case "names":
                return join_names(value)
            case "numbers":
                return ",".join(map(_number, value))
            case "matrix":
                return ";".join(",".join(map(_number, row)) for row in value)
            case "float":
                return _number(value)
        return str(value)


@cache
def settings_of(record: type[Record]) -> dict[str, Setting]:
    found = {}
    for name, field in record.model_fields.items():
        annotation, optional = _without_none(field.annotation)
        extra = cast(dict[str, Any], field.json_schema_extra or {})
        literal = get_args(annotation) if get_origin(annotation) is Literal else ()
        found[name] = Setting(
            name=name,
            shape=_shape(annotation),
            default=None if field.is_required() else field.get_default(call_default_factory=True),
            optional=optional,
            title=field.title or name,
            help=field.description,
            advanced=extra.get("advanced", False),
            editor=extra.get("editor"),
            choices={value: extra.get("choices", {}).get(value, value) for value in literal},
            low=_bound(field.metadata, "ge", "gt"),
            high=_bound(field.metadata, "le", "lt"),
        )
    return found


def parse_settings(record: type[Record], typed: dict[str, str]) -> dict[str, Any]:
    known = settings_of(record)
    named = {name.replace("-", "_"): text for name, text in typed.items()}
    return {n: known[n].parse(text) if n in known else text for n, text in named.items()}


def changed_settings(record: Record) -> dict[str, str] | None:
    """The settings that differ from their defaults, as text; None if one cannot be typed."""
    changed = {}
    for name, setting in settings_of(type(record)).items():
        value = getattr(record, name)
        if setting.shape == "data":
            if value is not None and not (isinstance(value, tuple) and not value):
                return None
        elif value != setting.default:
            changed[name] = setting.show(value)
    return changed


def parse_filter(text: str) -> Filter:
    """`discretize method=width bins=5`. A value runs up to the next `name=`, or is quoted."""
    kind, _, rest = text.strip().partition(" ")
    method, typed, place = catalog.method(kind), {}, 0
    while rest[place:].strip():
        pair = _PAIR.match(rest, place)
        if pair is None:
            raise Problem("Write a setting as name=value, not {text}.", text=rest[place:].strip())
        typed[pair[1]], place = _unquoted(pair[2]), pair.end()
    algorithm = method.checked(parse_settings(method, typed))
    step = algorithm.as_step() if isinstance(algorithm, Reducer) else algorithm
    if not isinstance(step, Filter):
        raise Problem("{kind} is not a filter.", kind=kind)
    return step


def show_filter(step: Filter) -> str | None:
    changed = changed_settings(step)
    if changed is None:
        return None
    return " ".join([step.kind, *(f"{name}={_quoted(text)}" for name, text in changed.items())])


def split_names(text: str) -> tuple[str, ...]:
    """Names between commas; one that holds a comma goes in double quotes."""
    rows = csv.reader(io.StringIO(text), skipinitialspace=True)
    return tuple(name.strip() for row in rows for name in row if name.strip())


def join_names(names: tuple[str, ...]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(names)
    return line.getvalue().removesuffix("\r\n")


def _listed_names(text: str) -> tuple[str, ...]:
    """Also a JSON list, as the command prints settings."""
    with suppress(ValueError):
        listed = json.loads(text)
        if isinstance(listed, list) and all(isinstance(name, str) for name in listed):
            return tuple(listed)
    return split_names(text)


def _quoted(text: str) -> str:
    return text if re.fullmatch(r"""[^\s"'=]+""", text) else json.dumps(text, ensure_ascii=False)


def _unquoted(text: str) -> str:
    if re.fullmatch(r'"(?:[^"\\]|\\.)*"', text):
        try:
            return str(json.loads(text))
        except ValueError:
            return text[1:-1]
    return text[1:-1] if re.fullmatch(r"'[^']*'", text) else text


def _number(value: float) -> str:
    return repr(value).removesuffix(".0")


def _without_none(annotation: Any) -> tuple[Any, bool]:
    optional = False
    if get_origin(annotation) in (Union, types.UnionType):
        members = [member for member in get_args(annotation) if member is not type(None)]
        annotation, optional = members[0], len(members) < len(get_args(annotation))
    return get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation, optional


def _shape(annotation: Any) -> Shape:
    if get_origin(annotation) is Literal:
        return "choice"
    if get_origin(annotation) is tuple:
        inner = _shape(_without_none(get_args(annotation)[0])[0])
        lists: dict[Shape, Shape] = {
            "text": "names",
            "int": "numbers",
            "float": "numbers",
            "numbers": "matrix",
        }
        return lists.get(inner, "data")
    return _SCALARS.get(annotation, "data")


def _bound(metadata: list[Any], *names: str) -> float | None:
    bounds = [getattr(item, name) for item in metadata for name in names if hasattr(item, name)]
    return bounds[0] if bounds else None
