"""Permutation importance and partial dependence."""

from dataclasses import replace

import numpy as np
import pytest

from algorithms import catalog
from algorithms.contract.steps import finish
from algorithms.core.table import Units
from algorithms.evaluation.importance.dependence import averaged_rows, curve
from algorithms.evaluation.importance.inputs import inputs_of
from algorithms.evaluation.importance.permutation import Shuffling
from algorithms.evaluation.importance.views import input_views
from algorithms.evaluation.protocols import Protocol
from algorithms.evaluation.validate import evaluate
from algorithms.filters.columns.one_hot import OneHot
from algorithms.pipeline.chain import Pipeline
from algorithms.pipeline.fitted import fit_behind
from algorithms.report.chart import Chart
from tests.learning import blocks
from tests.support import make_table, matrix_table


def run(kind, table, test="cv:5", file=None, **pipeline):
    steps = Pipeline(target=table.target, **pipeline)
    fitted = finish(fit_behind(catalog.method(kind)(), steps, table))
    evaluation = finish(evaluate(fitted, steps, table, Protocol.parse(test), 1, file))
    return Shuffling(fitted, evaluation, steps, table, 1)


def rises(job):
    found = finish(job.measured())
    return dict(zip(found.rises, found.figures()[:, 0], strict=True))


def sloped(rows, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 3))
    return x, 3 * x[:, 0] + x[:, 1] + 0.5 * random.normal(size=rows)


def test_importance_on_a_test_file_agrees_with_scikit_learn():
    from sklearn.inspection import permutation_importance
    from sklearn.linear_model import LinearRegression

    taught, held = sloped(300), sloped(1500, 1)
    ours = rises(run("linear-regression", matrix_table(*taught), "file", matrix_table(*held)))
    theirs = permutation_importance(
        LinearRegression().fit(*taught),
        *held,
        scoring="neg_root_mean_squared_error",
        random_state=0,
    )
    np.testing.assert_allclose(list(ours.values()), theirs.importances_mean, rtol=0.04, atol=0.01)


@pytest.mark.parametrize("test", ["training", "cv:5", "split:66"])
def test_memorised_noise_is_not_important(test):
    random = np.random.default_rng(2)
    table = matrix_table(random.normal(size=(500, 2)), random.integers(0, 2, 500))
    assert max(map(abs, rises(run("knn", table, test)).values())) < 0.06


def test_subjects_stay_whole():
    random = np.random.default_rng(4)
    subject = np.repeat(np.arange(150), 4)
    table = matrix_table(random.normal(size=(150, 2))[subject], random.integers(0, 2, 150)[subject])
    units = Units(of_id=np.append(0, subject))
    assert min(rises(run("knn", table)).values()) > 0.2
    assert max(rises(run("knn", replace(table, units=units), "group", units=units)).values()) < 0.1


def test_indicators_are_shuffled_and_drawn_as_one_column():
    random = np.random.default_rng(1)
    town, age = random.choice(["a", "b", "c"], 120), random.normal(size=120)
    table = make_table("y", town=town.tolist(), age=age, y=4.0 * (town == "b") + age)
    job = run("linear-regression", table, steps=(OneHot(drop_first=True),))
    found = rises(job)
    assert list(found) == ["town", "age"] and found["town"] > found["age"] > 0
    drawn = finish(curve(job.fitted, inputs_of(job.fitted)[0], averaged_rows(job.fitted), 0))
    assert len(drawn.mean) == 3 and np.ptp(drawn.mean) == pytest.approx(4)
    for view in input_views(job):
        assert view.on_demand and blocks(finish(view.building()), Chart)


def test_dependence_agrees_with_scikit_learn():
    from sklearn.inspection import partial_dependence
    from sklearn.linear_model import LogisticRegression

    x, y = sloped(150)
    y = (y + 3 * np.random.default_rng(0).normal(size=150) > 0).astype(int)
    fitted = run("logistic", matrix_table(x, y), "training").fitted
    ours = finish(curve(fitted, inputs_of(fitted)[0], averaged_rows(fitted), 1))
    model = LogisticRegression(C=1e12, tol=1e-10).fit(x, y)
    theirs = partial_dependence(model, x, [0], custom_values={0: ours.grid})
    np.testing.assert_allclose(ours.mean, theirs["average"][0], atol=1e-5)
