import csv
import io
import json
import pickle
import random
import warnings
from pathlib import Path

import numpy as np
import pytest

import id3
from id3.support import limits
from tests.helpers import awkward_case

RELEASED = Path(__file__).parent / "models"


def test_a_model_of_format_1_opens_whole():
    """These files are never regenerated: every later release must read them."""
    model = id3.load(RELEASED / "format-1.json")
    assert id3.export_text(model) == (RELEASED / "format-1.txt").read_text(encoding="utf-8")
    assert (model.left_out_, model.split_, model.prune) == (["id", "note"], "binary", False)
    rows = [{"colour": "blue", "size": size, "stars": 1, "open": True} for size in (1, 9, None)]
    assert model.predict_proba(rows).tolist() == [[6 / 7, 0, 1 / 7], [0, 1, 0], [1, 0, 0]]


def answers(text):
    """The predictions and the probabilities in the output of `id3 predict --proba`."""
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
def test_a_loaded_model_recalls_the_chosen_columns(chosen, tmp_path):
    model = id3.ID3Classifier(**chosen).fit({"zip": [10, 500], "stars": [1, 2]}, [0, 1])
    id3.save(model, tmp_path / "model.json")
    assert id3.load(tmp_path / "model.json").get_params() == model.get_params()


def test_a_model_from_the_command_is_fitted_again_alike(cli, write):
    table = write("zip,stars,n,y\n10,1,1,p\n500,2,2,q\n")
    cli("fit", table, "--categorical", "zip", "--numeric", "n", "-o", "model.json")
    model = id3.load("model.json")
    columns = model.model_.schema.columns
    model.fit({"zip": [10, 500], "stars": [1, 2], "n": [1, 2]}, [*"pq"])
    assert [c.kind for c in model.model_.schema.columns] == ["numbered", "numbered", "numeric"]
    assert [c.name for c in columns if c.values] == model.categorical_features


@pytest.mark.parametrize("seed", range(10))
def test_a_loaded_model_is_the_saved_one(seed, tmp_path):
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


def test_any_change_gives_an_error_or_a_working_model(tmp_path):
    chance, refused = random.Random(0), 0
    for _ in range(400):
        holder = document = json.loads((RELEASED / "format-1.json").read_text(encoding="utf-8"))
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


def test_other_files_are_refused(write):
    newer = json.dumps({"format": "id3-tree", "version": 3})
    for content, message in (
        (newer, "newer"),
        ("[" * 10**6, "not a model"),
        ("{}", "not an id3 model"),
    ):
        with pytest.raises(id3.InputError, match=message):
            id3.load(write(content))


def test_the_size_limit_holds_both_ways(tennis, tennis_file, monkeypatch):
    monkeypatch.setattr(limits, "MODEL_BYTES", 100)
    for attempt in lambda: id3.load(tennis_file), lambda: id3.save(tennis, tennis_file):
        with pytest.raises(id3.InputError, match="limit"):
            attempt()
