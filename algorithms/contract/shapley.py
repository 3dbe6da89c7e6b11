"""How a model offers exact Shapley values: each column's part in a row's prediction."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from algorithms.contract.steps import WHOLE, Steps
from algorithms.core.record import Floats
from algorithms.core.table import Table

Scale: TypeAlias = Literal["answer", "log-odds", "score"]
"""What the parts add up to: the prediction or the probability itself, the log-odds of one of two
classes, or a score that rises with the class's probability."""

Places: TypeAlias = Mapping[str, int]
"""For each input, the column of the result that takes its part. Column 0 is the base, and inputs
that share a column count as one."""


@dataclass(frozen=True)
class Shapley:
    """`parts(rows, code, places)` gives rows × (the base, then the parts) for the class with that
    code, which is 0 for a numeric target."""

    scale: Scale
    parts: Callable[[Table, int, Places], Steps[Floats]]


def no_parts(rows: Table, places: Places) -> Floats:
    """Zeros in the shape of a result."""
    return np.zeros((rows.rows, 1 + max(places.values(), default=0)))


def blended(members: Sequence[Shapley | None], weights: Sequence[float] = ()) -> Shapley | None:
    """Of a weighted mean of models' answers, if each has exact parts of its answer."""
    exact = [member for member in members if member is not None and member.scale == "answer"]
    if len(exact) < len(members):
        return None
    shares = np.asarray(weights if len(weights) else np.ones(len(exact)), np.float64)

    def parts(rows: Table, code: int, places: Places) -> Steps[Floats]:
        total: Any = 0.0
        for member, share, turn in zip(exact, shares, WHOLE.split(len(exact)), strict=True):
            total = total + share * (yield from turn.quietly(member.parts(rows, code, places)))
        return np.asarray(total / shares.sum())

    return Shapley("answer", parts)
