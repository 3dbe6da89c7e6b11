"""Cronbach's alpha: how consistently the items of a scale measure one thing.

It is the raw alpha, from the items' covariances over the rows that the factor analysis used.
Reversing an item changes only the signs of its covariances, so its range need not be known.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from algorithms.contract.views import View
from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.text import Label, Text
from algorithms.methods.reduce.factors.solution import Solution, factor_names
from algorithms.report.blocks import Cell, Grid, Reply, Report
from algorithms.report.formula import Formula, Fraction


@dataclass(frozen=True, eq=False)
class Scale:
    """Items that are added up to one score. `covariances` has shape (items, items), and is that
    of the items after those that are `reversed` have been turned round."""

    items: list[str]
    reversed: Bools
    covariances: Floats

    @staticmethod
    def of(model: Solution, columns: Ints, reverse: Bools) -> Scale:
        correlations = model.correlations
        sample = np.sqrt(correlations.count / (correlations.count - 1))
        deviations = correlations.encoder.spread[columns] * np.where(reverse, -sample, sample)
        covariances = correlations.matrix[np.ix_(columns, columns)] * np.outer(
            deviations, deviations
        )
        return Scale([correlations.names[column] for column in columns], reverse, covariances)

    @property
    def alpha(self) -> float:
        """NaN for fewer than two items, or for a total that never varies."""
        return float(_alpha(len(self.items), self.covariances.trace(), self.covariances.sum()))

    @property
    def alphas_without(self) -> Floats:
        """For each item, the alpha of the others."""
        own = self.covariances.diagonal()
        return _alpha(len(self.items) - 1, own.sum() - own, self._rest_variances)

    @property
    def rest_correlations(self) -> Floats:
        """Each item's correlation with the sum of the others."""
        own, rest = self.covariances.diagonal(), self._rest_variances
        usable = (rest > 1e-12 * own) & (own > 0)
        spread = np.sqrt(np.where(usable, rest, np.nan)) * np.sqrt(own)
        return np.asarray((self.covariances.sum(axis=1) - own) / spread)

    @property
    def _rest_variances(self) -> Floats:
        matrix = self.covariances
        return np.asarray(matrix.sum() - 2 * matrix.sum(axis=1) + matrix.diagonal())

    def facts(self) -> dict[str, Any]:
        return {
            "items": self.items,
            "reversed": [self.items[place] for place in np.flatnonzero(self.reversed)],
            "alpha": self.alpha,
            "alpha_if_deleted": self.alphas_without,
        }


def whole_scale(model: Solution) -> Scale:
    """All the inputs as they stand, which is how SPSS reports them."""
    size = len(model.loadings)
    return Scale.of(model, np.arange(size), np.zeros(size, np.bool_))


def keyed_scale(model: Solution) -> Scale:
    """All the inputs, with those reversed that load negatively on the first unrotated factor."""
    return Scale.of(model, np.arange(len(model.loadings)), model.unrotated[:, 0] < 0)


def factor_scales(model: Solution) -> list[Scale]:
    """For each factor, the items that load most on it, reversed where the loading is negative."""
    owners = np.abs(model.loadings).argmax(axis=1)
    members = (np.flatnonzero(owners == factor) for factor in range(model.count))
    return [Scale.of(model, own, model.loadings[own, f] < 0) for f, own in enumerate(members)]


def view(model: Solution) -> View:
    return View("reliability", Text("Reliability"), partial(_tables, model), explain=_about)


def _alpha(count: int, variances: Floats, total: Floats) -> Floats:
    usable = (total > 1e-12 * variances) & (count > 1)
    return count / max(count - 1, 1) * (1 - variances / np.where(usable, total, np.nan))


def _tables(model: Solution) -> Report:
    by_factor, factors = factor_scales(model), factor_names(model.count)
    scales = [*by_factor, whole_scale(model)]
    names: list[Label] = [*factors, Text("All items as they stand")]
    if (keyed := keyed_scale(model)).reversed.any():
        scales.append(keyed)
        names.append(Text("All items, keyed alike"))
    summary = Grid(
        Text("Cronbach's alpha"),
        [Text("Number of items"), Text("Reversed"), "α"],
        [[len(scale.items), int(scale.reversed.sum()), scale.alpha] for scale in scales],
        names,
        on_cell=lambda row, column: Reply(_working(scales[row])),
    )
    items: list[Label] = []
    cells: list[list[Cell]] = []
    raises: list[bool] = []
    for factor, scale in zip(factors, by_factor, strict=True):
        for item, turned in zip(scale.items, scale.reversed, strict=True):
            items.append(Text("{item} (reversed)", item=item) if turned else item)
        without = scale.alphas_without
        cells += [[factor, r, a] for r, a in zip(scale.rest_correlations, without, strict=True)]
        raises += (without > scale.alpha).tolist()
    each = Grid(
        Text("Each item within its factor"),
        [Text("Factor"), Text("Correlation with the rest"), Text("α without the item")],
        cells,
        items,
        strong=np.outer(raises, [False, False, True]),
        caption=Text("A bold alpha is higher than that of the whole factor."),
    )
    return summary, each


def _working(scale: Scale) -> Report:
    count, matrix = len(scale.items), scale.covariances
    if np.isnan(scale.alpha):
        return (Text("Alpha needs at least two items whose sum varies."),)
    sentence = Text(
        "The items' own variances are set against the variance of their sum. Items: {names}.",
        names=scale.items,
    )
    share = Fraction(matrix.trace(), matrix.sum())
    factor = Fraction(count, count - 1)
    return sentence, Formula("α = ", factor, " × (1 − ", share, ") = ", scale.alpha)


def _about() -> Report:
    share = Fraction(Text("sum of the items' variances"), Text("variance of their sum"))
    return (
        Text(
            "Cronbach's alpha says how consistently k items measure one thing; 0.7 or more is "
            "usually asked for. Each item counts for the factor that it loads most on, and is "
            "reversed if that loading is negative. Click an alpha to see its arithmetic."
        ),
        Formula("α = ", Fraction("k", "k − 1"), " × (1 − ", share, ")"),
    )
