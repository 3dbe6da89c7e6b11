"""Finds every algorithm and record, so that one new file is all a new method needs.

Methods from outside come only from installed packages with an entry point in `namu.methods`.
No file that Namu opens can name a module.
"""

from __future__ import annotations

import difflib
import importlib
import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from pydantic import BeforeValidator

import algorithms
from algorithms.contract.methods import Algorithm
from algorithms.contract.roles import ROLES
from algorithms.core.record import Record, setting
from algorithms.core.text import Problem, Text

MOST_MEMBERS = 20
DEEPEST_NESTING = 5
ENTRY_POINTS = "namu.methods"


@dataclass(frozen=True)
class Plugins:
    """The plug-ins' records by id, the name of the package that each id comes from, and a notice
    for each plug-in that was skipped."""

    records: dict[str, type[Record]]
    owners: dict[str, str]
    notices: tuple[Text, ...]


@cache
def _import_families() -> None:
    for module in pkgutil.walk_packages(algorithms.__path__, "algorithms."):
        importlib.import_module(module.name)


def _descendants(parent: type[Record]) -> Iterator[type[Record]]:
    for child in parent.__subclasses__():
        yield child
        yield from _descendants(child)


def _defined_in(*packages: str) -> list[type[Record]]:
    named = (record for record in _descendants(Record) if "kind" in vars(record))
    return list(dict.fromkeys(r for r in named if r.__module__.partition(".")[0] in packages))


def _own_records() -> dict[str, type[Record]]:
    _import_families()
    return {record.kind: record for record in _defined_in("algorithms", "workbench")}


@cache
def plugins() -> Plugins:
    """A plug-in that fails to load, or repeats an id, is left out whole."""
    found: dict[str, type[Record]] = {}
    owners: dict[str, str] = {}
    notices, taken = [], set(_own_records())
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda each: each.name):
        name = entry.dist.name if entry.dist else entry.name
        try:
            entry.load()
            new = [
                r for r in _defined_in(entry.module.partition(".")[0]) if r not in found.values()
            ]
            for method in (record for record in new if issubclass(record, Algorithm)):
                if any(field.is_required() for field in method.model_fields.values()):
                    raise TypeError(f"Every setting of {method.__name__} needs a default.")
        except (Exception, SystemExit) as error:
            detail = " ".join(f"{type(error).__name__}: {error}".split())[:300]
            notices.append(
                Text(
                    "The plug-in {name} was skipped, because it failed: {detail}",
                    name=name,
                    detail=detail,
                )
            )
            continue
        kinds = [record.kind for record in new]
        if repeated := [kind for kind in kinds if kind in taken or kinds.count(kind) > 1]:
            notices.append(
                Text(
                    "The plug-in {name} was skipped, because the id {kind} is taken.",
                    name=name,
                    kind=repeated[0],
                )
            )
            continue
        found |= dict(zip(kinds, new, strict=True))
        owners |= dict.fromkeys(kinds, name)
        taken.update(kinds)
    return Plugins(found, owners, tuple(dict.fromkeys(notices)))


def records() -> dict[str, type[Record]]:
    """Every record type by its stable id. A project file can name these and nothing else."""
    return plugins().records | _own_records()


@cache
def methods(role: str | None = None) -> tuple[type[Algorithm], ...]:
    found = [
        record
        for record in records().values()
        if issubclass(record, Algorithm) and role in (None, record.role)
    ]
    outside = plugins().records  # so that no plug-in becomes a tab's default
    return tuple(sorted(found, key=lambda m: (m.kind in outside, m.order, m.kind)))


def methods_in(tab: str) -> tuple[type[Algorithm], ...]:
    """Those of every role that belongs to a tab."""
    return tuple(method for method in methods() if ROLES[method.role].tab == tab)


def method(kind: str) -> type[Algorithm]:
    known = {method.kind: method for method in methods()}
    if kind in known:
        return known[kind]
    if close := difflib.get_close_matches(kind.lower(), known, 3):
        raise Problem("There is no method {kind}. Did you mean {close}?", kind=kind, close=close)
    if skipped := plugins().notices:
        raise Problem("There is no method {kind}. {reason}", kind=kind, reason=skipped[0])
    raise Problem("There is no method {kind}. The command namu list shows them all.", kind=kind)


def method_setting(
    default: str | tuple[str, ...], title: str, *, help: str | None = None, advanced: bool = False
) -> Any:
    """A setting that is a method, or a tuple of them. Its annotation says which will do:

        base: Learner = method_setting("c45", N_("Base learner"))
        members: tuple[Learner, ...] = method_setting(("c45", "knn"), N_("Members"))

    An id stands for that method with its default settings, so no family imports another.
    """
    field: Any = setting(default, title, help=help, advanced=advanced, validate_default=True)
    field.metadata.append(BeforeValidator(_members if isinstance(default, tuple) else _inner))
    return field


def _inner(given: Any) -> Algorithm:
    inner = method(given)() if isinstance(given, str) else given
    if not isinstance(inner, Algorithm):
        raise ValueError("not a method")
    if _depth(inner) >= DEEPEST_NESTING:
        raise Problem("Methods can be nested at most {limit} deep.", limit=DEEPEST_NESTING)
    return inner


def _members(given: Any) -> tuple[Algorithm, ...]:
    if not isinstance(given, tuple | list):
        raise ValueError("not a list of methods")
    if not 0 < len(given) <= MOST_MEMBERS:
        raise Problem("Choose from 1 to {limit} members.", limit=MOST_MEMBERS)
    return tuple(map(_inner, given))


def _depth(algorithm: Algorithm) -> int:
    return 1 + max(map(_depth, algorithm.inner().values()), default=0)
