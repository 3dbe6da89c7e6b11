"""How much each column tells about the target: taken alone, or by ReliefF among the others.

Gain and gain ratio follow Quinlan (1993) and χ² Liu and Setiono (1995). As in WEKA, numbers are
first cut by MDL, and rows that lack the column are shared among its values. Correlation is |r|
between numbers, the correlation ratio η between a number and labels, and Cramér's V between labels;
with two labels, both of those equal |r|.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from algorithms.compute import pool
from algorithms.compute.moments import known, magnitude
from algorithms.contract.steps import WHOLE, Step, Steps, finish
from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text, format_number
from algorithms.filters.columns.discretize import equal_frequency, interval_labels
from algorithms.filters.columns.mdl import entropy, mdl_cuts
from algorithms.filters.selection.relief import relief, sample_sizes
from algorithms.report.blocks import Grid, Report
from algorithms.report.chart import Axis, Bars, Chart, Labels
from algorithms.report.formula import Formula, Fraction, Root, Sup, joined

Measure: TypeAlias = Literal["info-gain", "gain-ratio", "chi2", "correlation", "relieff"]

MEASURES: dict[Measure, str] = {
    "info-gain": N_("Information gain"),
    "gain-ratio": N_("Gain ratio"),
    "chi2": N_("Chi-squared (χ²)"),
    "correlation": N_("Correlation"),
    "relieff": N_("ReliefF"),
}
WEKA_FILTER = "weka.filters.supervised.attribute.AttributeSelection"
NEIGHBOURS = 10
TARGET_GROUPS = 5
SHOWN_BARS = 20
_MAX_COUNTS = 30_000_000


@dataclass(frozen=True, eq=False)
class Ranking:
    """The input columns, best first. ReliefF's scores are their `misses` less their hits."""

    measure: Measure
    names: tuple[str, ...]
    scores: Floats
    misses: Floats | None = None


def rank(table: Table, measure: Measure, neighbours: int = NEIGHBOURS) -> Steps[Ranking]:
    """Columns with equal scores, such as the many that MDL leaves uncut, go by correlation."""
    columns = table.inputs
    target = table.y if measure == "correlation" else as_classes(table)

    def score(column: Column) -> Steps[float]:
        yield Step()
        if measure == "correlation":
            return _correlation(*_condensed(column, target, table.weights))[0]
        _, counts = yield from _cross_table(column, target, table.weights)
        return _from_counts(counts, measure)[0]

    jobs = [score(column) for column in columns if measure != "relieff"]
    found, misses = [], None
    if measure == "relieff":
        misses, hits = yield from relief(table, target, neighbours)
        found = (misses - hits).tolist()
    elif table.rows > 50_000:  # threads pay only where a column is long
        found = yield from pool.together(jobs)
    for place in range(len(found), len(jobs)):
        found.append((yield from WHOLE.part(place, len(jobs)).quietly(jobs[place])))
    scores = np.array(found, dtype=np.float64)
    _, places, sharing = np.unique(scores.round(12), return_inverse=True, return_counts=True)
    second = np.zeros(len(columns))
    for place in np.flatnonzero(sharing[places] > 1).tolist():
        cells = _condensed(columns[place], table.y, table.weights)
        second[place] = round(_correlation(*cells)[0], 12)
        yield Step(1.0)
    order = np.lexsort((-second, -places))
    names = tuple(columns[place].name for place in order)
    return Ranking(measure, names, scores[order], None if misses is None else misses[order])


def working(table: Table, ranking: Ranking, place: int) -> Report:
    """For the column at a place: a sentence, the formula, and the counts that it is worked from."""
    name, measure = ranking.names[place], ranking.measure
    column, named = table[name], {"name": name, "target": table.target}
    if ranking.misses is not None:
        misses, score = float(ranking.misses[place]), float(ranking.scores[place])
        rule = Text("difference to misses"), " − ", Text("difference to hits")
        return (
            Text(
                "Each row is compared with its nearest rows of other classes, the misses, and of "
                "its own class, the hits. These are their mean differences in {name}, from 0 to 1.",
                name=name,
            ),
            Formula("W = ", *rule, " = ", misses, " − ", misses - score, " = ", score),
        )
    if measure == "correlation":
        formula = _correlation(column, table.y, table.weights)[1]
        return (
            Text("This is how closely {name} goes with {target}, from 0 to 1.", **named),
            formula,
        )
    target = as_classes(table)
    labels, counts = finish(_cross_table(column, target, table.weights))
    if len(labels) < 2 and not column.labelled:
        sentence = Text("No cut in {name} tells enough about {target}, so it scores 0.", **named)
    elif measure == "chi2":
        sentence = Text(
            "χ² adds up how far the counts are from those expected if {name} had nothing to do "
            "with {target}.",
            **named,
        )
    elif measure == "gain-ratio":
        sentence = Text(
            "The gain of {name} is divided by its own entropy, so that having many values is no "
            "advantage.",
            **named,
        )
    else:
        sentence = Text("Knowing {name} lowers the entropy of {target} by this many bits.", **named)
    caption = None
    if column.missing:
        caption = Text("Rows that lack {name} are shared among its values.", **named)
    grid = Grid(name, target.labels, counts, labels, digits=1, caption=caption)
    return (sentence, _from_counts(counts, measure, explained=True)[1], grid)


