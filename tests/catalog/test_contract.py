"""The checks that every method in the catalog faces."""

import copy
import itertools
import json

import numpy as np
import pytest

from algorithms import catalog
from algorithms.compute import pool
from algorithms.contract.methods import Learner
from algorithms.contract.models import Predictor
from algorithms.contract.steps import finish
from algorithms.core.record import Record
from algorithms.core.text import Problem, Text
from algorithms.report.blocks import Grid, flattened
from algorithms.report.chart import Chart
from algorithms.report.formula import Formula
from algorithms.report.hierarchy import Hierarchy
from tests.catalog.cases import (
    METHODS,
    MODELLERS,
    ids,
    look_at_everything,
    mixed_table,
    request_for,
    run_for,
    same,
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
every_learner = pytest.mark.parametrize("method", catalog.methods("learner"), ids=ids)


def test_no_two_records_share_an_id():
    catalog.records()
    found = [r for r in set(catalog._descendants(Record)) if "kind" in vars(r)]
    ours = [r.kind for r in found if r.__module__.startswith(("algorithms.", "workbench."))]
    assert len(ours) == len(set(ours))


@every_method
def test_it_describes_itself_in_at_most_five_plain_settings(method):
    assert method.title and method.about.endswith(".")
    assert method.source or method.role == "filter"
    shown = [s for s in settings_of(method).values() if not s.hidden]
    assert sum(not setting.advanced for setting in shown) <= 5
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
def test_every_view_builds_and_answers_clicks(method):
    run = run_for(method)
    assert look_at_everything(run)
    json.dumps(strict(run_facts(run)), allow_nan=False)


@every_method
def test_it_reopens_from_a_project(method, tmp_path):
    run = run_for(method)
    finish(save_project(Project(dataset=run.dataset, runs=(run,)), tmp_path / "saved.namu"))
    (reopened,) = finish(open_project(tmp_path / "saved.namu")).runs
    assert same(run, reopened)
    assert same(finish(run_output(run)), finish(run_output(reopened)))
    assert look_at_everything(reopened, on_demand=False)


@every_modeller
def test_the_replay_shows_its_working_and_ends_on_the_model(method):
    run = run_for(method)
    assert same(finish(run.algorithm.fit(run.fitted.table)), run.fitted.model)
    steps = [step for step in run.replay() if step.explain]
    assert len(steps) == run.step_count > 0
    for step in [*steps[:6], *steps[-3:]]:
        blocks = list(flattened(step.explain()))
        for wanted in (Text, Formula, Chart | Grid | Hierarchy):
            assert any(isinstance(block, wanted) for block in blocks), as_text(blocks)


@every_modeller
def test_opening_a_step_changes_nothing(method):
    run = run_for(method)
    steps = run.algorithm.fit(run.fitted.table)
    opened = 0
    while True:
        try:
            step = next(steps)
        except StopIteration as end:
            assert same(end.value, run.fitted.model)
            return
        if step.inside and opened < 3:
            opened += 1
            before = as_text(step.explain())
            parts = [part for part in itertools.islice(step.inside(), 200) if part.explain]
            assert all(as_text(part.explain()) for part in parts[:2] + parts[-1:])
            assert as_text(step.explain()) == before


@every_learner
def test_a_prediction_ignores_the_target_and_the_other_rows(method):
    run = run_for(method)
    model, table = run.fitted.model, run.fitted.table
    assert isinstance(model, Predictor) and isinstance(run.algorithm, Learner)
    predicted = finish(model.predicting(table))
    assert np.isfinite(predicted).all()
    if table.classes is not None:
        np.testing.assert_allclose(predicted.sum(axis=1), 1.0)
    blind = table.put(table.y.changed(values=np.full(table.rows, np.nan)))
    np.testing.assert_allclose(finish(model.predicting(blind)), predicted)
    if run.algorithm.fold_groups(table) is None:
        some = np.array([7, 2])
        np.testing.assert_allclose(model.predict(table.take(some)), predicted[some])
    assert as_text(model.explain_row(table.take(np.array([2])), table))
