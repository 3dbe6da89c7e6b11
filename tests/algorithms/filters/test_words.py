"""The words filter and multinomial Bayes, against WEKA and scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from algorithms import catalog
from algorithms.contract.steps import finish
from algorithms.core.text import Problem
from algorithms.filters.text.words import Words
from algorithms.methods.bayes.multinomial.method import MultinomialBayes
from algorithms.report.blocks import Grid
from algorithms.weka.reading import read_line
from tests.learning import assess, blocks, replay, said
from tests.support import make_table, matrix_table, reference, reference_table, sample_table
from workbench.session.settings import parse_filter

CASES = [
    case
    for case in reference("weka-patterns-functions.json")["cases"]
    if case.get("filter", "").startswith("words")
]


def texts(target=None, **columns):
    table = make_table(target, **columns)
    return table.put(*(c.changed(kind="text") for c in table.columns if c.name.startswith("text")))


def applied(step, table):
    return finish(step.fit(table)).apply(table)


@pytest.mark.parametrize("case", CASES, ids=lambda c: f"{c['algorithm']} {c['filter']}")
def test_it_gives_wekas_figures(case):
    table, line = (
        reference_table(case["data"]),
        read_line(f"FilteredClassifier {case['weka_options']}"),
    )
    learner = catalog.method(case["algorithm"])()
    assert (line.algorithm, line.steps) == (learner, (parse_filter(case["filter"]),))
    expected = dict(case["test"])
    fitted, tested = assess(learner, table, reference_table(expected.pop("data")), line.steps)
    words = fitted.chain.links[0].transform.words
    assert len(words) == case["vocabulary"]
    assert [*words[:3], *words[-3:]] == case["first_words"] + case["last_words"]
    if "tree" in case:
        assert fitted.model.facts()["tree"].strip() == case["tree"].strip()
    checks = [(tested, expected)]
    if "cv10" in case:
        checks.append((assess(learner, table, steps=line.steps)[1], case["cv10"]))
    for evaluation, figures in checks:
        for key, value in figures.items():
            np.testing.assert_allclose(evaluation.facts()[key], value, 0, 1e-6, err_msg=key)


@pytest.mark.parametrize("name", ["reviews", "reviews-ko"])
def test_counts_and_probabilities_are_scikit_learns(name):
    table = sample_table(name)
    table = replace(table, weights=1.0 + np.arange(table.rows) % 3)
    made = applied(Words(value="count", lowercase=True), table)
    documents = [table.columns[0].show(value) for value in table.columns[0].values]
    counter = CountVectorizer(token_pattern=r"[^ .]+").fit(documents)
    assert sorted(made.names[1:]) == counter.get_feature_names_out().tolist()
    x = counter.transform(documents)
    assert np.array_equal(made.matrix(sorted(made.names[1:])), x.toarray())
    model = finish(MultinomialBayes().fit(made))
    peer = MultinomialNB(class_prior=model.prior).fit(x, table.y.codes, table.weights)
    np.testing.assert_allclose(model.predict(made), peer.predict_proba(x), atol=1e-10)


def test_character_n_grams_join_the_forms_of_a_korean_word():
    table = texts(text=["맛있어요!", "정말 맛있다", None])
    made = applied(Words(tokens="characters", letters=2, value="count"), table)
    assert made["맛있"].values.tolist() == [1, 1, 0]
    assert set(made.names) == {*"맛있어요정말다", "맛있", "있어", "어요", "정말", "있다"}


def test_columns_pool_their_words_and_no_name_is_taken_twice():
    table = texts("y", text1=["y a", "b"], text2=["a text1", None], y=["p", "q"])
    made = applied(Words(value="count"), table)
    assert made.names == ("y", "a", "text1 (word)", "y (word)", "b")
    assert made["a"].values.tolist() == [2, 0] and made.y is table.y


def test_words_of_their_own_rows_do_not_flatter_the_test():
    random = np.random.default_rng(0)
    noise = [" ".join(f"w{n}" for n in random.integers(0, 3000, 40)) for _ in range(120)]
    table = texts("y", text=noise, y=["p", "q"] * 60)
    evaluation = assess(MultinomialBayes(), table, "cv:5", (Words(count=100),))[1]
    assert evaluation.scores.accuracy < 0.65


@pytest.mark.parametrize("kind", ["c45", "multinomial-bayes", "k-means"])
def test_a_table_of_text_alone_is_offered_the_step(kind):
    method = catalog.method(kind)()
    assert method.objections(sample_table("reviews"))[0].mend == Words()
    assert method.objections(sample_table("reviews-ko"))[0].mend == Words(tokens="characters")


def test_a_documents_words_add_up_to_its_log_odds():
    made = applied(Words(tokens="characters"), sample_table("reviews-ko"))
    model, row = finish(MultinomialBayes().fit(made)), made.take(slice(4, 5))
    (grid,) = blocks(model.explain_row(row, made), Grid)
    chances = model.predict(row)[0]
    best = chances.argmax()
    pushes = sum(line[2] for line in grid.cells) + np.log(model.prior[best] / model.prior[1 - best])
    assert pushes == pytest.approx(np.log(chances[best] / chances[1 - best]))
    assert replay(replay(MultinomialBayes().fit(made))[-1].inside())
    assert replay(Words(value="tfidf").fit(sample_table("reviews")))


def test_the_deciding_words_are_those_of_the_tone():
    made = applied(Words(), sample_table("reviews"))
    deciding = finish(MultinomialBayes().fit(made)).facts()["deciding_words"]
    assert "was" not in deciding["positive"] + deciding["negative"]
    assert not set(deciding["positive"]) & {"rude.", "dirty", "overpriced", "bland"}
    assert set(deciding["negative"]) & {"dirty", "overpriced", "bland", "poor"}


def test_numbers_that_are_no_counts_are_refused_or_set_aside():
    with pytest.raises(Problem, match="negative"):
        MultinomialBayes().check(matrix_table(np.array([[1.0], [-1.0]]), np.arange(2)))
    table = texts("y", text=["a", "b"], price=[9000, 12000], y=["p", "q"])
    model = finish(MultinomialBayes().fit(applied(Words(), table)))
    assert model.words == ["a", "b"] and "price" in said(model.notices)


def test_the_line_that_the_explorer_prints_is_read():
    line = (
        r'weka.classifiers.meta.FilteredClassifier -F "weka.filters.unsupervised.attribute.'
        r"StringToWordVector -R first-last -W 500 -prune-rate -1.0 -C -N 0 -L -stemmer "
        r"weka.core.stemmers.NullStemmer -stopwords-handler weka.core.stopwords.Null -M 1 "
        r"-tokenizer \"weka.core.tokenizers.WordTokenizer -delimiters \\\" \\\\r\\\\n\\\\t.,;:"
        r"\\\\\\\'\\\\\\\"()?!"
        r'\\\"\"" -S 1 -W weka.classifiers.bayes.NaiveBayesMultinomial'
    )
    assert read_line(line).steps == (Words(count=500, value="count", lowercase=True),)
    with pytest.raises(Problem, match="-T and -I"):
        read_line("StringToWordVector -T")


def test_contributions_are_exact_and_add_up_to_the_log_odds():
    made = applied(Words(value="count"), sample_table("reviews"))
    model = finish(MultinomialBayes().fit(made))
    places = {column.name: 1 + number // 3 for number, column in enumerate(made.inputs)}
    parts, chances = finish(model.shapley(made).parts(made, 1, places)), model.predict(made)
    np.testing.assert_allclose(parts.sum(axis=1), np.log(chances[:, 1] / chances[:, 0]))
    np.testing.assert_allclose(parts[:, 1:].mean(axis=0), 0, atol=1e-12)


def test_a_new_text_is_cut_into_the_words_that_training_met():
    table = sample_table("reviews")
    fitted = assess(MultinomialBayes(), table, "training", (Words(),))[0]
    rows, match = fitted.chain.new_rows(
        make_table(review=["Oh, so bland. Horribly dirty!"]), fitted.used
    )
    assert [c.name for c in rows.inputs if c.values[0]] == ["bland", "dirty"] and not match.notices
    assert fitted.model.predict(rows).argmax() == table.y.labels.index("negative")
