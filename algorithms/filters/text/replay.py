"""One text cut into its words, and then each class's choice among them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.filters.text.tokens import Tokeniser
from algorithms.plots.before_after import count_formula
from algorithms.report.blocks import Cell, Grid, Report
from algorithms.report.chart import Axis, Bars, Chart
from algorithms.report.formula import Formula, joined

_WORDS_SHOWN = 20


def shortened(text: str, letters: int = 40) -> str:
    text = " ".join(text[: 2 * letters].split())
    return text if len(text) <= letters else text[: letters - 1] + "…"


def example_row(table: Table, names: Sequence[str]) -> Ints:
    """The first row that has a text, if there is one."""
    return np.flatnonzero(~np.isnan(table[names[0]].values))[:1]


def explain_cutting(table: Table, names: Sequence[str], tokeniser: Tokeniser) -> Report:
    column = table[names[0]]
    text = "".join(column.show(value) for value in column.values[example_row(table, names)])
    counts = Counter(tokeniser.tokens(text))
    how = Text("Each text is cut at spaces and punctuation, and its words are counted.")
    if tokeniser.letters:
        how = Text(
            "Each text is cut at spaces and punctuation. Every run of 1 to {letters} characters "
            "within a word is then counted as a word of its own.",
            letters=tokeniser.letters,
        )
    lines: list[list[Cell]] = [[word, count] for word, count in counts.items()]
    return (
        how,
        Text("The first text is: {text}", text=shortened(text, 300)),
        Formula(
            Text("words"), " = ", *joined(" + ", [*counts.values()] or [0]), " = ", counts.total()
        ),
        Grid("", (Text("Word"), Text("Occurrences")), lines),
    )


def explain_choice(
    label: str | None, words: pd.Index[str], counts: Floats, new: int, size: int
) -> Report:
    facts = {"count": len(words), "least": float(counts.min())}
    sentence = Text("The {count} words that occur at least {least:time|times} are kept.", **facts)
    if label is not None:
        sentence = Text(
            "The class {label} chooses the {count} words that occur at least {least:time|times} "
            "in its rows. Of these, {new} are new.",
            label=label,
            new=new,
            **facts,
        )
    shown = np.argsort(-counts, kind="stable")[:_WORDS_SHOWN]
    bars = Bars(np.arange(float(len(shown))), counts[shown], horizontal=True)
    names = Axis("", words[shown].tolist(), reverse=True)
    chart = Chart(Text("The commonest words"), Axis(Text("Occurrences")), names, (bars,))
    return sentence, count_formula(Text("words"), size - new, size), chart
