"""Comparing results, and using their pictures as a person would."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from algorithms.contract.steps import finish
from algorithms.contract.views import View
from algorithms.core.record import Record
from algorithms.core.text import Problem
from algorithms.report.blocks import Block, Grid, Offer, Reply, Report, flattened
from algorithms.report.chart import Chart, Handle
from algorithms.report.hierarchy import Hierarchy


def expect(holds: object, rule: str) -> None:
    if not holds:
        raise AssertionError(rule)


def same(a: Any, b: Any) -> bool:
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
    return bool(a == b or (a != a and b != b))


def clicks(report: Report) -> Iterator[Callable[[], Reply]]:
    """A click on each clickable thing in a report, and one far outside each chart."""
    for block in flattened(report):
        if isinstance(block, Grid) and block.on_cell and len(block.cells) and len(block.columns):
            yield partial(block.on_cell, 0, 0)
            yield partial(block.on_cell, len(block.cells) - 1, len(block.columns) - 1)
        elif isinstance(block, Hierarchy) and block.on_node:
            yield partial(block.on_node, 0)
            yield partial(block.on_node, int(np.flatnonzero(block.attached)[-1]))
        elif isinstance(block, Offer):
            yield block.on_press
        elif isinstance(block, Chart):
            if block.on_click:
                yield partial(block.on_click, 1.2, 0.4)
                yield partial(block.on_click, -1e6, 1e6)
            for handle in [layer for layer in block.layers if isinstance(layer, Handle)][:2]:
                yield partial(handle.on_drop, (handle.x or 0) + 0.1, (handle.y or 0) + 0.1)
                yield partial(handle.on_drop, -1e6, -1e6)


def everything_shown(views: Iterable[View], *, may_refuse: bool = False) -> Iterator[Report]:
    """Each view, and the reply to each click in it. A click may be refused with a `Problem`, but
    a view only if it `may_refuse`."""
    for view in views:
        try:
            report = finish(view.building()) + (view.explain() if view.explain else ())
        except Problem as problem:
            expect(may_refuse, f"The view {view.key} refuses an ordinary table: {problem}")
            continue
        strangers = [block for block in flattened(report) if not isinstance(block, Block)]
        expect(not strangers, f"The view {view.key} holds something that is no block: {strangers}")
        yield report
        for click in clicks(report):
            with suppress(Problem):
                reply = click()
                expect(isinstance(reply, Reply), f"A click in {view.key} must give a Reply.")
                yield reply.explain or ()
