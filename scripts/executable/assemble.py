"""Builds the executable with the packages of the Python that runs this."""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from PIL import Image

from algorithms.compute.kernel_home import portable_cpu, target
from scripts.environment import ROOT
from scripts.executable.places import BUILT, DIST, KERNELS, MOST_MEGABYTES, NOTICES, WORK, megabytes
from workbench import VERSION


def compile_kernels() -> None:
    """Fill a cache for the plainest processor worth compiling for. It is kept between builds."""
    cpu = portable_cpu()
    if cpu is None:
        sys.exit("Building needs a processor with AVX2, to run the kernels that it ships.")
    target(cpu)
    os.environ["NAMU_KERNEL_CACHE"] = str(KERNELS)
    from algorithms.compute.kernel_cache import stamps
    from workbench.rehearsal import rehearse

    print(f"Compiling the kernels for {cpu}…", flush=True)
    for fault in rehearse(thorough=True):
        print(f"warning: {fault}", file=sys.stderr)
    for folder in KERNELS.iterdir():
        if folder.name not in stamps.values():
            shutil.rmtree(folder)


def freeze() -> None:
    recipe = Path(__file__).with_name("namu.spec")
    options = ["--noconfirm", "--log-level=WARN", f"--workpath={WORK}"]
    subprocess.check_call(
        [sys.executable, "-m", "PyInstaller", *options, f"--distpath={BUILT.parent}", recipe]
    )
    if sys.platform == "darwin":
        shutil.rmtree(BUILT.with_suffix(""))  # the bundle holds a copy of this folder
    else:
        shutil.copy(NOTICES, BUILT)
        shutil.copy(icon := ROOT / "resources" / "icons" / "namu.png", BUILT)
        if sys.platform == "win32":
            Image.open(icon).save(WORK / "namu.ico")  # for the installer


def strip_symbols() -> None:
    """Linux wheels keep their debugging symbols. Libraries that auditwheel has patched, which
    live in `*.libs`, do not survive stripping."""
    libraries = [
        path
        for path in BUILT.rglob("*.so*")
        if not path.is_symlink()
        and path.is_file()
        and path.parent.suffix != ".libs"
        and "PySide6" not in path.parts
    ]
    subprocess.check_call(["strip", "--strip-unneeded", *libraries])


def archive() -> Path:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    name = DIST / f"namu-{VERSION}-{system}-{platform.machine().lower()}"
    if sys.platform == "win32":
        return Path(shutil.make_archive(str(name), "zip", BUILT.parent, BUILT.name))
    # A zip would lose the links and the permission to run.
    path = Path(f"{name}.tar.gz")
    with tarfile.open(path, "w:gz", compresslevel=6) as packed:
        packed.add(BUILT, BUILT.name, filter=_without_owner)
    return path


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


if __name__ == "__main__":
    compile_kernels()
    freeze()
    if sys.platform == "linux":
        strip_symbols()
    if (size := megabytes(BUILT)) > MOST_MEGABYTES:
        sys.exit(f"{BUILT} takes {size:.0f} MB, and the limit is {MOST_MEGABYTES} MB.")
    packed = archive()
    print(
        f"Built {BUILT} ({size:.0f} MB) and {packed.name} ({packed.stat().st_size / 1e6:.0f} MB)."
    )
