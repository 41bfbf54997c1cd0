"""The one rule for when weights are counts."""

import duckdb
import numpy as np
import pandas as pd
import pytest

import id3
from id3.options import Options
from id3.reports.expectation import measure_study
from id3.reports.study import Study
from id3.tables.arguments import training_table
from tests.generators import noise, noisy_rule, survey_weights


def held_out(X, y, weight=None):
    return measure_study(Study.of(training_table(X, y, weight), Options())).lead.evaluation


def merged(X, y):
    """As GROUP BY would: each different row once, with its count."""
    table = X.assign(y=y).value_counts().reset_index()
    return table[X.columns], table["y"], table["count"]


@pytest.mark.parametrize("largest", [3, 5000])
@pytest.mark.parametrize("columns", [5, 12])
def test_a_surveys_whole_weights_are_no_evidence(columns, largest):
    chance = np.random.default_rng(0)
    X, y = noise(chance, 400, columns)
    weight = chance.integers(1, largest + 1, 400)
    assert id3.ID3Classifier(accurate=True).fit(X, y, weight).get_n_leaves() == 1
    low, high = held_out(X, y, weight).interval
    fresh = id3.ID3Classifier().fit(X, y, weight).score(*noise(chance, 5000, columns))
    assert low - 0.02 < fresh < high + 0.02
    assert high - low == pytest.approx(0.11, abs=0.01)  # as for some 320 rows of one weight


@pytest.mark.parametrize(
    "options", [{}, {"prune": True}, {"significance": 0.05}, {"accurate": True}]
)
def test_the_scale_of_other_weights_changes_nothing(options):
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


def test_an_engine_follows_the_rule():
    chance = np.random.default_rng(0)
    X, y = noise(chance, 400)
    survey = duckdb.from_df(X.assign(w=survey_weights(chance, 400), y=y))
    with pytest.warns(UserWarning, match="no more evidence"):
        assert id3.fit_lazy(survey, weight="w", accurate=True).get_n_leaves() == 1
    X, y, count = merged(*noise(chance, 2000, 4))
    counts = duckdb.from_df(X.assign(w=count, y=y))
    assert id3.fit_lazy(counts, weight="w", accurate=True).tree_.counts.rows[0] == 2000
