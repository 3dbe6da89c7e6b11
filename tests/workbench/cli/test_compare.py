"""`namu compare` against WEKA's Experimenter. NAMU_ALL_CASES adds the slower tables."""

import json
import os

import pandas as pd
import pytest

from tests.support import reference, reference_source
from workbench.cli import main
from workbench.session.experiment import entrants_of

CASES = [case for case in reference("weka-patterns-functions.json")["cases"] if "cv10x10" in case]
TABLES = list(dict.fromkeys(case["data"] for case in CASES))[
    : None if "NAMU_ALL_CASES" in os.environ else 2
]


def results(capsys, *arguments, status=0):
    assert main(["compare", *map(str, arguments), "--json"]) == status
    return json.loads(capsys.readouterr().out)["results"]


@pytest.mark.parametrize("data", TABLES)
def test_it_gives_the_experimenters_table(data, capsys):
    source, cases = reference_source(data), [case for case in CASES if case["data"] == data]
    found = results(capsys, source, "--methods", ",".join(case["algorithm"] for case in cases))
    for ours, case in zip(found, cases, strict=True):
        wanted = case["cv10x10"]
        assert (ours["data"], ours["method"]) == (source, case["algorithm"])
        assert ours["mark"] == wanted.get("mark", "")
        for key in wanted.keys() & {"mean", "sd", "p"}:
            assert ours[key] == pytest.approx(wanted[key], abs=1e-5)


def test_a_failing_pair_or_file_loses_no_other(tmp_path, capsys):
    files = "sample:cpu", tmp_path / "absent.csv", "sample:iris"
    outputs = "--out", tmp_path / "out.csv", "--report", tmp_path / "out.html"
    found = results(capsys, *files, "--methods=ZeroR,J48 -M 5,knn k=3", "--test=cv:10", *outputs)
    assert [bool(each["error"]) for each in found] == [0, 1, 0, 1, 1, 1, 0, 0, 0]
    assert [each["mark"] for each in found if each["p"] is not None] == ["v", "v", "v"]
    assert found[2]["measure"] == "rmse" and found[2]["mean"] < found[0]["mean"]
    assert pd.read_csv(outputs[1])["mean"][6] == pytest.approx(100 / 3)
    assert "33.33 ± 0.00" in outputs[3].read_text(encoding="utf-8")


def test_a_table_without_the_named_target_fails(capsys):
    (found,) = results(capsys, "sample:iris", "--methods=zero-r", "--target=play", status=2)
    assert "play" in found["error"]


def test_a_comma_inside_settings_parts_no_methods():
    typed = ["MultilayerPerceptron -H 3,4", "c45", "vote members='c45,knn'", "J48"]
    assert [entrant.name for entrant in entrants_of(", ".join(typed))] == typed
