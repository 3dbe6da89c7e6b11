from PySide6.QtWidgets import QToolButton

from algorithms.checks.tables import mixed_table
from algorithms.notebook import method
from workbench.gui.forms.form import SettingsForm


def form_for(qtbot, algorithm):
    form = SettingsForm()
    qtbot.addWidget(form)
    form.show_record(algorithm, mixed_table())
    form.show()
    assert form.value() == algorithm
    return form


def test_the_bases_settings_stand_in_place_and_outlast_other_edits(qtbot):
    form = form_for(qtbot, method("bagging"))
    base = form.editors["base"].widget
    with qtbot.waitSignal(form.edited):
        base.chooser.setCurrentIndex(base.chooser.findText("OneR"))
    with qtbot.waitSignal(form.edited):
        base.form.editors["min_bucket"].widget.setValue(3)
    form.editors["count"].widget.setValue(4)
    assert form.value() == method("bagging", count=4, base=method("one-r", min_bucket=3))


def test_members_are_added_and_removed(qtbot):
    form = form_for(qtbot, method("vote", **{"members.3.k": 1}))
    members = form.editors["members"].widget
    members.add.click()
    buttons = members.members[1].findChildren(QToolButton)
    next(b for b in buttons if b.accessibleName() == "Remove this member").click()
    assert [member.kind for member in form.value().members] == ["c45", "knn", "c45"]
    assert form.value().at("members.2.k") == 1


def test_costs_are_typed_under_the_classes_names(qtbot):
    form = form_for(qtbot, method("cost-sensitive"))
    grid = form.editors["costs"].widget
    assert [grid.verticalHeaderItem(n).text() for n in range(3)] == list(mixed_table().y.labels)
    grid.item(2, 0).setText("5")
    assert form.value().costs == ((0, 1, 1), (1, 0, 1), (5, 1, 0))
