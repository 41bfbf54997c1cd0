"""Expected rates against fresh samples, and the check of segments on new rows."""

import csv
import io
import json
import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import id3
from id3.data.schema import Column, ColumnKind
from id3.model.condition import Interval, OneOf, Threshold, condition_into, intersect_conditions
from id3.model.paths import Paths
from id3.support.statistics import wilson_limit
from tests.helpers import DATASETS, NO_BRANCH, awkward_case, random_table

KINDS = {"textbook": {}, "8 leaves": {"max_leaf_nodes": 8}, "accurate": {"accurate": True}}


def customers(seed, rows, strength=1.0):
    """Generate rows with two columns that predict the class by `strength`, and three of noise."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "tenure": rng.integers(1, 73, rows) * 1.0,
            "plan": rng.choice(["monthly", "yearly", "long"], rows, p=[0.5, 0.3, 0.2]),
            "region": rng.choice([*"abcde"], rows),
            "bill": rng.normal(60, 15, rows).round(1),
            "paper": rng.choice(["yes", "no"], rows),
        }
    )
    risk = strength * ((30 - X["tenure"]) / 18 + 1.5 * (X["plan"] == "monthly") - 0.7) - 1
    return X, np.where(rng.random(rows) < 1 / (1 + np.exp(-risk)), "left", "stayed")


def shortfall_in_the_top_decile(model, X, y, figure):
    found = id3.segments(model, "left", X=X, y=y).dropna(subset="new_rate")
    before = found["new_rows"].cumsum() - found["new_rows"]
    taken = (len(y) / 10 - before).clip(0, found["new_rows"])
    return np.average(found[figure] - found["new_rate"], weights=taken)


@pytest.fixture(scope="module")
def small():
    return id3.ID3Classifier(max_leaf_nodes=6).fit(*customers(0, 3000))


@pytest.fixture
def saved(small, tmp_path):
    id3.save(small, tmp_path / "small.json")
    return tmp_path / "small.json"


def as_csv(X, y=None):
    return (X if y is None else X.assign(**{"class": y})).to_csv(index=False)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.filterwarnings(f"ignore:.*{NO_BRANCH}")  # Only some of the trees give it.
def test_the_top_decile_of_fresh_rows_has_about_its_expected_rate(kind):
    fresh = {strength: customers(99, 6000, strength) for strength in (0, 0.5, 1)}
    shortfalls = {"expected": [], "rate": []}
    for seed in range(9):
        strength = seed % 3 / 2
        model = id3.ID3Classifier(**KINDS[kind]).fit(*customers(seed, 800, strength))
        for figure, found in shortfalls.items():
            found.append(shortfall_in_the_top_decile(model, *fresh[strength], figure))
    assert abs(np.mean(shortfalls["expected"])) < 0.025
    assert np.mean(shortfalls["rate"]) > (0.3 if kind == "textbook" else 0)


def test_a_table_without_noise_keeps_its_rates():
    X, _ = customers(0, 1000)
    y = np.where((X["tenure"] < 20) & (X["plan"] == "monthly"), "left", "stayed")
    found = id3.segments(id3.ID3Classifier().fit(X, y))
    assert found["expected"].to_numpy() == pytest.approx(found["rate"], abs=0.01)


def test_order_lift_and_cumulative_recall_follow_the_expected_rate():
    X, y = customers(0, 1500)
    model = id3.ID3Classifier().fit(X, y)
    found = id3.segments(model)
    assert found["expected"].round(12).is_monotonic_decreasing
    assert found["lift"].to_numpy() == pytest.approx(found["expected"] / (y == "left").mean())
    assert (found["probability"] == found["rate"]).all()
    with pytest.warns(UserWarning, match=NO_BRANCH):
        later = id3.segments(model, X=(fresh := customers(1, 6000))[0], y=fresh[1])
    hits = (later["new_rows"] * later["new_rate"].fillna(0)).cumsum()
    assert found["caught"].to_numpy() == pytest.approx(hits / hits.iloc[-1], abs=0.08)


def test_segments_keep_true_rates_whatever_the_class_weights(cli):
    X, y = customers(0, 1500)
    model = id3.ID3Classifier(max_leaf_nodes=6, class_weight={"left": 5}).fit(X, y)
    found = id3.segments(model)
    rates = pd.Series(y == "left").groupby(model.apply(X)).agg(["size", "mean"]).loc[found["node"]]
    assert found.attrs["positive"] == "left"
    assert found[["rows", "rate"]].to_numpy() == pytest.approx(rates.to_numpy())
    rate = found["expected"].to_numpy()
    assert found["probability"].to_numpy() == pytest.approx(5 * rate / (5 * rate + 1 - rate))
    assert set(found["probability"]) == set(model.predict_proba(X)[:, 0])
    assert found["caught"].iloc[-1] == 1
    id3.save(model, "model.json")
    assert id3.load("model.json").class_weight == {"left": 5}
    listed = cli("segments", "model.json", "--format", "json").json()["segments"]
    assert [" and ".join(each["conditions"]) for each in listed] == found["conditions"].tolist()
    first = cli("segments", "model.json", "--format", "csv").rows()[0]
    assert json.dumps(listed[0]["rows"]) == first["rows"]


def test_segments_of_many_classes_need_a_positive_class(cli, write):
    cli("fit", write("=a,y\n" + "p,k\nq,l\nr,m\n" * 99), "-o", "model.json")
    assert "class of interest with --positive" in cli("segments", "model.json", status=2).err
    first = cli("segments", "model.json", "--positive", "m", "--format", "csv").rows()[0]
    assert first["conditions"].lstrip("'\"").startswith("=a")
    assert not first["conditions"].startswith("=")
    assert float(first["lift"]) == pytest.approx(3, abs=0.05)


@pytest.mark.parametrize("seed", range(12))
def test_every_node_of_a_small_tree_predicts_its_majority_class(seed):
    X, y = random_table(seed, rows=[30, 200][seed % 2])
    model = id3.ID3Classifier(accurate=True).fit(X, y).model_
    nodes = np.arange(model.tree.node_count)
    counts = model.tree.counts.dense(nodes, len(model.schema.classes))
    assert (counts[nodes, model.label] == counts.max(axis=1)).all()
    assert model.probabilities(nodes)[:, 0] == pytest.approx(model.expected(0))


@pytest.mark.parametrize("seed", range(12))
def test_sparse_smoothing_equals_the_dense_formula(seed, monkeypatch):
    monkeypatch.setattr("id3.model.model._MOST_PROBABILITIES_CACHED", 0)
    X, y = random_table(seed, rows=60, classes=[*"pqrst"][: 2 + seed % 4])
    weights = [None, "balanced"][seed % 2]
    model = id3.ID3Classifier(class_weight=weights).fit(X, y).model_
    model = replace(model, saved_smoothing=4.0)  # Model format 2 had a fixed smoothing.
    nodes = np.arange(model.tree.node_count)
    rates = model.tree.counts.dense(nodes, len(model.class_rows)).astype(float)
    for node in nodes:
        rates[node] += 4 * rates[model.tree.parent[node]] if node else 0
        rates[node] /= rates[node].sum()
    rates /= model.class_rows if weights else 1
    rates /= rates.sum(axis=1, keepdims=True)
    assert model.probabilities(nodes[::-3]) == pytest.approx(rates[::-3])
    assert model.probability_of(1).tolist() == model.probabilities(nodes)[:, 1].tolist()
    assert model.label.tolist() == rates.round(9).argmax(axis=1).tolist()
    others = 1 + rates[:, 1:].round(9).argmax(axis=1)
    assert (model.labels_at_threshold(0, 0.83) == np.where(rates[:, 0] >= 0.83, 0, others)).all()


def is_inside_its_interval(model):
    """Return, for each node, whether every class's expected rate is in its Wilson interval."""
    n_classes = len(model.schema.classes)
    counts = model.tree.counts.dense(np.arange(model.tree.node_count), n_classes)
    rows = counts.sum(axis=1, keepdims=True)
    expected = np.column_stack([model.expected(label) for label in range(n_classes)])
    low, high = (wilson_limit(counts / rows, rows, end) for end in (0.025, 0.975))
    return ((low - 1e-8 <= expected) & (expected <= high + 1e-8)).all(axis=1)


