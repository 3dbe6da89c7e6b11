"""A loop that yields. Running drains it, Stop stops pulling, and the player pulls one step."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias, TypeVar

from algorithms.core.record import Record
from algorithms.report.blocks import Report

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Step:
    """A pause in the loop. One with no `explain` only reports progress, and replays skip it.

    `explain` gives a sentence, a formula with the numbers in it, and a picture. It may be called
    long after, so bind its values with `partial` and never modify an array that it holds.
    `inside` reruns the step in finer parts. While a run goes on, the window draws `live` steps,
    and Stop keeps the model that `so_far` gives.
    """

    progress: float | None = None
    explain: Callable[[], Report] | None = None
    inside: Callable[[], Iterator[Step]] | None = None
    live: bool = False
    so_far: Callable[[], Record] | None = None


Steps: TypeAlias = Generator[Step, None, T]


def finish(steps: Steps[T]) -> T:
    """Run a loop to its end."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            result: T = end.value
            return result


def within(steps: Steps[T], start: float, end: float, *, quiet: bool = False) -> Steps[T]:
    """Run a loop as one stretch of a longer job. Replays skip the steps of a `quiet` one."""
    try:
        while True:
            try:
                step = next(steps)
            except StopIteration as stop:
                result: T = stop.value
                return result
            done = None if step.progress is None else start + (end - start) * step.progress
            yield Step(done) if quiet else replace(step, progress=done)
    finally:
        steps.close()
