"""Checks of exported SQL against `predict`. Each database's tests inherit them."""

import datetime as dt
import random
import re

import pytest

import id3
from tests.helpers import ROOT, awkward_case, edge_case, large_cases, new_rows, random_table

LEARNERS = [
    {},
    {"accurate": True},
    {"max_leaf_nodes": 6, "class_weight": "balanced"},
    {"class_weight": "balanced", "max_depth": 2},
    {"missing": "common"},
    {"missing": "common", "split": "binary", "criterion": "gini"},
]
MOMENTS = [dt.datetime(2024, 3, 29) + dt.timedelta(hours=7 * i) for i in range(24)]


def rare_values_case(values):
    """Values too rare to be listed, which make "all others", and blanks that join a threshold."""
    chance = random.Random(0)
    X = [
        {
            "v": chance.choice([*values[:2] * 60, *values, *[None] * 40]),
            "x": chance.choice([None, i / 8]),
        }
        for i in range(600)
    ]
    y = ["p" if row["v"] == values[0] else "qr"[(row["x"] or 99) > 30] for row in X]
    return id3.ID3Classifier(accurate=True, categorical_features=["v"]).fit(X, y), X + new_rows(
        X, 0
    )


def as_text(rows, blank=""):
    return [{k: blank if cell is None else str(cell) for k, cell in row.items()} for row in rows]


def zigzag(cells):
    """A model of one column in which each cell's class differs from its neighbours'."""
    return id3.ID3Classifier().fit({"x": cells}, [i % 3 for i in range(len(cells))])


class AgreesWithPredict:
    dialect: str
    error: type[Exception]
    reads_words = True  # and not only NA and blanks, in a text column of numbers
    reads_dates_from_text = True

    def select(self, expressions, rows):
        """The expressions' values for each row, in a table whose types follow the cells'."""
        raise NotImplementedError

    def answers(self, model, rows, **options):
        return [
            row[0] for row in self.select([id3.export_sql(model, self.dialect, **options)], rows)
        ]

    def assert_agrees(self, model, rows):
        queries = [id3.export_sql(model, self.dialect, c) for c in (None, model.classes_[-1])]
        classes, scores = zip(*self.select(queries, rows))
        assert list(classes) == model.predict(rows).tolist()
        assert list(scores) == pytest.approx(model.predict_proba(rows)[:, -1], rel=1e-15, abs=0)
        assert set(map(type, scores)) == {float}

    @pytest.mark.parametrize("seed", range(16))
    def test_awkward_text(self, seed):
        self.assert_agrees(*awkward_case(seed))

    def test_large_trees(self):
        for model, rows in large_cases():
            assert self.answers(model, rows) == model.predict(rows).tolist()

    def test_edge_values(self):
        model, rows = edge_case()
        self.assert_agrees(model, rows)
        self.assert_agrees(model.fit(rows, ["only"] * len(rows)), rows)

    @pytest.mark.parametrize("options", LEARNERS)
    def test_each_learner_on_typed_columns_and_on_text(self, options):
        for seed in range(4):
            X, y = random_table(seed, rows=150)
            model, rows = id3.ID3Classifier(**options).fit(X, y), X + new_rows(X, seed)
            self.assert_agrees(model, rows)
            self.assert_agrees(model, as_text([r for r in rows if "inf" not in str(r)]))

    @pytest.mark.parametrize("values", [[f"v{i}" for i in range(60)], list(range(60))])
    def test_all_others_and_blanks_that_join_a_side(self, values):
        model, rows = rare_values_case(values)
        assert "or missing" in id3.export_rules(model)
        assert " != " in id3.export_rules(model)
        self.assert_agrees(model, rows)

    @pytest.mark.parametrize("cells", [[-7.5, 0, 1.5, 5, 9, 30.5, 100, None], [0, 1, 2, None] * 3])
    def test_numbers_and_marks_in_a_text_column(self, cells):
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
    def test_a_sheets_booleans_however_they_are_stored(self, cells):
        model = id3.ID3Classifier().fit({"on": ["TRUE", "FALSE", None, None]}, [*"pqrr"])
        assert self.answers(model, [{"on": cell} for cell in [*cells, None]]) == [*"pqr"]

    def test_values_that_a_collation_might_confuse(self):
        cells = ["a", "á", "😀", "😁", "b"]
        self.assert_agrees(zigzag(cells * 2), [{"x": cell} for cell in cells])

    @pytest.mark.parametrize("part", [dt.datetime.date, dt.datetime.time, lambda moment: moment])
    def test_dates_and_times(self, part):
        cells = [*sorted(set(map(part, MOMENTS))), None]
        model, rows = zigzag(cells), [{"x": cell} for cell in cells]
        assert model.fitted_model().schema.columns[0].notation.time
        self.assert_agrees(model, rows)
        if self.reads_dates_from_text:
            self.assert_agrees(model, as_text(rows, "NA"))

    def test_a_column_of_dates_ignores_the_hour(self):
        model = zigzag(sorted({moment.date() for moment in MOMENTS}))
        self.assert_agrees(model, [{"x": moment} for moment in MOMENTS])

    def test_zoned_timestamps(self):
        zone = dt.timezone(dt.timedelta(hours=-11))
        cells = [moment.replace(tzinfo=zone) for moment in MOMENTS]
        self.assert_agrees(zigzag(cells), [{"x": cell} for cell in cells])

    @pytest.mark.parametrize("cell", ["30/03/2024", "30/03/24", "30 Mar 2024"])
    def test_dates_that_are_not_iso_are_refused(self, cell):
        with pytest.raises(self.error):
            self.answers(zigzag(MOMENTS), [{"x": cell}])

    def test_the_date_categories_of_an_older_model(self):
        model = id3.load(ROOT / "tests/models/kinds.default.json")
        self.assert_agrees(
            model, [{"day": dt.datetime(2024, 1, d), "stars": 1} for d in (1, 2, 3, 4)]
        )


def create_table(rows, types, mark='"'):
    """A temporary table t, with each row's position and a column for each of its cells."""
    types = {str: "TEXT", int: "INTEGER", float: "DOUBLE PRECISION", bool: "BOOLEAN"} | types
    types = {dt.date: "DATE", dt.time: "TIME", dt.datetime: "TIMESTAMP"} | types
    columns = ["position INTEGER"]
    for name in rows[0]:
        cell = next((row[name] for row in rows if row[name] is not None), 0)
        kind = "TIMESTAMPTZ" if getattr(cell, "tzinfo", None) else types[type(cell)]
        columns.append(f"{mark}{name.replace(mark, mark * 2)}{mark} {kind}")
    return f"CREATE TEMPORARY TABLE t ({', '.join(columns)})"


def query(expressions):
    return f"SELECT {', '.join(expressions)} FROM t ORDER BY position"
