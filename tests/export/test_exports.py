"""Tests of the Python, rules, text and Mermaid exports."""

import re
import sys

import numpy as np
import pandas as pd
import pytest

import id3
from tests import messy_text
from tests.data.columns.test_columns import sampled
from tests.helpers import awkward_case, edge_case, large_cases, new_rows, random_table
from tests.sql_cases import LEARNERS, MOMENTS, zigzag

OTHER_CELLS = [None, float("nan"), True, 1, 2.5, "1,5", "1.200,5", b"Sunny", "None"]
OTHER_CELLS += [pd.NA, pd.NaT, np.float32("nan"), np.str_("Sunny")]


def run_python(model, rows):
    """Return the class that the model's exported Python module predicts for each row."""
    source, module = id3.export_python(model), {}
    assert (
        set(re.findall(r"^(?:import|from) (\w+)", source, re.MULTILINE)) <= sys.stdlib_module_names
    )
    exec(source, module)
    return [module["predict"](row) for row in rows]


def assert_all_agree(model, rows):
    """Check that exported Python and explanations give the same classes as `predict`."""
    expected = model.predict(rows).tolist()
    assert run_python(model, rows) == expected
    assert [each.prediction for each in model.explain(rows)] == expected


@pytest.mark.parametrize("seed", sampled(range(24), 7))
def test_exports_match_predict_on_awkward_text(seed):
    assert_all_agree(*awkward_case(seed))


@pytest.mark.slow
def test_exports_match_predict_on_large_trees():
    for model, rows in large_cases():
        assert_all_agree(model, rows)


def test_extreme_values_give_the_same_class_as_predict():
    model, rows = edge_case()
    assert_all_agree(model, rows)
    assert_all_agree(model.fit(rows, ["only"] * len(rows)), rows)


