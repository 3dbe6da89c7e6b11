"""One neuron's updates, and back-propagation through a hidden layer."""

from __future__ import annotations

import numpy as np

from algorithms.compute.linear.design_matrix import DesignMatrix
from algorithms.contract.steps import finish
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.linear.neurons.rules import Rule, Training
from algorithms.methods.neural.network import Network
from algorithms.plots.weighted_sum import signed
from algorithms.report.blocks import Grid
from algorithms.report.formula import Formula, Fraction, Part, Sub, Sup
from workbench.classroom.dice import Dice, apart, require
from workbench.classroom.exercise import Kind, Posed, number, task
from workbench.classroom.kinds.preparing import products, squares
from workbench.classroom.tables import Needs, numbers, row_numbers, with_classes

_NO_BIAS = Text("Add the bias too.")
_NET = Text("Multiply each input by its weight, and add the bias.")
_BACKWARDS = Text("The sign is reversed. The error is the target less the output.")


def _inputs(table: Table) -> Floats:
    return table.matrix([column.name for column in table.inputs])


def _training(table: Table, rule: Rule) -> tuple[Training, Floats]:
    """With each row's target, +1 or −1."""
    x, yes = DesignMatrix.of(_inputs(table)), table.positive or 0
    training = Training(rule, x, table.y.codes, table.weights.copy(), np.array([yes]))
    return training, np.where(table.y.codes == yes, 1.0, -1.0)


def _net(weights: Floats, x: Floats) -> tuple[Part, ...]:
    return signed(weights[0]), " + ", *products(weights[1:], x)


def _start(table: Table, weights: Floats, rate: float) -> Text:
    return Text(
        "The target y is +1 for {label} and −1 otherwise. The bias is {bias}, the weights are "
        "({weights}), and the learning rate η is {rate}.",
        label=table.y.labels[table.positive or 0],
        bias=weights[0],
        weights=weights[1:],
        rate=rate,
    )


def _weight_grid(table: Table, title: Text, weights: Floats, rows: list[str]) -> Grid:
    return Grid(title, [Text("Bias"), *(column.name for column in table.inputs)], weights, rows)


def _perceptron(table: Table, dice: Dice) -> Posed:
    (training, y), x = _training(table, "perceptron"), _inputs(table)
    path, rate = [np.array([dice.tenths(3, 5)])], dice.pick((0.1, 0.2, 0.5))
    nets, wrong = [], []
    for row in range(table.rows):
        nets.append(float(training.x.net_inputs(path[-1])[row, 0]))
        path.append(path[-1].copy())
        wrong.append(training.sweep(path[-1], rate, np.array([row]))[0])
    require(*(apart(net, 0) for net in nets))
    dice.prefer(wrong[0], x[0, 0], 1 < sum(wrong) < table.rows)
    trail, name = np.round(np.vstack(path), 12), table.inputs[0].name
    before, after, answer = trail[0, 1], trail[1, 1], float(np.sign(nets[0]))
    halved = (
        (before + after) / 2,
        Text("With targets of +1 and −1, y − ŷ is 2 or −2 for a mistake."),
    )
    update = rate, " × (", y[0], " − ", signed(answer), ") × ", signed(x[0, 0])
    stale = training.x.net_inputs(path[0])[1, 0], Text("Use the weights as they are after row 1.")
    tasks = [
        task(
            Text("What is the net input z of row 1?"),
            number(nets[0], 2, (nets[0] - trail[0, 0], _NO_BIAS)),
            _NET,
            Formula("z = ", *_net(trail[0], x[0]), " = ", nets[0]),
        ),
        task(
            Text("What is the weight of {name} after row 1?", name=name),
            number(after, 2, halved, (2 * before - after, _BACKWARDS)),
            Text("Add η × (y − ŷ) × x to the weight."),
            Formula("w = ", before, " + ", *update, " = ", after),
        ),
        task(
            Text("What is the net input z of row 2?"),
            number(nets[1], 2, stale, (nets[1] - trail[1, 0], _NO_BIAS)),
            _NET,
            Formula("z = ", *_net(trail[1], x[1]), " = ", nets[1]),
        ),
        task(
            Text("What is the bias after the last row?"),
            number(trail[-1, 0], 2),
            Text("The bias moves like a weight whose input is 1, and only after a mistake."),
            _weight_grid(table, Text("After each row"), trail[1:], row_numbers(table)),
        ),
    ]
    statement = Text(
        "A perceptron takes the rows in order. It answers ŷ = +1 if its net input z is at least "
        "0, and otherwise −1. Each weight then moves by η × (y − ŷ) × x."
    )
    given = {"weights": trail[0].tolist(), "rate": rate}
    return Posed((statement, _start(table, trail[0], rate)), tasks, given)


