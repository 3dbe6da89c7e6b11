"""A report as its user composed it: pinned views, and passages written between them.

A pin is a recipe, not a picture. It holds its own dataset or runs, so it is drawn the same after
they have left the window, and it can be pointed at next month's.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, Literal, Self, TypeAlias

from pydantic import model_validator

from algorithms.core.record import Ints, Record
from workbench.session.dataset import Dataset
from workbench.session.experiment import Experiment
from workbench.session.runs import Run

Part: TypeAlias = Literal["pictures", "tables", "formulas", "explanation"]

OVERVIEW, ROWS, FITTING, TESTING = "overview", "data", "replay-fitting", "replay-testing"
"""Pins that are no method's view: the summary of a run or table, a table's cells, and a step of
either replay."""

_LARGEST_ID = 2**31


class Framing(Record):
    """How the user had set up a view's `picture`, counted from 0. A chart has the `limits` left,
    right, bottom and top. A tree has a `depth`, and nodes that were `folded` or `opened`."""

    kind: ClassVar[str] = "report-framing"
    picture: int
    limits: tuple[float, float, float, float] | None = None
    depth: int | None = None
    sideways: bool | None = None
    folded: tuple[int, ...] = ()
    opened: tuple[int, ...] = ()


class Pin(Record):
    """The `view` of a `dataset`, an `experiment`, or the first of `runs`; the others are those it
    is compared with. A drop-down's value among `options` is the choice itself, such as a name.

    `step` is a replay's position from 0, then the position inside that step, and so on. `selected`
    holds row ids. An empty `heading` stands for the view's own.
    """

    kind: ClassVar[str] = "report-pin"
    view: str
    dataset: Dataset | None = None
    runs: tuple[Run, ...] = ()
    experiment: Experiment | None = None
    options: dict[str, Any] = {}  # noqa: RUF012 - pydantic copies defaults
    step: tuple[int, ...] = ()
    framings: tuple[Framing, ...] = ()
    selected: Ints | None = None
    heading: str = ""
    comment: str = ""
    parts: tuple[Part, ...] = ("pictures", "tables", "formulas")

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        if (self.dataset is not None) + bool(self.runs) + (self.experiment is not None) != 1:
            raise ValueError("a pin needs a dataset, a run or an experiment")
        ids = self.selected
        if ids is not None and (ids.ndim != 1 or ((ids < 0) | (ids > _LARGEST_ID)).any()):
            raise ValueError("a pin's selection holds no row ids")
        return self

    @property
    def datasets(self) -> list[Dataset]:
        """Those that it shows, or shows results on."""
        if self.experiment is not None:
            return self.experiment.datasets
        return [self.dataset or self.runs[0].dataset]


class Passage(Record):
    """The user's own words."""

    kind: ClassVar[str] = "report-passage"
    heading: str = ""
    comment: str = ""


Item: TypeAlias = Pin | Passage


class Composition(Record):
    kind: ClassVar[str] = "report"
    title: str = ""
    items: tuple[Item, ...] = ()

    @property
    def pins(self) -> list[Pin]:
        return [item for item in self.items if isinstance(item, Pin)]


def pinned_runs(report: Composition) -> list[Run]:
    """Each once. Some may no longer be in the history."""
    return list({id(run): run for pin in report.pins for run in pin.runs}.values())


def repointed(
    report: Composition, dataset_for: Callable[[Dataset], Dataset], run_for: Callable[[Run], Run]
) -> Composition:
    """The same report of other data. Each function gives what replaces its argument, or the
    argument itself if that stays."""
    moved = partial(_repointed_pin, dataset_for, run_for)
    return report.changed(items=tuple(moved(i) if isinstance(i, Pin) else i for i in report.items))


def _repointed_pin(
    dataset_for: Callable[[Dataset], Dataset], run_for: Callable[[Run], Run], pin: Pin
) -> Pin:
    if pin.experiment is not None:
        experiment = pin.experiment.repointed(dataset_for)
        return pin if experiment is pin.experiment else pin.changed(experiment=experiment)
    dataset = None if pin.dataset is None else dataset_for(pin.dataset)
    runs = tuple(map(run_for, pin.runs))
    if dataset is pin.dataset and all(a is b for a, b in zip(runs, pin.runs, strict=True)):
        return pin
    # Row ids, node numbers and a zoom would mean something else in the new data.
    framings = tuple(f.changed(limits=None, folded=(), opened=()) for f in pin.framings)
    return pin.changed(dataset=dataset, runs=runs, framings=framings, selected=None)
