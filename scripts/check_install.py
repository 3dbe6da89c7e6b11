"""Installs a built wheel, and this repository by its git URL, each into a clean environment, and
uses both from another folder. The git install sees committed files only."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from environment import PROGRAMS, ROOT, provide_libraries

PNG = b"\x89PNG"
LIST_RESOURCES = (
    "import resources; folder = resources.FOLDER; "
    "print(*(path.relative_to(folder).as_posix() for path in folder.rglob('*')), sep='\\n')"
)


def output(folder: Path, *command: str | Path) -> str:
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    words = [str(word) for word in command]
    return subprocess.check_output(
        words, cwd=folder, env={**clean, "PYTHONUTF8": "1"}, encoding="utf-8"
    )


def check(how: str, place: Path) -> None:
    programs, elsewhere = place / "environment" / PROGRAMS.name, place / "다른 folder"
    elsewhere.mkdir(parents=True)
    venv.create(programs.parent, with_pip=True)
    pip = programs / "python", "-m", "pip", "--quiet", "--disable-pip-version-check"
    source: str | Path = f"git+{ROOT.as_uri()}"
    if how == "wheel":
        output(place, *pip, "wheel", "--no-deps", ROOT)
        (source,) = place.glob("*.whl")
    output(place, *pip, "install", source)

    installed = set(output(elsewhere, programs / "python", "-c", LIST_RESOURCES).splitlines())
    committed = output(ROOT / "resources", "git", "-c", "core.quotePath=false", "ls-files")
    if left_out := {*committed.splitlines(), "manual/window.md"} - installed:
        sys.exit(f"The {how} install lacks resources: {sorted(left_out)}")
    arguments = "run", "c45", "sample:iris", "--json", "--plot", "tree.png"
    result = json.loads(output(elsewhere, programs / "namu", *arguments))
    if result["evaluation"]["correct"] != 144:
        sys.exit(f"The {how} install does not get 96% on iris: {result['evaluation']}")
    if not (elsewhere / "tree.png").read_bytes().startswith(PNG):
        sys.exit(f"The {how} install drew no picture.")
    print(f"The {how} install works.")


if __name__ == "__main__":
    if sys.platform == "linux":
        provide_libraries(window=False)
    for how in ("wheel", "git"):
        with tempfile.TemporaryDirectory() as scratch:
            check(how, Path(scratch))
