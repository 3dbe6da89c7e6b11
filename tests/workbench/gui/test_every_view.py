"""Walks every view of every method at 1366×768, in both languages and in projector mode."""

from contextlib import suppress
from functools import cache

import pytest
from PySide6.QtCore import QCoreApplication, QEvent

from algorithms import catalog
from algorithms.contract.roles import ROLES
from algorithms.contract.steps import finish
from algorithms.core.text import Problem
from algorithms.evaluation.protocols import Protocol
from algorithms.report.blocks import Grid
from tests.clipping import faults
from tests.driver import settle
from workbench.rehearsal import _fitting_samples
from workbench.session.runs import Request, running

METHODS = [method for method in catalog.methods() if method.role != "filter"]


@cache
def fitted(method):
    """A run on a small sample, and its views built once for all languages and sizes."""
    for prepared in _fitting_samples(method()):
        with suppress(Problem):
            run = finish(running(Request(prepared, method(), Protocol(method="cv", folds=2))))
            break
    views = [view for view in run.views() if not view.on_demand]
    built = [
        (view, finish(view.building()), view.explain() if view.explain else ()) for view in views
    ]
    return run, built


def lay_out():
    """Without painting, which would take most of the time."""
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    for _ in range(8):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.MetaCall)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


@pytest.mark.parametrize("projector", [False, True])
@pytest.mark.parametrize("language", ["en", "ko"])
def test_no_number_is_clipped_and_no_text_overlaps(namu, language, projector):
    namu.window.projector = projector
    namu.window.set_language(language)
    namu.open("sample:iris")
    assert (namu.window.tabs.tabBar().font().pixelSize() > 16) == projector
    found, walked = {}, set()
    for method in METHODS:
        run, built = fitted(method)
        tab = namu.window.workspace.go_to(ROLES[method.role].tab)
        pane, views = tab.pane, [view for view, _, _ in built]
        tab.show_settings(True)
        tab.panel.show_algorithm(run.algorithm)
        tab.player.load(run)
        tab.notices.tell_all(run.notices)
        pane.strip.show_views(views)
        lay_out()
        for fault in faults(tab.side):
            found.setdefault(fault, f"{method.kind}, settings")
        for view, report, explanation in built:
            # The scores have one layout for all methods, so the projector sees them once a table.
            shared = projector and (view.group is not None or view.key == "boundary")
            if (place := (run.dataset.name if shared else method.kind, view.key)) in walked:
                continue
            walked.add(place)
            pane.strip.mark(view.key)
            pane.options.show_options(view.options_for({}), {})
            tab.explain.show_report(explanation, asked=False)
            lay_out()
            pane._place_options()
            pane.report.show_report(report, at_once=True)
            lay_out()
            assert all(widget.isVisible() for _, widget in pane.report.widgets)
            for fault in faults(tab.widget(1)):
                found.setdefault(fault, f"{method.kind}, {view.key}")
    assert namu.window.size().toTuple() == (1366, 768) and len(walked) > 2 * len(METHODS)
    assert not found, "\n".join(f"{place}: {fault}" for fault, place in found.items())


def test_the_walk_would_notice_a_clipped_number(namu):
    namu.open("sample:iris")
    tab = namu.go("cluster")
    tab.pane.show_instead([Grid("", ["p"], [[12345.678]])])
    settle()
    assert not faults(tab)
    namu.grids()[0].table.setColumnWidth(0, 30)
    assert faults(tab) == ["12,345.678 does not fit its column"]
