"""An experiment: several learners on several tables, as in WEKA's Experimenter.

It keeps each pair's scores but no model. A pair that has no outcome yet is run by `completing`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from algorithms import catalog
from algorithms.contract.methods import Filter, Learner
from algorithms.contract.steps import WHOLE, Steps
from algorithms.core.record import Floats, Record
from algorithms.core.text import Problem, Remark, Text
from algorithms.evaluation.protocols import Protocol
from algorithms.evaluation.significance import SIGNIFICANCE, PairedTest, corrected_t_test
from algorithms.weka.reading import is_line, read_line
from workbench import error_log
from workbench.session.dataset import Dataset, preparing
from workbench.session.runs import Request, running
from workbench.session.settings import parse_method

REPEATS = 10
_PIECE = re.compile(r"""(?:"[^"]*"|'[^']*'|[^,])+""")


class Entrant(Record):
    """A learner behind `steps` of its own. Without a `name` it goes by its title."""

    kind: ClassVar[str] = "experiment-entrant"
    learner: Learner
    steps: tuple[Filter, ...] = ()
    name: str = ""


class Outcome(Record):
    """`scores` are each fold's percent correct or RMSE, or the one score of a test without folds.
    Outcomes with one `signature` met the same folds. One with a `failure` has nothing else."""

    kind: ClassVar[str] = "experiment-outcome"
    scores: Floats = np.empty(0)
    classifies: bool = True
    target: str = ""
    protocol: Protocol = Protocol()
    test_ratio: float = 0.0
    signature: str = ""
    notices: tuple[Text, ...] = ()
    failure: Text | None = None

    @property
    def mean(self) -> float:
        return float(self.scores.mean()) if self.scores.size else np.nan

    @property
    def deviation(self) -> float:
        if self.scores.size < 2:
            return np.nan
        unit = float(np.abs(self.scores).max()) or 1.0
        return unit * float((self.scores / unit).std(ddof=1))


class Line(Record):
    """A table and its outcomes so far, in the entrants' order. A file that could not be read has
    no `dataset`, and a failure for each entrant."""

    kind: ClassVar[str] = "experiment-line"
    name: str
    dataset: Dataset | None = None
    outcomes: tuple[Outcome, ...] = ()


@dataclass(frozen=True)
class Verdict:
    """An outcome against the base's. The `mark` is v for better, * for worse, or empty."""

    outcome: Outcome
    test: PairedTest | None = None

    @property
    def mark(self) -> str:
        if self.test is None or not self.test.p <= SIGNIFICANCE:
            return ""
        return "v" if (self.test.difference > 0) == self.outcome.classifies else "*"


class Experiment(Record):
    kind: ClassVar[str] = "experiment"
    entrants: tuple[Entrant, ...]
    lines: tuple[Line, ...]
    protocol: Protocol = Protocol(repeats=REPEATS)
    seed: int = 1

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.entrants or any(len(x.outcomes) > len(self.entrants) for x in self.lines):
            raise ValueError("entrants")
        return self

    @property
    def datasets(self) -> list[Dataset]:
        return [line.dataset for line in self.lines if line.dataset is not None]

    @property
    def waiting(self) -> int:
        """How many pairs are still to be run."""
        return sum(len(self.entrants) - len(x.outcomes) for x in self.lines if x.dataset)

    def verdicts(self, line: Line, base: int = 0) -> list[Verdict]:
        against = line.outcomes[base] if base < len(line.outcomes) else Outcome()
        return [
            Verdict(each, corrected_t_test(each.scores, against.scores, each.test_ratio))
            if place != base and each.signature == against.signature
            else Verdict(each)
            for place, each in enumerate(line.outcomes)
        ]

    def repointed(self, dataset_for: Callable[[Dataset], Dataset]) -> Experiment:
        """On other data. A table that is replaced loses its outcomes."""
        lines = list(self.lines)
        for place, line in enumerate(lines):
            if line.dataset is not None and (new := dataset_for(line.dataset)) is not line.dataset:
                lines[place] = Line(name=new.name, dataset=new)
        same = all(new is old for new, old in zip(lines, self.lines, strict=True))
        return self if same else self.changed(lines=tuple(lines))


def entrants_of(text: str) -> list[Entrant]:
    """Ids, ids with `name=value` settings, or WEKA lines, between commas. A comma inside settings
    parts nothing unless a method follows it."""
    kinds, typed = {method.kind for method in catalog.methods()}, list[str]()
    for piece in filter(None, map(str.strip, _PIECE.findall(text))):
        word = piece.split()[0]
        if typed and " " in typed[-1] and word not in kinds and not is_line(word):
            typed[-1] += f",{piece}"
        else:
            typed.append(piece)
    return [_entrant(each) for each in typed]


def _entrant(text: str) -> Entrant:
    has_settings = re.match(r"\S+\s+[\w.]+=", text)  # the id vote is also a class of WEKA's
    line = read_line(text) if is_line(text) and not has_settings else None
    learner = line.algorithm if line else parse_method(text)
    if not isinstance(learner, Learner):
        raise Problem("{name} predicts no target, so it cannot be compared.", name=text)
    return Entrant(learner=learner, steps=line.steps if line else (), name=text)


def unread(name: str, reason: Text, entrants: Sequence[Entrant]) -> Line:
    return Line(name=name, outcomes=(Outcome(failure=reason),) * len(entrants))


def completing(experiment: Experiment) -> Steps[Experiment]:
    for turn in WHOLE.split(experiment.waiting):
        experiment = yield from turn.quietly(advancing(experiment))
    return experiment


def advancing(experiment: Experiment) -> Steps[Experiment]:
    """With the outcome of the next pair. Whatever goes wrong in it loses none of the others."""
    lines, entrants = list(experiment.lines), experiment.entrants
    for place, line in enumerate(lines):
        if line.dataset is not None and len(line.outcomes) < len(entrants):
            try:
                outcome = yield from _tested(experiment, line.dataset, entrants[len(line.outcomes)])
            except Exception as error:
                outcome = Outcome(failure=error_log.expected(error) or error_log.record(error)[0])
            lines[place] = line.changed(outcomes=(*line.outcomes, outcome))
            break
    return experiment.changed(lines=tuple(lines))


def _tested(experiment: Experiment, dataset: Dataset, entrant: Entrant) -> Steps[Outcome]:
    prepared = yield from preparing(dataset.changed(steps=(*dataset.steps, *entrant.steps)))
    request = Request(prepared, entrant.learner, experiment.protocol, experiment.seed)
    run = yield from running(request)
    evaluation = run.evaluation
    assert evaluation is not None
    scores = evaluation.fold_scores[:, 0]
    if not len(scores):
        pooled = evaluation.scores
        scores = np.array([pooled.accuracy if evaluation.classifies else pooled.rmse])
    return Outcome(
        scores=scores * (100 if evaluation.classifies else 1),
        classifies=evaluation.classifies,
        target=evaluation.rows.y.name,
        protocol=evaluation.protocol,
        test_ratio=evaluation.test_ratio,
        signature=evaluation.signature,
        notices=tuple(notice for notice in run.notices if not isinstance(notice, Remark)),
    )
