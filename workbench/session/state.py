"""The work in progress. Heavy changes are computed elsewhere, and only their results land here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from algorithms.contract.methods import Algorithm
from workbench.session.absent import numbers
from workbench.session.dataset import Dataset, Prepared
from workbench.session.experiment import Experiment
from workbench.session.naming import only_adds_results
from workbench.session.project import Project
from workbench.session.report import Composition, repointed
from workbench.session.rerun import Rerun
from workbench.session.runs import Run
from workbench.session.selection import Selection
from workbench.session.tables import branches

MAX_TYPED_CELLS = 50_000
_NO_REPORT = Composition()


@dataclass(frozen=True)
class Moment:
    """The tables as Undo or Redo brings them back."""

    shown: Dataset
    others: tuple[Dataset, ...]


class Session:
    """`prepared` is the table that is shown, and `others` are the rest, oldest first.
    `revision` counts changes worth saving; opening a file is not one."""

    def __init__(self, prepared: Prepared, project: Project | None = None) -> None:
        self.prepared = prepared
        self.others: tuple[Dataset, ...] = project.others if project else ()
        self.runs: list[Run] = list(project.runs) if project else []
        self.settings: dict[str, Algorithm] = {}
        self.seed = project.seed if project else 1
        self.notes = project.notes if project else ""
        self.reports: list[Composition] = list(project.reports) if project else []
        self.experiments = project.experiments if project else ()
        self.waiting = project.waiting if project else ()
        self.selection = Selection()
        self.path: Path | None = None
        self.revision = self.saved_revision = 0
        self.undone: list[Moment] = []
        dataset, now = prepared.dataset, self._now()
        first = max((n for n, step in enumerate(dataset.steps, 1) if branches(step)), default=0)
        self.earlier = [
            replace(now, shown=dataset.changed(steps=dataset.steps[:count]))
            for count in range(first, len(dataset.steps))
        ]
        self.last_run = max([0, *(run.number for run in self.runs), *numbers(self.waiting, "run")])
        tables = [each.number for each in (*self.tables, *(r.dataset for r in self.runs))]
        self._last_table = max([*tables, *numbers(self.waiting, "dataset")])
        self._selections: dict[int, tuple[Dataset, Selection]] = {}
        if project:
            self.settings = {algorithm.kind: algorithm for algorithm in project.settings}

    @property
    def dataset(self) -> Dataset:
        return self.prepared.dataset

    @property
    def tables(self) -> tuple[Dataset, ...]:
        """All of them, oldest first."""
        return tuple(sorted((self.dataset, *self.others), key=lambda each: each.number))

    def table(self, number: int) -> Dataset | None:
        return next((each for each in self.tables if each.number == number), None)

    @property
    def report(self) -> Composition:
        """The one that pins go to."""
        return self.reports[-1] if self.reports else _NO_REPORT

    @property
    def is_typed(self) -> bool:
        """Whether the shown table's source is small, and stands in no file."""
        source = self.dataset.source
        return not self.dataset.origin and source.rows * len(source.columns) <= MAX_TYPED_CELLS

    @property
    def unsaved(self) -> bool:
        return self.revision != self.saved_revision

    def project(self) -> Project:
        return Project(
            dataset=self.dataset,
            others=self.others,
            runs=tuple(self.runs),
            settings=tuple(self.settings.values()),
            seed=self.seed,
            notes=self.notes,
            reports=tuple(self.reports),
            experiments=self.experiments,
            waiting=self.waiting,
        )

    def advance(self, prepared: Prepared) -> None:
        """Change the shown table, or add one with a number of its own."""
        self._change(prepared, self.tables)

    def as_new_table(self, dataset: Dataset, name: str) -> Dataset:
        """With a number, and a name like this one, that no table of the project has."""
        self._last_table += 1
        taken, wanted = {each.name for each in self.tables}, name
        for count in range(2, len(taken) + 2):
            name = f"{wanted} ({count})" if name in taken else name
        return dataset.changed(number=self._last_table, name=name)

    def switch(self, prepared: Prepared) -> None:
        """Show another table. That is nothing to undo or to save."""
        revision = self.revision
        self._show(prepared, self.tables)
        self.revision = revision

    def remove_table(self, prepared: Prepared) -> None:
        """Remove the shown table and show this one. The runs on it stay."""
        self._change(prepared, self.others)

    def replace_data(self, rerun: Rerun) -> None:
        self._change(rerun.prepared, rerun.tables)
        self.runs += rerun.runs
        self.last_run = max([self.last_run, *(run.number for run in rerun.runs)])
        self.reports += filter(None, [rerun.report])

    def amend(self, prepared: Prepared) -> None:
        """Change the dataset without a further step to undo."""
        self._show(prepared, self.tables)

    def undo(self, prepared: Prepared) -> None:
        """`prepared` is `earlier[-1].shown`, prepared."""
        self.undone.append(self._now())
        self._show(prepared, self.earlier.pop().others)

    def redo(self, prepared: Prepared) -> None:
        """`prepared` is `undone[-1].shown`, prepared."""
        self.earlier.append(self._now())
        self._show(prepared, self.undone.pop().others)

    def add_run(self, run: Run, replacing: Run | None = None, *, counts: bool = True) -> Run:
        """A run that does not count, such as a lesson's, is not unsaved work."""
        numbers = [each.number for each in self.runs]
        if replacing is not None and replacing.number in numbers:
            run = run.changed(number=replacing.number)
            self.runs[numbers.index(run.number)] = run
        else:
            self.last_run += 1
            run = run.changed(number=self.last_run)
            self.runs.append(run)
        self.revision += counts
        return run

    def name_results(self, run: Run, names: dict[str, str]) -> None:
        """Its pictures then show these names, in the report too."""
        named = self.add_run(run.changed(names=names), run)
        if self.reports:
            self.set_report(repointed(self.report, lambda d: d, lambda r: named if r is run else r))

    def remove_run(self, run: Run) -> None:
        self.runs = [each for each in self.runs if each.number != run.number]
        self.revision += 1

    def set_notes(self, notes: str) -> None:
        self.notes = notes
        self.revision += 1

    def set_report(self, report: Composition) -> None:
        self.reports[-1:] = [report]
        self.revision += 1

    def set_experiment(self, experiment: Experiment) -> None:
        self.experiments = (experiment,)
        self.revision += 1

    def is_current(self, run: Run) -> bool:
        derived = run.dataset.derived and run.dataset.same_rows(self.dataset)
        same = run.dataset.same_as(self.dataset) or only_adds_results(self.dataset, run)
        return derived or same or self.awaits_target_of(run)

    def awaits_target_of(self, run: Run) -> bool:
        """Whether the latest run settled a target that the dataset has yet to take."""
        theirs, own = run.dataset, self.dataset
        open_to_it = own.target is None or not own.target_chosen
        if theirs.target_chosen or theirs.target == own.target or not open_to_it:
            return False
        latest = bool(self.runs) and self.runs[-1].number == run.number
        return latest and theirs.same_as(own.aimed_at(theirs.target))

    def _now(self) -> Moment:
        return Moment(self.dataset, self.others)

    def _change(self, prepared: Prepared, tables: Sequence[Dataset]) -> None:
        self.earlier.append(self._now())
        self.undone.clear()
        self._show(prepared, tables)

    def _show(self, prepared: Prepared, tables: Sequence[Dataset]) -> None:
        """A selection belongs to its table, and lasts as long as that table's rows."""
        self._selections[self.dataset.number] = self.dataset, self.selection
        self.prepared = prepared
        others = (each for each in tables if each.number != self.dataset.number)
        self.others = tuple(sorted(others, key=lambda each: each.number))
        rows_of, selection = self._selections.pop(self.dataset.number, (self.dataset, Selection()))
        self.selection = selection if rows_of.same_rows(self.dataset) else Selection()
        self.revision += 1
