"""A small table and settings that suit each method, and ways to compare and exercise results."""

import dataclasses
from functools import cache

import numpy as np

from algorithms import catalog
from algorithms.contract.steps import finish
from algorithms.core.record import Record
from algorithms.core.table import Table
from algorithms.core.text import Problem
from algorithms.evaluation.protocols import Protocol
from algorithms.report.blocks import Grid, Offer, Reply, flattened
from algorithms.report.chart import Chart, Handle
from algorithms.report.hierarchy import Hierarchy
from algorithms.tables.reshape import Operand
from tests.support import column, sample_table
from workbench.render.text import as_text
from workbench.session.dataset import Dataset, preparing
from workbench.session.runs import Request, running

METHODS = [method for method in catalog.methods() if getattr(method, "listed", True)]
MODELLERS = [method for method in METHODS if method.role != "filter"]

_PAINTS = Table.of([column("colour", ["red", "red", "grey"]), column("price", [3, 4, 5])])

# What a method cannot guess, or what keeps its test quick.
SETTINGS = {
    "compute": {"name": "total", "expression": "a + b"},
    "select-rows": {"condition": "a > 0"},
    "recode": {"column": "colour", "old": ("red", "green"), "new": ("warm",)},
    "group": {"by": ("colour",), "summaries": "count(), mean(a), median(b), distinct(c)"},
    "pivot": {"rows": ("colour",), "columns": "y", "summary": "sum(a)"},
    "join": {"operands": (Operand.of("paints", _PAINTS),), "on": ("colour",), "how": "outer"},
    "append": {"operands": (Operand.of("paints", _PAINTS),), "source_column": "from"},
    "convolve": {"column": "a"},
    "random-forest": {"trees": 5},
}
SAMPLES = {
    "grid-to-ratings": "film-ratings",
    "user-cf": "film-ratings",
    "item-cf": "film-ratings",
    "matrix-factorization": "film-ratings",
    "hmm-classifier": "sequences",
}


def ids(method):
    return method.kind


def mixed_table(numeric_target=False):
    """Numbers and labels, with a few missing cells."""
    random = np.random.default_rng(5)
    group = random.integers(0, 3, 60)
    a, b, c, d = (random.normal(group * slope, 1.0).round(2) for slope in (2, -1, 0.5, 1))
    a[[3, 17]] = np.nan
    colour = [["red", "green", "blue"][(g + (random.random() < 0.2)) % 3] for g in group]
    colour[9] = None
    target = (b - c).round(1) + group if numeric_target else [f"class {g}" for g in group]
    cells = {"a": a, "b": b, "c": c, "d": d, "colour": colour, "y": target}
    return Table.of([column(name, list(values)) for name, values in cells.items()], "y")


def algorithm_for(method):
    return method(**SETTINGS.get(method.kind, {}))


def prepared_for(algorithm, table):
    """The table as a dataset, with any mend that the algorithm asks for."""
    dataset = Dataset(
        name="test", source=table.with_target(None), target=table.target, target_chosen=True
    )
    prepared = finish(preparing(dataset))
    for objection in algorithm.objections(prepared.table_for(algorithm))[:1]:
        if objection.mend is not None:
            return finish(preparing(dataset.changed(steps=(objection.mend,)), prepared))
    return prepared


def request_for(method, table=None):
    if table is None and method.kind in SAMPLES:
        table = sample_table(SAMPLES[method.kind])
    elif table is None:
        table = mixed_table(numeric_target=not getattr(method, "classifies", True))
    algorithm = algorithm_for(method)
    return Request(prepared_for(algorithm, table), algorithm, Protocol(folds=3))


@cache
def run_for(method):
    return finish(running(request_for(method)))


def same(a, b):
    """Deep equality, in which NaN equals NaN."""
    if isinstance(a, np.ndarray):
        return a.shape == b.shape and np.array_equal(a, b, equal_nan=True)
    if isinstance(a, Record):
        return type(a) is type(b) and same(a.field_values(), b.field_values())
    if dataclasses.is_dataclass(a):
        return all(same(getattr(a, f.name), getattr(b, f.name)) for f in dataclasses.fields(a))
    if isinstance(a, dict):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    return a == b or (a != a and b != b)


def questions(report):
    """A click on each clickable thing in a report."""
    for block in flattened(report):
        if isinstance(block, Grid) and block.on_cell and len(block.cells) and len(block.columns):
            yield lambda b=block: b.on_cell(0, 0)
            yield lambda b=block: b.on_cell(len(b.cells) - 1, len(b.columns) - 1)
        elif isinstance(block, Hierarchy) and block.on_node:
            yield lambda b=block: b.on_node(0)
            yield lambda b=block: b.on_node(int(np.flatnonzero(b.attached)[-1]))
        elif isinstance(block, Offer):
            yield block.on_press
        elif isinstance(block, Chart):
            if block.on_click:
                yield lambda b=block: b.on_click(1.2, 0.4)
                yield lambda b=block: b.on_click(-1e6, 1e6)
            for handle in [layer for layer in block.layers if isinstance(layer, Handle)][:2]:
                yield lambda h=handle: h.on_drop((h.x or 0) + 0.1, (h.y or 0) + 0.1)
                yield lambda h=handle: h.on_drop(-1e6, -1e6)


def look_at_everything(run, *, on_demand=True):
    """Build every view and click all that can be clicked. Gives the number of blocks seen."""
    seen = 0
    for view in run.views():
        if view.on_demand and not on_demand:
            continue
        try:
            report = finish(view.building()) + (view.explain() if view.explain else ())
        except Problem:
            continue
        as_text(report)
        seen += len(report)
        for question in questions(report):
            try:
                reply = question()
            except Problem:
                continue
            assert isinstance(reply, Reply)
            as_text(reply.explain or ())
    return seen
