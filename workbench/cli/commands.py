"""The subcommands. They run the same requests as the window."""

from __future__ import annotations

import sys
import time
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from algorithms import catalog
from algorithms.contract.methods import Algorithm, Learner
from algorithms.contract.roles import ROLES
from algorithms.contract.views import View
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, Text
from algorithms.evaluation.protocols import Protocol
from algorithms.report.blocks import Heading, Notice, Report
from algorithms.tables.reshape import Combine
from algorithms.weka.reading import Line, is_line, read_line, schemes_of
from workbench.cli.comparing import experiment_of
from workbench.cli.loading import (
    chosen_run,
    import_options,
    load_companion,
    load_dataset,
    load_project,
    refuse_import_options,
    refuse_misfit,
    seed_of,
    target_notices,
    watched,
    with_options,
    with_tables,
)
from workbench.cli.outputs import check_output, print_json, refuse_losing_work
from workbench.files.export.writing import writing
from workbench.files.kinds.identifiers import still_true
from workbench.files.opening import is_project
from workbench.files.options import WRITE_SUFFIXES
from workbench.files.replacing import replacing_data
from workbench.render.documents import dataset_summary, explanations, main_picture, printed_document
from workbench.render.language import say
from workbench.render.text import as_text
from workbench.session.absent import waiting_notices
from workbench.session.dataset import Dataset, Prepared, preparing
from workbench.session.experiment import completing
from workbench.session.experiment_view import (
    EXPERIMENT,
    experiment_facts,
    experiment_notices,
    experiment_report,
    experiment_table,
)
from workbench.session.facts import column_facts, method_facts, run_facts
from workbench.session.outputs import applying, run_output, with_reasons
from workbench.session.project import Project
from workbench.session.report import Composition, Pin
from workbench.session.runs import Request, Run, running
from workbench.session.settings import parse_settings, settings_of


def list_methods(given: Namespace) -> None:
    methods = [method for method in catalog.methods() if getattr(method, "listed", True)]
    _print_notices(catalog.plugins().notices)
    if given.json:
        return print_json([method_facts(method) for method in methods])
    for name, role in ROLES.items():
        print(as_text([Heading(Text(role.heading))]))
        for method in (method for method in methods if method.role == name):
            classes = ", ".join(scheme.short_name for scheme in schemes_of(method))
            print(f"{method.kind}: {say(Text(method.title))}{classes and f' [WEKA: {classes}]'}")
            typed = [s for s in settings_of(method).values() if not s.hidden]
            if typed:
                print("    " + " ".join(f"{s.name}={s.show(s.default)}" for s in typed))
        print()


def info(given: Namespace) -> None:
    dataset = load_dataset(given)
    if not given.json:
        return print(as_text(dataset_summary(dataset)))
    print_json(
        {
            "rows": dataset.source.rows,
            "notices": [say(notice) for notice in dataset.notices],
            "columns": [column_facts(column) for column in dataset.source.columns],
        }
    )


def convert(given: Namespace) -> None:
    check_output(given.out, WRITE_SUFFIXES)
    dataset = load_dataset(given)
    if not dataset.target_chosen and dataset.source.with_target(dataset.target).classes is None:
        dataset = dataset.aimed_at(None, chosen=False)  # filtered like any other number
    dataset = with_options(dataset, given, learner=False)
    prepared = _prepare(dataset, given)
    written = watched(writing(prepared.table, Path(given.out)))
    gone = set(dataset.source.names).difference(prepared.table.names)
    _print_notices([*still_true(dataset.notices, gone), *prepared.notices, *written])


def run(given: Namespace) -> None:
    line = read_line(given.method) if is_line(given.method) else None
    algorithm = line.algorithm if line else catalog.method(given.method)()
    check_output(given.out, WRITE_SUFFIXES)
    check_output(given.plot, (".png", ".svg", ".pdf"))
    check_output(given.report, (".pdf", ".docx", ".html", ".htm"))
    check_output(given.save, (".namu",))
    typed = _typed(given.set)
    if given.from_run is None:
        _with_typed(algorithm, typed)  # refuses a bad setting before the file is read

    began = time.perf_counter()
    request, notices = _request(algorithm, line, typed, given)
    read_seconds = time.perf_counter() - began
    refuse_misfit(request.algorithm, request.prepared.table_for(request.algorithm))
    result = watched(running(request)).changed(number=1)
    notices = still_true(notices, result.fitted.read)
    notices += target_notices(result.dataset, result.fitted.table.target)
    shown = watched(_named_view(result, given.view).building()) if given.view else ()
    _write_outputs(result, shown, given)

    steps = [as_text(report, trees=False) for report in explanations(result)] if given.steps else []
    if given.json:
        facts = _run_json(result, notices, read_seconds)
        return print_json(facts | ({"steps": steps} if given.steps else {}))
    print(as_text([*map(Notice, notices), *watched(printed_document(result)), *shown]))
    for number, step in enumerate(steps, 1):
        print(f"\n{as_text([Heading(Text('Step {number}', number=number))])}\n\n{step}")


