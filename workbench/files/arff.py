"""WEKA's attribute-relation file format."""

from __future__ import annotations

import re

import numpy as np

from algorithms.core.contract import Step, Steps
from algorithms.core.table import Column
from workbench.files.found import Found
from workbench.files.options import ImportOptions

_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[{}]|[^\s,{}%]+""")


def _plain(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if token[0] in "'\"" else token


def read_arff(text: str, options: ImportOptions) -> Steps[Found]:
    declared: list[tuple[str, tuple[str, ...]]] = []
    rows = []
    for line in text.splitlines():
        tokens = [token for token in _TOKEN.findall(line) if token[0] != "%"]
        if tokens and tokens[0].lower() == "@attribute":
            declared.append((_plain(tokens[1]), tuple(map(_plain, tokens[3:-1]))))
        elif tokens and tokens[0][0] != "@":
            rows.append(tokens)
    yield Step(0.5)
    found = Found(options)
    for (name, labels), cells in zip(declared, zip(*rows, strict=True), strict=True):
        number = labels.index if labels else float
        values = np.array([np.nan if cell == "?" else number(_plain(cell)) for cell in cells])
        found.columns.append(Column(name, values, "nominal" if labels else "numeric", labels))
    return found
