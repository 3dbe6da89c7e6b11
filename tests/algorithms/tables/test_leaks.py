"""No reshape and no look back along the rows lets a learner see its answer."""

import numpy as np
import pandas as pd
import pytest

from algorithms.contract.steps import finish
from algorithms.core.frames import from_frame
from algorithms.core.text import Problem
from algorithms.notebook import method
from algorithms.tables.join import Join
from tests.algorithms.filters.filtering import shown
from workbench.session.dataset import Dataset, preparing
from workbench.session.outputs import applying
from workbench.session.runs import Request, running
from workbench.session.settings import parse_filter
from workbench.session.tables import with_table

CHANCE = np.random.default_rng(7)
DAYS = pd.date_range("2024-01-01", periods=40)
LOG = pd.DataFrame(
    {
        "who": CHANCE.integers(0, 40, 240) * 3 + 100,
        "item": CHANCE.choice(["a", "b", "c"], 240),
        "x": CHANCE.normal(size=240),
        "y": CHANCE.normal(size=240),
    }
)
SALES = pd.DataFrame(
    {
        "day": np.repeat(DAYS, 3),
        "store": np.tile(["p", "q", "r"], 40),
        "x": CHANCE.normal(size=120),
        "y": CHANCE.normal(size=120),
    }
)


def dataset(frame, *steps):
    return then(Dataset(name="t", source=from_frame(frame)), *steps)


def then(data, *steps):
    for step in steps:
        if isinstance(step, Dataset):
            step = finish(with_table(Join(), data, step))
        step = parse_filter(step) if isinstance(step, str) else step
        data = data.changed(steps=(*data.steps, step))
    return data


def run(data, target, kind="linear-regression", **settings):
    prepared = finish(preparing(data.aimed_at(target)))
    return finish(running(Request(prepared, method(kind, **settings))))


def inputs(data, target):
    return {column.name for column in run(data, target, "zero-r").fitted.table.inputs}


def test_a_summary_of_the_target_joined_back_on_is_set_aside():
    log = dataset(LOG)
    totals = then(log, "group by=who summaries=mean(y),mean(x),count(),last(y)")
    assert inputs(then(log, totals), "y") == {"who", "item", "x", "mean_x", "count"}
    assert inputs(totals, "mean_y") == {"mean_x", "count"}
    chosen = then(log, "select-rows condition=y>0", "group by=who")
    assert "count" not in inputs(then(log, chosen), "y")


def test_a_summary_made_elsewhere_is_known_by_its_values():
    made = LOG.groupby("who").agg(usual=("y", "mean"), other=("x", "mean")).round(2).reset_index()
    assert inputs(then(dataset(LOG), dataset(made)), "y") == {"who", "item", "x", "other"}


def test_last_months_total_may_predict_this_months():
    step = "group by=who summaries=sum(y),count()"
    both = then(dataset(LOG[120:], step), dataset(LOG[:120], step))
    assert inputs(both, "sum_y") == {"count", "sum_y_t", "count_t"}


def test_a_pivots_columns_predict_one_another_but_their_total_does_not():
    log = dataset(LOG)
    wide = then(log, "pivot rows=who columns=item summary=sum(y)")
    totals = then(log, "group by=who summaries=sum(y),sum(x)")
    assert inputs(then(wide, totals), "a") == {"b", "c", "sum_x"}
    assert inputs(then(totals, wide), "sum_y") == {"sum_x"}
    assert inputs(then(log, wide), "item") == {"who", "x", "y"}


def test_what_the_target_looks_up_is_set_aside():
    prices = pd.DataFrame({"item": ["a", "b", "c"], "price": [1.5, 9.0, 4.0]})
    assert "price" not in inputs(then(dataset(LOG), dataset(prices)), "item")
    assert "new" not in inputs(dataset(LOG, "compute name=new expression=lag(x,1,item)"), "item")


@pytest.mark.parametrize("flipped", [False, True])
def test_rows_that_share_one_cell_of_the_target_share_a_fold(flipped):
    people = pd.DataFrame(CHANCE.normal(size=(40, 3)), columns=["u", "v", "noise"])
    sides = [dataset(LOG[["who", "item"]]), dataset(people.assign(who=np.arange(40) * 3 + 100))]
    joined = then(*(sides[::-1] if flipped else sides), "drop-columns columns=who")
    result = run(joined, "noise", "knn", k=1)
    assert result.evaluation.protocol.method == "group"
    assert result.evaluation.facts()["correlation"] < 0.5


