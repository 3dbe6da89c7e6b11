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
from algorithms.contract.steps import WHOLE, Steps
from algorithms.core.record import Record
from algorithms.core.table import Table, Units
from algorithms.core.text import Problem, Text
from algorithms.pipeline.lineage import Reason, set_aside_notices, traced, unfair_inputs
from algorithms.pipeline.matching import Match, match_columns
from algorithms.pipeline.shaping import for_new_files, learned_once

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
    file's unseen labels as further codes. `set_aside` tells of inputs that would have been unfair.

    Behind a reshape, `raw` is its result. `shaping` then holds the steps that led there, from the
    file's own columns, which are `unshaped`.
    """

    kind: ClassVar[str] = "fitted-pipeline"
    raw: Table
    edited: Table
    prepared: Table
    links: tuple[Link, ...]
    identifiers: tuple[str, ...] = ()
    set_aside: tuple[Text, ...] = ()
    unshaped: Table | None = None
    shaping: tuple[Link, ...] = ()

    @property
    def target(self) -> str | None:
        return self.prepared.target

    @property
    def notices(self) -> tuple[Text, ...]:
        of_steps = (
            notice for link in (*self.shaping, *self.links) for notice in link.transform.notices
        )
        return (*of_steps, *self.set_aside)

    def held_out(self, table: Table) -> Table:
        """Prepare rows of the same file that the steps were not fitted on. No row is dropped."""
        table = _through(table, self.links, ("edit", "cells", "learned")).with_target(self.target)
        barred = [c.name for c in self.prepared.columns if c.aside and c.name in table]
        return _set_aside(table, barred)

    def shaped(self, table: Table, used: Iterable[str]) -> tuple[Table, tuple[Text, ...]]:
        """Another file after the reshaping steps, unless it already has the shape that they give.
        The notices are of what those steps met in it."""
        if self.unshaped is None:
            return table, ()
        names, ours = set(table.names), set(self.unshaped.names)
        lacking = [name for name in self.raw_sources(used) if name not in names]
        if not lacking and (not names <= ours or names <= set(self.raw.names)):
            return table, ()
        match = match_columns(table, self.unshaped, (), table.names)
        others = (table[name] for name in match.ignored)
        result = match.table.with_columns([*(match.table[n] for n in match.matched), *others])
        try:
            result = _through(result, self.shaping, ("edit", "rows", "reshape", "learned"))
        except Problem as problem:
            if not lacking:
                return table, ()
            raise Problem(
                "The file lacks columns that the model needs: {names}. Nor can the steps make "
                "them. {reason}",
                names=lacking,
                reason=problem.text,
            ) from None
        if result.rows == table.rows:
            return result.with_target(None), match.notices
        notice = Text(
            "The file went through the same steps as the training rows: its {before:row|rows} "
            "became {after}.",
            before=table.rows,
            after=result.rows,
        )
        return result.with_target(None), (*match.notices, notice)

    def new_rows(self, table: Table, used: Iterable[str]) -> tuple[Table, Match]:
        """Prepare another file, matching columns and labels by name. Only the raw columns that
        the prepared columns `used` are made from must be there."""
        used = tuple(used)
        table, notices = self.shaped(table, used)
        start = _leading_edits([link.scope for link in self.links])
        edits, rest = self.links[:start], self.links[start:]
        needed = _sources(used, rest)
        # Edits see the file's own labels: one may turn text into numbers, or add a label.
        first = match_columns(table, self.raw, self._in_order(_sources(needed, edits)), table.names)
        table = _through(first.table, edits, ("edit",))
        as_written = _sources(self.identifiers, rest)
        for place, link in enumerate(rest):
            as_written |= _sources(link.transform.reads_as_text(), rest[:place])
        second = match_columns(table, self.edited, (), as_written)
        table = _through(second.table, rest, ("edit", "learned"))
        table = match_columns(table, self.prepared, (), self.identifiers).table
        unseen = first.unseen | second.unseen
        notices += first.notices + second.notices
        notices += tuple(n for link in self.links for n in link.transform.notices_for(table))
        return table, replace(first, unseen=unseen, notices=notices)

    def raw_sources(self, used: Iterable[str]) -> tuple[str, ...]:
        return self._in_order(_sources(used, self.links))

    def _in_order(self, names: set[str]) -> tuple[str, ...]:
        return tuple(name for name in self.raw.names if name in names)


def _leading_edits(scopes: Sequence[Scope]) -> int:
    return next((place for place, scope in enumerate(scopes) if scope in _PER_FOLD), len(scopes))


def _sources(names: Iterable[str], links: Sequence[Link]) -> set[str]:
    needed = set(names)
    for link in reversed(links):
        step = link.transform
        # A forecast finds the target's earlier values in the training rows.
        needed = {
            source
            for name in needed
            for source in (*step.sources(name), *step.keys(name))
            if source != link.target or source not in step.earlier_sources(name)
        }
    return needed


def _through(table: Table, links: Sequence[Link], scopes: tuple[Scope, ...]) -> Table:
    for link in links:
        if link.scope in scopes:
            table = link.transform.apply(_aimed(table, link.target))
    return table


def _aimed(table: Table, target: str | None) -> Table:
    return table.with_target(target if target in table else None)


def _set_aside(table: Table, names: Iterable[str]) -> Table:
    changed = [table[name].changed(aside=True) for name in names if not table[name].aside]
    return table.put(*changed) if changed else table


class Pipeline(Record):
    """`target` names a column of the result. Every step sees it as the target from the moment it
    exists, with whatever shares its lineage set aside, so no learned step takes it for an input.

    A pipeline that is `tested` stands before a learner. Its `units` say how its rows are dealt
    into folds, and `subject` holds the source columns of an identifier that must be no input.
    """

    kind: ClassVar[str] = "pipeline"
    steps: tuple[Filter, ...] = ()
    target: str | None = None
    positive: str | None = None
    tested: bool = False
    units: Units | None = None
    subject: tuple[str, ...] = ()

    def fit(
        self, table: Table, *, sampling: bool = True, once: bool = False
    ) -> Steps[tuple[Chain, Table]]:
        """Fit each step on the result of the one before. Gives the prepared table too. Steps are
        fitted `once` for a table that another will read, as those before a reshape always are."""
        unshaped = raw = table.schema()
        edited, shaped = None, len(self.steps if once else self.reshaping)
        links: list[Link] = []
        shaping: list[Link] = []
        unfair: dict[str, Reason] = {}
        for place, (step, target) in enumerate(zip(self.steps, self._targets(), strict=True)):
            table, scope = _aimed(table, target), step.scope()
            if place >= shaped:
                table = self._guarded(table, unfair)
            elif scope == "sampling":
                raise Problem(
                    "The step {step} changes only the rows that a model is trained on, so it "
                    "must come after any join, append, group or pivot. Remove it, and add it "
                    "afterwards.",
                    step=Text(step.title),
                )
            if scope == "sampling" and not sampling:
                continue
            if scope in _PER_FOLD and edited is None and place >= shaped:
                edited = table.schema()
            step.check(table)
            turn = WHOLE.part(place, len(self.steps))
            transform = yield from turn.quietly(step.fit(table))
            link = Link(transform=transform, scope=scope, target=table.target)
            if table.rows * len(table.columns) > _CELLS_WITHOUT_PAUSE:
                result = yield from detached(partial(transform.apply, table))
            else:
                result = transform.apply(table)
            before, table = table, traced(table, transform, result)
            if place < shaped:
                table = learned_once(before, table) if scope == "learned" else table
                shaping.append(link.changed(transform=for_new_files(step, transform)))
                raw = table.schema()
            else:
                links.append(link)
            yield turn.step()
        table = self._guarded(_aimed(table, self.target), unfair)
        last, notices = table.schema(), set_aside_notices(unfair, table)
        chain = Chain(
            raw=raw, edited=edited or last, prepared=last, links=tuple(links), set_aside=notices
        )
        if shaping:
            chain = chain.changed(unshaped=unshaped, shaping=tuple(shaping))
        return chain, table

    def _guarded(self, table: Table, unfair: dict[str, Reason]) -> Table:
        """With its units and its positive class, and with unfair inputs set aside and noted."""
        if table.units is not self.units:
            table = replace(table, units=self.units)
        if (target := table.classes) is not None:
            if self.positive in target.labels and target.positive != self.positive:
                table = table.put(target.changed(positive=self.positive))
            elif target.positive not in target.labels and (code := table.positive) is not None:
                table = table.put(target.changed(positive=target.labels[code]))
        timed = self.units is not None and self.units.in_order
        found = unfair_inputs(table, tested=self.tested, in_time_order=timed, subject=self.subject)
        unfair |= found
        return _set_aside(table, found)

    @property
    def reshaping(self) -> tuple[Filter, ...]:
        """The steps up to the last that makes new rows, which ids then number."""
        places = (n for n, step in enumerate(self.steps, 1) if step.scope() == "reshape")
        return self.steps[: max(places, default=0)]

    def up_to(self, count: int) -> Pipeline:
        """Its first steps, with the target as it is named after them."""
        return self.changed(steps=self.steps[:count], target=[*self._targets(), self.target][count])

    @property
    def leading_edits(self) -> tuple[Filter, ...]:
        """The steps before the first that is refitted in each fold."""
        shaped = len(self.reshaping)
        return self.steps[: shaped + _leading_edits([s.scope() for s in self.steps[shaped:]])]

    def before_splitting(self, table: Table) -> Steps[tuple[Table, Pipeline, Table]]:
        """Gives the table to split into folds, the steps to refit in each, and the same rows
        fully prepared. Read only the target and the fold groups from that last one."""
        start = len(self.leading_edits)
        _, table = yield from self.up_to(start).fit(table)
        rest = self.changed(steps=self.steps[start:])
        chain, whole = yield from rest.fit(table, sampling=False)
        if whole.rows < table.rows:
            table = table.take(np.isin(table.ids, whole.ids))
        links = iter(chain.links)
        steps = [
            step if step.scope() == "sampling" else step.in_folds(next(links).transform)
            for step in rest.steps
        ]
        refitted = tuple(step for step in steps if step.scope() != "rows")
        positive = whole.y.positive if whole.target else None
        return table, self.changed(steps=refitted, positive=positive), whole

    def _targets(self) -> list[str | None]:
        names, name = [], self.target
        for step in reversed(self.steps):
            name = None if name is None else step.former_name(name)
            names.append(name)
        return names[::-1]
