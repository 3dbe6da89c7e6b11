import csv
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from algorithms.contract.steps import finish
from workbench.cli import main
from workbench.files.project.archive import open_project
from workbench.session.command import arguments_for, command_for

ROOT = Path(__file__).parents[3]


@pytest.fixture
def namu_json(capsys):
    def run(*arguments):
        status = main([*map(str, arguments), "--json"])
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return json.loads(printed.out, parse_constant=pytest.fail)

    return run


@pytest.fixture
def pupils(tmp_path):
    path = tmp_path / "학생 's.csv"
    rows = [f"{n},{n % 7 + n / 10},{'ab'[n % 3 == 0]},{int(n > 15)}" for n in range(1, 31)]
    path.write_text("\n".join(["id,study hours,group,passed", *rows]), encoding="utf-8")
    return path


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_rows_to_test_or_predict_are_read_as_the_training_file_was(namu_json, tmp_path):
    train, new, project = tmp_path / "train.csv", tmp_path / "new.csv", tmp_path / "p.namu"
    days = [f"{day:02}/{month:02}/2024,{month < 7}" for month in (2, 11) for day in range(10, 20)]
    train.write_text("\n".join(["day,early", *days]))
    new.write_text("day,early\n11/02/2024,True\n")
    tested = namu_json("run", "c45", train, "--test", new, "--save", project)
    assert tested["evaluation"]["accuracy"] == 1
    assert namu_json("predict", project, new)["predictions"] == ["True"]
    assert namu_json("predict", project, new, "--date-order", "mdy")["predictions"] == ["False"]


def test_list_gives_ids_roles_and_defaults(namu_json):
    listed = {entry["id"]: entry for entry in namu_json("list")}
    assert listed["c45"]["role"] == "learner"
    assert listed["c45"]["settings"]["confidence"] == 0.25
    assert listed["impute"]["role"] == "filter"


def test_info_describes_each_column(namu_json):
    info = namu_json("info", "sample:iris")
    assert info["rows"] == 150
    assert info["columns"][0]["mean"] == pytest.approx(5.843333)
    assert info["columns"][4]["values"][0] == "Iris-setosa"


def test_run_gives_the_handout_figure(namu_json):
    result = namu_json("run", "c45", "sample:iris", "--steps")
    assert (result["evaluation"]["correct"], result["model"]["leaves"]) == (144, 5)
    assert set(result["seconds"]) == {"read", "fit", "test"}
    assert result["steps"] and result["target"] == "class"


def test_a_zero_one_column_is_a_class_and_row_numbers_are_set_aside(namu_json, pupils):
    result = namu_json("run", "naive-bayes", pupils)
    assert result["columns"] == ["study hours", "group"]
    assert result["classes"] == ["0", "1"]
    assert any("passed" in notice for notice in result["notices"])


def test_a_clusterer_reads_the_last_column_unless_it_looks_like_a_class(namu_json, pupils):
    assert "passed" not in namu_json("run", "k-means", pupils)["columns"]
    assert "passed" in namu_json("run", "k-means", pupils, "--target", "none")["columns"]
    assert "class" in namu_json("run", "k-means", "sample:iris", "--target", "none")["columns"]


def test_columns_and_ignore_choose_the_inputs(namu_json, pupils):
    assert namu_json("run", "c45", pupils, "--columns", "id,group")["columns"] == ["id", "group"]
    assert namu_json("run", "c45", pupils, "--ignore", "passed")["target"] == "group"


def test_out_holds_held_out_predictions_in_the_files_order(namu_json, tmp_path):
    result = namu_json(
        "run", "c45", "sample:iris", "--filter", "standardize", "--out", tmp_path / "o.csv"
    )
    rows = read_csv(tmp_path / "o.csv")
    assert rows[0]["sepallength"] == "5.1"
    assert sum(r["prediction"] == r["class"] for r in rows) == result["evaluation"]["correct"]


def test_out_names_noise_and_dimensions(namu_json, tmp_path):
    result = namu_json(
        "run", "dbscan", "sample:iris", "--set", "eps=0.4", "--out", tmp_path / "o.csv"
    )
    assert (
        sum(r["cluster"] == "noise" for r in read_csv(tmp_path / "o.csv"))
        == result["model"]["noise"]
    )
    namu_json("run", "pca", "sample:iris", "--set", "components=2", "--out", tmp_path / "o.csv")
    assert list(read_csv(tmp_path / "o.csv")[0])[-2:] == ["dim1", "dim2"]


