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


def test_textbook_gains_and_thresholds(cli):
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
@pytest.mark.parametrize("engine", ["memory", "duckdb"])
def test_wekas_trees(name, shape, engine, cli):
    result = cli("fit", DATA / "uci" / f"{name}.csv", "--engine", engine, "--format", "json").json()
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
def test_saved_files(name, options, expected, cli):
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
def test_saved_files_that_need_a_word(name, message, cli):
    assert message in cli("fit", DATA / "saved" / name, status=2).err


def test_accuracy():
    command = [
        sys.executable,
        ROOT / "benchmarks" / "accuracy.py",
        DATA / "uci",
        "--skip",
        "connect-4",
    ]
    table = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    accuracy, leaves = re.search(r"13 categorical\*\* \| (\S+) \((\S+)\)", table).groups()
    assert float(accuracy) >= 93.0
    assert float(leaves) <= 45
    assert float(re.search(r"6 mixed\*\* \| (\S+)", table)[1]) > 85.2
