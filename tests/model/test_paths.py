"""The merged conditions that lead to a node."""

import pytest

from id3.model.condition import condition_into, intersect_conditions
from id3.model.paths import Paths
from tests.helpers import random_table, seeds
from tests.model.test_outline import OPTIONS, fitted


@pytest.mark.parametrize("seed", seeds(8, 60))
def test_cached_paths_equal_those_merged_one_branch_at_a_time(seed):
    model = fitted(*random_table(seed, rows=150), **OPTIONS[seed % 4]).model_
    paths = Paths(model)
    for node in range(model.tree.node_count):
        by_column = {}
        for child in model.tree.path(node)[1:]:
            condition = condition_into(model, child)
            name = condition.column.name
            by_column[name] = intersect_conditions(by_column.get(name), condition)
        assert paths.conditions(node) == tuple(by_column.values())
        assert paths.words(node) == [condition.describe() for condition in by_column.values()]
