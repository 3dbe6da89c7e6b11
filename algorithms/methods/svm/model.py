"""Trained support vector machines: one for a number, or one for each pair of classes."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.compute.linear.design import Design
from algorithms.compute.linear.shapley import class_shapley, linear_parts
from algorithms.contract.models import Predictor
from algorithms.contract.shapley import Shapley
from algorithms.contract.steps import Steps
from algorithms.contract.views import Pick, View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Label, Text
from algorithms.methods.svm import views
from algorithms.methods.svm.machine import Kernel, Machine, blocked, one_each, scaled_rows
from algorithms.methods.svm.probabilities import coupled, votes
from algorithms.methods.svm.task import Task, restored
from algorithms.plots.weighted_sum import signed, sum_grid, weight_bars, written_sum
from algorithms.report.blocks import Beside, Grid, Report
from algorithms.report.formula import Formula, Fraction, Sup


class SupportVectors(Predictor):
    """Support vector v is the training row `ids[v]`. It has `coefficients[starts[v] : starts[v +
    1]]`, in the `machines` at the same places. `vectors` are those rows scaled, or with a linear
    kernel each machine's weights.

    `pairs` holds each machine's classes at −1 and +1, and `slopes` its sigmoid; with no slopes the
    probabilities are shares of the vote. A numeric target has no pairs, and is scaled over `span`.
    """

    kind = "support-vectors"
    design: Design
    target: Table
    kernel: Kernel
    c: float
    epsilon: float
    span: tuple[float, float]
    classes: Ints
    pairs: Ints
    biases: Floats
    slopes: Floats
    ids: Ints
    starts: Ints
    machines: Ints
    coefficients: Floats
    vectors: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        count = len(self.biases)
        if (
            self.vectors.shape
            != (count if self.kernel.linear else len(self.ids), self.design.width)
            or self.starts.shape != (len(self.ids) + 1,)
            or (np.diff(self.starts, prepend=0, append=len(self.machines)) < 0).any()
            or self.machines.shape != self.coefficients.shape
            or not ((self.machines >= 0) & (self.machines < count)).all()
            or self.pairs.shape != (count if self.target.y.labelled else 0, 2)
            or not np.isin(self.pairs, self.classes).all()
            or not np.isin(self.classes, np.arange(len(self.target.y.labels))).all()
            or self.slopes.shape not in ((0,), (count,))
        ):
            raise ValueError("shapes")
        return self

    def predict(self, table: Table) -> Floats:
        values = self.values(table)
        if not self.target.y.labelled:
            return restored(values.T, self.span)
        tally = votes(values, self.pairs, self.classes, len(self.target.y.labels))
        if len(self.slopes):
            return coupled(values * self.slopes[:, None], self.pairs, tally)
        return np.asarray(tally / tally.sum(axis=1, keepdims=True))

    def shapley(self, table: Table) -> Shapley | None:
        """One linear machine is a weighted sum."""
        if not self.kernel.linear or len(self.biases) != 1:
            return None
        weights = np.append(self.biases, self.vectors[0])
        if self.target.y.labelled:
            return class_shapley(
                self.design, np.array([0 * weights, weights]), self.pairs[0], table
            )
        weights *= self.span[1] - self.span[0]
        weights[0] += self.span[0]
        return Shapley(
            "answer", lambda rows, _, at: linear_parts(self.design, weights, table, rows, at)
        )

    def values(self, table: Table) -> Floats:
        """f(x), as machines × rows."""
        count, blocks = len(self.biases), blocked(scaled_rows(self.design, table))
        own = self.starts, self.machines, self.coefficients
        shares = one_each(count) if self.kernel.linear else own
        parts = pool.each(
            lambda piece: self.kernel.sums(blocks[piece], self.vectors, shares, count),
            pool.chunks(max(len(blocks), 1), 16),
        )
        return np.asarray(np.hstack(parts)[:, : table.rows] + self.biases[:, None])

    def support(self, number: int) -> tuple[Ints, Floats]:
        """One machine's support vectors, as places in `ids`, and their coefficients."""
        owners, own = (
            np.repeat(np.arange(len(self.ids)), np.diff(self.starts)),
            self.machines == number,
        )
        return owners[own], self.coefficients[own]

    def machine(self, number: int) -> Machine:
        places, coefficients = (
            ([number], np.ones(1)) if self.kernel.linear else self.support(number)
        )
        return Machine(self.kernel, self.vectors[places], coefficients, float(self.biases[number]))

    def used(self, table: Table) -> tuple[str, ...]:
        return self.design.encoder.schema_table.names

    def size(self) -> int:
        return len(self.ids)

    def headline(self) -> Text:
        return Text("{count:support vector|support vectors}", count=len(self.ids))

    def facts(self) -> dict[str, Any]:
        machines = [self._facts(number) for number in range(len(self.biases))]
        facts = {"support_vectors": len(self.ids), "gamma": self.kernel.gamma or None}
        facts |= {**machines[0]} if len(machines) == 1 else {}
        return facts | {"machines": machines, "text": "\n\n".join(map(_listing, machines))}

    def views(self, table: Table) -> tuple[View, ...]:
        if not len(self.biases):
            return ()
        titles = [self._task(table, number).title for number in range(len(self.pairs))]
        pick = [Pick("number", Text("Classes"), titles)] * (len(titles) > 1)
        options = *pick, *views.trial_options(table, self.kernel, self.c, self.epsilon)
        return (
            View(
                "model", Text("Model"), partial(self.describe, table), pick, explain=self._explain
            ),
            View(
                "margin",
                Text("Margin"),
                partial(self._trial, table),
                options,
                explain=views.explain_trial,
            ),
        )

    def describe(self, table: Table, number: int = 0) -> Report:
        """One machine's margin, beside its weights if it has any."""
        task, machine = self._task(table.labelled_rows(), number), self.machine(number)
        chart = views.margin_chart(task, machine, self.ids[self.support(number)[0]])
        if not self.kernel.linear or self.design.width <= 2:
            return (chart,)
        title = Text("Weights of the scaled inputs")
        return (Beside((chart, weight_bars(title, self.design.names, machine.vectors[0]))),)

    def explain_row(self, row: Table, table: Table) -> Report:
        labels, predicted = self.target.y.labels, self.predict(row)[0]
        if not len(self.biases):
            return (Text("Training met only the class {label}.", label=labels[self.classes[0]]),)
        values, best = self.values(row)[:, 0], int(predicted.argmax())
        if not self.target.y.labelled:
            (low, high), (total, grid) = self.span, self._working(row, 0)
            back = low, " + ", signed(values[0]), " × ", high - low, " = ", float(predicted[0])
            sentence = Text(
                "The machine's value runs from 0 to 1, and is scaled back to the target."
            )
            return sentence, total, Formula("ŷ = ", *back), grid

        own = np.flatnonzero((self.pairs == best).any(axis=1))
        number = int(own[np.abs(values[own]).argmin()])
        (first, second), (total, grid) = self.pairs[number], self._working(row, number)
        sides = Text(
            "A value above 0 means {second}, and any other {first}.",
            first=labels[first],
            second=labels[second],
        )
        if len(self.pairs) > 1:
            tally = votes(values[:, None], self.pairs, self.classes, len(labels))[0, self.classes]
            vote = Text(
                "Each pair of classes votes, and {label} wins most. This is its closest contest.",
                label=labels[best],
            )
            names = [labels[code] for code in self.classes]
            counts = Grid(
                "",
                names,
                (tally - len(labels) + len(names)).astype(np.int64)[None],
                [Text("Votes")],
            )
            return vote, sides, total, counts, grid
        if not len(self.slopes):
            return sides, total, grid
        share = Fraction(
            1, ("1 + ", Sup("e", ("−", float(self.slopes[0]), " × ", signed(values[0]))))
        )
        return (
            sides,
            total,
            Formula("P(", labels[second], ") = ", share, " = ", predicted[second]),
            grid,
        )

    def _working(self, row: Table, number: int) -> tuple[Formula, Grid]:
        """f(x) as a sum over the inputs, or over the support vectors from the weightiest down."""
        machine, x = self.machine(number), scaled_rows(self.design, row)
        if self.kernel.linear:
            weights, inputs = np.append(machine.bias, machine.vectors[0]), x[0]
            grid = sum_grid(Text("bias"), self.design.names, weights, inputs)
        else:
            alike = self.kernel.between(machine.vectors, x)[:, 0]
            order = np.argsort(-np.abs(alike * machine.coefficients), kind="stable")
            weights, inputs = np.append(machine.bias, machine.coefficients[order]), alike[order]
            rows: list[Label] = [
                Text("row {row}", row=n) for n in self.ids[self.support(number)[0][order]]
            ]
            grid = sum_grid(Text("bias"), rows, weights, inputs)
            grid = replace(grid, columns=(Text("Similarity K"), "β", Text("Product")))
        return Formula(
            "f(x) = ", *written_sum(weights, inputs), " = ", float(machine.values(x)[0])
        ), grid

    def _task(self, table: Table, number: int) -> Task:
        pair = tuple(self.pairs[number].tolist()) if len(self.pairs) else None
        return Task(self.design, table, pair, self.span, self.epsilon)

    def _trial(self, table: Table, number: int = 0, **chosen: Any) -> Steps[Report]:
        return views.trial(self._task(table.labelled_rows(), number), self.kernel, **chosen)

    def _explain(self) -> Report:
        return *views.meaning(self.kernel, self.target.y.labelled), self.design.encoder.statement()

    def _facts(self, number: int) -> dict[str, Any]:
        """With WEKA's signs, in which the later class is the one above 0."""
        pair = self.pairs[number] if len(self.pairs) else np.zeros(0, np.int64)
        sign = -1.0 if len(pair) and pair[0] > pair[1] else 1.0
        facts = {
            "classes": [self.target.y.labels[code] for code in np.sort(pair)],
            "support_vectors": int(np.count_nonzero(self.machines == number)),
            "bias": sign * float(self.biases[number]),
        }
        if self.kernel.linear:
            weights = zip(self.design.names, (sign * self.vectors[number]).tolist(), strict=True)
            facts["weights"] = {name: weight for name, weight in weights if abs(weight) > 1e-12}
        return facts


def _listing(machine: dict[str, Any]) -> str:
    lines = [f"Classifier for classes: {', '.join(machine['classes'])}"] * bool(machine["classes"])
    lines += [f"{w:+12.4f} * (normalized) {name}" for name, w in machine.get("weights", {}).items()]
    lines += [
        f"{machine['bias']:+12.4f}",
        f"Number of support vectors: {machine['support_vectors']}",
    ]
    return "\n".join(lines)
