import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC, SVR

from algorithms.contract.steps import finish
from algorithms.core.table import Table
from algorithms.core.text import Problem
from algorithms.methods.svm.method import SupportVectorMachine
from algorithms.plots.contours import contour
from algorithms.report.blocks import Offer
from algorithms.report.chart import Chart, Line, Points
from algorithms.report.formula import Formula
from algorithms.weka.reading import read_line
from algorithms.weka.writing import write_line
from tests.learning import assess, blobs, blocks, replay, said
from tests.support import make_table, matrix_table, reference, reference_table, sample_table

CASES = reference("weka-patterns-functions.json")["cases"]
KERNELS = {
    "linear": {"kernel": "linear"},
    "polynomial": {"kernel": "poly", "degree": 2, "gamma": 1.0},
    "rbf": {"kernel": "rbf", "gamma": 2.0},
}


@pytest.mark.parametrize(
    "case",
    [case for case in CASES if case.get("algorithm") == "svm"],
    ids=lambda case: f"{case['data']}{case['options']}",
)
def test_it_matches_weka(case):
    table, allowed = reference_table(case["data"]), case["tolerance"]
    learner = SupportVectorMachine(**case["options"])
    line = read_line(f"{'SMO' if table.y.labelled else 'SMOreg'} {case['weka_options']}")
    assert line.algorithm.changed(probabilities="sigmoid") == learner
    fitted, evaluation = assess(learner, table)
    ours, facts = evaluation.facts(), fitted.model.facts()
    if table.y.labelled:
        right = (fitted.model.predict(table).argmax(axis=1) == table.y.codes).sum()
        assert abs(right - case["training_correct"]) <= allowed["correct"]
        assert abs(ours["correct"] - case["cv10"]["correct"]) <= allowed["correct"]
    else:
        assert abs(ours["correlation"] - case["cv10"]["correlation"]) <= allowed["correlation"]
        for key in ("mae", "rmse"):
            assert ours[key] == pytest.approx(case["cv10"][key], allowed["relative_error"])
    if "weights" in case:
        assert abs(facts["bias"] - case["bias"]) <= allowed["weights"]
        for name in {*case["weights"], *facts["weights"]}:
            gap = facts["weights"].get(name, 0) - case["weights"].get(name, 0)
            assert abs(gap) <= allowed["weights"]


def test_the_explorers_lines_are_read_and_written():
    parts = "weka.classifiers.functions.supportVector."
    kernel = f'-K "{parts}PolyKernel -E 1.0 -C 250007"'
    smo = read_line(
        f"weka.classifiers.functions.SMO -C 1.0 -L 0.001 -P 1.0E-12 -N 0 -V -1 -W 1 {kernel} "
        '-calibrator "weka.classifiers.functions.Logistic -R 1.0E-8 -M -1 -num-decimal-places 4"'
    ).algorithm
    solver = f'-I "{parts}RegSMOImproved -T 0.001 -V -P 1.0E-12 -L 0.001 -W 1"'
    assert read_line(f"SMOreg -C 1.0 -N 0 {solver} {kernel}").algorithm == SupportVectorMachine()
    assert assess(smo, sample_table("iris"))[1].facts()["mae"] == pytest.approx(0.2311, abs=1e-4)
    for changes in ({}, {"kernel": "polynomial", "degree": 3}, {"kernel": "rbf", "gamma": 0.5}):
        assert read_line(write_line(smo.changed(**changes)).text).algorithm == smo.changed(
            **changes
        )


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("rows", [90, 1400])
def test_weighted_classes_agree_with_scikit_learn(kernel, rows):
    weights = 0.5 + np.arange(rows) % 3
    table = Table.of(blobs(rows, 2, gap=0.7).columns, "y", weights)
    x = minmax_scale(table.matrix(table.names[:-1]))
    theirs = SVC(C=2, tol=1e-5, **KERNELS[kernel]).fit(x, table.y.codes, weights)
    model = finish(SupportVectorMachine(c=2, kernel=kernel, gamma=2.0).fit(table))
    np.testing.assert_allclose(model.values(table)[0], theirs.decision_function(x), atol=0.01)


@pytest.mark.parametrize("kernel", KERNELS)
def test_numbers_agree_with_scikit_learn(kernel):
    x = minmax_scale(np.random.default_rng(0).normal(size=(700, 3)))
    y = minmax_scale(np.sin(4 * x[:, 0]) + x[:, 1] * x[:, 2])
    theirs = SVR(epsilon=0.05, tol=1e-5, **KERNELS[kernel]).fit(x, y)
    table = matrix_table(x, 10 + 5 * y)
    model = finish(SupportVectorMachine(kernel=kernel, gamma=2.0, epsilon=0.05).fit(table))
    np.testing.assert_allclose(model.predict(table)[:, 0], 10 + 5 * theirs.predict(x), atol=0.02)


