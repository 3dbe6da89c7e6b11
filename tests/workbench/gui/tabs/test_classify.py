import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from algorithms.filters.edits.steps import AddColumns
from algorithms.report.chart import Chart, Line
from algorithms.report.formula import Formula
from tests.driver import LEFT, settle
from tests.learning import blocks

NEW_DAYS = "windy,extra,humidity,temperature,outlook\nTRUE,1,90,70,sunny\nFALSE,2,70,70,foggy\n"


def opened(namu, source):
    namu.open(source)
    return namu.go("classify")


def written(path, text):
    path.write_text(text)
    return path


def choose_test(namu, way):
    namu.choose(namu.tab.testing.form.editors["method"].widget, way)


def tick(namu, *titles):
    rivals = namu.tab.rivals
    rivals.menu().popup(rivals.mapToGlobal(rivals.rect().bottomLeft()))
    assert rivals.menu().rect().contains(rivals.list.geometry())
    for title in titles:
        (item,) = rivals.list.findItems(title, Qt.MatchFlag.MatchExactly)
        QTest.mouseClick(
            rivals.list.viewport(), LEFT, pos=rivals.list.visualItemRect(item).center()
        )
    rivals.menu().close()


def column(grid, number):
    return [grid.model.index(line, number).data() for line in range(grid.model.rowCount())]


def test_a_run_shows_every_view_and_its_wrong_rows_are_one_click_away(namu):
    tab = opened(namu, "sample:iris")
    run = namu.run("naive-bayes")
    assert "Naive Bayes for class: 96.0% correct" in namu.text(tab.pane)
    assert "Test: 10-fold cross-validation." in namu.text(tab.pane)
    namu.press("Show the wrong rows (6)")
    wrong = run.evaluation.ids[run.evaluation.wrong].tolist()
    assert namu.context.selection.ids.tolist() == wrong

    namu.click_cell(namu.grids(tab.explain.report)[0], 0, 0)
    assert f"Row {wrong[0]}:" in namu.text(tab.explain)
    assert blocks(tab.explain.report.report, Formula)

    namu.view("confusion")
    namu.click_cell(namu.grids()[0], 0, 0)
    assert namu.context.selection.ids.tolist() == list(range(1, 51))
    for key in tab.pane.views:
        assert namu.view(key).widgets


def test_dragging_along_the_roc_curve_moves_the_threshold(namu):
    opened(namu, "sample:diabetes")
    namu.run("naive-bayes")
    chart = namu.view("roc").charts[0]
    before = namu.grids()[0].grid.cells[0, 0]
    handle = blocks(namu.tab.pane.report.report, Chart)[0].layers[-1]
    namu.drag(chart, (handle.x, handle.y), (0.6, 0.9), (0.8, 0.98))
    assert namu.grids()[0].grid.cells[0, 0] > before


def test_ticked_methods_line_up_in_a_sortable_table_beside_the_baseline(namu):
    tab = opened(namu, "sample:iris")
    tick(namu, "OneR", "Logistic regression", "Linear regression", "Logistic regression")
    namu.run("naive-bayes")
    assert [run.algorithm.kind for run in namu.session.runs] == ["one-r", "naive-bayes"]
    assert tab.pane.key == "compare"
    (grid,) = namu.grids()
    assert column(grid, 0) == ["92.00", "96.00", "33.33"]
    assert column(grid, 7)[2] == "worse, p < 0.001"

    header = grid.table.horizontalHeader()
    for _ in range(2):
        before = column(grid, 0)
        QTest.mouseClick(header.viewport(), LEFT, pos=header.rect().topLeft() + QPoint(15, 8))
    assert sorted([before, column(grid, 0)]) == [
        ["33.33", "92.00", "96.00"],
        ["96.00", "92.00", "33.33"],
    ]
    namu.click_cell(grid, 1, 0)
    assert "1. OneR" in namu.text(tab.explain)

    namu.context.remove_run(namu.session.runs[0])
    settle()
    assert column(namu.grids()[0], 0) == ["96.00", "33.33"]


