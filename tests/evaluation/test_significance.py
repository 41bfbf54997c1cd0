"""Verdicts on the AUC keep their stated level on generated noise, and still find real effects."""

import numpy as np
import pytest

import id3
from id3.core.options import Options
from id3.data.tables.arguments import training_table
from id3.evaluation.accuracy_estimate import cross_validate_job
from id3.evaluation.significance import ranks_better_than_chance
from id3.evaluation.training_job import TrainingJob
from tests.generators import noise, rare_class


def cross_validated(X, y, **options):
    """Return the evaluation of a tree on the held-out rows of its cross-validation."""
    job = TrainingJob.of(training_table(X, y), Options(**options))
    return cross_validate_job(job).on_random_folds.evaluation


@pytest.mark.parametrize(
    ("n_tables", "n_columns", "max_depth", "class_share"),
    [
        (300, 2, 1, 0.5),
        pytest.param(1000, 4, 3, 0.5, marks=pytest.mark.slow),
        pytest.param(1000, 4, 3, 0.1, marks=pytest.mark.slow),
    ],
)
def test_noise_seldom_ranks_better_than_chance(n_tables, n_columns, max_depth, class_share):
    rng = np.random.default_rng(0)
    n_false_alarms = 0
    for _ in range(n_tables):
        X, _ = noise(rng, 300, n_columns)
        y = rng.random(300) < class_share
        n_false_alarms += ranks_better_than_chance(cross_validated(X, y, max_depth=max_depth))
    # The level is 2.5%. The limit adds two standard deviations of the simulation itself.
    expected = 0.025 * n_tables
    assert n_false_alarms <= expected + 2 * expected**0.5


def test_a_real_effect_ranks_better_than_chance():
    rng = np.random.default_rng(0)
    for _ in range(10):
        assert ranks_better_than_chance(cross_validated(*rare_class(rng, 1000), max_depth=1))


def test_a_separate_test_table_keeps_delongs_error():
    rng = np.random.default_rng(0)
    model = id3.ID3Classifier(max_depth=1).fit(*rare_class(rng, 500))
    evaluation = id3.evaluate(model, *rare_class(rng, 500))
    assert evaluation.score(by_ranking=True).error == evaluation.auc_error > 0


@pytest.mark.slow
def test_compare_seldom_finds_a_clearly_better_ranking_on_noise(monkeypatch):
    monkeypatch.setattr("id3.evaluation.baselines._TREES_IN_A_FOREST", 3)
    rng = np.random.default_rng(0)
    n_false_alarms = 0
    for _ in range(60):
        X, _ = noise(rng, 300, 3)
        comparison = id3.compare(X, rng.random(300) < 0.12)
        assert comparison.by_ranking
        n_false_alarms += not all(model.within_noise for model in comparison.models)
    assert n_false_alarms <= 6  # The level of 5% allows 3, plus two standard deviations.
