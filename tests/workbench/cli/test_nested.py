"""Methods inside methods, and WEKA's lines, in the command."""

import json

import pytest

from algorithms.contract.steps import finish
from workbench.cli import main
from workbench.files.project.archive import open_project
from workbench.session.command import arguments_for


@pytest.fixture
def ran(capsys):
    def run(*arguments):
        assert main([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_dotted_settings_are_printed_saved_and_copied(ran, tmp_path):
    project = tmp_path / "vote.namu"
    typed = "--set=members=c45,random-forest", "--set=members.2.trees=3", "--seed=4"
    first = ran("run", "vote", "sample:iris", *typed, "--test=cv:3", "--save", project)
    assert first["settings"]["members"] == ["c45", "random-forest"]
    assert (first["settings"]["members.2.trees"], first["settings"]["members.2.seed"]) == (3, 4)
    (run,) = finish(open_project(project)).runs
    again = ran(*arguments_for(run))
    assert (again["settings"], again["evaluation"]) == (first["settings"], first["evaluation"])
    changed = ran("run", "vote", project, "--from-run=1", "--set=members.2.trees=2")
    assert changed["settings"] == first["settings"] | {"members.2.trees": 2}


def test_a_line_seeds_the_method_but_not_the_folds(ran, tmp_path):
    project = tmp_path / "bag.namu"
    assert ran("run", "J48 -C 0.25 -M 2", "sample:iris")["evaluation"]["correct"] == 144
    first = ran("run", "Bagging -S 9 -I 2 -W J48 -- -M 5", "sample:iris", "--save", project)
    (run,) = finish(open_project(project)).runs
    assert (run.seed, run.algorithm.seed, run.algorithm.base.min_leaf) == (1, 9, 5)
    assert ran(*arguments_for(run))["evaluation"] == first["evaluation"]


def test_an_unknown_option_is_named_before_the_file_is_read(capsys):
    assert main(["run", "J48 -Z", "no-such-file.csv"]) == 2
    assert "-Z" in capsys.readouterr().err
