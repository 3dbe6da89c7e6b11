"""How a method is written in WEKA: its class, its option letters and its defaults.

A method lists its `schemes` beside its settings. They only describe: `algorithms.weka_lines` reads
and writes the lines.

    schemes = (
        weka.Scheme(
            "weka.classifiers.trees.J48",
            weka.Value("C", "confidence"),
            weka.Flag("U", prune=False),
            weka.Fixed("Q", "1"),
            min_leaf=2,
        ),
    )

An option that a line holds and its scheme does not list is named and refused.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

Values: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Value:
    """`-C 0.25` gives a setting its value. `special` lists the words that mean something else,
    such as {"-1": None}. `read` and `write` convert where WEKA's units or notation differ;
    `read` raises ValueError for a value that cannot be honoured."""

    letter: str
    setting: str
    special: Mapping[str, Any] | None = None
    read: Callable[[str], Any] | None = None
    write: Callable[[Any], str] | None = None


@dataclass(frozen=True)
class Coded:
    """`-T 1` picks one of a setting's values by its code. Any other code is refused."""

    letter: str
    setting: str
    codes: Mapping[str, Any]


class Flag:
    """`-U`, with no value, gives these settings. With none, it is accepted and changes nothing."""

    def __init__(self, letter: str, /, **settings: Any) -> None:
        self.letter, self.settings = letter, settings


class Fixed:
    """`-N 3` is accepted only with one of these values, which are what Namu does anyway.
    With none listed, any value is accepted, because it cannot change the result.
    It is written, with its first value, only if it is `required`: WEKA's default is another."""

    def __init__(self, letter: str, /, *accepted: str, required: bool = False) -> None:
        self.letter, self.accepted, self.required = letter, accepted, required


class Part:
    """`-K "RBFKernel -G 0.5"` names one of these schemes, whose options and defaults are
    settings of the same method. The first is WEKA's default."""

    def __init__(self, letter: str, /, *schemes: Scheme) -> None:
        self.letter, self.schemes = letter, schemes


@dataclass(frozen=True)
class Inner:
    """A setting that is a method, or a tuple of them, each given as a line of its own.
    `default` is the line that WEKA assumes. The line is quoted (`-B "J48 -M 5"`) or, if it is
    `trailing`, has its options at the end (`-W J48 -- -M 5`)."""

    letter: str
    setting: str
    default: str
    trailing: bool = False


Option: TypeAlias = Value | Coded | Flag | Fixed | Part | Inner


class Scheme:
    """One WEKA class. `defaults` are the settings that its bare name stands for, wherever they
    differ from Namu's own, such as `k=1` or `seed=10`.

    `target` tells apart two classes that share a method, as SMO and SMOreg do. `settle` has the
    last word on the values read, for settings that depend on each other. It may use and remove
    names that are no settings, and raise `Problem`; `unsettle` undoes it before writing.
    """

    def __init__(
        self,
        name: str,
        /,
        *options: Option,
        target: Literal["class", "number"] | None = None,
        settle: Callable[[Values], Values] = dict,
        unsettle: Callable[[Values], Values] = dict,
        **defaults: Any,
    ) -> None:
        self.name, self.options, self.target, self.defaults = name, options, target, defaults
        self.settle, self.unsettle = settle, unsettle

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]
