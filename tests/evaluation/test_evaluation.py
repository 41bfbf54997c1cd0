"""Judging a saved tree on rows whose classes are known."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import id3
from tests.generators import noise, noisy_rule, survey_weights
from tests.helpers import DATASETS, TENNIS, new_rows, random_table, seeds

CHURN = DATASETS / "churn.csv"


@pytest.mark.parametrize("seed", seeds(6, 12))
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
    expected = metrics.precision_recall_fscore_support(
        y, guess, average=None, zero_division=0, **given
    )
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


def test_a_threshold_is_judged_as_it_predicts(cli):
    cli("fit", CHURN, "--max-leaves", 8, "-o", "m.json")
    cli("predict", "m.json", CHURN, "--threshold", 0.05, "-o", "out.csv")
    out = pd.read_csv("out.csv")
    judged = cli("evaluate", "m.json", CHURN, "--threshold", 0.05, "--format", "json").json()
    assert judged["confusion"] == metrics.confusion_matrix(out.left, out.prediction).tolist()
    assert (
        judged["accuracy"] < cli("evaluate", "m.json", CHURN, "--format", "json").json()["accuracy"]
    )


def test_small_weights_do_not_widen_the_interval(tennis):
    X, y = id3.read_table(TENNIS)
    light = id3.evaluate(tennis, X, y, [0.01] * 14)
    assert light.interval == pytest.approx(id3.evaluate(tennis, X, y).interval)


@pytest.mark.parametrize("options", [{}, {"max_leaf_nodes": 4}])
def test_it_says_when_the_rows_look_like_trainings(options):
    X, y = noisy_rule(np.random.default_rng(0), 6000)
    model = id3.ID3Classifier(**options).fit(X[:1000], y[:1000])
    same = id3.evaluate(model, X[:1000], y[:1000])
    assert same.to_dict()["looks_like_training"]
    assert "look like rows that the tree learned from" in str(same)
    assert "interval" not in str(same)
    for start, stop in (0, 600), (0, 1250):  # a part of them, and the table that they came from
        assert options or id3.evaluate(model, X[start:stop], y[start:stop]).looks_like_training
    for start, stop in pairwise([1000, 1001, 1010, 1050, 1200, 2000, 3000, 6000]):
        assert not id3.evaluate(model, X[start:stop], y[start:stop]).looks_like_training


def test_the_interval_from_a_surveys_weights_holds_for_a_fresh_sample():
    chance = np.random.default_rng(0)
    model = id3.ID3Classifier().fit(*noise(chance, 400))
    truth = model.score(*noise(chance, 20_000))
    intervals = [
        id3.evaluate(model, *noise(chance, 400), survey_weights(chance, 400)).interval
        for _ in range(20)
    ]
    assert sum(low < truth < high for low, high in intervals) >= 17
    assert max(high - low for low, high in intervals) < 0.2


def test_counts_give_the_interval_of_their_rows(cli, tennis_file):
    table = pd.read_csv(TENNIS).assign(n=range(10, 150, 10), Play=["Yes", "No"] * 7)
    table.to_csv("counted.csv", index=False)
    table.loc[table.index.repeat(table.n)].to_csv("listed.csv", index=False)
    counted = cli("evaluate", tennis_file, "counted.csv", "--weight", "n", "--format", "json")
    assert counted.json() == cli("evaluate", tennis_file, "listed.csv", "--format", "json").json()


def test_the_aucs_error_is_delongs():
    chance = np.random.default_rng(0)
    model = id3.ID3Classifier(max_depth=3).fit(*noisy_rule(chance, 300))
    X, y = noisy_rule(chance, 120)
    scores, is_hit = model.predict_proba(X)[:, 1], y == model.classes_[1]
    wins = (np.sign(scores[is_hit, None] - scores[~is_hit]) + 1) / 2  # of every pair
    variance = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    assert id3.evaluate(model, X, y).auc_error == pytest.approx(variance**0.5)


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.9, 0.1), (0.6, 0.3, 0.1)])
def test_the_aucs_error_matches_its_spread_over_fresh_samples(shares):
    chance = np.random.default_rng(0)

    def sample():
        y = chance.choice(len(shares), 400, p=shares)
        return chance.normal(y)[:, None], y

    model = id3.ID3Classifier(max_depth=3).fit(*sample())
    found = [id3.evaluate(model, *sample()) for _ in range(300)]
    spread = np.std([each.auc for each in found])
    assert np.mean([each.auc_error for each in found]) == pytest.approx(spread, rel=0.12)
