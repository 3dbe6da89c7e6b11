"""The measures of a confusion table, and the ROC curve."""

from __future__ import annotations

import numpy as np

from algorithms.contract.steps import finish
from algorithms.core.record import Ints
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.evaluation.measures import Scores, area_under_roc, decided, score
from algorithms.report.blocks import Grid
from algorithms.report.formula import Formula, Fraction
from workbench.classroom.dice import Dice, apart, require
from workbench.classroom.exercise import Kind, Posed, Task, added, number, task
from workbench.classroom.tables import Needs, counted_pairs, numbers, with_classes, yes_or_no


def _scored(table: Table, guesses: Ints) -> tuple[Scores, Grid]:
    scores, names = finish(score(table, np.eye(2)[guesses])), table.y.labels
    title = Text("Actual classes down, predicted classes across")
    return scores, Grid(title, names, scores.confusion.astype(np.int64), names)


def _cells(scores: Scores, yes: int) -> list[float]:
    """TP, FN, FP and TN."""
    return [float(scores.confusion[a, b]) for a in (yes, 1 - yes) for b in (yes, 1 - yes)]


def _recall_task(prompt: Text, scores: Scores, yes: int, *first: Grid) -> Task:
    tp, fn, _, _ = _cells(scores, yes)
    swapped = Text("That is the precision. Divide by the rows that really are positive.")
    return task(
        prompt,
        number(scores.recall[yes], 3, (scores.precision[yes], swapped)),
        Text("Of the rows that really are positive, what share is found?"),
        *first,
        Formula(
            Fraction("TP", "TP + FN"),
            " = ",
            Fraction(tp, (tp, " + ", fn)),
            " = ",
            scores.recall[yes],
        ),
    )


def _confusion(table: Table, dice: Dice) -> Posed:
    predicted, actual = table.columns
    if not set(predicted.labels) <= set(actual.labels):
        raise Problem("The first nominal column must hold predictions, with the target's labels.")
    guesses = np.array([actual.labels.index(label) for label in predicted.labels])[predicted.codes]
    (scores, grid), yes = _scored(table, guesses), table.positive or 0
    tp, fn, fp, tn = _cells(scores, yes)
    dice.prefer(fn != fp, tp != tn)
    precision, recall, f1 = scores.precision[yes], scores.recall[yes], scores.f1[yes]
    specificity = scores.specificity[yes]
    tasks = [
        task(
            Text("What is the accuracy, as a share of 1?"),
            number(scores.accuracy, 3, (1 - scores.accuracy, Text("That is the error rate."))),
            Text("Divide the rows predicted rightly by all the rows."),
            grid,
            Formula(
                Fraction("TP + TN", "n"),
                " = ",
                Fraction((tp, " + ", tn), scores.tested),
                " = ",
                scores.accuracy,
            ),
        ),
        task(
            Text("What is the precision?"),
            number(
                precision,
                3,
                (recall, Text("That is the recall. Divide by the rows predicted positive.")),
            ),
            Text("Of the rows predicted positive, what share really is?"),
            Formula(
                Fraction("TP", "TP + FP"), " = ", Fraction(tp, (tp, " + ", fp)), " = ", precision
            ),
        ),
        _recall_task(Text("What is the recall (sensitivity)?"), scores, yes),
        task(
            Text("What is the specificity?"),
            number(specificity, 3, (1 - specificity, Text("That is the false positive rate."))),
            Text("Of the rows that really are negative, what share is predicted so?"),
            Formula(
                Fraction("TN", "TN + FP"), " = ", Fraction(tn, (tn, " + ", fp)), " = ", specificity
            ),
        ),
        task(
            Text("What is the F1 score?"),
            number(
                f1,
                2,
                ((precision + recall) / 2, Text("Take the harmonic mean, not the plain one.")),
            ),
            Text("F1 is 2 × precision × recall / (precision + recall)."),
            Formula(
                "F1 = ",
                Fraction("2 TP", "2 TP + FP + FN"),
                " = ",
                Fraction(2 * tp, added([2 * tp, fp, fn])),
                " = ",
                f1,
            ),
        ),
    ]
    statement = Text(
        "The column {guess} holds a model's predictions of the column {target}. The positive "
        "class is {label}.",
        guess=predicted.name,
        target=actual.name,
        label=actual.labels[yes],
    )
    return Posed((statement,), tasks, {"positive": actual.labels[yes]})


def _outcomes(dice: Dice) -> Table:
    total, (tp, fp, fn) = dice.pick((40, 50, 100)), dice.several(3, 2, 12)
    tp += dice.between(3, total // 4)
    require(total - tp - fp - fn > 4)
    counts = [tp, fp, fn, total - tp - fp - fn]
    return counted_pairs(yes_or_no("predicted", []), yes_or_no("actual", []), counts)


def _roc(table: Table, dice: Dice) -> Posed:
    column, yes = table.columns[0], table.positive or 0
    values, members = column.values, table.y.codes == yes
    require(column.varies)
    threshold = dice.pick(np.unique(values)[1:].tolist())
    scores, grid = _scored(table, decided(np.column_stack([values, values]), yes, threshold))
    _, _, fp, tn = _cells(scores, yes)
    area, rate = area_under_roc(values, members, table.weights), scores.false_positive_rate[yes]
    dice.prefer(area > 0.5, apart(area, 0.5, 0.1), apart(area, 1), fp, tn)
    others = values[~members]
    wins = [float((others < v).sum() + (others == v).sum() / 2) for v in values[members]]
    at = {"threshold": threshold}
    tasks = [
        _recall_task(
            Text("At the threshold {threshold}, what is the true positive rate?", **at),
            scores,
            yes,
            grid,
        ),
        task(
            Text("At the threshold {threshold}, what is the false positive rate?", **at),
            number(rate, 3, (1 - rate, Text("That is the specificity. Subtract it from 1."))),
            Text("Of the rows that really are negative, what share is predicted positive?"),
            Formula(Fraction("FP", "FP + TN"), " = ", Fraction(fp, (fp, " + ", tn)), " = ", rate),
        ),
        task(
            Text("What is the area under the ROC curve?"),
            number(
                area, 3, (1 - area, Text("Count the pairs in which the positive row is higher."))
            ),
            Text(
                "It is the share of positive–negative pairs in the right order. A tie counts half."
            ),
            Text("For each positive row, count the negative rows that score lower."),
            Formula("AUC = ", Fraction(added(wins), (len(wins), " × ", len(others))), " = ", area),
        ),
    ]
    statement = Text(
        "A row is predicted {label}, the positive class, when its {name} is at the threshold or "
        "above.",
        label=table.y.labels[yes],
        name=column.name,
    )
    return Posed((statement,), tasks, {"positive": table.y.labels[yes], **at})


def _ranked(dice: Dice) -> Table:
    twentieths = sorted(dice.sample(range(1, 20), 8), reverse=True)
    return with_classes(dice, numbers("score", [n / 20 for n in twentieths]))


KINDS = (
    Kind("confusion", N_("A confusion table"), Needs(labels=1, classes=2), _outcomes, _confusion),
    Kind("roc", N_("The ROC curve"), Needs(numbers=1, classes=2), _ranked, _roc),
)
