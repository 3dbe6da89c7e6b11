"""The left side of a tab: the method, its settings, and why it may not fit the data."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from algorithms.contract.methods import Algorithm, Filter, Objection
from algorithms.core.text import Problem, Text
from algorithms.report.blocks import Heading, Report
from algorithms.weka.reading import read_line
from workbench.gui.base.context import Context, TabMemory
from workbench.gui.base.style import sized_font
from workbench.gui.base.widgets import Banner, button, framed, icon_tool, label, stack, tip
from workbench.gui.forms.form import SettingsForm
from workbench.gui.forms.method_chooser import MethodChooser
from workbench.render.language import tr
from workbench.session.settings import settings_of

_BY_HAND_ROWS = 100


class MethodPanel(QWidget):
    """Each method's settings are kept in the session, so they outlast the form. Until the user
    chooses a method, it shows the first that can run. The tab places `chooser` and `help`."""

    changed = Signal()
    """Another method, or other settings."""
    help_wanted = Signal(object)

    def __init__(
        self, context: Context, methods: Sequence[type[Algorithm]], memory: TabMemory
    ) -> None:
        super().__init__()
        self.context, self.methods, self._memory = context, list(methods), memory
        self.chooser = MethodChooser(tr("Method"), methods, self._reason_against)
        self.help = icon_tool("circle-question-mark", tr("About this method"), self._help)
        self.form: SettingsForm[Algorithm] = SettingsForm()
        self._suits, self.objection = label(tone="muted"), Banner(below=True, lines=6)
        self._suits.setFont(sized_font(0.92))
        self.textbook = button(tr("Use the textbook's settings"), self._use_textbook)
        self._settings = stack(self._suits, self.textbook, self.form, None, gap=8)
        scroller = QScrollArea()
        scroller.setWidget(framed(self._settings))
        scroller.setWidgetResizable(True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(layout := stack(scroller, self.objection))
        layout.setStretch(0, 1)
        kinds = [method.kind for method in methods]
        self.chooser.setCurrentIndex(kinds.index(memory.method) if memory.method in kinds else 0)
        self.chooser.currentIndexChanged.connect(self._chosen)
        self.chooser.line_given.connect(self._use_weka_line)
        self.form.edited.connect(self._edited)
        context.data_changed.connect(self._data_changed)
        self._data_changed()

    @property
    def method(self) -> type[Algorithm]:
        return self.methods[self.chooser.currentIndex()]

    def add_control(self, control: QWidget) -> None:
        """Put it under the method's settings."""
        self._settings.insertWidget(self._settings.count() - 1, control)

    def settings_for(self, method: type[Algorithm]) -> Algorithm:
        return self.context.session.settings.get(method.kind) or method()

    def algorithm(self) -> Algorithm | None:
        """The method as set, or None after saying what is wrong with the settings."""
        try:
            algorithm = self.form.value()
        except Problem as problem:
            self.objection.tell(problem.text, "error")
            return None
        self.context.session.settings[algorithm.kind] = algorithm
        self._offer_textbook(algorithm)
        return algorithm

    def show_algorithm(self, algorithm: Algorithm) -> None:
        self.context.session.settings[algorithm.kind] = algorithm
        with QSignalBlocker(self.chooser):
            self.chooser.setCurrentIndex(self.methods.index(type(algorithm)))
        self._chosen()

    def refresh(self) -> None:
        method = self.method
        algorithm = self.settings_for(method)
        self.form.show_record(algorithm, self.context.session.prepared.table_for(algorithm))
        self.chooser.setToolTip(tip(tr(method.about)))
        self._suits.setText(tr(method.suits) if method.suits else "")
        self._suits.setHidden(not method.suits)
        self.fits()

    def fits(self) -> bool:
        """Whether the method can run. If not, the panel says why and offers the mend."""
        if (algorithm := self.algorithm()) is None:
            return False
        if (objection := self._objection_to(algorithm)) is None:
            self.objection.clear()
            return True
        mends = [] if objection.mend is None else [objection.mend]
        actions = [(tr(mend.title), partial(self.context.add_step, mend)) for mend in mends]
        self.objection.tell(objection.reason, actions=actions)
        return False

    def about(self) -> Report:
        method = self.method
        helps = [
            Text("{title}: {help}", title=Text(setting.title), help=Text(setting.help))
            for setting in settings_of(method).values()
            if setting.help and not setting.hidden
        ]
        source = [Text("Source: {source}", source=method.source)] if method.source else []
        more = Text("F1 opens the manual.")
        return (Heading(Text(method.title)), Text(method.about), *helps, *source, more)

    def _offer_textbook(self, algorithm: Algorithm) -> None:
        """Only on a table that is small enough to work by hand."""
        names = [algorithm.setting_title(path) for path in algorithm.textbook_changes()]
        declared = any(method.textbook for _, method in algorithm.walk())
        self.textbook.setVisible(declared and 0 < self.context.table.rows <= _BY_HAND_ROWS)
        self.textbook.setEnabled(bool(names))
        about = tr("So that a hand calculation agrees, this changes: {names}.", names=names)
        self.textbook.setToolTip(tip(about if names else tr("These are the textbook's settings.")))

    def _use_textbook(self) -> None:
        if (algorithm := self.algorithm()) is not None:
            self.show_algorithm(algorithm.changed(**algorithm.textbook_changes()))

    def _objection_to(self, algorithm: Algorithm) -> Objection | None:
        table = self.context.session.prepared.table_for(algorithm)
        return next(iter(algorithm.objections(table)), None)

    def _reason_against(self, method: type[Algorithm]) -> Text | None:
        objection = self._objection_to(self.settings_for(method))
        return None if objection is None else objection.reason

    def _data_changed(self) -> None:
        before = self.method
        if self._memory.method is None:
            fitting = (n for n, m in enumerate(self.methods) if self._reason_against(m) is None)
            # Without inputs only ZeroR could run, and it would hide the offer to make some.
            first = self._objection_to(self.settings_for(self.methods[0]))
            offers = first is not None and first.mend is not None and not self.context.table.inputs
            with QSignalBlocker(self.chooser):
                self.chooser.setCurrentIndex(0 if offers else next(fitting, 0))
        self.refresh()
        if self.method is not before:
            self.changed.emit()

    def _use_weka_line(self, text: str) -> None:
        try:
            line = read_line(text)
        except Problem as problem:
            return self.objection.tell(problem.text, "error")
        algorithm, context = line.algorithm, self.context
        steps = [*line.steps, *([algorithm] if isinstance(algorithm, Filter) else [])]

        def show() -> None:
            if type(algorithm) in self.methods:
                self.show_algorithm(algorithm)
            elif not isinstance(algorithm, Filter):
                context.run_wanted.emit(algorithm)
            if steps:
                context.status.emit(tr("Added: {names}", names=[Text(s.title) for s in steps]))

        context.set_steps([*context.dataset.steps, *steps], show) if steps else show()

    def _chosen(self, *_: object) -> None:
        self._memory.method = self.method.kind
        self.refresh()
        self.changed.emit()

    def _edited(self) -> None:
        self.fits()
        self.changed.emit()

    def _help(self) -> None:
        self.help_wanted.emit(self.about())
