import threading

import pytest
from PySide6.QtTest import QTest

from algorithms import catalog
from algorithms.contract.steps import Step
from algorithms.methods.meta.tuning.trials import Bench
from tests.driver import LEFT, settle
from workbench.render.language import say, tr
from workbench.session.runs import UNTESTED


@pytest.fixture
def stalled(monkeypatch):
    """The search waits at naive Bayes until it is stopped."""
    reached, tried = threading.Event(), Bench.tried

    def waiting(self, learner, **options):
        while learner.kind == "naive-bayes":
            reached.set()
            threading.Event().wait(0.01)
            yield Step()
        return (yield from tried(self, learner, **options))

    monkeypatch.setattr(Bench, "tried", waiting)
    return reached


def test_the_leaderboard_is_live_and_stop_keeps_its_leader(namu, qtbot, stalled):
    namu.open("sample:iris")
    tab = namu.go("classify")
    namu.choose(tab.panel.chooser, tr(catalog.method("best-model").title))
    QTest.mouseClick(tab.run_button, LEFT)
    qtbot.waitUntil(lambda: stalled.is_set() and bool(namu.grids()), timeout=120_000)
    assert tab.run is None
    QTest.mouseClick(tab.run_button, LEFT)
    settle()
    assert tab.run.evaluation is None and say(UNTESTED) in namu.text()
    assert tab.run.fitted.model.facts()["winner"]["method"] in ("logistic", "rep-tree")
    assert list(tab.pane.strip.buttons) == ["leaderboard", "winner"]
    namu.press("Run the simplest model")
    assert tab.run.algorithm.kind in ("logistic", "rep-tree") and tab.run.evaluation
