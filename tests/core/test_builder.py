"""The builder's trees, compared with the slow reference, scikit-learn and published figures."""

import copy
import cProfile
import math
import pickle
import pstats
import random
from pathlib import Path

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import id3
from id3.core.counting import memory
from id3.core.pruning import expected_errors
from id3.model.condition import condition_into
from id3.model.storage.writing import to_json
from id3.support.tuning import tuning
from tests import reference
from tests.helpers import DATASETS, chain, new_rows, random_table, seeds

LIMITS = [
    {},
    {"criterion": "gain_ratio"},
    {"max_depth": 2},
    {"min_samples_leaf": 3},
    {"min_samples_split": 9, "min_gain": 0.1},
    {"criterion": "gini"},
    {"criterion": "error"},
    {"significance": 0.3},
    {"missing": "common"},
    {"class_weight": {"k0": 3.5}, "min_samples_leaf": 4},
    {"root": "c0", "missing": "common", "criterion": "gini", "significance": 0.5},
]
PRUNED = {"criterion": "gain_ratio", "split": "auto", "prune": True}
SMALL = [{"accurate": True}, {"max_leaf_nodes": 4}]


def assert_same_tree(model, expected, node=0):
    """Assert that the model's subtree at `node` equals the reference tree `expected`."""
    inner, tree = model.model_, model.tree_
    assert inner.counts_at(node) == pytest.approx(dict(expected[0]))
    assert bool(tree.children(node)) == (len(expected) > 1)
    if len(expected) > 1:
        _, name, threshold, subtrees = expected
        column = inner.column_at(node)
        assert column.name == name
        if threshold is not None:
            assert tree.threshold[node] == pytest.approx(threshold, abs=1e-9)
        keys = column.values if threshold is None else (False, True, None)
        children = {keys[code]: c for c in tree.children(node) for code in tree.codes_into(c)}
        assert children.keys() == subtrees.keys()
        for key, child in children.items():
            assert_same_tree(model, subtrees[key], child)


def in_rows(weights, options):
    """Rescale weights that are not counts, if one of the options depends on their size."""
    if weights is None or all(weight % 1 == 0 for weight in weights):
        return weights
    if "significance" in options:
        weight_of_a_row = sum(weight**2 for weight in weights) / sum(weights)
    elif "min_samples_leaf" in options or "min_samples_split" in options:
        weight_of_a_row = sum(weights) / len(weights)
    else:
        return weights
    return [weight / weight_of_a_row for weight in weights]


@pytest.mark.parametrize("seed", seeds(11, 77))
def test_same_tree_and_predictions_as_the_reference(seed, any_counting):
    X, y = random_table(seed)
    rng, options = random.Random(seed), LIMITS[seed % len(LIMITS)]
    weights = [None, [rng.randint(1, 3) for _ in y], [rng.uniform(1, 3) for _ in y]][seed % 3]
    model = id3.ID3Classifier(**options).fit(X, y, weights)
    expected = reference.fit(X, y, in_rows(weights, options), **options)
    assert_same_tree(model, expected)
    rows = new_rows(X, seed)
    for row, label, shares in zip(rows, model.predict(rows), model.predict_proba(rows)):
        counts = reference.weigh(reference.counts_for(expected, row), options)
        assert label == max(sorted(counts), key=counts.get)
        assert shares == pytest.approx([counts[each] / counts.total() for each in model.classes_])


