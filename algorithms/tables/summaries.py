"""One figure for each group of rows, such as `sum(amount)` or `count()`.

Missing cells are skipped, and a row counts as often as its weight says.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from algorithms.contract.methods import Objection
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text
from algorithms.filters.groups import Groups, grouped
from algorithms.report.formula import Formula, Fraction, Part, joined

_DAY = 86_400.0
_CALL = re.compile(
    r"\s*(?:([^=,()]+?)\s*=\s*)?([\w-]+)\s*\(\s*(\[[^\]]*\]|`[^`]*`|.*?)\s*\)\s*(?:,|$)", re.S
)
_OTHER_NAMES = {
    "average": "mean",
    "avg": "mean",
    "nunique": "distinct",
    "std": "sd",
    "days_since_last": "days_since",
}
FUNCTIONS = {
    "count": N_("Count"),
    "sum": N_("Sum"),
    "mean": N_("Mean"),
    "median": N_("Median"),
    "min": N_("Least"),
    "max": N_("Greatest"),
    "sd": N_("Standard deviation"),
    "distinct": N_("Distinct values"),
    "first": N_("First value"),
    "last": N_("Last value"),
    "days_since": N_("Days since the last date"),
}


@dataclass(frozen=True)
class Summary:
    """`column` is empty in `count()`, which counts rows."""

    function: str
    column: str = ""
    title: str = ""

    @property
    def name(self) -> str:
        return self.title or "_".join(filter(None, (self.function, self.column)))

    def __str__(self) -> str:
        return f"{self.function}({self.column})"

    def of(self, table: Table, groups: Groups) -> Column:
        """The summary of each group, as a column with no lineage yet."""
        column = table[self.column] if self.column else Column("", table.weights)
        weights = table.weights if (table.weights != 1).any() else None
        codes, values = groups.codes, column.values
        if column.missing or weights is not None:
            known = ~np.isnan(values) & (table.weights > 0)
            codes, values = codes[known], values[known]
            weights = None if weights is None else weights[known]
        with np.errstate(all="ignore"):
            result = _WORK[self.function](_Cells(codes, values, weights, groups.count))
        result = np.where(np.isfinite(result), result, np.nan)
        if self.function in ("count", "distinct", "days_since", "sd", "sum"):
            return Column(self.name, result)
        return Column(self.name, result, column.kind, column.labels, column.ordered)

    def formula(self, table: Table, rows: Ints, result: Column, group: int) -> Formula:
        """The arithmetic for one group, whose rows are at these places."""
        value = float(result.values[group])
        answer: Part = value if result.kind == "numeric" else result.show(value)
        if not self.column:
            return Formula(str(self), " = ", answer)
        column = table[self.column]
        rows = rows[~np.isnan(column.values[rows]) & (table.weights[rows] > 0)]
        weight, ends = table.weights, rows if len(rows) <= 9 else np.append(rows[:8], rows[-1])
        cells = [_operand(column, float(column.values[row])) for row in ends]
        if self.function == "days_since" and len(rows):
            latest = np.nanmax(column.values[weight > 0]), column.values[rows].max()
            working: Part = joined(" − ", [column.show(moment) for moment in latest])
        elif self.function in ("sum", "mean") and column.kind == "numeric" and len(rows):
            terms: list[Part] = [
                cell if weight[row] == 1 else (float(weight[row]), " × ", cell)
                for row, cell in zip(ends, cells, strict=True)
            ]
            working = joined(" + ", terms)
            if self.function == "mean":
                working = Fraction(working, float(weight[rows].sum()))
        else:
            working = (f"{self.function}(", *joined(", ", cells), ")")
        return Formula(str(self), " = ", working, " = ", answer)


def parse_summaries(text: str) -> tuple[Summary, ...]:
    """`sum(amount), orders = count()`: a name before `=` is the name of the new column."""
    found, place = [], 0
    while text[place:].strip():
        call = _CALL.match(text, place)
        if call is None:
            raise Problem(
                "Write summaries as in sum(amount), count(), not {text}.", text=text[place:].strip()
            )
        function = call[2].lower().replace("-", "_")
        function, column = _OTHER_NAMES.get(function, function), call[3]
        if function not in FUNCTIONS:
            known = ", ".join(FUNCTIONS)
            raise Problem("There is no summary {name}. Summaries: {all}.", name=call[2], all=known)
        column = column[1:-1] if column[:1] + column[-1:] in ("[]", "``") else column
        found.append(Summary(function, "" if column == "*" else column, call[1] or ""))
        place = call.end()
    return tuple(dict.fromkeys(found))


def suits(function: str, column: Column) -> bool:
    match function:
        case "sum" | "sd":
            return column.kind == "numeric"
        case "mean" | "median":
            return not column.labelled
        case "min" | "max":
            return not column.labelled or column.ordered
        case "days_since":
            return column.kind == "date"
    return True


def summary_faults(text: str, table: Table) -> tuple[Objection, ...]:
    try:
        for summary in parse_summaries(text):
            if not summary.column and summary.function != "count":
                raise Problem("{name} needs a column between its brackets.", name=summary.function)
            if summary.column and not suits(summary.function, table[summary.column]):
                raise Problem(
                    "{summary} does not suit the kind of {name}. Choose another summary, or "
                    "change the column's kind.",
                    summary=str(summary),
                    name=summary.column,
                )
    except Problem as problem:
        return (Objection(problem.text),)
    return ()


def group_caption(keys: list[Column], row: int) -> Text:
    pairs = [Text("{name} = {value}", name=k.name, value=k.show(k.values[row])) for k in keys]
    return Text("{values}", values=pairs)


def _operand(column: Column, value: float) -> Part:
    if column.kind != "numeric":
        return column.show(value)
    return value if value >= 0 else ("(", value, ")")


@dataclass(frozen=True, eq=False)
class _Cells:
    """Known values with their groups. `weights` is None where all are 1."""

    codes: Ints
    values: Floats
    weights: Floats | None
    groups: int

    def count(self) -> Floats:
        return np.bincount(self.codes, self.weights, self.groups).astype(np.float64)

    def sum(self) -> Floats:
        return self._total(self.values)

    def mean(self) -> Floats:
        return self.sum() / self.count()

    def sd(self) -> Floats:
        """Of a sample: it divides by n - 1."""
        squares = self._total((self.values - self.mean()[self.codes]) ** 2)
        return np.sqrt(squares / np.maximum(self.count() - 1, 0))

    def median(self) -> Floats:
        if self.weights is None:
            labels = pd.Categorical.from_codes(self.codes, pd.RangeIndex(self.groups))
            cells = pd.Series(self.values).groupby(pd.Series(labels), observed=False)
            return np.asarray(cells.median(), np.float64)
        order = np.lexsort((self.values, self.codes))
        passed, counts = np.cumsum(self.weights[order]), self.count()
        half, slack = np.cumsum(counts) - counts / 2, 1e-9 * counts
        values = np.append(self.values[order], np.nan)
        below, above = (values[np.searchsorted(passed, half + by)] for by in (-slack, slack))
        return np.where(counts > 0, (below + above) / 2, np.nan)

    def min(self) -> Floats:
        return self._extreme(np.minimum, np.inf, self.values)

    def max(self) -> Floats:
        return self._extreme(np.maximum, -np.inf, self.values)

    def first(self) -> Floats:
        return self._at(self._extreme(np.minimum, np.inf, np.arange(float(len(self.values)))))

    def last(self) -> Floats:
        return self._at(self._extreme(np.maximum, -np.inf, np.arange(float(len(self.values)))))

    def distinct(self) -> Floats:
        kinds = grouped([Column("", self.values)], len(self.values))
        pairs = np.sort(self.codes * kinds.count + kinds.codes)
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        return np.bincount(pairs // max(kinds.count, 1), minlength=self.groups).astype(np.float64)

    def days_since(self) -> Floats:
        """Counted to the latest date of the whole column, so that it is the same on any day."""
        latest = self.max()
        return np.asarray((latest.max(initial=-np.inf) - latest) / _DAY)

    def _total(self, values: Floats) -> Floats:
        weighed = values if self.weights is None else values * self.weights
        # The leading digits add up exactly, so a total of prices ends in no stray 0.99999.
        large = np.nan_to_num(2 * np.abs(weighed).sum(), posinf=0.0)
        leading = (weighed + large) - large
        totals = (
            np.bincount(self.codes, part, self.groups) for part in (leading, weighed - leading)
        )
        return np.asarray(np.add(*totals), np.float64)

    def _extreme(self, better: np.ufunc, start: float, values: Floats) -> Floats:
        result = np.full(self.groups, start)
        better.at(result, self.codes, values)
        return result

    def _at(self, places: Floats) -> Floats:
        return np.append(self.values, np.nan).take(
            np.where(np.isinf(places), -1, places).astype(int)
        )


_WORK: dict[str, Callable[[_Cells], Floats]] = {name: getattr(_Cells, name) for name in FUNCTIONS}
