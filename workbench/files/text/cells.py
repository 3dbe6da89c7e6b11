"""The cells of a delimited table, parsed by pandas a block at a time.

Strings cost eight times as much as numbers, so a column is read as text only if it must be.
"""

from __future__ import annotations

import io
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from algorithms.compute.pool import stepping
from algorithms.contract.steps import Step, Steps, within
from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.text import Problem
from workbench.files.layout.numerals import BLANKS, COMMON_MARKERS
from workbench.files.text.decoding import Block
from workbench.files.text.records import SPACES, Dialect, joined, raw_rows, tidy

_GAPS = [*BLANKS, *COMMON_MARKERS]
_WIDE = 1000


@dataclass(frozen=True)
class Texts:
    """A column as its distinct cells in order of appearance, and each row's index into them."""

    cells: list[str]
    codes: Ints

    def __getitem__(self, rows: slice) -> Texts:
        """The first rows, without the cells that only later ones have."""
        codes = self.codes[rows]
        return Texts(self.cells[: codes.max(initial=-1) + 1], codes)


@dataclass
class _Part:
    """A block's columns, one in each row of `numbers`. `unsure` marks those that it misstates."""

    block: Block
    numbers: Floats
    unsure: Bools
    texts: dict[int, Texts]
    short_lines: list[int] = field(default_factory=list)


