"""Each test compiles a tiny kernel of its own, in a cache of its own."""

import importlib
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from algorithms.compute import kernel_cache, kernel_home
from workbench import warmup

SOURCE = """
from algorithms.compute.kernels import kernel

@kernel
def first(values):
    return values[0] + 1
"""


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Imports the kernel anew at each call, as a new start of the program would."""
    (tmp_path / "tiny_kernel.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("NAMU_KERNEL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(kernel_cache, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(kernel_home, "compile_elsewhere", None)

    def load():
        sys.modules.pop("tiny_kernel", None)
        return importlib.import_module("tiny_kernel").first

    yield load
    warmup.stop()


def compiled_here(kernel):
    assert kernel(np.array([2.0])) == 3
    return bool(kernel.stats.cache_misses)


def waiting_job(pool, kernel, stopped=bool):
    def job():
        warmup.stop_asked.set(stopped)
        return compiled_here(kernel)

    future = pool.submit(job)
    while not warmup.preparing() and not future.done():
        time.sleep(0.001)
    return future


def flip_a_bit(content):
    place = len(content) // 3
    return content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]


@pytest.mark.parametrize("files", ["*.nbc", "*.nbi"])
@pytest.mark.parametrize("damage", [flip_a_bit, lambda content: content[:40], lambda _: b""])
def test_a_damaged_cache_heals(fresh, tmp_path, files, damage):
    assert compiled_here(fresh())
    (path,) = (tmp_path / "cache").rglob(files)
    path.write_bytes(damage(path.read_bytes()))
    assert compiled_here(fresh()) or (files, damage) == ("*.nbi", flip_a_bit)
    assert not compiled_here(fresh())


def test_a_cache_that_cannot_be_written_costs_only_time(fresh, tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    assert compiled_here(fresh())


def test_shipped_kernels_are_used_and_nothing_is_written(fresh, tmp_path, monkeypatch):
    compiled_here(fresh())
    monkeypatch.setattr(kernel_cache, "SHIPPED", (tmp_path / "cache").rename(tmp_path / "shipped"))
    assert not compiled_here(fresh())
    assert not (tmp_path / "cache").exists()


def test_a_child_compiles_and_stop_ends_the_wait(fresh):
    warmup.start(rehearse=False)
    kernel, stopped = fresh(), threading.Event()
    with ThreadPoolExecutor() as pool:
        job = waiting_job(pool, kernel, stopped.is_set)
        stopped.set()
        assert isinstance(job.exception(), warmup.Interrupted)
        assert not warmup.preparing()
        jobs = [waiting_job(pool, kernel) for _ in range(3)]
        assert [job.result() for job in jobs] == [False] * 3


def test_closing_ends_the_wait_and_the_children(fresh):
    warmup.start()
    with ThreadPoolExecutor() as pool:
        job = waiting_job(pool, fresh())
        warmup.stop()
        assert isinstance(job.exception(), warmup.Interrupted)
    assert not warmup.multiprocessing.active_children()


def test_a_job_survives_the_childs_death(fresh):
    warmup.start(rehearse=False)
    with ThreadPoolExecutor() as pool:
        job = waiting_job(pool, fresh())
        while not (children := warmup.multiprocessing.active_children()):
            time.sleep(0.001)
        children[0].kill()
        assert job.result() is True


def test_pruning_takes_only_old_unused_kernels(tmp_path):
    names = {"used": "a" * 16, "stale": "b" * 16, "recent": "c" * 16, "foreign": "notes"}
    for role, name in names.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "kernel.nbi").touch()
        if role != "recent":
            os.utime(tmp_path / name, (0, 0))
    warmup.prune(tmp_path, {names["used"]})
    assert {path.name for path in tmp_path.iterdir()} == set(names.values()) - {names["stale"]}
    assert (tmp_path / names["used"]).stat().st_mtime > 0


def test_a_change_in_an_imported_number_is_noticed(fresh, tmp_path, monkeypatch):
    source = "from os import NUMBER\n" + SOURCE.replace("+ 1", "+ NUMBER")
    (tmp_path / "tiny_kernel.py").write_text(source)
    for number in (1, 2):
        monkeypatch.setattr(os, "NUMBER", number, raising=False)
        monkeypatch.delitem(kernel_cache.stamps, "tiny_kernel", raising=False)
        assert fresh()(np.zeros(1)) == number
