"""Which settings of a method can be varied, and over what values."""

from __future__ import annotations

from typing import get_args

import numpy as np

from algorithms.contract.methods import Algorithm
from algorithms.core.record import Floats
from algorithms.core.text import Problem


def numeric_settings(algorithm: Algorithm) -> list[str]:
    """Their paths, those of inner methods included."""
    return [
        prefix + name
        for prefix, method in algorithm.walk()
        for name, field in type(method).model_fields.items()
        if not name.endswith("seed") and field.annotation in (int, float, int | None, float | None)
    ]


def suggested_values(algorithm: Algorithm, name: str) -> list[float]:
    """About nine allowed values, spread by ratio around the present one."""
    present = algorithm.at(name)
    candidates: Floats
    if is_whole(algorithm, name):
        candidates = np.geomspace(1, max(2 * (present or 0), 32), 10).round()
    elif present and present > 1e-6:
        candidates = present * np.array([0.004, 0.01, 0.04, 0.1, 0.2, 0.4, 1, 1.5, 2, 4, 10, 100])
    else:
        candidates = np.geomspace(1e-4, 1e2, 13) if present else np.geomspace(1e-4, 1, 9)
    allowed = []
    for value in sorted({float(f"{value:.2g}") for value in candidates} | {present or 1.0}):
        try:
            algorithm.changed(**{name: value})
        except Problem:
            continue
        allowed.append(value)
    return allowed or [present]


def is_whole(algorithm: Algorithm, name: str) -> bool:
    above, _, name = name.rpartition(".")
    annotation = type(algorithm.at(above) if above else algorithm).model_fields[name].annotation
    return int in (annotation, *get_args(annotation))
