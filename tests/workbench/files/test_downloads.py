"""Web tables, archives, JSON, Parquet and SAS, and small files that unpack to something huge."""

import datetime
import gzip
import io
import json
import struct
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from tests.workbench.files.reading_support import FILES, cells, read, refusal, said
from workbench.files import limits
from workbench.files.reading import read_table

CSV = "x,y\n1.5,a\n2,b\n4,a\n"
CELLS = {"x": [1.5, 2, 4], "y": ["a", "b", "a"]}
RECORDS = [{"x": 1.5, "y": "a"}, {"y": "b", "x": 2}, {"x": 4, "y": "a"}]


def zipped(entries):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return data.getvalue()


def workbook(fill):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        fill(book, book.add_worksheet())
    return data.getvalue()


def opendocument(rows):
    content = f'<table:table table:name="s">{rows}</table:table>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<m/>", "content.xml": content})


def binary_workbook(rows, strings):
    """`rows` maps a row's number to its cells by column: a string's index, or a percentage."""

    def record(kind, body=b""):
        def number(n):
            return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + number(n >> 7)

        return number(kind) + number(len(body)) + body

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    sheet = record(148, bytes(16)) + record(145)
    for number, row in rows.items():
        sheet += record(0, struct.pack("<I", number) + bytes(21))
        for column, cell in row.items():
            shared = isinstance(cell, int)
            body = struct.pack("<III" if shared else "<IId", column, not shared, cell)
            sheet += record(7 if shared else 5, body)
    styles = b"".join(record(47, struct.pack("<HH", 0, code) + bytes(12)) for code in (0, 9))
    count = struct.pack("<II", len(strings), len(strings))
    link = (
        '<Relationships><Relationship Id="r1" Target="worksheets/s.bin" Type="http://schemas.'
        'openxmlformats.org/officeDocument/2006/relationships/worksheet"/></Relationships>'
    )
    book = record(156, bytes(8) + wide("r1") + wide("s")) + record(144) + record(132)
    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "xl/workbook.bin": book,
            "xl/_rels/workbook.bin.rels": link,
            "xl/styles.bin": record(617, struct.pack("<I", 2)) + styles + record(618),
            "xl/sharedStrings.bin": record(159, count)
            + b"".join(record(19, b"\0" + wide(text)) for text in strings),
            "xl/worksheets/s.bin": sheet + record(146) + record(130),
        }
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv.gz", gzip.compress(CSV.encode())),
        ("t.zip", zipped({"../자료/t.csv": CSV, "README.txt": "x", "__MACOSX/._t.csv": "x"})),
        ("t.json", json.dumps(RECORDS, indent=1)),
        ("t.jsonl", "\n".join(map(json.dumps, RECORDS))),
        ("t.json", json.dumps({"response": {"count": 3, "items": {"item": RECORDS}}})),
        *(("t.json", pd.DataFrame(CELLS).to_json(orient=o)) for o in ("split", "columns", "index")),
        ("t.html", pd.DataFrame(CELLS).to_html(index=False)),
        (
            "t.xls",
            '<?xml version="1.0"?><Workbook><Worksheet ss:Name="s"><Table>'
            + "".join(
                f'<Row><Cell ss:Index="2"><Data>{x}</Data></Cell>'
                f"<Cell><Data>{y}</Data></Cell></Row>"
                for x, y in (line.split(",") for line in CSV.split())
            )
            + "</Table></Worksheet></Workbook>",
        ),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_the_same_table_in_each_wrapping(name, content):
    assert cells(read(content, name).table) == CELLS
    assert read(content, name, max_rows=2).table.rows == 2


def test_an_archive_must_hold_one_table():
    assert "a.csv, b.csv" in refusal(zipped({"a.csv": CSV, "b.csv": CSV}), "t.zip")
    assert "damaged" in refusal(gzip.compress(CSV.encode())[:-9], "t.gz")
    assert (
        read(zipped({"t.xlsx": (FILES / "title_rows.xlsx").read_bytes()}), "t.zip").table.rows == 10
    )
    pair = {path.name: path.read_bytes() for path in FILES.glob("plants.*")}
    assert cells(read(zipped(pair), "t.zip").table) == cells(read_table(FILES / "plants.data"))


