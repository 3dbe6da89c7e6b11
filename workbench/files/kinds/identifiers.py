"""Columns that say which row or whose it is. A method would learn the file's order from them."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from algorithms.core.meanings import names_a_subject, names_an_identifier
from algorithms.core.record import Floats
from algorithms.core.table import Column, Identifies
from algorithms.core.text import N_, Text
from workbench.files.draft import Draft
from workbench.files.kinds.numerals import numeral

_ROW_NUMBERS = N_("{name} only numbers the rows, so it is set aside.")
_REPEATING_ID = N_("{name} is an identifier that repeats, so it is set aside.")
_ROW_NAMES = N_("{name} names the rows, so it labels them and is set aside.")
_FREE_TEXT = N_("{name} is free text, so it is set aside.")
ROW_WEIGHTS = N_("{name} weights the rows, as the file declares, and is set aside.")
SET_ASIDE = (_ROW_NUMBERS, _REPEATING_ID, _ROW_NAMES, _FREE_TEXT)

_COUNTER = re.compile(r"(?i)column1|n|i|nr|num|number|obs|case|seq|serial|sample|record|순서|구분")
_NAME = re.compile(
    r"(?i)(?:.*[ _.-])?(?:name|title)|column1|point|object|item|city|town|country|state|region"
    r"|이름|성명|.*명|명칭|지역|도시|국가|개체|점"
)
_TAG = re.compile(r"[A-Za-z가-힣]|\D{1,12}\d+")
_ENDS_IN_ID = re.compile(r"(?i:id)$|아이디$|(?i:^seqn$)")
_SHORT_TABLE, _NAME_LETTERS, _MANY_SUBJECTS = 50, 40, 10


def set_identifiers_aside(draft: Draft) -> None:
    """For formats that do not declare which columns are inputs."""
    usable = sum(column.kind != "text" and not column.aside for column in draft.columns)
    for place, column in enumerate(draft.columns):
        chosen = column.name in (*draft.options.nominal, draft.target) or column.value_labels
        if column.kind == "date" or column.aside or chosen or len(column.values) < 3:
            continue
        others = usable - (column.kind != "text")
        first = all(earlier.aside for earlier in draft.columns[:place])
        verdict: tuple[Identifies, str] | None = None
        if column.labelled and _names_rows(column, first, others):
            verdict = "name", _ROW_NAMES
        elif others and column.kind == "numeric" and _numbers_rows(column, place, others):
            verdict = "id", _ROW_NUMBERS
        elif others and _is_repeating_id(column, last=place == len(draft.columns) - 1):
            verdict = "id", _REPEATING_ID
        if verdict:
            draft.columns[place] = replace(column, aside=True, identifies=verdict[0])
            draft.warn(column.name, Text(verdict[1], name=column.name))
            usable = others


def set_text_aside(draft: Draft) -> None:
    for place, column in enumerate(draft.columns):
        if column.kind == "text":
            draft.columns[place] = replace(column, aside=True)
            if not column.identifies:
                draft.warn(column.name, Text(_FREE_TEXT, name=column.name))


def weigh_by(place: int, draft: Draft) -> None:
    """Apply a declared weight. A row whose weight is missing or negative counts for nothing."""
    column = draft.columns[place]
    if column.kind == "numeric":
        draft.weights = np.where(np.isfinite(column.values), np.fmax(column.values, 0.0), 0.0)
        draft.columns[place] = replace(column, aside=True)
        draft.warn(column.name, Text(ROW_WEIGHTS, name=column.name))


def _names_rows(column: Column, first: bool, others: int) -> bool:
    labels, rows = column.labels[:100], len(column.values)
    if len(column.labels) < 0.9 * rows or sum(map(len, labels)) > _NAME_LETTERS * len(labels):
        return False
    titled = bool(_NAME.fullmatch(column.name)) or _is_id_name(column.name)
    if column.kind == "text":
        words = sum(len(label.split()) for label in labels)
        numbers = 2 * sum(numeral(label) is not None for label in labels) > len(labels)
        return titled or (words <= 3.5 * len(labels) and not numbers)
    # A few different words may as well be categories.
    tagged = all(map(_TAG.fullmatch, labels))
    return len(labels) == rows and others > 0 and (titled or (first and (tagged or others > 1)))


def _numbers_rows(column: Column, place: int, others: int) -> bool:
    values = column.values[~np.isnan(column.values)] if column.missing else column.values
    if len(values) < max(3, len(column.values) / 2) or not float(values[0]).is_integer():
        return False
    if names_an_identifier(column.name):
        return bool((values == values.round()).all()) and _all_differ(values)
    # In a short table, or one of x and y, a run of 1, 2, 3, … may well be what was measured.
    counter = _COUNTER.fullmatch(column.name) or names_a_subject(column.name)
    if (others < 2 and column.name != "column1") or (len(values) <= _SHORT_TABLE and not counter):
        return False
    run = values[0] + np.flatnonzero(~np.isnan(column.values))
    starts = values[0] in (0, 1) or counter or (place == 0 and len(values) > 200)
    return bool(starts and values[-1] == run[-1] and (values == run).all())


def _all_differ(values: Floats) -> bool:
    return bool((np.diff(values) > 0).all()) or len(pd.unique(values)) == len(values)


def _is_repeating_id(column: Column, last: bool) -> bool:
    """A few codes under a name such as `type_id` are categories, and so may a last column be."""
    subject, numbered = names_a_subject(column.name), names_an_identifier(column.name)
    sure = (subject and numbered) or column.name.lower() == "id"
    if not sure and (last or not _is_id_name(column.name)):
        return False
    values = column.values[~np.isnan(column.values)]
    distinct = len(pd.unique(values))
    enough = distinct >= (3 if sure else _MANY_SUBJECTS)
    # Under a bare name such as `customer`, numbers may be amounts, which seldom repeat.
    repeats = len(values) >= (distinct + 1 if numbered else 1.5 * distinct)
    return enough and repeats and bool((values == values.round()).all())


def _is_id_name(name: str) -> bool:
    return names_a_subject(name) or (names_an_identifier(name) and bool(_ENDS_IN_ID.search(name)))


def still_true(notices: Sequence[Text], used: Collection[str | None]) -> list[Text]:
    """Without those that call a column set aside when a run uses it after all."""
    return [n for n in notices if n.template not in SET_ASIDE or n.values["name"] not in used]
