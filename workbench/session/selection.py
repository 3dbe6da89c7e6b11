"""One set of row ids, from which each view derives its own mask."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from algorithms.core.record import Bools, Ints


class Selection:
    """One made `by_outcome` was picked from a model's scores, such as its wrong rows."""

    def __init__(self, ids: Ints | None = None, *, by_outcome: bool = False) -> None:
        self.by_outcome = by_outcome
        given = np.empty(0, np.int64) if ids is None else np.asarray(ids, np.int64)
        # A flag for each id makes a mask one lookup; the last flag answers for all larger ids.
        self._flags = np.zeros(int(given.max(initial=0)) + 2, np.bool_)
        self._flags[given] = True
        self._count = int(np.count_nonzero(self._flags))

    @cached_property
    def ids(self) -> Ints:
        return np.flatnonzero(self._flags)

    def __len__(self) -> int:
        return self._count

    def mask(self, ids: Ints) -> Bools:
        if not self._count:
            return np.zeros(len(ids), np.bool_)
        return self._flags.take(ids, mode="clip")

    def plus(self, ids: Ints, *, by_outcome: bool = False) -> Selection:
        return Selection(np.concatenate([self.ids, ids]), by_outcome=by_outcome or self.by_outcome)
