"""Similarity, kernels, scaling and distances."""

from __future__ import annotations

import numpy as np

from algorithms.compute.space.metric import Distance
from algorithms.contract.steps import finish
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.explore.correlation import Working, worked
from algorithms.filters.columns.scale import MinMax, Normalize, Standardize, ZScore
from algorithms.filters.series.convolve import Convolve
from algorithms.methods.cluster.space import Space
from algorithms.plots.distances import squared_term
from algorithms.plots.weighted_sum import signed
from algorithms.report.formula import Formula, Fraction, Part, Root, Sup
from workbench.classroom.dice import Dice, apart, require
from workbench.classroom.exercise import Kind, Posed, Task, added, number, task
from workbench.classroom.tables import Needs, numbers, points

NO_ROOT = Text("That is the sum of the squares. Take its square root.")


def centred_pair(dice: Dice) -> Table:
    return Table.of(numbers(name, dice.with_whole_mean(5, 1, 9)) for name in "xy")


def squares(values: Floats) -> tuple[Part, ...]:
    return added(Sup(signed(value), "2") for value in values)


def products(left: Floats, right: Floats) -> tuple[Part, ...]:
    return added((signed(a), " × ", signed(b)) for a, b in zip(left, right, strict=True))


def mean_task(name: str, values: Floats, mean: float) -> Task:
    return task(
        Text("What is the mean of {name}?", name=name),
        number(mean, 2),
        Text("Add the values, and divide by the number of rows."),
        Formula("μ = ", Fraction(added(map(signed, values)), len(values)), " = ", mean),
    )


def _norm_task(prompt: Text, letter: str, values: Floats, norm: float) -> Task:
    return task(
        prompt,
        number(norm, 3, (norm**2, NO_ROOT)),
        Text("A norm is the square root of the sum of the squares."),
        Formula(f"‖{letter}‖ = ", Root(squares(values)), " = ", norm),
    )


def _quotient(symbol: str, pair: Working) -> Formula:
    norms = pair.norms[0], " × ", pair.norms[1]
    return Formula(f"{symbol} = ", Fraction(pair.dot, norms), " = ", pair.value)


def _pairs(table: Table) -> tuple[Working, Working]:
    x, y = (column.values for column in table.columns)
    return worked(x, y, table.weights, "pearson"), worked(x, y, table.weights, "cosine")


def _correlation(table: Table, dice: Dice) -> Posed:
    (pair, raw), (x, y) = _pairs(table), table.columns
    require(x.varies, y.varies)
    dice.prefer(apart(pair.value, 0, 0.3), apart(pair.value, raw.value, 0.05))
    uncentred = Text("Subtract each column's mean first.")
    length = N_("What is the norm of {name} after centring?")
    tasks = [
        mean_task(x.name, x.values, pair.centres[0]),
        mean_task(y.name, y.values, pair.centres[1]),
        task(
            Text("Centre both columns. What is their dot product?"),
            number(pair.dot, 2, (raw.dot, uncentred)),
            Text("Multiply row by row and add, for the dot product."),
            Formula("x · y = ", *products(pair.x, pair.y), " = ", pair.dot),
        ),
        _norm_task(Text(length, name=x.name), "x", pair.x, pair.norms[0]),
        _norm_task(Text(length, name=y.name), "y", pair.y, pair.norms[1]),
        task(
            Text("What is the correlation?"),
            number(pair.value, 2, (raw.value, uncentred)),
            Text("Divide by the two norms."),
            _quotient("r", pair),
        ),
    ]
    return Posed((Text("Find the Pearson correlation of {x} and {y}.", x=x.name, y=y.name),), tasks)


def _cosine(table: Table, dice: Dice) -> Posed:
    (centred, pair), (x, y) = _pairs(table), table.columns
    dice.prefer(apart(pair.value, centred.value, 0.05), pair.dot)
    as_they_are = Text("That is for the correlation. The cosine does not subtract the means.")
    length = N_("What is the norm of {name}?")
    tasks = [
        task(
            Text("What is the dot product?"),
            number(pair.dot, 2, (centred.dot, as_they_are)),
            Text("Multiply row by row and add, for the dot product."),
            Formula("x · y = ", *products(pair.x, pair.y), " = ", pair.dot),
        ),
        _norm_task(Text(length, name=x.name), "x", pair.x, pair.norms[0]),
        _norm_task(Text(length, name=y.name), "y", pair.y, pair.norms[1]),
        task(
            Text("What is the cosine similarity?"),
            number(pair.value, 2, (centred.value, as_they_are)),
            Text("Divide by the two norms."),
            _quotient("cos θ", pair),
        ),
    ]
    return Posed((Text("Find the cosine similarity of {x} and {y}.", x=x.name, y=y.name),), tasks)


def _kernel(table: Table, dice: Dice) -> Posed:
    weights, place = dice.sample((-2, -1, 1, 2, 3), 3), dice.between(1, table.rows - 2)
    step = Convolve(column=table.names[0], kernel=tuple(weights), edges="zero")
    slides = [step.changed(flip=flip).slide(table) for flip in (False, True)]
    plain, flipped = (finish(slide.filtered()) for slide in slides)
    dice.prefer(apart(plain[place], flipped[place]), apart(plain[0], flipped[0]))
    unflipped = Text("Cross-correlation does not flip the kernel.")
    crossing = N_(
        "Without flipping the kernel (cross-correlation), what is the result at row {row}?"
    )
    under = Text("Put the middle weight on the row, multiply each pair, and add.")
    tasks = [
        task(
            Text(crossing, row=row + 1),
            number(plain[row], 2, (flipped[row], unflipped)),
            under,
            slides[0].formula(row, plain),
        )
        for row in (place, 0)
    ]
    convolved = task(
        Text(
            "With the kernel flipped (convolution), what is the result at row {row}?", row=place + 1
        ),
        number(flipped[place], 2, (plain[place], Text("Reverse the order of the weights first."))),
        under,
        slides[1].formula(place, flipped),
    )
    statement = Text(
        "The kernel ({weights}) slides along {name}, centred on each row. Values past the ends "
        "count as 0.",
        weights=weights,
        name=table.names[0],
    )
    return Posed((statement,), [*tasks, convolved], {"kernel": weights, "row": place + 1})