def test_a_learned_step_before_a_group_can_be_summarised_but_not_learned_from():
    data = dataset(LOG, "standardize columns=x", "group by=who summaries=mean(x),mean(y),count()")
    assert "mean_x" in finish(preparing(data)).table
    assert inputs(data, "mean_y") == {"count"}
    with pytest.raises(Problem, match="must come after"):
        inputs(dataset(LOG, "sample replace=true", "group by=who"), "count")


def test_only_strictly_earlier_values_of_the_target_are_inputs():
    expressions = {
        "lagged": "lag(y,1,store)",
        "window": "trailing_mean(y,3,store)",
        "change_before": "lag(diff(y,1,store),1,store)",
        "change": "diff(y,1,store)",
        "mixed": "lag(y,1,store)+y",
        "same_day": "lag(y)",
    }
    steps = [f"compute name={name} expression={text}" for name, text in expressions.items()]
    found = inputs(dataset(SALES, *steps), "y") & set(expressions)
    assert found == {"lagged", "window", "change_before"}
    for expression in ("lag(y,0)", "lag(y,-1)", "trailing_mean(y,0)", "lag(y,1-1)"):
        with pytest.raises(Problem, match="at least 1"):
            inputs(dataset(SALES, f"compute expression={expression}"), "y")


@pytest.mark.parametrize("order", ["forwards", "backwards", "shuffled"])
@pytest.mark.parametrize("before", [(), ("impute",)])
def test_a_forecast_is_the_same_in_any_order_of_rows_and_after_a_learned_step(order, before):
    lag = "compute name=last expression=lag(y,1,store)"
    frame = {"forwards": SALES, "backwards": SALES[::-1]}.get(order, SALES.sample(frac=1))
    plain, found = run(dataset(SALES, lag), "y"), run(dataset(frame, *before, lag), "y")
    assert found.evaluation.protocol.method == "time"
    np.testing.assert_allclose(
        np.sort(found.evaluation.predictions[:, 0]), np.sort(plain.evaluation.predictions[:, 0])
    )


def test_a_copy_of_a_row_is_not_its_own_earlier_row():
    data = dataset(LOG, "sample replace=true", "compute name=last expression=lag(y)")
    table = finish(preparing(data)).table
    assert not (table["last"].values == table["y"].values).any()


def test_a_skipped_period_is_told():
    data = dataset(SALES[SALES["day"] != DAYS[9]], "compute expression=lag(y,1,store)")
    assert "skips a period in 3 places" in str(finish(preparing(data)).notices)


def test_new_rows_look_back_into_the_training_rows():
    model = run(dataset(SALES, "compute name=last expression=lag(y,1,store)"), "y")
    days = DAYS[-1] + pd.to_timedelta([2, 1, 1, 1], "D")
    new = pd.DataFrame({"day": days, "store": ["q", "r", "q", "s"], "x": 0.0})
    applied = finish(applying(model, from_frame(new)))
    expected = [np.nan, SALES["y"].iloc[-1], SALES["y"].iloc[-2], np.nan]
    np.testing.assert_array_equal(applied.prepared["last"].values, expected)
    assert "missing in 2 rows" in str(applied.notices)
    again = finish(applying(model, from_frame(SALES[60:]))).prepared["last"].values
    np.testing.assert_array_equal(again, model.fitted.table["last"].values[60:])


def test_without_a_date_new_rows_follow_unless_they_are_the_training_rows():
    model = run(dataset(LOG[:200], "compute name=last expression=lag(y)"), "y")
    for rows in (slice(200, None), slice(50)):
        found = finish(applying(model, from_frame(LOG[rows]))).prepared["last"].values
        np.testing.assert_array_equal(found, LOG["y"].shift()[rows])


def test_a_model_behind_a_reshape_takes_new_rows_in_either_shape():
    prices = pd.DataFrame({"item": ["a", "b", "c"], "price": [1.5, 9.0, 4.0]})
    steps = (dataset(prices), "select-rows condition=x>-1")
    data = dataset(LOG, *steps, "group by=who summaries=sum(price),mean(x),mean(y)")
    model = run(data, "mean_y")
    raw = finish(applying(model, from_frame(LOG)))
    ready = finish(applying(model, model.fitted.table.with_target(None)))
    assert shown(raw.added[0]) == shown(ready.added[0]) and "240 rows became" in str(raw.notices)
    with pytest.raises(Problem, match="no column item"):
        finish(applying(model, from_frame(LOG.drop(columns="item"))))


def test_new_rows_may_lack_a_label_that_was_pivoted():
    model = run(dataset(LOG, "pivot rows=who columns=item"), "a")
    found = finish(applying(model, from_frame(LOG[LOG["item"] != "b"]))).prepared
    assert found["b"].span == (0, 0) and found["c"].varies
