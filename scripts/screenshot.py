"""Photograph the real window after running a method.

python scripts/screenshot.py sample:iris cluster k-means --views --steps 1,2 --out shots

Without a display, set QT_QPA_PLATFORM=offscreen.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
os.environ["NAMU_HOME"] = tempfile.mkdtemp()

from PySide6.QtWidgets import QApplication

from algorithms import catalog
from tests.driver import Driver, settle
from workbench.lessons import TABS
from workbench.render.language import set_language
from workbench.session.settings import parse_settings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("tab", choices=TABS)
    parser.add_argument("method", nargs="?")
    parser.add_argument("--set", action="append", default=[], metavar="key=value")
    parser.add_argument("--views", nargs="?", const="all", default="", help="all, or a,b")
    parser.add_argument("--steps", default="", help="replay steps; 2.3 is the third part of step 2")
    parser.add_argument("--language", default="en")
    parser.add_argument("--projector", action="store_true")
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--out", type=Path, default=Path("shots"))
    given = parser.parse_args()

    QApplication([])
    set_language(given.language)
    given.out.mkdir(parents=True, exist_ok=True)
    namu = Driver()
    namu.window.projector = given.projector
    namu.window.set_look("dark" if given.dark else "light")

    def shoot(name):
        namu.screenshot(path := given.out / f"{given.method or given.tab}-{name}.png")
        print(path)

    namu.open(given.source)
    tab = namu.go(given.tab)
    if given.method:
        method = catalog.method(given.method)
        typed = dict(pair.split("=", 1) for pair in given.set)
        tab.run_algorithm(method.checked(parse_settings(method, typed)))
    shoot("main")
    for key in list(tab.pane.views) if given.views == "all" else given.views.split(","):
        if key:
            namu.view(key)
            shoot(key)
    for step in filter(None, given.steps.split(",")):
        tab.player.leave()
        for depth, number in enumerate(step.split(".")):
            if depth:
                tab.player.open_step()
                settle()
            tab.player.seek(int(number) - 1)
            settle()
        shoot(f"step-{step}")
    namu.close()
    print(*namu.crashes, sep="\n", end="")


if __name__ == "__main__":
    main()