def compare(given: Namespace) -> None:
    check_output(given.out, WRITE_SUFFIXES)
    check_output(given.report, (".pdf", ".docx", ".html", ".htm"))
    experiment = watched(completing(experiment_of(given)))
    if given.json:
        print_json({"results": experiment_facts(experiment, say)})
        _print_notices(list(experiment_notices(experiment)))
    else:
        print(as_text(experiment_report(experiment)))
    if all(outcome.failure for line in experiment.lines for outcome in line.outcomes):
        raise Problem("No method could be tested on any of the files.")
    if given.out:
        _print_notices(watched(writing(experiment_table(experiment, say), Path(given.out))))
    if given.report:
        from workbench.gui.export.headless import write_report

        report = Composition(items=(Pin(view=EXPERIMENT, experiment=experiment),))
        write_report(Project(dataset=experiment.datasets[0], reports=(report,)), Path(given.report))


def predict(given: Namespace) -> None:
    check_output(given.out, WRITE_SUFFIXES)
    model = chosen_run(load_project(given.project), given.from_run)
    dataset = load_dataset(given, like=model.dataset)
    applied = watched(applying(model, dataset.source))
    if given.why:
        applied = watched(with_reasons(model, applied))
    notices = [*still_true(dataset.notices, model.fitted.read), *applied.notices]
    if given.out:
        notices += watched(writing(applied.table, Path(given.out)))
    if given.json:
        columns = {column.name: _cells(column) for column in applied.added}
        return print_json(
            {
                "algorithm": model.algorithm.kind,
                "rows": applied.table.rows,
                "notices": [say(notice) for notice in notices],
                "predictions": next(iter(columns.values()), []),
                "columns": columns,
            }
        )
    _print_notices(notices)
    if not given.out:
        print("\t".join(["row", *(column.name for column in applied.added)]))
        for place, row in enumerate(applied.table.ids):
            print(row, *(column.show(column.values[place]) for column in applied.added), sep="\t")


def rerun(given: Namespace) -> None:
    check_output(given.report, (".pdf", ".docx", ".html", ".htm"))
    check_output(given.save, (".namu",))
    project = load_project(given.project)
    _print_notices(waiting_notices(project.waiting))
    began = time.perf_counter()
    result = watched(replacing_data(project, given.file, import_options(given), given.table))
    seconds = time.perf_counter() - began
    seconds -= sum(run.fit_seconds + run.test_seconds for run in result.runs)
    project = result.applied_to(project)
    if given.report:
        from workbench.gui.export.headless import write_report

        write_report(project.changed(runs=result.runs), Path(given.report))
    if given.save:
        from workbench.files.project.archive import save_project

        watched(save_project(project, Path(given.save)))
    if given.json:
        runs = [_run_json(run, result.notices, seconds) for run in result.runs]
        return print_json({"runs": runs, "notices": [say(notice) for notice in result.notices]})
    print(as_text([result.summary, *map(Notice, result.notices)]))
    for run in result.runs:
        print(f"\n{as_text([Heading(run.title), *watched(printed_document(run))])}")


def _run_json(run: Run, notices: Sequence[Text], read_seconds: float) -> dict[str, Any]:
    seconds = {"read": read_seconds, "fit": run.fit_seconds, "test": run.test_seconds}
    told = [say(notice) for notice in (*notices, *run.notices)]
    return run_facts(run) | {"notices": told, "seconds": seconds}


def _in_the_classroom(given: Namespace) -> None:
    from workbench.cli import classroom  # it loads most of the methods

    classroom.COMMANDS[given.command](given)


COMMANDS: dict[str, Callable[[Namespace], None]] = {
    "list": list_methods,
    "info": info,
    "run": run,
    "compare": compare,
    "predict": predict,
    "rerun": rerun,
    "convert": convert,
    "exercise": _in_the_classroom,
    "assign": _in_the_classroom,
    "mark": _in_the_classroom,
}


def _typed(pairs: list[str]) -> dict[str, str]:
    typed = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise Problem("Write a setting as name=value, not {text}.", text=pair)
        typed[name.strip()] = text
    return typed


