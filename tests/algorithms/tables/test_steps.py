"""Keys, refusals, previews and names."""

import numpy as np
import pytest

from algorithms.core.table import Column, Table
from algorithms.core.text import Problem
from algorithms.filters.edits.realign import Realign
from algorithms.filters.edits.recode import Recode
from algorithms.tables.append import Append
from algorithms.tables.group import Group
from algorithms.tables.join import Join
from algorithms.tables.pivot import Pivot, Unpivot
from algorithms.tables.reshape import Operand
from algorithms.tables.summaries import parse_summaries
from tests.algorithms.filters.filtering import filtered, fitted, shown
from tests.support import make_table
from workbench.render.text import as_text


def join(right, **settings):
    return Join(operands=(Operand.of("people.csv", right),), **settings)


def told(step, table):
    result = fitted(step, table)
    return " ".join(as_text((*result.notices, *result.preview(table))).split())


def test_keys_match_across_numbers_and_text_and_through_spaces():
    numbers = make_table(id=[7, 8, 9, None], x=[1, 2, 3, 4])
    labels = make_table(id=[" 8", "007", "none", None], z=[80, 70, 0, -1])
    assert shown(filtered(join(labels), numbers)["z"]) == ["70", "80", "?", "?"]
    assert shown(filtered(join(numbers), labels)["x"]) == ["2", "1", "?", "?"]
    both = filtered(join(labels, how="outer"), numbers)
    assert shown(both["id"]) == ["7", "8", "9", "?", "none", "?"]
    names = make_table(name=["Kim\u00a0 Min ", "Lee"], x=[1, 2])
    assert shown(filtered(join(make_table(name=["Kim Min"], z=[5])), names)["z"]) == ["5", "?"]


def test_a_long_id_does_not_match_a_number_that_only_rounds_to_it():
    long = make_table(id=["9007199254740993", "5"], z=[1, 2])
    found = filtered(join(long), make_table(id=[2**53, 5], x=[1, 2]))
    assert shown(found["z"]) == ["?", "2"]


def test_the_proposed_key_is_not_the_first_column_that_overlaps():
    chance = np.random.default_rng(1)
    orders = make_table(
        order_no=list(range(1, 201)),
        quantity=list(chance.integers(1, 5, 200)),
        city=[f"c{n % 3}" for n in range(200)],
        buyer_id=list(chance.integers(1, 61, 200)),
    )
    people = make_table(id=list(range(1, 61)), city=[f"c{n % 3}" for n in range(60)])
    settled = join(people).settled(orders)
    assert (settled.on, settled.other) == (("buyer_id",), ("id",))
    assert filtered(settled, orders).names[-1] == "city_people"
    days = make_table(shop=["a", "a", "b", "b"], day=[1, 2, 1, 2], rain=[0.5, 0, 1, 2])
    sales = make_table(day=[1, 2, 2, 1, 1], shop=["a", "a", "b", "b", "b"])
    assert set(join(days).settled(sales).on) == {"shop", "day"}


def test_the_preview_counts_matches_and_names_the_keys_that_fail_or_multiply():
    orders = make_table(id=["a", "b", "b", "lost"], x=[1, 2, 3, 4])
    text = told(join(make_table(id=["a", "b", "b", "idle"], z=[1, 2, 3, 4]), on=["id"]), orders)
    assert "3 of 4 rows (75.0%)" in text and "Keys: lost" in text and "idle" in text
    assert "repeats 2 rows" in text and "5 matching pairs + 1 only in this table = 6" in text


def test_a_runaway_or_fruitless_join_is_refused():
    many = Table.of([Column("k", np.arange(200_000) % 2)])
    with pytest.raises(Problem, match="20,000,000,000 rows"):
        fitted(join(many, on=["k"]), many)
    with pytest.raises(Problem, match=r"k holds 0, 1, and k in people\.csv holds x"):
        fitted(join(make_table(k=["x"]), on=["k"]), many)
    with pytest.raises(Problem, match="finds no key"):
        fitted(join(make_table(k=["x"])), many)
    wide = Table.of([Column("a", np.arange(30_000.0)), Column("b", np.arange(30_000.0))])
    with pytest.raises(Problem, match="30,001 columns"):
        fitted(Pivot(rows=["a"], columns="b"), wide)


