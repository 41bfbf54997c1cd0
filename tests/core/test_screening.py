"""The search's fast paths, compared with slow and obvious versions on generated tables."""

import math
import random

import numpy as np
import pandas as pd
import pytest

import id3
from id3.core.counting import sparse
from id3.core.counting.counts import SparseCounts
from id3.core.counting.cut_points import CutPoints
from id3.core.gain import entropy, error_rate, gini, remainder
from id3.core.splitting import principal, screening
from id3.model.storage.writing import to_json
from id3.support.arrays import run_starts
from id3.support.tuning import tuning
from tests import reference
from tests.helpers import random_table, seeds


def sparse_counts_of(counts):
    """Convert dense counts [value, class, pair] to sparse counts."""
    pair, value, label = counts.transpose(2, 0, 1).nonzero()
    return SparseCounts(np.arange(counts.shape[2]), pair, value, label, counts[value, label, pair])


def exact_component(counts):
    """Return each value's position along the first principal component of [value, class]."""
    rows = counts.sum(axis=1)
    centred = counts / rows[:, None] - counts.sum(axis=0) / rows.sum()
    _, vectors = np.linalg.eigh(centred.T @ (centred * rows[:, None]))
    return centred @ vectors[:, -1]


@pytest.mark.parametrize("n_classes", [3, 8, 200])
@pytest.mark.parametrize("seed", range(3))
def test_dense_and_sparse_counts_give_the_same_positions(seed, n_classes):
    counts = np.random.default_rng(seed).poisson(2 / n_classes, (7, n_classes, 30))
    counts[0, 0] += 1
    is_present = counts.sum(axis=1).T > 0
    dense = principal.positions_from_dense(counts).T[is_present]
    assert principal.positions_from_sparse(sparse_counts_of(counts)) == pytest.approx(
        dense, abs=1e-9
    )


@pytest.mark.parametrize("seed", range(5))
def test_power_iteration_converges_to_the_first_principal_component(seed, monkeypatch):
    monkeypatch.setattr(principal, "POWER_STEPS", 300)
    counts = np.random.default_rng(seed).integers(1, 40, (9, 5, 1))
    found = principal.positions_from_dense(counts)[:, 0]
    assert abs(np.corrcoef(found, exact_component(counts[:, :, 0]))[0, 1]) == pytest.approx(1)


def test_values_with_equal_class_shares_have_equal_positions():
    counts = np.outer([1, 3, 7, 11], [1, 2, 4])[:, :, None]
    assert principal.positions_from_sparse(sparse_counts_of(counts)).tolist() == [0.5] * 4


@pytest.mark.parametrize("n_classes", [3, 10])
def test_one_order_finds_nearly_the_best_of_all_groupings(n_classes):
    found, best = 0, 0
    for seed in range(10):
        rng = random.Random(seed)
        odds = {value: [rng.random() ** 3 for _ in range(n_classes)] for value in "abcdefg"}
        X = [{"v": rng.choice("abcdefg")} for _ in range(600)]
        y = [rng.choices(range(n_classes), odds[x["v"]])[0] for x in X]
        found += id3.ID3Classifier(max_leaf_nodes=2).fit(X, y).model_.gain[0]
        best += reference.best_grouping_gain([(x, label, 1) for x, label in zip(X, y)], "v")
    assert 0.95 * best <= found <= best + 1e-9


@pytest.mark.parametrize("n_classes", [2, 7])
@pytest.mark.parametrize("seed", range(3))
def test_screened_thresholds_have_the_gain_of_the_reference(seed, n_classes):
    counts = np.random.default_rng(seed).poisson(0.7, (6, n_classes, 12))
    counts[0, 0] += 1
    missing_code = np.tile([5, -1], 6)
    expected = []
    for pair in range(12):
        rows = [(*cell, n) for cell, n in np.ndenumerate(counts[:, :, pair]) if n]
        left_sides = [set(range(cut)) for cut in range(6)]
        left_sides += [side | {missing_code[pair]} for side in left_sides]
        splits = (reference.partition(rows, side.__contains__) for side in left_sides)
        expected.append(max(reference.gain(rows, split) for split in splits))
    assert screening._gain_of_thresholds(counts, missing_code) == pytest.approx(expected)


@pytest.mark.parametrize("impurity", [entropy, gini, error_rate])
@pytest.mark.parametrize("scale", [1, 0.37])
def test_sparse_remainders_equal_the_formula(impurity, scale):
    counts = np.random.default_rng(0).poisson(0.6, (5, 6, 20)) * np.arange(1, 21) % 7
    counts[:, 0] += 1  # every pair has every value
    counts = counts * scale
    cells = sparse_counts_of(counts)
    cuts = CutPoints.after(cells.value_ends(), run_starts(cells.pair))
    left = counts.cumsum(axis=0).transpose(1, 2, 0)  # [class, pair, cut]
    expected = remainder(np.stack([left, left[:, :, -1:] - left]), impurity)
    assert sparse.remainders(cells, cuts, impurity) == pytest.approx(expected.ravel())


def mixed_table(seed, n_classes):
    """Generate continuous, whole-number and categorical columns, each with some missing values."""
    rng = np.random.default_rng(seed)
    codes = [rng.integers(0, n, 500) for n in (400, 100, 9, 2, 5, 14)]
    scores = sum(
        rng.normal(size=(n, n_classes))[c * n // (c.max() + 1)]
        for c, n in zip(codes, (3, 3, 3, 2, 5, 14))
    )
    X = {}
    for i, column in enumerate(codes):
        cells = (column + 0.5).tolist() if i < 3 else [f"v{code}" for code in column]
        X[f"c{i}"] = [None if rng.random() < 0.1 * (i % 2) else cell for cell in cells]
    return X, (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)


def assert_screening_changes_nothing(X, y, weights, options, monkeypatch):
    """Assert that the search gives the same model with and without its fast dense scoring."""
    models = []
    monkeypatch.setattr(tuning, "slots_per_sorted_cell", 50)
    for least_cells in 0, math.inf:
        monkeypatch.setattr(tuning, "cells_worth_screening", least_cells)
        models.append(to_json(id3.ID3Classifier(**options).fit(X, y, weights).model_))
    assert models[0] == models[1]


@pytest.mark.parametrize("n_classes", [2, 3, 9])
@pytest.mark.parametrize("seed", seeds(3, 9))
def test_screening_gives_the_same_tree_on_mixed_columns(seed, n_classes, monkeypatch):
    X, y = mixed_table(seed, n_classes)
    weights = np.random.default_rng(seed).uniform(1, 3, len(y)) if seed % 3 == 1 else None
    options = {"max_leaf_nodes": 20, "class_weight": "balanced" if seed % 3 == 2 else None}
    assert_screening_changes_nothing(X, y, weights, options, monkeypatch)


@pytest.mark.parametrize("seed", seeds(6, 30))
def test_screening_gives_the_same_tree_on_random_tables(seed, monkeypatch):
    X, y = random_table(seed, rows=200)
    assert_screening_changes_nothing(X, y, None, {"max_leaf_nodes": 12}, monkeypatch)


def test_screening_gives_the_same_tree_on_ordered_categories(monkeypatch):
    X, y = mixed_table(0, 3)
    for name in "c4", "c5":
        X[name] = pd.Categorical(X[name], ordered=True)
    assert_screening_changes_nothing(pd.DataFrame(X), y, None, {"accurate": True}, monkeypatch)
