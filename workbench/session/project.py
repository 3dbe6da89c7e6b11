"""Everything a project file holds."""

from __future__ import annotations

from typing import ClassVar

from algorithms.contract.methods import Algorithm
from algorithms.core.record import Record
from workbench.session.dataset import Dataset
from workbench.session.runs import Run


class Project(Record):
    """`settings` are the forms as the user left them."""

    kind: ClassVar[str] = "project"
    dataset: Dataset
    runs: tuple[Run, ...] = ()
    settings: tuple[Algorithm, ...] = ()
    seed: int = 1
    notes: str = ""
