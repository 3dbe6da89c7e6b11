"""What a user may choose about reading a file. `None` leaves the choice to Namu."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:  # the first window reads the suffixes, and must not wait for pandas
    from algorithms.core.table import Table

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ".test", ".basket")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
STATISTICS_SUFFIXES = (".sav", ".zsav", ".dta", ".sas7bdat", ".xpt")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
ARCHIVE_SUFFIXES = (".zip", ".gz")
READ_SUFFIXES = (
    *TEXT_SUFFIXES,
    *(".arff", ".names", ".html", ".htm", ".parquet"),
    *JSON_SUFFIXES,
    *WORKBOOK_SUFFIXES,
    *STATISTICS_SUFFIXES,
    *ARCHIVE_SUFFIXES,
)
WRITE_SUFFIXES = (".csv", ".tsv", ".arff", ".xlsx")

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("ymd", "mdy", "dmy")

Conventions: TypeAlias = dict[str, dict[str, str]]
"""How a file writes each column: under "date" the order of its dates, under "," or "." the decimal
mark of its numbers that hold that sign, and under "unit" the unit that its numbers carry. The unit
"1" marks fractions, for which 81% is 0.81."""


@dataclass(frozen=True)
class ImportOptions:
    """`header_row` is the line on which the names begin, counted from 1, or 0 if there are none.
    A `separator` of one space stands for any run of spaces and tabs.
    The columns in `nominal` are read as categories, with the text that their cells have.
    `decimal` and `date_order` settle cells that can be read in two ways, as 1,286 and 01/02/2024.
    `max_rows` reads only the start of a file, and `keep_totals` keeps summary rows as data.

    Further rows for a model are read `like` its training columns, with their `conventions`."""

    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    nominal: tuple[str, ...] = ()
    decimal: str | None = None
    date_order: str | None = None
    max_rows: int | None = None
    keep_totals: bool = False
    like: Table | None = None
    conventions: Conventions = field(default_factory=dict)


AUTOMATIC = ImportOptions()
