import pytest
from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextDocument

from algorithms import catalog
from workbench import manual
from workbench.gui.windows.help import HelpWindow
from workbench.lessons import TABS

METHODS = [method for method in catalog.methods() if method.role != "filter"]


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.kind)
def test_every_method_has_a_page_that_mentions_it(method):
    entry = manual.entry_for(method.kind, method.title)
    assert entry is not None, f"no page of the manual mentions `{method.kind}`"
    assert f"`{method.kind}`" in manual.page(entry[0]).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("kind", "page"),
    [
        ("knn", "classify"),
        ("naive-bayes", "classify"),
        ("perceptron", "functions"),
        ("user-cf", "recommending"),
    ],
)
def test_a_page_that_only_mentions_a_method_is_not_its_entry(kind, page):
    assert manual.entry_for(kind, catalog.method(kind).title)[0] == page


def test_every_tab_has_a_page():
    assert all(manual.page(manual.TAB_PAGES[tab]).is_file() for tab in TABS)


def test_help_opens_at_the_method_in_view_and_follows_links(namu):
    namu.menu("help")
    shown = namu.window.findChild(HelpWindow)
    assert shown.page.path.name == "window.md"
    namu.open("sample:iris")
    namu.choose(namu.go("cluster").panel.chooser, "DBSCAN")
    namu.menu("help")
    assert shown.page.path.name == "cluster.md" and shown.page.verticalScrollBar().value() > 0
    shown.page.anchorClicked.emit(QUrl("trees.md"))
    assert shown.page.path.name == "trees.md"
    picture = QTextDocument.ResourceType.ImageResource.value
    image = shown.page.loadResource(picture, QUrl("images/tutorial-tree.png"))
    assert 0 < image.width() <= shown.page.width()
