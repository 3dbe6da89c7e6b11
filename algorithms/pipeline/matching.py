"""Fit another file to a model's training columns: by name, in any order.

A cell is read as the training column's cells were. One that does not fit is named, never given
another meaning.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.spelling import USUAL
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, Text

_DAY = 86_400.0
_SERIAL_OF_1970 = 25_569.0
_SERIALS = (10_000, 80_000)  # 1927 to 2119; a smaller number may as well be a year


@dataclass(frozen=True)
class Match:
    """`unseen` holds, by column, the labels that training never met and that became missing.
    `unseen_rows` marks the rows that had them."""

    table: Table
    matched: tuple[str, ...]
    absent: tuple[str, ...]
    ignored: tuple[str, ...]
    unseen: dict[str, tuple[str, ...]]
    notices: tuple[Text, ...]
    unseen_rows: dict[str, Bools] = field(default_factory=dict)


def match_columns(
    table: Table, schema: Table, needed: Collection[str], identifiers: Collection[str] = ()
) -> Match:
    """Give `table` the schema's columns, kinds and labels. One not `needed` may be absent."""
    if lacking := [name for name in needed if name not in table]:
        raise Problem("The file lacks columns that the model needs: {names}.", names=lacking)
    wanted = set(needed)
    columns, unseen, unseen_rows, notices = [], {}, {}, []
    for model in schema.columns:
        name = model.name
        if name not in table:
            columns.append(replace(model, values=np.full(table.rows, np.nan), spelling=None))
            continue
        column = table[name]
        if column.block is not None and model.kind == "numeric":
            columns.append(model.in_block(column.block, column.place))
            continue
        values, strangers = _converted(column, model, table.ids)
        if strangers and model.labelled and name in identifiers:
            model = replace(model, labels=model.labels + strangers)
            values, strangers = _converted(column, model, table.ids)
        columns.append(replace(model, values=values, spelling=None))
        if model.kind == "date" and column.kind == "numeric" and not np.isnan(values).all():
            notices += [_dates_notice(column, columns[-1])] if name in wanted else []
        if not strangers:
            continue
        unseen[name], unseen_rows[name] = strangers, np.isnan(values) & ~np.isnan(column.values)
        if name in wanted and not model.labelled:
            raise _misfit(model, strangers)
        if name in wanted or not (model.aside or model.kind == "text"):
            notices.append(
                Text(
                    "Labels of {name} not seen in training count as missing: {labels}.",
                    name=name,
                    labels=strangers,
                )
            )
    return Match(
        Table(tuple(columns), table.weights, table.ids, schema.target),
        tuple(name for name in schema.names if name in table),
        tuple(name for name in schema.names if name not in table),
        tuple(name for name in table.names if name not in schema),
        unseen,
        tuple(notices),
        unseen_rows,
    )


def _misfit(model: Column, cells: Sequence[str]) -> Problem:
    if model.kind == "date":
        return Problem(
            "{name} held dates in training, but here it holds: {labels}.",
            name=model.name,
            labels=cells,
        )
    return Problem(
        "{name} held numbers in training, but here it holds: {labels}.",
        name=model.name,
        labels=cells,
    )


def _dates_notice(numbers: Column, dates: Column) -> Text:
    row = int(np.argmax(~np.isnan(dates.values)))
    return Text(
        "{name} held dates in training, so its numbers were read as dates: {cell} is {date}.",
        name=dates.name,
        cell=numbers.show(numbers.values[row]),
        date=dates.show(dates.values[row]),
    )


def _converted(column: Column, model: Column, ids: Ints) -> tuple[Floats, tuple[str, ...]]:
    """The column's values in the model's terms, and the cells that have none."""
    if column.kind == model.kind and not model.labelled:
        return column.values, ()
    codes, cells, known = _distinct_cells(column, ids, as_typed=model.labelled)
    if model.labelled:
        lookup = _label_codes(cells, column, model)
    elif model.kind == "date":
        lookup = _seconds(cells)
    else:
        coded = {label: code for code, label in (*model.value_labels, *column.value_labels)}
        lookup = np.fmax(_numbers(cells), [coded.get(cell, np.nan) for cell in cells])
    present = np.bincount(codes[known], minlength=len(cells)) > 0
    strangers = tuple(cells[place] for place in np.flatnonzero(np.isnan(lookup) & present))
    return np.append(lookup, np.nan)[codes], strangers


def _distinct_cells(column: Column, ids: Ints, as_typed: bool) -> tuple[Ints, list[str], Bools]:
    """Each row's index into the column's distinct texts or -1, those texts, and the rows that are
    not missing. As typed, a missing cell has a text too, such as the NA that may mean Namibia."""
    known = ~np.isnan(column.values)
    if column.labelled:
        codes, cells = column.codes, list(column.labels)
    else:
        codes, distinct = pd.factorize(column.values)
        cells = [column.show(value) for value in distinct]
    spelling = column.spelling if as_typed else None
    forms = None if spelling is None else spelling.forms_of(column.values, ids)
    if spelling is None or forms is None:
        return codes, cells, known
    texts = spelling.cells(column.values, forms, np.array(spelling.literals(), object))
    texts[forms == USUAL] = np.array([*cells, None], object)[codes[forms == USUAL]]
    codes, typed = pd.factorize(texts)
    return codes, typed.tolist(), known


def _label_codes(cells: list[str], column: Column, model: Column) -> Floats:
    places = {label: float(place) for place, label in enumerate(model.labels)}
    lookup = np.array([places.get(cell, np.nan) for cell in cells], np.float64)
    if not len(lacking := np.flatnonzero(np.isnan(lookup))):
        return lookup
    # Letter case counts only where training had both.
    spellings = Counter(label.casefold() for label in model.labels)
    folded = {n.casefold(): place for n, place in places.items() if spellings[n.casefold()] == 1}
    # A spreadsheet saves the codes 07 and 1.0 as 7 and 1, and a survey's answers may come as codes.
    numbers = _numbers(model.labels).tolist()
    uses = Counter(numbers)
    numbered = {n: float(place) for place, n in enumerate(numbers) if uses[n] == 1}
    numbered |= {code: places[label] for code, label in model.value_labels if label in places}
    numbered |= {code: places[label] for code, label in column.value_labels if label in places}
    texts = [cells[place] for place in lacking]
    for place, text, number in zip(lacking, texts, _numbers(texts).tolist(), strict=True):
        rewritten = not column.labelled or text == f"{number:.15g}"
        lookup[place] = folded.get(
            text.casefold(), numbered.get(number, np.nan) if rewritten else np.nan
        )
    return lookup


def _numbers(cells: Sequence[str]) -> Floats:
    numbers = pd.to_numeric(pd.Series(cells, dtype=object), errors="coerce").to_numpy(np.float64)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _seconds(cells: list[str]) -> Floats:
    """From dates in the standard form, from 20200301, and from a spreadsheet's day numbers."""
    numbers = _numbers(cells)
    digits = (numbers >= 1e7) & (numbers < 3e7) & (numbers % 1 == 0)
    texts = pd.Series(cells, dtype=object).where(np.isnan(numbers) | digits)
    dates = pd.to_datetime(texts, errors="coerce", format="ISO8601", utc=True).dt.tz_localize(None)
    seconds = (dates.to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")
    serial = (numbers >= _SERIALS[0]) & (numbers < _SERIALS[1])
    return np.where(serial, np.round((numbers - _SERIAL_OF_1970) * _DAY), seconds)
