import numpy as np
import pytest
from statsmodels.stats.outliers_influence import variance_inflation_factor

from algorithms.core.text import Problem
from algorithms.methods.reduce.vif.method import Vif
from algorithms.report.blocks import Grid, Offer
from algorithms.report.chart import Chart
from tests.algorithms.walking import blocks, fit, view, walk
from tests.learning import said
from tests.support import make_table, matrix_table, reference, sample_table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def collinear(noise):
    random = np.random.default_rng(0)
    x = random.normal(5, 2, (200, 4))
    return np.column_stack([x, x[:, 0] + 2 * x[:, 1] + noise * random.normal(size=200)])


def with_constant(x):
    return np.column_stack([np.ones(len(x)), x])


def test_it_matches_r():
    vif = fit(Vif(), sample_table("personality")).vif
    assert vif == pytest.approx(reference("factors.json")["vif"], abs=1e-5)


@pytest.mark.parametrize("noise", [0.5, 1e-3])
def test_it_agrees_with_statsmodels(noise):
    x = collinear(noise)
    expected = [variance_inflation_factor(with_constant(x), n) for n in range(1, 6)]
    model = walk(Vif(), matrix_table(x))
    assert model.vif == pytest.approx(expected, rel=1e-5)
    assert model.facts()["above_threshold"] == ["x1", "x2", "x5"]


@pytest.mark.parametrize("centred", [False, True])
def test_condition_indices_follow_belsleys_definition(centred):
    x = collinear(0.1)
    design = x - x.mean(axis=0) if centred else with_constant(x)
    _, sizes, vectors = np.linalg.svd(design / np.linalg.norm(design, axis=0), full_matrices=False)
    parts = (vectors / sizes[:, None]) ** 2
    model = walk(Vif(centred=centred), matrix_table(x))
    assert model.condition_indices == pytest.approx(sizes[0] / sizes)
    assert model.proportions == pytest.approx(parts / parts.sum(axis=0), abs=1e-9)


def test_exact_dependence_is_named_and_dropping_mends_it():
    x = collinear(0.0)
    table = matrix_table(x)
    model = walk(Vif(), table)
    assert "each other: x1, x2, x5" in said(model.notices)
    assert np.isinf(model.vif).tolist() == [True, True, False, False, True]
    assert model.proportions[-1].round(6).tolist() == [0, 1, 1, 0, 0, 1]
    main = view(model, table, "vif")
    assert blocks(blocks(main, Chart)[0].on_click(1, 0).explain, Grid)[0].rows == ["x2", "x1"]

    mended = fit(Vif(**blocks(main, Offer)[0].on_press().settings), table)
    assert mended.used(table) == ("x1", "x2", "x3", "x4")
    assert mended.vif[2:] == pytest.approx(model.vif[2:4])
    step = blocks(view(mended, table, "vif"), Offer)[-1].on_press().step
    assert fit(step, table).apply(table)["x5"].aside


def test_large_offsets_change_nothing():
    x = collinear(1.0).round()
    assert walk(Vif(), matrix_table(x + 1e12)).vif == pytest.approx(fit(Vif(), matrix_table(x)).vif)


def test_too_few_rows_or_columns_are_named():
    wide = matrix_table(np.random.default_rng(0).normal(size=(3, 6)))
    assert "3 rows are too few for 6 columns" in said(walk(Vif(), wide).notices)
    with pytest.raises(Problem, match="must vary"):
        fit(Vif(), make_table(a=[1, 2, 3], b=[4, 4, 4]))
    with pytest.raises(Problem, match="limit of 1000"):
        fit(Vif(), matrix_table(np.zeros((2, 1001))))
