"""Write, then read: the same cells come back."""

import csv
import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algorithms.core.table import Column, Table
from algorithms.core.text import Problem
from tests.support import make_table, sample_table
from tests.workbench.files.reading_support import cells
from workbench.files.export.writing import write_table, writing
from workbench.files.reading import read_table

WEKA = Path("/usr/share/java/weka.jar")
PIECES = [*"가똠é😀ab ,;|\t\n\"'\\%{}=+-@?#<>&", "=SUM(A1)", "_x000D_", "<r>", "</r>", "''"]

texts = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
# Formats that declare no kinds trim their cells, and take "-" or "?" alone for a gap.
words = st.tuples(texts, texts).map(lambda ends: "x".join(ends).strip())
numbers = st.floats(allow_infinity=False, allow_subnormal=False)
dates = st.integers(-3 * 10**9, 5 * 10**9).map(float) | st.just(np.nan)


@st.composite
def tables(draw, labels, names):
    rows = draw(st.integers(1, 8))
    columns = []
    for name in draw(st.lists(names, min_size=1, max_size=4, unique=True)):
        kind = draw(st.sampled_from(["numeric", "nominal", "date", "text"]))
        declared = draw(st.lists(labels, min_size=1, max_size=4, unique=True))
        codes = st.sampled_from([*range(len(declared)), np.nan])
        cell = {"numeric": numbers, "date": dates}.get(kind, codes)
        values = np.array(draw(st.lists(cell, min_size=rows, max_size=rows)), float)
        ordered = kind == "nominal" and draw(st.booleans())
        columns.append(
            Column(name, values, kind, tuple(declared) if cell is codes else (), ordered)
        )
    weights = st.lists(st.sampled_from([1, 1, 0, 0.1, 3]), min_size=rows, max_size=rows)
    return Table.of(columns, None, np.array(draw(weights), float))


def there_and_back(table, suffix):
    with tempfile.TemporaryDirectory() as folder:
        write_table(table, Path(folder) / f"표{suffix}")
        return read_table(Path(folder) / f"표{suffix}")


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
@given(tables(words, words.map(lambda word: word.replace("x", "n").replace("\n", "_"))))
def test_the_same_cells_come_back(suffix, table):
    assert cells(there_and_back(table, suffix)) == cells(table)


@given(tables(texts | st.just("\r\n"), texts.filter(bool)))
def test_arff_keeps_kinds_label_order_and_weights_too(table):
    back = there_and_back(table, ".arff")
    assert cells(back) == cells(table)
    assert back.weights.tolist() == table.weights.tolist()
    for before, after in zip(table.columns, back.columns, strict=True):
        assert (after.kind, after.ordered) == (before.kind, before.ordered)
        assert after.labels == before.labels or before.kind == "text"


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".arff"])
@pytest.mark.parametrize(
    "columns",
    [
        {"1": [1, 5], "2": [2.5, 7]},
        {"a": ["a", "b", "a"]},
        {"x": [None, 1, None], "y": [None, "NA", "b"]},
        {"sign": ["+", "-", "+"], "n": [-1, -2, 1e300]},
    ],
)
def test_tables_that_could_be_mistaken_for_others(suffix, columns):
    table = make_table(**columns)
    assert cells(there_and_back(table, suffix)) == cells(table)


def test_no_cell_or_name_can_run_as_a_formula(tmp_path):
    risky = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", "'=1"]
    table = make_table(**{"=cmd": risky, "n": [-1.5] * 6})
    write_table(table, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert rows == [["'=cmd", "n"], *(["'" + cell, "-1.5"] for cell in risky)]
    write_table(table, tmp_path / "t.xlsx")
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "t.xlsx").read("xl/worksheets/sheet1.xml")


@pytest.mark.skipif(not (WEKA.exists() and shutil.which("java")), reason="WEKA is not installed")
def test_weka_reads_our_arff_and_we_read_what_it_writes_back(tmp_path):
    labels = ("it's", 'a "b"', "50%, {or} so", "가\n나", "?", "back\\slash", "")
    codes = np.arange(7.0)
    table = Table.of(
        [
            Column("the label", codes, "nominal", labels),
            Column("글", codes, "text", labels),
            Column("when", codes * 90061.5, "date"),
            Column("x", np.array([1, np.nan, -0.25, 1e20, 0, 5, 6])),
        ],
        None,
        np.array([1, 2, 0.5, 1, 1, 1, 1]),
    )
    write_table(table, tmp_path / "ours.arff")
    java = ["java", "-Dfile.encoding=UTF-8", "-Duser.timezone=UTC", "-cp", str(WEKA)]
    files = ["-i", str(tmp_path / "ours.arff"), "-o", str(tmp_path / "theirs.arff")]
    subprocess.run([*java, "weka.filters.AllFilter", *files], check=True, capture_output=True)
    back = read_table(tmp_path / "theirs.arff")
    assert cells(back) == cells(table)
    assert back.weights.tolist() == table.weights.tolist()


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".arff"])
def test_a_stopped_write_leaves_the_earlier_file_alone(tmp_path, suffix):
    path = tmp_path / f"t{suffix}"
    path.write_text("earlier")
    steps = writing(sample_table("digits"), path)
    next(steps)
    steps.close()
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


