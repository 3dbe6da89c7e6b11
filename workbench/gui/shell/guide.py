"""Walks through a lesson: a strip at the top that sets the window up for each page."""

from __future__ import annotations

import typing
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFrame

from algorithms import catalog
from algorithms.contract.methods import Algorithm, Filter
from algorithms.contract.steps import Steps
from algorithms.core.text import Text
from algorithms.evaluation.protocols import Protocol
from workbench.classroom import catalog as exercises
from workbench.files.opening import dataset_of
from workbench.files.reading import reading
from workbench.gui.base import theme
from workbench.gui.base.jobs import Lane, hub
from workbench.gui.base.style import sized_font
from workbench.gui.base.widgets import button, empty, icon_tool, label, row, stack
from workbench.gui.panes.place import Place
from workbench.gui.shell.workspace import Workspace
from workbench.gui.tabs.classify import ClassifyTab
from workbench.gui.tabs.method_tab import MethodTab
from workbench.lessons import Lesson, Scene
from workbench.render.language import language, tr
from workbench.session.dataset import preparing
from workbench.session.settings import parse_filter
from workbench.session.state import Session


class Host(typing.Protocol):
    """What a lesson needs of the window's documents."""

    workspace: Workspace | None

    def may_leave(self, after_saving: Callable[[], object]) -> bool: ...
    def adopt(self, session: Session) -> None: ...
    def end_lesson(self) -> None: ...
    def practise(self, kind: str | None = None) -> None: ...


@dataclass(frozen=True)
class _Ingredients:
    """A page's names, looked up and checked. `before` is the method to set beside its own."""

    algorithm: Algorithm | None
    before: Algorithm | None
    protocol: Protocol | None
    preview: Filter | None


