"""Which rows train and which test. The folds are those of WEKA's Explorer, row for row."""

from __future__ import annotations

from typing import ClassVar, Literal

from algorithms.contract.steps import Steps
from algorithms.core.record import Ints, Record, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.pipeline.folds import MAX_FOLDS, Fold, cross_folds, split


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


def make_folds(
    table: Table, protocol: Protocol, seed: int, groups: Ints | None = None
) -> Steps[list[Fold]]:
    """One round of a split or a cross-validation. `groups` stand in for the table's units."""
    if protocol.method == "split":
        return [split(table, protocol.percent, seed, groups)]
    count = table.rows if protocol.method == "leave-one-out" else protocol.folds
    return (yield from cross_folds(table, count, seed, groups))
