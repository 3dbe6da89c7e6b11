"""The command in real shells and pipes. Some of these faults can only be met on Windows."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from algorithms.contract.steps import finish
from workbench.cli import main
from workbench.cli.arguments import parse
from workbench.files.project.archive import open_project
from workbench.session.command import arguments_for, command_for

MAIN = Path(__file__).parents[3] / "main.py"
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"
on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


@pytest.fixture
def awkward_run(tmp_path):
    data = tmp_path / "학생 's & co $1 %OS%.csv"
    data.write_text("점수,group,passed\n" + "1,a b,no\n2,a b,yes\n3,c|d,no\n" * 3, "utf-8")
    condition = 'select-rows condition=(group == "a b" or group == "c|d") and 점수 < 3'
    project = tmp_path / "p.namu"
    assert main(["run", "zero-r", str(data), "--filter", condition, "--save", str(project)]) == 0
    return finish(open_project(project)).runs[0]


def echoing(run, folder, **options):
    (echo := folder / "echo.py").write_text(ECHO, "ascii")
    return f'"{sys.executable}" "{echo}"' + command_for(run, **options).removeprefix("namu")


def understood(echoed):
    return parse(json.loads(echoed))


def test_a_copied_command_passes_through_sh_or_cmd_word_for_word(awkward_run, tmp_path):
    printed = subprocess.check_output(echoing(awkward_run, tmp_path), shell=True)
    assert understood(printed) == parse(arguments_for(awkward_run))


@pytest.mark.parametrize("shell", ["powershell", "pwsh"])
def test_a_copied_command_passes_through_powershell_word_for_word(shell, awkward_run, tmp_path):
    # Wine has a powershell that does nothing.
    if not shutil.which(shell) or not subprocess.check_output([shell, "-NoProfile", "-c", "1"]):
        pytest.skip(f"needs {shell}")
    as_in_5_1 = "$PSNativeCommandArgumentPassing = 'Legacy'"
    line = f"& {echoing(awkward_run, tmp_path, windows=True)}"
    (script := tmp_path / "pasted.ps1").write_text(f"{line}\n{as_in_5_1}\n{line}", "utf-8-sig")
    options = "-NoProfile", "-ExecutionPolicy", "Bypass", "-File"
    printed = subprocess.check_output([shell, *options, script]).splitlines()
    assert list(map(understood, printed)) == [parse(arguments_for(awkward_run))] * 2


def test_a_closed_pipe_is_no_error():
    command = [sys.executable, MAIN, "list", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as namu:
        namu.stdout.close()
        assert namu.stderr.read() == b"" and namu.wait() == 0
    assert not Path(os.environ["NAMU_HOME"], "namu.log").exists()


@on_windows
def test_a_file_that_another_program_holds_is_named_and_kept(tmp_path, capsys):
    (path := tmp_path / "open.xlsx").write_bytes(b"theirs")
    with path.open("rb"):
        assert main(["convert", "sample:iris", str(path)]) == 2
    assert "open in another program" in capsys.readouterr().err
    assert path.read_bytes() == b"theirs" and list(tmp_path.iterdir()) == [path]


@on_windows
def test_the_windowed_program_shows_an_error_at_start(monkeypatch):
    import ctypes

    shown = []
    monkeypatch.setattr(sys, "stderr", None)
    monkeypatch.setattr(ctypes.windll.user32, "MessageBoxW", lambda *box: shown.append(box[1]))
    assert main(["a.csv", "absent.csv"]) == 2
    assert "absent.csv" in shown[0]
