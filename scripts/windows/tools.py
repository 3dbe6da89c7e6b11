"""Wine and NSIS, for building and checking the Windows version. Standard library only."""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path

from scripts.environment import PROGRAMS, PYTHON, ROOT, install_packages, prepare, run
from scripts.executable.places import DIST, WINDOWS_BUILT, WINDOWS_WINDOW, megabytes
from workbench import VERSION

UNDER_WINE = Path(__file__).with_name("under-wine")
INSTALLER = DIST / f"namu-{VERSION}-setup.exe"


def prepare_wine() -> None:
    """A Korean Windows 10 with Python and Namu's packages. A second call costs a few seconds."""
    if not (shutil.which("apt-get") and shutil.which("micromamba")):
        sys.exit("Away from Windows this needs Debian or Ubuntu, with micromamba on the PATH.")
    prepare()
    if not shutil.which("uv"):
        run(PYTHON, "-m", "pip", "install", "--quiet", "uv")
        os.environ["PATH"] += os.pathsep + str(PROGRAMS)
    if run(UNDER_WINE, "setup", folder=ROOT):
        sys.exit("Wine could not be set up.")


def make_installer() -> int:
    facts = {
        "VERSION": VERSION,
        "BUILT": WINDOWS_BUILT,
        "WINDOW": WINDOWS_WINDOW,
        "ICON": ROOT / "build" / "win32" / "namu.ico",
        "KILOBYTES": round(1000 * megabytes(WINDOWS_BUILT)),
        "OUT": INSTALLER,
    }
    defined = [f"-D{name}={value}" for name, value in facts.items()]
    script = Path(__file__).with_name("installer.nsi")
    status = run(_makensis(), "-V2", "-INPUTCHARSET", "UTF8", *defined, script)
    if not status:
        print(f"Built {INSTALLER.name} ({INSTALLER.stat().st_size / 1e6:.0f} MB).")
    return status


def _makensis() -> str:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")

    def found() -> str | None:
        return shutil.which("makensis") or shutil.which("makensis", path=usual)

    if found() is None and shutil.which("apt-get"):
        install_packages(["nsis"])
    elif found() is None and shutil.which("choco"):
        run("choco", "install", "nsis", "--yes", "--no-progress")
    elif found() is None and shutil.which("winget"):
        run("winget", "install", "--exact", "--id", "NSIS.NSIS")
    return found() or sys.exit("The installer needs NSIS. Install it, and run this again.")
