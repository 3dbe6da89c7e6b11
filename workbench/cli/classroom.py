"""The subcommands for exercises: exercise, assign and mark."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from algorithms.core.table import Table
from algorithms.core.text import Problem, Text
from algorithms.report.blocks import Heading
from workbench.classroom import assignments, catalog, marking, worksheets
from workbench.classroom.assignments import ASSIGNMENT_SUFFIX, MOST_STUDENTS, Assignment, Item
from workbench.cli.loading import load_dataset, watched
from workbench.cli.outputs import check_output, print_json
from workbench.files.export.writing import writing
from workbench.files.text.decoding import encoding_of
from workbench.render.language import say, tr
from workbench.render.text import as_text
from workbench.session.dataset import preparing


def exercise(given: Namespace) -> None:
    check_output(given.out, worksheets.SUFFIXES)
    if given.kind is None:
        return _list_kinds(given)
    if given.kind not in catalog.KINDS and Path(given.kind).suffix:
        return _print_assignment(given)
    if not 1 <= given.count <= MOST_STUDENTS or (given.json and given.count > 1):
        raise Problem("--count is from 1 to {most}, and 1 with --json.", most=MOST_STUDENTS)
    kind, own = catalog.kind(given.kind), _own_table(given)
    made = [kind.exercise(given.variant + place, own) for place in range(given.count)]
    if given.out:
        _write(given, tr(kind.title), partial(worksheets.variant_sheets, made))
    if given.json:
        print_json(worksheets.exercise_facts(made[0]))
    elif not given.out:
        print(
            "\n\n".join(as_text(worksheets.as_report(e, solutions=given.solutions)) for e in made)
        )


def assign(given: Namespace) -> None:
    path, own = Path(given.out), _own_table(given)
    check_output(given.out, (ASSIGNMENT_SUFFIX,))
    if path.exists():
        raise Problem(
            "{path} exists, and marking its answers needs it. Choose another name.", path=given.out
        )
    items = [Item.of(name.strip(), own) for name in given.kinds.split(",") if name.strip()]
    names = _students(Path(given.students)) if given.students else []
    assignments.write(
        Assignment.of(given.title or path.stem, names, items, assignments.new_id()), path
    )


def mark(given: Namespace) -> None:
    check_output(given.out, marking.SUFFIXES)
    own = [Path(name) for name in (given.assignment, given.out) if name]
    marks = watched(marking.marking(assignments.read_assignment(own[0]), Path(given.folder), own))
    if given.out:
        watched(writing(marks.table(), Path(given.out)))
    if not given.json:
        return print(as_text(marks.report()))
    students = [
        {
            "student": line.student,
            "marks": line.total,
            "out_of": line.possible,
            "exercises": line.marks,
            "file": line.file or None,
        }
        for line in marks.students
    ]
    unmarked = [{"file": line.file, "reason": say(line.note or "")} for line in marks.unmarked]
    print_json({"students": students, "unmarked": unmarked})


COMMANDS = {"exercise": exercise, "assign": assign, "mark": mark}


def _list_kinds(given: Namespace) -> None:
    if given.out:
        raise Problem("Name the exercise to write. namu exercise lists them.")
    if given.json:
        return print_json([{"id": k.id, "title": tr(k.title)} for k in catalog.KINDS.values()])
    for topic, kinds in catalog.TOPICS.items():
        lines = (f"{kind.id}: {tr(kind.title)}" for kind in kinds)
        print(as_text([Heading(Text(topic))]), *lines, "", sep="\n")


def _print_assignment(given: Namespace) -> None:
    if not given.out or given.json or given.file or (given.variant, given.count) != (1, 1):
        raise Problem("For an assignment's worksheets give --out, and perhaps --solutions.")
    assignment = assignments.read_assignment(Path(given.kind))
    _write(given, assignment.title, partial(worksheets.class_sheets, assignment))


def _write(given: Namespace, title: str, sheets: Callable[..., Any]) -> None:
    from workbench.gui.export.headless import write_pieces

    write_pieces(title, partial(sheets, solutions=given.solutions), Path(given.out))


def _own_table(given: Namespace) -> Table | None:
    if given.file is None:
        return None
    dataset = load_dataset(given)
    if given.target is not None:
        dataset = dataset.aimed_at(given.target or None)
    return watched(preparing(dataset)).table


def _students(path: Path) -> list[str]:
    """One name on each line, in any encoding that data files may have."""
    with path.open("rb") as file:
        data = file.read(assignments.LARGEST_FILE)
    try:
        return data.decode(encoding_of(data)).removeprefix("\ufeff").splitlines()
    except UnicodeDecodeError:
        raise Problem(
            "Save {name} as UTF-8 text, with one name on each line.", name=path.name
        ) from None
