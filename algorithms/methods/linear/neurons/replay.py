"""The replay of a neuron: each epoch, and inside it each row or each weight."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from algorithms.compute.linear.design_matrix import net_inputs
from algorithms.contract.steps import Step
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Label, Text
from algorithms.methods.linear.neurons.kernels import as_by_hand
from algorithms.methods.linear.neurons.model import Neurons
from algorithms.methods.linear.neurons.rules import Epoch, Training
from algorithms.methods.linear.plane import Plane
from algorithms.plots.weighted_sum import signed, written_sum
from algorithms.report.blocks import Beside, Grid, Report
from algorithms.report.formula import Formula, Part, Sub, joined

_TRAIL = 500
_WEIGHTS_LISTED = 200


@dataclass(frozen=True, eq=False)
class Progress:
    """`model` is as training began. `history` and `path` only grow, so all steps share them,
    and each reads its first `epochs`."""

    model: Neurons
    table: Table
    training: Training
    history: Sequence[float] = ()
    path: Sequence[Floats] = ()
    epochs: int = 0

    @property
    def plane(self) -> Plane:
        return self.model.plane(self.table, linked=not self.model.resumed)

    @property
    def path_so_far(self) -> Floats:
        return np.array(self.path[: self.epochs + len(self.model.path) - len(self.model.history)])


def explain_start(progress: Progress, typed: bool) -> Report:
    model = progress.model
    if model.resumed:
        sentence = Text(
            "Training goes on from the weights so far, with {rows:new row|new rows}.",
            rows=progress.table.rows,
        )
    elif typed:
        sentence = Text("The weights start at the numbers that you gave.")
    else:
        sentence = Text("The weights start as small random numbers, so the line lies anywhere.")
    terms: list[Part] = [float(model.weights[0, 0])]
    terms += [(signed(w), " ", Sub("x", j)) for j, w in enumerate(model.weights[0, 1:], 1)]
    return (
        sentence,
        Formula("z = ", *joined(" + ", terms, 6)),
        model.coding(),
        model.encoder.statement(),
        Beside((progress.plane.chart(Text("Before training"), model.weights), model.diagram(0))),
        _changes(model, 0, model.weights, None),
    )


def explain_epoch(progress: Progress, epoch: Epoch) -> Report:
    model, plane, rule = progress.model, progress.plane, progress.training.rule
    facts = {"epoch": progress.epochs, "cost": epoch.cost, "rate": epoch.rate}
    if rule == "batch":
        sentence = Text(
            "Epoch {epoch}: the cost is {cost}. The errors of all rows are summed, and the weights "
            "take one step downhill at the rate {rate}.",
            **facts,
        )
    elif rule == "stochastic":
        sentence = Text(
            "Epoch {epoch}: the weights take a step after every row, at the rate {rate}. "
            "The mean cost on the way is {cost}.",
            **facts,
        )
    elif epoch.cost:
        sentence = Text(
            "Epoch {epoch}: {cost:wrong answer|wrong answers} moved the weights, at rate {rate}.",
            **facts,
        )
    else:
        sentence = Text("Epoch {epoch}: every row is right, so learning is over.", **facts)
    place = int(model.shown[1])
    neuron = 0  # the one whose path over the cost is drawn
    if rule == "perceptron":
        neuron = int(np.abs(epoch.after - epoch.before).max(axis=1).argmax())
        beside = model.curve(progress.history[: progress.epochs])
    else:
        beside = model.surface(plane, epoch.after, progress.path_so_far)
    line = plane.chart(Text("Epoch {epoch}", epoch=progress.epochs), epoch.after, epoch.before)
    return (
        sentence,
        _summed_update(epoch, neuron, place, rule),
        Beside((line, beside)),
        _changes(model, neuron, epoch.before, epoch.after),
    )


def inside_epoch(progress: Progress, epoch: Epoch) -> Iterator[Step]:
    if progress.training.rule == "batch":
        for place in range(epoch.before.shape[1]):
            yield Step(None, partial(_explain_weight, progress, epoch, place))
        return
    weights, resting, trail = epoch.before, False, [progress.path_so_far[-2]]
    order = np.arange(progress.table.rows) if epoch.order is None else epoch.order
    for turn, row in enumerate(order):
        before, weights = weights, weights.copy()
        cost, done = progress.training.sweep(weights, epoch.rate, order[turn : turn + 1])
        if not done:
            return
        # Of a run of rows that the perceptron gets right, the first speaks for all.
        was_resting, resting = resting, progress.training.rule == "perceptron" and not cost
        if not (resting and was_resting):
            trail = [*trail[-_TRAIL:], weights[0, progress.model.shown]]
            explain = partial(_explain_row, progress, int(row), epoch.rate, before, weights, trail)
            yield Step((turn + 1) / len(order), explain)
        elif turn % 1000 == 0:
            yield Step(turn / len(order))


def _explain_row(
    progress: Progress, row: int, rate: float, before: Floats, after: Floats, trail: list[Floats]
) -> Report:
    model, training, plane = progress.model, progress.training, progress.plane
    x, stepped = training.x.row(row), training.rule == "perceptron"
    nets = net_inputs(before, x[None])[0]
    if stepped:
        nets, before, after = (as_by_hand(values, rate) for values in (nets, before, after))
    aims = np.where(training.positives == training.codes[row], 1.0, -1.0)
    outputs = np.where(nets >= 0, 1.0, -1.0) if stepped else nets
    neuron = int(np.abs(aims - outputs).argmax())
    aim, output = float(aims[neuron]), float(outputs[neuron])
    facts = {
        "row": progress.table.ids[row],
        "label": progress.table.y.labels[training.codes[row]],
        "neuron": model.neuron_names[neuron],
        "aim": aim,
        "output": output,
    }
    if aim == output and stepped:
        sentence = Text(
            "Row {row} is {label}. The neuron for {neuron} answers {output:+.0f}, which is right. "
            "Nothing changes until the next wrong row.",
            **facts,
        )
    else:
        sentence = Text(
            "Row {row} is {label}. The neuron for {neuron} answers {output} instead of {aim:+.0f}, "
            "so each weight changes by rate × error × input.",
            **facts,
        )
    place, weight = int(model.shown[1]), float(training.row_weights[row])
    value = float(np.append(1.0, x)[place])
    change = (
        *(Sub("Δw", place), " = ", rate, " × ", ("(", aim, " − ", signed(output), ")")),
        *(" × ", signed(value), *((" × ", weight) if weight != 1 else ())),
        *(" = ", float(after[neuron, place] - before[neuron, place])),
    )
    one = progress.table.take(slice(row, row + 1))
    line = plane.chart(Text("Epoch {epoch}", epoch=progress.epochs), after, before, one)
    if stepped:
        beside = model.diagram(neuron, before, (x, float(nets[neuron])))
    else:
        beside = model.surface(plane, after, np.array(trail))
    return (
        sentence,
        Formula("z = ", *written_sum(before[neuron], x), " = ", float(nets[neuron])),
        Formula(*change),
        Beside((line, beside)),
        _changes(model, neuron, before, after, x),
    )


def _explain_weight(progress: Progress, epoch: Epoch, place: int) -> Report:
    model, training, plane = progress.model, progress.training, progress.plane
    x = np.array([training.x.row(row) for row in range(min(training.x.rows, 3))])
    errors = np.where(training.codes[:3] == training.positives[0], 1.0, -1.0)
    errors = (errors - net_inputs(epoch.before[:1], x)[:, 0]) * training.row_weights[:3]
    values = x[:, place - 1] if place else np.ones(len(x))
    terms: list[Part] = [(signed(e), " × ", signed(v)) for e, v in zip(errors, values, strict=True)]
    terms += ["…"] * (training.x.rows > len(x))
    change = float(epoch.after[0, place] - epoch.before[0, place])
    so_far, earlier = epoch.before.copy(), epoch.before.copy()
    so_far[:, : place + 1], earlier[:, :place] = epoch.after[:, : place + 1], epoch.after[:, :place]
    return (
        Text(
            "For the weight of {name}, each row's error is multiplied by its input, and the "
            "products of all {rows} rows are added up.",
            name=model.weight_names[place],
            rows=training.x.rows,
        ),
        Formula(Sub("Δw", place), " = ", epoch.rate, " × (", *joined(" + ", terms), ") = ", change),
        plane.chart(Text("Epoch {epoch}", epoch=progress.epochs), so_far, earlier),
        _changes(model, 0, epoch.before, so_far),
    )


def _summed_update(epoch: Epoch, neuron: int, place: int, rule: str) -> Formula:
    before, after = float(epoch.before[neuron, place]), float(epoch.after[neuron, place])
    figures = np.array([before, after, after - before])
    before, after, change = as_by_hand(figures, epoch.rate) if rule == "perceptron" else figures
    error = "(y − ŷ)" if rule == "perceptron" else "(y − z)"
    name, total = Sub("w", place), signed(change / epoch.rate)
    symbols = (name, " ← ", name, f" + η Σ {error} ", Sub("x", place))
    return Formula(symbols, (" = ", before, " + ", epoch.rate, " × ", total, " = ", after))


def _changes(
    model: Neurons, neuron: int, before: Floats, after: Floats | None, x: Floats | None = None
) -> Grid:
    """One neuron's weights side by side, so that the grid stays low under the picture."""
    lines: dict[Label, Floats] = {} if x is None else {Text("Input"): np.append(1.0, x)}
    if after is None:
        lines[Text("Weight")] = before[neuron]
    else:
        lines[Text("Before")] = before[neuron]
        lines["Δw"] = after[neuron] - before[neuron]
        lines[Text("After")] = after[neuron]
    cells = np.array(list(lines.values()))[:, :_WEIGHTS_LISTED]
    cells[np.abs(cells) < 1e-13 * np.abs(cells).max(axis=1, keepdims=True)] = 0.0  # rounding noise
    several = len(before) > 1
    return Grid(
        Text("The neuron for {label}", label=model.neuron_names[neuron]) if several else "",
        [
            Text("w{place}: {name}", place=place, name=name)
            for place, name in enumerate(model.weight_names[:_WEIGHTS_LISTED])
        ],
        cells,
        list(lines),
        4,
    )
