"""Tables that declare nothing: CSV and its kin, pasted cells, and the sheets of a workbook."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from algorithms.contract.steps import Step, Steps, within
from algorithms.core.table import Column
from algorithms.core.text import Problem, Text
from workbench.files import limits
from workbench.files.export.formulas import without_apostrophe
from workbench.files.found import Found
from workbench.files.layout.finding import (
    Layout,
    excerpt,
    find_layout,
    is_totals,
    lines_of,
    notes_below,
)
from workbench.files.layout.identifiers import set_row_numbers_aside
from workbench.files.layout.kinds import Judge, label_warnings, labelled, signs_in, value_lookalike
from workbench.files.layout.numerals import BLANKS, COMMON_MARKERS, is_gap, is_marker, numeral
from workbench.files.options import Habits
from workbench.files.text.cells import Body, Texts
from workbench.files.text.decoding import Block, between
from workbench.files.text.records import (
    SPACES,
    Dialect,
    Row,
    find_dialect,
    last_rows,
    rows_of,
    whole_records,
)
from workbench.files.text.split_warnings import splitting_doubts

_HEAD_ROWS, _HEAD_CELLS, _TAIL_ROWS = 200, 50_000, 12
# 1.200 may be 1200 beside decimal commas, and in a sheet, whose own numbers have no such zeros.
_GROUPED_TEXT = re.compile(r"[+-]?[1-9]\d{0,2}\.\d\d0")
_DATE_NAME = re.compile(r"(?<![a-z])(?:date|day|datum)(?![a-z])|날짜|일자|일시", re.IGNORECASE)
_SEPARATORS = ",;\t|"
_QUOTED_LINE = re.compile(rb'^"((?:[^"]++|"")*+)"$', re.MULTILINE)
_SEPARATOR_LINE = re.compile(rb'"?sep=([ -~\t])"?[,; ]*\n', re.IGNORECASE)
_OTHER_FORMAT = re.compile(
    rb'\s*(?:<(?:\?xml|!doctype|html|table|meta)|\[?\s*\{\s*")', re.IGNORECASE
)


def read_text(blocks: list[Block], suffix: str, found: Found) -> Steps[None]:
    """`suffix` is empty for pasted cells."""
    if _OTHER_FORMAT.match(blocks[0].data):
        raise Problem("It holds HTML, XML or JSON, not a plain table. Save it as CSV or xlsx.")
    options, end = found.options, blocks[-1].end
    separator = options.separator
    if stated := _SEPARATOR_LINE.match(blocks[0].data):
        blocks, separator = between(blocks, 2, end), separator or stated[1].decode()
    usual = separator or ("\t" if suffix in ("", ".tsv", ".tab") else ",")
    offered = separator or _SEPARATORS + ("" if suffix in ("", ".csv", ".tsv") else SPACES)
    dialect = find_dialect(between(blocks, options.header_row or 1, end), offered, usual)
    yield Step(0.0)
    if not separator and dialect.separator == "," and _is_column_of_numbers(blocks[0]):
        dialect = Dialect("\t")
    found.options = replace(options, separator=dialect.separator)
    blocks = yield from whole_records(blocks, dialect, options.max_rows is not None)
    yield from read_cells(blocks, dialect, found, sheet=False)
    found.notices += splitting_doubts(found.columns, dialect.separator, chosen=bool(separator))


def read_cells(blocks: list[Block], dialect: Dialect, found: Found, *, sheet: bool) -> Steps[None]:
    head = list(_first_rows(blocks, dialect, found.options.header_row or 0))
    if not head:
        raise Problem("It is empty.")
    layout = find_layout(head, found.options.header_row, sheet=sheet)
    found.options = replace(found.options, header_row=layout.header_line)
    found.notices += layout.notices
    if len(layout.names) == 1:
        blocks = [_with_gaps_marked(block) for block in blocks]
    stop = blocks[-1].end
    limits.check_shape(min(stop, found.options.max_rows or stop), len(layout.names))
    yield Step(0.0)

    tail = last_rows(between(blocks, layout.start, stop), dialect, _TAIL_ROWS)
    yield Step(0.0)
    if notes := notes_below(tail, layout):
        tail, stop = tail[: -len(notes)], notes[0].line
        found.notices.append(
            Text(
                "Notes below the table were skipped (line {lines}): {text}",
                lines=lines_of(notes),
                text=excerpt(notes[0]),
            )
        )
    if found.options.max_rows and tail[-1].line - layout.start >= found.options.max_rows:
        yield from _read_columns(between(blocks, layout.start, stop), dialect, layout, found, sheet)
        return
    if is_totals(tail[-1], layout):
        # Read without it first, as its label could spoil a column of numbers or dates.
        trial = Found(found.options)
        rows = between(blocks, layout.start, tail[-1].line)
        names = yield from _read_columns(rows, dialect, layout, trial, sheet)
        if _sums_up(tail[-1], names, trial.columns):
            found.columns, found.warnings = trial.columns, trial.warnings
            found.habits = trial.habits
            found.notices += trial.notices
            found.notices.append(
                Text(
                    "The totals row on line {line} was left out: {text}",
                    line=str(tail[-1].line),
                    text=excerpt(tail[-1]),
                )
            )
            return
    yield from _read_columns(between(blocks, layout.start, stop), dialect, layout, found, sheet)
    for row, place in {layout.head[0]: 0, tail[-1]: -1}.items():
        if is_totals(row, layout) or _is_sum_of_others(place, found.columns):
            found.notices.append(
                Text(
                    "The row on line {line} looks like a total of the others. It was kept, so "
                    "remove it if it is not data: {text}",
                    line=str(row.line),
                    text=excerpt(row),
                )
            )


def _with_gaps_marked(block: Block) -> Block:
    """In a file of one column, "" is how programs tell a missing value from an empty line."""
    if b'\n""\n' not in b"\n" + block.data:
        return block
    return Block(block.line, _QUOTED_LINE.sub(lambda m: m[0] if m[1] else b"?", block.data))


def _read_columns(
    blocks: list[Block], dialect: Dialect, layout: Layout, found: Found, sheet: bool
) -> Steps[list[str]]:
    """Fill `found`, and give the name of each place in a row."""
    restore = str if sheet else without_apostrophe
    names = unique_names([restore(name) for name in layout.names])
    head = [row for row in layout.head if row.line < blocks[-1].end]
    decimal = "." if sheet else found.options.decimal or _decimal_mark(head, dialect)
    span = max(len(names), *(len(row.cells) for row in head))
    limits.check_shape(0, span)
    body = Body(blocks, dialect, decimal, len(names), span)
    plain = re.compile(rf"[+-]?(?!0\d)\d*[{decimal}]?\d+(?:[eE][+-]?\d+)?", re.ASCII)
    gaps, forced = {*BLANKS, *COMMON_MARKERS}, set(found.options.nominal)
    forced |= {name for name, habit in found.options.habits.items() if "label" in habit}
    doubtful = sheet or (decimal == "." and _marks_seen(head) == {","})
    judge = Judge(found, found.options.decimal or decimal, _usual(found, head, dialect), set())
    signs = [signs_in([row[place] for row in head]) for place in range(len(names))]
    as_text = [
        place
        for place, name in enumerate(names)
        if name in forced
        or judge.usual_mark(name, signs[place]) not in (None, decimal)
        or not all(r[place] in gaps or plain.fullmatch(r[place]) for r in head)
        or (doubtful and any(_GROUPED_TEXT.fullmatch(r[place]) for r in head))
    ]
    cells = yield from within(body.columns(as_text), 0.0, 0.9)
    cells = [column[: found.options.max_rows] for column in cells]

    columns: dict[int, Column] = {}
    for place, (name, column) in enumerate(zip(names, cells, strict=True)):
        if not isinstance(column, Texts):
            columns[place] = Column(name, column)
            judge.note_mark(name, signs[place], decimal)
        elif name in forced:
            if all(is_gap(cell) or numeral(cell) for cell in column.cells[:1000]):
                judge.markers.update(filter(is_marker, column.cells))
        elif values := (yield from judge.values(name, column)):
            columns[place] = values
    native = [columns[n] for n, column in enumerate(cells) if not isinstance(column, Texts)]
    texts = {n: c for n, c in enumerate(cells) if n not in columns and isinstance(c, Texts)}
    gapped = [n for n, c in columns.items() if not isinstance(cells[n], Texts) and c.missing]
    for marker in set(COMMON_MARKERS) - judge.markers if gapped else ():
        if any(marker in t.cells for t in texts.values()) and (
            yield from body.uses(marker, gapped)
        ):
            judge.markers.add(marker)
    for place, column in texts.items():
        columns[place] = yield from labelled(names[place], column, judge.markers, restore)
        if lookalike := value_lookalike(columns[place]):
            found.habits[names[place]] = {"label": lookalike}
        for warning in label_warnings(columns[place]) if names[place] not in forced else ():
            found.warn(names[place], warning)

    for place, (name, given) in enumerate(zip(names, layout.names, strict=True)):
        if given or columns[place].missing < len(columns[place].values) or _marked(head, place):
            renamed = bool(layout.header_line) and name != restore(given)
            found.columns.append(
                _renamed(columns[place], given, found) if renamed else columns[place]
            )
    set_row_numbers_aside(found)
    for numbers in native:
        if _DATE_NAME.search(numbers.name) and 20_000 < numbers.span[0] <= numbers.span[1] < 60_000:
            warning = Text(
                "{name} holds numbers that look like a spreadsheet's day counts. If they are "
                "dates, give them a date format there and save again.",
                name=numbers.name,
            )
            found.warn(numbers.name, warning)
    if decimal == "," and (fractions := [c.name for c in native if (c.values % 1 > 0).any()]):
        found.notices.append(Text("A comma marks the decimals in: {names}.", names=fractions))
    if body.short_lines:
        found.notices.append(
            Text(
                "Some rows have fewer values than the table has columns, and their last cells "
                "were read as missing: line {lines}.",
                lines=[str(line) for line in body.short_lines],
            )
        )
    return names


def unique_names(given: list[str]) -> list[str]:
    """A name that the file has once is never taken from its column."""
    cleaned = [" ".join(name.split("\n")) for name in given]
    reserved, numbers = set(cleaned), dict[str, int]()
    names: dict[str, None] = {}
    for place, own in enumerate(cleaned, 1):
        name = stem = own or f"column{place}"
        while name in names or (name != own and name in reserved):
            numbers[stem] = numbers.get(stem, 1) + 1
            name = f"{stem}_{numbers[stem]}"
        names[name] = None
    return list(names)


def _marked(head: list[Row], place: int) -> bool:
    return any(row[place] for row in head)


def _renamed(column: Column, given: str, found: Found) -> Column:
    name = column.name
    if not given and 2 * column.missing > len(column.values):
        warning = Text(
            "A column with no name has values only in row {rows}. It is called {name}, and is "
            "set aside.",
            name=name,
            rows=[str(row + 1) for row in np.flatnonzero(~np.isnan(column.values))[:100]],
        )
        found.warn(name, warning)
        return column.changed(aside=True)
    if not given:
        found.warn(name, Text("A column with no name is called {name}.", name=name))
    elif "\n" not in given:
        warning = Text(
            "The name {given} is repeated, so one is called {name}.", given=given, name=name
        )
        found.warn(name, warning)
    return column


def _first_rows(blocks: list[Block], dialect: Dialect, header_line: int) -> Iterator[Row]:
    count = cells = 0
    for row in rows_of(blocks, dialect):
        limits.check_shape(0, len(row.cells))
        yield row
        if row.line > header_line:
            count, cells = count + 1, cells + len(row.cells)
        if count >= _HEAD_ROWS or (cells > _HEAD_CELLS and count >= 10):
            return


def _is_column_of_numbers(block: Block) -> bool:
    """A lone name above cells such as 1,250 or 1,5 heads one column, not two."""
    name, *cells = islice(filter(None, map(str.strip, [*block.lines(), "?"])), _HEAD_ROWS)
    numbers = [cell for cell in cells if not is_gap(cell)]
    return "," not in name and "," in "".join(numbers) and all(map(numeral, numbers))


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


def _usual(found: Found, head: list[Row], dialect: Dialect) -> Habits:
    """A related file's decimal marks count unless this file's own mark is chosen or plain."""
    shown = dialect.separator != "," and len(_marks_seen(head)) == 1
    return {} if found.options.decimal or shown else found.options.habits


def _sums_up(row: Row, names: list[str], columns: list[Column]) -> bool:
    """Whether most numbers in the row are the sum or the mean of their column, as printed."""
    numeric = {column.name: column for column in columns if column.kind == "numeric"}
    agreeing = []
    for name, cell in zip(names, row.cells, strict=False):
        if name in numeric and (given := numeral(cell)):
            known = numeric[name].values[np.isfinite(numeric[name].values)]
            with np.errstate(all="ignore"):
                figures = np.array([known.sum(), known.sum() / max(len(known), 1)])
                agreeing.append(np.isclose(figures[:, None], given[:2], 2e-3, 0).any())
    return bool(2 * sum(agreeing) >= len(agreeing) > 0)


def _is_sum_of_others(row: int, columns: list[Column]) -> bool:
    agreeing = []
    for column in columns[:50]:
        if column.kind == "numeric" and len(column.values) > 4 and abs(column.values[row]) > 0:
            with np.errstate(all="ignore"):
                agreeing.append(
                    np.isclose(np.nansum(column.values), 2 * column.values[row], 1e-4, 0)
                )
    return bool(2 * sum(agreeing) > len(agreeing))
