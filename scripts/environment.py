"""Sets up `.venv` and Qt's system libraries for the other scripts. Standard library only."""

from __future__ import annotations

import ctypes
import hashlib
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")

# What Qt's wheels link to but do not hold, and the Debian package of each.
DRAWING_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
WINDOW_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libwayland-cursor.so.0": "libwayland-cursor0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def prepare(*extras: str, window: bool = False) -> None:
    """Do whatever is still to be done for the project and these optional dependencies."""
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before pip can check it
        sys.exit(f"Namu needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    if reason := unsupported(sys.version_info[:2], sysconfig.get_platform(), platform.machine()):
        sys.exit(reason)
    if sys.platform == "linux":
        provide_libraries(window)
    install_project(set(extras))


def unsupported(version: tuple[int, int], build: str, machine: str) -> str:
    """Why the pinned packages cannot be installed here, said before pip fails at length."""
    if version >= (3, 15):
        return "Namu's packages are not made for this Python yet. Use Python 3.11 to 3.14."
    if build.startswith("macosx") and machine == "x86_64":
        return "Namu's packages are not made for Intel Macs, or for an Intel Python on any Mac."
    if build == "win-arm64":
        return "Namu's packages are not made for ARM Windows. Use the x64 build of Python there."
    return ""


def run(*command: str | Path, folder: Path | None = None) -> int:
    """Run a command to its end and return its status."""
    try:
        return subprocess.call([str(word) for word in command], cwd=folder)
    except KeyboardInterrupt:
        return 130


def install_project(extras: set[str]) -> None:
    """A record in `.venv` names what was installed, so a later start costs nothing."""
    record = VENV / "installed.txt"
    # The install points at this folder, so a copy or a move must install again.
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    recorded = record.read_text("ascii").split() if record.exists() and PYTHON.exists() else []
    if recorded[:1] == [wanted] and extras <= set(recorded):
        return
    if not recorded:
        _make_environment()
    extras |= set(recorded[1:])
    _say("Installing Namu's packages into .venv. This happens once, and takes a few minutes.")
    project = f".[{','.join(sorted(extras))}]" if extras else "."
    pip = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", "-e", project]
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The packages could not be installed. pip's message above says why.")
    record.write_text(" ".join([wanted, *sorted(extras)]), "ascii")


def _make_environment() -> None:
    if Path(sys.prefix).resolve() == VENV.resolve():
        return
    command = [sys.executable, "-m", "venv", "--clear", str(VENV)]
    if subprocess.call(command, stdout=sys.stderr) == 0:
        return
    # Debian's Python comes without the part of venv that installs pip.
    package = "python{}.{}-venv".format(*sys.version_info)
    if not (shutil.which("apt-get") and install_packages([package])) or run(*command):
        sys.exit(f"The environment {VENV} could not be made.")


def provide_libraries(window: bool) -> None:
    needed = {**DRAWING_LIBRARIES, **WINDOW_LIBRARIES} if window else DRAWING_LIBRARIES
    missing = [library for library in needed if not _loads(library)]
    if not missing:
        return
    if not shutil.which("apt-get"):
        _say(f"Qt needs these libraries from your package manager: {', '.join(missing)}")
    elif install_packages([needed[library] for library in missing]):
        return
    # Without the window's libraries the command still works, and Wayland may.
    if any(library in DRAWING_LIBRARIES for library in missing):
        sys.exit("Install them, then run this again.")


def install_packages(packages: Sequence[str]) -> bool:
    """Install Debian packages if we may; otherwise print the line that does."""
    install = ["apt-get", "install", "-y", "--no-install-recommends", *packages]
    sudo = [] if os.geteuid() == 0 else ["sudo"] if sys.stdin.isatty() else ["sudo", "-n"]
    if not sudo or shutil.which("sudo"):
        _say(f"Installing system packages: {' '.join(packages)}")
        quietly = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive"]
        # One unreachable source fails the update, yet the install may well succeed.
        subprocess.call([*quietly, "apt-get", "update"], stdout=sys.stderr)
        if subprocess.call([*quietly, *install], stdout=sys.stderr) == 0:
            return True
    line = f"sudo apt-get update && sudo {' '.join(install)}"
    _say(f"Some system packages are missing. This line installs them:\n\n  {line}\n")
    return False


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _say(message: str) -> None:
    # Standard output belongs to the command, which may be printing JSON.
    print(message, file=sys.stderr, flush=True)
