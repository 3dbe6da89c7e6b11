"""An algorithm's settings as the form and the command see them, and as typed text."""

from __future__ import annotations

import csv
import io
import json
import re
import types
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, TypeAlias, Union, cast, get_args, get_origin

from algorithms import catalog
from algorithms.contract.methods import Algorithm, Filter, Reducer
from algorithms.core.record import Record, by_first_name, setting_names
from algorithms.core.text import Label, Problem, Text

Shape: TypeAlias = Literal[
    "bool",
    "int",
    "float",
    "choice",
    "text",
    "names",
    "numbers",
    "matrix",
    "method",
    "methods",
    "data",
]

_SCALARS: dict[Any, Shape] = {bool: "bool", int: "int", float: "float", str: "text"}
_NEXT = r"(?=\s+\w+(?:\.\w+)*=(?!=)|\s*$)"
_PAIR = re.compile(rf"""\s*([\w.]+)=("(?:[^"\\]|\\.)*"{_NEXT}|'[^']*'{_NEXT}|.*?{_NEXT})""", re.S)


@dataclass(frozen=True)
class Setting:
    """A setting of shape `data` holds arrays or records, and cannot be typed. One of shape `method`
    or `methods` has ids for its default, and `accepts` the subclasses of these types."""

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
    accepts: tuple[type, ...] = ()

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
            case "names" | "methods":
                return _listed_names(text)
            case "numbers":
                return tuple(re.findall(r"[^\s,;\[\]()]+", text))
            case "matrix":
                rows = re.split(r"[;\n]|\]\s*,", text)
                return tuple(filter(None, (tuple(re.findall(r"[^\s,\[\]]+", r)) for r in rows)))
            case "data":
                raise Problem("{name} is set by clicking in the window.", name=self.name)
        return text

    def plain(self, value: Any) -> Any:
        """The value with ids in place of methods."""
        if self.shape == "methods":
            return tuple(getattr(member, "kind", member) for member in value)
        return getattr(value, "kind", value) if self.shape == "method" else value

    def caption(self, value: Any) -> Label:
        """The value in the form's words."""
        if self.accepts:
            methods = value if isinstance(value, tuple) else (value,)
            return Text("{labels}", labels=[Text(method.title) for method in methods])
        return Text(self.choices[value]) if value in self.choices else self.show(value)

    def show(self, value: Any) -> str:
        if (value := self.plain(value)) is None:
            return "auto"
        match self.shape:
            case "bool":
                return "true" if value else "false"
            case "names" | "methods":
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
    for name in setting_names(record):
        field = record.model_fields[name]
        annotation, optional = _without_none(field.annotation)
        extra = cast(dict[str, Any], field.json_schema_extra or {})
        literal = get_args(annotation) if get_origin(annotation) is Literal else ()
        shape, accepts = _shape(annotation), tuple(_method_types(field.annotation))
        accepts = accepts if field.validate_default else ()  # only a `method_setting` is typed
        if accepts:
            shape = "methods" if get_origin(annotation) is tuple else "method"
        found[name] = Setting(
            name=name,
            shape=shape,
            default=None if field.is_required() else field.get_default(call_default_factory=True),
            optional=optional,
            title=field.title or name,
            help=field.description,
            advanced=extra.get("advanced", False),
            editor=extra.get("editor"),
            choices={value: extra.get("choices", {}).get(value, value) for value in literal},
            low=_bound(field.metadata, "ge", "gt"),
            high=_bound(field.metadata, "le", "lt"),
            accepts=accepts,
        )
    return found


def settings_in(record: Record, prefix: str = "") -> Iterator[tuple[str, Setting, Any]]:
    """Each setting's path, description and value. A method's own settings follow it."""
    for name, setting in settings_of(type(record)).items():
        value = getattr(record, name)
        yield prefix + name, setting, value
        if setting.shape == "method":
            yield from settings_in(value, f"{prefix}{name}.")
        elif setting.shape == "methods":
            for number, member in enumerate(value, 1):
                yield from settings_in(member, f"{prefix}{name}.{number}.")


def parse_settings(record: type[Record] | Record, typed: dict[str, str]) -> dict[str, Any]:
    """Typed settings, by path, as values for `checked` of a class or `changed` of a record."""
    known = settings_of(record if isinstance(record, type) else type(record))
    own, inner = by_first_name({path.replace("-", "_"): text for path, text in typed.items()})
    values = {name: known[name].parse(t) if name in known else t for name, t in own.items()}
    for name, below in inner.items():
        held = values.get(name, known[name].default if name in known else None)
        if name in known and name not in values and not isinstance(record, type):
            held = getattr(record, name)
        parsed = _parse_inner(held, below) if name in known and known[name].accepts else below
        values |= {f"{name}.{path}": value for path, value in parsed.items()}
    return values


def _parse_inner(held: Any, typed: dict[str, str]) -> dict[str, Any]:
    """`held` is a method, an id or a tuple of these. A path that leads nowhere stays as typed."""
    if not isinstance(held, tuple):
        if "seed" in typed:  # or the run's seed would replace it
            typed = {"own_seed": typed["seed"]} | typed
        return parse_settings(catalog.method(held) if isinstance(held, str) else held, typed)
    values: dict[str, Any] = dict(typed)
    inner = by_first_name(typed)[1]
    for number, member in enumerate(held, 1):
        for path in inner.get(str(number), {}):
            del values[f"{number}.{path}"]
        parsed = _parse_inner(member, inner.get(str(number), {}))
        values |= {f"{number}.{path}": value for path, value in parsed.items()}
    return values


def changed_settings(record: Record) -> dict[str, str] | None:
    """The settings that differ from their defaults, as text; None if one cannot be typed."""
    changed = {}
    for path, setting, value in settings_in(record):
        if setting.shape == "data":
            if value is not None and not (isinstance(value, tuple) and not value):
                return None
        elif setting.plain(value) != setting.default:
            changed[path] = setting.show(value)
    return changed


def parse_method(text: str) -> Algorithm:
    """`discretize method=width bins=5`. A value runs up to the next `name=`, or is quoted."""
    kind, _, rest = text.strip().partition(" ")
    method, typed, place = catalog.method(kind), {}, 0
    while rest[place:].strip():
        pair = _PAIR.match(rest, place)
        if pair is None:
            raise Problem("Write a setting as name=value, not {text}.", text=rest[place:].strip())
        typed[pair[1]], place = _unquoted(pair[2]), pair.end()
    return method.checked(parse_settings(method, typed))


def parse_filter(text: str) -> Filter:
    algorithm = parse_method(text)
    step = algorithm.as_step() if isinstance(algorithm, Reducer) else algorithm
    if not isinstance(step, Filter):
        raise Problem("{kind} is not a filter.", kind=algorithm.kind)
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


def _method_types(annotation: Any) -> Iterator[type]:
    if isinstance(annotation, type) and issubclass(annotation, Algorithm):
        yield annotation
    for argument in get_args(annotation):
        yield from _method_types(argument)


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