def test_each_way_of_testing_shows_its_own_settings(namu):
    tab = opened(namu, "sample:iris")
    editors = tab.testing.form.editors
    choose_test(namu, "Cross-validation")
    editors["repeats"].set(2)
    assert namu.run("zero-r").evaluation.scores.tested == 300
    choose_test(namu, "Percentage split")
    assert editors["percent"].widget.isVisible() and not editors["folds"].widget.isVisible()
    editors["percent"].set(150.0)
    namu.run()
    assert "below 100" in tab.failure.text()
    choose_test(namu, "Leave one out")
    assert len(namu.run().evaluation.fold_scores) == 150


def test_a_test_file_is_scored_but_never_joins_the_selection(namu, answer_dialogs, tmp_path):
    tab = opened(namu, "sample:weather.nominal")
    choose_test(namu, "Test file")
    assert namu.run("one-r") is None and "Choose a test file" in tab.failure.text()
    answer_dialogs(written(tmp_path / "t.csv", "play,outlook\nyes,sunny\nyes,rainy\nno,sunny\n"))
    namu.press("Choose the test file…")
    assert namu.run().evaluation.scores.correct == 2
    namu.press("Show the wrong rows (1)")
    assert not len(namu.context.selection)
    assert namu.grids(tab.explain.report)[0].grid.rows == ["1"]


def test_a_file_is_predicted_explained_and_exported(namu, answer_dialogs, tmp_path):
    tab = opened(namu, "sample:weather.numeric")
    namu.run("naive-bayes")
    answer_dialogs(written(tmp_path / "new.csv", NEW_DAYS), tmp_path / "out.csv")
    namu.press("Predict…")
    panel = tab.predictor
    assert "foggy" in panel.remarks.text()
    matching = namu.grids(tab.explain.report)[0].grid
    outcomes = {
        name: str(line[0]) for name, line in zip(matching.rows, matching.cells, strict=True)
    }
    assert (outcomes["windy"], outcomes["extra"]) == ("matched", "ignored")

    first = panel.rows.visualRect(panel.rows.rows.index(0, 0)).center()
    QTest.mouseClick(panel.rows.viewport(), LEFT, pos=first)
    settle()
    assert "Row 1: no" in namu.text(tab.explain) and not len(namu.context.selection)

    namu.press(panel.exporter)
    saved = pd.read_csv(tmp_path / "out.csv")
    assert saved["prediction"].tolist() == ["no", "yes"]
    assert (saved["probability_yes"] + saved["probability_no"]).tolist() == pytest.approx([1, 1])
    namu.press("Close")
    assert tab.pane.isVisible()


def test_a_lacking_column_is_named(namu, answer_dialogs, tmp_path):
    tab = opened(namu, "sample:weather.nominal")
    namu.run("naive-bayes")
    answer_dialogs(written(tmp_path / "new.csv", "outlook,windy\nsunny,TRUE\nrainy,FALSE\n"))
    namu.press("Predict…")
    assert "temperature, humidity" in tab.predictor.remarks.text()
    assert not tab.predictor.exporter.isEnabled()


def test_a_file_to_predict_is_read_as_the_training_file_was(namu, answer_dialogs, tmp_path):
    sizes = [f"{size}\t{len(size) < 5}" for size in ("1,5", "2,25", "900,5", "950,5") * 3]
    tab = opened(namu, written(tmp_path / "train.tsv", "\n".join(["size\tsmall", *sizes])))
    namu.run("c45")
    answer_dialogs(written(tmp_path / "new.tsv", "size\tname\n1,286\tx\n"))
    namu.press("Predict…")
    table = tab.predictor.applied.table
    assert table["prediction"].show(table["prediction"].values[0]) == "True"
    assert "training data: 1.286" in tab.predictor.remarks.text()


def test_the_prediction_follows_a_typed_row(namu):
    tab = opened(namu, "sample:iris")
    namu.run("one-r")
    namu.press("Type a row")
    assert "Prediction: Iris-setosa" in namu.text(tab.predictor)
    line = tab.predictor.typed.editors["petalwidth"]
    for typed, expected in (("2.2", "Prediction: Iris-virginica"), ("wide", "held numbers")):
        line.selectAll()
        QTest.keyClicks(line, typed)
        settle()
        assert expected in namu.text(tab.predictor)


