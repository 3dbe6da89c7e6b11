"""The forward and Viterbi passes of a hidden Markov model."""

from __future__ import annotations

from functools import partial

import numpy as np

from algorithms.contract.steps import finish
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.sequence.observations import Observations
from algorithms.methods.sequence.parameters import Parameters
from algorithms.methods.sequence.passes import log_trellis, viterbi
from algorithms.report.blocks import Grid
from algorithms.report.formula import Formula, Part, Sub, joined
from workbench.classroom.dice import Dice, apart, require
from workbench.classroom.exercise import Kind, Posed, Task, added, number, some_rows, task
from workbench.classroom.tables import Needs, labels

_STATES = "S1", "S2"


def _cells(model: Parameters, data: Observations, *, best: bool) -> Floats:
    """Rows × states, as plain probabilities."""
    cells, gains, _ = finish(log_trellis(model, data, best=best))
    return np.asarray(np.exp(cells + np.cumsum(gains)[:, None]).round(12))


def _trellis(table: Table, dice: Dice, *, best: bool) -> Posed:
    column, none = table.columns[0], np.zeros((2, 0))
    require(column.varies)
    model = Parameters(
        start=np.array(dice.shares(2)),
        transitions=np.array([dice.shares(2) for _ in _STATES]),
        emissions=np.array([dice.shares(len(column.labels)) for _ in _STATES]),
        means=none,
        deviations=none,
    )
    symbols, first = column.codes.astype(np.int32)[:, None], np.arange(table.rows) == 0
    data = Observations(symbols, np.zeros((table.rows, 0)), first, table.ids)
    cells, others = _cells(model, data, best=best), _cells(model, data, best=not best)
    emitted, letter = model.emissions[:, column.codes].T, "δ" if best else "α"
    incoming = cells[:-1, :, None] * model.transitions
    require(not best or all(apart(*pair) for pair in (cells[-1], *np.hstack(list(incoming)).T)))
    dice.prefer(apart(cells.min(), 0, 0.005), apart(*model.transitions[[0, 1], [1, 0]]))
    hint = Text("Add the ways into the state, and multiply by the emission.")
    mixed = Text("That takes the best way in, as Viterbi does. The forward pass adds them.")
    if best:
        hint = Text("Take the best way into the state, and multiply by the emission.")
        mixed = Text("That adds the ways in, as the forward pass does. Viterbi takes the best.")

    def formula(row: int, state: int) -> Formula:
        before: tuple[Part, ...] = (model.start[state],)
        if row:
            ways: list[Part] = [
                (cells[row - 1, s], " × ", model.transitions[s, state]) for s in range(2)
            ]
            before = ("max(", *joined(", ", ways), ")") if best else ("(", *added(ways), ")")
        name = Sub(letter, row + 1), f"({_STATES[state]}) = "
        return Formula(*name, *before, " × ", emitted[row, state], " = ", cells[row, state])

    def cell(row: int, state: int) -> Task:
        value = cells[row, state]
        silent = value / emitted[row, state], Text("Multiply by the emission too.")
        return task(
            Text(
                "What is {letter} of {state} at row {row}?",
                letter=letter,
                state=_STATES[state],
                row=row + 1,
            ),
            number(value, 3, (others[row, state], mixed), silent),
            hint if row else Text("Multiply the start probability by the emission."),
            formula(row, state),
        )

    rest = [formula(row, state) for row in range(2, table.rows) for state in range(2)]
    tasks = [cell(row, state) for row in range(2) for state in range(2)]
    if best:
        path, _ = finish(viterbi(model, data))
        tasks += [
            task(
                Text("What is the probability of the best path, with the observations?"),
                number(cells[-1].max(), 3, (others[-1].sum(), mixed)),
                Text("Go on to the last row, and take the larger of its two values."),
                *rest,
                Formula("P = max(", *joined(", ", cells[-1].tolist()), ") = ", cells[-1].max()),
            ),
            task(
                Text("At which rows is the best path in S1?"),
                some_rows(table, np.flatnonzero(path == 0)),
                Text("Start from the best state at the last row, and follow the best ways back."),
                Formula(*joined(" → ", [_STATES[state] for state in path])),
            ),
        ]
    else:
        tasks.append(
            task(
                Text("What is the probability of the whole sequence?"),
                number(cells[-1].sum(), 3, (others[-1].max(), mixed)),
                Text("Go on to the last row, and add its two values."),
                *rest,
                Formula("P = ", *added(cells[-1].tolist()), " = ", cells[-1].sum()),
            )
        )
    opening = (
        Text("Decode these observations of a hidden Markov model by Viterbi's pass, δ.")
        if best
        else Text("Score these observations of a hidden Markov model by the forward pass, α.")
    )
    statement = (
        opening,
        Grid(Text("Start probabilities"), _STATES, model.start[None]),
        Grid(
            Text("Transitions, from the row's state to the column's"),
            _STATES,
            model.transitions,
            _STATES,
        ),
        Grid(Text("Emissions"), column.labels, model.emissions, _STATES),
    )
    given = {name: getattr(model, name).tolist() for name in ("start", "transitions", "emissions")}
    return Posed(statement, tasks, {**given, "labels": list(column.labels)})


def _observed(dice: Dice) -> Table:
    return Table.of([labels("observed", dice.several(3, 0, 1), "ab")])


_NEEDS = Needs(labels=1, rows=(2, 5))
KINDS = (
    Kind("forward", N_("The forward pass"), _NEEDS, _observed, partial(_trellis, best=False)),
    Kind("viterbi", N_("The Viterbi pass"), _NEEDS, _observed, partial(_trellis, best=True)),
)
