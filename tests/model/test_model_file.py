"""Saving and loading models, including those of earlier releases and damaged files."""

import csv
import io
import json
import pickle
import random
import re
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

import id3
from id3.model.storage.writing import to_json
from id3.support import limits
from tests.helpers import awkward_case, new_rows, random_table

RELEASED = Path(__file__).parents[1] / "models"


def test_a_model_of_format_1_loads_with_its_tree_and_options():
    """These files are never regenerated: every later release must read them."""
    model = id3.load(RELEASED / "format-1.json")
    assert id3.export_text(model) == (RELEASED / "format-1.txt").read_text(encoding="utf-8")
    assert (model.left_out_, model.split_, model.prune) == (["id", "note"], "binary", False)
    rows = [{"colour": "blue", "size": size, "stars": 1, "open": True} for size in (1, 9, None)]
    assert model.predict_proba(rows).tolist() == [[6 / 7, 0, 1 / 7], [0, 1, 0], [1, 0, 0]]


def answers(text):
    """Return the predictions and the probabilities in the output of `id3 predict --proba`."""
    rows = list(csv.DictReader(io.StringIO(text)))
    shares = [[float(row[name]) for name in row if name.startswith("p(")] for row in rows]
    return [row["prediction"] for row in rows], np.array(shares)


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.expected")), ids=lambda path: path.stem)
def test_released_models_predict_as_they_did(path, cli):
    table, saved = RELEASED / f"{path.name.split('.')[0]}.csv", path.with_suffix(".json")
    labels, shares = answers(path.read_text(encoding="utf-8"))
    now = answers(cli("predict", saved, table, "--proba").out)
    assert now[0] == labels
    assert now[1] == pytest.approx(shares, abs=1e-3)

    models = [id3.load(saved)]
    id3.save(models[0], "again.json")
    models.append(id3.load("again.json"))
    if (pickled := path.with_suffix(".pickle")).exists():
        with warnings.catch_warnings(action="ignore"):  # of scikit-learn's version
            models.append(pickle.loads(pickled.read_bytes()))
        models.append(pickle.loads(pickle.dumps(models[-1])))
    for model in models:
        X = id3.read_examples(table, model)
        assert list(map(str, model.predict(X))) == labels
        assert model.predict_proba(X) == pytest.approx(shares, abs=1e-4)


@pytest.mark.parametrize(
    "chosen",
    [
        {"categorical_features": "all"},
        {"categorical_features": ["zip"], "numeric_features": [1]},
        {"categorical_features": [True, False]},
    ],
)
def test_a_loaded_model_keeps_the_categorical_and_numeric_features(chosen, tmp_path):
    model = id3.ID3Classifier(**chosen).fit({"zip": [10, 500], "stars": [1, 2]}, [0, 1])
    id3.save(model, tmp_path / "model.json")
    assert id3.load(tmp_path / "model.json").get_params() == model.get_params()


def test_a_model_saved_by_the_command_refits_with_the_same_column_kinds(cli, write):
    table = write("zip,stars,n,y\n10,1,1,p\n500,2,2,q\n")
    cli("fit", table, "--categorical", "zip", "--numeric", "n", "-o", "model.json")
    model = id3.load("model.json")
    columns = model.model_.schema.columns
    model.fit({"zip": [10, 500], "stars": [1, 2], "n": [1, 2]}, [*"pq"])
    assert [c.kind for c in model.model_.schema.columns] == ["numbered", "numbered", "numeric"]
    assert [c.name for c in columns if c.kind != "numeric"] == model.categorical_features


@pytest.mark.parametrize("seed", range(10))
def test_a_loaded_model_has_the_same_probabilities_picture_and_parameters(seed, tmp_path):
    model, rows = awkward_case(seed)
    if seed % 3 == 0:
        model.fit(
            rows, model.predict(rows), [random.Random(i).uniform(0.1, 3) for i in range(len(rows))]
        )
    id3.save(model, tmp_path / "model.json")
    loaded = id3.load(tmp_path / "model.json")
    assert loaded.predict_proba(rows).tolist() == model.predict_proba(rows).tolist()
    assert id3.export_graphviz(loaded).source == id3.export_graphviz(model).source
    assert loaded.get_params() == model.get_params()


def people():
    """Generate rows in which a few addresses are common and the others occur once."""
    chance = random.Random(0)
    emails = [f"person{i}@x.org" for i in [*range(20, 80), *[1, 2, 3, 4] * 60]]
    X = [{"email": email, "plan": chance.choice("ab")} for email in emails]
    by_email = ["pos" if email[6:8] in ("1@", "2@") else "neg" for email in emails]
    return X, ["pos" if row["plan"] == "a" else "neg" for row in X], by_email


@pytest.mark.parametrize("tests_the_column", [False, True])
def test_a_saved_model_lists_only_the_values_that_its_tests_need(tests_the_column, tmp_path):
    X, by_plan, by_email = people()
    y, options = by_plan, {"min_samples_leaf": 20}
    if tests_the_column:
        y, options = by_email, {"accurate": True}
    model = id3.ID3Classifier(categorical_features="all", **options).fit(X, y)
    id3.save(model, tmp_path / "model.json")
    for data in (tmp_path / "model.json").read_bytes(), pickle.dumps(model):
        named = set(re.findall(rb"person(\d+)@", data))
        assert named == ({b"1", b"2"} if tests_the_column else set())
    loaded = id3.load(tmp_path / "model.json")
    with warnings.catch_warnings(action="error"):  # no value is called unseen for being unlisted
        assert loaded.predict(X).tolist() == y
        assert loaded.predict(X[-1:]).tolist() == y[-1:]
    assert id3.export_text(loaded.fit(X, y)) == id3.export_text(model)


