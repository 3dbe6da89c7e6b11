"""Cutting texts into words or character n-grams, and counting them."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count
from typing import ClassVar, cast

import numpy as np
import pandas as pd

from algorithms.compute.pool import chunks
from algorithms.contract.steps import WHOLE, Step, Steps, aside, finish
from algorithms.core.record import Record
from algorithms.core.sparse import Matrix
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem

MAX_TOKENS = 5_000_000

# WEKA's delimiters, then their typeset and East Asian forms.
_WORD = re.compile("[^ \t\r\n.,;:'\"()?!\u00a0\u3000‘’“”…、。，．；：（）？！「」『』]+")
_UNSPACED = re.compile("[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3]")
_TEXTS_AT_ONCE = 250
_TEXTS_JUDGED = 200
_FEW_ROWS = 50


class Tokeniser(Record):
    """With `letters`, a word gives every run of 1 to that many of its characters."""

    kind: ClassVar[str] = "tokeniser"
    lowercase: bool = False
    letters: int = 0

    def words(self, text: str) -> list[str]:
        text = unicodedata.normalize("NFC", text)
        return _WORD.findall(text.lower() if self.lowercase else text)

    def runs(self, word: str) -> list[str]:
        sizes = range(1, self.letters + 1)
        return [word[at : at + size] for size in sizes for at in range(len(word) - size + 1)]

    def tokens(self, text: str) -> list[str]:
        words = self.words(text)
        return [run for word in words for run in self.runs(word)] if self.letters else words


@dataclass(frozen=True, eq=False)
class Counts:
    """`matrix` has a row for each text and a column for each of the `tokens`."""

    tokens: pd.Index[str]
    matrix: Matrix

    def of(self, tokens: pd.Index[str]) -> Matrix:
        """With a column for each of these tokens instead."""
        from scipy.sparse import csr_array

        places = self.tokens.get_indexer(tokens)
        found = np.flatnonzero(places >= 0).astype(np.int32)
        cells = np.ones(len(found), np.float32), (places[found].astype(np.int32), found)
        return self.matrix @ csr_array(cells, (len(self.tokens), len(tokens)))


def token_index(tokens: Sequence[str]) -> pd.Index[str]:
    """Python's own strings are looked up faster than pandas' type for them."""
    return cast("pd.Index[str]", pd.Index(np.array(tokens, object), dtype="object"))


def counting(table: Table, names: Sequence[str], tokeniser: Tokeniser) -> Steps[Counts]:
    """How often each token occurs in each row. Several columns pool their tokens."""
    parts = []
    for name, turn in zip(names, WHOLE.split(len(names)), strict=True):
        column = table[name]
        texts = (*column.labels, "")  # the code of a missing text is −1
        if table.rows <= _FEW_ROWS:
            parts.append((yield from turn.run(_cut([texts[c] for c in column.codes], tokeniser))))
            continue
        if not (known := _already_cut(texts, tokeniser)):
            known.append((yield from turn.run(_cut(texts, tokeniser))))
        same = np.array_equal(column.codes, np.arange(len(column.labels)))
        matrix = _without_last(known[0].matrix) if same else known[0].matrix[column.codes]
        parts.append(Counts(known[0].tokens, matrix))
    if len(parts) == 1:
        return parts[0]
    tokens = token_index(list(dict.fromkeys(chain.from_iterable(p.tokens for p in parts))))
    return Counts(tokens, sum(part.of(tokens) for part in parts))


def counted(table: Table, names: Sequence[str], tokeniser: Tokeniser) -> Counts:
    return finish(counting(table, names, tokeniser))


@lru_cache(maxsize=4)
def _already_cut(texts: tuple[str, ...], tokeniser: Tokeniser) -> list[Counts]:
    """A place for the texts' counts. The folds share their labels, so each is cut only once."""
    return []


def _without_last(matrix: Matrix) -> Matrix:
    """The last row is empty, so nothing need be copied."""
    rows, width = matrix.shape
    return type(matrix)((matrix.data, matrix.indices, matrix.indptr[:-1]), (rows - 1, width))


def _cut(texts: Sequence[str], tokeniser: Tokeniser) -> Steps[Counts]:
    words = yield from _tally(texts, tokeniser.words)
    if not tokeniser.letters:
        return words
    runs = yield from aside(_tally(words.tokens.tolist(), tokeniser.runs))
    return Counts(runs.tokens, words.matrix @ runs.matrix)


def _tally(texts: Sequence[str], cut: Callable[[str], list[str]]) -> Steps[Counts]:
    from scipy.sparse import csr_array, vstack

    numbers: dict[str, int] = defaultdict(count().__next__)  # a new token gets the next number
    parts: list[Matrix] = [csr_array((0, 0), dtype=np.float32)]
    for some in chunks(len(texts), _TEXTS_AT_ONCE):
        pieces = list(map(cut, texts[some]))
        codes = np.fromiter(map(numbers.__getitem__, chain.from_iterable(pieces)), np.int32)
        if len(numbers) > MAX_TOKENS:
            raise Problem(
                "The texts hold more than {limit} different words. Sample the rows.",
                limit=MAX_TOKENS,
            )
        starts = np.cumsum([0, *map(len, pieces)], dtype=np.int32)
        cells = np.ones(len(codes), np.float32), codes, starts
        parts.append(csr_array(cells, (len(pieces), len(numbers))))
        parts[-1].sum_duplicates()
        yield Step(some.stop / len(texts))
    for part in parts:
        part.resize(part.shape[0], len(numbers))
    return Counts(token_index(list(numbers)), vstack(parts, "csr"))


def free_texts(table: Table) -> list[Column]:
    """The columns of free text. Failing those, the columns of phrases that were read as names or
    as labels, because they are short or they repeat."""
    offered = [c for c in table.columns if c.labels and c.name != table.target]
    texts = [c for c in offered if c.kind == "text" and not c.identifies]
    return texts or [c for c in offered if _mean_words(c) >= (1.5 if c.kind == "text" else 3)]


def joins_its_words(columns: Sequence[Column]) -> bool:
    """Whether the texts are largely Korean, Japanese or Chinese, where spaces part few words."""
    text = "".join(label[:500] for column in columns for label in _some_labels(column))
    return 5 * len(_UNSPACED.findall(text)) > len(text)


def _mean_words(column: Column) -> float:
    return float(np.mean([len(label[:500].split()) for label in _some_labels(column)]))


def _some_labels(column: Column) -> tuple[str, ...]:
    return column.labels[:: len(column.labels) // _TEXTS_JUDGED + 1]
