"""The diagram of a network, the table of a layer's weights, and the loss curve."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from algorithms.core.record import Floats
from algorithms.core.text import Label, Text, format_number
from algorithms.report.blocks import Grid, Report
from algorithms.report.chart import Arrows, Axis, Chart, Labels, Layer, Line
from algorithms.report.formula import Formula, Fraction, Sub, Sup

_UNITS_DRAWN = 8
_WEIGHTS_WRITTEN = 12
_LETTERS = 16


@dataclass(frozen=True, eq=False)
class Wiring:
    """Layers of units × (1 + the units before), and the names of the inputs and of each layer."""

    layers: Sequence[Floats]
    names: Sequence[Sequence[str]]

    @staticmethod
    def of(layers: Sequence[Floats], inputs: Sequence[str], outputs: Sequence[str]) -> Wiring:
        """Hidden units are numbered straight through their layers."""
        ends = np.cumsum([1, *(len(layer) for layer in layers[:-1])])
        hidden = [[f"h{n}" for n in range(a, b)] for a, b in pairwise(ends)]
        return Wiring(layers, [inputs, *hidden, outputs])

    def diagram(
        self, title: Label, values: Sequence[Floats | None] | None = None, backwards: bool = False
    ) -> Chart:
        """Thicker arrows are larger weights. `values` are written under the units' names."""
        counts = [min(len(names), _UNITS_DRAWN) for names in self.names]
        heights = [(np.arange(count) + 0.5) / count for count in counts]
        parts = [layer[: counts[n + 1], 1 : counts[n] + 1] for n, layer in enumerate(self.layers)]
        weights = np.concatenate([part.ravel() for part in parts])
        depth = np.repeat(np.arange(float(len(parts))), [part.size for part in parts])
        grids = [np.meshgrid(heights[n], heights[n + 1]) for n in range(len(parts))]
        start, end = (np.concatenate([grid[side].ravel() for grid in grids]) for side in (0, 1))
        # Against a fixed least scale, so that small weights look small and are seen to grow.
        widths = 0.8 + 4.2 * np.abs(weights) / max(float(np.abs(weights).max()), 2.0)
        tails, heads = (
            ((depth + 1, end), (depth, start)) if backwards else ((depth, start), (depth + 1, end))
        )
        layers: list[Layer] = []
        for group, which, name in (
            (2, weights >= 0, Text("positive weight")),
            (3, weights < 0, Text("negative weight")),
        ):
            ends = [line[which] for line in (*tails, *heads)]
            layers.append(Arrows(ends[0], ends[1], ends[2], ends[3], group, widths[which]))
            layers.append(Line(np.zeros(0), np.zeros(0), group, name))
        if len(weights) <= _WEIGHTS_WRITTEN:
            texts = [format_number(weight, 2) for weight in weights]
            layers.append(Labels(depth + 0.62, start + 0.62 * (end - start), texts))
        for place, (names, ys) in enumerate(zip(self.names, heights, strict=True)):
            numbers = values[place] if values else None
            texts = [
                name if len(name) <= _LETTERS else name[: _LETTERS - 1] + "…"
                for name in names[: len(ys)]
            ]
            if numbers is not None:
                gap = "\n" if max(counts) <= 4 else ": "
                texts = [t + gap + format_number(n) for t, n in zip(texts, numbers, strict=False)]
            layers.append(Labels(np.full(len(ys), float(place)), ys, texts, boxed=True))
        cut = Text("The first {count} units of each layer.", count=_UNITS_DRAWN)
        return Chart(
            title,
            Axis(limits=(-0.3, len(parts) + 0.3), hidden=True),
            Axis(limits=(0.0, 1.0), reverse=True, hidden=True),
            layers,
            cut if max(map(len, self.names)) > _UNITS_DRAWN else None,
            width=1.5,
        )

    def grid(self, layer: int, title: Label = "", cells: Floats | None = None) -> Grid:
        """A layer's weights, or other `cells` of their shape. Long names go down the side."""
        cells = self.layers[layer] if cells is None else cells
        before: list[Label] = [Text("bias"), *self.names[layer]]
        if len(before) <= 6:
            return Grid(title, before, cells, self.names[layer + 1])
        return Grid(title, self.names[layer + 1], cells.T, before)


def loss_curve(history: Sequence[float] | Floats) -> Chart:
    losses = np.array(history, np.float64)
    line = Line(np.arange(1.0, len(losses) + 1), losses, markers=len(losses) <= 30)
    return Chart(
        Text("Learning curve"), Axis(Text("Epoch"), whole=True), Axis(Text("Loss")), (line,)
    )


def scaling() -> Text:
    return Text("Each input is scaled from −1 to 1, and a missing one is 0.")


def meaning() -> Report:
    return (
        Text(
            "Each unit weighs the outputs of the layer before it, and squashes the sum to lie "
            "between 0 and 1. One unit can draw only a straight line, but a later layer combines "
            "such lines into any shape."
        ),
        Formula("z = ", Sub("w", 0), " + Σ ", Sub("w", "j"), " ", Sub("x", "j")),
        Formula("a = ", Fraction(1, ("1 + ", Sup("e", "−z")))),
        scaling(),
    )


def explain_curve() -> Report:
    return (
        Text(
            "The loss is half the squared error of the outputs, averaged over an epoch's rows. "
            "A flat start is usual, while the hidden units are still alike. A low loss on the "
            "training rows does not promise a good score on others."
        ),
        Formula(Text("loss"), " = ", Fraction(1, "n"), " Σ ½ ", Sup("(t − o)", 2)),
    )
