"""Where a build puts things, and what its programs are called."""

import sys
from pathlib import Path

from scripts.environment import ROOT

# A Windows build may be made beside a Linux one, under Wine, so it has folders of its own.
WINDOWS_BUILT = ROOT / "dist" / "windows" / "Namu"
WORK = ROOT / "build" / sys.platform
KERNELS = WORK / "kernels"
NOTICES = WORK / "THIRD-PARTY-NOTICES.txt"
DIST = ROOT / "dist"
BUILT = {"win32": WINDOWS_BUILT, "darwin": DIST / "Namu.app"}.get(sys.platform, DIST / "Namu")
# Linux's wheels bring larger builds of LLVM and OpenBLAS, and ICU, which Windows has itself.
WINDOWS_MEGABYTES = 400
MOST_MEGABYTES = WINDOWS_MEGABYTES if sys.platform == "win32" else 510

# A Windows program either has a console or lacks one, so there the window gets its own.
COMMAND = {"win32": "namu.exe", "darwin": "Contents/MacOS/namu"}.get(sys.platform, "namu")
WINDOWS_WINDOW = "Namu Workbench.exe"
WINDOW = WINDOWS_WINDOW if sys.platform == "win32" else COMMAND


def megabytes(folder: Path) -> float:
    return sum(path.lstat().st_size for path in folder.rglob("*")) / 1e6
