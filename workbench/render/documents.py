"""What the command prints and a report holds about a dataset and a run."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

import numpy as np

from algorithms.contract.steps import Steps
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Label, Text, format_number
from algorithms.evaluation.learner_views import prediction_picture
from algorithms.report.blocks import Block, Cell, Grid, Heading, Notice, Report, flattened
from algorithms.report.chart import Chart
from algorithms.report.hierarchy import Hierarchy
from workbench.session.dataset import Dataset
from workbench.session.runs import Run
from workbench.session.settings import settings_in

_BRIEF_STEPS = 6

KINDS = {"numeric": N_("numeric"), "nominal": N_("nominal"), "date": N_("date"), "text": N_("text")}


def size_line(name: str, table: Table) -> Text:
    return Text(
        "{name}: {rows:row|rows}, {columns:column|columns}",
        name=name,
        rows=table.rows,
        columns=len(table.columns),
    )


def columns_grid(table: Table) -> Grid:
    cells: list[list[Cell]] = [
        [column.name, Text(KINDS[column.kind]), column.missing, _contents(column)]
        for column in table.columns
    ]
    header = [Text("Column"), Text("Kind"), Text("Missing"), Text("Values")]
    return Grid("", header, cells)


def _contents(column: Column) -> Label:
    if column.labelled:
        return Text("{labels}", labels=[label[:30] for label in column.labels])
    if np.isnan(column.span[0]):
        return ""
    show = column.show if column.kind == "date" else format_number
    return Text("{low} to {high}", low=show(column.span[0]), high=show(column.span[1]))


def dataset_summary(dataset: Dataset) -> Report:
    return (
        size_line(dataset.name, dataset.source),
        *map(Notice, dataset.notices),
        columns_grid(dataset.source),
    )


def run_summary(run: Run, *, brief: bool = False) -> Report:
    """The data, steps and settings behind a run, and its result in a line. A `brief` one puts
    the settings on one line, and likewise the steps after the first few."""
    table = run.fitted.table
    facts: list[tuple[Label, Cell]] = [(Text("Data"), size_line(run.dataset.name, table))]
    facts.append((Text("Target"), table.target or Text("None")))
    facts.append((Text("Inputs"), Text("{labels}", labels=run.fitted.used)))
    steps = [step.caption() for step in run.dataset.steps]
    listed = steps[:_BRIEF_STEPS] if brief else steps
    facts += [(Text("Filter {number}", number=n), step) for n, step in enumerate(listed, 1)]
    if further := steps[len(listed) :]:
        facts.append((Text("Further filters"), Text("{labels}", labels=further)))
    settings = [
        (run.algorithm.setting_title(path), setting.caption(value))
        for path, setting, value in settings_in(run.algorithm)
        if not setting.hidden and (not setting.advanced or setting.plain(value) != setting.default)
    ]
    if brief and settings:
        pairs = [Text("{setting}: {value}", setting=name, value=value) for name, value in settings]
        settings = [(Text("Settings"), Text("{labels}", labels=pairs))]
    facts += settings
    facts.append((Text("Seed"), str(run.seed)))
    if run.evaluation is not None:
        facts.append((Text("Test"), run.evaluation.protocol.caption()))
    if headline := run.headline():
        facts.append((Text("Result"), headline))
    return (Grid("", ["", ""], [list(fact) for fact in facts]), *map(Notice, run.notices))


def printed_document(run: Run) -> Steps[Report]:
    """What the command prints: the text view if there is one, else the first two views."""
    views = [view for view in run.views() if not view.on_demand]
    blocks: list[Block] = [Heading(Text(run.algorithm.title)), *run_summary(run)]
    for view in [view for view in views if view.key == "text"] or views[:2]:
        blocks += yield from view.building()
    return tuple(blocks)


def main_picture(run: Run) -> Steps[Report]:
    """The model's own first picture, else that of its predictions, else its first view."""
    views = [view for view in run.fitted.model.views(run.fitted.table) if not view.on_demand]
    first = (yield from views[0].building()) if views else ()
    if run.evaluation is None or any(isinstance(b, Chart | Hierarchy) for b in flattened(first)):
        return first
    return prediction_picture(run.fitted, run.evaluation)


def explanations(run: Run) -> Iterator[Report]:
    for step in chain(run.replay(), run.replay_evaluation()):
        if step.explain is not None:
            yield step.explain()
