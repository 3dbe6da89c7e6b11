"""What Classify, Cluster, Reduce and Tree View share: a method and its runs on the left, the
picture and the player in the centre, and the explanation on the right."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QSplitter, QWidget

from algorithms.contract.methods import Algorithm
from algorithms.contract.steps import Step
from algorithms.contract.views import View
from algorithms.core.text import Problem, Text
from algorithms.report.blocks import Heading, Report, words_and_picture
from workbench.gui.base import dialogs, preferences, theme
from workbench.gui.base.context import Context
from workbench.gui.base.jobs import Lane
from workbench.gui.base.widgets import (
    Banner,
    FlowBar,
    button,
    caption,
    framed,
    stack,
)
from workbench.gui.export.animation import save_animation
from workbench.gui.export.pinning import add_pin
from workbench.gui.panes.explain_pane import ExplainPane
from workbench.gui.panes.place import Place
from workbench.gui.panes.player import Player
from workbench.gui.panes.view_pane import ViewPane
from workbench.gui.tabs.history import History
from workbench.gui.tabs.method_panel import MethodPanel
from workbench.gui.tabs.run_actions import RunActions
from workbench.gui.tabs.run_columns import RunColumns
from workbench.gui.tabs.run_notices import RunNotices
from workbench.gui.tabs.side_pane import SidePane
from workbench.render.language import say, tr
from workbench.session.report import FITTING, TESTING, Pin
from workbench.session.runs import Request, Run

RunAction = tuple[str, Callable[[Run], object]]


class MethodTab(QSplitter):
    """A subclass gives `key` and `methods`, and overrides `controls`, `run_actions`, `requests`,
    `views_of` or `has` as it needs."""

    key: ClassVar[str]

    def __init__(self, context: Context, page: QWidget | None) -> None:
        super().__init__(page)
        self.context, self.memory = context, context.memory(self.key)
        self.runner, self.commands = context.runner(self.key), RunActions(context, self)
        self.run: Run | None = None
        self.beside: Run | None = None
        self._dragged: int | None = None
        self._presenting: tuple[Run | None, Place] | None = None
        self._stale = False
        self._viewing, self._live = Lane(self), Lane(self)

    def building(self) -> Iterator[None]:
        """Make the controls, with pauses in which the window can have a turn."""
        context = self.context
        self.panel = MethodPanel(context, self.methods(), self.memory)
        self.inputs = RunColumns(context, self.memory)
        self.history = History(context.session)
        self.failure, self.notices = Banner(closable=True), RunNotices(context, self.run_algorithm)
        self.pane, self.second = ViewPane(context), ViewPane(context)
        yield
        self.player, self.explain = Player(), ExplainPane(self.pane, self.second)
        self.action_bar = FlowBar(
            *(button(text, partial(self._with_run, act)) for text, act in self.run_actions())
        )
        self.side = SidePane(
            self.panel, self.history, self.action_bar, self.runner.lane, self.run_or_stop
        )
        self.run_button, self.more = self.side.run_button, self.side.more
        self._lay_out()
        yield
        for control in (self.inputs, *self.controls()):
            self.panel.add_control(control)
        self._size_panes()
        self._connect()
        kept_run, kept = self.memory.extra.pop("place", (None, None))
        if kept_run == self.memory.run:
            self._presenting = kept
        self._show_runs()

    def methods(self) -> Sequence[type[Algorithm]]:
        raise NotImplementedError

    def controls(self) -> Sequence[QWidget]:
        """More controls, between the settings and Run."""
        return ()

    def run_actions(self) -> Sequence[RunAction]:
        """Buttons under the history, which act on the run in view."""
        return ()

    def has(self, run: Run) -> bool:
        return type(run.algorithm) in self.panel.methods

    def requests(self, algorithm: Algorithm) -> Sequence[Request]:
        """What Run does. It may raise a `Problem`."""
        session = self.context.session
        return [Request(session.prepared, algorithm, seed=session.seed)]

    def views_of(self, run: Run) -> Callable[[], Sequence[View]]:
        """A function for a worker to call."""
        return run.views

    def notices_of(self, run: Run) -> Sequence[Text]:
        return run.notices

    def run_or_stop(self) -> None:
        self.runner.stop() if self.runner.lane.busy else self.start()

    def start(self, replacing: Run | None = None, *, counts: bool = True) -> None:
        self._presenting = None
        algorithm = self.panel.algorithm()
        self.failure.clear()
        if algorithm is None or not self.panel.fits():
            return self.side.set_open(True)
        try:
            requests = self.requests(algorithm)
        except Problem as problem:
            return self._fail(problem.text)
        self._dragged = None
        left_out = self.inputs.left_out()
        requests = [
            request if request.prepared.dataset.derived else replace(request, left_out=left_out)
            for request in requests
        ]
        self.runner.start(requests, replacing, counts=counts)

    def run_algorithm(self, algorithm: Algorithm) -> None:
        self.panel.show_algorithm(algorithm)
        self.start()

    def present(
        self, place: Place, algorithm: Algorithm | None = None, beside: Run | None = None
    ) -> None:
        """Show a place in this method's result, or in the one in view. A result that the history
        already holds is not made again."""
        self.failure.clear()
        if algorithm is None:
            run, beside = self.run, self._presenting[0] if self._presenting else self.beside
        elif type(algorithm) not in self.panel.methods:
            return self._fail(Text("{kind} does not belong in this tab.", kind=algorithm.kind))
        else:
            self.panel.show_algorithm(algorithm)
            run = self.result_of(algorithm)
            self.start(counts=False) if run is None else self.runner.stop()
        if run is not None and not self.runner.lane.busy:
            self.show_run(run, None if beside is run else beside)
        self._presenting = (beside, place) if self.busy else None
        if algorithm is None and not self.busy:
            place.show(self.pane, None)

    def result_of(self, algorithm: Algorithm) -> Run | None:
        """A run that is what Run would give now."""
        with suppress(Problem):
            request = replace(self.requests(algorithm)[-1], left_out=self.inputs.left_out())
            return next((run for run in self._runs() if _answers(run, request)), None)
        return None

    @property
    def busy(self) -> bool:
        """Whether a result is on its way to the screen."""
        return self.runner.lane.busy or self._viewing.busy

    def keep_place(self) -> None:
        """Leave what is in view with the tab's memory, for the tab that is built in its stead."""
        kept = self._presenting
        if kept is None and self.run is not None and not self.busy:
            kept = self.beside, Place.of(self.pane, self.player, self.explain.answer)
        self.memory.extra["place"] = self.memory.run, kept

    def show_settings(self, shown: bool) -> None:
        self.side.set_open(shown)

    def refit(self) -> None:
        """Run again in place of the last result, as while painting."""
        again = self.run is not None and self.run.algorithm.kind == self.panel.method.kind
        self.start(self.run if again else None)

    def show_run(self, run: Run | None, beside: Run | None = None) -> None:
        before, self.run, self.beside = self.run, run, beside
        self.memory.run = None if run is None else run.number
        self.history.show_runs(self._runs(), [run, beside])
        self.action_bar.setEnabled(run is not None)
        self.second.setVisible(beside is not None)
        self.second.show_views(())
        self._show_notices()
        if run is None:
            self._viewing.cancel()
            self.player.load(None)
            self.pane.run = None
            return self.invite()
        same = before is not None and before.algorithm.kind == run.algorithm.kind
        work = [self.views_of(each) for each in (run, beside) if each is not None]
        done = partial(self._show_views, same)
        self._viewing.start(lambda: [make() for make in work], done, self._fail)

    def _show_views(self, same_method: bool, views: list[Sequence[View]]) -> None:
        for pane, run, its in zip(
            (self.pane, self.second), (self.run, self.beside), views, strict=False
        ):
            assert run is not None
            pane.run, pane.linked = run, run.dataset.same_rows(self.context.dataset)
            pane.set_title("" if self.beside is None else say(run.title))
            slow = any(view.key == self.memory.view and view.on_demand for view in its)
            key = None if slow else self.memory.view
            pane.show_views(its, key, keep_options=same_method, explain=pane is self.pane)
        self.player.load(self.run)
        if self._presenting is not None and not self.runner.lane.busy:
            (_, place), self._presenting = self._presenting, None
            place.show(self.pane, self.player)

    def _lay_out(self) -> None:
        wanted = self.memory.extra.get("settings open", True)
        self.side.set_open(self.memory.run is None if theme.current().stage else wanted)
        self.pane.add_tool(self.notices.remarks)
        # From the outside in: a widget that gets a new parent has all its parts styled again.
        self.addWidget(self.side)
        self.addWidget(framed(results := stack(gap=0)))
        results.addWidget(across := QSplitter(), 1)
        results.addWidget(self.player)
        self._results, self.centre = across, stack(gap=0)
        across.addWidget(framed(self.centre, "paper"))
        across.addWidget(self.explain)
        self.centre.addWidget(pictures := QSplitter(), 1)
        pictures.addWidget(self.pane)
        pictures.addWidget(self.second)
        self.centre.addLayout(notices := stack(self.failure, self.notices, gap=4))
        notices.setContentsMargins(6, 0, 6, 4)
        for splitter, stretches in ((pictures, (1, 1)), (across, (1, 0)), (self, (0, 1))):
            splitter.setChildrenCollapsible(False)
            splitter.setHandleWidth(1)
            for place, stretch in enumerate(stretches):
                splitter.setStretchFactor(place, stretch)

    def _size_panes(self) -> None:
        for name, pane in (("settings", self.side), ("explain", self.explain)):
            pane.open_width = preferences.recall(self._width_key(name), pane.open_width)
            pane.take_width()

    def _width_key(self, pane: str) -> str:
        return f"width-{pane}-{self.key}-{theme.current().scale}"

    def _connect(self) -> None:
        QShortcut(QKeySequence("F5"), self).activated.connect(self.run_or_stop)
        self.splitterMoved.connect(self._remember_sizes)
        self._results.splitterMoved.connect(self._remember_sizes)
        self.side.menu.aboutToShow.connect(self._fill_menu)
        self.side.toggled.connect(self._remember_folding)
        self.context.runs_changed.connect(self._refresh_runs)
        self.context.data_changed.connect(self._data_changed)
        self.runner.lane.busy_changed.connect(self._follow_runner)
        self.runner.lane.stepped.connect(self._watch)
        self.runner.failed.connect(self._fail)
        self.panel.changed.connect(self._method_changed)
        self.panel.help_wanted.connect(self._show_help)
        self.history.picked.connect(self._picked)
        self.history.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.history.customContextMenuRequested.connect(self.more.showMenu)
        self.pane.view_chosen.connect(self._view_chosen)
        self.pane.settings_wanted.connect(self._rerun)
        self.pane.other_pinned.connect(self._pin_step)
        self.second.settings_wanted.connect(partial(self._rerun, second=True))
        self.player.stepped.connect(self._show_step)
        self.player.ended.connect(self._show_model)
        self.player.run_needed.connect(self.start)
        self.player.failed.connect(self._fail)
        self.player.export_wanted.connect(self._save_animation)

    def showEvent(self, event: object) -> None:
        if self._stale:
            self._refresh_runs()

    def _remember_sizes(self, *_: object) -> None:
        for name, pane in (("settings", self.side), ("explain", self.explain)):
            if pane.is_open:
                pane.open_width = pane.width()
                preferences.remember(self._width_key(name), pane.open_width)

    def _remember_folding(self, shown: bool) -> None:
        if not theme.current().stage:
            self.memory.extra["settings open"] = shown

    def _runs(self) -> list[Run]:
        return [run for run in self.context.session.runs if self.has(run)]

    def _refresh_runs(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            self._show_runs()

    def _show_runs(self) -> None:
        runs = self._runs()
        wanted = next((run for run in runs if run.number == self.memory.run), None)
        wanted = wanted or (runs[-1] if runs else None)
        if wanted is None or wanted is not self.run:
            beside = self._presenting[0] if self._presenting else None
            self.show_run(wanted, beside if any(run is beside for run in runs) else None)
        elif self.beside is not None and not any(run is self.beside for run in runs):
            self.show_run(wanted)
        else:
            self.history.show_runs(runs, [self.run, self.beside])
            if self.notices.current != self.context.session.is_current(wanted):
                self._show_notices()  # a later run has ended its claim on the target

    def _data_changed(self) -> None:
        self.history.show_runs(self._runs(), [self.run, self.beside])
        self._show_notices()
        if self.run is not None:
            self.pane.linked = self.run.dataset.same_rows(self.context.dataset)

    def _show_notices(self) -> None:
        self.notices.show_run(self.run, () if self.run is None else self.notices_of(self.run))

    def invite(self) -> None:
        method = self.panel.method
        self.pane.show_views(())
        start = Text("Press Run to see the result, or Step to watch it being worked out.")
        self.pane.show_instead((Heading(Text(method.title)), Text(method.about), start))
        self.explain.show_report(())

    def _method_changed(self) -> None:
        if self.run is None:
            self.invite()

    def _show_help(self, about: Report) -> None:
        self.explain.show_report(about)
        self.explain.set_open(True)

    def _picked(self, runs: list[Run]) -> None:
        self.panel.show_algorithm(runs[0].algorithm)
        if runs[0].dataset.number == self.context.dataset.number:
            self.inputs.leave_out(runs[0].left_out)
        self.show_run(runs[0], runs[-1] if len(runs) > 1 else None)

    def _view_chosen(self, key: str) -> None:
        self.memory.view = key
        self.player.leave()
        self.second.show_view(key, explain=False)

    def _rerun(self, settings: Mapping[str, Any], *, second: bool = False) -> None:
        """A drag or a click changed a setting. A string of them makes one run, not many."""
        if (run := self.beside if second else self.run) is None:
            return
        try:
            self.panel.show_algorithm(run.algorithm.changed(**settings))
        except Problem as problem:
            return self._fail(problem.text)
        again = self._dragged is not None and run.number > self._dragged
        newest = max(each.number for each in self.context.session.runs)
        self.start(run if again else None)
        self._dragged = run.number - 1 if again else newest

    def _follow_runner(self, busy: bool) -> None:
        if not busy:
            self._live.cancel()

    def _watch(self, step: Step) -> None:
        if step.stage:
            self.side.stage.setText(tr(step.stage))
        if step.live and step.explain is not None and not self._live.busy and self.isVisible():
            self._live.start(step.explain, self._show_step)

    def _show_step(self, report: Report) -> None:
        words, picture = words_and_picture(report)
        self.pane.show_instead(picture or words)
        self.explain.show_report(words if picture else ())

    def _pin_step(self) -> None:
        if self.run is not None and (step := self.player.positions):
            view = TESTING if self.player.subject.currentIndex() else FITTING
            add_pin(self.context, Pin(view=view, runs=(self.run,), step=step))

    def _show_model(self) -> None:
        self.pane.show_view(self.pane.key)

    def _fail(self, message: Text) -> None:
        self.failure.tell(message, "error")

    def _with_run(self, action: Callable[[Run], object]) -> None:
        if self.run is not None:
            action(self.run)

    def _fill_menu(self) -> None:
        menu = self.side.menu
        menu.clear()
        entries: list[RunAction] = [
            (tr("Copy as command"), self.commands.copy_command),
            (tr("Copy as WEKA line"), self.commands.copy_weka_line),
            (tr("Export rows with results…"), self.commands.export_rows),
            (tr("Remove this run"), self.context.remove_run),
        ]
        for text, action in entries:
            menu.addAction(caption(text), partial(self._with_run, action)).setEnabled(
                bool(self.run)
            )
        menu.addSection(tr("Set beside"))
        for other in self._runs()[::-1][:12]:
            if other is not self.run:
                chosen = None if other is self.beside else other
                entry = menu.addAction(
                    caption(say(other.title)), partial(self.show_run, self.run, chosen)
                )
                entry.setCheckable(True)
                entry.setChecked(other is self.beside)

    def _save_animation(self) -> None:
        if self.run is not None and (loop := self.player.loop) is not None:
            stem = f"{self.run.algorithm.kind}-replay"
            if path := dialogs.ask_to_save(self, tr("Save the replay as a GIF"), stem, (".gif",)):
                save_animation(loop, path)


def _answers(run: Run, request: Request) -> bool:
    return (
        run.dataset.same_as(request.prepared.dataset)
        and run.algorithm == request.algorithm.seeded(request.seed)
        and run.protocol in (None, request.protocol)
        and (run.seed, run.left_out) == (request.seed, request.left_out)
        and not (run.stopped_early or run.more or run.test or run.fitted.threshold)
    )
