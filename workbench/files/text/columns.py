"""From the lines of a table's body to its columns."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Ints
from algorithms.core.table import Column
from algorithms.core.text import N_, Remark, Text
from workbench.files import limits
from workbench.files.draft import Draft
from workbench.files.kinds.cells import Numbers, Texts
from workbench.files.kinds.dates import as_months
from workbench.files.kinds.identifiers import set_identifiers_aside, weigh_by
from workbench.files.kinds.judging import DATE_NAME, Judge, signs_in, spelling_of
from workbench.files.kinds.labels import label_warnings, labelled
from workbench.files.kinds.numerals import BLANKS, COMMON_MARKERS, is_gap, is_marker, numeral
from workbench.files.layout.account import Account
from workbench.files.layout.names import unique_names
from workbench.files.layout.orange import Declaration
from workbench.files.layout.rows import Row
from workbench.files.layout.summaries import find_summaries, repeated_header, summary_label
from workbench.files.options import Conventions
from workbench.files.text.cells import Body
from workbench.files.text.decoding import Block
from workbench.files.text.formulas import without_apostrophe
from workbench.files.text.records import Dialect

_TOTAL = N_("The totals row on line {line} was left out: {text}")
_TOTALS = N_("{count} rows of totals were left out (line {lines}): {text}")
TOTALS_NOTICES = (_TOTAL, _TOTALS)

_NAMED_ROWS = 12
_GAPS = {*BLANKS, *COMMON_MARKERS}
# 1.200 may be 1200 beside decimal commas, and in a sheet, whose own numbers have no such zeros.
_GROUPED_TEXT = re.compile(r"[+-]?[1-9]\d{0,2}\.\d\d0")


def read_columns(
    blocks: list[Block], dialect: Dialect, account: Account, draft: Draft, sheet: bool
) -> Steps[None]:
    """`blocks` hold the body alone."""
    restore = str if sheet else without_apostrophe
    names, head = unique_names([restore(name) for name in account.names]), account.head
    decimal = "." if sheet else draft.options.decimal or _decimal_mark(head, dialect)
    span = max(len(names), *(len(row.cells) for row in head))
    limits.check_shape(0, span)
    judge = Judge(draft, draft.options.decimal or decimal, _usual(draft, head, dialect))
    worded = {name for n, name in enumerate(names) if _is_worded(name, account, n, draft)}
    samples = {name: [row[place] for row in head] for place, name in enumerate(names)}
    if sheet or (decimal == "." and _marks_seen(head) == {","}):
        judge.suspect = {n for n in names if any(map(_GROUPED_TEXT.fullmatch, samples[n]))}
    as_text = [
        place
        for place, name in enumerate(names)
        if name in worded or not _is_plain(name, samples[name], decimal, judge)
    ]
    repeating = {n for n in as_text if 2 * len(set(samples[names[n]])) < len(head)}
    body = Body(blocks, dialect, decimal, len(names), span, repeating)
    cells = yield from body.columns(as_text)
    cells = yield from _data_rows(cells, body, account, draft)

    # Numbers and dates come first, since they show which words stand for a missing value.
    columns: dict[str, Column] = {}
    for name, parsed in zip(names, cells, strict=True):
        if isinstance(parsed, Numbers):
            spelling = spelling_of(parsed.values, parsed.forms, parsed.literals, decimal)
            columns[name] = Column(name, parsed.values, spelling=spelling)
            judge.note_mark(name, signs_in(samples[name]), decimal)
            judge.markers |= parsed.gap_markers()
            yield Step()
        elif name in worded:
            if all(is_gap(cell) or numeral(cell) for cell in parsed.cells[:1000]):
                judge.markers.update(filter(is_marker, parsed.cells))
        elif column := (yield from judge.values(name, parsed)):
            columns[name] = column
    plain = [columns[n] for n, c in zip(names, cells, strict=True) if isinstance(c, Numbers)]
    for name, parsed in zip(names, cells, strict=True):
        if isinstance(parsed, Texts) and name not in columns:
            missing = judge.markers
            if trained := draft.trained(name):
                missing = set(filter(is_marker, parsed.cells)).difference(trained.labels)
            columns[name] = yield from labelled(name, parsed, missing, restore)
            chosen = name in draft.options.nominal or (trained and trained.labelled)
            for warning in () if chosen else label_warnings(columns[name]):
                draft.warn(name, warning)

    for place, (name, given) in enumerate(zip(names, account.names, strict=True)):
        column = replace(columns[name], description=account.description(place))
        if given or column.missing < len(column.values) or any(samples[name]):
            if account.header and name != restore(given):
                column = _renamed(column, given, draft)
            _add_declared(column, account.declaration(place), draft)
    set_identifiers_aside(draft)
    _remark_on_numbers(plain, body, draft)


def _is_worded(name: str, account: Account, place: int, draft: Draft) -> bool:
    """Whether the user, the training data or the file itself says that the column holds labels."""
    trained = draft.trained(name)
    declared = account.declaration(place).type in ("nominal", "text")
    return name in draft.options.nominal or (trained.labelled if trained else declared)


def _is_plain(name: str, sample: list[str], decimal: str, judge: Judge) -> bool:
    """Whether the column's first cells are numbers that pandas reads rightly."""
    cells = [cell for cell in sample if cell not in _GAPS]
    plain = re.compile(rf"[+-]?(?!0\d)\d*[{decimal}]?\d+(?:[eE][+-]?\d+)?", re.ASCII)
    return (
        all(map(plain.fullmatch, cells))
        and judge.usual_mark(name, signs_in(cells)) in (None, decimal)
        and name not in judge.suspect
        and not as_months(cells, expected=True)
    )