@pytest.mark.parametrize("seed", sampled(range(8), 3))
def test_exported_python_accepts_rows_from_pandas_and_from_csv(seed):
    model, rows = awkward_case(seed)
    as_text = [
        {name: "" if value is None else str(value) for name, value in row.items()} for row in rows
    ]
    from_pandas = pd.DataFrame(rows).convert_dtypes().to_dict("records")
    assert (
        run_python(model, as_text) == run_python(model, from_pandas) == model.predict(rows).tolist()
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("most_leaves_as_ifs", [32, 0])
@pytest.mark.parametrize("kind", messy_text.COLUMNS)
def test_python_agrees_with_predict_on_messy_text(kind, most_leaves_as_ifs, monkeypatch):
    monkeypatch.setattr("id3.export.python.module.SMALL_TREE", most_leaves_as_ifs)
    model, cells = messy_text.case(kind, 0, 120)
    module = {}
    exec(id3.export_python(model), module)
    for cell in [*cells, *OTHER_CELLS]:
        row = {"x": cell}
        if messy_text.segment_of(model, cell) == "error":
            with pytest.raises(ValueError, match=r"two different numbers|as it was in training"):
                module["predict"](row)
            continue
        expected = dict(zip(model.classes_, model.predict_proba([row])[0]))
        assert module["predict_proba"](row) == pytest.approx(expected), ascii(cell)


@pytest.mark.parametrize("options", LEARNERS)
def test_if_statements_agree_with_each_learner(options):
    for seed in range(3):
        X, y = random_table(seed, rows=24)
        model = id3.ID3Classifier(**options).fit(X, y)
        assert "NODES" not in id3.export_python(model)
        assert_all_agree(model, X + new_rows(X, seed))


def test_a_small_tree_is_written_as_if_statements(tennis):
    source = id3.export_python(tennis)
    expected = """
    if outlook == 'Rain':
        wind = read(row, 'Wind')
        if wind == 'Strong':
            return 'No', {'No': 1.0}
"""
    assert expected in source


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_python_does_not_confuse_words_with_objects_that_print_the_same():
    words = ["None", "nan", "inf", "2024-03-05", "other", None]
    cells = [*words, np.nan, np.inf, pd.Timestamp("2024-03-05")]
    for word in words[:4]:
        model = id3.ID3Classifier(categorical_features=["x"])
        model.fit({"x": [word, "other", "other", "other", None]}, [*"pqqqr"])
        for cell in cells:
            assert_all_agree(model, [{"x": cell}])


@pytest.mark.filterwarnings("ignore:x has no value")
@pytest.mark.parametrize("unit", ["W", "D", "h", "m", "s", "ms"])
@pytest.mark.parametrize("length", [-3, 1, 3])
def test_python_does_not_confuse_a_word_with_a_numpy_duration(length, unit):
    duration = np.timedelta64(length, unit)
    model = id3.ID3Classifier(categorical_features=["x"])
    model.fit({"x": [str(duration), "never", "never", "soon"]}, [*"pqqq"])
    assert_all_agree(model, [{"x": duration}, {"x": str(duration)}])


def test_python_has_only_the_helpers_that_its_columns_need(tennis):
    numbers = id3.ID3Classifier().fit({"x": [1.5, 2.5]}, [*"pq"])
    dates = zigzag(MOMENTS)
    sources = [id3.export_python(model) for model in (tennis, numbers, dates)]
    assert ["def to_plain_value" in source for source in sources] == [False, True, True]
    assert ["def parse_number" in source for source in sources] == [False, True, True]
    assert ["def parse_time" in source for source in sources] == [False, False, True]


@pytest.mark.parametrize("name", ["row", "read", "class", "float", "MISSING", "2x", "a b", "é"])
def test_a_column_name_cannot_hide_a_name_in_the_module(name):
    rows = [{name: value, "z": other} for value in (1.5, np.inf, None) for other in "ab"]
    assert_all_agree(id3.ID3Classifier().fit(rows, [*"pqrstu"]), rows)


def test_rules_merge_conditions_on_one_column():
    model = id3.ID3Classifier().fit({"x": [1.5, 2.5, 3.5, 4.5, 5.5], "v": [*"aaaaa"]}, [*"ppqpp"])
    assert "IF 3 < x <= 4 THEN class = q  [support 1, confidence 100.0%]" in id3.export_rules(model)
    model = id3.ID3Classifier(split="binary").fit({"v": [*"aabbccdd"]}, [*"ppqqrrrr"])
    conditions = re.findall("^IF (.*) THEN", id3.export_rules(model), re.MULTILINE)
    assert conditions == ["v = a", "v = b", "v in {c, d}"]


def test_rules_give_the_class_for_unseen_values(tennis):
    rules = id3.export_rules(tennis)
    assert rules.count("IF ") == 5
    assert "OTHERWISE, where Outlook = Sunny: Play = No  [support 5, confidence 60.0%]" in rules


@pytest.mark.parametrize("seed", range(6))
def test_mermaid_labels_contain_no_unescaped_syntax(seed):
    label = r'"(?:[\w ,.=×…]|#\d+;|<br/>)+"'
    node, edge = rf"n\d+[\[(]+{label}[\])]+", rf"n\d+ -->\|{label}\| n\d+"
    for line in id3.export_mermaid(awkward_case(seed)[0]).splitlines()[1:]:
        assert re.fullmatch(f"    ({node}|{edge})", line)


@pytest.mark.slow
def test_mermaid_is_collapsed_until_it_is_within_the_size_limit():
    generator = np.random.default_rng(0)
    classes = [f"a (rather) long name, for class no. {i}: {'😀' * 9}" for i in range(7)]
    model = id3.ID3Classifier().fit(
        generator.choice([*"abcd"], (4000, 6)), generator.choice(classes, 4000)
    )
    assert len(id3.export_mermaid(model, max_leaves=None)) > 50_000
    assert 35_000 < len(id3.export_mermaid(model).encode("utf-16-le")) // 2 <= 50_000


@pytest.mark.parametrize("options", LEARNERS)
@pytest.mark.parametrize("seeds", sampled([range(1), range(1, 6)], 2))
def test_text_rules_and_mermaid_give_the_models_classes(options, seeds):
    for seed in seeds:
        X, y = random_table(seed, rows=150)
        model = id3.ID3Classifier(**options).fit(X, y)
        ends, predicted = model.apply(X), model.predict(X)
        leaves = [
            (
                str(predicted[ends == leaf][0]),
                (ends == leaf).sum(),
                (predicted == y)[ends == leaf].mean(),
            )
            for leaf in np.unique(ends)
        ]
        rules = re.findall(
            r"^IF .* = (k.) .*support (\d+), confidence (.*)]", id3.export_rules(model), re.M
        )
        assert sorted(rules) == sorted((c, str(rows), f"{right:.1%}") for c, rows, right in leaves)
        text = id3.export_text(model)
        assert text == id3.export_text(model, max_depth=999)  # This is the slow, simple method.
        assert re.findall("→ (k.)", text) == [label for label, _, _ in rules]
        drawn = re.findall(r'\(\["(k.)<', id3.export_mermaid(model, max_leaves=None))
        assert drawn == [label for label, _, _ in rules]


def test_confidence_is_not_rounded_up_to_100_percent():
    model = id3.ID3Classifier().fit([["a"]] * 5000 + [["b"]], ["p"] * 4999 + ["q"] * 2)
    assert "[support 5,000, confidence 99.98%]" in id3.export_rules(model)
