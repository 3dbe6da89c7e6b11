"""Rows within the body that are not data: totals, subtotals and means, and the header again."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Bools, Floats, Ints
from workbench.files.kinds.cells import Numbers, Texts
from workbench.files.kinds.numerals import NAN, is_gap, numeral
from workbench.files.layout.rows import Row

_SUMS = (
    r"(?:grand |sub[ -]?)?totals?|sum|summe|gesamt|all|overall"
    r"|(?:[총소합누] ?)?계|총 ?합 ?계?|전 ?체|전 ?국|[総小合]?計|[总小合]计|итого|всего"
)
_MEANS = r"average|avg\.?|mean|평 ?균|平均"
_LABEL = re.compile(
    rf"(?:.{{1,30}}[ (\[])?(?:{_SUMS}|(?P<mean>{_MEANS}))[)\]]?(?: ?[:(].{{0,20}})?"
    r"|.{1,20}(?:합계|소계)|(?:sub)?total .{1,30}",
    re.IGNORECASE,
)
_LABELS_SEARCHED, _LABEL_COLUMNS, _MEASURES, _EDGE = 20_000, 12, 20, 5
_TOLERANCE = 2e-3
_SUM, _MEAN, _SUBTOTAL = 1, 2, 3
_NEVER_DATA = re.compile(r"(?i)sub[ -]?total|소 ?계|합 ?계|총 ?계")


@dataclass(frozen=True)
class Summaries:
    """Row numbers from 0. `sure` rows are labelled as summaries and agree with the rows that they
    cover. `suspected` rows do only one of the two."""

    sure: Ints
    suspected: Ints


def repeated_header(columns: Sequence[Numbers | Texts], lines: Sequence[Row]) -> Bools:
    """The rows that equal one of the header's lines, as where files were joined."""
    again = np.zeros(len(columns[0]), bool)
    for line in lines if len(columns) > 1 else ():
        same = np.ones(len(again), bool)
        for place, column in enumerate(columns):
            if isinstance(column, Numbers):
                value = numeral(line[place])
                same &= column.values == value.point if value else np.isnan(column.values)
                same &= bool(value) or is_gap(line[place])
            elif line[place] in column.cells:
                same &= column.codes == column.cells.index(line[place])
            else:
                same[:] = False
            if not same.any():
                break
        again |= same
    return again


def find_summaries(columns: Sequence[Numbers | Texts], decimal: str) -> Steps[Summaries]:
    count = len(columns[0])
    labels = [column for column in columns if isinstance(column, Texts)][:_LABEL_COLUMNS]
    # Rows with summary labels in the same columns are of one level, as all subtotals are.
    levels, (means, subtotals) = np.zeros(count, np.int64), np.zeros((2, count), bool)
    for place, column in enumerate(labels):
        sorts = _label_sorts(column)
        if sorts.any() and (sorts == 0).any():
            levels |= (sorts[column.codes] > 0).astype(np.int64) << place
            subtotals |= sorts[column.codes] == _SUBTOTAL
            means |= sorts[column.codes] == _MEAN
        yield Step()
    sure = np.zeros(count, bool)
    if levels.any() and count > 2:
        measures = yield from _measures(columns, levels == 0, decimal)
        keys = _keys(columns, levels == 0)
        inner_first = sorted(np.unique(levels[levels > 0]).tolist(), key=int.bit_count)
        for level in inner_first if len(measures.columns) else ():
            rows = np.flatnonzero(levels == level)
            agrees, covers = np.zeros(len(rows), bool), np.zeros(len(rows), bool)
            for groups, reach in _coverings(levels, rows, keys):
                covered = _compared(measures, levels == 0, groups, rows, means[rows])
                # A summary of one row shows nothing, so it needs others of its level that do.
                agrees |= reach & covered.agrees & ((covered.count > 1) | (len(rows) > 1))
                covers |= reach & covered.agrees & (covered.count > 1)
                yield Step()
            alone = _has_no_parts(levels, rows, keys) & ~agrees
            if 2 * agrees.sum() > (~alone).sum() and covers.any():
                sure[rows[agrees]] = True
                levels[rows[alone]] = 0
            else:
                edges = _at_edges(levels)[rows]
                sure[rows[covers & edges & (subtotals[rows] | edges.all())]] = True
    return Summaries(np.flatnonzero(sure), _suspected(columns, levels, sure, subtotals))


def summary_label(row: Row) -> str:
    return next((cell for cell in row.filled if _LABEL.fullmatch(cell)), row.excerpt)


def _label_sorts(column: Texts) -> Ints:
    """For each distinct cell: 0, or whether it names a sum, a mean, or surely a subtotal."""
    sorts = np.zeros(len(column.cells), np.int64)
    many = len(sorts) > _LABELS_SEARCHED
    edges = np.concatenate([column.codes[:_EDGE], column.codes[-_EDGE:]]).tolist()
    for code in edges if many else range(len(sorts)):
        if len(column.cells[code]) < 60 and (label := _LABEL.fullmatch(column.cells[code])):
            plain = _SUBTOTAL if _NEVER_DATA.search(label[0]) else _SUM
            sorts[code] = _MEAN if label["mean"] else plain
    return sorts


def _measures(columns: Sequence[Numbers | Texts], data: Bools, decimal: str) -> Steps[pd.DataFrame]:
    """The first columns of numbers."""
    measures: list[Floats] = []
    for column in columns:
        if isinstance(column, Numbers):
            measures.append(column.values)
        elif _holds_numbers(column, data):
            styles = np.array([(numeral(cell) or (NAN, NAN))[:2] for cell in column.cells])
            styles = styles[:, ::-1] if decimal == "," else styles
            measures.append(styles[column.codes, np.isnan(styles).sum(axis=0).argmin()])
            yield Step()
        if len(measures) == _MEASURES:
            break
    return pd.DataFrame(dict(enumerate(measures))).replace([np.inf, -np.inf], np.nan)


