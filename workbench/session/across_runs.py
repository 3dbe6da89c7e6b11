"""The views that draw on several runs: the comparison, and overlaid learning curves."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from algorithms.contract.models import Predictor
from algorithms.contract.steps import Steps
from algorithms.contract.views import SCORES, Toggle, View
from algorithms.core.text import Label, Text
from algorithms.evaluation.views.comparison import (
    Entrant,
    comparable,
    comparison,
    explain_comparison,
    overlaid,
)
from algorithms.report.blocks import Report
from workbench.session.runs import Run
from workbench.session.settings import settings_in

COMPARE, LEARNING = "compare", "learning"
_CURVES = 6

History = Callable[[], Sequence[Run]]
"""Gives the runs as they are when a view is built."""


def views_across_runs(history: History, run: Run, *, overlay: bool) -> list[View]:
    first, *others = run.views()
    if run.evaluation is None:
        return [first, *others]
    build = partial(_compare, history, run)
    views = [first, View(COMPARE, Text("Compare"), build, explain=explain_comparison, group=SCORES)]
    for view in others:
        if view.key == LEARNING and overlay and _earlier_curves(history, run):
            options = (*view.options, Toggle("overlay", Text("Overlay other runs"), True))
            view = replace(view, build=partial(_learning, history, run, view), options=options)
        views.append(view)
    return views


def runs_shown(history: History, run: Run, view: str) -> tuple[Run, ...]:
    """The run, then the others that this view of it draws on."""
    if run.evaluation is None or view not in (COMPARE, LEARNING):
        return (run,)
    others = [peer for peer in _peers(history, run) if peer is not run]
    alike = [peer for peer in others if peer.algorithm.kind == run.algorithm.kind]
    return (run, *(others if view == COMPARE else alike[1 - _CURVES :]))


def _differences(run: Run, runs: Sequence[Run]) -> list[str]:
    """What tells a run from the others of its method: settings, and rows that it continued on."""
    alike = [_typed(other) for other in runs if other.algorithm.kind == run.algorithm.kind]
    found = [
        f"{path}={text[:20]}"
        for path, text in _typed(run).items()
        if any(other.get(path, text) != text for other in alike)
    ]
    return found + [f"+{table.rows}" for table in run.more]


def _typed(run: Run) -> dict[str, str]:
    settings = settings_in(run.algorithm)
    return {path: each.show(value) for path, each, value in settings if each.shape != "data"}


def _name(run: Run, runs: Sequence[Run]) -> Label:
    settings = _differences(run, runs)
    return Text("{run} ({settings})", run=run.title, settings=settings) if settings else run.title


def _peers(history: History, run: Run) -> list[Run]:
    """The runs that predict the same thing, oldest first, this one among them."""
    assert run.evaluation is not None
    others = [
        other
        for other in tuple(history())
        if other.number != run.number
        and other.evaluation is not None
        and comparable(other.evaluation, run.evaluation)
    ]
    return sorted([*others, run], key=lambda each: each.number)


def _compare(history: History, run: Run) -> Report:
    peers, entrants = _peers(history, run), []
    for peer in peers:
        assert peer.evaluation is not None and isinstance(peer.fitted.model, Predictor)
        seconds = peer.fit_seconds + peer.test_seconds
        entrants.append(
            Entrant(_name(peer, peers), peer.evaluation, peer.fitted.model.size(), seconds)
        )
    return comparison(entrants, [peer.number for peer in peers].index(run.number))


def _earlier_curves(history: History, run: Run) -> list[tuple[Run, View]]:
    """The latest other runs of the same method that have a learning view."""
    alike = [
        peer
        for peer in _peers(history, run)
        if peer is not run and peer.algorithm.kind == run.algorithm.kind
    ]
    return [
        (peer, view)
        for peer in alike[1 - _CURVES :]
        for view in peer.fitted.model.views(peer.fitted.table)
        if view.key == LEARNING and not view.on_demand
    ]


def _learning(history: History, run: Run, own: View, overlay: bool, **chosen: Any) -> Steps[Report]:
    earlier = _earlier_curves(history, run) if overlay else []
    runs, reports = [run, *(peer for peer, _ in earlier)], [(yield from own.building(chosen))]
    for _, view in earlier:
        reports.append((yield from view.building()))
    names: list[Label] = [
        f"{each.number}. {', '.join(settings)}" if settings else each.title
        for each in runs
        for settings in [_differences(each, runs)]
    ]
    return overlaid(list(zip(names, reports, strict=True)))
