"""The rule in Python: whole weights are counts, and other weights are relative."""

import warnings

import duckdb
import numpy as np
import pandas as pd
import pytest

import id3
from id3.core.options import Options
from id3.data.tables.arguments import training_table
from id3.evaluation.accuracy_estimate import cross_validate_job
from id3.evaluation.training_job import TrainingJob
from id3.model.storage.writing import to_json
from tests.generators import noise, noisy_rule, survey_weights
from tests.helpers import DATASETS

GROWTH = [
    {},
    {"prune": True},
    {"significance": 0.05},
    {"accurate": True},
    {"max_leaf_nodes": 4},
    {"min_samples_leaf": 8},
]


def held_out(X, y, weight=None):
    return cross_validate_job(
        TrainingJob.of(training_table(X, y, weight), Options())
    ).primary.evaluation


def merged(X, y):
    """As GROUP BY would: each different row once, with its count."""
    table = X.assign(y=y).value_counts().reset_index()
    return table[X.columns], table["y"], table["count"]


def repeated(X, y, counts):
    rows = np.arange(len(y)).repeat(counts)
    return X.iloc[rows], y.iloc[rows]


@pytest.fixture(scope="module")
def churn():
    return id3.read_table(DATASETS / "churn.csv", ignore="customer")


@pytest.mark.parametrize("options", GROWTH, ids=str)
@pytest.mark.parametrize("size", [12, 39, 40, 41, 42, 100, 201, 600])
def test_whole_weights_equal_repeated_rows(churn, size, options):
    X, y = (each[:size] for each in churn)
    counts = np.random.default_rng(size).integers(1, 20, size)
    weighted = id3.ID3Classifier(**options).fit(X, y, counts)
    listed = id3.ID3Classifier(**options).fit(*repeated(X, y, counts))
    assert to_json(weighted.model_) == to_json(listed.model_)


def test_heavy_rows_do_not_make_an_identifier_an_attribute():
    X, y = id3.read_table(DATASETS / "churn.csv")
    with pytest.warns(UserWarning, match="as an identifier"):
        model = id3.ID3Classifier(max_depth=1).fit(X, y, np.where(y == "yes", 40, 10))
    assert model.left_out_ == ["customer"]


def test_evaluate_takes_whole_weights_as_repeated_rows(churn):
    X, y = churn
    model = id3.ID3Classifier(max_depth=2).fit(X[:300], y[:300])
    counts = np.random.default_rng(0).integers(1, 20, 300)
    weighted = id3.evaluate(model, X[300:], y[300:], counts)
    listed = id3.evaluate(model, *repeated(X[300:], y[300:], counts))
    assert (weighted.to_dict(), weighted.auc_error) == (listed.to_dict(), listed.auc_error)


@pytest.mark.parametrize("largest", [3, 5000])
@pytest.mark.parametrize("columns", [5, 12])
def test_relative_weights_are_no_evidence(columns, largest):
    chance = np.random.default_rng(0)
    X, y = noise(chance, 400, columns)
    weight = chance.integers(1, largest + 1, 400)
    weight = weight / weight.mean()
    assert id3.ID3Classifier(accurate=True).fit(X, y, weight).get_n_leaves() == 1
    low, high = held_out(X, y, weight).interval
    fresh = id3.ID3Classifier().fit(X, y, weight).score(*noise(chance, 5000, columns))
    assert low - 0.02 < fresh < high + 0.02
    assert high - low == pytest.approx(0.11, abs=0.01)  # as for some 320 rows of one weight


@pytest.mark.parametrize("options", GROWTH, ids=str)
def test_the_scale_of_relative_weights_changes_nothing(options):
    chance = np.random.default_rng(0)
    X, y = noisy_rule(chance, 300)
    weight = survey_weights(chance, 300)
    heavy, light = (id3.ID3Classifier(**options).fit(X, y, w) for w in (weight, weight / 4096))
    assert heavy.predict_proba(X) == pytest.approx(light.predict_proba(X))
    assert [*id3.segments(heavy)["expected"]] == pytest.approx([*id3.segments(light)["expected"]])


@pytest.mark.parametrize(("rows", "columns"), [(300, 2), (3000, 4), (1500, 7)])
def test_a_table_of_counts_is_taken_as_its_rows(rows, columns):
    X, y = noisy_rule(np.random.default_rng(0), rows)
    X = X.iloc[:, :columns]
    counted, listed = held_out(*merged(X, y)), held_out(X, y)
    assert (counted.accuracy, counted.interval) == (listed.accuracy, listed.interval)
    tables = merged(X, y), (X, pd.Series(y, name="y"))
    assert len({id3.export_text(id3.ID3Classifier(prune=True).fit(*t)) for t in tables}) == 1


CALLS = {
    "fit": lambda X, y, w: id3.ID3Classifier(max_depth=1).fit(X, y, w),
    "gain_table": lambda X, y, w: id3.gain_table(X, y, sample_weight=w),
    "evaluate": lambda X, y, w: id3.evaluate(id3.ID3Classifier().fit(X, y), X, y, w),
    "fit_lazy": lambda X, y, w: id3.fit_lazy(duckdb.from_df(X.assign(w=w, y=y)), weight="w"),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_large_whole_weights_give_a_warning_whose_advice_works(call):
    chance = np.random.default_rng(0)
    X, y = noise(chance, 100)
    weights = survey_weights(chance, 100).round()
    with pytest.warns(UserWarning, match=r"taken as counts.*weights / weights\.mean\(\)"):
        call(X, y, weights)
    with warnings.catch_warnings(record=True, action="always") as caught:
        call(X, y, weights / weights.mean())
        call(X, y, chance.integers(1, 10, 100))
    assert not any("taken as counts" in str(each.message) for each in caught)


def test_survey_weights_get_a_warning_in_a_small_table_too():
    chance = np.random.default_rng(0)
    X, y = noise(chance, 30)
    with pytest.warns(UserWarning, match="taken as counts"):
        id3.ID3Classifier().fit(X, y, chance.integers(1000, 9000, 30))


def test_an_engine_follows_the_rule():
    chance = np.random.default_rng(0)
    X, y = noise(chance, 400)
    survey = duckdb.from_df(X.assign(w=survey_weights(chance, 400), y=y))
    assert id3.fit_lazy(survey, weight="w", accurate=True).get_n_leaves() == 1
    counts = chance.integers(1, 20, 400)
    counted = duckdb.from_df(X.assign(w=counts, y=y))
    assert id3.fit_lazy(counted, weight="w", accurate=True).tree_.counts.rows[0] == counts.sum()


def test_an_engine_notices_relative_weights_that_average_one_in_each_class():
    X = pd.DataFrame({"a": [*"uvuv"] * 10, "w": [0.5, 1.5] * 20, "y": [*"ppqq"] * 10})
    assert id3.fit_lazy(duckdb.from_df(X), weight="w").model_.schema.weight_of_a_row == 1.25
