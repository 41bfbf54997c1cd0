"""The commands as a whole: their results, their errors, and their behaviour as processes."""

import errno
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

from tests.helpers import DATASETS, TENNIS, run_process

posix_only = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's devices and signals")


def test_fit_reports_the_size_the_columns_and_the_kind_of_split(cli):
    summary = cli("fit", TENNIS, "--format", "json").json()
    expected = {
        "target": "Play",
        "rows": 14,
        "root": "Outlook",
        "nodes": 8,
        "leaves": 5,
        "depth": 2,
    }
    assert expected.items() <= summary.items()
    text = cli("fit", DATASETS / "churn.csv", "--accurate", "--verbose").out
    assert re.search(r"customer +left out: an identifier", text)
    assert re.search(r"monthly_fee +numeric", text)
    assert re.search("Chose (multiway|binary) splits", cli("fit", TENNIS, "--split", "auto").out)


def test_a_large_tree_is_collapsed_on_screen(cli):
    text = cli("fit", DATASETS / "tic-tac-toe.csv", "-o", "model.json").out
    assert len(text.splitlines()) < 90
    hidden = sum(map(int, re.findall(r"(\d+) leaves collapsed", text)))
    assert hidden + text.count("→") == cli("export", "model.json").out.count("→") == 218


def test_predict_explains_a_typed_example_with_an_unseen_value(cli, tennis_file):
    result = cli("predict", tennis_file, "Outlook=Sunny", "humidity=Damp", "--proba", "--explain")
    assert result.rows() == [
        {
            "Outlook": "Sunny",
            "Humidity": "Damp",
            "prediction": "No",
            "p(No)": "0.6",
            "p(Yes)": "0.4",
            "reason": "Outlook = Sunny; stopped at Humidity, which has no branch for Damp "
            "(training rows: 2 Yes, 3 No)",
        }
    ]
    assert "Humidity has no value 'Damp'" in result.err


def test_parquet_keeps_its_types(cli, tennis_file):
    table = pd.read_csv(TENNIS).assign(when=pd.Timestamp("2024-01-02").as_unit("ms"), n=range(14))
    table.to_parquet("in.parquet")
    cli("predict", tennis_file, "in.parquet", "-o", "out.parquet", "--proba")
    cli("predict", tennis_file, TENNIS, "-o", "text.parquet")
    out = pd.read_parquet("out.parquet")
    pd.testing.assert_frame_equal(out[table.columns], table)
    assert (
        out["prediction"].tolist()
        == pd.read_parquet("text.parquet")["prediction"].tolist()
        == table["Play"].tolist()
    )
    assert out["p(Yes)"].tolist() == (table["Play"] == "Yes").tolist()


def test_fit_and_predict_accept_a_table_without_a_header(cli, write):
    write("p,x,1\nq,z,1\np,x,2\n")
    cli("fit", "table.csv", "--no-header", "--target", "column1", "-o", "model.json")
    assert cli("predict", "model.json", "table.csv", "--no-header").predictions() == [*"pqp"]
    assert cli("predict", "model.json", write("z,1\n"), "--no-header").predictions() == ["q"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fit", "tabel.csv"], "no such file. Did you mean 'table.csv'"),
        (["fit", "."], "is a folder"),
        (["fit", "table.csv", "--target", "Paly"], "Did you mean 'Play'"),
        (["fit", "table.csv", "--ignore", "Wind,Outlok"], "Did you mean 'Outlook'"),
        (["fit", "table.csv", "-o", "table.csv"], "overwrite"),
        (["fit", "table.csv", "-o", "a.svg", "--image", "./a.svg"], "overwrite"),
        (["fit", "table.csv", "-o", "none/model.json"], "folder does not exist"),
        (["fit", "table.csv", "-o", "tennis.json", "--image", "tree.jpg"], ".svg, .png"),
        (["fit", "table.csv", "--encoding", "klingon"], "not a known text encoding"),
        (["fit", "table.csv", "--max-depth", "-1"], "--max-depth"),
        (["fit", "table.csv", "--confidence", "2"], "confidence"),
        (["fit", DATASETS / "churn.csv", "--target", "customer"], "identifier.*--target"),
        (["fit", DATASETS / "churn.csv", "--target", "monthly_fee"], "measurements.*--target"),
        (["gain", "table.csv", "--where", "Outlook=Suny"], "Did you mean 'Sunny'"),
        (["predict", "tennis.json", "table.csv", "-o", "table.csv"], "overwrite"),
        (["predict", "tennis.json", "table.csv", "-o", "tennis.json"], "overwrite"),
        (["predict", "tennis.json", DATASETS / "churn.csv", "-o", "table.csv"], "none of the tree"),
        (["predict", "tennis.json", "Outlok=Sunny"], "Did you mean 'Outlook'"),
        (["predict", "tennis.json", "Outlook=Rain,Wind=Weak"], "with spaces"),
        (["predict", "tennis.json", "Outlook=Rain"], "needs the example's 'Wind'"),
        (["predict", "table.csv", "tennis.json"], "not a model file"),
        (["export", "tennis.json", "--format", "sql", "--dialect", "postgress"], "Did you mean"),
        (["report", "table.csv", "-o", "table.csv"], "overwrite"),
    ],
)
def test_a_mistake_is_explained_and_changes_no_file(
    arguments, message, cli, write, tennis_file, tmp_path
):
    write(TENNIS.read_bytes())
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = cli(*arguments, status=2)
    assert re.search(message, result.err)
    assert result.out == ""
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_formulas_are_written_as_text(cli, write, tennis_file):
    formulas = ["=1+1", "@SUM(A1)", "+cmd|x!A0", "-2+3", "-A1", "=HYPERLINK(1)"]
    labels = ["-1", "+", "-ve", "+ve", "-1.5e3", "-", "+/-", "a=b", "="]
    write(
        "=note,Outlook,Humidity,Wind\n"
        + "".join(f"{cell},Rain,High,Weak\n" for cell in formulas + labels)
    )
    guarded = [row["'=note"] for row in cli("predict", tennis_file, "table.csv").rows()]
    assert guarded == [f"'{cell}" for cell in formulas] + labels
    verbatim = cli("predict", tennis_file, "table.csv", "--verbatim").rows()
    assert [row["=note"] for row in verbatim] == formulas + labels


