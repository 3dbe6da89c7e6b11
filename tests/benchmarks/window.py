"""A million rows in the real window: `python -m tests.benchmarks.window [ROWS]`.

Each job is timed while a table repaints, because a bare timer hides the stalls that users feel.
"""

import os
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["NAMU_HOME"] = tempfile.mkdtemp()

import gc

import numpy as np
import psutil
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from algorithms import catalog
from algorithms.contract.steps import finish
from algorithms.filters.columns.scale import Standardize
from tests.benchmarks.workload import classification_table
from tests.driver import Driver
from tests.support import matrix_table
from workbench.files.export.writing import writing
from workbench.gui.base.jobs import hub
from workbench.gui.export.reports import ReportDialog
from workbench.gui.panes.rows import RowsView


def wait(until=lambda: not hub().jobs, seconds=600):
    """Run the real event loop until a condition has held for a moment."""
    loop, timer, held = QEventLoop(), QTimer(interval=10), []
    deadline = time.monotonic() + seconds

    def check():
        held.append(until())
        if held[-3:] == [True] * 3 or time.monotonic() > deadline:
            loop.quit()

    timer.timeout.connect(check)
    timer.start()
    loop.exec()


class Bench:
    def __init__(self, rows):
        self.folder = Path(os.environ["NAMU_HOME"])
        self.namu, self.process = Driver(), psutil.Process()
        self.table_megabytes = rows * 21 * 8 / 1e6
        self.witness = RowsView()
        self.witness.resize(420, 260)
        self.witness.show_rows(matrix_table(np.random.default_rng(1).random((50, 8))))
        self.witness.show()
        self.quiet = True

    @contextmanager
    def job(self, name):
        wait(lambda: not (hub().jobs or hub().untidy))  # as a user pauses between two jobs
        ticks, peak, done = [time.perf_counter()], [0], threading.Event()

        def tick():
            self.witness.viewport().repaint()
            ticks.append(time.perf_counter())

        def watch_memory():
            while not done.wait(0.02):
                peak[0] = max(peak[0], self.process.memory_info().rss)

        timer = QTimer(interval=16)
        timer.timeout.connect(tick)
        timer.start()
        threading.Thread(target=watch_memory).start()
        yield
        wait()
        done.set()
        timer.stop()
        if not self.quiet:
            stall, memory = 1000 * max(np.diff(ticks)), (peak[0] / 1e6 - self.idle)
            tables = memory / self.table_megabytes
            print(
                f"| {name} | {ticks[-1] - ticks[0]:.2f} | {stall:.0f} | {tables:.1f}× |", flush=True
            )
        assert not self.namu.crashes, self.namu.crashes[0]

    def show(self, tab, view=None):
        self.namu.window.show_tab(tab)
        if view is not None:
            self.namu.tab.pane.buttons[view].click()

    def run(self, tab, kind, name, **settings):
        with self.job(name):
            self.show(tab)
            wait()
            self.namu.tab.run_algorithm(catalog.method(kind)(**settings))
        assert self.namu.tab.run.algorithm.kind == kind, self.namu.tab.failure.text()

    def tour(self, path):
        namu = self.namu
        namu.forget_changes()
        self.show("preprocess")
        with self.job("Open the CSV and draw every histogram"):
            namu.window.documents.open_source(str(path))
        with self.job("Data view"):
            self.show("preprocess", "data")
        grid = next(view for view in namu.tab.findChildren(RowsView) if view.isVisible())
        with self.job("Scroll"):
            for place in np.linspace(0, grid.verticalScrollBar().maximum(), 20):
                grid.verticalScrollBar().setValue(int(place))
                wait()
        with self.job("Sort"):
            grid.horizontalHeader().sectionClicked.emit(2)
        with self.job("Select all"):
            grid.selectAll()
        namu.context.select(None)
        with self.job("Scatter"):
            self.show("preprocess", "chart")
        chart, pans = namu.tab.pane.report.charts[0], []
        with self.job("Pan"):
            for _ in range(20):
                began = time.perf_counter()
                chart.box.translateBy(x=0.05)
                chart.plot.viewport().repaint()
                pans.append(time.perf_counter() - began)
                wait(seconds=0.03)
        self.slowest_pan = 1000 * max(pans)
        with self.job("Lasso"):
            turn = np.linspace(0, 2 * np.pi, 80)
            chart.box.lassoed.emit(2 * np.column_stack([np.cos(turn), np.sin(turn)]))
        namu.context.select(None)
        del grid, chart
        namu.tab.pane.pin()
        with self.job("Box plots by class"):
            namu.tab.pane.present("chart", {"x": namu.context.table.names[-1], "show": "Box plots"})
        namu.tab.pane.pin()
        with self.job("Report preview"):
            (dialog := ReportDialog(namu.context, namu.window)).show()
        dialog.close()
        with self.job("Standardise"):
            namu.context.add_step(Standardize())
        with self.job("Undo"):
            namu.context.undo()
        self.run("classify", "c45", "C4.5, ten folds")
        with self.job("Tree View"):
            namu.context.tree_wanted.emit(namu.tab.run)
        self.run("cluster", "k-means", "k-means")
        self.run("reduce", "pca", "PCA")
        self.run("cluster", "dbscan", "DBSCAN")
        namu.session.path = path.with_suffix(".namu")
        with self.job("Save"):
            namu.window.documents.save()
        with self.job("Reopen"):
            namu.window.documents.open_source(str(namu.session.path))

    def stops(self, seconds):
        """For each method, the time from Stop until its worker has ended."""
        tabs = {"learner": "classify", "clusterer": "cluster", "reducer": "reduce"}
        for method in (method for method in catalog.methods() if method.role in tabs):
            self.show(tabs[method.role])
            wait()
            tab, slowest = self.namu.tab, None
            for after in seconds:
                tab.run_algorithm(method())
                wait(lambda tab=tab: not tab.runner.lane.busy, after)
                if tab.runner.lane.busy:
                    threads, began = [job.thread for job in hub().jobs], time.perf_counter()
                    tab.run_button.click()
                    for thread in threads:
                        thread.join()
                    slowest = max(slowest or 0, time.perf_counter() - began)
                wait()
                for run in list(self.namu.session.runs):
                    self.namu.context.remove_run(run)
            if not self.quiet:
                why = tab.panel.objection.text() or tab.failure.text() or "ended before Stop"
                shown = why if slowest is None else f"{1000 * slowest:.0f}"
                print(f"| {method.kind} | {shown} |", flush=True)


def main():
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    QApplication([])
    bench = Bench(rows)
    paths = [bench.folder / f"{size}.csv" for size in (12_000, rows)]
    for path in paths:
        if os.fork() == 0:  # made elsewhere, so that its memory is not counted
            x, y = classification_table(int(path.stem))
            finish(writing(matrix_table(x.round(5), y), path))
            os._exit(0)
        os.wait()
    bench.tour(paths[0])
    bench.stops((0.3,))  # so that no Stop waits for a kernel to load
    bench.namu.open("sample:iris")
    gc.collect()
    gc.freeze()
    bench.idle, bench.quiet = bench.process.memory_info().rss / 1e6, False
    print("| Job | Seconds | Longest stall, ms | Peak memory, in tables |\n|---|---|---|---|")
    bench.tour(paths[1])
    print(f"\nSlowest pan: {bench.slowest_pan:.0f} ms\n\n| Method | Slowest Stop, ms |\n|---|---|")
    bench.stops((0.3, 0.8, 1.5, 2.6))
    bench.namu.close()


if __name__ == "__main__":
    main()
