"""The project file: what it keeps, and what it refuses."""

import io
import json
import os
import random
import zipfile
from contextlib import suppress

import numpy as np
import pytest

from algorithms.checks.looking import same
from algorithms.contract.steps import finish
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, Text
from algorithms.notebook import method
from tests.catalog.cases import look_at_everything
from tests.support import sample_table
from tests.workbench.files.saved_projects import SAVED, answers_of
from workbench.files import limits
from workbench.files.project.archive import HEADER, OBJECTS, checksum, open_project, save_project
from workbench.session.dataset import Dataset, preparing
from workbench.session.project import Project
from workbench.session.runs import Request, running

ROUNDS = int(os.environ.get("NAMU_FUZZ_ROUNDS", "6"))


@pytest.fixture
def saved(tmp_path):
    dataset = Dataset(name="꽃", source=sample_table("iris"), target="class")
    run = finish(running(Request(finish(preparing(dataset)), method("k-means"))))
    finish(
        save_project(
            Project(dataset=dataset, runs=(run, run.changed(number=2))), tmp_path / "p.namu"
        )
    )
    return tmp_path / "p.namu"


def entries_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, entries, *, sealed=True):
    """Write the entries as an editor would; `sealed` also puts the checksum right."""
    with zipfile.ZipFile(path, "w") as archive:
        for name in entries.keys() - {HEADER}:
            archive.writestr(name, entries[name])
        header = json.loads(entries[HEADER]) | ({"checksum": checksum(archive)} if sealed else {})
        archive.writestr(HEADER, json.dumps(header))


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def refusal(path):
    with pytest.raises(Problem) as caught:
        finish(open_project(path))
    return str(caught.value)


def test_every_kind_of_value_comes_back(tmp_path):
    labels = tuple(f"글 {n}\n" for n in range(45_000))
    columns = [
        Column("text", np.array([44_999, np.nan]), "text", labels, aside=True),
        Column("size", np.array([1.0, 0]), "nominal", ("s", "l"), ordered=True),
    ]
    notice = Text("{a} {b}", a=(np.inf, np.float32(1.5), "x"), b=Text("{n}", n=np.nan))
    dataset = Dataset(
        name="d",
        source=Table.of(columns, "size", np.array([0.5, 2])),
        steps=(method("keep-rows", ids=np.array([2])),),
        warnings={"object": (notice,)},
    )
    project = Project(dataset=dataset, settings=(method("k-means", k=7),), seed=9, notes="<b>\0")
    finish(save_project(project, tmp_path / "p.namu"))
    back = finish(open_project(tmp_path / "p.namu"))
    assert same(project, back)
    assert back.dataset.steps[0].ids.flags.writeable
    assert not back.dataset.source.weights.flags.writeable


def test_what_was_shared_is_stored_once_and_comes_back_shared(saved):
    project = finish(open_project(saved))
    first, second = project.runs
    assert first.dataset is project.dataset and first.fitted is second.fitted
    values = project.dataset.source.columns[0].values
    assert np.shares_memory(values, first.fitted.table.columns[0].values)
    assert list(entries_of(saved).values()).count(npy(values)) == 1


def test_a_stopped_or_oversized_save_leaves_the_earlier_file(saved, monkeypatch):
    before, project = saved.read_bytes(), finish(open_project(saved)).changed(notes="new")
    steps = save_project(project, saved)
    next(steps)
    steps.close()
    monkeypatch.setattr(limits, "MAX_PROJECT_BYTES", 5000)
    with pytest.raises(Problem, match="too large"):
        finish(save_project(project, saved))
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]
    assert "too large" in refusal(saved)


