"""Every method meets awkward tables. The outcome is a finite result or a clear message."""

import json

import numpy as np
import pytest

from algorithms.checks.tables import MAY_BE_REFUSED, NEVER_STOP_A_RUN, made_awkward
from algorithms.contract.steps import finish
from algorithms.core.text import Problem
from tests.catalog.cases import METHODS, ids, look_at_everything, request_for
from workbench.render.text import as_text
from workbench.session.facts import run_facts, strict
from workbench.session.outputs import run_output
from workbench.session.runs import running

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def outcome(method, change, may_refuse=False):
    """Run on the changed table, and use the result in every way that the window does."""
    table = made_awkward(request_for(method).prepared.table, change)
    run = finish(running(request_for(method, table)))
    json.dumps(strict(run_facts(run)), allow_nan=False)
    if run.evaluation is not None:
        assert np.isfinite(run.evaluation.predictions).all()
    answers = finish(run_output(run)).columns[len(table.columns) :]
    assert method.role == "filter" or not any(np.isinf(column.values).any() for column in answers)
    look_at_everything(run, on_demand=False, may_refuse=may_refuse)
    steps = [step for step in run.replay() if step.explain]
    for step in steps[:2] + steps[-1:]:
        as_text(step.explain())


@pytest.mark.parametrize("method", METHODS, ids=ids)
@pytest.mark.parametrize("name", NEVER_STOP_A_RUN)
def test_ordinary_flaws_never_stop_a_run(method, name):
    outcome(method, NEVER_STOP_A_RUN[name])


@pytest.mark.parametrize("method", METHODS, ids=ids)
@pytest.mark.parametrize("name", MAY_BE_REFUSED)
def test_extreme_tables_give_a_result_or_a_message(method, name):
    try:
        outcome(method, MAY_BE_REFUSED[name], may_refuse=True)
    except Problem as problem:
        assert str(problem).strip() and "{" not in str(problem)
