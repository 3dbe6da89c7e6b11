"""Walks through a lesson: a strip at the top that sets the window up for each step."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from PySide6.QtWidgets import QFrame

from algorithms import catalog
from algorithms.contract.methods import Algorithm
from algorithms.contract.steps import Steps
from workbench.classroom import catalog as exercises
from workbench.files.opening import dataset_of
from workbench.files.reading import reading
from workbench.gui.base.jobs import Lane
from workbench.gui.base.widgets import button, icon_tool, label, row, stack
from workbench.gui.panes.view_pane import ViewPane
from workbench.gui.shell.workspace import Workspace
from workbench.gui.tabs.method_tab import MethodTab
from workbench.lessons import Lesson, Scene
from workbench.render.language import language, tr
from workbench.session.dataset import preparing
from workbench.session.settings import parse_filter
from workbench.session.state import Session


class Host(Protocol):
    """What a lesson needs of the window's documents."""

    workspace: Workspace | None

    def may_leave(self, after_saving: Callable[[], object]) -> bool: ...
    def adopt(self, session: Session) -> None: ...
    def end_lesson(self) -> None: ...
    def practise(self, kind: str | None = None) -> None: ...


class Guide(QFrame):
    """What a lesson does by itself is not counted as unsaved work."""

    def __init__(self, documents: Host, lesson: Lesson) -> None:
        super().__init__()
        self.documents, self.lesson, self.place = documents, lesson, 0
        self.lane, self._checking = Lane(self), Lane(self)
        self._data: tuple[Any, ...] | None = None
        self._title, self.text = label(tone="heading", wrap=False), label()
        self.back = button("", lambda: self.show_scene(self.place - 1))
        self.next = button("", lambda: self.show_scene(self.place + 1), primary=True)
        self.exercise = button("", self._practise)
        self._close = icon_tool("x", tr("End the lesson"), documents.end_lesson)
        layout = row(
            stack(self._title, self.text, gap=1), self.exercise, self.back, self.next, self._close
        )
        layout.setStretch(0, 1)
        layout.setContentsMargins(12, 6, 6, 6)
        self.setLayout(layout)
        self.setProperty("tone", "info")
        self.show_scene(0)

    def show_scene(self, place: int) -> None:
        if place == len(self.lesson.scenes):
            return self.documents.end_lesson()
        self.place, scene = place, self.lesson.scenes[place]
        self.show_words()
        if self._data == (scene.data, scene.target, scene.filters):
            self.lane.start(partial(_algorithm, scene), partial(self._set_up, scene))
        else:
            self.lane.start(partial(_loading, scene), partial(self._loaded, scene))

    def show_words(self) -> None:
        count, code = len(self.lesson.scenes), language()
        self._title.setText(f"{self.lesson.title[code]}  ({self.place + 1}/{count})")
        self.text.setText(" ".join(self.lesson.scenes[self.place].text[code].split()))
        self.back.setText(tr("Previous"))
        self.back.setEnabled(self.place > 0)
        self.next.setText(tr("Next") if self.place + 1 < count else tr("Finish"))
        self.exercise.setText(tr("Try the exercise"))
        self.exercise.setVisible(self.lesson.scenes[self.place].exercise is not None)
        for control in (self.exercise, self.back, self.next):
            control.setAccessibleName(control.text())

    def _practise(self) -> None:
        name = self.lesson.scenes[self.place].exercise or ""
        self._checking.start(partial(exercises.kind, name), lambda _: self.documents.practise(name))

    def _loaded(self, scene: Scene, session: Session) -> None:
        retry = partial(self._loaded, scene, session)
        if self._data is None or self.documents.may_leave(retry):
            self._data = (scene.data, scene.target, scene.filters)
            self.documents.adopt(session)
            self.show_scene(self.place)

    def _set_up(self, scene: Scene, algorithm: Algorithm | None) -> None:
        workspace = self.documents.workspace
        assert workspace is not None
        workspace.window.show_tab(scene.tab)
        tab = workspace.tab(scene.tab)
        pane = tab.findChildren(ViewPane)[0]
        if isinstance(tab, MethodTab):
            tab.present(algorithm, scene.view, scene.options, scene.replay, beside=scene.beside)
        else:
            pane.present(scene.view, scene.options)


def _algorithm(scene: Scene) -> Algorithm | None:
    return None if scene.method is None else catalog.method(scene.method).checked(scene.settings)


def _loading(scene: Scene) -> Steps[Session]:
    dataset = dataset_of((yield from reading(scene.data)), scene.data)
    dataset = dataset.changed(steps=tuple(map(parse_filter, scene.filters)))
    if scene.target is not None:
        dataset = dataset.changed(target=scene.target or None, target_chosen=True)
    return Session((yield from preparing(dataset)))
