"""Assignments from setting to marks, through the command."""

import json
import unicodedata
from datetime import UTC, datetime
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

from tests.workbench.classroom.answering import right_answers
from workbench.classroom import assignments
from workbench.classroom.assignments import Assignment, Item
from workbench.classroom.catalog import KINDS
from workbench.cli import main

SAVED = Path(__file__).parents[2] / "saved" / "classroom-1"


@pytest.fixture
def namu_json(capsys):
    def run(*arguments):
        capsys.readouterr()
        assert main([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_the_command_lists_and_prints_exercises(namu_json, capsys):
    assert [entry["id"] for entry in namu_json("exercise")] == list(KINDS) and len(KINDS) >= 20
    facts = namu_json("exercise", "gain", "--variant", 3, "--data", "sample:weather.nominal")
    assert len(facts["table"]["rows"]) == 14
    assert facts["questions"][0]["answer"] == pytest.approx(0.940, abs=5e-4)
    assert facts["questions"][-1]["answer"] == "outlook"
    for solutions in ([], ["--solutions"]):
        assert main(["exercise", "k-means", *solutions]) == 0
        assert ("Answer:" in capsys.readouterr().out) == bool(solutions)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["exercise", "nothing"], "There is no exercise nothing"),
        (["exercise", "gain", "--variant", "-1"], "A variant is a number"),
        (["exercise", "gain", "--out", "sheet.txt"], "must end in"),
        (["mark", SAVED / "answers" / "student-1.namu-answers", SAVED], "not the assignment"),
        (["mark", SAVED / "every-kind.namu-assignment", SAVED / "absent"], "There is no folder"),
        (["assign", "gain", "--out", SAVED / "every-kind.namu-assignment"], "exists"),
    ],
)
def test_the_command_says_what_is_wrong(arguments, reason, capsys):
    assert main(list(map(str, arguments))) == 2
    assert reason in capsys.readouterr().err


def test_saved_files_are_marked_as_when_they_were_made(namu_json):
    """If this fails, a kind draws other variants than it did, and returned answers lose marks."""
    path = SAVED / "every-kind.namu-assignment"
    assert {item.kind for item in assignments.read(path).exercises} == set(KINDS)
    result = namu_json("mark", path, SAVED / "answers")
    assert not result["unmarked"] and len(result["students"]) == 2
    assert all(line["marks"] == line["out_of"] > 100 for line in result["students"])


def test_each_student_gets_a_sheet_with_their_own_variant(tmp_path, qapp):
    names, path, sheets = (
        tmp_path / "class.txt",
        tmp_path / "a.namu-assignment",
        tmp_path / "s.html",
    )
    names.write_text("김하늘\n\n이바다\n박서준\n<b>Ada</b>\n", encoding="cp949")
    assert main(["assign", "cosine", "--students", str(names), "--out", str(path)]) == 0
    assignment = assignments.read(path)
    assert assignment.students == ("김하늘", "이바다", "박서준", "<b>Ada</b>")
    exercises = [assignment.exercise(student, 0) for student in assignment.students]
    assert len({exercise.variant for exercise in exercises}) == 4

    assert main(["exercise", str(path), "--out", str(sheets)]) == 0
    page = sheets.read_text(encoding="utf-8")
    assert page.count("<h1") == 4 and "&lt;b&gt;Ada" in page and "Answer:" not in page
    assert main(["exercise", str(path), "--solutions", "--out", str(sheets)]) == 0
    page = sheets.read_text(encoding="utf-8")
    assert all(f"Answer: {e.tasks[0].question.answer.value:.2f}" in page for e in exercises)
    assert main(["exercise", str(path), "--out", str(tmp_path / "s.pdf")]) == 0
    assert (tmp_path / "s.pdf").read_bytes().count(b"/Type /Page\n") == 4


def test_a_repeated_name_is_refused():
    with pytest.raises(assignments.Problem, match="more than once"):
        Assignment.of("T", ["Ada Byron", "ada  byron"], [Item.of("gain")], "1")


def test_an_untidy_folder_is_marked_into_one_spreadsheet(tmp_path, namu_json):
    names, items = (
        ["김하늘", "=1+1", "007", "Copier", "Absent"],
        [Item.of("cosine"), Item.of("pca")],
    )
    assignment, path = Assignment.of("Week 3", names, items, "1"), tmp_path / "w.namu-assignment"
    assignments.write(assignment, path)

    def returned(file, answers, **changes):
        document = json.loads(answers.model_dump_json()) | changes
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text(json.dumps(document))

    best, blank = right_answers(assignment, "김하늘"), [[None] * 4, [None] * 5]
    returned("site/renamed.txt", best, student=unicodedata.normalize("NFD", "김 하늘"))
    returned(
        "z-early.namu-answers", best, responses=blank, saved=str(datetime(2020, 1, 1, tzinfo=UTC))
    )
    returned("formula.namu-answers", best, student="=1+1", responses=blank, marks=9)
    digits = right_answers(assignment, "007")
    returned(
        "digits.namu-answers", digits, responses=[digits.responses[0], ["x", 1, [0], "", None]]
    )
    returned("copy.namu-answers", best, student="Copier")
    returned("stranger.namu-answers", best, student="Stranger")
    returned("short.namu-answers", best, responses=[[]])
    returned("newer.namu-answers", best, version=2)
    returned("other.namu-answers", right_answers(Assignment.of("Week 2", names, items, "2"), "007"))
    returned(
        "easier.namu-answers", right_answers(Assignment.of("Week 3", names, items[:1], "1"), "007")
    )
    (tmp_path / "cut.namu-answers").write_text(best.model_dump_json()[:90])
    (tmp_path / "photo.png").write_bytes(bytes(range(256)))
    (tmp_path / ".DS_Store").write_bytes(b"\0")

    for _ in range(2):  # the second time, the spreadsheet lies in the folder too
        result = namu_json("mark", path, tmp_path, "--out", tmp_path / "marks.xlsx")
    marks = {line["student"]: line["marks"] for line in result["students"]}
    assert marks.pop("Copier") < 3
    assert marks == {"김하늘": 9, "=1+1": 0, "007": 4, "Absent": None}
    reasons = {line["file"].split(".")[0]: line["reason"] for line in result["unmarked"]}
    expected = {
        "z-early": "site/renamed.txt, which counts", "stranger": "not on the list",
        "short": "damaged", "newer": "newer version", "other": "another assignment, Week 2",
        "easier": "other exercises", "cut": "damaged", "photo": "not an assignment or an answer",
    }  # fmt: skip
    assert reasons.keys() == expected.keys()
    assert all(words in reasons[name] for name, words in expected.items())
    book = CalamineWorkbook.from_path(tmp_path / "marks.xlsx")
    rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()[1:]
    assert [row[0] for row in rows[:5]] == names and rows[2][1:5] == [4, 9, 4, 0]
    assert len(rows) == 5 + len(expected)
