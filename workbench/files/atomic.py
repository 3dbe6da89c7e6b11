"""Replace a file whole or not at all."""

from __future__ import annotations

import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from algorithms.core.text import Problem

_UNFINISHED = re.compile(r"(\.namu-[0-9a-f]{12})(\.\w+)?")


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Give a temporary path beside `path`, with the same extension. It takes the place of `path`
    if the block ends well, and is removed if not. A file that someone else writes meanwhile is
    left as they wrote it."""
    final = Path(os.path.realpath(path))  # a link keeps pointing at the file
    if final.is_dir():
        raise Problem("{path} is a folder, not a file.", path=str(path))
    if not final.parent.is_dir():
        raise Problem("The folder {folder} does not exist.", folder=str(final.parent))
    if final.exists() and not os.access(final, os.W_OK):
        raise Problem("{path} is read-only. Choose another name.", path=str(path))
    remove_leftovers(final.parent)
    stem = f".namu-{secrets.token_hex(6)}"
    temporary, lock = final.with_name(stem + final.suffix), final.with_name(f"{stem}.lock")
    try:
        with lock.open("xb") as held:
            with suppress(OSError):  # some network drives have no locks
                _hold(held.fileno())
            before = _version(final)
            temporary.touch(exist_ok=False)
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            with suppress(OSError):
                shutil.copymode(final, temporary)
            if _version(final) not in (before, None):
                raise Problem(
                    "{path} was changed by another window or program while it was being written, "
                    "so it was left as it is.",
                    path=str(path),
                )
            try:
                temporary.replace(final)
            except PermissionError as error:
                raise Problem(
                    "{path} is open in another program, such as Excel. Close it there and try "
                    "again, or choose another name.",
                    path=str(path),
                ) from error
    except OSError as error:
        raise Problem(
            "{path} could not be written: {reason}.", path=str(path), reason=error.strerror or error
        ) from error
    finally:
        for own in (temporary, lock):
            with suppress(OSError):
                own.unlink()


def remove_leftovers(folder: Path) -> None:
    """Delete the hidden files of writes that were killed. A live write holds its lock file."""
    for leftover in list(folder.glob(".namu-*")):
        if match := _UNFINISHED.fullmatch(leftover.name):
            lock = folder / f"{match[1]}.lock"
            with suppress(OSError):
                if lock.exists():
                    with lock.open("rb+") as held:
                        _hold(held.fileno())
                    lock.unlink()
                leftover.unlink()


def _hold(descriptor: int) -> None:
    """Windows needs no lock, because it refuses to delete a file that is open."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _version(path: Path) -> tuple[int, int] | None:
    if not path.exists():
        return None
    status = path.stat()
    return status.st_mtime_ns, status.st_size
