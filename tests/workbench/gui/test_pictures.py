from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication, QPolygonF

from algorithms.core.text import Text
from algorithms.report.blocks import Grid, Reply, Verbatim
from algorithms.report.chart import Axis, Chart, Guide, Labels, Line, Points
from algorithms.report.formula import Formula, Fraction
from tests.driver import settle
from workbench.gui.blocks.formula import FormulaWidget
from workbench.gui.export import pictures as export
from workbench.gui.plots.points import inside_polygon
from workbench.render.text import tab_separated

MARKUP = "<script>x</script> {0} 한글 & <b>"


def svg_words(data):
    return " ".join(ElementTree.fromstring(data).itertext())


def test_users_text_stays_text_in_every_block(namu):
    one = np.ones(1)
    layers = [Points(one, one, names=[MARKUP]), Labels(one, one, [MARKUP]), Guide("y", 1, MARKUP)]
    report = [
        Text("{labels}", labels=MARKUP),
        Chart(MARKUP, Axis(MARKUP), Axis("y"), layers),
        Grid(MARKUP, [MARKUP], [[MARKUP]]),
        Formula(Fraction(MARKUP, 2)),
        Verbatim(MARKUP),
    ]
    view = export.laid_out(report, 1000, 800)
    svg = export.picture_of(view).encoded(".svg")
    view.deleteLater()
    assert b"<script>" not in svg
    assert svg_words(svg).count("<script>") >= 10 and "한글" in svg_words(svg)


def test_a_report_is_self_contained_and_escapes_users_text(namu, answer_dialogs, tmp_path):
    data = tmp_path / "odd.csv"
    rows = [f"{n % 3},{n / 2},{'<img src=x>' if n > 5 else 'plain'}" for n in range(12)]
    data.write_text("\n".join([f"lot,{MARKUP},kind", *rows]), encoding="utf-8")
    namu.open(data)
    namu.go("classify")
    namu.run("c45")
    namu.session.set_notes(MARKUP)
    answer_dialogs(tmp_path / "report.html")
    namu.menu("report")
    namu.press("Save as PDF, Word or HTML…")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page and "<img src=x" not in page and "&lt;script&gt;" in page
    assert page.count("<img ") == page.count('<img src="data:image/png') >= 2


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf", ".txt"])
def test_a_view_exports(namu, answer_dialogs, tmp_path, suffix):
    namu.open("sample:iris")
    tab = namu.go("cluster")
    namu.run("k-means")
    answer_dialogs(path := tmp_path / f"view{suffix}")
    namu.press("Export…", tab.pane)
    if suffix == ".png":
        with Image.open(path) as image:
            assert len(image.getcolors(2**24)) > 50
    elif suffix == ".pdf":
        assert path.read_bytes().startswith(b"%PDF") and b"/Subtype /Image" not in path.read_bytes()
    else:
        assert "Cluster 1" in path.read_text(encoding="utf-8")


def test_a_view_is_copied(namu):
    namu.open("sample:iris")
    tab = namu.go("reduce")
    namu.run("pca")
    namu.press("Copy", tab.pane)
    assert QGuiApplication.clipboard().image().width() >= tab.pane.report.page.width()
    QGuiApplication.clipboard().clear()


def test_copied_cells_never_become_formulas():
    assert tab_separated([["=1+1", "-2.5", "@a", "a\tb"]]) == "'=1+1\t-2.5\t'@a\t\"a\tb\"\n"


def test_many_points_are_one_image_in_the_right_place(namu):
    x = np.r_[np.zeros(20_000), 1.0]
    points = Points(x, x, np.arange(1, len(x) + 1), (x > 0) * 1)
    view = export.laid_out([Chart("", Axis(), Axis(), [points])], 400, 400)
    settle()
    image = view.charts[0].clouds[0].item.image
    view.deleteLater()
    rows, columns = np.nonzero(image[..., 3])
    assert len(rows) == 2 and rows[0] < 10 and columns[1] > image.shape[1] - 10
    assert image[rows[0], columns[0], :3].tolist() == [0x00, 0x72, 0xB2]


@pytest.mark.parametrize(
    "values", [[], [np.nan], [1e308, -1e308], [1e12, 1e12 + 1], [0, np.inf], [1e-300, 0]]
)
@pytest.mark.parametrize("axis", [Axis("x"), Axis(log=True), Axis(dates=True), Axis(ticks=["a"])])
def test_any_values_can_be_drawn(namu, values, axis):
    x = np.array(values, float)
    view = export.laid_out([Chart("", axis, axis, [Points(x, x), Line(x, x)])], 300, 300)
    assert np.isfinite(view.charts[0].box.viewRange()).all() and not view.grab().isNull()
    view.deleteLater()


def test_a_long_formula_wraps(namu):
    widget = FormulaWidget(Formula("x = ", *[part for n in range(20) for part in (n, " + ")], 1))
    assert widget.heightForWidth(200) > 2 * widget.heightForWidth(3000)


@given(st.integers(0, 1000))
def test_the_lasso_agrees_with_qt(seed):
    random = np.random.default_rng(seed)
    corners, (x, y) = random.random((6, 2)), random.random((2, 50))
    polygon, rule = QPolygonF([QPointF(*corner) for corner in corners]), Qt.FillRule.OddEvenFill
    inside = [n for n in range(50) if polygon.containsPoint(QPointF(x[n], y[n]), rule)]
    assert sorted(inside_polygon(x, y, corners)) == inside


def test_pictures_are_stacked_in_a_narrow_pane(namu):
    namu.window.set_projector(True)
    namu.open("sample:iris")
    tab = namu.go("cluster")
    first = namu.run("dbscan")
    left, right = tab.pane.report.charts
    assert left.y() == right.y()
    tab.show_run(namu.run("k-means"), first)
    settle()
    for pane in (tab.pane, tab.second):
        above, below = pane.report.charts
        assert above.x() == below.x() and above.y() < below.y()


def test_a_late_click_on_one_view_sets_no_option_of_the_next(namu):
    namu.open("sample:iris")
    namu.view("similarity")
    pane = namu.tab.pane
    pane.buttons["data"].click()
    pane.report.replied.emit(Reply(options={"pair": (0, 1)}))
    settle()
    assert pane.cells.isVisible() and not namu.crashes
