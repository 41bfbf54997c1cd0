"""Outlines: giving the top of a tree, in its printed form, as an input."""

import pickle
import random
import warnings
from collections import Counter
from datetime import datetime, timedelta

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

import id3
from id3.core.options import Options
from id3.data.tables.arguments import training_table
from id3.model.fitting import fit
from id3.model.outline import parsing
from id3.model.outline.distinctions import encode_table
from id3.model.outline.writing import outline_with
from tests.helpers import AWKWARD, DATASETS, TENNIS, new_rows, random_table, seeds

CHURN = DATASETS / "churn.csv"
TRICKY = [
    *AWKWARD,
    *["a → b", "x->y", "{p}", "q}", "r, s", '"t"', "u  (3 v)", "(missing)", "w or missing"],
    *[
        " pad ",
        "… 3 more",
        "is missing",
        "<= 5",
        "two\\nlines",
        "c => d",
        "(4 x)",
        "├── y",
        "5'10\"",
        "= z",
    ],
]
NAMES = [
    "a = b",
    "x<5",
    "is in",
    "(n)",
    "p → q",
    "line\nbreak",
    '"',
    "| k",
    "m is filled",
    "a in",
    "- b",
    "*",
]
OPTIONS = [
    {},
    {"split": "binary"},
    {"missing": "common"},
    {"missing": "common", "split": "binary"},
    {"accurate": True},
    {"max_leaf_nodes": 5},
    {"max_leaf_nodes": 6, "missing": "common", "class_weight": "balanced"},
    {"prune": True, "criterion": "gain_ratio"},
    {"max_bins": 4, "min_samples_leaf": 3},
]


def tricky_table(seed):
    chance = random.Random(seed)
    X, y = random_table(seed, rows=150, words=TRICKY, classes=chance.sample(TRICKY, 3))
    X = [dict(zip((NAMES * 2)[seed % 12 :], row.values())) for row in X]
    for row, label in zip(X, y):
        lean = chance.random() + (label == y[0]) / 2
        start = datetime(2024, 1, 1) + timedelta(seconds=int(lean * 9e6))
        row["day"] = chance.choice([str(start.date())] * 9 + [None])
        row["moment"] = str(start + timedelta(days=chance.randrange(90)))
        row["mass"] = f"{lean * 10 + chance.random() * 9:.2f} kg"
        row["town"] = f"t{chance.randrange(40)}" if lean > 0.8 else chance.choice(["big", "old"])
    return X, y


