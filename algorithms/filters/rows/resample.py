"""Random samples, and classes brought to one size. Rows keep their order and their ids.

A copy of a test row among the training rows would flatter any method, so whatever repeats rows is
done inside each fold, to its training rows alone.
"""

from __future__ import annotations

from typing import Literal

import numpy as np

from algorithms.compute.moments import label_weights
from algorithms.contract.methods import Filter, Objection, Scope
from algorithms.contract.models import Transform
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Ints, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.filters.kept import RowChoice
from algorithms.filters.rows.smote import smote
from algorithms.pipeline.target import target_as_classes
from algorithms.report.blocks import Report
from algorithms.report.chart import Layer
from algorithms.report.formula import Formula, Fraction

MAX_CELLS = 200_000_000


class Sample(Filter):
    kind = "sample"
    title = N_("Sample rows")
    about = N_("Keeps a random part of the rows, with the classes in the same proportions.")
    source = "Cochran, Sampling Techniques (1977)"
    order = 23

    percent: float = setting(50.0, N_("Per cent of the rows"), gt=0.0, le=100.0)
    rows: int | None = setting(
        None, N_("Number of rows"), help=N_("If given, it is used instead."), ge=1, le=10**9
    )
    stratify: bool = setting(True, N_("Keep the classes' proportions"))
    replace: bool = setting(
        False,
        N_("Draw with replacement"),
        help=N_("A row may then come twice, so only training rows are sampled."),
        advanced=True,
    )
    training_only: bool = setting(False, N_("Training rows only"), advanced=True)
    seed: int = seed_setting()

    def scope(self) -> Scope:
        return "sampling" if self.replace or self.training_only else "rows"

    def fit(self, table: Table) -> Steps[Transform]:
        wanted = self.rows or max(int(table.rows * self.percent / 100 + 0.5), 1)
        wanted = wanted if self.replace and table.rows else min(wanted, table.rows)
        _check_size(wanted, table)
        stratified = self.stratify and table.classes is not None
        groups = _by_class(table) if stratified else [np.arange(table.rows)]
        # Whole shares first; the rows left over go to the largest remainders.
        counts, remainders = np.divmod([len(g) * wanted for g in groups], max(table.rows, 1))
        counts[np.argsort(-remainders, kind="stable")[: wanted - counts.sum()]] += 1
        random, drawn = np.random.default_rng(self.seed), []
        for group, count in zip(groups, counts, strict=True):
            drawn.append(random.choice(group, count, replace=self.replace))
            yield Step()
        if stratified:
            sentence = Text("This draws {count:row|rows} at random, class by class.", count=wanted)
        else:
            sentence = Text("This draws {count:row|rows} at random.", count=wanted)
        choice = RowChoice.of(table, np.sort(np.concatenate(drawn)), sentence)
        return (yield from choice.shown(table))

    def caption(self) -> Text:
        if self.rows:
            return Text("Sample {count:row|rows}", count=self.rows)
        return Text("Sample {percent}% of the rows", percent=self.percent)


class Balance(Filter):
    kind = "balance"
    title = N_("Balance classes")
    about = N_("Makes every class count equally in training. Test rows keep their true shares.")
    source = "He and Garcia, Learning from imbalanced data (2009)"
    order = 24

    method: Literal["oversample", "undersample", "weights", "smote"] = setting(
        "oversample",
        N_("Balance by"),
        choices={
            "oversample": N_("Repeating rows of small classes"),
            "undersample": N_("Dropping rows of large classes"),
            "weights": N_("Weighting rows"),
            "smote": N_("Making up rows between neighbours (SMOTE)"),
        },
    )
    neighbors: int = setting(5, N_("Neighbours for SMOTE"), advanced=True, ge=1, le=100)
    seed: int = seed_setting()

    def scope(self) -> Scope:
        return "sampling"

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        totals = label_weights(table.y, table.weights)
        present = int(np.count_nonzero(totals))
        if not present:
            sentence = Text("No row has a class, so there is nothing to balance.")
            choice = RowChoice.of(table, np.arange(table.rows), sentence)
        elif self.method == "weights":
            each = float(totals.sum()) / present
            factors = np.append(each / np.where(totals > 0, totals, each), 1.0)
            sentence = Text("Rows are weighted so that every class weighs {each}.", each=each)
            weights = table.weights * factors[table.y.codes]
            choice = Reweighted.of(table, np.arange(table.rows), sentence, weights=weights)
        else:
            choice = yield from self._resampled(table)
            if self.method == "smote":
                choice = yield from smote(table, choice.places, self.neighbors, self.seed)
        return (yield from choice.shown(table))

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if table.classes is None:
            reason = Text("Balancing classes needs a nominal target.")
            return (Objection(reason, target_as_classes(table)),)
        return ()

    def _resampled(self, table: Table) -> Steps[RowChoice]:
        unclassed, *groups = _by_class(table)
        groups = [group for group in groups if len(group)]
        size = (min if self.method == "undersample" else max)(map(len, groups))
        _check_size(size * len(groups), table)
        random, drawn = np.random.default_rng(self.seed), [unclassed]
        for group in groups:
            copies, rest = divmod(size, len(group))
            drawn += [np.tile(group, copies), random.choice(group, rest, replace=False)]
            yield Step()
        if self.method == "oversample":
            sentence = Text("Rows are repeated until every class has {count}.", count=size)
        else:
            sentence = Text("Rows are dropped at random until every class has {count}.", count=size)
        return RowChoice.of(table, np.sort(np.concatenate(drawn)), sentence)


class Reweighted(RowChoice):
    kind = "reweighted-rows"

    def working(self, table: Table, name: str) -> tuple[Report, tuple[Layer, ...]]:
        totals = label_weights(table.y, table.weights)
        total, count = float(totals.sum()), int(np.count_nonzero(totals))
        rarest = int(np.where(totals > 0, totals, np.inf).argmin())
        own = float(totals[rarest])
        factor = Text("factor for {label}", label=table.y.labels[rarest])
        share = Fraction(total, (count, " × ", own))
        return (Formula(factor, " = ", share, " = ", total / count / own),), ()


def _by_class(table: Table) -> list[Ints]:
    """The rows without a class, then those of each class."""
    codes = table.y.codes + 1
    sizes = np.bincount(codes, minlength=len(table.y.labels) + 1)
    order = np.argsort(codes.astype(np.min_scalar_type(len(sizes))), kind="stable")
    return np.split(order, np.cumsum(sizes)[:-1])


def _check_size(rows: int, table: Table) -> None:
    if rows > table.rows and rows * (len(table.columns) + 2) > MAX_CELLS:
        raise Problem(
            "This would make {rows} rows, past the limit of {limit} cells. "
            "Take a smaller sample, or balance by weighting rows.",
            rows=rows,
            limit=MAX_CELLS,
        )
