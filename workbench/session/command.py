"""The command line that repeats a run."""

from __future__ import annotations

import os
import re
import shlex
from pathlib import Path

from algorithms.contract.methods import Filter
from algorithms.core.text import Problem
from algorithms.evaluation.protocols import Protocol
from algorithms.filters.edits.steps import SetAside
from algorithms.tables.reshape import Combine
from workbench.session.runs import Run
from workbench.session.settings import changed_settings, settings_of, show_filter

# Between double quotes, cmd, PowerShell 5.1 and PowerShell 7 agree on every sign but these.
_SHELLS_DIFFER = re.compile(r'["“”„$`%\r\n]|\\$')


def arguments_for(run: Run, project: Path | None = None) -> list[str]:
    """Data or settings made by clicking cannot be typed; a saved `project` then supplies them."""
    dataset, settings = run.dataset, changed_settings(run.algorithm)
    filters = [_typed(step, run.seed) for step in dataset.steps]
    filters += [show_filter(SetAside(columns=run.left_out))] if run.left_out else []
    unnamed_test = run.test is not None and not run.test_origin
    if not dataset.origin or unnamed_test or None in filters or settings is None:
        if project is None:
            raise Problem("This run uses data made in the window. Save the project first.")
        return ["run", run.algorithm.kind, str(project), f"--from-run={run.number}"]

    arguments = ["run", run.algorithm.kind, *dataset.origin]
    arguments += [f"--filter={text}" for text in filters]
    arguments.append(f"--target={run.pipeline.target or _no_target(run)}")
    arguments += [f"--positive={dataset.positive}"] if dataset.positive else []
    typed = {path: text for path, text in settings.items() if path.split(".")[-1] != "seed"}
    arguments += [f"--set={path}={text}" for path, text in typed.items()]
    arguments += [f"--continue={origin}" for origin in run.more_origins]
    if run.protocol is not None:
        arguments.append(f"--test={run.test_origin or run.protocol.argument()}")
        if run.protocol.costs:
            arguments.append(f"--costs={settings_of(Protocol)['costs'].show(run.protocol.costs)}")
    if run.protocol is not None and run.protocol.least_cost:
        arguments.append("--threshold=cost")
    elif run.fitted.threshold is not None:
        arguments.append(f"--threshold={run.fitted.threshold!r}")
    return [*arguments, f"--seed={run.seed}"]


def _no_target(run: Run) -> str:
    """The word `none` would name a column, if one is called that."""
    names = (*run.dataset.source.names, *run.fitted.chain.edited.names, *run.fitted.table.names)
    return "" if "none" in names else "none"


def _typed(step: Filter, seed: int) -> str | None:
    """The command gives a step the run's seed, so another must be pinned as the step's own."""
    if isinstance(step, Combine) and step.file:
        step = step.changed(operands=(), home="", own_name="")  # the command reads it again
    own = {
        f"{prefix}own_seed": method.at("seed")
        for prefix, method in step.walk()
        if getattr(method, "seed", seed) != seed
    }
    return show_filter(step.changed(**own).seeded(1, overrule=True))


def command_for(run: Run, project: Path | None = None, *, windows: bool = os.name == "nt") -> str:
    """Quoted for a POSIX shell, or on Windows for cmd and PowerShell alike."""
    arguments = arguments_for(run, project)
    if not windows:
        return shlex.join(["namu", *arguments])
    if any(map(_SHELLS_DIFFER.search, arguments)):
        escaped = (word.replace("&", "&amp;") for word in arguments)
        arguments = ["--entities", *(_SHELLS_DIFFER.sub(_entity, word) for word in escaped)]
    words = (word if re.fullmatch(r"[\w=-]+", word) else f'"{word}"' for word in arguments)
    return " ".join(["namu", *words])


def _entity(sign: re.Match[str]) -> str:
    return "&quot;" if sign[0] == '"' else f"&#{ord(sign[0])};"
