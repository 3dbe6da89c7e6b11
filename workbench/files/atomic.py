"""Replace a file whole or not at all."""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from algorithms.core.text import Problem


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Give a temporary path beside `path`, with the same extension. It takes the place of `path`
    if the block ends well, and is removed if not."""
    final = Path(os.path.realpath(path))  # a link keeps pointing at the file
    if final.is_dir():
        raise Problem("{path} is a folder, not a file.", path=str(path))
    if not final.parent.is_dir():
        raise Problem("The folder {folder} does not exist.", folder=str(final.parent))
    if final.exists() and not os.access(final, os.W_OK):
        raise Problem("{path} is read-only. Choose another name.", path=str(path))
    temporary = final.with_name(f".namu-{secrets.token_hex(6)}{final.suffix}")
    try:
        temporary.touch(exist_ok=False)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        with suppress(OSError):
            shutil.copymode(final, temporary)
        temporary.replace(final)
    except OSError as error:
        raise Problem(
            "{path} could not be written: {reason}.", path=str(path), reason=error.strerror or error
        ) from error
    finally:
        with suppress(OSError):
            temporary.unlink()
