"""The assignment of rows to cross-validation folds, and the detection of duplicates."""

import numpy as np
import pandas as pd
import pytest

import id3
from id3.core.options import Options
from id3.data.tables.arguments import training_table
from id3.model.folds import make_folds, make_time_folds
from id3.model.outline.distinctions import encode_table
from tests.generators import noise, runs_of_days
from tests.helpers import DATASETS, random_table


def encoded(X, y, weight=None, groups=None):
    return encode_table(training_table(X, y, weight, groups=groups), Options())


@pytest.mark.parametrize("seed", range(12))
def test_folds_are_stratified_and_do_not_depend_on_the_row_order(seed):
    X, y = random_table(seed, rows=90)
    rng = np.random.default_rng(seed)
    weight = [np.ones(90), rng.integers(1, 3, 90), rng.uniform(1, 2, 90), np.ones(90)]
    groups = rng.integers(0, 30, 90)

    def held_out(order):
        given = weight[seed % 4][order], groups[order] if seed % 4 == 3 else None
        folds = make_folds(encoded([X[i] for i in order], [y[i] for i in order], *given))
        counts = given[0] if seed % 4 == 1 else 1
        assert (sum(folds.held_out_counts) == counts).all()
        assert (np.add(folds.held_out_counts, folds.training_counts) == counts).all()
        rows = pd.MultiIndex.from_tuples([(y[i], repr(X[i])) for i in order])
        return pd.DataFrame(np.transpose(folds.held_out_counts), rows).groupby(level=[0, 1]).sum()

    folds = held_out(np.arange(90))
    pd.testing.assert_frame_equal(folds, held_out(rng.permutation(90)))
    by_class = folds.groupby(level=0).sum()
    assert seed % 4 or (by_class.max(axis=1) - by_class.min(axis=1)).max() <= 1


def test_a_group_stays_in_one_fold_which_the_seed_changes():
    X, y = noise(np.random.default_rng(0), 200)
    groups = np.arange(200) % 37
    fold_by_seed = [
        np.argmax(make_folds(encoded(X, y, groups=groups), seed=n).held_out_counts, axis=0)
        for n in (2, 3)
    ]
    for fold in fold_by_seed:
        assert pd.Series(fold).groupby(groups).nunique().max() == 1
        assert np.ptp(np.bincount(fold)) < 12
    assert (fold_by_seed[0] != fold_by_seed[1]).any()


def test_few_groups_make_few_folds():
    X, y = noise(np.random.default_rng(0), 30)
    assert len(make_folds(encoded(X, y, groups=np.arange(30) % 3)).held_out_counts) == 3
    with pytest.raises(id3.InputError, match="every row in one group"):
        make_folds(encoded(X, y, groups=["one"] * 30))


@pytest.mark.parametrize("columns", [2, 4, 6, 8])
def test_rows_that_repeat_by_chance_are_not_taken_for_duplicates(columns):
    for seed in range(5):
        assert not make_folds(
            encoded(*noise(np.random.default_rng(seed), 1000, columns))
        ).n_duplicates


def test_correlated_columns_are_not_taken_for_duplicates():
    rng = np.random.default_rng(0)
    shops, _ = noise(rng, 100, 10)
    assert not make_folds(
        encoded(shops.sample(1000, replace=True, random_state=0), noise(rng, 1000)[1])
    ).n_duplicates


def test_a_repeated_column_is_not_taken_for_duplicate_rows():
    X, _ = noise(np.random.default_rng(0), 1000, 6)
    X["copy of c5"] = X.c5
    assert not make_folds(encoded(X, X.c0)).n_duplicates


@pytest.mark.parametrize("seed", range(5))
def test_typical_rows_that_repeat_are_not_taken_for_duplicates(seed):
    """The table imitates a passenger list, in which many cheap tickets have no age recorded."""
    rng = np.random.default_rng(seed)
    X, y = noise(rng, 900, 3)
    X["age"] = rng.integers(1, 80, 900).astype(float)
    X["fare"] = rng.integers(10, 200, 900)
    X.loc[:149, ["c0", "age", "fare"]] = "a", np.nan, 7
    y[:150] = rng.choice(["no", "yes"], 150, p=[0.95, 0.05])
    assert not make_folds(encoded(X, y)).n_duplicates
    again = np.append(np.arange(900), rng.integers(0, 900, 200))
    assert make_folds(encoded(X.iloc[again], y[again])).n_duplicates


def test_a_doubled_table_of_every_combination_is_detected():
    X, y = id3.read_table(DATASETS / "monks-2.csv")
    folds = make_folds(encoded(pd.concat([X, X]), [*y, *y]))
    assert folds.n_duplicates == len(y)
    assert all((held[: len(y)] == held[len(y) :]).all() for held in folds.held_out_counts)


def test_time_folds_train_on_earlier_dates_and_test_on_later_dates():
    X, y = runs_of_days(np.random.default_rng(0), 100)
    X.loc[::20, "day"] = pd.NaT
    folds = make_time_folds(encoded(X, y), 3)
    for learned, held in zip(folds.training_counts, folds.held_out_counts):
        assert X.day[learned > 0].max() < X.day[held > 0].min()
        assert learned[::20].all()
    assert sum(folds.held_out_counts).mean() == pytest.approx(0.475, abs=0.02)


@pytest.mark.parametrize(
    ("rare_rows", "rows_in_a_group", "n_tested"),
    [(500, 1, 2), (100, 1, 2), (60, 1, 3), (10, 1, 5), (500, 2, 3), (500, 50, 5)],
)
def test_folds_are_skipped_only_if_enough_independent_and_rare_rows_are_held_out(
    monkeypatch, rare_rows, rows_in_a_group, n_tested
):
    monkeypatch.setattr("id3.model.folds.ENOUGH_HELD_OUT_ROWS", 290)
    row = np.arange(1000)
    X = np.random.default_rng(0).normal(size=(1000, 3))
    dataset = encoded(X, row < rare_rows, groups=row // rows_in_a_group)
    folds = make_folds(dataset)
    assert (len(folds.held_out_counts), folds.n_skipped) == (n_tested, 5 - n_tested)
    every_fold = make_folds(dataset, 5).held_out_counts
    assert np.array_equal(folds.held_out_counts, every_fold[:n_tested])


@pytest.mark.filterwarnings("error")
def test_the_kind_of_split_is_chosen_on_all_folds_of_a_large_table(monkeypatch):
    X, y = id3.read_table(DATASETS / "churn.csv", ignore=["customer"])
    usual = id3.export_text(id3.ID3Classifier(split="auto").fit(X, y))
    monkeypatch.setattr("id3.model.folds.ROWS_FOR_ONE_FOLD", 100)
    assert id3.export_text(id3.ID3Classifier(split="auto").fit(X, y)) == usual
