"""Installs the Windows version silently into a Hangul path, uses it, upgrades it and removes it."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from scripts.environment import ROOT
from scripts.executable.places import WINDOWS_MEGABYTES, WINDOWS_WINDOW, megabytes
from scripts.windows.tools import INSTALLER, UNDER_WINE

_NATIVE = sys.platform == "win32"
_SAVED_ON_LINUX = ROOT / "tests" / "saved" / "v2" / "c45.namu"
_PATH = "reg", "query", r"HKCU\Environment", "/v", "Path"
_TYPE = "reg", "query", r"HKCU\Software\Classes\Namu.Project\shell\open\command"


class InstallerCheck:
    def __init__(self, scratch: Path, expect: Callable[[object, str], None]) -> None:
        if not INSTALLER.exists():
            sys.exit("There is no installer. Run python scripts/build.py --windows first.")
        self.work, self.expect = scratch, expect
        # NSIS takes its folder unquoted, so a space in it cannot be passed through Wine.
        self.place = scratch / "내프로그램" / "Namu"
        self.environment = os.environ | {
            "NAMU_HOME": _windows(scratch / "home"),
            "NAMU_KERNEL_CACHE": _windows(scratch / "kernels"),
        }

    def run(self, *command: str | Path) -> str:
        words = [str(word) for word in (command if _NATIVE else (UNDER_WINE, "wine", *command))]
        done = subprocess.run(
            words, cwd=self.work, env=self.environment, stdout=subprocess.PIPE, timeout=3600
        )
        return done.stdout.decode("utf-8", "replace")

    def namu(self, *arguments: str) -> dict:
        return json.loads(self.run(self.place / "namu.exe", *arguments, "--json"))

    def install(self) -> None:
        self.run(INSTALLER, "/S", "/PATH", f"/D={_windows(self.place)}")

    def in_start_menu(self) -> bool:
        listing = self.run("cmd", "/c", "dir", "/s", "/b", r"%APPDATA%\Microsoft\Windows\Namu.lnk")
        return "Namu.lnk" in listing

    def installed(self) -> None:
        self.install()
        size = megabytes(self.place)
        self.expect(0 < size <= WINDOWS_MEGABYTES, f"it takes {size:.0f} MB in a Hangul path")
        self.expect(WINDOWS_WINDOW in self.run(*_TYPE), "it opens the .namu type")
        self.expect("Namu" in self.run(*_PATH), "it is on the PATH")
        self.expect(self.in_start_menu(), "it is in the Start menu")

    def command(self) -> None:
        result = self.namu("run", "c45", "sample:iris", "--report", "보고서.docx")
        self.expect(result["evaluation"]["correct"] == 144, "the command gets 96% on iris")
        self.expect((self.work / "보고서.docx").exists(), "it writes a Word report")
        (self.work / "한글.csv").write_text("날씨;기온\n맑음;21,5\n흐림;18,0\n", "cp949")
        columns = self.namu("info", "한글.csv")["columns"]
        self.expect(columns[0]["name"] == "날씨", "it reads a Korean CSV")

    def window(self) -> None:
        shutil.copy(_SAVED_ON_LINUX, self.work / "saved.namu")
        self.run(self.place / WINDOWS_WINDOW, "--tour", "tour.json", "saved.namu")
        tour = json.loads((self.work / "tour.json").read_text("utf-8"))
        listed = [method["id"] for method in self.namu("list")]
        missed = [kind for kind in listed if kind not in tour["ran"]]
        ran = f"the window ran {len(listed) - len(missed)} of {len(listed)} algorithms"
        self.expect(not missed, f"{ran} {missed or ''}")
        faults = ["it opened a project from Linux, and met no error", *tour["faults"]]
        self.expect(not tour["faults"], "\n     ".join(faults))
        compiled = sorted({path.name.partition("-")[0] for path in self.work.glob("kernels/*/*")})
        self.expect(not compiled, f"nothing had to be compiled {compiled or ''}")

    def upgraded_and_removed(self) -> None:
        own, stale = self.place / "내 파일.csv", self.place / "_internal" / "stale.txt"
        own.touch()
        stale.touch()
        self.install()
        upgraded = (self.place / "namu.exe").exists() and not stale.exists()
        self.expect(upgraded and own.exists(), "an upgrade replaces the program alone")
        self.run(self.place / "Uninstall Namu.exe", "/S")
        deadline = time.monotonic() + 120  # the uninstaller goes on in a copy of itself
        while WINDOWS_WINDOW in self.run(*_TYPE) and time.monotonic() < deadline:
            time.sleep(1)
        self.expect(list(self.place.iterdir()) == [own], "uninstalling leaves users' files alone")
        gone = "Namu" not in self.run(*_PATH) and not self.in_start_menu()
        self.expect(gone, "it is off the PATH and out of the Start menu")


def _windows(path: Path) -> str:
    return str(path) if _NATIVE else "Z:" + str(path).replace("/", "\\")
