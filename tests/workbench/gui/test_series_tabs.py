"""Hidden Markov models, recommenders and factors, by point and click."""

import numpy as np
import pytest

from algorithms.report.chart import Chart


def chart_of(report):
    return next(widget for block, widget in report.widgets if isinstance(block, Chart))


def csv_file(tmp_path, header, rows):
    path = tmp_path / "mine.csv"
    lines = [header, *(",".join(map(str, row)) for row in rows)]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def test_a_sample_is_decoded_and_its_tables_copied_for_editing(namu):
    namu.open("sample:activities")
    namu.go("cluster")
    learned = namu.run("hmm", restarts=2).fitted.model
    namu.click_chart(chart_of(namu.view("trellis")), 2, 0)
    assert "Step 3: the best way into state 1" in namu.text()
    namu.view("states")
    namu.press("Copy these tables into the settings, to edit")
    typed = namu.tab.panel.form.value()
    assert not typed.train
    assert np.array(typed.transitions) == pytest.approx(learned.parameters.transitions, abs=1e-3)
    assert np.array_equal(namu.tab.run.fitted.model.assignments, learned.assignments)


def test_a_file_of_days_and_symbols_needs_no_setting(namu, tmp_path):
    symbols = (["dry"] * 9 + ["wet"] * 6) * 4
    namu.open(csv_file(tmp_path, "day,sky", enumerate(symbols, 1)))
    namu.go("cluster")
    states = namu.run("hmm", restarts=2).fitted.model.assignments
    assert len(set(zip(states, symbols, strict=True))) == len(set(states)) == 2


def test_labelled_sequences_are_classified_from_a_file(namu, tmp_path):
    kinds = [("aaabbb", "forth"), ("bbbaaa", "back")] * 5
    rows = [(f"s{n}", letter, label) for n, (word, label) in enumerate(kinds) for letter in word]
    namu.open(csv_file(tmp_path, "take,letter,way", rows))
    namu.go("classify")
    run = namu.run("hmm-classifier", states=2, restarts=1)
    assert run.evaluation.facts()["correct"] == len(rows)


@pytest.mark.parametrize("from_file", [False, True])
def test_a_grid_is_mended_in_one_click_and_a_cell_explained(namu, tmp_path, from_file):
    rows = [("Ann", 5, "", 1, 4), ("Bo", 4, 5, 2, 5), ("Cy", 1, 2, 5, ""), ("Di", 5, 4, "", 4)]
    namu.open(csv_file(tmp_path, "name,p,q,r,s", rows) if from_file else "sample:film-ratings")
    tab = namu.go("classify")
    namu.choose(tab.panel.chooser, "User-based filtering")
    assert "looks like a grid" in namu.text()
    namu.press("Grid to ratings")
    assert namu.run().fitted.table.names == ("user", "item", "rating")
    namu.click_cell(namu.grids(namu.view("ratings"))[0], 0, 1)
    assert "is a weighted average over" in namu.text()
    assert namu.grids(namu.view("top"))


def test_ratings_with_numeric_ids_work_from_a_file(namu, tmp_path):
    rows = [(u, 100 + i, 1 + (u + i) % 5) for u in range(9) for i in range(7) if (u * i) % 4 != 1]
    namu.open(csv_file(tmp_path, "userId,movieId,rating", rows))
    namu.go("classify")
    run = namu.run("matrix-factorization", epochs=5)
    assert run.evaluation.facts()["tested"] == len(rows)
    assert "User column: userId. Item column: movieId." in namu.text()


def test_the_scree_line_is_dragged_to_keep_three_factors(namu):
    namu.open("sample:personality")
    namu.go("reduce")
    assert namu.run("factor-analysis").fitted.model.count == 5
    namu.drag(chart_of(namu.view("scree")), (5.5, 3), (4.5, 3), (3.4, 3))
    assert namu.tab.run.fitted.model.count == 3


def test_the_worst_column_is_dropped_and_set_aside(namu):
    namu.open("sample:iris")
    namu.go("reduce")
    namu.run("vif")
    namu.press("Drop petallength and recompute")
    assert namu.tab.run.fitted.model.vif.max() < 5
    namu.press("Set them aside in the dataset")
    assert namu.context.table["petallength"].aside
