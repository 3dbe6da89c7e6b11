"""The trellis: a cell for each state at each step, with the sum or maximum that fills it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from algorithms.contract.steps import Steps
from algorithms.core.record import Floats, Ints
from algorithms.core.text import Label, Text
from algorithms.methods.sequence.observations import Observations, Observer
from algorithms.methods.sequence.parameters import Parameters
from algorithms.methods.sequence.passes import log_emissions, log_trellis, logs, viterbi
from algorithms.report.blocks import Reply, Report
from algorithms.report.chart import Axis, Chart, Labels, Layer, Line
from algorithms.report.formula import Formula, Fraction, Part, Sub, exponential, joined, precise

Pass: TypeAlias = Literal["forward", "viterbi", "backward", "posterior"]

WIDTH = 6
_LETTERS = {"forward": "α", "viterbi": "δ", "backward": "β", "posterior": "γ"}


def pass_titles() -> dict[Pass, Text]:
    return {
        "viterbi": Text("Viterbi: the best path into each cell"),
        "forward": Text("Forward: the sum of all paths into each cell"),
        "backward": Text("Backward: the sum of all paths onward"),
        "posterior": Text("Posterior: each state, given the whole sequence"),
    }


@dataclass(frozen=True, eq=False)
class Trellis:
    """A stretch of one sequence's trellis, as logarithms. Steps are counted from 0 in the
    sequence, and the arrays begin at step `origin`."""

    model: Parameters
    origin: int
    length: int
    cells: dict[Pass, Floats]
    emitted: Floats
    came_from: Ints
    path: Ints
    heard: list[str]
    ids: Ints
    log_likelihood: float
    log_best: float

    @staticmethod
    def of(
        model: Parameters, observer: Observer, sequence: Observations, begin: int, end: int
    ) -> Steps[Trellis]:
        """Steps `begin` to `end`, and a step on either side for their arithmetic."""
        kept = np.arange(max(begin - 1, 0), min(end + 1, len(sequence)))
        alpha, _, log_likelihood = yield from _stretch(model, sequence, kept, best=False)
        delta, came_from, log_best = yield from _stretch(model, sequence, kept, best=True)
        path, _ = yield from viterbi(model, sequence)
        beta = yield from _backward(model, sequence, kept)
        part = sequence.take(kept)
        gamma = alpha + beta
        gamma -= np.logaddexp.reduce(gamma, axis=1, keepdims=True)
        return Trellis(
            model,
            int(kept[0]),
            len(sequence),
            {"forward": alpha, "viterbi": delta, "backward": beta, "posterior": gamma},
            log_emissions(model, part),
            came_from,
            path[kept],
            [_brief(observer.spoken(part, place)) for place in range(len(part))],
            part.ids,
            log_likelihood,
            log_best,
        )

    def leader(self, kind: Pass, step: int) -> int:
        return int(self.cells[kind][step - self.origin].argmax())

    def chart(
        self,
        kind: Pass,
        shown: range,
        filled: range,
        focus: tuple[int, int] | None = None,
        traced: range = range(0),
    ) -> Chart:
        """The `shown` steps, with numbers in those `filled` and the best path over `traced`."""
        states = range(self.model.states)
        moves = [(t, i, j) for t in shown[1:] for i in states for j in states]
        if kind == "viterbi":
            moves = [(t, self._source(t, j), j) for t in shown[1:] if t in filled for j in states]
        possible = [move for move in moves if self.model.transitions[move[1], move[2]] > 0]
        layers: list[Layer] = [_edges(possible, shown.start, group=-1, thin=True)]
        if focus is not None:
            layers.append(_edges(self._feeding(kind, *focus, shown), shown.start, group=focus[1]))
        if on_path := [t for t in shown if t in traced]:
            x = np.array(on_path) - float(shown.start)
            y = self.path[np.array(on_path) - self.origin].astype(float)
            layers.append(Line(x, y, None, markers=True))
        cells = [(t, k) for t in shown for k in states]
        texts = [
            power(self.cells[kind][t - self.origin, k]) if t in filled else "?" for t, k in cells
        ]
        lit = [
            k if (t, k) == focus or (t in traced and self.path[t - self.origin] == k) else -1
            for t, k in cells
        ]
        x, y = (np.array(cells, float) - (shown.start, 0)).T
        layers.append(Labels(x, y, texts, boxed=True, groups=np.array(lit)))
        ticks: list[Label] = [f"{t + 1}: {self.heard[t - self.origin]}" for t in shown]

        def clicked(x: float, y: float) -> Reply:
            step = shown[min(max(round(x), 0), len(shown) - 1)]
            state = min(max(round(y), 0), len(states) - 1)
            row = self.ids[step - self.origin :][:1]
            return Reply(explain=self.working(kind, step, state), rows=row)

        return Chart(
            pass_titles()[kind],
            Axis(Text("Step and observation"), ticks, (-0.5, len(shown) - 0.5)),
            Axis("", self.model.names, (-0.5, len(states) - 0.5), reverse=True),
            layers,
            on_click=clicked,
        )

    def working(self, kind: Pass, step: int, state: int) -> Report:
        """The sentence and the arithmetic of one cell."""
        at = step - self.origin
        cell = (Sub(_LETTERS[kind], str(step + 1)), f"({state + 1})", " = ")
        value = (" = ", exponential(self.cells[kind][at, state]))
        named = {"step": step + 1, "state": state + 1, "observed": self.heard[at]}
        emission = exponential(self.emitted[at, state])
        if kind == "posterior":
            alpha, beta = (exponential(self.cells[k][at, state]) for k in _BOTH_WAYS)
            sentence = Text(
                "The probability of state {state} at step {step} is forward times backward, over "
                "the probability of the whole sequence.",
                **named,
            )
            ratio = Fraction((alpha, " × ", beta), exponential(self.log_likelihood))
            return sentence, Formula(*cell, ratio, *value)
        if kind == "backward":
            return self._backward_working(step, state, cell, value)
        if step == 0:
            sentence = Text(
                "Step 1: the probability of starting in state {state}, times that of its "
                "emitting {observed}.",
                **named,
            )
            return sentence, Formula(
                *cell, precise(self.model.start[state]), " × ", emission, *value
            )
        terms: list[Part] = [
            (exponential(before), " × ", precise(move))
            for before, move in zip(
                self.cells[kind][at - 1], self.model.transitions[:, state], strict=True
            )
        ]
        if kind == "forward":
            sentence = Text(
                "Step {step}: add up every way of arriving in state {state}, then multiply by the "
                "probability that it emits {observed}.",
                **named,
            )
            return sentence, Formula(*cell, "(", *joined(" + ", terms), ") × ", emission, *value)
        sentence = Text(
            "Step {step}: the best way into state {state} comes from state {source}; multiply it "
            "by the probability of emitting {observed}.",
            source=self._source(step, state) + 1,
            **named,
        )
        return sentence, Formula(*cell, "max(", *joined(", ", terms), ") × ", emission, *value)

    def _backward_working(
        self, step: int, state: int, cell: tuple[Part, ...], value: tuple[Part, ...]
    ) -> Report:
        if step == self.length - 1:
            sentence = Text("Nothing follows the last step, so its backward value is 1.")
            return sentence, Formula(*cell, "1")
        after = step - self.origin + 1
        onward = self.model.transitions[state], self.emitted[after], self.cells["backward"][after]
        terms: list[Part] = [
            (precise(move), " × ", exponential(emission), " × ", exponential(beta))
            for move, emission, beta in zip(*onward, strict=True)
        ]
        sentence = Text(
            "Step {step}: from state {state}, add up each move, times the probability of emitting "
            "{observed} there, times all that follows.",
            step=step + 1,
            state=state + 1,
            observed=self.heard[after],
        )
        return sentence, Formula(*cell, *joined(" + ", terms), *value)

    def _source(self, step: int, state: int) -> int:
        return int(self.came_from[step - self.origin, state])

    def _feeding(
        self, kind: Pass, step: int, state: int, shown: range
    ) -> list[tuple[int, int, int]]:
        states = range(self.model.states)
        if kind == "backward":
            return [(step + 1, state, j) for j in states if step + 1 in shown]
        if kind == "posterior" or step - 1 not in shown:
            return []
        sources = states if kind == "forward" else [self._source(step, state)]
        return [(step, i, state) for i in sources]


_BOTH_WAYS: tuple[Pass, Pass] = ("forward", "backward")


def power(logarithm: float) -> str:
    """e to this power in four digits, even where no float could hold it."""
    if logarithm == -math.inf:
        return "0"
    if abs(logarithm) < math.log(1e4):
        return f"{math.exp(logarithm):.4g}"
    exponent, rest = divmod(logarithm / math.log(10), 1)
    digits, carry = f"{10**rest:.3e}".split("e")
    return f"{float(digits):g}e{exponent + int(carry):.12g}"


def _brief(words: list[str]) -> str:
    return ", ".join(words[:2]) + (", …" if len(words) > 2 else "")


def _edges(moves: list[tuple[int, int, int]], left: int, *, group: int, thin: bool = False) -> Line:
    """Each move is (step arrived at, state left, state reached)."""
    x = [value for t, _, _ in moves for value in (t - 1 - left, t - left, np.nan)]
    y = [value for _, i, j in moves for value in (i, j, np.nan)]
    return Line(np.array(x, float), np.array(y, float), group, thin=thin)


def _stretch(
    model: Parameters, sequence: Observations, kept: Ints, *, best: bool
) -> Steps[tuple[Floats, Ints, float]]:
    cells, gains, came_from = yield from log_trellis(model, sequence, best=best)
    so_far = np.cumsum(gains)
    return cells[kept] + so_far[kept, None], came_from[kept].astype(np.int64), float(so_far[-1])


def _backward(model: Parameters, sequence: Observations, kept: Ints) -> Steps[Floats]:
    """The forward pass over the reversed sequence, along reversed moves, gives emission × β."""
    mirror = model.changed(start=np.ones(model.states), transitions=model.transitions.T)
    reverse = Observations(
        sequence.symbols[::-1].copy(), sequence.numbers[::-1].copy(), sequence.first, sequence.ids
    )
    following = np.maximum(len(sequence) - 2 - kept, 0)
    onward, _, _ = yield from _stretch(mirror, reverse, following, best=False)
    beta: Floats = np.logaddexp.reduce(logs(model.transitions) + onward[:, None, :], axis=2)
    beta[kept == len(sequence) - 1] = 0.0
    return beta
