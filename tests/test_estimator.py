import itertools
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.inspection import permutation_importance
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

import id3
from id3 import ID3Classifier
from tests.helpers import DATASETS, new_rows, random_table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@parametrize_with_checks([ID3Classifier(), ID3Classifier("gain_ratio", "auto", True)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_column_names_are_checked():
    check_dataframe_column_names_consistency("ID3Classifier", ID3Classifier())


@pytest.fixture(scope="module")
def churn():
    table = pd.read_csv(DATASETS / "churn.csv")
    return table.drop(columns="left"), table["left"]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda tree: make_pipeline(FunctionTransformer(), tree),
        lambda tree: GridSearchCV(tree, {"split": ["multiway", "binary"]}, cv=2),
        lambda tree: BaggingClassifier(tree, n_estimators=5, random_state=0),
        lambda tree: CalibratedClassifierCV(tree, cv=2),
    ],
)
def test_inside_scikit_learn_on_strings_with_blanks(churn, wrap):
    assert (
        cross_val_score(wrap(ID3Classifier(prune=True)), *churn, cv=3, error_score="raise").mean()
        > 0.8
    )


def test_boosting_improves_on_a_stump():
    X, y = id3.read_table(DATASETS / "tic-tac-toe.csv")
    stump = ID3Classifier(max_depth=1, min_samples_leaf=5)
    boosted = AdaBoostClassifier(stump, n_estimators=60, random_state=0).fit(X, y)
    assert boosted.score(X, y) > stump.fit(X, y).score(X, y) + 0.1


def test_permutation_importance(churn):
    model = pickle.loads(pickle.dumps(ID3Classifier(prune=True).fit(*churn)))
    importance = permutation_importance(model, *churn, n_repeats=2, random_state=0).importances_mean
    assert churn[0].columns[importance.argmax()] == "contract"
    assert (model.left_out_, importance[0]) == (["customer"], 0)


