"""Checks the archive that `build.py` made, as a user would meet it: unpacked into a read-only
folder with spaces and Hangul in its path, with no Python to be found and an empty kernel cache.

With `--windows` it checks the Windows installer instead, natively or under Wine.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from scripts.environment import PYTHON, ROOT, install_packages, prepare, run
from scripts.executable.places import (
    BUILT,
    COMMAND,
    DIST,
    MOST_MEGABYTES,
    NOTICES,
    WINDOW,
    megabytes,
)
from scripts.windows.check_installer import InstallerCheck
from scripts.windows.tools import UNDER_WINE, prepare_wine

_NOBODY = 65534
_WRITE_FILES = """
import pandas, pyreadstat
pyreadstat.write_sav(pandas.DataFrame({"x": [1, 2, 3]}), "a.sav")
import arro3.core, arro3.io
column = arro3.core.Array([1, 2], arro3.core.DataType.int64())
arro3.io.write_parquet(arro3.core.Table.from_pydict({"x": column}), "a.parquet")
"""


class Check:
    def __init__(self, scratch: Path) -> None:
        self.failed = False
        self.work, self.place = scratch / "work", scratch / "내 프로그램 files"
        self.program = self.place / BUILT.name
        self.work.mkdir()
        archives = sorted(
            DIST.glob("namu-*.zip" if os.name == "nt" else "namu-*.tar.gz"),
            key=lambda path: path.stat().st_mtime,
        )
        if not archives:
            sys.exit("There is no build to check. Run python scripts/build.py first.")
        shutil.unpack_archive(archives[-1], self.place)
        for path in (self.place, *self.place.rglob("*")):
            if not path.is_symlink():
                path.chmod(path.stat().st_mode & ~0o222)
        # Root can write anywhere, so it would prove nothing about a read-only folder.
        self.user = _NOBODY if os.name == "posix" and os.geteuid() == 0 else None
        scratch.chmod(0o755)
        self.work.chmod(0o777 if self.user else 0o755)
        kept = ("DISPLAY", "XAUTHORITY", "SYSTEMROOT", "TEMP", "TMP", "USERPROFILE")
        self.environment = {name: os.environ[name] for name in kept if name in os.environ} | {
            "PATH": "",
            "HOME": str(self.work),
            "LANG": "C.UTF-8",
            "NAMU_HOME": str(self.work / "home"),
            "NAMU_KERNEL_CACHE": str(self.work / "kernels"),
        }

    def expect(self, holds: object, claim: str) -> None:
        print("ok  " if holds else "FAIL", claim, flush=True)
        self.failed |= not holds

    def built(self, *arguments: str, program: str = COMMAND) -> str:
        command = [str(self.program / program), *arguments]
        return subprocess.check_output(
            command,
            cwd=self.work,
            env=self.environment,
            user=self.user,
            encoding="utf-8",
            timeout=1800,
        )

    def source(self, *arguments: str) -> str:
        command = [str(PYTHON), str(ROOT / "main.py"), *arguments]
        return subprocess.check_output(command, cwd=self.work, encoding="utf-8")

    def rows(self, name: str) -> int:
        return json.loads(self.built("info", name, "--json"))["rows"]

    def contents(self) -> None:
        size = megabytes(self.program)
        self.expect(size <= MOST_MEGABYTES, f"it takes {size:.0f} MB of at most {MOST_MEGABYTES}")
        self.expect(any(self.program.rglob(NOTICES.name)), "it has third-party notices")
        self.expect(self.built("--version") == self.source("--version"), "it has this version")
        self.expect(
            self.built("list", "--json") == self.source("list", "--json"),
            "it has the whole catalog",
        )

    def command(self) -> None:
        files = "--plot", "나무 1.png", "--report", "report.pdf", "--out", "rows.xlsx"
        result = json.loads(self.built("run", "c45", "sample:iris", "--json", *files))
        self.expect(result["evaluation"]["correct"] == 144, "the command gets 96% on iris")
        self.expect(
            all((self.work / name).stat().st_size for name in files[1::2]),
            "it draws and writes files",
        )
        for name in ("a.csv", "a.arff", "a.xlsx"):
            self.built("convert", "sample:penguins", name)
            self.expect(self.rows(name) == 344, f"it writes and reads {name}")
        subprocess.check_call([PYTHON, "-c", _WRITE_FILES], cwd=self.work)
        self.expect(self.rows("a.sav") == 3, "it reads a.sav")
        self.expect(self.rows("a.parquet") == 2, "it reads a.parquet")
        shutil.copy(ROOT / "tests" / "files" / "old_excel.xls", self.work)
        self.expect(self.rows("old_excel.xls") == 4, "it reads an xls file")
        (self.work / "한글.csv").write_text("날씨;기온\n맑음;21,5\n흐림;18,0\n", "cp949")
        self.expect("맑음" in self.built("info", "한글.csv"), "it reads a Korean CSV")

    def project(self) -> None:
        self.source("run", "c45", "sample:credit-g", "--save", "saved.namu")
        (self.work / "saved.namu").chmod(0o644)
        predict = "predict", "saved.namu", "sample:credit-g", "--json"
        self.expect(
            self.built(*predict) == self.source(*predict),
            "a project saved by the source install predicts the same",
        )

    def window(self) -> None:
        began = time.time()
        self.built("--tour", "tour.json", "saved.namu", program=WINDOW)
        tour = json.loads((self.work / "tour.json").read_text("utf-8"))
        print(
            f"     the window showed on {tour['platform']} after {tour['shown_at'] - began:.2f} s"
        )
        listed = [method["id"] for method in json.loads(self.source("list", "--json"))]
        missed = [kind for kind in listed if kind not in tour["ran"]]
        claim = f"the window ran {len(listed) - len(missed)} of {len(listed)} algorithms"
        self.expect(not missed, f"{claim} {missed or ''}")
        self.expect(
            not tour["faults"], "\n     ".join(["the window met no error", *tour["faults"]])
        )
        compiled = sorted(path.name.partition("-")[0] for path in self.work.rglob("*.nbc"))
        self.expect(not compiled, f"nothing had to be compiled {compiled or ''}")


def virtual_screen() -> subprocess.Popen[str]:
    if not shutil.which("Xvfb") and not install_packages(["xvfb"]):
        sys.exit("The check needs a display or Xvfb.")
    command = "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x900x24"
    screen = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    os.environ["DISPLAY"] = f":{screen.stdout.readline().strip()}"
    return screen


def check_installer() -> int:
    results = []

    def expect(holds: object, claim: str) -> None:
        print("ok  " if holds else "FAIL", claim, flush=True)
        results.append(holds)

    if sys.platform != "win32":
        prepare_wine()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            check = InstallerCheck(Path(scratch), expect)
            for part in (check.installed, check.command, check.window, check.upgraded_and_removed):
                part()
    finally:
        if sys.platform != "win32":
            run(UNDER_WINE, "stop")
    return int(not all(results))


def main() -> int:
    if sys.argv[1:] == ["--windows"]:
        return check_installer()
    prepare(window=True)
    screen = virtual_screen() if sys.platform == "linux" and "DISPLAY" not in os.environ else None
    try:
        with tempfile.TemporaryDirectory() as scratch:
            check = Check(Path(scratch))
            for part in (check.contents, check.command, check.project, check.window):
                part()
    finally:
        if screen is not None:
            screen.terminate()
    return int(check.failed)


if __name__ == "__main__":
    sys.exit(main())
