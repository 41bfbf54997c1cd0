"""Published answers, on public tables that are kept outside the project."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT

DATA = Path(os.environ.get("ID3_DATA", ROOT.parent / "shared" / "data"))


def test_the_gains_and_thresholds_match_the_textbooks(cli):
    answers = json.loads((DATA / "textbook" / "answers.json").read_text(encoding="utf-8"))
    assert answers
    for name, answer in answers.items():
        table = DATA / "textbook" / f"{name}.csv"
        result = cli("gain", table, "--format", "json").json()
        assert result["entropy"] == pytest.approx(answer["entropy"], abs=1e-8)
        for key in "gain", "gain_ratio", "threshold":
            found = {
                each["name"]: each[key] for each in result["attributes"] if each[key] is not None
            }
            assert found == pytest.approx(answer.get(f"{key}s", {}), abs=1e-8)
        assert cli("fit", table, "--format", "json").json()["root"] == answer["root"]


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("mushroom", ["odor", 29, 24]),
        ("car", ["safety", 408, 296]),
        ("nursery", ["health", 1159, 839]),
    ],
)
@pytest.mark.parametrize("route", [[], ["--memory-limit", "1GB"]])
def test_the_trees_have_the_same_shape_as_in_weka(name, shape, route, cli):
    result = cli("fit", DATA / "uci" / f"{name}.csv", *route, "--format", "json").json()
    assert [result["root"], result["nodes"], result["leaves"]] == shape


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("bom-watermelon3.csv", [], {"rows": 17, "left_out": ["编号"], "root": "纹理"}),
        ("day-id-play_tennis.csv", [], {"rows": 14, "left_out": ["day"], "root": "outlook"}),
        ("id-none-restaurant.csv", [], {"rows": 12, "left_out": ["ID"], "root": "Pat"}),
        ("semicolon-id-restaurante.csv", [], {"left_out": ["Exemplo"], "root": "Cliente"}),
        (
            "trailing-blank-grades.csv",
            [],
            {"rows": 6, "columns": dict.fromkeys(["matematyka", "biologia", "polski"], "numbered")},
        ),
        (
            "quoted-class-first-monks1.csv",
            ["--target", "label"],
            {"rows": 432, "root": "jacket_color"},
        ),
        (
            "noheader-spaces-playtennis.data",
            ["--no-header"],
            {"rows": 14, "root": "column1", "leaves": 5},
        ),
        (
            "gbk-spaces-preamble.txt",
            ["--skip-lines", 1, "--delimiter", "space"],
            {"rows": 22, "root": "梦想"},
        ),
    ],
)
def test_files_saved_by_other_programs_are_read_correctly(name, options, expected, cli):
    assert (
        expected.items()
        <= cli("fit", DATA / "saved" / name, *options, "--format", "json").json().items()
    )


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("noheader-spaces-playtennis.data", "looks like data"),
        ("tabs-aligned-cp1252-optometria.txt", "line 3"),
        ("gbk-spaces-preamble.txt", "line 1"),
    ],
)
def test_files_that_need_an_option_get_an_error_that_explains_it(name, message, cli):
    assert message in cli("fit", DATA / "saved" / name, status=2).err


def test_the_gains_match_the_answers_of_published_exercises(cli):
    answers = json.loads((DATA / "exercises" / "answers.json").read_text(encoding="utf-8"))
    assert answers
    for answer in answers:
        table = DATA / "exercises" / answer["file"]
        result = cli("gain", table, *answer["options"], "--format", "json").json()
        gains = {each["name"]: each["gain"] for each in result["attributes"]}
        assert gains == pytest.approx(answer["gains"], abs=1e-6)


def small_trees(*files):
    """Run the benchmark, and return the accuracy, AUC, log-loss and leaves of each tree size."""
    command = [sys.executable, ROOT / "benchmarks" / "small_trees.py", *files, "--only-id3"]
    table = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    lines = (line.split(" | ") for line in table.splitlines()[2:])
    return {cells[1]: list(map(float, cells[2:6])) for cells in lines}


def test_small_trees_keep_their_accuracy_and_auc_on_the_uci_tables():
    found = small_trees(*(path for path in DATA.glob("uci/*.csv") if path.stem != "connect-4"))
    for size, accuracy, auc in ("8", 84.1, 89.4), ("16", 88.4, 92.5), ("accurate", 90.6, 93.8):
        assert (found[size][0] >= accuracy, found[size][1] >= auc) == (True, True), found
    assert found["accurate"][3] <= 30


def test_telco_is_ranked_well_by_a_small_tree():
    _, auc, log_loss, leaves = small_trees(DATA / "business" / "telco.csv")["accurate"]
    of_the_base_rate = 0.5786
    assert (auc >= 82.5, log_loss < of_the_base_rate, leaves <= 45) == (True, True, True)


def test_the_titanic_tree_does_not_split_on_sets_of_cabins_or_of_numbers(cli):
    table = DATA / "business" / "titanic.csv"
    tree = cli("fit", table, "--target", "Survived", "--accurate").out.split("\n\n")[0]
    assert "Sex = female" in tree
    assert not re.search("(Cabin|Parch|SibSp|Pclass) (not )?in", tree)
