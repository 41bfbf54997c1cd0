"""Checks of exported SQL against `predict`. Each database's tests inherit them."""

import datetime as dt
import random
import re

import pytest

import id3
from id3.export.sql.dialects import find_dialect
from tests import messy_text
from tests.helpers import ROOT, awkward_case, edge_case, large_cases, new_rows, random_table

LEARNERS = [
    {},
    {"accurate": True},
    {"max_leaf_nodes": 6, "class_weight": "balanced"},
    {"class_weight": "balanced", "max_depth": 2},
    {"missing": "common"},
    {"missing": "common", "split": "binary", "criterion": "gini"},
]
SPANS = [dt.timedelta(hours=hours) for hours in (0.25, 1.5, 15, 23.75, 24, 30, 100.001)]
MOMENTS = [dt.datetime(2024, 3, 29) + dt.timedelta(hours=7 * i) for i in range(24)]


def seeds(quick, every):
    """Return `every` seeds as test parameters, with all but the first `quick` marked as slow."""
    return [*range(quick), *(pytest.param(i, marks=pytest.mark.slow) for i in range(quick, every))]


def rare_values_case(values):
    """Return a model and rows with an "all others" branch and missing numeric values."""
    generator = random.Random(0)
    X = [
        {
            "v": generator.choice([*values[:2] * 60, *values, *[None] * 40]),
            "x": generator.choice([None, i / 8]),
        }
        for i in range(600)
    ]
    y = ["p" if row["v"] == values[0] else "qr"[(row["x"] or 99) > 30] for row in X]
    return id3.ID3Classifier(accurate=True, categorical_features=["v"]).fit(X, y), X + new_rows(
        X, 0
    )


def as_text(rows, missing_text=""):
    """Return the rows with every cell converted to a string."""
    return [
        {k: missing_text if cell is None else str(cell) for k, cell in row.items()} for row in rows
    ]


def zigzag(cells):
    """Fit a one-column tree in which neighbouring cells have different classes."""
    return id3.ID3Classifier().fit({"x": cells}, [i % 3 for i in range(len(cells))])


