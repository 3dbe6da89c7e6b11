import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler

from algorithms.compute import pool
from algorithms.compute.encoding import Encoder
from algorithms.compute.random_numbers import Shuffler
from algorithms.contract.steps import Step, finish
from algorithms.core.text import Problem, Text, format_number
from tests.support import make_table, matrix_table


def test_text_fills_counts_lists_and_formats():
    text = Text("{n:row|rows} of {names}: {share:.1%}", n=1, names=["a", "{n}"], share=0.5)
    assert str(text) == "1 row of a, {n}: 50.0%"


def test_a_template_cannot_reach_attributes():
    assert str(Text("{a.__class__} {a:999999999}", a=1)) == "{a.__class__} 1"


@pytest.mark.parametrize(
    ("value", "shown"), [(0.94029, "0.94"), (2021.0, "2021"), (1e-7, "1e-07"), (np.nan, "?")]
)
def test_numbers_are_brief(value, shown):
    assert format_number(value) == shown


def test_rows_keep_their_ids():
    table = make_table(a=[5, 6, 7]).take(np.array([2, 0]))
    assert table.ids.tolist() == [3, 1]
    assert not table["a"].values.flags.writeable
    with pytest.raises(Problem, match="no column b"):
        table["b"]


def test_encoder_agrees_with_scikit_learn():
    x = np.random.default_rng(1).normal(5, 3, (50, 3))
    table = matrix_table(x)
    encoded = Encoder.fit(table, "standard").encode(table)
    np.testing.assert_allclose(encoded, StandardScaler().fit_transform(x))


def test_encoder_fills_gaps_and_drops_constants():
    table = make_table(a=[1, None, 3], b=["x", "y", None], c=[4, 4, 4])
    encoder = Encoder.fit(table, "range")
    assert encoder.names == ["a", "b=x", "b=y"]
    assert encoder.encode(table).tolist() == [[0, 1, 0], [0.5, 0, 1], [1, 1, 0]]


def test_shuffles_are_permutations_that_repeat():
    first = Shuffler(1).shuffled(np.arange(100))
    assert sorted(first) == list(range(100)) != first.tolist()
    assert (first == Shuffler(1).shuffled(np.arange(100))).all()


def test_together_keeps_order_and_stops_when_closed():
    assert finish(pool.stepping(lambda n: n * n, range(50))) == [n * n for n in range(50)]
    closed = []

    def endless():
        try:
            while True:
                yield Step()
        finally:
            closed.append(True)

    running = pool.together([endless(), endless()])
    next(running)
    running.close()
    assert closed


def test_together_passes_on_a_problem():
    def refuse(_):
        raise Problem("No.")

    with pytest.raises(Problem):
        finish(pool.stepping(refuse, range(9)))
