"""What a fit says to expect, against a fresh sample from the same generator."""

import itertools
import re
import warnings

import numpy as np
import pandas as pd
import pytest

import id3
from tests.generators import customers, noise, noisy_rule, rare_class, runs_of_days, shoppers
from tests.helpers import DATASETS, TENNIS, seeds


@pytest.fixture
def chance():
    return np.random.default_rng(0)


class Fitted(dict):
    """What the command gives as JSON, and on demand its "model" and all that it "said"."""

    def __init__(self, cli, *arguments):
        self.cli, self.arguments = cli, arguments
        self.update(cli(*arguments, "--format", "json").json())

    def __missing__(self, key):
        text = self.cli(*self.arguments, "-o", "m.json")
        self.update(said=text.err + text.out, model=id3.load("m.json"))
        return self.get(key)


@pytest.fixture
def fit(cli):
    paths = (f"{number}.csv" for number in itertools.count())

    def run(X, y, *options):
        X.assign(y=y).to_csv(path := next(paths), index=False)
        return Fitted(cli, "fit", path, *options)

    return run


def test_every_row_twice(fit, chance):
    X, y = noise(chance, 400, 10)
    found = fit(pd.concat([X, X]), [*y, *y])
    fresh = found["model"].score(*noise(chance, 5000, 10))
    assert found["expected_accuracy"] == pytest.approx(fresh, abs=0.06)
    assert f"Found {400 + X.assign(y=y).duplicated().sum()} copies" in found["said"]


def test_a_few_rows_thrice(fit, chance):
    X, y = noise(chance, 35, 6)
    found = fit(pd.concat([X, X, X]), [*y, *y, *y])
    fresh = found["model"].score(*noise(chance, 5000, 6))
    assert found["expected_accuracy"] == pytest.approx(fresh, abs=0.2)


@pytest.mark.parametrize("columns", [5, 8])
def test_an_oversampled_rare_class(columns, fit, chance):
    X, _ = noise(chance, 500, columns)
    rows = np.append(np.arange(50, 500), chance.integers(0, 50, 450))
    found = fit(X.iloc[rows], np.where(rows < 50, "yes", "no"))
    fresh = found["model"].score(*noise(chance, 5000, columns))
    assert found["expected_accuracy"] == pytest.approx(fresh, abs=0.06)


