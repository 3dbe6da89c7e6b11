"""Typed costs lead, by one button, to a run whose threshold was chosen for them."""

from PySide6.QtCore import Qt

from tests.driver import settle


def test_typed_costs_give_a_run_with_the_threshold_of_least_cost(namu, qtbot):
    namu.open("sample:diabetes")
    namu.go("classify")
    namu.run("naive-bayes")
    namu.view("decision")
    entry = namu.tab.pane.options.controls["miss"]
    entry.selectAll()
    qtbot.keyClicks(entry, "8")
    qtbot.keyClick(entry, Qt.Key.Key_Return)
    settle()
    namu.press("Run with the threshold of least cost")
    plain, chosen = namu.session.runs
    assert chosen.protocol.costs == ((0, 1), (8, 0)) and chosen.fitted.threshold < 0.3
    assert chosen.evaluation.cost < chosen.evaluation.cost_of(plain.evaluation.scores)
    assert "without the tested rows" in namu.text()

    assert namu.tab.testing.protocol() == chosen.protocol
    namu.context.set_target("age")
    settle()
    assert not namu.tab.testing.protocol().least_cost
