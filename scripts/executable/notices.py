"""The licences of everything that the executable carries."""

from __future__ import annotations

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

import resources
from workbench import VERSION
from workbench.files.samples import samples

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_QT = """Namu uses Qt, PySide6 and Shiboken6 unchanged, under the GNU Lesser General Public License,
version 3. They are separate libraries in this program's folder, and you may replace them.
Their source is at https://download.qt.io/official_releases/ and the code that Qt itself
includes is credited at https://doc.qt.io/qt-6/licenses-used-in-qt.html
"""


def notices(modules: Iterable[str], libraries: Iterable[str]) -> str:
    """For the bundled Python modules, by name, and the bundled binaries, by their source path."""
    python_licences = (
        Path(sysconfig.get_path("stdlib"), "LICENSE.txt"),
        Path(sys.base_prefix, "LICENSE.txt"),
    )
    python = next(
        (_read(path) for path in python_licences if path.exists()),
        "PSF-2.0: https://docs.python.org/3/license.html",
    )
    sections = [
        (f"Namu {VERSION}: third-party notices", "This program carries the works listed below."),
        ("Sample data", "\n".join(f"{sample.title}: {sample.credit}" for sample in samples())),
        ("Pretendard font", _read(resources.FOLDER / "fonts" / "OFL.txt")),
        ("Lucide icons", _read(resources.FOLDER / "icons" / "lucide" / "LICENSE.txt")),
        (f"Python {platform.python_version()}", python),
        *_packages({"PyInstaller", *(module.partition(".")[0] for module in modules)}),
        *_system_libraries(libraries),
        ("Qt", f"{_QT}\n{_read(Path(__file__).with_name('qt-licence.txt'))}"),
    ]
    return "\n\n".join(f"{'=' * 79}\n{title}\n{'=' * 79}\n\n{text}" for title, text in sections)


def _packages(top_modules: set[str]) -> Iterator[tuple[str, str]]:
    owners = metadata.packages_distributions()
    names = {name for module in top_modules for name in owners.get(module, ())}
    for name in sorted(names - {"namu-workbench"}, key=str.lower):
        package = metadata.distribution(name)
        texts = [
            _read(Path(file.locate()))
            for file in package.files or ()
            if file.parts[0].endswith(".dist-info") and _LICENCE_FILE.search(str(file))
        ]
        stated = package.metadata["License-Expression"] or package.metadata["License"] or ""
        yield f"{name} {package.version}", "\n\n".join(texts) or stated


def _system_libraries(libraries: Iterable[str]) -> Iterator[tuple[str, str]]:
    """A Linux build takes some libraries from the system that it is built on."""
    names = {Path(path).name for path in libraries if path.startswith(("/lib", "/usr/lib"))}
    if not names:
        return
    yield "System libraries", "\n".join(sorted(names))
    if shutil.which("dpkg-query"):
        search = ["dpkg-query", "--search", *(f"*/{name}" for name in names)]
        lines = subprocess.run(search, capture_output=True, text=True).stdout.splitlines()
        for package in sorted({line.partition(":")[0] for line in lines}):
            if (path := Path("/usr/share/doc", package, "copyright")).exists():
                yield package, _read(path)


def _read(path: Path) -> str:
    return path.read_text("utf-8", "replace").strip()
