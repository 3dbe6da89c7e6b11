"""Marks a folder of answer files. Every question is worked out again from the student's name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from algorithms.contract.steps import Step, Steps
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, Text
from algorithms.report.blocks import Cell, Grid, Report
from workbench.classroom import assignments, catalog
from workbench.classroom.answers import is_right
from workbench.classroom.assignments import Answers, Assignment, name_key, tidy_name
from workbench.render.language import say, tr

MOST_FILES = 5000
SUFFIXES = (".xlsx", ".csv", ".tsv")


@dataclass(frozen=True)
class Line:
    """A student's `marks` for each exercise, of `possible` in all; or a `note` on why not."""

    student: str = ""
    file: str = ""
    marks: tuple[int, ...] = ()
    possible: int | None = None
    note: Text | None = None

    @property
    def total(self) -> int | None:
        return sum(self.marks) if self.marks else None


@dataclass(frozen=True)
class Marks:
    """A line for each student, in the order of the teacher's list, and one for each other file."""

    assignment: Assignment
    students: Sequence[Line]
    unmarked: Sequence[Line]

    @property
    def summary(self) -> Text:
        marked = sum(bool(line.marks) for line in self.students)
        return Text(
            "Students marked: {marked}. With no answer file: {absent}. Files not marked: {files}.",
            marked=marked,
            absent=len(self.students) - marked,
            files=len(self.unmarked),
        )

    def table(self) -> Table:
        """The spreadsheet, in the language in use. Names are text, whatever they look like."""
        lines = [*self.students, *self.unmarked]

        def words(name: str, cells: list[str]) -> Column:
            codes = [place if cell else np.nan for place, cell in enumerate(cells)]
            return Column(name, np.array(codes, np.float64), "text", tuple(cells))

        def figures(name: str, cells: Sequence[float | None]) -> Column:
            return Column(name, np.array(cells, np.float64))

        each = (
            figures(
                f"{place + 1}. {tr(catalog.kind(item.kind).title)}",
                [line.marks[place] if line.marks else None for line in lines],
            )
            for place, item in enumerate(self.assignment.exercises)
        )
        return Table.of(
            [
                words(tr("Student"), [line.student for line in lines]),
                figures(tr("Marks"), [line.total for line in lines]),
                figures(tr("Out of"), [line.possible for line in lines]),
                *each,
                words(tr("File"), [line.file for line in lines]),
                words(tr("Remarks"), [say(line.note or "") for line in lines]),
            ]
        )

    def report(self) -> Report:
        heads = Text("Student"), Text("Marks"), Text("Out of"), Text("File")
        cells: list[list[Cell]] = [
            [line.student, line.total, line.possible, line.note or line.file]
            for line in self.students
        ]
        reasons: list[list[Cell]] = [[line.file, line.note] for line in self.unmarked]
        listed = Grid(Text("Files not marked"), [Text("File"), Text("Remarks")], reasons)
        return self.summary, *[Grid("", heads, cells)] * bool(cells), *[listed] * bool(reasons)


def marking(assignment: Assignment, folder: Path, skipped: Sequence[Path] = ()) -> Steps[Marks]:
    """Of a student's several files, the one saved last counts. `skipped` are the teacher's own."""
    files = list(islice(_files(folder, {path.resolve() for path in skipped}), MOST_FILES + 1))
    if len(files) > MOST_FILES:
        raise Problem("{path} holds more than {limit} files.", path=str(folder), limit=MOST_FILES)
    returned: dict[str, list[tuple[Answers, Line]]] = {name_key(n): [] for n in assignment.students}
    unmarked = []
    for number, path in enumerate(sorted(files)):
        file = tidy_name(path.relative_to(folder).as_posix())
        try:
            answers, line = yield from _marked(assignment, path, file)
            returned.setdefault(name_key(line.student), []).append((answers, line))
        except Problem as problem:
            unmarked.append(Line(file=file, note=problem.text))
        yield Step((number + 1) / len(files))

    students: dict[str, Line] = {}
    for key, found in returned.items():
        for _, line in sorted(found, key=lambda pair: pair[0].saved, reverse=True):
            if (kept := students.setdefault(key, line)) is not line:
                note = Text(
                    "{name} also returned {file}, which counts.", name=line.student, file=kept.file
                )
                unmarked.append(Line(file=line.file, note=note))
    absent = Text("No answer file was returned.")
    listed = [students.get(name_key(name), Line(name, note=absent)) for name in assignment.students]
    return Marks(assignment, listed or [students[key] for key in sorted(students)], unmarked)


def _files(folder: Path, skipped: set[Path]) -> Iterator[Path]:
    """Course sites give each student a folder, so those inside are searched too."""
    if not folder.is_dir():
        raise Problem("There is no folder {path}.", path=str(folder))
    for path in folder.rglob("*"):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.is_file() and not hidden and path.resolve() not in skipped:
            yield path


def _marked(assignment: Assignment, path: Path, file: str) -> Steps[tuple[Answers, Line]]:
    answers = assignments.read(path)
    if not isinstance(answers, Answers):
        raise Problem("This is an assignment, with no answers in it.")
    theirs = answers.assignment
    if theirs.id != assignment.id:
        raise Problem(
            "These answers are for another assignment, {title}.", title=tidy_name(theirs.title)
        )
    if theirs.exercises != assignment.exercises:
        raise Problem("These answers are for a version of the assignment with other exercises.")
    if (student := assignment.listed(answers.student)) is None:
        raise Problem("{name} is not on the list of students.", name=tidy_name(answers.student))
    exercises = []
    for place in range(len(assignment.exercises)):
        exercises.append(assignment.exercise(student, place))
        yield Step()
    answers.check_shape(exercises)
    marks = tuple(
        sum(is_right(t.question.answer, r) for t, r in zip(exercise.tasks, given, strict=True))
        for exercise, given in zip(exercises, answers.responses, strict=True)
    )
    return answers, Line(student, file, marks, sum(len(exercise.tasks) for exercise in exercises))
