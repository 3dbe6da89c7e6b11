"""Lessons: TOML files that a teacher can copy and change. docs/classroom.md has the format."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import resources
from algorithms.core.text import Problem
from workbench.render.language import LANGUAGES

FOLDER = resources.FOLDER / "lessons"
TABS = ("preprocess", "classify", "cluster", "reduce", "tree")
_LARGEST_FILE = 1_000_000

Words = dict[str, str]
"""The same text in each language."""


@dataclass(frozen=True)
class Scene:
    """One step of a lesson. `data`, `target` and `filters` hold until a later step changes them."""

    text: Words
    data: str
    target: str | None = None
    filters: tuple[str, ...] = ()
    tab: str = "preprocess"
    method: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    view: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    replay: int | None = None
    beside: bool = False
    exercise: str | None = None


@dataclass(frozen=True)
class Lesson:
    title: Words
    about: Words
    scenes: tuple[Scene, ...]


_TYPES = {
    "data": str, "target": str, "filters": list, "tab": str, "method": str, "settings": dict,
    "view": str, "options": dict, "replay": int, "beside": bool, "exercise": str,
}  # fmt: skip


@cache
def lessons() -> tuple[Lesson, ...]:
    return tuple(read_lesson(path) for path in sorted(FOLDER.glob("*.toml")))


def read_lesson(path: Path) -> Lesson:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise Problem("{name} is too large to be a lesson.", name=path.name)
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise Problem("Save the lesson {name} as UTF-8.", name=path.name) from None
    except (OSError, ValueError, RecursionError) as error:
        raise _unreadable(path, str(error)) from None
    steps = document.get("step")
    if not isinstance(steps, list) or not steps or not all(isinstance(s, dict) for s in steps):
        raise _unreadable(path, "[[step]]")
    scenes: list[Scene] = []
    held: dict[str, Any] = {}
    for step in steps:
        given = {key: value for key, value in step.items() if key not in LANGUAGES}
        for key, value in given.items():
            if not isinstance(value, _TYPES.get(key, ())) or (key == "tab" and value not in TABS):
                raise _unreadable(path, f"{key} = {value}")
        if "data" in given:
            named = given["data"]
            given["data"] = named if named.startswith("sample:") else str(path.parent / named)
            held = {"tab": held.get("tab", TABS[0])}
        if "filters" in given:
            given["filters"] = tuple(map(str, given["filters"]))
        held |= {key: given[key] for key in ("data", "target", "filters", "tab") if key in given}
        if "data" not in held:
            raise _unreadable(path, "data")
        scenes.append(Scene(_words(step, ""), **held | given))
    title, about = (_words(document.get(key), path.stem) for key in ("title", "about"))
    return Lesson(title, about, tuple(scenes))


def _words(given: Any, default: str) -> Words:
    """A lesson may be written in one language only."""
    if not isinstance(given, dict):
        return dict.fromkeys(LANGUAGES, str(given or default))
    written = [str(given[code]) for code in LANGUAGES if code in given] or [default]
    return {code: str(given.get(code, written[0])) for code in LANGUAGES}


def _unreadable(path: Path, detail: str) -> Problem:
    return Problem(
        "The lesson {name} cannot be read. Check: {detail}", name=path.name, detail=detail
    )
