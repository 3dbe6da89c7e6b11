"""What the command writes, and the refusals that keep it off anything that matters."""

from __future__ import annotations

import json
import re
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from algorithms.contract.steps import finish
from algorithms.core.text import Problem
from workbench.session.facts import strict

_OUTPUTS = ("out", "plot", "report", "save")
_SETTING_VALUE = re.compile(r"""=(?:"([^"]*)"|'([^']*)'|(\S+))""")


def refuse_overwriting(given: Namespace) -> None:
    """No output may be a file that another argument names, however either is spelled."""
    outputs = [name for option in _OUTPUTS if (name := getattr(given, option, None))]
    for place, name in enumerate(outputs):
        if any(_same_file(name, other) for other in _other_arguments(given)):
            raise Problem("{path} is also an input. Choose another name to write to.", path=name)
        if any(_same_file(name, other) for other in outputs[:place]):
            raise Problem("{path} is named for two outputs. Give each its own name.", path=name)
    refuse_losing_work(given)


def refuse_losing_work(given: Namespace) -> None:
    """Without --replace, --save replaces only what one command could make again."""
    name = getattr(given, "save", None)
    if not name or getattr(given, "replace", False):
        return
    path = Path(name)
    if path.suffix.lower() != ".namu" or not path.is_file() or not path.stat().st_size:
        return
    from workbench.files.project.archive import open_project

    try:
        project = finish(open_project(path))
    except Problem as problem:
        raise Problem("{reason} Add --replace to write over it.", reason=problem.text) from None
    written = (
        project.notes.strip()
        or project.experiments
        or any(report.items for report in project.reports)
    )
    if written or project.others or len(project.runs) > 1 or project.waiting:
        raise Problem(
            "{path} holds notes, a report, or several runs or tables, which would be lost. Choose "
            "another name, or add --replace.",
            path=name,
        )


def check_output(name: str | None, suffixes: Sequence[str]) -> None:
    """Refuse before the work, not after it."""
    if name is None:
        return
    path = Path(name)
    if path.suffix.lower() not in suffixes:
        raise Problem("{path} must end in one of: {suffixes}.", path=name, suffixes=suffixes)
    if not path.parent.is_dir():
        raise Problem("There is no folder {path}.", path=str(path.parent))


def print_json(value: Any) -> None:
    """In ASCII, so that any shell can capture it."""
    print(json.dumps(strict(value), allow_nan=False, indent=1))


def _other_arguments(given: Namespace) -> Iterator[str]:
    """Every argument but the outputs, and the values in them, as in `join file=F`."""
    for option, value in vars(given).items():
        if option == "project" and given.command == "rerun" and given.replace:
            continue  # a rerun only adds to its project
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, str) and option not in _OUTPUTS:
                yield text
                yield text.partition("=")[2]
                yield from ("".join(parts) for parts in _SETTING_VALUE.findall(text))


def _same_file(one: str, other: str) -> bool:
    try:
        return Path(one).resolve() == Path(other).resolve() or Path(one).samefile(other)
    except (OSError, ValueError):
        return False