def customers_in_classes(seed, rows, n_classes):
    """Generate customers, and divide those who left among several classes at random."""
    X, y = customers(seed, rows)
    reason = np.random.default_rng(seed).integers(0, n_classes - 1, rows).astype(str)
    return X, np.where(y == "left", np.char.add("left", reason), y)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("n_classes", [2, 3, 5])
def test_expected_rates_stay_inside_the_interval_of_their_own_rows(n_classes, class_weight):
    X, y = customers_in_classes(n_classes, 2500, n_classes)
    searched = id3.ID3Classifier(accurate=True, class_weight=class_weight).fit(X, y).model_
    assert searched.tree.n_leaves > 2
    assert is_inside_its_interval(searched).all()
    assert sum(map(searched.expected, range(n_classes))) == pytest.approx(1)

    textbook = id3.ID3Classifier(class_weight=class_weight).fit(X, y).model_
    for trust in 1.0, 0.5:
        has_enough_rows = trust * textbook.tree.counts.rows >= 50
        assert has_enough_rows.sum() > 10
        assert is_inside_its_interval(replace(textbook, calibration_slope=trust))[
            has_enough_rows
        ].all()


@pytest.mark.parametrize("options", [{}, {"max_leaf_nodes": 2}])
@pytest.mark.parametrize("trust", [1.0, 0.6])
def test_five_cases_in_270_rows_are_not_expected_to_be_many_more(options, trust):
    X = pd.DataFrame({"site": ["north"] * 270 + ["south"] * 1000})
    y = np.repeat(["cracked", "sound", "cracked", "sound"], [5, 265, 101, 899])
    model = id3.ID3Classifier(**options).fit(X, y).model_
    lowest = id3.segments(replace(model, calibration_slope=trust)).iloc[-1]
    assert lowest["rows"] == 270
    assert 5 / 270 < lowest["expected"] < 0.0427  # the upper end of Wilson's interval


