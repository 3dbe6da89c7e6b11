"""Odds ratios, intervals and diagnostics, against statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm

from algorithms.compute.linear.design import DAY
from algorithms.contract.steps import finish
from algorithms.core.table import Column, Table
from algorithms.methods.linear.logistic.method import Logistic
from algorithms.methods.linear.neurons.method import AdalineBatch, AdalineStochastic, Perceptron
from algorithms.methods.linear.regression.diagnostics import influence
from algorithms.methods.linear.regression.method import LinearRegression
from algorithms.report.blocks import Grid
from algorithms.report.chart import Chart, Points
from tests.learning import blobs, blocks, said
from tests.support import column, matrix_table, sample_table
from workbench.render.text import as_text

ROWS = 1200
RANDOM = np.random.default_rng(4)
X = RANDOM.normal(size=(ROWS, 3)) * [1, 10, 2000] + [0, 40, 5000]
TOWNS = RANDOM.permutation(np.r_[np.arange(ROWS - 40) % 40, np.full(40, 7)])
SUMS = X @ [0.8, -0.05, 2e-4] + 1 + 0.4 * RANDOM.normal(size=40)[TOWNS]
CHURNED = RANDOM.logistic(size=ROWS) < SUMS
AMOUNTS = SUMS + RANDOM.standard_t(5, ROWS)
TOWN = Column("town", TOWNS, "nominal", tuple(f"t{n}" for n in range(40)))
NUMBERS = matrix_table(X).columns
# The commonest of many labels is the reference.
WITH_TOWNS = np.column_stack([np.ones(ROWS), X[:, 0], np.delete(np.eye(40), 7, 1)[TOWNS], X[:, 1:]])


def churn(labels=("No", "Yes")):
    return Column("y", (labels[1] == "Yes") == CHURNED, "nominal", labels)


def with_towns(target, weights=None):
    return Table.of([NUMBERS[0], TOWN, *NUMBERS[1:], target], "y", weights)


def main_view(model, table):
    return finish(model.views(table)[0].building())


@pytest.mark.parametrize("labels", [("No", "Yes"), ("Yes", "No")])
def test_odds_ratios_speak_of_the_positive_class_in_any_order(labels):
    table = Table.of([*NUMBERS, churn(labels)], "y")
    model, theirs = finish(Logistic().fit(table)), sm.Logit(CHURNED, sm.add_constant(X)).fit(disp=0)
    facts, report = model.facts(), main_view(model, table)
    np.testing.assert_allclose(facts["odds_ratios"], np.exp(theirs.params), 1e-6)
    np.testing.assert_allclose(facts["odds_ratio_intervals"], np.exp(theirs.conf_int()), 1e-6)
    np.testing.assert_allclose(facts["p_values"], theirs.pvalues, 1e-4)
    assert str(blocks(report, Chart)[0].title) == "Odds of Yes against No"
    np.testing.assert_allclose(
        blocks(report, Grid)[0].cells[1:, 0], np.exp(theirs.params[1:] * [1, 1, 1000]), 1e-6
    )
    assert "P(Yes)" in as_text(model.explain_row(table.take(slice(1)), table))
    wekas_sign = 1 if labels[0] == "Yes" else -1
    np.testing.assert_allclose(facts["coefficients"][0], wekas_sign * theirs.params, 1e-5)


@pytest.mark.parametrize("neuron", [Perceptron, AdalineBatch, AdalineStochastic])
def test_a_neuron_answers_plus_one_for_the_positive_class_in_any_order(neuron):
    tables = [Table.of([*NUMBERS, churn(labels)], "y") for labels in (("No", "Yes"), ("Yes", "No"))]
    first, second = (finish(neuron(epochs=3).fit(table)) for table in tables)
    assert first.facts()["neurons"] == second.facts()["neurons"] == ["Yes"]
    assert (first.predict(tables[0]) == second.predict(tables[1])[:, ::-1]).all()


def test_several_classes_have_intervals_too():
    table = blobs(150, gap=0.5)
    theirs = sm.MNLogit(2 - table.y.codes, sm.add_constant(table.matrix(table.names[:-1])))
    errors = finish(Logistic().fit(table)).odds(0).estimates.errors
    np.testing.assert_allclose(errors, theirs.fit(disp=0).bse[:, 1], 1e-4)


@pytest.mark.parametrize("learner", [Logistic, Perceptron])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_picture_puts_each_row_on_the_side_of_its_prediction(learner, classes):
    table = blobs(200, classes, columns=8, gap=0.4)
    model = finish(learner().fit(table))
    chart = blocks(main_view(model, table), Chart)[-1]
    (points,) = (layer for layer in chart.layers if isinstance(layer, Points))
    predicted = model.predict(table).argmax(axis=1)
    if classes == 2:
        assert ((points.x > 0) == (predicted == table.positive)).all()
    else:
        assert ((points.x > points.y) == (predicted == table.y.codes)).all()


def test_dependent_indicators_are_dropped_and_named():
    plan = np.array(["none", "dsl", "fibre"])[TOWNS % 3]
    backup = np.where(plan == "none", "no line", np.where(TOWNS % 2, "yes", "no"))
    table = Table.of([column("plan", plan), column("backup", backup), *NUMBERS, churn()], "y")
    model = finish(Logistic().fit(table))
    assert "determine them: backup=" in said(model.notices)
    assert len(model.facts()["terms"]) == 7 and model.facts()["standard_errors"].max() < 1


def test_a_separated_label_is_named_and_the_other_intervals_stand():
    rare = np.isin(np.arange(ROWS), np.flatnonzero(CHURNED)[5:9])
    kind = Column("kind", rare, "nominal", ("usual", "rare"))
    model = finish(Logistic().fit(Table.of([kind, *NUMBERS, churn()], "y")))
    assert "by kind=rare," in said(model.notices)
    theirs = sm.Logit(CHURNED[~rare], sm.add_constant(X[~rare])).fit(disp=0)
    errors = model.facts()["standard_errors"]
    assert np.isnan(errors[1])
    np.testing.assert_allclose(np.delete(errors, 1), theirs.bse, 1e-3)


def test_a_separated_class_gets_no_enormous_errors():
    model = finish(Logistic().fit(sample_table("iris")))
    assert not model.odds(0).estimates.tested and np.isfinite(model.odds(1).estimates.errors).all()


def test_logistic_regression_works_from_the_codes_of_many_labels():
    weights = 1.0 + np.arange(ROWS) % 3
    facts = finish(Logistic().fit(with_towns(churn(), weights))).facts()
    theirs = sm.GLM(CHURNED, WITH_TOWNS, sm.families.Binomial(), freq_weights=weights).fit()
    np.testing.assert_allclose(facts["log_odds"], theirs.params, 1e-4, 1e-6)
    np.testing.assert_allclose(facts["standard_errors"], theirs.bse, 1e-4)


@pytest.mark.parametrize(
    "learner", [Logistic(), Perceptron(epochs=2), AdalineBatch(), AdalineStochastic(epochs=2)]
)
@pytest.mark.parametrize("columns", [1, 2])
def test_codes_give_what_dense_indicators_give(learner, columns, monkeypatch):
    other = TOWN.changed(name="shop", values=np.arange(ROWS) % 37)
    target = Column("y", np.arange(ROWS) * 7 % 11 % 3, "nominal", ("a", "b", "c"))
    table = Table.of([*[TOWN, other][:columns], *NUMBERS, target], "y")
    from_codes = finish(learner.fit(table)).predict(table)
    monkeypatch.setattr("algorithms.compute.linear.design.MANY_LABELS", 1000)
    np.testing.assert_allclose(from_codes, finish(learner.fit(table)).predict(table), atol=2e-3)


def test_intervals_and_influence_agree_with_statsmodels():
    weights = np.linspace(0.5, 2, ROWS)
    table = with_towns(Column("y", AMOUNTS), weights)
    model = finish(LinearRegression().fit(table))
    theirs = sm.OLS(AMOUNTS * np.sqrt(weights), WITH_TOWNS * np.sqrt(weights)[:, None]).fit()
    np.testing.assert_allclose(model.facts()["intervals"], theirs.conf_int(), 1e-6)
    ours, expected = (
        finish(influence(model.design, model.weights, 0.0, table)),
        theirs.get_influence(),
    )
    np.testing.assert_allclose(ours.leverage, expected.hat_matrix_diag)
    np.testing.assert_allclose(ours.cook, expected.cooks_distance[0], 1e-6)
    report = finish(model.views(table)[1].building())
    points, plot = (
        blocks(report, Chart)[0].layers[1],
        sm.ProbPlot(expected.resid_studentized_internal),
    )
    np.testing.assert_allclose(points.x, plot.theoretical_quantiles, atol=1e-9)
    np.testing.assert_allclose(points.y, plot.sample_quantiles, 1e-6)
    assert blocks(report, Grid)[0].on_cell(0, 0).rows == expected.cooks_distance[0].argmax() + 1


def test_slopes_of_dates_are_by_the_day_and_dates_print_as_dates():
    days = 19_000.0 + np.arange(ROWS)
    sales = 2.5 * np.arange(ROWS) + AMOUNTS
    table = Table.of([Column("day", days * DAY, "date"), Column("y", sales)], "y")
    model, theirs = (
        finish(LinearRegression().fit(table)),
        sm.OLS(sales, sm.add_constant(days)).fit(),
    )
    np.testing.assert_allclose(model.facts()["intervals"], theirs.conf_int())
    assert "2022-01-08" in as_text(model.explain_row(table.take(slice(1)), table))
    turned = table.with_target("day")
    model = finish(LinearRegression().fit(turned))
    np.testing.assert_allclose(
        model.coefficients, sm.OLS(days, sm.add_constant(sales)).fit().params
    )
    assert "2022-01-0" in as_text(model.explain_row(turned.take(slice(1)), turned))
