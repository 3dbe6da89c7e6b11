"""The equations that belong to no method: in testing, in comparisons and in the table's views."""

from dataclasses import replace

import numpy as np
import pytest

from algorithms import catalog
from algorithms.checks.equations import check_equations
from algorithms.checks.looking import everything_shown
from algorithms.checks.tables import mixed_table
from algorithms.contract.steps import finish
from algorithms.evaluation.views.comparison import Entrant, comparison
from algorithms.explore.impurity_calculator import calculator_view
from algorithms.explore.views import table_views
from tests.catalog.cases import request_for, run_for
from workbench.session.runs import running


def weighted(numeric_target):
    weights = np.random.default_rng(0).uniform(0.3, 2, 60)
    return replace(mixed_table(numeric_target), weights=weights)


@pytest.mark.parametrize("numeric_target", [False, True])
def test_scores_and_folds(numeric_target):
    run = finish(running(request_for(catalog.method("knn"), weighted(numeric_target))))
    folds = [step.explain() for step in run.replay_evaluation() if step.explain]
    assert sum(map(check_equations, folds)) == 4
    assert sum(map(check_equations, everything_shown(v for v in run.views() if not v.on_demand)))


def test_the_views_of_a_table():
    views = [*table_views(weighted(False)), calculator_view()]
    assert sum(map(check_equations, everything_shown(views, may_refuse=True))) >= 10


def test_the_paired_test_of_two_runs():
    runs = [run_for(catalog.method(kind)) for kind in ("knn", "zero-r")]
    grid = comparison([Entrant(run.algorithm.kind, run.evaluation, 1, 0.0) for run in runs])[1]
    assert check_equations(grid.on_cell(1, 0).explain) == 1
