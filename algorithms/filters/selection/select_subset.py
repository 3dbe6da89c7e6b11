"""Searches for columns that predict well together. The search reads the target, so each fold
searches anew."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from algorithms.catalog import method_setting
from algorithms.contract import weka
from algorithms.contract.methods import Filter, Learner, Objection
from algorithms.contract.models import Transform
from algorithms.contract.steps import Steps, stages
from algorithms.contract.views import View
from algorithms.core.record import seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.filters.selection.best_first import Round, Subset, best_first
from algorithms.filters.selection.cfs import Correlations
from algorithms.filters.selection.ranking import WEKA_FILTER, target_note
from algorithms.filters.selection.subset_views import Merit, Narrator, progress_chart
from algorithms.filters.selection.wrapper import Trials
from algorithms.pipeline.target import class_step
from algorithms.plots.before_after import Previewed, count_formula
from algorithms.report.blocks import Grid, Reply, Report, words_and_picture

MAX_WRAPPED_INPUTS = 200

PREPARING, SEARCHING = stages({N_("Preparing the columns"): 1, N_("Searching"): 9})


class SelectSubset(Filter):
    kind = "select-subset"
    title = N_("Search for a subset of columns")
    about = N_(
        "Searches for input columns that predict the target well together, and drops the rest."
    )
    source = "Hall, Correlation-based feature selection (1999); Kohavi and John, Wrappers (1997)"
    order = 16
    schemes = (
        weka.Scheme(
            WEKA_FILTER,
            weka.Part(
                "E",
                weka.Scheme(
                    "weka.attributeSelection.CfsSubsetEval",
                    weka.Flag("L", locally_predictive=False),
                    weka.Flag("Z"),
                    weka.Fixed("P"),
                    weka.Fixed("E"),
                    method="cfs",
                ),
                weka.Scheme(
                    "weka.attributeSelection.WrapperSubsetEval",
                    weka.Inner("B", "base", "weka.classifiers.rules.ZeroR", trailing=True),
                    weka.Value("F", "folds"),
                    weka.Fixed("T", "0.01"),
                    weka.Value("R", "own_seed"),
                    weka.Fixed("E", "DEFAULT"),
                    method="wrapper",
                    own_seed=1,
                ),
            ),
            weka.Part(
                "S",
                weka.Scheme(
                    "weka.attributeSelection.BestFirst",
                    weka.Fixed("D", "1"),
                    weka.Value("N", "patience"),
                    weka.Fixed("S"),
                ),
            ),
        ),
    )

    method: Literal["cfs", "wrapper"] = setting(
        "cfs",
        N_("Judge a subset by"),
        choices={"cfs": N_("Correlations (CFS)"), "wrapper": N_("A learner's score (wrapper)")},
        help=N_("CFS is quick. A wrapper suits one learner, and trains it many times."),
    )
    base: Learner = method_setting("c45", N_("The wrapper's learner"))
    folds: int = setting(5, N_("The wrapper's folds"), advanced=True, ge=2, le=100)
    patience: int = setting(
        5,
        N_("Rounds without a gain"),
        help=N_("The search ends after this many rounds in a row find no better subset."),
        advanced=True,
        ge=1,
        le=100,
    )
    locally_predictive: bool = setting(
        True,
        N_("CFS adds locally predictive columns"),
        help=N_("These go with the class at least as closely as with any chosen column."),
        advanced=True,
    )
    never_empty: bool = setting(False, N_("Keep one column at least"), editor="hidden")
    seed: int = seed_setting()

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        rows = table.labelled_rows()
        if self.method == "wrapper" and not rows.y.span[1] - rows.y.span[0] < 1e150:
            raise Problem("{name} holds values too large to compute with.", name=rows.y.name)
        names = tuple(column.name for column in rows.inputs)
        judge: Correlations | Trials
        if self.method == "cfs":
            judge, told = (yield from PREPARING.run(Correlations.of(rows))), Narrator("cfs", names)
        else:
            seed = self.seed if self.own_seed is None else self.own_seed
            judge = yield from Trials.of(self.base, rows, self.folds, seed)
            told = Narrator("error-rate" if rows.y.labelled else "squared-error", names)

        search = best_first(judge, len(names), self.patience, told.explain_round)
        rounds = yield from SEARCHING.run(search)
        found, added = rounds[-1].best, []
        if isinstance(judge, Correlations) and self.locally_predictive:
            added, with_class = (yield from judge.locally_predictive(found)), judge.with_class
            if added:
                yield SEARCHING.step(lambda: told.explain_additions(added, with_class, len(found)))
        notices = target_note(table, "info-gain") if self.method == "cfs" else ()
        if not found:
            notices += (Text("No subset of the columns does better than none at all."),)
        kept = {*found, *added} or {*rounds[0].tried[: self.never_empty]}
        if self.method == "wrapper":
            kept |= {names.index(name) for name in self.base.also_reads(rows) if name in names}
        result = ChosenSubset(
            merit=told.merit,
            names=names,
            kept=tuple(sorted(kept)),
            target=table.y.name,
            rounds=tuple(rounds),
            notices=notices,
        )
        return (yield from result.shown(table))

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if table.target is None:
            return (Objection(Text("Choose a target column first.")),)
        if not table.inputs:
            return (Objection(Text("No column can serve as an input.")),)
        if not table.weights[~np.isnan(table.y.values)].any():
            reason = Text("No row has both a value for the target and a weight above zero.")
            return (Objection(reason),)
        if self.method == "cfs":
            return ()
        if table.rows < 2:
            return (Objection(Text("There is too little data to hold any out for testing.")),)
        if len(table.inputs) > MAX_WRAPPED_INPUTS:
            reason = Text(
                "A wrapper searches at most {limit} columns, and there are {count}. Keep the best "
                "columns by a ranking first, or use CFS.",
                limit=MAX_WRAPPED_INPUTS,
                count=len(table.inputs),
            )
            return (Objection(reason),)
        if any(isinstance(each, Learner) and each.grown_by_hand for _, each in self.walk()):
            reason = Text(
                "{base} is grown by hand on these rows, so {method} cannot fit it again.",
                method=Text(self.title),
                base=Text(self.base.title),
            )
            return (Objection(reason),)
        classes = class_step(self.base, table)
        return tuple(replace(o, mend=classes or o.mend) for o in self.base.objections(table))

    def in_folds(self, fitted: Transform) -> Filter:
        """One fold that finds nothing must not stop the whole test."""
        return self.changed(never_empty=True)

    def caption(self) -> Text:
        if self.method == "cfs":
            return Text("Search for columns: CFS")
        return Text("Search for columns: {method}", method=Text(self.base.title))


class ChosenSubset(Previewed):
    """`names` are all the inputs, and `kept` gives places among them."""

    kind = "chosen-subset"
    merit: Merit
    names: tuple[str, ...]
    kept: Subset
    target: str
    rounds: tuple[Round, ...]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        places = [*self.kept, *(p for r in self.rounds for p in (*r.head, *r.tried, *r.best))]
        if not self.rounds or not 0 <= min(places) <= max(places) < len(self.names):
            raise ValueError("places")
        return self

    @property
    def _narrator(self) -> Narrator:
        return Narrator(self.merit, self.names)

    def apply(self, table: Table) -> Table:
        dropped = set(self.names).difference(self._narrator.named(self.kept))
        staying = (column for column in table.columns if column.name not in dropped)
        return table.with_columns(sorted(staying, key=lambda column: column.name == self.target))

    def facts(self) -> dict[str, Any]:
        named, last = self._narrator.named, self.rounds[-1]
        return {"selected": named(self.kept), "searched": named(last.best), "merit": last.merit}

    def views(self, table: Table) -> tuple[View, ...]:
        return *super().views(table), View("search", Text("The search"), self._search)

    def preview(self, table: Table) -> Report:
        kept = self._narrator.named(self.kept)
        return (
            Text("The search keeps: {names}.", names=kept) if kept else Text("No column is kept."),
            Text(
                "Its best merit, {merit}, was picked on these very rows, so it is no fair score. "
                "In a test, each fold searches anew.",
                merit=self.rounds[-1].merit,
            ),
            count_formula(Text("inputs"), len(self.names), len(self.kept)),
            progress_chart(self.rounds),
        )

    def _search(self) -> Report:
        def opened(line: int, _: int) -> Reply:
            return Reply(words_and_picture(self._narrator.explain_round(self.rounds, line))[0])

        heads = Text("Subset"), Text("Best addition"), Text("Merit")
        numbers = [str(number) for number in range(1, len(self.rounds) + 1)]
        return (Grid("", heads, self._narrator.history(self.rounds), numbers, 4, on_cell=opened),)
