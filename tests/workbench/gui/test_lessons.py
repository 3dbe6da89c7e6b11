import pytest
from PySide6.QtWidgets import QComboBox

from algorithms.core.text import Problem
from algorithms.report.blocks import Notice
from workbench.lessons import lessons, read_lesson


@pytest.mark.parametrize("place", range(len(lessons())), ids=[x.title["en"] for x in lessons()])
def test_a_lesson_plays_to_its_end(namu, place):
    namu.menu(f"lesson:{place}")
    for scene in lessons()[place].scenes:
        guide, tab = namu.window.documents.guide, namu.tab
        assert guide.text.text() == scene.text["en"] != scene.text["ko"]
        assert tab.key == scene.tab and not namu.window.banner.text()
        assert not all(isinstance(block, Notice) for block in tab.pane.report.report)
        if scene.method is not None:
            assert tab.run.algorithm.kind == scene.method and tab.second.isVisible() == scene.beside
        if scene.replay is not None:
            assert tab.player.position >= 0
        if scene.view is not None:
            assert tab.pane.key == scene.view
        for key, value in scene.options.items():
            control = tab.pane.options.controls[key]
            assert not isinstance(control, QComboBox) or control.currentText() == value
        namu.press(guide.next)
    assert namu.window.documents.guide is None and not namu.session.unsaved


def test_side_by_side_the_first_run_is_the_one_explained(namu):
    place = [lesson.title["en"] for lesson in lessons()].index("CART against CHAID")
    namu.menu(f"lesson:{place}")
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
    ],
)
def test_a_broken_lesson_names_its_fault(tmp_path, text, cause):
    (tmp_path / "broken.toml").write_text(text)
    with pytest.raises(Problem, match=cause):
        read_lesson(tmp_path / "broken.toml")
