"""A column of words as categories or free text, and what may be amiss with its labels."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np

from algorithms.contract.steps import Steps
from algorithms.core.spelling import USUAL, Spelling
from algorithms.core.table import Column
from algorithms.core.text import Text
from workbench.files import limits
from workbench.files.kinds.cells import Texts, each_cell, tidy
from workbench.files.kinds.numerals import BLANKS, NAN, are_codes, is_marker

_WITH_UNIT = re.compile(r"[+-]?\d[\d.,]* ?(\D{1,12})")
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")


def labelled(
    name: str, texts: Texts, missing: Collection[str], restore: Callable[[str], str] = str
) -> Steps[Column]:
    """Categories in order of appearance, or free text where nearly every row has its own."""
    places: dict[str, int] = {}
    gaps = {*BLANKS, *missing}

    def code(cell: str) -> float:
        return NAN if cell in gaps else places.setdefault(restore(cell), len(places))

    lookup = np.array((yield from each_cell(code, texts.cells)), np.float64)
    column = Column(name, lookup[texts.codes], "nominal", tuple(places))
    if marks := [n for n in np.flatnonzero(np.isnan(lookup)).tolist() if texts.cells[n]]:
        forms = np.full(len(lookup), USUAL)
        forms[marks] = range(len(marks))
        spelling = Spelling.of(column.values, forms[texts.codes], [texts.cells[n] for n in marks])
        column = column.changed(spelling=spelling)
    distinct, known = len(places), len(column.values) - column.missing
    sentences = sum(map(len, column.labels[:100])) > 40 * min(distinct, 100)
    free = distinct >= 8 and distinct > (0.5 if sentences else 0.9) * known
    return replace(column, kind="text") if free or distinct > limits.MAX_LABELS else column


def declared_strings(column: Column) -> Steps[Column]:
    """A column that its file declares to hold strings, tidied and judged like any other words."""
    texts = Texts([*map(tidy, column.labels), ""], column.codes)
    return (yield from labelled(column.name, texts, ()))


def label_warnings(column: Column) -> Iterator[Text]:
    name, labels = column.name, column.labels[:5000]
    spellings: dict[str, list[str]] = {}
    for label in labels if column.kind == "nominal" else ():
        plain = unicodedata.normalize("NFKC", label).translate(_PLAIN_PUNCTUATION).casefold()
        spellings.setdefault(" ".join(plain.removesuffix(".").split()), []).append(label)
    if alike := [" / ".join(group) for group in spellings.values() if len(group) > 1]:
        yield Text(
            "{name} has categories that differ only in letter case, spacing or punctuation: "
            "{labels}.",
            name=name,
            labels=alike,
        )
    if kept := [label for label in labels if is_marker(label)]:
        yield Text(
            "In {name}, {labels} is kept as a category, because no column of numbers uses it for "
            "a missing value.",
            name=name,
            labels=kept,
        )
    units = {match and match[1] for match in map(_WITH_UNIT.fullmatch, labels)}
    if len(units) == 1 and None not in units and (len(labels) > 7 or "." in "".join(labels)):
        yield Text(
            "{name} holds numbers followed by “{unit}”, so it is not numeric.",
            name=name,
            unit=units.pop(),
        )
    if labels and are_codes(list(labels)):
        yield Text(
            "{name} holds codes with leading zeros or very many digits, so they stay as written.",
            name=name,
        )
