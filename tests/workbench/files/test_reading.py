"""Samples, limits, stopping, and a seeded fuzz of every reader."""

import os
import random
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from algorithms.core.text import Problem
from algorithms.explore.point_patterns import SHAPES
from tests.workbench.files.reading_support import FILES, read, refusal
from workbench.files import limits
from workbench.files.reading import read_table, reading
from workbench.files.samples import samples
from workbench.files.text import decoding

ROUNDS = int(os.environ.get("NAMU_FUZZ_ROUNDS", "12"))
PIECES = [
    *(bytes([byte]) for byte in b",;|\t \n\r\"'\\{}%?:.-0#@\0\xff"),
    *(b'""', b"\n\n", b"NA", b"1e999", b"9" * 400, b"Total", b"@data", b"2024-13-45", b"sep=;\n"),
    *(word.encode() for word in ("가", "²", "٣", "\u2028", "\u00a0", "\ufeff")),
]


@pytest.mark.parametrize("sample", samples(), ids=lambda sample: sample.name)
def test_a_sample_opens_with_its_target_and_has_a_credit(sample):
    table = read_table(f"sample:{sample.name}")
    assert table.target == sample.target and (sample.target is None or sample.target in table)
    assert table.rows >= 14 and sample.title and sample.about and sample.credit


def test_listing_the_samples_imports_nothing_heavy():
    script = (
        "import sys, workbench.files.samples as s; s.samples(); assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[3], check=True)


@pytest.mark.parametrize("name", SHAPES)
def test_a_shape_follows_its_seed_and_fills_its_square(name):
    points = SHAPES[name](101, 5).matrix(["x", "y"])
    assert points.shape == (101, 2) and 0 <= points.min() < 3 and 7 < points.max() <= 10
    assert np.array_equal(points, SHAPES[name](101, 5).matrix(["x", "y"]))
    assert not np.array_equal(points, SHAPES[name](101, 6).matrix(["x", "y"]))


def test_what_is_not_a_data_file_is_named(tmp_path):
    for source, words in [
        (tmp_path / "absent.csv", "no file"),
        (tmp_path, "folder"),
        ("sample:nothing", "iris"),
    ]:
        with pytest.raises(Problem, match=words):
            read_table(source)
    assert "Unpack" in refusal(b"7z", "t.7z")
    assert "t.data" in refusal("a, b.\n", "t.names")


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_COLUMNS", "MAX_CELLS"])
@pytest.mark.parametrize("name", ["thousands.csv", "sparse.arff", "title_rows.xlsx", "survey.sav"])
def test_past_a_limit_a_sample_is_suggested(monkeypatch, limit, name):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(Problem, match=r"limit.*sample"):
        read_table(FILES / name)


def test_the_first_rows_of_a_file_past_the_limits_can_be_read(monkeypatch):
    text = "n,word\n" + "".join(f"{n % 9},w{n}\n" for n in range(30_000))
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 2**12)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", len(text) // 2)
    table = read(text, max_rows=3).table
    assert (table.rows, table["word"].labels) == (3, ("w0", "w1", "w2"))


def test_progress_rises_in_many_steps_and_reading_can_stop(monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 2**12)
    steps = reading(FILES / "late_decimal.csv")
    progress = [step.progress for step in steps if step.progress is not None]
    assert len(progress) > 20 and progress[-1] <= 1 and (np.diff(progress) > -1e-9).all()
    steps = reading(FILES / "late_decimal.csv")
    next(steps)
    steps.close()


def mutated(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 4, 10])):
        at = chance.randrange(len(data) + 1)
        match chance.randrange(5):
            case 0:
                del data[at : at + chance.choice([1, 3, 40])]
            case 1:
                data[at:at] = data[chance.randrange(len(data) + 1) :][:30]
            case 2 if chance.random() < 0.3:
                del data[at:]
            case _:
                data[at : at + chance.randrange(2)] = chance.choice(PIECES)
    return bytes(data)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "path",
    sorted(path for path in FILES.iterdir() if path.is_file() and "expected" not in path.name),
    ids=lambda path: path.name,
)
def test_a_damaged_file_gives_a_sound_table_or_a_clear_error(path, tmp_path):
    chance = random.Random(path.name)
    for other in FILES.glob("plants.*"):
        (tmp_path / other.name).write_bytes(other.read_bytes())
    for _ in range(ROUNDS):
        (tmp_path / path.name).write_bytes(mutated(path.read_bytes()[:20_000], chance))
        with suppress(Problem):
            table = read_table(tmp_path / path.name)
            assert table.rows and len(set(table.names)) == len(table.columns) and all(table.names)
            for column in table.columns:
                assert len(column.values) == table.rows and not np.isinf(column.values).any()
                assert len(set(column.labels)) == len(column.labels)
                assert not column.labelled or column.codes.max() < len(column.labels)
