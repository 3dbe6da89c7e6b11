"""Sets Namu up if need be, then builds the executable in `dist/`, as a folder and an archive."""

import shutil
import sys

from environment import PYTHON, ROOT, install_packages, prepare, run

if __name__ == "__main__":
    prepare("build", window=True)
    if (
        sys.platform == "linux"
        and not shutil.which("objdump")
        and not install_packages(["binutils"])
    ):
        sys.exit("Building needs binutils.")
    sys.exit(run(PYTHON, "-m", "scripts.executable.assemble", folder=ROOT))
