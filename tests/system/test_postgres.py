"""The exported SQL on a real server, which the usual PGHOST, PGPORT and PGUSER name."""

import numpy as np
import psycopg
import pytest

import id3
from tests.sql_cases import AgreesWithPredict, create_table, query


class TestPostgres(AgreesWithPredict):
    dialect, error = "postgres", psycopg.Error
    reads_words = reads_dates_from_text = False

    def keywords(self):
        with psycopg.connect() as connection:
            return [word for (word,) in connection.execute("SELECT word FROM pg_get_keywords()")]

    @pytest.mark.parametrize("plain", [False, True])
    def test_single_precision_columns_agree_with_predict(self, plain):
        """As a real, 1.2 is a little above the threshold of 1.2."""
        model = id3.ID3Classifier().fit({"x": [1.15, 1.25]}, [*"pq"])
        sql = id3.export_sql(model, "postgres", plain=plain)
        assert model.predict({"x": np.float32([1.2])}).tolist() == ["q"]
        assert self.select([sql], [{"x": 1.2}], {float: "REAL"}) == [("q",)]

    def test_a_column_name_may_be_longer_than_63_bytes(self):
        name = "é" * 40
        model = id3.ID3Classifier().fit({name: [*"ab"]}, [*"pq"])
        assert self.answers(model, [{name: "a"}, {name: "b"}]) == [*"pq"]

    def select(self, expressions, rows, types=None):
        with psycopg.connect() as connection, connection.cursor() as cursor:
            cursor.execute("SET TIME ZONE 'America/New_York'")
            cursor.execute(create_table(rows, types or {}))
            with cursor.copy("COPY t FROM STDIN") as copy:
                for position, row in enumerate(rows):
                    copy.write_row([position, *row.values()])
            return cursor.execute(query(expressions)).fetchall()
