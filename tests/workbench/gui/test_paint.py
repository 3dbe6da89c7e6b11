import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from tests.driver import LEFT, settle
from workbench.gui.windows.paint import MAX_POINTS, PaintWindow, Sketch


@pytest.fixture
def painter(namu):
    namu.menu("paint")
    return namu.window.findChild(PaintWindow)


def stroke(painter, *points):
    canvas = painter.canvas
    places = [canvas.mapFromScene(canvas.getViewBox().mapViewToScene(QPointF(*p))) for p in points]
    QTest.mousePress(canvas.viewport(), LEFT, pos=places[0])
    for place in places[1:]:
        QTest.mouseMove(canvas.viewport(), place)
    QTest.mouseRelease(canvas.viewport(), LEFT, pos=places[-1])
    settle()


def points(namu):
    return namu.context.table.matrix(["x", "y", "class"])


def test_points_are_drawn_moved_erased_and_undone(namu, painter):
    assert len(painter.sketch.points) == namu.context.table.rows > 0
    for text in ("Clear", "Point"):
        namu.press(text, painter)
    stroke(painter, (2, 3))
    namu.press("C", painter)
    stroke(painter, (8, 8))
    namu.press("Move", painter)
    stroke(painter, (2, 3), (3, 3), (4, 5))
    np.testing.assert_allclose(points(namu), [[4, 5, 0], [8, 8, 2]], atol=0.1)
    namu.press("Erase", painter)
    stroke(painter, (1, 5), (9, 5))
    assert namu.context.table.rows == 1
    namu.press("Undo", painter)
    assert namu.context.table.rows == 2
    namu.menu("undo")
    assert len(painter.sketch.points) == namu.context.table.rows == 1


def test_the_keyboard_paints(namu, painter):
    for text in ("Clear", "Point"):
        namu.press(text, painter)
    for key in (Qt.Key.Key_Left, Qt.Key.Key_Up, Qt.Key.Key_Up, Qt.Key.Key_Space):
        QTest.keyClick(painter.canvas, key)
    namu.press("Move", painter)
    QTest.keyClick(painter.canvas, Qt.Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    settle()
    assert points(namu).tolist() == [[5, 5.5, 0]]


def test_the_method_refits_in_place(namu, painter):
    tab = namu.go("cluster")
    namu.press("Moons", painter)
    before = tab.run.fitted.table.rows
    stroke(painter, (1, 9), (3, 9))
    assert tab.run.fitted.table.rows == namu.context.table.rows > before
    assert len(namu.session.runs) == 1


def test_the_canvas_fills_up():
    sketch = Sketch(np.ones((MAX_POINTS - 1, 3)))
    sketch.press(np.array([5.0, 5.0]))
    sketch.drag(np.array([9.0, 5.0]))
    assert len(sketch.points) == MAX_POINTS
