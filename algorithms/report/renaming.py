"""A report with some of its labels exchanged, as when the user has named the clusters."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from algorithms.core.text import Label, Text
from algorithms.report.blocks import Reply
from algorithms.report.formula import Formula

T = TypeVar("T")

_LONGEST = 2000  # a longer list holds rows, not clusters
_CALLBACKS = ("on_cell", "on_click", "on_node")


def renamed(value: T, names: Mapping[Label, str]) -> T:
    """Wherever a whole label is one of `names`: in blocks, charts, sentences' values and formulas,
    and in the explanations that clicks give."""
    return cast(T, _renamed(value, names))


def _renamed(value: Any, names: Mapping[Label, str]) -> Any:
    if isinstance(value, str | Text) and value in names:
        return names[value]
    if isinstance(value, Text):
        values = {key: _renamed(each, names) for key, each in value.values.items()}
        return type(value)(value.template, **values)
    if isinstance(value, Formula):
        return Formula(*_renamed(value.parts, names))
    if type(value) in (tuple, list) and len(value) <= _LONGEST:
        return type(value)(_renamed(each, names) for each in value)
    if isinstance(value, Reply):
        return replace(value, explain=_renamed(value.explain, names))
    if is_dataclass(value) and not isinstance(value, type):
        parts = {field.name: getattr(value, field.name) for field in fields(value) if field.init}
        for key, part in parts.items():
            parts[key] = (
                _asking(part, names) if key in _CALLBACKS and part else _renamed(part, names)
            )
        return replace(value, **parts)
    return value


def _asking(callback: Any, names: Mapping[Label, str]) -> Any:
    return lambda *where: _renamed(callback(*where), names)
