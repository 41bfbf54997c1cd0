"""The options that courses ask about, and the arithmetic that each shows."""

import numpy as np
import pandas as pd
import pytest

import id3
from tests.helpers import DATASETS, TENNIS, new_rows, random_table


@pytest.mark.parametrize(
    ("options", "form", "lines"),
    [
        (
            ["--criterion", "gini"],
            "text",
            ["Gini = 1 - (9/14)² - (5/14)² = 0.459", "0.459 - 0.343 = 0.116"],
        ),
        (["--criterion", "gini"], "markdown", [r"\left(\frac{9}{14}\right)^2"]),
        (["--criterion", "error"], "text", ["error = 1 - (9/14) = 0.357"]),
        (
            ["--root", "wind"],
            "text",
            ["Wind was chosen by hand", "would have chosen Outlook, which gains 0.247"],
        ),
        (
            ["--significance", 0.1],
            "text",
            ["= 2.800, with 1 degree of freedom, so p = 0.094", "p = 0.170"],
        ),
        (["--significance", 0.1], "latex", [r"\dfrac{\left(4 - 2.500\right)^2}{2.500}"]),
        (["--significance", 0.05], "text", ["No allowed split has p at most 0.05."]),
        (
            ["--class-weight", "No=2"],
            "text",
            ["9 Yes, 5 No, which weigh 9 Yes, 10 No", "(10/19) log2"],
        ),
    ],
)
def test_each_option_shows_its_calculation(options, form, lines, cli):
    calculation = cli("steps", TENNIS, *options, "--format", form).out
    assert [line for line in lines if line not in calculation] == []


@pytest.mark.parametrize(
    ("options", "root"),
    [
        (["--significance", 0.1], "Humidity"),
        (["--significance", 0.05], None),
        (["--root", "Temperature"], "Temperature"),
        (["--root", "Temperature", "--prune"], "Temperature"),
    ],
)
def test_significance_and_root_options_decide_the_first_test(options, root, cli):
    assert cli("fit", TENNIS, *options, "--format", "json").json()["root"] == root


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--root", "Wnd"], "no column 'Wnd'. Did you mean 'Wind'?"),
        (["--root", "Temperature", "--min-samples-leaf", 5], "cannot be tested first"),
        (["--significance", 5], "--significance must be between 0 and 1"),
        (["--prune", "--validation", TENNIS], "--prune and --validation are two ways to prune"),
        (["--class-weight", "Yse=2"], "--class-weight names 'Yse', which is none of the classes"),
        (["--class-weight", "Yes=-1"], "--class-weight must be"),
        (["--class-weight", "Yes"], "--class-weight"),
    ],
)
def test_invalid_options_are_explained(options, message, cli):
    assert message in cli("fit", TENNIS, *options, status=2).err


def test_the_chosen_test_and_the_gains_come_before_the_arithmetic(cli):
    calculation = cli("steps", DATASETS / "contact-lenses.csv").out
    assert (
        calculation.index("Tears wins")
        < calculation.index("attribute ")
        < calculation.index("Split on")
    )
    assert calculation.index("Split on") == calculation.index("Split on Tears")


def test_rounding_is_explained_once(cli):
    assert cli("steps", TENNIS).out.count("rounded only for display") == 1
    assert "rounded only" not in cli("steps", TENNIS, "--where", "Outlook=Overcast").out


def test_entropy_accepts_class_counts():
    assert id3.entropy(counts=[9, 5]) == pytest.approx(id3.entropy([1] * 9 + [0] * 5))
    assert id3.entropy(counts={"a": 0.5, "b": 0.5, "c": 0}) == 1
    for wrong in {"counts": [1, -1]}, {"counts": ["a"]}, {"counts": [0]}, {}:
        with pytest.raises(id3.InputError, match="counts"):
            id3.entropy(**wrong)


def test_a_missing_value_follows_the_most_common_value(cli, write):
    table = write(TENNIS.read_text() + ",Mild,Normal,Weak,Yes\n")
    calculation = cli("steps", table, "--missing", "common").out
    assert "value here, Rain, is used for 1 row with a missing value." in calculation
    # Wind was never missing in training. Under Rain, its most common value is Weak.
    cli("fit", table, "--missing", "common", "-o", "model.json")
    result = cli("predict", "model.json", "Outlook=", "Wind=")
    assert (result.predictions(), result.err) == (["Yes"], "")


