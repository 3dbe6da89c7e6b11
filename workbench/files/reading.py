"""Open a data file, a sample or pasted cells as a table."""

from __future__ import annotations

import io
import stat
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from algorithms.contract.steps import Step, Steps, aside, finish, stages
from algorithms.core.record import Bools
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text
from workbench.files import limits
from workbench.files.archives import GZIP_START, unpack
from workbench.files.draft import Draft
from workbench.files.kinds.identifiers import set_text_aside
from workbench.files.options import (
    AUTOMATIC,
    DATE_ORDERS,
    DECIMAL_MARKS,
    READ_SUFFIXES,
    Conventions,
    ImportOptions,
)
from workbench.files.samples import PREFIX, find_sample, samples
from workbench.files.sheets.json_records import is_json, read_json
from workbench.files.sheets.markup import is_markup, read_markup
from workbench.files.sheets.workbooks import ZIP_START, is_workbook, read_workbook
from workbench.files.statistical.parquet import PARQUET_START, read_parquet
from workbench.files.statistical.surveys import program_of, read_survey
from workbench.files.text.arff import is_arff, read_arff
from workbench.files.text.c45_names import read_pair, sibling
from workbench.files.text.decoding import Block, blocks_of, read_blocks
from workbench.files.text.delimited import read_text

__all__ = ["READ_SUFFIXES", "ImportOptions", "Reading", "read_table", "reading", "reading_pasted"]

CUT_SHORT = N_("Reading was limited to the first {rows:row|rows}.")
DECODING, PARSING = stages({N_("Reading the file"): 1, N_("Reading the cells"): 6})
_PACKED_SUFFIXES = (".bz2", ".xz", ".7z", ".rar", ".tar", ".tgz")
_START_BYTES = 64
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
    conventions: Conventions
    sheets: tuple[str, ...] = ()
    target_declared: bool = False


def read_table(source: str | Path, options: ImportOptions = AUTOMATIC) -> Table:
    return finish(reading(source, options)).table


def reading(source: str | Path, options: ImportOptions = AUTOMATIC) -> Steps[Reading]:
    """`source` is a path, or `sample:` and a sample's name."""
    return (yield from reading_into(Draft(_checked(options)), source))


def reading_into(draft: Draft, source: str | Path) -> Steps[Reading]:
    """Even if this fails, the draft shows what was found out on the way."""
    path, sample = Path(source), None
    if str(source).startswith(PREFIX):
        sample = find_sample(str(source))
        if sample is None:
            known = ", ".join(sample.name for sample in samples())
            raise Problem(
                "There is no sample {name}. Samples: {known}.", name=str(source), known=known
            )
        path, draft.target = sample.path, sample.target
    try:
        yield from _read_file(path, draft)
        result = yield from _finished(draft, sample.name if sample else path.name)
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
    draft = Draft(_checked(replace(options, separator="\t") if tabbed else options))
    try:
        blocks = yield from DECODING.run(blocks_of(io.StringIO(text, newline=None), len(text)))
        yield from PARSING.run(_reader(blocks, "", draft))
        return (yield from _finished(draft, "clipboard"))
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


def _read_file(path: Path, draft: Draft, packed: bool = False) -> Steps[None]:
    """The first bytes say more than the extension: many an .xls is text, and some .csv are not."""
    suffix, status = path.suffix.lower(), path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise Problem("It is a folder or a device, not a file.")
    if suffix in _PACKED_SUFFIXES or path.name.lower().endswith(".tar.gz"):
        raise Problem("It is a compressed archive. Unpack it first.")
    if suffix == ".namu":
        raise Problem("It is a project, not a data file.")
    if suffix == ".names":
        data = sibling(path, ".data")
        if data is None:
            raise Problem("Its rows belong in {file}, which is missing.", file=path.stem + ".data")
        return (yield from _read_file(data, draft))
    if not status.st_size:
        raise Problem("It is empty.")
    limits.check_bytes(0 if draft.options.max_rows else status.st_size)
    with path.open("rb") as file:
        start = file.read(_START_BYTES)
    if is_workbook(path, start):
        draft.format = "workbook"
        return (yield from read_workbook(path, start, draft))
    if start.startswith((ZIP_START, GZIP_START)):
        if packed:
            raise Problem("It is a compressed archive. Unpack it first.")
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            table = yield from aside(unpack(path, start, Path(folder)))
            return (yield from _read_file(table, draft, packed=True))
    if start.startswith(PARQUET_START) and (suffix == ".parquet" or b"\x15" in start):
        draft.format = "parquet"
        return (yield from read_parquet(path, draft))
    if program := program_of(path, start):
        draft.format = "declared"
        return (yield from read_survey(path, start, program, draft))

    blocks = yield from DECODING.run(read_blocks(path, draft))
    as_text = draft.options.separator or draft.options.header_row is not None
    paired = suffix in (".data", ".test") and not as_text and not is_arff(blocks[0])
    if paired and (names := sibling(path, ".names")):
        return (yield from PARSING.run(read_pair(blocks, names, draft)))
    yield from PARSING.run(_reader(blocks, suffix, draft))


def _reader(blocks: list[Block], suffix: str, draft: Draft) -> Steps[None]:
    """The reader for text of this kind."""
    if suffix == ".arff" or is_arff(blocks[0]):
        draft.format = "declared"
        return read_arff(blocks, draft)
    if is_markup(blocks, suffix):
        draft.format = "markup"
        return read_markup(blocks, draft)
    if is_json(blocks, suffix):
        draft.format = "json"
        return read_json(blocks, draft)
    return read_text(blocks, suffix, draft)


def _finished(draft: Draft, name: str) -> Steps[Reading]:
    if not draft.columns or not len(draft.columns[0].values):
        raise Problem("It has column names but no rows of data.")
    names = dict.fromkeys(column.name for column in draft.columns)
    for wanted in draft.options.nominal:
        if wanted not in names:
            raise Problem("There is no column {name}. Columns: {all}.", name=wanted, all=names)
    for place, column in enumerate(draft.columns):
        column = _finite(column, draft)
        draft.columns[place] = _nominal(column) if column.name in draft.options.nominal else column
        yield Step()
    set_text_aside(draft)
    table = Table.of(draft.columns, draft.target, draft.weights)
    if draft.options.max_rows is not None:
        table = table.take(slice(draft.options.max_rows))
        draft.notices.append(Text(CUT_SHORT, rows=table.rows))
    warnings = {n: tuple(draft.warnings[n]) for n in names if n in draft.warnings}
    notices = (*draft.notices, *_digest(warnings))
    return Reading(
        table,
        name,
        notices,
        warnings,
        draft.options,
        draft.conventions,
        draft.sheets,
        bool(draft.target),
    )


def _finite(column: Column, draft: Draft) -> Column:
    endless = np.isinf(column.values)
    if not endless.any():
        return column
    warning = Text(
        "{name} has {count:infinite value|infinite values}, read as missing.",
        name=column.name,
        count=endless.sum(),
    )
    draft.warn(column.name, warning)
    return _without(column, endless)


def _without(column: Column, rows: Bools) -> Column:
    values = np.where(rows, np.nan, column.values)
    if column.spelling is None:
        return replace(column, values=values)
    # Their texts are still written back.
    return replace(column, values=values, spelling=column.spelling.changed(values=values))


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
        return replace(column, kind="nominal", aside=False)
    labels, values = tuple(map(column.label_of, distinct)), np.where(codes < 0, np.nan, codes)
    return replace(column, values=values, kind="nominal", labels=labels, spelling=None)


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
