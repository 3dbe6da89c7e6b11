"""Where a build puts things, and what its programs are called."""

import sys
from pathlib import Path

from scripts.environment import ROOT

KERNELS = ROOT / "build" / "kernels"
NOTICES = ROOT / "build" / "THIRD-PARTY-NOTICES.txt"
BUILT = ROOT / "dist" / ("Namu.app" if sys.platform == "darwin" else "Namu")
MOST_MEGABYTES = 500

# A Windows program either has a console or lacks one, so there the window gets its own.
COMMAND = {"win32": "namu.exe", "darwin": "Contents/MacOS/namu"}.get(sys.platform, "namu")
WINDOW = "Namu Workbench.exe" if sys.platform == "win32" else COMMAND


def megabytes(folder: Path) -> float:
    return sum(path.lstat().st_size for path in folder.rglob("*")) / 1e6
