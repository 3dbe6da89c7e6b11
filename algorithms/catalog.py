"""Finds every algorithm and record, so that one new file is all a new method needs."""

from __future__ import annotations

import difflib
import importlib
import pkgutil
from collections.abc import Iterator
from functools import cache
from typing import Any

from pydantic import BeforeValidator

import algorithms
from algorithms.contract.methods import Algorithm
from algorithms.contract.roles import ROLES
from algorithms.core.record import Record, setting
from algorithms.core.text import Problem

MOST_MEMBERS = 20
DEEPEST_NESTING = 5


@cache
def _import_families() -> None:
    for module in pkgutil.walk_packages(algorithms.__path__, "algorithms."):
        importlib.import_module(module.name)


def _descendants(parent: type[Record]) -> Iterator[type[Record]]:
    for child in parent.__subclasses__():
        yield child
        yield from _descendants(child)


def records() -> dict[str, type[Record]]:
    """Every record type by its stable id. A project file can name these and nothing else."""
    _import_families()
    return {record.kind: record for record in _descendants(Record) if "kind" in vars(record)}


@cache
def methods(role: str | None = None) -> tuple[type[Algorithm], ...]:
    found = [
        record
        for record in records().values()
        if issubclass(record, Algorithm)
        and record.__module__.startswith("algorithms.")
        and role in (None, record.role)
    ]
    return tuple(sorted(found, key=lambda method: (method.order, method.kind)))


def methods_in(tab: str) -> tuple[type[Algorithm], ...]:
    """Those of every role that belongs to a tab."""
    return tuple(method for method in methods() if ROLES[method.role].tab == tab)


def method(kind: str) -> type[Algorithm]:
    known = {method.kind: method for method in methods()}
    if kind in known:
        return known[kind]
    if close := difflib.get_close_matches(kind.lower(), known, 3):
        raise Problem("There is no method {kind}. Did you mean {close}?", kind=kind, close=close)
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