@dataclass
class Body:
    """The table has `width` columns. Its lines have up to `span` cells, the last ones empty."""

    blocks: list[Block]
    dialect: Dialect
    decimal: str
    width: int
    span: int
    short_lines: list[int] = field(default_factory=list)

    def columns(self, as_text: Collection[int]) -> Steps[list[Floats | Texts]]:
        """Every column: as numbers where they say all that its cells do, else as text."""
        # Telling pandas which columns are text costs time for every column, so a wide table's
        # text is left to the second pass.
        wanted = {*(as_text if self.span < _WIDE else ()), *range(self.width, self.span)}
        parts = yield from within(stepping(partial(self._part, wanted), self.blocks), 0.0, 0.85)
        self.blocks = [part.block for part in parts]
        self.short_lines = [line for part in parts for line in part.short_lines]
        unsure = np.any([part.unsure for part in parts], axis=0)
        unsure[list(set(as_text) - wanted)] = True
        if late := [int(place) for place in np.flatnonzero(unsure[: self.width])]:
            again = yield from within(stepping(partial(self._texts, late), self.blocks), 0.85, 0.9)
            for part, texts in zip(parts, again, strict=True):
                part.texts.update(texts)
        columns: list[Floats | Texts] = []
        for place in range(self.width):
            if place in parts[0].texts:
                columns.append((yield from _merged([part.texts.pop(place) for part in parts])))
            else:
                columns.append(np.concatenate([part.numbers[place] for part in parts]))
            yield Step(0.9 + 0.1 * place / self.width)
        return columns

    def uses(self, marker: str, places: list[int]) -> Steps[bool]:
        """Whether a marker is among the gaps of these columns, which were read as numbers."""
        others = [gap for gap in _GAPS if gap != marker]
        for block in self.blocks if places and marker in COMMON_MARKERS else ():
            if marker.encode() in block.data:
                frame = self._frame(block, usecols=places, na_values=others)
                if any(dtype != np.float64 for dtype in frame.dtypes):
                    return True
            yield Step()
        return False

    def _part(self, as_text: set[int], block: Block) -> _Part:
        try:
            part = self._parsed(block, as_text)
            if self._is_regular(part):
                return part
        except pd.errors.ParserError:
            pass  # some line has too many cells, which is no fault if they are empty
        short_lines: list[int] = []
        evened = Block(block.line, joined(self._even_rows(block, short_lines), self.dialect))
        part = self._parsed(evened, as_text)
        part.short_lines = short_lines
        return part

    def _parsed(self, block: Block, as_text: set[int]) -> _Part:
        gaps = {n: _GAPS for n in range(self.span) if n not in as_text} if as_text else _GAPS
        frame = self._frame(block, dtype=dict.fromkeys(as_text, object), na_values=gaps)
        numeric = (frame.dtypes == np.float64).to_numpy()
        numbers = np.full((self.span, len(frame)), np.nan)
        numbers[numeric] = frame.loc[:, numeric].to_numpy().T
        unsure = ~numeric | (np.abs(numbers) >= 2**53).any(axis=1)
        whole = np.flatnonzero(numeric & ~(numbers > np.floor(numbers)).any(axis=1))
        if len(whole) and _may_have_leading_zeros(block.data, self.dialect):
            starts = self._frame(block, usecols=whole.tolist(), dtype="S2", na_filter=False)
            pairs = starts.to_numpy().astype("S2")
            unsure[whole] |= ((pairs >= b"00") & (pairs <= b"09")).any(axis=0)
        unsure[list(as_text)] = False
        return _Part(block, numbers, unsure, {n: _distinct(frame[n]) for n in as_text})

    def _texts(self, places: list[int], block: Block) -> dict[int, Texts]:
        frame = self._frame(block, usecols=places, dtype=object, na_filter=False)
        return {place: _distinct(frame[place]) for place in places}

    def _frame(self, block: Block, **options: Any) -> pd.DataFrame:
        # An empty first row fixes the width; pandas would trim or shift a longer first row.
        first = joined([[""] * self.span], self.dialect)
        frame: pd.DataFrame = pd.read_csv(
            io.BytesIO(first + block.data),
            sep=r"\s+" if self.dialect.separator == SPACES else self.dialect.separator,
            quotechar=self.dialect.quote,
            decimal=self.decimal,
            header=None,
            skipinitialspace=True,
            keep_default_na=False,
            low_memory=False,
            **options,
        )
        return frame.iloc[1:]

    def _is_regular(self, part: _Part) -> bool:
        """False if the block may hold an empty row, a short one, or a value beyond the names."""
        blank = np.isnan(part.numbers)
        for place, texts in part.texts.items():
            blank[place] = np.array([not cell for cell in texts.cells], bool)[texts.codes]
        if blank.all(axis=0).any() or not blank[self.width :].all():
            return False
        if not blank[self.width - 1].any():
            return True
        expected = blank.shape[1] * (self.span - 1)
        return (
            self.dialect.separator != SPACES and _separators(part.block, self.dialect) == expected
        )

    def _even_rows(self, block: Block, short_lines: list[int]) -> Iterator[list[str]]:
        for line, _, cells in raw_rows(block, self.dialect):
            if not any(map(tidy, cells)):
                continue
            if any(map(tidy, cells[self.width :])):
                raise Problem(
                    "The row on line {line} has {count} values, but the table has "
                    "{width:column|columns}. Put quotes round a cell that holds the separator, or "
                    "choose another separator.",
                    line=str(line),
                    count=max(n for n, cell in enumerate(cells, 1) if tidy(cell)),
                    width=self.width,
                )
            if len(cells) < self.width:
                short_lines.append(line)
            yield cells[: self.width]


def _separators(block: Block, dialect: Dialect) -> int:
    """How many stand outside quotes."""
    letters = np.frombuffer(block.data, np.uint8)
    quoted = np.logical_xor.accumulate(letters == ord(dialect.quote))
    return int(np.count_nonzero((letters == ord(dialect.separator)) & ~quoted))


def _may_have_leading_zeros(data: bytes, dialect: Dialect) -> bool:
    letters = np.frombuffer(b"\n" + data, np.uint8)
    before = letters[:-2][(letters[1:-1] == ord("0")) & (letters[2:] - ord("0") < 10)]
    starts = f"\n \t{dialect.separator}{dialect.quote}".encode()
    return bool(np.bincount(before, minlength=256)[list(starts)].any())


def _distinct(column: pd.Series[Any]) -> Texts:
    codes, cells = pd.factorize(column.to_numpy(object, na_value=""))
    return Texts(list(map(tidy, cells.tolist())), codes)


def _merged(parts: list[Texts]) -> Steps[Texts]:
    places: dict[str, int] = {}
    codes = []
    for part in parts:
        lookup = [places.setdefault(cell, len(places)) for cell in part.cells]
        codes.append(np.array(lookup, np.int64)[part.codes])
        yield Step()
    return Texts(list(places), np.concatenate(codes))
