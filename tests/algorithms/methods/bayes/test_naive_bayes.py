import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB, GaussianNB

from algorithms.contract.steps import finish
from algorithms.methods.bayes.method import NaiveBayes
from tests.learning import assert_matches_weka, blobs, replay, weka_cases
from tests.support import matrix_table, sample_table


@weka_cases("naive-bayes")
def test_figures_are_wekas(case):
    assert_matches_weka(NaiveBayes(), case)


def test_labels_agree_with_scikit_learn():
    table = sample_table("weather.nominal").with_target("play")
    x = table.matrix(table.names[:-1])
    theirs = CategoricalNB(class_prior=[10 / 16, 6 / 16]).fit(x, table.y.codes)
    assert finish(NaiveBayes().fit(table)).predict(table) == pytest.approx(theirs.predict_proba(x))


@pytest.mark.parametrize("unit", [1.0, 1e-200, 1e200])
def test_numbers_of_any_size_come_close_to_scikit_learn(unit):
    table = blobs(3000, gap=0.5)
    x, y = table.matrix(table.names[:-1]), table.y.codes
    scaled = matrix_table(x * unit, y)
    ours = finish(NaiveBayes().fit(scaled)).predict(scaled)
    np.testing.assert_allclose(ours, GaussianNB().fit(x, y).predict_proba(x), atol=0.005)


def test_thousands_of_factors_do_not_underflow():
    table = blobs(20, classes=2, columns=2000, gap=0.3)
    probabilities = finish(NaiveBayes().fit(table)).predict(table)
    assert (probabilities.argmax(axis=1) == table.y.codes).all()


def test_the_worked_example_ends_on_the_prediction():
    table = sample_table("weather.numeric").with_target("play")
    example = replay(NaiveBayes().fit(table))[-1]
    last_factor = replay(example.inside())[-1].explain()[1]
    expected = finish(NaiveBayes().fit(table)).predict(table)[0].max()
    assert last_factor.parts[-1] == pytest.approx(expected)