FORMS = {
    "pandas": pd.DataFrame,
    "pandas objects": lambda X: pd.DataFrame(X, dtype=object),
    "pandas nullable": lambda X: pd.DataFrame(X).convert_dtypes(),
    "pandas on Arrow": lambda X: pa.Table.from_pylist(X).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda X: pl.DataFrame(X, infer_schema_length=None),
    "arrow": pa.Table.from_pylist,
    "arrow, sliced and chunked": lambda X: pa.concat_tables(
        [(t := pa.Table.from_pylist(X))[:7], t[7:]]
    ),
    "dict of columns": lambda X: {name: [row[name] for row in X] for name in X[0]},
    "lists": lambda X: [list(row.values()) for row in X],
    "numpy": lambda X: np.array([list(row.values()) for row in X], object),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", range(8))
def test_every_kind_of_table_gives_the_same_tree(seed, form):
    X, y = random_table(seed)
    rows, expected = new_rows(X, seed), ID3Classifier().fit(X, y)
    model = ID3Classifier().fit(FORMS[form](X), y)
    assert model.apply(FORMS[form](rows)).tolist() == expected.apply(rows).tolist()


@pytest.mark.parametrize(
    ("least", "dtype"),
    [
        *itertools.product([0, -100, 1000], ["int8", "uint8", "int64", "float32"]),
        (1000, "uint64"),
    ],
)
def test_arrays_of_any_number_type(dtype, least):
    X = (np.random.default_rng(0).integers(0, 120, (300, 3)) // [1, 30, 60] + least).astype(dtype)
    y = np.arange(300) % 3
    expected = ID3Classifier().fit(X.tolist(), y)
    assert id3.export_text(ID3Classifier().fit(X, y)) == id3.export_text(expected)
    assert expected.apply(X).tolist() == expected.apply(X.tolist()).tolist()


@pytest.mark.parametrize(
    "y",
    [
        np.array([True, False]),
        np.array([2.0, 1.0]),
        np.array([7, 3], np.int8),
        pd.Series(["b", "a"], dtype="category"),
        pl.Series(["b", "a"]),
        ["10", "9"],
        np.array([2**63 + 1, 1], np.uint64),
    ],
)
def test_classes_come_back_as_given(y, tmp_path):
    model = ID3Classifier().fit([["p"], ["q"]], y)
    id3.save(model, tmp_path / "model.json")
    for each in model, id3.load(tmp_path / "model.json"):
        assert repr(each.predict([["p"], ["q"]]).tolist()) == repr(np.asarray(y).tolist())


def test_numbers_of_the_category_type_are_categories():
    X = pd.DataFrame({"column": pd.Categorical([10, 500, 10, 90, 90, 500])})
    assert ID3Classifier().fit(X, [0, 1] * 3).model_.schema.columns[0].kind == "numbered"


def test_a_frame_may_lack_a_column_that_was_left_out(churn):
    X, y = churn
    model = ID3Classifier(max_depth=2).fit(X, y)
    assert model.predict(X.drop(columns="customer")).tolist() == model.predict(X).tolist()
    with pytest.raises(ValueError, match="contract"):
        model.predict(X.drop(columns=["customer", "contract"]))


@pytest.mark.parametrize("choice", [["id", "zip"], [0, 1], [True, True, False]])
def test_naming_categorical_features(choice):
    X = {"id": [*"abcdef"], "zip": [10, 500] * 3, "stars": [1, 2, 3] * 2}
    model = ID3Classifier(categorical_features=choice).fit(X, [0, 1] * 3)
    assert [column.kind for column in model.model_.schema.columns] == [
        "text",
        "numbered",
        "numeric",
    ]


def test_new_values_are_matched_as_the_command_matches_them(tennis):
    rows = [
        {"Outlook": value, "Humidity": "High", "Wind": "Weak"}
        for value in ("sunny", "Sunnny", " Sunny")
    ]
    assert tennis.predict(rows).tolist() == ["No", "Yes", "No"]
    assert tennis.count_unseen(rows) == {"Outlook": 1}
    reason = tennis.explain(rows)[1]
    assert (reason.unseen, reason.counts, reason.conditions) == (
        ("Outlook", "Sunnny"),
        {"Yes": 9, "No": 5},
        (),
    )


def test_a_word_in_a_numeric_column_stops_the_row():
    model = ID3Classifier().fit([[0.5], [1.5], [1.7], [None]], [*"abbc"])
    assert model.predict([["0.1"], ["?"], ["warm"]]).tolist() == [*"acb"]
    assert model.count_unseen([["warm"], [1.6]]) == {"x0": 1}


def test_class_weight():
    X, y = [["x"]] * 4, [*"aaab"]
    assert ID3Classifier(class_weight={"2": 4}).fit(X, [*"1112"]).predict(X[:1]) == ["2"]
    assert ID3Classifier(class_weight={"b": 4}).fit(X, y).predict(X[:1]) == ["b"]
    assert ID3Classifier(class_weight="balanced").fit(X, y).predict_proba(X[:1]).tolist() == [
        [0.5, 0.5]
    ]


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({}, ["a", None] * 20, "position 1 has no class"),
        ({}, np.linspace(0, 1, 40), "measurements"),
        ({}, [f"D{i}" for i in range(40)], "identifier"),
        ({"criterion": "log_loss"}, [0, 1] * 20, "criterion must be 'gain'"),
        ({"max_depth": -1}, [0, 1] * 20, "max_depth"),
        ({"categorical_features": ["x1"]}, [0, 1] * 20, "lists 'x1', but there is no column"),
    ],
)
def test_mistakes(options, y, message):
    with pytest.raises(ValueError, match=message):
        ID3Classifier(**options).fit([["x"]] * 40, y)


def test_a_bagging_sample_makes_no_identifier_of_a_good_column():
    X, y = [[f"city {i % 100}", i % 7 < 3] for i in range(300)], np.arange(300) % 2
    assert (
        BaggingClassifier(ID3Classifier(), max_samples=0.5, random_state=0).fit(X, y).score(X, y)
        > 0.95
    )


@pytest.mark.parametrize(
    "days", [pd.to_timedelta([1, 2, 3] * 40, unit="D"), pd.to_datetime([0, 1, 2] * 40, unit="D")]
)
def test_times_read_alike_in_any_container(days):
    y = [0, 1, 2] * 40
    model = ID3Classifier().fit(pd.DataFrame({"d": days.as_unit("ns")}), y)
    seconds = pd.DataFrame({"d": days.as_unit("s")})
    for X in (
        seconds,
        seconds.to_dict("records"),
        [[day] for day in days.to_numpy()],
        pa.table(seconds),
    ):
        assert model.predict(X).tolist() == y


def test_true_is_not_one_in_a_mixed_column():
    model = ID3Classifier().fit([[1], [True], ["a"], ["a"]], [*"pqrr"])
    assert model.predict([[True], [1]]).tolist() == ["q", "p"]


def test_random_state_may_be_a_random_state_object(tmp_path):
    X, y = id3.read_table(DATASETS / "play-tennis.csv")
    first, second = (
        ID3Classifier(split="auto", random_state=np.random.RandomState(3)).fit(X, y) for _ in "12"
    )
    assert isinstance(first.random_state, np.random.RandomState)
    assert first.model_.options.random_state == second.model_.options.random_state
    id3.save(first, tmp_path / "model.json")
    for copy in id3.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(first)):
        assert copy.predict(X).tolist() == y.tolist()
    assert len(id3.gain_table(X, y, random_state=np.random.RandomState(3))) == 4