class AgreesWithPredict:
    """Tests that exported SQL agrees with `predict`. A subclass runs them in one database."""

    dialect: str
    error: type[Exception]
    reads_words = True  # Whether a numeric column may hold words other than NA without an error.
    reads_dates_from_text = True
    messy_cells = 40  # Each needs a query of its own.

    def select(self, expressions, rows):
        """Store the rows in a table, and return the values of the SQL expressions for each."""
        raise NotImplementedError

    def keywords(self):
        """Return every keyword of the database."""
        raise NotImplementedError

    def answers(self, model, rows, **options):
        """Return the value of the model's exported SQL for each row."""
        return [
            row[0] for row in self.select([id3.export_sql(model, self.dialect, **options)], rows)
        ]

    def assert_agrees(self, model, rows, plain=False):
        """Check that SQL gives the same class, probability, segment and thresholded class."""
        positive, whole = model.classes_[-1], model.fitted_model()
        asked = [
            {},
            {"proba": positive},
            {"segment": True},
            {"threshold": 0.3, "positive": positive},
        ]
        queries = [id3.export_sql(model, self.dialect, plain=plain, **each) for each in asked]
        classes, scores, segments, flagged = zip(*self.select(queries, rows))
        assert list(classes) == model.predict(rows).tolist()
        probabilities = model.predict_proba(rows)[:, -1]
        rounding = 5e-4 if plain else 1e-15  # Plain SQL has four significant digits.
        assert list(map(float, scores)) == pytest.approx(probabilities, rel=rounding, abs=0)
        assert plain or set(map(type, scores)) == {float}
        assert list(segments) == [n or None for n in whole.tree.segment[model.apply(rows)]]
        assert [each == positive for each in flagged] == (probabilities > 0.3 - 1e-9).tolist()

    def assert_both_agree(self, model, rows):
        """Check that both the default SQL and the plain SQL agree with `predict`."""
        self.assert_agrees(model, rows)
        self.assert_agrees(model, rows, plain=True)

    @pytest.mark.parametrize("seed", seeds(1, 16))
    def test_special_characters_agree_with_predict(self, seed):
        self.assert_both_agree(*awkward_case(seed))

    def answer_or_error(self, sql, cell):
        """Return the value of the SQL for one cell, or "error" if the query fails."""
        try:
            return self.select([sql], [{"x": cell}])[0][0]
        except self.error:
            return "error"

    @pytest.mark.filterwarnings("ignore::UserWarning")
    @pytest.mark.parametrize("seed", seeds(1, 4))
    @pytest.mark.parametrize("kind", messy_text.COLUMNS)
    def test_messy_text_agrees_with_predict_or_is_an_error(self, kind, seed):
        model, cells = messy_text.case(kind, seed, self.messy_cells)
        sql = id3.export_sql(model, self.dialect, segment=True)
        for cell in cells:
            answer = self.answer_or_error(sql, cell)
            assert answer in ("error", messy_text.segment_of(model, cell)), ascii(cell)

    @pytest.mark.filterwarnings("ignore::UserWarning")
    @pytest.mark.parametrize("kind", messy_text.WORDS)
    def test_ordinary_words_of_any_script_are_no_error(self, kind):
        """An expression that always raised an error would pass the test above."""
        model, _ = messy_text.case(kind, 0, 0)
        known = [str(cell) for cell in messy_text.COLUMNS[kind] if cell]
        unseen = ["Zürich", "Москва", "東京", "Côte d’Or – Nord", "😀"]
        self.assert_agrees(model, [{"x": cell} for cell in known + unseen])

    def test_a_training_row_with_an_invisible_character_is_an_error(self, write):
        cells = ["New\xa0York", "Paris\u200b", "Rome\n", "Orle\u0301ans"]
        lines = "".join(f'"{cell}",{i}\n' for i, cell in enumerate(cells))
        model = id3.ID3Classifier().fit(*id3.read_table(write("x,y\n" + lines * 3)))
        sql = id3.export_sql(model, self.dialect)
        assert [self.answer_or_error(sql, cell) for cell in cells] == ["error"] * 4

    @pytest.mark.filterwarnings("ignore::UserWarning")
    def test_a_dotted_capital_i_is_not_taken_for_an_ordinary_one(self):
        model = zigzag(["Izmir", "Ankara", "Bursa"] * 2)
        sql = id3.export_sql(model, self.dialect, segment=True)
        assert messy_text.segment_of(model, "İzmir") is None
        assert self.answer_or_error(sql, "İzmir") in ("error", None)
        assert self.answer_or_error(sql, "İstanbul") is None

    def test_an_afternoon_is_not_read_as_a_morning(self):
        with pytest.raises(self.error):
            self.answers(zigzag(MOMENTS), [{"x": "2024-03-30 2:30 PM"}])

    def test_unquoted_names_find_a_table_that_was_created_without_quotes(self):
        model = id3.ID3Classifier().fit({"Outlook": [*"aabb"], "Order": [*"abab"]}, [*"pqrs"])
        rows = [{"outlook": "b", "order": "a"}]
        for plain in False, True:
            assert self.answers(model, rows, unquoted=True, plain=plain) == ["r"]

    @pytest.mark.slow
    def test_large_trees_agree_with_predict(self):
        for model, rows in large_cases():
            assert self.answers(model, rows) == model.predict(rows).tolist()

    def test_extreme_values_give_the_same_class_as_predict(self):
        model, rows = edge_case()
        self.assert_agrees(model, rows)
        self.assert_agrees(model.fit(rows, ["only"] * len(rows)), rows)

    @pytest.mark.parametrize("case", seeds(3, 4 * len(LEARNERS)))
    def test_each_learner_agrees_with_predict_on_typed_and_text_columns(self, case):
        seed, options = case // len(LEARNERS), LEARNERS[(case + 1) % len(LEARNERS)]
        X, y = random_table(seed, rows=150)
        model, rows = id3.ID3Classifier(**options).fit(X, y), X + new_rows(X, seed)
        self.assert_both_agree(model, rows)
        self.assert_agrees(model, as_text([r for r in rows if "inf" not in str(r)]))

    @pytest.mark.parametrize("values", [[f"v{i}" for i in range(60)], list(range(60))])
    def test_other_values_and_missing_values_take_the_same_branch_as_in_predict(self, values):
        model, rows = rare_values_case(values)
        assert "or missing" in id3.export_rules(model)
        assert " != " in id3.export_rules(model)
        self.assert_both_agree(model, rows)

    @pytest.mark.parametrize("cells", [[-7.5, 0, 1.5, 5, 9, 30.5, 100, None], [0, 1, 2, None] * 3])
    def test_numbers_and_missing_value_markers_are_read_from_a_text_column(self, cells):
        words = ["?", "unknown", "NaN"] if self.reads_words else ["NaN"]
        texts = [str(cell) for cell in cells if cell is not None] + ["NA", "", " 2.0", *words]
        self.assert_agrees(zigzag(cells), [{"x": text} for text in texts])

    @pytest.mark.parametrize(
        "cells",
        [
            ["950,5", "1.200", "3.100,25", "8.000"],
            ["0,5", "7,25", "12", "130,75"],
            ["$5", "$9.50", "$30", "$100"],
            ["5.5", "1,200", "3,000.5", "12,000"],
        ],
    )
    def test_a_files_own_notation_is_read_or_refused(self, cells, write):
        lines = "".join(f"{cell};{i}\n" for i, cell in enumerate(cells))
        X, y = id3.read_table(write(f"x;y\n{lines}"))
        model = id3.ID3Classifier().fit(X, y)
        self.assert_agrees(model, [{"x": float(number)} for number in X["x"]])
        for cell, label, number in zip(cells, y, X["x"]):
            if number < 1000 and (self.reads_words or re.fullmatch("[0-9]+[.][0-9]+", cell)):
                assert self.answers(model, [{"x": cell}]) == [label]
            else:
                with pytest.raises(self.error):
                    self.answers(model, [{"x": cell}])

    def test_a_column_that_the_table_lacks_is_an_error(self, tennis):
        with pytest.raises(self.error):
            self.answers(tennis, [{"Outlook": "Sunny", "Wind": "Weak"}])

    @pytest.mark.parametrize("cells", [[True, False], ["TRUE", "FALSE"], [1, 0]])
    def test_booleans_match_as_booleans_text_or_integers(self, cells):
        model = id3.ID3Classifier().fit({"on": ["TRUE", "FALSE", None, None]}, [*"pqrr"])
        assert self.answers(model, [{"on": cell} for cell in [*cells, None]]) == [*"pqr"]

    def test_accents_and_emoji_are_distinguished_in_any_collation(self):
        cells = ["a", "á", "😀", "😁", "b"]
        self.assert_both_agree(zigzag(cells * 2), [{"x": cell} for cell in cells])

    @pytest.mark.filterwarnings("ignore:.*differ only in")
    @pytest.mark.parametrize("cells", [["aa", "Aa", "AA"], ["a", "a ", "b"], ["😀", "😁", "+"]])
    def test_values_that_differ_only_in_case_or_spaces_are_distinguished(self, cells):
        self.assert_both_agree(zigzag(cells * 2), [{"x": cell} for cell in cells])

    def test_case_and_surrounding_spaces_are_ignored_as_in_predict(self):
        model = zigzag(["North", "south", "Été", None] * 3)
        cells = ["North", "NORTH", "north ", " South", "été", "ÉTÉ", "ete", "west", " ", None]
        self.assert_agrees(model, [{"x": cell} for cell in cells])

    @pytest.mark.filterwarnings("ignore::UserWarning")
    def test_spellings_that_were_merged_in_training_match(self):
        cells = ["No", "no", "Yes", "yes.", "Maybe", "No", "Yes", "Maybe"]
        model = id3.ID3Classifier().fit({"x": cells}, [cell[0].upper() for cell in cells])
        self.assert_both_agree(model, [{"x": cell} for cell in cells])

    @pytest.mark.parametrize("stored", [int, str])
    @pytest.mark.parametrize("learned", [int, str])
    def test_long_integer_codes_are_compared_exactly(self, learned, stored):
        codes = [5, *range(12345678901234567, 12345678901234571)]
        model = id3.ID3Classifier(categorical_features=["x"])
        model.fit({"x": list(map(learned, codes * 3))}, [*"abcde"] * 3)
        rows = [{"x": stored(code)} for code in codes]
        assert self.answers(model, rows) == [*"abcde"]
        if stored is learned:
            assert self.answers(model, rows, plain=True) == [*"abcde"]
        if learned is int:
            with pytest.raises(self.error):
                self.answers(model, [{"x": float(codes[1])}])

    def test_durations_agree_with_predict(self):
        model = zigzag([*SPANS, None])
        assert model.fitted_model().schema.columns[0].notation.time == "duration"
        self.assert_both_agree(model, [{"x": span} for span in [*SPANS, None]])
        self.assert_agrees(model, [{"x": text} for text in ("1:30:00", "30:00:00", "15:00")])
        with pytest.raises(self.error):
            self.answers(model, [{"x": 5400}])

    def test_millimetres_are_not_taken_for_metres(self):
        model = zigzag(["2.5 m", "4.5 m", "12.5 m", "14.5 m"])
        self.assert_agrees(model, [{"x": "4.5 m" if self.reads_words else "4.5"}])
        with pytest.raises(self.error):
            self.answers(model, [{"x": "15 mm"}])

    @pytest.mark.filterwarnings("ignore:.*as minutes and seconds")
    def test_minutes_and_seconds_are_not_taken_for_hours_and_minutes(self):
        model = zigzag(["5:30", "12:45", "48:10", "1:05:10", "2:10:00"])
        self.assert_agrees(model, [{"x": "0:05:30"}, {"x": "1:05:10"}])
        with pytest.raises(self.error):
            self.answers(model, [{"x": "5:30"}])

    @pytest.mark.parametrize("cell", ["2024-03-30 10:00:00 PST", "2024-03-30 10:00:00+00:00"])
    def test_times_in_a_different_zone_from_training_are_refused(self, cell):
        model = zigzag([f"{moment} EST" for moment in MOMENTS])
        self.assert_both_agree(model, [{"x": moment} for moment in MOMENTS])
        with pytest.raises(self.error):
            self.answers(model, [{"x": cell}])

    @pytest.mark.parametrize("options", [{}, {"max_leaf_nodes": 4}])
    def test_values_equal_to_a_saved_models_thresholds_agree_with_predict(self, options, tmp_path):
        X = [
            {"n": i % 40, "at": MOMENTS[i % 24], "day": MOMENTS[i % 23].date()} for i in range(600)
        ]
        y = [(r["n"] > 15) + (r["at"] > MOMENTS[9]) + (r["day"].month > 3) > 1 for r in X]
        id3.save(id3.ID3Classifier(**options).fit(X, list(map(str, y))), tmp_path / "m.json")
        hours = [MOMENTS[9] + dt.timedelta(hours=hour) for hour in range(8)]
        rows = X[:100] + [row | {"at": hour} for row in X[:40:5] for hour in hours]
        self.assert_both_agree(id3.load(tmp_path / "m.json"), rows)

    def test_a_share_is_not_taken_for_a_percentage(self):
        model = zigzag(["5%", "20%", "45.5%", "90%"])
        self.assert_agrees(model, [{"x": 90.0}, {"x": 0.0}, {"x": 20.0}])
        with pytest.raises(self.error):
            self.answers(model, [{"x": 0.9}])

    def test_no_keyword_is_left_unquoted(self):
        words = {word.lower() for word in self.keywords()} - {"position"}
        names = [find_dialect(self.dialect).column_name(word, plain=True) for word in sorted(words)]
        bare = [name for name in names if name in words]
        tests = [f"CASE WHEN {name} = 7 AND {name} IN (7, 8) THEN 1 END" for name in bare]
        assert set(self.select(tests, [dict.fromkeys(bare, 7)])[0]) == {1}

    @pytest.mark.parametrize("part", [dt.datetime.date, dt.datetime.time, lambda moment: moment])
    def test_dates_and_times_agree_with_predict(self, part):
        cells = [*sorted(set(map(part, MOMENTS))), None]
        model, rows = zigzag(cells), [{"x": cell} for cell in cells]
        assert model.fitted_model().schema.columns[0].notation.time
        self.assert_both_agree(model, rows)
        if self.reads_dates_from_text:
            self.assert_agrees(model, as_text(rows, "NA"))

    def test_a_column_of_dates_ignores_the_hour(self):
        model = zigzag(sorted({moment.date() for moment in MOMENTS}))
        self.assert_agrees(model, [{"x": moment} for moment in MOMENTS])

    def test_timestamps_with_a_zone_agree_with_predict_or_are_refused(self):
        zone = dt.timezone(dt.timedelta(hours=-11))
        cells = [moment.replace(tzinfo=zone) for moment in MOMENTS]
        self.assert_both_agree(zigzag(cells), [{"x": cell} for cell in cells])

    def test_a_time_without_an_offset_is_in_the_zone_of_training(self):
        model = zigzag([f"{moment}+09:00" for moment in MOMENTS])
        rows = [{"x": moment} for moment in MOMENTS]
        self.assert_both_agree(model, as_text(rows) if self.dialect == "spark" else rows)

    @pytest.mark.parametrize("cell", ["30/03/2024", "30/03/24", "30 Mar 2024"])
    def test_dates_that_are_not_iso_are_refused(self, cell):
        with pytest.raises(self.error):
            self.answers(zigzag(MOMENTS), [{"x": cell}])

    def test_date_categories_of_an_older_model_agree_with_predict(self):
        model = id3.load(ROOT / "tests/models/kinds.default.json")
        self.assert_agrees(
            model, [{"day": dt.datetime(2024, 1, d), "stars": 1} for d in (1, 2, 3, 4)]
        )


def create_table(rows, types, mark='"'):
    """Return the SQL that creates a table t for the rows, with a column for their position."""
    types = {str: "TEXT", int: "BIGINT", float: "DOUBLE PRECISION", bool: "BOOLEAN"} | types
    types = {dt.date: "DATE", dt.time: "TIME", dt.datetime: "TIMESTAMP"} | types
    types = {dt.timedelta: "INTERVAL"} | types
    columns = ["position INTEGER"]
    for name in rows[0]:
        cell = next((row[name] for row in rows if row[name] is not None), 0)
        kind = "TIMESTAMPTZ" if getattr(cell, "tzinfo", None) else types[type(cell)]
        columns.append(f"{mark}{name.replace(mark, mark * 2)}{mark} {kind}")
    return f"CREATE TEMPORARY TABLE t ({', '.join(columns)})"


def query(expressions):
    """Return the SQL that selects the expressions from the table t, in the order of its rows."""
    return f"SELECT {', '.join(expressions)} FROM t ORDER BY position"
