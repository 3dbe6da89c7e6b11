"""A position in a loop of steps. It pulls steps as they are needed, keeps the latest for
stepping back, and reruns the loop for any that it has let go."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator

from algorithms.contract.steps import Step, Steps

_KEPT_CELLS = 20_000_000


class Replay:
    """`length` is known once the loop has ended. Use one from one thread at a time."""

    def __init__(
        self, start: Callable[[], Iterator[Step]], rows: int = 0, length: int | None = None
    ) -> None:
        self._start = start
        self._loop: Iterator[Step] | None = None
        self._pulled = 0
        self._kept: deque[Step] = deque(maxlen=min(max(_KEPT_CELLS // max(rows, 1) // 4, 3), 500))
        self.length = length
        self.furthest = 0

    def measure(self, seconds: float) -> None:
        """Learn the length by running the loop once more, if that takes no longer than this."""
        deadline, count = time.monotonic() + seconds, 0
        for step in self._start():
            count += step.explain is not None
            if time.monotonic() > deadline:
                return
        self.length = count

    def seeking(self, position: int) -> Steps[tuple[int, Step] | None]:
        """The step at `position`, or the last if there are fewer; None if there are none."""
        if self.length is not None:
            position = min(position, self.length - 1)
        position = max(position, 0)
        if self._loop is None or position < self._pulled - len(self._kept):
            self.close()
            self._loop = self._start()
        # One step ahead, so that the last step is known to be the last when it is shown.
        while self._pulled <= position + 1 and self._pulled != self.length:
            try:
                step = next(self._loop, None)
            except Exception:
                self.close()
                raise
            if step is None:
                self.length = self._pulled
            elif step.explain is not None:
                self._kept.append(step)
                self._pulled += 1
                self.furthest = max(self.furthest, self._pulled)
            yield Step(step.progress if step else None)
        if not self._kept:
            return None
        position = min(position, self._pulled - 1)
        return position, self._kept[position - self._pulled]

    def close(self) -> None:
        if isinstance(self._loop, Generator):
            self._loop.close()
        self._loop, self._pulled = None, 0
        self._kept.clear()
