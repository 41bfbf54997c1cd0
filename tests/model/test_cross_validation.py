"""Dealing rows into folds."""

import numpy as np
import pandas as pd
import pytest

import id3
from id3.core.options import Options
from id3.data.tables.arguments import training_table
from id3.model.cross_validation import make_folds, make_time_folds
from id3.model.outline.distinctions import encode_table
from tests.generators import noise, runs_of_days
from tests.helpers import DATASETS, random_table


def encoded(X, y, weight=None, groups=None):
    return encode_table(training_table(X, y, weight, groups=groups), Options())


@pytest.mark.parametrize("seed", range(12))
def test_folds_part_the_rows_evenly_and_in_any_order(seed):
    X, y = random_table(seed, rows=90)
    chance = np.random.default_rng(seed)
    weight = [np.ones(90), chance.integers(1, 3, 90), chance.uniform(1, 2, 90), np.ones(90)]
    groups = chance.integers(0, 30, 90)

    def held_out(order):
        given = weight[seed % 4][order], groups[order] if seed % 4 == 3 else None
        folds = make_folds(encoded([X[i] for i in order], [y[i] for i in order], *given))
        cards = given[0] if seed % 4 == 1 else 1
        assert (sum(folds.held) == cards).all()
        assert (np.add(folds.held, folds.learned) == cards).all()
        rows = pd.MultiIndex.from_tuples([(y[i], repr(X[i])) for i in order])
        return pd.DataFrame(np.transpose(folds.held), rows).groupby(level=[0, 1]).sum()

    folds = held_out(np.arange(90))
    pd.testing.assert_frame_equal(folds, held_out(chance.permutation(90)))
    by_class = folds.groupby(level=0).sum()
    assert seed % 4 or (by_class.max(axis=1) - by_class.min(axis=1)).max() <= 1


def test_a_group_stays_in_one_fold_which_the_seed_changes():
    X, y = noise(np.random.default_rng(0), 200)
    groups = np.arange(200) % 37
    dealt = [
        np.argmax(make_folds(encoded(X, y, groups=groups), seed=n).held, axis=0) for n in (2, 3)
    ]
    for fold in dealt:
        assert pd.Series(fold).groupby(groups).nunique().max() == 1
        assert np.ptp(np.bincount(fold)) < 12
    assert (dealt[0] != dealt[1]).any()


def test_few_groups_make_few_folds():
    X, y = noise(np.random.default_rng(0), 30)
    assert len(make_folds(encoded(X, y, groups=np.arange(30) % 3)).held) == 3
    with pytest.raises(id3.InputError, match="every row in one group"):
        make_folds(encoded(X, y, groups=["one"] * 30))


@pytest.mark.parametrize("columns", [2, 4, 6, 8])
def test_rows_that_repeat_by_chance_are_no_copies(columns):
    for seed in range(5):
        assert not make_folds(encoded(*noise(np.random.default_rng(seed), 1000, columns))).copies


def test_columns_that_go_together_make_no_copies():
    chance = np.random.default_rng(0)
    shops, _ = noise(chance, 100, 10)
    assert not make_folds(
        encoded(shops.sample(1000, replace=True, random_state=0), noise(chance, 1000)[1])
    ).copies


def test_columns_that_nearly_restate_each_other_make_no_copies():
    X, _ = noise(np.random.default_rng(0), 1000, 6)
    X["twin"] = X.c5
    assert not make_folds(encoded(X, X.c0)).copies


@pytest.mark.parametrize("seed", range(5))
def test_typical_rows_that_repeat_are_no_copies(seed):
    """As on a passenger list, where the cheapest tickets have no age, and nearly all one fate."""
    chance = np.random.default_rng(seed)
    X, y = noise(chance, 900, 3)
    X["age"] = chance.integers(1, 80, 900).astype(float)
    X["fare"] = chance.integers(10, 200, 900)
    X.loc[:149, ["c0", "age", "fare"]] = "a", np.nan, 7
    y[:150] = chance.choice(["no", "yes"], 150, p=[0.95, 0.05])
    assert not make_folds(encoded(X, y)).copies
    again = np.append(np.arange(900), chance.integers(0, 900, 200))
    assert make_folds(encoded(X.iloc[again], y[again])).copies


def test_a_table_of_every_combination_is_seen_to_be_there_twice():
    X, y = id3.read_table(DATASETS / "monks-2.csv")
    folds = make_folds(encoded(pd.concat([X, X]), [*y, *y]))
    assert folds.copies == len(y)
    assert all((held[: len(y)] == held[len(y) :]).all() for held in folds.held)


def test_later_dates_are_tried_on_earlier_ones():
    X, y = runs_of_days(np.random.default_rng(0), 100)
    X.loc[::20, "day"] = pd.NaT
    folds = make_time_folds(encoded(X, y), 3)
    for learned, held in zip(folds.learned, folds.held):
        assert X.day[learned > 0].max() < X.day[held > 0].min()
        assert learned[::20].all()
    assert sum(folds.held).mean() == pytest.approx(0.475, abs=0.02)
