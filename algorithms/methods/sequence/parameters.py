"""The three tables of a hidden Markov model, and how a teacher types them."""

from __future__ import annotations

from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from pydantic import model_validator

from algorithms.core.record import Floats, Ints, Record
from algorithms.core.text import Label, Problem, Text
from algorithms.methods.sequence.observations import Observer

Typed: TypeAlias = tuple[tuple[float, ...], ...]

MAX_STATES = 64
_ROUNDING = 0.0201  # lets 0.33, 0.33, 0.33 stand for thirds


class Parameters(Record):
    """Each table has a row for each state. `emissions` has a column for each symbol, and `means`
    and `deviations` one for each numeric column. Columns are independent given the state."""

    kind: ClassVar[str] = "hmm-parameters"
    start: Floats
    transitions: Floats
    emissions: Floats
    means: Floats
    deviations: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        tables = (self.transitions, self.emissions, self.means, self.deviations)
        if self.start.ndim != 1 or not 1 <= self.states <= MAX_STATES:
            raise ValueError("states")
        if any(table.ndim != 2 or len(table) != self.states for table in tables):
            raise ValueError("rows")
        if self.transitions.shape[1] != self.states or self.means.shape != self.deviations.shape:
            raise ValueError("columns")
        return self

    @property
    def states(self) -> int:
        return len(self.start)

    @property
    def names(self) -> list[Text]:
        return [Text("State {number}", number=state + 1) for state in range(self.states)]

    def suits(self, observer: Observer) -> bool:
        widths = self.emissions.shape[1], self.means.shape[1]
        return widths == (len(observer.known), len(observer.numeric))

    def reordered(self, order: Ints) -> Parameters:
        tables = {name: table[order] for name, table in self}
        return Parameters(**{**tables, "transitions": self.transitions[np.ix_(order, order)]})

    def emission_table(self, observer: Observer) -> Floats:
        """The emissions in the layout that is typed: see `emission_headings`."""
        result = np.empty((self.states, len(observer.known) + 2 * len(observer.numeric)))
        symbols, means = _places(observer)
        result[:, symbols] = self.emissions
        result[:, means], result[:, means + 1] = self.means, self.deviations
        return result

    def facts(self, observer: Observer) -> dict[str, Any]:
        """The tables, with the emissions by column and label."""
        parts = np.split(self.emissions, observer.offsets[1:], axis=1)
        emissions: dict[str, Any] = {
            column.name: {"labels": list(column.labels), "probabilities": part}
            for column, part in zip(observer.nominal, parts, strict=False)
        }
        for column, means, deviations in zip(
            observer.numeric, self.means.T, self.deviations.T, strict=True
        ):
            emissions[column.name] = {"means": means, "deviations": deviations}
        return {"start": self.start, "transitions": self.transitions, "emissions": emissions}

    def as_settings(self, observer: Observer) -> dict[str, Any]:
        def typed(table: Floats) -> Typed:
            # Learning leaves no exact zero, and rounding must not rule anything out either.
            return tuple(tuple(float(f"{value:.4g}") for value in row) for row in table)

        emissions = self.emission_table(observer)
        return {
            "states": self.states,
            "observed": observer.schema_table.names,
            "start": typed(self.start[None]),
            "transitions": typed(self.transitions),
            "emissions": tuple(map(tuple, emissions.tolist()))
            if observer.numeric
            else typed(emissions),
        }


def emission_headings(observer: Observer) -> list[Label]:
    """Column by column: each label of a nominal one, or the mean and deviation of a numeric one."""
    headings: list[Label] = []
    for column in observer.columns:
        if not column.labelled:
            headings += [f"μ {column.name}", f"σ {column.name}"]
        elif len(observer.columns) == 1:
            headings += column.labels
        else:
            headings += [f"{column.name}={label}" for label in column.labels]
    return headings


def typed_tables(
    start: Typed, transitions: Typed, emissions: Typed, observer: Observer
) -> tuple[dict[str, Floats], list[Text]]:
    """The fields of `Parameters` that were typed, checked and summing to exactly 1."""
    start = (tuple(value for row in start for value in row),) if start else ()
    states = typed_states(start, transitions, emissions)
    if states > MAX_STATES:
        raise Problem("A model can have at most {limit} states.", limit=MAX_STATES)
    names = [Text("State {number}", number=state + 1) for state in range(states)]
    tables: dict[str, Floats] = {}
    notices: list[Text] = []
    if start:
        title = Text("Start probabilities")
        tables["start"] = _summing_to_one(_shaped(start, title, 1, names), title, notices)[0]
    if transitions:
        title = Text("Transitions")
        shaped = _shaped(transitions, title, states, names)
        tables["transitions"] = _summing_to_one(shaped, title, notices)
    if emissions:
        title = Text("Emissions")
        shaped = _shaped(emissions, title, states, emission_headings(observer))
        symbols, means = _places(observer)
        parts = np.split(shaped[:, symbols], observer.offsets[1:], axis=1)
        tables["emissions"] = np.hstack(
            [*(_summing_to_one(part, title, notices) for part in parts[:-1]), parts[-1]]
        )
        tables["means"], tables["deviations"] = shaped[:, means], shaped[:, means + 1]
        if (tables["deviations"] < 1e-300).any():
            raise Problem("Every deviation in the emission table must be above 0.")
    return tables, notices


def typed_states(start: Typed, transitions: Typed, emissions: Typed) -> int:
    """How many states the typed tables have; 0 if none is typed."""
    return len(transitions) or len(emissions) or sum(len(row) for row in start)


def _places(observer: Observer) -> tuple[Ints, Ints]:
    """Where the symbols and the means stand in the typed emission table."""
    symbols: list[int] = []
    means: list[int] = []
    for column in observer.columns:
        place = len(symbols) + 2 * len(means)
        if column.labelled:
            symbols += range(place, place + len(column.labels))
        else:
            means.append(place)
    return np.array(symbols, np.int64), np.array(means, np.int64)


def _shaped(rows: Typed, title: Text, count: int, headings: list[Label] | list[Text]) -> Floats:
    if len(rows) != count or any(len(row) != len(headings) for row in rows):
        raise Problem(
            "The table “{table}” needs {rows:row|rows} of {width:number|numbers}, in this order: "
            "{headings}.",
            table=title,
            rows=count,
            width=len(headings),
            headings=headings,
        )
    table = np.array(rows, np.float64)
    if not np.isfinite(table).all():
        raise Problem("The table “{table}” must hold ordinary numbers.", table=title)
    return table


def _summing_to_one(table: Floats, title: Text, notices: list[Text]) -> Floats:
    for number, row in enumerate(table, 1):
        if ((row < 0) | (row > 1)).any():
            raise Problem(
                "Row {row} of the table “{table}” holds a probability outside 0 to 1.",
                row=number,
                table=title,
            )
        named = {"row": number, "table": title, "total": row.sum()}
        if abs(row.sum() - 1) > _ROUNDING:
            raise Problem(
                "Row {row} of the table “{table}” sums to {total}, but probabilities must sum "
                "to 1.",
                **named,
            )
        if abs(row.sum() - 1) > 5e-4:
            notices.append(
                Text("Row {row} of the table “{table}” sums to {total}; it is rescaled.", **named)
            )
    result: Floats = table / table.sum(axis=1, keepdims=True)
    return result
