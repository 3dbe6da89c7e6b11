"""Named views of a model or a table, and the options that they offer."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from algorithms.contract.steps import Step
from algorithms.core.text import Label, Text
from algorithms.report.blocks import Reply, Report


@dataclass(frozen=True)
class Pick:
    """A drop-down list. The view gets the chosen index."""

    key: str
    title: Text
    choices: Sequence[Label]
    default: int = 0


@dataclass(frozen=True)
class Slider:
    key: str
    title: Text
    low: float
    high: float
    default: float
    whole: bool = False


@dataclass(frozen=True)
class Entry:
    """A line to type in. The view gets the text, and raises `Problem` if it is no good.
    With `on_enter`, what is typed is answered as a click would be."""

    key: str
    title: Text
    default: str = ""
    on_enter: Callable[[str], Reply] | None = None


@dataclass(frozen=True)
class Toggle:
    key: str
    title: Text
    default: bool = False


@dataclass(frozen=True)
class Kept:
    """An option with no control of its own, set by replies."""

    key: str
    default: Any = None


Option: TypeAlias = Pick | Slider | Entry | Toggle | Kept

SCORES, MODEL, TEXT = Text("Scores"), Text("Model"), Text("Text")
"""The groups of a learner's views."""


@dataclass(frozen=True)
class View:
    """A named picture. `build` runs in a worker thread with the options as keyword arguments,
    and may be a generator of steps. Making a view must cost nothing: the work is in `build`.

    A view that is `on_demand` takes long or needs a person, so reports leave it out. `explain`
    fills the Explain pane until the user clicks something. Where some views name a `group`, the
    window shows one group at a time, and those that name none come under `MODEL`.
    `more_options` gives further options that depend on the values so far, and must be quick.
    """

    key: str
    title: Text
    build: Callable[..., Report | Generator[Step, None, Report]]
    options: Sequence[Option] = field(default=())
    on_demand: bool = False
    explain: Callable[[], Report] | None = None
    group: Text | None = None
    more_options: Callable[[Mapping[str, Any]], Sequence[Option]] | None = None

    def options_for(self, chosen: Mapping[str, Any]) -> Sequence[Option]:
        if self.more_options is None:
            return self.options
        values = {option.key: option.default for option in self.options}
        return (*self.options, *self.more_options({**values, **chosen}))

    def building(self, chosen: Mapping[str, Any] | None = None) -> Generator[Step, None, Report]:
        values = {option.key: option.default for option in self.options_for(chosen or {})}
        built = self.build(**{**values, **(chosen or {})})
        return (yield from built) if isinstance(built, Generator) else built
