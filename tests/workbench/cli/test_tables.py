"""Several files in the command, and `namu rerun`."""

import json
import shlex

import pandas as pd
import pytest

from algorithms.contract.steps import finish
from algorithms.filters.edits.steps import EditCell
from tests.workbench.shop import orders, write_shop
from workbench.cli import main
from workbench.files.project.archive import open_project, save_project
from workbench.session.command import arguments_for

GROUP = "--filter 'group by=customer summaries=count(),sum(amount)'"
JOIN = "--filter 'join file=customers.csv on=customer other=id'"
FIT = f"run linear-regression orders-jan.csv {GROUP} {JOIN} --target sum_amount"


@pytest.fixture
def namu(tmp_path, monkeypatch, capsys):
    write_shop(tmp_path)
    monkeypatch.chdir(tmp_path)

    def call(line, status=0):
        found = main(shlex.split(line) if isinstance(line, str) else line)
        out, error = capsys.readouterr()
        assert found == status, error
        return json.loads(out) if "--json" in line and not status else out + error

    return call


def project(name):
    return finish(open_project(name))


def test_a_log_is_grouped_and_joined_as_in_pandas(namu):
    namu(f"convert orders-jan.csv out.csv {GROUP} {JOIN}")
    totals = (
        orders(1, 51)
        .groupby("customer")
        .agg(count=("amount", "size"), sum_amount=("amount", "sum"))
    )
    expected = totals.join(pd.read_csv("customers.csv", index_col="id")).reset_index()
    pd.testing.assert_frame_equal(pd.read_csv("out.csv"), expected)
    assert namu(f"{FIT} --columns age --json")["columns"] == ["age"]
    assert namu("run join orders-jan.csv --set file=customers.csv --json")["model"]["unused"] == 12
    assert "is also an input" in namu(f"convert orders-jan.csv customers.csv {JOIN}", 2)


def test_a_folder_is_appended_with_its_sources_but_not_the_open_file_twice(namu, tmp_path):
    (tmp_path / "months").mkdir()
    for month in (1, 2, 10):
        orders(month, 3).to_csv(f"months/{month}.csv", index=False)
    (tmp_path / "months/notes.txt").write_text("not a log")
    namu("convert months/1.csv out.csv --filter 'append file=months'")
    found = pd.read_csv("out.csv").groupby("source", sort=False).size()
    assert list(found.items()) == [(f"{n}.csv", len(orders(n, 3))) for n in (1, 2, 10)]


def test_the_copied_command_and_new_raw_rows_both_work(namu):
    first = namu(f"{FIT} --save p.namu --json")
    again = namu([*arguments_for(project("p.namu").runs[0]), "--json"])
    assert again["evaluation"] == first["evaluation"]
    assert namu("predict p.namu orders-feb.csv --json")["rows"] == 60


def test_a_rerun_equals_a_run_on_the_new_file_and_keeps_the_old(namu):
    namu(f"{FIT} --test cv:5 --seed 3 --save p.namu")
    (found,) = namu("rerun p.namu orders-feb.csv --save q.namu --json")["runs"]
    fresh = namu(f"{FIT.replace('jan', 'feb')} --test cv:5 --seed 3 --json")
    assert found.keys() == fresh.keys()
    assert all(found[key] == fresh[key] for key in ("rows", "columns", "model", "evaluation"))
    assert [run.fitted.table.rows for run in project("q.namu").runs] == [51, 60]
    assert len(namu("rerun q.namu orders-jan.csv --json")["runs"]) == 1


def test_the_file_replaces_the_table_that_it_resembles(namu):
    namu(f"{FIT} --save p.namu")
    pd.read_csv("customers.csv").eval("age = age + 100").to_csv("older.csv", index=False)
    assert "has replaced" in namu("rerun p.namu older.csv --save q.namu")
    old, new = (run.fitted.table["age"].values for run in project("q.namu").runs)
    assert (new == old + 100).all()
    assert "no table" in namu("rerun p.namu older.csv --table absent", 2)


@pytest.mark.parametrize(
    "change",
    [
        lambda log: log.drop(columns="amount"),
        lambda log: log.rename(columns={"amount": "total"}),
        lambda log: log.assign(amount=["low", "high"] * (len(log) // 2) + ["low"] * (len(log) % 2)),
        lambda log: log.assign(amount=None),
    ],
)
@pytest.mark.parametrize("fit", [FIT, "run k-means orders-jan.csv"])
def test_a_missing_or_changed_column_is_named_and_nothing_is_lost(namu, tmp_path, fit, change):
    namu(f"{fit} --save p.namu")
    change(orders(2)).to_csv("bad.csv", index=False)
    assert "amount" in namu("rerun p.namu bad.csv --save q.namu", 2)
    assert not (tmp_path / "q.namu").exists()


def test_needless_and_new_columns_and_edited_cells_are_told(namu):
    namu(f"{FIT} --save p.namu")
    saved = project("p.namu")
    steps = (EditCell(row=1, column="amount", value="1e6"), *saved.dataset.steps)
    finish(save_project(saved.changed(dataset=saved.dataset.changed(steps=steps)), "p.namu"))
    orders(2).drop(columns="date").assign(tip=1.5).to_csv("other.csv", index=False)
    told = " ".join(namu("rerun p.namu other.csv --save q.namu --json")["notices"])
    assert "lacks date" in told and "set aside: tip" in told and "left out: Row 1" in told
    assert len(project("q.namu").dataset.steps) == 2


def test_changed_labels_are_not_written_as_they_were_typed(namu, tmp_path):
    (tmp_path / "in.csv").write_text("code,n\n007,1\nN/A,2\n008,3\n007,4\n")
    for step, cells in {
        "recode column=code old=007 new=first": ["first", "008", "first"],
        "order-labels column=code labels=008,007": ["007", "008", "007"],
    }.items():
        namu(f"convert in.csv out.csv --nominal code --filter '{step}'")
        written = pd.read_csv("out.csv", dtype=str, keep_default_na=False)["code"]
        assert list(written[[0, 2, 3]]) == cells
