"""Make every picture of the manual, by working through the real window.

    python scripts/make_pictures.py [NAME ...]

The tutorial's pictures are made in English and in Korean, and the other pages' in English.
"""

import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
os.environ["NAMU_HOME"] = tempfile.mkdtemp()
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PIL import Image
from PySide6.QtWidgets import QApplication

from algorithms import catalog
from tests.driver import Driver, settle
from workbench.gui.export.reports import ReportDialog
from workbench.render.language import set_language

ROOT = Path(__file__).resolve().parents[1]
IMAGES = ROOT / "docs" / "images"

# A page's picture: its sample, tab, method, settings and view.
PAGES = {
    "trees": ("credit-g", "tree", "c45", {}, None),
    "classify": ("diabetes", "classify", "logistic", {}, "roc"),
    "functions": ("moons", "classify", "svm", {"kernel": "rbf"}, "model"),
    "rules": ("soybean", "classify", "ripper", {}, "model"),
    "ensembles": ("moons", "classify", "adaboost", {}, "model"),
    "cluster": ("moons", "cluster", "dbscan", {}, None),
    "associations": ("vote", "cluster", "apriori", {}, None),
    "reduce": ("wine", "reduce", "pca", {}, None),
    "factors": ("personality", "reduce", "factor-analysis", {}, None),
    "sequences": ("loaded-die", "cluster", "hmm", {}, None),
}


def shoot(widget, name):
    """With a palette of 256 colours, which keeps the manual small."""
    settle()
    widget.grab().save(str(path := IMAGES / f"{name}.png"))
    Image.open(path).convert("RGB").quantize(256, dither=Image.Dither.NONE).save(
        path, optimize=True
    )
    print(path.relative_to(ROOT))


def run(namu, tab, kind, **settings):
    namu.go(tab).run_algorithm(catalog.method(kind).checked(settings))
    settle()


def tutorial(namu, suffix):
    def picture(name, widget=namu.window):
        shoot(widget, f"tutorial-{name}{suffix}")

    picture("welcome")
    namu.open("sample:titanic")
    pane = namu.go("preprocess").pane
    picture("data")
    namu.view("chart")
    for key, text in (("x", "Class"), ("y", "Survived")):
        namu.choose(pane.options.controls[key], text)
    namu.press("Add to report", pane)
    picture("chart")
    run(namu, "classify", "c45")
    namu.press("Add to report", namu.tab.pane)
    picture("summary")
    run(namu, "classify", "naive-bayes")
    namu.view("compare")
    picture("compare")
    namu.go("tree")
    namu.press("Add to report", namu.tab.pane)
    picture("tree")
    namu.menu("report")
    (dialog,) = (each for each in namu.window.findChildren(ReportDialog) if each.isVisible())
    picture("report", dialog)
    dialog.close()
    namu.open("sample:blobs")
    run(namu, "cluster", "k-means", k=3)
    namu.tab.player.seek(2)
    picture("replay")


def page(namu, name):
    sample, tab, kind, settings, view = PAGES[name]
    namu.open(f"sample:{sample}")
    run(namu, tab, kind, **settings)
    if view == "model":
        fitted = namu.tab.run.fitted
        view = fitted.model.views(fitted.table)[0].key
    if view is not None:
        namu.view(view)
    shoot(namu.window, name)


def main():
    QApplication([])
    wanted = sys.argv[1:] or ["tutorial", *PAGES]
    for language, suffix in (("en", ""), ("ko", "-ko")):
        set_language(language)
        namu = Driver()
        if "tutorial" in wanted:
            tutorial(namu, suffix)
        for name in wanted if language == "en" else ():
            if name in PAGES:
                page(namu, name)
        namu.close()
        if namu.crashes:
            sys.exit(namu.crashes[0])


if __name__ == "__main__":
    main()
