"""The step-by-step calculation: its numbers, its explanations, and the --where option."""

import random
import re

import pytest

import id3
from id3.calculations.records import calculate_gains, calculate_tree
from id3.calculations.where import select_rows
from id3.core.options import Options
from id3.data.roles import Roles
from id3.data.tables.arguments import training_table
from id3.data.tables.dataset import TrainingTable
from id3.data.tables.frames import to_column, to_frame
from id3.model.outline.distinctions import encode_table
from tests import reference
from tests.helpers import DATASETS, TENNIS, random_table


def test_the_gain_of_wind_matches_the_hand_calculation(cli):
    for text in (
        cli("steps", TENNIS).out,
        cli("gain", TENNIS, "--steps").out,
        id3.steps(*id3.read_table(TENNIS)),
    ):
        assert "H = -(9/14) log2(9/14) - (5/14) log2(5/14) = 0.940" in text
        assert "Weak: 6 Yes, 2 No; H = -(6/8) log2(6/8) - (2/8) log2(2/8) = 0.811" in text
        assert "weighted average = (6/14) × 1.000 + (8/14) × 0.811 = 0.892" in text
        assert "gain = 0.940 - 0.892 = 0.048" in text


@pytest.mark.parametrize(
    ("table", "options", "sentence"),
    [
        ("play-tennis", [], "5 rows (1, 2, 8, 9, 11): 2 Yes, 3 No"),
        ("play-tennis", ["--max-depth", 1], "The node is at the depth limit, 1."),
        ("play-tennis", ["--min-samples-split", 6], "fewer than the 6 rows"),
        ("play-tennis", ["--min-samples-leaf", 8], "at least 8 rows in each branch"),
        ("play-tennis", ["--min-gain", 0.3], "No allowed split gains 0.3"),
        ("play-tennis", ["--criterion", "gain-ratio"], "gain ratio = (0.247/1.577) = 0.156"),
        ("play-tennis", ["--split", "binary"], "Rain, Sunny: 5 Yes, 5 No"),
        ("weather-numeric", ["--min-samples-leaf", 8, "--split", "binary"], "at least 8 rows"),
        ("restaurant", [], "the column that comes first in the table is chosen"),
        ("restaurant", [], "No rows here have Cuisine = French, so such an example stops"),
        ("restaurant", ["--max-depth", 0], "The most common classes are tied"),
        ("weather-numeric", [], "84 (0.113)"),
        ("contact-lenses", ["--prune"], "so pruning replaces the"),
        ("tic-tac-toe", [], "down to depth 3 are shown: 39 of 343 nodes"),
    ],
)
def test_each_decision_is_explained(table, options, sentence, cli):
    assert sentence in cli("steps", DATASETS / f"{table}.csv", *options).out


def test_where_shows_the_same_node_as_the_whole_calculation(cli):
    node = cli("steps", TENNIS, "--where", "Outlook=Rain").out.split("\n\n", 1)[1]
    assert node.startswith("Outlook = Rain\n")
    assert node in cli("steps", TENNIS).out


def test_digits_change_only_the_display(cli):
    short, long = (cli("steps", DATASETS / "contact-lenses.csv", "--digits", n).out for n in (1, 9))
    ignored = r"The last digit.*\n|[\d. ]"
    assert re.sub(ignored, "", short) == re.sub(ignored, "", long)


@pytest.mark.parametrize(
    "options",
    [
        Options(),
        Options("gain_ratio", "binary", True),
        Options(accurate=True),
        Options(missing="common"),
    ],
)
@pytest.mark.parametrize("seed", range(12))
def test_the_calculated_gains_match_the_tree_and_the_reference(seed, options):
    X, y = random_table(seed)
    calculation = calculate_tree(
        encode_table(TrainingTable(to_frame(X), to_column(y), "y", Roles()), options), options
    )
    for step in calculation.nodes:
        if calculation.model.tree.children(step.node):
            assert step.winner.column is calculation.model.column_at(step.node)
            assert step.winner.gain == pytest.approx(calculation.model.gain[step.node], abs=1e-11)
        for candidate in step.candidates:
            if detail := step.details.get(candidate.attribute):
                after = sum(
                    sum(b.counts.values()) * reference.entropy(b.counts.values())
                    for b in detail.branches
                )
                assert after / step.rows == pytest.approx(step.impurity - candidate.gain, abs=1e-11)
    rows = [(x, label, 1) for x, label in zip(X, y)]
    for candidate in calculation.nodes[0].candidates:
        detail = calculation.nodes[0].details.get(candidate.attribute)
        for threshold, gain in detail.thresholds if detail and options.missing == "branch" else []:
            sides = reference.partition(
                rows, lambda x, c=candidate, t=threshold: reference.side(x[c.column.name], t.value)
            )
            assert gain == pytest.approx(reference.gain(rows, sides), abs=1e-11)


def test_markdown_escapes_names_and_values():
    steps = id3.steps({"$a$": ["<b>*x*</b>", "a|b"]}, ["p", "q"], format="markdown")
    assert steps == steps._repr_markdown_()
    assert (
        r"$H = - \frac{1}{2} \log_2 \frac{1}{2} - \frac{1}{2} \log_2 \frac{1}{2} = 1.000$" in steps
    )
    assert r"&lt;b&gt;\*x\*&lt;/b&gt;" in steps
    assert r"a\|b" in steps
    assert "$a$" not in steps


def test_long_names_that_differ_at_the_end_are_not_shortened_alike():
    stem = "How satisfied are you with the way that your manager handles "
    X = {stem + "praise": list("aabb"), stem + "blame": list("abab")}
    table = id3.steps(X, list("ppqq")).split("Entropy")[0]
    assert "handles praise" in table
    assert "handles blame" in table


@pytest.mark.parametrize("seed", range(20))
def test_where_treats_missing_values_as_the_tree_does(seed):
    generator = random.Random(seed)
    X = {name: generator.choices(["a", "b", "c", None], k=60) for name in "pqr"}
    y = generator.choices("xy", k=60)
    table = training_table(X, y)
    dataset = encode_table(table, options := Options(missing="common"))
    for node in calculate_tree(dataset, options).nodes[1:]:
        where = [re.sub(r" (?:= |in \{)(\w).*", r"=\1", clause) for clause in node.path]
        assert (
            calculate_gains(dataset, options, select_rows(table, where, options)).nodes[0].counts
            == node.counts
        )


def test_where_uses_the_balanced_class_weights_of_the_whole_table():
    X, y = id3.read_table(TENNIS)
    where = {"Outlook": "Sunny"}
    weights = {"Yes": 14 / 18, "No": 14 / 10}
    balanced = id3.steps(X, y, where=where, class_weight="balanced")
    assert balanced == id3.steps(X, y, where=where, class_weight=weights)
    assert "gain = 0.842 - 0.000 = 0.842" in balanced


def test_where_compares_exact_numbers_and_not_bins():
    X, y = {"x": [i + 0.5 for i in range(100)]}, [*"pq"] * 50
    assert id3.gain_table(X, y, where=["x<=30"], max_bins=4).attrs["rows"] == 30


def test_row_numbers_are_unchanged_by_a_row_with_zero_weight():
    assert "3, 7, 12, 13" in id3.steps(*id3.read_table(TENNIS), sample_weight=[0] + [1] * 13)


def test_a_column_of_counts_gets_a_hint(cli, write):
    assert "--count count" in cli("gain", write("a,count,y\nu,30,p\nv,2,p\nu,14,q\nv,30,q\n")).err
