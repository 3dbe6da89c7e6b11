"""Set-up, with every outside command recorded instead of run."""

import os
import sys

import pytest

from scripts import environment


@pytest.fixture
def commands(tmp_path, monkeypatch):
    called = []
    python = tmp_path / ".venv" / "python"

    def call(command, **_):
        called.append(" ".join(command))
        if "--clear" in command:
            python.parent.mkdir(exist_ok=True)
            python.touch()
        return int(any(word in called[-1] for word in failing))

    failing = call.failing = []
    (tmp_path / "pyproject.toml").write_text("one")
    monkeypatch.setattr(environment, "ROOT", tmp_path)
    monkeypatch.setattr(environment, "VENV", python.parent)
    monkeypatch.setattr(environment, "PYTHON", python)
    monkeypatch.setattr(environment.subprocess, "call", call)
    return called


def lacking(monkeypatch, library, user, programs):
    monkeypatch.setattr(environment, "_loads", lambda name: name != library)
    monkeypatch.setattr(os, "geteuid", lambda: user, raising=False)
    monkeypatch.setattr(environment.shutil, "which", lambda name: name in programs)
    monkeypatch.setattr(sys.stdin, "isatty", bool)


def test_it_installs_once_and_again_only_for_news(commands, tmp_path):
    environment.install_project({"test"})
    assert "-m venv" in commands[0] and commands[1].endswith("-e .[test]")
    environment.install_project(set())
    assert len(commands) == 2
    environment.install_project({"lint"})
    (tmp_path / "pyproject.toml").write_text("two")
    environment.install_project(set())
    assert [command.split()[-1] for command in commands[2:]] == [".[lint,test]"] * 2


def test_a_failed_install_is_tried_again(commands):
    environment.subprocess.call.failing.append("-m pip")
    for _ in range(2):
        with pytest.raises(SystemExit, match="could not be installed"):
            environment.install_project(set())


def test_root_gets_only_the_missing_library(commands, monkeypatch):
    lacking(monkeypatch, "libxcb-cursor.so.0", 0, {"apt-get"})
    environment.provide_libraries(window=False)
    assert not commands
    environment.provide_libraries(window=True)
    assert commands[-1].endswith("apt-get install -y --no-install-recommends libxcb-cursor0")


@pytest.mark.parametrize("programs", [{"apt-get"}, {"apt-get", "sudo"}])
def test_a_user_who_may_not_install_gets_the_line(commands, monkeypatch, capsys, programs):
    lacking(monkeypatch, "libEGL.so.1", 1000, programs)
    environment.subprocess.call.failing.append("sudo -n")
    with pytest.raises(SystemExit):
        environment.provide_libraries(window=False)
    assert "sudo apt-get install -y --no-install-recommends libegl1\n" in capsys.readouterr().err


def test_another_distribution_gets_the_library_names(commands, monkeypatch, capsys):
    lacking(monkeypatch, "libxcb-cursor.so.0", 0, set())
    environment.provide_libraries(window=True)
    assert "libxcb-cursor.so.0" in capsys.readouterr().err and not commands


@pytest.mark.parametrize(
    ("version", "build", "machine", "said"),
    [
        ((3, 14), "win-amd64", "ARM64", ""),
        ((3, 12), "macosx-11.0-universal2", "arm64", ""),
        ((3, 15), "linux-x86_64", "x86_64", "3.11 to 3.14"),
        ((3, 12), "macosx-11.0-universal2", "x86_64", "Intel Macs"),
        ((3, 12), "win-arm64", "ARM64", "x64 build"),
    ],
)
def test_a_system_without_wheels_is_told_before_pip_fails(version, build, machine, said):
    reason = environment.unsupported(version, build, machine)
    assert said in reason and bool(said) == bool(reason)
