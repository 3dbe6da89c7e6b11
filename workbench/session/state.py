"""The work in progress. Heavy changes are computed elsewhere, and only their results land here."""

from __future__ import annotations

from pathlib import Path

from algorithms.contract.methods import Algorithm
from workbench.session.dataset import Dataset, Prepared
from workbench.session.project import Project
from workbench.session.report import Composition
from workbench.session.runs import Run
from workbench.session.selection import Selection

_NO_REPORT = Composition()


class Session:
    """`revision` counts changes worth saving; opening a file is not one."""

    def __init__(self, prepared: Prepared, project: Project | None = None) -> None:
        self.prepared = prepared
        self.runs: list[Run] = list(project.runs) if project else []
        self.settings: dict[str, Algorithm] = {}
        self.seed = project.seed if project else 1
        self.notes = project.notes if project else ""
        self.reports: list[Composition] = list(project.reports) if project else []
        self.selection = Selection()
        self.path: Path | None = None
        self.revision = self.saved_revision = 0
        self.undone: list[Dataset] = []
        dataset = prepared.dataset
        self.earlier = [dataset.changed(steps=dataset.steps[:n]) for n in range(len(dataset.steps))]
        self._last_number = max((run.number for run in self.runs), default=0)
        if project:
            self.settings = {algorithm.kind: algorithm for algorithm in project.settings}

    @property
    def dataset(self) -> Dataset:
        return self.prepared.dataset

    @property
    def report(self) -> Composition:
        """The one that pins go to."""
        return self.reports[-1] if self.reports else _NO_REPORT

    @property
    def unsaved(self) -> bool:
        return self.revision != self.saved_revision

    def project(self) -> Project:
        return Project(
            dataset=self.dataset,
            runs=tuple(self.runs),
            settings=tuple(self.settings.values()),
            seed=self.seed,
            notes=self.notes,
            reports=tuple(self.reports),
        )

    def advance(self, prepared: Prepared) -> None:
        self.earlier.append(self.dataset)
        self.undone.clear()
        self._show(prepared)

    def amend(self, prepared: Prepared) -> None:
        """Change the dataset without a further step to undo."""
        self._show(prepared)

    def undo(self, prepared: Prepared) -> None:
        """`prepared` is `earlier[-1]`, prepared."""
        self.earlier.pop()
        self.undone.append(self.dataset)
        self._show(prepared)

    def redo(self, prepared: Prepared) -> None:
        """`prepared` is `undone[-1]`, prepared."""
        self.undone.pop()
        self.earlier.append(self.dataset)
        self._show(prepared)

    def add_run(self, run: Run, replacing: Run | None = None, *, counts: bool = True) -> Run:
        """A run that does not count, such as a lesson's, is not unsaved work."""
        numbers = [each.number for each in self.runs]
        if replacing is not None and replacing.number in numbers:
            run = run.changed(number=replacing.number)
            self.runs[numbers.index(run.number)] = run
        else:
            self._last_number += 1
            run = run.changed(number=self._last_number)
            self.runs.append(run)
        self.revision += counts
        return run

    def remove_run(self, run: Run) -> None:
        self.runs = [each for each in self.runs if each.number != run.number]
        self.revision += 1

    def set_notes(self, notes: str) -> None:
        self.notes = notes
        self.revision += 1

    def set_report(self, report: Composition) -> None:
        self.reports[-1:] = [report]
        self.revision += 1

    def is_current(self, run: Run) -> bool:
        derived = run.dataset.derived and run.dataset.same_rows(self.dataset)
        return derived or run.dataset.same_as(self.dataset) or self.awaits_target_of(run)

    def awaits_target_of(self, run: Run) -> bool:
        """Whether the latest run settled a target that the dataset has yet to take."""
        theirs, own = run.dataset, self.dataset
        open_to_it = own.target is None or not own.target_chosen
        if theirs.target_chosen or theirs.target == own.target or not open_to_it:
            return False
        latest = bool(self.runs) and self.runs[-1].number == run.number
        return latest and theirs.same_as(own.aimed_at(theirs.target))

    def _show(self, prepared: Prepared) -> None:
        self.prepared = prepared
        self.revision += 1
