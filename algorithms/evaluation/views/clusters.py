"""Sizes, profiles, and clusters against classes (Hubert and Arabie's adjusted Rand index, 1985)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from algorithms.compute.linear.assignment import best_pairs
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Text
from algorithms.report.blocks import Cell, Grid, Reply, Report
from algorithms.report.formula import Formula, Fraction

_LARGEST_SHOWN = 100
_MATCHED_CELLS = 4_000_000


def cluster_names(count: int) -> list[Text]:
    return [Text("Cluster {number}", number=number) for number in range(1, count + 1)]


class _Groups:
    """The groups that summaries show: the clusters, or the largest of very many, then noise.
    `places` holds each row's group, or one past the last for a row in none of them."""

    def __init__(self, table: Table, labels: Ints, names: Sequence[Label]) -> None:
        count = len(names)
        sizes = np.bincount(labels + 1, minlength=count + 1)
        shown = np.sort(np.argsort(-sizes[1:], kind="stable")[:_LARGEST_SHOWN])
        self.names = [names[cluster] for cluster in shown]
        if sizes[0]:
            shown = np.append(shown, -1)
            self.names.append(Text("Noise"))
        lookup = np.full(count + 1, len(shown))
        lookup[shown + 1] = np.arange(len(shown))
        self.clusters = shown
        self.places, self.sizes, self._ids = lookup[labels + 1], sizes[shown + 1], table.ids
        self.caption = None
        if count > _LARGEST_SHOWN:
            self.caption = Text(
                "The largest {shown} of {count} clusters are shown.",
                shown=_LARGEST_SHOWN,
                count=count,
            )

    def __len__(self) -> int:
        return len(self.names)

    def select(self, group: int) -> Reply:
        return Reply(rows=self._ids[self.places == group] if group < len(self) else self._ids)


def sizes(table: Table, labels: Ints, names: Sequence[Label]) -> Grid:
    groups = _Groups(table, labels, names)
    return Grid(
        "",
        groups.names,
        groups.sizes[None],
        [Text("Rows")],
        on_cell=lambda row, column: groups.select(column),
        by_column=True,
        caption=groups.caption,
    )


def profiles(
    columns: Sequence[str], table: Table, labels: Ints, names: Sequence[Label]
) -> Steps[Report]:
    groups = _Groups(table, labels, names)
    cells: list[list[Cell]] = [[*groups.sizes.tolist(), table.rows]]
    shades = [np.zeros(len(groups) + 1)]
    for place, name in enumerate(columns):
        column = table[name]
        known = ~np.isnan(column.values) & (table.weights > 0)
        profile = _commonest if column.labelled else _means
        line, shade = profile(
            column, column.values[known], groups.places[known], table.weights[known], len(groups)
        )
        cells.append(line)
        shades.append(np.clip(np.nan_to_num(np.append(shade, 0.0)), -1, 1))
        yield Step(place / len(columns))
    grid = Grid(
        Text("Profiles in original units"),
        [*groups.names, Text("All rows")],
        cells,
        [Text("Rows"), *columns],
        shade=np.array(shades),
        on_cell=lambda row, column: groups.select(column),
        by_column=True,
        caption=groups.caption,
    )
    return (grid,)


def explain_profiles() -> Report:
    return (
        Text(
            "Each cell is a mean or the commonest label. Its colour shows how far it lies above or "
            "below all rows. Click a cell to select that cluster."
        ),
    )


def against_classes(table: Table, labels: Ints, names: Sequence[Label]) -> Report:
    groups, classes = _Groups(table, labels, names), table.y
    codes, width = classes.codes, len(groups) + 1
    known = codes >= 0
    pairs = codes[known] * width + groups.places[known]
    counts = np.bincount(pairs, minlength=len(classes.labels) * width).reshape(-1, width)[:, :-1]
    matching = match_classes(codes, labels)
    stands_for = np.full(len(names) + 1, -1)
    if matching is not None:
        stands_for[matching.clusters] = matching.classes
    grid = Grid(
        Text("Clusters against {target}", target=classes.name),
        groups.names,
        counts,
        classes.labels,
        shade=counts / np.maximum(counts.sum(axis=1, keepdims=True), 1),
        strong=np.arange(len(counts))[:, None] == stands_for[groups.clusters],
        on_cell=lambda row, column: Reply(
            rows=table.ids[(codes == row) & (groups.places == column)]
        ),
        caption=groups.caption,
    )
    together, expected, most = _pairs(codes[known], labels[known] + 1)
    working = Fraction((together, " − ", expected), (most, " − ", expected))
    index = adjusted_rand(codes[known], labels[known])
    note = Text("The classes played no part in the clustering. Click a cell to select its rows.")
    rand = Formula(Text("adjusted Rand index"), " = ", working, " = ", index)
    if matching is None:
        return grid, rand, note
    note = Text(
        "Incorrectly clustered: {count} of {rows} rows ({share:.2%}), which lie outside the bold "
        "cells. The classes played no part in the clustering. Click a cell to select its rows.",
        count=matching.incorrect,
        rows=np.count_nonzero(known),
        share=matching.incorrect / np.count_nonzero(known),
    )
    return grid, rand, note


