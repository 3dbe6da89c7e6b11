import re
from itertools import pairwise

import docx
import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from algorithms import catalog
from algorithms.contract.steps import finish
from algorithms.core.text import Text
from algorithms.report.blocks import Grid, Heading
from tests.catalog.cases import MODELLERS, ids, request_for, run_for
from tests.driver import settle
from tests.support import make_table
from workbench.files.project.archive import open_project, save_project
from workbench.gui.export import pages
from workbench.gui.export.headless import write_report
from workbench.gui.export.reports import ReportDialog
from workbench.render.paper import Figure, Sheet, pieces_of
from workbench.render.sections import Sections, report_of
from workbench.session.dataset import Dataset
from workbench.session.project import Project
from workbench.session.report import Composition, Passage, Pin, pinned_runs, repointed
from workbench.session.runs import running

MARKUP = "<script>alert(1)</script> & {x} \x01한글"


def compose(namu):
    namu.menu("report")
    return next(each for each in namu.window.findChildren(ReportDialog) if each.isVisible())


def chart_of(namu, **chosen):
    pane = namu.go("preprocess").pane
    namu.view("chart")
    for key, text in chosen.items():
        namu.choose(pane.options.controls[key], text)
    return pane


def pin(namu):
    namu.press("Add to report", namu.tab.pane)


def worked_out(report):
    return [piece for pieces in finish(Sections().pieces(report)) for piece in pieces]


def said(pieces):
    boxes = [box for p in pieces if isinstance(p, Sheet) for row in p.rows for box in row]
    return [each.text for each in (*pieces, *boxes) if not isinstance(each, Figure | Sheet)]


def test_the_chart_view_offers_what_fits_and_selects_rows(namu):
    namu.open("sample:iris")
    names = namu.context.table.names
    pane = chart_of(namu)
    assert {"colour", "size", "labels", "trend"} < set(pane.options.controls)
    chart_of(namu, x=names[-1], show="Box plots")
    assert set(pane.options.controls) == {"x", "y", "show", "order"}
    assert "Analysis of variance: p < 0.001" in namu.text(pane)
    namu.click_chart(pane.report.charts[0], 1.0, 1)
    assert namu.context.selection.ids.tolist() == list(range(51, 101))
    namu.grids()[0].table.actions()[0].trigger()
    assert QGuiApplication.clipboard().text().splitlines()[1].split("\t")[1] == "50"
    namu.choose(pane.options.controls["y"], names[0])
    assert pane.options.controls["show"].currentText() == "Box plots"


def test_a_tall_chart_does_not_run_into_its_test(namu, tmp_path):
    rows = [f"town {n % 30},{'yes' if n % 7 < 2 else 'no'}" for n in range(900)]
    (data := tmp_path / "towns.csv").write_text("\n".join(["town,left", *rows]), encoding="utf-8")
    namu.open(data)
    pane = chart_of(namu, x="town", y="left", order="Highest first")
    for (_, upper), (_, lower) in pairwise(pane.report.widgets):
        assert upper.geometry().bottom() < lower.y()


def test_pins_come_back_whole_after_their_runs_and_steps_are_gone(namu, tmp_path):
    namu.open("sample:iris")
    table = namu.context.table
    pane = chart_of(namu, x=table.names[0], y=table.names[1])
    namu.drag(pane.report.charts[0], (5.5, 3), (6, 3), (6.5, 3))
    left = pane.report.charts[0].box.viewRange()[0][0]
    pin(namu)
    namu.context.select(np.array([3, 77]))
    namu.view("data")
    namu.tab.pane.cells.horizontalHeader().sectionClicked.emit(1)
    settle()
    pin(namu)
    namu.context.select(None)
    namu.go("classify")
    namu.run("one-r")
    namu.run("c45")
    namu.view("compare")
    pin(namu)
    namu.tab.player.seek(1)
    settle()
    pin(namu)
    tree = namu.go("tree").pane.report.trees[0]
    tree.show_depth(1)
    pin(namu)
    before = said(worked_out(namu.session.report))

    for run in list(namu.session.runs):
        namu.context.remove_run(run)
    namu.context.set_target(table.names[0])
    settle()
    finish(save_project(namu.session.project(), tmp_path / "p.namu"))
    report = report_of(finish(open_project(tmp_path / "p.namu")))
    pieces = worked_out(report)
    assert said(pieces) == before and len(pinned_runs(report)) == 2
    assert {"77", "1. OneR", "C4.5 (J48): Step 2"} < set(before)
    assert before.index("77") < before.index("3")
    figures = [piece for piece in pieces if isinstance(piece, Figure)]
    assert figures[0].blocks[0].x.limits[0] == pytest.approx(left)
    assert figures[-1].framing.depth == 1


