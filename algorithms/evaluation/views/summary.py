"""The figures of an evaluation: beside the baseline, by class, and as a confusion matrix."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from algorithms.core.record import Bools
from algorithms.core.text import Label, Text
from algorithms.evaluation.measures import Scores, ratio, scorable
from algorithms.evaluation.result import Evaluation
from algorithms.evaluation.views.verdict import verdict
from algorithms.report.blocks import Beside, Cell, Grid, Heading, Notice, Offer, Reply, Report
from algorithms.report.chart import Axis, Bars, Chart, Line, Points
from algorithms.report.formula import Formula, Fraction, Root, Sup

_ROWS_LISTED = 1000
_CLASSES_DRAWN = 8
_CLASSES_BESIDE = 4


def summary(evaluation: Evaluation, method: Text) -> Report:
    """It opens with what was predicted, how well, against what, and how that was tested."""
    if not evaluation.scores.tested:
        return (Heading(evaluation.headline()),)
    named = {"method": method, "target": evaluation.rows.y.name, "result": evaluation.figure()}
    heading = Heading(Text("{method} for {target}: {result}", **named))
    opening: Report = (heading, *verdict(evaluation))
    folds = fold_chart([(Text("This model"), evaluation)])
    if not evaluation.classifies:
        return *opening, _numeric_figures(evaluation), *folds
    scores, labels = evaluation.scores, evaluation.rows.y.labels
    matrix = _matrix(evaluation, Text("Actual ↓ predicted →"))
    offers = [*wrong_rows_offer(evaluation), *positive_offer(evaluation)]
    few = len(labels) <= _CLASSES_BESIDE and evaluation.protocol.rounds == 1
    measures = [scores.precision, scores.recall, scores.specificity, scores.f1, scores.auc]
    by_class = Grid(
        Text("By class"),
        [Text("Rows"), Text("Precision"), Text("Recall"), Text("Specificity"), "F1", "AUC"],
        np.column_stack([scores.support, *measures]),
        labels,
        on_cell=partial(_explain_class, evaluation),
    )
    detail = Beside((by_class, matrix)) if few else by_class
    return *opening, _class_figures(evaluation), detail, *offers, *folds


def _lines(evaluation: Evaluation) -> list[tuple[Text, Scores]]:
    lines = [(Text("This model"), evaluation.scores), (Text("Baseline"), evaluation.baseline)]
    last = evaluation.last_time
    return lines if last is None else [*lines, (Text("Same as last time"), last)]


def _numeric_figures(evaluation: Evaluation) -> Grid:
    lines, baseline = _lines(evaluation), evaluation.baseline
    return Grid(
        "",
        [Text("RMSE"), "R²", Text("MAE"), Text("Correlation"), Text("RAE %"), Text("RRSE %")],
        [
            [
                *(s.rmse, s.r2, s.mae, s.correlation),
                *(100 * ratio([s.mae, s.rmse], [baseline.mae, baseline.rmse])).tolist(),
            ]
            for _, s in lines
        ],
        [name for name, _ in lines],
        formats={1: 3, 3: 3, 4: 1, 5: 1},
        caption=Text(
            "Rows tested: {tested}. The baseline always predicts the mean. RAE and RRSE are MAE "
            "and RMSE as a percentage of the baseline's.",
            tested=evaluation.scores.tested,
        ),
    )


def _class_figures(evaluation: Evaluation) -> Grid:
    lines, positive = _lines(evaluation), evaluation.positive
    titles: list[Label] = [Text("Accuracy"), Text("Kappa"), "F1", "AUC"]
    cells: list[list[Cell]] = []
    for (_, scores), spread in zip(lines, [*evaluation.spreads, np.nan], strict=False):
        own = class_measures(scores, positive if evaluation.two_classes else None)
        cells.append([_percentage(scores.accuracy, spread), *own])
        if positive is not None:
            rates = scores.precision, scores.recall, scores.specificity
            cells[-1] += [float(rate[positive]) for rate in rates]
        if evaluation.protocol.costs:
            cells[-1].append(evaluation.cost_of(scores))
    if positive is not None:
        titles += [Text("Precision"), Text("Recall"), Text("Specificity")]
    return Grid(
        "",
        [*titles, *[Text("Total cost")] * bool(evaluation.protocol.costs)],
        cells,
        [name for name, _ in lines],
        formats=dict.fromkeys(range(1, len(titles)), 3),
        caption=Text(
            "{correct} of {tested} correct. The baseline always predicts the commonest class.",
            correct=evaluation.scores.correct,
            tested=evaluation.scores.tested,
        ),
    )


def positive_offer(evaluation: Evaluation) -> Report:
    if not evaluation.two_classes or evaluation.positive is None:
        return ()
    other = evaluation.rows.y.labels[1 - evaluation.positive]
    title = Text("Make {label} the positive class", label=other)
    return (Offer(title, partial(Reply, positive=other)),)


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
    timed = first.protocol.method == "time"
    chart = Chart(
        Text("The score in each stretch of time") if timed else Text("The score in each fold"),
        Axis(Text("Accuracy") if first.classifies else Text("RMSE")),
        Axis("", names, (-0.6, len(names) - 0.4), reverse=True),
        (*dots, Line(means, ticks, None, Text("mean"))),
        height=0.7,
    )
    return (chart,)


def class_measures(scores: Scores, positive: int | None) -> list[float]:
    """Kappa, then F1 and AUC: of the positive class, or averaged over the classes by their rows."""
    if positive is not None:
        return [scores.kappa, float(scores.f1[positive]), float(scores.auc[positive])]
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
            Text("R² is the share of the target's variance that the predictions account for."),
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
    said = zip(target.values[places], evaluation.guesses[places], predictions, strict=True)
    cells: list[list[Cell]] = [
        [target.show(actual), target.labels[guess], float(chances[guess])]
        for actual, guess, chances in said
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
    others = scores.tested - actual
    left_alone = Fraction(others - (guessed - hits), others)
    report = (
        Text(
            "Precision is how often a prediction of {label} is right. Recall is how many of its "
            "rows are found, and specificity how many of the other rows are left alone. F1 "
            "balances precision and recall.",
            label=target.labels[code],
        ),
        Formula(Text("precision"), " = ", Fraction(hits, guessed), " = ", scores.precision[code]),
        Formula(Text("recall"), " = ", Fraction(hits, actual), " = ", scores.recall[code]),
        Formula(Text("specificity"), " = ", left_alone, " = ", scores.specificity[code]),
        Formula(
            "F1 = ", Fraction(("2 × ", hits), (guessed, " + ", actual)), " = ", scores.f1[code]
        ),
    )
    rows = evaluation.ids[target.values == code] if evaluation.of_dataset else None
    return Reply(explain=report, rows=rows)
