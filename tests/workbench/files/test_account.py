"""Header blocks, summary rows, notes, row names and baskets."""

import csv
import io
import random

import pytest
import xlsxwriter

from tests.workbench.files.reading_support import FILES, cells, read, refusal, said
from workbench.files.reading import ImportOptions, read_table

BODY = "가,11,52,37,14\n나,25,16,77,81\n다,39,20,31,92\n라,43,64,15,26\n"
JOINED = ["곳", "A 남", "A 여", "B 남", "B 여"]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("곳,A,A,B,B\n곳,남,여,남,여", JOINED),
        (",A,,B,\n곳,남,여,남,여", JOINED),
        ("제목\n,,,,(단위: 명)\n곳,A,,B,\n,남,여,남,여", JOINED),
        ("곳,A,,B,\n,남,여,남,여\n,(명),(명),(명),(명)", JOINED),
        (",A,A,B,B\n,남,여,남,여\n곳,,,,", JOINED),
        ("곳,A,A,B,B\n곳,2022,2023,2022,2023", ["곳", "A 2022", "A 2023", "B 2022", "B 2023"]),
        ("곳,2022,,2023,\n,1,2,1,2", ["곳", "2022 1", "2022 2", "2023 1", "2023 2"]),
        ("곳,A,,B,\n,p,q,r,s", ["곳", "A p", "A q", "B r", "B s"]),
        ("곳,인구,,,\n,A,,B,\n,남,여,남,여", ["곳", *(f"인구 {name}" for name in JOINED[1:])]),
        ("곳,n,B,B,B\n곳,n,소계,남,여", ["곳", "n", "B 소계", "B 남", "B 여"]),
        ("곳,2023.09,2023.10,2023.11,2023.12", ["곳", "2023.09", "2023.10", "2023.11", "2023.12"]),
    ],
)
def test_the_lines_of_a_header_join(header, names):
    result = read(f"{header}\n{BODY}")
    assert (list(result.table.names), result.table.rows) == (names, 4)
    again = read(f"{header}\n{BODY}", header_row=result.options.header_row)
    assert cells(again.table) == cells(result.table)


def test_a_surveys_questions_describe_its_columns():
    ids = ",".join(f'"{{""ImportId"":""{name}""}}"' for name in "abc")
    rows = "".join(f"2024-05-0{n} 10:00:00,{n % 3 + 1},{'yn'[n % 2]}\n" for n in range(1, 7))
    table = read(f"StartDate,Q1,Q2\nStart Date,How happy are you?,Again?\n{ids}\n{rows}").table
    assert [column.kind for column in table.columns] == ["date", "numeric", "nominal"]
    assert (table.rows, table["Q1"].description) == (6, "How happy are you?")


def test_orange_declares_kinds_and_roles():
    rows = "".join(f"{n % 3}\tn{n}\t{n + 1}\t{'ab'[n % 2]}\t{n / 2}\n" for n in range(6))
    header = "k\tname\tw\ty\tx\nd\tstring\tc\tb a\tcontinuous\n\tmeta\tweight\tclass\t\n"
    table = read(header + rows, "t.tab").table
    assert [(c.name, c.kind) for c in table.inputs] == [("k", "nominal"), ("x", "numeric")]
    assert (table.y.labels, table.weights.sum()) == (("b", "a"), 21)
    assert read("C#x,cD#y\n1.5,0\n2,1\n4,1\n").table.y.labels == ("0", "1")


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("곳,a,비율\n전국,60,2.4\n가,10,1.5\n나,20,3.5\n다,30,2\n", 3),
        ("year,a\n2020,1\n2021,5\n2022,7\nTotal,13\n", 3),
        ("g,k,a\n합계,소계,33\nE,소계,3\nE,x,1\nE,y,2\nW,소계,30\nW,x,10\nW,y,20\n", 4),
        ("g,k,a\n전국,소계,43\nE,소계,3\nE,x,1\nE,y,2\nW,소계,30\nW,x,9\nW,y,21\nS,소계,10\n", 5),
        ("g,a\nx,1\ny,2\nEast total,3\nz,10\nw,20\nWest total,30\nGrand total,33\n", 4),
        ("g,s,a\n가,계,3\n나,계,30\n가,남,1\n나,남,10\n가,여,2\n나,여,20\n", 4),
        ("해,곳,a\n2021,전국,3\n2021,가,1\n2021,나,2\n2022,전국,9\n2022,가,4\n2022,나,5\n", 4),
        ('곳,a\n가,"1,200"\n나,"2,500"\n다,-\n계,"3,700"\n', 3),
    ],
)
def test_summary_rows_that_add_up_are_left_out_and_can_be_restored(text, rows):
    result = read(text)
    assert result.table.rows == rows and "left out" in said(result)
    assert result.table.columns[-1].kind == "numeric"
    assert read(text, keep_totals=True).table.rows == text.count("\n") - 1


@pytest.mark.parametrize(
    "text",
    [
        "quality,price\npoor,1\naverage,2\ngood,3\n",
        "plan,n\nall,4\nsome,1\nsome,3\nall,9\nnone,2\nall,1\nsome,5\n",
        "해,곳,a\n2021,가,1\n2021,나,2\n2021,전국,9\n",
        "name,a,b\nAnn,absent,absent\nBo,5,1\nCy,7,2\nDi,4,9\n",
        "name,a\n#1 fan,3\nBo,5\n#2 fan,4\n",
    ],
)
def test_data_that_resembles_a_summary_a_header_or_a_note_is_kept(text):
    assert read(text).table.rows == text.count("\n") - 1


def test_subtotals_are_named():
    result = read((FILES / "subtotals.csv").read_bytes())
    assert "소계" in said(result) and "소계" not in result.table["지점"].labels


