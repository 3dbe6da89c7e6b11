"""The cells of a delimited table, parsed by pandas a block at a time.

Strings cost eight times as much as numbers, so a column is read as text only if it must be.
"""

from __future__ import annotations

import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from algorithms.compute.pool import stepping
from algorithms.contract.steps import Step, Steps, aside, stages
from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.spelling import USUAL, Forms
from algorithms.core.text import N_, Problem
from workbench.files.kinds.cells import IRREGULAR, Numbers, Texts, tidy
from workbench.files.kinds.numerals import BLANKS, COMMON_MARKERS
from workbench.files.layout.rows import Row
from workbench.files.text.decoding import Block
from workbench.files.text.records import SPACES, Dialect, joined, raw_rows

PARSING, COLLECTING = stages({N_("Reading the cells"): 9, N_("Collecting the columns"): 1})

_GAPS = [*BLANKS, *COMMON_MARKERS]
_GAP_LETTERS = np.array(_GAPS, "S8").view(np.uint8).reshape(len(_GAPS), -1)
_LEADING_ZERO = re.compile(r"\0\+?0\d+\0|\0\+\d{10}")
_WIDE = 1000


@dataclass
class _Part:
    """A block's columns, one in each row of `numbers`. `unsure` marks those that it misstates.
    `forms` say how the numbers were typed, except in the columns that `typed` holds as text."""

    block: Block
    numbers: Floats
    forms: NDArray[np.int8]
    unsure: Bools
    texts: dict[int, Texts] = field(default_factory=dict)
    typed: dict[int, Texts] = field(default_factory=dict)
    short_lines: list[int] = field(default_factory=list)

    @staticmethod
    def empty(block: Block, columns: int, rows: int, form: int) -> _Part:
        numbers, forms = np.full((columns, rows), np.nan), np.full((columns, rows), form, np.int8)
        return _Part(block, numbers, forms, np.zeros(columns, bool))