def test_segments_explain_an_expected_rate_that_is_far_from_its_few_rows(cli, saved):
    id3.save(id3.ID3Classifier().fit(*customers(0, 300, strength=0)), "noise.json")
    assert "few independent rows" in cli("segments", "noise.json").out
    assert "few independent rows" not in cli("segments", saved).out


def test_the_shrinkage_is_noise_times_description_length_over_saved_bits():
    X = pd.DataFrame({"x": [1.5] * 40 + [2.5] * 40})
    y = np.repeat(["p", "q", "p", "q"], [32, 8, 8, 32])
    model = id3.ID3Classifier().fit(X, y).model_
    noise = (2 * 0.8 * 0.2) / 0.5  # the Gini index of the leaves, over that of the root
    description_bits = 1 + 5  # one to say that there is a split, and five for the threshold
    saved_bits = 80 * (1 + 0.8 * math.log2(0.8) + 0.2 * math.log2(0.2))
    shrinkage = noise * description_bits / saved_bits
    smoothing = 1 + 40 * shrinkage / (1 - shrinkage)
    assert model.expected(0)[1] == pytest.approx((32 + smoothing / 2) / (40 + smoothing))


def test_a_small_leaf_keeps_its_own_majority_class():
    X = pd.DataFrame({"site": ["north"] * 40 + ["south"] * 3})
    model = id3.ID3Classifier(max_leaf_nodes=2).fit(X, ["sound"] * 40 + ["cracked"] * 3)
    assert model.predict(X[-1:]).tolist() == ["cracked"]


