"""M5's model tree (Quinlan, *Learning with continuous classes*, 1992), as WEKA's M5P.

Departures: row weights count in the splits too, and a column of more than 32 labels becomes one
number, where M5P makes an indicator for each label.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from algorithms.compute import pool
from algorithms.compute.pacing import detached
from algorithms.compute.random_numbers import Shuffler
from algorithms.contract import weka
from algorithms.contract.methods import Objection
from algorithms.contract.steps import Step, Steps, aside, stages
from algorithms.core.record import Floats, Ints, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Remark, Text
from algorithms.evaluation.baseline import learnable_rows
from algorithms.methods.trees.engine.policy import SQUARES, Policy
from algorithms.methods.trees.engine.pruning import MODELLED, PruningLog
from algorithms.methods.trees.engine.shape import Shape, level_shape
from algorithms.methods.trees.engine.splits import cut_test
from algorithms.methods.trees.engine.tables import Tabled
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.engine.tree import Tree, counted
from algorithms.methods.trees.m5 import kernels
from algorithms.methods.trees.m5.inputs import RANKED_AT_MOST, NumericInputs
from algorithms.methods.trees.m5.kernels import CUT, SCORE, TESTED, Equations, Rows
from algorithms.methods.trees.m5.model import ModelTree, smoothed
from algorithms.methods.trees.m5.replay import replay
from algorithms.methods.trees.m5.rows import rows_of
from algorithms.methods.trees.m5.views import LEAST_DEVIATION, M5Contest, M5Reasons
from algorithms.methods.trees.method import Member, TreeMethod, at_end, column_notices, weka_count

MAX_COLUMNS = 500
MAX_CELLS = 50_000_000
_CELLS_A_CALL = 300_000
_PRODUCTS_A_CALL = 30_000_000

GROWING, FITTING = stages({N_("Growing the tree"): 3, N_("Fitting the equations"): 1})


class M5P(TreeMethod):
    kind = "m5p"
    title = N_("Model tree (M5P)")
    about = N_(
        "Grows a tree whose leaves hold linear equations. It prunes a split wherever one equation "
        "does as well, then blends each leaf's equation with those above it."
    )
    suits = N_("A number that follows different straight lines in different parts of the data.")
    source = "Quinlan, Learning with continuous classes (1992); Wang and Witten (1997)"
    order = 17
    classifies = False
    regresses = True
    schemes = (
        weka.Scheme(
            "weka.classifiers.trees.M5P",
            weka.Flag("N", prune=False),
            weka.Flag("U", smooth=False),
            weka.Value("M", "min_split", read=weka_count),
            weka.Flag("L"),
            seed=1,
        ),
    )

    prune: bool = setting(True, N_("Prune"))
    smooth: bool = setting(
        True,
        N_("Smooth"),
        help=N_("Blend each leaf's equation with those of the nodes above it."),
    )
    min_split: int = setting(4, N_("Least rows to split"), ge=4, le=10**9)
    seed: int = seed_setting()

    def fit(self, table: Table) -> Steps[ModelTree]:
        table = learnable_rows(table)
        inputs = yield from detached(partial(_inputs, table))
        numbers = yield from detached(partial(inputs.apply, table))
        if not (columns := [c for c in numbers.inputs if c.varies] or numbers.inputs[:1]):
            raise Problem("No column can serve as an input.")
        training = Training.of(numbers, [column.name for column in columns])
        tabled = Tabled.of(training)
        rows = rows_of(tabled, Shuffler(self.seed).shuffled(np.arange(table.rows)))
        deviation = float(kernels.deviations(rows, np.array([[0, table.rows]]))[0])
        shape, spans = yield from GROWING.quietly(self._grown(rows, deviation))
        grown = yield from aside(counted(shape, training))
        fitted = yield from FITTING.quietly(_equations(rows, shape, spans, deviation))

        unit, sizes, figures = tabled.unit * training.scale, np.diff(spans)[:, 0], fitted.figures
        equations = fitted.coefficients * unit
        equations[:, 0] += tabled.origin * training.scale
        if not np.isfinite(equations).all():
            raise Problem("The columns hold values too large to compute with.")
        own, below = (
            np.sqrt(figures[:, field] / figures[:, kernels.WEIGHT])
            for field in (kernels.SQUARES, kernels.SQUARES_BELOW)
        )
        judged = grown.inner[::-1] if self.prune else grown.inner[:0]
        parameters = figures[:, kernels.PARAMETERS], figures[:, kernels.PARAMETERS_BELOW]
        logged = (values[judged] for values in (own * unit, below * unit, *parameters, sizes))
        log = PruningLog.of_verdicts(judged, fitted.cut[judged], MODELLED, *logged)
        tree, kept = grown.cut_back(fitted.cut & self.prune)
        model = ModelTree(
            method=self,
            schema_table=training.schema(),
            members=(Member(grown=grown, log=log, pruned=tree),),
            inputs=inputs,
            fitted=equations[kept],
            equations=smoothed(tree, equations[kept], sizes[kept])
            if self.smooth
            else equations[kept],
            sizes=sizes[kept],
            errors=own[kept] / (deviation or 1.0),
            notices=(*column_notices(Training.of(table)), *_notices(table, inputs)),
        )
        yield from at_end(replay(model, model.growth_on(training), self.smooth))
        return model

    def objections(self, table: Table) -> tuple[Objection, ...]:
        labels = [len(column.labels) for column in table.inputs]
        width = sum(count - 1 if 1 < count <= RANKED_AT_MOST else 1 for count in labels)
        if width <= MAX_COLUMNS and width * table.rows <= MAX_CELLS:
            return super().objections(table)
        reason = Text(
            "A model tree takes at most {columns} inputs, counting each indicator, and {cells} "
            "cells. This table has {width} inputs and {rows} rows. Select columns or sample "
            "the rows.",
            columns=MAX_COLUMNS,
            cells=MAX_CELLS,
            width=width,
            rows=table.rows,
        )
        return super().objections(table) or (Objection(reason),)

    def policy(self, training: Training) -> Policy:
        return Policy.plain(training.columns, None)._replace(impurity=SQUARES)

    def reasons(self, training: Training, grown: Tree, seed: int) -> M5Reasons:
        policy = self.policy(training)
        return M5Reasons(training, policy, grown, contests=M5Contest, min_split=self.min_split)

    def _grown(self, rows: Rows, deviation: float) -> Steps[tuple[Shape, Ints]]:
        """Level by level. Also gives each node's span of `rows.order` (nodes × 2)."""
        tests: list[Floats | None] = []
        levels = [np.array([[0, len(rows.order)]])]
        while len(spans := levels[-1]):
            large = np.diff(spans)[:, 0] >= self.min_split
            mixed = kernels.deviations(rows, spans) >= max(LEAST_DEVIATION * deviation, 1e-300)
            splits = np.full((len(spans), kernels.FIELDS), -np.inf)
            splits[large & mixed] = yield from aside(_best_splits(rows, spans[large & mixed]))
            made = splits[:, SCORE] > -np.inf
            tests += [
                cut_test(int(split[TESTED]), split[CUT:].copy()) if is_made else None
                for split, is_made in zip(splits, made, strict=True)
            ]
            levels.append(kernels.halve(rows, spans[made], splits[made]))
            yield Step(min(len(levels) / np.log2(len(rows.order) + 2), 1.0))
        return level_shape(tests), np.concatenate(levels)


