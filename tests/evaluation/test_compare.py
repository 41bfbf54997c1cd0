"""The comparison of ID3 with scikit-learn's models and the majority class."""

import numpy as np
import pandas as pd
import pytest

import id3
from tests.generators import customers, noise, rare_class, survey_weights
from tests.helpers import DATASETS, TENNIS, random_table, seeds

CHURN = DATASETS / "churn.csv"


@pytest.fixture(autouse=True)
def small_forest(monkeypatch):
    monkeypatch.setattr("id3.evaluation.baselines._TREES_IN_A_FOREST", 3)


def test_differences_on_fourteen_rows_are_not_significant(cli):
    text = cli("compare", TENNIS, "--folds", 2).out
    assert "How often two models" not in text
    assert "How often two models" in cli("compare", TENNIS, "--folds", 2, "--agreement").out
    assert "could be due to chance" in text
    assert "clearly" not in text


def test_a_large_difference_is_significant(cli):
    models = cli("compare", DATASETS / "monks-2.csv", "--format", "json").json()["models"]
    textbook, accurate, scikit_learn, _, _, majority = models
    assert textbook["accuracy"] < majority["accuracy"] == pytest.approx(290 / 432)
    assert min(accurate["accuracy"], scikit_learn["accuracy"]) > 0.9
    assert (majority["balanced_accuracy"], majority["within_noise"]) == (0.5, False)
    assert majority["confusion"] == [["no", "no", 290], ["yes", "no", 142]]
    assert textbook["agreement"]["ID3 textbook"] == 1


def test_a_test_table_gives_the_estimators_own_score(cli):
    table = pd.read_csv(DATASETS / "churn.csv")
    table[:400].to_csv("train.csv", index=False)
    table[400:].iloc[:, ::-1].to_csv("test.csv", index=False, sep=";", decimal=",")
    X, y = table.drop(columns=["customer", "left"]), table["left"]
    expected = id3.ID3Classifier(max_depth=2).fit(X[:400], y[:400]).score(X[400:], y[400:])
    result = cli("compare", "train.csv", "--test", "test.csv", "--max-depth", 2, "--format", "json")
    in_python = id3.compare(X[:400], y[:400], test=(X[400:], y[400:]), max_depth=2)
    assert result.json()["models"][2]["accuracy"] == in_python.models[2].accuracy == expected


@pytest.mark.parametrize("seed", seeds(1, 6))
def test_missing_values_and_a_class_of_one_row_are_accepted(seed):
    X, y = random_table(seed, rows=40)
    comparison = id3.compare(X, ["lonely", *y[1:]], folds=3)
    lonely = comparison.classes.index("lonely")
    for model in comparison.models:
        assert sum(model.confusion.values()) == 40
        assert (lonely, lonely) not in model.confusion  # Its only row is held out.


def test_unseen_values_in_the_test_rows_are_counted():
    X, y = {"n": [0.5, 1.5, 2.5, 3.5], "c": [*"aabb"]}, [*"ppqq"]
    test = {"n": ["18%", "9%", None], "c": [*"azb"]}, [*"ppq"]
    result = id3.compare(X, y, test=test)
    assert result.to_dict()["unseen"] == {"n": 2, "c": 1}
    assert "n (2), c (1)" in str(result)


@pytest.mark.slow
@pytest.mark.parametrize("columns", [2, 6])
def test_pure_noise_scores_a_half_and_seldom_has_a_significant_difference(columns):
    accuracies, clear = [], 0
    for seed in range(20):
        comparison = id3.compare(*noise(np.random.default_rng(seed), 1000, columns))
        accuracies += [model.accuracy for model in comparison.models if model.leaves > 1]
        clear += "clearly" in str(comparison)
    assert np.mean(accuracies) == pytest.approx(0.5, abs=0.012)
    assert clear <= 3


def test_fit_and_compare_share_one_cross_validation(cli):
    options = "--max-leaves", 4, "--max-depth", 2
    models = cli("compare", CHURN, *options, "--seed", 7, "--format", "json").json()["models"]
    for model, asked in zip(models, [(), ("--accurate",), options]):
        fit = cli("fit", CHURN, *asked, "--seed", 7, "--format", "json").json()
        assert (fit["expected_accuracy"], fit["expected_auc"]) == (model["accuracy"], model["auc"])
        assert fit["majority_accuracy"] == models[-1]["accuracy"]
    ours, unpruned, alike, forest = models[2:6]
    assert (alike["leaves"], alike["depth"]) == (ours["leaves"], 2)
    assert unpruned["remark"] == "unpruned"
    assert forest["leaves"] > unpruned["leaves"] > 40