def test_survey_weights_do_not_count_as_extra_rows():
    X, y = customers(0, 400, strength=0)
    weight = np.random.default_rng(0).integers(500, 3000, len(y))
    found = id3.segments(id3.ID3Classifier().fit(X, y, weight / weight.mean()), "left")
    assert found["expected"].max() < 0.45


def test_many_classes_need_little_memory():
    codes = np.arange(20_000) // 2
    X = pd.DataFrame({"a": (codes // 100).astype(str), "b": (codes % 100).astype(str)})
    model = id3.ID3Classifier(categorical_features="all").fit(X, [f"k{c}" for c in codes]).model_
    model = replace(model, options=replace(model.options, accurate=True))
    tracemalloc.start()
    expected, label = model.expected(7), model.label
    shares = model.probabilities(expected.argmax()[None])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10**7
    assert label[expected.argmax()] == shares.argmax() == 7


@pytest.mark.parametrize(
    "seeds", [range(4), pytest.param(range(4, 60), marks=pytest.mark.slow)], ids=["few", "many"]
)
@pytest.mark.filterwarnings(f"ignore:.*{NO_BRANCH}")  # Only some of the trees give it.
def test_fresh_rows_from_the_same_source_are_seldom_called_changed(seeds):
    verdicts = []
    for seed in seeds:
        X, y = customers(seed, [300, 1500][seed % 2], strength=seed // 2 % 2)
        new_X, new_y = customers(1000 + seed, 8000, strength=seed // 2 % 2)
        for options in KINDS.values():
            found = id3.segments(id3.ID3Classifier(**options).fit(X, y), X=new_X, y=new_y)
            verdicts.append(found.attrs["verdict"].startswith("The segments are stable"))
    assert np.mean(verdicts) > 0.9


def test_only_the_segment_whose_rate_changed_is_marked(small):
    X, y = customers(1, 3000)
    top = id3.segments(small).iloc[0]
    y[(small.apply(X) == top["node"]) & (np.arange(len(y)) % 2 == 0)] = "stayed"
    found = id3.segments(small, X=X, y=y)
    assert found["segment"][found["rate_moved"]].tolist() == [top["segment"]]
    assert not found["share_moved"].any()
    assert found.attrs["verdict"] == "Not all segments are stable: 1 rate changed significantly."


def test_a_change_spread_over_many_small_segments_is_detected():
    model = id3.ID3Classifier().fit(*customers(0, 1000, strength=0))
    X, y = customers(1, 1000, strength=0)
    y[:300] = "left"
    with pytest.warns(UserWarning, match=NO_BRANCH):
        assert "a group of segments together" in id3.segments(model, X=X, y=y).attrs["verdict"]


def test_the_counts_of_new_rows_agree_with_predict(cli, saved, small, write, either_parser):
    X, y = customers(1, 600)
    X.loc[:19, "plan"] = "weekly"
    y[-100:] = ""
    table = write(as_csv(X, y))
    data = cli("segments", saved, table, "--format", "json").json()
    segment = np.array([row["segment"] for row in cli("predict", saved, table, "--segment").rows()])
    assert data["stopped_early"] == (segment == "").sum() > 0
    index = 0
    for each in data["segments"]:
        inside = segment == str(each["segment"])
        assert (each["new_rows"], each["new_share"]) == (inside.sum(), inside.mean())
        assert each["new_rate"] == (y[inside & (y != "")] == "left").mean()
        assert each["new_low"] <= each["new_rate"] <= each["new_high"]
        index += (inside.mean() - each["rows"] / 3000) * math.log(inside.mean() / each["share"])
    assert data["drift"] == pytest.approx(index)
    with pytest.warns(UserWarning, match=NO_BRANCH):
        in_python = id3.segments(small, X=X, y=[label or None for label in y])
    assert in_python["new_rate"].tolist() == [each["new_rate"] for each in data["segments"]]
    assert cli("segments", saved, table).out.endswith(data["verdict"] + "\n")


@pytest.mark.parametrize(
    ("rows_that_arrive", "verdict"),
    [(0, "could not be checked"), (3, "Not all segments are stable")],
)
def test_segments_that_new_rows_do_not_reach_are_not_called_stable(rows_that_arrive, verdict):
    X = pd.DataFrame({"site": ["north", "south"] * 40})
    y = ["cracked", "sound"] * 40
    model = id3.ID3Classifier().fit(X, y)
    X.loc[rows_that_arrive:, "site"] = "east"
    with pytest.warns(UserWarning, match=NO_BRANCH):
        assert verdict in id3.segments(model, X=X, y=y).attrs["verdict"]


def test_a_few_labelled_rows_do_not_confirm_the_rates(small):
    X, y = customers(1, 600)
    found = id3.segments(small, X=X, y=[*y[:5], *[None] * 595])
    assert "Too few rows have a class" in found.attrs["verdict"]


def test_the_check_shows_the_rate_that_it_tests_against(cli, saved, write):
    table = write(as_csv(*customers(1, 600)))
    printed = cli("segments", saved, table).out.split("tested against")[1].splitlines()[1:]
    segments = cli("segments", saved, table, "--format", "json").json()["segments"]
    for each, line in zip(segments, printed):
        middle = np.median([each["expected"], each["rate"], each["new_rate"]])
        assert each["tested_rate"] == pytest.approx(middle)
        assert line.split()[5] == f"{middle:.1%}"


def test_the_check_fits_100_columns_and_keeps_every_condition(cli, write):
    X, y = customers(0, 3000)
    table = write(as_csv(X.add_prefix("a_long_name_for_the_column_that_holds_the_"), y))
    cli("fit", table, "--max-leaves", 6, "-o", "model.json")
    printed = cli("segments", "model.json", table).out
    assert max(map(len, printed.splitlines())) <= 100
    segments = cli("segments", "model.json", "--format", "json").json()["segments"]
    conditions = [" and ".join(each["conditions"]) for each in segments]
    assert max(map(len, conditions)) > 100
    assert all(each in " ".join(printed.split()) for each in conditions)


def test_a_table_with_no_class_has_shares_and_no_rates(cli, saved, write):
    table = write(as_csv(customers(1, 600)[0]))
    data = cli("segments", saved, table, "--format", "json").json()
    assert {each["new_rate"] for each in data["segments"]} == {None}
    assert "rates were not checked" in data["verdict"]
    assert {row["new_rate"] for row in cli("segments", saved, table, "--format", "csv").rows()} == {
        ""
    }


def test_weights_change_the_counts_but_do_not_narrow_the_intervals(cli, saved, write):
    X, y = customers(1, 400)
    weight = np.random.default_rng(0).integers(500, 3000, len(y))
    table = write(as_csv(X.assign(n=weight), y))
    data = cli("segments", saved, table, "--weight", "n", "--format", "json").json()
    assert data["new_rows"] == weight.sum()
    assert data["new_rate"] == pytest.approx(np.average(y == "left", weights=weight))
    assert min(each["new_high"] - each["new_low"] for each in data["segments"]) > 0.04


def test_segments_are_numbered_in_the_order_of_the_printed_tree(cli, tennis_file):
    lines = cli("export", tennis_file, "--format", "text").out.splitlines()
    leaves = [line for line in lines if "→" in line]
    for each in cli("segments", tennis_file, "--format", "json").json()["segments"]:
        assert each["conditions"][-1] in leaves[each["segment"] - 1]
    cli("predict", tennis_file, DATASETS / "play-tennis.csv", "--segment", "-o", "out.parquet")
    printed = cli("predict", tennis_file, DATASETS / "play-tennis.csv", "--segment").out
    numbers = [int(row["segment"]) for row in csv.DictReader(io.StringIO(printed))]
    assert pd.read_parquet("out.parquet")["segment"].tolist() == numbers


def test_predict_warns_only_of_a_large_shift_in_a_column(cli, saved, write):
    X, _ = customers(1, 2000)
    in_days = X.assign(tenure=X["tenure"] * 30)
    assert "'tenure' are very different" in cli("predict", saved, write(as_csv(in_days))).err
    for rows in X, X[:60], in_days[:5], X.assign(tenure=X["tenure"] + 1):
        assert cli("predict", saved, write(as_csv(rows))).err == ""
    data = cli("segments", saved, write(as_csv(in_days)), "--format", "json").json()
    assert data["drift"] > 0.25
    assert any(each["share_moved"] for each in data["segments"])


@pytest.mark.parametrize("seed", range(6))
def test_cached_paths_equal_those_computed_directly(seed):
    model = awkward_case(seed)[0].model_
    paths = Paths(model, lambda condition: condition.describe())
    for node in reversed(range(model.tree.node_count)):
        by_column = {}
        for child in model.tree.path(node)[1:]:
            condition = condition_into(model, child)
            name = condition.column.name
            by_column[name] = intersect_conditions(by_column.get(name), condition)
        assert list(paths.conditions(node)) == list(by_column.values())


def test_the_intersection_of_two_conditions_keeps_the_tighter_bound():
    column, low, high = Column("x", ColumnKind.NUMERIC), Threshold(5.0, 1), Threshold(9.0, 1)
    for first, second in (low, high), (high, low):
        assert (
            intersect_conditions(Interval(column, first), Interval(column, second)).describe()
            == "x > 9"
        )
        both = intersect_conditions(Interval(column, None, first), Interval(column, None, second))
        assert both.describe() == "x <= 5"
    missing = OneOf(column, (None,))
    assert intersect_conditions(missing, Interval(column, low, or_missing=True)) == missing


def test_a_branch_mentions_missing_values_only_if_they_can_reach_it():
    X = pd.DataFrame({"x": np.arange(1.5, 9)})
    model = id3.ID3Classifier(missing="common").fit(X, [*"ppqqpppp"])
    missing_ends_at = model.apply(pd.DataFrame({"x": [np.nan]})).item()
    assert id3.export_text(model).count("or missing") == len(model.tree_.path(missing_ends_at)) - 1


def top_expected(model):
    """Return the mean expected rate of the 10% of the training rows that rank highest."""
    found = id3.segments(model, positive=1)
    top = found[found.rows_so_far.shift(fill_value=0) < 0.1]
    return np.average(top.expected, weights=top.rows)


@pytest.mark.parametrize("options", [{}, {"accurate": True}])
@pytest.mark.parametrize("times", [(2, 2), (1, 9)])
def test_duplicated_noise_gets_the_overall_rate(times, options):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(500, 6)), (rng.random(500) < times[0] / sum(times)).astype(int)
    rows = np.arange(500).repeat(np.take(times, y))
    model = id3.ID3Classifier(**options).fit(X[rows], y[rows])
    assert top_expected(model) == pytest.approx(y[rows].mean(), abs=0.06)


@pytest.mark.parametrize("options", [[], ["--accurate"]])
@pytest.mark.parametrize("together", ["resampled", "customers", "days"])
def test_calibration_shrinks_rates_that_related_rows_made_too_extreme(together, options, cli):
    """In each generated table, the class of a new row is random."""
    rng = np.random.default_rng(0)
    unit = rng.integers(0, 150, 900)
    table = pd.DataFrame(rng.normal(size=(150, 4)).round(2)[unit], columns=[*"abcd"])
    if together != "resampled":
        table[:] = rng.normal(size=(900, 4)).round(2)
        days = np.datetime64("2024-01-01") + unit.astype("m8[D]")
        table["of"] = days if together == "days" else np.char.add("k", unit.astype(str))
    table["class"] = rng.integers(0, 2, 150)[unit // 3 if together == "days" else unit]
    table.to_csv("t.csv", index=False)
    cli("fit", "t.csv", "-o", "m.json", *options)
    assert top_expected(id3.load("m.json")) == pytest.approx(table["class"].mean(), abs=0.12)
