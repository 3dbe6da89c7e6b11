"""`namu predict --why`."""

import json

import numpy as np
import pandas as pd
import pytest

from workbench.cli import main


@pytest.mark.parametrize("method", ["linear-regression", "cart", "knn"])
def test_the_reasons_add_up_to_the_prediction(capsys, tmp_path, method):
    random = np.random.default_rng(1)
    rows = pd.DataFrame({"area": random.random(60), "town": random.choice(list("abc"), 60)})
    rows["price"] = 9 * rows["area"] + (rows["town"] == "b")
    train, new, project, out = (tmp_path / n for n in ("t.csv", "n.csv", "p.namu", "o.csv"))
    rows.to_csv(train, index=False)
    new.write_text("town,area\nb,0.5\nunseen,0.1\na,\n")
    assert main(["run", method, str(train), "--filter", "one-hot", "--save", str(project)]) == 0
    capsys.readouterr()
    assert main(["predict", str(project), str(new), "--why", "--out", str(out), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert list(result["columns"]) == ["prediction", "why_base", "why_area", "why_town"]
    assert "add up to the prediction" in " ".join(result["notices"])
    saved = pd.read_csv(out)
    np.testing.assert_allclose(saved.filter(like="why_").sum(axis=1), saved["prediction"])
