"""A model tree's steps: its growth, its pruning, and the smoothing of each leaf's equation."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from algorithms.contract.steps import Step
from algorithms.core.text import Label, Text
from algorithms.methods.trees.explain.growth import Growth
from algorithms.methods.trees.explain.replay import growing, pruning
from algorithms.methods.trees.m5.kernels import evaluate
from algorithms.methods.trees.m5.model import SMOOTHING_ROWS, ModelTree
from algorithms.plots.batches import gathered
from algorithms.report.blocks import Beside, Grid, Report
from algorithms.report.formula import Formula, Fraction, Root


def replay(model: ModelTree, growth: Growth, smooth: bool) -> Iterator[Step]:
    yield from growing(growth)
    yield from pruning(growth)
    if smooth and growth.final.size > 1:
        leaves = list(model.words().numbers)

        def one(place: int) -> Iterator[Step]:
            yield Step(None, partial(_explain_smoothing, model, growth, leaves[place]))

        yield from gathered(range(len(leaves)), one, partial(_explain_more, growth))
    yield Step(None, partial(_explain_end, model, growth))


def _explain_smoothing(model: ModelTree, growth: Growth, leaf: int) -> Report:
    words, line = model.words(), growth.final.line(leaf)[::-1]
    blend, formulas = float(model.fitted[leaf, 0]), []
    for below, above in pairwise(line):
        rows, parent = int(model.sizes[below]), float(model.fitted[above, 0])
        top = (rows, " × ", _signed(blend), " + ", SMOOTHING_ROWS, " × ", _signed(parent))
        blend = (rows * blend + SMOOTHING_ROWS * parent) / (rows + SMOOTHING_ROWS)
        share = Fraction(top, (rows, " + ", SMOOTHING_ROWS))
        formulas.append(Formula(Text("intercept"), " = ", share, " = ", blend))
    pair = np.column_stack([model.fitted[leaf], model.equations[leaf]])
    used = [0, *(1 + np.flatnonzero(pair[1:].any(axis=1))).tolist()]
    names: list[Label] = [Text("intercept"), *model.names]
    grid = Grid(
        words.answer(leaf),
        [Text("As fitted"), Text("Smoothed")],
        pair[used],
        [names[term] for term in used],
        4,
        formats={0: "mixed", 1: "mixed"},
    )
    sentence = Text(
        "{name} is blended with the equation of each node above it, which counts as {rows} rows. "
        "Every coefficient is treated as the intercept is here.",
        name=words.answer(leaf),
        rows=SMOOTHING_ROWS,
    )
    return sentence, *formulas, Beside([replace(growth.picture(), focus=leaf), grid])


def _explain_more(growth: Growth, places: range) -> Report:
    return (
        Text(
            "{count} more leaves are smoothed in the same way. Open this step to see each.",
            count=len(places),
        ),
        Formula(
            Text("leaves smoothed"), " = ", places.start, " + ", len(places), " = ", places.stop
        ),
        growth.picture(),
    )


def _explain_end(model: ModelTree, growth: Growth) -> Report:
    training, tree = growth.training, growth.final
    answers = evaluate(tree.shape, model.equations, training.data.addresses, training.table.rows)
    squares = float(training.weights @ (answers - training.table.y.values) ** 2)
    rows = float(training.weights.sum())
    return (
        Text(
            "The tree is finished, with {leaves:leaf|leaves} and {size:node|nodes} in all.",
            leaves=tree.leaves,
            size=tree.size,
        ),
        Formula(Text("RMSE"), " = ", Root(Fraction(squares, rows)), " = ", np.sqrt(squares / rows)),
        growth.picture(),
    )


def _signed(value: float) -> tuple[str | float, ...]:
    return ("(", value, ")") if value < 0 else (value,)
