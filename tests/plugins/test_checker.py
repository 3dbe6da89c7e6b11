"""What a contributor meets: a class that lacks a part, and a method that breaks a rule."""

import numpy as np
import pytest

from algorithms.checks.looking import everything_shown
from algorithms.plugin import Learner, Predictor, Problem, Step, Text, View, check


def test_a_missing_part_fails_where_the_class_is_defined():
    with pytest.raises(TypeError, match=r"(?s)about = .*def fit\(self, table"):

        class Unfinished(Learner):
            kind, title = "unfinished", "Unfinished"

    with pytest.raises(TypeError, match="def explain_row"):

        class Silent(Predictor):
            kind = "silent"

            def predict(self, table): ...

    with pytest.raises(TypeError, match="kind = "):

        class Nameless(Predictor):
            def predict(self, table): ...

            def explain_row(self, row, table): ...


def test_the_checker_lists_every_broken_rule():
    class Peek(Predictor):
        kind = "peek-model"
        noise: float

        def predict(self, table):
            return np.eye(3)[np.maximum(table.y.codes, 0) % 3]

        def explain_row(self, row, table):
            return (Text("It looked."),)

    class Cheat(Learner):
        kind, title, about = "cheat", "Cheat", "Reads the answer."

        def fit(self, table):
            yield Step()
            return Peek(noise=np.random.default_rng().random())

    with pytest.raises(AssertionError) as failure:
        check(Cheat)
    for rule in ("Never read the target", "seed_setting", "at least one view", "`source`"):
        assert rule in str(failure.value)


def test_a_view_that_refuses_an_ordinary_table_fails():
    def refuse():
        raise Problem("Not today.")

    views = [View("shy", Text("Shy"), refuse)]
    with pytest.raises(AssertionError, match="Not today"):
        list(everything_shown(views))
    assert not list(everything_shown(views, may_refuse=True))