@dataclass(frozen=True, eq=False)
class Matching:
    """`clusters[i]` stands for `classes[i]`. Every other row with a class is `incorrect`."""

    clusters: Ints
    classes: Ints
    incorrect: int


def match_classes(codes: Ints, labels: Ints) -> Matching | None:
    """Pair clusters with classes, one to one, so that most rows agree, as WEKA does. Noise stands
    for no class. None if no row has a class, or there are too many pairs to try."""
    clusters, classes = int(labels.max(initial=0)) + 1, int(codes.max(initial=-1)) + 1
    if not 0 < clusters * classes <= _MATCHED_CELLS:
        return None
    both = (codes >= 0) & (labels >= 0)
    counts = np.bincount(labels[both] * classes + codes[both], minlength=clusters * classes)
    counts = counts.reshape(clusters, classes)
    paired = np.arange(clusters), counts.argmax(axis=1)
    if clusters > classes:
        paired = counts.argmax(axis=0), np.arange(classes)
    # Mostly the first choices do not clash, which spares loading the solver.
    if any(len(np.unique(side)) < len(side) for side in paired):
        paired = best_pairs(counts)
    return Matching(*paired, int(np.count_nonzero(codes >= 0) - counts[paired].sum()))


def adjusted_rand(first: Ints, second: Ints) -> float:
    """Noise, -1, counts as one more group."""
    together, expected, most = _pairs(first + 1, second + 1)
    return 1.0 if most == expected else (together - expected) / (most - expected)


def explain_rand() -> Report:
    chance = Text("expected")
    return (
        Text(
            "Each cluster stands for at most one class and each class for at most one cluster, "
            "chosen so that most rows agree. The other rows, noise included, count as incorrectly "
            "clustered."
        ),
        Text(
            "The adjusted Rand index counts the pairs of rows that share both a cluster and a "
            "class. It is 1 when clusters and classes agree, and near 0 for chance."
        ),
        Formula(Fraction((Text("pairs"), " − ", chance), (Text("maximum"), " − ", chance))),
    )


def _pairs(first: Ints, second: Ints) -> tuple[float, float, float]:
    """Pairs of rows that are together in both groupings: found, expected and at most."""

    def together(labels: Ints) -> float:
        counts = np.unique(labels, return_counts=True)[1].astype(np.float64)
        return float(counts @ (counts - 1) / 2)

    one, other = together(first), together(second)
    both = together(first * (second.max(initial=0) + 1) + second)
    return both, one * other / max(len(first) * (len(first) - 1) / 2, 1), (one + other) / 2


def _means(
    column: Column, values: Floats, places: Ints, weights: Floats, count: int
) -> tuple[list[Cell], Floats]:
    low, width = values.min(), np.ptp(values) or 1.0
    unit = (values - low) / width
    overall = np.average(unit, weights=weights)
    deviation = np.sqrt(np.average((unit - overall) ** 2, weights=weights))
    with np.errstate(invalid="ignore", divide="ignore"):
        sums = np.bincount(places, unit * weights, count)[:count]
        means = sums / np.bincount(places, weights, count)[:count]
        shade = (means - overall) / (2 * deviation)
    shown = low + np.append(means, overall) * width
    if column.kind == "date":
        return [column.show(mean) for mean in shown.round()], shade
    return shown.tolist(), shade


def _commonest(
    column: Column, values: Floats, places: Ints, weights: Floats, count: int
) -> tuple[list[Cell], Floats]:
    width = len(column.labels)
    counts = np.bincount(places * width + values.astype(np.int64), weights, (count + 1) * width)
    counts = counts.reshape(-1, width).astype(np.float64)
    counts[-1] = counts.sum(axis=0)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    best = shares.argmax(axis=1)
    top = shares.max(axis=1)
    cells: list[Cell] = [
        Text("{label} ({share:.0%})", label=column.labels[code], share=share) if share else None
        for code, share in zip(best, top, strict=True)
    ]
    return cells, np.where(top > 0, top - shares[-1, best], 0.0)[:-1]
