"""Steps in order, refitted on each fold's training rows so that nothing leaks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import ClassVar

import numpy as np

from algorithms.core.contract import Filter, Scope, Steps, Transform, within
from algorithms.core.record import Record
from algorithms.core.table import Table
from algorithms.core.text import Problem, Text
from algorithms.preprocess.matching import Match, match_columns

_PER_FOLD = ("learned", "sampling")


class Link(Record):
    """One fitted step, with the target as it was named going in."""

    kind: ClassVar[str] = "pipeline-link"
    transform: Transform
    scope: Scope
    target: str | None


class Chain(Record):
    """A fitted pipeline. It accepts raw rows. The raw columns named in `identifiers`, such as a
    user or a sequence, keep a new file's unseen labels as further codes."""

    kind: ClassVar[str] = "fitted-pipeline"
    raw: Table
    links: tuple[Link, ...]
    target: str | None
    identifiers: tuple[str, ...] = ()

    @property
    def notices(self) -> tuple[Text, ...]:
        return tuple(notice for link in self.links for notice in link.transform.notices)

    def held_out(self, table: Table) -> Table:
        """Prepare rows of the same file that the steps were not fitted on. No row is dropped."""
        return self._through(table, ("edit", "cells", "learned"))

    def new_rows(self, table: Table, used: Iterable[str]) -> tuple[Table, Match]:
        """Prepare another file, matching columns and labels by name. Only the raw columns that
        the prepared columns `used` are made from must be there."""
        match = match_columns(table, self.raw, self.raw_sources(used), self.identifiers)
        return self._through(match.table, ("edit", "learned")), match

    def raw_sources(self, used: Iterable[str]) -> tuple[str, ...]:
        needed = set(used)
        for link in reversed(self.links):
            needed = {source for name in needed for source in link.transform.sources(name)}
        return tuple(name for name in self.raw.names if name in needed)

    def _through(self, table: Table, scopes: tuple[Scope, ...]) -> Table:
        for link in self.links:
            if link.scope in scopes:
                table = link.transform.apply(table.with_target(link.target))
        return table.with_target(self.target)


class Pipeline(Record):
    """`target` names a column of the result. Every step sees it as the target from the moment it
    exists, so a learned step never takes it for an input."""

    kind: ClassVar[str] = "pipeline"
    steps: tuple[Filter, ...] = ()
    target: str | None = None

    def fit(self, table: Table, *, sampling: bool = True) -> Steps[tuple[Chain, Table]]:
        """Fit each step on the result of the one before. Gives the prepared table too."""
        raw = table.schema()
        links: list[Link] = []
        for place, (step, target) in enumerate(zip(self.steps, self._targets(), strict=True)):
            table = table.with_target(target if target in table else None)
            scope = step.scope()
            if scope == "sampling" and not sampling:
                continue
            if scope == "reshape" and any(link.scope in _PER_FOLD for link in links):
                raise Problem("{step} must come before the other filters.", step=step.caption())
            step.check(table)
            share = place / len(self.steps), (place + 1) / len(self.steps)
            transform = yield from within(step.fit(table), *share, quiet=True)
            links.append(Link(transform=transform, scope=scope, target=table.target))
            table = transform.apply(table)
            if scope == "reshape":
                raw, links = table.schema(), []
        target = self.target if self.target in table else None
        return Chain(raw=raw, links=tuple(links), target=target), table.with_target(target)

    def before_splitting(self, table: Table) -> Steps[tuple[Table, Pipeline, Table]]:
        """Gives the table to split into folds, the steps to refit in each, and the same rows
        fully prepared. Read only the target and the fold groups from that last one."""
        scopes = [step.scope() for step in self.steps]
        start = next((n for n, scope in enumerate(scopes) if scope in _PER_FOLD), len(scopes))
        edits = Pipeline(steps=self.steps[:start], target=[*self._targets(), self.target][start])
        _, table = yield from edits.fit(table)
        rest = Pipeline(steps=self.steps[start:], target=self.target)
        _, whole = yield from rest.fit(table, sampling=False)
        if whole.rows < table.rows:
            table = table.take(np.isin(table.ids, whole.ids))
        refitted = tuple(step for step in rest.steps if step.scope() != "rows")
        return table, Pipeline(steps=refitted, target=self.target), whole

    def _targets(self) -> list[str | None]:
        names, name = [], self.target
        for step in reversed(self.steps):
            name = None if name is None else step.former_name(name)
            names.append(name)
        return names[::-1]
