"""The `namu` command. It imports little until it knows what is wanted, so the window opens fast."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Sequence

from workbench import error_log
from workbench.cli.arguments import parse
from workbench.render.language import say


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand or open the window, and return the exit status."""
    # Namu's own pool uses the cores; BLAS threads would fight it and vary the last digits.
    for name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(name, "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        given = parse(sys.argv[1:] if argv is None else list(argv))
        if given.command is None:
            from workbench.gui.shell.app import launch

            return launch(given.file, given.language)
        from workbench.cli.commands import COMMANDS
        from workbench.cli.outputs import refuse_overwriting

        refuse_overwriting(given)
        COMMANDS[given.command](given)
    except SystemExit as leaving:
        return int(leaving.code or 0)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        message = error_log.expected(error) or error_log.record(error)[0]
        print(f"namu: {say(message)}", file=sys.stderr)
        return 2
    return 0
