"""Finding the table in text as people save and type it."""

import numpy as np
import pytest

from tests.workbench.files.reading_support import cells, read, refusal, said
from workbench.files.text import decoding

CLEAN = "town,price,sold\nOslo,2.5,10\nLima,4,30\nOslo,1.25,25\nLima,8,20\n"
CELLS = {
    "town": ["Oslo", "Lima", "Oslo", "Lima"],
    "price": [2.5, 4, 1.25, 8],
    "sold": [10, 30, 25, 20],
}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.strip(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", " \n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("0\n", "0,,\n"),
        CLEAN.replace("\nLima,4", "\n  \n,,\nLima,4"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("Oslo", "\u00a0Oslo\0", 1),
        CLEAN.replace("Oslo", "'Oslo'"),
        CLEAN + ",,\n,,\n\x1a",
        "\ufeff" + CLEAN,
        "\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        ",,,\n" + "".join(f",{line}\n" for line in CLEAN.splitlines()),
        "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
        CLEAN.encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
    ],
)
def test_an_ordinary_file_reads_like_the_clean_one_and_needs_no_notice(text):
    result = read(text)
    assert cells(result.table) == CELLS
    assert not result.notices


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Sales\n" + CLEAN, "Titles"),
        ("Sales, spring\n\n" + CLEAN, "Titles"),
        ("Exported by,Kim\nRows,4\n" + CLEAN, "Titles"),
        ("Exported by,Kim,\nRows,4,\n,,\n" + CLEAN, "Titles"),
        ("# made with a, b, c, d\n" + CLEAN, "Titles"),
        ("place,figures,\n" + CLEAN, "Titles"),
        ("place,figures,figures\n" + CLEAN, "Titles"),
        ("```csv\n" + CLEAN + "```\n", "Notes"),
        (CLEAN + "Source: the shop\nall rights reserved\n", "Notes"),
        (CLEAN + "\ncounted in spring,,\n", "Notes"),
        (CLEAN.replace("sold\n", "sold\n,EUR,pieces\n"), "units"),
        (CLEAN.replace("sold\n", "sold\n(name),(€),(1000)\n"), "units"),
        (CLEAN + "Total,15.75,85\n", "totals row on line 6 was left out"),
        (CLEAN + "합계,,85\n\n자료: 통계청\n", "totals row on line 6 was left out"),
        (
            "| town | price | sold |\n|---|---|---|\n"
            + "".join(f"| {line.replace(',', ' | ')} |\n" for line in CLEAN.splitlines()[1:]),
            "skipped",
        ),
    ],
)
def test_what_surrounds_the_table_is_left_out_with_a_notice(text, words):
    result = read(text)
    assert cells(result.table) == CELLS
    assert words in said(result)


