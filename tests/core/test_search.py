"""The search for the best small tree, which accurate=True and max_leaf_nodes start."""

import math
import random
from functools import cache

import numpy as np
import pandas as pd
import pytest

import id3
from id3.core.counting.counts import Bins
from id3.core.options import Options
from id3.core.search.rounding import roundest_between
from id3.data.tables.arguments import training_table
from id3.model.fitting import models_by_size, train
from id3.model.outline.distinctions import encode_table
from id3.model.storage.writing import to_json
from tests import reference
from tests.helpers import DATASETS, TENNIS, random_table, seeds


def label_bits(labels, n_classes):
    """Return the bits that encode the labels, if each is predicted from those before it."""
    seen, bits = {}, 0.0
    for position, label in enumerate(labels):
        bits -= math.log2((seen.get(label, 0) + 1 / n_classes) / (position + 1))
        seen[label] = seen.get(label, 0) + 1
    return bits


def leaf_cost(labels, n_classes):
    """Return the search's cost of a leaf with these labels: its errors plus its label bits."""
    return len(labels) - max(map(labels.count, labels)) + label_bits(labels, n_classes)


def least_cost(X, y, most_leaves):
    """Return the lowest cost of any tree on two-valued columns, by trying every tree.

    With three columns, the real search also sees every tree.
    """
    split_penalty, n_classes = math.log2(len(X[0])) + 1, len(set(y))

    def splits(rows):
        """Yield the two sides of the rows for each column that divides them."""
        for column in range(len(X[0])):
            sides = [tuple(i for i in rows if X[i][column] == value) for value in "ab"]
            if all(sides):
                yield sides

    def as_leaf(rows):
        """Return the bits that encode the labels of the rows with these indices."""
        return label_bits([y[i] for i in rows], n_classes)

    def as_subtree(sides, depth, price):
        """Return the fewest bits of a subtree that starts with a split into `sides`."""
        return price + sum(bits(side, depth - 1, price) for side in sides)

    @cache
    def bits(rows, depth, price):
        """Return the fewest bits of any tree on the rows, if each test costs `price` bits."""
        return min([as_leaf(rows), *(as_subtree(s, depth, price) for s in splits(rows) if depth)])

    @cache
    def cost(rows, depth, leaves):
        """Return the lowest cost of any tree on the rows, within limits on depth and leaves."""
        trees = (
            split_penalty + cost(a, depth - 1, k) + cost(b, depth - 1, leaves - k)
            for a, b in splits(rows)
            for k in range(1, leaves)
            if as_subtree((a, b), depth, split_penalty / 2) < as_leaf(rows)
        )
        return min([leaf_cost([y[i] for i in rows], n_classes), *trees])

    rows, depth = tuple(range(len(y))), most_leaves - 1
    return cost(
        rows, depth, most_leaves if bits(rows, depth, split_penalty) + 2 < as_leaf(rows) else 1
    )


@pytest.mark.parametrize("most", [2, 3, 5, None])
@pytest.mark.parametrize("seed", seeds(3, 8))
def test_the_search_finds_the_tree_with_the_lowest_cost(seed, most, any_counting):
    rng = random.Random(seed)
    X = [tuple(rng.choices("ab", k=3)) for _ in range(300)]
    odds = {row: [rng.random() ** 3 for _ in range(2 + seed % 2)] for row in sorted(set(X))}
    y = [rng.choices(range(len(odds[row])), odds[row])[0] for row in X]
    model = id3.ID3Classifier(accurate=True, max_leaf_nodes=most).fit(X, y)
    ends = model.apply(X)
    by_leaf = [np.array(y)[ends == end].tolist() for end in set(ends)]
    cost = sum(leaf_cost(labels, len(set(y))) for labels in by_leaf)
    cost += (len(by_leaf) - 1) * (math.log2(3) + 1)
    assert len(by_leaf) <= (most or 8)
    assert cost == pytest.approx(least_cost(X, y, most or 8))