def test_columns_stored_by_an_earlier_release_reach_no_learner(namu):
    tab = opened(namu, "sample:iris")
    table = namu.context.table
    namu.context.add_step(AddColumns(ids=table.ids, columns=(table.y.changed(name="hint"),)))
    settle()
    assert "hint" not in namu.run("naive-bayes").fitted.used
    assert "hint" in tab.notices.text()


def test_predicting_with_a_model_of_earlier_data_says_so(namu):
    tab = opened(namu, "sample:iris")
    namu.run("one-r")
    namu.context.set_target("petalwidth")
    settle()
    namu.press("Type a row")
    assert tab.predictor.isVisible() and "earlier data" in tab.notices.text()


def test_a_model_that_reads_no_column_still_answers_a_typed_row(namu):
    tab = opened(namu, "sample:cpu")
    namu.run("zero-r")
    namu.press("Type a row")
    assert "Prediction: 105.622" in namu.text(tab.predictor)


def test_learning_curves_overlay_and_a_high_rate_is_explained(namu):
    tab = opened(namu, "sample:iris")
    namu.run("adaline-gd", rate=0.001)
    namu.run(rate=0.1)
    assert "diverged" in tab.notices.text()
    chart = blocks(namu.view("learning").report, Chart)[0]
    assert chart.y.log
    assert ["rate=0.1" in str(line.name) for line in chart.layers] == [True, False]
    assert all(isinstance(line, Line) for line in chart.layers)


def test_training_continues_on_another_file(namu, answer_dialogs, tmp_path):
    tab = opened(namu, written(tmp_path / "a.csv", "x,y\n1,a\n2,a\n8,b\n9,b\n"))
    first = namu.run("adaline-sgd", epochs=5)
    namu.context.set_threshold(first, 0.3)
    settle()
    answer_dialogs(written(tmp_path / "b.csv", "y,x\na,3\nb,7\na,4\n"))
    namu.press("Continue training…")
    assert tab.run.more and tab.run.fitted.threshold == 0.3
    history = tab.run.fitted.model.history
    assert len(history) == 10 and (history[:5] == first.fitted.model.history).all()
    assert tab.pane.key == "learning"
    namu.run("zero-r")
    assert "Continue training…" not in [
        b.text() for b in tab.action_bar.findChildren(type(tab.run_button)) if b.isVisible()
    ]


def test_a_sweep_offers_to_tune_its_setting(namu):
    tab = opened(namu, "sample:weather.numeric")
    namu.run("knn")
    namu.view("sweep")
    entry = tab.pane.options.controls["values"]
    QTest.keyClicks(entry, "5")
    QTest.keyClick(entry, Qt.Key.Key_Return)
    settle()
    namu.press("Tune Neighbours (k)")
    assert tab.run.fitted.model.chosen.k == 5


@pytest.mark.parametrize(
    ("targets", "notice"),
    [
        ("0 1 0 1 0 1 0 1 0 1 0 1", "treated as classes"),
        ("2020 2021 2022 2020 2021 2022 2020 2021 2022 2020 2021", "treated as classes"),
        ("a a a a a a a a a a a rare", "rare (1)"),
        ("a b a b", "too few rows"),
        ("a b a b a b ? ? a b a b", "neither learned from nor scored: 2"),
        ("a a a a a a a a a a a a", "Every row has the class a"),
    ],
)
def test_awkward_targets_run_and_are_named(namu, tmp_path, targets, notice):
    lines = [f"{number * 1.5},{target}" for number, target in enumerate(targets.split())]
    tab = opened(namu, written(tmp_path / "t.csv", "\n".join(["x,y", *lines])))
    run = namu.run("naive-bayes")
    assert any(notice in str(text) for text in run.notices)
    for key in tab.pane.views:
        assert namu.view(key).widgets


def test_a_row_of_a_sequence_is_explained_with_its_sequence(namu):
    tab = opened(namu, "sample:activities")
    choose_test(namu, "Training set")
    evaluation = namu.run("hmm-classifier").evaluation
    namu.context.select([3])
    settle()
    shown = namu.grids(tab.explain.report)[-1].grid.cells[0, 0]
    assert shown == pytest.approx(evaluation.predictions[2].max())