def _with_typed(algorithm: Algorithm, typed: dict[str, str]) -> Algorithm:
    return algorithm.changed(**parse_settings(algorithm, typed))


def _request(
    algorithm: Algorithm, line: Line | None, typed: dict[str, str], given: Namespace
) -> tuple[Request, list[Text]]:
    protocol, seed, test, test_origin = Protocol(), 1, None, ""
    more: tuple[Table, ...] = ()
    threshold = None
    left_out: tuple[str, ...] = ()
    if given.from_run is None:
        dataset = load_dataset(given)
    elif not is_project(given.file):
        raise Problem("--from-run needs a project, and {path} is not one.", path=given.file)
    else:
        refuse_import_options(given)
        earlier = chosen_run(load_project(given.file), given.from_run)
        dataset, seed, more = earlier.dataset, earlier.seed, earlier.more
        protocol, test = earlier.protocol or protocol, earlier.test
        threshold, left_out = earlier.fitted.threshold, earlier.left_out
        if earlier.algorithm.kind == algorithm.kind and line is None:
            algorithm = earlier.algorithm
    algorithm = _with_typed(algorithm, typed)
    if "seed" in typed and given.from_run is None:
        seed = algorithm.at("seed")
        algorithm = algorithm if line is None else algorithm.changed(own_seed=None)
    more += tuple(load_companion(name, given, dataset).table for name in given.more)
    notices = list(dataset.notices)
    if given.test is not None:
        if not isinstance(algorithm, Learner):
            notices.append(Text("--test is ignored, because only learners are evaluated."))
        elif (protocol := Protocol.parse(given.test)).method == "file":
            test_file = load_companion(given.test, given, dataset)
            test, test_origin = test_file.table, given.test
            notices += test_file.notices
    dataset = with_options(dataset, given, learner=isinstance(algorithm, Learner))
    if line is not None:
        dataset = dataset.changed(steps=(*dataset.steps, *line.steps))
    if isinstance(algorithm, Combine):
        algorithm = with_tables(algorithm, dataset)
    if given.positive is not None:
        dataset = dataset.changed(positive=given.positive)
    if given.costs is not None:
        protocol = protocol.changed(**parse_settings(Protocol, {"costs": given.costs}))
    if given.threshold is not None:
        protocol = protocol.changed(least_cost=given.threshold == "cost")
        threshold = None if protocol.least_cost else _probability(given.threshold)
    prepared = watched(_prepare(dataset, given).aimed_for(algorithm))
    request = Request(prepared, algorithm, protocol, seed_of(given, seed), test, test_origin)
    request = replace(request, threshold=threshold)
    return replace(request, left_out=left_out, more=more, more_origins=tuple(given.more)), notices


def _probability(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise Problem("The threshold must be from 0 to 1, not {value}.", value=text) from None


def _prepare(dataset: Dataset, given: Namespace) -> Prepared:
    prepared = watched(preparing(dataset))
    if given.target is not None and dataset.target is not None:
        prepared.table[dataset.target]
    return prepared


def _named_view(run: Run, name: str) -> View:
    views = {view.key: view for view in run.views()}
    if name not in views:
        raise Problem("There is no view {name}. Views: {known}.", name=name, known=", ".join(views))
    return views[name]


def _write_outputs(result: Run, shown: Report, given: Namespace) -> None:
    """`shown` is the view that was asked for, if any."""
    project = Project(
        dataset=result.dataset, runs=(result,), settings=(result.algorithm,), seed=result.seed
    )
    if given.save:
        from workbench.files.project.archive import save_project

        refuse_losing_work(given)  # a window may have saved there during the run
        watched(save_project(project, Path(given.save)))
    if given.out:
        _print_notices(watched(writing(watched(run_output(result)), Path(given.out))))
    if given.plot:
        from workbench.gui.export.headless import write_plot

        write_plot(shown or watched(main_picture(result)), Path(given.plot))
    if given.report:
        from workbench.gui.export.headless import write_report
        from workbench.render.sections import report_of

        report = report_of(project)
        pins = [Pin(view=given.view, runs=(result,))] if given.view else []
        report = report.changed(items=(*report.items, *pins))
        write_report(project.changed(reports=(report,)), Path(given.report))


def _cells(column: Column) -> list[Any]:
    if column.labelled:
        labels = [*column.labels, None]
        return [labels[code] for code in column.codes.tolist()]
    return list(column.values.tolist())


def _print_notices(notices: Sequence[Text]) -> None:
    for notice in notices:
        print(as_text([Notice(notice)]), file=sys.stderr)
