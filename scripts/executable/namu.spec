# PyInstaller's recipe. `python scripts/build.py` compiles the kernels and then runs it.

import re
import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis

from scripts.environment import ROOT
from scripts.executable.notices import notices
from scripts.executable.places import BUILT, KERNELS, NOTICES, WINDOW
from workbench import VERSION

ICON = str(ROOT / "resources" / "icons" / "namu.png")
OUR_PACKAGES = "algorithms", "workbench"

# Optional companions of our dependencies, which would come along if they were installed.
NOT_IMPORTED = [
    "IPython", "OpenGL", "PySide6.QtNetwork", "PySide6.QtQml", "_pytest", "hypothesis", "jinja2",
    "matplotlib", "mypy", "pyarrow", "pygments", "pytest", "rich", "setuptools", "sklearn",
    "statsmodels", "tkinter", "yaml", "PIL.AvifImagePlugin", "PIL._avif", "sqlite3",
    "ssl", "readline", "pydoc_data", "lxml.html", "lxml.isoschematron", "lxml.objectify",
    "pkg_resources", "pyqtgraph.examples", "pyqtgraph.opengl", "PIL._webp", "PIL._imagingcms",
    "_hashlib",  # Python has hashes of its own, and this one brings all of OpenSSL.
    # Of scipy, Namu uses `special` and `sparse`, and numba `linalg`.
    "scipy.fft", "scipy.integrate", "scipy.interpolate", "scipy.io", "scipy.ndimage",
    "scipy.optimize", "scipy.signal", "scipy.spatial", "scipy.stats",
]  # fmt: skip
# Qt's plugins for embedded devices and for GTK draw in large libraries.
UNUSED_PLUGINS = re.compile(
    r"egldeviceintegrations|plugins.generic|eglfs|linuxfb|minimalegl|vkkhr|qvnc|qgtk3|qpdf"
    r"|virtualkeyboard|qdirect2d|qtiff|qwebp|qmodernwindowsstyle"
)
UNUSED_FILES = re.compile(
    r"locale-data.(?!root\.|en\.|en_US\.|ko\.|ko_KR\.)|translations.qt(?!base_ko)|opengl32sw"
    r"|Qt6Network|icons.peegee"
)


def modules_of(package):
    """The catalog and the tabs import by name, which PyInstaller cannot see."""
    paths = (path.relative_to(ROOT).with_suffix("") for path in (ROOT / package).rglob("*.py"))
    return [".".join(path.parts).removesuffix(".__init__") for path in paths]


def windows_version():
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, VERSION.split(".")), 0)
    facts = {
        "ProductName": "Namu",
        "FileDescription": "Namu",
        "ProductVersion": VERSION,
        "FileVersion": VERSION,
    }
    table = info.StringTable("040904B0", [info.StringStruct(*fact) for fact in facts.items()])
    language = info.VarFileInfo([info.VarStruct("Translation", [0x409, 1200])])
    return info.VSVersionInfo(
        info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table]), language]
    )


def without_unused(analysis):
    """Drop the unused plugins, and then the libraries that only they needed."""
    from PyInstaller.depend.bindepend import get_imports

    def needed_by(sources):
        return {Path(name).name for source in sources for name, _ in get_imports(source)}

    dropped = {name: source for name, source, _ in analysis.binaries if UNUSED_PLUGINS.search(name)}
    suspects = needed_by(dropped.values())
    kept = [
        entry for entry in analysis.binaries if entry[0] not in dropped and entry[2] != "SYMLINK"
    ]
    orphans = suspects - needed_by(
        source for name, source, _ in kept if Path(name).name not in suspects
    )
    # Only Linux lists a library's needs to their full depth, which this reckoning relies on.
    orphans = orphans if sys.platform == "linux" else set()
    for entries in (analysis.binaries, analysis.datas):
        entries[:] = [
            entry
            for entry in entries
            if not (
                entry[0] in dropped
                or Path(entry[0]).name in orphans
                or UNUSED_FILES.search(entry[0])
            )
        ]


analysis = Analysis(
    [str(ROOT / "scripts" / "executable" / "entry.py")],
    pathex=[str(ROOT)],
    datas=[
        *(
            (str(path), str(path.parent.relative_to(ROOT)))
            for path in (ROOT / "resources").rglob("*")
            if path.is_file() and path.suffix not in (".py", ".pyc")
        ),
        (str(ROOT / "docs"), "resources/manual"),
        (str(KERNELS), "algorithms/compute/compiled"),
    ],
    hiddenimports=[module for package in OUR_PACKAGES for module in modules_of(package)],
    excludes=NOT_IMPORTED,
    # A kernel finds its compiled code by the hash of its source file, and python-docx finds its
    # templates by a path through its own folders.
    module_collection_mode={"algorithms": "pyz+py", "docx": "pyz+py"},
)
without_unused(analysis)
NOTICES.write_text(
    notices((entry[0] for entry in analysis.pure), (entry[1] for entry in analysis.binaries)),
    "utf-8",
)
analysis.datas.append((NOTICES.name, str(NOTICES), "DATA"))

consoles = {"namu": sys.platform != "darwin"}
if sys.platform == "win32":
    consoles[Path(WINDOW).stem] = False
# The libraries' docstrings are a third of their code. Ours stay, as they are part of the bytecode
# by which a kernel is found.
code = PYZ(
    [
        (name, path, kind if name.partition(".")[0] in OUR_PACKAGES else "PYMODULE-2")
        for name, path, kind in analysis.pure
    ]
)
programs = [
    EXE(
        code,
        analysis.scripts,
        [("X utf8", None, "OPTION")],
        exclude_binaries=True,
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else ICON,
        version=windows_version() if sys.platform == "win32" else None,
    )
    for name, console in consoles.items()
]
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name=BUILT.stem)

if sys.platform == "darwin":
    from PyInstaller.building.osx import BUNDLE

    opened = {"Editor": ["namu"], "Viewer": ["csv", "tsv", "arff", "xlsx", "xls", "sav", "dta"]}
    types = [
        {"CFBundleTypeName": role, "CFBundleTypeRole": role, "CFBundleTypeExtensions": extensions}
        for role, extensions in opened.items()
    ]
    BUNDLE(
        folder,
        name=BUILT.name,
        icon=ICON,
        version=VERSION,
        bundle_identifier="namu.workbench",
        info_plist={"CFBundleDocumentTypes": types},
    )
