"""The checks that every method in the catalog faces."""

import copy
import itertools
import json

import pytest

from algorithms import catalog
from algorithms.checks import suite
from algorithms.checks.equations import check_equations
from algorithms.checks.looking import everything_shown, same
from algorithms.checks.tables import mixed_table
from algorithms.compute import pool
from algorithms.contract.models import Predictor
from algorithms.contract.steps import finish
from algorithms.core.record import Record
from algorithms.core.text import Problem
from tests.catalog.cases import (
    METHODS,
    MODELLERS,
    ids,
    look_at_everything,
    request_for,
    run_for,
)
from workbench.files.project.archive import open_project, save_project
from workbench.render.text import as_text
from workbench.session.facts import run_facts, strict
from workbench.session.outputs import run_output
from workbench.session.project import Project
from workbench.session.runs import running
from workbench.session.settings import changed_settings, parse_settings, settings_of

every_method = pytest.mark.parametrize("method", METHODS, ids=ids)
every_modeller = pytest.mark.parametrize("method", MODELLERS, ids=ids)

# The other tests in this folder hold a whole run to these, as the window and the command make it.
_ON_WHOLE_RUNS = (
    suite.repeats_itself_and_changes_no_input,
    suite.can_be_stopped,
    suite.shows_its_views,
    suite.its_equations_hold,
    suite.survives_awkward_tables,
)


def test_no_two_records_share_an_id():
    catalog.records()
    found = [r for r in set(catalog._descendants(Record)) if "kind" in vars(r)]
    ours = [r.kind for r in found if r.__module__.startswith(("algorithms.", "workbench."))]
    assert len(ours) == len(set(ours))


@every_method
@pytest.mark.parametrize("rule", [rule for rule in suite.CHECKS if rule not in _ON_WHOLE_RUNS])
def test_it_passes_the_checker(method, rule):
    fitted = run_for(method).fitted
    rule(suite.Trial(fitted.algorithm, fitted.table, fitted.model))


@every_method
def test_each_setting_in_its_form_has_a_title(method):
    shown = [s for s in settings_of(method).values() if not s.hidden]
    assert all(setting.title != setting.name for setting in shown)


@every_method
def test_its_settings_survive_being_typed(method):
    typed = {n: s.show(s.default) for n, s in settings_of(method).items() if s.shape != "data"}
    assert changed_settings(method.checked(parse_settings(method, typed))) == {}


@every_method
def test_the_same_seed_gives_the_same_result_on_one_core(method, monkeypatch):
    first = run_for(method)
    request = request_for(method)
    before = copy.deepcopy(request.prepared.dataset.source)
    monkeypatch.setattr(pool, "workers", lambda: 1)
    again = finish(running(request))
    assert same(first.fitted.model, again.fitted.model)
    assert same(first.evaluation, again.evaluation)
    assert same(before, request.prepared.dataset.source)


@every_method
def test_it_can_be_stopped_at_any_step(method):
    for pulled in (1, 2, 5):
        steps = running(request_for(method))
        assert list(itertools.islice(steps, pulled))
        steps.close()


@every_method
def test_it_runs_on_whatever_it_does_not_object_to(method):
    for table in (mixed_table(), mixed_table(numeric_target=True), mixed_table().schema()):
        request = request_for(method, table)
        algorithm = request.algorithm
        objections = algorithm.objections(request.prepared.table_for(algorithm))
        if objections:
            with pytest.raises(Problem):
                finish(running(request))
        elif table.rows:
            assert finish(running(request)).fitted.table.rows


@every_method
def test_every_view_builds_and_every_equation_holds(method, record_property):
    run = run_for(method)
    shown = list(everything_shown(run.views()))
    assert any(shown)
    list(map(as_text, shown))
    json.dumps(strict(run_facts(run)), allow_nan=False)
    fitted = run.fitted
    worked = suite.worked_reports(suite.Trial(fitted.algorithm, fitted.table, fitted.model))
    count = sum(map(check_equations, [*shown, *worked]))
    record_property("equations", count)
    assert count or method.role == "filter"


@every_method
def test_it_reopens_from_a_project(method, tmp_path):
    run = run_for(method)
    finish(save_project(Project(dataset=run.dataset, runs=(run,)), tmp_path / "saved.namu"))
    (reopened,) = finish(open_project(tmp_path / "saved.namu")).runs
    assert same(run, reopened)
    assert same(finish(run_output(run)), finish(run_output(reopened)))
    assert look_at_everything(reopened, on_demand=False)


@every_modeller
def test_the_replay_is_as_long_as_the_run_counted_and_can_be_printed(method):
    run = run_for(method)
    steps = [step for step in run.replay() if step.explain]
    assert len(steps) == run.step_count > 0
    for step in [*steps[:2], *steps[-2:]]:
        inner = itertools.islice(step.inside(), 20) if step.inside else ()
        parts = [part for part in inner if part.explain]
        assert all(as_text(each.explain()) for each in (step, *parts[:1]))
    if isinstance(run.fitted.model, Predictor):
        table = run.fitted.table
        assert as_text(run.fitted.model.explain_row(table.take(slice(2, 3)), table))
