"""Reading counts and weights from files."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import id3
from tests.generators import noise, noisy_rule, survey_weights

STREAMED = "--memory-limit", "4MB"
BY_CLASS = "Outlook,Yes,No\nSunny,2,3\nOvercast,4,0\nRain,3,2\n"


def saved_tree(cli, *arguments):
    """Return the notes of a fit, and its model's nodes."""
    notes = cli("fit", *arguments, "-o", "model.json").err
    model = id3.load("model.json")
    return notes, id3.export_text(model)


@pytest.fixture
def tables(cli):
    """Write one generated table as rows, with a count column, and with a count for each class."""
    X, y = noisy_rule(np.random.default_rng(0), 1500)
    rows = X.assign(**{"class": y})
    rows.to_csv("rows.csv", index=False)
    counted = rows.value_counts().rename("n")
    counted.to_csv("counted.csv")
    by_class = counted.unstack(fill_value=0)
    by_class.to_csv("by_class.csv")
    return [
        ["rows.csv"],
        ["counted.csv", "--count", "n"],
        ["by_class.csv", "--count", ",".join(by_class.columns)],
    ]


@pytest.mark.parametrize("options", [[], ["--prune"], ["--accurate"], ["--significance", "0.05"]])
def test_rows_and_both_forms_of_counts_give_the_same_tree(cli, tables, options, monkeypatch):
    monkeypatch.setattr("id3.support.tuning.tuning.cells_in_a_file_batch", 2000)
    routes = [[*table, *route] for table in tables for route in ([], STREAMED)]
    assert len({saved_tree(cli, *route, *options)[1] for route in routes}) == 1


@pytest.mark.parametrize("command", ["evaluate", "segments"])
def test_rows_and_both_forms_of_counts_give_the_same_statistics(cli, tables, command):
    cli("fit", "rows.csv", "--max-depth", 2, "-o", "model.json")
    listed, *counted = (cli(command, "model.json", *t, "--format", "json").json() for t in tables)
    assert counted == [listed, listed]


@pytest.mark.parametrize("route", [(), STREAMED])
def test_validation_rows_are_counted_too(cli, write, route):
    training = Path("training.csv")
    training.write_text("a,Yes,No\nu,9,1\nv,2,9\n")
    for lines, leaves in ("u,20,1\nu,0,1\nv,1,20\n", 2), ("u,1,20\nv,20,1\n", 1):
        validation = "--validation", write("a,Yes,No\n" + lines)
        result = cli("fit", training, "--count", "Yes,No", *validation, *route, "--format", "json")
        assert result.json()["leaves"] == leaves


def test_compare_counts_its_test_rows(cli, tables):
    accuracies = []
    for path, *count in tables:
        found = cli("compare", path, *count, "--test", path, "--format", "json").json()
        accuracies.append(found["models"][0]["accuracy"])
    assert len(set(accuracies)) == 1


def test_counts_are_never_taken_for_a_surveys_weights(cli):
    chance = np.random.default_rng(0)
    X, y = noise(chance, 400)
    counts = survey_weights(chance, 400).round().astype(int)
    X.assign(n=counts, y=y).to_csv("t.csv", index=False)
    result = cli("gain", "t.csv", "--count", "n", "--accurate", "--format", "json")
    assert result.json()["rows"] == counts.sum()
    assert "survey" not in result.err
    with warnings.catch_warnings(action="error"):
        id3.ID3Classifier(max_depth=1).fit(*id3.read_table("t.csv", count="n"))


@pytest.mark.parametrize("route", [(), STREAMED])
def test_a_column_is_typed_by_its_counted_rows(cli, write, route):
    lines = (f"{region},{'SL'[i % 2]},{'yynn'[i % 4]},30\n" for i, region in enumerate("abcdefgh"))
    table = write("region,size,y,n\n" + "".join(lines))
    assert cli("fit", table, "--count", "n", *route, "--format", "json").json()["root"] == "region"
    assert id3.ID3Classifier().fit(*id3.read_table(table, count="n")).left_out_ == []


def test_read_table_takes_a_count_for_each_class(write):
    X, y, counts = id3.read_table(write(BY_CLASS), count=["Yes", "No"])
    assert counts.groupby(y).sum().to_dict() == {"No": 5, "Yes": 9}
    gains = id3.gain_table(X, y, sample_weight=counts)
    assert gains["gain"].round(3).tolist() == [0.247]


