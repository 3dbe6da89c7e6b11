import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from algorithms.core.frames import from_frame, to_frame
from algorithms.core.text import Problem
from algorithms.notebook import fit, method
from tests.support import sample_table

ROOT = Path(__file__).parents[2]


def test_the_examples_in_the_docs_run_with_algorithms_alone():
    page = (ROOT / "docs" / "notebook.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert examples
    alone = "import sys; assert not {'workbench', 'PySide6'} & set(sys.modules)"
    script = "\n".join([*examples, alone])
    subprocess.run([sys.executable, "-X", "utf8", "-c", script], cwd=ROOT, check=True)


def test_it_gives_the_figures_of_the_window():
    iris = to_frame(sample_table("iris"))
    assert fit("c45", iris, target="class").evaluate()["correct"] == 144


def test_answers_keep_the_index_and_unseen_labels_warn():
    frame = pd.DataFrame({"a": list("xxyy"), "y": [0, 0, 1, 1]}, index=list("pqrs"))
    model = fit("naive-bayes", frame, target="y", steps=[method("select-rows", condition="y >= 0")])
    assert model.predict()["prediction"].to_dict() == {"p": "0", "q": "0", "r": "1", "s": "1"}
    with pytest.warns(UserWarning, match="z"):
        assert model.predict(pd.DataFrame({"a": ["z"]}, index=[7])).index.tolist() == [7]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda frame: fit("c54", frame), "no method"),
        (lambda frame: fit("k-means", frame, k=0), "at least"),
        (lambda frame: fit("zero-r", frame, target="z"), "no column z"),
        (lambda frame: fit("zero-r", frame, target="a", steps=["pca"]), "not a filter"),
        (lambda frame: fit("k-means", frame, weights=[1]), "weight"),
        (lambda frame: fit("k-means", frame[["a", "a"]]), "Repeated"),
        (lambda frame: fit("k-means", frame.assign(b=[[1], [2], [3]])), "lists"),
    ],
)
def test_mistakes_are_named(call, words):
    with pytest.raises(Problem, match=words):
        call(pd.DataFrame({"a": [1.0, 2, 4]}))


def test_every_kind_of_column_passes_through_the_door():
    frame = pd.DataFrame(
        {
            "n": [1.5, np.inf, np.nan],
            "whole": pd.array([1, None, 3], "Int64"),
            "flag": [True, False, True],
            "size": pd.Categorical(["l", None, "s"], ["s", "m", "l"], ordered=True),
            "when": pd.to_datetime(
                ["2024-01-31 09:00:00.25", None, "1850-01-01"], format="ISO8601"
            ),
            7: ["b", None, "a"],
        }
    )
    table = from_frame(frame)
    assert [c.kind for c in table.columns] == [
        *["numeric"] * 2,
        *["nominal"] * 2,
        "date",
        "nominal",
    ]
    assert [c.missing for c in table.columns] == [2, 1, 0, 1, 1, 1]
    assert table["7"].labels == ("b", "a")
    back = to_frame(table).reset_index(drop=True)
    pd.testing.assert_frame_equal(
        back[["size", "when"]], frame[["size", "when"]], check_column_type=False
    )
    frame.loc[0, "n"] = 99
    assert table["n"].values[0] == 1.5
