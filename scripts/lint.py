"""Sets Namu up if need be, then checks style, formatting, types and layers."""

import sys

from environment import PROGRAMS, ROOT, prepare, run

CHECKS = (("ruff", "check"), ("ruff", "format", "--check"), ("mypy",), ("lint-imports",))

if __name__ == "__main__":
    prepare("lint")
    failed = [
        " ".join(check) for check in CHECKS if run(PROGRAMS / check[0], *check[1:], folder=ROOT)
    ]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
