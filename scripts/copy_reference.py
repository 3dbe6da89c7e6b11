"""Refreshes tests/reference from a folder of reference results: `copy_reference.py FOLDER`.

Figures on bundled samples are copied. A case on other data keeps only what names it, so that a
clone without that data shows the case as skipped.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
NAMING = ("data", "rows", "target", "algorithm", "filter", "options", "weka_options", "match")


def is_bundled(data: str) -> bool:
    stem = "personality" if data == "bfi.csv" else data.rpartition(".")[0]
    return (ROOT / "resources" / "samples" / f"{stem}.arff").exists()


def travelling(cases: list[Any] | dict[str, Any]) -> list[Any] | dict[str, Any]:
    if isinstance(cases, dict):
        return {data: case if is_bundled(data) else {} for data, case in cases.items()}
    return [
        case if is_bundled(case["data"]) else {key: case[key] for key in NAMING if key in case}
        for case in cases
    ]


def as_lines(value: Any, depth: int = 2) -> str:
    """JSON with a line for each case."""
    if depth and isinstance(value, dict):
        items = [f"{json.dumps(key)}: {as_lines(held, depth - 1)}" for key, held in value.items()]
        return "{\n" + ",\n".join(items) + "\n}"
    if depth and isinstance(value, list) and all(isinstance(item, dict | str) for item in value):
        return "[\n" + ",\n".join(map(json.dumps, value)) + "\n]"
    return json.dumps(value)


if __name__ == "__main__":
    for path in sorted(Path(sys.argv[1]).glob("*.json")):
        results = json.loads(path.read_text(encoding="utf-8"))
        results.pop("notes", None)
        if "source" in results:
            results["source"] = results["source"].partition(" The arithmetic is in")[0]
        for key in ("cases", "data"):
            if isinstance(results.get(key), list | dict):
                results[key] = travelling(results[key])
        copy = ROOT / "tests" / "reference" / path.name
        copy.write_text(as_lines(results) + "\n", encoding="utf-8")
