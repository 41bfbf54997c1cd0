"""The ranking of numbers and the table of logarithms, against NumPy's own functions."""

import numpy as np
import pytest

from id3.support import arrays


@pytest.mark.parametrize("n_numbers", [0, 1, 2, 255, 256, 257, 3000])
@pytest.mark.parametrize("has_special_values", [False, True])
def test_ranks_are_those_of_numpy_unique(n_numbers, has_special_values):
    rng = np.random.default_rng(n_numbers)
    numbers = rng.normal(size=n_numbers)
    if has_special_values:
        numbers = rng.choice([*numbers[:20], np.nan, np.inf, -np.inf, 0.0, -0.0], n_numbers)
    distinct, rank = arrays.distinct_and_ranks(numbers)
    expected_distinct, expected_rank = np.unique(numbers, return_inverse=True)
    np.testing.assert_array_equal(distinct, expected_distinct)
    np.testing.assert_array_equal(rank, expected_rank)


def test_the_table_of_logarithms_grows_when_it_is_too_short(monkeypatch):
    monkeypatch.setattr(arrays, "_log_table", np.zeros(1))
    for largest in 0, 1, 2, 7, 8, 3, 1024:
        x = np.arange(largest + 1)
        np.testing.assert_array_equal(arrays.times_log2(x), arrays.times_log2(x.astype(float)))