def fitted(X, y, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of columns that look like identifiers
        warnings.filterwarnings("error", ".*outline")
        warnings.filterwarnings("ignore", "The outline leaves a gap")  # Gaps are allowed.
        return id3.ID3Classifier(**options).fit(X, y)


@pytest.mark.parametrize("seed", seeds(18, 450))
def test_a_printed_tree_fitted_again_prints_the_same(seed):
    X, y = tricky_table(seed)
    options = OPTIONS[seed % len(OPTIONS)]
    learned = fitted(X, y, **options)
    printed = id3.export_text(learned)
    again = fitted(X, y, outline=printed, **options)
    assert id3.export_text(again) == printed
    assert again.apply(X).tolist() == learned.apply(X).tolist()


@pytest.mark.parametrize("seed", seeds(3, 9))
def test_the_top_of_a_greedy_tree_grows_back_into_it(seed, any_counting):
    X, y = random_table(seed, rows=150)
    options = OPTIONS[seed % 3]
    top = id3.export_text(fitted(X, y, max_depth=2, **options))
    open_ended = "\n".join(line.partition(" → ")[0] for line in top.splitlines()[1:])
    whole, again = fitted(X, y, **options), fitted(X, y, outline=open_ended, **options)
    assert id3.export_text(again) == id3.export_text(whole)
    assert again.predict(new_rows(X, seed)).tolist() == whole.predict(new_rows(X, seed)).tolist()


@pytest.mark.parametrize("seed", seeds(9, 90))
def test_an_outline_fitted_to_another_table_gets_that_tables_counts(seed):
    X, y = tricky_table(seed)
    options = OPTIONS[seed % len(OPTIONS)] | {"max_leaf_nodes": None, "max_bins": None}
    printed = id3.export_text(fitted(X, y, **OPTIONS[seed % len(OPTIONS)]))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model = id3.ID3Classifier(outline=printed, **options).fit(X[::2] * 2, y[::2] * 2)
        reached = model.decision_path(X[::2] * 2).sum(axis=0).tolist()
    assert reached == [model.tree_.counts.rows.tolist()]


@pytest.fixture
def run_outline(cli, write):
    def run(outline, *options, table=TENNIS, command="fit", status=0):
        return cli(command, table, "--outline", write(outline, "top.txt"), *options, status=status)

    return run


def branches(result):
    """Return the lines of the printed tree, without the heading, the drawing and the counts."""
    tree = next(part for part in result.out.split("\n\n") if "  (" in part.split("\n")[0])
    lines = (line.partition("  (")[0] for line in tree.splitlines()[1:])
    return [line.translate(str.maketrans("│├└─", "    "))[4:] for line in lines]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_whole_output_of_fit_is_accepted_as_an_outline(encoding, cli, run_outline):
    printed = cli("fit", CHURN, "--max-leaves", 5)
    saved = printed.out.replace("\n", "\r\n").encode(encoding)
    assert branches(run_outline(saved, table=CHURN)) == branches(printed)


@pytest.mark.parametrize("options", [[], ["--max-leaves", 5], ["--prune"], ["--max-bins", 3]])
def test_the_splits_of_an_outline_survive_pruning_binning_and_the_search(options, run_outline):
    outline = "contract=Monthly\n\tmonthly_fee<=50\n\t\tsupport_calls\n\tmonthly_fee > 50 ->\n"
    found = branches(run_outline(outline, *options, table=CHURN))
    assert found[:2] == ["contract = monthly", "    monthly_fee <= 50"]
    assert found[2].startswith("        support_calls ")
    assert any(line.startswith("    monthly_fee > 50 → ") for line in found)
    assert any(line.startswith("contract != monthly") for line in found)
    assert "--max-leaves" not in options or sum("→" in line for line in found) <= 5 + 1


@pytest.mark.parametrize(
    "typed",
    [
        "Play\n|-- Outlook = Rain\n|   `-- Wind\n`-- Outlook = Sunny -> No",
        "Outlook\n  Outlook = Rain\n    Wind\n  Outlook = Sunny --> No",
        "- outlook=rain\n  - wind\n- outlook=sunny->",
        "Outlook == Rain (3 Yes, 2 No)\n\n\tWind\nOutlook = Sunny  (2 Yes, 3 No) →",
    ],
)
def test_bullets_tabs_and_ascii_drawings_give_the_same_tree(typed, run_outline):
    tidy = "Outlook = Rain\n    Wind\nOutlook = Sunny ->"
    assert branches(run_outline(typed)) == branches(run_outline(tidy))


def test_a_threshold_is_exactly_as_written():
    X, y = [[n + 0.5] for n in range(100)], [n > 70 for n in range(100)]
    for options in {}, {"max_bins": 2}, {"accurate": True}:
        model = fitted(X, y, outline="x0 <= 12.25 ->\nx0 > 12.25 ->", **options)
        assert model.tree_.counts.rows.tolist() == [100, 12, 88]
        assert model.apply([[12.25], [12.26]]).tolist() == [1, 2]


def test_ratings_are_numeric_or_categorical_as_the_outline_tests_them():
    X, y = [{"stars": n} for n in (1, 2, 3)] * 20, [*"abc"] * 20
    assert "stars <= 2" in id3.export_text(fitted(X, y, outline="stars <= 2"))
    assert "stars = 2" in id3.export_text(fitted(X, y, outline="stars = 2", accurate=True))


def test_spare_leaves_go_to_the_outline_branches_that_gain_most():
    chance = np.random.default_rng(0)
    side, x = chance.choice([*"abc"], 1500), chance.random(1500)
    y = np.where(side == "a", x > 0.5, np.where(side == "b", x > 0.97, False))
    outline = "side = a\nside = b\nside = c"
    for most, tests in (3, {}), (4, {1: 1}), (5, {1: 1, 2: 1}):
        tree = fitted({"side": side, "x": x}, y, outline=outline, max_leaf_nodes=most).tree_
        assert Counter(n for n in (1, 2, 3) if tree.children(n)) == tests
    with pytest.raises(id3.InputError, match=r"has 3 leaves.*the limit is 2.*max_leaf_nodes=3"):
        fitted({"side": side, "x": x}, y, outline=outline, max_leaf_nodes=2)


def test_root_is_an_outline_of_one_line(cli, run_outline):
    assert branches(run_outline("wind")) == branches(cli("fit", TENNIS, "--root", "Wind"))
    assert branches(run_outline("Wind ->")) == ["Wind = Strong → No", "Wind = Weak → Yes"]
    assert branches(run_outline("->")) == branches(run_outline("Play → Yes  (9 Yes, 5 No)")) == []
    assert (
        "cannot be combined with --outline" in run_outline("Wind", "--root", "Wind", status=2).err
    )


@pytest.mark.parametrize(
    ("outline", "said"),
    [
        (
            "Outlook = Sunny\n  Humidty",
            "line 2: The table has no column 'Humidty'. Did you mean 'Humidity'",
        ),
        (
            "Outlook = Rain\nOutlook = Suny",
            "line 2: 'Outlook' has no value 'Suny'. Did you mean 'Sunny'",
        ),
        ("Outlook in {Rain, Sunny}\nOutlook = Rain", "line 2: 'Outlook = Rain' overlaps"),
        ("Humidity <= 80\nHumidity > 75", "line 2: 'Humidity > 75' overlaps"),
        ("70 < Humidity <= 80\nHumidity >= 80", "line 2: 'Humidity >= 80' overlaps"),
        ("Humidity is missing\nHumidity < 3 or missing", "line 2: 'Humidity < 3 or missing' over"),
        ("Humidity is not missing\nHumidity < 3", "line 2: 'Humidity < 3' overlaps"),
        (
            "Outlook = Rain\nWind = Weak",
            "line 2: 'Wind = Weak' has the same indentation as 'Outlook = Rain'",
        ),
        ("Outlook\nWind", "line 2: 'Wind' has the same indentation as 'Outlook'"),
        ("Outlook\n  Wind", "line 1: The lines below 'Outlook' must be its branches"),
        ("Outlok\n  Wind = Weak", "line 1: The table has no column 'Outlok'"),
        ("Outlook = Rain or Sunny", "line 1: Do not join values with"),
        ("Outlook = Rain ->\n  Wind", "line 1: The arrow makes this line a leaf"),
        (
            "Outlook = Rain\n    Wind = Weak\n  Wind = Strong",
            "line 3: The indentation matches no line",
        ),
        (
            "Play  (9 Yes, 5 No)\n└── Outlook = Rain … 2 leaves folded  (3 Yes)",
            "line 2: This printed tree is collapsed",
        ),
        ("Outlook in {Rain, … 2 more}", "line 1: This printed tree is collapsed"),
        ("Humidity <= damp", "line 1: 'damp' is not a number"),
        ("Humidity < 80 and Wind = Weak", "line 1: A line can hold only one condition"),
        ("Humidity = 80", "line 1: 'Humidity' is numeric"),
        ("Outlook <= Rain", "line 1: 'Outlook' is categorical"),
        ("Outlook != Suny", "line 1: 'Outlook' has no value 'Suny'"),
        ("80 < Humidity <= 70", "line 1: No value is in the range"),
        ("Outlook = Rain and Wind = Weak", "line 1: A line can hold only one condition"),
        ("Play = Yes", "line 1: 'Play' is the class"),
    ],
)
def test_a_mistake_names_its_line(outline, said, run_outline):
    assert (
        f"--outline, {said}"
        in run_outline(outline, table=DATASETS / "weather-numeric.csv", status=2).err
    )


def test_a_branch_that_no_row_reaches_is_dropped(run_outline):
    result = run_outline(
        "Outlook = Snow\n  Wind\nOutlook = Rain ->\nOutlook in {Sunny, Overcast, Fog} ->"
    )
    assert branches(result) == ["Outlook in {Overcast, Sunny} → Yes", "Outlook = Rain → Yes"]
    assert "No training row reaches 'Outlook = Snow' on line 1" in result.err
    assert "The outline names 'Fog', which no training row has" in result.err


@pytest.mark.parametrize("options", [[], ["--accurate"]])
def test_a_test_that_no_row_meets_is_left_to_the_learner(options, cli, run_outline):
    result = run_outline("Wind = Gale ->", *options)
    assert branches(result) == branches(cli("fit", TENNIS, *options))
    assert "No training row reaches 'Wind = Gale'" in result.err


def test_the_values_that_no_line_names_are_not_saved_in_the_model():
    X = {"illness": ["flu"] * 50 + ["rare 1", "rare 2"] * 2}
    model = fitted(X, [0, 1] * 27, outline="illness = flu ->", max_depth=1)
    assert b"rare" not in pickle.dumps(model)
    assert model.apply({"illness": ["rare 2", "new"]}).tolist() == [2, 2]


def test_a_category_may_look_like_a_comparison():
    X, y = {"age": ["<=30", "31-40", ">40"] * 4}, [*"abc"] * 4
    model = fitted(X, y, outline="age<=30 ->\nage > 40 ->")
    assert "age = <=30 → a" in id3.export_text(model)
    assert model.score(X, y) == 1


def test_the_calculation_mentions_a_written_class_that_differs_from_the_majority(run_outline):
    calculation = run_outline(
        "Outlook = Overcast -> No\nOutlook = Sunny -> no", command="steps"
    ).out
    assert calculation.count("do not give the class written") == 1


def test_an_outline_that_is_too_deep_or_too_long_is_refused():
    deep = "".join(" " * n + "x <= 1\n" for n in range(parsing.MOST_DEPTH + 1))
    for outline, said in (deep, "1,000 tests deep"), ("x = 1\n" * 100_001, "100,000 lines"):
        with pytest.raises(id3.InputError, match=said):
            fitted({"x": [0.5, 1.5]}, [0, 1], outline=outline)
    allowed = deep[: deep.rindex("x")]
    assert fitted({"x": [0.5, 1.5]}, [0, 1], outline=allowed).get_depth() == parsing.MOST_DEPTH


def test_the_outline_is_never_overwritten(run_outline):
    assert "top.txt" in run_outline("Wind", "-o", "top.txt", command="steps", status=2).err


def test_the_calculation_compares_a_written_test_with_the_best_test(run_outline):
    outline = "Humidity <= 80\n  Outlook = Sunny ->\nHumidity > 80\n  Outlook"
    calculation = run_outline(outline, table=DATASETS / "weather-numeric.csv", command="steps").out
    assert (
        "Humidity was chosen by hand, and gains 0.152. ID3 would have chosen Outlook, which gains "
        "0.247." in calculation
    )
    assert "made a leaf by hand. ID3 would have stopped too." in calculation
    assert "would have chosen the same" in run_outline("Outlook", command="steps").out
    written = run_outline("Outlook = Sunny", command="steps").out
    assert "The test as it was written" in written
    assert "gain = 0.940 - 0.838 = 0.102" in written


def test_the_calculation_says_that_the_search_agrees_with_its_own_tree(cli, run_outline):
    printed = cli("fit", CHURN, "--max-leaves", 6).out
    calculation = run_outline(printed, "--max-leaves", 6, table=CHURN, command="steps").out
    assert calculation.count("The search would have chosen the same") == 4
    assert calculation.count("The search would have stopped too") == 5


def test_an_outline_survives_cloning_pickling_and_grid_search():
    X, y = id3.read_table(CHURN, ignore="customer")
    model = id3.ID3Classifier(outline="monthly_fee <= 50", max_leaf_nodes=4)
    grid = GridSearchCV(clone(model), {"outline": [model.outline, "contract"]}, cv=2).fit(X, y)
    again = pickle.loads(pickle.dumps(grid.best_estimator_))
    assert again.outline == grid.best_params_["outline"]
    assert id3.export_text(again) == id3.export_text(clone(again).fit(X, y))


def test_changing_one_node_keeps_the_rest_of_an_outline():
    table = training_table(*id3.read_table(TENNIS))

    def changed(outline, node, *lines):
        options = Options(outline=outline)
        return outline_with(fit(encode_table(table, options), options), node, lines)

    assert changed("->", 0, "Outlook ->") == "Outlook ->\n"
    two = changed("Outlook ->", 2, "Wind")
    assert two == "Outlook = Overcast ->\nOutlook = Rain\n    Wind\nOutlook = Sunny ->\n"
    expanded = two.replace("Wind", "Wind = Strong\n    Wind = Weak")
    assert changed(two, 3) == expanded.replace("Sunny ->", "Sunny")
    assert changed(None, 3, "->") == "Outlook = Overcast\nOutlook = Rain\nOutlook = Sunny ->\n"
    assert changed(two, 0) == ""


def test_a_class_after_an_arrow_that_the_leaf_does_not_predict_gives_a_warning(run_outline):
    outline = "Outlook = Overcast -> No\nOutlook = Sunny -> no  (3 No)\nOutlook = Rain -> Yesterday"
    warning = " ".join(run_outline(outline).err.split())
    assert "the leaf on line 1 predicts 'Yes', the leaf on line 3 predicts 'Yes'." in warning
    assert "line 2" not in warning
    assert "ignored" not in run_outline("Outlook = Overcast -> Yes\nOutlook = Sunny ->").err
