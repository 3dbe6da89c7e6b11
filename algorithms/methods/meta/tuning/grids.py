"""The settings that a search tries: typed, or the usual ones for each method."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, TypeAlias

from algorithms.contract.methods import Learner
from algorithms.core.text import Problem
from algorithms.evaluation.setting_values import numeric_settings, suggested_values

Grid: TypeAlias = Mapping[str, Sequence[Any]]

MOST_CANDIDATES = 500

USUAL: dict[str, Grid] = {
    "c45": {"confidence": (0.05, 0.25, 0.5), "min_leaf": (2, 5, 15)},
    "c50": {"trials": (1, 10), "confidence": (0.1, 0.25), "min_leaf": (2, 10)},
    "id3": {"max_depth": (1, 2, 3, 5, None)},
    "cart": {"min_leaf": (1, 5, 20), "max_depth": (3, 6, None)},
    "chaid": {"max_depth": (2, 3, 5), "alpha_split": (0.01, 0.05)},
    "rep-tree": {"min_leaf": (2, 5, 15), "folds": (3, 5)},
    "m5p": {"min_split": (4, 20, 60), "smooth": (True, False)},
    "random-forest": {"drawn": (None, 2, 8, 24), "min_leaf": (1, 5)},
    "gradient-boosting": {"leaves": (4, 16, 48), "column_share": (0.25, 0.5, 1.0)},
    "one-r": {"min_bucket": (3, 6, 12, 24, 48)},
    "ripper": {"min_positive": (2.0, 5.0, 15.0), "folds": (3, 5)},
    "part": {"confidence": (0.05, 0.25), "min_leaf": (2, 5, 15)},
    "knn": {"k": (1, 3, 5, 9, 15, 25, 45)},
    "multinomial-bayes": {"smoothing": (0.01, 0.1, 0.3, 1.0, 3.0)},
    "logistic": {"ridge": (0.001, 0.1, 1.0, 10.0, 100.0, 1000.0)},
    "linear-regression": {"ridge": (0.0, 0.1, 1.0, 10.0, 100.0, 1000.0)},
    "svm": {"kernel": ("linear", "rbf"), "c": (0.1, 1.0, 10.0, 100.0)},
    "neural-net": {"hidden": ("4", "12", "32"), "rate": (0.03, 0.1, 0.3)},
}

_ENTRY = re.compile(r"([\w.-]+)\s*[=:]\s*(.*?)[\s;,]*(?=[\w.-]+\s*[=:]|$)", re.S)


def parsed(text: str) -> Grid:
    """`k=1,3,5; weighting=equal,inverse`, or the same as a JSON object of lists."""
    with suppress(ValueError):
        given = json.loads(text)
        if isinstance(given, dict) and all(isinstance(v, list) and v for v in given.values()):
            return given
    entries = {
        name.replace("-", "_"): re.findall(r"[^\s,;|\[\]()]+", values)
        for name, values in _ENTRY.findall(text)
    }
    if not entries or not all(entries.values()) or not _ENTRY.match(text.strip()):
        raise Problem("Write each setting with its values, such as k=1,3,5. Part several with ;")
    return entries


def usual(learner: Learner) -> Grid:
    """Those listed for it or for the methods inside it; else its first number, over a range."""
    for prefix, method in learner.walk():
        if method.kind in USUAL:
            return {prefix + name: values for name, values in USUAL[method.kind].items()}
    return {name: suggested_values(learner, name) for name in numeric_settings(learner)[:1]}


def candidates(learner: Learner, grid: Grid) -> list[Learner]:
    """Every combination. A bad name or value raises a `Problem` that names it."""
    if (count := math.prod(map(len, grid.values()))) > MOST_CANDIDATES:
        raise Problem(
            "The grid has {count} combinations, past the limit of {limit}.",
            count=count,
            limit=MOST_CANDIDATES,
        )
    combinations = (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
    return [learner.changed(**settings) for settings in combinations]
