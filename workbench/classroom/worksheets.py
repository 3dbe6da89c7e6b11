"""Exercises on paper, with or without their solutions, and as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from algorithms.contract.steps import Step, Steps
from algorithms.core.text import N_, Problem, Text
from algorithms.report.blocks import Block, Heading, Report
from algorithms.report.question import Answer, Choice, Number
from workbench.classroom.answers import instruction, solution
from workbench.classroom.assignments import Assignment
from workbench.classroom.exercise import Exercise, Task
from workbench.classroom.tables import values_of
from workbench.render.language import say, tr
from workbench.render.paper import MUTED, PANEL, WIDTH, Box, Piece, Sheet, Words, pieces_of
from workbench.render.text import as_text

SUFFIXES = (".pdf", ".html")
_NUMBER, _FORM, _BLANK = 30, 170, 130


def numbered(number: int, task: Task) -> Text:
    return Text("{number}. {prompt}", number=number, prompt=task.question.prompt)


def worked(number: int, task: Task) -> Report:
    """One question with its working and its answer."""
    answer = Text("Answer: {answer}", answer=solution(task.question.answer))
    return Heading(numbered(number, task)), *task.working, answer


def heading(exercise: Exercise) -> Text:
    title = Text(exercise.kind.title)
    return Text("{title}, variant {variant}", title=title, variant=str(exercise.variant))


def as_report(exercise: Exercise, *, solutions: bool) -> Report:
    blocks: list[Block] = [Heading(heading(exercise)), *exercise.problem]
    for number, task in enumerate(exercise.tasks, 1):
        form = instruction(task.question.answer)
        asked = Text("{question} ({form})", question=numbered(number, task), form=form)
        blocks += worked(number, task) if solutions else [asked]
    return tuple(blocks)


def variant_sheets(exercises: Sequence[Exercise], *, solutions: bool) -> list[list[Piece]]:
    """A sheet for each, with a line for a name."""
    line = Words(tr("Solutions") if solutions else tr("Name: {name}", name="_" * 30))
    return [
        [Words(say(heading(exercise)), "title"), line, *_pieces(exercise, solutions)]
        for exercise in exercises
    ]


def class_sheets(assignment: Assignment, *, solutions: bool) -> Steps[list[list[Piece]]]:
    """A sheet for each student, with the very variants that the assignment file gives them."""
    if not assignment.students:
        raise Problem("List the students first: each gets a worksheet of their own.")
    sections: list[list[Piece]] = []
    owner = N_("Solutions for {name}") if solutions else N_("Name: {name}")
    for done, student in enumerate(assignment.students):
        sections.append([Words(assignment.title, "title"), Words(tr(owner, name=student), "label")])
        for place in range(len(assignment.exercises)):
            exercise = assignment.exercise(student, place)
            title = f"{place + 1}. {tr(exercise.kind.title)}"
            sections.append([Words(title, "heading"), *_pieces(exercise, solutions)])
            yield Step(done / len(assignment.students))
    return sections


def _pieces(exercise: Exercise, solutions: bool) -> Iterator[Piece]:
    yield from pieces_of(exercise.problem)
    tasks = list(enumerate(exercise.tasks, 1))
    if solutions:
        yield from pieces_of([block for number, task in tasks for block in worked(number, task)])
        return
    rows = [
        [
            Box(str(number), bold=True),
            Box(Words(say(task.question.prompt)).text),
            Box(Words(say(instruction(task.question.answer))).text, colour=MUTED),
            Box("\n", fill=PANEL),  # two lines tall, for handwriting
        ]
        for number, task in tasks
    ]
    header = [Box(word, bold=True) for word in ("", tr("Question"), "", tr("Your answer"))]
    yield Sheet(header, rows, [_NUMBER, WIDTH - _NUMBER - _FORM - _BLANK, _FORM, _BLANK])


def exercise_facts(exercise: Exercise) -> dict[str, Any]:
    """The command's JSON. The table and the answers are the same in every language."""
    table = exercise.table
    return {
        "id": exercise.kind.id,
        "title": tr(exercise.kind.title),
        "variant": exercise.variant,
        "statement": as_text(exercise.statement),
        "table": {
            "columns": list(table.names),
            "rows": values_of(table),
            "counts": [int(weight) for weight in table.weights],
            "target": table.target,
        },
        "given": dict(exercise.given),
        "questions": [
            {
                "prompt": say(task.question.prompt),
                **_answer_facts(task.question.answer),
                "working": as_text(task.working).strip(),
            }
            for task in exercise.tasks
        ],
    }


def _answer_facts(answer: Answer) -> dict[str, Any]:
    if isinstance(answer, Number):
        value = round(answer.value, 12) + 0.0 if answer.decimals else round(answer.value)
        return {"answer": value, "decimals": answer.decimals}
    options = [str(option) for option in answer.options]
    if isinstance(answer, Choice):
        return {"answer": options[answer.value], "options": options}
    return {"answer": [options[place] for place in sorted(answer.value)], "options": options}
