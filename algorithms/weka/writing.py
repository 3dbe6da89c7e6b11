"""From a method to its WEKA line. The line is read back, so what it cannot say is always known."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from algorithms.contract import weka
from algorithms.contract.methods import Algorithm
from algorithms.core.text import Problem, Text
from algorithms.weka.reading import read_line, schemes_of
from algorithms.weka.words import join_words


@dataclass(frozen=True)
class Written:
    """`lost` holds the titles of the settings that would be different in WEKA."""

    text: str
    lost: tuple[Text, ...]

    def notice(self) -> Text | None:
        if not self.lost:
            return None
        return Text(
            "The line cannot carry these settings, so its result may differ: {settings}.",
            settings=self.lost,
        )


def write_line(algorithm: Algorithm, *, numeric_target: bool = False) -> Written:
    """Raises a `Problem` if WEKA has no such method."""
    text = join_words(_words(algorithm, "number" if numeric_target else "class"))
    return Written(text, tuple(map(algorithm.setting_title, _lost(algorithm, text))))


def _words(algorithm: Algorithm, target: str) -> list[str]:
    values = algorithm.field_values()
    if algorithm.own_seed is not None:
        values["seed"] = algorithm.own_seed
    lines = [
        _scheme_words(scheme, values, target)
        for scheme in schemes_of(type(algorithm))
        if scheme.target in (None, target)
    ]
    if not lines:
        raise Problem("WEKA has no method like {method}.", method=Text(algorithm.title))
    return min(lines, key=lambda words: len(_lost(algorithm, join_words(words))))


def _lost(algorithm: Algorithm, text: str) -> list[str]:
    ours, theirs = _settings(algorithm), _settings(read_line(text).algorithm)
    return [path for path, value in ours.items() if theirs.get(path) != value]


def _settings(algorithm: Algorithm) -> dict[str, str]:
    """By path. They are compared as text, because a setting may hold arrays."""
    return {
        prefix + name: repr(value)
        for prefix, method in algorithm.walk()
        for name, value in method.field_values().items()
        if name not in ("own_seed", "seed", *(path.split(".")[0] for path in method.inner()))
    }


def _scheme_words(scheme: weka.Scheme, given: weka.Values, target: str) -> list[str]:
    values = scheme.unsettle(dict(given))
    last = [option for option in scheme.options if getattr(option, "trailing", False)]
    words = [scheme.name]
    for option in (*(option for option in scheme.options if option not in last), *last):
        words += _option_words(option, values, target)
    return words


def _option_words(option: weka.Option, values: weka.Values, target: str) -> Iterator[str]:
    letter = f"-{option.letter}"
    match option:
        case weka.Flag() if option.settings and _holds(option.settings, values):
            yield letter
        case weka.Fixed() if option.required:
            yield from (letter, option.accepted[0])
        case weka.Value() | weka.Coded() if option.setting in values:
            if (word := _word(option, values[option.setting])) is not None:
                yield from (letter, word)
        case weka.Part():
            parts = [part for part in option.schemes if _describes(part, values)]
            if parts:
                yield from (letter, join_words(_scheme_words(parts[0], values, target)))
        case weka.Inner() if option.setting in values:
            held = values[option.setting]
            for method in held if isinstance(held, tuple) else (held,):
                name, *rest = _words(method, target)
                yield from (letter, name if option.trailing else join_words([name, *rest]))
                yield from ("--", *rest) if option.trailing and rest else ()


def _word(option: weka.Value | weka.Coded, value: Any) -> str | None:
    listed = option.codes if isinstance(option, weka.Coded) else option.special or {}
    word = next((word for word, meaning in listed.items() if meaning == value), None)
    if word is not None or value is None or isinstance(option, weka.Coded):
        return word
    return option.write(value) if option.write else str(value)


def _holds(wanted: weka.Values, values: weka.Values) -> bool:
    return all(name in values and values[name] == value for name, value in wanted.items())


def _describes(part: weka.Scheme, values: weka.Values) -> bool:
    """Whether the settings that a part fixes, and has no option for, are these."""
    free = {getattr(option, "setting", None) for option in part.options}
    free |= {name for option in part.options for name in getattr(option, "settings", ())}
    fixed = {name: value for name, value in part.defaults.items() if name not in free}
    return _holds(fixed, part.unsettle(dict(values)))
