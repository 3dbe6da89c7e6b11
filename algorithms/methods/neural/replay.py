"""The replay of a network: some of its epochs, and inside one each row's two passes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from algorithms.contract.steps import Step
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.neural import views
from algorithms.methods.neural.model import NetworkModel
from algorithms.methods.neural.network import Network
from algorithms.plots.weighted_sum import signed
from algorithms.report.blocks import Beside, Report
from algorithms.report.formula import Formula, Fraction, Part, Sub, Sup, joined
from algorithms.report.question import Number, Question, Slip

_ROWS_OPENED = 200
_CELLS_OPENED = 10_000_000


@dataclass(frozen=True, eq=False)
class Epoch:
    """`table` and `rows` (inputs, targets, weights) are in the order of training. `history` goes
    on growing, so the epoch reads only its first `number`."""

    start: NetworkModel
    table: Table
    rows: tuple[Floats, Floats, Floats]
    rate: float
    momentum: float
    number: int
    history: list[float]
    before: Network
    after: tuple[Floats, ...]

    def model(self) -> NetworkModel:
        return self.start.changed(layers=self.after, history=np.array(self.history[: self.number]))


@dataclass(frozen=True, eq=False)
class _Turn:
    """The network `before` and `after` it learns from one row of an epoch."""

    epoch: Epoch
    row: int
    before: Network
    after: Network

    @property
    def model(self) -> NetworkModel:
        return self.epoch.start.changed(layers=self.before.layers)

    @property
    def output(self) -> int:
        """The output unit of the row's own class, or the only one."""
        return 0 if self.before.bare else int(self.epoch.rows[1][self.row])

    @property
    def target(self) -> float:
        return float(self.epoch.rows[1][self.row]) if self.before.bare else 1.0

    @property
    def number(self) -> int:
        return int(self.epoch.table.ids[self.row])


def explain_start(model: NetworkModel, table: Table) -> Report:
    counts: list[Part] = [(len(layer), " × ", layer.shape[1]) for layer in model.layers]
    diagram, regions = model.wiring.diagram(Text("Before training")), model.regions(table)
    return (
        Text(
            "The weights start as small random numbers, so that the units differ a little. "
            "Each unit has a bias, and a weight for each unit before it."
        ),
        Formula(Text("weights"), " = ", *joined(" + ", counts), " = ", model.size()),
        views.scaling(),
        diagram if regions is None else Beside((diagram, regions)),
    )


def explain_epoch(epoch: Epoch) -> Report:
    model, loss, rows = epoch.model(), epoch.history[epoch.number - 1], epoch.table.rows
    squares = "Σ ½ ", Sup("(t − o)", 2)
    return (
        Text(
            "Epoch {epoch}: each row passed forward, its error passed back, and every weight "
            "moved a little at the rate {rate}. The mean loss on the way was {loss}.",
            epoch=epoch.number,
            rate=epoch.rate,
            loss=loss,
        ),
        Formula(
            Text("loss"),
            " = ",
            Fraction(squares, "n"),
            " = ",
            Fraction(loss * rows, rows),
            " = ",
            loss,
        ),
        model.picture(Text("Epoch {epoch}", epoch=epoch.number), epoch.table),
    )


