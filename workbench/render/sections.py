"""From the recipe of a report to its pieces, and the standard report for when none is pinned."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from algorithms.contract.choices import by_index
from algorithms.contract.steps import WHOLE, Step, Steps
from algorithms.contract.views import View
from algorithms.core.table import Table
from algorithms.core.text import Label, Problem, Remark, Text
from algorithms.evaluation.views.comparison import comparable
from algorithms.explore.impurity_calculator import calculator_view
from algorithms.explore.sorting import sorted_rows
from algorithms.explore.views import table_views
from algorithms.report.blocks import Cell, Grid, Notice, Report
from algorithms.report.row_names import with_row_names
from workbench.render.documents import columns_grid, main_picture, run_summary, size_line
from workbench.render.gestures import printed
from workbench.render.language import say, tr
from workbench.render.paper import Piece, Words, pieces_of, shortened
from workbench.session.across_runs import COMPARE, runs_shown, views_across_runs
from workbench.session.dataset import Dataset, preparing
from workbench.session.experiment import completing
from workbench.session.experiment_view import EXPERIMENT, experiment_view
from workbench.session.project import Project
from workbench.session.replay import Replay
from workbench.session.report import (
    FITTING,
    OVERVIEW,
    ROWS,
    TESTING,
    Composition,
    Item,
    Passage,
    Pin,
)
from workbench.session.runs import Run

PINNED_ROWS = 30
_BRIEF_ROWS, _MOST_NOTICES = 15, 6
# With the data's, the parts of a run's summary leave a page spare of five, for awkward breaks.
_ROOM_FOR_DATA, _ROOM_FOR_SCORES, _ROOM_FOR_MODEL = 800, 850, 750


@dataclass(frozen=True)
class Section:
    """A pin, worked out."""

    title: str
    pieces: Sequence[Piece]


def report_of(project: Project) -> Composition:
    """The current report, with the standard items if it has none of its own."""
    report = project.reports[-1] if project.reports else Composition()
    if report.items:
        return report
    items: list[Item] = [Pin(view=OVERVIEW, dataset=project.dataset)]
    if project.notes.strip():
        items.append(Passage(heading=tr("Notes"), comment=project.notes))
    items += [Pin(view=EXPERIMENT, experiment=each) for each in project.experiments]
    items += _comparisons(project.runs)
    items += [Pin(view=OVERVIEW, runs=(run,)) for run in project.runs]
    return report.changed(items=tuple(items))


def _comparisons(runs: Sequence[Run]) -> Iterator[Pin]:
    """One for each target that several runs predict."""
    for place, run in enumerate(runs):
        later = [other.evaluation for other in runs[place + 1 :] if other.evaluation]
        if run.evaluation and not any(comparable(run.evaluation, other) for other in later):
            peers = runs_shown(lambda: runs, run, COMPARE)
            if len(peers) > 1:
                yield Pin(view=COMPARE, runs=peers)


def title_of(report: Composition) -> str:
    return report.title.strip() or tr("Report on {names}", names=data_names(report) or "…")


def data_names(report: Composition) -> list[str]:
    datasets = (dataset for pin in report.pins for dataset in pin.datasets)
    return list(dict.fromkeys(dataset.name for dataset in datasets))


class Sections:
    """Works pins out, and remembers them, so that writing between them costs nothing."""

    def __init__(self) -> None:
        # The pin is kept so that the ids in its key stay taken.
        self._built: dict[Hashable, tuple[Pin, Section]] = {}

    def get(self, pin: Pin) -> Section | None:
        found = self._built.get(_recipe(pin))
        return found[1] if found else None

    def pieces(self, report: Composition) -> Steps[list[list[Piece]]]:
        """The title's, then those of each item."""
        tables: dict[int, Table] = {}
        told: set[Hashable] = set()
        pieces: list[list[Piece]] = [[Words(title_of(report), "title")]]
        for item, turn in zip(report.items, WHOLE.split(len(report.items)), strict=True):
            if isinstance(item, Passage):
                pieces.append(_written(item.heading, item.comment))
                continue
            if (section := self.get(item)) is None:
                section = yield from turn.quietly(_section(item, tables))
                self._built[_recipe(item)] = item, section
            pieces.append(_arranged(item, section, _notices(item, told)))
        return pieces


