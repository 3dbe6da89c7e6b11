"""A model's inputs as the user thinks of them: the indicators of one column are that column."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from algorithms.contract.methods import Learner
from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, format_number
from algorithms.filters.columns.one_hot import OneHotColumns
from algorithms.pipeline.fitted import Fitted


@dataclass(frozen=True)
class Input:
    """`columns` are prepared ones. Indicators have their `labels`. The `source` of a word is its
    text column, and any other input is its own."""

    name: str
    columns: tuple[str, ...]
    source: str
    labels: tuple[str, ...] = ()

    def column(self, rows: Table, table: Table) -> Column:
        """Its values in `rows`. An indicator is on at its greatest value in the training `table`,
        which a step may have scaled. A row with none on has a missing label."""
        if not self.labels:
            return rows[self.columns[0]]
        codes = np.full(rows.rows, np.nan)
        for code, name in enumerate(self.columns):
            low, high = table[name].span
            codes[rows[name].values > ((low + high) / 2 if low < high else max(low, 0.5))] = code
        return Column(self.name, codes, "nominal", self.labels)

    def caption(self, row: Table, table: Table) -> str:
        """Such as `age = 54`."""
        column = self.column(row, table)
        value = column.values[0]
        if self.labels and np.isnan(value):
            return self.name
        plain = column.kind == "numeric" and not column.value_labels
        return f"{self.name} = {format_number(value) if plain else column.label_of(value)}"


def inputs_of(fitted: Fitted) -> list[Input]:
    """In the order of the prepared table."""
    table, links = fitted.table, (*fitted.chain.shaping, *fitted.chain.links)
    read = {*fitted.used, *(column.name for column in table.inputs)} - {table.target}
    texts = {column.name for column in fitted.chain.edited.columns if column.labelled}
    indicators = [
        {
            name: (group.column, label)
            for group in (step.groups if isinstance(step, OneHotColumns) else ())
            for name, label in zip(group.names, group.labels, strict=True)
        }
        for step in (link.transform for link in links)
    ]
    members: dict[str, dict[str, str | None]] = {}
    sources: dict[str, str] = {}
    for name in (name for name in table.names if name in read):
        owner, label, former = name, None, name
        with suppress(Problem, ValueError):  # it ends at a column made from several, or none
            for link, made in zip(links[::-1], indicators[::-1], strict=True):
                if former in made:
                    owner, label = made[former]
                    break
                (former,) = link.transform.sources(former)
                if former in texts and former not in table and table[name].block is not None:
                    sources[name] = former
        members.setdefault(owner, {})[name] = label
    return [
        Input(name, tuple(own), sources.get(name, name), _labels(own))
        for name, own in members.items()
    ]


def _labels(members: Mapping[str, str | None]) -> tuple[str, ...]:
    labels = tuple(label for label in members.values() if label is not None)
    return labels if len(labels) == len(members) else ()


def places_of(inputs: Sequence[Input]) -> dict[str, int]:
    return {name: place for place, each in enumerate(inputs, 1) for name in each.columns}


def reads_sequences(fitted: Fitted) -> bool:
    """Whether a class is given to several rows at once, so that no row has reasons of its own."""
    learner = fitted.algorithm
    assert isinstance(learner, Learner)
    return fitted.table.y.labelled and learner.fold_groups(fitted.table) is not None


def most_related(inputs: Sequence[Input], rows: Table, said: Floats, count: int) -> list[Input]:
    """A quick choice among too many inputs: those most correlated with what the model `said`."""
    if len(inputs) <= count:
        return list(inputs)
    centred = said - said.mean(axis=0)
    centred /= np.abs(centred).max() or 1.0

    def strength(name: str) -> float:
        column = rows[name]
        if column.labelled:
            codes = column.codes + 1
            sums = np.array([np.bincount(codes, each) for each in centred.T])
            return float((sums**2 / np.maximum(np.bincount(codes), 1)).sum())
        values = column.values
        known = np.isfinite(values)
        gaps = values[known] / (np.abs(values[known]).max(initial=0.0) or 1.0)
        gaps -= gaps.sum() / max(len(gaps), 1)
        return float(((gaps @ centred[known]) ** 2).sum() / (gaps @ gaps or 1.0))

    strengths = np.array([sum(map(strength, each.columns)) for each in inputs])
    return [inputs[place] for place in np.sort(np.argsort(-strengths, kind="stable")[:count])]