def inside_epoch(epoch: Epoch) -> Iterator[Step]:
    """Three steps for each of the epoch's first rows."""
    x, targets, weights = epoch.rows
    network = epoch.before
    count = min(len(x), _ROWS_OPENED, 1 + _CELLS_OPENED // network.weights.size)
    for row in range(count):
        before, network, one = network, network.copy(), slice(row, row + 1)
        network.learn((x[one], targets[one], weights[one]), epoch.rate, epoch.momentum)
        turn = _Turn(epoch, row, before, network)
        yield Step(row / count, partial(_explain_forward, turn), ask=partial(_ask_output, turn))
        yield Step(row / count, partial(_explain_backward, turn), ask=partial(_ask_delta, turn))
        yield Step((row + 1) / count, partial(_explain_update, turn))


def _explain_forward(turn: _Turn) -> Report:
    model, values = turn.model, turn.after.passed(0)
    return (
        Text(
            "Forward, row {row}: each unit adds up its weighted inputs, and hands on the result.",
            row=turn.number,
        ),
        *model.forward_working(values, turn.output),
        model.wiring.diagram(Text("Each unit's output"), values),
        model.wiring.grid(0, Text("Weights")),
    )


def _explain_backward(turn: _Turn) -> Report:
    wiring, values, deltas = turn.model.wiring, turn.after.passed(0), turn.after.passed(1)
    output = float(values[-1][turn.output])
    error: tuple[Part, ...] = ("(", turn.target, " − ", signed(output), ")")
    error += () if turn.before.bare else _slope(output)
    formulas = [
        Formula(
            Sub("δ", wiring.names[-1][turn.output]), " = ", *error, " = ", deltas[-1][turn.output]
        )
    ]
    for depth in range(len(wiring.layers) - 1, 0, -1):
        sent = deltas[depth + 1] * wiring.layers[depth][:, 1]
        terms: list[Part] = [
            (signed(d), " × ", signed(w))
            for d, w in zip(deltas[depth + 1][:4], wiring.layers[depth][:, 1], strict=False)
        ]
        terms += [signed(sent[4:].sum())] * (len(sent) > 4)
        blame = "(", *joined(" + ", terms), ")", *_slope(float(values[depth][0]))
        formulas.append(
            Formula(Sub("δ", wiring.names[depth][0]), " = ", *blame, " = ", deltas[depth][0])
        )
    return (
        Text(
            "Backward, row {row}: an output's δ is its error times its slope. A hidden unit's δ "
            "gathers those of the next layer through its weights, times its own slope a (1 − a).",
            row=turn.number,
        ),
        *formulas,
        wiring.diagram(Text("Each unit's δ"), [None, *deltas[1:]], backwards=True),
        wiring.grid(len(wiring.layers) - 1, Text("Weights")),
    )


def _explain_update(turn: _Turn) -> Report:
    epoch, before, after = turn.epoch, turn.before.layers, turn.after.layers
    wiring = epoch.start.changed(layers=after).wiring
    values, deltas, weight = (
        turn.after.passed(0),
        turn.after.passed(1),
        float(epoch.rows[2][turn.row]),
    )
    formulas = []
    for depth, unit in {0: 0, len(after) - 1: turn.output}.items():
        name = Sub("w", (wiring.names[depth][0], " → ", wiring.names[depth + 1][unit]))
        old, new = float(before[depth][unit, 1]), float(after[depth][unit, 1])
        last = float(turn.before.parted(1)[depth][unit, 1])
        factors = epoch.rate, *[weight] * (weight != 1), deltas[depth + 1][unit], values[depth][0]
        terms = (
            *joined(" × ", [signed(factor) for factor in factors]),
            " + ",
            epoch.momentum,
            " × ",
            signed(last),
        )
        formulas.append(Formula("Δ", name, " = ", *terms, " = ", new - old))
        formulas.append(Formula(name, " ← ", old, " + ", signed(new - old), " = ", new))
    return (
        Text(
            "Update, row {row}: each weight moves by rate × δ × input, plus the momentum times "
            "its last move.",
            row=turn.number,
        ),
        *formulas,
        wiring.diagram(Text("After row {row}", row=turn.number)),
        wiring.grid(0, "Δw", after[0] - before[0]),
    )


def _slope(output: float) -> tuple[Part, ...]:
    return " × ", output, " × (1 − ", output, ")"


def _ask_output(turn: _Turn) -> tuple[Question, ...]:
    values, weights = turn.after.passed(0), turn.before.layers[0][0]
    if turn.before.bare and len(values) == 2:
        return ()
    total = float(weights[0] + weights[1:] @ values[0])
    prompt = Text(
        "The weighted sum of the unit {name} is {total:.4f}. What is its output?",
        name=turn.model.wiring.names[1][0],
        total=total,
    )
    slip = Slip(1 - float(values[1][0]), Text("The power of e is minus the sum."))
    return (Question(prompt, Number(float(values[1][0]), slips=(slip,))),)


def _ask_delta(turn: _Turn) -> tuple[Question, ...]:
    output, delta = (float(turn.after.passed(line)[-1][turn.output]) for line in (0, 1))
    prompt = Text(
        "The output unit {name} gives {output:.4f}, and its target is {target:.4f}. What is its δ?",
        name=turn.model.wiring.names[-1][turn.output],
        output=output,
        target=turn.target,
    )
    slip = Slip(turn.target - output, Text("Multiply the error by the slope, o × (1 − o)."))
    return (Question(prompt, Number(delta, slips=(slip,))),)
