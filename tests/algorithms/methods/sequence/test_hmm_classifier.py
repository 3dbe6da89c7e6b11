import numpy as np
import pytest
from scipy.special import softmax

from algorithms.contract.steps import finish
from algorithms.core.text import Problem, Text
from algorithms.evaluation.protocols import Protocol, make_folds
from algorithms.methods.sequence.classifier.method import HmmClassifier
from tests.algorithms.methods.sequence.peers import hmmlearn
from tests.algorithms.walking import blocks, fit, walk
from tests.learning import assess, said
from tests.support import make_table, sample_table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def words(*labelled):
    """A table from (id, letters, class) triples."""
    rows = [(name, letter, label) for name, word, label in labelled for letter in word]
    names, letters, labels = zip(*rows, strict=True)
    return make_table("label", seq=names, letter=letters, label=labels)


def test_it_reads_the_order_and_no_fold_cuts_a_sequence():
    table, method = sample_table("sequences"), HmmClassifier(restarts=2)
    assert assess(method, table, "cv:3")[1].facts()["correct"] > 0.9 * table.rows
    for fold in finish(make_folds(table, Protocol(), 1, method.fold_groups(table))):
        ids = table["sequence"].values
        assert not set(ids[fold.train()]) & set(ids[fold.test()])


def test_probabilities_are_bayes_rule_over_hmmlearns_likelihoods():
    table = sample_table("sequences")
    model = walk(HmmClassifier(restarts=2), table)
    first = table.take(slice(3))
    scores = []
    for tables in model.models:
        peer = hmmlearn().GaussianHMM(3)
        peer.startprob_, peer.transmat_ = tables.start, tables.transitions
        peer.means_, peer.covars_ = tables.means, tables.deviations**2
        scores.append(peer.score(first.matrix(["height"])))
    expected = softmax(np.array(scores) + np.log(model.priors))
    assert model.predict(first) == pytest.approx(np.tile(expected, (3, 1)))


def test_a_new_file_has_new_ids_new_symbols_and_a_sequence_of_one_row():
    train = words(
        ("a", "xxxyyy", "up"), ("b", "xxyy", "up"), ("c", "yyyxxx", "down"), ("d", "yyxx", "down")
    )
    test = words(("p", "yyzxx", "down"), ("q", "xxxy", "up"), ("r", "y", "down"))
    _, evaluation = assess(HmmClassifier(states=2), train, test)
    assert evaluation.facts()["correct"] == test.rows
    assert "not seen in training count as missing: z" in said(evaluation.notices)


def test_a_symbol_that_one_class_never_showed_does_not_rule_it_out():
    table = words(("a", "xxxxxxxx", "one"), ("b", "yyyyyyyz", "two"), ("c", "xxxxxxxz", "one"))
    model = fit(HmmClassifier(states=1), table.take(slice(16)))
    assert model.predict(table)[-1].argmax() == 0


def test_a_label_on_one_row_serves_its_sequence_and_mixed_labels_are_named():
    table = make_table(
        "label",
        seq=[1, 1, 1, 2, 2, 2, 3, 3],
        x=[1, 2, 1, 8, 9, 7, 5, 4],
        label=["low", None, None, "high", "low", "high", None, None],
    )
    model = walk(HmmClassifier(states=1), table)
    assert [float(m.means[0, 0]) for m in model.models] == pytest.approx([4 / 3, 8])
    assert "changes within 1 sequence" in said(model.notices)
    sentence = blocks(model.explain_row(table.take(slice(4, 5)), table), Text)[0]
    assert "3 steps that begins at row 4" in str(sentence)


def test_it_asks_for_a_sequence_column_where_none_can_be_guessed():
    with pytest.raises(Problem, match="Choose the sequence column"):
        fit(HmmClassifier(), sample_table("iris"))