def test_items_are_ordered_written_between_and_saved_three_ways(namu, answer_dialogs, tmp_path):
    data = tmp_path / "odd.csv"
    rows = [f"{'<img src=x>' if n > 5 else 'plain'},{n / 2}" for n in range(12)]
    data.write_text("\n".join(["kind,<script>", *rows]), encoding="utf-8")
    namu.open(data)
    chart_of(namu, x="kind", y="<script>")
    pin(namu)
    dialog = compose(namu)
    namu.press("Add text", dialog)
    QTest.keyClicks(dialog.heading, "Findings")
    dialog.comment.setPlainText(MARKUP)
    namu.press("Move up", dialog)
    namu.press("Remove", dialog)
    namu.press("Undo", dialog)
    assert [type(item) for item in namu.session.report.items] == [Passage, Pin]
    assert namu.session.unsaved and len(dialog.preview.pages.marks) == 1
    for suffix in ("html", "docx", "pdf"):
        answer_dialogs(tmp_path / f"report.{suffix}")
        namu.press(dialog.save)

    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page and "<img src=x" not in page and "&lt;script&gt;alert" in page
    assert page.count("<img ") == page.count('<img src="data:image/png') == 2
    word = docx.Document(tmp_path / "report.docx")
    headings = [p.text for p in word.paragraphs if p.style.name == "Heading 1"]
    assert headings == ["Findings", "Mean of <script> by kind"]
    assert MARKUP.replace("\x01", " ") in [p.text for p in word.paragraphs]
    assert ["<img src=x>", "6", "4.25"] in [
        [c.text for c in r.cells[:3]] for r in word.tables[0].rows
    ]
    assert len(word.inline_shapes) == 2
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "report.pdf").read_bytes())) == 1


def test_the_standard_report_follows_the_runs_and_its_rows_stay_put(namu):
    namu.open("sample:iris")
    namu.go("classify")
    namu.run("one-r")
    dialog = compose(namu)
    namu.run("naive-bayes")
    items = [dialog.listed.item(n) for n in range(dialog.listed.count())]
    assert [item.text() for item in items][:3] == ["Data", "The runs compared", "1. OneR"]
    places = [dialog.listed.visualItemRect(item) for item in items]
    dialog.listed.setCurrentRow(2)
    namu.press(dialog.parts["pictures"])
    assert [dialog.listed.visualItemRect(item) for item in items] == places
    assert "pictures" not in namu.session.report.items[2].parts


def test_a_report_is_pointed_at_new_data_and_names_a_column_that_has_gone(qapp, tmp_path):
    def month(*spend, name="spend"):
        return Dataset(name="m", source=make_table(plan=list("aabb"), **{name: spend}))

    chart = Pin(view="chart", dataset=month(1, 2, 3, 4), options={"x": "plan", "y": "spend"})
    report = Composition(items=(chart,))
    later = repointed(report, lambda _: month(10, 21, 30, 41), lambda run: run)
    assert "15.50" in said(worked_out(later)) and "1.50" in said(worked_out(report))
    renamed = repointed(report, lambda _: month(1, 2, 3, 4, name="cost"), lambda run: run)
    assert "needs spend" in said(worked_out(renamed))[-1]
    write_report(Project(dataset=chart.dataset, reports=(report, later)), tmp_path / "r.html")
    assert ">15.50<" in (tmp_path / "r.html").read_text(encoding="utf-8")


def page_count(project):
    """With figures at the size that is set aside for them, which spares painting them."""
    items = finish(Sections().pieces(report_of(project)))
    pieces = [piece for each in items for piece in each]
    assert "This view cannot be drawn" not in said(pieces)
    return len(finish(pages.paginating("", items)).marks)


@pytest.mark.parametrize("method", MODELLERS, ids=ids)
def test_a_runs_standard_report_has_at_most_five_pages(qapp, method):
    run = run_for(method)
    assert page_count(Project(dataset=run.dataset, runs=(run,))) <= 5


@pytest.mark.parametrize("kind", ["one-r", "naive-bayes", "k-means", "pca"])
def test_many_columns_classes_and_long_names_still_make_five_pages(qapp, kind):
    random = np.random.default_rng(0)
    cells = {f"a long name {n} " * 8: random.normal(size=120).tolist() for n in range(45)}
    table = make_table("y", **cells, y=[f"the class number {n % 40} " * 4 for n in range(120)])
    run = finish(running(request_for(catalog.method(kind), table)))
    assert page_count(Project(dataset=run.dataset, runs=(run,))) <= 5


@pytest.mark.parametrize("seed", range(8))
def test_no_page_ends_in_a_heading_and_a_long_table_repeats_its_header(qapp, seed):
    random, blocks = np.random.default_rng(seed), []
    for count in random.integers(1, 70, 14):
        grid = Grid("", ["header"], np.ones((count, 1)))
        blocks += [Heading("heading"), Text("word " * 3 * count) if count % 2 else grid]
    laid_out = finish(pages.paginating("", [pieces_of(blocks)])).marks
    texts = [[mark.text for mark in marks[:-2] if mark.text] for marks in laid_out]
    assert len(texts) > 2
    for page, following in pairwise(texts):
        assert page[-1] not in ("heading", "header") and following[0] != "1"
    assert max(mark.box.bottom() for marks in laid_out for mark in marks[:-2]) < 1060
