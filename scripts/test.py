"""Sets Namu up if need be, then runs the tests on all cores. Any arguments go to pytest."""

import sys

from environment import PYTHON, ROOT, prepare, run

if __name__ == "__main__":
    prepare("test")
    # Each worker loads Qt and compiles kernels, so more than a few only cost memory.
    workers = "-n", "auto", "--maxprocesses", "6"
    sys.exit(run(PYTHON, "-m", "pytest", *workers, *sys.argv[1:], folder=ROOT))
