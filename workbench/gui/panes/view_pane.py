"""The centre of a tab: named views, their options, and the picture."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QToolButton

from algorithms.contract import choices
from algorithms.contract.steps import Steps
from algorithms.contract.views import SCORES, Entry, View
from algorithms.core.text import Text
from algorithms.report.blocks import Block, Notice, Reply, Report
from algorithms.report.row_names import with_row_names
from workbench.gui.base import dialogs
from workbench.gui.base.context import Context, Then
from workbench.gui.base.exports import exports
from workbench.gui.base.jobs import Lane
from workbench.gui.base.progress import Progress
from workbench.gui.base.widgets import framed, icon_tool, label, row, stack, tip, tool
from workbench.gui.blocks.report_view import ReportView
from workbench.gui.export import pictures
from workbench.gui.export.pinning import pin_view
from workbench.gui.panes.options import OptionBar
from workbench.gui.panes.view_strip import ViewStrip
from workbench.render.language import tr
from workbench.session.runs import Run
from workbench.session.selection import Selection


class ViewPane(QFrame):
    """Answers the parts of a `Reply` that concern the view or the session, and passes on the
    rest. Its pictures join the shared selection while it is `linked`."""

    explained = Signal(object)
    """A report for the Explain pane."""
    introduced = Signal(object)
    """What a view says of itself there, until something is clicked."""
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
        self._chosen: dict[str, dict[str, Any]] = {}
        self._pictured: View | None = None
        self._when_built: Then = None
        self._when_shown: Then = None
        self.lane = Lane(self)
        self.strip, self.options, self.report = ViewStrip(), OptionBar(), ReportView()
        self.lasso = icon_tool("lasso-select", tr("Lasso"))
        self.lasso.setCheckable(True)
        self.lasso.setToolTip(tip(tr("Drag around points to select their rows. Shift does too.")))
        self.stop = tool(tr("Stop"), self._stop)
        self._tools = [
            self.lasso,
            icon_tool("copy", tr("Copy"), self.copy),
            icon_tool("download", tr("Export…"), self.export),
            icon_tool("file-plus", tr("Add to report"), self.pin),
        ]
        self._progress = Progress(self.lane)
        self._progress.setMaximumHeight(3)
        self._tool_row = row(self.stop, *self._tools, gap=0)
        self._title = label(tone="heading")
        self.strip.picked.connect(self._pick)
        self._top, self._under = row(self.strip, framed(self._tool_row)), row(self.options)
        self._top.setStretch(0, 1)
        head = stack(self._title, self._top, self._under, gap=4)
        head.setContentsMargins(8, 5, 6, 0)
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

    @property
    def buttons(self) -> dict[str, QToolButton]:
        return self.strip.buttons

    def add_tool(self, control: QToolButton) -> None:
        self._tool_row.insertWidget(1, control)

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
        self.strip.show_views(views)
        if views:
            self.show_view(key if key in self.views else views[0].key, explain=explain)
        else:
            self.key = None
            self.show_instead(())

    def show_view(self, key: str | None, *, explain: bool = True) -> None:
        if key is None or key not in self.views:
            return
        self.key = key
        self.strip.mark(key)
        self._build(fresh=True, explain=explain, controls=True)

    def present(self, key: str | None, options: Mapping[str, Any], then: Then = None) -> None:
        """Show a view with these options, where a choice may be given by its English text."""
        view = self.views.get(key or "") or next(iter(self.views.values()), None)
        if view is None:
            return
        self._chosen[view.key] = choices.by_index(view, options)
        self._pick(view.key)
        self._when_built = then

    def named_options(self) -> dict[str, Any]:
        """The options of the view in hand, as `present` takes them."""
        view = self.views.get(self.key or "")
        return {} if view is None else choices.by_name(view, self._chosen.get(view.key, {}))

    def set_title(self, title: str) -> None:
        """A titled pane stands beside another, so it lists its views in a drop-down."""
        self._title.setText(title)
        self._title.setVisible(bool(title))
        self.strip.compact = bool(title)

    def resizeEvent(self, event: object) -> None:
        self._place_options()

    def _place_options(self) -> None:
        """They share the row of the views' names if they fit, and else stand under it."""
        tools = (len(self._tools) + 1) * self._tools[0].sizeHint().width()
        needed = self.options.needed_width()
        fits = self.strip.needed_width() + needed + tools + 40 <= self.width()
        inline = fits and not self.strip.compact
        self.options.setMinimumWidth(needed if inline else 0)
        if (self._top.indexOf(self.options) >= 0) != inline:
            (self._under if inline else self._top).removeWidget(self.options)
            (self._top if inline else self._under).insertWidget(inline, self.options)
            self._top.setAlignment(self.options, Qt.AlignmentFlag.AlignVCenter)

    def show_instead(self, report: Sequence[Block], *, fresh: bool = False) -> None:
        """Show something other than a view, such as a replay's step, until one is picked."""
        self.lane.cancel()
        self._pictured, self._instead = None, True
        self.strip.mark(None)
        self.options.show_options((), {})
        self._draw(report, fresh)

    def answer(self, reply: Reply) -> None:
        if reply.explain is not None:
            self.explained.emit(reply.explain)
        view = self.views.get(self.key or "")
        if reply.rows is not None and self.linked:
            scored = view is not None and view.group == SCORES
            self.context.select(reply.rows, add=reply.adds, by_outcome=scored)
        if reply.threshold is not None and self.run is not None:
            self.context.set_threshold(self.run, reply.threshold)
        if reply.positive is not None:
            self.context.set_positive(reply.positive, partial(self.settings_wanted.emit, {}))
        # While the next view is being built, the last one's picture can still be clicked.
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
        if (view := self.views.get(self.key or "")) is None:
            return
        option = next((each for each in view.options_for(chosen) if each.key == name), None)
        if isinstance(option, Entry) and option.on_enter is not None:
            if value != option.default:
                self.report.ask(partial(option.on_enter, value))
        elif self.key is not None and chosen.get(name, self) != value:
            self._chosen[self.key] = choices.changed(view, chosen, {name: value})
            others_change = view.options_for(chosen) != view.options_for(self._chosen[self.key])
            self._build(explain=False, fresh=others_change, controls=others_change)
            if others_change:
                self.options.controls[name].setFocus()

    def _build(self, *, explain: bool, fresh: bool = False, controls: bool = False) -> None:
        assert self.key is not None
        view, chosen = self.views[self.key], dict(self._chosen.get(self.key, {}))
        self._instead, self._when_built, self._when_shown = False, None, None
        if controls:
            self.options.show_options(view.options_for(chosen), chosen)
            self._place_options()
        work = partial(_building, view, chosen, explain)
        self.lane.start(work, partial(self._built, view, fresh), self._refused)

    def _built(self, view: View, fresh: bool, built: tuple[Report, Report | None]) -> None:
        """The explanation comes first: its pane may open, and the picture would be drawn twice."""
        report, explanation = built
        if explanation is None:
            return self._picture(view, report, fresh)
        self.introduced.emit(explanation)
        self.lane.next_turn(partial(self._picture, view, report, fresh, self._when_built))

    def _picture(self, view: View, report: Report, fresh: bool, then: Then = None) -> None:
        self._pictured = view
        self._draw(report, fresh, then)

    def _refused(self, message: Text) -> None:
        self._draw((Notice(message),), True)

    def _draw(self, report: Sequence[Block], fresh: bool, then: Then = None) -> None:
        self._when_shown = then
        self._show_selection()
        named = with_row_names(report, self.context.table) if self.linked else report
        self.report.show_report(named, fresh=fresh)

    def _drawn(self) -> None:
        for control in self._tools:
            control.setVisible(bool(self.views))
        self.lasso.setVisible(self.linked and any(c.has_rows for c in self.report.charts))
        self.shown.emit()
        then, self._when_shown = self._when_shown, None
        if then is not None:
            then()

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
