"""An evaluation in sentences: how good, against what, and tested how."""

from __future__ import annotations

from algorithms.core.text import Text
from algorithms.evaluation.result import Evaluation
from algorithms.evaluation.significance import SIGNIFICANCE, corrected_t_test


def verdict(evaluation: Evaluation) -> tuple[Text, ...]:
    """A paragraph on the result, and a line on the test."""
    sentences = [*_result(evaluation), *_caution(evaluation), *_positive_class(evaluation)]
    test, reason = evaluation.protocol.caption(), evaluation.reason
    if reason is None:
        return paragraph(sentences), Text("Test: {test}.", test=test)
    return paragraph(sentences), Text("Test: {test}. {reason}", test=test, reason=reason)


def paragraph(sentences: list[Text]) -> Text:
    first, *rest = sentences
    return Text("{first} {second}", first=first, second=paragraph(rest)) if rest else first


def _result(evaluation: Evaluation) -> list[Text]:
    scores, baseline, last = evaluation.scores, evaluation.baseline, evaluation.last_time
    if evaluation.classifies:
        sentences = [
            Text(
                "The model gets {accuracy:.1%} of the tested rows right, against {baseline:.1%} "
                "for always guessing the commonest class.",
                accuracy=scores.accuracy,
                baseline=baseline.accuracy,
            )
        ]
        if last is not None:
            sentences.append(
                Text("Guessing the same as last time gets {share:.1%}.", share=last.accuracy)
            )
        return sentences
    sentences = [
        Text(
            "A typical prediction is off by {rmse}, against {baseline} for always guessing the "
            "mean.",
            rmse=scores.rmse,
            baseline=baseline.rmse,
        )
    ]
    if last is not None:
        sentences.append(Text("Guessing the same as last time is off by {rmse}.", rmse=last.rmse))
    return sentences


def _caution(evaluation: Evaluation) -> list[Text]:
    scores, last, folds = evaluation.scores, evaluation.last_time, evaluation.fold_scores
    guesses = [evaluation.baseline, *([] if last is None else [last])]
    if evaluation.classifies:
        beaten = any(scores.accuracy <= guess.accuracy for guess in guesses)
    else:
        beaten = any(scores.rmse >= guess.rmse for guess in guesses)
    # A threshold or a cost matrix gives up accuracy on purpose.
    if evaluation.threshold is not None or evaluation.protocol.costs:
        return []
    if beaten:
        return [Text("So the model does no better than guessing.")]
    test = corrected_t_test(folds[:, 0], folds[:, 1], evaluation.test_ratio)
    if test is not None and test.p >= SIGNIFICANCE:
        return [Text("A gain of that size over the baseline could be chance.")]
    return []


def _positive_class(evaluation: Evaluation) -> list[Text]:
    scores, code = evaluation.scores, evaluation.positive
    if code is None or not scores.support[code]:
        return []
    label = evaluation.rows.y.labels[code]
    if not scores.confusion[:, code].sum():
        sentences = [Text("It never predicts the positive class, {label}.", label=label)]
    else:
        sentences = [
            Text(
                "It finds {recall:.0%} of the positive class, {label}, and is right "
                "{precision:.0%} of the times that it predicts it.",
                label=label,
                recall=scores.recall[code],
                precision=scores.precision[code],
            )
        ]
    return sentences + threshold_sentences(evaluation)


def threshold_sentences(evaluation: Evaluation) -> list[Text]:
    if evaluation.threshold is None or evaluation.positive is None:
        return []
    label, own = evaluation.rows.y.labels[evaluation.positive], evaluation.row_thresholds
    sentences = [threshold_sentence(label, evaluation.threshold)]
    if own is not None:
        chosen = Text(
            "That threshold costs least on all rows. The scores come from thresholds chosen in the "
            "same way without the tested rows, from {low} to {high}.",
            low=own.min(),
            high=own.max(),
        )
        sentences.append(chosen)
    elif evaluation.protocol.least_cost:
        sentences.append(Text("That threshold costs least in a test within the training rows."))
    return sentences


def threshold_sentence(label: str, threshold: float) -> Text:
    return Text(
        "A row is predicted as {label} when its probability is at least {threshold}.",
        label=label,
        threshold=threshold,
    )
