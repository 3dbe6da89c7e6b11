"""One column at a glance: a thumbnail, warnings and statistics."""

from __future__ import annotations

import math

import numpy as np

from algorithms.compute.moments import known, label_weights, mean_and_deviation, quantiles
from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import Text, without_residue
from algorithms.plots.histogram import MOST_STACKED, histogram
from algorithms.report.blocks import Cell, Grid

_THUMBNAIL_ROWS = 5000
_LISTED_LABELS = 200


def thumbnail(table: Table, column: Column) -> Floats:
    """Bar heights that stack to at most 1, a row for each class and a last for rows without one.
    It reads a few thousand rows spread over the table, so it is quick enough to draw from."""
    rows: slice | np.ndarray = slice(None)
    if table.rows > _THUMBNAIL_ROWS:  # golden-ratio steps never fall into a pattern of the rows
        rows = (np.arange(_THUMBNAIL_ROWS) * 0.6180339887 % 1 * table.rows).astype(np.int64)
    classes = table.classes
    if classes is not None:
        few = len(classes.labels) <= MOST_STACKED
        classes = classes.changed(values=classes.values[rows]) if few else None
    counted = histogram(column.changed(values=column.values[rows]), bars=12)
    heights = np.atleast_2d(counted.heights(table.weights[rows], classes))
    return np.asarray(heights / (heights.sum(axis=0).max() or 1.0))


def warnings(table: Table, column: Column) -> tuple[Text, ...]:
    if not table.rows:
        return ()
    if column.missing == table.rows:
        return (Text("Every cell is missing."),)
    if table.rows > 1 and not column.varies:
        return (Text("It has only one value, so it tells nothing."),)
    if column.missing > table.rows / 2:
        return (Text("More than half of its cells are missing."),)
    return ()


def statistics(table: Table, column: Column) -> Grid:
    if column.labelled:
        return _label_counts(table, column)
    values, weights = known(column, table.weights)
    lines: list[tuple[Text, Cell]] = [(Text("Missing"), column.missing)]
    caption = None
    if len(values):
        mean, deviation = mean_and_deviation(values, weights)
        least, lower, median, upper, greatest = quantiles(values, weights, (0, 0.25, 0.5, 0.75, 1))
        places = (
            (Text("Minimum"), least),
            (Text("Lower quartile"), lower),
            (Text("Median"), median),
            (Text("Upper quartile"), upper),
            (Text("Maximum"), greatest),
            (Text("Mean"), without_residue(mean, deviation)),
        )
        dates = column.kind == "date"
        lines.append((Text("Distinct values"), len(np.unique(values))))
        lines += [(name, column.show(round(value)) if dates else value) for name, value in places]
        if not dates and (total := float(weights.sum())) > 1:
            lines.append((Text("Standard deviation"), deviation * math.sqrt(total / (total - 1))))
            caption = Text("This deviation divides by n − 1.")
    return Grid("", ["", ""], lines, caption=caption)


def _label_counts(table: Table, column: Column) -> Grid:
    totals = label_weights(column, table.weights)
    codes, caption = np.arange(len(totals)), None
    if len(totals) > _LISTED_LABELS:
        codes = np.argsort(-totals, kind="stable")[:_LISTED_LABELS]
        caption = Text(
            "The commonest {shown} of {count} labels.", shown=len(codes), count=len(totals)
        )
    names: list[Text | str] = [column.labels[code] for code in codes]
    counts = totals[codes].tolist()
    if column.missing:
        names.append(Text("Missing"))
        counts.append(float(table.weights[np.isnan(column.values)].sum()))
    whole = float(table.weights.sum()) or 1.0
    cells: list[list[Cell]] = [
        [name, count, 100 * count / whole] for name, count in zip(names, counts, strict=True)
    ]
    return Grid("", [Text("Label"), Text("Rows"), "%"], cells, digits=1, caption=caption)
