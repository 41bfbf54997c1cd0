"""The shared array and thread tools, against the obvious way of doing each job."""

import math
import time

import numpy as np
import pytest
import scipy.sparse  # noqa: F401  (once loaded, it takes over large counts)

from id3.support.histograms import cross_tabulate, histogram
from id3.support.threads import CallQueue


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int64])
@pytest.mark.parametrize("n_keys", [0, 100, 40_000, 600_001])
def test_histogram_is_bincount(n_keys, dtype):
    chance = np.random.default_rng(n_keys)
    keys = chance.integers(0, 256, (3, n_keys)).astype(dtype)
    bins = chance.integers(0, 5, n_keys)
    for weights in None, chance.integers(1, 9, n_keys), chance.integers(1, 9, n_keys) / 4:
        expected = [np.bincount(line * np.intp(5) + bins, weights, 1500) for line in keys[::-1]]
        assert np.array_equal(
            cross_tabulate(keys, [2, 1, 0], 300, bins, 5, weights).reshape(3, -1), expected
        )
        assert np.array_equal(histogram(keys[0], weights, 300), np.bincount(keys[0], weights, 300))


@pytest.mark.parametrize("weights", [[2.3], [1, 1e-9], [0.1, 0.7, 1e5]])
def test_long_sums_of_fractions_do_not_drift(weights):
    weights = np.tile(weights, 200_000)
    total = histogram(np.zeros(len(weights), np.uint8), weights, 1)
    assert total == pytest.approx([math.fsum(weights)], rel=1e-15)


@pytest.mark.parametrize("cells", [0, 10**9])
def test_queued_calls_answer_in_the_order_made(cells):
    def work(number):
        time.sleep(number / 1000)
        return 6 // number

    with CallQueue(work, cells) as queue:
        queue.put([6, 1])
        queue.put([3, 0])
        assert [queue.get() for _ in range(3)] == [1, 6, 2]
        with pytest.raises(ZeroDivisionError):
            queue.get()
