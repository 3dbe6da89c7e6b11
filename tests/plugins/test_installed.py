"""The example plug-in, laid out as pip installs it, in the command, the window and projects."""

import json
import runpy
import shutil
import sys
import tomllib

import pytest

from algorithms import catalog
from algorithms.contract.steps import finish
from tests.support import ROOT
from workbench.cli import main
from workbench.files.project.archive import open_project, save_project
from workbench.session.dataset import preparing
from workbench.session.state import Session

EXAMPLE = ROOT / "docs" / "plugin-example"
FILTER = """
from algorithms.plugin import *
class Same(Transform):
    kind = "same-rows"
    def apply(self, table): return table
class Idle(Filter):
    kind, title, about = "idle", "Idle", "Does nothing."
    def fit(self, table):
        yield Step()
        return Same()
"""


class Site:
    """A folder of installed packages."""

    def __init__(self, folder):
        self.folder = folder

    def install(self, name, module, source):
        (self.folder / f"{module}.py").write_text(source, encoding="utf-8")
        info = self.folder / f"{module}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[namu.methods]\n{name} = {module}\n")
        self.restart()

    def install_example(self):
        project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
        (module,) = project["entry-points"][catalog.ENTRY_POINTS].values()
        self.install(project["name"], module, (EXAMPLE / f"{module}.py").read_text("utf-8"))

    def uninstall_all(self):
        for info in self.folder.glob("*.dist-info"):
            shutil.rmtree(info)
        self.restart()

    def restart(self):
        sys.path_importer_cache.pop(str(self.folder), None)
        catalog.plugins.cache_clear()
        catalog.methods.cache_clear()


@pytest.fixture
def site(tmp_path, monkeypatch):
    site = Site(tmp_path / "site")
    site.folder.mkdir()
    monkeypatch.syspath_prepend(site.folder)
    yield site
    site.uninstall_all()


def command(capsys, *arguments, status=0):
    assert main(list(map(str, arguments))) == status
    printed = capsys.readouterr()
    return printed.out, printed.err


def test_the_example_passes_its_own_test(site):
    site.install_example()
    runpy.run_path(str(EXAMPLE / "test_nearest_mean.py"))["test_it_keeps_the_contract"]()


def test_it_runs_alone_and_inside_another_method(site, capsys):
    site.install_example()
    for arguments in (["nearest-mean"], ["bagging", "--set", "base=nearest-mean"]):
        printed, _ = command(capsys, "run", *arguments, "sample:iris", "--json")
        assert json.loads(printed)["evaluation"]["correct"] >= 125
    assert catalog.methods("learner")[0].kind == "c45"


def test_it_runs_in_the_window(site, namu):
    site.install_example()
    namu.open("sample:iris")
    namu.go("classify")
    namu.run("nearest-mean", standardise=False)
    assert namu.session.runs[-1].evaluation.scores.accuracy > 0.9


def test_a_broken_plugin_and_one_that_takes_an_id_are_named_and_skipped(site, capsys):
    site.install("broken", "namu_broken", "import no_such_module")
    site.install("usurper", "namu_usurper", FILTER.replace('"idle"', '"c45"'))
    site.install_example()
    printed, told = command(capsys, "list")
    assert "nearest-mean" in printed and "Idle" not in printed
    assert "broken" in told and "no_such_module" in told and "usurper" in told
    assert catalog.method("c45").role == "learner"
    assert "same-rows" not in catalog.records()


def test_a_project_outlives_its_plugins(site, capsys, tmp_path):
    site.install_example()
    site.install("idler", "namu_idler", FILTER)
    first, second = tmp_path / "first.namu", tmp_path / "second.namu"
    command(capsys, "run", "nearest-mean", "sample:iris", "--filter", "idle", "--save", first)
    before, _ = command(capsys, "predict", first, "sample:iris")

    site.uninstall_all()
    _, told = command(capsys, "predict", first, "sample:iris", status=2)
    assert "namu-nearest-mean" in told
    project = finish(open_project(first))
    assert not project.runs and not project.dataset.steps and project.dataset.source.rows == 150
    session = Session(finish(preparing(project.dataset)), project)
    assert session.last_run == 1
    finish(save_project(session.project(), second))
    assert finish(open_project(second)).waiting

    site.install_example()
    site.install("idler", "namu_idler", FILTER)
    restored = finish(open_project(second))
    assert not restored.waiting and [step.kind for step in restored.others[0].steps] == ["idle"]
    assert command(capsys, "predict", second, "sample:iris")[0] == before


def test_the_window_names_a_missing_plugin(site, capsys, tmp_path, namu):
    site.install_example()
    command(capsys, "run", "nearest-mean", "sample:iris", "--save", tmp_path / "p.namu")
    site.uninstall_all()
    namu.open(tmp_path / "p.namu")
    assert "namu-nearest-mean" in namu.window.banner.text() and namu.session.waiting
