"""An experiment's table of means, deviations and marks: to read, to export and as JSON."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from algorithms.contract.views import Pick, View
from algorithms.core.frames import from_frame
from algorithms.core.table import Table
from algorithms.core.text import Label, Remark, Text, format_number
from algorithms.evaluation.views.comparison import t_test_working
from algorithms.report.blocks import Cell, Grid, Notice, Reply, Report
from workbench.session.experiment import Entrant, Experiment, Line, Outcome, Verdict

EXPERIMENT = "experiment"


def experiment_view(experiment: Experiment) -> View:
    base = Pick("base", Text("Test against"), [name_of(each) for each in experiment.entrants])
    build = partial(experiment_report, experiment)
    return View(EXPERIMENT, Text("Experiment"), build, (base,), explain=_explanation)


def name_of(entrant: Entrant) -> Label:
    return entrant.name or Text(entrant.learner.title)


def experiment_report(experiment: Experiment, base: int = 0) -> Report:
    lines, names = experiment.lines, [name_of(entrant) for entrant in experiment.entrants]
    verdicts = [experiment.verdicts(line, base) for line in lines]
    cells: list[list[Cell]] = [
        [_measure(line), *map(_figures, row), *[None] * (len(names) - len(row))]
        for line, row in zip(lines, verdicts, strict=True)
    ]
    strong = np.zeros((len(lines) + 1, len(names) + 1), np.bool_)
    marks: list[list[str]] = [[] for _ in names]
    for number, row in enumerate(verdicts):
        for place, verdict in enumerate(row):
            strong[number, place + 1] = bool(verdict.mark)
            marks[place] += [verdict.mark] if verdict.test else []
    totals = [f"({m.count('v')}/{m.count('')}/{m.count('*')})" if m else None for m in marks]

    def explain(row: int, column: int) -> Reply:
        if row >= len(lines) or not 0 < column <= len(verdicts[row]):
            return Reply(explain=_explanation())
        return Reply(explain=_working(verdicts[row][column - 1], names[column - 1], names[base]))

    grid = Grid(
        "",
        [Text("Measure"), *names],
        [*cells, [None, *totals]],
        [*(line.name for line in lines), "(v/ /*)"],
        strong=strong,
        on_cell=explain,
        caption=Text(
            "Mean ± standard deviation over the folds. v is better than {base} and * is worse, by "
            "the corrected paired t-test at 5%. The last line counts the wins, ties and losses.",
            base=names[base],
        ),
    )
    return grid, *_tests(experiment), *map(Notice, experiment_notices(experiment))


def _first_scored(line: Line) -> Outcome | None:
    return next((outcome for outcome in line.outcomes if outcome.failure is None), None)


def _measure(line: Line) -> Cell:
    if (first := _first_scored(line)) is None:
        return None
    if first.classifies:
        return Text("% correct of {target}", target=first.target)
    return Text("RMSE of {target}", target=first.target)


def _figures(verdict: Verdict) -> Cell:
    outcome = verdict.outcome
    if outcome.failure is not None:
        return Text("failed")
    show = "{:.2f}".format if outcome.classifies else format_number
    spread = "" if np.isnan(outcome.deviation) else f" ± {show(outcome.deviation)}"
    return f"{show(outcome.mean)}{spread} {verdict.mark}".strip()


def _tests(experiment: Experiment) -> Iterator[Text]:
    tables: dict[Text, list[str]] = {}
    for line in experiment.lines:
        if first := _first_scored(line):
            tables.setdefault(first.protocol.caption(), []).append(line.name)
    for test, names in tables.items():
        if len(tables) == 1:
            yield Text("Test: {test}.", test=test)
        else:
            yield Text("Test on {names}: {test}.", names=names, test=test)


def experiment_notices(experiment: Experiment) -> Iterator[Text]:
    """What all the methods say of a table is said once."""
    if experiment.waiting:
        yield Text("Pairs that have not been run: {count}.", count=experiment.waiting)
    for line in experiment.lines:
        said = [_said(line, outcome) for outcome in line.outcomes]
        read = line.dataset.notices if line.dataset else ()
        shared = [n for n in read if not isinstance(n, Remark)]
        shared += [n for own in said[:1] for n in own if all(n in other for other in said)]
        yield from (Text("{run}: {notice}", run=line.name, notice=notice) for notice in shared)
        for entrant, own in zip(experiment.entrants, said, strict=False):
            pair = Text("{method} on {name}", method=name_of(entrant), name=line.name)
            yield from (Text("{run}: {notice}", run=pair, notice=n) for n in own if n not in shared)


def _said(line: Line, outcome: Outcome) -> tuple[Text, ...]:
    first = _first_scored(line)
    if outcome.failure is not None or first is None:
        return tuple(filter(None, [outcome.failure]))
    if outcome.signature == first.signature:
        return outcome.notices
    measure = _measure(line.changed(outcomes=(outcome,)))
    apart = Text(
        "Its figure is the {measure}, on folds of its own ({test}), so it gets no mark.",
        measure=measure,
        test=outcome.protocol.caption(),
    )
    return apart, *outcome.notices


def _working(verdict: Verdict, name: Label, base: Label) -> Report:
    if verdict.outcome.failure is not None:
        return (verdict.outcome.failure,)
    return _explanation() if verdict.test is None else t_test_working(verdict.test, name, base)


def _explanation() -> Report:
    return (
        Text(
            "On each table, all methods meet the same folds, and each is compared with the base "
            "fold by fold. The marks do not allow for the number of comparisons, so about one in "
            "twenty may be chance."
        ),
        Text("Click a figure for its test."),
    )


def experiment_facts(experiment: Experiment, say: Callable[[Label], str]) -> list[dict[str, Any]]:
    """A record for each pair that has been run, against the first method."""
    return [
        {
            "data": line.name,
            "method": entrant.name or entrant.learner.kind,
            "mean": outcome.mean,
            "sd": outcome.deviation,
            "mark": verdict.mark,
            "p": verdict.test.p if verdict.test else np.nan,
            "measure": None if failure else "percent_correct" if outcome.classifies else "rmse",
            "test": None if failure else outcome.protocol.argument(),
            "error": say(failure) if failure else None,
        }
        for line in experiment.lines
        for entrant, verdict in zip(experiment.entrants, experiment.verdicts(line), strict=False)
        for outcome, failure in [(verdict.outcome, verdict.outcome.failure)]
    ]


def experiment_table(experiment: Experiment, say: Callable[[Label], str]) -> Table:
    records = [each | {"mark": each["mark"] or None} for each in experiment_facts(experiment, say)]
    return from_frame(pd.DataFrame(records))
