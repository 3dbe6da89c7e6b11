"""Steps in order, refitted on each fold's training rows so that nothing leaks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np

from algorithms.compute.pacing import detached
from algorithms.contract.methods import Filter, Scope
from algorithms.contract.models import Transform
from algorithms.contract.steps import Step, Steps, within
from algorithms.core.record import Record
from algorithms.core.table import Table
from algorithms.core.text import Problem, Text
from algorithms.pipeline.matching import Match, match_columns

_CELLS_WITHOUT_PAUSE = 1_000_000
_PER_FOLD = ("learned", "sampling")


class Link(Record):
    """One fitted step, with the target as it was named going in."""

    kind: ClassVar[str] = "pipeline-link"
    transform: Transform
    scope: Scope
    target: str | None


class Chain(Record):
    """A fitted pipeline. It accepts raw rows.

    `raw`, `edited` and `prepared` are the columns at the start, after the leading edits, and at
    the end. Prepared columns named in `identifiers`, such as a user or a sequence, keep a new
    file's unseen labels as further codes.
    """

    kind: ClassVar[str] = "fitted-pipeline"
    raw: Table
    edited: Table
    prepared: Table
    links: tuple[Link, ...]
    identifiers: tuple[str, ...] = ()

    @property
    def target(self) -> str | None:
        return self.prepared.target

    @property
    def notices(self) -> tuple[Text, ...]:
        return tuple(notice for link in self.links for notice in link.transform.notices)

    def held_out(self, table: Table) -> Table:
        """Prepare rows of the same file that the steps were not fitted on. No row is dropped."""
        return _through(table, self.links, ("edit", "cells", "learned")).with_target(self.target)

    def new_rows(self, table: Table, used: Iterable[str]) -> tuple[Table, Match]:
        """Prepare another file, matching columns and labels by name. Only the raw columns that
        the prepared columns `used` are made from must be there."""
        start = _leading_edits([link.scope for link in self.links])
        edits, rest = self.links[:start], self.links[start:]
        needed = _sources(used, rest)
        # Edits see the file's own labels: one may turn text into numbers, or add a label.
        first = match_columns(table, self.raw, self._in_order(_sources(needed, edits)), table.names)
        table = _through(first.table, edits, ("edit",))
        second = match_columns(table, self.edited, (), _sources(self.identifiers, rest))
        table = _through(second.table, rest, ("edit", "learned"))
        table = match_columns(table, self.prepared, (), self.identifiers).table
        unseen = first.unseen | second.unseen
        return table, replace(first, unseen=unseen, notices=first.notices + second.notices)

    def raw_sources(self, used: Iterable[str]) -> tuple[str, ...]:
        return self._in_order(_sources(used, self.links))

    def _in_order(self, names: set[str]) -> tuple[str, ...]:
        return tuple(name for name in self.raw.names if name in names)


def _leading_edits(scopes: Sequence[Scope]) -> int:
    return next((place for place, scope in enumerate(scopes) if scope in _PER_FOLD), len(scopes))


def _sources(names: Iterable[str], links: Sequence[Link]) -> set[str]:
    needed = set(names)
    for link in reversed(links):
        needed = {source for name in needed for source in link.transform.sources(name)}
    return needed


def _through(table: Table, links: Sequence[Link], scopes: tuple[Scope, ...]) -> Table:
    for link in links:
        if link.scope in scopes:
            table = link.transform.apply(_aimed(table, link.target))
    return table


def _aimed(table: Table, target: str | None) -> Table:
    return table.with_target(target if target in table else None)


class Pipeline(Record):
    """`target` names a column of the result. Every step sees it as the target from the moment it
    exists, so a learned step never takes it for an input."""

    kind: ClassVar[str] = "pipeline"
    steps: tuple[Filter, ...] = ()
    target: str | None = None

    def fit(self, table: Table, *, sampling: bool = True) -> Steps[tuple[Chain, Table]]:
        """Fit each step on the result of the one before. Gives the prepared table too."""
        raw, edited = table.schema(), None
        links: list[Link] = []
        for place, (step, target) in enumerate(zip(self.steps, self._targets(), strict=True)):
            table, scope = _aimed(table, target), step.scope()
            if scope == "sampling" and not sampling:
                continue
            if scope == "reshape" and edited is not None:
                raise Problem("{step} must come before the other filters.", step=step.caption())
            if scope in _PER_FOLD and edited is None:
                edited = table.schema()
            step.check(table)
            share = place / len(self.steps), (place + 1) / len(self.steps)
            transform = yield from within(step.fit(table), *share, quiet=True)
            links.append(Link(transform=transform, scope=scope, target=table.target))
            if table.rows * len(table.columns) > _CELLS_WITHOUT_PAUSE:
                table = yield from detached(partial(transform.apply, table))
            else:
                table = transform.apply(table)
            if scope == "reshape":
                raw, links = table.schema(), []
            yield Step(share[1])
        table = _aimed(table, self.target)
        last = table.schema()
        return Chain(raw=raw, edited=edited or last, prepared=last, links=tuple(links)), table

    @property
    def leading_edits(self) -> tuple[Filter, ...]:
        """The steps before the first that is refitted in each fold."""
        return self.steps[: _leading_edits([step.scope() for step in self.steps])]

    def before_splitting(self, table: Table) -> Steps[tuple[Table, Pipeline, Table]]:
        """Gives the table to split into folds, the steps to refit in each, and the same rows
        fully prepared. Read only the target and the fold groups from that last one."""
        start = len(self.leading_edits)
        edits = Pipeline(steps=self.steps[:start], target=[*self._targets(), self.target][start])
        _, table = yield from edits.fit(table)
        rest = Pipeline(steps=self.steps[start:], target=self.target)
        chain, whole = yield from rest.fit(table, sampling=False)
        if whole.rows < table.rows:
            table = table.take(np.isin(table.ids, whole.ids))
        links = iter(chain.links)
        steps = [
            step if step.scope() == "sampling" else step.in_folds(next(links).transform)
            for step in rest.steps
        ]
        refitted = tuple(step for step in steps if step.scope() != "rows")
        return table, Pipeline(steps=refitted, target=self.target), whole

    def _targets(self) -> list[str | None]:
        names, name = [], self.target
        for step in reversed(self.steps):
            name = None if name is None else step.former_name(name)
            names.append(name)
        return names[::-1]
