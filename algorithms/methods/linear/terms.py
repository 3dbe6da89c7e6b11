"""What every linear model shares: inputs as a matrix, a weighted sum, and that sum written out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.compute.distances import encoded
from algorithms.compute.encoding import Encoder
from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.compute.simd import plus_products
from algorithms.contract.steps import Step, Steps, within
from algorithms.core.record import Floats, Ints, Record, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Label, Text
from algorithms.plots.scatter import telling_pair
from algorithms.report.blocks import Grid
from algorithms.report.chart import Axis, Bars, Chart
from algorithms.report.formula import Part

_TERMS_WRITTEN = 6
_BARS = 15


def ridge_setting(default: float) -> float:
    help = N_("A penalty on large weights. A larger one gives a smoother, more cautious model.")
    return setting(default, N_("Ridge"), help=help, ge=0.0, le=1e12)


def encoding(encoder: Encoder, table: Table) -> Steps[Floats]:
    """A model whose inputs are all constant still has its bias to learn."""
    return (yield from encoded(encoder, table)) if encoder.width else encoder.room(table)


class Design(Record):
    """Standardised numbers, and an indicator for each label but the first that occurs, which is
    the reference. `kept` picks those columns of the encoder."""

    kind: ClassVar[str] = "design"
    encoder: Encoder
    kept: Ints

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not np.isin(self.kept, np.arange(self.encoder.width)).all():
            raise ValueError("columns")
        return self

    @staticmethod
    def fitting(table: Table) -> Steps[Design]:
        encoder = yield from within(Encoder.fitting(table, "standard"), 0.0, 0.0)
        kept, start = [np.empty(0, np.int64)], 0
        for column in encoder.columns:
            if column.labelled:
                occurring = np.flatnonzero(np.bincount(table[column.name].codes + 1)[1:])
                kept.append(start + occurring[1:])
            else:
                kept.append(np.array([start]))
            start += len(column.labels) if column.labelled else 1
        return Design(encoder=encoder, kept=np.concatenate(kept))

    @property
    def names(self) -> list[str]:
        names = self.encoder.names
        return [names[place] for place in self.kept]

    def building(self, table: Table) -> Steps[Floats]:
        x = yield from encoding(self.encoder, table)
        if len(self.kept) == self.encoder.width:
            return x
        # Rows move forward within the same memory, since the matrix may take gigabytes.
        picked = x.reshape(-1)[: len(x) * len(self.kept)].reshape(len(x), len(self.kept))
        for rows in pool.chunks(len(x), 1 + 2**20 // self.encoder.width):
            picked[rows] = self._picked(x[rows])
            yield Step(1.0)
        return picked

    def matrix(self, table: Table) -> Floats:
        return self._picked(self.encoder.encode(table))

    def raw(self, row: Table) -> Floats:
        """One row in its original units, with missing cells filled."""
        return self._picked(self.encoder.decode(self.encoder.encode(row))).ravel()

    @np.errstate(over="ignore", invalid="ignore")
    def unscaled(self, weights: Floats) -> Floats:
        """Weights, intercept first along the last axis, for inputs in their original units."""
        slopes = weights[..., 1:] / self.encoder.spread[self.kept]
        intercept = weights[..., 0] - slopes @ self.encoder.shift[self.kept]
        return np.concatenate([intercept[..., None], slopes], axis=-1)

    @np.errstate(over="ignore", invalid="ignore")
    def standard_errors(self, covariance: Floats) -> Floats:
        """In original units, from the covariance of one set of standardised weights."""
        spread = self.encoder.spread[self.kept]
        origin = np.append(1.0, -self.encoder.shift[self.kept] / spread)
        variances = np.append(origin @ covariance @ origin, covariance.diagonal()[1:])
        return np.asarray(np.sqrt(np.abs(variances)) / np.append(1.0, spread))

    def _picked(self, x: Floats) -> Floats:
        return x if len(self.kept) == self.encoder.width else x.take(self.kept, axis=1)


def net_inputs(weights: Floats, x: Floats) -> Floats:
    """Each row's sum for each set of weights, always finite. Unlike a BLAS product, a row's last
    digit does not depend on how many rows come with it."""
    if weights.shape[1] != x.shape[1] + 1:
        raise ValueError("shapes")
    return _net_inputs(np.array(weights, np.float64, order="C"), np.ascontiguousarray(x))


def softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=1, keepdims=True))


def shown_weights(table: Table, encoder: Encoder) -> Ints:
    """Two places in a bias-first weight vector: those of the inputs that best part the classes."""
    if encoder.width < 2:
        return np.array([0, encoder.width])
    if len(encoder.columns) == 1:
        return np.array([1, 2])
    widths = [len(column.labels) if column.labelled else 1 for column in encoder.columns]
    varying = table.with_columns([*(table[column.name] for column in encoder.columns), table.y])
    return np.cumsum([1, *widths])[list(telling_pair(varying))]


def signed(value: float) -> Part:
    """A number as a factor: in brackets if it is negative."""
    return ("(", float(value), ")") if value < 0 else float(value) + 0.0


def written_sum(weights: Floats, values: Floats) -> tuple[Part, ...]:
    """`b + w₁ × x₁ + …` in numbers. Inputs of zero, then the smallest terms, are left out."""
    with np.errstate(all="ignore"):
        sizes = np.abs(weights[1:] * values)
    places = np.flatnonzero(values) if len(values) > _TERMS_WRITTEN else np.arange(len(values))
    largest = np.sort(places[np.argsort(-sizes[places], kind="stable")[:_TERMS_WRITTEN]])
    parts: list[Part] = [float(weights[0])]
    for place in largest:
        weight = float(weights[place + 1])
        parts += [" − " if weight < 0 else " + ", (abs(weight), " × ", signed(values[place]))]
    return (*parts, " + …") if len(largest) < len(places) else tuple(parts)


def sum_grid(first: Label, names: Sequence[str], weights: Floats, values: Floats) -> Grid:
    """The same sum in full, a term in each line."""
    inputs = np.append(1.0, values)
    with np.errstate(all="ignore"):
        cells = np.column_stack([inputs, weights, inputs * weights])
    return Grid("", (Text("Input"), Text("Weight"), Text("Product")), cells, [first, *names])


def weight_bars(title: Label, names: Sequence[str], weights: Floats, group: int = 0) -> Chart:
    """The largest weights, in the columns' order."""
    largest = np.sort(np.argsort(-np.abs(weights), kind="stable")[:_BARS])
    cut = Text("The largest {shown} of {count}.", shown=len(largest), count=len(weights))
    bars = Bars(np.arange(float(len(largest))), weights[largest], groups=group, horizontal=True)
    return Chart(
        title,
        Axis(Text("Weight")),
        Axis("", [names[place] for place in largest], reverse=True),
        (bars,),
        cut if len(largest) < len(weights) else None,
    )


@inline_kernel
def net_input(weights: Floats, unit: int, x: Floats, row: int) -> float:
    """Four running sums keep the processor busy, in an order that is the same on every machine."""
    sums, width = (0.0, 0.0, 0.0, 0.0), x.shape[1]
    for four in range(width >> 2):
        sums = plus_products(sums, weights, unit, 4 * four + 1, x, row, 4 * four)
    a, b, c, d = sums
    for column in range(width & ~3, width):
        a += weights[unit, column + 1] * x[row, column]
    return float((a + b) + (c + d) + weights[unit, 0])


@kernel
def _net_inputs(weights: Floats, x: Floats) -> Floats:
    nets = np.empty((len(x), len(weights)))
    for row in range(len(x)):
        for unit in range(len(weights)):
            net = net_input(weights, unit, x, row)
            nets[row, unit] = min(max(net, -1e300), 1e300) if net == net else 0.0
    return nets
