"""Which rows train and which test. The folds are those of WEKA's Explorer, row for row."""

from __future__ import annotations

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from algorithms.contract.steps import Steps
from algorithms.core.record import Ints, Record, setting
from algorithms.core.table import Table, Units
from algorithms.core.text import N_, Text
from algorithms.pipeline.folds import MAX_FOLDS, Fold, cross_folds, split


class Protocol(Record):
    """`column` is the subject of a `group` test, or the date of one in `time` order. Without it
    the groups are sets of copies, and time runs as the rows stand."""

    kind: ClassVar[str] = "protocol"

    method: Literal["auto", "cv", "group", "time", "split", "training", "leave-one-out", "file"] = (
        setting(
            "auto",
            N_("Test on"),
            help=N_(
                "Automatic tests dated rows on the later ones, keeps subjects and copies together, "
                "and otherwise uses cross-validation."
            ),
            choices={
                "auto": N_("Automatic"),
                "cv": N_("Cross-validation"),
                "group": N_("Whole groups"),
                "time": N_("Later rows"),
                "split": N_("Percentage split"),
                "training": N_("Training set"),
                "leave-one-out": N_("Leave one out"),
                "file": N_("Test file"),
            },
        )
    )
    column: str = setting("", N_("By column"), editor="column")
    folds: int = setting(10, N_("Folds"), ge=2, le=MAX_FOLDS)
    percent: float = setting(66.0, N_("Percent for training"), gt=0.0, lt=100.0)
    repeats: int = setting(
        1,
        N_("Repetitions"),
        help=N_("Each repetition shuffles the rows anew, which steadies a comparison."),
        ge=1,
        le=100,
    )
    costs: tuple[tuple[Annotated[float, Field(ge=-1e100, le=1e100)], ...], ...] = setting(
        (),
        N_("Costs of mistakes"),
        help=N_("A row for each actual class, and a column for each predicted one."),
        editor="class-matrix",
        advanced=True,
    )
    least_cost: bool = setting(
        False,
        N_("Threshold of least cost"),
        help=N_("For two classes. Each fold chooses its threshold on its own training rows."),
        advanced=True,
    )

    @staticmethod
    def parse(text: str) -> Protocol:
        """`auto`, `training`, `cv:10`, `cv:10x5`, `loo`, `split:66`, `group:COLUMN` or
        `time:COLUMN`. Anything else names a file."""
        word, colon, numbers = text.strip().lower().partition(":")
        if word in ("auto", "training") and not colon:
            return Protocol.checked({"method": word})
        if word in ("group", "time"):
            return Protocol.checked({"method": word, "column": text.strip().partition(":")[2]})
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
        column = f":{self.column}" if self.column else ""
        return {
            "group": f"group{column}",
            "time": f"time{column}",
            "cv": f"cv:{self.folds}{times}",
            "split": f"split:{self.percent:.15g}{times}",
            "leave-one-out": "loo",
        }.get(self.method, self.method)

    def resolved(self, units: Units | None) -> Protocol:
        """The test that Automatic stands for, on rows with these units."""
        if self.method != "auto":
            return self
        if units is None:
            return self.changed(method="cv")
        return self.changed(method="time" if units.in_order else "group", column=units.column)

    @property
    def rounds(self) -> int:
        """How many times the rows are shuffled and tested."""
        return self.repeats if self.method in ("auto", "cv", "group", "split") else 1

    @property
    def effort(self) -> float:
        """Roughly how many fits it takes, for the progress bar."""
        fits = {"training": 0.1, "file": 0.1, "split": 0.7, "time": 0.7}
        return self.rounds * fits.get(self.method, self.folds / 2) * (1 + 4 * self.least_cost)

    def caption(self) -> Text:
        match self.method:
            case "auto":
                once = Text("automatic test")
            case "group" if self.column:
                once = Text("{folds} folds by {column}", folds=self.folds, column=self.column)
            case "group":
                once = Text("{folds} folds with copies together", folds=self.folds)
            case "time" if self.column:
                once = Text("later rows by {column}", column=self.column)
            case "time":
                once = Text("later rows")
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
    if protocol.method in ("split", "time"):
        return [split(table, protocol.percent, seed, groups)]
    count = table.rows if protocol.method == "leave-one-out" else protocol.folds
    return (yield from cross_folds(table, count, seed, groups))
