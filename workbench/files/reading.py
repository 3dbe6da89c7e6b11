"""Open a data file, a sample or pasted cells as a table."""

from __future__ import annotations

import io
import stat
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from algorithms.contract.steps import Step, Steps, finish, within
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text
from workbench.files import limits
from workbench.files.found import Found
from workbench.files.layout.identifiers import set_text_aside
from workbench.files.options import (
    AUTOMATIC,
    DATE_ORDERS,
    DECIMAL_MARKS,
    READ_SUFFIXES,
    Habits,
    ImportOptions,
)
from workbench.files.samples import PREFIX, find_sample, samples
from workbench.files.sheets.workbooks import WORKBOOK_STARTS, read_workbook
from workbench.files.statistical.surveys import read_survey
from workbench.files.text.arff import is_arff, read_arff
from workbench.files.text.c45_names import read_pair, sibling
from workbench.files.text.decoding import blocks_of, read_blocks
from workbench.files.text.delimited import read_text

__all__ = ["READ_SUFFIXES", "ImportOptions", "Reading", "read_table", "reading", "reading_pasted"]

CUT_SHORT = N_("Reading was limited to the first {rows:row|rows}.")
_SPSS_STARTS = (b"$FL2", b"$FL3")
_PACKED_SUFFIXES = (".zip", ".gz", ".bz2", ".xz", ".7z", ".rar")
_NOTICES_OF_A_KIND = 8


@dataclass(frozen=True)
class Reading:
    """`notices` include the `warnings` about single columns. `options` are as they turned out.
    Where the source has `target_declared`, the table's target stands even if it is None."""

    table: Table
    name: str
    notices: tuple[Text, ...]
    warnings: dict[str, tuple[Text, ...]]
    options: ImportOptions
    habits: Habits
    sheets: tuple[str, ...] = ()
    target_declared: bool = False


def read_table(source: str | Path, options: ImportOptions = AUTOMATIC) -> Table:
    return finish(reading(source, options)).table


def reading(source: str | Path, options: ImportOptions = AUTOMATIC) -> Steps[Reading]:
    """`source` is a path, or `sample:` and a sample's name."""
    found, path, sample = Found(_checked(options)), Path(source), None
    if str(source).startswith(PREFIX):
        sample = find_sample(str(source))
        if sample is None:
            known = ", ".join(sample.name for sample in samples())
            raise Problem(
                "There is no sample {name}. Samples: {known}.", name=str(source), known=known
            )
        path, found.target = sample.path, sample.target
    try:
        yield from within(_read_file(path, found), 0.0, 0.97)
        result = yield from _finished(found, sample.name if sample else path.name)
    except FileNotFoundError:
        raise Problem("There is no file {path}.", path=str(path)) from None
    except OSError as error:
        reason = Text("The system reports: {error}.", error=error.strerror or error)
    except MemoryError:
        reason = Text("There is not enough memory for it. Open a sample of its rows.")
    except Problem as problem:
        reason = problem.text
    else:
        return replace(result, target_declared=True) if sample else result
    raise Problem("{file} cannot be read. {reason}", file=path.name or str(path), reason=reason)


def reading_pasted(text: str, options: ImportOptions = AUTOMATIC) -> Steps[Reading]:
    """A spreadsheet puts its cells on the clipboard with tabs between them."""
    tabbed = options.separator is None and "\t" in text
    found = Found(_checked(replace(options, separator="\t") if tabbed else options))
    try:
        blocks = yield from within(blocks_of(io.StringIO(text, newline=None), len(text)), 0.0, 0.1)
        read = read_arff(blocks, found) if is_arff(blocks[0]) else read_text(blocks, "", found)
        yield from within(read, 0.1, 0.97)
        return (yield from _finished(found, "clipboard"))
    except Problem as problem:
        raise Problem("The pasted text cannot be read. {reason}", reason=problem.text) from None


def _checked(options: ImportOptions) -> ImportOptions:
    separator = options.separator
    if separator and (len(separator) > 1 or not separator.isascii() or separator in "\"'\r\n\0"):
        raise Problem("The separator must be one plain character, not {given}.", given=separator)
    if (options.header_row or 0) < 0:
        raise Problem("The header row is a line number, or 0 for no header.")
    if options.max_rows is not None and options.max_rows < 1:
        raise Problem("At least one row must be read.")
    if options.decimal not in (None, *DECIMAL_MARKS):
        raise Problem("The decimal mark must be a point or a comma.")
    if options.date_order not in (None, *DATE_ORDERS):
        raise Problem("The date order must be one of {known}.", known=DATE_ORDERS)
    return replace(options, separator=separator or None, encoding=options.encoding or None)


