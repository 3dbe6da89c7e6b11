"""Further methods to tick, which Run then tests on the same folds."""

from __future__ import annotations

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QPushButton, QWidgetAction

from algorithms.contract.methods import Algorithm
from workbench.gui.base.context import Context, TabMemory
from workbench.gui.base.widgets import caption, tip
from workbench.gui.tabs.method_panel import MethodPanel
from workbench.render.language import say, tr

_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class Rivals(QPushButton):
    """Each ticked method runs with the settings that it last had in the form."""

    def __init__(self, context: Context, panel: MethodPanel, memory: TabMemory) -> None:
        super().__init__()
        self._context, self._panel = context, panel
        self._kinds: set[str] = memory.extra.setdefault("rivals", set())
        self.list = QListWidget()
        self.list.setAccessibleName(tr("Methods to compare with"))
        self.list.addItems([tr(method.title) for method in panel.methods])
        self.setAccessibleName(self.list.accessibleName())
        self.setMinimumWidth(60)
        for place in range(self.list.count()):
            self.list.item(place).setCheckState(_UNTICKED)
        self.list.ensurePolished()
        height = self.list.sizeHintForRow(0) * self.list.count() + 8
        self.list.setFixedSize(
            self.list.sizeHintForColumn(0) + 40,
            min(height, self.screen().availableGeometry().height() - 100),
        )
        menu = QMenu(self)
        self.several = menu.addAction(tr("On several tables…"))
        menu.addSeparator()
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(self.list)
        menu.addAction(holder)
        self.setMenu(menu)
        menu.aboutToShow.connect(self._fill)
        menu.aboutToShow.connect(self.list.setFocus)
        self.list.itemClicked.connect(self._toggle)
        panel.changed.connect(self._describe)
        context.data_changed.connect(self._describe)
        self.list.itemChanged.connect(self._changed)
        self.list.itemPressed.connect(self._pressed)
        self._state_when_pressed = _UNTICKED
        self._describe()

    def ticked(self) -> list[Algorithm]:
        """Those that fit the data, without the method in the form."""
        methods = [m for m in self._panel.methods if m.kind in self._kinds]
        chosen = [self._panel.settings_for(m) for m in methods if m is not self._panel.method]
        return [algorithm for algorithm in chosen if not self._objection(algorithm)]

    def _objection(self, algorithm: Algorithm) -> str:
        objections = algorithm.objections(self._context.session.prepared.table_for(algorithm))
        return say(objections[0].reason) if objections else ""

    def _fill(self) -> None:
        usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable
        with QSignalBlocker(self.list):
            for place, method in enumerate(self._panel.methods):
                item, own = self.list.item(place), method is self._panel.method
                objection = self._objection(self._panel.settings_for(method))
                ticked = own or (method.kind in self._kinds and not objection)
                item.setCheckState(_TICKED if ticked else _UNTICKED)
                item.setFlags(Qt.ItemFlag.NoItemFlags if own or objection else usable)
                item.setToolTip(tip(objection or tr(method.about)))

    def _pressed(self, item: QListWidgetItem) -> None:
        self._state_when_pressed = item.checkState()

    def _toggle(self, item: QListWidgetItem) -> None:
        """A click on the name ticks too; one on the box has already done so."""
        if (
            item.flags() & Qt.ItemFlag.ItemIsEnabled
            and item.checkState() == self._state_when_pressed
        ):
            item.setCheckState(_UNTICKED if item.checkState() == _TICKED else _TICKED)

    def _changed(self, item: QListWidgetItem) -> None:
        kind = self._panel.methods[self.list.row(item)].kind
        (self._kinds.add if item.checkState() == _TICKED else self._kinds.discard)(kind)
        self._describe()

    def _describe(self) -> None:
        titles = [tr(algorithm.title) for algorithm in self.ticked()]
        text = tr("With {count:other method|other methods}", count=len(titles))
        self.setText(caption(text if titles else tr("Compare with…")))
        self.setToolTip(
            tip("\n".join(titles) or tr("Tick more methods to test on the same folds."))
        )
