"""What a test has to say about its rows and folds."""

from __future__ import annotations

import numpy as np

from algorithms.core.table import Table
from algorithms.core.text import Remark, Text
from algorithms.evaluation.measures import scorable
from algorithms.evaluation.protocols import Protocol
from algorithms.evaluation.views.fold_replay import Round
from algorithms.pipeline.fitted import Fitted


def unseen_classes(fitted: Fitted, rows: Table) -> tuple[Text, ...]:
    known = len(fitted.table.y.labels)
    if len(rows.y.labels) == known:
        return ()
    return (
        Text(
            "Classes that training never met count as wrong, in {count:row|rows}: {labels}.",
            count=np.count_nonzero(rows.y.values >= known),
            labels=rows.y.labels[known:],
        ),
    )


def fold_notices(truth: Table, protocol: Protocol, done: Round) -> list[Text]:
    notices, folds = [], len(done.guesses)
    if protocol.method == "cv" and folds < protocol.folds:
        notices.append(
            Text(
                "There are too few rows for {wanted} folds, so {folds} folds are used, "
                "leaving out one at a time.",
                wanted=protocol.folds,
                folds=folds,
            )
        )
    elif protocol.method == "cv" and truth.y.labelled:
        counts = np.bincount(truth.y.codes[scorable(truth)])
        if rare := [
            f"{truth.y.labels[code]} ({counts[code]})"
            for code in np.flatnonzero((counts > 0) & (counts < folds))
        ]:
            notices.append(
                Remark(
                    "Classes with fewer rows than the {folds} folds are absent from some test "
                    "folds, so their figures are rough: {classes}.",
                    folds=folds,
                    classes=rare,
                )
            )
    if folds > 1 and not done.tested.all():
        notices.append(Text("A fold was skipped, because none of its training rows has a target."))
    return notices


def target_notices(truth: Table) -> list[Text]:
    notices, target = [], truth.y
    if target.missing == truth.rows:
        notices.append(
            Text("No tested row has a value for {name}, so nothing is scored.", name=target.name)
        )
    elif target.missing:
        notices.append(
            Text(
                "Rows with no value for {name} are neither learned from nor scored: {count}.",
                name=target.name,
                count=target.missing,
            )
        )
    if target.labelled and target.span[0] == target.span[1]:
        notices.append(
            Text(
                "Every row has the class {label}, so the scores say little about the method.",
                label=target.show(target.span[0]),
            )
        )
    return notices
