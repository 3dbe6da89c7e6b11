"""The centre of a tab: named views, their options, and the picture."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QButtonGroup, QFrame, QToolButton

from algorithms.contract import choices
from algorithms.contract.steps import Steps
from algorithms.contract.views import View
from algorithms.core.text import Text
from algorithms.report.blocks import Block, Notice, Reply, Report
from workbench.gui.base import dialogs
from workbench.gui.base.context import Context
from workbench.gui.base.exports import exports
from workbench.gui.base.jobs import Lane
from workbench.gui.base.progress import Progress
from workbench.gui.base.widgets import FlowBar, combo, empty, framed, label, row, stack, tip, tool
from workbench.gui.blocks.report_view import ReportView
from workbench.gui.export import pictures
from workbench.gui.export.pinning import pin_view
from workbench.gui.panes.options import OptionBar
from workbench.render.language import say, tr
from workbench.session.runs import Run
from workbench.session.selection import Selection


class ViewPane(QFrame):
    """Answers the parts of a `Reply` that concern the view or the session, and passes on the
    rest. Its pictures join the shared selection while it is `linked`."""

    explained = Signal(object)
    """A report for the Explain pane."""
    settings_wanted = Signal(object)
    view_chosen = Signal(str)
    """The user picked a view."""
    shown = Signal()
    other_pinned = Signal()
    """Add to report was pressed while something other than a view was shown."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.views: dict[str, View] = {}
        self.key: str | None = None
        self.linked = True
        self.run: Run | None = None
        """Whose views these are; None for the table's."""
        self._instead = False
        self.buttons: dict[str, QToolButton] = {}
        self._chosen: dict[str, dict[str, Any]] = {}
        self._pictured: View | None = None
        self._group = QButtonGroup(self)
        self.lane = Lane(self)
        self.strip, self.options, self.report = FlowBar(gap=1), OptionBar(), ReportView()
        self.lasso = tool(tr("Lasso"))
        self.lasso.setCheckable(True)
        self.lasso.setToolTip(tip(tr("Drag around points to select their rows. Shift does too.")))
        self.stop = tool(tr("Stop"), self._stop)
        self._tools = [self.lasso, tool(tr("Copy"), self.copy), tool(tr("Export…"), self.export)]
        self._tools.append(tool(tr("Add to report"), self.pin))
        self._progress = Progress(self.lane)
        self._progress.setMaximumHeight(3)
        self._tool_box = framed(row(self.stop, *self._tools, gap=0))
        self._title, self.view_list = label(tone="heading"), combo(tr("View"), letters=12)
        self.view_list.activated.connect(self._pick_listed)
        self._rows = row(self._title, self.view_list, self.strip), row(self.options)
        for place, share in enumerate((3, 2, 1)):
            self._rows[0].setStretch(place, share)
        self._rows[1].setStretch(0, 1)
        self._rows[0].addWidget(self._tool_box)
        head = stack(*self._rows, gap=3)
        head.setContentsMargins(8, 5, 8, 2)
        self.setLayout(layout := stack(head, self._progress, self.report, gap=0))
        layout.setStretch(2, 1)
        self.setProperty("tone", "paper")
        self._slow = QTimer(self, singleShot=True, interval=400)
        self._slow.timeout.connect(self._offer_stop)
        self.lane.busy_changed.connect(self._offer_stop_later)
        self.lasso.toggled.connect(self.report.set_lasso)
        self.options.changed.connect(self._option_changed)
        self.report.shown.connect(self._drawn)
        self.report.replied.connect(self.answer)
        self.report.failed.connect(context.problem)
        context.selection_changed.connect(self._show_selection)
        self.stop.hide()
        self.set_title("")
        self.show_views(())

    def show_views(
        self,
        views: Sequence[View],
        key: str | None = None,
        *,
        keep_options: bool = False,
        explain: bool = True,
    ) -> None:
        """Show the view `key`, else the first. `keep_options` suits new views of the same data."""
        earlier, self.views = self.views, {view.key: view for view in views}
        self._chosen = {
            name: _carried(earlier[name], self.views[name], chosen)
            for name, chosen in self._chosen.items()
            if keep_options and name in earlier and name in self.views
        }
        empty(self.strip.flow)
        self.buttons = {}
        for view in views:
            choice = self.buttons[view.key] = tool(say(view.title), partial(self._pick, view.key))
            choice.setCheckable(True)
            self._group.addButton(choice)
            self.strip.flow.addWidget(choice)
        self.view_list.clear()
        self.view_list.addItems([say(view.title) for view in views])
        self._place_tools()
        if views:
            self.show_view(key if key in self.views else views[0].key, explain=explain)
        else:
            self.key = None
            self.show_instead(())

    def show_view(self, key: str | None, *, explain: bool = True) -> None:
        if key is None or key not in self.views:
            return
        self.key = key
        self.buttons[key].setChecked(True)
        self.view_list.setCurrentIndex(list(self.views).index(key))
        self._build(fresh=True, explain=explain, controls=True)

    def present(self, key: str | None, options: Mapping[str, Any]) -> None:
        """Show a view with these options, where a choice may be given by its English text."""
        view = self.views.get(key or "") or next(iter(self.views.values()), None)
        if view is None:
            return
        self._chosen[view.key] = choices.by_index(view, options)
        self._pick(view.key)

    def set_title(self, title: str) -> None:
        """A titled pane stands beside another, so it lists its views in a drop-down."""
        self._title.setText(title)
        self._title.setVisible(bool(title))
        self._place_tools()

    def resizeEvent(self, event: object) -> None:
        self._place_tools()

    def showEvent(self, event: object) -> None:
        self._place_tools()

    def _place_tools(self) -> None:
        """The views' names take one line, as buttons or else as a drop-down. The tools stand
        beside them if they fit, else beside the options."""
        names = sum(choice.sizeHint().width() + 1 for choice in self.buttons.values())
        tools = sum(control.sizeHint().width() for control in self._tools)
        titled, room = not self._title.isHidden(), self.width() - 20
        listed = titled or (self.isVisible() and names > room)
        self.view_list.setVisible(listed)
        self.strip.setHidden(listed)
        wanted = self._rows[titled or (not listed and names + tools > room)]
        if wanted.indexOf(self._tool_box) < 0:
            for line in self._rows:
                line.removeWidget(self._tool_box)
            wanted.addWidget(
                self._tool_box, 0, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight
            )

    def _pick_listed(self, place: int) -> None:
        self._pick(list(self.views)[place])

    def show_instead(self, report: Sequence[Block], *, fresh: bool = False) -> None:
        """Show something other than a view, such as a replay's step, until one is picked."""
        self.lane.cancel()
        self._pictured, self._instead = None, True
        self._group.setExclusive(False)
        for choice in self.buttons.values():
            choice.setChecked(False)
        self._group.setExclusive(True)
        self.options.show_options((), {})
        self._draw(report, fresh)

    def answer(self, reply: Reply) -> None:
        if reply.explain is not None:
            self.explained.emit(reply.explain)
        if reply.rows is not None and self.linked:
            self.context.select(reply.rows, add=reply.adds)
        # While the next view is being built, the last one's picture can still be clicked.
        view = self.views.get(self.key or "")
        if reply.options is not None and view is not None and view is self._pictured:
            chosen = self._chosen.get(view.key, {})
            self._chosen[view.key] = choices.changed(view, chosen, reply.options)
            self._build(explain=False, controls=True)
        rerun = (
            None if reply.settings is None else partial(self.settings_wanted.emit, reply.settings)
        )
        if reply.step is not None:
            self.context.add_step(reply.step, rerun)
        elif rerun is not None:
            rerun()
        if reply.run is not None:
            self.context.run_wanted.emit(reply.run)

    def copy(self) -> None:
        pictures.copy_view(self.report)
        self.context.status.emit(tr("Copied."))

    def pin(self) -> None:
        if self._instead or self.key is None:
            return self.other_pinned.emit()
        view, chosen = self.views[self.key], self._chosen.get(self.key, {})
        pin_view(self.context, self.run, view, chosen, self.report, linked=self.linked)

    def export(self) -> None:
        stem = f"{self.context.dataset.name.rsplit('.', 1)[0]}-{self.key or 'view'}"
        path = dialogs.ask_to_save(self, tr("Export"), stem, pictures.suffixes_for(self.report))
        if path is not None:
            exports().write(path, pictures.exporting(self.report, path))

    def _pick(self, key: str) -> None:
        self.view_chosen.emit(key)
        self.show_view(key)

    def _option_changed(self, name: str, value: Any) -> None:
        chosen = self._chosen.setdefault(self.key or "", {})
        if self.key is not None and chosen.get(name, self) != value:
            view = self.views[self.key]
            self._chosen[self.key] = choices.changed(view, chosen, {name: value})
            others_change = view.options_for(chosen) != view.options_for(self._chosen[self.key])
            self._build(explain=False, fresh=others_change, controls=others_change)
            if others_change:
                self.options.controls[name].setFocus()

    def _build(self, *, explain: bool, fresh: bool = False, controls: bool = False) -> None:
        assert self.key is not None
        view, chosen = self.views[self.key], dict(self._chosen.get(self.key, {}))
        self._instead = False
        if controls:
            self.options.show_options(view.options_for(chosen), chosen)
        work = partial(_building, view, chosen, explain)
        self.lane.start(work, partial(self._built, view, fresh), self._refused)

    def _built(self, view: View, fresh: bool, built: tuple[Report, Report | None]) -> None:
        self._draw(built[0], fresh)
        if built[1] is None:
            self._pictured = view
        else:
            self.lane.next_turn(partial(self._explain, view, built[1]))

    def _explain(self, view: View, explanation: Report) -> None:
        self.explained.emit(explanation)
        self._pictured = view

    def _refused(self, message: Text) -> None:
        self._draw((Notice(message),), True)

    def _draw(self, report: Sequence[Block], fresh: bool) -> None:
        self._show_selection()
        self.report.show_report(report, fresh=fresh)

    def _drawn(self) -> None:
        for control in self._tools:
            control.setVisible(bool(self.views))
        self.lasso.setVisible(self.linked and any(c.has_rows for c in self.report.charts))
        self.shown.emit()

    def _show_selection(self) -> None:
        self.report.show_selection(self.context.selection if self.linked else Selection())

    def _offer_stop_later(self, busy: bool) -> None:
        self._slow.start() if busy else self.stop.hide()

    def _offer_stop(self) -> None:
        if self.lane.busy:
            self.stop.show()

    def _stop(self) -> None:
        self.lane.cancel()
        self._draw((Text("Stopped."),), True)


def _building(
    view: View, chosen: dict[str, Any], explain: bool
) -> Steps[tuple[Report, Report | None]]:
    report = yield from view.building(chosen)
    return report, (view.explain() if view.explain else ()) if explain else None


def _carried(old: View, new: View, chosen: dict[str, Any]) -> dict[str, Any]:
    """The options that new views of the same data keep."""

    def offered(view: View) -> list[Any]:
        return [(o.key, list(getattr(o, "choices", ()))) for o in view.options]

    if new.more_options is not None:
        return choices.by_index(new, choices.by_name(old, chosen))
    return chosen if offered(old) == offered(new) else {}
