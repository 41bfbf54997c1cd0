"""The metrics of a fitted tree on rows whose classes are known."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import id3
from tests.generators import noise, noisy_rule, survey_weights
from tests.helpers import DATASETS, NO_BRANCH, TENNIS, new_rows, random_table, seeds

CHURN = DATASETS / "churn.csv"


@pytest.mark.parametrize("seed", seeds(6, 12))
@pytest.mark.filterwarnings(f"ignore:.*{NO_BRANCH}")  # Only some of the trees give it.
def test_the_metrics_equal_those_of_scikit_learn(seed):
    X, y = random_table(seed, rows=150)
    model = id3.ID3Classifier(**[{}, {"accurate": True}, {"class_weight": "balanced"}][seed % 3])
    rows, weight = new_rows(X, seed, 150), np.arange(150) % 4 / 2 if seed % 2 else None
    found = id3.evaluate(model.fit(X, y), rows, y, weight)
    predicted, shares, given = (
        model.predict(rows),
        model.predict_proba(rows),
        {"sample_weight": weight},
    )
    assert found.accuracy == pytest.approx(metrics.accuracy_score(y, predicted, **given))
    assert found.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(y, predicted, **given)
    )
    assert found.log_loss == pytest.approx(metrics.log_loss(y, shares, **given))
    scores = shares[:, 1] if shares.shape[1] == 2 else shares
    auc = metrics.roc_auc_score(y, scores, multi_class="ovr", average="weighted", **given)
    assert found.auc == pytest.approx(auc)
    assert np.array(found.confusion) == pytest.approx(
        metrics.confusion_matrix(y, predicted, **given)
    )
    expected = metrics.precision_recall_fscore_support(
        y, predicted, average=None, zero_division=0, **given
    )
    by_class = [(c.precision, c.recall, c.f1, c.rows) for c in found.classes]
    assert np.transpose(by_class) == pytest.approx(np.array(expected))
    assert weight is not None or found.stopped_early == model.count_unseen(rows)


def test_the_accuracy_has_a_wilson_confidence_interval(tennis):
    X, y = id3.read_table(TENNIS)
    found = id3.evaluate(tennis, X[:10], [*y[:8], "No", "No"])
    assert (found.accuracy, *np.round(found.interval, 3)) == (0.8, 0.49, 0.943)


def test_evaluate_gives_the_same_result_in_batches_and_accepts_a_new_class(
    cli, tennis_file, write, monkeypatch
):
    table = write(TENNIS.read_text() + "Fog,Hot,High,Weak,Maybe\nSunny,Hot,High,Weak,\n")
    whole = cli("evaluate", tennis_file, table, "--format", "json").json()
    monkeypatch.setattr("id3.support.tuning.tuning.cells_in_a_file_batch", 4)
    assert cli("evaluate", tennis_file, table, "--format", "json").json() == whole
    assert (whole["rows"], whole["stopped_early"]) == (15, {"Outlook": 1})
    assert whole["confusion"] == [[5, 0, 0], [0, 9, 0], [0, 1, 0]]
    assert whole["classes"][2] == {"name": "Maybe", "precision": 0, "recall": 0, "f1": 0, "rows": 1}
    assert "training data has no class 'Maybe'" in cli("evaluate", tennis_file, table).out


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Outlook,Humidity,Wind\nRain,High,Weak\n", [], "Play"),
        ("Outlook,Humidity,Wind,Play\nRain,High,Weak,1\n", [], "occurs in the training data"),
        (TENNIS.read_text(), ["--positive", "Maybe"], "--positive names 'Maybe'"),
    ],
)
def test_evaluate_explains_bad_input(text, options, message, cli, tennis_file, write):
    assert message in cli("evaluate", tennis_file, write(text), *options, status=2).err


def test_evaluate_and_predict_agree_at_a_threshold(cli):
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
@pytest.mark.filterwarnings(f"ignore:.*{NO_BRANCH}")  # Only some of the trees give it.
def test_evaluate_warns_when_it_is_given_the_training_rows(options):
    X, y = noisy_rule(np.random.default_rng(0), 6000)
    model = id3.ID3Classifier(**options).fit(X[:1000], y[:1000])
    same = id3.evaluate(model, X[:1000], y[:1000])
    assert same.to_dict()["looks_like_training"]
    assert "look like the training rows" in str(same)
    assert "interval" not in str(same)
    for start, stop in (0, 600), (0, 1250):  # Some training rows, and then all with a few more.
        assert options or id3.evaluate(model, X[start:stop], y[start:stop]).looks_like_training
    for start, stop in pairwise([1000, 1001, 1010, 1050, 1200, 2000, 3000, 6000]):
        assert not id3.evaluate(model, X[start:stop], y[start:stop]).looks_like_training


def test_the_interval_with_survey_weights_covers_the_true_accuracy():
    rng = np.random.default_rng(0)
    model = id3.ID3Classifier().fit(*noise(rng, 400))
    truth = model.score(*noise(rng, 20_000))
    with pytest.warns(UserWarning, match=NO_BRANCH):
        intervals = [
            id3.evaluate(model, *noise(rng, 400), survey_weights(rng, 400)).interval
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


def test_the_standard_error_of_the_auc_equals_delongs_formula():
    rng = np.random.default_rng(0)
    model = id3.ID3Classifier(max_depth=3).fit(*noisy_rule(rng, 300))
    X, y = noisy_rule(rng, 120)
    scores, is_positive = model.predict_proba(X)[:, 1], y == model.classes_[1]
    wins = (
        np.sign(scores[is_positive, None] - scores[~is_positive]) + 1
    ) / 2  # One for every pair.
    variance = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    assert id3.evaluate(model, X, y).auc_error == pytest.approx(variance**0.5)


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.9, 0.1), (0.6, 0.3, 0.1)])
def test_the_standard_error_of_the_auc_matches_its_spread_over_fresh_samples(shares):
    rng = np.random.default_rng(0)

    def sample():
        y = rng.choice(len(shares), 400, p=shares)
        return rng.normal(y)[:, None], y

    model = id3.ID3Classifier(max_depth=3).fit(*sample())
    found = [id3.evaluate(model, *sample()) for _ in range(300)]
    spread = np.std([each.auc for each in found])
    assert np.mean([each.auc_error for each in found]) == pytest.approx(spread, rel=0.12)
