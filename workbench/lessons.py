"""Lessons: TOML files that a teacher can copy and change. docs/classroom.md has the format."""

from __future__ import annotations

import math
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import resources
from algorithms.core.text import N_, Problem
from workbench.render.language import LANGUAGES

FOLDER = resources.FOLDER / "lessons"
TABS = ("preprocess", "classify", "cluster", "reduce", "tree")
TOPICS = {
    "data": N_("Preparing and exploring data"),
    "classifying": N_("Classifying and testing"),
    "trees": N_("Trees, rules and ensembles"),
    "functions": N_("Regression, networks and SVM"),
    "clusters": N_("Cluster analysis"),
    "dimensions": N_("Reducing dimensions"),
    "patterns": N_("Baskets, ratings, text and sequences"),
}
_LARGEST_FILE = 1_000_000

Words = dict[str, str]
"""The same text in each language."""


@dataclass(frozen=True)
class Scene:
    """One page of a lesson, as written: places count from 1. `data`, `target`, `filters`, `tab` and
    `test` hold until a later page changes them."""

    text: Words
    data: str
    target: str | None = None
    filters: tuple[str, ...] = ()
    tab: str = "preprocess"
    test: str | None = None
    method: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    preview: str | None = None
    view: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    cell: tuple[int, ...] | None = None
    point: tuple[float, ...] | None = None
    node: tuple[int, ...] | None = None
    replay: tuple[int, ...] = ()
    until: int | None = None
    testing: bool = False
    ask: bool = False
    beside: bool = False
    panel: bool = False
    exercise: str | None = None

    @property
    def table(self) -> tuple[str, str | None, tuple[str, ...]]:
        """Pages that agree in this share one session."""
        return self.data, self.target, self.filters


@dataclass(frozen=True)
class Lesson:
    title: Words
    about: Words
    scenes: tuple[Scene, ...]
    topic: str = ""

    def source(self, place: int) -> Scene | None:
        """The page that ran the method whose result this page shows."""
        for scene in self.scenes[: place + 1][::-1]:
            if scene.table != self.scenes[place].table:
                break
            if scene.method is not None and scene.tab == self.scenes[place].tab:
                return scene
        return None


_TYPES: dict[str, type | tuple[type, ...]] = {
    "data": str, "target": str, "filters": list, "tab": str, "test": str, "method": str,
    "settings": dict, "preview": str, "view": str, "options": dict, "cell": list, "point": list,
    "node": list, "replay": (int, list), "until": int, "testing": bool, "ask": bool,
    "beside": bool, "panel": bool, "exercise": str,
}  # fmt: skip
_NUMBER_LISTS = {"replay": (int,), "cell": (int,), "node": (int,), "point": (int, float)}
_HELD = ("data", "target", "filters", "tab", "test")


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
            if not _suits(key, value):
                raise _unreadable(path, f"{key} = {value}")
        if "data" in given:
            named = given["data"]
            given["data"] = named if named.startswith("sample:") else str(path.parent / named)
            held = {"tab": held.get("tab", TABS[0])}
        if "filters" in given:
            given["filters"] = tuple(map(str, given["filters"]))
        for key in given.keys() & _NUMBER_LISTS:
            given[key] = tuple(given[key]) if isinstance(given[key], list) else (given[key],)
        held |= {key: given[key] for key in _HELD if key in given}
        if "data" not in held:
            raise _unreadable(path, "data")
        scenes.append(Scene(_words(step, ""), **held | given))
    title, about = (_words(document.get(key), path.stem) for key in ("title", "about"))
    return Lesson(title, about, tuple(scenes), str(document.get("topic", "")))


def _suits(key: str, value: Any) -> bool:
    if not isinstance(value, _TYPES.get(key, ())):
        return False
    if isinstance(value, list) and key in _NUMBER_LISTS:
        whole = len(value) == 2 or key not in ("cell", "point")
        return whole and all(isinstance(n, _NUMBER_LISTS[key]) and abs(n) < math.inf for n in value)
    return key != "tab" or value in TABS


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
