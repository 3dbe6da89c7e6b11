"""A trained neural network."""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.compute.encoding import Encoder
from algorithms.contract.models import Predictor
from algorithms.contract.steps import finish
from algorithms.contract.views import Pick, View
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Label, Text
from algorithms.evaluation.views.boundary import predictions_chart
from algorithms.evaluation.views.listing import aligned
from algorithms.methods.neural import views
from algorithms.methods.neural.network import Network, as_numbers
from algorithms.plots.weighted_sum import signed, written_sum
from algorithms.report.blocks import Beside, Report
from algorithms.report.chart import Chart
from algorithms.report.formula import Formula, Fraction, Sub, Sup


class NetworkModel(Predictor):
    """`layers` are units × (1 + the units before), bias first. The first reads `columns` as
    numbers, through `encoder`. `history` is each epoch's loss. A numeric output o predicts
    o × `half` + `middle`, and `prior` serves for a row whose class outputs are all 0."""

    kind = "neural-network"
    columns: tuple[str, ...]
    encoder: Encoder
    target: Table
    layers: tuple[Floats, ...]
    history: Floats
    prior: Floats
    middle: float = 0.0
    half: float = 1.0

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        sizes = [self.encoder.width, *(len(layer) for layer in self.layers)]
        shapes = [(units, before + 1) for before, units in pairwise(sizes)]
        if not (
            shapes
            and shapes == [layer.shape for layer in self.layers]
            and (sizes[-1],) == self.prior.shape == (len(self.target.y.labels) or 1,)
        ):
            raise ValueError("shapes")
        return self

    @property
    def network(self) -> Network:
        """A fresh copy, which its user may change."""
        return Network.of(self.layers, not self.target.y.labelled)

    @property
    def wiring(self) -> views.Wiring:
        outputs = self.target.y.labels or (self.target.y.name,)
        return views.Wiring.of(self.layers, self.encoder.names, outputs)

    def inputs(self, table: Table) -> Floats:
        return self.encoder.encode(as_numbers(table, self.columns))

    def predict(self, table: Table) -> Floats:
        x = self.inputs(table)
        pieces = pool.chunks(max(len(x), 1), 8192)
        outputs = np.vstack(pool.each(lambda rows: self.network.outputs(x[rows]), pieces))
        if not self.target.y.labelled:
            with np.errstate(over="ignore"):
                return np.asarray(np.clip(outputs * self.half + self.middle, -1e300, 1e300))
        outputs[outputs.sum(axis=1) == 0] = self.prior
        return np.asarray(outputs / outputs.sum(axis=1, keepdims=True))

    def used(self, table: Table) -> tuple[str, ...]:
        return self.columns

    def size(self) -> int:
        return sum(layer.size for layer in self.layers)

    def headline(self) -> Text:
        return Text("{count:epoch|epochs}", count=len(self.history))

    def facts(self) -> dict[str, Any]:
        names, hidden, listing = self.wiring.names, self.layers[:-1], []
        for before, units, layer in zip(names, names[1:], self.layers, strict=False):
            lines = [
                [n, *(f"{w:.6f}" for w in ws)]
                for n, ws in zip(["bias", *before], layer.T, strict=True)
            ]
            listing.append("\n".join(aligned([["", *units], *lines])))
        return {
            "inputs": list(names[0]),
            "layers": [len(layer) for layer in hidden],
            "hidden_units": sum(len(layer) for layer in hidden),
            "hidden_weights": [unit for layer in hidden for unit in layer],
            "output_weights": self.layers[-1],
            "history": self.history,
            "text": "\n\n".join(listing),
        }

    def views(self, table: Table) -> tuple[View, ...]:
        hidden = [Text("Hidden layer {number}", number=n) for n in range(1, len(self.layers))]
        pick = Pick("layer", Text("Weights of"), [*hidden, Text("Output layer")])
        return (
            View(
                "model",
                Text("Model"),
                partial(self._describe, table),
                [pick] if hidden else [],
                explain=views.meaning,
            ),
            View(
                "learning",
                Text("Learning"),
                lambda: (views.loss_curve(self.history),),
                explain=views.explain_curve,
            ),
        )

    def picture(self, title: Label, table: Table) -> Beside:
        """The diagram, beside the predictions if they fit on a page, else beside the loss curve."""
        return Beside(
            (self.wiring.diagram(title), self.regions(table) or views.loss_curve(self.history))
        )

    def regions(self, table: Table) -> Chart | None:
        if len(self.columns) > 2 or self.size() > 5000:
            return None
        return finish(predictions_chart(self, table, [table[name] for name in self.columns]))

    def explain_row(self, row: Table, table: Table) -> Report:
        network, predicted = self.network, self.predict(row)[0]
        outputs, best = network.outputs(self.inputs(row))[0], int(predicted.argmax())
        if network.bare:
            back = signed(outputs[0]), " × ", self.half, " + ", signed(self.middle)
            ending = Formula("ŷ = ", *back, " = ", float(predicted[0]))
        else:
            label, total = self.target.y.labels[best], float(outputs.sum())
            share = (Fraction(float(outputs[best]), total), " = ") if total else ()
            ending = Formula("P(", label, ") = ", *share, float(predicted[best]))
        values = network.passed(0)
        return (
            Text(
                "The row's inputs pass forward, layer by layer. These are the sums of a few units."
            ),
            *self.forward_working(values, best),
            ending,
            views.scaling(),
            self.wiring.diagram(Text("Each unit's output"), values),
        )

    def forward_working(self, values: list[Floats], output: int) -> Report:
        """The arithmetic of each hidden layer's first two units, and of one `output`."""
        names, formulas = self.wiring.names, []
        for depth, layer in enumerate(self.layers):
            last = depth == len(self.layers) - 1
            for unit in [output] if last else range(min(len(layer), 2)):
                name, weights = names[depth + 1][unit], layer[unit]
                total = float(weights[0] + weights[1:] @ values[depth])
                formulas.append(
                    Formula(
                        Sub("z", name), " = ", *written_sum(weights, values[depth]), " = ", total
                    )
                )
                if self.target.y.labelled or not last:
                    squashed = Fraction(1, ("1 + ", Sup("e", -total)))
                    formulas.append(
                        Formula(Sub("a", name), " = ", squashed, " = ", values[depth + 1][unit])
                    )
        return tuple(formulas)

    def _describe(self, table: Table, layer: int = 0) -> Report:
        return self.picture(Text("The network"), table.labelled_rows()), self.wiring.grid(layer)