def test_append_loses_no_cell_and_names_what_differs():
    step = Append(
        operands=(Operand.of("feb", make_table(x=["n/a"], new=[1])),), source_column="from"
    )
    step, table = step.changed(own_name="jan"), make_table(x=[1.5, 2])
    result = filtered(step, table)
    assert shown(result["x"]) == ["1.5", "2", "n/a"] and list(result.ids) == [1, 2, 3]
    assert shown(result["from"]) == ["jan", "jan", "feb"]
    assert "rows of jan have no value for new" in told(step, table)
    with pytest.raises(Problem, match="no column in common"):
        fitted(step, make_table(other=[1]))


def test_summaries_are_read_with_awkward_names_and_show_their_arithmetic():
    found = parse_summaries("sum(price (won)), n = count(*), AVG([a), b])")
    assert [(s.function, s.column, s.name) for s in found] == [
        ("sum", "price (won)", "sum_price (won)"),
        ("count", "", "n"),
        ("mean", "a), b", "mean_a), b"),
    ]
    table = make_table(k=["a", "b", "b", "b"], x=[9, 2, None, -5])
    assert "sum(x) = 2 + (-5) = -3" in told(Group(by=["k"], summaries="sum(x)"), table).replace(
        "−", "-"
    )
    assert filtered(Group(by=["k"]), table)["k"].aside
    for summaries, words in {"sum(k)": "suit", "top(x)": "no summary", "x": "Write"}.items():
        with pytest.raises(Problem, match=words):
            fitted(Group(by=["k"], summaries=summaries), table)


@pytest.mark.parametrize(
    ("names", "heading", "cells"),
    [
        (("2019", "2020년"), "year", ["2019", "2020"]),
        (("2024-01", "2024년 2월"), "date", ["2024-01-01", "2024-02-01"]),
    ],
)
def test_columns_named_for_times_become_a_series(names, heading, cells):
    table = make_table(land=["a"], area=[5], **{name: [n] for n, name in enumerate(names)})
    result = filtered(Unpivot(), table)
    assert result.names == ("land", "area", heading, "value") and shown(result[heading]) == cells


def test_a_total_of_prices_has_no_rounding_residue():
    table = make_table(k=["a"] * 1000 + ["b"], x=[0.1] * 1000 + [5])
    assert shown(filtered(Group(by=["k"], summaries="sum(x)"), table)["sum_x"]) == ["100", "5"]


def test_labels_are_renamed_merged_and_made_missing():
    table = make_table(city=["a", "b", "c", None, "d"], code=[1, 2, 1, 2, 3])
    step = Recode(column="city", old=["a", "b", "c", "d"], new=["b", "x", "x", "?"])
    assert shown(filtered(step, table)["city"]) == ["b", "x", "x", "?", "?"]
    assert "rows = 1 + 1 = 2" in told(step, table)
    step = Recode(column="code", old=["1", "2", "9"], new=["low"])
    assert filtered(step, table)["code"].labels == ("low", "3")
    assert "no label 9" in told(step, table)


def test_clusters_and_factors_take_their_former_places():
    chance = np.random.default_rng(2)
    group = chance.integers(0, 3, 300)
    x, z = chance.normal(group * 4.0), chance.normal((group == 1) * 4.0)
    inputs = [Column("x", x), Column("z", z)]
    clusters = Column("cluster", group, "nominal", ("1", "2", "3"))
    step = Realign.like(Table.of([*inputs, clusters]), ["cluster"])
    shuffled = Table.of([*inputs, clusters.changed(values=(group + 1) % 3)])
    assert np.array_equal(filtered(step, shuffled)["cluster"].values, group)
    assert not fitted(step, shuffled).notices
    unlike = Table.of([*inputs, clusters.changed(values=group % 2)])
    assert "differs much" in told(step, unlike)
    step = Realign.like(Table.of([*inputs, Column("F1", x), Column("F2", z)]), ["F1", "F2"])
    back = filtered(step, Table.of([*inputs, Column("F1", -z), Column("F2", x)]))
    assert np.array_equal(back.matrix(["F1", "F2"]), np.column_stack([x, z]))
