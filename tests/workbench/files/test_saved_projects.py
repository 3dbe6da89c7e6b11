"""Projects saved earlier still open, draw and answer. See scripts/make_saved_projects.py."""

import json
import zipfile

import pytest

from algorithms.checks.looking import same
from algorithms.contract.steps import finish
from tests.catalog.cases import METHODS, look_at_everything
from tests.workbench.files.saved_projects import SAVED, answers_of
from workbench.files.project import migration
from workbench.files.project.archive import HEADER, open_project, save_project


def test_every_method_has_a_saved_project():
    saved = {path.stem for path in SAVED.glob("*/*.namu")}
    assert {method.kind for method in METHODS} <= saved


@pytest.mark.parametrize("path", sorted(SAVED.glob("*/*.namu")), ids=lambda path: path.stem)
def test_it_opens_with_its_pictures_and_gives_the_same_answers(path):
    run = finish(open_project(path)).runs[-1]
    assert look_at_everything(run, on_demand=False)
    expected, found = json.loads(path.with_suffix(".json").read_bytes()), answers_of(run)
    assert found.keys() == expected.keys()
    for part, columns in expected.items():
        assert list(found[part]) == list(columns)
        for name, values in columns.items():
            # Another processor may round a sum differently.
            assert found[part][name] == [
                pytest.approx(value, rel=1e-9, abs=1e-12) if isinstance(value, float) else value
                for value in values
            ]


def test_a_project_of_format_1_is_converted_once_and_saved_as_format_2(tmp_path, monkeypatch):
    def marked(fields):
        return fields | {"notes": fields["notes"] + "converted"}

    assert finish(open_project(SAVED / "v1/edited.namu")).others == ()
    monkeypatch.setitem(migration.FROM_FORMAT_1, "project", marked)
    old = finish(open_project(SAVED / "v1/edited.namu"))
    finish(save_project(old, tmp_path / "new.namu"))
    with zipfile.ZipFile(tmp_path / "new.namu") as archive:
        assert json.loads(archive.read(HEADER))["version"] == 2
    new = finish(open_project(tmp_path / "new.namu"))
    assert new.notes == "converted" and same(old, new)