def test_counts_as_weights_give_the_same_calculation_as_repeated_rows():
    X, y = id3.read_table(DATASETS / "tic-tac-toe.csv")
    rows = X.iloc[:, :3].assign(y=y)
    counted = rows.value_counts().reset_index()
    as_counts = id3.steps(
        counted.iloc[:, :3], counted["y"], sample_weight=counted["count"], depth=0
    )
    assert (
        as_counts.split("H =", 1)[1] == id3.steps(rows.iloc[:, :3], y, depth=0).split("H =", 1)[1]
    )


@pytest.mark.parametrize("seed", range(10))
def test_reduced_error_pruning_matches_its_definition(seed):
    X, y = random_table(seed, rows=80)
    held = new_rows(X, seed, 60)
    full = id3.ID3Classifier().fit(X, y)
    truth = np.where(np.arange(60) % 3, full.predict(held), y[:60])
    model, ends = full.model_, full.apply(held)

    def prune(node):
        """Return the numbers of errors and of leaves in a node's subtree after pruning."""
        wrong = [end for end, t in zip(ends, truth) if t != model.class_at(node)]
        as_leaf = sum(node in model.tree.path(end) for end in wrong)
        below = [prune(child) for child in model.tree.children(node)]
        errors = wrong.count(node) + sum(each for each, _ in below)
        return (errors, sum(n for _, n in below)) if below and errors < as_leaf else (as_leaf, 1)

    pruned = id3.ID3Classifier().fit(X, y, validation=(held, truth))
    assert ((pruned.predict(held) != truth).sum(), pruned.get_n_leaves()) == prune(0)


def test_validation_shows_each_nodes_errors(cli):
    table = pd.read_csv(TENNIS)
    table.assign(Play=table["Play"].where(table["Outlook"] != "Rain", "Yes")).to_csv(
        "v.csv", index=False
    )
    calculation = cli("steps", TENNIS, "--validation", "v.csv").out
    assert "give 2 errors with this split and 0 without it" in calculation
    assert "so pruning replaces the 2 leaves" in calculation
    assert cli("fit", TENNIS, "--validation", "v.csv", "--format", "json").json()["leaves"] == 4


@pytest.mark.parametrize("options", [{"split": "binary"}, {"accurate": True}])
def test_an_ordered_column_is_split_between_neighbouring_values(options):
    order = ["none", "low", "medium", "high", "extreme"]

    def frame(values):
        return pd.DataFrame({"risk": pd.Categorical(values, order, ordered=True)})

    X, y = frame(["none", "low", "medium", "extreme"] * 20), ["a", "a", "b", "b"] * 20
    model = id3.ID3Classifier(**options).fit(X, y)
    assert (model.predict(frame(order)).tolist(), model.get_n_leaves()) == ([*"aabbb"], 2)
    ends_alike = id3.ID3Classifier(**options).fit(X, ["a", "b", "b", "a"] * 20)
    assert ends_alike.get_n_leaves() == 3


def test_a_forced_root_works_in_a_fold_where_its_column_has_one_value():
    X, y = {"x": [*"u" * 20, "v"], "z": [*"pq" * 10, "p"]}, [*"aabb" * 5, "b"]
    assert id3.compare(X, y, root="x").models[2].name == "ID3 your options"


def test_a_minimum_leaf_size_above_the_table_size_gives_zero_gain():
    X = {"x": [1.5, 2.5, 3.5, 4.5]}
    assert id3.gain_table(X, [*"aabb"], min_samples_leaf=5)["gain"].tolist() == [0]


def test_where_puts_missing_numbers_in_the_most_common_bin():
    X, y = {"x": [1.5, 2.5, 3.5, 4.5, 5.5, 9.5, 9.5, None, None] * 5}, [*"aaaaabbaa"] * 5
    assert id3.gain_table(X, y, where="x>7.5", missing="common", max_bins=3).attrs["rows"] == 10