@pytest.mark.parametrize("seed", range(12))
def test_a_searched_tree_has_correct_counts_limits_and_probabilities(seed):
    X, y = random_table(seed, rows=300)
    options = [{}, {"missing": "common"}, {"class_weight": "balanced"}][seed % 3]
    model = id3.ID3Classifier(max_leaf_nodes=6, min_samples_leaf=15, max_depth=3, **options)
    tree, ends = model.fit(X, y).tree_, model.apply(X)
    assert model.decision_path(X).sum(axis=0).tolist() == [tree.counts.rows.tolist()]
    assert (model.get_n_leaves() <= 6, model.get_depth() <= 3) == (True, True)
    assert tree.counts.rows.min() >= 15
    assert {len(tree.children(node)) for node in range(tree.node_count)} <= {0, 2}

    counts = tree.counts.dense(np.arange(tree.node_count), len(model.classes_))
    for end, found in zip(ends[:20], model.predict_proba(X[:20])):
        expected = counts[0] / 300
        for node in tree.path(end)[1:]:
            m = model.model_.smoothing[node]
            expected = (counts[node] + m * expected) / (counts[node].sum() + m)
        expected = expected / (counts[0] if "class_weight" in options else 1)
        assert found == pytest.approx(expected / expected.sum())
    assert (model.predict(X) == model.classes_[model.predict_proba(X).argmax(axis=1)]).all()


@pytest.mark.parametrize("seed", seeds(2, 6))
def test_the_counting_method_does_not_change_the_searched_tree(seed, any_counting, monkeypatch):
    X, y = random_table(seed, rows=200)
    found = to_json(id3.ID3Classifier(accurate=True, max_depth=3 + seed).fit(X, y).model_)
    monkeypatch.undo()
    assert found == to_json(id3.ID3Classifier(accurate=True, max_depth=3 + seed).fit(X, y).model_)


