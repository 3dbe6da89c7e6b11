"""The command line that repeats a run."""

from __future__ import annotations

import os
import re
import shlex
from pathlib import Path

from algorithms.core.text import Problem
from workbench.session.runs import Run
from workbench.session.settings import changed_settings, show_filter


def arguments_for(run: Run, project: Path | None = None) -> list[str]:
    """Data or settings made by clicking cannot be typed; a saved `project` then supplies them."""
    dataset, settings = run.dataset, changed_settings(run.algorithm)
    filters = [show_filter(step) for step in dataset.steps]
    if not dataset.origin or None in filters or settings is None:
        if project is None:
            raise Problem("This run uses data made in the window. Save the project first.")
        return ["run", run.algorithm.kind, str(project), f"--from-run={run.number}"]

    arguments = ["run", run.algorithm.kind, *dataset.origin]
    arguments += [f"--filter={text}" for text in filters]
    arguments.append(f"--target={run.pipeline.target or 'none'}")
    typed = {path: text for path, text in settings.items() if path.split(".")[-1] != "seed"}
    arguments += [f"--set={path}={text}" for path, text in typed.items()]
    arguments += [f"--continue={origin}" for origin in run.more_origins]
    if run.protocol is not None:
        arguments.append(f"--test={run.test_origin or run.protocol.argument()}")
    return [*arguments, f"--seed={run.seed}"]


def command_for(run: Run, project: Path | None = None, *, windows: bool = os.name == "nt") -> str:
    """Quoted for a POSIX shell, or for PowerShell on Windows."""
    quote = _powershell_quote if windows else shlex.quote
    return " ".join(["namu", *map(quote, arguments_for(run, project))])


def _powershell_quote(argument: str) -> str:
    if re.fullmatch(r"[\w=-]+", argument):
        return argument
    return "'" + re.sub("(['‘’‚‛])", r"\1\1", argument) + "'"
