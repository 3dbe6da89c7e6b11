"""What a benchmark is made of. `python -m tests.benchmarks` runs every `*_workloads.py` here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Timed:
    """A result that brings its own time, such as a Java peer's without the start of its VM."""

    result: Any
    seconds: float


class PeerAbsent(Exception):
    """Raised by a peer that is not installed. The message says how to get it."""


@dataclass(frozen=True)
class Workload:
    """`make(size)` builds the data, untimed. `ours(data)` and `peer(data)` are timed, and
    `agree(data, our_result, their_result)` asserts that they did the same work and returns a few
    words on it. `ours` also runs at a tenth of the size, to warm kernels and to show growth."""

    name: str
    peer_name: str
    target: float
    size: int
    make: Callable[[int], Any]
    ours: Callable[[Any], Any]
    peer: Callable[[Any], Any]
    agree: Callable[[Any, Any, Any], str]
    repeats: int = 3


def classification_table(rows):
    from sklearn.datasets import make_classification

    return make_classification(
        rows, 20, n_informative=10, n_redundant=4, n_classes=3, flip_y=0.03, random_state=1
    )