@pytest.mark.parametrize("row", ["Total,99,1", ",15.75,85", "All towns,15.75,85"])
def test_a_doubtful_totals_row_is_kept_with_a_notice(row):
    result = read(CLEAN + row)
    assert result.table.rows == 5
    assert "line 6 looks like a total" in said(result)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1,2\n3,4\n5,9\n", ["column1", "column2"], 3),
        ("1,,,\n3,4,1,1\n5,9,2,2\n", ["column1", "column2", "column3", "column4"], 3),
        ("low,red\nlow,blue\nhigh,red\n", ["column1", "column2"], 3),
        ("2001,a\n2002,b\n2003,c\n", ["column1", "column2"], 3),
        ("size,colour\nlow,blue\nhigh,red\n", ["size", "colour"], 2),
        (",colour\n0,blue\n1,red\n2,red\n", ["column1", "colour"], 3),
        (",value\nx,1.5\ny,2\nz,7\n", ["column1", "value"], 3),
        ("town,2020\nOslo,5\nLima,7\n", ["town", "2020"], 2),
        ("0,1,2\n0.5,1.5,0.1\n0.2,0.1,7\n", ["0", "1", "2"], 2),
        ("town,2020-01,2020-02\nOslo,5,6\nLima,7,8\n", ["town", "2020-01", "2020-02"], 2),
        ('"a","b"\n"1",5,"x"\n"2",7,"y"\n', ["column1", "a", "b"], 2),
        ("a,a,a_2,\n1,2,3,4\n5,6,7,9\n", ["a", "a_3", "a_2", "column4"], 2),
        ('"weight\n(kg)",b\n1,2\n', ["weight (kg)", "b"], 1),
        (
            "town,2021,,2022,\n,m,f,m,f\nOslo,1,2,3,4\nLima,5,6,7,9\n",
            ["town", "2021 m", "2021 f", "2022 m", "2022 f"],
            2,
        ),
        ("name,score\nAnn,absent\nBo,5\nCy,7\nDi,4\n", ["name", "score"], 4),
        ("name,score\nAnn,3\n\nBo,absent\nCy,7\nDi,4\nEd,4\n", ["name", "score"], 5),
        ("height\n1,5\n1,75\n2\n", ["height"], 3),
    ],
)
def test_the_header_is_told_from_the_data(text, names, rows):
    table = read(text).table
    assert (list(table.names), table.rows) == (names, rows)


def test_options_overrule_the_guesses_and_the_resolved_ones_read_the_same():
    assert read(CLEAN, header_row=0).table.rows == 5
    assert read("x,y\n1,2\n3,4\n5,6\n", header_row=2).table.names == ("1", "2")
    assert read("a:b\n1:2\n", separator=":").table.names == ("a", "b")
    assert read("имя,b\nя,1\n".encode("cp1251"), encoding="cp1251").table.names[0] == "имя"
    text = ("제목\n\n" + CLEAN.replace(",", ";")).encode("cp949")
    options = read(text).options
    assert (options.encoding, options.separator, options.header_row) == ("cp949", ";", 3)
    assert cells(read(text, **vars(options)).table) == CELLS
    assert read(CLEAN, max_rows=2).table.rows == 2


@pytest.mark.parametrize(
    "text",
    [
        'mpg cyl name\n18.0   8   "ford torino"\n 9.5   4   "fiat 128"\n15.0   8   "amc rebel"\n',
        'mpg cyl\tname\n18.0   8\t"ford torino"\n9.5   4\t"fiat 128"\n15.0   8\t"amc rebel"\n',
    ],
)
def test_columns_lined_up_with_spaces(text):
    assert cells(read(text, "cars.data").table)["name"] == ["ford torino", "fiat 128", "amc rebel"]


def test_quotes_inside_a_cell_are_letters():
    table = read('item,n\n5" nail,1\n"Best" burger,2\n\'tis,3\n"a ""b""",4\n').table
    assert table["item"].labels == ('5" nail', '"Best" burger', "'tis", 'a "b"')


@pytest.mark.parametrize(
    ("text", "name", "words"),
    [
        ("mass, kg;height, m\n1,5;2,5\n3,25;4,5\n7,5;1,1\n", "t.csv", "“;”"),
        ('"a,b"\n"1,2"\n"3,4"\n', "t.csv", "“,”"),
        ("travel mode\ncity bus\non foot\ncity bus\n", "t.txt", "at spaces"),
        ('a,b\n1,x\n4,"\n5,y\n6,"\n7,z\n', "t.csv", "whole rows"),
    ],
)
def test_a_doubtful_splitting_is_said(text, name, words):
    assert words in said(read(text, name))


def test_line_breaks_in_cells_do_not_mislead_about_the_separator():
    text = "a,b\n" + "".join(f'{n % 5},"l1; x; y\nl2; z; w\nl3; q; r"\n' for n in range(900))
    assert read(text).table.rows == 900


