"""Words and multinomial Bayes beside scikit-learn's."""

import numpy as np

from algorithms.contract.steps import finish
from algorithms.core.table import Column, Table
from algorithms.filters.text import tokens
from algorithms.filters.text.words import Words
from algorithms.methods.bayes.multinomial.method import MultinomialBayes
from tests.benchmarks.workload import Workload

WORDS = 20_000


def make(rows):
    """Texts of 150 words, which four classes draw at different rates."""
    random, words = np.random.default_rng(0), np.array([f"w{n}" for n in range(WORDS)])
    rates = random.lognormal(0, 0.3, (4, WORDS)) / (np.arange(WORDS) + 30)
    drawn = [random.choice(WORDS, (rows // 4, 150), p=own / own.sum()) for own in rates]
    texts = tuple(" ".join(words[row]) for row in np.vstack(drawn))
    return texts, np.repeat(np.arange(4), rows // 4)


def ours(data):
    texts, y = data
    tokens._already_cut.cache_clear()
    text = Column("text", np.arange(len(texts)), "text", texts)
    table = Table.of([text, Column("y", y, "nominal", tuple("abcd"))], "y")
    table = finish(Words(count=WORDS, value="count").fit(table)).apply(table)
    return finish(MultinomialBayes().fit(table)).predict(table)


def peer(data):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB

    x = CountVectorizer().fit_transform(data[0])
    return MultinomialNB().fit(x, data[1]).predict_proba(x)


def agree(data, our_chances, their_chances):
    np.testing.assert_allclose(our_chances, their_chances, atol=1e-8)
    return "the same probabilities"


WORKLOADS = [
    Workload("words and multinomial-bayes", "scikit-learn", 2.0, 20_000, make, ours, peer, agree)
]
