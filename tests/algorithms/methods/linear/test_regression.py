import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression as TheirRegression
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import scale

from algorithms.contract.steps import finish
from algorithms.core.table import Table
from algorithms.methods.linear.logistic.method import Logistic
from algorithms.methods.linear.regression.method import LinearRegression
from algorithms.report.blocks import Grid
from algorithms.weka.reading import read_line
from tests.learning import assess, blobs, blocks, replay, said, weka_cases, weka_tests
from tests.support import column, matrix_table, reference, reference_table

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(80, 3)) * [1, 1e-3, 1e4] + [5, 0, 1e6]
Y = X @ [2, 500, 1e-4] + RANDOM.normal(size=80)


def test_least_squares_agrees_with_statsmodels():
    weights, labels = np.linspace(0.5, 2, 80), list("pqrr" * 20)
    columns = [column("kind", labels), *matrix_table(X, Y).columns]
    table = Table.of(columns, "y", weights)
    model = finish(LinearRegression().fit(table))
    design = np.column_stack([np.ones(80), *(np.array(labels) == label for label in "qr"), X])
    theirs, facts = sm.WLS(Y, design, weights).fit(), model.facts()
    assert facts["terms"] == ["intercept", "kind=q", "kind=r", "x1", "x2", "x3"]
    np.testing.assert_allclose(facts["coefficients"], theirs.params, 1e-7)
    np.testing.assert_allclose(facts["standard_errors"], theirs.bse, 1e-7)
    np.testing.assert_allclose(facts["p_values"], theirs.pvalues, 1e-5)
    assert facts["adjusted_r_squared"] == pytest.approx(theirs.rsquared_adj)
    working = blocks(model.explain_row(table.take(slice(1)), table), Grid)[0]
    assert working.cells[:, 2].sum() == pytest.approx(theirs.fittedvalues[0])


def test_nearly_collinear_inputs_keep_their_digits():
    data = sm.datasets.longley.load_pandas()
    table = matrix_table(data.exog.to_numpy(), data.endog.to_numpy())
    theirs = sm.OLS(data.endog, sm.add_constant(data.exog)).fit()
    np.testing.assert_allclose(
        finish(LinearRegression().fit(table)).coefficients, theirs.params, 1e-7
    )


def test_a_determined_input_is_left_out_and_named():
    table = matrix_table(np.column_stack([X, X[:, 0] - 3 * X[:, 1]]), Y)
    model = finish(LinearRegression().fit(table))
    assert "determine them: x4" in said(model.notices)
    np.testing.assert_allclose(
        model.predict(table)[:, 0], sm.OLS(Y, sm.add_constant(X)).fit().predict()
    )


@pytest.mark.parametrize(("shape", "ridge"), [((40, 5), 3.0), ((10, 30), 3.0), ((10, 30), 0.0)])
def test_ridge_and_wide_tables_agree_with_scikit_learn(shape, ridge):
    x, y = scale(np.random.default_rng(1).normal(size=shape)), Y[: shape[0]]
    theirs = (Ridge(ridge) if ridge else TheirRegression()).fit(x, y)
    model = finish(LinearRegression(ridge=ridge).fit(matrix_table(x, y)))
    np.testing.assert_allclose(model.coefficients[1:], theirs.coef_, 1e-5, 1e-7)


def test_each_input_that_joins_leaves_the_errors_of_its_own_regression():
    _, *joins, _ = replay(LinearRegression().fit(matrix_table(X, Y)))
    expected = [sm.OLS(Y, sm.add_constant(X[:, :count])).fit().ssr for count in (1, 2, 3)]
    assert [step.explain()[1].parts[-1] for step in joins] == pytest.approx(expected)


@weka_cases("logistic")
def test_logistic_is_within_three_rows_of_weka(case):
    for facts, expected in weka_tests(Logistic(), case):
        assert abs(facts["correct"] - expected["correct"]) <= 3


def test_logistic_agrees_with_statsmodels():
    codes = (np.median(Y) < Y + np.random.default_rng(2).normal(0, 2, 80)).astype(int)
    facts = finish(Logistic().fit(matrix_table(X, codes))).facts()
    theirs = sm.Logit(codes == 0, sm.add_constant(X)).fit(disp=False)
    np.testing.assert_allclose(facts["coefficients"][0], theirs.params, 1e-5)
    np.testing.assert_allclose(facts["standard_errors"], theirs.bse, 1e-5)


def test_several_classes_agree_with_statsmodels():
    table = blobs(150, gap=0.5)
    theirs = sm.MNLogit(table.y.codes, sm.add_constant(table.matrix(table.names[:-1])))
    expected = theirs.fit(disp=False).predict()
    np.testing.assert_allclose(finish(Logistic().fit(table)).predict(table), expected, atol=1e-6)


def test_a_model_too_large_for_newton_agrees_with_scikit_learn():
    table = blobs(60, classes=2, columns=320, gap=0.1)
    x = scale(table.matrix(table.names[:-1]))
    theirs = LogisticRegression(C=0.25, tol=1e-10).fit(x, table.y.codes).predict_proba(x)
    np.testing.assert_allclose(
        finish(Logistic(ridge=2).fit(table)).predict(table), theirs, atol=1e-4
    )


def test_separable_classes_are_named_and_the_loss_only_falls():
    table = matrix_table(np.arange(20.0)[:, None], np.arange(20) // 10)
    losses = [step.explain()[1].parts[-1] for step in replay(Logistic().fit(table))]
    assert (np.diff(losses) < 0).all()
    assert "separated almost perfectly" in said(finish(Logistic().fit(table)).notices)


M5_CASES = reference("weka-rules-ensembles.json")["cases"]


@pytest.mark.parametrize(
    "case", [c for c in M5_CASES if c["algorithm"] == "linear-regression"], ids=lambda c: c["data"]
)
def test_m5_selection_matches_weka(case):
    table = reference_table(case["data"])
    table = table.with_target(case.get("target", table.target))
    for learner in (
        LinearRegression(**case["options"]),
        read_line(f"LinearRegression {case['weka_options']}").algorithm,
    ):
        fitted, evaluation = assess(learner, table)
        facts = fitted.model.facts()
        ours = dict(zip(["(intercept)", *facts["terms"][1:]], facts["coefficients"], strict=True))
        assert ours == pytest.approx(
            case["coefficients"], 1e-6 if case["match"] == "exact" else 1e-4
        )
        assert {key: evaluation.facts()[key] for key in case["cv10"]} == pytest.approx(case["cv10"])


def test_m5_replays_each_removal_with_the_scores_of_real_regressions():
    x = np.column_stack([X, np.random.default_rng(3).normal(size=(80, 2))])
    table = matrix_table(x, Y)
    *_, last_trial, _ = replay(LinearRegression(selection="m5").fit(table))
    kept = [
        int(name[1]) - 1
        for name in finish(LinearRegression(selection="m5").fit(table)).design.names
    ]
    full, chosen = (sm.OLS(Y, sm.add_constant(part)).fit() for part in (x, x[:, kept]))
    score = full.df_resid * chosen.ssr / full.ssr + 2 * len(chosen.params)
    assert len(kept) < 5 and last_trial.explain()[2].parts[-1] == pytest.approx(score)
