import numpy as np
import pytest

from algorithms.contract.steps import finish
from algorithms.core.table import Column
from algorithms.core.text import Problem
from algorithms.filters.edits.steps import (
    AddColumns,
    ChangeKind,
    DropColumns,
    EditCell,
    KeepRows,
    OrderLabels,
    Rename,
    SetAside,
)
from algorithms.pipeline.chain import Pipeline
from tests.algorithms.filters.filtering import filtered, fitted, shown
from tests.support import make_table

TABLE = make_table("y", a=[3, 1, None, 3], size=["high", "low", "mid", None], y=list("ppqq"))


@pytest.mark.parametrize(
    ("cells", "to", "expected", "notice"),
    [
        (["1,200", "3.5", "₩4,000", "12%"], "numeric", ["1200", "3.5", "4000", "12"], None),
        (["1,5", "2,25", "1.000,5"], "numeric", ["1.5", "2.25", "1000.5"], "decimal mark"),
        (["1", "2", "absent", "inf"], "numeric", ["1", "2", "?", "?"], "absent, inf"),
        (["no", "yes", None], "numeric", ["0", "1", "?"], "numbered in order"),
        (["2024. 1. 5.", "2024년 2월 3일"], "date", ["2024-01-05", "2024-02-03"], None),
        (["01/02/2024", "31/01/2024"], "date", ["2024-02-01", "2024-01-31"], "day, month"),
        (["01/02/2024", "01/31/2024"], "date", ["2024-01-02", "2024-01-31"], "month, day"),
        ([20240131, 20241301], "date", ["2024-01-31", "?"], "year, month and day"),
        ([1999, 2024], "date", ["1999-01-01", "2024-01-01"], "years"),
        ([45322], "date", ["2024-01-31"], "spreadsheet"),
        ([10, 2, None], "ordered", ["10", "2", "?"], None),
    ],
)
def test_a_change_of_kind_says_how_it_read_the_cells(cells, to, expected, notice):
    table = make_table(a=cells)
    model = fitted(ChangeKind(column="a", to=to), table)
    assert shown(model.apply(table)["a"]) == expected
    assert notice in str(model.notices[0]) if notice else not model.notices


def test_numbers_become_labels_in_ascending_order_for_any_rows():
    model = fitted(ChangeKind(column="a", to="nominal"), TABLE)
    other = model.apply(make_table(a=[3, 7]))["a"]
    assert (other.labels, shown(other)) == (("1", "3"), ["3", "?"])


def test_words_cannot_become_dates():
    with pytest.raises(Problem, match="reads as a date"):
        fitted(ChangeKind(column="size", to="date"), TABLE)


def test_ordering_labels_changes_no_cell():
    column = filtered(OrderLabels(column="size", labels=("low", "mid")), TABLE)["size"]
    assert column.labels == ("low", "mid", "high")
    assert column.ordered
    assert shown(column) == shown(TABLE["size"])


def test_a_renamed_target_stays_the_target_and_new_files_use_the_old_names():
    steps = (Rename(column="y", name="결과"), Rename(column="a", name="b"))
    chain, table = finish(Pipeline(steps=steps, target="결과").fit(TABLE))
    assert (table.names, table.target) == (("b", "size", "결과"), "결과")
    assert chain.raw_sources(["b"]) == ("a",)
    with pytest.raises(Problem, match="already"):
        fitted(Rename(column="a", name="y"), TABLE)


def test_roles_and_dropping():
    assert [c.name for c in filtered(SetAside(columns=("a",)), TABLE).inputs] == ["size"]
    assert filtered(DropColumns(columns=("a",)), TABLE).names == ("size", "y")
    with pytest.raises(Problem, match="must stay"):
        fitted(DropColumns(columns=TABLE.names), TABLE)


def test_cells_are_edited_by_row_id():
    shuffled = TABLE.take(np.array([3, 1]))
    assert shown(filtered(EditCell(row=2, column="a", value="1,500"), shuffled)["a"]) == [
        "3",
        "1500",
    ]
    assert shown(filtered(EditCell(row=4, column="size", value="새"), shuffled)["size"])[0] == "새"
    assert shown(filtered(EditCell(row=4, column="a", value=""), shuffled)["a"])[0] == "?"
    with pytest.raises(Problem, match="holds numbers"):
        fitted(EditCell(row=2, column="a", value="many"), TABLE)


def test_chosen_rows_keep_their_ids():
    assert filtered(KeepRows(ids=np.array([4, 2])), TABLE).ids.tolist() == [2, 4]
    assert filtered(KeepRows(ids=np.array([4, 2]), keep=False), TABLE).ids.tolist() == [1, 3]
    with pytest.raises(Problem, match="no rows"):
        fitted(KeepRows(ids=TABLE.ids, keep=False), TABLE)


def test_added_columns_follow_ids_and_a_new_file_is_told_that_it_lacks_them():
    step = AddColumns(ids=np.array([4, 1]), columns=(Column("k", np.array([7.0, 8])),), drop=("a",))
    chain, table = finish(Pipeline(steps=(step,), target="y").fit(TABLE))
    assert (table.names, shown(table["k"])) == (("size", "y", "k"), ["8", "?", "?", "7"])
    with pytest.raises(Problem, match="lack k"):
        chain.new_rows(TABLE, ["size", "k"])
    assert shown(chain.new_rows(TABLE, ["size"])[0]["size"]) == shown(TABLE["size"])
