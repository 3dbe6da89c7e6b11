from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from algorithms.contract.steps import finish
from algorithms.core.text import Problem
from algorithms.filters.edits.steps import ChangeKind, OrderLabels
from algorithms.filters.expressions.compute import Compute
from algorithms.filters.rows.dropping import SelectRows
from algorithms.pipeline.chain import Pipeline
from tests.algorithms.filters.filtering import filtered, fitted, shown
from tests.support import make_table

TABLE = make_table(
    "y",
    x=[1, -2, None],
    size=["high", "low", "high"],
    when=["2024-01-31", "2023-12-25 18:30", None],
    y=[1, 2, 3],
    **{
        "petal length": [2, 4, 6],
        "1분기 매출": [10, 20, 30],
        "a-b": [5, 5, 5],
        "Sepal.Width": [1, 2, 3],
    },
)
TABLE = filtered(ChangeKind(column="when", to="date"), TABLE)
TABLE = filtered(OrderLabels(column="size", labels=("low", "high")), TABLE)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1 + 2 * 3 - 4 / 2", "5 5 5"),
        ("-x ^ 2", "-1 -4 ?"),
        ("2 ** 3 ** 2 + 2 ^ -1", "512.5 512.5 512.5"),
        ("10 - 3 - 2", "5 5 5"),
        ("x ^ 0", "1 1 ?"),
        ("petal length * 2 + [a-b] + `a-b` + Sepal.Width", "15 20 25"),
        ('1분기 매출 / 10 + "petal length"', "3 6 9"),
        ("log(x)", "0 ? ?"),
        ("1 / (x - 1)", "? -0.3333333333333333 ?"),
        ("9 ^ 9 ^ 9 ^ 9", "? ? ?"),
        ("round(2.5) + round(1.26, 1)", "4.3 4.3 4.3"),
        ("x - mean(x)", "1.5 -1.5 ?"),
        ("max(x, 0) + max(x)", "2 1 ?"),
        ("x > 0 or size = high", "1 0 1"),
        ('x > 0 AND size == "low"', "0 0 0"),
        ("not x > 0", "0 1 ?"),
        ("missing(x)", "0 0 1"),
        ("size > low", "1 0 1"),
        ("x in (1, 5)", "1 0 ?"),
        ('if(x > 0, "양수", if(x < -5, "a", "b"))', "양수 b ?"),
        ("if(missing(x), 0, x)", "1 -2 0"),
        ('when >= "2024-01-01"', "1 0 ?"),
        ("year(when) * 10000 + month(when) * 100 + day(when)", "20240131 20231225 ?"),
        ("when < 2024-01-01", "0 1 ?"),
        ("weekday(when) * 100 + hour(when)", "300 118 ?"),
        ("floor(max(when) - when)", "0 36 ?"),
    ],
)
def test_values(expression, expected):
    assert shown(filtered(Compute(expression=expression), TABLE)["computed"]) == expected.split()


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("__import__('os')", "no function"),
        ("x.__class__", "no column"),
        ("x; y", "cannot be read"),
        ("(x + 1", "ends too soon"),
        ("x + * 2", "character 5"),
        ("size + 1", "holds labels"),
        ("size = medium", "no label medium"),
        ("0 < x < 5", "Join comparisons"),
        ("sqrt(1, 2)", "cannot take 2"),
        ("when > yesterday", "in quotes"),
        ("(" * 500 + "x" + ")" * 500, "nest"),
        ("-" * 500 + "x", "nest"),
        ("x+" * 5000 + "x", "at most"),
    ],
)
def test_faults_are_named(expression, message):
    (objection,) = Compute(expression=expression).objections(TABLE)
    assert message in str(objection.reason)


WORDS = "x size when 1e400 0 ( ) , + - ^ % = < and not in if( mean( round( year( 'a' []"


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=9))
@pytest.mark.filterwarnings("error")
def test_any_text_gives_a_column_or_a_problem(words):
    with suppress(Problem):
        model = fitted(Compute(expression=" ".join(words)), TABLE)
        assert not np.isinf(model.apply(TABLE)["computed"].values).any()
        assert model.preview(TABLE)


def test_summaries_are_learned_from_the_training_rows():
    step = Compute(expression="x - mean(x)")
    assert (step.scope(), Compute(expression="max(x, 1)").scope()) == ("learned", "edit")
    assert shown(fitted(step, TABLE).apply(make_table(x=[100]))["computed"]) == ["100.5"]


def test_a_column_made_from_the_target_is_set_aside():
    chain, prepared = finish(Pipeline(steps=(Compute(expression="y * 2"),), target="y").fit(TABLE))
    assert prepared["computed"].aside
    assert "give the target y away: computed" in str(chain.notices[0])


def test_a_row_whose_condition_is_open_does_not_meet_it():
    assert filtered(SelectRows(condition="x < 0"), TABLE).ids.tolist() == [2]
    assert filtered(SelectRows(condition="x < 0", keep=False), TABLE).ids.tolist() == [1, 3]
    assert SelectRows(condition="size").objections(TABLE)
