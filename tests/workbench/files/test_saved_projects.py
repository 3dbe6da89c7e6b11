"""Projects saved earlier still open, draw and answer. See scripts/make_saved_projects.py."""

import json

import pytest

from algorithms.contract.steps import finish
from tests.catalog.cases import METHODS, look_at_everything
from tests.workbench.files.saved_projects import SAVED, answers_of
from workbench.files.project.archive import VERSION, open_project


def test_every_method_has_a_saved_project():
    saved = {path.stem for path in (SAVED / f"v{VERSION}").glob("*.namu")}
    assert {method.kind for method in METHODS} <= saved


@pytest.mark.parametrize("path", sorted(SAVED.glob("*/*.namu")), ids=lambda path: path.stem)
def test_it_opens_with_its_pictures_and_gives_the_same_answers(path):
    (run,) = finish(open_project(path)).runs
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
