"""Short pieces of work in parallel, with pauses between them."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from dataclasses import replace
from typing import TypeVar

from algorithms.compute import pool
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Ints
from algorithms.core.table import Column, Table

T = TypeVar("T")
U = TypeVar("U")

_PAUSE_EVERY = 0.04


def paced(function: Callable[[T], U], items: Sequence[T]) -> Steps[list[U]]:
    """Like `pool.stepping` for pieces of like size, but quick pieces go many at a time."""
    results: list[U] = []
    size = pool.workers()
    while len(results) < len(items):
        began, done = time.perf_counter(), len(results)
        results += pool.each(function, items[done : done + size])
        yield Step(len(results) / len(items))
        growth = _PAUSE_EVERY / max(time.perf_counter() - began, 1e-6)
        size = max(int(size * min(growth, 8.0)), pool.workers())
    return results


def taken(table: Table, rows: Ints) -> Steps[Table]:
    """`Table.take`, with pauses in which a long table can be stopped."""
    if any(column.block is not None for column in table.columns):
        return table.take(rows)
    columns: list[Column] = []
    for some in pool.chunks(len(table.columns), 1 + 500_000 // max(len(rows), 1)):
        columns += [
            column.changed(values=column.values[rows], value_labels=column.value_labels)
            for column in table.columns[some]
        ]
        yield Step(0.0)
    return replace(table, columns=tuple(columns), weights=table.weights[rows], ids=table.ids[rows])


def detached(function: Callable[[], U]) -> Steps[U]:
    """One long call that cannot be cut up but releases the GIL, such as a matrix decomposition.
    Stop does not wait for it: it runs to its end unheeded, so it must change nothing shared."""
    thread = ThreadPoolExecutor(1, "namu")
    future = thread.submit(copy_context().run, function)
    thread.shutdown(wait=False)
    while not wait([future], _PAUSE_EVERY).done:
        yield Step()
    return future.result()
