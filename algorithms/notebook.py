"""From a DataFrame to a fitted model and its answers. docs/notebook.md shows the way."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any
from warnings import warn

import pandas as pd
from numpy.typing import ArrayLike

from algorithms import catalog
from algorithms.contract.methods import Algorithm, Filter, Learner
from algorithms.contract.models import Transform
from algorithms.contract.steps import finish
from algorithms.core.frames import from_frame, to_frame
from algorithms.core.table import Table
from algorithms.core.text import Problem, Text
from algorithms.evaluation.answers import answers
from algorithms.evaluation.planning import planned
from algorithms.evaluation.protocols import Protocol
from algorithms.evaluation.validate import evaluate
from algorithms.pipeline.chain import Pipeline
from algorithms.pipeline.fitted import Fitted, fit_behind
from algorithms.pipeline.target import with_classes


def method(kind: str, /, **settings: Any) -> Algorithm:
    """An algorithm or a filter, by the id and the settings that `namu list` shows."""
    return catalog.method(kind).checked(settings)


def fit(
    algorithm: str | Algorithm,
    frame: pd.DataFrame,
    /,
    target: str | None = None,
    *,
    steps: Iterable[str | Algorithm] = (),
    weights: ArrayLike | None = None,
    **settings: Any,
) -> Trained:
    """Every column but the target is an input. `steps` are filters to apply first."""
    chosen, source = _resolved(algorithm).changed(**settings), from_frame(frame, None, weights)
    filters: list[Filter] = []
    for step in map(_resolved, steps):
        if not isinstance(step, Filter):
            raise Problem("{kind} is not a filter, so it cannot be a step.", kind=step.kind)
        filters.append(step)
    pipeline = Pipeline(steps=tuple(filters), target=target)
    prepared = finish(pipeline.fit(source))[1].with_target(target)  # a step may make the target
    pipeline = fitting = with_classes(pipeline, chosen, prepared)
    if isinstance(chosen, Learner):
        fitting = finish(planned(chosen, pipeline, source, prepared, Protocol(), 1)).pipeline
    fitted = finish(fit_behind(chosen, fitting, source))
    return Trained(fitted, pipeline, source, prepared, frame.index)


@dataclass(frozen=True, repr=False)
class Trained:
    """`fitted.model` is the model itself."""

    fitted: Fitted
    pipeline: Pipeline
    source: Table
    prepared: Table
    index: pd.Index[Any]

    def predict(self, frame: pd.DataFrame | None = None) -> pd.DataFrame:
        """The answers for new rows, matched by column name, or else for the training rows.
        A filter's answer is the filtered table."""
        table, index = self.fitted.table, self.index
        if frame is not None:
            table, match = self.fitted.chain.new_rows(from_frame(frame), self.fitted.used)
            index = frame.index
            for notice in match.notices + self.fitted.model.notices_for(table):
                warn(str(notice), stacklevel=2)
        if isinstance(self.fitted.model, Transform):
            table = self.fitted.model.apply(table)
            if isinstance(step := self.fitted.algorithm, Filter) and step.scope() == "reshape":
                return to_frame(table)
        else:
            table = table.with_columns(finish(answers(self.fitted, table)))
        reshaped = bool(self.fitted.chain.shaping)
        return to_frame(table) if reshaped else to_frame(table).set_axis(index[table.ids - 1])

    def evaluate(self, test: str | pd.DataFrame = "auto", seed: int = 1) -> dict[str, Any]:
        """A learner's measures, as in the command's JSON. The steps are refitted in each fold."""
        if not isinstance(self.fitted.algorithm, Learner):
            raise Problem("Only a method that predicts a target can be tested.")
        rows = None if isinstance(test, str) else from_frame(test)
        protocol = Protocol.parse(test) if isinstance(test, str) else Protocol(method="file")
        if rows is None and protocol.method == "file":
            raise Problem("Test on auto, training, cv:10, loo, split:66 or a DataFrame.")
        learner, source = self.fitted.algorithm, self.source
        plan = finish(planned(learner, self.pipeline, source, self.prepared, protocol, seed))
        testing = evaluate(self.fitted, plan.pipeline, source, plan.protocol, seed, rows)
        return finish(testing).facts()

    def facts(self) -> dict[str, Any]:
        """The model's figures, as in the command's JSON."""
        return self.fitted.model.facts()

    def notices(self) -> list[str]:
        return [str(notice) for notice in self.fitted.chain.notices + self.fitted.model.notices]

    def replay(self) -> Iterator[str]:
        """The sentence of each step that the algorithm took."""
        for step in self.fitted.algorithm.fit(self.fitted.table):
            if step.explain is not None:
                yield " ".join(str(block) for block in step.explain() if isinstance(block, Text))

    def __repr__(self) -> str:
        return f"<{self.fitted.algorithm.kind} fitted on {self.fitted.table.rows} rows>"


def _resolved(algorithm: str | Algorithm) -> Algorithm:
    return method(algorithm) if isinstance(algorithm, str) else algorithm
