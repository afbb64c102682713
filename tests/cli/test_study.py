import json
import signal
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from tests.made_up import flowers
from tests.shared_files import DATA, SHARED, expected, needs_shared


def result(folder="flowers-study"):
    return json.loads(Path(folder, "result.json").read_text())


def test_a_study_gives_an_answer_and_three_files(fewest):
    ran = fewest("study flowers.csv --target kind")
    assert ran.status == 0
    assert "right on new samples (95% interval" in ran.out.splitlines()[0]
    assert "Choosing and testing cores" in ran.err
    assert "\x1b" not in ran.out + ran.err
    written = sorted(path.name for path in Path("flowers-study").iterdir())
    assert written == ["model.fewest", "report.html", "result.json"]
    found = result()
    assert {"length", "width"} <= set(found["core"]) <= {"length", "width", "soil"}
    assert found["accuracy_interval"][0] < found["accuracy"] <= found["accuracy_interval"][1]
    assert found["accuracy"] > 0.9
    assert (found["n_samples"], found["n_features"], found["n_groups"]) == (90, 5, None)
    assert len(found["robustness"]["contenders"]) == 7
    assert len(found["rankings"]["methods"]) == 9


def test_a_study_may_replace_its_own_results_but_no_one_elses(fewest):
    line = "study flowers.csv --target kind --classifiers cart --quiet"
    assert fewest(line)[::2] == (0, "")
    assert fewest(line).status == 0
    assert result()["classifier"] == "CART"
    Path("flowers-study/report.html").write_text("mine")
    assert "fewest did not write it" in fewest(line).err
    assert Path("flowers-study/report.html").read_text() == "mine"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("study absent.csv --target kind", "absent.csv"),
        ("study flowers.csv --target knid", "Did you mean 'kind'?"),
        ("study flowers.csv", "kind"),
        ("study flowers.csv --target kind --classes alba", "two classes"),
        ("study flowers.csv --target kind --keep lenght", "Did you mean 'length'?"),
        ("study flowers.csv --target kind --classifiers svn", "Did you mean 'svm'?"),
        ("study flowers.csv --target kind --noise 5", "Did you mean 5%?"),
        ("study flowers.csv --target kind --max-features 0", "1 or more"),
        ("study flowers.csv --target kind --budget 3", "needs costs"),
        ("study flowers.csv --target kind --train-share 10%", "--split random"),
        ("study flowers.csv --target kind --out flowers.csv", "is a file"),
        ("study flowers.csv --target kind --colour red", "--colour"),
        ("study flowers.csv --target kind --ignore soil --miscoded 5%", "No feature can have"),
        ("study flowers.csv --target kind --smooth 4", "odd number"),
        ("rank flowers.csv --target kind --method relief", "Did you mean 'relieff'?"),
        ("predict flowers.csv flowers.csv", "not a model"),
        ("predict absent.fewest flowers.csv", "no model file"),
        ("predict model.fewest flowers.csv --out flowers.csv", "is an input"),
        ("predict model.fewest flowers.csv --out out.xlsx", "name it out.csv"),
        ("example olive --out flowers.csv", "is not this example"),
    ],
)
def test_a_fault_is_one_line_and_writes_nothing(fewest, line, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    ran = fewest(line, *["--quiet"] * line.startswith("rank"))
    assert ran.status != 0
    assert (ran.out, ran.err.count("\n")) == ("", 1)
    assert message in ran.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_feature_sheet_gives_errors_costs_and_assays(fewest):
    Path("sheet.csv").write_text(
        "Feature;Error;Cost;Assay\nlength;2,5 %;10;scan\nwidth;±0,4;10;scan\nsoil;5%;1;\n"
        "junk;;1;\nmore junk;;1;\n"
    )
    line = "study flowers.csv --target kind --classifiers gaussian --features sheet.csv --budget 10"
    assert fewest(line).status == 0
    found = result()
    assert (set(found["core"]), found["selection"]["cost"]) == ({"length", "width"}, 10)
    assert found["robustness"]["noise"] == "±2.5% random error, ±0.4 units of random error"
    assert [c["hardened"] for c in found["robustness"]["contenders"]] == [False, True]


def test_group_none_overrules_found_groups(fewest):
    plants = pl.concat([flowers(30).with_row_index("plant")] * 4).sort("plant")
    plants.with_columns(pl.format("p{}", "plant").alias("plant")).write_csv("plants.csv")
    fewest("study plants.csv --target kind --classifiers gaussian")
    assert result("plants-study")["n_groups"] == 30
    fewest("study plants.csv --target kind --classifiers gaussian --group none")
    assert result("plants-study")["n_groups"] is None


def test_rank_prints_only_json_on_stdout(fewest):
    ran = fewest("rank flowers.csv --target kind --method info_gain,relieff --json")
    scores = json.loads(ran.out)
    assert list(scores) == ["info_gain", "relieff"]
    assert scores["info_gain"]["junk"] == 0 < scores["info_gain"]["length"]
    assert "90 rows, 4 numeric features, 1 nominal feature" in ran.err


def test_rank_says_when_nothing_scores(fewest):
    ran = fewest("rank flowers.csv --target kind --method info_gain --ignore length width soil")
    assert ran.out == "No feature scores above zero, so there is no ranking.\n"


@needs_shared
@pytest.mark.parametrize("name", ["labor", "glass", "vote", "credit-g"])
def test_rank_gives_wekas_scores_from_wekas_files(fewest, name):
    methods = "info_gain gain_ratio symmetrical_uncertainty chi_squared"
    ran = fewest(f"rank --json --method {methods} --quiet", SHARED / f"reference/arff/{name}.arff")
    for method, scores in json.loads(ran.out).items():
        ours = [scores[attribute["name"]] for attribute in expected(name)["attributes"]]
        assert ours == pytest.approx(expected(name)["scores"][method], abs=1e-8)


@pytest.mark.parametrize("kind", ["cart", "c45"])
def test_tree_speaks_in_the_users_names(fewest, kind):
    assert "length <= " in fewest(f"tree flowers.csv --target kind --kind {kind}").out
    rules = fewest(f"tree flowers.csv --target kind --kind {kind} --rules").out
    assert any(
        line.startswith("if ") and "length > " in line and "then nigra" in line
        for line in rules.split("\n")
    )


def test_bands_marks_the_classes_of_a_table(fewest):
    ran = fewest("bands flowers.csv --target kind")
    assert any(line.startswith("nigra ") and "length > " in line for line in ran.out.split("\n"))
    assert len(json.loads(Path("flowers-bands/bands.json").read_text())["marks"]["pairs"]) == 3


@needs_shared
def test_centaurea_from_file_to_prediction(fewest):
    source = DATA / "tables/centaurea.txt"
    options = "--target Taxon --group Population --ignore ID --classifiers gaussian --out c"
    assert fewest(f"study {options}", source).status == 0
    assert result("c")["n_groups"] == 33
    assert 0.65 < result("c")["accuracy"] < 0.85 < result("c")["validation"]["beside"]["high"]
    whole = pl.read_csv(source, separator="\t", infer_schema=False)
    whole.select(result("c")["core"][::-1]).write_csv("core.csv")
    assert fewest("predict c/model.fewest core.csv --out p.csv").status == 0
    assert (pl.read_csv("p.csv")["predicted"] == whole["Taxon"]).mean() > 0.75


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from fewest.cli.main import run; run(['study', '--help']);"
        "print(*{'numpy', 'sklearn', 'numba', 'polars'} & set(sys.modules), file=sys.stderr)"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "Example: fewest study" in ran.stdout
    assert ran.stderr == "\n"


def test_ctrl_c_stops_without_a_traceback_or_a_file(fewest):
    flowers(6000).write_csv("large.csv")
    command = [sys.executable, "-m", "fewest", "study", "large.csv", "--target", "kind"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().endswith("Stopped. Earlier results are as they were.\n")
    assert process.returncode == 130
    assert sorted(map(str, Path().iterdir())) == ["flowers.csv", "large.csv", "model.fewest"]