def test_control_codes_in_the_data_never_reach_the_terminal(cli, write, monkeypatch):
    monkeypatch.setattr("id3.evaluation.baselines._TREES_IN_A_FOREST", 1)
    write("a\x1b]0;x\x07,y\n" + "\x1b[2Jv,\x9b1mp\nw\u202e,q\n" * 3)
    results = [
        cli("fit", "table.csv", "-o", "m.json"),
        cli("fit", "table.csv", "--target", "zz", status=2),
    ]
    results += [cli(command, "table.csv") for command in ("gain", "steps", "compare")]
    results += [
        cli("export", "m.json", "--format", form) for form in ("text", "rules", "python", "mermaid")
    ]
    results.append(cli("predict", "m.json", "table.csv", "--explain", "--proba"))
    for result in results:
        assert not re.search("[\x07\x1b\x9b\u202e]", result.out + result.err)


@pytest.mark.slow
def test_non_ascii_text_works_in_an_ascii_locale(tmp_path):
    plain = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    fit = run_process("fit", DATASETS / "play-tennis-de.csv", "-o", tmp_path / "m.json", env=plain)
    assert "bewölkt" in fit.stdout.decode()
    typed = run_process("predict", tmp_path / "m.json", "Aussicht=bewölkt", env=plain)
    assert (typed.stdout.decode().split()[1], typed.stderr) == ("bewölkt,ja", b"")


@pytest.mark.parametrize("copies", [1, pytest.param(1000, marks=pytest.mark.slow)])
def test_fit_and_predict_import_no_heavy_library(copies, write, tmp_path):
    header, rows = TENNIS.read_text().split("\n", 1)
    table, model = write(f"{header}\n{rows * copies}"), tmp_path / "model.json"
    for arguments in ["fit", table, "-o", model], ["predict", model, table]:
        imports = run_process(
            *arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}, text=True
        )
        assert imports.returncode == 0
        assert "id3.core.builder" in imports.stderr
        assert not re.search(r"\| +(sklearn|pandas|scipy)\b", imports.stderr)


@pytest.fixture
def long_table(write):
    return write("Outlook,Humidity,Wind\n" + "Sunny,High,Weak\n" * 1_500_000)


def start_process(*arguments):
    command = [sys.executable, "-m", "id3", *map(str, arguments)]
    # A suite run as a background job ignores Ctrl-C, and the command would inherit that.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    finally:
        signal.signal(signal.SIGINT, inherited)


@posix_only
@pytest.mark.slow
def test_a_closed_pipe_ends_quietly(tennis_file, long_table):
    with start_process("predict", tennis_file, long_table) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@posix_only
@pytest.mark.parametrize(
    "name", ["SIGTERM", *(pytest.param(n, marks=pytest.mark.slow) for n in ("SIGINT", "SIGHUP"))]
)
def test_an_interruption_leaves_the_old_file(name, tennis_file, long_table, write, tmp_path):
    stop = getattr(signal, name)
    output = write("old", "out.csv")
    with start_process("predict", tennis_file, long_table, "-o", output, "--explain") as process:
        while not any(path.stat().st_size for path in tmp_path.glob(".id3-*")):
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(stop)
        assert b"Traceback" not in process.stderr.read()
        assert process.wait() == 128 + stop
    assert (output.read_text(), list(tmp_path.glob(".id3-*"))) == ("old", [])


def test_a_full_disk_leaves_the_old_file(cli, write, monkeypatch, tmp_path):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    model = write("old", "model.json")
    assert "model.json: No space left" in cli("fit", TENNIS, "-o", model, status=2).err
    assert (model.read_text(), list(tmp_path.iterdir())) == ("old", [model])


@posix_only
@pytest.mark.slow
def test_a_full_standard_output_is_reported_as_an_error():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "id3", "fit", TENNIS, "-t", "Play"]
        result = subprocess.run(
            command, stdout=full, stderr=subprocess.PIPE, text=True, check=False
        )
    assert (result.returncode, result.stderr) == (2, "Error: output: No space left on device.\n")


def test_a_category_may_begin_with_a_comparison_sign(cli, write):
    table = write("age,y\n<=30,no\n<=30,no\n31-40,yes\n>40,maybe\n")
    assert cli("gain", table, "--where", "age<=30", "--format", "json").json()["rows"] == 2
    cli("fit", table, "-o", "model.json")
    for example, label in ("age<=30", "no"), ("age=<=30", "no"), ("age>40", "maybe"):
        assert cli("predict", "model.json", example).predictions() == [label]


@pytest.mark.parametrize("name", ["out.png", "out.PDF", "out.docx"])
def test_text_output_is_refused_for_a_picture_or_document_extension(name, cli, tennis_file):
    for command in "fit", "steps", "report", "export", "predict":
        inputs = {"export": [tennis_file], "predict": [tennis_file, TENNIS]}.get(command, [TENNIS])
        assert "cannot be a ." in cli(command, *inputs, "-o", name, status=2).err
        assert not Path(name).exists()
