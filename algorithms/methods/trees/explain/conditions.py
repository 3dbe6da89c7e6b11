"""What a branch asks of a row, in a form that can be merged along a path and put in words."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from algorithms.core.table import Column
from algorithms.methods.trees.engine.splits import CUTS, EACH, Split
from algorithms.report.thresholds import cut_words

_LABELS_AT_MOST = 12


@dataclass(frozen=True)
class Condition:
    """low < value ≤ high, a label among `labels` if they are given, and none of `barred`.
    `missing` admits a missing value too. If it is `strict`, low ≤ value < high."""

    low: float | None = None
    high: float | None = None
    labels: frozenset[int] | None = None
    barred: frozenset[int] = frozenset()
    missing: bool = False
    strict: bool = False

    @staticmethod
    def of(
        split: Split, branch: int, column: Column, names_missing: bool = False, strict: bool = False
    ) -> Condition:
        missing = names_missing and split.missing == branch
        if split.form == EACH:
            return Condition(labels=frozenset([branch]))
        if split.form != CUTS:
            if split.other == branch:
                return Condition(
                    barred=_codes(split.keys[split.targets != branch]), missing=missing
                )
            return Condition(labels=_codes(split.keys[split.targets == branch]), missing=missing)
        targets = [*split.targets.tolist(), split.other]
        if branch not in targets:
            return Condition(labels=frozenset(), missing=missing)
        place = targets.index(branch)
        # A strict threshold is kept as the float just below it.
        keys = np.nextafter(split.keys, np.inf) if strict else split.keys
        low = float(keys[place - 1]) if place else None
        high = float(keys[place]) if place < len(keys) else None
        if not column.labelled:
            return Condition(low, high, missing=missing, strict=strict)
        first = 0 if low is None else math.floor(low) + 1
        last = len(column.labels) - 1 if high is None else math.floor(high)
        return Condition(labels=frozenset(range(first, last + 1)), missing=missing)

    def meet(self, other: Condition) -> Condition:
        """Both at once."""
        barred = self.barred | other.barred
        sets = [labels for labels in (self.labels, other.labels) if labels is not None]
        return Condition(
            max((c.low for c in (self, other) if c.low is not None), default=None),
            min((c.high for c in (self, other) if c.high is not None), default=None),
            frozenset.intersection(*sets) - barred if sets else None,
            barred,
            self.missing and other.missing,
            self.strict,
        )

    @property
    def only_missing(self) -> bool:
        return self.missing and self.labels == frozenset()

    def outcome(self, column: Column, at_most: int = 4) -> str:
        """Short, and without the column's name or the missing value: for a branch in a picture."""
        if self.labels is not None:
            return _listed(column, self.labels, at_most)
        if self.barred:
            return "≠ " + _listed(column, self.barred, at_most)
        below, above, opening, closing = (
            ("<", "≥", "[", ")") if self.strict else ("≤", ">", "(", "]")
        )
        if self.low is None:
            return "*" if self.high is None else f"{below} {cut_words(column, self.high)}"
        if self.high is None:
            return f"{above} {cut_words(column, self.low)}"
        return f"{opening}{cut_words(column, self.low)}, {cut_words(column, self.high)}{closing}"

    def words(self, column: Column, number: Callable[[Column, float], str] | None = None) -> str:
        """In plain characters, as WEKA writes a branch."""
        name, show = column.name, number or cut_words
        below, above, after = ("<", ">=", "<=") if self.strict else ("<=", ">", "<")
        if self.only_missing:
            return f"{name} = ?"
        if self.labels is not None or self.barred:
            codes = self.barred if self.labels is None else self.labels
            one, many = ("!=", "not in") if self.labels is None else ("=", "in")
            listed = _listed(column, codes, _LABELS_AT_MOST * 4)
            known = f"{name} {one} {listed}" if len(codes) == 1 else f"{name} {many} {{{listed}}}"
        elif self.high is None:
            known = (
                f"{name} != ?" if self.low is None else f"{name} {above} {show(column, self.low)}"
            )
        else:
            known = f"{name} {below} {show(column, self.high)}"
            known = known if self.low is None else f"{show(column, self.low)} {after} {known}"
        return f"({known} | {name} = ?)" if self.missing else known


def _codes(keys: Iterable[float]) -> frozenset[int]:
    return frozenset(int(key) for key in keys)


def _listed(column: Column, codes: frozenset[int], at_most: int) -> str:
    shown = [column.labels[code] for code in sorted(codes)[:at_most]]
    hidden = len(codes) - len(shown)
    return ", ".join(shown) + (f", … (+{hidden})" if hidden else "")
