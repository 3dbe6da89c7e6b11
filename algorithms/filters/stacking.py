"""The cells of several columns, one under another."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

import numpy as np

from algorithms.compute.labels import by_label
from algorithms.core.table import Column
from algorithms.filters.edits.conversion import as_labels


def kinds_differ(parts: Sequence[Column]) -> bool:
    """A part without a single value fits any kind, and nominal fits text."""
    return len({part.labelled or part.kind for part in _filled(parts)}) > 1


def stacked(parts: Sequence[Column]) -> Column:
    """It takes the first part's name and role. Where kinds differ, every cell becomes a label, so
    that none is lost."""
    first, filled = parts[0], _filled(parts) or [parts[0]]
    if not kinds_differ(parts) and not filled[0].labelled:
        values = np.concatenate([part.values for part in parts])
        return first.changed(values=values, kind=filled[0].kind, labels=(), ordered=False)
    parts = [as_labels(part) for part in parts]
    labels = tuple(dict.fromkeys(chain.from_iterable(part.labels for part in parts)))
    codes = {label: float(code) for code, label in enumerate(labels)}
    cells = [by_label(part, np.array([codes[label] for label in part.labels])) for part in parts]
    return first.changed(
        values=np.concatenate(cells),
        kind="text" if filled[0].kind == "text" else "nominal",
        labels=labels,
        ordered=first.ordered and labels == first.labels,
    )


def _filled(parts: Sequence[Column]) -> list[Column]:
    return [part for part in parts if part.missing < len(part.values)]
