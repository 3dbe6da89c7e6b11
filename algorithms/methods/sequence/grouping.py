"""Which rows form a sequence, and which columns are observed along it."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from algorithms.core.record import Bools, Floats, Ints, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text

MAX_COLUMNS = 1000
_LOOKED_AT = 20_000
_SEQUENCE_NAME = re.compile(
    r"(^|[\W_])(seq|sequence|series|session|subject|trial|episode|recording|sentence|id)"
    r"[\W_]?(id|no|number)?$|(?-i:[a-z]I[dD])$|(시퀀스|세션|아이디)( ?번호)?$",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Sequences:
    """`rows` lists a table's rows one sequence after another, and `first` marks each start."""

    rows: Ints
    first: Bools

    @staticmethod
    def of(table: Table, column: str | None) -> Sequences:
        return Sequences.numbered(sequence_numbers(table, column))

    @staticmethod
    def numbered(numbers: Ints) -> Sequences:
        rows = np.argsort(numbers, kind="stable")
        return Sequences(rows, np.diff(numbers[rows], prepend=-1) != 0)

    @property
    def numbers(self) -> Ints:
        """The sequence of each of `rows`, counted from 0."""
        return np.cumsum(self.first) - 1

    def in_table_order(self, values: np.ndarray) -> np.ndarray:
        result = np.empty_like(values)
        result[self.rows] = values
        return result


def sequence_setting() -> str:
    return setting(
        "",
        N_("Sequence column"),
        editor="column",
        help=N_("Rows with the same value form one sequence. Left empty, it is guessed."),
    )


def sequence_numbers(table: Table, column: str | None) -> Ints:
    """Each row's sequence, by first appearance. A blank id continues the sequence above it."""
    if column is None:
        return np.zeros(table.rows, np.int64)
    return pd.factorize(_filled(table[column].values), use_na_sentinel=False)[0].astype(np.int64)


def guess_sequence_column(table: Table, observed: tuple[str, ...] = ()) -> str | None:
    """A column of repeated ids that is named like one, or else whose ids each form one block.
    A last column in blocks is likelier to be the class of a sorted file."""
    blocks = None
    for column in table.columns[:50]:
        if column.name == table.target or column.name in observed or column.kind == "date":
            continue
        if column.aside and column.kind != "text" and not column.identifies:  # the user's choice
            continue
        values = _filled(column.values[:_LOOKED_AT])
        values = values[~np.isnan(values)]
        if len(values) < 2 or (values != np.round(values)).any():
            continue
        distinct = len(pd.unique(values))
        if distinct == len(values) or not (observed or _leaves_an_observation(table, column)):
            continue
        if _SEQUENCE_NAME.search(column.name):
            return column.name
        runs = 1 + np.count_nonzero(np.diff(values))
        last = column is table.columns[-1]
        if blocks is None and not last and 2 < distinct == runs <= len(values) / 2:
            blocks = column.name
    return blocks


def observable(
    table: Table, sequence: str | None, sequences: Sequences
) -> tuple[list[Column], list[Text]]:
    """The inputs, without those that only tell where a row stands or never change."""
    offered = [column for column in table.inputs if column.name != sequence]
    check_width(len(offered))
    notices = []
    clocks = [column for column in offered if is_clock(column, sequences)]
    if clocks and any(column.varies for column in offered if column not in clocks):
        offered = [column for column in offered if column not in clocks]
        names = [column.name for column in clocks]
        notices.append(Text("Set aside because they only count time: {names}.", names=names))
    for column in clocks:
        if column.kind == "date" and (_moves(column, sequences) < 0).any():
            notices.append(
                Text(
                    "Rows are taken in the order of the file, which is not the order of {name}.",
                    name=column.name,
                )
            )
    kept = [column for column in offered if column.varies] or [
        column for column in offered if column.missing < table.rows
    ]
    if idle := [column.name for column in offered if column not in kept]:
        notices.append(Text("Set aside as constant or empty: {names}.", names=idle))
    return kept, notices


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise Problem(
            "{count} columns pass the limit of {limit}. Select the best columns, or a sample of "
            "them, first.",
            count=columns,
            limit=MAX_COLUMNS,
        )


def grouping_notices(table: Table, sequence: str | None, *, guessed: bool) -> list[Text]:
    if sequence is None:
        return []
    notices = []
    if guessed and sequence != "sequence":
        notices.append(Text("{name} is taken as the sequence column.", name=sequence))
    if blank := table[sequence].missing:
        notices.append(
            Text(
                "{name} is blank in {count:row|rows}; each continues the sequence above it.",
                name=sequence,
                count=blank,
            )
        )
    return notices


def _filled(values: Floats) -> Floats:
    return np.asarray(pd.Series(values).ffill(), np.float64)


def _leaves_an_observation(table: Table, sequence: Column) -> bool:
    others = [column for column in table.inputs if column is not sequence]
    return bool(others) or table.target is not None


def _moves(column: Column, sequences: Sequences) -> Floats:
    """How far the value moves from each row to the next of the same sequence."""
    with np.errstate(all="ignore"):
        moves = np.diff(column.values[sequences.rows[:_LOOKED_AT]])
    return moves.compress(~sequences.first[1:_LOOKED_AT] & np.isfinite(moves))


def is_clock(column: Column, sequences: Sequences) -> bool:
    """Whether it is a date, or a number that rises by even steps."""
    if column.kind != "numeric":
        return column.kind == "date"
    moves = _moves(column, sequences)
    if len(moves) < 2 or (moves <= 0).any():
        return False
    return bool(np.isclose(moves, np.median(moves), rtol=1e-3, atol=0).mean() >= 0.8)