def test_an_attribute_may_be_called_class_or_count(cli, write):
    table = write("Class,count,Yes,No\n1st,a,3,1\n2nd,b,1,4\n")
    assert "--count Yes,No" in cli("fit", table, status=2).err
    X, y, counts = id3.read_table(table, count=["Yes", "No"])
    assert (list(X), y.name, counts.tolist()) == (["Class", "count"], "class_2", [3, 1, 1, 4])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (BY_CLASS + "Fog,1,\n", "Yes,No", "line 5: the count in column 'No' is missing"),
        (BY_CLASS + "Fog,-1,2\n", "Yes,No", "line 5: the count in column 'Yes' is '-1'"),
        (BY_CLASS + "Total,9,5\n", "Yes,No", "line 5: this row ('Total', '9', '5') looks like"),
        (BY_CLASS, "Yes,Nope", "there is no column 'Nope'"),
        (BY_CLASS, "Yes,yes", "names a column twice"),
        (BY_CLASS, "Yes,No --target Outlook", "Remove --target"),
        (BY_CLASS, "Yes --weight No", "cannot be used together"),
        ("a,n,y\nu,1,p\nv,2.5,q\n", "n", "For other weights, use --weight"),
        ("a,n,y\nu,0,p\nv,0,q\n", "n", "nothing to learn from"),
    ],
)
@pytest.mark.parametrize("route", [(), STREAMED])
def test_bad_counts_are_refused(cli, write, text, options, message, route):
    assert message in cli("fit", write(text), *route, "--count", *options.split(), status=2).err


@pytest.mark.parametrize(
    ("text", "suggestion"),
    [
        ("a,y,Freq\nu,p,2\nu,q,1\nv,p,1\nv,q,5\n", "--count Freq"),
        (BY_CLASS, "--count Yes,No"),
        ("a,b,n\nu,p,odd\nu,q,even\nv,p,odd\n", None),
        ("a,b,grade\nu,p,2\nu,q,1\nv,p,1\n", None),
    ],
)
def test_counts_in_the_last_column_are_suggested(cli, write, text, suggestion):
    notes = cli("fit", write(text)).err
    assert suggestion in notes if suggestion else "--count" not in notes
    if suggestion:
        assert "--count" not in cli("fit", write(text), *suggestion.split()).err


@pytest.mark.parametrize("options", [[], ["--accurate"], ["--prune"]])
def test_a_surveys_whole_weights_are_scaled_in_memory_and_when_streamed(cli, options, monkeypatch):
    monkeypatch.setattr("id3.support.tuning.tuning.cells_in_a_file_batch", 300)
    chance = np.random.default_rng(0)
    X, y = noisy_rule(chance, 400)
    weights = survey_weights(chance, 400).round()
    X.assign(w=weights, y=y).to_csv("t.csv", index=False)
    relative = id3.ID3Classifier(**{flag[2:]: True for flag in options})
    relative.fit(X, pd.Series(y, name="y"), weights / weights.mean())
    for route in (), STREAMED:
        notes, tree = saved_tree(cli, "t.csv", "--weight", "w", *options, *route)
        assert notes.count("still only one observation") == 1
        assert "--count w" in notes
        assert tree == id3.export_text(relative)
    X, _, scaled = id3.read_table("t.csv", weight="w")
    assert scaled.tolist() == pytest.approx(weights / weights.mean())
    assert any("still only one observation" in note for note in X.attrs["notes"])


@pytest.mark.parametrize("route", [(), STREAMED])
def test_the_weight_option_recognises_a_merged_table(cli, tables, route):
    notes, tree = saved_tree(cli, "counted.csv", "--weight", "n", "--prune", *route)
    assert "evidence" not in notes
    assert tree == saved_tree(cli, "rows.csv", "--prune")[1]


def test_held_out_survey_weights_keep_their_total_but_do_not_narrow_the_interval(cli):
    chance = np.random.default_rng(0)
    X, y = noise(chance, 400)
    id3.save(id3.ID3Classifier().fit(*noise(chance, 400)), "model.json")
    weights = survey_weights(chance, 400).round()
    X.assign(w=weights, **{"class": y}).to_csv("t.csv", index=False)
    found = cli("evaluate", "model.json", "t.csv", "--weight", "w", "--format", "json").json()
    assert found["rows"] == weights.sum()
    assert np.ptp(found["interval"]) == pytest.approx(0.115, abs=0.01)  # as for some 280 rows


def test_an_orange_file_gives_its_weights_only_when_asked(tmp_path):
    path = tmp_path / "moss.tab"
    path.write_text("a\tw\ty\nd\tc\td\n\tweight\tclass\nu\t2\tp\nv\t3\tq\n")
    X, y = id3.read_table(path)
    assert (list(X), y.tolist()) == (["a"], ["p", "q"])
    assert any("weight argument" in note for note in X.attrs["notes"])
    assert id3.read_table(path, weight="w")[2].tolist() == [2, 3]


def test_a_line_break_in_an_order_is_an_input_error(cli, write):
    result = cli("fit", write("size,y\nS,p\nM,q\n"), "--order", "size=S\nM", status=2)
    assert "on one line" in result.err
