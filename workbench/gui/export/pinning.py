"""Adds what a pane shows to the report, as it stands."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from algorithms.contract.choices import by_name
from algorithms.contract.views import View
from workbench.gui.base.context import Context
from workbench.gui.blocks.report_view import ReportView
from workbench.gui.blocks.tree import TreeBlock
from workbench.gui.plots.chart import ChartWidget
from workbench.render.language import tr
from workbench.session.across_runs import runs_shown
from workbench.session.report import Framing, Pin
from workbench.session.runs import Run


def pin_view(
    context: Context,
    run: Run | None,
    view: View,
    chosen: Mapping[str, Any],
    shown: ReportView,
    *,
    linked: bool,
) -> None:
    """A view of the run, or of the table if there is none. A `linked` one shows the selection."""
    session = context.session
    has_rows = shown.trees or any(chart.has_rows for chart in shown.charts)
    pin = Pin(
        view=view.key,
        dataset=context.dataset if run is None else None,
        runs=() if run is None else runs_shown(lambda: session.runs, run, view.key),
        options=by_name(view, chosen, defaults=True),
        framings=tuple(_framings(shown)),
        selected=context.selection.ids if linked and has_rows and len(context.selection) else None,
    )
    add_pin(context, pin)


def add_pin(context: Context, pin: Pin) -> None:
    report = context.session.report
    context.session.set_report(report.changed(items=(*report.items, pin)))
    context.revised.emit()
    count = len(report.items) + 1
    context.status.emit(
        tr("Added as item {count} of the report. File → Report shows it.", count=count)
    )


def _framings(shown: ReportView) -> Iterator[Framing]:
    pictures = [w for _, w in shown.widgets if isinstance(w, ChartWidget | TreeBlock)]
    for place, widget in enumerate(pictures):
        if isinstance(widget, TreeBlock):
            depth, sideways, held = widget.folds()
            folded, opened = ([n for n in held if held[n] is state] for state in (True, False))
            yield Framing(
                picture=place,
                depth=depth,
                sideways=sideways,
                folded=tuple(folded),
                opened=tuple(opened),
            )
        elif (limits := widget.zoomed_limits()) is not None:
            yield Framing(picture=place, limits=limits)
