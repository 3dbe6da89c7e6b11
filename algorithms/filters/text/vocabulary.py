"""The words that were chosen, and the sparse columns that they make of any texts."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property, partial
from typing import Any, Literal, Self, TypeAlias
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
from pydantic import model_validator

from algorithms.contract.views import View
from algorithms.core.record import Floats
from algorithms.core.sparse import Matrix, SparseBlock
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, Text
from algorithms.filters.text.replay import example_row, shortened
from algorithms.filters.text.tokens import Tokeniser, counted, token_index
from algorithms.plots.before_after import SHOWN_COLUMNS, SHOWN_ROWS, Previewed, cells
from algorithms.report.blocks import Cell, Grid, Reply, Report
from algorithms.report.formula import Formula, Fraction

Value: TypeAlias = Literal["presence", "count", "tfidf"]

# The window, each run and its test all make the same block of the same texts, and so share it.
_BLOCKS: WeakValueDictionary[Hashable, SparseBlock] = WeakValueDictionary()


class Vocabulary(Previewed):
    """The word `words[i]` makes the column `names[i]`. It was met in `frequencies[i]` of the
    `documents`, both by weight."""

    kind = "vocabulary"
    columns: tuple[str, ...]
    tokeniser: Tokeniser
    value: Value
    words: tuple[str, ...]
    names: tuple[str, ...]
    frequencies: Floats
    documents: float

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        size = len(self.words)
        if not self.columns or self.frequencies.shape != (size,) or len(self.names) != size:
            raise ValueError("shapes")
        if not (self.frequencies > 0).all() or not 0 <= self.tokeniser.letters <= 8:
            raise ValueError("counts")
        return self

    def apply(self, table: Table) -> Table:
        others = [column for column in table.columns if column.name not in self.columns]
        return table.with_columns([*others, *Column.sparse(self.names, self._block(table))])

    def sources(self, name: str) -> tuple[str, ...]:
        return self.columns if name in self._made else (name,)

    def reads_as_text(self) -> tuple[str, ...]:
        return self.columns

    def used(self, table: Table) -> tuple[str, ...]:
        return self.columns

    def facts(self) -> dict[str, Any]:
        return {"vocabulary": len(self.words), "words": list(self.words)}

    def views(self, table: Table) -> tuple[View, ...]:
        listing = View("vocabulary", Text("Vocabulary"), partial(self._listing, table))
        return *super().views(table), listing

    def preview(self, table: Table) -> Report:
        sentence = Text(
            "{names} becomes {count:column|columns}, one for each word. Only the cells that are "
            "not 0 are stored.",
            names=self.columns,
            count=len(self.words),
        )
        first = table.take(slice(SHOWN_ROWS))
        block = self._block(first)
        made = Column.sparse(self.names, block)
        # A word that is in about half of these rows shows the most.
        spread = np.abs(2 * np.diff(block.starts) - first.rows - 0.5)
        shown = [made[place] for place in np.argsort(spread, kind="stable")[: SHOWN_COLUMNS - 2]]
        text = first[self.columns[0]]
        codes, distinct = pd.factorize(text.values)
        labels = tuple(shortened(text.show(value)) for value in distinct)
        text = text.changed(values=np.where(codes < 0, np.nan, codes), labels=labels)
        grid = cells(Text("The first rows, and some of their words"), first, [text, *shown])
        return sentence, *self._worked_cell(table.take(example_row(table, self.columns))), grid

    @cached_property
    def _made(self) -> frozenset[str]:
        return frozenset(self.names)

    @cached_property
    def _index(self) -> pd.Index[str]:
        return token_index(self.words)

    def _block(self, table: Table) -> SparseBlock:
        for name in self.columns:
            if not table[name].labelled:
                raise Problem("{name} no longer holds text.", name=name)
        texts = tuple((table[name].labels, table[name].values.tobytes()) for name in self.columns)
        weighing = self.value, self.documents, self.frequencies.tobytes()
        key = texts, self.tokeniser, self.words, weighing
        if (block := _BLOCKS.get(key)) is None:
            block = _BLOCKS[key] = SparseBlock.of(self._matrix(table))
        return block

    def _matrix(self, table: Table) -> Matrix:
        matrix = counted(table, self.columns, self.tokeniser).of(self._index).tocsc()
        if self.value == "presence":
            matrix.data[:] = 1.0
        elif self.value == "tfidf":
            matrix.data = np.log(matrix.data + 1, dtype=np.float64)
            matrix.data *= np.repeat(
                np.log(self.documents / self.frequencies), np.diff(matrix.indptr)
            )
            matrix.eliminate_zeros()
        return matrix

    def _worked_cell(self, row: Table) -> Report:
        block = self._block(row)
        if not len(block.values):
            return ()
        cell = int(block.values.argmax())
        place, value = int(np.searchsorted(block.starts, cell, "right")) - 1, block.values[cell]
        word = self.words[place]
        count = int(counted(row, self.columns, self.tokeniser).of(token_index([word])).sum())
        sentence = Text(
            "In row {row}, {word} occurs {count:time|times}.",
            row=row.ids[0],
            word=word,
            count=count,
        )
        if self.value != "tfidf":
            return sentence, Formula(self.names[place], " = ", value)
        rule = ("ln(1 + n) × ln", Fraction("N", "d"))
        filled = ("ln(1 + ", count, ") × ln", Fraction(self.documents, self.frequencies[place]))
        about = Text("Of the N texts, d hold the word. So a rare word weighs more.")
        return (
            sentence,
            about,
            Formula(self.names[place], " = ", *rule, " = ", *filled, " = ", value),
        )

    def _listing(self, table: Table) -> Report:
        counts = counted(table, self.columns, self.tokeniser).of(self._index).tocsc()
        rows, totals = np.diff(counts.indptr), counts.sum(axis=0, dtype=np.float64)
        order = np.argsort(-rows, kind="stable")
        lines: list[list[Cell]] = [[self.words[n], int(rows[n]), int(totals[n])] for n in order]

        def select(line: int, _: int) -> Reply:
            return Reply(rows=table.ids[counts[:, [order[line]]].indices])

        heads = Text("Word"), Text("Rows"), Text("Occurrences")
        caption = Text("Click a word to select the rows that hold it.")
        return (Grid("", heads, lines, on_cell=select, caption=caption),)
