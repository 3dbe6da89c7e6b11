"""Next month's file, taken through the same steps, runs and report. Earlier results stay."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from algorithms.contract.methods import Filter
from algorithms.contract.models import Clustering
from algorithms.contract.steps import Steps, stages
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text
from algorithms.filters.edits.realign import Realign
from algorithms.filters.edits.steps import AddColumns, KeepRows
from algorithms.filters.results import AddResults
from algorithms.pipeline.chain import Pipeline
from algorithms.tables.descent import fingerprint
from algorithms.tables.reshape import Combine, Operand
from workbench.session.absent import numbers
from workbench.session.dataset import Dataset, Prepared, preparing
from workbench.session.naming import inheriting_names
from workbench.session.outputs import own_columns, with_answers_as_target
from workbench.session.project import Project
from workbench.session.report import Composition, pinned_runs, repointed
from workbench.session.runs import Request, Run, running
from workbench.session.tables import operand_table, sources_of, stem

PREPARING, RUNNING = stages({N_("Repeating the steps"): 1, N_("Repeating the runs"): 4})


@dataclass(frozen=True)
class Rerun:
    """The project's `tables` afterwards, the shown one first, which is also `prepared`. `runs` are
    the new ones, and `report` is the refreshed report if any pin has changed."""

    tables: tuple[Dataset, ...]
    prepared: Prepared
    runs: tuple[Run, ...]
    report: Composition | None
    summary: Text
    notices: tuple[Text, ...]

    def applied_to(self, project: Project) -> Project:
        return project.changed(
            dataset=self.tables[0],
            others=self.tables[1:],
            runs=(*project.runs, *self.runs),
            reports=(*project.reports, *filter(None, [self.report])),
        )


def data_files(project: Project) -> list[Dataset]:
    """Each table that the project has read, with no steps, the shown table's first. It is named
    for the earliest table that was made of it."""
    found: dict[int, Dataset] = {}
    for dataset in sorted(project.tables, key=lambda each: each.number):
        found.setdefault(id(dataset.source), dataset.changed(steps=()))
    for name, source in (pair for dataset in project.tables for pair in sources_of(dataset)):
        found.setdefault(id(source), Dataset(name=name, source=source))
    return sorted(found.values(), key=lambda each: each.source is not project.dataset.source)


def most_alike(files: Sequence[Dataset], table: Table) -> Dataset:
    """The first of those that share the largest part of their column names with `table`."""
    names = set(table.names)
    return max(files, key=lambda f: len(names & {*f.source.names}) / len(names | {*f.source.names}))


def rerunning(project: Project, old: Dataset, new: Dataset, last_run: int = 0) -> Steps[Rerun]:
    """Put the source of `new` in the place of that of `old`, one of the `data_files`. New runs are
    numbered from after `last_run`. A `Problem` names whatever column stands in the way."""
    change = _Replacement(old, new)
    try:
        return (yield from _rerunning(project, change, last_run))
    except Problem as problem:
        raise Problem(
            "{file} cannot replace {table}, so nothing has changed. {reasons}",
            file=new.name,
            table=old.name,
            reasons=_sentences([*change.faults, problem.text]),
        ) from None


def _rerunning(project: Project, change: _Replacement, last_run: int) -> Steps[Rerun]:
    if not change.source.rows:
        raise Problem("The table has no rows.")
    if not any(name in change.new.source for name in change.old.source.names):
        raise Problem("Its columns: {all}.", all=change.new.source.names)
    report = project.reports[-1] if project.reports else Composition()
    pinned = pinned_runs(report)
    # Runs on a file that has been replaced before are history, unless the report still has them.
    current = {id(file.source) for file in data_files(project)}
    due = [run for run in project.runs if _sources(run.dataset) <= current or _among(run, pinned)]
    due += [run for run in pinned if not _among(run, due)]
    due = [run for run in due if change.touches(run.dataset)]

    wanted = [
        *project.tables,
        *(each for pin in report.pins if not pin.runs for each in pin.datasets),
    ]
    datasets: dict[int, Dataset] = {}
    for dataset, turn in zip(wanted, PREPARING.split(len(wanted)), strict=True):
        if id(dataset) not in datasets and change.touches(dataset):
            datasets[id(dataset)] = (yield from turn.quietly(change.prepared(dataset))).dataset
    tables = tuple(datasets.get(id(dataset), dataset) for dataset in project.tables)

    repeated: list[tuple[Run, Run]] = []
    taken = [run.number for run in (*project.runs, *pinned)] + numbers(project.waiting, "run")
    number = max([last_run, *taken])
    for run, turn in zip(due, RUNNING.split(len(due)), strict=True):
        try:
            again = yield from turn.quietly(_repeated(run, change, repeated))
        except Problem as problem:
            reason = Text("{run} cannot be repeated. {reason}", run=run.title, reason=problem.text)
            if change.faults or _among(run, pinned):
                raise Problem(reason) from None
            change.notices.append(reason)
        else:
            repeated.append((run, again.changed(number=(number := number + 1))))

    successors = {id(run): again for run, again in repeated}
    refreshed = repointed(
        report, lambda each: datasets.get(id(each), each), lambda run: successors.get(id(run), run)
    )
    changed = any(a is not b for a, b in zip(report.items, refreshed.items, strict=True))
    unheard = (notice for notice in change.new.notices if notice not in change.old.notices)
    named = {"new": change.new.name, "old": change.old.name, "runs": len(repeated)}
    if changed:
        summary = Text(
            "{new} has replaced {old}. The steps, {runs:run|runs} and the report were repeated, "
            "and the earlier results stay.",
            **named,
        )
    else:
        summary = Text(
            "{new} has replaced {old}. The steps and {runs:run|runs} were repeated, and the "
            "earlier results stay.",
            **named,
        )
    return Rerun(
        tables,
        (yield from preparing(tables[0])),
        tuple(again for _, again in repeated),
        refreshed if changed else None,
        summary,
        tuple(dict.fromkeys((*change.faults, *change.notices, *unheard))),
    )


def _repeated(run: Run, change: _Replacement, done: Sequence[tuple[Run, Run]]) -> Steps[Run]:
    if run.dataset.derived:
        prepared = yield from _derived_again(run, done)
    else:
        prepared = yield from change.prepared(run.dataset)
    needed = [*run.fitted.used, *filter(None, [run.dataset.target])]
    unfit = [name for name in needed if name not in prepared.table]
    if unfit and change.faults:
        raise Problem("It needs {names}.", names=unfit)
    request = Request(prepared, run.algorithm, seed=run.seed, left_out=run.left_out)
    request = replace(
        request,
        protocol=run.protocol or request.protocol,
        test=run.test,
        test_origin=run.test_origin,
        more=run.more,
        more_origins=run.more_origins,
        threshold=run.fitted.threshold,
    )
    return (yield from inheriting_names((yield from running(request)), run))


def _derived_again(run: Run, done: Sequence[tuple[Run, Run]]) -> Steps[Prepared]:
    """The data of a tree that describes clusters, from the new run of their clusterer."""
    added = [step for step in run.dataset.steps if isinstance(step, AddColumns)][-1:]
    for earlier, again in done:
        if added and isinstance(earlier.fitted.model, Clustering):
            _, (clusters,) = yield from own_columns(earlier)
            if np.array_equal(clusters.values, added[0].columns[0].values, equal_nan=True):
                return (yield from with_answers_as_target(again))
    raise Problem("The run that found its clusters is no longer in the history.")


class _Replacement:
    """Rewrites recipes for the new source. What they shared before, they share afterwards."""

    def __init__(self, old: Dataset, new: Dataset) -> None:
        self.old, self.new = old, new
        self.notices: list[Text] = []
        self._rewritten: dict[tuple[int, ...], tuple[Filter, ...]] = {}
        before, after = old.source, new.source
        missing = [name for name in before.names if name not in after]
        added = [name for name in after.names if name not in before]
        shared = [name for name in before.names if name in after]
        altered = [n for n in shared if _kind(before[n]) not in ("empty", _kind(after[n]))]
        self.faults = [Text("It lacks {names}.", names=missing)] * bool(missing)
        self.faults += [_alteration(before[name], after[name]) for name in altered]
        if added:
            self.notices.append(Text("These new columns are set aside: {names}.", names=added))
        # A changed column is left out, so that whatever needs it fails and nothing else does.
        kept = (_in_role_of(after[name], before[name]) for name in shared if name not in altered)
        self.source = after.with_columns([*kept, *(after[n].changed(aside=True) for n in added)])

    def touches(self, recipe: Dataset | Operand) -> bool:
        return id(self.old.source) in _sources(recipe)

    def prepared(self, dataset: Dataset) -> Steps[Prepared]:
        if dataset.source is self.old.source:
            read = {n: getattr(self.new, n) for n in ("origin", "notices", "warnings")}
            renewed = dataset.changed(source=self.source, **read)
        else:
            renewed = dataset
        steps = yield from self._steps(dataset)
        prepared = yield from preparing(renewed.changed(name=self._name(dataset.name), steps=steps))
        if dataset.target_chosen and prepared.dataset.target != dataset.target:
            raise Problem("It needs {names}.", names=[dataset.target])
        return prepared

    def _name(self, name: str) -> str:
        if name == self.old.name:
            return self.new.name
        return name.replace(stem(self.old.name), stem(self.new.name), 1)

    def _steps(self, recipe: Dataset | Operand) -> Steps[tuple[Filter, ...]]:
        renewed = recipe.source is self.old.source
        home = self.source if renewed else recipe.source
        steps: tuple[Filter, ...] = ()
        for place, step in enumerate(recipe.steps, 1):
            key = (id(recipe.source), *map(id, recipe.steps[:place]))
            if key not in self._rewritten:
                rewriting = self._step(recipe, place, home, renewed)
                self._rewritten[key] = (*steps, *(yield from rewriting))
            steps = self._rewritten[key]
            renewed |= isinstance(step, Combine) and any(map(self.touches, step.operands))
        return steps

    def _step(
        self, recipe: Dataset | Operand, place: int, home: Table, renewed: bool
    ) -> Steps[tuple[Filter, ...]]:
        """What becomes of the step that is `place`th. Its rows are others if `renewed`."""
        step = recipe.steps[place - 1]
        if isinstance(step, Combine):
            return ((yield from self._combining(step, home)),)
        if renewed and names_rows(step):
            self.notices.append(
                Text(
                    "This step named rows of the earlier data, so it is left out: {step}",
                    step=step.caption(),
                )
            )
            return ()
        aligned = any(isinstance(later, Realign) for later in recipe.steps[place : place + 1])
        if renewed and isinstance(step, AddResults) and not aligned:
            pipeline = Pipeline(steps=recipe.steps, target=recipe.target).up_to(place)
            chain, table = yield from pipeline.fit(recipe.source)
            made = [column.name for column in getattr(chain.links[-1].transform, "columns", ())]
            if table[made[0]].labelled or not step.replace:
                return step, Realign.like(table, made)
        return (step,)

    def _combining(self, step: Combine, home: Table) -> Steps[Combine]:
        operands = []
        for operand in step.operands:
            if self.touches(operand):
                own = operand.source is self.old.source
                steps = yield from self._steps(operand)
                source = self.source if own else operand.source
                if own and step.file:
                    alone = len(step.operands) == 1 and self.new.origin
                    step = step.changed(file=self.new.origin[0] if alone else "")
                operand = operand.changed(
                    name=self._name(operand.name),
                    source=source,
                    steps=steps,
                    table=(yield from operand_table(source, steps, operand.target)),
                    notices=self.new.notices if own and operand.notices else operand.notices,
                )
            operands.append(operand)
        own_name = self._name(step.own_name)
        return step.changed(operands=tuple(operands), home=fingerprint(home), own_name=own_name)


def names_rows(step: Filter) -> bool:
    """Whether it picks its rows or cells by their numbers, which mean nothing in other data."""
    return step.scope() == "cells" or isinstance(step, KeepRows)


def _sources(recipe: Dataset | Operand) -> set[int]:
    return {id(source) for _, source in sources_of(recipe)}


def _among(run: Run, runs: Sequence[Run]) -> bool:
    return any(run is other for other in runs)


def _kind(column: Column) -> str:
    """A column without a value counts as changed."""
    if column.missing == len(column.values):
        return "empty"
    return "labels" if column.labelled else column.kind


def _alteration(before: Column, after: Column) -> Text:
    if _kind(after) == "empty":
        return Text("{name} is empty in it.", name=after.name)
    words = {"labels": Text("labels"), "numeric": Text("numbers"), "date": Text("dates")}
    return Text(
        "{name} held {before}, and now holds {after}, such as {examples}.",
        name=after.name,
        before=words[_kind(before)],
        after=words[_kind(after)],
        examples=list(dict.fromkeys(_examples(after)))[:3],
    )


def _examples(column: Column) -> Iterator[str]:
    """Those that are no number come first, since they are what changed a column of numbers."""
    cells = column.labels[:5000] or map(column.show, column.values[~np.isnan(column.values)][:9])
    return iter(sorted(cells, key=lambda cell: cell.lstrip("-").replace(".", "", 1).isdigit()))


def _in_role_of(column: Column, model: Column) -> Column:
    """The reader's guesses about the first file stand, so that the same columns are inputs."""
    kind = model.kind if column.labelled and model.labelled else column.kind
    return replace(column, kind=kind, aside=model.aside, identifies=model.identifies)


def _sentences(texts: Sequence[Text]) -> Text:
    first, *rest = texts[:8] if len(texts) <= 8 else [*texts[:7], texts[-1]]
    return Text("{first} {second}", first=first, second=_sentences(rest)) if rest else first
