"""On these tables nothing can be predicted, so a default run must score no better than chance."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from algorithms.contract.steps import finish
from workbench.cli import main
from workbench.files.project.archive import open_project
from workbench.session.command import arguments_for

NOISE = Path(__file__).parents[2] / "files" / "noise"
CHANCE = 0.6


@pytest.fixture
def command(capsys):
    def run(*arguments):
        status = main([*map(str, arguments), "--json"])
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return json.loads(printed.out)

    return run


@pytest.fixture
def written(tmp_path):
    def write(frame, name="table.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return write


def filters(*steps):
    return [f"--filter={step}" for step in steps]


@pytest.mark.parametrize(("method", "added"), [("k-means", "cluster"), ("pca", "PC1")])
def test_added_results_never_saw_the_target(command, tmp_path, method, added):
    step, project = f"add-results method={method}", tmp_path / "p.namu"
    result = command("run", "c45", NOISE / "noise_class.csv", *filters(step), "--save", project)
    assert result["evaluation"]["accuracy"] < CHANCE and added in result["columns"]
    assert len(command("predict", project, NOISE / "noise_price.csv")["predictions"]) == 400


def test_components_do_not_hold_a_number_that_becomes_the_target(command):
    for step in ("add-results method=pca method.components=5", "pca components=5"):
        result = command("run", "linear-regression", NOISE / "noise_price.csv", *filters(step))
        assert result["target"] == "price" and result["evaluation"]["rrse"] > 98


@pytest.mark.parametrize(
    ("file", "steps", "target", "unfair"),
    [
        ("noise_price", ['compute name=t expression=if(price>100,"hi","lo")'], "t", "price"),
        (
            "noise_class",
            ["compute name=t expression=churn*2", "compute name=u expression=t+a"],
            "churn",
            "u",
        ),
        ("tripled", ["one-hot columns=churn"], "churn=yes", "churn=no"),
        ("noise_class", ["compute name=a expression=churn", "standardize", "pca"], "churn", "a"),
    ],
)
def test_relatives_of_the_target_are_set_aside(command, file, steps, target, unfair):
    result = command("run", "c45", NOISE / f"{file}.csv", *filters(*steps), "--target", target)
    assert result["evaluation"]["accuracy"] < CHANCE and unfair not in result["columns"]
    assert any("away" in notice and unfair in notice for notice in result["notices"])


def test_a_condition_on_how_the_target_goes_with_an_input_picks_training_rows_only(command):
    tied = filters("select-rows condition='(a > 0) = (churn = 1)'")
    evaluation = command("run", "c45", NOISE / "noise_class.csv", *tied)["evaluation"]
    assert evaluation["tested"] == 400 and evaluation["accuracy"] < CHANCE
    apart = filters("select-rows condition='a > 0 and price > 90'")
    assert command("run", "cart", NOISE / "noise_price.csv", *apart)["evaluation"]["tested"] < 200


@pytest.mark.parametrize(
    ("file", "test"),
    [("tripled", "group"), ("patients", "group:patient_id"), ("walk", "time:date")],
)
def test_the_automatic_test_follows_the_rows(command, file, test):
    result = command("run", "knn", NOISE / f"{file}.csv", "--set", "k=1")
    assert result["evaluation"]["test"] == test and "patient_id" not in result["columns"]
    assert result["evaluation"]["accuracy"] < 0.65
    named = command("run", "knn", NOISE / f"{file}.csv", "--set", "k=1", "--test", test)
    assert named["evaluation"]["accuracy"] == result["evaluation"]["accuracy"]
    shuffled = command("run", "knn", NOISE / f"{file}.csv", "--set", "k=1", "--test", "cv:10")
    assert shuffled["evaluation"]["test"] == "cv:10"
    assert any("too good" in notice for notice in shuffled["notices"])


@pytest.mark.parametrize(
    ("file", "change", "test"),
    [
        ("walk", lambda frame: frame[::-1], "time:date"),
        ("walk", lambda frame: frame.sample(frac=1, random_state=1), "time:date"),
        ("patients", lambda frame: frame.sample(frac=1, random_state=1), "group:patient_id"),
        ("patients", lambda frame: frame.rename(columns={"patient_id": "환자"}), "group:환자"),
        (
            "patients",
            lambda f: f.assign(patient_id="K" + f.patient_id.astype(str)).rename(
                columns={"patient_id": "who"}
            ),
            "group:who",
        ),
        ("tripled", lambda frame: frame.reset_index(names="order_id"), "group"),
        ("tripled", lambda frame: frame[["a", "churn"]], "group"),
        (
            "tripled",
            lambda f: f.assign(**{n: (f[n] * 2).round().astype(str) + "x" for n in "abcd"}),
            "group",
        ),
        ("noise_class", lambda f: f.assign(**{n: f[n] > 0 for n in "abcd"}), "cv:10"),
        ("walk", lambda f: f.assign(date=np.random.default_rng(0).permutation(f.date)), "cv:10"),
    ],
)
def test_the_automatic_test_on_other_forms_of_the_same_data(command, written, file, change, test):
    path = written(change(pd.read_csv(NOISE / f"{file}.csv")))
    assert command("run", "zero-r", path)["evaluation"]["test"] == test


@pytest.mark.parametrize("name", ["titanic", "vote", "soybean", "iris", "cpu", "contact-lenses"])
def test_rows_that_repeat_by_chance_keep_wekas_folds(command, name):
    assert command("run", "zero-r", f"sample:{name}")["evaluation"]["test"] == "cv:10"


def test_dated_subjects_with_one_answer_each_stay_whole(command, written):
    frame = pd.read_csv(NOISE / "patients.csv").sample(frac=1, random_state=2)
    frame.insert(1, "visit", pd.date_range("2020-01-01", periods=len(frame)))
    evaluation = command("run", "knn", written(frame), "--set", "k=1")["evaluation"]
    assert evaluation["test"] == "time:visit" and evaluation["accuracy"] < 0.75


def test_a_learner_reads_a_kernel_that_only_looks_back(command, tmp_path):
    series, smooth = NOISE / "series.csv", filters("convolve column=price")
    result = command("run", "logistic", series, *smooth)
    assert result["evaluation"]["test"] == "time" and result["evaluation"]["accuracy"] < CHANCE
    chosen = command("run", "logistic", series, *filters("convolve column=price window=centred"))
    assert chosen["evaluation"]["accuracy"] > 0.65
    assert any("later rows" in notice for notice in chosen["notices"])
    assert main(["convert", str(series), str(tmp_path / "out.csv"), *smooth]) == 0
    exported = pd.read_csv(tmp_path / "out.csv")
    centred = np.convolve(exported.price, np.ones(5) / 5, "same")
    assert exported.price_filtered.to_numpy() == pytest.approx(centred)


def test_a_forecast_stands_beside_the_same_as_last_time(command, written):
    sales = np.random.default_rng(3).normal(size=(2, 100)).cumsum(axis=1)
    days = pd.date_range("2024-01-01", periods=100)
    frame = pd.DataFrame({"day": np.tile(days, 2), "shop": np.repeat(["a", "b"], 100)})
    evaluation = command("run", "cart", written(frame.assign(sales=sales.ravel())))["evaluation"]
    assert (evaluation["test"], evaluation["tested"]) == ("time:day", 68)
    steps = np.diff(sales)[:, -34:]
    assert evaluation["last_time"]["rmse"] == pytest.approx(np.sqrt((steps**2).mean()))


def test_steps_before_a_join_are_made_fair_too(command, written):
    joined = f"join file={written(pd.DataFrame({'key': [0, 1], 'extra': [0.5, 1.5]}))} on=key"
    keyed = ["compute name=key expression=if(b>0,1,0)", "select-rows condition='(a>0) = (churn=1)'"]
    evaluation = command("run", "c45", NOISE / "noise_class.csv", *filters(*keyed, joined))
    assert evaluation["evaluation"]["tested"] == 400
    assert evaluation["evaluation"]["accuracy"] < CHANCE
    smooth = filters("convolve column=price", "compute name=key expression=if(price>0,1,0)", joined)
    assert command("run", "c45", NOISE / "series.csv", *smooth)["evaluation"]["test"] == "time"


def test_continued_training_never_sees_a_folds_test_rows(command):
    wide = NOISE / "noise_wide.csv"
    result = command("run", "adaline-gd", wide, "--continue", wide, "--set=epochs=200")
    assert result["evaluation"]["accuracy"] < 0.65


def test_tuning_is_scored_on_rows_that_it_never_saw(command):
    grid = "--set=grid=k=1,2,3,4,5,7,9,12"
    result = command("run", "tune", NOISE / "noise_wide.csv", "--set=base=knn", grid)
    assert result["evaluation"]["accuracy"] < 0.62
    best = max(result["model"]["tried"], key=lambda each: each["score"])
    assert result["model"]["chosen"]["k"] in [
        each["settings"]["k"] for each in result["model"]["tried"] if each["score"] == best["score"]
    ]


@pytest.mark.parametrize("step", ["balance method=smote", "add-noise percent=50"])
def test_made_up_and_spoiled_rows_only_train(command, written, step):
    frame = pd.read_csv(NOISE / "noise_class.csv").assign(
        churn=lambda f: np.where(f.index % 5, "no", "yes")
    )
    evaluation = command("run", "knn", written(frame), "--set=k=1", *filters(step))["evaluation"]
    assert [sum(line) for line in evaluation["confusion"]] == [80, 320]
    assert evaluation["auc"][0] < CHANCE


@pytest.mark.parametrize(
    ("common", "rare", "positive"),
    [
        ("Yes", "No", "Yes"),
        ("1", "0", "1"),
        ("예", "아니오", "예"),
        ("stay", "leave", "leave"),
        ("M", "F", "F"),
    ],
)
def test_the_positive_class_is_no_matter_of_row_order(command, written, common, rare, positive):
    frame = pd.DataFrame({"x": np.arange(30) % 7 / 3, "y": [common] * 20 + [rare] * 10})
    for rows in (frame, frame[::-1]):
        assert (
            command("run", "logistic", written(rows), *filters("balance"))["positive"] == positive
        )
    assert command("run", "logistic", written(frame), "--positive", rare)["positive"] == rare


def test_a_threshold_is_scored_saved_copied_and_applied(command, tmp_path):
    project, out = tmp_path / "p.namu", tmp_path / "out.csv"
    options = "--threshold=0.3", "--costs=0,1;5,0", "--save", project, "--out", out
    result = command("run", "logistic", "sample:credit-g", *options)
    rows = pd.read_csv(out)
    assert ((rows.prediction == "bad") == (rows.probability_bad >= 0.3)).all()
    confusion = metrics.confusion_matrix(rows["class"], rows.prediction, labels=["good", "bad"])
    evaluation = result["evaluation"]
    assert evaluation["confusion"] == confusion.tolist()
    assert evaluation["specificity"][1] == pytest.approx(confusion[0, 0] / 700)
    assert evaluation["cost"] == confusion[0, 1] + 5 * confusion[1, 0]
    new = command("predict", project, "sample:credit-g")["columns"]
    assert [said == "bad" for said in new["prediction"]] == [
        p >= 0.3 for p in new["probability_bad"]
    ]
    run = finish(open_project(project)).runs[0]
    assert run.evaluation.fold_scores[:, 0].mean() == pytest.approx(evaluation["accuracy"])
    assert command(*arguments_for(run))["evaluation"] == evaluation


@pytest.mark.parametrize("labels", [["a", "b", "c"], [1, 2, 3]])
def test_a_class_that_training_never_met_counts_as_wrong(command, written, labels):
    frame = pd.DataFrame({"x": np.repeat([0.5, 5.5, 9.5], 10), "y": np.repeat(labels, 10)})
    train, test = written(frame[:20]), written(frame, "test.csv")
    evaluation = command("run", "c45", train, "--test", test)["evaluation"]
    assert (evaluation["tested"], evaluation["correct"]) == (30, 20)


def test_a_copied_command_keeps_a_steps_seed_and_a_column_named_none(command, written, tmp_path):
    path = written(pd.read_csv(NOISE / "noise_price.csv").rename(columns={"a": "none"}))
    options = *filters("sample seed=1"), "--seed=7", "--save", tmp_path / "p.namu"
    first = command("run", "k-means", path, *options)
    again = command(*arguments_for(finish(open_project(tmp_path / "p.namu")).runs[0]))
    assert again["target"] is None and again["model"] == first["model"]


@pytest.mark.parametrize(
    ("cells", "target"),
    [
        ({"age": [3.5, 4.5, 9.5], "left": [0, 1, 0]}, "left"),
        ({"age": [3.5, 4.5, 9.5], "price": [7, 1, 4]}, None),
        ({"q1": [0, 1, 1], "q2": [1, 0, 1]}, None),
        ({name: ["y", "n", "y"] for name in ("milk", "eggs", "tea", "rice")}, None),
        ({name: ["y", "n", "y"] for name in ("milk", "eggs", "tea", "class")}, "class"),
    ],
)
def test_only_a_last_column_that_looks_like_a_class_is_guessed(command, written, cells, target):
    result = command("run", "hierarchical", written(pd.DataFrame(cells)))
    assert result["target"] == target
    assert set(result["columns"]) == set(cells) - {target}
