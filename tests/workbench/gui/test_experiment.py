"""Several methods on several tables, through the dialog's own controls."""

import pandas as pd
from PySide6.QtCore import Qt

from algorithms.contract.steps import finish
from tests.driver import settle
from workbench.files.project.archive import open_project, save_project
from workbench.gui.base import dialogs
from workbench.gui.tabs.classify.experiment import ExperimentDialog
from workbench.render.sections import Sections
from workbench.session.report import repointed


def test_an_experiment_is_run_exported_pinned_and_saved(namu, qtbot, tmp_path, monkeypatch):
    namu.open("sample:iris")
    namu.go("classify")
    namu.tab.rivals.several.trigger()
    dialog = namu.tab.findChild(ExperimentDialog)
    dialog.read(["sample:cpu", str(tmp_path / "absent.csv"), "sample:weather"])
    settle()
    assert dialog.tables.count() == 3 and "absent.csv" in dialog.failure.text()
    qtbot.keyClicks(dialog.typed, "ZeroR")
    qtbot.keyClick(dialog.typed, Qt.Key.Key_Return)
    dialog.form.editors["repeats"].set(1)
    namu.press(dialog.run_button)
    cells = dialog.pane.report.report[0].cells
    assert cells[0][2] == "33.33 ± 0.00 *" and str(cells[1][1]) == "failed" and "±" in cells[1][2]

    monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: tmp_path / "figures.csv")
    namu.press(dialog.exporter)
    assert pd.read_csv(tmp_path / "figures.csv")["mean"].notna().sum() == 5

    dialog.pane.pin()
    finish(save_project(namu.session.project(), tmp_path / "saved.namu"))
    project = finish(open_project(tmp_path / "saved.namu"))
    assert project.experiments[0].lines[0].outcomes[0].mean == 96
    assert "33.33 ± 0.00 *" in repr(finish(Sections().pieces(project.reports[-1])))

    def two_species(table):
        first = table.source.take(slice(0, 100))
        return table.changed(source=first) if table.name == "iris" else table

    moved = repointed(project.reports[-1], two_species, lambda run: run)
    assert "50.00 ± 0.00 *" in repr(finish(Sections().pieces(moved)))
    dialog.close()
