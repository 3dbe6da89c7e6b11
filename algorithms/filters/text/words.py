"""Free text as a sparse column for each word, as WEKA's StringToWordVector makes them.

Each class chooses its commonest words, so the step reads the target and each fold fits it anew.
Departure: typeset and East Asian punctuation parts words too.
"""

from __future__ import annotations

from functools import partial
from typing import Literal

import numpy as np

from algorithms.compute.sparse_columns import by_class, with_cells
from algorithms.contract import weka
from algorithms.contract.methods import Filter, Objection
from algorithms.contract.models import Transform
from algorithms.contract.steps import Steps, stages
from algorithms.core.record import Floats, Ints, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Remark, Text
from algorithms.filters.columns.per_column import IfPresent, captioned, unsuited
from algorithms.filters.text import replay
from algorithms.filters.text.tokens import (
    Tokeniser,
    counting,
    free_texts,
    joins_its_words,
    token_index,
)
from algorithms.filters.text.vocabulary import Value, Vocabulary

MAX_WORDS = 100_000
_CLASSES_REPLAYED = 20
_FLAGS: dict[Value, set[str]] = {"presence": set(), "count": {"C"}, "tfidf": {"C", "T", "I"}}

CUTTING, CHOOSING = stages({N_("Cutting the texts"): 4, N_("Choosing the words"): 1})


def _value_from_flags(values: weka.Values) -> weka.Values:
    given = {letter for letter in "CTI" if values.pop(letter, False)}
    for value, flags in _FLAGS.items():
        if flags == given:
            return values | {"value": value}
    raise Problem("Namu takes -T and -I only together, and with -C.")


def _flags_from_value(values: weka.Values) -> weka.Values:
    return values | dict.fromkeys(_FLAGS[values["value"]], True)


