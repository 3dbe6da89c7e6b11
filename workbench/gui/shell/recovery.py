"""Copies of unsaved work, offered back after a crash."""

from __future__ import annotations

import threading
import uuid
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile

from workbench.files.atomic import remove_leftovers
from workbench.folders import home


def _lock(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only when its process has gone, however old it is
    return lock


class Recovery:
    """This window's copy. A lock tells other windows that it is not abandoned."""

    def __init__(self) -> None:
        self.path = home() / "recovery" / f"{uuid.uuid4().hex}.namu"
        self._lock = _lock(self.path)

    def claim(self) -> Path:
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self._lock.isLocked():
            self._lock.tryLock(0)
        return self.path

    def discard(self) -> None:
        with suppress(OSError):
            # Deleting a large file takes long enough to stall the window; renaming it does not.
            threading.Thread(
                target=self.path.replace(self.path.with_suffix(".old")).unlink, args=(True,)
            ).start()
        self._lock.unlock()

    def abandoned(self) -> list[Path]:
        """Copies whose windows have gone, the newest first."""
        remove_leftovers(self.path.parent)
        for half_deleted in self.path.parent.glob("*.old"):
            with suppress(OSError):
                half_deleted.unlink()
        found = []
        for copy in self.path.parent.glob("*.namu"):
            if copy != self.path and (lock := _lock(copy)).tryLock(0):
                lock.unlock()
                found.append(copy)
        return sorted(found, key=lambda copy: -copy.stat().st_mtime)
