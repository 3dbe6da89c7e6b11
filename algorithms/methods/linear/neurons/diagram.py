"""A neuron as textbooks draw it: inputs, weighted arrows, their sum and the answer."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from algorithms.core.record import Floats
from algorithms.core.text import Label, Text, format_number
from algorithms.report.chart import Arrows, Axis, Chart, Labels

_INPUTS_DRAWN = 7
_LETTERS = 14
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def neuron_diagram(
    title: Label, names: Sequence[str], weights: Floats, row: tuple[Floats, float] | None
) -> Chart:
    """`weights` has the bias first. `row` is inputs and their net input, for the boxes to show."""
    shown = [name if len(name) <= _LETTERS else name[: _LETTERS - 1] + "…" for name in names]
    inputs, total, answer = ["1", *shown[:_INPUTS_DRAWN]], "z = Σ w x", "ŷ = ±1"
    if row is not None:
        x, net = row
        inputs[1:] = [f"{name}\n{_number(v)}" for name, v in zip(inputs[1:], x, strict=False)]
        total, answer = f"z = {_number(net)}", "ŷ = +1" if net >= 0 else "ŷ = −1"
    count = len(inputs)
    heights, left = (np.arange(count) + 0.5) / count, np.zeros(count)
    sizes = np.abs(weights[:count])
    widths = 1.0 + 2.5 * sizes / max(float(sizes.max()), 1.0)
    written = [f"w{str(j).translate(_LOWERED)} = {_number(weights[j])}" for j in range(count)]
    middle, aside = np.full(2, 0.5), np.where(heights > 0.5, 1, -1) * 0.12 / count
    cut = Text("The first {shown} of {count} inputs.", shown=count - 1, count=len(names))
    return Chart(
        title,
        Axis(limits=(-0.4, 2.3), hidden=True),
        Axis(limits=(0.0, 1.0), reverse=True, hidden=True),
        (
            Arrows(left, heights, left + 1.1, 0.5 + 0.08 * (heights - 0.5), 0, widths),
            Arrows(np.array([1.38]), middle[:1], np.array([1.84]), middle[:1]),
            Labels(left, heights, inputs, boxed=True),
            Labels(np.array([1.38, 2.06]), middle, [total, answer], boxed=True),
            Labels(left + 0.66, heights + 0.55 * (0.5 - heights) + aside, written),
        ),
        cut if count <= len(names) else None,
    )


def _number(value: float) -> str:
    return format_number(value).replace("-", "−")