def _adaline(table: Table, dice: Dice) -> Posed:
    (training, y), x = _training(table, "batch"), _inputs(table)
    start, rate = np.array([dice.tenths(3, 5)]), dice.pick((0.01, 0.05, 0.1))
    epoch, slope = (
        finish(training.epoch(start, rate, None)),
        finish(training.downhill(start, 1.0))[0][0, 1],
    )
    nets = training.x.net_inputs(start)[:, 0].round(12)
    errors, before, after = y - nets, start[0, 1], epoch.after[0, 1]
    dice.prefer(apart(slope, 0, 0.5), nets[0])
    stepped = y[0] - np.sign(nets[0]), Text("Adaline takes the net input itself, not its sign.")
    name = table.inputs[0].name
    tasks = [
        task(
            Text("What is the error y − z of row 1?"),
            number(errors[0], 2, stepped, (-errors[0], _BACKWARDS)),
            _NET,
            Formula("y − z = ", y[0], " − (", *_net(start[0], x[0]), ") = ", errors[0]),
        ),
        task(
            Text("What is the cost, ½ Σ (y − z)², before the step?"),
            number(epoch.cost, 2, (2 * epoch.cost, Text("Halve the sum."))),
            Text("Work out every row's error with the starting weights."),
            Grid("", ["y", "z", "y − z"], np.column_stack([y, nets, errors]), row_numbers(table)),
            Formula("J = ", Fraction(squares(errors), 2), " = ", epoch.cost),
        ),
        task(
            Text("What is the weight of {name} after the step?", name=name),
            number(
                after,
                3,
                (2 * before - after, _BACKWARDS),
                (before + rate * slope / table.rows, Text("Add up the rows; do not average them.")),
            ),
            Text("Work out every row's error with the starting weights."),
            Formula("Σ (y − z) x = ", *products(errors, x[:, 0]), " = ", slope),
            Formula("w = ", before, " + ", rate, " × ", signed(slope), " = ", after),
        ),
    ]
    statement = Text(
        "Adaline takes one step of batch gradient descent. With z as the net input, each weight "
        "moves by η × Σ (y − z) × x, summed over the rows."
    )
    given = {"weights": start[0].tolist(), "rate": rate}
    return Posed((statement, _start(table, start[0], rate)), tasks, given)


def _sigmoid(symbol: Part, weights: Floats, x: Floats, output: float) -> Formula:
    net = round(float(weights[0] + weights[1:] @ x), 12)
    squashed = Fraction(1, ("1 + ", Sup("e", -net + 0.0)))
    return Formula(
        "z = ", *_net(weights, x), " = ", net, "  ", symbol, " = ", squashed, " = ", output
    )


def _backpropagation(table: Table, dice: Dice) -> Posed:
    place, yes = dice.between(0, table.rows - 1), table.positive or 0
    x, target = _inputs(table)[place], float(table.y.codes[place] == yes)
    layers = np.array([dice.tenths(3, 8), dice.tenths(3, 8)]), np.array([dice.tenths(3, 20)])
    network, rate = Network.of(layers, bare=False), dice.pick((0.5, 1.0))
    # The one output unit aims at 1 for a row of class 0.
    network.learn((x[None].copy(), np.array([1 - target]), np.ones(1)), rate, 0.0)
    (_, hidden, (output,)), (_, (delta, _), (last,)) = network.passed(0), network.passed(1)
    before, after = layers[1][0, 1], network.layers[1][0, 1]
    dice.prefer(apart(delta, 0, 0.02), x.all())
    h, o = hidden[0], output
    squash = Text("Find the net input z, and then 1 / (1 + e⁻ᶻ).")
    slope = Text("Multiply by the slope of the sigmoid too: the output times 1 less the output.")
    tasks = [
        *(
            task(
                Text("What is the output of {unit}?", unit=f"h{unit + 1}"),
                number(hidden[unit], 3, (1 - hidden[unit], Text("The exponent is −z, not z."))),
                squash,
                _sigmoid(Sub("h", unit + 1), layers[0][unit], x, hidden[unit]),
            )
            for unit in range(2)
        ),
        task(
            Text("What is the output of {unit}?", unit="o"),
            number(o, 3, (1 - o, Text("The exponent is −z, not z."))),
            squash,
            _sigmoid("o", layers[1][0], hidden, o),
        ),
        task(
            Text("What is δ of {unit}?", unit="o"),
            number(last, 3, (target - o, slope), (-last, _BACKWARDS)),
            Text("At the output, δ = (t − o) × o × (1 − o)."),
            Formula("δ = (", target, " − ", o, ") × ", o, " × (1 − ", o, ") = ", last),
        ),
        task(
            Text("What is δ of {unit}?", unit="h1"),
            number(
                delta,
                3,
                (last * before, slope),
                (delta * after / before, Text("Use the weight as it was before this step.")),
            ),
            Text("Pass the output's δ back through the weight, and multiply by h × (1 − h)."),
            Formula("δ = ", last, " × ", signed(before), " × ", h, " × (1 − ", h, ") = ", delta),
        ),
        task(
            Text("What is the new weight from h1 to o?"),
            number(after, 2, (2 * before - after, _BACKWARDS)),
            Text("Add η × δ × the output of h1, with the δ of o."),
            Formula("w = ", before, " + ", rate, " × ", signed(last), " × ", h, " = ", after),
        ),
    ]
    statement = (
        Text(
            "A network of sigmoid units learns from row {row}, whose target t is {target}. The "
            "loss is ½ (t − o)², the learning rate η is {rate}, and δ has the sign of t − o at "
            "the output.",
            row=place + 1,
            target=target,
            rate=rate,
        ),
        _weight_grid(table, Text("Weights into the hidden units"), layers[0], ["h1", "h2"]),
        Grid(Text("Weights into the output"), [Text("Bias"), "h1", "h2"], layers[1], ["o"]),
    )
    weights = [layer.tolist() for layer in layers]
    given = {"row": place + 1, "target": target, "weights": weights, "rate": rate}
    return Posed(statement, tasks, given)


def _rows(dice: Dice) -> Table:
    return with_classes(dice, *(numbers(name, dice.several(4, -2, 3)) for name in ("x1", "x2")))


_NEEDS = Needs(numbers=2, classes=2, rows=(2, 30))
KINDS = (
    Kind("perceptron", N_("Perceptron updates"), _NEEDS, _rows, _perceptron),
    Kind("adaline", N_("An Adaline step"), _NEEDS, _rows, _adaline),
    Kind("backpropagation", N_("Back-propagation"), _NEEDS, _rows, _backpropagation),
)
