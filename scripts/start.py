"""Sets Namu up if need be, then opens its window. Any arguments go to the `namu` command."""

import sys

from environment import PYTHON, ROOT, prepare, run

if __name__ == "__main__":
    prepare(window=True)
    sys.exit(run(PYTHON, ROOT / "main.py", *sys.argv[1:]))
