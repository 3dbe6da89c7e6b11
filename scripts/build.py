"""Sets Namu up if need be, then builds the executable in `dist/`, as a folder and an archive."""

import sys

from environment import PYTHON, ROOT, prepare, run

if __name__ == "__main__":
    prepare("build", window=True)
    sys.exit(run(PYTHON, "-m", "scripts.executable.assemble", folder=ROOT))