def test_a_repeated_header_is_no_row_even_among_words():
    result = read("c,d\nu,v\nw,v\nc,d\nu,z\n")
    assert result.table.rows == 3 and "again on line 4" in said(result)


def test_an_unquoted_decimal_comma_is_not_taken_for_a_row_name():
    assert "line 2" in refusal("name,score\nAnn,1,5\nBo,2,5\nCy,3,25\n")


BASKETS = [
    ["whole milk", "bread"],
    ["bread", "nappies", "beer", "eggs"],
    ["tea"],
    ["whole milk", "nappies", "beer", "cola"],
    ["bread", "whole milk", "nappies"],
]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("dress", ["plain", "padded", "numbered"])
def test_baskets_keep_every_item(separator, dress):
    lines = {
        "plain": BASKETS,
        "padded": [basket + [""] * (4 - len(basket)) for basket in BASKETS],
        "numbered": [["TID", "items"], *([f"T{n}", *b] for n, b in enumerate(BASKETS))],
    }[dress]
    table = read("\n".join(map(separator.join, lines))).table
    held = [{c.name for c in table.inputs if c.values[row] == 0} for row in range(table.rows)]
    assert held == list(map(set, BASKETS))


def test_baskets_of_numbered_items_and_one_long_basket_far_down():
    table = read("1 2 5\n2 4\n2 3\n1 2 4\n" * 100 + "9 8 7 6 5 4 3\n", "t.dat").table
    assert (table.rows, len(table.columns)) == (401, 9)


@pytest.mark.parametrize("header", ["label\tmessage\n", ""])
def test_a_text_and_a_class(header):
    texts = [f'"Win {n} now, friend; call' if n % 3 else f"see you at {n}, ok?" for n in range(30)]
    rows = "".join(f"{'spam' if n % 3 else 'ham'}\t{text}\n" for n, text in enumerate(texts))
    label, message = read(header + rows, "messages.txt").table.columns
    assert (label.labels, message.labels) == (("ham", "spam"), tuple(texts))


def dressed(chance):
    """A random table, and its rows among random titles, header lines, totals and notes."""
    korean, groups, size = chance.random() < 0.5, chance.randint(2, 3), chance.randint(2, 4)
    stub = ["권역", "지점"] if korean else ["region", "branch"]
    levels = [
        chance.choice([["2022", "2023"], ["sales", "costs"], ["인구", "세대"]]),
        chance.choice([["남자", "여자"], ["low", "mid", "high"]]),
        ["p", "q"],
    ][: chance.randint(1, 3)]
    paths = [[]]
    for level in levels:
        paths = [[*path, name] for path in paths for name in level]
    scale = chance.choice([1, 10])
    body = [
        [
            f"G{'abc'[g]}",
            f"{'xyz'[g]}{'klmn'[n]}",
            *(chance.randint(10, 999) / scale for _ in paths),
        ]
        for g in range(groups)
        for n in range(size)
    ]
    names = [*stub, *map(" ".join, paths)]

    style, header = chance.choice(["repeated", "top", "bottom"]), []
    for depth in range(len(levels)):
        line = [path[depth] for path in paths]
        if style != "repeated":
            starts = [
                not n or paths[n - 1][: depth + 1] != p[: depth + 1] for n, p in enumerate(paths)
            ]
            line = [cell if start else "" for cell, start in zip(line, starts, strict=True)]
        named = {"repeated": depth, "top": 0, "bottom": len(levels) - 1}[style] == depth
        header.append([*(stub if named else ["", ""]), *line])
    if chance.random() < 0.3:
        header.append(["", "", *["(명)"] * len(paths)])

    def summary(labels, rows, divisor=1):
        sums = (sum(row[n] for row in rows) / divisor for n in range(2, len(names)))
        return [*labels, *(round(total, 1) for total in sums)]

    rows, subtotals = [], chance.choice([None, "above", "below"])
    for start in range(0, len(body), size):
        part = body[start : start + size]
        subtotal = [summary([part[0][0], "소계" if korean else "Subtotal"], part)]
        rows += {"above": subtotal + part, "below": part + subtotal, None: part}[subtotals]
        if not start and chance.random() < 0.2:
            rows += header
    total = [summary(["합계" if korean else "Total", ""], body)]
    mean = [summary(["평균" if korean else "Average", ""], body, len(body))]
    rows = chance.choice([rows, total + rows, rows + total, rows + total + mean])
    titles = [
        ["Branches by year"],
        ["Printed:", "2024-05-01"],
        [*[""] * (len(names) - 1), "(단위: 명)"],
    ]
    notes = [["Source: Office of Counts", " 2023"], ["주1) 잠정치"], ["※ rounded"]]
    above = chance.sample(titles, chance.randint(0, 2)) + [[]] * chance.randint(0, 1)
    below = [[]] * chance.randint(0, 1) + chance.sample(notes, chance.randint(0, 3))
    table = {name: [row[n] for row in body] for n, name in enumerate(names)}
    return table, above + header + rows + below


@pytest.mark.parametrize("seed", range(120))
def test_a_dressed_table_comes_back(seed, tmp_path):
    chance = random.Random(seed)
    table, rows = dressed(chance)
    if seed % 4:
        text = io.StringIO()
        width = max(map(len, rows)) * chance.randint(0, 1)
        padded = (row + [""] * (width - len(row)) for row in rows)
        csv.writer(text, delimiter=chance.choice(",;\t")).writerows(padded)
        assert cells(read(text.getvalue()).table) == table, text.getvalue()
    else:
        with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
            sheet, corner = book.add_worksheet(), chance.randint(0, 2)
            for number, row in enumerate(rows):
                sheet.write_row(corner + number, corner, row)
        assert cells(read_table(tmp_path / "t.xlsx", ImportOptions())) == table, rows
