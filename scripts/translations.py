"""Keep the Korean catalogs in step with the source.

python scripts/translations.py missing [PATH ...]   print untranslated strings as a JSON list
python scripts/translations.py add AREA FILE.json   add {"English": "Korean"} to ko/AREA.po
python scripts/translations.py prune                drop entries that no source uses
"""

import argparse
import ast
import json
import sys
import tomllib
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po, write_po

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "resources" / "translations" / "ko"
SOURCES = [ROOT / "algorithms", ROOT / "workbench", ROOT / "resources" / "samples"]
MARKERS = ("N_", "Text", "Remark", "Problem", "tr")


def marking_calls(file):
    # Babel's own extractor misses calls inside f-strings on Python 3.11.
    nodes = ast.walk(ast.parse(file.read_text(encoding="utf-8")))
    calls = [node for node in nodes if isinstance(node, ast.Call) and node.args]
    found = [call for call in calls if getattr(call.func, "id", None) in MARKERS]
    return sorted(found, key=lambda call: (call.lineno, call.col_offset))


def is_literal(call):
    return isinstance(call.args[0], ast.Constant)


def marked(paths=SOURCES):
    """Every marked string under the paths, in order of appearance."""
    found = {}
    for path in map(Path, paths):
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.suffix == ".py":
                strings = [call.args[0].value for call in marking_calls(file) if is_literal(call)]
            elif file.suffix == ".toml":
                sample = tomllib.loads(file.read_text(encoding="utf-8"))
                strings = [sample["title"], sample["about"]]
            else:
                continue
            found |= dict.fromkeys(strings)
    return list(found)


def read(path):
    if not path.exists():
        return {}
    with path.open("rb") as file:
        return {message.id: message.string for message in read_po(file) if message.id}


def write(path, entries):
    catalog = Catalog(locale="ko", fuzzy=False)
    for english, korean in sorted(entries.items()):
        catalog.add(english, korean).flags.clear()
    with path.open("wb") as file:
        file.write(b"# Korean, model-written.\n")
        file.write(b'msgid ""\nmsgstr "Content-Type: text/plain; charset=utf-8\\n"\n\n')
        write_po(file, catalog, width=0, omit_header=True)


def translated():
    return {key: value for path in sorted(FOLDER.glob("*.po")) for key, value in read(path).items()}


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("action", choices=["missing", "add", "prune"])
    parser.add_argument("arguments", nargs="*")
    given = parser.parse_args()
    if given.action == "missing":
        known = translated()
        lacking = [text for text in marked(given.arguments or SOURCES) if not known.get(text)]
        json.dump(lacking, sys.stdout, ensure_ascii=False, indent=0)
    elif given.action == "add":
        area, file = given.arguments
        path = FOLDER / f"{area}.po"
        write(path, read(path) | json.loads(Path(file).read_text(encoding="utf-8")))
    else:
        wanted = set(marked())
        for path in sorted(FOLDER.glob("*.po")):
            kept = {key: value for key, value in read(path).items() if key in wanted}
            write(path, kept)
            wanted -= set(kept)


if __name__ == "__main__":
    main()
