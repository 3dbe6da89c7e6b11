"""The views that draw on several runs: the comparison, and overlaid learning curves."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from algorithms.core.contract import Predictor, Steps
from algorithms.core.report import Report, Toggle, View
from algorithms.core.text import Label, Text
from algorithms.evaluation.comparison import (
    Entrant,
    comparable,
    comparison,
    explain_comparison,
    overlaid,
)
from workbench.session.runs import Run
from workbench.session.settings import changed_settings
from workbench.session.state import Session

COMPARE, LEARNING = "compare", "learning"
_CURVES = 6


def views_across_runs(session: Session, run: Run, *, overlay: bool) -> list[View]:
    first, *others = run.views()
    build = partial(_compare, session, run)
    views = [first, View(COMPARE, Text("Compare"), build, explain=explain_comparison)]
    for view in others:
        if view.key == LEARNING and overlay and _earlier_curves(session, run):
            options = (*view.options, Toggle("overlay", Text("Overlay other runs"), True))
            view = replace(view, build=partial(_learning, session, run, view), options=options)
        views.append(view)
    return views


def _name(run: Run) -> Label:
    """Runs of one method are told apart by the settings that are not the defaults."""
    changed = changed_settings(run.algorithm) or {}
    settings = [f"{name}={text[:20]}" for name, text in changed.items() if name != "seed"]
    settings += [f"+{table.rows}" for table in run.more]
    return Text("{run} ({settings})", run=run.title, settings=settings) if settings else run.title


def _peers(session: Session, run: Run) -> list[Run]:
    """The runs that predict the same thing, oldest first, this one among them."""
    assert run.evaluation is not None
    others = [
        other
        for other in tuple(session.runs)
        if other.number != run.number
        and other.evaluation is not None
        and comparable(other.evaluation, run.evaluation)
    ]
    return sorted([*others, run], key=lambda each: each.number)


def _compare(session: Session, run: Run) -> Report:
    peers, entrants = _peers(session, run), []
    for peer in peers:
        assert peer.evaluation is not None and isinstance(peer.fitted.model, Predictor)
        seconds = peer.fit_seconds + peer.test_seconds
        entrants.append(Entrant(_name(peer), peer.evaluation, peer.fitted.model.size(), seconds))
    return comparison(entrants, [peer.number for peer in peers].index(run.number))


def _earlier_curves(session: Session, run: Run) -> list[tuple[Run, View]]:
    """The latest other runs of the same method that have a learning view."""
    alike = [
        peer
        for peer in _peers(session, run)
        if peer is not run and peer.algorithm.kind == run.algorithm.kind
    ]
    return [
        (peer, view)
        for peer in alike[1 - _CURVES :]
        for view in peer.fitted.model.views(peer.fitted.table)
        if view.key == LEARNING and not view.on_demand
    ]


def _learning(session: Session, run: Run, own: View, overlay: bool, **chosen: Any) -> Steps[Report]:
    curves = [(_name(run), (yield from own.building(chosen)))]
    for peer, view in _earlier_curves(session, run) if overlay else ():
        curves.append((_name(peer), (yield from view.building())))
    return overlaid(curves)
