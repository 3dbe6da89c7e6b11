import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from algorithms.contract.roles import ROLES
from algorithms.report.formula import Formula
from tests.catalog.cases import MODELLERS, ids, run_for
from tests.driver import settle
from workbench.render.text import as_text
from workbench.session.dataset import Prepared
from workbench.session.state import Session

TAB_OF_ROLE = {name: role.tab for name, role in ROLES.items()}


def words(namu):
    return as_text(namu.tab.explain.report.report)


def test_step_runs_the_method_then_walks_to_its_model(namu):
    namu.open("sample:iris")
    tab = namu.go("cluster")
    namu.press("Step")
    seen = []
    while tab.player.position >= 0:
        assert any(isinstance(block, Formula) for block in tab.explain.report.report)
        seen.append(words(namu))
        namu.press("Step")
    assert len(seen) == tab.run.step_count and tab.pane.buttons[tab.pane.key].isChecked()
    namu.press("Back")
    namu.press("Back")
    assert words(namu) == seen[-2]
    tab.player.timeline.setValue(2)
    settle()
    assert words(namu) == seen[2]
    namu.window.activateWindow()
    settle()
    QTest.keyClick(namu.window, Qt.Key.Key_F6)
    settle()
    assert words(namu) == seen[0]


def test_a_step_opens_into_its_parts(namu):
    namu.open("sample:iris-two-class")
    tab = namu.go("classify")
    namu.run("perceptron")
    while not tab.player.open_button.isEnabled():
        namu.press("Step")
    whole = words(namu)
    namu.press("Open step")
    assert words(namu) != whole and " (1/" in tab.player.place.text()
    namu.press("Close step")
    assert words(namu) == whole


def test_play_advances_by_itself(namu, qtbot):
    namu.open("sample:weather")
    tab = namu.go("classify")
    namu.run("zero-r")
    namu.choose(tab.player.subject, "Testing")
    assert "fold" in words(namu).lower()
    namu.choose(tab.player.speed, "10×")
    namu.press("Play")
    qtbot.waitUntil(lambda: tab.player.position >= 3, timeout=60_000)


def test_a_replay_is_saved_as_a_gif(namu, answer_dialogs, tmp_path):
    namu.open("sample:iris")
    namu.go("reduce")
    run = namu.run("pca")
    answer_dialogs(tmp_path / "replay.gif")
    namu.press("Save the replay as a GIF")
    with Image.open(tmp_path / "replay.gif") as gif:
        assert gif.n_frames == run.step_count


@pytest.mark.parametrize("method", MODELLERS, ids=ids)
def test_every_view_and_the_replay_are_drawn(namu, method):
    run = run_for(method)
    session = Session(Prepared(run.dataset, run.fitted.table))
    session.add_run(run)
    namu.window.documents.adopt(session)
    tab = namu.go(TAB_OF_ROLE[method.role])
    for key, view in list(tab.pane.views.items()):
        if not view.on_demand:
            assert namu.view(key).widgets
            assert not namu.window.grab().isNull()
    for position in (0, 1, run.step_count - 1):
        tab.player.seek(position)
        settle()
        assert tab.pane.report.widgets and words(namu)
        assert not namu.window.grab().isNull()
