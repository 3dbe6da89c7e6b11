import itertools

import numpy as np
import pytest
from sklearn.neural_network import MLPRegressor

from algorithms.compute.random_numbers import Shuffler
from algorithms.contract.steps import finish
from algorithms.core.text import Problem
from algorithms.methods.neural.method import NeuralNetwork
from algorithms.methods.neural.network import Network, random_layers
from algorithms.report.blocks import Grid
from algorithms.report.formula import Formula
from algorithms.weka.reading import read_line
from tests.learning import assess, blobs, blocks, replay, said
from tests.support import make_table, matrix_table, reference, reference_table, sample_table

CASES = reference("weka-patterns-functions.json")["cases"]


@pytest.mark.parametrize(
    "case",
    [case for case in CASES if case.get("algorithm") == "neural-net"],
    ids=lambda case: f"{case['data']}{case['options']}",
)
def test_it_matches_weka(case):
    table = reference_table(case["data"])
    fitted, evaluation = assess(NeuralNetwork(**case["options"]), table)
    for key, value in case["cv10"].items():
        np.testing.assert_allclose(evaluation.facts()[key], value, 0, 1e-6, err_msg=key)
    by_line = read_line(f"MultilayerPerceptron {case['weka_options']}").algorithm
    for facts in (fitted.model.facts(), finish(by_line.fit(table)).facts()):
        for key in {"hidden_units", "hidden_weights", "output_weights"} & set(case):
            np.testing.assert_allclose(facts[key], case[key], 0, 1e-7, err_msg=key)


def test_several_layers_learn_as_in_scikit_learn():
    random = np.random.default_rng(0)
    x, y = random.uniform(-1, 1, (30, 5)), random.uniform(-1, 1, 30)
    layers = [20 * layer for layer in random_layers([5, 4, 3, 1], Shuffler(0))]
    theirs = MLPRegressor(
        hidden_layer_sizes=(4, 3),
        activation="logistic",
        solver="sgd",
        alpha=0,
        batch_size=1,
        shuffle=False,
        learning_rate_init=0.3,
        momentum=0.2,
        nesterovs_momentum=False,
    ).partial_fit(x[:1], y[:1])
    del theirs._optimizer
    for layer, slopes, biases in zip(layers, theirs.coefs_, theirs.intercepts_, strict=True):
        slopes[:], biases[:] = layer[:, 1:].T, layer[:, 0]
    network = Network.of(layers, bare=True)
    network.learn((x, y, np.ones(30)), 0.3, 0.2)
    np.testing.assert_allclose(network.outputs(x)[:, 0], theirs.partial_fit(x, y).predict(x))


def test_xor_needs_a_hidden_layer():
    def accuracy(table, **settings):
        predicted = finish(NeuralNetwork(**settings).fit(table)).predict(table)
        return (predicted.argmax(axis=1) == table.y.codes).mean()

    assert accuracy(sample_table("xor")) > 0.99 and accuracy(sample_table("xor"), hidden=0) < 0.8
    truth = make_table("y", a=[0, 0, 1, 1], b=[0, 1, 0, 1], y=list("abba"))
    assert accuracy(truth, hidden=4, epochs=5000) == 1


def test_the_rows_of_an_epoch_end_where_the_epoch_does():
    table, learner = blobs(6), NeuralNetwork(hidden="3,2", epochs=2)
    _, _, second = replay(learner.fit(table))
    *_, forward, backward, update = parts = replay(second.inside())
    assert len(parts) == 18
    before = blocks(forward.explain(), Grid)[0].cells
    after = before + blocks(update.explain(), Grid)[0].cells
    np.testing.assert_allclose(after, finish(learner.fit(table)).layers[0])
    assert backward.ask()[0].answer.value == blocks(backward.explain(), Formula)[0].parts[-1]


def test_a_heavier_row_is_learned_first():
    table = make_table("y", np.array([9.0, 1.0]), x=[1, 1], y=["a", "b"])
    assert finish(NeuralNetwork().fit(table)).predict(table)[0, 0] == pytest.approx(0.9, abs=0.03)


def test_exploding_errors_halve_the_rate():
    x = np.random.default_rng(0).normal(size=(50, 30))
    model = finish(NeuralNetwork(hidden=0, rate=8, epochs=20).fit(matrix_table(x, x[:, 0])))
    assert "began again" in said(model.notices) and np.isfinite(model.layers[0]).all()


def test_stop_keeps_the_epochs_so_far():
    steps = (step for step in NeuralNetwork().fit(blobs()) if step.so_far)
    (third,) = itertools.islice(steps, 2, 3)
    assert (
        third.so_far().layers[0] == finish(NeuralNetwork(epochs=3).fit(blobs())).layers[0]
    ).all()


def test_a_large_table_gets_fewer_epochs_and_too_much_work_is_refused(monkeypatch):
    with pytest.raises(Problem, match="fewer hidden units"):
        next(NeuralNetwork(hidden="2000,2000").fit(blobs()))
    monkeypatch.setattr("algorithms.methods.neural.method._USUAL_WORK", 300_000)
    model = finish(NeuralNetwork().fit(blobs()))
    assert 10 <= len(model.history) < 500 and "falling rate" in said(model.notices)


@pytest.mark.parametrize("typed", ["-1", "3,0", "many", "2.5"])
def test_sizes_that_mean_nothing_are_refused(typed):
    with pytest.raises(Problem, match="hidden"):
        NeuralNetwork().changed(hidden=typed)
