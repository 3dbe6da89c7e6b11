import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QComboBox

from algorithms.core.text import Problem
from algorithms.report.blocks import Notice
from tests.driver import answer_prompt, settle
from workbench.classroom.catalog import KINDS
from workbench.gui.blocks.report_view import ReportView
from workbench.gui.classroom.practice import PracticeWindow
from workbench.lessons import TOPICS, lessons, read_lesson
from workbench.render.text import as_text

TITLES = [lesson.title["en"] for lesson in lessons()]


def start(namu, title):
    namu.menu(f"lesson:{TITLES.index(title)}")
    return namu.window.documents.guide


def figures(text):
    """Numbers of two digits or more, with their percent signs."""
    return set(re.findall(r"(?<![\w.])\d[\d.]*\d%?", text.replace(",", ""), re.ASCII))


@pytest.mark.parametrize("topic", TOPICS)
def test_lessons_fit_the_stage_and_quote_what_they_show(namu, topic):
    namu.window.set_projector(True)
    namu.window.setUpdatesEnabled(False)  # painting would take most of the time
    for lesson in lessons():
        if lesson.topic == topic:
            walk(namu, start(namu, lesson.title["en"]))


def walk(namu, guide):
    for scene in guide.lesson.scenes:
        tab = namu.tab
        pane = tab.preview.pane if scene.preview else tab.pane
        assert guide.text.text() == scene.text["en"] != scene.text["ko"]
        assert tab.key == scene.tab and not namu.window.banner.text()
        assert not all(isinstance(block, Notice) for block in pane.report.report)
        if scene.method is not None:
            assert tab.run.algorithm.kind == scene.method and tab.second.isVisible() == scene.beside
        assert len(tab.player.positions) == len(scene.replay)
        assert scene.view in (None, pane.key)
        for key, value in scene.options.items():
            control = pane.options.controls[key]
            assert not isinstance(control, QComboBox) or control.currentText().startswith(value)
        clicked = (scene.cell, scene.point, scene.node) != (None,) * 3
        assert not clicked or (tab.explain.answer and tab.explain.report.isVisible())
        shown = [view for view in tab.findChildren(ReportView) if view.isVisible()]
        # The answer to a click goes on to its finer points, which may lie further down.
        whole = [pane.report] if clicked else shown
        assert not any(view.verticalScrollBar().maximum() for view in whole), scene.text["en"]
        said = " ".join(as_text(view.report) for view in shown) + str(scene.settings)
        quoted = figures(scene.text["en"].partition("Try it")[0])
        assert quoted <= figures(f"{said} {scene.test} {namu.text(tab)}"), scene.text["en"]
        namu.press(guide.next)
    assert namu.window.documents.guide is None and not namu.session.unsaved
    assert namu.window.size().toTuple() == (1366, 768)


def test_lessons_are_grouped_end_in_an_exercise_and_agree_in_both_languages():
    assert list(dict.fromkeys(lesson.topic for lesson in lessons())) == list(TOPICS)
    for lesson in lessons():
        assert lesson.scenes[-1].exercise in KINDS
        for scene in lesson.scenes:
            assert figures(scene.text["en"]) == figures(scene.text["ko"])


def test_the_welcome_lists_lessons_under_their_topics(namu):
    listed = namu.window.welcome.lists["lessons"]
    texts = [listed.item(place).text().strip() for place in range(listed.count())]
    assert texts[:2] == [TOPICS["data"], TITLES[0]] and len(texts) == len(TOPICS) + len(TITLES)
    listed.itemClicked.emit(listed.item(0))
    settle()
    assert namu.window.workspace is None
    listed.itemClicked.emit(listed.item(1))
    settle()
    assert namu.window.documents.guide.lesson is lessons()[0]


def test_a_clicker_goes_through_steps_and_pages_and_back(namu):
    namu.menu("projector")
    guide = start(namu, "Naive Bayes")

    def click(key):
        namu.key(key)
        return guide.place, namu.tab.player.position, namu.tab.run.algorithm.smoothing

    onward = [click(Qt.Key.Key_PageDown) for _ in range(6)]
    assert onward == [(1, 1, 0), (1, 2, 0), (1, 3, 0), (1, 4, 0), (2, 5, 0), (3, 1, 1)]
    back = [click(Qt.Key.Key_PageUp) for _ in range(7)]
    assert back == [*onward[-2::-1], (0, 0, 0), (0, 0, 0)]
    assert len(namu.session.runs) == 2 and not namu.window.tabs.tabBar().isVisible()
    namu.press("End the lesson")
    assert namu.window.tabs.tabBar().isVisible()


