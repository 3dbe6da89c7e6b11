"""A view's options by name, which keeps their meaning when the columns or the choices change."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from algorithms.contract.views import Option, Pick, View
from algorithms.core.text import Problem, Text


def by_name(view: View, chosen: Mapping[str, Any], *, defaults: bool = False) -> dict[str, Any]:
    """Each drop-down's choice in place of its index. With `defaults`, untouched options too."""
    named = {}
    for option in view.options_for(chosen):
        if defaults or option.key in chosen:
            value = chosen.get(option.key, option.default)
            if not isinstance(option, Pick):
                named[option.key] = value
            elif option.choices:
                named[option.key] = option.choices[value]
    return named


def by_index(view: View, named: Mapping[str, Any], *, strict: bool = False) -> dict[str, Any]:
    """The reverse of `by_name`; a choice may also be given by its English text. One that is no
    longer offered is dropped, or refused if `strict`."""
    chosen: dict[str, Any] = {}
    settled: set[str] = set()
    # One at a time, since each may change which options follow.
    while option := next((o for o in view.options_for(chosen) if o.key not in settled), None):
        settled.add(option.key)
        if option.key in named:
            try:
                chosen[option.key] = _index(option, named[option.key])
            except ValueError:
                if strict and isinstance(option, Pick):
                    raise Problem(
                        "This view needs {choice} for {option}, which is no longer there.",
                        choice=named[option.key],
                        option=option.title,
                    ) from None
    return chosen


def changed(view: View, chosen: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """The options after some are changed; a drop-down by its index or, as a `Text`, by its choice.
    The others keep their choice wherever it is still offered."""
    if view.more_options is None:
        return {**chosen, **changes}
    named, offered = by_name(view, chosen), {o.key: o for o in view.options_for(chosen)}
    for key, value in changes.items():
        option = offered.get(key)
        indexed = isinstance(option, Pick) and not isinstance(value, Text)
        named[key] = option.choices[value] if isinstance(option, Pick) and indexed else value
    return by_index(view, named)


def _index(option: Option, value: Any) -> Any:
    if not isinstance(option, Pick):
        return value
    choices = list(option.choices)
    return choices.index(value) if value in choices else list(map(str, choices)).index(str(value))