def test_a_rare_class_is_judged_by_ranking():
    rng = np.random.default_rng(0)
    X, y = rare_class(rng, 2000)
    comparison = id3.compare(X, y, folds=2, max_leaf_nodes=3)
    asked, majority = comparison.models[2], comparison.models[-1]
    assert not majority.within_noise
    assert "majority class has the highest" not in str(comparison)
    assert f"ranks highest contain {asked.caught:.0%}" in str(comparison)
    assert "Confusion matrix of ID3 your options" in str(comparison)
    model = id3.ID3Classifier(max_leaf_nodes=3).fit(X, y)
    fresh_X, fresh_y = rare_class(rng, 20_000)
    top_rows = np.argsort(-model.predict_proba(fresh_X)[:, 0], kind="stable")[:2000]
    fresh = (fresh_y[top_rows] == "ill").sum() / (fresh_y == "ill").sum()
    assert asked.caught == pytest.approx(fresh, abs=0.1)


def test_class_weights_are_judged_by_ranking_even_if_one_is_zero(cli):
    options = "--class-weight", "yes=0", "--format", "json"
    found = cli("compare", CHURN, "--folds", 2, *options).json()
    assert (found["judged_by"], found["models"][2]["accuracy"]) == ("auc", 0.68)
    assert cli("fit", CHURN, "--accurate", *options).json()["expected_accuracy"] == 0.68


def test_a_row_with_a_relative_weight_is_not_divided_among_the_folds():
    rng = np.random.default_rng(0)
    X, y = noise(rng, 400)
    comparison = id3.compare(X, y, folds=2, sample_weight=survey_weights(rng, 400))
    assert [model.accuracy for model in comparison.models] == pytest.approx([0.5] * 6, abs=0.09)
    assert "clearly" not in str(comparison)


def test_every_model_is_measured_on_new_customers():
    X, y = customers(np.random.default_rng(0), 100)
    with pytest.warns(UserWarning, match="on new values of 'customer'"):
        comparison = id3.compare(X, y, folds=2)
    assert max(model.accuracy for model in comparison.models) < 0.65


def test_scaled_counts_are_explained():
    rng = np.random.default_rng(0)
    weight = survey_weights(rng, 400)
    with pytest.warns(UserWarning, match="counts") as caught:
        id3.gain_table(*noise(rng, 400), accurate=True, sample_weight=weight)
    effective_rows = weight.sum() ** 2 / (weight**2).sum()
    assert any(f"which is about {effective_rows:.0f} rows" in str(each.message) for each in caught)


def test_the_criteria_of_scikit_learn_are_named(cli):
    table = DATASETS / "play-tennis.csv"
    assert 'The scikit-learn trees use criterion="entropy"' in cli("compare", table).out
    with_gini = cli("compare", table, "--criterion", "gini").out
    assert 'The unpruned scikit-learn tree uses criterion="entropy"' in with_gini


def test_a_large_table_is_tested_on_only_as_many_folds_as_it_needs(cli, monkeypatch):
    monkeypatch.setattr("id3.model.folds.ENOUGH_HELD_OUT_ROWS", 200)
    table = DATASETS / "churn.csv"  # 600 rows, so each fold holds out 120
    assert "tested on 2 of 5 folds" in cli("compare", table).out
    for options, n_folds in ([], 2), (["--folds", 5], 5):
        found = cli("compare", table, "--format", "json", *options).json()
        assert found["folds"] == n_folds
        for model in found["models"]:
            assert sum(rows for _, _, rows in model["confusion"]) == 120 * n_folds


def test_every_command_tests_the_same_folds_of_a_large_table_and_says_so(
    cli, monkeypatch, tmp_path
):
    monkeypatch.setattr("id3.model.folds.ENOUGH_HELD_OUT_ROWS", 200)
    arguments = DATASETS / "churn.csv", "--max-leaves", 4
    fitted, sizes, compared = (
        cli(command, *arguments, "--format", "json").json()
        for command in ("fit", "sizes", "compare")
    )
    accuracy = fitted["expected_accuracy"]
    assert sizes["sizes"][-1]["accuracy"] == accuracy
    assert compared["models"][2]["accuracy"] == accuracy
    for command in "fit", "sizes", "compare":
        assert "on 2 of 5 folds" in cli(command, *arguments).out
    cli("report", *arguments, "-o", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "on 2 of 5 folds" in page
    assert f"is {accuracy:.1%}" in page