def _holds_numbers(column: Texts, data: Bools) -> bool:
    cells = [column.cells[code] for code in column.codes[data][:30].tolist()]
    return 2 * sum(numeral(cell) is not None for cell in cells) > sum(not is_gap(c) for c in cells)


def _keys(columns: Sequence[Numbers | Texts], data: Bools) -> list[tuple[Ints, Bools]]:
    """The columns that group the rows, as codes, each with the rows that name a group in it."""
    keys = []
    for column in columns[:_LABEL_COLUMNS]:
        if isinstance(column, Texts) and not _holds_numbers(column, data):
            blank = np.array([not cell for cell in column.cells])
            keys.append((column.codes, ~(blank | (_label_sorts(column) > 0))[column.codes]))
        elif isinstance(column, Numbers) and np.isin(column.values, range(1900, 2100)).all():
            keys.append((column.values.astype(np.int64), np.ones(len(data), bool)))
    return keys


def _coverings(
    levels: Ints, rows: Ints, keys: list[tuple[Ints, Bools]]
) -> Iterator[tuple[Ints, Bools]]:
    """Each way in which the summary `rows` may cover others: a group number for every row, and
    the summaries for which that way is possible."""
    everywhere = np.ones(len(rows), bool)
    yield np.zeros(len(levels), np.int64), _at_edges(levels)[rows]
    shared = [codes for codes, named in keys if named[rows].all()]
    if shared:
        frame = pd.DataFrame(dict(enumerate(shared)))
        yield frame.groupby(list(frame.columns)).ngroup().to_numpy().astype(np.int64), everywhere
    own = levels == levels[rows[0]]
    for bounds in (own, levels > 0) if len(rows) > 1 else ():
        # Neighbouring summaries, as a total and then a mean, cover the same rows.
        before = np.append(False, bounds[:-1])
        yield np.cumsum(before & ~bounds), everywhere  # each closes its rows
        yield np.cumsum(bounds & ~before), everywhere  # each opens them


def _has_no_parts(levels: Ints, rows: Ints, keys: list[tuple[Ints, Bools]]) -> Bools:
    """A town with no districts has only its subtotal, which is then its data."""
    alone = np.zeros(len(rows), bool)
    for codes, named in keys:
        alone |= named[rows].all() & ~np.isin(codes[rows], codes[levels == 0])
    return alone


def _at_edges(levels: Ints) -> Bools:
    """The summary rows that have no data above them, or none below."""
    labelled = levels > 0
    return np.minimum.accumulate(labelled) | np.minimum.accumulate(labelled[::-1])[::-1]


@dataclass(frozen=True)
class _Comparison:
    agrees: Bools
    count: Ints


def _compared(
    measures: pd.DataFrame, data: Bools, groups: Ints, rows: Ints, means: Bools
) -> _Comparison:
    """Whether each summary row's numbers, as printed, are the sums or means of its group."""
    grouped = measures[data].groupby(groups[data])
    total, mean, low, high = (
        grouped.agg(how).reindex(groups[rows]).to_numpy() for how in ("sum", "mean", "min", "max")
    )
    count = grouped.size().reindex(groups[rows], fill_value=0).to_numpy().astype(np.int64)
    given = measures.to_numpy()[rows]
    with np.errstate(all="ignore"):
        # The last printed digit: 1 for whole numbers, 0.1 for one decimal, and so on.
        digit = 10.0 ** -sum(np.abs(np.round(given, places) - given) > 1e-9 for places in range(4))
        slack = np.maximum(_TOLERANCE * np.abs(given), digit * (np.abs(given) >= 200 * digit))
        summed = (np.abs(given - total) <= slack) & ~means[:, None]
        averaged = np.abs(given - mean) <= digit * np.where(means[:, None], 0.501, 0.05)
    # A year or a code that all the rows share is no evidence, and nor is a column of zeros.
    shared = (low == high) & (given == low) & (count[:, None] > 1)
    judged = ~np.isnan(given) & ~np.isnan(low) & ~shared
    equal = (judged & (summed | averaged)).sum(axis=1)
    rates = (judged & ~summed & (low <= given) & (given <= high)).sum(axis=1)
    sums = (judged & summed).sum(axis=1)
    most = (2 * equal >= judged.sum(axis=1)) & (equal > 0)
    agrees = most | ((sums > 0) & (sums + rates == judged.sum(axis=1)))
    return _Comparison(agrees & ((count > 1) | (equal == judged.sum(axis=1))), count)


def _suspected(
    columns: Sequence[Numbers | Texts], levels: Ints, sure: Bools, subtotals: Bools
) -> Ints:
    """Labelled rows that do not add up, and a first or last row that does but has no label."""
    left = (levels > 0) & ~sure
    suspected = left & (sure.any() | subtotals | ((left.sum() <= 2) & _at_edges(levels)))
    kept = np.flatnonzero(~sure)
    rows = kept if sure.any() else slice(None)
    numbers = [column.values[rows] for column in columns[:_MEASURES] if isinstance(column, Numbers)]
    with np.errstate(all="ignore"):
        totals = [values.sum(where=~np.isnan(values)) for values in numbers]
        for place in (0, -1) if len(kept) > 4 else ():
            pairs = zip(totals, (values[place] for values in numbers), strict=True)
            agreeing = [np.isclose(total, 2 * own, 1e-4, 0) for total, own in pairs if abs(own) > 0]
            suspected[kept[place]] |= 2 * sum(agreeing) > len(agreeing)
    return np.flatnonzero(suspected)
