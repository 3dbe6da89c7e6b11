"""Trained neurons: their predictions, their learning curve and their path over the cost."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.encoding import Encoder
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.models import Predictor
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Label, Text
from algorithms.evaluation.views.listing import aligned
from algorithms.methods.linear.neurons.kernels import Rule
from algorithms.methods.linear.plane import Plane
from algorithms.methods.linear.terms import net_inputs, softmax, sum_grid, written_sum
from algorithms.report.blocks import Beside, Grid, Report
from algorithms.report.chart import Axis, Chart, Field, Guide, Line, Points
from algorithms.report.formula import Formula, Fraction, Sub, Sup

_SURFACE_ROWS = 300
_SURFACE_SIDE = 140
_BANDS = 18


class Neurons(Predictor):
    """`classes` are those met in training: two share one neuron, and more have one each.

    `path` follows the two `shown` weights of the first neuron through the epochs, `resumed` lists
    the epochs after which new rows came, and `sharpness` scales net inputs into probabilities.
    """

    kind = "neurons"
    rule: Rule
    encoder: Encoder
    target: Table
    classes: Ints
    weights: Floats
    shown: Ints
    path: Floats
    history: Floats
    resumed: tuple[int, ...] = ()
    rate: float = 0.0
    sharpness: float = 1.0
    diverged: bool = False

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (
            self.weights.shape != (len(self.positives), self.encoder.width + 1)
            or not np.isin(self.classes, np.arange(len(self.target.y.labels))).all()
            or not np.isin(self.shown, np.arange(self.encoder.width + 1)).all()
            or not self.shown.shape == self.path.shape[1:] == (2,)
        ):
            raise ValueError("shapes")
        return self

    @property
    def positives(self) -> Ints:
        """The class that each neuron answers +1 for."""
        return self.classes[1:] if len(self.classes) == 2 else self.classes

    @property
    def neuron_names(self) -> list[str]:
        return [self.target.y.labels[code] for code in self.positives]

    @property
    def weight_names(self) -> list[Label]:
        return [Text("bias"), *self.encoder.names]

    def knowing(self, codes: Ints) -> Neurons:
        """The same neurons, with one at zero for each class that is new among `codes`."""
        classes = np.union1d(self.classes, codes)
        if len(classes) == len(self.classes):
            return self
        own = np.vstack([-self.weights, self.weights]) if len(self.classes) == 2 else self.weights
        weights = np.zeros((len(classes), self.weights.shape[1]))
        weights[np.searchsorted(classes, self.classes)] = own
        if len(classes) == 2:
            weights = weights[1:] - weights[:1]
        return self.changed(classes=classes, weights=weights, path=weights[:1, self.shown])

    def predict(self, table: Table) -> Floats:
        nets = net_inputs(self.weights, self.encoder.encode(table))
        with np.errstate(over="ignore"):
            scores = np.clip(nets * self.sharpness, -1e300, 1e300)
        if len(self.classes) == 2:
            # However small the net input, its sign decides, and 0 goes to the second class.
            scores = np.where(nets >= 0, np.maximum(scores, 1e-12), np.minimum(scores, -1e-12))
            scores = np.column_stack([np.zeros(table.rows), scores])
        probabilities = np.zeros((table.rows, len(self.target.y.labels)))
        probabilities[:, self.classes] = softmax(scores)
        return probabilities

    def used(self, table: Table) -> tuple[str, ...]:
        return self.encoder.schema_table.names

    def size(self) -> int:
        return self.weights.size

    def headline(self) -> Text:
        return Text("{count:epoch|epochs}", count=len(self.history))

    def facts(self) -> dict[str, Any]:
        names = ["bias", *self.encoder.names]
        lines = [
            [n, *(f"{w:.6g}" for w in ws)] for n, ws in zip(names, self.weights.T, strict=True)
        ]
        return {
            "weights": self.weights[0] if len(self.weights) == 1 else self.weights,
            "history": self.history.astype(np.int64) if self.rule == "perceptron" else self.history,
            "inputs": names,
            "neurons": self.neuron_names,
            "rate": self.rate,
            "diverged": self.diverged,
            "text": "\n".join(aligned([["", *self.neuron_names], *lines])),
        }

    def views(self, table: Table) -> tuple[View, ...]:
        return (
            View("model", Text("Model"), partial(self._picture, table), explain=self._explain),
            View("learning", Text("Learning"), partial(self._learning, table), explain=self.law),
        )

    def explain_row(self, row: Table, table: Table) -> Report:
        x = self.encoder.encode(row)
        nets = net_inputs(self.weights, x)[0]
        best, labels = int(nets.argmax()), self.target.y.labels
        if len(self.classes) == 2:
            sentence = Text(
                "A net input of 0 or more means {second}, and one below 0 means {first}.",
                first=labels[self.classes[0]],
                second=labels[self.classes[1]],
            )
        else:
            sentence = Text(
                "The neuron for {label} has the highest net input.", label=self.neuron_names[best]
            )
        return (
            sentence,
            Formula("z = ", *written_sum(self.weights[best], x[0]), " = ", nets[best]),
            self.encoder.statement(),
            sum_grid(Text("bias"), self.encoder.names, self.weights[best], x[0]),
            Text("A neuron's probabilities only rank the rows: they are its net inputs, squashed."),
        )

    def coding(self) -> Text:
        """Which class is +1."""
        if len(self.classes) != 2:
            return Text("Each class has a neuron, which aims at +1 for it and at −1 for the rest.")
        first, second = (self.target.y.labels[code] for code in self.classes)
        return Text("The target is −1 for {first} and +1 for {second}.", first=first, second=second)

    def law(self) -> Report:
        """The learning rule, and what the learning curve counts."""
        change, value = Sub("Δw", "j"), Sub("x", "j")
        if self.rule == "perceptron":
            return (
                Text(
                    "The curve counts the updates in each epoch. It reaches 0 only if a line can "
                    "separate the classes."
                ),
                Formula(change, " = η (y − ŷ) ", value),
            )
        summed = "Σ " if self.rule == "batch" else ""
        squared = Sup("(y − z)", 2)
        cost = ("½ Σ ", squared) if summed else (Fraction(1, "n"), " Σ ½ ", squared)
        return (
            Text(
                "The cost should fall and level off. A rate that is too small crawls; one that is "
                "too large overshoots the minimum, and the cost grows."
            ),
            Formula("J = ", *cost),
            Formula(change, f" = η {summed}(y − z) ", value),
        )

    def plane(self, table: Table, linked: bool = True) -> Plane:
        return Plane(self.encoder, table, self.classes, self.shown, linked)

    def curve(self, history: Sequence[float] | Floats) -> Chart:
        costs = np.array(history, np.float64)
        title = {
            "perceptron": Text("Updates"),
            "batch": Text("Half the summed squared error"),
            "stochastic": Text("Mean of half the squared error"),
        }[self.rule]
        counts, most = self.rule == "perceptron", float(costs.max(initial=1))
        log = not counts and len(costs) > 0 and costs.min() > 0
        log = bool(log and (self.diverged or costs.max() > 1000 * costs.min()))
        return Chart(
            Text("Learning curve"),
            Axis(Text("Epoch"), whole=True),
            Axis(
                title, log=log, whole=counts, limits=(-0.04 * most, 1.06 * most) if counts else None
            ),
            (
                Line(np.arange(1.0, len(costs) + 1), costs, markers=len(costs) <= 60),
                *(Guide("x", epoch + 0.5, Text("new rows")) for epoch in self.resumed),
            ),
        )

    def surface(self, plane: Plane, weights: Floats, path: Floats) -> Chart:
        """The first neuron's cost over two of its weights, with the way that it came."""
        rows = spread_sample(len(plane.x), _SURFACE_ROWS)
        x = np.column_stack([np.ones(len(rows)), plane.x[rows]])
        aims = np.where(plane.sample.y.values[rows] == self.positives[0], 1.0, -1.0)
        others = weights[:1].copy()
        others[0, self.shown] = 0.0
        rest, pair = net_inputs(others, plane.x[rows])[:, 0], x[:, self.shown]
        middle = (path.max(axis=0) + path.min(axis=0)) / 2
        reach = max(0.75 * float(np.ptp(path, axis=0).max()), 1e-3 * np.abs(middle).max(), 1e-6)
        if self.rule != "perceptron" and not self.diverged and np.abs(rest).max() < 1e50:
            lowest = np.linalg.lstsq(pair, aims - rest)[0]
            known = np.vstack([path, lowest])
            middle = (known.max(axis=0) + known.min(axis=0)) / 2
            reach = max(reach, 0.75 * float(np.ptp(known, axis=0).max()))
        steps = reach * ((2 * np.arange(_SURFACE_SIDE) + 1) / _SURFACE_SIDE - 1)
        shares = plane.sample.weights[rows] / plane.sample.weights[rows].sum()
        with np.errstate(all="ignore"):
            along = rest + (middle[0] + steps)[:, None] * pair[:, 0]
            costs = np.array(
                [self._cost(along + up * pair[:, 1], aims) @ shares for up in middle[1] + steps]
            )
        costs = np.nan_to_num(costs, nan=1e300, posinf=1e300)
        # Bands show the contours. Over a bowl, equal steps of the root are equally wide.
        rise = np.sqrt(costs - costs.min())
        banded = np.floor(_BANDS * rise / (rise.max() or 1.0))
        (left, bottom), (right, top) = middle - reach, middle + reach
        names = [Text("Weight of {name}", name=self.weight_names[place]) for place in self.shown]
        return Chart(
            Text("Share of wrong rows") if self.rule == "perceptron" else Text("Cost per row"),
            Axis(names[0], limits=(left, right)),
            Axis(names[1], limits=(bottom, top)),
            (
                Field(banded, (left, right, bottom, top)),
                Line(path[:, 0], path[:, 1], 1, markers=len(path) <= 60),
                Points(path[-1:, 0], path[-1:, 1], groups=1, style="centre"),
            ),
            Text(
                "Darker is lower. The neuron for {label} on {rows} rows, its other weights fixed.",
                label=self.neuron_names[0],
                rows=len(rows),
            ),
        )

    def _cost(self, nets: Floats, aims: Floats) -> Floats:
        if self.rule == "perceptron":
            return np.asarray((nets >= 0) != (aims > 0), np.float64)
        return 0.5 * (aims - nets) ** 2

    def _picture(self, table: Table) -> Report:
        chart = self.plane(table.labelled_rows()).chart(Text("The lines learned"), self.weights)
        if self.weights.shape[1] <= 8 and len(self.weights) <= 4:
            return chart, Grid("", self.weight_names, self.weights, self.neuron_names, 4)
        grid = Grid(Text("Weights"), self.neuron_names, self.weights.T, self.weight_names, 4)
        return (Beside((chart, grid)),)

    def _learning(self, table: Table) -> Report:
        surface = self.surface(self.plane(table.labelled_rows()), self.weights, self.path)
        return (Beside((self.curve(self.history), surface)),)

    def _explain(self) -> Report:
        return (
            Text("A neuron weighs its inputs and adds them up. Its line is where that sum is 0."),
            Formula("z = ", Sub("w", 0), " + Σ ", Sub("w", "j"), " ", Sub("x", "j")),
            self.coding(),
            self.encoder.statement(),
        )