def test_a_saved_model_predicts_raw_rows_in_any_column_order(namu_json, pupils, tmp_path):
    project, new = tmp_path / "p.namu", tmp_path / "new.csv"
    namu_json("run", "logistic", pupils, "--filter", "standardize", "--save", project)
    pupils.unlink()
    new.write_text("group,study hours\nz,0.2\na,30\n")
    result = namu_json("predict", project, new)
    assert result["predictions"] == ["0", "1"]
    assert any("z" in notice and "group" in notice for notice in result["notices"])


def test_copy_as_command_repeats_the_run(namu_json, pupils, tmp_path):
    first = namu_json(
        *("run", "c45", pupils, "--seed", 7, "--test", "cv:3", "--set", "prune=false"),
        *("--filter", 'select-rows condition=group == "a"', "--filter", "discretize bins=3"),
        *("--save", tmp_path / "p.namu"),
    )
    (run,) = finish(open_project(tmp_path / "p.namu")).runs
    words = shlex.split(command_for(run, windows=False))
    assert words[1:] == arguments_for(run)
    for again in (
        namu_json(*words[1:]),
        namu_json("run", "c45", tmp_path / "p.namu", "--from-run", 1),
    ):
        assert all(again[key] == first[key] for key in ("settings", "rows", "model", "evaluation"))
    words = [word.strip('"') for word in shlex.split(command_for(run, windows=True), posix=False)]
    assert namu_json(*words[1:])["evaluation"] == first["evaluation"]


def test_convert_applies_filters(tmp_path):
    assert (
        main(["convert", "sample:faithful", str(tmp_path / "o.csv"), "--filter", "normalize"]) == 0
    )
    assert max(float(value) for row in read_csv(tmp_path / "o.csv") for value in row.values()) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run c46 sample:iris", "c45"),
        ("run c45 nowhere.csv", "nowhere.csv"),
        ("run c45 sample:iris --set confidence=7", "confidence"),
        ("run c45 sample:iris --set depth=2", "depth"),
        ("run c45 sample:iris --set prune", "name=value"),
        ("run c45 sample:iris --target height", "height"),
        ("run c45 sample:iris --test cv:1", "folds"),
        ("run c45 sample:iris --filter c45", "not a filter"),
        ("run c45 sample:iris --seed -1", "seed"),
        ("run c45 sample:iris --out result.doc", ".csv"),
        ("run c45 sample:cpu", "numbers"),
        ("run id3 sample:iris", "--filter 'discretize"),
        ("run c45", "FILE"),
        ("predict nowhere.namu sample:iris", "nowhere.namu"),
    ],
)
def test_bad_input_names_its_cause(capsys, arguments, cause):
    assert main(arguments.split()) == 2
    printed = capsys.readouterr()
    assert cause in printed.err and "unexpected" not in printed.err and not printed.out


def test_an_input_is_never_overwritten(pupils):
    before = pupils.read_bytes()
    assert main(["run", "c45", str(pupils), "--out", str(pupils)]) == 2
    assert pupils.read_bytes() == before


def test_korean_leaves_the_json_alone(namu_json, pupils):
    english = namu_json("run", "c45", pupils)
    korean = namu_json("run", "c45", pupils, "--language", "ko")
    assert (korean["model"], korean["evaluation"]) == (english["model"], english["evaluation"])
    assert any("클래스" in notice for notice in korean["notices"])


def test_a_plain_run_loads_no_qt():
    check = (
        "import sys; from workbench.cli import main; main(['run', 'zero-r', 'sample:iris']);"
        "sys.exit('PySide6' in sys.modules)"
    )
    assert (
        subprocess.run([sys.executable, "-c", check], cwd=ROOT, capture_output=True).returncode == 0
    )


