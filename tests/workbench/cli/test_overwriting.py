import subprocess
import sys
from pathlib import Path

import pytest

from algorithms.contract.steps import finish
from algorithms.core.text import Problem
from workbench.cli import main
from workbench.files.atomic import replacing
from workbench.files.project.archive import open_project, save_project

ROWS = "x,y\n" + "".join(f"{n + 0.5},{'ab'[n > 9]}\n" for n in range(20))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.csv", "more rows.csv"):
        Path(name).write_text(ROWS)
    Path("link.csv").hardlink_to("more rows.csv")
    return tmp_path


@pytest.mark.parametrize("out", ["more rows.csv", "./more rows.csv", "link.csv"])
@pytest.mark.parametrize(
    "reads",
    [
        ["--continue", "more rows.csv"],
        ["--test", "more rows.csv"],
        ["--filter", "append file='more rows.csv'"],
    ],
)
def test_no_output_replaces_an_input(folder, capsys, reads, out):
    assert main(["run", "perceptron", "a.csv", *reads, "--out", out]) == 2
    assert "also an input" in capsys.readouterr().err
    assert Path("more rows.csv").read_text() == ROWS


def test_two_outputs_need_two_names(folder, capsys):
    assert main(["run", "one-r", "a.csv", "--plot", "a.pdf", "--report", "a.pdf"]) == 2
    assert "two outputs" in capsys.readouterr().err


@pytest.mark.parametrize("held", ["notes", "runs", "damage"])
def test_save_keeps_a_project_that_holds_work(folder, capsys, held):
    saving = ["run", "one-r", "a.csv", "--test", "training", "--save", "my.namu"]
    assert main(saving) == 0 and main(saving) == 0
    project, path = finish(open_project("my.namu")), Path("my.namu")
    if held == "damage":
        path.write_bytes(path.read_bytes()[:-9])
    else:
        more = (*project.runs, project.runs[0].changed(number=2))
        finish(save_project(project.changed(**{held: "mine" if held == "notes" else more}), path))
    before = path.read_bytes()
    assert main(saving) == 2 and "--replace" in capsys.readouterr().err
    assert path.read_bytes() == before
    assert main([*saving, "--replace"]) == 0 and path.read_bytes() != before


def test_the_next_write_removes_what_a_killed_one_left_but_not_a_live_one(tmp_path):
    killed = (
        "import os, sys; from workbench.files.atomic import replacing\n"
        "with replacing(sys.argv[1]) as path: path.write_text('half'); os._exit(1)"
    )
    subprocess.run(
        [sys.executable, "-c", killed, tmp_path / "a.namu"], cwd=Path(__file__).parents[3]
    )
    assert list(tmp_path.glob(".namu-*.namu"))
    (tmp_path / ".namu-notes.txt").touch()
    with replacing(tmp_path / "b.csv") as live:
        live.write_text("whole")
        with replacing(tmp_path / "c.csv"):
            pass
    assert sorted(path.name for path in tmp_path.iterdir()) == [".namu-notes.txt", "b.csv", "c.csv"]
    assert (tmp_path / "b.csv").read_text() == "whole"


def test_a_file_written_by_another_in_the_meantime_is_kept(tmp_path):
    path = tmp_path / "a.namu"
    with pytest.raises(Problem, match="another window"), replacing(path) as slow:
        slow.write_text("slow")
        path.write_text("quick")
    assert path.read_text() == "quick"