@pytest.mark.filterwarnings("ignore:.* differ only in spelling")
def test_a_value_that_resembles_a_tested_value_keeps_its_branch_after_saving(tmp_path):
    X = [{"a": "p", "b": b} for b in ("st", "1", "rd")] + [
        {"a": "q", "b": b} for b in ("st.", "1.0")
    ]
    model = id3.ID3Classifier(root="a").fit(X * 3, [*"yyn", *"mm"] * 3)
    id3.save(model, tmp_path / "model.json")
    rows = [row | {"a": "p"} for row in X]
    assert id3.load(tmp_path / "model.json").apply(rows).tolist() == model.apply(rows).tolist()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(16))
def test_removing_unused_values_changes_no_prediction_and_no_export(seed):
    X, y = random_table(seed, rows=200, words=[f"w{i}" for i in range(50)])
    for i, row in enumerate(X):
        row["rare"] = f"r{i % 40 if i % 3 == 0 else ord(y[i][-1]) % 3}"
    options = [{"accurate": True}, {"max_depth": 2}, {"split": "binary", "max_depth": 4}][seed % 3]
    missing = ["branch", "common"][seed % 2]
    model = id3.ID3Classifier(missing=missing, **options).fit(X, y)
    loaded, rows = pickle.loads(pickle.dumps(model)), X + new_rows(X, seed)
    assert loaded.apply(rows).tolist() == model.apply(rows).tolist()
    assert list(map(repr, loaded.explain(rows))) == list(map(repr, model.explain(rows)))
    assert id3.segments(loaded, y[0]).equals(id3.segments(model, y[0]))
    for export in id3.export_text, id3.export_rules, id3.export_sql, id3.export_python:
        assert export(loaded) == export(model)
    assert to_json(loaded.model_) == to_json(model.model_)


@pytest.mark.parametrize("time", ["date", "datetime", "time", "duration"])
@pytest.mark.parametrize("threshold", [1e308, -1e308, "-inf", 1e14])
def test_a_time_threshold_out_of_range_is_refused(time, threshold, cli, write):
    document = json.loads((RELEASED / "parcels.textbook-2.json").read_text(encoding="utf-8"))
    document["columns"][0]["time"] = time
    document["tree"]["threshold"][0] = threshold
    error = cli("segments", write(json.dumps(document), "model.json"), status=2).err
    assert "the threshold of a date or time" in error


def test_every_truncation_is_refused(tennis_file):
    data = tennis_file.read_bytes().rstrip()
    for length in range(0, len(data), 7):
        tennis_file.write_bytes(data[:length])
        with pytest.raises(id3.InputError, match="cut short"):
            id3.load(tennis_file)


@pytest.mark.parametrize(
    ("key", "position", "value"),
    [
        ("parent", 2, 4),
        ("parent", 3, 3),
        ("parent", 1, -1),
        ("feature", 0, 99),
        ("feature", 0, -1),
        ("feature", 1, 0),
        ("feature", 0, 0.5),
        ("classes_present", 0, 10**15),
        ("class", 2, 0),
        ("count", 0, 6),
        ("count", 0, 10**400),
        ("count", 2, float("nan")),
        ("branch_child", 0, 0),
        ("branch_child", 0, 2),
        ("branch_code", 1, 0),
        ("branch_code", 4, 3),
    ],
)
def test_a_damaged_tree_is_refused(key, position, value, tennis_file):
    document = json.loads(tennis_file.read_text())
    document["tree"][key][position] = value
    tennis_file.write_text(json.dumps(document))
    with pytest.raises(id3.InputError, match="damaged"):
        id3.load(tennis_file)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ["format-1.json", "parcels.accurate-3.json"])
def test_a_random_edit_of_the_file_gives_an_error_or_a_working_model(name, tmp_path):
    chance, refused = random.Random(0), 0
    for _ in range(400):
        holder = document = json.loads((RELEASED / name).read_text(encoding="utf-8"))
        while True:
            key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if (
                not isinstance(holder[key], list | dict)
                or not holder[key]
                or chance.random() < 0.15
            ):
                break
            holder = holder[key]
        holder[key] = chance.choice([None, -1, 0, 2, 10**30, 1.5, "x", [], {}, [[1]], True])
        (tmp_path / "m.json").write_text(json.dumps(document))
        try:
            model = id3.load(tmp_path / "m.json")
        except id3.InputError:
            refused += 1
        else:
            assert id3.export_text(model).count("→") == model.get_n_leaves()
            assert model.predict([[None] * model.n_features_in_])[0] in model.classes_
    assert refused > 300


def test_newer_formats_and_other_json_files_are_refused(write):
    newer = json.dumps({"format": "id3-tree", "version": 4})
    for content, message in (
        (newer, "newer"),
        ("[" * 10**6, "not a model"),
        ("{}", "not an id3 model"),
    ):
        with pytest.raises(id3.InputError, match=message):
            id3.load(write(content))


def test_the_size_limit_applies_to_saving_and_loading(tennis, tennis_file, monkeypatch):
    monkeypatch.setattr(limits, "MODEL_BYTES", 100)
    for attempt in lambda: id3.load(tennis_file), lambda: id3.save(tennis, tennis_file):
        with pytest.raises(id3.InputError, match="limit"):
            attempt()


def test_a_pickle_of_format_1_loads_before_id3_has_been_imported():
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).get_n_leaves())"
    pickled = (RELEASED / "churn.accurate.pickle").read_bytes()
    result = subprocess.run([sys.executable, "-c", code], input=pickled, capture_output=True)
    assert int(result.stdout) == id3.load(RELEASED / "churn.accurate.json").get_n_leaves()
