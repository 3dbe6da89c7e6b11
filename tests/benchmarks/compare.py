"""One workload timed beside its peer, as a row of a Markdown table."""

import importlib
import pkgutil
import threading
import time
from pathlib import Path

import psutil

from tests.benchmarks.workload import PeerAbsent, Timed


def workloads():
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if module.name.endswith("_workloads"):
            yield from importlib.import_module(f"tests.benchmarks.{module.name}").WORKLOADS


def measure(function, data, repeats):
    """The result, the best time, and the peak growth of memory in MB on the first call."""
    process = psutil.Process()
    before = peak = process.memory_info().rss
    done = threading.Event()

    def watch():
        nonlocal peak
        while not done.wait(0.01):
            peak = max(peak, process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    times = []
    while len(times) < repeats and sum(times) < 15:
        began = time.perf_counter()
        result = function(data)
        times.append(result.seconds if isinstance(result, Timed) else time.perf_counter() - began)
        done.set()
    return result.result if isinstance(result, Timed) else result, min(times), (peak - before) / 1e6


def compare(name):
    workload = next(each for each in workloads() if each.name == name)
    small = workload.make(workload.size // 10)
    workload.ours(small)
    _, tenth, _ = measure(workload.ours, small, workload.repeats)
    data = workload.make(workload.size)
    ours, seconds, memory = measure(workload.ours, data, workload.repeats)
    cells = [name, workload.peer_name, f"{seconds:.3g}"]
    try:
        theirs, their_seconds, their_memory = measure(workload.peer, data, workload.repeats)
    except PeerAbsent as absent:
        cells += ["", "", f"{workload.target:g}×", f"{memory:.0f}", "", f"no peer: {absent}"]
    else:
        ratio = their_seconds / seconds
        verdict = "" if ratio >= workload.target else ", missed"
        cells += [f"{their_seconds:.3g}", f"{ratio:.3g}×", f"{workload.target:g}×{verdict}"]
        cells += [f"{memory:.0f} / {their_memory:.0f}", f"{seconds / tenth:.1f}×"]
        cells.append(workload.agree(data, ours, theirs))
    print("|", " | ".join(cells), "|", flush=True)
