"""Seeded random tables, with missing keys and cells, give what pandas gives."""

import numpy as np
import pandas as pd
import pytest

from algorithms.core.frames import from_frame, to_frame
from algorithms.filters.expressions.compute import Compute
from algorithms.tables.append import Append
from algorithms.tables.group import Group
from algorithms.tables.join import Join
from algorithms.tables.pivot import Pivot, Unpivot
from algorithms.tables.reshape import Operand
from tests.algorithms.filters.filtering import filtered

seeded = pytest.mark.parametrize("seed", range(12))


def random_frame(seed, suffix=""):
    chance = np.random.default_rng(seed)
    rows, keys = chance.integers(20, 60), chance.integers(2, 12)
    frame = pd.DataFrame(
        {
            "shop": chance.choice([f"점 {n}" for n in range(keys)], rows),
            "code": chance.integers(-2, keys, rows) * 1.0,
            f"x{suffix}": chance.normal(size=rows).round(1),
            f"when{suffix}": pd.Timestamp("2023-12-20")
            + pd.to_timedelta(chance.permutation(rows), "D"),
        }
    )
    return frame.mask(chance.random(frame.shape) < 0.12)


def plain(frame, order=None):
    frame = frame.reset_index(drop=True)
    cells = {
        str(name): (
            (cells - pd.Timestamp(0)) / pd.Timedelta(days=1)
            if cells.dtype.kind == "M"
            else cells.astype(float)
            if cells.dtype.kind in "iuf"
            else cells.astype(object).fillna("?").astype(str)
        )
        for name, cells in frame.items()
    }
    frame = pd.DataFrame(cells)
    return frame.sort_values(order, ignore_index=True) if order else frame


def assert_agrees(table, expected, order=None):
    pd.testing.assert_frame_equal(plain(to_frame(table), order), plain(expected, order), atol=1e-9)


@seeded
@pytest.mark.parametrize("on", [["shop"], ["code"], ["shop", "code"]], ids="+".join)
def test_join(seed, on):
    left, right = random_frame(seed), random_frame(seed + 100, "2")[[*on, "x2", "when2"]]
    right = pd.concat([right, left[on].dropna().head(1)], ignore_index=True)
    right = right.drop_duplicates(on) if seed % 2 else right
    # pandas would match missing keys with one another, which no database does.
    keyed, keyless = right.dropna(subset=on), right[right[on].isna().any(axis=1)]
    for how in ("left", "inner", "right", "outer"):
        step = Join(operands=(Operand.of("r", from_frame(right)),), on=on, how=how)
        expected, order = left.merge(keyed, on=on, how=how), None
        if how in ("right", "outer"):
            expected, order = pd.concat([expected, keyless]), list(expected.columns)
        assert_agrees(filtered(step, from_frame(left)), expected, order)


@seeded
@pytest.mark.parametrize("by", [["shop"], ["code"], ["shop", "code"]], ids="+".join)
def test_group(seed, by):
    frame = random_frame(seed)
    names = {n: n for n in ("count", "sum", "mean", "median", "min", "max", "first", "last")}
    names |= {"sd": "std", "distinct": "nunique"}
    expected = frame.groupby(by, dropna=False).agg(
        count=("x", "size"),
        **{f"{ours}_x": ("x", theirs) for ours, theirs in names.items()},
        newest=("when", "max"),
    )
    expected["days_since_when"] = (frame["when"].max() - expected["newest"]).dt.days
    summaries = ["count()", *(f"{n}(x)" for n in names), "newest = max(when)", "days_since(when)"]
    found = filtered(Group(by=by, summaries=",".join(summaries)), from_frame(frame))
    assert_agrees(found, expected.reset_index(), by)


@seeded
def test_a_weight_counts_as_that_many_rows(seed):
    frame = random_frame(seed)
    weights = np.random.default_rng(seed).integers(1, 4, len(frame))
    step = Group(by=["shop"], summaries="count(), count(x), sum(x), mean(x), median(x), sd(x)")
    expected = to_frame(filtered(step, from_frame(frame.loc[frame.index.repeat(weights)])))
    assert_agrees(filtered(step, from_frame(frame, None, weights)), expected)


@seeded
@pytest.mark.parametrize("function", ["sum", "mean", "median", "max"])
def test_pivot(seed, function):
    frame = random_frame(seed)
    cells = frame.fillna({"shop": "?"}).groupby(["code", "shop"], dropna=False)["x"].agg(function)
    expected = cells.unstack().reset_index()
    found = filtered(
        Pivot(rows=["code"], columns="shop", summary=f"{function}(x)"), from_frame(frame)
    )
    assert sorted(found.names) == sorted(expected.columns)
    assert_agrees(found, expected[list(found.names)], ["code"])


@seeded
def test_unpivot_and_append(seed):
    frame, more = random_frame(seed), random_frame(seed + 1, "2").iloc[:, ::-1]
    expected = frame.melt(["shop", "when"], ["code", "x"], "name")
    assert_agrees(filtered(Unpivot(), from_frame(frame)), expected)
    step = Append(operands=(Operand.of("more", from_frame(more)),))
    assert_agrees(filtered(step, from_frame(frame)), pd.concat([frame, more]))


@seeded
def test_lags_and_windows_follow_the_date_within_groups(seed):
    frame = random_frame(seed)
    dated = frame.dropna(subset="when").sort_values("when")
    shops = dated.groupby("shop")["x"]
    for expression, expected in {
        "lag(x)": dated["x"].shift(),
        "lag(x, 2, shop)": shops.shift(2),
        "lag(x, shop, code)": dated.groupby(["shop", "code"])["x"].shift(),
        "diff(x, 1, shop)": shops.diff(),
        "trailing_mean(x, 2, shop)": shops.transform(lambda x: x.shift().rolling(2).mean()),
        "trailing_max(x, 3)": dated["x"].shift().rolling(3).max(),
        "trailing_sd(x, 3)": dated["x"].shift().rolling(3).std(),
    }.items():
        found = filtered(Compute(name="new", expression=expression), from_frame(frame))
        np.testing.assert_allclose(found["new"].values, expected.reindex(frame.index), atol=1e-7)


def test_date_parts():
    seconds = np.random.default_rng(1).integers(-2e9, 4e9, 3000)
    when = pd.Series(pd.to_datetime([*seconds, None], unit="s"))
    table = from_frame(pd.DataFrame({"when": when}))
    parts = {n: getattr(when.dt, n) for n in ("year", "quarter", "month", "day", "hour", "minute")}
    parts |= {"weekday": when.dt.day_of_week + 1, "day_of_year": when.dt.day_of_year}
    parts |= {"week": when.dt.isocalendar().week.astype(float)}
    for unit in ("year", "quarter", "month", "week", "day"):
        parts[f"{unit}_start"] = when.dt.to_period(unit[0].upper()).dt.start_time
    for name, expected in parts.items():
        found = filtered(Compute(name=name, expression=f"{name}(when)"), table)
        assert_agrees(found, pd.DataFrame({"when": when, name: expected}))
