"""Long runs of like steps in a replay, gathered into steps that open."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from algorithms.compute import pool
from algorithms.contract.steps import Step
from algorithms.report.blocks import Report

_SINGLY = 40
_BATCHES = 12


def gathered(
    items: range, one: Callable[[int], Iterator[Step]], many: Callable[[range], Report]
) -> Iterator[Step]:
    """The first items one by one, and the rest in batches that open in the same way."""
    singly = len(items) if len(items) <= _SINGLY + _BATCHES else _SINGLY
    for item in items[:singly]:
        yield from one(item)
    rest = items[singly:]
    for part in pool.chunks(len(rest), max(-(-len(rest) // _BATCHES), 2)):
        if len(batch := rest[part]) == 1:
            yield from one(batch[0])
        else:
            yield Step(None, partial(many, batch), partial(gathered, batch, one, many))
