import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import mutual_info_score

from algorithms.contract.steps import finish
from algorithms.core.text import Problem
from algorithms.explore.impurity_calculator import calculate, calculator_view, entropy, parse_counts
from algorithms.report.formula import Formula


def results(report):
    return {str(block.parts[0]): block.parts[-1] for block in report if isinstance(block, Formula)}


def test_it_opens_on_the_textbooks_outlook():
    found = results(finish(calculator_view().building()))
    textbook = {
        "entropy before": 0.940,
        "entropy of branch 1": 0.971,
        "entropy of branch 2": 0,
        "gain": 0.247,
        "split information": 1.577,
        "gain ratio": 0.156,
        "Gini before": 0.459,
        "fall in Gini": 0.116,
    }
    assert {name: round(found[name], 3) for name in textbook} == textbook


@given(st.integers(0, 999), st.integers(2, 6), st.integers(1, 12))
def test_gain_is_the_mutual_information(seed, branches, classes):
    counts = np.random.default_rng(seed).integers(0, 4, (branches, classes))
    counts[0, 0] += 1
    found = results(calculate(" | ".join(" ".join(map(str, row)) for row in counts)))
    assert found["gain"] == pytest.approx(
        mutual_info_score(None, None, contingency=counts) / np.log(2), abs=1e-9
    )
    assert entropy(counts.sum(axis=0)) == pytest.approx(stats.entropy(counts.sum(axis=0), base=2))


@pytest.mark.parametrize("text", ["2,3;4,0", "[2+, 3−], [4+, 0-]", "(2 3)(4 0)", "２ ３｜４ ０|"])
def test_other_ways_of_writing_counts(text):
    assert parse_counts(text).tolist() == [[2, 3], [4, 0]]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("", "9 5"),
        ("0 0", "9 5"),
        ("3 -1", "-1"),
        ("3 nan", "nan"),
        ("1e400 2", "1e400"),
        ("yes no", "yes"),
        ("1,000 20", "1,000"),
        ("1 2 | 3", "every branch"),
        ("1 " * 51, "50 classes"),
    ],
)
def test_a_bad_entry_is_named(text, named):
    with pytest.raises(Problem, match=named):
        calculate(text)