def _recipe(pin: Pin) -> Hashable:
    subject = pin.dataset, pin.experiment, *pin.runs
    held = (*subject, pin.selected, *pin.framings, *pin.options.values())
    return pin.view, pin.step, *pin.options, *map(id, held)


def _written(heading: str, comment: str) -> list[Piece]:
    words = [Words(heading.strip(), "heading"), *map(Words, comment.splitlines())]
    return [each for each in words if each.text.strip()]


def _arranged(pin: Pin, section: Section, notices: Sequence[Piece]) -> list[Piece]:
    heading = pin.heading.strip() or section.title
    wanted = [piece for piece in section.pieces if piece.part in (None, *pin.parts)]
    if wanted and isinstance(wanted[0], Words) and wanted[0].text == heading:
        del wanted[0]
    if pin.runs and pin.view not in (COMPARE, OVERVIEW):
        run = pin.runs[0]
        method, name = Text(run.algorithm.title), run.dataset.name
        source = tr(
            "From run {number}, {method} on {name}.", number=run.number, method=method, name=name
        )
        wanted.append(Words(source, "caption"))
    return [*_written(heading, pin.comment), *notices, *wanted]


def _notices(pin: Pin, told: set[Hashable]) -> list[Piece]:
    """Those that change how a result is read stand with the first pin of their run or file."""
    if pin.experiment is not None:
        return []  # its view has them
    (dataset,) = pin.datasets
    found: list[tuple[Hashable, Text]] = [((dataset.name, n), n) for n in dataset.notices]
    runs = pin.runs if pin.view == COMPARE else pin.runs[:1]
    for run in runs:
        for notice in (each for each in run.notices if not isinstance(each, Remark)):
            shared = all(notice in other.notices for other in runs)
            named = Text("{run}: {notice}", run=run.title, notice=notice)
            found.append(((id(run), notice), notice if shared else named))
    new = {text: None for key, text in found if key not in told and not isinstance(text, Remark)}
    told.update(key for key, _ in found)
    notices = [Words(printed(text)[:600], "notice") for text in new]
    if len(notices) > _MOST_NOTICES:
        more = tr("Further notices: {count}.", count=len(notices) - _MOST_NOTICES)
        notices[_MOST_NOTICES:] = [Words(more, "notice")]
    return [notice for notice in notices if notice.text]


def _section(pin: Pin, tables: dict[int, Table]) -> Steps[Section]:
    """A pin that cannot be drawn, as after its column has gone, says why in its place."""
    try:
        if pin.experiment is not None:
            view = experiment_view((yield from completing(pin.experiment)))
            return Section(
                tr("The methods compared"), (yield from _viewed(pin, view, Table.of(())))
            )
        if pin.dataset is None:
            return (yield from _of_run(pin, pin.runs[0]))
        if id(pin.dataset) not in tables:
            tables[id(pin.dataset)] = (yield from preparing(pin.dataset)).table
        return (yield from _of_table(pin, pin.dataset, tables[id(pin.dataset)]))
    except Problem as problem:
        return Section(tr("This view cannot be drawn"), [Words(say(problem.text), "notice")])


def _of_table(pin: Pin, dataset: Dataset, table: Table) -> Steps[Section]:
    if pin.view == OVERVIEW:
        blocks = size_line(dataset.name, table), *_steps(dataset), columns_grid(table)
        return Section(tr("Data"), shortened(pieces_of(blocks, most_rows=25), _ROOM_FOR_DATA))
    if pin.view == ROWS:
        return Section(tr("Rows of {name}", name=dataset.name), pieces_of((_rows(pin, table),)))
    view = _view(pin, (*table_views(table), calculator_view()))
    pieces = yield from _viewed(pin, view, table)
    first = pieces[0] if pieces and view.more_options else None
    titled = isinstance(first, Words) and first.style == "label"
    return Section(first.text if isinstance(first, Words) and titled else say(view.title), pieces)


def _steps(dataset: Dataset) -> Report:
    captions = [step.caption() for step in dataset.steps]
    return (Text("Prepared by these steps: {steps}.", steps=captions),) if captions else ()


