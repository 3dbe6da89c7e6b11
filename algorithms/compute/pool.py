"""One shared thread pool. Work is cut into fixed pieces, so results never depend on the cores."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextvars import copy_context
from functools import cache
from typing import TypeVar

from algorithms.contract.steps import WHOLE, Step, Steps

T = TypeVar("T")
U = TypeVar("U")

_thread = threading.local()


@cache
def workers() -> int:
    chosen = os.environ.get("NAMU_THREADS", "")
    return max(int(chosen), 1) if chosen.isdigit() else os.cpu_count() or 1


@cache
def _pool(callers: int) -> ThreadPoolExecutor:
    """Enough threads for this many callers to use every core. They start only when needed."""
    return ThreadPoolExecutor(callers * workers(), "namu", lambda: setattr(_thread, "pooled", True))


def _serial(count: int) -> bool:
    return count < 2 or workers() == 1 or getattr(_thread, "pooled", False)


def chunks(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def each(function: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """`function` over all items at once, results in order. For work of about 100 ms in all."""
    listed = list(items)
    if _serial(len(listed)):
        return [function(item) for item in listed]
    futures = [_pool(1).submit(copy_context().run, function, item) for item in listed]
    return [future.result() for future in futures]


def stepping(function: Callable[[T], U], items: Sequence[T]) -> Steps[list[U]]:
    """`each` for longer work: it reports progress and can stop between items."""

    def call(item: T) -> Steps[U]:
        yield Step(0.0)
        return function(item)

    return (yield from together([call(item) for item in items]))


def together(jobs: Sequence[Steps[T]]) -> Steps[list[T]]:
    """Drain several loops at once, such as folds or restarts. Closing this one stops them all."""
    if _serial(len(jobs)):
        results = []
        for job, turn in zip(jobs, WHOLE.split(len(jobs)), strict=True):
            results.append((yield from turn.quietly(job)))
        return results

    progress = [0.0] * len(jobs)
    done: dict[int, T] = {}
    waiting = iter(range(len(jobs)))
    stop = threading.Event()

    def work() -> None:
        for place in waiting:
            try:
                while not stop.is_set():
                    progress[place] = next(jobs[place]).progress or progress[place]
                jobs[place].close()
                return
            except StopIteration as end:
                done[place], progress[place] = end.value, 1.0

    threads = _pool(16)  # so that a picture never waits for a cross-validation
    futures = [threads.submit(copy_context().run, work) for _ in range(min(workers(), len(jobs)))]
    try:
        while len(done) < len(jobs):
            for future in wait(futures, 0.03, FIRST_EXCEPTION).done:
                future.result()
            yield Step(sum(progress) / len(jobs))
    finally:
        stop.set()
        wait([future for future in futures if not future.cancel()])
    return [done[place] for place in range(len(jobs))]
