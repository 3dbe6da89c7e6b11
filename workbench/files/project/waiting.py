"""A project's parts, sorted into those that can be used and those that wait for a plug-in."""

from __future__ import annotations

from itertools import takewhile
from typing import Any

from algorithms.contract.methods import Algorithm
from workbench.session.absent import Absent, numbers
from workbench.session.dataset import Dataset
from workbench.session.experiment import Experiment
from workbench.session.report import Composition
from workbench.session.runs import Run

_SHELVES = {
    "others": Dataset,
    "runs": Run,
    "settings": Algorithm,
    "reports": Composition,
    "experiments": Experiment,
}


def sorted_out(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields of a project. What waited and can now be read goes back to its place."""
    shown = fields.get("dataset")
    parts = [shown, *(part for name in ("waiting", *_SHELVES) for part in fields.get(name, ()))]
    waiting = tuple(part for part in parts if isinstance(part, Absent))
    if not waiting and not fields.get("waiting"):
        return fields
    shelves: dict[str, Any] = {
        name: tuple(part for part in parts[1:] if isinstance(part, kind))
        for name, kind in _SHELVES.items()
    }
    shelves["runs"] = tuple(sorted(shelves["runs"], key=lambda run: run.number))
    if isinstance(shown, Absent):
        taken = [*numbers(waiting, "dataset"), *(each.number for each in shelves["others"])]
        shown = _stand_in(shown, max(taken, default=1) + 1)
    return fields | shelves | {"dataset": shown, "waiting": waiting}


def _stand_in(dataset: Absent, number: int) -> Dataset:
    """Another table, with the steps before the first that is missing."""
    fields = dataset.fields
    steps = tuple(takewhile(lambda step: not isinstance(step, Absent), fields["steps"]))
    target = fields["target"] if fields["target"] in fields["source"] else None
    return Dataset.checked(fields | {"number": number, "steps": steps, "target": target})
