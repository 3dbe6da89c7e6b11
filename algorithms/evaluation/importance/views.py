"""The views that any learner's model has of its inputs. They cost nothing until shown."""

from __future__ import annotations

from functools import partial

from algorithms.contract.views import Option, Pick, Toggle, View
from algorithms.core.text import Label, Text
from algorithms.evaluation.importance.dependence import about_dependence, dependence_report
from algorithms.evaluation.importance.inputs import inputs_of, reads_sequences
from algorithms.evaluation.importance.permutation import (
    Shuffling,
    about_importance,
    importance_report,
)


def input_views(run: Shuffling) -> tuple[View, ...]:
    fitted = run.fitted
    if not fitted.used or reads_sequences(fitted):
        return ()
    inputs, labels = inputs_of(fitted), fitted.table.y.labels
    names: list[Label] = [Text("The strongest"), *(each.name for each in inputs)]
    options: list[Option] = [Pick("column", Text("Column"), names)]
    if labels:
        options.append(Pick("label", Text("Class"), labels, fitted.table.positive or 0))
    return (
        View(
            "permutation",
            Text("Permutation importance"),
            partial(importance_report, run),
            on_demand=True,
            explain=about_importance,
        ),
        View(
            "dependence",
            Text("Partial dependence"),
            partial(dependence_report, fitted, inputs),
            (*options, Toggle("each_row", Text("Single rows"))),
            on_demand=True,
            explain=about_dependence,
        ),
    )
