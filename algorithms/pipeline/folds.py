"""Which rows train and which test, for the outer test and for any validation inside a method.

Without units, the folds are those of WEKA's Explorer, row for row. With them, a unit's rows stay
together, and units in time order are tested only by a model of earlier ones.
"""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass

import numpy as np

from algorithms.compute.kernels import kernel
from algorithms.compute.random_numbers import Shuffler
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Ints
from algorithms.core.table import Table
from algorithms.core.text import Problem

MAX_FOLDS = 20_000


@dataclass(frozen=True, eq=False)
class Fold:
    """Positions in a table. They are made on request, so that only running folds hold them.

    `order` lists the units, rows or groups of rows, and `order[held]` is tested. `groups` gives
    each row's unit, and `shuffler` is the generator as it stands when this fold's turn comes.
    """

    order: Ints
    held: slice
    groups: Ints | None
    shuffler: Shuffler | None

    def test(self) -> Ints:
        return self._rows(self.order[self.held])

    def train(self) -> Ints:
        others = np.delete(self.order, self.held)
        return self._rows(copy(self.shuffler).shuffled(others) if self.shuffler else others)

    def _rows(self, units: Ints) -> Ints:
        return units if self.groups is None else np.flatnonzero(np.isin(self.groups, units))


def split(table: Table, percent: float, seed: int, groups: Ints | None = None) -> Fold:
    """Train on `percent` of the units: the earliest, if they are in time order."""
    groups, firsts = _units(table, groups)
    count = table.rows if firsts is None else len(firsts)
    if groups is not None and table.units is not None and table.units.in_order:
        (start,) = _moments(groups, np.array([percent / 100]))
        return Fold(np.arange(count), slice(start, count), groups, None)
    order = Shuffler(seed).shuffled(np.arange(count))
    return Fold(order, slice(int(count * percent / 100 + 0.5), count), groups, None)


def cross_folds(
    table: Table, wanted: int, seed: int | Shuffler, groups: Ints | None = None
) -> Steps[list[Fold]]:
    """Stratified folds; with fewer units than that, each is a fold. In time order the later half
    is cut into stretches, each tested by all that came before, so the earlier half is never
    tested and there may be fewer folds, or none. A generator in place of a seed runs on."""
    groups, firsts = _units(table, groups)
    count = table.rows if firsts is None else len(firsts)
    wanted = min(wanted, count)
    if wanted > MAX_FOLDS:
        raise Problem(
            "Leave-one-out would train {count} models, past the limit of {limit}. "
            "Use cross-validation, or sample the rows.",
            count=count,
            limit=MAX_FOLDS,
        )
    if groups is not None and table.units is not None and table.units.in_order:
        starts = np.unique(_moments(groups, np.linspace(0.5, 1, wanted, endpoint=False))).tolist()
        spans = zip(starts, [*starts[1:], count], strict=True)
        return [Fold(np.arange(b), slice(a, b), groups, None) for a, b in spans if a < b]

    shuffler = seed if isinstance(seed, Shuffler) else Shuffler(seed)
    order = shuffler.shuffled(np.arange(count))
    if table.classes is not None:
        classes = table.classes.codes
        order = yield from _grouped_by_class(order, classes if firsts is None else classes[firsts])
        order = np.concatenate([order[start::wanted] for start in range(wanted)])
    folds, start = [], 0
    for number in range(wanted):
        end = start + count // wanted + (number < count % wanted)
        folds.append(Fold(order, slice(start, end), groups, copy(shuffler)))
        shuffler.shuffled(order[end - start :])  # only to bring the generator to the next fold
        start = end
        yield Step((number + 1) / wanted)
    return folds


def held_part(table: Table, parts: int, seed: int) -> Steps[Fold | None]:
    """One of so many parts, held out to prune a model of the others: the first fold, or the latest
    rows if they run in time. None if either side would be empty."""
    if table.units is not None and table.units.in_order:
        fold = split(table, 100 * (parts - 1) / parts, seed)
    else:
        fold = (yield from cross_folds(table, parts, seed))[0]
    return fold if 0 < len(fold.order[fold.held]) < len(fold.order) else None


def _units(table: Table, groups: Ints | None) -> tuple[Ints, Ints] | tuple[None, None]:
    """Each row's unit, numbered from 0, and each unit's first row."""
    if groups is None and table.units is not None:
        groups = table.units.of_id[table.ids]
    if groups is None:
        return None, None
    _, firsts, numbers = np.unique(groups, return_index=True, return_inverse=True)
    return numbers, firsts


def _moments(moments: Ints, shares: np.ndarray) -> Ints:
    """The first moment after each share of the rows. Both sides keep a moment if they can."""
    reached = np.cumsum(np.bincount(moments))
    after = np.searchsorted(reached, (shares * len(moments)).round()) + 1
    return np.asarray(np.maximum(np.minimum(after, len(reached) - 1), 1))


def _grouped_by_class(order: Ints, classes: Ints) -> Steps[Ints]:
    """WEKA's exchanges, which are not a stable sort. Knowing where each row stands spares the
    scan of the whole table that it makes for every class."""
    order = order.copy()
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    codes = (classes + 1).astype(np.min_scalar_type(classes.max() + 1))
    members = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes)))
    done = 0
    while done < len(order):
        yield Step(0.0)
        found = np.sort(places[members[codes[order[done]]]])
        _exchange(order, places, found, done)
        done += len(found)
    return order


@kernel
def _exchange(order: Ints, places: Ints, found: Ints, start: int) -> None:
    for offset, place in enumerate(found):
        displaced = order[start + offset]
        order[start + offset], order[place] = order[place], displaced
        places[displaced] = place
