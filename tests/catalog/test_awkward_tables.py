"""Every method meets awkward tables. The outcome is a finite result or a clear message."""

import json
from dataclasses import replace

import numpy as np
import pytest

from algorithms.contract.steps import finish
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem
from tests.catalog.cases import METHODS, ids, look_at_everything, request_for
from workbench.render.text import as_text
from workbench.session.facts import run_facts, strict
from workbench.session.outputs import run_output
from workbench.session.runs import running

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def numbers(change):
    def changed(table, random):
        numeric = [column for column in table.inputs if not column.labelled]
        return table.put(*(c.changed(values=change(c.values.copy(), random)) for c in numeric))

    return changed


def with_gaps(values, random, filler):
    values[random.choice(len(values), 3)] = filler
    return values


def with_target(change):
    return lambda table, random: table.put(table.y.changed(values=change(table.y.values, random)))


def with_first(column):
    return lambda table, _: table.with_columns([column(table.rows), *table.columns])


def lone_class(table, random):
    if table.classes is None:
        return table
    values = table.y.values.copy()
    values[0] = len(table.y.labels)
    return table.put(table.y.changed(values=values, labels=(*table.y.labels, "lone")))


NEVER_STOP_A_RUN = {
    "constant column": with_first(lambda rows: Column("same", np.full(rows, 7.0))),
    "empty column": with_first(lambda rows: Column("blank", np.full(rows, np.nan))),
    "empty labels": with_first(lambda rows: Column("blank", np.full(rows, np.nan), "nominal")),
    "class of one row": lone_class,
    "missing targets": with_target(lambda values, random: with_gaps(values.copy(), random, np.nan)),
}
MAY_BE_REFUSED = {
    "one row": lambda table, _: table.take(slice(0, 1)),
    "two rows": lambda table, _: table.take(slice(0, 2)),
    "duplicates": lambda table, _: replace(table.take(np.arange(40) % 2), ids=np.arange(1, 41)),
    "constants": numbers(lambda values, _: np.full(len(values), 3.0)),
    "all missing": lambda table, _: table.put(
        *(column.changed(values=np.full(table.rows, np.nan)) for column in table.inputs)
    ),
    "infinities": numbers(lambda values, random: with_gaps(values, random, np.inf)),
    "huge": numbers(lambda values, _: values * 1e300),
    "large": numbers(lambda values, _: values * 1e100),
    "tiny": numbers(lambda values, _: values * 1e-300),
    "near 1e12": numbers(lambda values, _: values.round() + 1e12),
    "one class": with_target(lambda values, _: np.zeros(len(values))),
    "no targets": with_target(lambda values, _: np.full(len(values), np.nan)),
    "some zero weights": lambda table, random: replace(
        table, weights=random.integers(0, 3, table.rows) * 1.0
    ),
    "all zero weights": lambda table, _: replace(table, weights=np.zeros(table.rows)),
}


def outcome(method, change):
    """Run on the changed table, and use the result in every way that the window does."""
    usual = request_for(method).prepared.table
    table: Table = change(
        usual if usual.target else usual.with_target(usual.names[-1]), np.random.default_rng(3)
    )
    run = finish(running(request_for(method, table)))
    json.dumps(strict(run_facts(run)), allow_nan=False)
    if run.evaluation is not None:
        assert np.isfinite(run.evaluation.predictions).all()
    answers = finish(run_output(run)).columns[len(table.columns) :]
    assert method.role == "filter" or not any(np.isinf(column.values).any() for column in answers)
    look_at_everything(run, on_demand=False)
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
        outcome(method, MAY_BE_REFUSED[name])
    except Problem as problem:
        assert str(problem).strip() and "{" not in str(problem)
