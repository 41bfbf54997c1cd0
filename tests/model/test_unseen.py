"""The warnings that name the values for which a tree has no branch."""

import csv

import pytest

import id3
from id3.data.columns.raw import Frame, RawColumn
from id3.model.predictor import predict
from id3.model.unseen import UnseenValues
from id3.model.unused_values import without_unused_values
from tests.helpers import TENNIS

MAJORITY = "given the most common class at that point in the tree."


def tennis(**options):
    with TENNIS.open() as file:
        rows = list(csv.reader(file))
    X = [{"Outlook": row[-5], "Humidity": row[-3], "Wind": row[-2]} for row in rows[1:]]
    return id3.ID3Classifier(**options).fit(X, [row[-1] for row in rows[1:]]).fitted_model()


def notes(model, *batches):
    unseen = UnseenValues(model)
    for rows in batches:
        names = model.schema.names
        columns = [RawColumn.of([row.get(name) for row in rows]) for name in names]
        frame = Frame.of(names, columns, len(rows))
        unseen.add(predict(model, frame), frame)
    return unseen.notes()


def test_a_misspelt_value_is_named_with_a_suggestion():
    assert notes(tennis(), [{"Outlook": "Rainy", "Wind": "Strong"}]) == [
        "Outlook has no value 'Rainy' in the training data. Did you mean 'Rain'? "
        f"The row was {MAJORITY}"
    ]


def test_a_value_that_no_test_reads_is_not_reported():
    assert notes(tennis(), [{"Outlook": "Overcast", "Wind": "Gale"}]) == []


def test_batches_are_added_up_into_one_warning_for_each_column():
    first = [{"Outlook": "Rainy"}, {"Outlook": "Rain", "Wind": None}]
    outlook, wind = notes(tennis(), first, [{"Outlook": "Fog"}, {"Outlook": "Rainy"}])
    assert outlook == (
        "Outlook has no value 'Rainy' or 'Fog' in the training data. "
        f"Did you mean 'Rain' for 'Rainy'? The 3 rows were {MAJORITY}"
    )
    assert wind.startswith("Wind has a missing value")


def test_a_training_value_that_did_not_reach_the_node_is_not_called_unseen():
    X = [{"a": a, "b": b} for a, b in ["px", "py", "qz", "qx", "qy", "qy"]] * 3
    model = id3.ID3Classifier(outline="a = p\n  b = x").fit(X, [*"011111"] * 3).fitted_model()
    (note,) = notes(model, [{"a": "p", "b": "z"}])
    assert note.startswith("The training data has b = 'z', but not in the rows")


def test_text_in_a_numeric_column_is_named():
    model = id3.ID3Classifier().fit([{"x": i + 0.5} for i in range(20)], [0] * 9 + [1] * 11)
    (note,) = notes(model.fitted_model(), [{"x": "tall"}, {"x": 3.0}])
    assert note == f"x must be a number, so 'tall' could not be read. The row was {MAJORITY}"


def test_the_class_is_not_called_the_most_common_when_a_threshold_chose_another():
    (note,) = notes(tennis().at_threshold(0.2, "No"), [{"Outlook": "Fog"}])
    assert "most common" not in note


def test_a_saved_searched_tree_names_misspellings_but_not_its_unlisted_training_values():
    values = (
        ["Married"] * 200
        + ["Unmarried", "Widowed", "Divorced"] * 100
        + [f"rare {i}" for i in range(60)]
    )
    labels = [value == "Married" for value in values]
    fitted = id3.ID3Classifier(max_leaf_nodes=2, categorical_features="all")
    fitted.fit([{"s": value} for value in values], labels)
    model = without_unused_values(fitted.fitted_model())
    assert notes(model, [{"s": value} for value in values]) == []
    assert notes(model, [{"s": "Maried"}, {"s": "Widowed"}]) == [
        "The model lists no value 'Maried' for s. Did you mean 'Married'? "
        "The row followed the branch for all other values."
    ]


def test_a_warning_stays_short_for_many_different_values():
    (note,) = notes(tennis(), [{"Outlook": f"kind {i}"} for i in range(5000)])
    assert "(and others)" in note
    assert "The 5,000 rows" in note
    assert len(note) < 250


@pytest.mark.filterwarnings("ignore:The training data has")
def test_a_reason_does_not_call_a_value_from_another_node_unseen():
    X = {"a": [*"pppqqqqq"], "b": [*"xxyxxyzz"]}
    model = id3.ID3Classifier(root="a").fit(X, [*"mmnooooo"])
    (explanation,) = model.explain([{"a": "p", "b": "z"}])
    assert explanation.reason.startswith("a = p; stopped at b, which has no branch for z (")
