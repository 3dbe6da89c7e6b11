"""From launch to a window on the screen, beside WEKA: `python -m tests.benchmarks.start [PROGRAM]`.

It needs xdotool and an X display (start Xvfb with -noreset).
`WEKA_JAR` names WEKA's jar; PROGRAM is a built executable.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

WEKA_HOME = tempfile.mkdtemp()


def seconds_to_window(command, title):
    environment = os.environ | {"NAMU_HOME": tempfile.mkdtemp(), "WEKA_HOME": WEKA_HOME}
    began = time.perf_counter()
    process = psutil.Popen(command, env=environment, stderr=subprocess.DEVNULL)
    search = ["xdotool", "search", "--onlyvisible", "--name", title]
    while subprocess.run(search, capture_output=True).returncode:
        assert process.poll() is None and time.perf_counter() - began < 60, "no window appeared"
        time.sleep(0.02)
    seconds = time.perf_counter() - began
    for each in [*process.children(recursive=True), process]:
        each.kill()
    process.wait()
    time.sleep(0.3)
    return seconds


def main():
    namu = sys.argv[1:] or [sys.executable, str(Path(__file__).parents[2] / "main.py")]
    ours = statistics.median(seconds_to_window(namu, "Namu") for _ in range(7))
    print(f"Namu: {ours:.2f} s")
    if jar := os.environ.get("WEKA_JAR"):
        weka = ["java", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", jar]
        weka.append("weka.gui.explorer.Explorer")
        theirs = statistics.median(seconds_to_window(weka, "Weka Explorer") for _ in range(7))
        print(f"WEKA's Explorer: {theirs:.2f} s; speed-up {theirs / ours:.1f}×, target 2×")


if __name__ == "__main__":
    main()
