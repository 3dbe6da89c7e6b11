"""A network's weights as the kernels hold them, and a table's columns as its inputs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from algorithms.compute.encoding import Encoder
from algorithms.compute.random_numbers import Shuffler
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Text
from algorithms.methods.neural import kernels

_FARTHEST = 1e100


@dataclass(frozen=True, eq=False)
class Network:
    """`sizes` counts the inputs and then each layer's units. The arrays are laid out as
    `kernels` describes, and `learn` changes them in place. A `bare` output is not squashed."""

    sizes: tuple[int, ...]
    bare: bool
    plan: Ints
    weights: Floats
    signals: Floats

    @staticmethod
    def of(layers: Sequence[Floats], bare: bool) -> Network:
        """Each layer is units × (1 + the units before it), with the bias first."""
        sizes = (layers[0].shape[1] - 1, *(len(layer) for layer in layers))
        lengths, units = np.array(sizes) // 4 * 4 + 4, np.array(sizes[1:])
        starts, places = np.cumsum([0, *(units * lengths[:-1])]), np.cumsum([0, *lengths])
        plan = np.column_stack([units, lengths[:-1], starts[:-1], places[:-2], places[1:-1] + 1])
        weights, signals = np.zeros((2, starts[-1])), np.zeros((3, places[-1]))
        signals[0, places[:-1]] = 1.0
        network = Network(sizes, bare, plan, weights, signals)
        for room, layer in zip(network.parted(0), layers, strict=True):
            room[:] = layer
        return network

    def copy(self) -> Network:
        return replace(self, weights=self.weights.copy(), signals=self.signals.copy())

    @property
    def layers(self) -> tuple[Floats, ...]:
        return tuple(layer.copy() for layer in self.parted(0))

    def parted(self, line: int) -> list[Floats]:
        """The weights (0) or their last moves (1), as a view for each layer."""
        return [
            self.weights[line, start : start + units * length].reshape(units, length)[
                :, : before + 1
            ]
            for (units, length, start, *_), before in zip(self.plan, self.sizes, strict=False)
        ]

    def passed(self, line: int) -> list[Floats]:
        """The last row's outputs (0) or δ (1), for the inputs and then for each layer."""
        starts = 1, *self.plan[:, 4]
        return [
            self.signals[line, s : s + n].copy() for s, n in zip(starts, self.sizes, strict=True)
        ]

    def learn(self, rows: tuple[Floats, Floats, Floats], rate: float, momentum: float) -> float:
        arrays = self.plan, self.weights, self.signals
        return kernels.learn(*arrays, rows, rate, momentum, self.bare)

    def outputs(self, x: Floats) -> Floats:
        """Rows × output units, from scaled inputs."""
        x = np.clip(x, -_FARTHEST, _FARTHEST)
        return kernels.answer(self.plan, self.weights, self.signals, x, self.bare)


def random_layers(sizes: Sequence[int], random: Shuffler) -> tuple[Floats, ...]:
    """Weights from −0.05 to 0.05, drawn in WEKA's order: the outputs' biases, the hidden units'
    biases, then layer by layer what leaves each unit."""
    layers = [np.empty((units, before + 1)) for before, units in pairwise(sizes)]
    for layer in (layers[-1], *layers[:-1]):
        layer[:, 0] = random.fractions(len(layer))
    for layer in layers:
        layer[:, 1:] = random.fractions(layer[:, 1:].size).reshape(-1, len(layer)).T
    return tuple(layer * 0.1 - 0.05 for layer in layers)


def input_count(column: Column) -> int:
    return len(column.labels) if len(column.labels) > 2 else 1


def as_numbers(table: Table, names: Sequence[str]) -> Table:
    """The named columns, with labels as indicators: one for two labels, else one each. A missing
    label is missing in them all."""
    columns, taken = [], set(names)
    for column in (table[name] for name in names):
        if not column.labelled:
            columns.append(column)
        elif not column.labels:
            columns.append(Column(column.name, column.values))
        for code in [1] if len(column.labels) == 2 else range(len(column.labels)):
            name = f"{column.name}={column.labels[code]}"
            while name in taken:
                name += "′"
            taken.add(name)
            columns.append(Column(name, 0.0 * column.values + (column.values == code)))
    return table.with_columns(columns)


def midrange_encoder(numbers: Table) -> Encoder:
    """Every column from −1 to 1, and a missing cell at 0. Constant columns stay, as in WEKA."""
    low, high = np.array([column.span for column in numbers.columns]).T
    middle, half = np.nan_to_num(low / 2 + high / 2), high / 2 - low / 2
    gaps = [column.name for column in numbers.columns if column.missing]
    notice = Text("Missing cells take the middle of the range in: {names}.", names=gaps)
    return Encoder(
        schema_table=numbers.schema(),
        scale="range",
        fill=middle,
        shift=middle,
        spread=np.where(np.isnan(half), np.inf, np.where(half > 0, half, 1.0)),
        notices=(notice,) if gaps else (),
    )
