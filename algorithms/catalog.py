"""Finds every algorithm and record, so that one new file is all a new method needs."""

from __future__ import annotations

import difflib
import importlib
import pkgutil
from collections.abc import Iterator
from functools import cache

import algorithms
from algorithms.contract.methods import Algorithm, Role
from algorithms.core.record import Record
from algorithms.core.text import Problem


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
def methods(role: Role | None = None) -> tuple[type[Algorithm], ...]:
    found = [
        record
        for record in records().values()
        if issubclass(record, Algorithm)
        and record.__module__.startswith("algorithms.")
        and role in (None, record.role)
    ]
    return tuple(sorted(found, key=lambda method: (method.order, method.kind)))


def method(kind: str) -> type[Algorithm]:
    known = {method.kind: method for method in methods()}
    if kind in known:
        return known[kind]
    if close := difflib.get_close_matches(kind.lower(), known, 3):
        raise Problem("There is no method {kind}. Did you mean {close}?", kind=kind, close=close)
    raise Problem("There is no method {kind}. The command namu list shows them all.", kind=kind)
