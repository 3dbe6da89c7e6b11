"""A row's reasons in the Explain pane, and in an exported file."""

import pandas as pd
import pytest

from algorithms.report.chart import Chart
from tests.learning import blocks


def test_a_typed_row_is_charted_and_exported_with_its_reasons(namu, answer_dialogs, tmp_path):
    namu.open("sample:weather")
    tab = namu.go("classify")
    namu.run("c45")
    namu.press("Type a row")
    assert "outlook = sunny" in blocks(tab.explain.report.report, Chart)[0].y.ticks
    answer_dialogs(tmp_path / "out.csv")
    tab.predictor.why.click()
    namu.press(tab.predictor.exporter)
    saved = pd.read_csv(tmp_path / "out.csv")
    assert saved.filter(like="why_").sum(axis=1)[0] == pytest.approx(saved["probability_yes"][0])
    assert saved["why_temperature"][0] == 0