def test_short_rows_are_named():
    result = read(CLEAN.replace("Lima,4,30", "Lima,4"))
    assert cells(result.table)["sold"] == [10, None, 25, 20]
    assert "line 3" in said(result)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace("Oslo,2.5", "Oslo,2,5"), "line 2"),
        (CLEAN.replace("Lima,8", "Lima, Peru,8"), "line 5"),
        (CLEAN.replace("\n", ",\n").replace("Lima,4,30,", "Lima,4,5,30"), "line 3"),
        ('a,b\n"x\ny",1\nz,2\nz,2,3\nz,4\n', "line 5"),
        ('a,b\n1,"open\n2,x\n3,"quoted"\n4,y\n', "line 2"),
        ("a,b\n1,5,x\n2,5,y\n7,1,z\n", "line 2"),
        ("a,b\n", "no rows"),
        ("", "empty"),
        (" \n\n", "empty"),
        (",,\n,,\n", "empty"),
        (bytes(range(256)) * 4, "binary"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", "binary"),
        ('[{"a": 1, "b": 2},\n{"a": 3, "b" 4}]', "line 2"),
        (b"PK\x03\x04 and no more", "damaged"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(text, words):
    assert words in refusal(text)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"encoding": "klingon"}, "no encoding"),
        ({"encoding": "hex"}, "no encoding"),
        ({"encoding": "ascii"}, "line 6"),
        ({"separator": "::"}, "separator"),
        ({"header_row": 99}, "line 99"),
        ({"nominal": ("size",)}, "no column size"),
        ({"date_order": "ydm"}, "date order"),
    ],
)
def test_a_wrong_option_is_named(options, words):
    assert words in refusal(CLEAN + "Köln,1,1\n", **options)


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("서울", "cp949"), ("Zürich", "cp1252"), ("São Paulo", "cp1252"), ("✅ №5 ㎡", "utf-8")],
)
def test_one_foreign_word_far_down_decides_the_encoding(word, encoding):
    text = "town,n\n" + "Oslo,1\n" * 20_000 + f"{word},2\n" + "Oslo,1\n" * 20_000
    assert read(text.encode(encoding)).table["town"].labels == ("Oslo", word)


def test_block_boundaries_change_nothing(monkeypatch):
    rows = [f'{n % 7},"a,\n\n""{n % 3}""",{n / 4},{n % 5},{n % 2}\n' for n in range(900)]
    rows[700] = '007,NA,NA,"1,250",\n\n,,,,\n'
    text = "code,note,x,y,z\n" + "".join(rows)
    whole = read(text)
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 100)
    assert cells(read(text).table) == cells(whole.table)
    assert "007" in whole.table["code"].labels
    assert whole.table["note"].missing == 1
    assert np.nanmax(whole.table["y"].values) == 1250
    assert "line 2702" in refusal(text + "1,2,3,4,5,6\n")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,1,target\n0.5,0.2,a\n0.4,0.3,b\n0.1,0.1,a\n", ("0", "1", "target")),
        (",0,1\n0,0.5,0.2\n1,0.4,0.3\n2,0.1,0.1\n", ("column1", "0", "1")),
        ("0,1\n0.1,1.1\n0.2,1.2\n0.3,1.3\n", ("column1", "column2")),
        ("0,1,a\n1,1,b\n1,0,b\n0,0,c\n", ("column1", "column2", "column3")),
    ],
)
def test_two_columns_numbered_by_pandas(text, names):
    assert read(text).table.names == names


def test_a_quoted_empty_cell_in_a_lone_column_is_missing():
    assert cells(read('x\n""\n1.5\n""\n""\n3\n\n4\n""\n').table) == {
        "x": [None, 1.5, None, None, 3, 4, None]
    }
    assert cells(read('x\nH\n""\n"a\n""\nb"\nH\n').table) == {"x": ["H", None, 'a\n"\nb', "H"]}


def test_thousands_points_beside_decimal_commas_get_a_notice():
    assert "If it means 1200" in said(read('a,b\n"1,5",1.200\n"2,25",3.400\n'))
    assert not read("a,b\n1.5,1.200\n2.25,3.400\n").notices