@settings(max_examples=15)
@given(st.integers(0, 1000), st.integers(2, 6), st.sampled_from(list(KERNELS)))
def test_probabilities_never_overrule_the_vote(seed, classes, kernel):
    table = blobs(60, classes, gap=0.4, seed=seed)
    smooth, shares = (
        finish(SupportVectorMachine(kernel=kernel, probabilities=how).fit(table)).predict(table)
        for how in ("sigmoid", "votes")
    )
    assert (smooth.argmax(axis=1) == shares.argmax(axis=1)).all()


def test_probabilities_rank_rows_and_are_about_right():
    table = sample_table("diabetes")
    chances = assess(SupportVectorMachine(), table)[1].predictions[:, 1]
    assert roc_auc_score(table.y.codes, chances) > 0.81
    assert chances.mean() == pytest.approx(table.y.codes.mean(), abs=0.03)


def test_the_textbook_margin_is_found_and_drawn_in_the_columns_units():
    table = make_table("y", a=[0, 10, 0, 10, 0], b=[0, 0, 8, 8, 10], y=["no", "no", *["yes"] * 3])
    learner = SupportVectorMachine(c=1000)
    first, *_, last = replay(learner.fit(table))
    assert blocks(last.explain(), Formula)[0].parts[-1] == pytest.approx(0.8, 1e-3)
    assert len(blocks(first.explain(), Formula)) == 3
    (chart,) = finish(learner.fit(table)).describe(table)
    margin, boundary = (layer for layer in chart.layers if isinstance(layer, Line))
    assert set(margin.y[np.isfinite(margin.y)].round(1) + 0) == {0, 8}
    assert set(boundary.y[np.isfinite(boundary.y)].round(1)) == {4}


def test_a_larger_c_leaves_fewer_support_vectors_in_the_margin_view():
    table = sample_table("iris")
    view = finish(SupportVectorMachine().fit(table)).views(table)[1]
    reports = [finish(view.building({"number": 2, "power": power})) for power in (-1, 0, 3)]
    rings = [
        len(layer.x)
        for report in reports
        for layer in blocks(report, Chart)[0].layers
        if isinstance(layer, Points) and layer.style == "ring"
    ]
    assert rings[0] > rings[1] > rings[2] > 0
    assert blocks(reports[2], Offer)[0].on_press().settings == {"c": 1000, "kernel": "linear"}


def test_watching_a_pair_ends_where_the_pair_did():
    table = blobs(1200, gap=0.5)
    learner = SupportVectorMachine(kernel="rbf")
    step = next(step for step in learner.fit(table) if step.explain)
    assert finish(step.inside()).bias == finish(learner.fit(table)).biases[0]


def test_a_large_table_is_sampled_with_every_class_and_says_so():
    table = matrix_table(np.arange(1000.0)[:, None], np.arange(1000) // 333)
    model = finish(SupportVectorMachine(max_rows=50).fit(table))
    assert len(model.classes) == 4 and "sample of 49 of the 1000" in said(model.notices)
    with pytest.raises(Problem, match="limit of 100"):
        SupportVectorMachine().check(matrix_table(np.arange(200.0)[:, None], np.arange(200)))


def test_a_contour_follows_a_circle_in_one_stroke():
    ticks = np.linspace(-2, 2, 60)
    x, y = contour(ticks, ticks, np.hypot(*np.meshgrid(ticks, ticks)), 1.0)
    np.testing.assert_allclose(np.hypot(x, y)[:-1], 1, 1e-3)
    assert np.hypot(np.diff(x), np.diff(y))[:-1].sum() == pytest.approx(2 * np.pi, 1e-3)


@pytest.mark.parametrize(("kernel", "columns"), [("linear", 150), ("rbf", 10)])
def test_a_machine_that_fits_every_row_is_not_too_sure_of_new_ones(kernel, columns):
    random, excess = np.random.default_rng(1), []
    for _ in range(6):
        x = random.normal(size=(1200, columns))
        table = matrix_table(x, (x[:, 0] + random.normal(size=len(x)) > 0).astype(int))
        model = finish(SupportVectorMachine(kernel=kernel, c=1000.0).fit(table.take(slice(200))))
        chances = model.predict(new := table.take(slice(200, None)))
        excess.append(chances.max(axis=1).mean() - (chances.argmax(axis=1) == new.y.codes).mean())
    assert abs(np.mean(excess)) < 0.05
