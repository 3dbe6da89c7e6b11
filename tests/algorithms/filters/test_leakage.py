"""Filters inside a cross-validation, with a learner that would profit from any leak."""

import numpy as np
import pytest

from algorithms import catalog
from algorithms.contract.steps import finish
from algorithms.evaluation.protocols import Protocol
from algorithms.evaluation.validate import evaluate
from algorithms.filters.columns.discretize import Discretize
from algorithms.filters.columns.impute import Impute
from algorithms.filters.columns.scale import Standardize
from algorithms.filters.edits.steps import Rename, SetAside
from algorithms.filters.expressions.compute import Compute
from algorithms.filters.rows.resample import Balance, Sample
from algorithms.filters.selection.select_best import SelectBest
from algorithms.filters.series.convolve import Convolve
from algorithms.pipeline.chain import Pipeline
from algorithms.pipeline.fitted import fit_behind
from tests.algorithms.filters.filtering import filtered
from tests.support import matrix_table


def accuracy(table, *steps, k=1):
    learner, pipeline = catalog.method("knn")(k=k), Pipeline(steps=steps, target="y")
    model = finish(fit_behind(learner, pipeline, table))
    result = finish(evaluate(model, pipeline, table, Protocol(folds=5), 1))
    assert result.rows.rows == table.rows
    return (result.predictions.argmax(axis=1) == result.rows.y.codes).mean()


def noise(rows, columns, share=0.5):
    random = np.random.default_rng(4)
    return matrix_table(random.normal(size=(rows, columns)), (np.arange(rows) < share * rows) * 1)


@pytest.mark.parametrize("method", ["info-gain", "correlation"])
def test_the_best_ten_of_500_noise_columns_do_no_better_than_chance(method):
    table, step = noise(100, 500), SelectBest(count=10, method=method)
    assert accuracy(table, step, k=9) < 0.6 < accuracy(filtered(step, table), k=9)


@pytest.mark.parametrize("step", [Balance(), Sample(replace=True, rows=600)])
def test_copies_of_test_rows_never_reach_training(step):
    assert accuracy(noise(300, 4, share=0.35), step) < 0.63


def test_a_discretised_target_has_the_same_classes_in_every_fold():
    x = np.random.default_rng(0).normal(size=(200, 2))
    table = matrix_table(x, x[:, 0] * 3)
    step = Discretize(columns=("x2", "y"), method="frequency", bins=3)
    rows, refit, whole = finish(Pipeline(steps=(step,), target="y").before_splitting(table))
    _, fold = finish(refit.fit(rows.take(slice(0, 120))))
    assert fold.y.labels == whole.y.labels
    assert fold["x2"].labels != whole["x2"].labels
    assert accuracy(table, step) > 0.85


@pytest.mark.parametrize(
    ("step", "name"),
    [(Convolve(column="x1"), "x1_filtered"), (Compute(name="y", expression="y - mean(y)"), "y")],
)
def test_a_fold_sees_the_same_values_as_the_whole(step, name):
    x = np.random.default_rng(0).normal(size=(50, 2))
    pipeline = Pipeline(steps=(Impute(), step), target="y")
    rows, refit, whole = finish(pipeline.before_splitting(matrix_table(x, x[:, 1])))
    order = np.random.default_rng(1).permutation(50)
    chain, _ = finish(refit.fit(rows.take(order[:40])))
    held = chain.held_out(rows.take(order[40:]))
    np.testing.assert_allclose(held[name].values, whole[name].values[order[40:]])


def test_later_steps_may_name_a_column_that_a_fold_does_not_select():
    table, select = noise(60, 30), SelectBest(count=3, method="correlation")
    a, b, c, _ = filtered(select, table).names
    later = Rename(column=a, name="z"), Standardize(columns=("z", b)), SetAside(columns=(c,))
    assert 0.2 < accuracy(table, select, *later) < 0.8
