"""The `namu` command. It imports little until it knows what is wanted, so the window opens fast."""

from __future__ import annotations

import errno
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

            return launch(given.file, given.language, given.more_files)
        from workbench.cli.commands import COMMANDS
        from workbench.cli.outputs import refuse_overwriting

        refuse_overwriting(given)
        COMMANDS[given.command](given)
        if sys.stdout is not None:
            sys.stdout.flush()
    except SystemExit as leaving:
        return int(leaving.code or 0)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if _pipe_closed(error):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        _complain(say(error_log.expected(error) or error_log.record(error)[0]))
        return 2
    return 0


def _pipe_closed(error: Exception) -> bool:
    """Windows calls a write to a closed pipe an invalid argument, and names no file."""
    invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or (invalid and sys.platform == "win32")


def _complain(message: str) -> None:
    if sys.platform == "win32" and sys.stderr is None:
        # The windowed program has no console, and Qt may be the very thing that failed.
        import ctypes

        ctypes.windll.user32.MessageBoxW(None, message, "Namu", 0x10)
    else:
        print(f"namu: {message}", file=sys.stderr)
