"""Sets Namu up if need be, then builds the executable in `dist/`, as a folder and an archive.

With `--windows` it builds the Windows zip and installer: natively, or on Debian under Wine.
"""

import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from scripts.environment import PYTHON, ROOT, install_packages, prepare, run
from scripts.windows.tools import UNDER_WINE, make_installer, prepare_wine

ASSEMBLE = "-m", "scripts.executable.assemble"


def main(arguments: list[str]) -> int:
    if arguments not in ([], ["--windows"]):
        sys.exit("Usage: python scripts/build.py [--windows]")
    if arguments and sys.platform != "win32":
        prepare_wine()
        return run(UNDER_WINE, "python", *ASSEMBLE, folder=ROOT) or make_installer()
    prepare("build", window=True)
    lacks_binutils = sys.platform == "linux" and not shutil.which("objdump")
    if lacks_binutils and not install_packages(["binutils"]):
        sys.exit("Building needs binutils.")
    return run(PYTHON, *ASSEMBLE, folder=ROOT) or (make_installer() if arguments else 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
