"""A tree to draw, with its labels and explanations computed only for the nodes looked at."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from algorithms.core.record import Floats, Ints
from algorithms.core.text import Label

if TYPE_CHECKING:
    from algorithms.core.report import Reply


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Node 0 is the root, and a node's children are contiguous and come after it.

    `shares[node]` fills the node's bar, one number for each of `names`. `on_node` answers a
    click and `path` gives the nodes that a row id passes through; both run in a worker thread.
    """

    title: Label
    first_child: Ints
    child_count: Ints
    weights: Floats
    label: Callable[[int], Label]
    edge: Callable[[int], Label]
    shares: Floats | None = None
    names: Sequence[Label] = ()
    on_node: Callable[[int], Reply] | None = None
    path: Callable[[int], Sequence[int]] | None = None
    focus: int | None = None
