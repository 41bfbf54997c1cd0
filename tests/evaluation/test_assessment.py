"""The accuracy and warnings of a fit, checked on fresh samples of the same generated data."""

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
def rng():
    return np.random.default_rng(0)


class Fitted(dict):
    """The JSON output of a fit. The keys "model" and "printed" run it again to get those too."""

    def __init__(self, cli, *arguments):
        self.cli, self.arguments = cli, arguments
        self.update(cli(*arguments, "--format", "json").json())

    def __missing__(self, key):
        text = self.cli(*self.arguments, "-o", "m.json")
        self.update(printed=text.err + text.out, model=id3.load("m.json"))
        return self.get(key)


@pytest.fixture
def fit(cli):
    paths = (f"{number}.csv" for number in itertools.count())

    def run(X, y, *options):
        X.assign(y=y).to_csv(path := next(paths), index=False)
        return Fitted(cli, "fit", path, *options)

    return run


def test_accuracy_is_not_inflated_when_every_row_is_duplicated(fit, rng):
    X, y = noise(rng, 400, 10)
    found = fit(pd.concat([X, X]), [*y, *y])
    fresh = found["model"].score(*noise(rng, 5000, 10))
    assert found["expected_accuracy"] == pytest.approx(fresh, abs=0.06)
    assert f"has {400 + X.assign(y=y).duplicated().sum()} duplicate rows" in found["printed"]


def test_accuracy_is_not_inflated_when_a_small_table_is_repeated_three_times(fit, rng):
    X, y = noise(rng, 35, 6)
    found = fit(pd.concat([X, X, X]), [*y, *y, *y])
    fresh = found["model"].score(*noise(rng, 5000, 6))
    assert found["expected_accuracy"] == pytest.approx(fresh, abs=0.2)


@pytest.mark.parametrize("columns", [5, 8])
def test_accuracy_is_not_inflated_by_an_oversampled_rare_class(columns, fit, rng):
    X, _ = noise(rng, 500, columns)
    rows = np.append(np.arange(50, 500), rng.integers(0, 50, 450))
    found = fit(X.iloc[rows], np.where(rows < 50, "yes", "no"))
    fresh = found["model"].score(*noise(rng, 5000, columns))
    assert found["expected_accuracy"] == pytest.approx(fresh, abs=0.06)


@pytest.mark.parametrize("as_numbers", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_customers_with_several_rows_are_held_out_together(as_numbers, fit, rng):
    def sample(count, first):
        X, y = customers(rng, count, first)
        if as_numbers:  # A number that is fixed for each customer identifies them as a name does.
            X["customer"] = rng.random(count).repeat(6)
        return X, y

    found = fit(*sample(300, 0))
    with warnings.catch_warnings(action="ignore"):  # The new customers are unseen values.
        fresh = found["model"].score(*sample(1000, 300))
    assert found["expected_accuracy"] == pytest.approx(fresh, abs=0.1)
    assert found["shuffled_accuracy"] > 0.8
    assert "Cross-validated accuracy on new values of 'customer'" in found["printed"]
    assert "--group customer" in found["printed"]
    assert "--ignore customer" not in found["printed"]
    assert f"at random give {found['shuffled_accuracy']:.1%}" in found["printed"]


def test_the_group_option_corrects_dependence_that_is_not_detected(fit, rng):
    X, y = customers(rng, 150)
    habits, _ = noise(rng, 150, 8)
    X = X.join(habits.add_prefix("habit ").loc[np.arange(150).repeat(6)].reset_index(drop=True))
    assert fit(X.drop(columns="customer"), y)["expected_accuracy"] > 0.75
    found = fit(X, y, "--group", "customer")
    assert found["expected_accuracy"] == pytest.approx(0.5, abs=0.1)
    assert found["left_out"] == ["customer"]
    assert "Cross-validated accuracy on new groups" in found["printed"]


@pytest.mark.parametrize("options", [[], pytest.param(["--accurate"], marks=pytest.mark.slow)])
def test_a_class_that_persists_for_days_is_tested_on_later_dates(options, fit, rng):
    X, y = runs_of_days(rng, 2400)
    found = fit(X[:1200], y[:1200], *options)
    fresh = found["model"].score(X[1200:], y[1200:])
    assert found["expected_accuracy"] == pytest.approx(fresh, abs=0.15)
    assert found["shuffled_accuracy"] > fresh + 0.2
    assert "Cross-validated accuracy on later dates of 'day'" in found["printed"]
    assert "--ignore day" in found["printed"]
    low, high = re.search(r"interval is (\d+)% to (\d+)%", found["printed"]).groups()
    assert int(low) < 100 * fresh < int(high)


def test_an_irrelevant_date_and_a_smooth_numeric_column_are_not_held_out(fit, rng):
    X, y = noisy_rule(rng, 1500)
    X["day"] = runs_of_days(rng, 500)[0].day
    X["age"] = rng.integers(20, 60, 1500) + 20 * (y == "yes")
    assert fit(X, y)["held_out"] is None


@pytest.mark.parametrize("seed", seeds(1, 12))
def test_independent_rows_are_not_taken_for_related_rows(seed, fit):
    rng = np.random.default_rng(seed)
    X, y = shoppers(rng, 600)
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 700, 600), "D")
    assert fit(X.assign(day=day), y)["held_out"] is None
    assert fit(pd.concat([X, X]), [*y, *y], "--max-leaves", 8)["held_out"] is None
    rare = shoppers(rng, 1200, base=0.01)
    assert fit(*rare, "--max-leaves", 8, "--class-weight", "balanced")["held_out"] is None


