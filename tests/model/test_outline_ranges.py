"""Ranges and all four comparison signs in an outline."""

import operator
import pickle
import random
import warnings

import numpy as np
import pytest

import id3
from id3.model.condition_text import (
    Comparison,
    ParsedCondition,
    format_comparisons,
    parse_condition,
)
from id3.model.paths import Paths
from tests.helpers import DATASETS, random_table, seeds
from tests.model.test_outline import NAMES, OPTIONS, fitted, tricky_table

COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def printed_conditions(model):
    """Return the conditions of the printed tree, indented by depth."""
    lines = id3.export_text(model).splitlines()[1:]
    lines = [line.partition("  (")[0].partition(" →")[0] for line in lines]
    return [line.translate(str.maketrans("│├└─", "    "))[4:] for line in lines]


def as_outline(conditions):
    """Return an outline with each condition below the previous one, ending in a leaf."""
    return "\n".join("  " * depth + text for depth, text in enumerate(conditions)) + " ->"


def test_sibling_ranges_become_a_chain_of_two_way_splits():
    X, y = {"tenure": np.arange(40) + 0.5}, [0, 1] * 20
    model = fitted(X, y, outline="tenure > 24 ->\ntenure <= 6 ->\n6 < tenure <= 24 ->")
    assert printed_conditions(model) == [
        "tenure <= 6",
        "tenure > 6",
        "    tenure <= 24",
        "    tenure > 24",
    ]


def test_a_gap_between_ranges_is_a_branch_that_the_learner_grows():
    x = np.arange(40) + 0.5
    with pytest.warns(UserWarning, match="gap between 'x <= 6' on line 1 and 'x > 24' on line 2"):
        model = id3.ID3Classifier(outline="x <= 6 ->\nx > 24 ->").fit({"x": x}, x > 15)
    assert printed_conditions(model) == [
        "x <= 6",
        "x > 6",
        "    x <= 24",
        "        x <= 15",
        "        x > 15",
        "    x > 24",
    ]


@pytest.mark.parametrize("limit", [0, 5, -2.5])
def test_strict_comparisons_are_exact_and_are_printed_as_written(limit):
    x = np.arange(-20, 20) / 2
    model = fitted({"x": x}, x > 3, outline=f"x < {limit} ->\nx >= {limit} ->")
    model = pickle.loads(pickle.dumps(model))
    assert printed_conditions(model) == [f"x < {limit}", f"x >= {limit}"]
    assert model.apply({"x": [np.nextafter(limit, -99), limit]}).tolist() == [1, 2]


@pytest.mark.parametrize("clock", ["", " 12:00:00"])
def test_a_strict_comparison_of_dates_excludes_the_limit_also_when_printed(clock):
    X, y = {"day": [f"2024-03-{day:02}{clock}" for day in range(1, 29)]}, [0, 1] * 14
    model = fitted(X, y, outline=f"day < 2024-03-10{clock} ->\nday >= 2024-03-10{clock} ->")
    again = fitted(X, y, outline=id3.export_text(model))
    assert model.tree_.counts.rows.tolist() == again.tree_.counts.rows.tolist() == [28, 9, 19]


def test_a_range_of_ordered_categories_is_one_branch(cli, write):
    table = write("size,y\n" + "S,a\nM,b\nL,b\nXL,a\n" * 3)
    outline = write("S < size < XL ->", "top.txt")
    assert (
        "size in {M, L}" in cli("fit", table, "--order", "size=S,M,L,XL", "--outline", outline).out
    )


def test_every_range_that_no_row_reaches_is_named():
    X, y = {"x": np.arange(10) + 0.5}, [0, 1] * 5
    model = id3.ID3Classifier(outline="x <= 5\n5 < x <= 50\n50 < x <= 60\nx > 60")
    with pytest.warns(UserWarning, match="'50 < x <= 60' on line 3, 'x > 60' on line 4"):
        model.fit(X, y)


