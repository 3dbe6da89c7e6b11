"""Everything a project file holds."""

from __future__ import annotations

from typing import ClassVar

from algorithms.contract.methods import Algorithm
from algorithms.core.record import Record
from workbench.session.absent import Absent
from workbench.session.dataset import Dataset
from workbench.session.experiment import Experiment
from workbench.session.report import Composition
from workbench.session.runs import Run


class Project(Record):
    """`dataset` is the table that is shown, and `others` are the rest. `settings` are the forms
    as the user left them. The last of `reports` and of `experiments` is the current one. What is
    `waiting` needs a plug-in that is missing."""

    kind: ClassVar[str] = "project"
    dataset: Dataset
    others: tuple[Dataset, ...] = ()
    runs: tuple[Run, ...] = ()
    settings: tuple[Algorithm, ...] = ()
    seed: int = 1
    notes: str = ""
    reports: tuple[Composition, ...] = ()
    experiments: tuple[Experiment, ...] = ()
    waiting: tuple[Absent, ...] = ()

    @property
    def tables(self) -> tuple[Dataset, ...]:
        return (self.dataset, *self.others)
