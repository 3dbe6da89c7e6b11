"""The replay of EM: E, then M. After the first rounds, when little moves, only some are shown."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.steps import Step, finish
from algorithms.core.record import Floats, Ints
from algorithms.core.text import Text
from algorithms.methods.cluster.arithmetic import coordinates
from algorithms.methods.cluster.em.kernels import Layout, Mixture
from algorithms.methods.cluster.em.search import Ascent, Comparison
from algorithms.methods.cluster.em.views import bayes_rule, bic_chart, mixture_layers
from algorithms.methods.cluster.partition import one_by_one
from algorithms.methods.cluster.space import Space
from algorithms.report.blocks import Beside, Report
from algorithms.report.chart import Axis, Chart, Line, Points
from algorithms.report.formula import Formula, Fraction, Sub, joined

_ROWS_INSIDE = 50


def steps(space: Space, ascent: Ascent, comparison: Comparison | None) -> Iterator[Step]:
    if comparison is not None:
        yield Step(None, partial(_choice, space, comparison))
    yield Step(None, partial(_start, space, ascent))
    for number, before, after in ascent.rounds:
        expect = partial(_expect, space, ascent, number, before)
        maximise = partial(_maximise, space, ascent, number, before, after)
        rows = spread_sample(len(space.points), _ROWS_INSIDE).tolist()
        yield Step(None, partial(expect, None), partial(one_by_one, expect, rows))
        yield Step(
            None, partial(maximise, None), partial(one_by_one, maximise, range(len(after.shares)))
        )
    yield Step(None, partial(_end, space, ascent))


def _choice(space: Space, found: Comparison) -> Report:
    return (
        Text(
            "Mixtures of 1 to {largest} components are compared by BIC, which chooses {k}.",
            largest=len(found.scores),
            k=found.best,
        ),
        Formula("BIC = −2 ln L + m ln n = ", found.scores[found.best - 1]),
        bic_chart(found, found.best, space.table),
    )


def _start(space: Space, ascent: Ascent) -> Report:
    mixture = ascent.rounds[0][1]
    blank = np.full(len(space.points), -1), np.ones(len(space.points))
    return (
        Text("EM starts from a first guess at each component's share, mean and spread."),
        Formula("π = (", *joined(", ", mixture.shares.tolist()), ")"),
        _picture(space, ascent, Text("The start"), 0, mixture, blank),
    )


def _expect(space: Space, ascent: Ascent, number: int, mixture: Mixture, row: int | None) -> Report:
    judged = _judged(space, mixture)
    row = int(judged[1].argmin()) if row is None else row
    logs = mixture.log_joints(Layout(space.encoder), space.points[row : row + 1])[:, 0]
    title = Text("Round {number}: E step", number=number)
    return (
        Text(
            "E step: each row is shared among the components by how well they explain it, as "
            "here for row {row}.",
            row=space.name(row),
        ),
        bayes_rule(logs),
        _picture(space, ascent, title, number - 1, mixture, judged, row),
    )


def _maximise(
    space: Space,
    ascent: Ascent,
    number: int,
    before: Mixture,
    after: Mixture,
    component: int | None,
) -> Report:
    layout = Layout(space.encoder)
    centres = after.centres(layout)
    if component is None:
        component = int(np.linalg.norm(centres - before.centres(layout), axis=1).argmax())
    mean = space.planes.for_arithmetic.coordinates(centres[component])
    mass = after.shares[component] * space.weights.sum()
    title = Text("Round {number}: M step", number=number)
    return (
        Text(
            "M step: each component takes the mean and spread of its share of the rows, as here "
            "for component {number}.",
            number=component + 1,
        ),
        Formula(
            Sub("μ", str(component + 1)),
            " = ",
            Fraction("Σ r x", "Σ r"),
            " = ",
            Fraction(coordinates(mass * mean), mass),
            " = ",
            coordinates(mean),
        ),
        _picture(space, ascent, title, number, after, _judged(space, before)),
    )


def _end(space: Space, ascent: Ascent) -> Report:
    rounds, mixture = len(ascent.history) - 1, ascent.mixture
    return (
        Text(
            "EM stops after {count:round|rounds}, and each row goes to its likeliest component.",
            count=rounds,
        ),
        Formula(Text("log-likelihood"), " = Σ ln Σ π p(x) = ", ascent.history[-1]),
        _picture(space, ascent, Text("The result"), rounds, mixture, _judged(space, mixture)),
    )


def _judged(space: Space, mixture: Mixture) -> tuple[Ints, Floats]:
    return finish(mixture.likeliest(Layout(space.encoder), space.points))


def _picture(
    space: Space,
    ascent: Ascent,
    title: Text,
    rounds: int,
    mixture: Mixture,
    judged: tuple[Ints, Floats],
    row: int | None = None,
) -> Beside:
    plane = space.planes.for_arithmetic
    layers = mixture_layers(plane, mixture, *judged)
    if row is not None:
        layers.append(
            Points(plane.x.rows[row : row + 1], plane.y.rows[row : row + 1], style="ring")
        )
    history = np.array(ascent.history)
    numbers, so_far = np.arange(float(len(history))), slice(rounds + 1)
    climb = Chart(
        Text("The climb"),
        Axis(Text("Round"), whole=True),
        Axis(Text("Log-likelihood")),
        [
            Line(numbers, history, -1, thin=True),
            Line(numbers[so_far], history[so_far], markers=True),
        ],
    )
    return Beside([plane.chart(title, layers), climb])