class Guide(QFrame):
    """What a lesson does by itself is not counted as unsaved work."""

    def __init__(self, documents: Host, lesson: Lesson) -> None:
        super().__init__()
        self.documents, self.lesson, self.place = documents, lesson, 0
        self.lane, self._checking = Lane(self), Lane(self)
        self._table: tuple[Any, ...] | None = None
        self._practised = False
        self._line = row()
        self._line.setContentsMargins(12, 4, 6, 5)
        self.setLayout(self._line)
        self.setProperty("tone", "info")
        self.rebuild()
        self.show_scene(0)

    @property
    def scene(self) -> Scene:
        return self.lesson.scenes[self.place]

    def rebuild(self) -> None:
        """Make the strip again, in the language and theme now in use."""
        empty(self._line)
        self._title, self.text = label(tone="muted"), label()
        self._title.setFont(sized_font(0.85, bold=True))
        self.text.setFont(sized_font(1.08))
        self.exercise = button(tr("Try the exercise"), self._practise)
        self.back = button(tr("Previous"), lambda: self.show_scene(self.place - 1))
        self.next = button(tr("Next"), lambda: self.show_scene(self.place + 1), primary=True)
        self._line.addLayout(stack(self._title, self.text, gap=0), 1)
        close = icon_tool("x", tr("End the lesson"), self.documents.end_lesson)
        for control in (self.exercise, self.back, self.next, close):
            self._line.addWidget(control)
        self._show_words()

    def turn(self, by: int) -> None:
        """A clicker goes through the page's steps, then opens its exercise, then turns the page."""
        scene, workspace = self.scene, self.documents.workspace
        if self.lane.busy or workspace is None or (scene.replay and workspace.current.busy):
            return
        steps = _from_zero(scene.replay or (1,))
        span = steps[-1], None if scene.until is None else scene.until - 1
        if workspace.current.player.turn(by, span, len(steps)):
            return
        if by > 0 and scene.exercise is not None and not self._practised:
            self._practise()
        elif self.place + by >= 0:
            self.show_scene(self.place + by, from_its_end=by < 0)

    def show_scene(self, place: int, *, from_its_end: bool = False) -> None:
        """The page turns only once its data is open, which the user may yet decline."""
        if place == len(self.lesson.scenes):
            return self.documents.end_lesson()
        scene, failed = self.lesson.scenes[place], partial(self._failed, place)
        if self._table != scene.table:
            loaded = partial(self._loaded, place, from_its_end)
            return self.lane.start(partial(_loading, scene), loaded, failed)
        # Going on, a page without a method keeps the result in view, which may be the user's own.
        source = self.lesson.source(place) if place < self.place else scene
        before = self.lesson.source(place - 1) if scene.beside and place else None
        set_up = partial(self._set_up, place, _place(scene, from_its_end))
        self.lane.start(partial(_ingredients, scene, source, before), set_up, failed)

    def _show_words(self) -> None:
        count, code = len(self.lesson.scenes), language()
        self._title.setText(f"{self.lesson.title[code]}  ({self.place + 1}/{count})")
        self.text.setText(" ".join(self.scene.text[code].split()))
        self.exercise.setVisible(self.scene.exercise is not None)
        self.back.setEnabled(self.place > 0)
        self.next.setText(tr("Next") if self.place + 1 < count else tr("Finish"))
        self.next.setAccessibleName(self.next.text())

    def _practise(self) -> None:
        name, self._practised = self.scene.exercise or "", True
        self._checking.start(partial(exercises.kind, name), lambda _: self.documents.practise(name))

    def _failed(self, place: int, message: Text) -> None:
        """A faulty page does not bar the way to those after it."""
        self.place = place
        self._show_words()
        hub().failed.emit(message)

    def _loaded(self, place: int, from_its_end: bool, session: Session) -> None:
        retry = partial(self._loaded, place, from_its_end, session)
        if self._table is None or self.documents.may_leave(retry):
            self._table = self.lesson.scenes[place].table
            self.documents.adopt(session)
            self.show_scene(place, from_its_end=from_its_end)

    def _set_up(self, page: int, place: Place, given: _Ingredients) -> None:
        self.place, self._practised = page, False
        self._show_words()
        scene, workspace = self.scene, self.documents.workspace
        assert workspace is not None
        workspace.window.show_tab(scene.tab)
        tab = workspace.tab(scene.tab)
        if scene.panel or theme.current().stage:
            tab.show_settings(scene.panel)
        tab.explain.allowed = True
        if isinstance(tab, ClassifyTab) and given.protocol is not None:
            tab.testing.show_protocol(given.protocol)
        if isinstance(tab, MethodTab):
            before = None if given.before is None else tab.result_of(given.before)
            tab.present(place, given.algorithm, (before or tab.run) if scene.beside else None)
        else:
            tab.present(place, given.preview)


def _ingredients(scene: Scene, source: Scene | None, before: Scene | None) -> _Ingredients:
    return _Ingredients(
        _algorithm(source),
        _algorithm(before),
        None if scene.test is None else Protocol.parse(scene.test),
        None if scene.preview is None else parse_filter(scene.preview),
    )


def _algorithm(scene: Scene | None) -> Algorithm | None:
    if scene is None or scene.method is None:
        return None
    return catalog.method(scene.method).checked(scene.settings)


def _place(scene: Scene, from_its_end: bool) -> Place:
    steps = scene.replay
    if steps and from_its_end:
        steps = (*steps[:-1], scene.until or -1)
    return Place(
        scene.view,
        scene.options,
        _from_zero(steps),
        scene.testing,
        scene.ask,
        cell=None if scene.cell is None else _from_zero(scene.cell),
        point=scene.point,
        node=None if scene.node is None else _from_zero(scene.node),
    )


def _from_zero(numbers: tuple[int, ...]) -> tuple[int, ...]:
    """Those below 0 count from the end, and stay as they are."""
    return tuple(number - 1 if number > 0 else number for number in numbers)


def _loading(scene: Scene) -> Steps[Session]:
    dataset = dataset_of((yield from reading(scene.data)), scene.data)
    dataset = dataset.changed(steps=tuple(map(parse_filter, scene.filters)))
    if scene.target is not None:
        dataset = dataset.changed(target=scene.target or None, target_chosen=True)
    return Session((yield from preparing(dataset)))
