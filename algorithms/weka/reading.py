"""From a WEKA line to a method and its settings. A class name is only ever looked up among the
schemes that the catalog's methods declare."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, get_origin

from algorithms import catalog
from algorithms.contract import weka
from algorithms.contract.methods import Algorithm, Filter, Learner
from algorithms.core.text import Problem
from algorithms.weka.words import same_word, split_words, tidied

# Any class takes these, and none of them changes a result.
_ALWAYS = (
    weka.Fixed("batch-size"),
    weka.Fixed("num-decimal-places"),
    weka.Fixed("num-slots"),
    weka.Flag("output-debug-info"),
    weka.Flag("do-not-check-capabilities"),
)
# These two put a filter before a learner. In Namu that is a step, refitted in each fold.
_FILTERED = "weka.classifiers.meta.FilteredClassifier"
_SELECTED = "weka.classifiers.meta.AttributeSelectedClassifier"
_SELECTION = "weka.filters.supervised.attribute.AttributeSelection"
_DEFAULT_LEARNER = "weka.classifiers.trees.J48"


@dataclass(frozen=True)
class Line:
    """`steps` are to be added to the data before `algorithm` runs."""

    algorithm: Algorithm
    steps: tuple[Filter, ...] = ()


def is_line(text: str) -> bool:
    """Whether typed text is meant as a WEKA line, rather than as an id or a word to search for."""
    name, *rest = tidied(text).split() or [""]
    if not rest and any(name == method.kind for method in catalog.methods()):
        return False
    known = [_FILTERED, _SELECTED, *(scheme.name for _, scheme in _schemes())]
    options = bool(rest) and rest[0].startswith("-")
    return options or name.startswith("weka.") or any(_names(name, full) for full in known)


def read_line(text: str) -> Line:
    """Whatever the line omits takes WEKA's default. A fault raises a `Problem` that names it."""
    return _line(split_words(tidied(text)), 1)


def schemes_of(method: type[Algorithm]) -> tuple[weka.Scheme, ...]:
    return method.schemes if "schemes" in vars(method) else ()


def _schemes() -> Iterator[tuple[type[Algorithm], weka.Scheme]]:
    return ((method, scheme) for method in catalog.methods() for scheme in schemes_of(method))


def _names(typed: str, full: str) -> bool:
    return f".{full}".lower().endswith(f".{typed}".lower())


def _line(words: Sequence[str], depth: int) -> Line:
    if not words:
        raise Problem("A WEKA line starts with a class, such as J48.")
    if depth > catalog.DEEPEST_NESTING:
        raise Problem("Methods can be nested at most {limit} deep.", limit=catalog.DEEPEST_NESTING)
    name, *options = words
    if _names(name, _FILTERED) or _names(name, _SELECTED):
        return _behind_filter(name, options, depth)
    for method, scheme in sorted(_schemes(), key=lambda pair: -_parts_named(pair[1], options)):
        if _names(name, scheme.name):
            values = _values(method, scheme, options, depth)
            if any(isinstance(o, weka.Value) and o.setting == "seed" for o in scheme.options):
                values["own_seed"] = values.get("seed", 1)
            try:
                return Line(method.checked(scheme.settle(values), titled=True))
            except Problem as problem:
                raise Problem(
                    "{method}: {setting}", method=scheme.short_name, setting=problem.text
                ) from None
    known = sorted({scheme.short_name for _, scheme in _schemes()})
    if close := difflib.get_close_matches(name.rpartition(".")[2], known, 3):
        raise Problem(
            "Namu has no WEKA class {name}. Did you mean {close}?", name=name, close=close
        )
    raise Problem("Namu has no WEKA class {name}. The command namu list shows them all.", name=name)


def _parts_named(scheme: weka.Scheme, words: Sequence[str]) -> int:
    """Tells apart methods that share a class, as the ranking and the search of columns do."""
    typed = [word.split()[0] for word in words if word.strip()]
    parts = [part for o in scheme.options if isinstance(o, weka.Part) for part in o.schemes]
    return sum(_names(name, part.name) for part in parts for name in typed)


def _method(words: Sequence[str], depth: int) -> Algorithm:
    line = _line(words, depth + 1)
    if line.steps:
        raise Problem("{name} can only stand at the start of a line.", name=words[0])
    return line.algorithm


