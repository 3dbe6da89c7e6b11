import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Perceptron as TheirPerceptron

from algorithms.catalog import method
from algorithms.contract.steps import finish
from algorithms.core.text import Problem
from algorithms.evaluation.continuing import continued
from algorithms.methods.linear.logistic.method import Logistic
from algorithms.methods.linear.neurons.method import AdalineBatch, AdalineStochastic, Perceptron
from algorithms.report.blocks import Grid
from algorithms.report.chart import Chart
from tests.learning import assess, blobs, blocks, replay, said
from tests.support import make_table, matrix_table, reference, reference_table

NEURONS = [Perceptron, AdalineBatch, AdalineStochastic]
TEXTBOOK = reference("textbook.json")["neurons"]


@pytest.mark.parametrize("case", TEXTBOOK["cases"], ids=lambda case: case["algorithm"])
def test_curves_and_weights_are_the_textbooks(case):
    learner = method(case["algorithm"])(**case["settings"])
    facts = finish(learner.fit(reference_table(TEXTBOOK["data"]))).facts()
    np.testing.assert_allclose(facts["history"], case["history"], 1e-7)
    np.testing.assert_allclose(facts["weights"], case["weights"], 1e-7, 1e-9)
    assert facts["diverged"] == (case["history"][-1] > case["history"][0])


def test_one_against_the_rest_agrees_with_scikit_learn():
    table = blobs(gap=1, columns=6)
    x = table.matrix(table.names[:-1])
    ours = finish(Perceptron(rate=0.1, epochs=4, standardize=False).fit(table))
    start = np.random.RandomState(1).normal(0, 0.01, (3, 7))
    theirs = TheirPerceptron(eta0=0.2, max_iter=4, tol=None, shuffle=False)
    theirs.fit(x, table.y.codes, start[:, 1:].copy(), start[:, 0].copy())
    np.testing.assert_allclose(ours.weights[:, 1:], theirs.coef_)
    assert (ours.predict(table).argmax(axis=1) == theirs.predict(x)).all()


@given(
    st.sampled_from(NEURONS[1:]),
    st.integers(2, 40),
    st.integers(1, 60),
    st.integers(-8, 8),
    st.booleans(),
)
def test_the_automatic_rate_converges_on_any_table(neuron, rows, columns, power, standardize):
    random = np.random.default_rng(rows)
    x = (random.standard_cauchy((rows, 1)) + random.normal(size=(rows, columns))) * 10.0**power
    model = finish(neuron(standardize=standardize).fit(matrix_table(x, np.arange(rows) % 2)))
    assert not model.diverged and np.isfinite(model.weights).all()
    if neuron is AdalineBatch:
        assert (np.diff(model.history) <= 1e-9 * model.history[0]).all()


@pytest.mark.parametrize("neuron", NEURONS[1:])
@pytest.mark.parametrize("rate", [2.0, 1e6])
def test_a_high_rate_is_explained_and_never_gives_nan(neuron, rate):
    table = blobs()
    model = finish(neuron(rate=rate, epochs=300).fit(table))
    assert "diverged" in said(model.notices)
    assert all(np.isfinite(a).all() for a in (model.weights, model.history, model.predict(table)))
    assert blocks(finish(model.views(table)[1].building()), Chart)[0].y.log


@pytest.mark.parametrize("neuron", NEURONS)
def test_labels_and_gaps_are_learned_from(neuron):
    table = make_table(
        "y",
        colour=["red", "red", None, "blue", "blue", "red"],
        size=[1, None, 2, 8, 9, 1],
        y=list("aaabba"),
    )
    assert assess(neuron(), table, "training")[1].scores.accuracy == 1


def test_a_net_input_of_zero_means_the_second_class():
    table = make_table("y", x=[-1, 1], y=["a", "b"])
    model = finish(Perceptron().fit(table)).changed(weights=np.array([[0.0, 1.0]]))
    assert model.predict(make_table(x=[0, -1e-300])).argmax(axis=1).tolist() == [1, 0]


@pytest.mark.parametrize("neuron", NEURONS)
def test_the_parts_of_an_epoch_end_where_the_epoch_does(neuron):
    table = blobs(12, classes=2, columns=2, gap=0.5)
    _, *epochs = replay(neuron(epochs=2).fit(table))

    def weights_after(step):
        return blocks(step.explain(), Grid)[-1].cells[-1]

    assert (weights_after(replay(epochs[0].inside())[-1]) == weights_after(epochs[0])).all()
    assert weights_after(epochs[-1]) == pytest.approx(
        finish(neuron(epochs=2).fit(table)).weights[0]
    )


def test_continuing_equals_one_longer_pass():
    table = blobs(40)
    learner = AdalineStochastic(rate=0.01, epochs=1, shuffle=False, standardize=False)
    fitted, _ = assess(learner, table.take(slice(25)), "training")
    resumed = finish(continued(fitted, [table.take(slice(25, None))])).model
    assert (resumed.weights == finish(learner.fit(table)).weights).all()


def test_continuing_learns_a_class_that_training_had_not_met():
    table = blobs(gap=4)
    fitted, _ = assess(AdalineStochastic(), table.take(table.y.codes < 2), "training")
    resumed = finish(continued(fitted, [table])).model
    assert (resumed.predict(table).argmax(axis=1) == table.y.codes).mean() > 0.95


def test_other_learners_refuse_to_continue():
    with pytest.raises(Problem, match="cannot continue"):
        finish(continued(assess(Logistic(), blobs(), "training")[0], [blobs()]))
