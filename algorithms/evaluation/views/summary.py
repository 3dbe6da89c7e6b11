"""The figures of an evaluation: beside the baseline, by class, and as a confusion matrix."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from algorithms.core.record import Bools
from algorithms.core.text import Label, Text
from algorithms.evaluation.measures import Scores, ratio, scorable
from algorithms.evaluation.result import Evaluation
from algorithms.report.blocks import Beside, Cell, Grid, Heading, Notice, Offer, Reply, Report
from algorithms.report.chart import Axis, Bars, Chart, Line, Points
from algorithms.report.formula import Formula, Fraction, Root, Sup

_ROWS_LISTED = 1000
_CLASSES_DRAWN = 8
_CLASSES_BESIDE = 4


def summary(evaluation: Evaluation) -> Report:
    scores, baseline = evaluation.scores, evaluation.baseline
    if not scores.tested:
        return (Heading(evaluation.headline()),)
    heading = Heading(
        Text("{result} ({test})", result=evaluation.figure(), test=evaluation.protocol.caption())
    )
    names = Text("This model"), Text("Baseline")
    folds = fold_chart([(names[0], evaluation)])
    if not evaluation.classifies:
        titles = Text("Correlation"), Text("MAE"), Text("RMSE"), Text("RAE %"), Text("RRSE %")
        cells = [
            [scores.correlation, scores.mae, scores.rmse, evaluation.rae, evaluation.rrse],
            [baseline.correlation, baseline.mae, baseline.rmse, 100.0, 100.0],
        ]
        caption = Text(
            "Rows tested: {tested}. The baseline always predicts the mean. RAE and RRSE are MAE "
            "and RMSE as a percentage of the baseline's.",
            tested=scores.tested,
        )
        return heading, Grid("", titles, cells, names, 4, caption=caption), *folds

    overall = Grid(
        "",
        [Text("Accuracy"), Text("Kappa"), Text("F1"), Text("AUC"), Text("MAE"), Text("RMSE")],
        [
            [_percentage(s.accuracy, spread), *class_measures(s), s.mae, s.rmse]
            for s, spread in zip((scores, baseline), evaluation.spreads, strict=True)
        ],
        names,
        caption=Text(
            "{correct} of {tested} correct. The baseline always predicts the commonest class.",
            correct=scores.correct,
            tested=scores.tested,
        ),
    )
    by_class = Grid(
        Text("By class"),
        [Text("Rows"), Text("Precision"), Text("Recall"), Text("F1"), Text("AUC")],
        np.column_stack([scores.support, scores.precision, scores.recall, scores.f1, scores.auc]),
        evaluation.rows.y.labels,
        on_cell=partial(_explain_class, evaluation),
    )
    few = len(scores.auc) <= _CLASSES_BESIDE and evaluation.protocol.rounds == 1
    detail = (
        Beside((by_class, _matrix(evaluation, Text("Actual ↓ predicted →")))) if few else by_class
    )
    return heading, overall, *wrong_rows_offer(evaluation), detail, *folds


def fold_chart(runs: Sequence[tuple[Label, Evaluation]]) -> Report:
    """A dot for each fold of each run, and of the baseline. The runs share their folds."""
    first = runs[0][1]
    if len(first.fold_scores) < 2:
        return ()
    names = [*(name for name, _ in runs), Text("Baseline")]
    scores = [*(run.fold_scores[:, 0] for _, run in runs), first.fold_scores[:, 1]]
    jitter = 0.5 * (np.arange(len(first.fold_scores)) * 0.618034 % 1.0 - 0.5)
    dots = [
        Points(
            values,
            place + np.resize(jitter, len(values)),
            groups=place if place < len(runs) else -1,
        )
        for place, values in enumerate(scores)
    ]
    means = np.repeat([values.mean() for values in scores], 3)
    ticks = (np.arange(len(scores))[:, None] + [-0.38, 0.38, np.nan]).ravel()
    chart = Chart(
        Text("The score in each fold"),
        Axis(Text("Accuracy") if first.classifies else Text("RMSE")),
        Axis("", names, (-0.6, len(names) - 0.4), reverse=True),
        (*dots, Line(means, ticks, None, Text("mean"))),
        height=0.7,
    )
    return (chart,)


def class_measures(scores: Scores) -> list[float]:
    """Kappa, then F1 and AUC averaged over the classes by their rows."""
    return [scores.kappa, scores.averaged(scores.f1), scores.averaged(scores.auc)]


def _percentage(share: float, spread: float) -> str:
    return f"{share:.1%}" + (f" ± {100 * spread:.1f}" if np.isfinite(spread) else "")


def explain_summary(evaluation: Evaluation) -> Report:
    scores = evaluation.scores
    if not scores.tested:
        return ()
    if not evaluation.classifies:
        squares = scores.rmse * scores.rmse * scores.tested
        mean_square = Fraction(("Σ", Sup("(y − ŷ)", 2)), "n")
        numbers = Root(Fraction(squares, scores.tested))
        return (
            Text("RMSE is the size of a typical error, in the target's units."),
            Formula("RMSE = ", Root(mean_square), " = ", numbers, " = ", scores.rmse),
        )
    share = Fraction(scores.correct, scores.tested)
    gain = Fraction((scores.accuracy, " − ", scores.chance), ("1 − ", scores.chance))
    report: Report = (
        Text("Accuracy is the share of tested rows that get their own class."),
        Formula(Text("accuracy"), " = ", share, " = ", scores.accuracy),
        Text("Kappa takes away what chance alone would get right: 0 is guessing, 1 is perfect."),
        Formula("κ = ", gain, " = ", scores.kappa),
    )
    if np.isfinite(evaluation.spreads[0]):
        report += (Text("The figure after ± is the standard deviation over the folds."),)
    return report


def _matrix(evaluation: Evaluation, title: Text) -> Grid:
    labels, rows = evaluation.rows.y.labels, evaluation.rows
    known, classes = scorable(rows), len(labels)
    cells = (rows.y.codes * classes + evaluation.guesses)[known]
    counts = np.bincount(cells, rows.weights[known], classes**2).reshape(classes, classes)
    right = np.eye(classes, dtype=bool)
    shares = np.sqrt(np.nan_to_num(ratio(counts, counts.sum(axis=1, keepdims=True))))
    return Grid(
        title,
        labels,
        counts,
        labels,
        shade=np.where(right, shares, -shares),
        faded=counts == 0,
        strong=right,
        on_cell=partial(_confusion_cell, evaluation),
    )


def confusion(evaluation: Evaluation) -> Report:
    grid = _matrix(evaluation, Text("Actual class (down) against predicted class (across)"))
    labels, classes, counts = grid.columns, len(grid.columns), np.asarray(grid.cells)
    report: Report = (grid, *first_round_notice(evaluation), *wrong_rows_offer(evaluation))
    if classes > _CLASSES_DRAWN:
        return report
    bars = Bars(
        np.arange(float(classes)), counts.T.astype(np.float64), names=labels, horizontal=True
    )
    down = Axis(Text("Actual"), labels, reverse=True)
    return *report, Chart(Text("Predicted as"), Axis(Text("Rows")), down, (bars,))


def explain_confusion() -> Report:
    return (
        Text(
            "The diagonal counts the rows predicted correctly, and every other cell one kind of "
            "mistake. Click a cell to see its rows."
        ),
    )


def first_round_notice(evaluation: Evaluation) -> Report:
    rounds = evaluation.protocol.rounds
    shown = Text("This shows the first of the {rounds} repetitions.", rounds=rounds)
    return (Notice(shown),) if rounds > 1 else ()


def wrong_rows_offer(evaluation: Evaluation) -> Report:
    wrong = evaluation.wrong
    if not wrong.any():
        return ()
    title = Text("Show the wrong rows ({count})", count=wrong.sum())
    reason = Text("These rows were given a class other than their own.")
    return (Offer(title, partial(show_rows, evaluation, wrong, reason)),)


def show_rows(evaluation: Evaluation, which: Bools, *reasons: Text | Formula) -> Reply:
    """List tested rows, and select them if they belong to the dataset."""
    listed = (row_list(evaluation, which),) if which.any() else ()
    selected = evaluation.ids[which] if evaluation.of_dataset else None
    return Reply(explain=(*reasons, *listed), rows=selected)


def row_list(evaluation: Evaluation, which: Bools) -> Grid:
    """Tested rows under their numbers in the file, with what was said of each."""
    places = np.flatnonzero(which)[:_ROWS_LISTED]
    target, predictions = evaluation.rows.y, evaluation.predictions[places]
    cells: list[list[Cell]] = [
        [target.show(actual), target.labels[int(chances.argmax())], float(chances.max())]
        for actual, chances in zip(target.values[places], predictions, strict=True)
    ]

    def select(line: int, _column: int) -> Reply:
        return Reply(rows=evaluation.ids[places[[line]]])

    cut = Text("The first {shown} of {count} rows.", shown=len(places), count=which.sum())
    return Grid(
        "" if evaluation.of_dataset else Text("Rows of the test file"),
        (Text("Actual"), Text("Predicted"), Text("Probability")),
        cells,
        [str(number) for number in evaluation.ids[places]],
        on_cell=select if evaluation.of_dataset else None,
        caption=cut if len(places) < which.sum() else None,
    )


def _confusion_cell(evaluation: Evaluation, actual: int, predicted: int) -> Reply:
    target = evaluation.rows.y
    which = (target.values == actual) & (evaluation.guesses == predicted)
    which &= scorable(evaluation.rows)
    sentence = Text(
        "Rows of the class {actual} that were predicted as {predicted}: {count}.",
        actual=target.labels[actual],
        predicted=target.labels[predicted],
        count=which.sum(),
    )
    return show_rows(evaluation, which, sentence)


def _explain_class(evaluation: Evaluation, code: int, _column: int) -> Reply:
    scores, target = evaluation.scores, evaluation.rows.y
    hits, guessed = scores.confusion[code, code], scores.confusion[:, code].sum()
    actual = scores.support[code]
    report = (
        Text(
            "Precision is how often a prediction of {label} is right. Recall is how many of its "
            "rows are found. F1 balances the two.",
            label=target.labels[code],
        ),
        Formula(Text("precision"), " = ", Fraction(hits, guessed), " = ", scores.precision[code]),
        Formula(Text("recall"), " = ", Fraction(hits, actual), " = ", scores.recall[code]),
        Formula(
            "F1 = ", Fraction(("2 × ", hits), (guessed, " + ", actual)), " = ", scores.f1[code]
        ),
    )
    rows = evaluation.ids[target.values == code] if evaluation.of_dataset else None
    return Reply(explain=report, rows=rows)
