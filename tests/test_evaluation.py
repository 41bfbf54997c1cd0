"""Judging a tree: folds, evaluate, segments, and what fit says to expect."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import id3
from id3.options import Options
from id3.tables.arguments import training_table
from id3.training.validation import deal
from tests.helpers import DATASETS, TENNIS, new_rows, random_table

CHURN = DATASETS / "churn.csv"


@pytest.mark.parametrize("seed", range(9))
def test_folds_part_the_rows_evenly_and_in_any_order(seed):
    X, y = random_table(seed, rows=90)
    chance = np.random.default_rng(seed)
    weight = [np.ones(90), chance.integers(1, 50, 90), chance.uniform(1, 2, 90)][seed % 3]

    def held_out(order):
        table = training_table([X[i] for i in order], [y[i] for i in order], weight[order])
        folds = deal(table.encode(Options()))
        assert sum(folds) == pytest.approx(weight[order])
        rows = [(y[i], repr(X[i])) for i in order]
        return (
            pd.DataFrame(np.transpose(folds), pd.MultiIndex.from_tuples(rows))
            .groupby(level=[0, 1])
            .sum()
        )

    folds = held_out(np.arange(90))
    pd.testing.assert_frame_equal(folds, held_out(chance.permutation(90)))
    by_class = folds.groupby(level=0).sum()
    assert seed % 3 or (by_class.max(axis=1) - by_class.min(axis=1)).max() <= 1


@pytest.mark.parametrize("columns", [2, 6])
def test_pure_noise_scores_half_and_is_seldom_clear(columns):
    accuracies, clear = [], 0
    for seed in range(20):
        chance = np.random.default_rng(seed)
        X, y = chance.choice([*"abc"], (1000, columns)), chance.integers(0, 2, 1000)
        comparison = id3.compare(X, y)
        accuracies += [model.accuracy for model in comparison.models if model.leaves > 1]
        clear += "clearly" in str(comparison)
    assert np.mean(accuracies) == pytest.approx(0.5, abs=0.012)
    assert clear <= 3


@pytest.mark.parametrize(
    ("options", "line"), [([], 0), (["--accurate"], 1), (["--max-leaves", 3], 2)]
)
def test_fit_and_compare_share_one_cross_validation(options, line, cli, monkeypatch):
    monkeypatch.setattr("id3.support.tuning.tuning.seconds_to_cross_validate", 600)
    fit = cli("fit", CHURN, *options, "--format", "json").json()
    models = cli("compare", CHURN, *options, "--format", "json").json()["models"]
    assert fit["expected_accuracy"] == models[line]["accuracy"]
    assert fit["majority_accuracy"] == models[-1]["accuracy"]


def test_fit_says_when_it_is_worse_than_guessing(cli, monkeypatch):
    chance = np.random.default_rng(0)
    table = pd.DataFrame(
        {"x": chance.random(500), "y": np.where(chance.random(500) < 0.2, "a", "b")}
    )
    table.to_csv("t.csv", index=False)
    assert "it has learned the noise. Use --accurate." in cli("fit", "t.csv").out
    monkeypatch.setattr("id3.support.tuning.tuning.seconds_to_cross_validate", 0)
    assert cli("fit", "t.csv", "--format", "json").json()["expected_accuracy"] is None


@pytest.mark.parametrize("seed", range(12))
def test_the_figures_are_scikit_learns(seed):
    X, y = random_table(seed, rows=150)
    model = id3.ID3Classifier(**[{}, {"accurate": True}, {"class_weight": "balanced"}][seed % 3])
    rows, weight = new_rows(X, seed, 150), np.arange(150) % 4 / 2 if seed % 2 else None
    found = id3.evaluate(model.fit(X, y), rows, y, weight)
    guess, shares, given = model.predict(rows), model.predict_proba(rows), {"sample_weight": weight}
    assert found.accuracy == pytest.approx(metrics.accuracy_score(y, guess, **given))
    assert found.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(y, guess, **given)
    )
    assert found.log_loss == pytest.approx(metrics.log_loss(y, shares, **given))
    scores = shares[:, 1] if shares.shape[1] == 2 else shares
    auc = metrics.roc_auc_score(y, scores, multi_class="ovr", average="weighted", **given)
    assert found.auc == pytest.approx(auc)
    assert np.array(found.confusion) == pytest.approx(metrics.confusion_matrix(y, guess, **given))
    expected = metrics.precision_recall_fscore_support(y, guess, zero_division=0, **given)
    by_class = [(c.precision, c.recall, c.f1, c.rows) for c in found.classes]
    assert np.transpose(by_class) == pytest.approx(np.array(expected))
    assert weight is not None or found.stopped_early == model.count_unseen(rows)


def test_the_interval_is_wilsons(tennis):
    X, y = id3.read_table(TENNIS)
    found = id3.evaluate(tennis, X[:10], [*y[:8], "No", "No"])
    assert (found.accuracy, *np.round(found.interval, 3)) == (0.8, 0.49, 0.943)


def test_evaluate_streams_and_copes_with_a_new_class(cli, tennis_file, write, monkeypatch):
    table = write(TENNIS.read_text() + "Fog,Hot,High,Weak,Maybe\nSunny,Hot,High,Weak,\n")
    whole = cli("evaluate", tennis_file, table, "--format", "json").json()
    monkeypatch.setattr("id3.support.tuning.tuning.cells_in_a_file_batch", 4)
    assert cli("evaluate", tennis_file, table, "--format", "json").json() == whole
    assert (whole["rows"], whole["stopped_early"]) == (15, {"Outlook": 1})
    assert whole["confusion"] == [[5, 0, 0], [0, 9, 0], [0, 1, 0]]
    assert whole["classes"][2] == {"name": "Maybe", "precision": 0, "recall": 0, "f1": 0, "rows": 1}
    assert "Training never had 'Maybe'" in cli("evaluate", tennis_file, table).out


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Outlook,Humidity,Wind\nRain,High,Weak\n", [], "Play"),
        ("Outlook,Humidity,Wind,Play\nRain,High,Weak,1\n", [], "none of those in training"),
        (TENNIS.read_text(), ["--positive", "Maybe"], "--positive names 'Maybe'"),
    ],
)
def test_evaluate_names_a_mistake(text, options, message, cli, tennis_file, write):
    assert message in cli("evaluate", tennis_file, write(text), *options, status=2).err


def test_segments_are_what_training_held_whatever_the_class_weights(cli):
    X, y = id3.read_table(CHURN)
    model = id3.ID3Classifier(max_leaf_nodes=6, class_weight={"yes": 5}).fit(X, y)
    found = id3.segments(model)
    rates = (y == "yes").groupby(model.apply(X)).agg(["size", "mean"]).loc[found["node"]]
    assert found.attrs["positive"] == "yes"
    assert found[["rows", "rate"]].to_numpy() == pytest.approx(rates.to_numpy())
    assert found["lift"].to_numpy() == pytest.approx(found["rate"] / (y == "yes").mean())
    assert found["probability"].is_monotonic_decreasing
    assert set(found["probability"]) == set(model.predict_proba(X)[:, 1])
    assert found["caught"].iloc[-1] == 1
    id3.save(model, "model.json")
    assert id3.load("model.json").class_weight == {"yes": 5}
    listed = cli("segments", "model.json", "--format", "json").json()["segments"]
    assert [" and ".join(each["conditions"]) for each in listed] == found["conditions"].tolist()
    assert (
        json.dumps(listed[0]["rows"])
        == cli("segments", "model.json", "--format", "csv").rows()[0]["rows"]
    )


def test_segments_of_many_classes_need_one_named(cli, write):
    cli("fit", write("=a,y\n" + "p,1\nq,2\nr,3\n" * 2), "-o", "model.json")
    assert "Name one with --positive" in cli("segments", "model.json", status=2).err
    first = cli("segments", "model.json", "--positive", 3, "--format", "csv").rows()[0]
    assert (first["conditions"], first["lift"]) == ("'=a = r", "3")


def test_compare_has_a_scikit_learn_tree_of_our_size(cli):
    models = cli("compare", CHURN, "--max-leaves", 4, "--max-depth", 2, "--format", "json").json()[
        "models"
    ]
    ours, unpruned, alike = models[2:5]
    assert (alike["leaves"], alike["depth"]) == (ours["leaves"], 2)
    assert (unpruned["remark"], unpruned["leaves"] > 40) == ("unpruned", True)
    assert "How often they agree" not in cli("compare", TENNIS).out
    assert "How often they agree" in cli("compare", TENNIS, "--agreement").out


@pytest.mark.parametrize("columns", [5, 12])
def test_a_heavy_row_never_meets_itself_in_training(columns):
    chance = np.random.default_rng(0)
    X, y = chance.choice([*"abc"], (600, columns)), chance.integers(0, 2, 600)
    comparison = id3.compare(X, y, sample_weight=chance.integers(50, 150, 600))
    assert [model.accuracy for model in comparison.models] == pytest.approx([0.5] * 5, abs=0.06)
    assert "clearly" not in str(comparison)
    low, high = comparison.ours[1].interval
    assert high - low == pytest.approx(0.083, abs=0.005)  # as for 550 rows, and not 60,000


def test_a_table_of_counts_is_dealt_as_its_rows():
    X, y = np.array([[*"aa"], [*"ab"], [*"ba"], [*"bb"]] * 2), np.repeat([0, 1], 4)
    counts = [30, 2, 5, 40, 3, 25, 35, 1]
    counted = id3.compare(X, y, sample_weight=counts)
    listed = id3.compare(X.repeat(counts, axis=0), y.repeat(counts))
    assert counted.models[0].accuracy == listed.models[0].accuracy == pytest.approx(130 / 141)
    assert counted.ours[1].interval == listed.ours[1].interval


def test_the_search_takes_no_survey_weight_for_evidence():
    chance = np.random.default_rng(0)
    X, y = chance.choice([*"abc"], (600, 8)), chance.integers(0, 2, 600)
    weight, model = chance.uniform(50, 150, 600), id3.ID3Classifier(accurate=True)
    assert model.fit(X, y, weight).get_n_leaves() == 1
    with pytest.warns(UserWarning, match="divide them by their mean"):
        model.fit(X, y, weight.round())


def test_a_threshold_is_judged_as_it_predicts(cli):
    cli("fit", CHURN, "--max-leaves", 8, "-o", "m.json")
    cli("predict", "m.json", CHURN, "--threshold", 0.1, "-o", "out.csv")
    out = pd.read_csv("out.csv")
    judged = cli("evaluate", "m.json", CHURN, "--threshold", 0.1, "--format", "json").json()
    assert judged["confusion"] == metrics.confusion_matrix(out.left, out.prediction).tolist()
    assert (
        judged["accuracy"] < cli("evaluate", "m.json", CHURN, "--format", "json").json()["accuracy"]
    )


def test_a_class_of_no_weight_is_still_judged(cli):
    weights = "--class-weight", "yes=0"
    fit = cli("fit", CHURN, "--accurate", *weights, "--format", "json").json()
    models = cli("compare", CHURN, *weights, "--format", "json").json()["models"]
    assert models[2]["accuracy"] == 0.68
    assert fit["expected_accuracy"] in (0.68, None)


def test_small_weights_do_not_widen_the_interval(tennis):
    X, y = id3.read_table(TENNIS)
    light = id3.evaluate(tennis, X, y, [0.01] * 14)
    assert light.interval == pytest.approx(id3.evaluate(tennis, X, y).interval)