@pytest.mark.parametrize("seed", seeds(1, 12))
def test_later_dates_are_held_out_even_when_there_are_few_dates(seed, fit):
    rng = np.random.default_rng(seed)
    X, _ = shoppers(rng, 400)
    day = np.arange(20).repeat(20)
    X["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D")
    assert fit(X, rng.choice(["no", "yes"], 20)[day])["held_out"] == "day"


@pytest.mark.parametrize(("classes", "rows"), [(2, 7), (10, 3)])
def test_the_baseline_accuracy_is_the_share_of_the_majority_class(classes, rows, fit, rng):
    X, _ = noise(rng, classes * rows, 2)
    y = [f"k{index}" for index in range(classes)] * rows
    assert fit(X, y)["majority_accuracy"] == 1 / classes
    assert fit(X, y, "--max-depth", 0)["expected_accuracy"] == 1 / classes


@pytest.mark.parametrize("options", [[], pytest.param(["--max-leaves", 4], marks=pytest.mark.slow)])
def test_target_leakage_gets_a_warning(options, fit, rng):
    X, y = noisy_rule(rng, 300)
    dates = runs_of_days(rng, 100)[0].day
    for leak in np.where(y == "yes", "gone", "here"), dates.where(y == "yes"):
        printed = fit(X.assign(after=leak), y, *options)["printed"]
        assert "'after' predicts the class almost perfectly" in printed
        assert "--ignore after" in printed
    with_typos = np.where(np.arange(300) < 5, "gone", np.where(y == "yes", "gone", "here"))
    assert (
        "predicts the class almost perfectly"
        in fit(X.assign(after=with_typos), y, *options)["printed"]
    )
    corrected = fit(X.assign(after=leak), y, *options, "--ignore", "after")
    assert "perfectly" not in corrected["printed"]
    fresh = corrected["model"].score(*noisy_rule(rng, 5000))
    assert corrected["expected_accuracy"] == pytest.approx(fresh, abs=0.06)
    assert "perfectly" not in fit(X.assign(after=y)[:20], y[:20], *options)["printed"]


def test_a_leaking_column_of_a_few_customers_gets_the_group_suggestion(fit, rng):
    X, y = customers(rng, 20)
    X = X.rename(columns={"customer": "who"})
    assert "such as new customers, use --group who" in fit(X, y)["printed"]


def test_a_memorised_identifier_gets_the_group_suggestion_only(fit, rng):
    printed = fit(*customers(rng, 8))["printed"]
    assert "use --group customer" in printed
    assert "--ignore" not in printed


def test_a_yes_or_no_column_named_like_an_identifier_is_reported_as_leakage(fit, rng):
    X, y = noisy_rule(rng, 200)
    printed = fit(X.assign(member=y), y)["printed"]
    assert "target leakage" in printed
    assert "--group" not in printed


@pytest.mark.parametrize("n_classes", [2, 12])
@pytest.mark.parametrize("max_depth", [2, 3, 8])
def test_the_suggested_tree_has_fewer_leaves(max_depth, n_classes, fit, rng):
    X, _ = noise(rng, 80)
    found = fit(X, rng.choice([*"abcdefghijkl"][:n_classes], 80), "--max-depth", max_depth)
    *_, flag, limit = found["printed"].split()
    assert flag == "--max-leaves"
    assert int(limit) < found["model"].get_n_leaves()


def test_no_limit_is_suggested_that_an_outline_could_exceed(fit, rng, write):
    X, y = noise(rng, 200)
    outline = write(id3.export_text(id3.ID3Classifier(max_depth=3).fit(X, y)), "outline.txt")
    printed = fit(X, y, "--outline", outline)["printed"]
    assert printed.endswith("use a short outline together with --max-leaves.\n")


