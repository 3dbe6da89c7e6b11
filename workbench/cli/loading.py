"""From the command's options to a prepared dataset."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from algorithms.contract.methods import Algorithm, Filter
from algorithms.contract.steps import Steps, T, finish
from algorithms.core.table import Table
from algorithms.core.text import Problem, Text
from algorithms.filters.edits.steps import SetAside
from algorithms.pipeline.chain import Pipeline
from algorithms.pipeline.target import NumbersAsClasses, last_usable
from algorithms.tables.reshape import Combine
from workbench.files.opening import dataset_of, is_project, reading_like
from workbench.files.operands import with_files
from workbench.files.options import AUTOMATIC, ImportOptions
from workbench.files.reading import Reading, reading
from workbench.session.absent import numbers, waiting_notices
from workbench.session.dataset import Dataset, preparing
from workbench.session.project import Project
from workbench.session.runs import Run
from workbench.session.settings import parse_filter, show_filter, split_names

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "bar": "|"}


def watched(steps: Steps[T]) -> T:
    """Run a loop to its end, with a percentage on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        return finish(steps)
    shown = None
    try:
        while True:
            try:
                progress = next(steps).progress
            except StopIteration as end:
                result: T = end.value
                return result
            if progress is not None and (percent := int(progress * 100)) != shown:
                print(f"\r{percent:3d}%", end="", file=sys.stderr, flush=True)
                shown = percent
    finally:
        steps.close()
        print("\r    \r", end="", file=sys.stderr, flush=True)


def load_project(path: str) -> Project:
    from workbench.files.project.archive import open_project

    project: Project = watched(open_project(Path(path)))
    return project


def chosen_run(project: Project, number: int | None) -> Run:
    runs = [run for run in project.runs if number in (None, run.number)]
    hidden = [each for each in numbers(project.waiting, "run") if number in (None, each)]
    if hidden and max(hidden) > (runs[-1].number if runs else 0):
        raise Problem(waiting_notices(project.waiting)[0])
    if runs:
        return runs[-1]
    if number is None:
        raise Problem("The project holds no model. Run a method, then save it.")
    known = [run.number for run in project.runs]
    raise Problem("There is no run {number}. Runs: {numbers}.", number=number, numbers=known)


def load_dataset(given: Namespace, like: Dataset | None = None) -> Dataset:
    options = import_options(given)
    if is_project(given.file):
        refuse_import_options(given)
        project = load_project(given.file)
        notices = *waiting_notices(project.waiting), *project.dataset.notices
        return project.dataset.changed(notices=notices) if project.waiting else project.dataset
    steps = reading_like(like, given.file, options) if like else reading(given.file, options)
    return dataset_of(watched(steps), given.file, options)


def load_companion(path: str, given: Namespace, dataset: Dataset) -> Reading:
    """A test file, or more training rows. One of the same format takes the first's options."""
    options = import_options(given)
    if Path(path).suffix.lower() != Path(given.file).suffix.lower():
        options = ImportOptions(decimal=options.decimal, date_order=options.date_order)
    options = replace(options, nominal=(), sheet=None, max_rows=None)
    return watched(reading_like(dataset, path, options))


def refuse_import_options(given: Namespace) -> None:
    if import_options(given) != AUTOMATIC:
        raise Problem(
            "{path} is a project, whose data is already read. Leave out --nominal and the import "
            "options.",
            path=given.file,
        )


def import_options(given: Namespace) -> ImportOptions:
    return ImportOptions(
        encoding=given.encoding,
        separator=_SEPARATORS.get(given.separator, given.separator),
        header_row=given.header_row,
        sheet=given.sheet,
        decimal=given.decimal,
        date_order=given.date_order,
        max_rows=given.max_rows,
        keep_totals=given.keep_totals,
        nominal=split_names(given.nominal),
    )


def seed_of(given: Namespace, default: int = 1) -> int:
    seed: int = default if given.seed is None else given.seed
    if not 0 <= seed < 2**32:
        raise Problem("The seed must be from 0 to {high}, not {seed}.", high=2**32 - 1, seed=seed)
    return seed


