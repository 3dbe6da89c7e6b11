"""The random order of RIPPER's classes and rows, drawn as WEKA's JRip draws it."""

from __future__ import annotations

import numpy as np

from algorithms.compute.random_numbers import Shuffler
from algorithms.compute.sorting import ascending
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.report.thresholds import short

_ESCAPES = {"\\": "\\\\", "'": "\\'", '"': '\\"', "%": "\\%", "\t": "\\t", "\n": "\\n", "\r": "\\r"}


def seeded(table: Table, seed: int) -> Shuffler:
    """The seed picks a row, and the hash of that row's text is added to it."""
    row = Shuffler(seed).below(table.rows)
    used = {table.target, *(column.name for column in table.inputs)}
    text = ",".join(_cell(c, c.values[row]) for c in table.columns if c.name in used)
    code = 0
    for unit in np.frombuffer(text.encode("utf-16-le", "replace"), "<u2").tolist():
        code = (31 * code + unit + 2**31) % 2**32 - 2**31
    return Shuffler(code + seed)


def rarest_first(weights: Floats, shuffler: Shuffler) -> Ints:
    """The classes by their weights, with ties in a random order."""
    shuffled = Shuffler(shuffler.seed()).shuffled(np.arange(len(weights)))
    return shuffled[ascending(weights[shuffled])]


def dealt(rows: Ints, ranks: Ints, parts: int, shuffler: Shuffler) -> Ints:
    """The rows in `parts` stretches that each hold the classes alike. `ranks` numbers the classes
    of `rows` in their order."""
    by_class = rows[np.argsort(ranks.astype(np.min_scalar_type(ranks.max())), kind="stable")]
    classes = np.split(by_class, np.cumsum(np.bincount(ranks))[:-1])
    joined = np.concatenate([shuffler.shuffled(some) for some in classes if len(some)])
    return np.concatenate([joined[start::parts] for start in range(parts)])


def _cell(column: Column, value: float) -> str:
    if np.isnan(value):
        return "?"
    if not column.labelled:
        return short(None, value, 6)
    label = column.labels[int(value)]
    escaped = label.translate(str.maketrans(_ESCAPES))
    plain = escaped == label and label not in ("", "?") and not set(label) & set(" ,{}")
    return label if plain else f"'{escaped}'"
