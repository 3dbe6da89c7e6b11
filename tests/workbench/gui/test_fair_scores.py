"""The window's buttons on tables whose target is noise."""

from pathlib import Path

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.driver import settle

NOISE = Path(__file__).parents[2] / "files" / "noise"


@pytest.mark.parametrize(
    ("tab", "method", "settings", "button", "added"),
    [
        ("cluster", "k-means", {}, "Add as column", "cluster"),
        ("reduce", "pca", {}, "Add as columns", "PC1"),
        ("reduce", "t-sne", {"iterations": 250}, "Add as columns", "tSNE1"),
    ],
)
def test_added_columns_do_not_give_the_class_away(namu, tab, method, settings, button, added):
    namu.open(NOISE / "noise_class.csv")
    namu.go(tab)
    namu.run(method, **settings)
    namu.press(button)
    assert added in namu.context.table
    namu.go("classify")
    run = namu.run("c45")
    assert run.evaluation.scores.accuracy < 0.6
    assert (added in [c.name for c in run.fitted.table.inputs]) == (method != "t-sne")


@pytest.mark.parametrize("button", ["Add as columns", "Use as dataset"])
def test_a_learner_takes_the_last_column_out_of_the_components(namu, button):
    namu.open(NOISE / "noise_price.csv")
    assert namu.window.menus.bar.target.currentText() == "None"
    namu.go("reduce")
    assert "price" in namu.run("pca").fitted.used
    namu.press(button)
    tab = namu.go("classify")
    assert namu.run("linear-regression").evaluation.rrse > 98
    assert namu.window.menus.bar.target.currentText() == "price"
    assert "earlier data" not in tab.notices.text()


def test_components_as_the_dataset_keep_the_target_and_are_undone(namu):
    namu.open(NOISE / "noise_class.csv")
    names = namu.context.table.names
    namu.go("reduce")
    namu.run("pca")
    namu.press("Use as dataset")
    assert namu.context.table.target == "churn" and "a" not in namu.context.table
    namu.menu("undo")
    assert (namu.context.table.names, namu.context.table.target) == (names, "churn")


def test_dropping_the_wrong_rows_leaves_them_in_the_test(namu):
    namu.open(NOISE / "noise_class.csv")
    namu.go("classify")
    wrong = namu.run("naive-bayes").evaluation.wrong.sum()
    namu.press(f"Show the wrong rows ({wrong})")
    namu.press("Drop these rows")
    scores = namu.run().evaluation.scores
    assert scores.tested == 400 and scores.accuracy < 0.6


def test_the_threshold_and_the_positive_class_belong_to_the_run(namu, answer_dialogs, tmp_path):
    namu.open(NOISE / "noise_class.csv")
    tab = namu.go("classify")
    namu.run("naive-bayes")
    namu.press("Make 0 the positive class")
    assert tab.run.fitted.table.y.positive == "0"
    namu.view("roc")
    entry = tab.pane.options.controls["typed"]
    entry.selectAll()
    QTest.keyClicks(entry, "0.45")
    QTest.keyClick(entry, Qt.Key.Key_Return)
    settle()
    assert len(namu.session.runs) == 2 and namu.session.runs[-1].fitted.threshold == 0.45
    assert "at least 0.45" in namu.text(namu.view("summary"))
    answer_dialogs(NOISE / "noise_price.csv", tmp_path / "out.csv")
    namu.press("Predict…")
    namu.press(tab.predictor.exporter)
    rows = pd.read_csv(tmp_path / "out.csv")
    assert ((rows.prediction == 0) == (rows.probability_0 >= 0.45)).all()
    assert rows.probability_0.between(0.45, 0.5).any()
