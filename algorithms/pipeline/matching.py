"""Fit another file to a model's training columns: by name, in any order."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, Text

_TRUTHS = ("true", "false")


@dataclass(frozen=True)
class Match:
    """`unseen` holds, by column, the labels that training never met and that became missing."""

    table: Table
    matched: tuple[str, ...]
    absent: tuple[str, ...]
    ignored: tuple[str, ...]
    unseen: dict[str, tuple[str, ...]]
    notices: tuple[Text, ...]


def match_columns(
    table: Table, schema: Table, needed: Collection[str], identifiers: Collection[str] = ()
) -> Match:
    """Give `table` the schema's columns, kinds and labels. One not `needed` may be absent."""
    if lacking := [name for name in needed if name not in table]:
        raise Problem("The file lacks columns that the model needs: {names}.", names=lacking)
    wanted = set(needed)
    columns, unseen, notices = [], {}, []
    for model in schema.columns:
        if model.name not in table:
            columns.append(model.changed(values=np.full(table.rows, np.nan)))
            continue
        column, strangers = _converted(table[model.name], model)
        if strangers and model.labelled and model.name in identifiers:
            widened = model.changed(labels=model.labels + strangers)
            column, strangers = _converted(table[model.name], widened)
        columns.append(column)
        if not strangers:
            continue
        unseen[model.name] = strangers
        if model.name in wanted and not model.labelled:
            raise Problem(
                "{name} held numbers in training, but here it holds: {labels}.",
                name=model.name,
                labels=strangers,
            )
        if model.name in wanted or not (model.aside or model.kind == "text"):
            notices.append(
                Text(
                    "Labels of {name} not seen in training count as missing: {labels}.",
                    name=model.name,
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
    )


def _converted(column: Column, model: Column) -> tuple[Column, tuple[str, ...]]:
    if not column.labelled and not model.labelled:
        return model.changed(values=column.values), ()
    if column.labelled:
        codes, labels = column.codes, column.labels
    else:
        codes, distinct = pd.factorize(column.values)
        labels = tuple(column.show(value) for value in distinct)
    if model.labelled:
        places = {label: float(place) for place, label in enumerate(model.labels)}
        if not column.labelled:
            # A file in which every code happens to be a number reads "07" or "1.0" as 7 or 1.
            numbers = zip(_numbers(model.labels), places.values(), strict=True)
            places = {column.show(n): place for n, place in numbers if not np.isnan(n)} | places
        else:
            # Excel writes TRUE, pandas True and JSON true.
            truths = {own.lower(): place for own, place in places.items() if own.lower() in _TRUTHS}
            places = {new: truths[new.lower()] for new in labels if new.lower() in truths} | places
        lookup = np.array([places.get(label, np.nan) for label in labels])
    elif model.kind == "date":
        dates = pd.to_datetime(pd.Series(labels, dtype=object), errors="coerce", format="ISO8601")
        lookup = ((dates - pd.Timestamp(0)) / pd.Timedelta(seconds=1)).to_numpy(np.float64)
    else:
        lookup = _numbers(labels)
    present = np.bincount(codes + 1, minlength=len(labels) + 1)[1:] > 0
    strangers = tuple(labels[place] for place in np.flatnonzero(np.isnan(lookup) & present))
    return model.changed(values=np.append(lookup, np.nan)[codes]), strangers


def _numbers(labels: tuple[str, ...]) -> np.ndarray:
    numbers = pd.to_numeric(pd.Series(labels, dtype=object), errors="coerce").to_numpy(np.float64)
    return np.where(np.isfinite(numbers), numbers, np.nan)