@pytest.mark.parametrize("as_numbers", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_customers_with_several_rows(as_numbers, fit, chance):
    def sample(count, first):
        X, y = customers(chance, count, first)
        if as_numbers:  # a measure of each customer gives them away as well as a name does
            X["customer"] = chance.random(count).repeat(6)
        return X, y

    found = fit(*sample(300, 0))
    with warnings.catch_warnings(action="ignore"):  # that the customers are unseen
        fresh = found["model"].score(*sample(1000, 300))
    assert found["expected_accuracy"] == pytest.approx(fresh, abs=0.1)
    assert found["shuffled_accuracy"] > 0.8
    assert "Cross-validated accuracy on new values of 'customer'" in found["said"]
    assert "--group customer" in found["said"]
    assert "--ignore customer" not in found["said"]
    assert f"at random give {found['shuffled_accuracy']:.1%}" in found["said"]


def test_a_group_that_cannot_be_guessed(fit, chance):
    X, y = customers(chance, 150)
    habits, _ = noise(chance, 150, 8)
    X = X.join(habits.add_prefix("habit ").loc[np.arange(150).repeat(6)].reset_index(drop=True))
    assert fit(X.drop(columns="customer"), y)["expected_accuracy"] > 0.75
    found = fit(X, y, "--group", "customer")
    assert found["expected_accuracy"] == pytest.approx(0.5, abs=0.1)
    assert found["left_out"] == ["customer"]
    assert "Cross-validated accuracy on new groups" in found["said"]


@pytest.mark.parametrize("options", [[], pytest.param(["--accurate"], marks=pytest.mark.slow)])
def test_a_class_that_runs_for_days(options, fit, chance):
    X, y = runs_of_days(chance, 2400)
    found = fit(X[:1200], y[:1200], *options)
    fresh = found["model"].score(X[1200:], y[1200:])
    assert found["expected_accuracy"] == pytest.approx(fresh, abs=0.15)
    assert found["shuffled_accuracy"] > fresh + 0.2
    assert "Cross-validated accuracy on later dates of 'day'" in found["said"]
    assert "--ignore day" in found["said"]
    low, high = re.search(r"interval is (\d+)% to (\d+)%", found["said"]).groups()
    assert int(low) < 100 * fresh < int(high)


def test_a_harmless_date_and_a_smooth_measure_change_nothing(fit, chance):
    X, y = noisy_rule(chance, 1500)
    X["day"] = runs_of_days(chance, 500)[0].day
    X["age"] = chance.integers(20, 60, 1500) + 20 * (y == "yes")
    assert fit(X, y)["held_out"] is None


@pytest.mark.parametrize("seed", seeds(1, 12))
def test_chance_makes_no_rows_belong_together(seed, fit):
    chance = np.random.default_rng(seed)
    X, y = shoppers(chance, 600)
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta(chance.integers(0, 700, 600), "D")
    assert fit(X.assign(day=day), y)["held_out"] is None
    assert fit(pd.concat([X, X]), [*y, *y], "--max-leaves", 8)["held_out"] is None
    rare = shoppers(chance, 1200, base=0.01)
    assert fit(*rare, "--max-leaves", 8, "--class-weight", "balanced")["held_out"] is None


@pytest.mark.parametrize("seed", seeds(1, 12))
def test_a_few_long_days_are_held_out_although_they_prove_little(seed, fit):
    chance = np.random.default_rng(seed)
    X, _ = shoppers(chance, 400)
    day = np.arange(20).repeat(20)
    X["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D")
    assert fit(X, chance.choice(["no", "yes"], 20)[day])["held_out"] == "day"


@pytest.mark.parametrize(("classes", "rows"), [(2, 7), (10, 3)])
def test_always_guessing_is_the_commonest_classes_share(classes, rows, fit, chance):
    X, _ = noise(chance, classes * rows, 2)
    y = [f"k{index}" for index in range(classes)] * rows
    assert fit(X, y)["majority_accuracy"] == 1 / classes
    assert fit(X, y, "--max-depth", 0)["expected_accuracy"] == 1 / classes


@pytest.mark.parametrize("options", [[], pytest.param(["--max-leaves", 4], marks=pytest.mark.slow)])
def test_a_column_that_restates_the_class(options, fit, chance):
    X, y = noisy_rule(chance, 300)
    dates = runs_of_days(chance, 100)[0].day
    for leak in np.where(y == "yes", "gone", "here"), dates.where(y == "yes"):
        said = fit(X.assign(after=leak), y, *options)["said"]
        assert "'after' predicts the class almost perfectly" in said
        assert "--ignore after" in said
    slipped = np.where(np.arange(300) < 5, "gone", np.where(y == "yes", "gone", "here"))
    assert (
        "predicts the class almost perfectly" in fit(X.assign(after=slipped), y, *options)["said"]
    )
    cured = fit(X.assign(after=leak), y, *options, "--ignore", "after")
    assert "perfectly" not in cured["said"]
    fresh = cured["model"].score(*noisy_rule(chance, 5000))
    assert cured["expected_accuracy"] == pytest.approx(fresh, abs=0.06)
    assert "perfectly" not in fit(X.assign(after=y)[:20], y[:20], *options)["said"]


def test_a_few_customers_are_named_as_groups(fit, chance):
    X, y = customers(chance, 20)
    assert "other values of it, use --group customer" in fit(X, y)["said"]


def test_the_textbook_tree_says_first_that_it_is_overfitted(fit, chance):
    X, y = noisy_rule(chance, 1000)
    fresh = noisy_rule(chance, 10_000)
    found, cured = fit(X, y), fit(X, y, "--max-leaves", 3)
    first = found["said"].partition("\nLearned")[2].splitlines()[1]
    assert "is overfitted" in first
    assert "--max-leaves 8" in first
    assert "overfitted" not in cured["said"]
    assert cured["model"].score(*fresh) > found["model"].score(*fresh) + 0.05
    for each in found, cured:
        assert each["expected_accuracy"] == pytest.approx(each["model"].score(*fresh), abs=0.04)


@pytest.mark.parametrize("table", [TENNIS, DATASETS / "tic-tac-toe.csv"])
def test_a_table_without_noise_gets_no_such_warning(table, cli):
    assert "overfitted" not in cli("fit", table).out


def test_a_rare_class_is_given_by_its_ranking(fit, chance):
    found = fit(*rare_class(chance, 2000), "--max-leaves", 3)
    fresh = id3.evaluate(found["model"], *rare_class(chance, 20_000))
    assert found["expected_auc"] == pytest.approx(fresh.auc, abs=0.05)
    assert "The riskiest tenth of the rows holds" in found["said"]
    assert "no better than guessing" not in found["said"]


def test_the_tables_size_alone_decides_whether_there_is_a_figure(fit, chance, monkeypatch):
    X, y = noisy_rule(chance, 101)
    monkeypatch.setattr("id3.cli.learning.ROWS_FOR_ONE_FOLD", 100)
    assert fit(X[:100], y[:100])["expected_accuracy"] is not None
    found = fit(X, y)
    assert found["expected_accuracy"] is None
    assert "run id3 compare" in found["said"]


def test_a_close_call_names_its_rivals(fit, chance):
    X, y = noisy_rule(chance, 300)
    assert "settled: it is on c0 in all 5 folds" in fit(X.drop(columns="c1"), y)["said"]
    grid = pd.MultiIndex.from_product([[*"ab"], [*"ab"], range(30)]).to_frame(
        False, ["p", "q", "n"]
    )
    found = fit(grid[["p", "q"]], np.where((grid.p == "a") & (grid.q == "a"), "yes", "no"))
    assert (found["root"], found["rivals"]) == ("p", ["q"])
    assert "p is a close call" in found["said"]


def test_a_seed_deals_other_folds_and_changes_no_tree(fit, chance):
    X, y = noisy_rule(chance, 300)
    found = [fit(X, y, "--seed", seed) for seed in (2, 2, 3)]
    assert found[0]["expected_auc"] == found[1]["expected_auc"] != found[2]["expected_auc"]
    assert len({id3.export_text(each["model"]) for each in found}) == 1


def test_an_outline_flatters(fit, chance, write):
    outline = write("c0", "outline.txt")
    assert "flatters" in fit(*noisy_rule(chance, 100), "--outline", outline)["said"]


def test_a_fold_may_have_a_test_of_one_branch(fit, write):
    outline = write("x <= 2 ->\nx > 2 ->\n", "outline.txt")
    X = pd.DataFrame({"x": [1.5, 3.5, 4.5, 5.5, 6.5, 7.5]})
    assert fit(X, [*"abbbbb"], "--outline", outline)["expected_accuracy"] == 5 / 6
