"""CART's nested trees with their errors: the curve on which a size is chosen."""

from __future__ import annotations

from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from algorithms.core.record import Floats, Record
from algorithms.core.text import Text
from algorithms.report.blocks import Grid, Reply, Report
from algorithms.report.chart import Axis, Chart, Guide, Line
from algorithms.report.formula import Formula

_MARKED_AT_MOST = 60


class Curve(Record):
    """An entry for each tree, from the root alone. Errors are shares of the root's, and `spread`
    is the standard error of `validation`. One fold means a held-out part."""

    kind: ClassVar[str] = "complexity-curve"
    prices: Floats
    leaves: Floats
    training: Floats
    validation: Floats
    spread: Floats
    folds: int

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        arrays = (self.prices, self.leaves, self.training, self.validation, self.spread)
        if not self.prices.size or any(array.shape != (self.prices.size,) for array in arrays):
            raise ValueError("shapes")
        return self

    def choice(self, one_se: bool) -> int:
        best = int(self.validation.argmin())
        limit = self.validation[best] + (self.spread[best] if one_se else 0.0)
        return int(np.argmax(self.validation <= limit + 1e-12))

    def price(self, entry: int) -> float:
        """A complexity well inside the range that gives this tree, in as few digits as serve."""
        if entry == 0:
            return 1.0
        low, high = float(self.prices[entry]), float(self.prices[entry - 1])
        middle = float(np.sqrt(low * high)) or high / 2
        rounded = (float(f"{middle:.{digits}g}") for digits in range(2, 18))
        return next((price for price in rounded if low < price < high), low)

    def report(self, current: int) -> Report:
        numbers = [self.leaves, self.prices, self.training, self.validation, self.spread]
        heads = [
            Text("Leaves"),
            Text("Complexity"),
            Text("Training error"),
            Text("Validation error"),
            Text("Standard error"),
        ]
        grid = Grid(
            Text("The sequence of trees"),
            heads,
            np.column_stack(numbers),
            digits=4,
            strong=np.outer(np.arange(len(self.prices)) == current, np.ones(len(heads), np.bool_)),
            on_cell=lambda row, _: Reply(settings={"complexity": self.price(row)}),
        )
        return self._chart(current), grid

    def explain(self, one_se: bool) -> Report:
        best, chosen = self.choice(False), self.choice(one_se)
        named = {"count": len(self.prices), "leaves": int(self.leaves[chosen])}
        if one_se:
            sentence = Text(
                "Of the {count} nested trees, the smallest within one standard error of the best "
                "has {leaves:leaf|leaves}.",
                **named,
            )
            bound = (" ≤ ", self.validation[best], " + ", self.spread[best])
        else:
            sentence = Text(
                "Of the {count} nested trees, the one with {leaves:leaf|leaves} does best on rows "
                "that were held out.",
                **named,
            )
            bound = (" ± ", self.spread[best], "", "")
        formula = Formula(Text("validation error"), " = ", self.validation[chosen], *bound)
        return sentence, formula, self._chart(chosen)

    def _chart(self, current: int) -> Chart:
        leaves, markers = self.leaves, len(self.leaves) <= _MARKED_AT_MOST
        gaps = np.full(len(leaves), np.nan)
        ends = np.column_stack([self.validation - self.spread, self.validation + self.spread, gaps])
        tested = Text("Cross-validation") if self.folds > 1 else Text("Held-out rows")
        layers = [
            Line(leaves, self.training, 0, Text("Training rows"), markers=markers),
            Line(leaves, self.validation, 1, tested, markers=markers),
            *([Line(np.repeat(leaves, 3), ends.ravel(), 1, thin=True)] if markers else []),
        ]
        logarithmic = bool(leaves[-1] > 40)

        def pick(x: float, _: float) -> Reply:
            distance = np.log(leaves / max(x, 1.0)) if logarithmic else leaves - x
            return Reply(settings={"complexity": self.price(int(np.abs(distance).argmin()))})

        return Chart(
            Text("Error against the size of the tree"),
            Axis(Text("Leaves"), log=logarithmic, whole=not logarithmic),
            Axis(Text("Error relative to the root")),
            [*layers, Guide("x", float(leaves[current]), Text("this tree"))],
            caption=Text("Click the curve to take the tree of that size."),
            on_click=pick,
            height=1.6,
        )
