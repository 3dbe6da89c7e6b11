"""The file that a teacher hands out, and the one that a student returns. Both are plain JSON,
and docs/exercises.md gives their fields."""

from __future__ import annotations

import hashlib
import json
import secrets
import unicodedata
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    ValidationError,
    model_validator,
)

from algorithms.core.table import Table
from algorithms.core.text import Problem
from workbench.classroom import catalog
from workbench.classroom.answers import Response
from workbench.classroom.exercise import LAST_VARIANT, Exercise
from workbench.classroom.tables import MOST_ROWS, labels, numbers
from workbench.files.atomic import replacing

ASSIGNMENT_SUFFIX, ANSWERS_SUFFIX = ".namu-assignment", ".namu-answers"
VERSION = 1
MOST_EXERCISES, MOST_STUDENTS, LONGEST_NAME, LARGEST_FILE = 50, 1000, 200, 2_000_000

Name = Annotated[str, Field(max_length=LONGEST_NAME)]


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, defer_build=True)


class StoredColumn(_Stored):
    """With `labels`, the values are places among them."""

    name: str
    values: tuple[FiniteFloat, ...] = Field(max_length=MOST_ROWS)
    labels: tuple[str, ...] = ()
    positive: str | None = None


class StoredTable(_Stored):
    columns: tuple[StoredColumn, ...] = Field(min_length=1, max_length=20)
    target: str | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        names = {column.name for column in self.columns}
        if (
            len(names) < len(self.columns)
            or self.target not in (None, *names)
            or len({len(column.values) for column in self.columns}) > 1
            or any(len(set(c.labels)) < len(c.labels) for c in self.columns)
            or any(
                c.labels and not set(c.values) <= set(range(len(c.labels))) for c in self.columns
            )
        ):
            raise ValueError("table")
        return self

    @staticmethod
    def of(table: Table) -> StoredTable:
        columns = (
            StoredColumn(
                name=c.name, values=tuple(c.values.tolist()), labels=c.labels, positive=c.positive
            )
            for c in table.columns
        )
        return StoredTable(columns=tuple(columns), target=table.target)

    def table(self) -> Table:
        columns = (
            labels(c.name, [*map(int, c.values)], c.labels).changed(positive=c.positive)
            if c.labels
            else numbers(c.name, c.values)
            for c in self.columns
        )
        return Table.of(columns, self.target)


class Item(_Stored):
    """One exercise of an assignment, on made-up tables or on the teacher's own."""

    kind: str
    table: StoredTable | None = None

    @staticmethod
    def of(kind: str, own: Table | None = None) -> Item:
        """It keeps only the columns that the exercise uses, and refuses a table that is unfit."""
        chosen = catalog.kind(kind)
        if own is None:
            return Item(kind=kind)
        chosen.exercise(1, own)
        return Item(kind=kind, table=StoredTable.of(chosen.needs.cut(own)))


class Assignment(_Stored):
    """With no `students`, anyone may answer under any name."""

    format: Literal["namu-assignment"] = "namu-assignment"
    version: Literal[1] = 1
    id: Name
    title: Name
    students: tuple[Name, ...] = Field((), max_length=MOST_STUDENTS)
    exercises: tuple[Item, ...] = Field(min_length=1, max_length=MOST_EXERCISES)

    @staticmethod
    def of(title: str, students: Sequence[str], items: Sequence[Item], id: str) -> Assignment:
        names = [name for name in map(tidy_name, students) if name]
        counts = Counter(map(name_key, names))
        if repeated := sorted({name for name in names if counts[name_key(name)] > 1}):
            raise Problem(
                "Listed more than once: {names}. Add a student number to tell them apart.",
                names=repeated,
            )
        if not 1 <= len(items) <= MOST_EXERCISES or len(names) > MOST_STUDENTS:
            raise Problem(
                "An assignment has 1 to {exercises} exercises, and at most {students} students.",
                exercises=MOST_EXERCISES,
                students=MOST_STUDENTS,
            )
        return Assignment(
            id=id, title=tidy_name(title), students=tuple(names), exercises=tuple(items)
        )

    def listed(self, student: str) -> str | None:
        """The name as the teacher spells it; None if there is a list and it is not on it."""
        if not self.students:
            return tidy_name(student) or None
        return next((n for n in self.students if name_key(n) == name_key(student)), None)

    def exercise(self, student: str, place: int) -> Exercise:
        """The variant follows from the name, so no file has to be trusted for it."""
        item = self.exercises[place]
        digest = hashlib.sha256(f"{self.id}\n{name_key(student)}\n{place}".encode()).digest()
        variant = int.from_bytes(digest[:8]) % LAST_VARIANT + 1
        own = None if item.table is None else item.table.table()
        return catalog.kind(item.kind).exercise(variant, own)

    def exercises_of(self, student: str) -> list[Exercise]:
        return [self.exercise(student, place) for place in range(len(self.exercises))]


class Answers(_Stored):
    """It holds the `assignment`, so that a student can open it again and go on."""

    format: Literal["namu-answers"] = "namu-answers"
    version: Literal[1] = 1
    student: Name
    saved: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    responses: list[list[Response]]
    assignment: Assignment

    def check_shape(self, exercises: Sequence[Exercise]) -> None:
        if [*map(len, self.responses)] != [len(exercise.tasks) for exercise in exercises]:
            raise Problem("The file is damaged: its answers do not match the questions.")


def new_id() -> str:
    return secrets.token_hex(8)


def tidy_name(name: str) -> str:
    """Hangul is composed, as macOS does not always leave it, and unprintable letters go."""
    words = unicodedata.normalize("NFC", name).split()
    return "".join(filter(str.isprintable, " ".join(words))).strip()[:LONGEST_NAME]


def name_key(name: str) -> str:
    """Capitals and spaces do not tell two students apart."""
    return "".join(unicodedata.normalize("NFKC", tidy_name(name)).casefold().split())


def write(stored: Assignment | Answers, path: Path) -> None:
    with replacing(path) as temporary:
        temporary.write_text(stored.model_dump_json(indent=1) + "\n", encoding="utf-8")


def read(path: Path) -> Assignment | Answers:
    """Either file, told by its contents, because mail and course sites rename files."""
    foreign = Problem("{name} is not an assignment or an answer file.", name=tidy_name(path.name))
    damaged = Problem("{name} is damaged.", name=tidy_name(path.name))
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1).removeprefix(b"\xef\xbb\xbf")
    except OSError as error:
        raise Problem(
            "{name} cannot be opened: {reason}.", name=tidy_name(path.name), reason=error.strerror
        ) from None
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        raise (damaged if path.suffix in (ASSIGNMENT_SUFFIX, ANSWERS_SUFFIX) else foreign) from None
    named = document.get("format") if isinstance(document, dict) else None
    if named not in ("namu-assignment", "namu-answers"):
        raise foreign
    if isinstance(document.get("version"), int) and document["version"] > VERSION:
        raise Problem("{name} needs a newer version of Namu.", name=tidy_name(path.name))
    try:
        return (Answers if named == "namu-answers" else Assignment).model_validate_json(data)
    except ValidationError:
        raise damaged from None


def read_assignment(path: Path) -> Assignment:
    """Never the copy in an answer file, which a student could have changed."""
    stored = read(path)
    if isinstance(stored, Answers):
        raise Problem("{name} holds a student's answers, not the assignment.", name=path.name)
    for item in stored.exercises:
        catalog.kind(item.kind)
    return stored
