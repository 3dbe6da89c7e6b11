"""A stump in words, and why its test won."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from algorithms.core.record import Floats
from algorithms.core.text import Text
from algorithms.methods.trees.engine.splits import Split
from algorithms.methods.trees.engine.tables import Tabled, impurity, summed
from algorithms.methods.trees.explain.contest import ScannedContest
from algorithms.methods.trees.explain.reasons import GainReasons
from algorithms.methods.trees.explain.wording import Wording, in_full
from algorithms.methods.trees.explain.working import Division
from algorithms.methods.trees.stump.candidates import Candidate, three_way_test
from algorithms.report.blocks import Report


class StumpWording(Wording):
    def text(self) -> str:
        if self.tree.size == 1:
            return super().text()
        split, column = Split.of(self.tree.test(0)), self.column(0)
        key = float(split.keys[0])
        if column.labelled:
            outcomes = [f"= {column.show(key)}", f"!= {column.show(key)}"]
        else:
            outcomes = [f"<= {in_full(column, key)}", f"> {in_full(column, key)}"]
        lines = zip([*outcomes, "is missing"], (0, split.other, split.missing), strict=True)
        return "\n".join(f"{column.name} {words} : {self._said(1 + b)}" for words, b in lines)

    def legend(self) -> Text:
        return Text(
            "The lines give the answer when the test holds, when it fails, and when the value is "
            "missing. If no training row lacked the value, the last is the answer for all rows."
        )

    def _said(self, node: int) -> str:
        if self.tree.class_count:
            return self.answer(node)
        return in_full(self.schema.y, float(self.tree.value[node]))


@dataclass(frozen=True, eq=False)
class StumpContest(ScannedContest):
    @cached_property
    def _tabled(self) -> Tabled:
        return Tabled.of(self.training)

    def scan(self, column: int, trace: Floats) -> tuple[float, int, Floats] | None:
        data, labelled = self._tabled.data, self.training.columns[column].labelled
        if (found := Candidate.of(data, self.node, column, labelled, trace)) is None:
            return None
        before = impurity(data, summed(found.table))
        factor = 1.0 if data.classes else self._tabled.unit**2 / self.summary.weight
        trace[:] = (before + trace) * factor
        test = three_way_test(column, labelled, found.key)
        return (before - found.impurity) * factor, found.place, test

    def cut_at(self, column: int, cut: float) -> Floats:
        return three_way_test(column, False, cut)

    def test_name(self, column: int, test: Floats | None) -> str:
        along = self.training.columns[column]
        if test is None or not along.labelled:
            return super().test_name(column, test)
        return f"{along.name} = {along.show(Split.of(test).keys[0])}"

    def division(self, test: Floats) -> Division:
        node = self.node
        return Division.of(self.training, test, node.rows, node.weights, names_missing=True)


class StumpReasons(GainReasons):
    def missing_rows(self, node: int) -> Report:
        return ()
