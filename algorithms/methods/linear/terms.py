"""What the two regressions share: reference labels, the names of terms, and their intervals."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from algorithms.compute.encoding import Encoder
from algorithms.compute.linear.design import DAY, MANY_LABELS, Design
from algorithms.contract.steps import Steps
from algorithms.core.record import Bools, Floats, Ints, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Label, Text
from algorithms.plots.weighted_sum import sum_grid
from algorithms.report.blocks import Report


def ridge_setting(default: float) -> float:
    help = N_("A penalty on large weights. A larger one gives a smoother, more cautious model.")
    return setting(default, N_("Ridge"), help=help, ge=0.0, le=1e12)


def reference_design(table: Table) -> Steps[Design]:
    """Standardised numbers, and an indicator for each label but one, the column's reference."""
    encoder = yield from Encoder.fitting(table, "standard")
    return Design.choosing(encoder, table, _all_but_the_reference)


def _all_but_the_reference(counts: Ints) -> Ints:
    # Among many labels the first may have a row or two, too few to compare the others with.
    occurring = np.flatnonzero(counts)
    reference = counts.argmax() if len(occurring) > MANY_LABELS + 1 else occurring[0]
    return np.asarray(occurring[occurring != reference])


def left_out(design: Design, entered: Bools) -> tuple[Text, ...]:
    """The notice that names the inputs which did not enter."""
    if entered.all():
        return ()
    names = design.only(~entered).names
    return (Text("Left out because other inputs determine them: {names}.", names=names),)


def term_names(design: Design) -> list[Label]:
    """The intercept, then each input."""
    names: list[Label] = [Text("intercept")]
    for name, column in zip(design.names, design.sources, strict=True):
        names.append(Text("{name} (days)", name=name) if column.kind == "date" else name)
    return names


def references(design: Design, table: Table) -> Report:
    """Which label the others of each column are compared with."""
    kept, found = set(design.names), []
    for column in design.encoder.columns:
        if column.labelled:
            codes = np.unique(table[column.name].codes)
            names = [f"{column.name}={column.labels[code]}" for code in codes[codes >= 0]]
            found += [name for name in names if name not in kept] if kept & set(names) else []
    return (Text("Labels are compared with: {labels}.", labels=found),) if found else ()


def worked_terms(design: Design, coefficients: Floats, row: Table) -> Report:
    """One row's products in the inputs' own units, after a word on how its dates are counted."""
    values, (first, *names) = design.raw(row), term_names(design)
    dates = [
        Text(
            "{name} is {date}, which is {days} days after 1970-01-01.",
            name=column.name,
            date=column.show(round(value * DAY)),
            days=value,
        )
        for column, value in zip(design.sources, values, strict=True)
        if column.kind == "date" and np.isfinite(value)
    ]
    return *dates, sum_grid(first, names, coefficients, values)


@dataclass(frozen=True, eq=False)
class Estimates:
    """Coefficients with their standard `errors`, which are NaN where there is none. `freedom` is
    that of Student's t, and is infinite for the normal distribution."""

    values: Floats
    errors: Floats
    freedom: float = np.inf

    @staticmethod
    def of(values: Floats, errors: Floats, freedom: float = np.inf) -> Estimates:
        """`errors` may be empty, or 0 for an input that was left out."""
        known = errors.reshape(values.shape) if errors.size else np.zeros(values.shape)
        return Estimates(values, np.where(known > 0, known, np.nan), freedom)

    @property
    def tested(self) -> bool:
        return bool(np.isfinite(self.errors).any())

    @property
    @np.errstate(all="ignore")
    def ratios(self) -> Floats:
        """Each coefficient over its error: t or z."""
        return self.values / self.errors

    @property
    def p_values(self) -> Floats:
        from scipy.special import stdtr

        return np.asarray(2 * stdtr(self.freedom, -np.abs(self.ratios)))

    @property
    def multiplier(self) -> float:
        """How many errors a 95% interval reaches to each side."""
        from scipy.special import stdtrit

        return float(stdtrit(min(self.freedom, 1e12), 0.975))

    @property
    @np.errstate(all="ignore")
    def intervals(self) -> Floats:
        """The low and high end of each 95% interval, along a last axis."""
        reach = self.multiplier * self.errors
        return np.stack([self.values - reach, self.values + reach], axis=-1)