def _data_rows(
    cells: list[Numbers | Texts], body: Body, account: Account, draft: Draft
) -> Steps[list[Numbers | Texts]]:
    """Without the rows that repeat the header or sum up others."""
    numbers = np.arange(len(cells[0]))
    again = repeated_header(cells, account.header + account.captions)
    if again.any() and not again.all():
        rows = yield from body.rows_at(numbers[again][:_NAMED_ROWS])
        notice: Text = Remark(
            "The column names come again on line {lines}, and were skipped there.",
            lines=_lines(rows, numbers[again]),
        )
        draft.notices.append(notice)
        numbers, cells = numbers[~again], [column.take(~again) for column in cells]

    kept = np.ones(len(numbers), bool)
    if not draft.options.keep_totals:
        summaries = yield from find_summaries(cells, body.decimal)
        kept[summaries.sure] = False
        rows = yield from body.rows_at(numbers[summaries.sure][:_NAMED_ROWS])
        if len(rows) == 1:
            draft.notices.append(Text(_TOTAL, line=str(rows[0].line), text=rows[0].excerpt))
        elif rows:
            labels = dict.fromkeys(summary_label(row) for row in rows)
            lines, count = _lines(rows, summaries.sure), len(summaries.sure)
            draft.notices.append(Text(_TOTALS, count=count, lines=lines, text=labels))
        for row in (yield from body.rows_at(numbers[summaries.suspected][:3])):
            notice = Text(
                "The row on line {line} looks like a total of the others. It was kept, so "
                "remove it if it is not data: {text}",
                line=str(row.line),
                text=row.excerpt,
            )
            draft.notices.append(notice)
    places = np.flatnonzero(kept)[: draft.options.max_rows]
    return cells if len(places) == len(kept) else [column.take(places) for column in cells]


def _lines(rows: list[Row], of_all: Ints) -> str:
    return ", ".join(str(row.line) for row in rows) + (", …" if len(of_all) > len(rows) else "")


def _add_declared(column: Column, declaration: Declaration, draft: Draft) -> None:
    if column.labelled and declaration.type in ("nominal", "text"):
        column = replace(column, kind="text" if declaration.type == "text" else "nominal")
    if column.labelled and declaration.labels:
        order = {
            n: code for code, n in enumerate(dict.fromkeys(declaration.labels + column.labels))
        }
        lookup = np.array([*(order[label] for label in column.labels), np.nan])
        column = column.changed(values=lookup[column.codes], labels=tuple(order))
    draft.columns.append(replace(column, aside=True) if declaration.role == "aside" else column)
    if declaration.role == "target":
        draft.target = draft.target or column.name
    elif declaration.role == "weight":
        weigh_by(-1, draft)


def _remark_on_numbers(columns: list[Column], body: Body, draft: Draft) -> None:
    for column in columns:
        if _looks_like_days(column) and not draft.trained(column.name):
            warning = Text(
                "{name} holds numbers that look like a spreadsheet's day counts. If they are "
                "dates, give them a date format there and save again.",
                name=column.name,
            )
            draft.warn(column.name, warning)
    if body.decimal == "," and (fractions := [c.name for c in columns if (c.values % 1 > 0).any()]):
        draft.notices.append(Remark("A comma marks the decimals in: {names}.", names=fractions))
    if body.short_lines:
        notice = Text(
            "Some rows have fewer values than the table has columns, and their last cells "
            "were read as missing: line {lines}.",
            lines=[str(line) for line in body.short_lines],
        )
        draft.notices.append(notice)


def _looks_like_days(column: Column) -> bool:
    """Without a telling name, only rising whole numbers within some years of the present do."""
    if DATE_NAME.search(column.name):
        return 20_000 < column.span[0] <= column.span[1] < 60_000
    first = column.values[:1000]
    recent = len(first) > 5 and ((first > 40_000) & (first < 48_000) & (first % 1 == 0)).all()
    return bool(recent and (np.diff(first) >= 0).all() and first[0] < first[-1])


def _renamed(column: Column, given: str, draft: Draft) -> Column:
    name = column.name
    if not given and 2 * column.missing > len(column.values):
        warning = Text(
            "A column with no name has values only in row {rows}. It is called {name}, and is "
            "set aside.",
            name=name,
            rows=[str(row + 1) for row in np.flatnonzero(~np.isnan(column.values))[:100]],
        )
        draft.warn(name, warning)
        return column.changed(aside=True)
    if not given:
        draft.warn(name, Remark("A column with no name is called {name}.", name=name))
    elif "\n" not in given:
        warning = Text(
            "The name {given} is repeated, so one is called {name}.", given=given, name=name
        )
        draft.warn(name, warning)
    return column


def _marks_seen(head: list[Row]) -> set[str]:
    seen = set()
    for row in head:
        for value in filter(None, map(numeral, row.cells[:50])):
            seen |= {"."} if np.isnan(value.comma) else {","} if np.isnan(value.point) else set()
    return seen


def _decimal_mark(head: list[Row], dialect: Dialect) -> str:
    """The mark that the file's unmistakable numbers use. Semicolons suggest the comma."""
    seen = _marks_seen(head)
    if len(seen) == 1 and dialect.separator != ",":
        return seen.pop()
    return "," if dialect.separator == ";" else "."


def _usual(draft: Draft, head: list[Row], dialect: Dialect) -> Conventions:
    """A related file's decimal marks count unless this file's own mark is chosen or plain."""
    shown = dialect.separator != "," and len(_marks_seen(head)) == 1
    return {} if draft.options.decimal or shown else draft.options.conventions
