"""The words that decide a class, and those that decide one document."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.evaluation.views.listing import aligned
from algorithms.methods.bayes.multinomial.shares import WordShares
from algorithms.report.blocks import Beside, Cell, Grid, Reply, Report
from algorithms.report.chart import Axis, Bars, Chart
from algorithms.report.formula import Formula, Fraction, Part, Sub, Sup, joined

WORDS_SHOWN = 15
_SHARES_PRINTED = 10_000


def explain_model() -> Report:
    return (
        Text(
            "A word speaks for a class if that class uses it more often than the others do. The "
            "words are ranked by that ratio, and by how common they are in the class."
        ),
        Formula("P(y | x) ∝ P(y) × Π ", Sup("P(w | y)", Sub("n", "w"))),
        Text("Click a word to see its arithmetic and select its rows."),
    )


def deciding(model: WordShares, code: int) -> tuple[Ints, Floats]:
    """The words that add most to a class's lead in its own documents, and how many times likelier
    each is there. The ratio alone would put rare words first, which decide few documents."""
    others = model.totals.sum(axis=0) - model.totals[code] + model.smoothing
    leads = model.logs[code] - np.log(others) + np.log(others.sum())
    places = np.argsort(-model.totals[code] * leads * np.abs(leads), kind="stable")
    places = places[(leads[places] > 0) & (model.totals[code, places] > 0)]
    places = _without_fragments(model, places[: 6 * WORDS_SHOWN])[:WORDS_SHOWN]
    places = places[np.argsort(-leads[places], kind="stable")]
    return places, np.exp(leads[places])


def _without_fragments(model: WordShares, places: Ints) -> Ints:
    """An n-gram that only ever occurs inside a longer one says nothing more."""
    words, totals = [model.words[place] for place in places], model.totals[:, places]
    fragment = [
        any(
            word != other and word in other and np.array_equal(totals[:, n], totals[:, m])
            for m, other in enumerate(words)
        )
        for n, word in enumerate(words)
    ]
    return places.compress(~np.array(fragment, bool))


def share_formula(model: WordShares, code: int, place: int) -> Formula:
    totals, added = model.totals[code], model.smoothing
    size = len(totals) if added == 1 else (added, " × ", len(totals))
    share = Fraction((totals[place], " + ", added), (float(totals.sum()), " + ", size))
    name = "P(", model.words[place], " | ", model.labels[code], ")"
    return Formula(*name, " = ", share, " = ", float(np.exp(model.logs[code, place])))


def class_chart(model: WordShares, code: int) -> Chart:
    places, ratios = deciding(model, code)
    return Chart(
        Text("Words that speak for {label}", label=model.labels[code]),
        Axis(Text("Times likelier than in the other classes")),
        Axis("", [model.words[place] for place in places], reverse=True),
        (Bars(np.arange(float(len(places))), ratios, groups=code, horizontal=True),),
    )


def class_words(model: WordShares, table: Table, code: int) -> Report:
    places, ratios = deciding(model, code)
    if not len(places):
        return (Text("No word speaks for {label}.", label=model.labels[code]),)
    own = model.totals[code]
    others = model.totals.sum(axis=0) - own

    def opened(line: int, _: int = 0) -> Reply:
        if not 0 <= line < len(places):
            return Reply()
        place, added = places[line], model.smoothing
        size = len(own) if added == 1 else (added, " × ", len(own))
        share = Fraction((others[place], " + ", added), (float(others.sum()), " + ", size))
        elsewhere = float((others[place] + added) / (others + added).sum())
        sentence = Text(
            "{word} is {ratio} times as likely in {label} as in the other classes together.",
            word=model.words[place],
            ratio=ratios[line],
            label=model.labels[code],
        )
        rest = Formula(
            "P(", model.words[place], " | ", Text("others"), ") = ", share, " = ", elsewhere
        )
        holding = model.counts(table)[:, [place]].nonzero()[0]
        return Reply((sentence, share_formula(model, code, place), rest), table.ids[holding])

    whole = not (model.totals[:, places] % 1).any() and model.totals.max() < 1e15
    counts = np.column_stack([own[places], others[places]]).astype(np.int64 if whole else float)
    heads = model.labels[code], Text("others")
    names = [model.words[place] for place in places]
    grid = Grid(Text("Occurrences"), heads, counts, names, 1, on_cell=opened)
    chart = replace(class_chart(model, code), on_click=lambda x, y: opened(round(y)), width=1.6)
    return (Beside((chart, grid)),)


def explain_document(model: WordShares, row: Table) -> Report:
    """The likeliest class against the runner-up, which is how the decision is made."""
    posterior, (places, counts) = model.predict(row)[0], model.document(row)
    scores = np.log(model.prior) + model.logs[:, places] @ counts
    order = np.argsort(-scores, kind="stable")
    best, rival = int(order[0]), int(order[:2][-1])
    label, other = model.labels[best], model.labels[rival]
    if not len(places) or best == rival:
        sentence = Text("No word of this row tells the classes apart, so the prior decides.")
        return sentence, Formula("P(", label, ") = ", posterior[best])
    ratios = model.logs[best, places] - model.logs[rival, places]
    start, pushes = float(np.log(model.prior[best] / model.prior[rival])), counts * ratios
    shown = np.argsort(-np.abs(pushes), kind="stable")[:WORDS_SHOWN]
    shown = shown[np.argsort(-pushes[shown], kind="stable")]
    lead, words = float(scores[best] - scores[rival]), float(pushes.sum())
    odds = "ln", Fraction(("P(", label, " | x)"), ("P(", other, " | x)"))
    gaps: list[Part] = [Sup("e", float(scores[code] - scores[best])) for code in order[1:]]
    share = Fraction(1, ("1 + ", *joined(" + ", gaps, 4)))
    names = [model.words[place] for place in places[shown]]
    groups = np.where(pushes[shown] > 0, best, rival)
    chart = Chart(
        Text("Words for {label} and for {other}", label=label, other=other),
        Axis(Text("Added to the log odds")),
        Axis("", names, reverse=True),
        (Bars(np.arange(float(len(shown))), pushes[shown], 0.8, groups, model.labels, True),),
    )
    lines: list[list[Cell]] = np.column_stack([counts, ratios, pushes])[shown].tolist()
    if len(places) > len(shown):
        lines.append([None, None, words - float(pushes[shown].sum())])
    rest = [Text("{count} other words", count=len(places) - len(shown))][: len(lines) - len(shown)]
    return (
        Text(
            "{label} leads {other}. The log odds start from the priors, and each word adds its "
            "count times the logarithm of how much likelier it is in {label}.",
            label=label,
            other=other,
        ),
        Formula(*odds, " = ", start, " − " if words < 0 else " + ", abs(words), " = ", lead),
        Formula("P(", label, " | x) = ", share, " = ", posterior[best]),
        chart,
        Grid("", (Text("Count"), Text("Log ratio"), Text("Product")), lines, [*names, *rest]),
    )


def listing(model: WordShares) -> str:
    """The priors, and the probabilities in each class of the commonest words, in their order."""
    commonest = np.argsort(-model.totals.sum(axis=0), kind="stable")
    shown = np.sort(commonest[: _SHARES_PRINTED // len(model.labels)])
    lines = [["", *model.labels], ["[prior]", *(f"{share:.4f}" for share in model.prior)]]
    for place, shares in zip(shown, np.exp(model.logs[:, shown]).T.tolist(), strict=True):
        lines.append([model.words[place], *(f"{share:.6f}" for share in shares)])
    rest = len(commonest) - len(shown)
    return "\n".join(aligned(lines) + [f"[{rest} rarer words are not printed]"] * bool(rest))