def with_options(dataset: Dataset, given: Namespace, *, learner: bool) -> Dataset:
    """Add the steps and the target that the options ask for. Only for a `learner` does a guessed
    target stand outside the choice of inputs."""
    source = dataset.source
    filters = [_seeded(parse_filter(text), seed_of(given)) for text in given.filter]
    if shaping := Pipeline(steps=tuple(filters)).reshaping:
        # The options then speak of the columns of the new table.
        aimed = dataset if given.target is None else dataset.aimed_at(given.target or None)
        prepared = watched(preparing(_with_steps(aimed, shaping)))
        dataset, source, filters = prepared.dataset, prepared.table, filters[len(shaping) :]
    inputs, ignored = _names(given.columns, source), _names(given.ignore, source)
    if given.target is not None:
        dataset = dataset.aimed_at(given.target or None)
    elif not learner and dataset.target in (*inputs, *ignored):
        dataset = dataset.aimed_at(None)
    elif learner and (dataset.target in ignored or (dataset.target is None and inputs)):
        rest = source.with_columns(source[name] for name in source.names if name not in ignored)
        dataset = dataset.aimed_at(last_usable(rest), chosen=False)

    before: list[Filter] = []
    after: list[Filter] = []
    if inputs:
        others = tuple(name for name in source.names if name not in (*inputs, dataset.target))
        # A name that the file lacks may be made by a filter, so it is looked for after them.
        place = before if all(name in source for name in inputs) else after
        place += [SetAside(columns=others)] if others else []
        place.append(SetAside(columns=inputs, aside=False))
    if ignored:
        place = before if all(name in source for name in ignored) else after
        place.append(SetAside(columns=ignored))
    if _names_no_target(given, dataset.changed(source=source, steps=(*dataset.steps, *filters))):
        dataset = dataset.aimed_at(None)
    return _with_steps(dataset.changed(steps=(*dataset.steps, *before)), (*filters, *after))


def _with_steps(dataset: Dataset, steps: Sequence[Filter]) -> Dataset:
    for step in steps:
        step = with_tables(step, dataset) if isinstance(step, Combine) else step
        dataset = _ready_for(step, dataset)
        dataset = dataset.changed(steps=(*dataset.steps, step))
    return dataset


def with_tables(step: Combine, dataset: Dataset) -> Combine:
    """With its files read, and with the key that Namu proposes written in."""
    step = watched(with_files(step, dataset))
    table = watched(dataset.pipeline.fit(dataset.source))[1]
    step.check(table)
    return step.settled(table)


def _names_no_target(given: Namespace, dataset: Dataset) -> bool:
    """`none` means no target, unless the file or a filter has a column of that name."""
    if (given.target or "").lower() != "none" or given.target in dataset.source:
        return False
    return all(getattr(step, "name", None) != given.target for step in dataset.steps)


def _ready_for(step: Filter, dataset: Dataset) -> Dataset:
    """A filter that needs a target gets the one that a learner would, and one that needs classes
    gets them from a 0/1 or year target."""

    def conversions(table: Table) -> list[Filter]:
        mends = [objection.mend for objection in step.objections(table)]
        return [mend for mend in mends if isinstance(mend, NumbersAsClasses)]

    source = dataset.source
    table = source.with_target(dataset.target if dataset.target in source else None)
    if not step.objections(table) or (dataset.target is None and dataset.target_chosen):
        return dataset
    prepared = watched(preparing(dataset))
    table = prepared.table
    if dataset.target is None and prepared.last_column in table and step.objections(table):
        aimed = table.with_target(prepared.last_column)
        if conversions(aimed) or not step.objections(aimed):
            dataset, table = dataset.aimed_at(prepared.last_column, chosen=False), aimed
    return dataset.changed(steps=(*dataset.steps, *conversions(table)))


def refuse_misfit(algorithm: Algorithm, table: Table) -> None:
    """Raise the first objection, with the option that would mend it."""
    for objection in algorithm.objections(table):
        mend = show_filter(objection.mend) if objection.mend else None
        if mend is None:
            raise Problem(objection.reason)
        raise Problem("{reason} Add: --filter '{mend}'", reason=objection.reason, mend=mend)


def target_notices(dataset: Dataset, target: str | None) -> Sequence[Text]:
    source = dataset.source
    if dataset.target_chosen or target not in source.names[:-1]:
        return ()
    return (Text("The target is {name}, the last column that can serve.", name=target),)


def _names(text: str, table: Table) -> tuple[str, ...]:
    return (text,) if text in table else split_names(text)


def _seeded(step: Filter, seed: int) -> Filter:
    """With the run's seed, unless one was typed."""
    typed = any(getattr(method, "seed", 1) != 1 for _, method in step.walk())
    return step if typed or "seed" in step.model_fields_set else step.seeded(seed)