def test_pictures_and_reports_need_no_display(tmp_path, monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    outputs = ["--plot", tmp_path / "p.svg", "--report", tmp_path / "r.pdf"]
    command = [sys.executable, ROOT / "main.py", "run", "pca", "sample:iris", *outputs]
    done = subprocess.run(command, capture_output=True, text=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    assert "Iris-setosa" in (tmp_path / "p.svg").read_text(encoding="utf-8")
    assert (tmp_path / "r.pdf").read_bytes().startswith(b"%PDF")


@pytest.fixture
def write(tmp_path):
    def written(name, *lines):
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / name

    return written


@pytest.mark.parametrize("method", ["k-means", "pca", "vif"])
def test_an_unlisted_last_column_of_numbers_is_no_input(namu_json, write, method):
    path = write("t.csv", "a,b,c", "1,5,2", "4,2,7", "2,2,1", "8,3,3", "5,9,4")
    assert namu_json("run", method, path, "--columns", "a,b")["columns"] == ["a", "b"]
    assert namu_json("run", method, path, "--columns", "a,c")["columns"] == ["a", "c"]


def test_ignoring_the_last_column_costs_a_clusterer_no_other(namu_json):
    run = namu_json("run", "k-means", "sample:iris", "--ignore", "class")
    assert (len(run["columns"]), run["target"]) == (4, None)


def test_a_nominal_column_before_an_ignored_one_stays_an_input(namu_json, write):
    path = write("t.csv", "a,b,c", "1,x,p", "4,y,q", "2,x,q", "8,y,p")
    assert namu_json("run", "k-means", path, "--ignore", "c")["columns"] == ["a", "b"]


@pytest.mark.parametrize("step", ["balance", "discretize method=mdl"])
def test_filters_take_a_0_1_target_as_a_class(namu_json, pupils, tmp_path, step):
    options = ["--filter", "impute", "--filter", step]
    run = namu_json("run", "naive-bayes", pupils, *options)
    declared = namu_json("run", "naive-bayes", pupils, *options, "--nominal", "passed")
    assert run["evaluation"] == declared["evaluation"]
    assert main(["convert", str(pupils), str(tmp_path / "o.csv"), *options]) == 0
    assert {row["passed"] for row in read_csv(tmp_path / "o.csv")} == {"0", "1"}


def test_convert_filters_only_the_listed_columns_and_says_what_it_did(write, tmp_path, capsys):
    path, out = write("t.csv", "a,b", "2,10", "6,30", "4,20"), tmp_path / "o.csv"
    assert main(["convert", str(path), str(out), "--filter", "normalize", "--columns", "a"]) == 0
    assert read_csv(out)[1] == {"a": "1", "b": "30"}
    assert main(["convert", str(path), str(out), "--filter", "normalize", "--columns", "b"]) == 0
    assert read_csv(out)[1] == {"a": "6", "b": "1"}
    assert not capsys.readouterr().err


@pytest.mark.parametrize("method", ["c45", "hmm", "vif"])
def test_settings_go_back_in_as_they_were_printed(namu_json, method):
    first = namu_json("run", method, "sample:iris")
    pairs = [
        f"--set={name}={value if isinstance(value, str) else json.dumps(value)}"
        for name, value in first["settings"].items()
    ]
    assert namu_json("run", method, "sample:iris", *pairs)["model"] == first["model"]


def test_a_test_file_is_read_with_the_import_options(namu_json, write):
    days = [f"{day:02}/{month:02}/2024,{month}" for month in (1, 3, 9) for day in (2, 20)]
    train, test = write("a.csv", "when,y", *days), write("b.csv", "when,y", "02/09/2024,9")
    run = namu_json("run", "c45", train, "--test", test, "--date-order", "dmy")
    assert run["evaluation"]["correct"] == 1


def test_truth_values_match_in_any_letter_case(namu_json, write):
    train = write("a.csv", "windy,y", *["TRUE,a", "FALSE,b"] * 3)
    test = write("b.csv", "windy,y", "True,a", "false,b")
    assert namu_json("run", "c45", train, "--test", test)["evaluation"]["correct"] == 2


def test_a_column_in_use_is_not_called_set_aside(namu_json, pupils):
    assert "set aside" in str(namu_json("run", "c45", pupils)["notices"])
    assert "set aside" not in str(namu_json("run", "c45", pupils, "--columns", "id")["notices"])


def test_import_options_are_refused_for_a_project(namu_json, pupils, tmp_path, capsys):
    namu_json("run", "zero-r", pupils, "--save", tmp_path / "p.namu")
    assert main(["run", "c45", str(tmp_path / "p.namu"), "--nominal", "passed"]) == 2
    assert "already read" in capsys.readouterr().err


def test_many_years_are_classes_too(namu_json, write):
    path = write("t.csv", "a,year", *(f"{n % 40 / 2},{1980 + n % 40}" for n in range(80)))
    assert len(namu_json("run", "naive-bayes", path)["classes"]) == 40
    assert namu_json("run", "knn", path)["classes"] is None


def test_an_empty_target_is_not_said_to_hold_numbers(write, capsys):
    assert main(["run", "c45", str(write("t.csv", "a,y,note", "1,p,", "2,q,"))]) == 2
    message = capsys.readouterr().err
    assert "note" in message
    assert "holds numbers" not in message