def _read_file(path: Path, found: Found) -> Steps[None]:
    """The first bytes say more than the extension: many an .xls is text, and some .csv are not."""
    suffix, status = path.suffix.lower(), path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise Problem("It is a folder or a device, not a file.")
    if suffix in _PACKED_SUFFIXES:
        raise Problem("It is a compressed archive. Unpack it first.")
    if suffix == ".namu":
        raise Problem("It is a project, not a data file.")
    if suffix == ".names":
        data = sibling(path, ".data")
        if data is None:
            raise Problem("Its rows belong in {file}, which is missing.", file=path.stem + ".data")
        return (yield from _read_file(data, found))
    if not status.st_size:
        raise Problem("It is empty.")
    limits.check_bytes(0 if found.options.max_rows else status.st_size)
    with path.open("rb") as file:
        start = file.read(4)
    if start in WORKBOOK_STARTS:
        return (yield from read_workbook(path, found))
    if start in _SPSS_STARTS or suffix in (".sav", ".zsav", ".dta"):
        return (yield from read_survey(path, start in _SPSS_STARTS or suffix != ".dta", found))

    blocks = yield from within(read_blocks(path, found), 0.0, 0.15)
    as_text = found.options.separator or found.options.header_row is not None
    if suffix == ".arff" or is_arff(blocks[0]):
        read = read_arff(blocks, found)
    elif suffix in (".data", ".test") and not as_text and (names := sibling(path, ".names")):
        read = read_pair(blocks, names, found)
    else:
        read = read_text(blocks, suffix, found)
    yield from within(read, 0.15, 1.0)


def _finished(found: Found, name: str) -> Steps[Reading]:
    if not found.columns or not len(found.columns[0].values):
        raise Problem("It has column names but no rows of data.")
    names = dict.fromkeys(column.name for column in found.columns)
    for wanted in found.options.nominal:
        if wanted not in names:
            raise Problem("There is no column {name}. Columns: {all}.", name=wanted, all=names)
    for place, column in enumerate(found.columns):
        column = _finite(column, found)
        found.columns[place] = _nominal(column) if column.name in found.options.nominal else column
        yield Step()
    set_text_aside(found)
    table = Table.of(found.columns, found.target, found.weights)
    if found.options.max_rows is not None:
        table = table.take(slice(found.options.max_rows))
        found.notices.append(Text(CUT_SHORT, rows=table.rows))
    warnings = {n: tuple(found.warnings[n]) for n in names if n in found.warnings}
    notices = (*found.notices, *_digest(warnings))
    return Reading(
        table,
        name,
        notices,
        warnings,
        found.options,
        found.habits,
        found.sheets,
        bool(found.target),
    )


def _finite(column: Column, found: Found) -> Column:
    endless = np.isinf(column.values)
    if not endless.any():
        return column
    warning = Text(
        "{name} has {count:infinite value|infinite values}, read as missing.",
        name=column.name,
        count=endless.sum(),
    )
    found.warn(column.name, warning)
    return column.changed(values=np.where(endless, np.nan, column.values))


def _nominal(column: Column) -> Column:
    codes, distinct = pd.factorize(column.values)
    if len(distinct) > limits.MAX_LABELS:
        raise Problem(
            "{name} has {count} different values, and the limit for categories is {limit}.",
            name=column.name,
            count=len(distinct),
            limit=limits.MAX_LABELS,
        )
    if column.labelled:
        return column.changed(kind="nominal", aside=False)
    labels = tuple(column.show(value) for value in distinct)
    return Column(column.name, np.where(codes < 0, np.nan, codes), "nominal", labels)


def _digest(warnings: dict[str, tuple[Text, ...]]) -> list[Text]:
    """The warnings as notices, without the same one for each of a thousand columns."""
    notices, seen, others = [], dict[str, int](), dict[str, None]()
    for name, texts in warnings.items():
        for text in texts:
            seen[text.template] = seen.get(text.template, 0) + 1
            if seen[text.template] <= _NOTICES_OF_A_KIND:
                notices.append(text)
            else:
                others[name] = None
    if others:
        notices.append(Text("More columns have warnings like these: {names}.", names=others))
    return notices
