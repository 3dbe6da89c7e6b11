"""Naive Bayes, neighbours, a regression line and a round of boosting."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.contract.steps import finish
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.explore.correlation import worked
from algorithms.explore.impurity_calculator import entropy
from algorithms.methods.bayes.method import NaiveBayes
from algorithms.methods.linear.regression.method import LinearRegression
from algorithms.methods.meta.adaboost.replay import ask_error
from algorithms.methods.meta.adaboost.rounds import Round
from algorithms.methods.neighbors.method import NearestNeighbours
from algorithms.methods.trees.stump.method import Stump
from algorithms.plots.weighted_sum import signed
from algorithms.report.blocks import Cell, Grid
from algorithms.report.formula import Formula, Fraction, Part, Root, joined
from algorithms.report.question import Choice
from workbench.classroom.dice import Dice, apart, require
from workbench.classroom.exercise import Kind, Posed, Task, added, number, some_rows, task
from workbench.classroom.kinds.preparing import (
    NO_ROOT,
    centred_pair,
    products,
    squared_gaps,
    squares,
)
from workbench.classroom.tables import (
    MOST_LABELS,
    Needs,
    categories,
    numbers,
    points,
    row_numbers,
    with_classes,
)

_WHICH_CLASS = Text("Which class is predicted?")
_NEIGHBOURS = 3


def _new_row(table: Table, values: list[float]) -> Table:
    row = table.take(slice(1))
    cells = zip(row.inputs, values, strict=True)
    return row.put(*(column.changed(values=np.array([value])) for column, value in cells))


def _naive_bayes(table: Table, dice: Dice, *, smoothed: bool) -> Posed:
    inputs, classes = table.inputs, table.y.labels
    codes = [dice.between(0, len(column.labels) - 1) for column in inputs]
    row, model = _new_row(table, [*codes]), finish(NaiveBayes(smoothing=float(smoothed)).fit(table))
    factors, posterior = model.factors(row), model.predict(row)[0]
    scores, sizes = model.prior * factors.prod(axis=0), model.class_counts
    require(scores.any(), apart(posterior[0], 0.5))
    dice.prefer(apart(posterior[0], 0.5, 0.05), apart(scores.sum(), 0, 0.1), scores.all())
    cells = [f"{c.name} = {c.labels[code]}" for c, code in zip(inputs, codes, strict=True)]
    counts = np.array([model.lines(place)[code] for place, code in enumerate(codes)])
    unsmoothed = Text("Add 1 to each count, and as much in all to the total.")
    reversed_ = Text("That is the probability of the class, given the label. Turn it round.")

    def counted(count: float, total: float, outcomes: int) -> Fraction:
        return (
            Fraction((count, " + ", 1), (total, " + ", outcomes))
            if smoothed
            else Fraction(count, total)
        )

    def share(place: int, code: int) -> Fraction:
        return counted(counts[place, code], sizes[code], len(inputs[place].labels))

    def prior(code: int) -> Fraction:
        return counted(sizes[code], table.rows, len(classes))

    def product(code: int) -> Task:
        terms: list[Part] = [prior(code), *(share(place, code) for place in range(len(inputs)))]
        forgotten = factors[:, code].prod(), Text("Multiply by the prior too.")
        return task(
            Text("What is the product for {label}, with its prior?", label=classes[code]),
            number(scores[code], 3, forgotten),
            Text("Multiply the prior by one conditional probability for each column."),
            Formula(*joined(" × ", terms), " = ", scores[code]),
        )

    total = Fraction(scores[0], added(scores.tolist()))
    best = int(posterior.argmax())
    tasks = [
        task(
            Text("What is the prior P({label})?", label=classes[0]),
            number(model.prior[0], 3, (sizes[0] / table.rows, unsmoothed)),
            Text("The prior is the class's share of the rows."),
            Formula(f"P({classes[0]}) = ", prior(0), " = ", model.prior[0]),
        ),
        task(
            Text("What is P({cell} | {label})?", cell=cells[0], label=classes[0]),
            number(
                factors[0, 0],
                3,
                (counts[0, 0] / sizes[0], unsmoothed),
                (counts[0, 0] / counts[0].sum(), reversed_),
            ),
            Text("Count only among the rows of that class."),
            Formula(f"P({cells[0]} | {classes[0]}) = ", share(0, 0), " = ", factors[0, 0]),
        ),
        product(0),
        product(1),
        task(
            Text("What is the probability that the new row is {label}?", label=classes[0]),
            number(posterior[0], 2),
            Text("Divide the class's product by the sum of both products."),
            Formula(f"P({classes[0]} | x) = ", total, " = ", posterior[0]),
        ),
        task(
            _WHICH_CLASS,
            Choice(classes, best),
            Text("The largest product wins."),
            Text("{name} scores highest, with {score}.", name=classes[best], score=scores[best]),
        ),
    ]
    statement = Text(
        "Classify a new row with {cells} by naive Bayes. Add 1 to every count (Laplace "
        "smoothing), the counts of the classes included.",
        cells=cells,
    )
    if not smoothed:
        statement = Text("Classify a new row with {cells} by naive Bayes, unsmoothed.", cells=cells)
    new = [column.labels[code] for column, code in zip(inputs, codes, strict=True)]
    return Posed((statement,), tasks, {"new": new})


def _knn(table: Table, dice: Dice) -> Posed:
    require(*(column.varies for column in table.inputs))
    new = [dice.pick(column.values.tolist()) for column in table.inputs]
    row, x = _new_row(table, new), table.matrix([column.name for column in table.inputs])
    model = finish(NearestNeighbours(k=_NEIGHBOURS, scale="none").fit(table))
    order, ranked = model.changed(k=table.rows).nearest(row)
    voters, distances = order[:_NEIGHBOURS], ranked[np.argsort(order)]
    votes = np.bincount(table.y.codes[voters], minlength=len(table.y.labels))
    require(apart(ranked[_NEIGHBOURS - 1], ranked[_NEIGHBOURS]), votes.max() > 1)
    dice.prefer(ranked[0], votes.max() < _NEIGHBOURS)
    place, best = dice.between(0, table.rows - 1), int(model.predict(row)[0].argmax())
    distance, name = distances[place], table.y.labels[best]
    listed: list[list[Cell]] = [[distances[n], table.y.show(table.y.values[n])] for n in order]
    heads = Text("Distance"), table.y.name
    tasks = [
        task(
            Text("How far is row {row} from the new row?", row=place + 1),
            number(distance, 3, (distance**2, NO_ROOT)),
            Text("Square the gaps, add them, and take the square root."),
            Formula("d = ", Root(squared_gaps(x[place], np.array(new))), " = ", distance),
        ),
        task(
            Text("Which are the three nearest rows?"),
            some_rows(table, voters),
            Text("Squared distances put the rows in the same order, and are quicker."),
            Grid("", heads, listed, [str(n + 1) for n in order]),
        ),
        task(
            _WHICH_CLASS,
            Choice(table.y.labels, best),
            Text("Each of the three has one vote."),
            Text("{name} has {votes} of the three votes.", name=name, votes=votes[best]),
        ),
    ]
    statement = Text(
        "Classify the new row ({new}) by its three nearest neighbours. Use Euclidean distance, "
        "without scaling the columns.",
        new=new,
    )
    return Posed((statement,), tasks, {"new": new, "row": place + 1})


def _regression(table: Table, dice: Dice) -> Posed:
    x, y = table.columns
    require(x.varies, y.varies)
    pair, table = worked(x.values, y.values, table.weights, "pearson"), table.with_target(y.name)
    dice.prefer(apart(pair.value, 0, 0.6), round(pair.norms[0] ** 2) in (4, 8, 10, 16, 20, 40))
    model, place = finish(LinearRegression().fit(table)), dice.between(0, table.rows - 1)
    intercept, slope = model.estimates.values.tolist()
    fitted, seen = float(model.predict(table)[place, 0]), float(y.values[place])
    swapped = pair.dot / pair.norms[1] ** 2, Text("Divide by the squares of the input's gaps.")
    quotient = Fraction(products(pair.x, pair.y), squares(pair.x))
    means = {"x": x.name, "y": y.name, "a": pair.centres[0], "b": pair.centres[1]}
    mean_x, mean_y = map(signed, pair.centres)
    tasks = [
        task(
            Text("What is the slope b?"),
            number(slope, 3, swapped),
            Text("Centre both columns. Divide their dot product by the input's sum of squares."),
            Text("Subtract the mean {a} from {x}, and the mean {b} from {y}.", **means),
            Formula("b = ", quotient, " = ", slope),
        ),
        task(
            Text("What is the intercept a?"),
            number(intercept, 2),
            Text("The line passes through the two means."),
            Formula("a = ", mean_y, " − ", signed(slope), " × ", mean_x, " = ", intercept),
        ),
        task(
            Text("What is the residual of row {row}?", row=place + 1),
            number(seen - fitted, 2, (fitted - seen, Text("Take the actual less the predicted."))),
            Text("Predict the row with the line, and subtract that from its actual value."),
            Formula(
                "ŷ = ",
                intercept,
                " + ",
                signed(slope),
                " × ",
                signed(x.values[place]),
                " = ",
                fitted,
            ),
            Formula("e = ", seen, " − ", signed(fitted), " = ", seen - fitted),
        ),
    ]
    statement = Text("Fit the line {y} = a + b × {x} by least squares.", x=x.name, y=y.name)
    return Posed((statement,), tasks, {"row": place + 1})


def _boosting(table: Table, dice: Dice) -> Posed:
    answers = finish(Stump().fit(table)).predict(table)
    now = Round.of(1, table, answers)
    require(now.useful, apart(np.abs(answers[:, 0] - 0.5).min(), 0))
    after, guesses = now.next_weights(), [table.y.labels[code] for code in answers.argmax(axis=1)]
    error, vote = ask_error(now)
    share = Formula("e = ", Fraction(now.wrong_weight, now.total), " = ", now.error)
    odds = Fraction(now.total - now.wrong_weight, now.wrong_weight)

    def reweighted(wrong: bool) -> Task:
        place = dice.pick(np.flatnonzero(now.wrong == wrong).tolist())
        side = now.wrong_weight if wrong else now.total - now.wrong_weight
        unscaled = (
            now.factor if wrong else 1,
            Text("Scale all the weights back to their old total."),
        )
        rows.append(place + 1)
        return task(
            Text("What is the new weight of row {row}?", row=place + 1),
            number(after[place], 2, unscaled),
            Text("Afterwards the wrong rows hold half of all the weight."),
            Formula("w = ", Fraction(now.total, ("2 × ", side)), " = ", after[place]),
        )

    rows: list[int] = []
    prompt = Text("What is the model's error e?")
    tasks = [
        Task(
            replace(error, prompt=prompt, hint=Text("It is the wrong rows' share of the weight.")),
            (share,),
        ),
        Task(vote, (Formula(Text("vote"), " = ln(", odds, ") = ", now.vote),)),
        reweighted(wrong=True),
        reweighted(wrong=False),
    ]
    statement = (
        Text(
            "Work one round of AdaBoost.M1, whose vote is ln((1 − e) / e). Every row starts with "
            "weight 1, and the total weight stays the same."
        ),
        Grid(Text("What the first stump predicts"), row_numbers(table), [guesses]),
    )
    return Posed(statement, tasks, {"predicted": guesses, "rows": rows})


def _along_a_line(dice: Dice) -> Table:
    """With one best cut, because between equal ones the last bit of a logarithm would decide."""
    table = with_classes(dice, numbers("x", sorted(dice.sample(range(1, 21), dice.between(7, 12)))))
    splits = (np.split(table.y.codes, [cut]) for cut in range(1, table.rows))
    counts = ([np.bincount(side).astype(np.float64) for side in sides] for sides in splits)
    left = sorted(sum(side.sum() * entropy(side) for side in sides) for sides in counts)
    require(apart(left[0], left[1]))
    return table


def _labelled(dice: Dice) -> Table:
    return with_classes(dice, *categories(dice, 8, 3, 2))


_BAYES = Needs(labels=1, more=3, classes=2)
KINDS = (
    Kind(
        "naive-bayes",
        N_("Naive Bayes"),
        _BAYES,
        _labelled,
        partial(_naive_bayes, smoothed=False),
    ),
    Kind(
        "laplace", N_("Laplace smoothing"), _BAYES, _labelled, partial(_naive_bayes, smoothed=True)
    ),
    Kind(
        "knn",
        N_("Nearest neighbours"),
        Needs(numbers=2, more=2, classes=MOST_LABELS, rows=(4, 30)),
        lambda dice: with_classes(dice, *points(dice, 6, 7)),
        _knn,
    ),
    Kind("regression", N_("A regression line"), Needs(numbers=2), centred_pair, _regression),
    Kind(
        "boosting",
        N_("A round of boosting"),
        Needs(numbers=1, more=2, classes=2),
        _along_a_line,
        _boosting,
    ),
)
