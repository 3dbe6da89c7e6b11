"""The arithmetic of one test at one node, laid out so that a student can redo it by hand."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from algorithms.core.record import Floats
from algorithms.core.table import Column
from algorithms.core.text import Label, Text, without_residue
from algorithms.methods.trees.engine.policy import ENTROPY, Policy
from algorithms.methods.trees.engine.splits import SPREAD, Split, route
from algorithms.methods.trees.engine.training import Places, Training
from algorithms.methods.trees.engine.tree import sums_at
from algorithms.methods.trees.explain.conditions import Condition
from algorithms.methods.trees.explain.wording import amount, branch_label
from algorithms.report.blocks import Cell, Grid, Report
from algorithms.report.chart import Axis, Bars, Chart
from algorithms.report.formula import Formula, Fraction, Part, Rounded, Sub, Sup, joined

LOG2 = Sub("log", "2")
_CLASS_COLUMNS = 3
_BARS_AT_MOST = 30


@dataclass(frozen=True, eq=False)
class Division:
    """A node's rows as a test divides them. `sums` has a row for each branch: its class weights,
    or its weight, mean and variance. `whole` is that row for all the rows with an answer."""

    column: Column
    target: Column
    names: list[Label]
    sums: Floats
    whole: Floats
    weight: float

    @staticmethod
    def of(
        training: Training,
        test: Floats,
        rows: Places,
        weights: Floats,
        names_missing: bool = False,
        strict: bool = False,
    ) -> Division:
        split = Split.of(test)
        column = training.columns[split.column]
        branches = route(test, training.data.addresses, rows)
        known = branches != SPREAD
        parts = (training, rows[known], weights[known])
        conditions = [
            Condition.of(split, b, column, names_missing, strict) for b in range(split.branches)
        ]
        return Division(
            column,
            training.table.y,
            [branch_label(column, condition) for condition in conditions],
            sums_by(*parts, branches[known], split.branches),
            sums_by(*parts)[0],
            float(weights.sum()),
        )

    @cached_property
    def sizes(self) -> Floats:
        return self.sums.sum(axis=1) if self.target.labelled else self.sums[:, 0]

    def gain(self, measure: Measure) -> float:
        """The plain fall in impurity, before any charge."""
        before = measure.values(self.whole[np.newaxis])[0]
        fall = before * self.sizes.sum() - measure.values(self.sums) @ self.sizes
        return max(without_residue(float(fall) / self.weight, float(before)), 0.0)

    def grid(
        self, title: Label, measure: Label | None = None, values: Floats | None = None
    ) -> Grid:
        """The counts in each branch, in few enough columns for the Explain pane."""
        heads: list[Label] = [Text("Rows"), Text("Mean")]
        cells: list[list[Cell]] = self.sums[:, :2].tolist()
        if self.target.labelled:
            present = np.flatnonzero(self.whole)
            if len(present) > _CLASS_COLUMNS:
                largest = np.argsort(-self.whole, kind="stable")[: _CLASS_COLUMNS - 1]
                present = np.sort(largest)
            heads = [self.target.labels[code] for code in present]
            counts = self.sums[:, present]
            if len(present) < np.count_nonzero(self.whole):
                heads.append(Text("others"))
                counts = np.column_stack([counts, self.sizes - counts.sum(axis=1)])
            cells = counts.round(3).tolist()
        if measure is not None and values is not None:
            heads.append(measure)
            cells = [[*row, value] for row, value in zip(cells, values.tolist(), strict=True)]
        return Grid(title, heads, cells, self.names)

    def bars(self) -> Chart:
        shown = slice(0, _BARS_AT_MOST)
        places = np.arange(len(self.sums[shown]), dtype=np.float64)
        lying = len(places) > 4  # their names would not fit side by side
        if self.target.labelled:
            title, heights = Text("Classes in each branch"), Axis(Text("Rows"))
            bars = Bars(places, self.sums[shown].T, names=self.target.labels, horizontal=lying)
        else:
            title, heights = Text("Mean in each branch"), Axis(self.target.name)
            bars = Bars(places, self.sums[shown, 1], horizontal=lying)
        branches = Axis(self.column.name, self.names[shown], reverse=lying)
        return Chart(title, *((heights, branches) if lying else (branches, heights)), [bars])


@dataclass(frozen=True)
class Measure:
    """Entropy, Gini impurity or variance."""

    entropy: bool
    numeric: bool

    @staticmethod
    def of(policy: Policy, training: Training) -> Measure:
        return Measure(policy.impurity == ENTROPY, not training.data.classes)

    @property
    def name(self) -> Text:
        if self.numeric:
            return Text("variance")
        return Text("entropy") if self.entropy else Text("Gini")

    def values(self, sums: Floats) -> Floats:
        if self.numeric:
            return sums[:, 2]
        shares = sums / np.maximum(sums.sum(axis=1, keepdims=True), 1e-300)
        terms = -np.log2(np.where(shares > 0, shares, 1.0)) if self.entropy else 1 - shares
        result: Floats = (shares * terms).sum(axis=1) + 0.0
        return result

    def formula(self, whole: Floats) -> Formula:
        value = fixed(float(self.values(whole[np.newaxis])[0]))
        if self.numeric:
            squares = ("Σ", Sup(("(y − ", whole[1], ")"), "2"))
            return Formula(self.name, " = ", Fraction(squares, whole[0]), " = ", value)
        shares = [Fraction(count, whole.sum()) for count in whole[whole > 0]]
        if self.entropy:
            terms = joined(" − ", [(share, " ", LOG2, " ", share) for share in shares], 5)
            return Formula(self.name, " = −", *terms, " = ", value)
        terms = joined(" − ", [Sup(("(", share, ")"), "2") for share in shares], 5)
        return Formula(self.name, " = 1 − ", *terms, " = ", value)


def worked(
    division: Division, measure: Measure, by_ratio: bool, charge: float, cuts: int, cost: float
) -> Report:
    """From the impurity of the node to the score that the method ranks by."""
    known, weight = float(division.sizes.sum()), division.weight
    if known <= 0:
        return ()
    inside = measure.values(division.sums)
    before = float(measure.values(division.whole[np.newaxis])[0])
    after = float(inside @ (division.sizes / known))
    gain = division.gain(measure)
    terms: list[Part] = [
        (fixed(value), " × ", Fraction(size, known))
        for value, size in zip(inside.tolist(), division.sizes.tolist(), strict=True)
        if size > 0
    ]
    notes: list[Text] = []
    fall: tuple[Part, ...] = (fixed(before), " − ", fixed(after))
    if weight - known > 1e-6:
        fall = (Fraction(known, weight), " × (", *fall, ")")
        notes.append(
            Text(
                "{name} is known for {known} of the {rows} rows here. Only those are counted, "
                "and the gain is scaled down by their share.",
                name=division.column.name,
                known=amount(known),
                rows=amount(weight),
            )
        )
    formulas = [
        measure.formula(division.whole),
        Formula(Text("after the split"), " = ", *joined(" + ", terms, 6), " = ", fixed(after)),
        Formula(Text("gain"), " = ", *fall, " = ", fixed(gain)),
    ]
    if charge:
        bits, price = (LOG2, " ", cuts) if cuts else charge, charge / weight
        net = (fixed(gain), " − ", fixed(price), " = ", fixed(gain - price))
        formulas += [
            Formula(Text("charge"), " = ", Fraction(bits, weight), " = ", fixed(price)),
            Formula(Text("net gain"), " = ", *net),
        ]
        notes.append(
            Text("Choosing among {count} possible thresholds is charged to the gain.", count=cuts)
            if cuts
            else Text(
                "It takes {bits:.2f} bits to state this split, charged to the gain.", bits=charge
            )
        )
        gain -= price
    score = gain
    if by_ratio:
        sizes = np.append(division.sizes, weight - known if weight - known > 1e-6 else 0.0)
        spread = float(Measure(True, False).values(sizes[np.newaxis])[0])
        score = gain / spread if spread > 0 else 0.0
        parts = joined(", ", sizes[sizes > 0].tolist())
        ratio = Fraction(fixed(gain), fixed(spread))
        formulas += [
            Formula(Text("split information"), " = ", "H(", *parts, ")", " = ", fixed(spread)),
            Formula(Text("gain ratio"), " = ", ratio, " = ", fixed(score)),
        ]
    if cost != 1:
        per_cost = Fraction(fixed(score), cost)
        formulas.append(
            Formula(Text("score per cost"), " = ", per_cost, " = ", fixed(score / cost))
        )
    return (*formulas, *notes)


def sums_by(
    training: Training, rows: Places, weights: Floats, groups: Places | None = None, count: int = 1
) -> Floats:
    """For each group of rows, its class weights, or its weight, mean and variance."""
    places = np.zeros(len(rows), np.int64) if groups is None else groups.astype(np.int64)
    target, classes = training.data.target[rows], training.data.classes
    if classes:
        cells = places * classes + target.astype(np.int64)
        return sums_at(cells, weights, count * classes).reshape(count, classes)
    sizes = np.bincount(places, weights, count)
    means = np.bincount(places, weights * target, count) / np.maximum(sizes, 1e-300)
    squares = np.bincount(places, weights * (target - means[places]) ** 2, count)
    return np.column_stack([sizes, means, squares / np.maximum(sizes, 1e-300)])


def fixed(value: float) -> Rounded:
    """Three decimals kept, so that 0.940 reads as it does in a textbook."""
    return Rounded(without_residue(value, 1.0), 3, "fixed" if abs(value) < 1000 else "decimals")
