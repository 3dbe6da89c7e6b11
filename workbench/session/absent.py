"""Work that needs a plug-in which is not installed. It is kept as it was read, and saved again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from algorithms.core.record import Record
from algorithms.core.text import Text


class Absent(Record):
    """A record whose kind, `name`, belongs to a missing `plugin`; or, with no `plugin`, one of
    Namu's own that holds such a record. `needs` lists all the plug-ins that it waits for."""

    name: str
    fields: dict[str, Any]
    plugin: str
    needs: tuple[str, ...]


def absent_in(value: Any) -> Iterator[Absent]:
    if isinstance(value, Absent):
        yield value
    elif isinstance(value, tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from absent_in(item)


def numbers(waiting: Sequence[Absent], name: str) -> list[int]:
    """The numbers of the runs, or of the datasets, that wait. New ones must not take them."""
    held = [each.fields.get("number") for each in waiting if each.name == name]
    return [number for number in held if isinstance(number, int)]


def waiting_notices(waiting: Sequence[Absent]) -> tuple[Text, ...]:
    waiting = [each for each in waiting if each.name in ("run", "dataset", "report")]
    if not waiting:
        return ()
    notice = Text(
        "Part of this project needs a plug-in that is missing or has changed: {names}. That part "
        "is hidden, but is kept when you save, and comes back with the plug-in.",
        names=sorted({name for each in waiting for name in each.needs}),
    )
    return (notice,)