class Words(Filter):
    kind = "words"
    title = N_("Text to words")
    about = N_(
        "Replaces free text with a column for each common word, so that any method can learn "
        "from it."
    )
    source = "Salton, Wong and Yang, A vector space model for automatic indexing (1975)"
    order = 15
    schemes = (
        weka.Scheme(
            "weka.filters.unsupervised.attribute.StringToWordVector",
            weka.Value("W", "count"),
            weka.Flag("L", lowercase=True),
            weka.Flag("C", C=True),
            weka.Flag("T", T=True),
            weka.Flag("I", I=True),
            weka.Flag("O", per_class=False),
            weka.Fixed("R", "first-last"),
            weka.Fixed("prune-rate", "-1"),
            weka.Fixed("N", "0"),
            weka.Fixed("M", "1"),
            weka.Part("stemmer", weka.Scheme("weka.core.stemmers.NullStemmer")),
            weka.Part("stopwords-handler", weka.Scheme("weka.core.stopwords.Null")),
            weka.Part(
                "tokenizer",
                weka.Scheme(
                    "weka.core.tokenizers.WordTokenizer",
                    # A line is read with its backslashes dropped, so \r\n\t arrives as rnt.
                    weka.Fixed("delimiters", " rnt.,;:'\"()?!"),
                ),
            ),
            settle=_value_from_flags,
            unsettle=_flags_from_value,
        ),
    )

    columns: tuple[str, ...] = setting(
        (),
        N_("Columns"),
        editor="columns",
        help=N_("With none chosen, the step takes every column of free text."),
    )
    tokens: Literal["words", "characters"] = setting(
        "words",
        N_("Cut into"),
        choices={"words": N_("Words"), "characters": N_("Character n-grams")},
        help=N_("Character n-grams suit Korean, whose words change with their endings."),
    )
    value: Value = setting(
        "presence",
        N_("Value of a word"),
        choices={"presence": N_("1 if it occurs"), "count": N_("Its count"), "tfidf": N_("TF-IDF")},
    )
    lowercase: bool = setting(False, N_("Ignore letter case"))
    count: int = setting(
        1000,
        N_("Words for each class"),
        help=N_("Each class keeps this many of its commonest words, and any that tie with them."),
        ge=1,
        le=10**9,
    )
    letters: int = setting(3, N_("Longest n-gram"), advanced=True, ge=1, le=8)
    per_class: bool = setting(True, N_("Choose within each class"), advanced=True)

    @classmethod
    def making_inputs(cls, table: Table) -> Objection | None:
        if not (texts := free_texts(table)):
            return None
        reason = Text(
            "{names} holds free text, which must be turned into words first.",
            names=[column.name for column in texts],
        )
        return Objection(reason, Words(tokens="characters") if joins_its_words(texts) else Words())

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        texts = self._chosen(table)
        names = tuple(column.name for column in texts)
        letters = self.letters if self.tokens == "characters" else 0
        tokeniser = Tokeniser(lowercase=self.lowercase, letters=letters)
        counts = yield from CUTTING.run(counting(table, names, tokeniser))
        yield CUTTING.step(partial(replay.explain_cutting, table, names, tokeniser))

        groups, labels = self._groups(table)
        totals = by_class(counts.matrix, groups, table.weights, len(labels))
        holding = with_cells(counts.matrix, np.ones(counts.matrix.nnz, np.float32))
        documents = by_class(holding, groups, table.weights, len(labels))
        # As in WEKA, a word's documents are counted only in the classes that chose it.
        tokens, frequencies = counts.tokens, np.zeros(len(counts.tokens))
        del counts, holding
        kept: list[str] = []
        for code, turn in enumerate(CHOOSING.split(len(labels))):
            own, held = totals[[code]].sorted_indices(), documents[[code]].sorted_indices()
            chosen = _commonest(own.data, self.count)
            places = own.indices[chosen]
            new = sorted(tokens[places[frequencies[places] == 0]].tolist())
            frequencies[places] += held.data[chosen]
            kept += new
            if len(kept) > MAX_WORDS:
                raise Problem(
                    "The classes choose more than {limit} words. Keep fewer words for each class.",
                    limit=MAX_WORDS,
                )
            choice = labels[code], tokens[places], own.data[chosen], len(new), len(kept)
            told = code < _CLASSES_REPLAYED and len(places)
            yield turn.step(partial(replay.explain_choice, *choice) if told else None)

        vocabulary = Vocabulary(
            columns=names,
            tokeniser=tokeniser,
            value=self.value,
            words=tuple(kept),
            names=tuple(_free_name(table, word) for word in kept),
            frequencies=frequencies[tokens.get_indexer(token_index(kept))],
            documents=float(table.weights[groups >= 0].sum()),
            notices=self._notices(texts, kept),
        )
        return (yield from vocabulary.shown(table))

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if objections := unsuited(self, table, self.columns, ("nominal", "text")):
            return objections
        if not self._chosen(table):
            return (Objection(Text("No column holds free text. Choose the column to cut.")),)
        return ()

    def in_folds(self, fitted: Transform) -> Filter:
        assert isinstance(fitted, Vocabulary)
        return IfPresent(step=self.changed(columns=fitted.columns))

    def caption(self) -> Text:
        return captioned(Text(self.title), self.columns)

    def _chosen(self, table: Table) -> list[Column]:
        names = [name for name in dict.fromkeys(self.columns) if name != table.target]
        return [table[name] for name in names] if self.columns else free_texts(table)

    def _groups(self, table: Table) -> tuple[Ints, tuple[str | None, ...]]:
        """Each row's class, or −1 if it has none; without classes, all rows are one group."""
        target = table.classes
        if self.per_class and target is not None and target.missing < table.rows:
            return target.codes, target.labels
        return np.zeros(table.rows, np.int64), (None,)

    def _notices(self, texts: list[Column], kept: list[str]) -> tuple[Text, ...]:
        if not kept:
            return (Text("The texts hold no words."),)
        if self.tokens == "words" and joins_its_words(texts):
            advice = Remark(
                "Korean words change with their endings, so character n-grams often do better."
            )
            return (advice,)
        return ()


def _commonest(counts: Floats, wanted: int) -> Ints:
    """The places of the largest counts, with all that tie with the last."""
    least = np.partition(counts, -wanted)[-wanted] if len(counts) > wanted else 0
    return np.flatnonzero(counts >= least)


def _free_name(table: Table, word: str) -> str:
    """No word holds a space, so this cannot be another word's name."""
    return table.free_name(f"{word} (word)") if word in table else word