def test_a_full_disk_leaves_the_earlier_file_alone(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    path = tmp_path / "t.csv"
    path.write_text("earlier")
    with pytest.raises(Problem, match="No space left"):
        write_table(sample_table("iris"), path)
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("table", "name", "words"),
    [
        (make_table(a=[1]), "t.doc", "must end in"),
        (make_table(a=[1]), "nowhere/t.csv", "does not exist"),
        (make_table(a=["x" * 40_000]), "t.xlsx", "32,767"),
        (make_table(a=[1]).take(np.zeros(2**20, int)), "t.xlsx", "at most"),
    ],
)
def test_what_cannot_be_written_is_refused(tmp_path, table, name, words):
    with pytest.raises(Problem, match=words):
        write_table(table, tmp_path / name)
    assert not list(tmp_path.iterdir())


TYPED = [
    ["phone", "sku", "version", "country", "income", "day", "paid", "share", "x"],
    ["+821012345678", "12E3", "1.10", "NA", "NA", "31/01/2024", "$1,200", "7%", "1.50e-03"],
    ["+14155550100", "3E10", "1.1", "US", "20", "01/02/2024", "-$3", "81.5%", "-.5"],
    ["+442071838750", "1E5", "2.0", "KR", "", "?", "-", "0%", "0.000010"],
]


def written_rows(table, path):
    write_table(table, path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def typed_table(rows, path):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return read_table(path)


@pytest.mark.parametrize("block", [2**21, 64])
def test_unchanged_columns_are_written_as_typed(tmp_path, monkeypatch, block):
    monkeypatch.setattr("workbench.files.text.decoding.BLOCK_BYTES", block)
    rows = TYPED + TYPED[1:] * 200
    table, out = typed_table(rows, tmp_path / "in.csv"), tmp_path / "out.csv"
    assert written_rows(table, out) == rows
    assert written_rows(table.take(np.array([2, 0])), out) == [TYPED[0], TYPED[3], TYPED[1]]
    doubled = table.put(table["version"].changed(values=2 * table["version"].values))
    assert [row[2] for row in written_rows(doubled, out)[:4]] == ["version", "2.2", "2.2", "4"]
    assert cells(there_and_back(table, ".xlsx")) | {"sku": 0} == cells(table) | {"sku": 0}


@pytest.mark.parametrize("separator", [",", ";", " "])
def test_every_notation_of_a_large_file_comes_back(tmp_path, monkeypatch, separator):
    monkeypatch.setattr("workbench.files.text.decoding.BLOCK_BYTES", 2**12)
    chance = np.random.default_rng(1)
    formats = ["{!r}", "{:.2f}", "{:.0f}", "{:.18e}", "{:.2E}", "{:+.1f}", "{:.12f}", "{:g}"]
    numbers = chance.normal(size=400) * 10.0 ** chance.integers(-7, 7, 400)
    rows = [[form.format(number) for form in formats] for number in numbers.tolist()]
    rows[350] = ["NA", "null", "?", "N/A", "NaN", "5.", "-0", "1e5"]
    if separator == ";":
        rows = [[cell.replace(".", ",") for cell in row] for row in rows]
    lines = [separator.join(f'"{c}"' if n % 7 == 1 else c for c in r) for n, r in enumerate(rows)]
    (tmp_path / "in.txt").write_text("\n".join([separator.join("abcdefgh"), *lines]))
    assert written_rows(read_table(tmp_path / "in.txt"), tmp_path / "out.csv")[1:] == rows


def test_ids_of_sixteen_digits_go_into_a_sheet_as_text(tmp_path):
    write_table(make_table(card=[4111111111111111, 5], n=[1, 2]), tmp_path / "t.xlsx")
    sheet = zipfile.ZipFile(tmp_path / "t.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"<t>4111111111111111</t>" in sheet and b"<v>2</v>" in sheet


@pytest.mark.parametrize(("suffix", "told"), [(".csv", 1), (".xlsx", 1), (".arff", 0)])
def test_dropping_the_weights_is_said(tmp_path, suffix, told):
    table = Table.of(make_table(a=[1, 2]).columns, None, np.array([1, 2.5]))
    assert len(write_table(table, tmp_path / f"t{suffix}")) == told
    assert not write_table(make_table(a=[1, 2]), tmp_path / f"t{suffix}")
