"""Rows under declared columns, as ARFF and C4.5 files have them."""

from __future__ import annotations

import io
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd

from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats
from algorithms.core.table import Column, Kind
from algorithms.core.text import Problem
from workbench.files import limits
from workbench.files.draft import Draft
from workbench.files.kinds.numerals import NAN, is_marker
from workbench.files.text.decoding import Block

Cells: TypeAlias = Iterable[tuple[int, str | None]]
"""A row's cells by column; None is missing. A column that is left out holds zero."""
RowReader: TypeAlias = Callable[[str], tuple[Cells, float] | None]
"""From a line to its cells and its weight, or None if the line holds no row."""

_CELLS_A_STEP = 30_000


@dataclass
class Declared:
    """A column's declaration. An `open` one takes whatever labels its rows bring."""

    name: str
    kind: Kind
    codes: dict[str, int] = field(default_factory=dict)
    open: bool = False
    ordered: bool = False
    aside: bool = False
    seconds: Callable[[str], float] = float

    def value(self, cell: str) -> float:
        if self.kind == "numeric":
            try:
                return float(cell.replace("_", "?"))  # Python would read 1_0 as ten
            except ValueError:
                if is_marker(cell):
                    return NAN
                raise Problem(
                    "{name} is numeric, but holds “{cell}”.", name=self.name, cell=cell[:60]
                ) from None
        if self.kind == "date":
            seconds = self.seconds(cell)
            if seconds != seconds:
                raise Problem(
                    "“{cell}” is not a date as {name} declares it.", cell=cell[:60], name=self.name
                )
            return seconds
        label = cell if cell in self.codes else unicodedata.normalize("NFC", cell)
        if not self.open and label not in self.codes:
            raise Problem(
                "“{cell}” is not among the labels declared for {name}: {labels}.",
                cell=cell[:60],
                name=self.name,
                labels=self.codes,
            )
        return self.codes.setdefault(label, len(self.codes))


def declared_labels(name: str, labels: Iterable[str]) -> Declared:
    codes: dict[str, int] = {}
    for label in labels:
        codes.setdefault(unicodedata.normalize("NFC", label), len(codes))
    return Declared(name, "nominal", codes)


def on_line(line: int, problem: Problem) -> Problem:
    return Problem("There is a fault on line {line}. {fault}", line=str(line), fault=problem.text)


def check_count(count: int, columns: int) -> None:
    if count != columns:
        raise Problem(
            "The row has {count:value|values}, but {columns} columns are declared.",
            count=count,
            columns=columns,
        )


def read_declared(
    blocks: list[Block],
    columns: list[Declared],
    read_row: RowReader,
    quote: str,
    special: Iterable[bytes],
    draft: Draft,
) -> Steps[None]:
    """A block with none of the `special` marks is plain CSV, which pandas reads much faster."""
    lines = sum(block.end - block.line for block in blocks)
    limits.check_shape(min(lines, draft.options.max_rows or lines), len(columns))
    parts, weights, rows = [np.empty((len(columns), 0))], [np.empty(0)], 0
    for done, block in enumerate(blocks, 1):
        plain = not any(mark in block.data for mark in special)
        if plain and (values := _plain_rows(block, columns, quote)) is not None:
            weights.append(np.ones(values.shape[1]))
        else:
            wanted = (draft.options.max_rows or lines) - rows
            values, weighed = yield from _line_by_line(block, columns, read_row, wanted)
            weights.append(weighed)
        parts.append(values)
        rows += values.shape[1]
        yield Step(done / len(blocks))
        if rows >= (draft.options.max_rows or lines):
            break
    draft.weights = np.concatenate(weights)
    for place, column in enumerate(columns):
        values = np.concatenate([part[place] for part in parts])
        labels = tuple(column.codes)
        if not labels and column.kind in ("nominal", "text"):
            values[:] = np.nan
        draft.columns.append(
            Column(column.name, values, column.kind, labels, column.ordered, column.aside)
        )
        yield Step()


def _plain_rows(block: Block, columns: list[Declared], quote: str) -> Floats | None:
    """None if anything is amiss; the reading line by line then says what and where."""
    kinds = {place: object for place, column in enumerate(columns) if column.kind != "numeric"}
    try:
        frame = pd.read_csv(
            io.BytesIO(block.data),
            header=None,
            dtype=kinds,
            quotechar=quote,
            na_values=["?"],
            keep_default_na=False,
            skipinitialspace=True,
            low_memory=False,
        )
        if frame.shape != (len(list(filter(bytes.strip, block.data.split(b"\n")))), len(columns)):
            return None
        values = np.empty(frame.shape[::-1])
        for place, (column, (_, cells)) in enumerate(zip(columns, frame.items(), strict=True)):
            if column.kind == "numeric":
                if cells.dtype.kind not in "if":
                    return None
                values[place] = cells.to_numpy()
                continue
            codes, labels = pd.factorize(cells)
            texts = labels.tolist()
            if any(not text or text != text.strip() for text in texts):
                return None
            values[place] = np.array([*map(column.value, texts), NAN])[codes]
    except (ValueError, OverflowError, Problem):
        return None
    return values


def _line_by_line(
    block: Block, columns: list[Declared], read_row: RowReader, wanted: int
) -> Steps[tuple[Floats, Floats]]:
    lines = block.lines()
    values = np.zeros((min(len(lines), wanted), len(columns)))
    values[:, [column.kind == "text" for column in columns]] = np.nan
    weights: list[float] = []
    for number, line in enumerate(lines, block.line):
        if len(weights) == len(values):
            break
        try:
            if row := read_row(line):
                filled = values[len(weights)]
                for place, cell in row[0]:
                    filled[place] = NAN if cell is None else columns[place].value(cell)
                weights.append(row[1])
        except Problem as problem:
            raise on_line(number, problem) from None
        if number % (_CELLS_A_STEP // len(columns) + 1) == 0:
            yield Step()
    return values[: len(weights)].T, np.array(weights)
