"""A loop that yields. Running drains it, Stop stops pulling, and the player pulls one step."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import TypeAlias, TypeVar

from algorithms.core.record import Record
from algorithms.report.blocks import Report
from algorithms.report.question import Question

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Step:
    """A pause in the loop. One with no `explain` only reports progress, and replays skip it.

    `explain` gives a sentence, a formula with the numbers in it, and a picture. It may be called
    long after, so bind its values with `partial` and never modify an array that it holds.
    `inside` reruns the step in finer parts. While a run goes on, the window draws `live` steps,
    and Stop keeps the model that `so_far` gives. `ask` gives the questions that `explain`
    answers, and is called as late. `stage` names the work in hand, beside the progress bar.
    """

    progress: float | None = None
    explain: Callable[[], Report] | None = None
    inside: Callable[[], Iterator[Step]] | None = None
    live: bool = False
    so_far: Callable[[], Record] | None = None
    ask: Callable[[], Sequence[Question]] | None = None
    stage: str = ""


Steps: TypeAlias = Generator[Step, None, T]


def finish(steps: Steps[T]) -> T:
    """Run a loop to its end."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            result: T = end.value
            return result


@dataclass(frozen=True, slots=True)
class Stage:
    """A named stretch of a job. It keeps the progress bar's arithmetic out of the loop:

    SCALING, BOOSTING = stages({N_("Scaling the columns"): 1, N_("Boosting"): 20})

    points = yield from SCALING.run(scaled(table))
    for turn in BOOSTING.split(self.rounds):
        member = yield from turn.quietly(self.base.fit(table))
        yield turn.step(partial(explain_round, member))
    """

    name: str = ""
    start: float = 0.0
    end: float = 1.0

    def run(self, steps: Steps[T]) -> Steps[T]:
        """Run a loop as this stage. Its steps appear in the replay."""
        return self._relay(steps, quiet=False)

    def quietly(self, steps: Steps[T]) -> Steps[T]:
        """Run a loop as this stage, and leave its steps out of the replay."""
        return self._relay(steps, quiet=True)

    def split(self, count: int) -> Iterator[Stage]:
        """Equal parts under the same name, such as rounds. A loop may leave them early."""
        return (self.part(place, count) for place in range(count))

    def part(self, place: int, count: int) -> Stage:
        """One of `count` equal parts, counting from 0."""
        return Stage(self.name, self._at(place / count), self._at((place + 1) / count))

    def step(
        self,
        explain: Callable[[], Report] | None = None,
        inside: Callable[[], Iterator[Step]] | None = None,
        *,
        live: bool = False,
        so_far: Callable[[], Record] | None = None,
        ask: Callable[[], Sequence[Question]] | None = None,
    ) -> Step:
        """A step at the end of this stage."""
        return Step(self.end, explain, inside, live, so_far, ask, self.name)

    def _at(self, share: float) -> float:
        return self.end if share >= 1 else self.start + (self.end - self.start) * share

    def _relay(self, steps: Steps[T], quiet: bool) -> Steps[T]:
        try:
            while True:
                try:
                    step = next(steps)
                except StopIteration as stop:
                    result: T = stop.value
                    return result
                done = None if step.progress is None else self._at(step.progress)
                if quiet:
                    yield Step(done, stage=self.name or step.stage)
                else:
                    yield replace(step, progress=done, stage=step.stage or self.name)
        finally:
            steps.close()


WHOLE = Stage()
"""The only stage of a simple loop: `for turn in WHOLE.split(rounds)`."""


def stages(efforts: Mapping[str, float]) -> tuple[Stage, ...]:
    """Successive stages, from their names (marked with `N_`) and their rough relative efforts."""
    marks = [0.0, *accumulate(efforts.values())]
    spans = pairwise(mark / marks[-1] for mark in marks)
    return tuple(Stage(name, *span) for name, span in zip(efforts, spans, strict=True))


def aside(steps: Steps[T]) -> Steps[T]:
    """Run a small side job, which can be stopped but moves neither the bar nor the replay."""
    try:
        while True:
            try:
                next(steps)
            except StopIteration as stop:
                result: T = stop.value
                return result
            yield Step()
    finally:
        steps.close()
