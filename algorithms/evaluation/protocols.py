"""Which rows train and which test. The folds are those of WEKA's Explorer, row for row."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from algorithms.compute.kernels import kernel
from algorithms.compute.random_numbers import Shuffler
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Ints, Record, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text

MAX_FOLDS = 20_000


class Protocol(Record):
    kind: ClassVar[str] = "protocol"

    method: Literal["cv", "split", "training", "leave-one-out", "file"] = setting(
        "cv",
        N_("Test on"),
        choices={
            "cv": N_("Cross-validation"),
            "split": N_("Percentage split"),
            "training": N_("Training set"),
            "leave-one-out": N_("Leave one out"),
            "file": N_("Test file"),
        },
    )
    folds: int = setting(10, N_("Folds"), ge=2, le=MAX_FOLDS)
    percent: float = setting(66.0, N_("Percent for training"), gt=0.0, lt=100.0)
    repeats: int = setting(
        1,
        N_("Repetitions"),
        help=N_("Each repetition shuffles the rows anew, which steadies a comparison."),
        ge=1,
        le=100,
    )

    @staticmethod
    def parse(text: str) -> Protocol:
        """`training`, `cv:10`, `cv:10x5`, `loo` or `split:66`. Anything else names a file."""
        word, colon, numbers = text.strip().lower().partition(":")
        if word == "training" and not colon:
            return Protocol(method="training")
        if word in ("loo", "leave-one-out") and not colon:
            return Protocol(method="leave-one-out")
        if word not in ("cv", "split"):
            return Protocol(method="file")
        values = {"method": word}
        if colon:
            amount, times, repeats = numbers.partition("x")
            values["folds" if word == "cv" else "percent"] = amount.removesuffix("%")
            values["repeats"] = repeats if times else "1"
        return Protocol.checked(values)

    def argument(self) -> str:
        """The inverse of `parse`. A protocol does not know its test file's name."""
        times = f"x{self.repeats}" if self.repeats > 1 else ""
        return {
            "cv": f"cv:{self.folds}{times}",
            "split": f"split:{self.percent:.15g}{times}",
            "leave-one-out": "loo",
        }.get(self.method, self.method)

    @property
    def rounds(self) -> int:
        """How many times the rows are shuffled and tested."""
        return self.repeats if self.method in ("cv", "split") else 1

    def caption(self) -> Text:
        match self.method:
            case "cv":
                once = Text("{folds}-fold cross-validation", folds=self.folds)
            case "split":
                once = Text("{percent}% split", percent=self.percent)
            case "leave-one-out":
                once = Text("leave-one-out")
            case "training":
                once = Text("training set")
            case "file":
                once = Text("test file")
        if self.rounds == 1:
            return once
        return Text("{test}, {repeats} times", test=once, repeats=self.repeats)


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


def make_folds(
    table: Table, protocol: Protocol, seed: int, groups: Ints | None = None
) -> Steps[list[Fold]]:
    """One round of a split or a cross-validation. With fewer units than folds, each is a fold."""
    classes = None if table.classes is None else table.classes.codes
    count = table.rows
    if groups is not None:
        _, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
        classes, count = None if classes is None else classes[firsts], len(firsts)
    shuffler = Shuffler(seed)
    order = shuffler.shuffled(np.arange(count))
    if protocol.method == "split":
        return [Fold(order, slice(int(count * protocol.percent / 100 + 0.5), count), groups, None)]

    wanted = count if protocol.method == "leave-one-out" else min(protocol.folds, count)
    if wanted > MAX_FOLDS:
        raise Problem(
            "Leave-one-out would train {count} models, past the limit of {limit}. "
            "Use cross-validation, or sample the rows.",
            count=count,
            limit=MAX_FOLDS,
        )
    if classes is not None:
        order = yield from _grouped_by_class(order, classes)
        order = np.concatenate([order[start::wanted] for start in range(wanted)])
    folds, start = [], 0
    for number in range(wanted):
        end = start + count // wanted + (number < count % wanted)
        folds.append(Fold(order, slice(start, end), groups, copy(shuffler)))
        shuffler.shuffled(order[end - start :])  # only to bring the generator to the next fold
        start = end
        yield Step((number + 1) / wanted)
    return folds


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
