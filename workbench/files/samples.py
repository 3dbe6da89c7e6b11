"""The bundled samples. The welcome screen lists them, so nothing heavy is imported here."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import resources

FOLDER = Path(resources.__file__).parent / "samples"
PREFIX = "sample:"
_ALIASES = {"weather": "weather.nominal"}


@dataclass(frozen=True)
class Sample:
    """`title` and `about` are in English, to be translated where they are shown."""

    name: str
    title: str
    about: str
    credit: str
    file: str
    target: str | None = None
    order: int = 50

    @property
    def path(self) -> Path:
        return FOLDER / self.file


@cache
def samples() -> tuple[Sample, ...]:
    found = [
        Sample(path.stem, **tomllib.loads(path.read_text(encoding="utf-8")))
        for path in FOLDER.glob("*.toml")
    ]
    return tuple(sorted(found, key=lambda sample: (sample.order, sample.name)))


def find_sample(name: str) -> Sample | None:
    wanted = name.removeprefix(PREFIX).lower()
    return next((s for s in samples() if s.name == _ALIASES.get(wanted, wanted)), None)