def _rows(pin: Pin, table: Table) -> Grid:
    """The selected rows, or else the first, in the order that they were shown in."""
    rows = np.arange(table.rows)
    if pin.selected is not None:
        rows = np.flatnonzero(np.isin(table.ids, pin.selected))
    if "sort" in pin.options:
        rows = sorted_rows(table[pin.options["sort"]], rows, bool(pin.options.get("descending")))
    cells: list[list[Cell]] = [
        [c.values[row] if c.kind == "numeric" else c.show(c.values[row]) for c in table.columns]
        for row in rows[:PINNED_ROWS]
    ]
    names = [str(number) for number in table.ids[rows[:PINNED_ROWS]]]
    count = Text("{shown} of {rows:row|rows}.", shown=len(names), rows=table.rows)
    return Grid("", table.names, cells, names, digits=6, caption=count)


def _of_run(pin: Pin, run: Run) -> Steps[Section]:
    if pin.view == OVERVIEW:
        return Section(say(run.title), (yield from _summary(run)))
    if pin.view in (FITTING, TESTING):
        number = ".".join(str(position + 1) for position in pin.step)
        title: Label = Text("Step {number}", number=number)
        pieces = pieces_of(with_row_names((yield from _replayed(pin, run)), run.fitted.table))
    else:
        views = (
            views_across_runs(lambda: pin.runs, run, overlay=True)
            if run.evaluation
            else run.views()
        )
        view = _view(pin, (*views, calculator_view()))
        title, pieces = view.title, (yield from _viewed(pin, view, run.fitted.table))
    if pin.view == COMPARE:
        return Section(tr("The runs compared"), pieces)
    return Section(tr("{method}: {view}", method=Text(run.algorithm.title), view=title), pieces)


def _summary(run: Run) -> Steps[list[Piece]]:
    """The data, steps and test; the scores; and the main picture."""

    def brief(report: Report) -> list[Piece]:
        return pieces_of(with_row_names(report, run.fitted.table), most_rows=_BRIEF_ROWS)

    facts = [block for block in run_summary(run, brief=True) if not isinstance(block, Notice)]
    pieces = pieces_of(facts)
    views = [view for view in run.views() if not view.on_demand]
    scores = brief((yield from views[0].building())) if run.evaluation else []
    picture = _headed(Text("The model"), brief((yield from main_picture(run))))
    if not run.evaluation and len(views) > 1:
        picture += _headed(views[1].title, brief((yield from views[1].building())))
    room = _ROOM_FOR_MODEL + (0 if scores else _ROOM_FOR_SCORES)
    return [*pieces, *shortened(scores, _ROOM_FOR_SCORES), *shortened(picture, room)]


def _headed(heading: Text, pieces: list[Piece]) -> list[Piece]:
    """Under a heading, unless they open with one of their own."""
    if not pieces or (isinstance(pieces[0], Words) and pieces[0].leads):
        return pieces
    return [Words(say(heading), "subheading", pieces[0].part), *pieces]


def _view(pin: Pin, views: Sequence[View]) -> View:
    found = next((view for view in views if view.key == pin.view), None)
    if found is None:
        raise Problem("There is no view {name} of this result.", name=pin.view)
    return found


def _viewed(pin: Pin, view: View, table: Table) -> Steps[list[Piece]]:
    report = yield from view.building(by_index(view, pin.options, strict=True))
    explanation = pieces_of(view.explain() if view.explain else ())
    return [
        *pieces_of(with_row_names(report, table), pin.framings, pin.selected),
        *(replace(piece, part="explanation") for piece in explanation),
    ]


def _replayed(pin: Pin, run: Run) -> Steps[Report]:
    loop: Callable[[], Iterator[Step]] | None
    loop, step = run.replay if pin.view == FITTING else run.replay_evaluation, None
    for position in pin.step:
        found = None
        if loop is not None:
            replay = Replay(loop, run.fitted.table.rows)
            found = yield from replay.seeking(position)
            replay.close()
        if found is None or found[0] != position:
            raise Problem("The replay no longer has this step.")
        step = found[1]
        loop = step.inside
    return step.explain() if step and step.explain else ()
