"""What a user may choose about reading a file. `None` leaves the choice to Namu."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeAlias

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ".test")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
STATISTICS_SUFFIXES = (".sav", ".zsav", ".dta")
READ_SUFFIXES = (*TEXT_SUFFIXES, ".arff", ".names", *WORKBOOK_SUFFIXES, *STATISTICS_SUFFIXES)
WRITE_SUFFIXES = (".csv", ".tsv", ".arff", ".xlsx")

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("ymd", "mdy", "dmy")

Habits: TypeAlias = dict[str, dict[str, str]]
"""How a file writes each column: under "date" the order of its dates, under "," or "." the decimal
mark of its numbers that hold that sign, and under "label" a category that looks like either."""


@dataclass(frozen=True)
class ImportOptions:
    """`header_row` is the line that holds the names, counted from 1, or 0 if none does.
    A `separator` of one space stands for any run of spaces and tabs.
    The columns in `nominal` are read as categories, with the text that their cells have.
    `decimal` and `date_order` settle cells that can be read in two ways, as 1,286 and 01/02/2024.
    Failing those, the `habits` of a related file do. `max_rows` reads only the start of a file."""

    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    nominal: tuple[str, ...] = ()
    decimal: str | None = None
    date_order: str | None = None
    max_rows: int | None = None
    habits: Habits = field(default_factory=dict)


AUTOMATIC = ImportOptions()
