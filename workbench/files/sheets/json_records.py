"""JSON that holds a list of records: alone, inside a reply from a web service, or one on a line."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from algorithms.contract.steps import Step, Steps
from algorithms.core.text import Problem, Remark
from workbench.files import limits
from workbench.files.draft import Draft
from workbench.files.options import JSON_SUFFIXES, TEXT_SUFFIXES
from workbench.files.sheets.grid import Grid, read_grid
from workbench.files.text.decoding import Block

_START = re.compile(rb'\s*(?:\[\s*)?\{\s*"(?!ImportId")')
_RECORDS_A_STEP = 5000
_SPACE = re.compile(r"\s*")
# Numbers stay as they are written, so that a long id loses no digit.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def is_json(blocks: list[Block], suffix: str) -> bool:
    """A plain table's first cell may hold JSON too, so such a file must also end as JSON."""
    plain = suffix in ("", *TEXT_SUFFIXES) and blocks[-1].data.rstrip()[-1:] not in (b"}", b"]")
    return suffix in JSON_SUFFIXES or bool(_START.match(blocks[0].data) and not plain)


def read_json(blocks: list[Block], draft: Draft) -> Steps[None]:
    size = sum(len(block.data) for block in blocks)
    text = b"".join(block.data for block in blocks).decode()
    try:
        values = yield from _values(text)
        lists = list(_record_lists(values[0] if len(values) == 1 else values, ""))
        key, records = max(lists, key=lambda found: len(found[1]), default=("", []))
        flat = []
        for count, record in enumerate(records, 1):
            flat.append(dict(_fields(record, "")))
            if count % _RECORDS_A_STEP == 0:
                yield Step()
    except json.JSONDecodeError as error:
        raise Problem("Its JSON has a fault on line {line}.", line=str(error.lineno)) from None
    except RecursionError:
        raise Problem("Its JSON is nested too deeply.") from None
    names = list(dict.fromkeys(name for record in flat for name in record))
    if not names:
        raise Problem("It holds JSON with no list of records in it.")
    if key:
        draft.notices.append(Remark("The records under {name} were read.", name=key))
    limits.check_shape(len(flat), len(names))
    rows = ([record.get(name, "") for name in names] for record in flat)
    listed = (row if any(cell != "" for cell in row) else ["?"] for row in rows)
    grid = Grid(enumerate(chain([names], listed)), len(flat) + 1, len(names))
    draft.options = replace(draft.options, header_row=1)
    yield from read_grid(grid, draft, size)


def _values(text: str) -> Steps[list[Any]]:
    """The values that follow each other in the text, or the items of its one list."""
    values, at = [], _after_space(text, 0)
    listed = text.startswith("[", at)
    at = _after_space(text, at + listed)
    while at < len(text) and not (listed and text[at] == "]"):
        value, at = _DECODER.raw_decode(text, at)
        values.append(value)
        at = _after_space(text, at)
        at = _after_space(text, at + text.startswith(",", at))
        if len(values) % _RECORDS_A_STEP == 0:
            yield Step()
    if listed and text[at:].strip() != "]":
        raise json.JSONDecodeError("", text, at)
    return [values] if listed else values


def _after_space(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _record_lists(value: Any, key: str) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Each list of records in a value, with the keys that lead to it."""
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        yield key, value
    elif isinstance(value, dict):
        inner = [
            found
            for name, item in value.items()
            for found in _record_lists(item, f"{key}.{name}" if key else name)
        ]
        yield from inner or _other_shapes(value, key)


def _other_shapes(value: dict[str, Any], key: str) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Tables as pandas writes them: names beside rows, or each column under its name."""
    names, rows, columns = value.get("columns"), value.get("data"), list(value.values())
    if isinstance(names, list) and isinstance(rows, list):
        if all(isinstance(row, list) and len(row) == len(names) for row in rows):
            yield key, [dict(zip(map(str, names), row, strict=True)) for row in rows]
    elif all(isinstance(c, list) and len(c) == len(columns[0]) for c in columns):
        yield key, [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]
    elif all(isinstance(c, dict) and c.keys() == columns[0].keys() for c in columns):
        if all(map(str.isdecimal, value)):
            yield key, columns
        else:
            yield key, [{name: value[name][row] for name in value} for row in columns[0]]
    elif not key:
        yield key, [value]


def _fields(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """Inner records give names such as `address.town`, and a list is kept as text."""
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}.")
        elif isinstance(value, list):
            yield prefix + name, ", ".join(map(str, value))
        elif isinstance(value, bool):
            yield prefix + name, str(value).lower()
        else:
            yield prefix + name, "" if value is None else value
