import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algorithms.compute.random_numbers import Shuffler
from algorithms.contract.steps import finish
from algorithms.core.text import Problem
from algorithms.evaluation.protocols import Protocol, make_folds
from tests.support import make_table, reference, reference_table

RECORDED = reference("folds.json")["data"]


@pytest.mark.parametrize("name", RECORDED)
def test_folds_and_split_are_wekas(name):
    table = reference_table(name)
    ours = finish(make_folds(table, Protocol(), 1))
    ours += finish(make_folds(table, Protocol(method="split"), 1))
    theirs = [*RECORDED[name]["folds"], RECORDED[name]["split66"]]
    for fold, expected in zip(ours, theirs, strict=True):
        for part, rows in expected.items():
            assert getattr(fold, part)().tolist() == rows


@given(st.lists(st.sampled_from(["a", "b", "c", "d", None]), min_size=2, max_size=40))
def test_grouping_equals_the_scan_that_it_replaces(classes):
    classes = ["a", *classes]
    order, done = Shuffler(7).shuffled(np.arange(len(classes))).tolist(), 1
    while done < len(order):
        wanted = classes[order[done - 1]]
        for place in range(done, len(order)):
            if classes[order[place]] == wanted:
                order[done], order[place] = order[place], order[done]
                done += 1
        done += 1
    folds = finish(make_folds(make_table("y", y=classes), Protocol(folds=3), 7))
    assert [fold.test().tolist() for fold in folds] == [order[start::3] for start in range(3)]


def test_a_group_stays_in_one_fold_and_in_order():
    groups = np.repeat([7, 3, 9, 1, 5, 2], 4)
    table = make_table("y", y=list("aaaabbbb" * 3))
    for fold in finish(make_folds(table, Protocol(folds=3), 1, groups)):
        train, test = fold.train(), fold.test()
        assert not set(groups[train]) & set(groups[test])
        assert (len(train), len(test)) == (16, 8)
        assert (np.diff(train) > 0).all() and (np.diff(test) > 0).all()


@pytest.mark.parametrize("text", ["training", "cv:10", "cv:5x3", "loo", "split:66", "split:70.5x2"])
def test_an_argument_survives_parsing(text):
    assert Protocol.parse(text).argument() == text


@pytest.mark.parametrize("text", ["cv_rows.csv", "training.arff", "C:\\split.csv", "sample:iris"])
def test_anything_else_names_a_file(text):
    assert Protocol.parse(text).method == "file"


@pytest.mark.parametrize("text", ["cv:1", "cv:", "cv:ten", "cv:10x0", "split:100", "split:nan"])
def test_a_bad_number_is_refused(text):
    with pytest.raises(Problem):
        Protocol.parse(text)
