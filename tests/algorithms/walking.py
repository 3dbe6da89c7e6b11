"""Builds every picture and replay step of a clusterer or reducer, as a user would see them."""

import numpy as np

from algorithms.contract.steps import finish
from algorithms.core.text import Text
from algorithms.report.blocks import Grid, flattened
from algorithms.report.chart import Chart
from algorithms.report.formula import Formula
from tests.support import make_table, matrix_table


def fit(method, table):
    return finish(method.fit(table))


def view(model, table, key, **options):
    return finish({v.key: v for v in model.views(table)}[key].building(options))


def blocks(report, kind):
    return [block for block in flattened(report) if isinstance(block, kind)]


def layers(report, kind):
    return [one for c in blocks(report, Chart) for one in c.layers if isinstance(one, kind)]


def replay(method, table):
    return [step for step in method.fit(table) if step.explain]


def sentences(steps):
    return [str(step.explain()[0]) for step in steps]


def walk(method, table):
    """Gives the model, having checked that each step has a sentence, a formula and a picture."""
    steps = replay(method, table)
    assert steps
    for step in steps[:6] + steps[6:][-3:]:
        inner = list(step.inside()) if step.inside else []
        for one in [step, *inner[:1], *inner[1:][-1:]]:
            report = one.explain()
            assert isinstance(report[0], Text) and "{" not in str(report[0])
            assert blocks(report, Formula) and blocks(report, Chart | Grid)
    model = fit(method, table)
    for one in model.views(table):
        assert finish(one.building())
        assert one.explain is None or one.explain()
    return model


_RANDOM = np.random.default_rng(0)
AWKWARD = {
    "two rows": make_table(x=[1, 2], y=[5, 3]),
    "one column": make_table(x=[1, 2, 4, 9, 10]),
    "labels only": make_table(a=["x", "y", "x", "z", None], b=["p", "p", "q", "q", "q"]),
    "gaps": make_table(
        "y",
        a=[1, None, 3, 8, 9],
        b=["u", "v", None, "u", "v"],
        c=[2, 4, 4, None, 1],
        flat=[7] * 5,
        empty=[None] * 5,
        y=["k", None, "k", "m", "k"],
    ),
    "duplicates": make_table(x=[1, 2] * 40, y=[3, 5] * 40, z=[0, 1] * 40),
    "extremes": make_table(a=_RANDOM.random(9) * 1e140, b=_RANDOM.random(9) * 1e-200),
    "weights": make_table(
        weights=np.array([0, 1e-9, 3, 1e6, 0.5]), x=[1, 2, 4, 9, 3], y=[3, 1, 4, 1, 5]
    ),
    "wide": matrix_table(_RANDOM.normal(size=(6, 150))),
}
