"""A method or a model that lacks a part fails when its class is defined, and says what to add."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


def required(function: F) -> F:
    """Marks a function of a base class that every class with a `kind` must replace."""
    function.__dict__["required"] = True
    return function


def unwritten(cls: type) -> list[str]:
    """The required functions that it still lacks, as their first lines."""
    members = {
        name: member for base in reversed(cls.__mro__) for name, member in vars(base).items()
    }
    return [
        f"def {name}{inspect.signature(member)}".replace("'", "")
        for name, member in members.items()
        if inspect.isfunction(member) and "required" in member.__dict__
    ]


def refuse_missing(cls: type, missing: list[str]) -> None:
    if missing:
        raise TypeError(f"{cls.__name__} is not complete. Add:\n    " + "\n    ".join(missing))
