"""ARFF files and C4.5 pairs."""

from pathlib import Path

import pytest

from algorithms.contract.steps import finish
from algorithms.core.text import Problem
from tests.workbench.files.reading_support import FILES, cells, read, refusal, said
from workbench.files.reading import read_table, reading

HEADER = "@relation r\n@attribute x numeric\n@attribute c {b,a,'?'}\n@data\n"
WEKA_EXAMPLES = sorted(Path("/usr/share/doc/weka/examples").glob("*.arff"))


def test_weights_and_the_declared_order_of_labels():
    table = read_table(FILES / "weighted.arff")
    assert table.weights.tolist() == [3, 3, 1, 0.5, 0.5]
    assert table["kind"].labels == ("moth", "fly")


@pytest.mark.parametrize(
    "rows",
    [
        "1,a\n?,b\n",
        "1 a\n?\tb",
        " 1 , 'a' \n\n? ,b,\n",
        '1,"a" % why\n%\n?,b\n',
        "{0 1,1 a}\n{0 ?}",
    ],
)
def test_every_way_of_writing_a_row(rows):
    assert cells(read(HEADER + rows, "t.arff").table) == {"x": [1, None], "c": ["a", "b"]}


def test_a_quoted_question_mark_is_a_label_and_the_content_names_the_format():
    assert cells(read(HEADER + "1,'?'\n2,?\n", "t.txt").table)["c"] == ["?", None]


def test_declared_kinds_stand_unless_categories_are_asked_for():
    text = HEADER.replace(" x ", " id ") + "1,a\n2,b\n3,a\n"
    assert not read(text, "t.arff").table["id"].aside
    assert read(text, "t.arff", nominal=("id",)).table["id"].labels == ("1", "2", "3")


@pytest.mark.parametrize(
    ("declared", "cell", "shown"),
    [
        ("", "2024-01-31T08:05:09", "2024-01-31 08:05:09"),
        ("yyyyMMdd", "20240131", "2024-01-31"),
        ("'dd MMM yy h:mm a'", "'31 Jan 24 3:05 PM'", "2024-01-31 15:05:00"),
        ("\"yyyy-MM-dd'T'HH:mmZ\"", "2024-01-31T09:00+0900", "2024-01-31"),
    ],
)
def test_date_formats(declared, cell, shown):
    text = f"@relation r\n@attribute d date {declared}\n@data\n{cell}\n"
    assert cells(read(text, "t.arff").table) == {"d": [shown]}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HEADER + "1,a\n2\n", "line 6"),
        (HEADER + "1,a,b\n", "line 5"),
        (HEADER + "1,a\n,a\n", "line 6"),
        (HEADER + "1,a\nten,a\n", "ten"),
        (HEADER + "True,a\n", "True"),
        (HEADER + "1,'a\n2,b'\n", "line 5"),
        (HEADER + "{2 1}\n", "sparse"),
        (HEADER + "{0 1,0 2}\n", "sparse"),
        (HEADER + "1,a,{-1}\n", "weight"),
        (HEADER, "no rows"),
        (HEADER.replace("@data", ""), "@data"),
        (HEADER.replace(" c ", " x "), "twice"),
        (HEADER.replace("numeric", "relational"), "relational"),
        ("x,c\n1,a\n", "line 1"),
    ],
)
def test_a_faulty_arff_file_is_refused_with_its_cause(text, words):
    assert words in refusal(text, "t.arff")


@pytest.mark.parametrize("path", WEKA_EXAMPLES, ids=lambda path: path.name)
def test_every_example_of_weka_opens_whole(path):
    rows = path.read_text(encoding="utf-8").lower().partition("\n@data")[2].split("\n")
    assert read_table(path).rows == sum(row.strip()[:1] not in ("", "%") for row in rows)


def read_pair(folder, names, data, opened="t.data"):
    (folder / "t.names").write_text(names, encoding="utf-8")
    (folder / "t.data").write_text(data, encoding="utf-8")
    return finish(reading(folder / opened))


@pytest.mark.parametrize("opened", ["t.data", "t.names"])
@pytest.mark.parametrize("comment", ["", "|1x3 Cross validator\n"])
def test_rows_of_a_pair_may_end_in_a_full_stop(tmp_path, opened, comment):
    names = ">50K, <=50K.\nage: continuous.\nland: U.S.A, Peru\n"
    result = read_pair(tmp_path, names, comment + "3.5, Peru, <=50K.\n?, U.S.A, >50K.\n", opened)
    assert cells(result.table) == {
        "age": [3.5, None],
        "land": ["Peru", "U.S.A"],
        "class": ["<=50K", ">50K"],
    }


def test_the_declarations_of_c50(tmp_path):
    names = (
        "ill.\nid: label.\nill: y, n.\nsize: [ordered] s, m\\, l.\nseen: date.\nk: discrete 5.\n"
    )
    result = read_pair(tmp_path, names, "p1,n,m\\, l,2024/01/31,u\np2,y,N/A,?,v\n")
    assert result.table.target == "ill"
    assert result.table["size"].ordered
    assert [column.name for column in result.table.inputs] == ["size", "seen", "k"]
    assert cells(result.table)["size"] == ["m, l", None]


def test_prose_in_a_names_file_is_passed_over(tmp_path):
    prose = "1. Title: Plants\n\n2. Sources:\n   (a) Creator: someone\n"
    result = read_pair(tmp_path, prose, "1.5,2,a\n2.5,7,b\n3,1,a\n")
    assert (result.table.rows, len(result.table.columns)) == (3, 3)
    assert "t.names" in said(result)


def test_a_pair_names_the_line_of_an_undeclared_label(tmp_path):
    with pytest.raises(Problem, match=r"line 2.*maybe"):
        read_pair(tmp_path, "y, n.\nx: continuous.\n", "1,y\n2,maybe\n")