@pytest.mark.parametrize("rows", [200, pytest.param(2000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", ["few values", "many values", "numeric"])
def test_a_random_class_gives_one_leaf(kind, rows):
    leaves = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        codes = rng.integers(0, 3 if kind == "few values" else rows // 8, (rows, 6))
        X = rng.random((rows, 6)) if kind == "numeric" else np.char.add("v", codes.astype(str))
        model = id3.ID3Classifier(accurate=True).fit(X, rng.integers(0, 2, rows))
        leaves.append(model.get_n_leaves())
    assert leaves.count(1) >= 9


def test_looking_ahead_finds_the_rule_that_gain_alone_misses():
    X, y = id3.read_table(DATASETS / "monks-1.csv")
    part = X.sample(frac=0.7, random_state=0)
    model = id3.ID3Classifier(accurate=True).fit(part, y[part.index])
    assert (model.score(X, y), model.get_n_leaves() <= 12) == (1, True)


def test_a_textbook_table_is_not_one_leaf():
    X, y = id3.read_table(TENNIS)
    model = id3.ID3Classifier(max_leaf_nodes=8).fit(X, y)
    assert (model.get_n_leaves(), model.score(X, y)) == (5, 1)


def test_a_rare_class_keeps_the_test_that_raises_its_rate():
    X, y = [["east"]] * 50 + [["north"]] * 100, [1] * 16 + [0] * 134
    model = id3.ID3Classifier(accurate=True).fit(X, y)
    assert model.predict(X).tolist() == [0] * 150
    east, north = model.predict_proba([["east"], ["north"]])[:, 1]
    assert (east > 0.3, 0 < north < 0.01) == (True, True)


def test_small_whole_numbers_are_ordered():
    X, y = [[n] for n in range(6)] * 20, [n > 2 for n in range(6)] * 20
    model = id3.ID3Classifier(accurate=True).fit(X, y)
    assert (model.predict([[8]]).tolist(), model.count_unseen([[8]])) == ([True], {})


def test_rare_and_unseen_values_share_a_branch():
    rng = np.random.default_rng(0)
    cabin = [f"C{i // 2}" if i < 200 else None for i in range(900)]
    y = rng.random(900) < np.where(np.arange(900) < 200, 0.7, 0.3)
    model = id3.ID3Classifier(accurate=True).fit({"cabin": cabin}, y)
    assert "cabin is not missing → True" in id3.export_text(model)
    assert model.get_n_leaves() == 2
    assert model.predict({"cabin": ["Z9", None]}).tolist() == [True, False]


@pytest.mark.parametrize("side", [False, True])
def test_missing_values_go_to_the_better_side_of_a_threshold(side):
    X, y = [[i + 0.5] for i in range(100)] + [[None]] * 30, [False] * 50 + [True] * 50 + [side] * 30
    model = id3.ID3Classifier(accurate=True).fit(X, y)
    assert (model.get_n_leaves(), model.score(X, y)) == (2, 1)
    assert "or missing" in id3.export_text(model)


def test_one_leaf_is_explained(cli):
    rng = np.random.default_rng(0)
    pd.DataFrame(rng.choice([*"ab"], (400, 3)), columns=[*"pqy"]).to_csv("t.csv", index=False)
    said = cli("fit", "t.csv", "--accurate").out
    assert "no test within the limits does better than chance" in said
    assert (
        cli("fit", "t.csv", "--accurate", "--root", "q", "--format", "json").json()["root"] == "q"
    )


def test_steps_shows_the_costs_and_the_rows_of_each_node(cli):
    table, options = DATASETS / "churn.csv", ["--max-leaves", 4]
    calculation = cli("steps", table, *options).out
    assert "cost of best tree" in calculation
    assert "the best tree of at most 4 leaves under it has the least cost" in calculation
    boxes = [
        line.rpartition("  (")[2][:-1]
        for line in cli("fit", table, *options).out.split("\n\n")[0].split("\n")
    ]
    assert [
        line.split(": ")[1]
        for line in calculation.split("\n")
        if line[:1].isdigit() and " rows: " in line
    ] == boxes


def test_where_picks_a_node_of_the_searched_tree(cli):
    whole = cli("steps", TENNIS, "--accurate").out
    part = cli("steps", TENNIS, "--accurate", "--where", "Outlook=Sunny").out
    assert part.split("\n\n")[0] in whole
    assert "No node" in cli("steps", TENNIS, "--accurate", "--where", "Wind=Weak", status=2).err


@pytest.mark.parametrize(
    "other",
    [
        ["--prune"],
        ["--split", "auto"],
        ["--split", "multiway"],
        ["--criterion", "gini"],
        ["--validation", TENNIS],
    ],
)
def test_options_that_cannot_be_combined_are_named(other, cli):
    message = cli("fit", TENNIS, "--max-leaves", 4, *other, status=2).err
    assert f"{other[0]} cannot be combined with --max-leaves" in message


def test_the_gain_of_a_searched_root_matches_the_reference():
    X, y = random_table(3, rows=200)
    rows = [(x, label, 1) for x, label in zip(X, y)]
    model = id3.ID3Classifier(max_leaf_nodes=2).fit(X, y).model_
    sides = {side: [] for side in model.tree.children(0)}
    for row, end in zip(rows, id3.ID3Classifier.from_model(model).apply(X)):
        sides[end].append(row)
    assert model.gain[0] == pytest.approx(reference.gain(rows, sides))


@pytest.mark.parametrize("classes", [7, 20])
@pytest.mark.parametrize("rows", [60, 100, pytest.param(400, marks=pytest.mark.slow)])
def test_noise_of_many_classes_gives_one_leaf(rows, classes):
    leaves = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        X = rng.random((rows, 6)) if seed % 2 else rng.choice([*"abc"], (rows, 6))
        model = id3.ID3Classifier(accurate=True).fit(X, rng.integers(0, classes, rows))
        leaves.append(model.get_n_leaves())
    assert leaves == [1] * 4


@pytest.mark.parametrize("size", [{"accurate": True}, {"max_leaf_nodes": 40}])
@pytest.mark.parametrize("seed", seeds(2, 6))
def test_the_noise_below_a_true_test_is_not_memorised(seed, size):
    rng = np.random.default_rng(seed)
    X = rng.random((300, 6))
    y = np.where(X[:, 0] > 0.5, 0, rng.integers(1, 20, 300))
    assert 2 <= id3.ID3Classifier(**size).fit(X, y).get_n_leaves() <= 4


def test_a_small_table_of_many_classes_keeps_its_rare_ones():
    y = np.repeat(np.arange(8), [40, 20, 12, 8, 4, 3, 2, 2])
    X = np.where(y[:, None] == np.arange(16), "has", "lacks")
    assert id3.ID3Classifier(accurate=True).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize(
    ("times", "size", "measure", "first"),
    [
        (1, ["--accurate"], "gain ratio", "marks_c"),
        (1, ["--max-leaves", 8], "gain", "halves"),
        (10, ["--accurate"], "gain", "halves"),
    ],
)
def test_small_classes_use_gain_ratio_if_leaves_are_not_limited(
    times, size, measure, first, cli, tmp_path
):
    rows = ["p,no,a"] * 10 + ["q,no,a", "p,no,b"] + ["q,no,b"] * 10 + ["p,yes,c"] * 2
    table = tmp_path / "classes.csv"
    table.write_text("\n".join(["halves,marks_c,class", *rows * times]))
    calculation = cli("steps", table, *size, "--depth", 0).out
    assert f"tests with the highest {measure} after the penalty" in calculation
    assert calculation.split("its leaves\n")[1].startswith(first)


@pytest.mark.parametrize("seed", seeds(2, 6))
def test_the_cut_is_exact_however_many_values_there_are(seed, any_counting):
    rng = np.random.default_rng(seed)
    x = rng.lognormal(size=3000)
    y = x > rng.choice(x)
    x[rng.random(3000) < seed % 2 / 10 * y] = np.nan
    X = {"noise": rng.random(3000), "x": x}
    model = id3.ID3Classifier(max_leaf_nodes=8).fit(X, y)
    assert (model.get_n_leaves(), model.score(X, y)) == (2, 1)


@pytest.mark.parametrize("width", [2, 3, 9, 64, 65, 66, 127, 128, 1000])
def test_bins_are_few_and_sorted_and_missing_values_have_their_own(width):
    code, attribute = np.arange(width), np.zeros(width, int)
    bins = Bins.of(np.array([width]), 63)
    last = bins.last_code(number := bins.of_codes(code, attribute), attribute)
    assert number.max() <= 63
    assert last.tolist() == [
        code[number == n].max() for n in range(number.max() + 1) for _ in code[number == n]
    ]
    assert last[-2] == width - 2


@pytest.mark.parametrize(
    ("below", "above", "written"),
    [
        (5, 6, "5"),
        (20.575, 21.075, "21"),
        (549, 550, "549"),
        (3 * 0.1, 0.4, "0.35"),
        (2.989, math.inf, "3"),
        (-0.31, 0.02, "0"),
        (-7.26, -7.21, "-7.25"),
        (48_750, 51_200, "50000"),
        (0.1, math.nextafter(0.1, 1), "0.1"),
        ("2024-03-04", "2024-03-05", "2024-03-04"),
        ("2024-03-04 21:10:07", "2024-03-05 06:00:00", "2024-03-05 00:00:00"),
        ("09:14:41", "09:16:12", "09:15:00"),
    ],
)
def test_a_threshold_is_the_roundest_number_that_separates_the_rows(below, above, written):
    is_text = isinstance(below, str)
    lowest = ("00:00:01" if below[2] == ":" else "2020" + below[4:]) if is_text else below - 100.5
    X, y = {"x": [lowest, below, above] * 30}, [0, 0, 1] * 30
    model = id3.ID3Classifier(accurate=True).fit(X, y)
    assert f"x <= {written} → 0" in id3.export_text(model)
    assert model.score(X, y) == 1
    assert is_text or model.tree_.threshold[0] == float(written)


def test_no_rounder_number_separates_the_rows():
    rng = random.Random(0)
    for _ in range(300):
        low = rng.randrange(-3000, 3000)
        high = low + int(10 ** rng.uniform(0, 3.5))
        found = round(roundest_between(low / 100, (low + high) / 200, high / 100) * 100)
        assert low <= found < high
        roundest = max(step for step in (1, 10, 100, 1000) if -(-low // step) * step < high)
        assert found % roundest == 0


@pytest.mark.parametrize("seed", range(4))
def test_one_search_gives_the_tree_of_every_size(seed):
    dataset = encode_table(training_table(*random_table(seed, rows=200)), Options(accurate=True))
    sizes = [2, 3, 5, 9]
    for size, model in zip(sizes, models_by_size(dataset, Options(), sizes)):
        alone = train(dataset, Options(max_leaf_nodes=size))
        assert id3.export_text(model) == id3.export_text(alone)
