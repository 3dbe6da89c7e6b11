"""The families of methods that `best-model` tries, and how far each effort goes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from algorithms import catalog
from algorithms.contract.methods import Learner
from algorithms.core.table import Table
from algorithms.methods.meta.tuning import grids

Effort: TypeAlias = Literal["quick", "normal", "thorough"]
Settings: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True)
class Budget:
    """Work is counted in fits, never in seconds, so that a seed always gives one result.

    The rows are dealt into `folds`, of which enough are used to test `tested` rows. The `tuned`
    best families then get `variants` further settings each.
    """

    folds: int
    tested: int
    tuned: int
    variants: int


BUDGETS: Mapping[Effort, Budget] = {
    "quick": Budget(folds=3, tested=300, tuned=0, variants=0),
    "normal": Budget(folds=4, tested=900, tuned=2, variants=1),
    "thorough": Budget(folds=5, tested=20_000, tuned=4, variants=10),
}


@dataclass(frozen=True)
class Family:
    """`complexity` ranks how hard its models are to read. `also` holds settings so unlike its
    `start` that they are tried from the first. `variants` come in order of promise, and its usual
    grid after them. It sits out a table of more `rows`, or of a greater `width` in numbers and
    labels, on which it would take most of the time. `quick` holds its settings for that effort, or
    is None if it is left out."""

    kind: str
    complexity: int
    start: Settings = field(default_factory=dict)
    variants: Sequence[Settings] = ()
    quick: Settings | None = None
    rows: int = 10**9
    width: int = 10**9
    counts_words: bool = False
    also: Sequence[Settings] = ()

    def first(self, effort: Effort, seed: int) -> Learner:
        settings = {**self.start, **((self.quick or {}) if effort == "quick" else {})}
        learner = catalog.records()[self.kind].checked(settings)
        assert isinstance(learner, Learner)
        return learner.seeded(seed)

    def opening(self, first: Learner, effort: Effort) -> list[Learner]:
        return [first, *(first.changed(**settings) for settings in self.also if effort != "quick")]

    def further(self, first: Learner, count: int) -> list[Learner]:
        listed = [first.changed(**settings) for settings in self.variants]
        listed += grids.candidates(first, grids.USUAL.get(self.kind, {}))
        return [learner for learner in dict.fromkeys(listed) if learner != first][:count]


FAMILIES = (
    Family("zero-r", 0, quick={}),
    Family("logistic", 2, {"ridge": 1.0}, [{"ridge": 30.0}, {"ridge": 0.01}], quick={}),
    Family("linear-regression", 2, {"ridge": 1.0}, [{"ridge": 100.0}], quick={}),
    Family("rep-tree", 1, {"max_depth": 4, "min_leaf": 5}, [{"max_depth": 8}], quick={}),
    Family("naive-bayes", 3, quick={}),
    Family("multinomial-bayes", 3, quick={}, counts_words=True),
    Family(
        "gradient-boosting",
        8,
        variants=[{"leaves": 48, "column_share": 0.25, "rate": 0.08}, {"leaves": 4, "rate": 0.12}],
        quick={"rounds": 40},
        also=[{"leaves": 2, "column_share": 1.0, "rate": 0.5}],  # a sum of curves, one per column
    ),
    Family("m5p", 4, {"min_split": 20}, rows=200_000, width=100),
    Family(
        "knn",
        5,
        {"k": 9, "weighting": "distance", "scale": "standard"},
        [{"k": 3}, {"k": 25}],
        rows=50_000,
        width=2000,
    ),
    Family(
        "svm",
        6,
        {"kernel": "rbf", "c": 3.0, "epsilon": 0.02, "max_rows": 6000},
        [{"c": 20.0}, {"c": 0.5}],
        rows=50_000,
        width=500,
    ),
    Family(
        "neural-net",
        7,
        {"hidden": "16", "rate": 0.05, "epochs": 80},
        [{"hidden": "32", "epochs": 300}],
        rows=200_000,
        width=300,
    ),
    Family(
        "random-forest",
        8,
        {"trees": 20, "min_leaf": 3},
        [{"trees": 80, "min_leaf": 1}, {"trees": 80, "min_leaf": 5}, {"trees": 80, "drawn": 12}],
        rows=200_000,
    ),
)


def suited(table: Table, effort: Effort, seed: int) -> list[tuple[Family, Learner]]:
    """The families that take this table, each with its first candidate."""
    width = sum(len(column.labels) or 1 for column in table.inputs)
    words = any(column.block is not None for column in table.inputs)
    found = [
        (family, family.first(effort, seed))
        for family in FAMILIES
        if table.rows <= family.rows
        and width <= family.width
        and (words or not family.counts_words)
        and (effort != "quick" or family.quick is not None)
    ]
    return [(family, learner) for family, learner in found if not learner.objections(table)]


def complexity(learner: Learner) -> int:
    return next(family.complexity for family in FAMILIES if family.kind == learner.kind)