def ranking_chart(ranking: Ranking, kept: int | None = None, first: int = 0) -> Chart:
    """A page of bars from place `first`, grey from place `kept` on."""
    places = np.arange(first, min(first + SHOWN_BARS, len(ranking.names)))
    groups = np.where(places < (len(ranking.names) if kept is None else kept), 0, -1)
    caption = None
    if len(places) < len(ranking.names):
        caption = Text(
            "Places {first} to {last} of {count} are shown.",
            first=first + 1,
            last=first + len(places),
            count=len(ranking.names),
        )
    bars = Bars(
        np.arange(len(places), dtype=np.float64),
        ranking.scores[places],
        groups=groups,
        horizontal=True,
    )
    names = Axis("", [ranking.names[place] for place in places], reverse=True)
    longest = float(ranking.scores.max(initial=0.0)) or 1.0
    figures = [format_number(score) for score in bars.heights.tolist()]
    least = float(bars.heights.min(initial=0.0))
    longest = max(longest, -least)
    layers = (bars, Labels(np.maximum(bars.heights, 0) + 0.06 * longest, bars.positions, figures))
    scores = Axis(Text(MEASURES[ranking.measure]), limits=(least, 1.14 * longest))
    return Chart(Text("Ranking"), scores, names, layers, caption)


def target_note(table: Table, measure: Measure) -> tuple[Text, ...]:
    sampled = _sample_note(table) if measure == "relieff" else ()
    if table.y.labelled or measure == "correlation":
        return sampled
    note = Text(
        "For this measure, {target} is cut into at most {count} groups of equal size.",
        target=table.target,
        count=TARGET_GROUPS,
    )
    return note, *sampled


def _sample_note(table: Table) -> tuple[Text, ...]:
    rows = int(np.count_nonzero(~np.isnan(table.y.values) & (table.weights > 0)))
    among, probed = sample_sizes(rows, len(table.inputs))
    note = Text(
        "ReliefF looks at a sample of {probed} rows, and seeks their neighbours among {among}.",
        probed=probed,
        among=among,
    )
    return (note,) if probed < rows else ()


def telling_cuts(column: Column, target: Column, weights: Floats) -> Steps[Floats]:
    """Where MDL cuts a number for ranking."""
    return mdl_cuts(*_condensed(column, target, weights), ranking=True)


def _condensed(column: Column, target: Column, weights: Floats) -> tuple[Column, Column, Floats]:
    """A sparse column's listed rows, and for each class a row that stands for its zeros."""
    if column.block is None or not target.labelled:
        return column, target, weights
    rows, values = column.block.listed(column.place)
    classes, totals = (
        len(target.labels),
        np.bincount(target.codes + 1, weights, len(target.labels) + 1),
    )
    listed = np.bincount(
        np.fmax(target.values[rows], -1).astype(np.int64) + 1, weights[rows], classes + 1
    )
    zeros = np.where(totals - listed > 1e-9 * totals, totals - listed, 0.0)[1:]
    return (
        Column(column.name, np.append(values, np.zeros(classes))),
        target.changed(values=np.append(target.values[rows], np.arange(classes))),
        np.append(weights[rows], zeros),
    )


def as_classes(table: Table) -> Column:
    if table.y.labelled:
        return table.y
    return cut_at(table.y, equal_frequency(*known(table.y, table.weights), TARGET_GROUPS))


def cut_at(column: Column, cuts: Floats) -> Column:
    codes = np.where(np.isnan(column.values), np.nan, np.searchsorted(cuts, column.values))
    return Column(column.name, codes, "nominal", interval_labels(column, cuts))


def _cross_table(
    column: Column, target: Column, weights: Floats
) -> Steps[tuple[Sequence[str], Floats]]:
    column, target, weights = _condensed(column, target, weights)
    if not column.labelled:
        column = cut_at(column, (yield from mdl_cuts(column, target, weights, ranking=True)))
    counts = _counted(column, target, weights)
    lacking, counts = counts[0], counts[1:]
    if counts.any():
        counts = counts + np.outer(counts.sum(axis=1) / counts.sum(), lacking)
    return column.labels, counts


