"""A neuron as textbooks draw it: inputs, weighted arrows, their sum and the answer."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from algorithms.compute.linear.design_matrix import net_inputs
from algorithms.core.record import Floats
from algorithms.core.text import Label, Text, format_number
from algorithms.report.chart import Arrows, Axis, Chart, Labels

_INPUTS_DRAWN = 7
_LETTERS = 14
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def neuron_diagram(title: Label, names: Sequence[str], weights: Floats, x: Floats | None) -> Chart:
    """`weights` has the bias first. With a row `x`, the boxes show its numbers."""
    shown = [name if len(name) <= _LETTERS else name[: _LETTERS - 1] + "…" for name in names]
    inputs, total, answer = ["1", *shown[:_INPUTS_DRAWN]], "z = Σ w x", "ŷ = ±1"
    if x is not None:
        inputs[1:] = [f"{name}\n{_number(v)}" for name, v in zip(inputs[1:], x, strict=False)]
        net = float(net_inputs(weights[None], x[None])[0, 0])
        total, answer = f"z = {_number(net)}", "ŷ = +1" if net >= 0 else "ŷ = −1"
    count = len(inputs)
    heights, left = (np.arange(count) + 0.5) / count, np.zeros(count)
    sizes = np.abs(weights[:count])
    widths = 1.0 + 2.5 * sizes / max(float(sizes.max()), 1.0)
    written = [f"w{str(j).translate(_LOWERED)} = {_number(weights[j])}" for j in range(count)]
    middle = np.full(2, 0.5)
    cut = Text("The first {shown} of {count} inputs.", shown=count - 1, count=len(names))
    return Chart(
        title,
        Axis(limits=(-0.35, 2.05), hidden=True),
        Axis(limits=(0.0, 1.0), reverse=True, hidden=True),
        (
            Arrows(left, heights, left + 0.92, 0.5 + 0.08 * (heights - 0.5), 0, widths),
            Arrows(np.array([1.15]), middle[:1], np.array([1.62]), middle[:1]),
            Labels(left, heights, inputs, boxed=True),
            Labels(np.array([1.15, 1.82]), middle, [total, answer], boxed=True),
            Labels(left + 0.48, heights + 0.48 * (0.5 - heights) - 0.045, written),
        ),
        cut if count <= len(names) else None,
    )


def _number(value: float) -> str:
    return format_number(value).replace("-", "−")