@dataclass
class Body:
    """The table has `width` columns. Its lines have up to `span` cells, the last ones empty.
    The `repeating` columns seem to have few different cells, which pandas then reads faster."""

    blocks: list[Block]
    dialect: Dialect
    decimal: str
    width: int
    span: int
    repeating: Collection[int] = ()
    short_lines: list[int] = field(default_factory=list)
    _rows_in_block: list[int] = field(default_factory=list)

    def columns(self, as_text: Collection[int]) -> Steps[list[Numbers | Texts]]:
        """Every column: as numbers where they say all that its cells do, else as text."""
        # Telling pandas which columns are text costs time for every column, so a wide table's
        # text is left to the second pass.
        wanted = {*(as_text if self.span < _WIDE else ()), *range(self.width, self.span)}
        parts = yield from PARSING.run(stepping(partial(self._part, wanted), self.blocks))
        self._rows_in_block = [part.numbers.shape[1] for part in parts]
        self.short_lines = [line for part in parts for line in part.short_lines]
        unsure = np.any([part.unsure for part in parts], axis=0)
        unsure[list(set(as_text) - wanted)] = True
        if late := [int(place) for place in np.flatnonzero(unsure[: self.width])]:
            blocks = [part.block for part in parts]
            again = yield from aside(stepping(partial(self._texts, late), blocks))
            for part, texts in zip(parts, again, strict=True):
                part.texts.update(texts)
        columns: list[Numbers | Texts] = []
        for place, turn in enumerate(COLLECTING.split(self.width)):
            if place in parts[0].texts:
                columns.append((yield from _merged([part.texts.pop(place) for part in parts])))
            else:
                columns.append(_numbers(parts, place))
            yield turn.step()
        return columns

    def rows_at(self, numbers: Ints) -> Steps[list[Row]]:
        """The rows with these rising numbers from 0, as they stand in the file."""
        rows, start = [], 0
        for block, count in zip(self.blocks, self._rows_in_block, strict=True):
            wanted = numbers[(numbers >= start) & (numbers < start + count)] - start
            if len(wanted):
                filled = [r for r in raw_rows(block, self.dialect) if any(map(tidy, r[2]))]
                for line, end, cells in (filled[n] for n in wanted if n < len(filled)):
                    rows.append(Row(line, end, tuple(map(tidy, cells))))
                yield Step()
            start += count
        return rows

    def _part(self, as_text: set[int], block: Block) -> _Part:
        try:
            part = self._parsed(block, as_text)
            if self._is_regular(part):
                return self._with_typed(part)
        except pd.errors.ParserError:
            pass  # some line has too many cells, which is no fault if they are empty
        short_lines: list[int] = []
        evened = Block(block.line, joined(self._even_rows(block, short_lines), self.dialect))
        part = self._parsed(evened, as_text)
        part.short_lines = short_lines
        return self._with_typed(part)

    def _parsed(self, block: Block, as_text: set[int]) -> _Part:
        """The kernel reads the columns of short plain numbers, and pandas the others."""
        part, words = self._scanned(block, as_text)
        places = list(range(self.span))
        if part is not None:
            left = set(np.flatnonzero(np.isinf(part.numbers).any(axis=1)).tolist()) - as_text
            places = sorted(left | as_text)
        if not places and part is not None:
            return part
        gaps = {n: _GAPS for n in places if n not in as_text} if as_text else _GAPS
        types = {n: "category" if n in self.repeating else object for n in as_text}
        if part is not None and len(places) == len(as_text):
            names = [self.span, *places]
            frame = self._frame(words, names=names, dtype=types).iloc[:, 1:]
        else:
            only = None if part is None else places
            frame = self._frame(block, usecols=only, dtype=types, na_values=gaps)
        if part is None:
            part = _Part.empty(block, self.span, len(frame), IRREGULAR)
        elif part.numbers.shape[1] != len(frame):
            raise pd.errors.ParserError  # such as a line of nothing but tabs
        numeric = np.array([dtype == np.float64 for dtype in frame.dtypes])
        part.numbers[places] = np.nan
        part.numbers[np.array(places)[numeric]] = frame.loc[:, numeric].to_numpy().T
        part.unsure[places] = ~numeric | (np.abs(part.numbers[places]) >= 2**53).any(axis=1)
        part.unsure[list(as_text)] = False
        part.texts = {place: _distinct(frame[place]) for place in as_text}
        return part

    def _scanned(self, block: Block, as_text: set[int]) -> tuple[_Part | None, Block]:
        """The plain numbers, and a block of only the text columns. There is no part for a block
        whose rows differ in length, nor for a small file, where a second pass for the numbers'
        text takes less time than loading the kernel."""
        if len(self.blocks) == 1:
            return None, block
        from workbench.files.text.kernels import scan_numbers

        lines = block.end - block.line
        part = _Part.empty(block, self.span, lines, USUAL)
        signs = ord(self.dialect.separator), ord(self.dialect.quote), ord(self.decimal)
        letters = np.frombuffer(block.data, np.uint8)
        worded = np.isin(np.arange(self.span), list(as_text))
        words = np.empty(len(letters) + 2 * lines, np.uint8)
        rows, size = scan_numbers(
            letters, signs, _GAP_LETTERS, self.width, part.numbers, part.forms, worded, words
        )
        part.numbers, part.forms = part.numbers[:, :rows], part.forms[:, :rows]
        return part if rows > 0 else None, Block(block.line, words[:size].tobytes())

    def _with_typed(self, part: _Part) -> _Part:
        """Keep the text of numbers that no form describes. A leading zero suggests codes."""
        irregular = (part.forms == IRREGULAR).any(axis=1) & ~part.unsure
        irregular[list(part.texts)] = False
        if irregular.any():
            part.typed = self._texts(np.flatnonzero(irregular).tolist(), part.block)
        for place, texts in part.typed.items():
            part.unsure[place] = bool(_LEADING_ZERO.search("\0".join(["", *texts.cells, ""])))
        return part

    def _texts(self, places: list[int], block: Block) -> dict[int, Texts]:
        frame = self._frame(block, usecols=places, dtype=object, na_filter=False)
        return {place: _distinct(frame[place]) for place in places}

    def _frame(self, block: Block, **options: Any) -> pd.DataFrame:
        # An empty first row fixes the width; pandas would trim or shift a longer first row.
        first = joined(
            [[""] * (len(options["names"]) if "names" in options else self.span)], self.dialect
        )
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


def _numbers(parts: list[_Part], place: int) -> Numbers:
    literals, forms = list(_GAPS), list[Forms]()
    for part in parts:
        if (texts := part.typed.get(place)) is None:
            forms.append(part.forms[place])
        else:
            forms.append(texts.codes + len(literals))
            literals += texts.cells
    values = np.concatenate([part.numbers[place] for part in parts])
    return Numbers(values, np.concatenate(forms), literals)


def _distinct(column: pd.Series[Any]) -> Texts:
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    return Texts([tidy(cell) if isinstance(cell, str) else "" for cell in distinct.tolist()], codes)


def _merged(parts: list[Texts]) -> Steps[Texts]:
    places: dict[str, int] = {}
    codes = []
    for part in parts:
        lookup = [places.setdefault(cell, len(places)) for cell in part.cells]
        codes.append(np.array(lookup, np.int64)[part.codes])
        yield Step()
    return Texts(list(places), np.concatenate(codes))