def test_a_web_table_with_spans_among_other_things():
    page = """<html><script>var t = "<table><tr><td>no"</script><img src="logo.png">
    <table><tr><td>menu<td><table>
    <tr><th rowspan=2>town<th colspan=2>2023<tr><th>m<th>f
    <tr><td rowspan=2>A &amp; B<td>1,200<td>&nbsp;<tr><td><b>3</b><td>4<tr><td>C<td>5<td>6
    </table></table>"""
    assert cells(read(page, "t.xls").table) == {
        "town": ["A & B", "A & B", "C"],
        "2023 m": [1200, 3, 5],
        "2023 f": [None, 4, 6],
    }


def test_json_keeps_long_ids_and_flattens_inner_records():
    records = [{"id": 2**60 + n, "at": {"town": "a"}, "ok": bool(n), "v": None} for n in (0, 1)]
    assert cells(read(json.dumps(records), "t.json").table) == {
        "id": [str(2**60), str(2**60 + 1)],
        "at.town": ["a", "a"],
        "ok": ["false", "true"],
        "v": [None, None],
    }
    assert "deeply" in refusal('{"a":' * 100_000, "t.json")


def test_parquet(tmp_path):
    words = Array(["가", None, "가"], DataType.string())
    columns = {
        "n": Array([1, None, 3], DataType.int64()),
        "f": Array([0.1, 2, None], DataType.float32()),
        "long": Array([2**60 + 1, None, 2**60 + 1], DataType.int64()),
        "word": words,
        "kind": words.cast(DataType.dictionary(DataType.int32(), DataType.string())),
        "ok": Array([True, False, None], DataType.bool()),
        "day": Array([19753, None, 0], DataType.int32()).cast(DataType.date32()),
        "at": Array([90 * 10**9, None, 0], DataType.int64()).cast(DataType.timestamp("ns")),
    }
    write_parquet(Table.from_pydict(columns), tmp_path / "t.parquet", compression="snappy")
    assert cells(read_table(tmp_path / "t.parquet")) == {
        "n": [1, None, 3],
        "f": [0.1, 2, None],
        "long": [str(2**60 + 1), None, str(2**60 + 1)],
        "word": ["가", None, "가"],
        "kind": ["가", None, "가"],
        "ok": ["True", "False", None],
        "day": ["2024-01-31", None, "1970-01-01"],
        "at": ["1970-01-01 00:01:30", None, "1970-01-01"],
    }
    assert "damaged" in refusal((tmp_path / "t.parquet").read_bytes()[:-20], "t.parquet")


def test_a_sas_transport_file(tmp_path):
    frame = pd.DataFrame({"SEQN": [7, 9, 12], **CELLS, "d": [datetime.date(2024, 1, 31)] * 3})
    pyreadstat.write_xport(frame, tmp_path / "t.xpt", column_labels={"x": "Length"})
    table = read_table(tmp_path / "t.xpt")
    assert cells(table) == {"SEQN": [7, 9, 12], **CELLS, "d": ["2024-01-31"] * 3}
    assert (table["SEQN"].identifies, table["x"].description) == ("id", "Length")


@pytest.mark.parametrize(
    ("written", "count", "day"),
    [("%tm", 769, "2024-02-01"), ("%tq", 257, "2024-04-01"), ("%tdCCYY-NN-DD", 1, "1960-01-02")],
)
def test_statas_periods_are_dates(tmp_path, written, count, day):
    frame = pd.DataFrame({"t": [count, np.nan], "x": [1, 2]})
    pyreadstat.write_dta(frame, tmp_path / "t.dta", variable_format={"t": written})
    assert cells(read_table(tmp_path / "t.dta"))["t"] == [day, None]


