"""Which source columns each column descends from, and so which would give the target away."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Literal, TypeAlias

from algorithms.contract.models import Transform
from algorithms.core.table import Column, Lineage, Table
from algorithms.core.text import N_, Problem, Text

Reason: TypeAlias = Literal["target", "earlier", "untraced", "subject"]

_NOTICES: dict[Reason, str] = {
    "target": N_("Set aside, because they would give the target {target} away: {names}."),
    "earlier": N_(
        "Set aside, because earlier values of {target} are fair inputs only in a test in time "
        "order: {names}."
    ),
    "untraced": N_(
        "Set aside, because they were worked out from all rows, the tested ones too: {names}."
    ),
    "subject": N_("Set aside, because they only tell the subjects apart: {names}."),
}


def lineage_of(column: Column) -> Lineage:
    return column.lineage or Lineage(now=(column.name,))


def origins(column: Column) -> set[str]:
    """The source columns whose values went into it."""
    lineage = column.lineage
    return {column.name} if lineage is None else {*lineage.now, *lineage.earlier}


def descended(
    table: Table,
    sources: Iterable[str],
    earlier: Collection[str] = (),
    keys: Iterable[str] = (),
    time: str | None = None,
) -> Lineage:
    """The lineage of a column made from columns of `table`; the arguments are `Transform`'s.
    `time` is the column that orders the rows, empty for their own order, or None if it reads no
    earlier row."""
    now: set[str] = set()
    before: set[str] = set()
    arranging: set[str] = set()
    untraced, copies = False, None
    for name in sources:
        parent = lineage_of(table[name]) if name in table else Lineage(now=(name,))
        (before if name in earlier else now).update(parent.now)
        before.update(parent.earlier)
        arranging.update(parent.keys)
        untraced |= parent.untraced
        copies = copies or parent.copies
        if time is None and parent.follows_time:
            time = parent.ordered_by
    for name in keys:
        parent = lineage_of(table[name]) if name in table else Lineage(now=(name,))
        arranging.update(parent.now, parent.earlier, parent.keys)
        untraced |= parent.untraced
    return Lineage(
        now=tuple(sorted(now)),
        earlier=tuple(sorted(before)),
        keys=tuple(sorted(arranging)),
        untraced=untraced,
        follows_time=time is not None,
        ordered_by=time or "",
        copies=copies,
    )


def traced(before: Table, transform: Transform, after: Table) -> Table:
    """`after`, with the lineage of each column. One made from no incoming column, as in a join,
    keeps the lineage that it came with."""
    known: dict[tuple[object, ...], Lineage] = {}

    def lineage(column: Column) -> Lineage | None:
        name = column.name
        if name in before and before[name] is column:
            return column.lineage
        try:
            sources = transform.sources(name)
        except Problem:
            return column.lineage or Lineage(now=(name,), untraced=True)
        time = transform.ordered_by(name) if transform.follows_time(name) else None
        recipe = sources, transform.earlier_sources(name), transform.keys(name), time
        if recipe == ((name,), (), (), None):
            return before[name].lineage if name in before else column.lineage
        if not sources and column.lineage is not None:
            return column.lineage
        if recipe not in known:
            known[recipe] = descended(before, *recipe)
        return known[recipe]

    found = [(column, lineage(column)) for column in after.columns]
    changed = [column.changed(lineage=own) for column, own in found if own is not column.lineage]
    return after.put(*changed) if changed else after


def unfair_inputs(
    table: Table, *, tested: bool, in_time_order: bool, subject: Collection[str]
) -> dict[str, Reason]:
    """The inputs that no method may read, each with the reason. Those that are fair to look at
    but not to score are named only if the method is `tested`."""
    target = lineage_of(table.y) if table.target else Lineage()
    answer, past = {*target.now, *target.earlier}, set(target.earlier) - set(target.now)
    barred = answer.union(subject)
    found: dict[str, Reason] = {}
    for column in table.inputs:
        if column.lineage is None and column.name not in barred:
            continue
        own = lineage_of(column)
        if answer.intersection((*own.now, *own.keys)) or past.intersection(own.earlier):
            found[column.name] = "target"
        elif tested and own.untraced:
            found[column.name] = "untraced"
        elif tested and not in_time_order and answer.intersection(own.earlier):
            found[column.name] = "earlier"
        elif barred.intersection(own.now):
            found[column.name] = "subject"
    return found


def set_aside_notices(reasons: dict[str, Reason], table: Table) -> tuple[Text, ...]:
    """About those of the columns that are still in `table`, and still set aside."""
    kept = {name: why for name, why in reasons.items() if name in table and table[name].aside}
    listed = {why: [name for name in kept if kept[name] == why] for why in _NOTICES}
    return tuple(
        Text(_NOTICES[why], target=table.target or "", names=names)
        for why, names in listed.items()
        if names
    )
