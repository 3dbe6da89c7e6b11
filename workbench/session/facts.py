"""The command's JSON. Its keys are fixed, and it is strict: an undefined number is null."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from algorithms.contract.methods import Algorithm
from algorithms.core.table import Column
from algorithms.core.text import Text
from algorithms.evaluation.decisions import decision_facts
from workbench.session.runs import Run
from workbench.session.settings import settings_in, settings_of


def strict(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [strict(item) for item in value]
    return str(value) if isinstance(value, Text) else value


def method_facts(method: type[Algorithm]) -> dict[str, Any]:
    typed = {name: s.default for name, s in settings_of(method).items() if s.shape != "data"}
    return {"id": method.kind, "role": method.role, "settings": typed}


def column_facts(column: Column) -> dict[str, Any]:
    facts: dict[str, Any] = {"name": column.name, "kind": column.kind, "missing": column.missing}
    if column.labelled:
        facts["values"] = column.labels
    elif column.kind == "numeric":
        known = column.values[~np.isnan(column.values)]
        with np.errstate(over="ignore", invalid="ignore"):
            mean = known.mean() if len(known) else math.nan
        facts["mean"] = (known / len(known)).sum() if math.isinf(mean) else mean
    return facts


def run_facts(run: Run) -> dict[str, Any]:
    algorithm, table = run.algorithm, run.fitted.table
    return {
        "algorithm": algorithm.kind,
        "settings": {
            path: setting.plain(value)
            for path, setting, value in settings_in(algorithm)
            if setting.shape != "data"
        },
        "rows": table.rows,
        "columns": run.fitted.used,
        "target": table.target,
        "classes": table.classes.labels if table.classes else None,
        "positive": None if table.positive is None else table.y.labels[table.positive],
        "threshold": run.fitted.threshold,
        "model": run.fitted.model.facts(),
        "evaluation": run.evaluation and run.evaluation.facts() | decision_facts(run.evaluation),
    }
