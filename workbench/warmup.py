"""Keeps the compiler out of the window's process, where it would freeze everything for seconds.

One child process compiles a kernel that a job is waiting for. Another, at the lowest priority,
rehearses the catalog after an install, so that most kernels are ready before they are asked for.
"""

from __future__ import annotations

import hashlib
import importlib
import multiprocessing
import os
import re
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import algorithms
from algorithms.compute import kernel_home

KEPT_DAYS = 30
_GLANCE = 0.02

stop_asked: ContextVar[Callable[[], bool]] = ContextVar("stop_asked", default=bool)
"""A job sets this in its thread, so that Stop also ends its wait for a kernel."""


class Interrupted(Exception):
    """A job was stopped, or the window closed, while the job waited for a kernel."""


def start(rehearse: bool = True) -> None:
    """Call once the window shows."""
    stop()
    _compiler.open = True
    kernel_home.compile_elsewhere = _compiler.compile
    if rehearse:
        with suppress(OSError):
            _compiler.rehearsal = _spawn(_rehearse_once)


def stop() -> None:
    """Call on closing, after cancelling the jobs and before joining them."""
    _compiler.open = False
    with _compiler.turn:
        for process in (_compiler.process, _compiler.rehearsal):
            if process is not None:
                process.kill()
                process.join()
        _compiler.process = _compiler.rehearsal = None


def preparing() -> bool:
    """Whether a job is waiting for a kernel, so that the window can say why it is slow."""
    return bool(_compiler.waiting)


class _Compiler:
    """The window's end of the process that compiles on demand. It starts at the first request."""

    def __init__(self) -> None:
        self.open = False
        self.waiting: set[int] = set()
        self.process: BaseProcess | None = None
        self.rehearsal: BaseProcess | None = None
        self._pipe: Any = None
        self._unanswered = 0
        self.turn = threading.Lock()

    def compile(self, module: str, name: str, signature: Any) -> None:
        """If the child fails this returns all the same, and the caller compiles for itself."""
        if not self.open and not stop_asked.get()():
            return
        self.waiting.add(threading.get_ident())
        try:
            while not self.turn.acquire(timeout=_GLANCE):
                self._heed_stop()
            try:
                self._heed_stop()
                with suppress(EOFError, OSError):
                    self._ask((module, name, signature))
                self._heed_stop()
            finally:
                self.turn.release()
        finally:
            self.waiting.discard(threading.get_ident())

    def _ask(self, request: tuple[str, str, Any]) -> None:
        if self.process is None or not self.process.is_alive():
            self._pipe, far_end = multiprocessing.Pipe()
            with far_end:
                self.process, self._unanswered = _spawn(_serve, far_end), 0
        self._pipe.send(request)
        # A stopped job leaves its request unanswered, and the next one waits that out too.
        self._unanswered += 1
        # On Windows, a child that dies as it starts leaves the pipe open.
        while self._unanswered and self.process.is_alive():
            self._heed_stop()
            if self._pipe.poll(_GLANCE):
                self._pipe.recv()
                self._unanswered -= 1

    def _heed_stop(self) -> None:
        if not self.open or stop_asked.get()():
            raise Interrupted


_compiler = _Compiler()


def _spawn(work: Callable[..., None], *arguments: Any) -> BaseProcess:
    # Never fork: the window has threads.
    process = multiprocessing.get_context("spawn").Process(
        target=_as_child, args=(work, *arguments), daemon=True
    )
    process.start()
    return process


def _as_child(work: Callable[..., None], *arguments: Any) -> None:
    """A child leaves Ctrl+C to the window, and does not outlive it even if that is killed."""

    def follow_parent() -> None:
        if (parent := multiprocessing.parent_process()) is not None:
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
    work(*arguments)


def _serve(pipe: Any) -> None:
    with suppress(EOFError, OSError):
        while True:
            module, name, signature = pipe.recv()
            # The window then meets the same error itself, where it can be shown.
            with suppress(Exception):
                getattr(importlib.import_module(module), name).compile(signature)
            pipe.send(None)


def _rehearse_once() -> None:
    """A list of the cache's folders, named for the source, marks a rehearsal that was finished."""
    _yield_priority()
    if kernel_home.SHIPPED.is_dir() and kernel_home.portable_cpu():
        return
    cache, digest = kernel_home.cache_folder(), hashlib.sha256(sys.version.encode())
    for source in sorted(Path(algorithms.__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    record = cache / f"{digest.hexdigest()[:16]}.ready"
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
        folders = record.read_text("ascii", "replace").split() if record.exists() else []
        if not folders or not all((cache / name).is_dir() for name in folders):
            os.environ["NAMU_THREADS"] = "1"
            from algorithms.compute.kernel_cache import stamps
            from workbench.rehearsal import rehearse

            rehearse()
            folders = [name for name in stamps.values() if (cache / name).is_dir()]
            record.write_text("\n".join(folders), "ascii")
        prune(cache, {record.name, *folders})


def prune(cache: Path, in_use: set[str]) -> None:
    """Delete what no install of Namu has used lately. Several may share the cache."""
    for entry in list(cache.iterdir()):
        with suppress(OSError):
            if entry.name in in_use:
                os.utime(entry)
            elif time.time() - entry.stat().st_mtime < KEPT_DAYS * 86_400:
                continue
            elif re.fullmatch(r"[0-9a-f]{16}\.ready", entry.name):
                entry.unlink()
            elif re.fullmatch(r"[0-9a-f]{16}", entry.name) and any(entry.glob("*.nb[ic]")):
                shutil.rmtree(entry)


def _yield_priority() -> None:
    if sys.platform == "win32":
        import ctypes

        this_process, idle = ctypes.c_void_p(-1), 0x40
        ctypes.windll.kernel32.SetPriorityClass(this_process, idle)
    else:
        os.nice(19)
