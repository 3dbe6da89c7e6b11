"""Practice, Ask me first, and one assignment from setting to marks, in the real window."""

import math

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from algorithms.report.blocks import Grid, flattened
from algorithms.report.hierarchy import Hierarchy
from algorithms.report.question import Number
from tests.driver import answer_prompt, settle
from tests.workbench.classroom.answering import right_response
from workbench.classroom.answers import solution
from workbench.files.reading import read_table
from workbench.gui.classroom.answering import AnsweringWindow
from workbench.gui.classroom.marks import MarksWindow
from workbench.gui.classroom.practice import PracticeWindow
from workbench.gui.classroom.setting import SettingWindow
from workbench.render.language import say, tr
from workbench.render.text import as_text


def shown(namu, kind):
    (window,) = [each for each in namu.window.findChildren(kind) if each.isVisible()]
    return window


def answer_rightly(form):
    response = right_response(form.question.answer)
    if isinstance(response, str):
        return form.entry.setText(response)
    if response == []:
        form.none.click()
    for place in response if isinstance(response, list) else [response]:
        form.options[place].click()


def pick(kinds, kind):
    kinds.scrollToItem(kinds.entries[kind])
    place = kinds.visualItemRect(kinds.entries[kind]).center()
    QTest.mouseClick(kinds.viewport(), Qt.MouseButton.LeftButton, pos=place)
    settle()


def test_practice_hints_and_shows_the_working_only_afterwards(namu):
    namu.press("Practise exercises…")
    window = shown(namu, PracticeWindow)
    pick(window.kinds, "gain")
    quiz, bits = window.quiz, window.quiz.form.question.answer.value
    for typed, told in (("many", "Type a number"), (f"{bits * math.log(2):.3f}", "base 2")):
        QTest.keyClicks(quiz.form.entry, typed)
        QTest.keyClick(quiz.form.entry, Qt.Key.Key_Return)
        assert told in quiz.feedback.text() and "Answer" not in as_text(window.working.report)
        quiz.form.entry.clear()
    namu.press("Show the answer", window)
    assert as_text(window.working.report).count("Answer:") == 1
    while quiz.form is not None:
        answer_rightly(quiz.form)
        namu.press("Check", window)
    assert "4 of 5" in quiz.feedback.text()
    namu.press("New variant", quiz)
    assert window.exercise.variant != 1 and quiz.place == 0

    window.own.click()
    assert "Open or type" in window.banner.text() and window.exercise is None
    window.own.click()
    namu.open("sample:weather.nominal")
    window.own.click()
    settle()
    assert "outlook" in window.exercise.table


def test_ask_me_first_holds_each_step_back(namu):
    namu.open("sample:weather.nominal")
    tab = namu.go("classify")
    namu.run("id3")
    player, quiz = tab.player, tab.player.asking.quiz
    namu.press(player.ask_button)
    assert player.position == 0 and "0.94" not in as_text(tab.explain.report.report)
    assert {type(block) for block in flattened(tab.pane.report.report)} == {Hierarchy, Grid}
    quiz.form.entry.setText("0.5")
    namu.press(quiz.check_button)
    assert "Not yet" in quiz.feedback.text() and "hidden" in as_text(tab.explain.report.report)
    while quiz.form is not None:
        answer_rightly(quiz.form)
        namu.press(quiz.check_button)
    assert "0.94" in as_text(tab.explain.report.report)

    namu.press(player.step_button)  # this step has no question of its own
    assert isinstance(quiz.form.question.answer, Number)
    result = say(solution(quiz.form.question.answer))
    assert player.position == 1 and result not in as_text(tab.explain.report.report)
    namu.press(player.step_button)
    assert player.position == 1 and result in quiz.feedback.text()
    namu.press(player.back_button)
    assert not player.asking.isVisible()
    player.seek(2)
    settle()
    namu.press(player.ask_button)
    assert not player.asking.isVisible() and "hidden" not in as_text(tab.explain.report.report)


def test_an_assignment_goes_from_setting_to_marks(namu, answer_dialogs, monkeypatch, tmp_path):
    namu.menu("ko")
    namu.open("sample:weather.nominal")
    namu.menu("assign")
    setting, path = shown(namu, SettingWindow), tmp_path / "3주.namu-assignment"
    setting.name.setText("3주차 과제")
    setting.students.setPlainText("김하늘\n이바다\n박서준\n최미제")
    for kind, own in (("k-means", False), ("apriori", False), ("gain", True)):
        pick(setting.kinds, kind)
        setting.own.setChecked(own)
        namu.press("Add", setting)
    answer_dialogs(path, tmp_path / "sheets.pdf")
    namu.press("Save the assignment…", setting)
    namu.press("Worksheets…", setting)
    assert (tmp_path / "sheets.pdf").read_bytes().startswith(b"%PDF")
    assert setting.close()

    (folder := tmp_path / "returned").mkdir()
    for student, done in (("김하늘", 3), ("이바다", 1), ("박서준", 0)):
        answer_dialogs(path, folder / f"{student}.namu-answers")
        namu.menu("answer")
        window = shown(namu, AnsweringWindow)
        namu.choose(window.names, student)
        namu.press("Begin", window)
        for form in (form for forms in window.forms[:done] for form in forms):
            answer_rightly(form)
        namu.press("Save the answers…", window)
        assert window.close()

    # The last student opens the saved answers again, and is asked to save on leaving.
    namu.window.documents.open_or_add(str(folder / "박서준.namu-answers"))
    settle()
    window = shown(namu, AnsweringWindow)
    answer_rightly(window.forms[2][0])
    answer_prompt(tr("Cancel"))
    assert not namu.window.close() and window.isVisible()
    answer_dialogs(folder / "박서준.namu-answers")
    answer_prompt(tr("Save"))
    window.close()
    settle()

    (folder / "broken.namu-answers").write_text("{")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    answer_dialogs(path, tmp_path / "marks.csv")
    namu.menu("mark")
    marks = shown(namu, MarksWindow)
    assert "broken.namu-answers" in as_text(marks.report.report)
    namu.press("Save the spreadsheet…", marks)
    table = read_table(str(tmp_path / "marks.csv"))
    students, gains = table[tr("Student")], table.columns[5].values
    assert [students.show(value) for value in students.values[:4]] == [
        "김하늘",
        "이바다",
        "박서준",
        "최미제",
    ]
    assert table[tr("Marks")].values[0] == table[tr("Out of")].values[0] == 18
    assert table.columns[3].values[:3].tolist() == [5, 5, 0] and gains[:3].tolist() == [7, 0, 1]
    assert table.columns[4].values[:3].tolist() == [6, 0, 0] and math.isnan(gains[3])