@pytest.mark.parametrize("n_classes", [2, pytest.param(129, marks=pytest.mark.slow)])
@pytest.mark.parametrize("n_values", [127, 128, 129, 255, 256, 257])
def test_tree_matches_the_reference_near_the_limits_of_one_byte(n_values, n_classes):
    rng = random.Random(n_values)
    X = [{"wide": f"v{i % n_values}", "a": "xy"[i // n_values % 2]} for i in range(4 * n_values)]
    X = [row | {"b": rng.choice("xyz")} for row in X]
    y = [f"c{(i % n_values + i // n_values) % n_classes}" for i in range(len(X))]
    options = {"categorical_features": "all"}
    for labels in y, rng.sample(y, len(y)):
        assert_same_tree(id3.ID3Classifier(**options).fit(X, labels), reference.fit(X, labels))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", [np.uint8, np.int64])
def test_fitting_does_not_modify_the_input_array(dtype, order, any_counting):
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 3, (400, 6)).astype(dtype, order), rng.integers(0, 2, 400)
    rows = [{f"x{i}": f"v{code}" for i, code in enumerate(row)} for row in X]
    before, model = X.copy(), id3.ID3Classifier().fit(X, y)
    assert np.array_equal(X, before)
    assert np.array_equal(model.apply(X), id3.ID3Classifier().fit(rows, y).apply(rows))


@pytest.mark.parametrize("options", [{}, {"split": "binary"}, PRUNED, *SMALL, {"max_bins": 4}])
@pytest.mark.parametrize("seed", seeds(3, 8))
def test_row_order_does_not_change_the_tree(seed, options):
    X, y = random_table(seed)
    pairs = random.Random(seed).sample(list(zip(X, y)), len(y))
    models = [id3.ID3Classifier(**options).fit(*table) for table in ((X, y), zip(*pairs))]
    assert to_json(models[0].model_) == to_json(models[1].model_)


@pytest.mark.parametrize(
    "options", [{"min_samples_leaf": 4}, {"split": "binary"}, PRUNED, *SMALL, {"max_bins": 4}]
)
@pytest.mark.parametrize("seed", seeds(2, 6))
def test_integer_weights_equal_repeated_rows(seed, options):
    X, y = random_table(seed, rows=60)
    times = np.random.default_rng(seed).integers(0, 4, len(y))
    weighted = id3.ID3Classifier(**options).fit(X, y, times)
    repeated = id3.ID3Classifier(**options).fit(np.repeat(X, times).tolist(), np.repeat(y, times))
    assert id3.export_text(weighted) == id3.export_text(repeated)


@pytest.mark.parametrize("seed", seeds(10, 25))
def test_two_classes_get_the_best_of_all_groupings(seed):
    rng = random.Random(seed)
    X, y = [{"v": rng.choice("abcdefg")} for _ in range(50)], rng.choices("pq", k=50)
    best = reference.best_grouping_gain([(x, label, 1) for x, label in zip(X, y)], "v")
    model = id3.ID3Classifier(split="binary").fit(X, y).model_
    assert len(model.tree.children(0)) == 2
    assert model.gain[0] == pytest.approx(best)


@pytest.mark.parametrize("seed", seeds(20, 60))
def test_a_limit_on_branches_still_gets_the_best_allowed_grouping(seed):
    rng, least = random.Random(seed), 8 + seed % 7
    X = [{"v": v} for v in rng.choices("abcdefg", [1, 1, 2, 3, 8, 9, 1], k=30)]
    y = ["p", "q", *rng.choices("pq", k=28)]
    best = reference.best_grouping_gain([(x, label, 1) for x, label in zip(X, y)], "v", least)
    model = id3.ID3Classifier(split="binary", min_samples_leaf=least).fit(X, y).model_
    assert (model.gain[0] if model.tree.children(0) else None) == pytest.approx(best)


@pytest.mark.parametrize("n_small", [1, 20])
def test_all_groupings_are_tried_when_no_sorted_cut_is_allowed(n_small):
    counts = {"a": (0, 1), "b": (0, 3), "c": (6, 2), "d": (2, 7)}
    if n_small > 1:  # one large value sorts between many small ones
        counts = {"large": (10, 10)} | {f"v{i}": (i % 2, 1 - i % 2) for i in range(n_small)}
    X, y = zip(*(([v], c) for v, both in counts.items() for c in (0, 1) for _ in range(both[c])))
    least = len(y) // 2
    model = id3.ID3Classifier(split="binary", min_samples_leaf=least, categorical_features="all")
    assert sorted(model.fit(X, y).tree_.counts.rows[1:]) == [least, len(y) - least]


def test_class_weights_do_not_count_as_rows():
    X, y = id3.read_table(DATASETS / "churn.csv", ignore="customer")
    model = id3.ID3Classifier(class_weight={"yes": 20}, min_samples_leaf=10).fit(X, y)
    assert np.unique(model.apply(X), return_counts=True)[1].min() >= 10
    assert model.model_.counts_at(0) == y.value_counts().to_dict()


def test_limits_may_be_shares_of_the_rows():
    X, y = id3.read_table(DATASETS / "churn.csv", ignore="customer")
    as_shares = id3.ID3Classifier(min_samples_leaf=0.0101, min_samples_split=0.1).fit(X, y)
    as_rows = id3.ID3Classifier(min_samples_leaf=7, min_samples_split=60).fit(X, y)
    assert id3.export_text(as_shares) == id3.export_text(as_rows)


@pytest.mark.parametrize("seed", range(10))
def test_gain_ratio_is_not_fooled_by_a_column_of_many_values(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, 200)
    X = {
        "noise": [f"v{i}" for i in rng.integers(0, 80, 200)],
        "real": y ^ (rng.random(200) < 0.25),
    }
    assert id3.ID3Classifier("gain_ratio").fit(X, y).tree_.feature[0] == 1


@pytest.mark.parametrize("seed", seeds(4, 15))
def test_grouped_trees_fit_as_closely_as_multiway_ones(seed, any_counting):
    X, y = random_table(seed)
    grouped, multiway = (id3.ID3Classifier(split=s).fit(X, y) for s in ("binary", "multiway"))
    assert grouped.predict_proba(X) == pytest.approx(multiway.predict_proba(X))


@pytest.mark.parametrize("weights", [None, {0: 2.5}])
@pytest.mark.parametrize("criterion", ["entropy", "gini"])
@pytest.mark.parametrize("n_classes", [2, 3, 6])
def test_same_predictions_as_scikit_learn(n_classes, criterion, weights):
    rng = np.random.default_rng(n_classes)
    X = np.c_[rng.normal(size=(3000, 4)), rng.integers(0, 2, (3000, 2))].astype(np.float32)
    y = (
        (X[:, 0] + X[:, 1] * X[:, 4] + rng.normal(size=3000)).argsort().argsort()
        * n_classes
        // 3000
    )
    limits = {"max_depth": 4, "min_samples_leaf": 60}  # small nodes have ties
    limits |= {"criterion": criterion, "class_weight": weights}
    ours = id3.ID3Classifier(**limits).fit(X[:2000], y[:2000])
    theirs = DecisionTreeClassifier(**limits).fit(X[:2000], y[:2000])
    assert ours.predict_proba(X[2000:]) == pytest.approx(theirs.predict_proba(X[2000:]))
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)


@pytest.mark.parametrize(
    "values",
    [
        [1.5, math.nextafter(1.5, 2), 1.5 + 1e-12, 1.5 + 1e-7],
        [-math.inf, -1e308, -0.5, 5e-324, 1e308, 1.7e308, math.inf],
        [-math.inf, 0.0, math.inf],
        [1e15 + 0.5, 1e15 + 1, 1e15 + 1.5],
        np.sort(np.random.default_rng(0).lognormal(0, 9, 200)).tolist(),
    ],
)
def test_printed_thresholds_keep_every_value_on_its_side(values):
    X, y = [[value] for value in values], [i % 2 for i in range(len(values))]
    model = id3.ID3Classifier().fit(X, y)
    assert model.predict(X).tolist() == y
    for value, end in zip(values, model.apply(X)):
        for node in model.tree_.path(end)[1:]:
            _, above, at_most, _ = condition_into(model.model_, node)
            assert value > float(str(above)) if above else value <= float(str(at_most))


def test_a_value_equal_to_a_printed_threshold_takes_the_lower_branch():
    for tenths in range(1, 200):
        model = id3.ID3Classifier().fit([[(tenths - 1) / 10], [(tenths + 1) / 10]], ["low", "high"])
        if model.model_.schema.columns[0].kind == "numeric":
            assert f"<= {tenths / 10:g} " in id3.export_text(model)
            assert model.predict([[tenths / 10]]) == ["low"]


def test_constant_columns_are_never_tested():
    X = np.zeros((6000, 150), int)
    X[:, -2:] = np.random.default_rng(0).integers(0, 2, (6000, 2))
    assert id3.ID3Classifier().fit(X, X[:, -1]).tree_.feature.tolist() == [149, -1, -1]


@pytest.mark.parametrize("options", [{}, {"split": "binary"}, {"categorical_features": []}])
def test_a_million_fractional_weights_do_not_make_a_constant_divide(options):
    row = np.arange(10**6)
    X = np.c_[0 * row, row % 2, row // 2 % 2]
    model = id3.ID3Classifier(class_weight={0: 1, 1: 2.3}, max_depth=2, **options)
    assert model.fit(X, X[:, 1] ^ X[:, 2]).tree_.feature[:3].tolist() == [1, 2, 2]


def test_a_split_can_test_only_whether_a_value_is_missing():
    model = id3.ID3Classifier().fit([[2.5], [2.5], [None]], ["a", "a", "b"])
    assert model.predict([[99], [None]]).tolist() == ["a", "b"]
    assert "x0 is not missing" in id3.export_text(model)


@pytest.mark.slow
def test_depth_has_no_limit(tmp_path):
    X, y = chain(1100)
    id3.save(id3.ID3Classifier().fit(X, y), tmp_path / "deep.json")
    model = copy.deepcopy(pickle.loads(pickle.dumps(id3.load(tmp_path / "deep.json"))))
    assert model.get_depth() == 1100
    assert model.predict(X).tolist() == y
    assert len(model.explain(X[-1:])[0].conditions) == 1100
    for export in id3.export_text, id3.export_rules, id3.export_sql, id3.export_python:
        assert "f1099" in export(model)
    assert "collapsed" in id3.export_mermaid(model)
    id3.draw(model, tmp_path / "deep.svg", X[-1])
    assert "collapsed" in (tmp_path / "deep.svg").read_text(encoding="utf-8")


def test_pessimistic_error_estimates_match_the_c45_book():
    # C4.5 (1993), chapter 4: U(0, 6) = 0.206, U(0, 9) = 0.143, U(0, 1) = 0.750, U(1, 16) = 0.157.
    rows = np.array([6, 9, 1, 16])
    rates = expected_errors(rows, np.array([0, 0, 0, 1]), 0.25) / rows
    assert rates == pytest.approx([0.206, 0.143, 0.750, 0.157], abs=0.003)
    X, y = [["n"]] * 6 + [["y"]] * 9 + [["u"]], ["d"] * 15 + ["r"]
    assert id3.ID3Classifier(prune=True).fit(X, y).get_n_leaves() == 1


def test_less_confidence_prunes_more():
    X, y = id3.read_table(DATASETS / "tic-tac-toe.csv")
    leaves = [
        id3.ID3Classifier(prune=True, confidence=c).fit(X, y).get_n_leaves()
        for c in (0.01, 0.1, 0.5)
    ]
    assert leaves[0] < leaves[1] < leaves[2] < id3.ID3Classifier().fit(X, y).get_n_leaves()


@pytest.mark.parametrize("noise", ["numeric", "many categories"])
def test_pruning_stops_noise_with_many_values_from_winning(noise):
    wins = {False: 0, True: 0}
    for seed in range(30):
        rng = np.random.default_rng(seed)
        y, codes = rng.integers(0, 2, 200), rng.integers(0, 40, 200)
        weak = np.where(rng.random(200) < 0.15, y, rng.integers(0, 2, 200))
        X = {
            "noise": rng.random(200) if noise == "numeric" else [f"v{i}" for i in codes],
            "weak": weak,
        }
        for prune in wins:
            wins[prune] += id3.gain_table(X, y, split="binary", prune=prune).name[0] == "noise"
    assert wins[True] <= 2 < 12 <= wins[False]


def test_bins_hold_about_equal_rows():
    X, y = [[i**3 + 0.5] for i in range(100)], [i % 2 for i in range(100)]
    model = id3.ID3Classifier(max_bins=4).fit(X, y)
    assert np.unique(model.apply(X), return_counts=True)[1].tolist() == [25] * 4


def test_a_huge_batch_is_not_scanned_once_for_each_of_its_children(monkeypatch):
    monkeypatch.setattr(tuning, "cells_in_a_batch", 10)
    real_batches, sizes = memory.MemoryRows.batches, []

    def counted(rows, children):
        """Call the real MemoryRows.batches, and record how many boundaries it returns."""
        sizes.append(len(batches := real_batches(rows, children)))
        return batches

    monkeypatch.setattr(memory.MemoryRows, "batches", counted)
    X = [{"wide": f"v{i % 50}", "a": "xy"[i // 50 % 2]} for i in range(400)]
    y = [f"c{i % 50}{i // 50 % 2}" for i in range(400)]
    assert_same_tree(id3.ID3Classifier().fit(X, y), reference.fit(X, y))
    assert 2 < max(sizes) < 11


def test_a_fit_calls_the_builder_and_the_textbook_formulas():
    X, y = id3.read_table(DATASETS / "play-tennis.csv")
    with cProfile.Profile() as profile:
        id3.ID3Classifier().fit(X, y)
    called = {(Path(file).name, name) for file, _, name in pstats.Stats(profile).stats}
    assert {
        ("builder.py", "id3"),
        ("gain.py", "entropy"),
        ("gain.py", "information_gain"),
    } <= called


@pytest.mark.parametrize("criterion", ["gain", "gini", "error"])
@pytest.mark.parametrize("n_classes", [2, 6])
def test_shared_wide_codes_give_the_tree_of_the_reference(n_classes, criterion, monkeypatch):
    """A column of more than 255 values makes the batches of rows share one array of codes."""
    monkeypatch.setattr(tuning, "cells_in_a_batch", 300)
    monkeypatch.setattr(tuning, "cuts_to_score_at_once", 7)
    rng = random.Random(n_classes)
    X = [{"x": rng.random(), "v": rng.choice("abc")} for _ in range(270)]
    y = [(int(4 * x["x"]) + (x["v"] == "a") + (rng.random() < 0.2)) % n_classes for x in X]
    options = {"criterion": criterion, "max_depth": 4}
    assert_same_tree(id3.ID3Classifier(**options).fit(X, y), reference.fit(X, y, **options))