def test_an_overfitted_tree_gets_a_warning_whose_suggestion_helps(fit, rng):
    X, y = noisy_rule(rng, 1000)
    fresh = noisy_rule(rng, 10_000)
    found, corrected = fit(X, y), fit(X, y, "--max-leaves", 3)
    warning, _, command = found["printed"].splitlines()[-3:]
    assert "is overfitted" in warning
    assert "--max-leaves 8" in command
    assert "matter most" not in found["printed"]
    assert "overfitted" not in corrected["printed"]
    assert corrected["model"].score(*fresh) > found["model"].score(*fresh) + 0.05
    for each in found, corrected:
        assert each["expected_accuracy"] == pytest.approx(each["model"].score(*fresh), abs=0.04)


@pytest.mark.parametrize("table", [TENNIS, DATASETS / "tic-tac-toe.csv"])
def test_a_table_without_noise_gets_no_overfitting_warning(table, cli):
    assert "overfitted" not in cli("fit", table).out


def test_fit_reports_the_ranking_of_a_rare_class(fit, rng):
    found = fit(*rare_class(rng, 2000), "--max-leaves", 3)
    fresh = id3.evaluate(found["model"], *rare_class(rng, 20_000))
    assert found["expected_auc"] == pytest.approx(fresh.auc, abs=0.05)
    assert "The 10% of the rows that the tree ranks highest contain" in found["printed"]
    assert "no better than guessing" not in found["printed"]


def test_fit_skips_cross_validation_above_the_row_limit(fit, rng, monkeypatch):
    X, y = noisy_rule(rng, 101)
    monkeypatch.setattr("id3.cli.fit.ROWS_FOR_ONE_FOLD", 100)
    assert fit(X[:100], y[:100])["expected_accuracy"] is not None
    found = fit(X, y)
    assert found["expected_accuracy"] is None
    assert "run id3 compare" in found["printed"]


def test_an_uncertain_root_is_reported_with_its_alternatives(fit, rng):
    X, y = noisy_rule(rng, 300)
    assert (
        "stable: it is c0 in all 5 cross-validation folds"
        in fit(X.drop(columns="c1"), y)["printed"]
    )
    grid = pd.MultiIndex.from_product([[*"ab"], [*"ab"], range(30)]).to_frame(
        False, ["p", "q", "n"]
    )
    found = fit(grid[["p", "q"]], np.where((grid.p == "a") & (grid.q == "a"), "yes", "no"))
    assert (found["root"], found["rivals"]) == ("p", ["q"])
    assert "choice of p as the root is uncertain" in found["printed"]


def test_the_seed_changes_the_folds_but_not_the_tree(fit, rng):
    X, y = noisy_rule(rng, 300)
    found = [fit(X, y, "--seed", seed) for seed in (2, 2, 3)]
    assert found[0]["expected_auc"] == found[1]["expected_auc"] != found[2]["expected_auc"]
    assert len({id3.export_text(each["model"]) for each in found}) == 1


def test_an_outline_gets_a_note_that_the_accuracy_may_be_optimistic(fit, rng, write):
    outline = write("c0", "outline.txt")
    assert "too optimistic" in fit(*noisy_rule(rng, 100), "--outline", outline)["printed"]


def test_an_outline_works_in_a_fold_where_one_branch_is_empty(fit, write):
    outline = write("x <= 2 ->\nx > 2 ->\n", "outline.txt")
    X = pd.DataFrame({"x": [1.5, 3.5, 4.5, 5.5, 6.5, 7.5]})
    assert fit(X, [*"abbbbb"], "--outline", outline)["expected_accuracy"] == 5 / 6


@pytest.mark.parametrize("options", [[], ["--verbose"]])
def test_a_tiny_table_gets_no_warning_from_cross_validation(options, cli, write):
    xor = write("a,b,y\nF,F,no\nF,T,yes\nT,F,yes\nT,T,no\n")
    assert cli("fit", xor, "--format", "json").json()["expected_accuracy"] == 0
    for table in xor, TENNIS:
        printed = cli("fit", table, *options)
        assert "This tree" not in printed.out + printed.err


@pytest.mark.parametrize(("n_columns", "n_classes"), [(1, 2), (1, 30), (2, 2), (3, 30)])
def test_the_suggested_tree_is_smaller_than_the_overfitted_one(n_columns, n_classes, fit, rng):
    X, _ = noise(rng, 200, n_columns)
    found = fit(X, [f"class {code}" for code in rng.integers(0, n_classes, 200)])
    suggested = re.findall(r"--max-leaves (\d+)", found["printed"])
    assert all(int(n_leaves) < found["leaves"] for n_leaves in suggested)
    assert suggested or "no better than guessing" in found["printed"]
