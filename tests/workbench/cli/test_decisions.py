"""Gain, lift and calibration beside scikit-learn, and a threshold chosen without its test rows."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import calibration, metrics

from algorithms import catalog
from algorithms.contract.steps import finish
from algorithms.evaluation.decisions import cheapest_threshold, decision_facts
from algorithms.evaluation.protocols import Protocol
from tests.support import sample_table
from workbench.cli import main
from workbench.files.project.archive import open_project
from workbench.session.command import arguments_for
from workbench.session.dataset import Dataset, preparing
from workbench.session.runs import Request, running

COSTS = ((0.0, 1.0), (5.0, 0.0))


def run_on(table, protocol):
    dataset = Dataset(name="", source=table.with_target(None), target=table.target)
    request = Request(finish(preparing(dataset)), catalog.method("naive-bayes")(), protocol)
    return finish(running(request))


def test_gain_calibration_and_the_cheapest_threshold_agree_with_direct_counts():
    evaluation = run_on(sample_table("credit-g"), Protocol(folds=3)).evaluation
    bad, chances = evaluation.rows.y.codes == 1, evaluation.predictions[:, 1]
    facts = decision_facts(evaluation)
    assert facts["gain"] == pytest.approx(np.cumsum(bad[np.argsort(-chances)])[99::100] / 300)
    assert facts["lift"][-1] == pytest.approx(1)
    observed, predicted = calibration.calibration_curve(bad, chances, n_bins=10)
    assert facts["calibration"]["observed"] == pytest.approx(observed)
    assert facts["calibration"]["predicted"] == pytest.approx(predicted)
    assert facts["calibration"]["brier"] == pytest.approx(metrics.brier_score_loss(bad, chances))

    def cost(threshold):
        return 5 * (bad & (chances < threshold)).sum() + (~bad & (chances >= threshold)).sum()

    assert cost(cheapest_threshold(evaluation, COSTS, 1)) == min(map(cost, chances))


def test_a_folds_threshold_does_not_depend_on_the_rows_that_it_scores():
    table = sample_table("diabetes")
    protocol = Protocol(method="cv", folds=3, costs=COSTS, least_cost=True)
    first = run_on(table, protocol).evaluation
    held = first.repetitions[0].folds == 0
    spoilt = table.put(
        *(replace(c, values=np.where(held, -c.values, c.values)) for c in table.inputs)
    )
    second = run_on(spoilt, protocol).evaluation
    assert np.array_equal(first.row_thresholds[held], second.row_thresholds[held])
    assert not np.array_equal(first.row_thresholds[~held], second.row_thresholds[~held])


@pytest.mark.parametrize("test", ["cv:3", "split:66", "sample:credit-g"])
def test_the_command_chooses_saves_and_exports_the_threshold(test, tmp_path, capsys):
    usual = ["run", "naive-bayes", "sample:credit-g", "--costs=0,1;5,0", f"--test={test}", "--json"]
    assert main(usual) == 0
    plain = json.loads(capsys.readouterr().out)
    rows, saved = tmp_path / "rows.csv", tmp_path / "saved.namu"
    assert main([*usual, "--threshold=cost", f"--out={rows}", f"--save={saved}"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert 0 < facts["threshold"] < 0.4
    assert facts["evaluation"]["cost"] < 0.9 * plain["evaluation"]["cost"]
    scored = pd.read_csv(rows).dropna(subset="prediction")
    wrong = scored["class"][scored["class"] != scored["prediction"]]
    assert wrong.map({"bad": 5, "good": 1}).sum() == facts["evaluation"]["cost"]
    (run,) = finish(open_project(saved)).runs
    assert run.fitted.threshold == facts["threshold"] and "--threshold=cost" in arguments_for(run)
    assert "--threshold=0.3" in arguments_for(run.at_threshold(0.3))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["sample:credit-g", "--threshold=cost"], "needs the costs"),
        (["sample:iris", "--threshold=cost"], "two classes"),
        (["sample:credit-g", "--threshold=high"], "from 0 to 1"),
        (["sample:weather", "--view=nothing"], "decision"),
    ],
)
def test_what_cannot_be_done_is_named(options, message, capsys):
    assert main(["run", "zero-r", *options]) == 2 and message in capsys.readouterr().err


def test_a_view_is_printed_by_name(capsys):
    assert main(["run", "naive-bayes", "sample:vote", "--view=decision"]) == 0
    assert "by tenths" in capsys.readouterr().out