def _counted(column: Column, target: Column, weights: Floats) -> Floats:
    """Weights by label and class, under a first row for the rows that lack a label."""
    height, width = len(column.labels) + 1, len(target.labels) + 1
    if height * width > _MAX_COUNTS:
        raise Problem(
            "{name} and {target} have too many labels to compare. Merge rare labels first.",
            name=column.name,
            target=target.name,
        )
    places = (column.codes + 1) * width + target.codes + 1
    counts = np.bincount(places, weights, height * width).astype(np.float64, copy=False)
    return counts.reshape(height, width)[:, 1:]


def _from_counts(
    counts: Floats, measure: Measure, *, explained: bool = False
) -> tuple[float, Formula]:
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return 0.0, Formula(Text(MEASURES[measure]), " = ", 0)
    sizes, total = counts.sum(axis=1), float(counts.sum())
    if measure == "chi2":
        expected = np.outer(sizes / total, counts.sum(axis=0))
        score = float(((counts - expected) ** 2 / expected).sum())
        pairs = zip(counts.flat[:4].tolist(), expected.flat[:4].tolist(), strict=True)
        terms = joined(" + ", [Fraction(Sup(("(", o, " − ", e, ")"), "2"), e) for o, e in pairs])
        more = " + …" if counts.size > 4 else ""
        return score, Formula("χ² = ", *terms, more, " = ", score)
    before, split = entropy(counts.sum(axis=0)), entropy(sizes)
    gain = max(before + split - entropy(counts.ravel()), 0.0)
    if measure == "gain-ratio":
        ratio = gain / split if split > 0 else 0.0
        named = Fraction(Text("gain"), Text("split information"))
        return ratio, Formula(named, " = ", Fraction(gain, split), " = ", ratio)
    branches = zip(sizes.tolist(), counts, strict=True) if explained else ()
    terms = joined(" + ", [(Fraction(n, total), " × ", entropy(row)) for n, row in branches], 5)
    return gain, Formula(Text("gain"), " = ", before, " − (", *terms, ") = ", gain)


def _correlation(column: Column, target: Column, weights: Floats) -> tuple[float, Formula]:
    none = 0.0, Formula(Text("Correlation"), " = ", 0)
    if column.labelled and target.labelled:
        counts = _counted(column, target, weights)[1:]
        freedom = int(min(counts.any(axis=0).sum(), counts.any(axis=1).sum())) - 1
        if freedom < 1:
            return none
        chi2, total = _from_counts(counts, "chi2")[0], float(counts.sum())
        v = min(math.sqrt(chi2 / total / freedom), 1.0)
        named, filled = Fraction("χ²", "n × (k − 1)"), Fraction(chi2, (total, " × ", freedom))
        return v, Formula(Text("Cramér's V"), " = ", Root(named), " = ", Root(filled), " = ", v)
    if column.labelled:
        column, target = target, column
    both = np.isfinite(column.values) & np.isfinite(target.values) & (weights > 0)
    x, y, weights = column.values[both], target.values[both], weights[both]
    if not len(x) or x.min() == x.max() or y.min() == y.max():
        return none
    x, x_unit = _centred(x, weights)
    spread = float((x * x * weights).sum())
    if target.labelled:
        codes = y.astype(np.int64)
        sizes = np.bincount(codes, weights)
        between = float((np.bincount(codes, x * weights) ** 2 / np.where(sizes, sizes, 1)).sum())
        eta = min(math.sqrt(between / spread), 1.0) if spread else 0.0
        named = Fraction(Text("squares between groups"), Text("all squares"))
        filled = Fraction(between * x_unit * x_unit, spread * x_unit * x_unit)
        return eta, Formula("η = ", Root(named), " = ", Root(filled), " = ", eta)
    y, y_unit = _centred(y, weights)
    dot = abs(float((x * y * weights).sum()))
    x_norm, y_norm = math.sqrt(spread), math.sqrt(float((y * y * weights).sum()))
    r = min(dot / x_norm / y_norm, 1.0) if x_norm and y_norm else 0.0
    filled = Fraction(dot * x_unit * y_unit, (x_norm * x_unit, " × ", y_norm * y_unit))
    return r, Formula("|r| = ", Fraction("|x · y|", "‖x‖ × ‖y‖"), " = ", filled, " = ", r)


def _centred(values: Floats, weights: Floats) -> tuple[Floats, float]:
    unit = magnitude(values)
    scaled = values / unit
    return scaled - (scaled * weights).sum() / weights.sum(), unit
