"""Awkward files, from the command to its result."""

import csv
import json
import shlex

import pytest

from tests.workbench.files.reading_support import FILES
from workbench.cli import main

EXPECTED = json.loads((FILES / "expected-commands.json").read_text(encoding="utf-8"))


@pytest.fixture
def printed(capsys, monkeypatch):
    monkeypatch.chdir(FILES)

    def run(*arguments):
        status = main(list(map(str, arguments)))
        output = capsys.readouterr()
        assert status == 0, output.err
        return json.loads(output.out) if "--json" in arguments else output.out + output.err

    return run


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_command_gives_the_expected_result(printed, name):
    case = EXPECTED[name]
    command = shlex.split(case["command"])
    if "right" not in case:
        text = printed(*command)
        assert all(words in text for words in case.get("notice_mentions", ()))
        assert case.get("text_has", "") in text and case.get("text_lacks", "\0") not in text
        return
    facts = printed(*command, "--json")
    for path, right in case["right"].items():
        value = facts
        for key in path.split("."):
            value = value[key]
        assert value == pytest.approx(right, abs=1e-4), path


def test_totals_can_be_kept(printed):
    assert printed("info", "total_then_mean.csv", "--json")["rows"] == 10
    assert printed("info", "total_then_mean.csv", "--keep-totals", "--json")["rows"] == 12


def test_names_label_the_rows_and_enter_no_distance(printed):
    command = "run", "hierarchical", "named_points.csv", "--set=scale=none"
    assert printed(*command, "--json")["columns"] == ["x", "y"]
    steps = printed(*command, "--steps", "--json")["steps"]
    assert any("2.236" in step and "D" in step and "E" in step for step in steps[:3])


@pytest.mark.parametrize(
    ("training", "new", "predictions"),
    [
        ("joined.csv", "joined_new_ymd.csv", ["old", "new"]),
        ("joined.csv", "joined_new_serial.csv", ["old", "new"]),
        ("countries.csv", "countries_new.csv", ["namibia", "other", "namibia"]),
    ],
)
def test_new_rows_are_read_as_the_training_rows_were(printed, tmp_path, training, new, predictions):
    project, out = tmp_path / "p.namu", tmp_path / "out.csv"
    printed("run", "c45", training, "--test=training", "--save", project)
    assert printed("predict", project, new, "--out", out, "--json")["predictions"] == predictions
    typed = rows_of(FILES / new)
    assert [row[: len(typed[0])] for row in rows_of(out)] == typed


def test_exports_keep_the_cells_as_typed(printed, tmp_path):
    typed, project, out = rows_of(FILES / "codes.csv"), tmp_path / "p.namu", tmp_path / "out.csv"
    for command in [
        ("convert", "codes.csv", out),
        ("run", "zero-r", "codes.csv", "--test=training", "--save", project, "--out", out),
        ("convert", project, out),
    ]:
        printed(*command)
        assert [row[:6] for row in rows_of(out)] == typed, command


def test_dropping_the_weights_is_said(printed, tmp_path):
    assert "row weights" in printed("convert", "weighted.arff", tmp_path / "out.csv")
    assert "row weights" in printed("run", "zero-r", "weighted.sav", "--out", tmp_path / "out.csv")


def test_scale_items_show_their_labels_in_a_tree(printed):
    text = printed("run", "c45", "likert_scale.sav", "--target=q6", "--test=training")
    assert "(rarely)" in text and ": often" in text
