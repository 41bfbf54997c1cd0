"""The cross-validated accuracy of each tree size, and the suggested size."""

from pathlib import Path

import numpy as np
import pytest

import id3
from tests.generators import customers, noise, noisy_rule, rare_class, runs_of_days
from tests.helpers import DATASETS


def test_the_accuracies_match_a_fresh_sample_and_the_true_size_is_suggested():
    rng = np.random.default_rng(0)
    X, y = noisy_rule(rng, 1000)
    found = id3.sizes(X, y, max_leaf_nodes=5)
    assert [size.leaves for size in found.sizes] == [1, 2, 3, 4, 5]
    assert found.suggested == 3
    assert found.sizes[0].accuracy == np.mean(y == "yes")
    fresh = noisy_rule(rng, 10_000)
    for size in found.sizes[1:]:
        model = id3.ID3Classifier(max_leaf_nodes=size.leaves).fit(X, y)
        assert size.accuracy == pytest.approx(model.score(*fresh), abs=3 * size.error)


def test_noise_needs_one_leaf():
    found = id3.sizes(*noise(np.random.default_rng(0), 300, 4))
    assert found.suggested == 1
    assert "the trees of the folds have at most 1 leaf." in str(found)
    assert "a tree of all rows can be larger" in str(found)


def test_the_size_for_a_rare_class_is_chosen_by_auc():
    found = id3.sizes(*rare_class(np.random.default_rng(0), 1500), max_leaf_nodes=3)
    assert (found.by_ranking, found.suggested) == (True, 2)


@pytest.mark.parametrize(
    "generate",
    [
        runs_of_days,
        *(pytest.param(each, marks=pytest.mark.slow) for each in (noisy_rule, customers)),
    ],
)
def test_each_size_has_the_accuracy_that_fit_reports(generate, cli):
    X, y = generate(np.random.default_rng(0), 100)
    X.assign(y=y).to_csv("t.csv", index=False)
    options = "t.csv", "--seed", 4, "--format", "json", "--max-leaves"
    sizes = cli("sizes", *options, 6).json()["sizes"]
    for size in sizes[1::2]:
        fit = cli("fit", *options, size["leaves"]).json()
        assert size["accuracy"] == pytest.approx(fit["expected_accuracy"], abs=0.005)
        assert size["auc"] == pytest.approx(fit["expected_auc"], abs=0.005)


def test_each_size_has_the_accuracy_that_fit_reports_when_the_class_rate_drifts(cli):
    rng = np.random.default_rng(0)
    X, _ = runs_of_days(rng, 1000)
    rate = np.where(X.c0 == "a", 0.35, 0.02) + np.linspace(0, 0.55, len(X)) ** 2 * 1.2
    X.assign(y=rng.random(len(X)) < rate).to_csv("t.csv", index=False)
    found = cli("sizes", "t.csv", "--max-leaves", 6, "--format", "json").json()
    assert {size["meaning"] for size in found["sizes"]} == {
        "on new rows",
        "on later dates of 'day'",
    }
    for size in found["sizes"][1:]:
        fitted = cli("fit", "t.csv", "--max-leaves", size["leaves"], "--format", "json").json()
        assert size["accuracy"] == pytest.approx(fitted["expected_accuracy"], abs=0.005)
    table = cli("sizes", "t.csv", "--max-leaves", 6).out
    assert "  on later dates of 'day'" in table
    assert "when all are measured on later dates of 'day'" in table
    with pytest.warns(UserWarning, match="duplicate rows"):
        curve = id3.sizes(*id3.read_table("t.csv"), max_leaf_nodes=6)
    own = cli("fit", "t.csv", "--max-leaves", curve.suggested, "--format", "json").json()
    assert curve.guessing == pytest.approx(own["majority_accuracy"])
    assert "Grey points" in curve.chart().source
    assert found["suggested"] > 1
    printed = cli("fit", "t.csv", "--max-leaves", 6).out
    assert "less accurate on later dates of 'day', because the shares of the classes" in printed
    assert "--ignore" not in printed


def test_groups_are_held_out_whole():
    X, y = customers(np.random.default_rng(0), 100)
    found = id3.sizes(X, y, groups=X.customer, max_leaf_nodes=2)
    assert {size.meaning for size in found.sizes} == {"on new groups"}
    assert max(size.accuracy for size in found.sizes) < 0.65


def test_no_size_has_fewer_leaves_than_the_outline():
    X, y = noisy_rule(np.random.default_rng(0), 200)
    with pytest.warns(UserWarning, match="too optimistic"):
        found = id3.sizes(X, y, outline="c0 = a ->\nc0 in {b, c}\n  c1", max_leaf_nodes=4)
    assert [size.leaves for size in found.sizes] == [3, 4]


@pytest.mark.parametrize("max_depth", [None, 2])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_outline_condition_that_no_row_meets_changes_no_size(max_depth):
    X, y = noisy_rule(np.random.default_rng(0), 600)
    options = {"max_leaf_nodes": 4, "max_depth": max_depth}
    written = id3.sizes(X, y, outline="c0 = zebra ->", **options)
    assert written.sizes == id3.sizes(X, y, **options).sizes


def test_sizes_draws_its_chart_and_suggests_a_higher_limit(cli):
    text = cli("sizes", DATASETS / "churn.csv", "--max-leaves", 3, "--image", "sizes.svg").out
    assert "Suggested: 3 leaves" in text
    assert "To find out, use --max-leaves 12" in text
    assert 'id="size&#45;3"' in Path("sizes.svg").read_text()