def _inputs(table: Table) -> NumericInputs:
    with np.errstate(over="ignore", invalid="ignore"):
        return NumericInputs.fit(table)


def _best_splits(rows: Rows, spans: Ints) -> Steps[Floats]:
    """Nodes are searched side by side, but a node's columns one after another."""
    splits, width = np.full((len(spans), kernels.FIELDS), -np.inf), len(rows.addresses)

    def search(nodes: slice) -> Steps[None]:
        size = int(np.diff(spans[nodes]).sum())
        for some in pool.chunks(width, max(_CELLS_A_CALL // size, 1)):
            kernels.try_columns(rows, some.start, some.stop, spans[nodes], splits[nodes])
            yield Step()

    cells = np.diff(spans)[:, 0] * width
    yield from pool.together([search(nodes) for nodes in _batches(cells, _CELLS_A_CALL)])
    return splits


def _equations(rows: Rows, shape: Shape, spans: Ints, deviation: float) -> Steps[Equations]:
    """Every node's equation, from the leaves up."""
    size, width = len(spans), len(rows.addresses)
    out = Equations(
        np.zeros((size, 1 + width)),
        np.zeros((size, width), np.bool_),
        np.zeros((size, kernels.FIGURES)),
        np.zeros(size, np.bool_),
    )
    nodes, counts = np.arange(size)[::-1].copy(), np.diff(spans)[::-1, 0]
    products = (counts + 50) * (np.minimum(counts, width) + 5) ** 2
    for some in _batches(products, _PRODUCTS_A_CALL):
        fit = partial(kernels.fit_and_judge, rows, shape, spans, nodes[some], 1e-5 * deviation, out)
        if products[some].sum() > 3 * _PRODUCTS_A_CALL:
            yield from detached(fit)
        else:
            fit()
        yield Step(some.stop / size)
    return out


def _batches(costs: Ints, budget: int) -> list[slice]:
    """Runs of items that each cost about the budget, or one item that costs more."""
    starts = np.unique((np.cumsum(costs) - costs) // budget, return_index=True)[1].tolist()
    return list(map(slice, starts, [*starts[1:], len(costs)]))


def _notices(table: Table, inputs: NumericInputs) -> list[Text]:
    notices: list[Text] = []
    if inputs.means:
        notices.append(
            Text(
                "These columns have many labels, so each label stands for its mean target in the "
                "tree and the equations: {names}.",
                names=list(inputs.means),
            )
        )
    if any(column.missing for column in table.inputs):
        notices.append(Remark("A missing value takes its column's mean, or its commonest label."))
    return notices