def test_other_files_are_refused_for_what_they_are(saved, tmp_path):
    entries, whole = entries_of(saved), saved.read_bytes()
    assert "no file" in refusal(tmp_path / "absent.namu")
    saved.write_bytes(b"a,b\n1,2\n")
    assert "not a Namu project" in refusal(saved)
    saved.write_bytes(whole[: len(whole) // 2])
    assert "damaged" in refusal(saved)
    rewrite(saved, entries | {HEADER: b'{"format": "namu-project", "version": 3}'})
    assert "newer" in refusal(saved)
    rewrite(saved, entries | {OBJECTS: entries[OBJECTS].replace(b"setosa", b"rosa")}, sealed=False)
    assert "changed outside Namu" in refusal(saved)
    rewrite(saved, entries, sealed=False)
    assert finish(open_project(saved)).dataset.name == "꽃"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b'"record":"k-means"', b'"record":"os.system"', "unknown record"),
        (b'"k":3', b'"k":-3', "validation"),
        (b'"k":3', b'"k":3,"eval":1', "no field"),
        (b'"count":3', b'"count":2', "damaged"),
        (b',"Iris-virginica"', b"", "outside its labels"),
        (b'"sepalwidth"', b'"sepallength"', "repeats"),
        (b'"target":"class"', b'"target":"gone"', "target"),
        (b'{"object":0}', b'{"object":9999}', "unknown value"),
        (b'"notes":""', b'"notes":' + b"[" * 5000 + b"]" * 5000, "recursion"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_edit_under_a_correct_checksum_is_still_caught(saved, old, new, words):
    entries = entries_of(saved)
    assert old in entries[OBJECTS]
    rewrite(saved, entries | {OBJECTS: entries[OBJECTS].replace(old, new)})
    assert words in refusal(saved)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (npy(np.array([{"pickled": 1}])), "plain numbers"),
        (npy(np.zeros(149)), "length"),
        (npy(np.zeros(150, np.float32)), "row of numbers"),
        (npy(np.zeros(150)).replace(b"(150,), }     ", b"(9999999999,)}"), "shape"),
    ],
    ids=["objects", "short", "narrow", "huge"],
)
def test_a_replaced_array_is_caught(saved, content, words):
    rewrite(saved, entries_of(saved) | {"arrays/0.npy": content})
    assert words in refusal(saved)


def test_damage_anywhere_is_refused_or_changes_nothing(saved):
    whole, project, chance = saved.read_bytes(), finish(open_project(saved)), random.Random(1)
    for _ in range(20 * ROUNDS):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole))] ^= 1 << chance.randrange(8)
        saved.write_bytes(damaged)
        with suppress(Problem):
            assert same(finish(open_project(saved)), project)


def spoiled(array, chance):
    if not array.size or not array.ndim or chance.random() < 0.15:
        return chance.choice([array.ravel(), array[None], np.ones(3, array.dtype)])
    if chance.random() < 0.45:
        axis = chance.randrange(array.ndim)
        size = array.shape[axis]
        return array.take(np.arange(chance.choice([0, 1, size - 1, 3 * size])) % size, axis)
    wild = [0, 1, -1, -2, 100, 10**9, -(10**9), *([np.nan, np.inf] * (array.dtype.kind == "f"))]
    where = chance.choice([slice(None), chance.randrange(array.size)])
    array.flat[where] = np.array(chance.choice(wild)).astype(array.dtype)
    return array


def edited(entries, chance):
    """Spoil an array or a number of one record that is not a table."""
    objects = [json.loads(line) for line in entries[OBJECTS].splitlines()]
    fields, name = chance.choice(
        [
            (packed["fields"], name)
            for packed in objects
            for name, value in packed.get("fields", {}).items()
            for _ in range(
                4 if isinstance(value, dict) and "array" in value else type(value) is int
            )
        ]
    )
    if isinstance(fields[name], int):
        fields[name] = chance.choice([0, -1, fields[name] + 1, fields[name] - 1, 1000])
    else:
        array = np.load(io.BytesIO(entries[f"arrays/{fields[name]['array']}.npy"]))
        fields[name] = fields[name] | {"array": len(entries) - 2}
        entries = entries | {f"arrays/{len(entries) - 2}.npy": npy(spoiled(array, chance))}
    return entries | {OBJECTS: "\n".join(map(json.dumps, objects)).encode()}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("path", sorted(SAVED.glob("*/*.namu")), ids=lambda path: path.stem)
def test_an_edited_model_is_refused_or_fails_safely(path, tmp_path):
    """A kernel that read out of bounds or looped for ever would end or hang the test run."""
    entries, chance = entries_of(path), random.Random(path.stem)
    for _ in range(ROUNDS):
        rewrite(tmp_path / "p.namu", edited(entries, chance))
        try:
            run = finish(open_project(tmp_path / "p.namu")).runs[-1]
        except Problem as problem:
            assert "damaged" in str(problem)
            continue
        for use in (answers_of, lambda run: look_at_everything(run, on_demand=False)):
            with suppress(Exception):
                use(run)
