"""A run as plain text, laid out as WEKA's classifier output so that a handout can be compared."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from string import ascii_lowercase

import numpy as np

from algorithms.evaluation.result import Evaluation, whole_if_possible
from algorithms.pipeline.fitted import Fitted
from algorithms.report.blocks import Report, Verbatim

_NAMES_LISTED = 100
_CLASSES_IN_MATRIX = 100


def listing(fitted: Fitted, evaluation: Evaluation) -> Report:
    sections = {"Run information": _run_information(fitted, evaluation)}
    if model := _model(fitted):
        sections["Classifier model (full training set)"] = model
    sections[_test_title(evaluation)] = []
    sections["Summary"] = _summary(evaluation)
    if evaluation.classifies and evaluation.scores.tested:
        sections["Detailed Accuracy By Class"] = _by_class(evaluation)
        sections["Confusion Matrix"] = _confusion(evaluation)
    lines = [
        line
        for title, body in sections.items()
        for line in ([f"=== {title} ===", "", *body, ""] if body else [f"=== {title} ==="])
    ]
    return (Verbatim("\n".join(lines)),)


def aligned(lines: Sequence[Sequence[str]]) -> list[str]:
    """Cells in columns: the first to the left and the others to the right."""
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    padded = []
    for cells in lines:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(cells, widths, strict=True)]
        rest = [gap + cell for gap, cell in zip(gaps[1:], cells[1:], strict=True)]
        padded.append("  ".join([cells[0] + gaps[0], *rest]).rstrip())
    return padded


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _run_information(fitted: Fitted, evaluation: Evaluation) -> list[str]:
    table = fitted.table
    settings = " ".join(
        f"{key}={str(value).lower() if isinstance(value, bool) else value}"
        for key, value in fitted.algorithm
        if value is not None
    )
    names = [*(column.name for column in table.inputs), table.y.name]
    listed = names if len(names) <= _NAMES_LISTED else ["[list of attributes omitted]"]
    return [
        f"Scheme:       {fitted.algorithm.kind} {settings}".rstrip(),
        f"Instances:    {table.rows}",
        f"Attributes:   {len(names)}",
        *(f"              {name}" for name in listed),
        f"Test mode:    {evaluation.protocol.caption()}",
        *([] if fitted.threshold is None else [f"Threshold:    {fitted.threshold:.6g}"]),
    ]


def _model(fitted: Fitted) -> list[str]:
    facts = fitted.model.facts()
    texts = [facts.get(key) for key in ("tree", "rules", "rule", "text")]
    lines = [line for text in texts if isinstance(text, str) for line in text.splitlines()]
    if "leaves" in facts and "size" in facts:
        lines += ["", f"Number of Leaves  : \t{facts['leaves']}"]
        lines += ["", f"Size of the tree : \t{facts['size']}"]
    return lines


def _test_title(evaluation: Evaluation) -> str:
    folded = "Stratified cross-validation" if evaluation.classifies else "Cross-validation"
    return {
        "training": "Evaluation on training set",
        "split": "Evaluation on test split",
        "time": "Evaluation on later rows",
        "group": "Cross-validation by groups",
        "file": "Evaluation on test set",
    }.get(evaluation.protocol.method, folded)


def _figure(value: float, width: int = 12) -> str:
    """Four decimals without trailing zeros, the points of a column one under another."""
    shown = f"{value:.4f}".rstrip("0").rstrip(".") if np.isfinite(value) else "?"
    whole, point, decimals = ("0" if shown == "-0" else shown).partition(".")
    return f"{whole:>{width - 5}}{point + decimals:<5}"


def _summary(evaluation: Evaluation) -> list[str]:
    scores = evaluation.scores
    lines = {"Correlation coefficient": _figure(scores.correlation)}
    if evaluation.classifies:
        wrong, share = scores.tested - scores.correct, 100 * scores.accuracy
        lines = {
            "Correctly Classified Instances": f"{_figure(scores.correct)}{_figure(share, 17)} %",
            "Incorrectly Classified Instances": f"{_figure(wrong)}{_figure(100 - share, 17)} %",
            "Kappa statistic": _figure(scores.kappa),
        }
    lines |= {
        "Mean absolute error": _figure(scores.mae),
        "Root mean squared error": _figure(scores.rmse),
        "Relative absolute error": f"{_figure(evaluation.rae)} %",
        "Root relative squared error": f"{_figure(evaluation.rrse)} %",
        "Total Number of Instances": _figure(scores.tested),
    }
    if evaluation.rows.y.missing:
        lines["Ignored Class Unknown Instances"] = _figure(evaluation.rows.y.missing)
    return [f"{name:<35}{figures}".rstrip() for name, figures in lines.items()]


def _by_class(evaluation: Evaluation) -> list[str]:
    scores = evaluation.scores
    columns = {
        "TP Rate": scores.recall,
        "FP Rate": scores.false_positive_rate,
        "Precision": scores.precision,
        "Recall": scores.recall,
        "F-Measure": scores.f1,
        "MCC": scores.matthews,
        "ROC Area": scores.auc,
    }
    widths = [max(len(name), 7) + 2 for name in columns]

    def line(start: str, cells: Sequence[str | float], end: str) -> str:
        shown = [c if isinstance(c, str) else f"{c:.3f}".replace("nan", "?") for c in cells]
        middle = "".join(cell.ljust(width) for cell, width in zip(shown, widths, strict=True))
        return f"{start:<17}{middle}{end}".rstrip()

    return [
        line("", list(columns), "Class"),
        *(
            line("", [values[code] for values in columns.values()], label)
            for code, label in enumerate(evaluation.rows.y.labels)
        ),
        line("Weighted Avg.", [scores.averaged(values) for values in columns.values()], ""),
    ]


def _confusion(evaluation: Evaluation) -> list[str]:
    labels = evaluation.rows.y.labels
    if len(labels) > _CLASSES_IN_MATRIX:
        return ["[too many classes to print]"]
    letters = [
        ("" if code < 26 else ascii_lowercase[code // 26 - 1]) + ascii_lowercase[code % 26]
        for code in range(len(labels))
    ]
    counts = whole_if_possible(evaluation.scores.confusion.round(2))
    width = 1 + max(len(str(cell)) for cells in (letters, *counts) for cell in cells)
    heading, *lines = ("".join(f"{cell:>{width}}" for cell in row) for row in (letters, *counts))
    return [
        f"{heading}   <-- classified as",
        *(
            f"{line} |{letter:>{width}} = {label}"
            for line, letter, label in zip(lines, letters, labels, strict=True)
        ),
    ]
