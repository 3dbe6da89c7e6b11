import pytest
from hypothesis import given
from hypothesis import strategies as st

from algorithms.core.text import Problem
from algorithms.notebook import method
from algorithms.weka.reading import is_line, read_line
from algorithms.weka.words import join_words, split_words
from algorithms.weka.writing import write_line

# As the Explorer prints them for a method that has just been chosen.
EXPLORER = [
    "weka.classifiers.trees.J48 -C 0.25 -M 2",
    "weka.classifiers.trees.RandomForest -P 100 -I 100 -num-slots 1 -K 0 -M 1.0 -V 0.001 -S 1",
    'weka.classifiers.lazy.IBk -K 1 -W 0 -A "weka.core.neighboursearch.LinearNNSearch -A '
    '\\"weka.core.EuclideanDistance -R first-last\\""',
    "weka.classifiers.functions.Logistic -R 1.0E-8 -M -1 -num-decimal-places 4",
    "weka.classifiers.meta.AdaBoostM1 -P 100 -S 1 -I 10 -W weka.classifiers.trees.DecisionStump",
    "weka.classifiers.meta.Bagging -P 100 -S 1 -num-slots 1 -I 10 -W "
    "weka.classifiers.trees.REPTree -- -M 2 -V 0.001 -N 3 -S 1 -L -1 -I 0.0",
    'weka.classifiers.meta.Vote -S 1 -B "weka.classifiers.rules.ZeroR " -R AVG',
    'weka.classifiers.meta.Stacking -X 10 -M "weka.classifiers.rules.ZeroR " -S 1 -num-slots 1 '
    '-B "weka.classifiers.rules.ZeroR "',
]


@pytest.mark.parametrize("line", EXPLORER, ids=lambda line: line.split()[0])
def test_a_bare_class_means_what_the_explorer_prints(line):
    assert read_line(line) == read_line(line.split()[0].rpartition(".")[2])


def test_lines_nest_and_survive_a_word_processor():
    line = "Scheme: meta.Bagging –I 3 –W Vote — -B “J48 –M 5” \\\n -B 'OneR -B 2'"
    bagging = read_line(line).algorithm
    assert (bagging.count, bagging.at("base.members.1.min_leaf")) == (3, 5)
    assert bagging.at("base.members.2.min_bucket") == 2
    assert read_line(write_line(bagging).text).algorithm == bagging


def test_a_lines_seed_outlasts_the_runs():
    bagging = read_line("Bagging -S 7 -W RandomForest").algorithm
    assert bagging.seeded(3).seed == 7
    assert method("bagging", base="random-forest").seeded(3).at("base.seed") == 3


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("J48 -Z 3", "-Z"),
        ("J48 -M", "-M needs a value"),
        ("J48 -M 2 -M 3", "twice"),
        ("J48 -C high", "J48: .* must be a number"),
        ("J84 -M 2", "Did you mean J48"),
        ("AdaBoostM1 -P 90", "-P 90"),
        ("Vote -R PROD", "-R PROD"),
        ('Vote -B "J48 -M 2', "never closed"),
        ("Bagging -W J48 -- -Z", "J48 takes no option -Z"),
        ("Bagging -W java.lang.Runtime", "no WEKA class java.lang.Runtime"),
        ("Bagging -W Bagging -- " * 9, "deep|no option"),
    ],
)
def test_what_cannot_be_honoured_is_named(line, named):
    with pytest.raises(Problem, match=named):
        read_line(line)


def test_a_copied_line_says_what_it_leaves_out():
    assert write_line(method("c45", min_leaf=5)).notice() is None
    assert "Greatest depth" in str(
        write_line(method("bagging", base="c45", **{"base.max_depth": 2})).notice()
    )
    with pytest.raises(Problem, match="WEKA has no method"):
        write_line(method("user-cf"))


def test_ids_and_search_words_are_not_lines():
    assert not any(map(is_line, ["bagging", "vote", "c45", "decision tree", ""]))
    assert all(map(is_line, ["Bagging", "j48", "trees.J48 -U", "weka.anything"]))


@given(st.lists(st.text("ab \"'\\-", min_size=1), max_size=4))
def test_words_survive_quoting(words):
    assert split_words(join_words(words)) == words


@given(
    st.lists(
        st.sampled_from(
            [
                *[
                    "Bagging",
                    "Vote",
                    "J48",
                    "-W",
                    "-B",
                    "--",
                    "-I",
                    "-M",
                    "2",
                    "-1",
                    "x",
                    '"',
                    "'",
                    "-S",
                ]
            ]
        )
    )
)
def test_any_line_gives_a_method_or_a_message(words):
    try:
        assert read_line(" ".join(words)).algorithm.kind
    except Problem as problem:
        assert "{" not in str(problem)