def _scaling(table: Table, dice: Dice) -> Posed:
    column, place = table.columns[0], dice.between(0, table.rows - 1)
    require(column.varies)
    steps = Normalize(), Standardize(), Standardize(deviation="sample")
    span, rule, sample = (finish(step.learn(column, table)) for step in steps)
    assert isinstance(span, MinMax) and isinstance(rule, ZScore) and isinstance(sample, ZScore)
    x = float(column.values[place])
    ranged, z, sample_z = (float(r.applied(column).values[place]) for r in (span, rule, sample))
    dice.prefer(x not in column.span, apart(x, rule.mean))
    by_n = Text("Divide by n here, not by n − 1.")
    low = " − ", signed(span.least)
    spread = Root(Fraction(squares(column.values - rule.mean), table.rows))
    tasks = [
        task(
            Text("Scale the column from 0 to 1. What does row {row} become?", row=place + 1),
            number(
                ranged, 3, (np.divide(x, span.greatest), Text("Subtract the least value first."))
            ),
            Text("Subtract the least value, and divide by the range."),
            Formula("x′ = ", Fraction((x, *low), (span.greatest, *low)), " = ", ranged),
        ),
        mean_task(column.name, column.values, rule.mean),
        task(
            Text("What is the standard deviation, dividing by n?"),
            number(
                rule.deviation,
                2,
                (sample.deviation, by_n),
                (rule.deviation**2, Text("That is the variance. Take its square root.")),
            ),
            Text("Average the squared gaps from the mean, and take the square root."),
            Formula("σ = ", spread, " = ", rule.deviation),
        ),
        task(
            Text("What is the z-score of row {row}?", row=place + 1),
            number(z, 2, (sample_z, by_n)),
            Text("Subtract the mean, and divide by the standard deviation."),
            Formula("z = ", Fraction((x, " − ", signed(rule.mean)), rule.deviation), " = ", z),
        ),
    ]
    statement = Text(
        "Normalise {name}, and then standardise its original values.", name=column.name
    )
    return Posed((statement,), tasks, {"row": place + 1})


def _distances(table: Table, dice: Dice) -> Posed:
    one, other = sorted(dice.sample(range(table.rows), 2))
    require(*(column.varies for column in table.columns))
    names: tuple[Distance, ...] = "manhattan", "euclidean", "chebyshev"
    spaces = [finish(Space.fit(table, "none", name)) for name in names]
    city, line, largest = (float(finish(s.distances(slice(None)))[one, other]) for s in spaces)
    gaps = spaces[0].points[one] - spaces[0].points[other]
    dice.prefer(gaps.all(), gaps.min() < 0 < gaps.max())
    signs = abs(gaps.sum()), Text("Drop each gap's sign before you add.")
    asked = [
        (Text("What is their Manhattan distance?"), number(city, 2, signs)),
        (Text("What is their Euclidean distance?"), number(line, 3, (line**2, NO_ROOT))),
        (Text("What is their Chebyshev distance?"), number(largest, 2)),
    ]
    hints = [
        Text("Add up the sizes of the gaps."),
        Text("Square the gaps, add them, and take the square root."),
        Text("Take the largest gap, whatever its sign."),
    ]
    tasks = [
        task(*question, hint, *space.working(one, other))
        for question, hint, space in zip(asked, hints, spaces, strict=True)
    ]
    rows = {"one": one + 1, "other": other + 1}
    statement = Text("Measure from row {one} to row {other}, without scaling the columns.", **rows)
    return Posed((statement,), tasks, {"rows": [one + 1, other + 1]})


def squared_gaps(one: Floats, other: Floats) -> tuple[Part, ...]:
    pairs = zip(one.tolist(), other.tolist(), strict=True)
    return added(squared_term((a, " − ", signed(b))) for a, b in pairs)


KINDS = (
    Kind("correlation", N_("Correlation"), Needs(numbers=2), centred_pair, _correlation),
    Kind(
        "cosine",
        N_("Cosine similarity"),
        Needs(numbers=2),
        lambda dice: Table.of(points(dice, 4, 5)),
        _cosine,
    ),
    Kind(
        "kernel",
        N_("Sliding a kernel"),
        Needs(numbers=1),
        lambda dice: Table.of([numbers("signal", dice.several(6, 1, 9))]),
        _kernel,
    ),
    Kind(
        "scaling",
        N_("Normalising and standardising"),
        Needs(numbers=1),
        lambda dice: Table.of([numbers("x", dice.with_whole_mean(5, 2, 20))]),
        _scaling,
    ),
    Kind(
        "distances",
        N_("Three distances"),
        Needs(numbers=2, more=3, rows=(2, 30)),
        lambda dice: Table.of(points(dice, 3, 9, "xyz")),
        _distances,
    ),
)
