"""No sequence of the steps on offer lets a default run predict a target that is noise."""

import os

import numpy as np

from algorithms import catalog
from algorithms.contract.steps import finish
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem
from workbench.session.dataset import Dataset, preparing
from workbench.session.runs import Request, running

SUBJECTS = 150


def noise_table(random):
    """Independent subjects, as they are, copied, or measured three times."""
    form = random.choice(["plain", "copies", "subjects"])
    rows = np.arange(SUBJECTS) if form == "plain" else random.permutation(3 * SUBJECTS) % SUBJECTS
    jitter = 0.01 * (form == "subjects")
    columns = [
        Column(name, random.normal(size=SUBJECTS)[rows] + jitter * random.normal(size=len(rows)))
        for name in "abc"
    ]
    columns.append(
        Column("kind", random.integers(0, 3, SUBJECTS)[rows], "nominal", ("p", "q", "r"))
    )
    columns += [Column("patient_id", rows)] * (form == "subjects")
    if random.random() < 0.5:
        return Table.of([*columns, Column("y", random.normal(size=SUBJECTS)[rows])])
    return Table.of([*columns, Column("y", random.integers(0, 2, SUBJECTS)[rows])])


def random_step(random, table):
    numbers = [column.name for column in table.columns if column.kind == "numeric"]
    one, other = (f"`{name}`" for name in random.choice(numbers or ["a"], 2))
    name, new = str(random.choice(table.names)), f"made{random.integers(99)}"
    steps = [
        ("compute", {"name": new, "expression": f"{one} * 3 + {other}"}),
        ("compute", {"name": new, "expression": f'if({one} > 0.5, "hi", "lo")'}),
        ("compute", {"name": "a", "expression": f"{one} - mean({one})"}),
        ("select-rows", {"condition": f"{one} < {other} + 0.3"}),
        ("convolve", {"column": one.strip("`"), "width": 3}),
        ("add-results", {"method": "k-means"}),
        ("add-results", {"method": "pca", "replace": bool(random.integers(2))}),
        ("add-results", {"method": "hierarchical"}),
        ("rename", {"column": name, "name": new}),
        ("drop-columns", {"columns": (name,)}),
        ("set-aside", {"columns": (name,), "aside": False}),
        ("discretize", {"columns": (name,)}),
        ("one-hot", {"columns": (name,)}),
        ("balance", {"method": str(random.choice(["oversample", "smote"]))}),
        ("sample", {"percent": 100.0, "replace": True}),
        *((kind, {}) for kind in ("standardize", "select-best", "principal-components", "impute")),
    ]
    kind, settings = steps[random.integers(len(steps))]
    return catalog.method(kind).checked(settings)


def scored_after_random_steps(seed):
    """None if the steps left no such target, or nothing to learn from."""
    random = np.random.default_rng(seed)
    prepared = finish(preparing(Dataset(name="noise", source=noise_table(random))))
    for _ in range(6):
        dataset = prepared.dataset
        step = random_step(random, prepared.table)
        try:
            prepared = finish(preparing(dataset.changed(steps=(*dataset.steps, step)), prepared))
        except Problem:
            continue
    # The target is the noise column, or whatever has been made from it alone.
    made = [
        c.name
        for c in prepared.table.columns
        if (c.lineage.now if c.lineage else (c.name,)) == ("y",)
    ]
    try:
        target = str(random.choice(made)) if made else "y"
        prepared = finish(preparing(prepared.dataset.aimed_at(target)))
        run = finish(running(Request(prepared, catalog.method("knn")(k=1))))
    except Problem:
        return None
    return run if run.fitted.table.target == target else None


def test_random_steps_leave_noise_unpredictable():
    seeds = range(int(os.environ.get("NAMU_NOISE_TABLES", 60)))
    runs = {seed: run for seed in seeds if (run := scored_after_random_steps(seed))}
    assert len(runs) > 0.7 * len(seeds)
    for seed, run in runs.items():
        evaluation, steps = run.evaluation, [str(step.caption()) for step in run.dataset.steps]
        if not evaluation.classifies:
            assert evaluation.rrse > 90, (seed, steps)
        elif evaluation.baseline.accuracy < 0.9:
            # Chance gives kappa a deviation of about 1 / √subjects.
            subjects = evaluation.scores.tested * SUBJECTS / run.dataset.source.rows
            assert evaluation.scores.kappa < 3.5 / np.sqrt(subjects), (seed, steps)
