import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV

from id3 import ID3Classifier
from id3.core.options import Options
from id3.data.tables.arguments import training_table
from id3.model.outline.distinctions import encode_table
from id3.support.errors import InputError

X, Y = {"a": list("xyxyxy")}, list("ppqqpq")


@pytest.mark.parametrize(
    "labels", [["k", "m", None, "k", None, "m"], np.array([7.5, 2, np.nan, 7.5, np.nan, 2])]
)
def test_rows_share_a_group_if_they_share_a_label(labels):
    groups = training_table(X, Y, groups=labels).groups
    assert groups[0] == groups[3] and groups[1] == groups[5] and len(set(groups)) == 4


def test_groups_follow_their_rows():
    table = training_table(X, Y, weights=[1, 0, 2, 1, 1, 1], groups=list("abcdef"))
    dataset = encode_table(table, Options()).take(np.array([4, 1]))
    assert dataset.groups.tolist() == table.groups[[5, 2]].tolist()


@pytest.mark.parametrize("groups", [[1, 2], "a", 3, np.zeros((6, 2))])
def test_there_is_one_group_for_each_row(groups):
    with pytest.raises(InputError, match="for each row"):
        training_table(X, Y, groups=groups)


def test_a_grid_search_warns_once_and_at_the_callers_line():
    rows = np.array([[f"r{i}", "uv"[i % 2]] for i in range(40)])
    search = GridSearchCV(ID3Classifier(), {"max_depth": [1, 2, 3]})
    with pytest.warns(UserWarning, match="Left out") as caught:
        search.fit(rows, [0, 1] * 20)
    assert [each.filename for each in caught] == [__file__]
