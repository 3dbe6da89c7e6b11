"""CFS, the wrapper and ReliefF, against WEKA. Larger tables run only with NAMU_ALL_CASES."""

import os

import numpy as np
import pytest

from algorithms import catalog
from algorithms.contract.steps import finish
from algorithms.core.table import Units
from algorithms.filters.selection.ranking import rank
from algorithms.filters.selection.select_best import SelectBest
from algorithms.filters.selection.select_subset import SelectSubset
from algorithms.filters.selection.wrapper import Trials
from algorithms.filters.text.words import Words
from algorithms.pipeline.chain import Pipeline
from algorithms.weka.reading import read_line
from algorithms.weka.writing import write_line
from tests.learning import assess, replay
from tests.support import matrix_table, reference, reference_table, sample_table
from workbench.session.settings import parse_filter

EVERYTHING = "NAMU_ALL_CASES" in os.environ


def cases(wanted, most_rows=10**6):
    chosen = [
        case
        for case in reference("weka-patterns-functions.json")["cases"]
        if wanted == (case.get("filter"), case.get("algorithm"))
        and (EVERYTHING or case.get("rows", 0) <= most_rows)
    ]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case["data"])


def assert_selects(case):
    table = reference_table(case["data"])
    found = finish(parse_filter(case["filter"]).fit(table))
    assert found.apply(table).names == (*case["selected"], table.target)
    assert found.facts()["searched"] == case.get("searched", case["selected"])
    assert found.facts()["merit"] == pytest.approx(case["merit"], abs=1e-7)


@cases(("select-subset method=cfs", None))
def test_cfs_selects_as_weka_does(case):
    assert_selects(case)


@cases(("select-subset method=wrapper base=c45", None), most_rows=24)
def test_the_wrapper_selects_as_weka_does(case):
    assert_selects(case)


@cases(("select-subset method=cfs", "c45"), most_rows=450)
def test_a_tree_behind_cfs_scores_as_in_weka(case):
    line = read_line(f"AttributeSelectedClassifier {case['weka_options']}")
    assert line.steps == (SelectSubset(),)
    found = assess(line.algorithm, reference_table(case["data"]), steps=line.steps)[1].facts()
    for key, value in case["cv10"].items():
        np.testing.assert_allclose(found[key], value, 0, 1e-6, err_msg=key)


@cases((None, "relieff"))
def test_relieff_scores_as_weka_does(case):
    ranking = finish(rank(reference_table(case["data"]), "relieff"))
    found = dict(zip(ranking.names, ranking.scores, strict=True))
    assert found == pytest.approx(case["scores"], abs=1e-7)


def test_relieff_finds_columns_that_tell_only_together():
    x = np.random.default_rng(0).uniform(-1, 1, (300, 6))
    table = matrix_table(x, (x[:, 2] * x[:, 4] > 0).astype(int))
    assert set(finish(SelectBest(method="relieff", count=2).fit(table)).facts()["kept"]) == {
        "x3",
        "x5",
    }
    assert replay(SelectBest(method="relieff").fit(table))


def test_a_wrapper_around_a_regression_finds_its_inputs():
    random = np.random.default_rng(1)
    x = random.normal(size=(40, 3))
    table = matrix_table(x, x[:, 0] - 2 * x[:, 2])
    step = SelectSubset(method="wrapper", base="linear-regression", patience=1)
    assert finish(step.fit(table)).facts()["selected"] == ["x1", "x3"]
    assert len(replay(step.fit(table))) > 2


@pytest.mark.parametrize("in_order", [False, True])
def test_the_wrappers_folds_keep_units_whole(in_order):
    table = matrix_table(np.arange(60.0)[:, None], np.arange(60) // 3 % 2)
    units = Units(of_id=np.arange(-1, 60) // 3, in_order=in_order)
    table = finish(Pipeline(target="y", units=units).fit(table))[1]
    trials = finish(Trials.of(catalog.method("c45")(), table, 5, 1))
    for fold in (fold for folds in trials.repeats for fold in folds):
        assert not set(fold.train() // 3) & set(fold.test() // 3)
        assert not in_order or fold.train().max() < fold.test().min()


@pytest.mark.parametrize("measure", ["info-gain", "correlation", "relieff"])
def test_sparse_columns_rank_as_dense_ones(measure):
    table = sample_table("reviews")
    sparse = finish(Words(value="count").fit(table)).apply(table)
    dense = sparse.put(*(column.changed(values=column.values) for column in sparse.inputs))
    ours, theirs = (finish(rank(each, measure)) for each in (sparse, dense))
    np.testing.assert_allclose(ours.scores, theirs.scores, atol=1e-10)


@pytest.mark.parametrize(
    ("line", "step"),
    [
        ("", SelectSubset()),
        ('-E "CfsSubsetEval -P 1 -E 1" -S "BestFirst -D 1 -N 7"', SelectSubset(patience=7)),
        (
            '-E "WrapperSubsetEval -B J48 -F 5 -T 0.01 -R 1 -E DEFAULT -- -M 4"',
            SelectSubset(method="wrapper", own_seed=1).changed(**{"base.min_leaf": 4}),
        ),
        (
            '-E "ReliefFAttributeEval -M -1 -D 1 -K 5" -S "Ranker -N 3"',
            SelectBest(method="relieff", neighbours=5, count=3),
        ),
    ],
)
def test_weka_lines_are_read_and_written(line, step):
    assert read_line(f"AttributeSelection {line}").algorithm == step
    assert read_line(write_line(step).text).algorithm == step