def test_cancelling_the_question_about_saving_keeps_the_page(namu):
    guide = start(namu, "C4.5's thresholds and pruning")
    namu.run("cart")
    answer_prompt("Cancel")
    namu.press(guide.next)
    assert guide.place == 0 and guide.text.text() == guide.lesson.scenes[0].text["en"]


def test_the_noise_that_a_lesson_speaks_of_is_there(namu):
    guide = start(namu, "DBSCAN")
    namu.press(guide.next)
    kinds = namu.grids()[0].grid
    assert "noise" in as_text([kinds]).lower() and min(kinds.cells[0]) > 0


def test_a_clicker_opens_the_exercise_and_then_ends_the_lesson(namu, tmp_path):
    (tmp_path / "mine.toml").write_text(
        '[[step]]\ndata = "sample:activities"\ntab = "cluster"\nmethod = "hmm"\n'
        'settings = { restarts = 1 }\nview = "trellis"\noptions = { kind = "Forward" }\n'
        'point = [2, 0]\nexercise = "forward"\n'
    )
    namu.window.set_projector(True)
    namu.open(tmp_path / "mine.toml")
    assert "Step 3: add up every way" in namu.text(namu.tab.explain)
    namu.key(Qt.Key.Key_PageDown)
    shown = [window for window in QApplication.topLevelWidgets() if window.isVisible()]
    next(window for window in shown if isinstance(window, PracticeWindow)).close()
    namu.key(Qt.Key.Key_PageDown)
    assert namu.window.documents.guide is None


def test_a_faulty_page_is_named_and_can_be_passed(namu, tmp_path):
    (tmp_path / "mine.toml").write_text(
        '[[step]]\ndata = "sample:iris"\ntab = "cluster"\nen = "one"\n'
        '[[step]]\nmethod = "k-moans"\nen = "two"\n'
        '[[step]]\nmethod = "k-means"\nreplay = -1\nen = "three"\n'
    )
    namu.open(tmp_path / "mine.toml")
    guide = namu.window.documents.guide
    namu.press(guide.next)
    assert guide.text.text() == "two" and "k-moans" in namu.window.banner.text()
    namu.press(guide.next)
    assert namu.tab.player.position == namu.tab.run.step_count - 1


def test_side_by_side_the_first_run_is_the_one_explained(namu):
    start(namu, "CART against CHAID")
    while not namu.tab.second.isVisible():
        namu.press(namu.window.documents.guide.next)
    assert namu.tab.run.algorithm.kind == "chaid"
    assert "adjusted p" in namu.text(namu.tab.explain)


def test_a_teachers_lesson_uses_its_own_data_and_one_language(namu, tmp_path):
    (tmp_path / "marks.csv").write_text("a,b\n1.5,2\n2,3\n9,9\n8,7\n")
    (tmp_path / "mine.toml").write_text(
        'title = "내 수업"\n[[step]]\ndata = "marks.csv"\ntab = "cluster"\nmethod = "k-means"\n'
        'settings = { k = 2 }\nko = "<b>보세요</b>"\n',
        encoding="utf-8-sig",
    )
    namu.open(tmp_path / "mine.toml")
    assert namu.window.documents.guide.text.text() == "<b>보세요</b>"
    assert namu.tab.run.fitted.model.count == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title = ", "Check"),
        ('title = "x"', "step"),
        ('[[step]]\nen = "no data"', "data"),
        ('[[step]]\ndata = "sample:iris"\ntab = "trees"', "trees"),
        ('[[step]]\ndata = "sample:iris"\nveiw = "x"', "veiw"),
        ('[[step]]\ndata = "sample:iris"\ncell = [1]', "cell"),
        ('[[step]]\ndata = "sample:iris"\nreplay = ["first"]', "replay"),
    ],
)
def test_a_broken_lesson_names_its_fault(tmp_path, text, cause):
    (tmp_path / "broken.toml").write_text(text)
    with pytest.raises(Problem, match=cause):
        read_lesson(tmp_path / "broken.toml")
