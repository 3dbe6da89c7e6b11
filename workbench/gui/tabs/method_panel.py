"""The left side of a tab: the method, its settings, and why it may not fit the data."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from algorithms.contract.methods import Algorithm
from algorithms.core.text import Problem, Text
from algorithms.report.blocks import Heading, Report
from workbench.gui.base.context import Context, TabMemory
from workbench.gui.base.widgets import Banner, combo, row, stack, tip, tool
from workbench.gui.forms.form import SettingsForm
from workbench.render.language import say, tr
from workbench.session.settings import settings_of


class MethodPanel(QWidget):
    """Each method's settings are kept in the session, so they outlast the form."""

    changed = Signal()
    """Another method, or other settings."""
    help_wanted = Signal(object)

    def __init__(
        self, context: Context, methods: Sequence[type[Algorithm]], memory: TabMemory
    ) -> None:
        super().__init__()
        self.context, self.methods, self._memory = context, list(methods), memory
        self.chooser = combo(tr("Method"), [tr(method.title) for method in methods])
        self.help = tool("?", self._help, tr("About this method"))
        self.form: SettingsForm[Algorithm] = SettingsForm()
        self.objection = Banner(below=True)
        top = row(self.chooser, self.help, gap=2)
        top.setStretch(0, 1)
        self.setLayout(stack(top, self.form, self.objection))
        kinds = [method.kind for method in methods]
        self.chooser.setCurrentIndex(kinds.index(memory.method) if memory.method in kinds else 0)
        self.chooser.currentIndexChanged.connect(self._chosen)
        self.form.edited.connect(self._edited)
        context.data_changed.connect(self.refresh)
        self.refresh()

    @property
    def method(self) -> type[Algorithm]:
        return self.methods[self.chooser.currentIndex()]

    def settings_for(self, method: type[Algorithm]) -> Algorithm:
        return self.context.session.settings.get(method.kind) or method()

    def algorithm(self) -> Algorithm | None:
        """The method as set, or None after saying what is wrong with the settings."""
        try:
            algorithm = self.form.value()
        except Problem as problem:
            self.objection.tell(say(problem.text), "error")
            return None
        self.context.session.settings[algorithm.kind] = algorithm
        return algorithm

    def show_algorithm(self, algorithm: Algorithm) -> None:
        self.context.session.settings[algorithm.kind] = algorithm
        with QSignalBlocker(self.chooser):
            self.chooser.setCurrentIndex(self.methods.index(type(algorithm)))
        self._chosen()

    def refresh(self) -> None:
        self.form.show_record(self.settings_for(self.method), self.context.table)
        self.chooser.setToolTip(tip(tr(self.method.about)))
        self.fits()

    def fits(self) -> bool:
        """Whether the method can run. If not, the panel says why and offers the mend."""
        if (algorithm := self.algorithm()) is None:
            return False
        table = self.context.session.prepared.table_for(algorithm)
        for objection in algorithm.objections(table):
            mends = [] if objection.mend is None else [objection.mend]
            actions = [(tr(mend.title), partial(self.context.add_step, mend)) for mend in mends]
            self.objection.tell(say(objection.reason), actions=actions)
            return False
        self.objection.clear()
        return True

    def about(self) -> Report:
        method = self.method
        helps = [
            Text("{title}: {help}", title=Text(setting.title), help=Text(setting.help))
            for setting in settings_of(method).values()
            if setting.help and not setting.hidden
        ]
        source = [Text("Source: {source}", source=method.source)] if method.source else []
        return (Heading(Text(method.title)), Text(method.about), *helps, *source)

    def _chosen(self, *_: object) -> None:
        self._memory.method = self.method.kind
        self.refresh()
        self.changed.emit()

    def _edited(self) -> None:
        self.fits()
        self.changed.emit()

    def _help(self) -> None:
        self.help_wanted.emit(self.about())