def test_scale_items_keep_numbers_labels_and_questions(tmp_path):
    scale = {1: "no", 2: "so-so", 3: "yes"}
    frame = pd.DataFrame({name: [1, 3, 2, 3] for name in ("a", "b", "c", "brand")})
    pyreadstat.write_sav(
        frame,
        tmp_path / "t.sav",
        column_labels={"a": "만족하십니까?"},
        variable_value_labels=dict.fromkeys(frame, scale),
        variable_measure={"a": "ordinal", "b": "scale", "brand": "nominal"},
    )
    table = read_table(tmp_path / "t.sav")
    assert [column.kind for column in table.columns] == [*["numeric"] * 3, "nominal"]
    assert (table["a"].label_of(3), table["a"].description) == ("yes", "만족하십니까?")
    assert dict(table["brand"].value_labels) == scale


def test_a_declared_weight_is_found_after_long_strings(tmp_path):
    frame = pd.DataFrame({"s": ["x" * 20, "y"], "n": [5, 6], "w": [2.5, np.nan]})
    pyreadstat.write_sav(frame, tmp_path / "t.sav", variable_value_labels={"n": {5: "five"}})
    data = bytearray((tmp_path / "t.sav").read_bytes())
    data[76:80] = struct.pack("<i", 5)  # the string takes three slots
    table = read(bytes(data), "t.sav").table
    assert (table.weights.tolist(), table["w"].aside) == ([2.5, 0], True)


def test_percentages_agree_in_every_format():
    def fill(book, sheet):
        sheet.write_column("B2", ["p", 0.07, 0.815], book.add_format({"num_format": "0.0%"}))

    cell = '<table:table-row><table:table-cell office:value-type="{}" office:{}/></table:table-row>'
    ods = cell.format("string", 'string-value="p"') + "".join(
        cell.format("percentage", f'value="{value}"') for value in (0.07, 0.815)
    )
    for name, content in {
        "t.csv": "p\n7%\n81.5%\n",
        "t.xlsx": workbook(fill),
        "t.ods": opendocument(ods),
        "t.xlsb": binary_workbook({0: {0: 0}, 1: {0: 0.07}, 2: {0: 0.815}}, ["p"]),
    }.items():
        assert cells(read(content, name).table) == {"p": [7, 81.5]}, name


@pytest.mark.parametrize("name", ["stray_mid.xlsx", "stray_far.xlsx"])
def test_a_stray_cell_is_named_and_left_out(name):
    result = read((FILES / name).read_bytes(), name)
    assert result.table.rows == 20 and len(result.table.columns) < 5
    assert "1048576" in said(result)


def test_a_stray_cell_in_a_binary_workbook():
    rows = {0: {0: 0}, 1: {0: 0.5}, 2: {0: 0.25}, 2**20 - 1: {2**14 - 1: 0}}
    result = read(binary_workbook(rows, ["p"]), "t.xlsb")
    assert result.table.rows == 2 and "XFD1048576" in said(result)


def test_a_small_file_that_unpacks_to_something_huge_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 10**6)
    long = "x" * 30_000

    def one_string(book, sheet):
        for row in range(300):
            sheet.write_row(row, 0, [long] * 10)

    def diagonal(book, sheet):
        for place in range(500):
            sheet.write(2000 * place, 30 * place, 1)

    repeated = (
        '<table:table-row table:number-rows-repeated="1000000"><table:table-cell '
        'table:number-columns-repeated="16000"><text:p>x</text:p></table:table-cell></table:table-row>'
    )
    for name, content in [
        ("t.xlsx", workbook(one_string)),
        ("t.xlsx", workbook(diagonal)),
        ("t.xlsb", binary_workbook({row: {0: 0} for row in range(3000)}, [long])),
        ("t.ods", opendocument(repeated)),
        ("t.html", "<table>" + "<tr><td colspan=999999 rowspan=999999>x" * 50),
        ("t.csv.gz", gzip.compress(b"0,0\n" * 10**6)),
        ("t.zip", zipped({"t.csv": b"0,0\n" * 10**6})),
    ]:
        assert "unpacks to more than" in refusal(content, name), name


@pytest.mark.parametrize("name", ["<script>x</script>", "<table><tr><td>", "<html>", '{"a":1}'])
def test_a_name_that_looks_like_markup_is_only_a_name(name):
    assert read(f"{name},y\n1,a\n2,b\n").table.names == (name, "y")
