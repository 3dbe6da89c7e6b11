"""The centre while a step is edited: its before and after, and the player that replays it."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from algorithms.contract.methods import Filter
from algorithms.contract.models import Transform
from algorithms.contract.steps import Steps
from algorithms.contract.views import View
from algorithms.core.table import Table
from algorithms.core.text import Remark, Text
from algorithms.plots.before_after import first_rows, preview_view
from algorithms.report.blocks import Notice, Report
from algorithms.tables.reshape import Reshaped
from workbench.gui.base import dialogs
from workbench.gui.base.context import Context
from workbench.gui.base.jobs import Lane
from workbench.gui.base.progress import Progress
from workbench.gui.base.widgets import stack
from workbench.gui.export.animation import save_animation
from workbench.gui.panes.place import Place
from workbench.gui.panes.player import Player
from workbench.gui.panes.view_pane import ViewPane
from workbench.render.language import tr


class _PreviewPane(ViewPane):
    def pin(self) -> None:
        self.context.problem.emit(Text("Apply the step first, then add a view of the table."))


class StepPreview(QWidget):
    settled = Signal(object)
    """A reshaping step, with what was left to Namu filled in."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.pane, self.player = _PreviewPane(context), Player()
        self.lane = Lane(self)
        self.wanted: Place | None = None
        """Where the next preview is to open."""
        self.setLayout(layout := stack(Progress(self.lane), self.pane, self.player, gap=0))
        layout.setStretch(1, 1)
        self.pane.view_chosen.connect(self._leave_replay)
        self.player.stepped.connect(self.pane.show_instead)
        self.player.ended.connect(self._show_result)
        self.player.failed.connect(context.problem)
        self.player.export_wanted.connect(self._save_animation)

    def show_step(self, step: Filter, table: Table) -> None:
        shown = partial(self._show, step, table)
        self.lane.start(partial(_previews, step, table), shown, self.refuse)

    def clear(self) -> None:
        self.lane.cancel()
        self.wanted = None
        self.pane.show_views(())
        self.player.load_loop(None, 0)
        self.player.setEnabled(False)

    def refuse(self, message: Text) -> None:
        self.clear()
        self.pane.show_instead((Notice(message),))

    def _show(self, step: Filter, table: Table, found: tuple[Transform, list[View]]) -> None:
        transform, views = found
        if isinstance(transform, Reshaped):
            self.settled.emit(transform.step)
        self.pane.show_views(views, self.pane.key, keep_options=True)
        self.player.load_loop(partial(step.fit, table), table.rows)
        self.player.setEnabled(True)
        if (place := self.wanted) is not None:
            self.wanted = None
            place.show(self.pane, self.player)

    def _leave_replay(self, key: str) -> None:
        self.player.leave()

    def _show_result(self) -> None:
        self.pane.show_view(self.pane.key)

    def _save_animation(self) -> None:
        if (loop := self.player.loop) is None:
            return
        if path := dialogs.ask_to_save(self, tr("Save the replay as a GIF"), "replay", (".gif",)):
            save_animation(loop, path)


def _previews(step: Filter, table: Table) -> Steps[tuple[Transform, list[View]]]:
    step.check(table)
    transform = yield from step.fit(table)
    views = transform.views(table) or (preview_view(partial(first_rows, transform, table)),)
    return transform, [
        replace(view, build=partial(_with_notices, view, transform)) for view in views
    ]


def _with_notices(view: View, transform: Transform, /, **options: Any) -> Steps[Report]:
    report = yield from view.building(options)
    weighty = [notice for notice in transform.notices if not isinstance(notice, Remark)]
    remarks = [notice for notice in transform.notices if isinstance(notice, Remark)]
    return (*map(Notice, weighty), *report, *remarks)
