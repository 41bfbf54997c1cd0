"""What `id3 fit` prints by default, and what it keeps for --verbose."""

import random
import shlex
from pathlib import Path

import pytest

import id3
from tests.helpers import DATASETS, TENNIS

TENNIS_SUMMARY = (
    "Learned to predict 'Play' (the last column) from 14 rows: 8 nodes, 5 leaves, depth 2."
)
XOR = "a,b,y\nF,F,no\nF,T,yes\nT,F,yes\nT,T,no\n"


@pytest.fixture
def noisy_table(write):
    """Return a generated table in which one column matters, and a fifth of the classes flip."""
    generator = random.Random(0)
    lines = ["signal,noise1,noise2,y"]
    for _ in range(600):
        signal = generator.random() < 0.5
        label = signal != (generator.random() < 0.2)
        lines.append(f"{signal},{generator.random():.4f},{generator.random():.4f},{label}")
    return write("\n".join(lines), "noisy table.csv")


def test_tennis_prints_only_the_tree_a_summary_and_the_saved_files(cli, tennis):
    result = cli("fit", TENNIS, "-o", "tree.json", "--image", "tree.dot")
    assert result.out.splitlines() == [
        *id3.export_text(tennis).splitlines(),
        "",
        TENNIS_SUMMARY,
        "Saved the model to tree.json.",
        "Saved the picture to tree.dot.",
    ]
    assert result.err == ""


def test_a_streamed_small_table_has_the_same_short_output(cli):
    assert cli("fit", TENNIS, "--memory-limit", "1GB") == cli("fit", TENNIS)


def test_the_summary_says_last_column_only_if_the_class_was_assumed(cli):
    assert "predict 'Wind' from 14 rows" in cli("fit", TENNIS, "--target", "Wind").out


def test_verbose_prints_every_column_the_figures_and_routine_notes(cli):
    result = cli("fit", TENNIS, "--verbose")
    assert "Temperature  3 categories: Cool, Hot, Mild" in result.out
    assert "Cross-validated accuracy" in result.out
    assert "matter most" in result.out
    assert "--target" in result.err


def test_json_has_the_figures_of_a_small_table(cli):
    summary = cli("fit", TENNIS, "--format", "json").json()
    assert summary["majority_accuracy"] == pytest.approx(9 / 14)
    assert set(summary["importances"]) == {"Outlook", "Humidity", "Wind"}


def test_a_small_table_is_not_cross_validated_by_default(cli, write, monkeypatch):
    monkeypatch.setattr("id3.cli.fit.assess", lambda *_: pytest.fail("cross-validated"))
    assert "%" not in cli("fit", write(XOR)).out


def test_verbose_does_not_change_the_saved_model(cli):
    cli("fit", TENNIS, "--group", "Temperature", "-o", "short.json")
    cli("fit", TENNIS, "--group", "Temperature", "-o", "verbose.json", "--verbose")
    assert Path("short.json").read_text() == Path("verbose.json").read_text()


def test_only_columns_that_were_read_unexpectedly_are_listed(cli, write):
    rows = [
        f"{i},{'ab'[i % 2]},{i * 1.5},{i % 2},{i % 3},2024-01-{i + 1:02},{i * 3} kg,x,{'pq'[i > 9]}"
        for i in range(20)
    ]
    table = write("\n".join(["id,word,number,flag,rating,day,mass,skip,y", *rows]))
    _, listed = cli("fit", table, "--ignore", "skip").out.split("read as\n")
    assert [line.split()[0] for line in listed.splitlines()] == ["rating", "day", "mass"]


def test_a_real_table_shows_its_accuracy_and_ranks_its_columns(cli):
    text = cli("fit", DATASETS / "churn.csv", "--accurate").out
    assert "Cross-validated accuracy" in text
    assert "matter most" in text


@pytest.mark.parametrize(
    "options", [[], ["--verbose"], ["--criterion", "gini"], ["--split=multiway"]]
)
def test_overfitting_ends_the_output_with_a_command_that_works(options, cli, noisy_table):
    text = cli("fit", noisy_table, *options, "-o", "tree.json").out
    *_, warning, _, command = text.splitlines()
    assert "overfitted" in warning
    assert "matter most" not in text

    program, *arguments = shlex.split(command)
    assert program == "id3"
    assert "overfitted" not in cli(*arguments).out
    assert id3.load("tree.json").get_n_leaves() <= 8


@pytest.mark.parametrize("options", [[], ["--memory-limit", "1GB"]])
def test_a_column_that_was_left_out_is_reported_once(options, cli, write):
    table = write("Day,a,y\n" + "".join(f"{i},{'pq'[i % 2]},{'mn'[i % 2]}\n" for i in range(1, 11)))
    result = cli("fit", table, *options)
    assert "Left out 'Day'" in result.err
    assert "Day" not in result.out


@pytest.mark.parametrize("command", ["gain", "steps"])
def test_a_calculation_names_the_class_column_without_a_note(command, cli):
    result = cli(command, TENNIS)
    assert "Play" in result.out.splitlines()[0]
    assert result.err == ""


def test_steps_below_the_root_name_the_class_column_in_a_note(cli):
    assert "'Play'" in cli("steps", TENNIS, "--where", "Outlook=Rain").err