def _values(
    method: type[Algorithm], scheme: weka.Scheme, words: Sequence[str], depth: int
) -> weka.Values:
    given, trailing = _options(scheme.short_name, scheme.options, words)
    values = dict(scheme.defaults)
    for option in scheme.options:
        texts = given.get(option.letter, [])
        many = isinstance(option, weka.Inner) and _holds_several(method, option.setting)
        if len(texts) > 1 and not many:
            raise Problem("The option -{letter} is given twice.", letter=option.letter)
        match option:
            case weka.Inner():
                lines = [split_words(text) for text in texts or [option.default]]
                inner = [_method(line + trailing * option.trailing, depth) for line in lines]
                values[option.setting] = tuple(inner) if many else inner[0]
            case weka.Part():
                name, *rest = split_words("".join(texts)) or [option.schemes[0].name]
                parts = [part for part in option.schemes if _names(name, part.name)]
                if not parts:
                    raise _refusal(scheme, option, name, [p.short_name for p in option.schemes])
                values |= parts[0].settle(_values(method, parts[0], rest, depth))
            case weka.Flag() if texts:
                values |= option.settings
            case weka.Value() | weka.Coded() if texts:
                values[option.setting] = _value(scheme, option, texts[0])
            case weka.Fixed() if option.accepted and (texts or option.required):
                if not any(same_word(text, word) for text in texts for word in option.accepted):
                    raise _refusal(scheme, option, "".join(texts), option.accepted)
    return values


def _holds_several(method: type[Algorithm], setting: str) -> bool:
    field = method.model_fields.get(setting)
    return field is not None and get_origin(field.annotation) is tuple


def _options(
    owner: str, options: Sequence[weka.Option], words: Sequence[str]
) -> tuple[dict[str, list[str]], list[str]]:
    """The words given for each letter, and those after `--`."""
    known = {f"-{option.letter}": option for option in (*_ALWAYS, *options)}
    given: dict[str, list[str]] = {}
    rest = iter(words)
    for word in rest:
        if word == "--" and any(isinstance(o, weka.Inner) and o.trailing for o in options):
            return given, list(rest)
        if word == "--":  # WEKA prints one even before nothing
            continue
        if word not in known:
            listed = [f"-{option.letter}" for option in options]
            if not listed:
                raise Problem("{name} takes no option {option} in Namu.", name=owner, option=word)
            raise Problem(
                "{name} takes no option {option} in Namu. It takes {known}.",
                name=owner,
                option=word,
                known=listed,
            )
        value = "" if isinstance(known[word], weka.Flag) else next(rest, None)
        if value is None:
            raise Problem("The option {option} needs a value.", option=word)
        given.setdefault(word[1:], []).append(value)
    return given, []


def _value(scheme: weka.Scheme, option: weka.Value | weka.Coded, text: str) -> Any:
    listed = option.codes if isinstance(option, weka.Coded) else option.special or {}
    for word, value in listed.items():
        if same_word(text, word):
            return value
    if isinstance(option, weka.Coded):
        raise _refusal(scheme, option, text, list(listed))
    try:
        return option.read(text) if option.read else text
    except ValueError:
        raise _refusal(scheme, option, text, ()) from None


def _refusal(scheme: weka.Scheme, option: weka.Option, text: str, known: Sequence[str]) -> Problem:
    facts = {"name": scheme.short_name, "option": f"-{option.letter} {text[:80]}".strip()}
    if not known:
        return Problem("Namu cannot honour {option} in {name}.", **facts)
    if not text:
        return Problem("Namu runs {name} only with {option} {known}.", known=known, **facts)
    return Problem("Namu cannot honour {option} in {name}. It takes {known}.", known=known, **facts)


def _behind_filter(name: str, words: Sequence[str], depth: int) -> Line:
    selects = _names(name, _SELECTED)
    own = (weka.Fixed("E"), weka.Fixed("S")) if selects else (weka.Fixed("F"), weka.Fixed("S"))
    base = weka.Inner("W", "base", _DEFAULT_LEARNER, trailing=True)
    given, trailing = _options(name.rpartition(".")[2], (*own, base), words)
    if selects:
        chosen = [(f"-{letter}", text) for letter in "ES" for text in given.get(letter, ())]
        step = _method([_SELECTION, *(word for pair in chosen for word in pair)], depth)
    elif len(given.get("F", ())) == 1:
        step = _method(split_words(given["F"][0]), depth)
    else:
        raise Problem("{name} needs one filter, after -F.", name=name)
    inner = _line([*split_words(given.get("W", [base.default])[-1]), *trailing], depth + 1)
    if not isinstance(step, Filter) or not isinstance(inner.algorithm, Learner):
        raise Problem("{name} takes a filter after -F and a classifier after -W.", name=name)
    return Line(inner.algorithm, (step, *inner.steps))
