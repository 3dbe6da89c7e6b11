"""Sentences with named values. They stay untranslated until something renders them."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from algorithms.core.particles import FORMS, particle_after

Value: TypeAlias = "str | int | float | Text | tuple[Value, ...]"
Label: TypeAlias = "Text | str"
"""Namu's own words (translated), or a user's (shown as they are)."""

PLACEHOLDER = re.compile(r"\{(\w+)(?::([^{}]*))?\}")
_WITH_PARTICLE = re.compile(f"{PLACEHOLDER.pattern}({'|'.join(map(re.escape, FORMS))})?")
_NUMBER_FORMAT = re.compile(r"\+?,?(\.\d{1,2})?[efg%]")
_LISTED_AT_MOST = 12


def N_(message: str) -> str:
    """Mark a template for translation where a `Text` cannot stand, as in a class body."""
    return message


class Text:
    """One whole sentence or caption.

    `{name}` shows a value, `{name:.3f}` formats a number, and `{name:row|rows}` gives a count
    with its noun. A list is joined with commas, and cut short when long.
    """

    __slots__ = ("template", "values")
    template: str
    values: Mapping[str, Value]

    def __init__(self, template: str, /, **values: Any) -> None:
        self.template = template
        self.values = {name: _plain(value) for name, value in values.items()}

    def render(
        self, translate: Callable[[str], str] = str, mark: Callable[[str], str] = str
    ) -> str:
        """`mark` sets the user's own words, such as a column's name, off from the sentence."""

        # Not str.format: a template may come from a project file, and must not reach attributes.
        def fill(match: re.Match[str]) -> str:
            if match[1] not in self.values:
                return match[0]
            shown = _show(self.values[match[1]], match[2] or "", translate, mark)
            return shown + particle_after(shown, match[3]) if match[3] else shown

        return _WITH_PARTICLE.sub(fill, translate(self.template))

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"Text({self.render()!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Text) and self.render() == other.render()

    def __hash__(self) -> int:
        return hash(self.render())


class Remark(Text):
    """A notice that may stay out of sight, because it does not change how a result is read.
    Any other notice stands beside its result, and in its report."""

    __slots__ = ()


class Problem(Exception):
    """Something a user can understand and mend. It is shown as a message, never a traceback."""

    def __init__(self, template: str | Text, /, **values: Any) -> None:
        self.text = template if isinstance(template, Text) else Text(template, **values)
        super().__init__(str(self.text))


def format_number(value: float, digits: int = 3) -> str:
    """Show a number briefly, without hiding a very small or very large one."""
    if isinstance(value, numbers.Integral):
        return f"{int(value):,}" if abs(value) >= 10_000 else str(int(value))
    if math.isnan(value):
        return "?"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value == int(value) and abs(value) < 1e15:
        return format_number(int(value))
    if abs(value) >= 1e15 or abs(value) < 10.0 ** (1 - digits):
        return f"{value:.{max(digits, 1)}g}"
    shown = f"{value:,.{digits}f}" if abs(value) >= 10_000 else f"{value:.{digits}f}"
    return shown.rstrip("0").rstrip(".") if "." in shown else shown


def without_residue(value: float, scale: float) -> float:
    """For display: 0 where a value is only rounding error on this scale."""
    return 0.0 if abs(value) < 1e-12 * scale else value


def _plain(value: Any) -> Value:
    if isinstance(value, Text):
        return value
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(_plain(item) for item in value)
    return str(value)


def _show(
    value: Value, style: str, translate: Callable[[str], str], mark: Callable[[str], str]
) -> str:
    if isinstance(value, Text):
        return value.render(translate, mark)
    if isinstance(value, str):
        return mark(value)
    if isinstance(value, tuple):
        shown = [_show(item, style, translate, mark) for item in value[:_LISTED_AT_MOST]]
        hidden = len(value) - len(shown)
        return ", ".join(shown) + (f", … (+{hidden:,})" if hidden else "")
    if "|" in style:
        one, _, many = style.partition("|")
        return f"{format_number(value)} {one if value == 1 else many}"
    if _NUMBER_FORMAT.fullmatch(style) and math.isfinite(value):
        return format(value, style)
    return format_number(value)
