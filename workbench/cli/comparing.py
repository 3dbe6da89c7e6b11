"""From the options of `namu compare` to an experiment."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence

from algorithms.core.text import Problem
from algorithms.evaluation.protocols import Protocol
from workbench.cli.loading import load_dataset, seed_of, watched, with_options
from workbench.session.experiment import REPEATS, Entrant, Experiment, Line, entrants_of, unread


def experiment_of(given: Namespace) -> Experiment:
    entrants = [entrant for text in given.methods for entrant in entrants_of(text)]
    if not entrants:
        raise Problem("Name the methods to compare, as in --methods c45,one-r.")
    protocol = Protocol.parse(given.test)
    if protocol.method == "file":
        raise Problem(
            "{test} is no way to test several tables. Use auto, cv:10x10, split:66x10, loo, "
            "group:COLUMN or time:COLUMN.",
            test=given.test,
        )
    if protocol.method in ("auto", "group"):
        protocol = protocol.changed(repeats=REPEATS)
    seed = seed_of(given)
    lines = tuple(_line(name, given, entrants) for name in given.files)
    return Experiment(entrants=tuple(entrants), lines=lines, protocol=protocol, seed=seed)


def _line(name: str, given: Namespace, entrants: Sequence[Entrant]) -> Line:
    own = Namespace(**vars(given), file=name)
    try:
        dataset = with_options(load_dataset(own), own, learner=True)
        if given.target is not None:  # or a table that lacks it would get another
            watched(dataset.pipeline.fit(dataset.source))[1].with_target(dataset.target)
    except Problem as problem:
        return unread(name, problem.text, entrants)
    return Line(name=name, dataset=dataset)
