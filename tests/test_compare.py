import pandas as pd
import pytest

import id3
from tests.helpers import DATASETS, TENNIS, random_table


def test_fourteen_rows_are_within_the_noise(cli):
    text = cli("compare", TENNIS).out
    assert "within the noise" in text
    assert "clearly" not in text


def test_a_clear_difference(cli):
    models = cli("compare", DATASETS / "monks-2.csv", "--format", "json").json()["models"]
    textbook, accurate, scikit_learn, _, majority = models
    assert textbook["accuracy"] < majority["accuracy"] == pytest.approx(290 / 432)
    assert min(accurate["accuracy"], scikit_learn["accuracy"]) > 0.9
    assert (majority["balanced_accuracy"], majority["within_noise"]) == (0.5, False)
    assert majority["confusion"] == [["no", "no", 290], ["yes", "no", 142]]
    assert textbook["agreement"]["ID3 textbook"] == 1


def test_a_test_table(cli):
    table = pd.read_csv(DATASETS / "churn.csv")
    table[:400].to_csv("train.csv", index=False)
    table[400:].iloc[:, ::-1].to_csv("test.csv", index=False, sep=";", decimal=",")
    X, y = table.iloc[:, :-1], table["left"]
    expected = id3.ID3Classifier(max_depth=2).fit(X[:400], y[:400]).score(X[400:], y[400:])
    result = cli("compare", "train.csv", "--test", "test.csv", "--max-depth", 2, "--format", "json")
    in_python = id3.compare(X[:400], y[:400], test=(X[400:], y[400:]), max_depth=2)
    assert result.json()["models"][2]["accuracy"] == in_python.models[2].accuracy == expected


@pytest.mark.parametrize("seed", range(6))
def test_blanks_and_a_class_of_one_row(seed):
    X, y = random_table(seed, rows=40)
    comparison = id3.compare(X, ["lonely", *y[1:]], folds=3)
    lonely = comparison.classes.index("lonely")
    for model in comparison.models:
        assert sum(model.confusion.values()) == 40
        assert (lonely, lonely) not in model.confusion  # it is never in training when tested


def test_unseen_values_in_the_test_rows_are_counted():
    X, y = {"n": [0.5, 1.5, 2.5, 3.5], "c": [*"aabb"]}, [*"ppqq"]
    test = {"n": ["18%", "9%", None], "c": [*"azb"]}, [*"ppq"]
    result = id3.compare(X, y, test=test)
    assert result.to_dict()["unseen"] == {"n": 2, "c": 1}
    assert "n (2), c (1)" in str(result)