@pytest.mark.parametrize("seed", seeds(30, 300))
def test_each_range_gets_exactly_the_rows_that_meet_it(seed):
    chance = random.Random(seed)
    x = np.array([*np.arange(0, 30, 0.5), np.nan, np.nan])
    limits = sorted(chance.sample(range(2, 28, 2), chance.randint(1, 4)))
    signs = [chance.choice([("<=", ">"), ("<", ">=")]) for _ in limits]
    lower = [[], *([(sign, limit)] for (_, sign), limit in zip(signs, limits))]
    upper = [*([(sign, limit)] for (sign, _), limit in zip(signs, limits)), []]
    ranges = chance.sample([a + b for a, b in zip(lower, upper)], chance.randint(1, len(lower)))
    with_missing = chance.randrange(len(ranges) + 1)

    lines, expected = [], []
    for index, tests in enumerate(ranges):
        comparisons = [Comparison(sign, str(limit)) for sign, limit in tests]
        lines.append(format_comparisons("x", comparisons, index == with_missing) + " ->")
        meets = np.all([COMPARE[sign](x, limit) for sign, limit in tests], axis=0)
        expected.append(meets | (np.isnan(x) & (index == with_missing)))
    options = chance.choice([{}, {"max_bins": 2}, {"accurate": True}, {"prune": True}])
    y = [chance.randrange(2) for _ in x]
    leaves = fitted({"x": x}, y, outline="\n".join(lines), **options).apply({"x": x})
    for meets in expected:
        assert (leaves == leaves[meets][0]).tolist() == meets.tolist()


def test_the_conditions_that_segments_prints_select_the_same_rows_as_an_outline(cli):
    X, y = id3.read_table(DATASETS / "churn.csv", ignore="customer")
    model = fitted(X, y, max_depth=4)
    id3.save(model, "model.json")
    segments = cli("segments", "model.json", "--format", "csv").rows()
    assert any(" < " in segment["conditions"] for segment in segments)
    for segment in segments:
        outline = as_outline(segment["conditions"].split(" and "))
        again = fitted(X, y, outline=outline, max_depth=1)
        assert int(segment["rows"]) in np.bincount(again.apply(X))


@pytest.mark.parametrize("seed", seeds(6, 90))
def test_the_merged_conditions_of_a_leaf_select_its_rows_as_an_outline(seed):
    X, y = tricky_table(seed) if seed % 2 else random_table(seed, rows=150)
    options = OPTIONS[seed % 2]
    model = fitted(X, y, max_depth=5, **options)
    paths, leaves = Paths(model.model_), model.apply(X)
    for leaf in np.unique(leaves)[-8:].tolist():
        with warnings.catch_warnings(action="ignore"):
            again = id3.ID3Classifier(outline=as_outline(paths.words(leaf)), max_depth=1, **options)
            new_leaves = again.fit(X, y).apply(X)
        in_leaf = leaves == leaf
        assert (new_leaves == new_leaves[in_leaf][0]).tolist() == in_leaf.tolist()


@pytest.mark.parametrize("name", [*NAMES, "<= 5", "a<b<c", "6"])
@pytest.mark.parametrize("or_missing", [False, True])
def test_printed_comparisons_are_parsed_back_whatever_the_column_is_called(name, or_missing):
    lower, upper = Comparison(">=", "-6"), Comparison("<", "1 day, 2:00:00")
    for comparisons in (lower,), (upper,), (lower, upper):
        text = format_comparisons(name, comparisons, or_missing)
        expected = ParsedCondition(name, comparisons=comparisons, or_missing=or_missing)
        assert parse_condition(text) == expected


@pytest.mark.parametrize("text", ["6<x<=24", "6 < x ≤ 24", "24 >= x > 6", "6 <x<= 24"])
def test_a_range_may_be_typed_in_several_ways(text):
    assert parse_condition(text) == parse_condition("6 < x <= 24")
