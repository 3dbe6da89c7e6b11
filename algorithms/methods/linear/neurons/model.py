"""Trained neurons and their predictions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.encoding import Encoder
from algorithms.compute.linear.design import Design
from algorithms.compute.linear.design_matrix import net_inputs, softmax
from algorithms.compute.linear.shapley import class_shapley
from algorithms.contract.models import Predictor
from algorithms.contract.shapley import Shapley
from algorithms.contract.views import Entry, Pick, View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Label, Problem, Text
from algorithms.evaluation.views.listing import aligned
from algorithms.methods.linear.neurons import views
from algorithms.methods.linear.neurons.diagram import neuron_diagram
from algorithms.methods.linear.neurons.kernels import as_by_hand
from algorithms.methods.linear.neurons.rules import Rule
from algorithms.methods.linear.plane import Plane
from algorithms.plots.weighted_sum import sum_grid, written_sum
from algorithms.report.blocks import Beside, Grid, Reply, Report
from algorithms.report.chart import Chart
from algorithms.report.formula import Formula, Sub


class Neurons(Predictor):
    """`classes` are those met in training: two share one neuron, which answers +1 for the second,
    the positive one; more have a neuron each.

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
        return views.weight_names(self.encoder)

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
        nets = self._exact(Design.whole(self.encoder).matrix(table).net_inputs(self.weights))
        with np.errstate(over="ignore"):
            scores = np.clip(nets * self.sharpness, -1e300, 1e300)
        if len(self.classes) == 2:
            # However small the net input, its sign decides, and 0 goes to the second class.
            scores = np.where(nets >= 0, np.maximum(scores, 1e-12), np.minimum(scores, -1e-12))
            scores = np.column_stack([np.zeros(table.rows), scores])
        probabilities = np.zeros((table.rows, len(self.target.y.labels)))
        probabilities[:, self.classes] = softmax(scores)
        return probabilities

    def shapley(self, table: Table) -> Shapley:
        weights = np.pad(self.weights, ((len(self.classes) - len(self.weights), 0), (0, 0)))
        return class_shapley(Design.whole(self.encoder), weights, self.classes, table)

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
        pick = [Pick("neuron", Text("Class"), self.neuron_names)] * (len(self.weights) > 1)
        start = Entry("start", Text("Start again from the weights"), on_enter=_started_from)
        return (
            View("model", Text("Model"), partial(self._picture, table), explain=self._explain),
            View(
                "learning",
                Text("Learning"),
                partial(self._learning, table),
                explain=partial(views.law, self.rule),
            ),
            View("neuron", Text("Neuron"), self._neuron, [*pick, start], explain=self._explain),
        )

    def explain_row(self, row: Table, table: Table) -> Report:
        x = self.encoder.encode(row)
        nets, weights = self._exact(net_inputs(self.weights, x)[0]), self._exact(self.weights)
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
            Formula("z = ", *written_sum(weights[best], x[0]), " = ", nets[best]),
            self.encoder.statement(),
            sum_grid(Text("bias"), self.encoder.names, weights[best], x[0]),
            Text("A neuron's probabilities only rank the rows: they are its net inputs, squashed."),
        )

    def coding(self) -> Text:
        """Which class is +1."""
        if len(self.classes) != 2:
            return Text("Each class has a neuron, which aims at +1 for it and at −1 for the rest.")
        first, second = (self.target.y.labels[code] for code in self.classes)
        return Text("The target is −1 for {first} and +1 for {second}.", first=first, second=second)

    def plane(self, table: Table, linked: bool = True) -> Plane:
        return Plane(self.encoder, table, self.classes, linked)

    def curve(self, history: Sequence[float] | Floats) -> Chart:
        return views.curve(self.rule, history, self.diverged, self.resumed)

    def surface(self, plane: Plane, weights: Floats, path: Floats) -> Chart:
        return views.surface(self.rule, plane, weights, path, self.shown, self.diverged)

    def diagram(
        self, neuron: int, weights: Floats | None = None, row: tuple[Floats, float] | None = None
    ) -> Chart:
        """One neuron with its own weights or these. `row` is encoded inputs and their net input."""
        title = Text("The neuron for {label}", label=self.neuron_names[neuron])
        own = (self._exact(self.weights) if weights is None else weights)[neuron]
        return neuron_diagram(title, self.encoder.names, own, row)

    def _exact(self, values: Floats) -> Floats:
        return as_by_hand(values, self.rate) if self.rule == "perceptron" else values

    def _neuron(self, neuron: int = 0, start: str = "") -> Report:
        return (self.diagram(neuron),)

    def _picture(self, table: Table) -> Report:
        chart = self.plane(table.labelled_rows()).chart(
            Text("The rows as the model sees them"), self.weights
        )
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


def _started_from(typed: str) -> Reply:
    try:
        start = tuple(float(word) for word in typed.replace("−", "-").replace(",", " ").split())
    except ValueError:
        start = (np.nan,)
    if not np.isfinite(start).all():
        raise Problem("Type the bias and then the weights, such as -1, 0.5, 0.5, or just 0.")
    return Reply(settings={"start": start})
