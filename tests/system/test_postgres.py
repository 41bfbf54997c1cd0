"""The exported SQL on a real server, which the usual PGHOST, PGPORT and PGUSER name."""

import psycopg
import pytest

import id3
from tests.helpers import awkward_case, edge_case, large_cases, sql_columns


def assert_agrees(model, rows):
    with psycopg.connect() as connection, connection.cursor() as cursor:
        cursor.execute(f"CREATE TEMPORARY TABLE t (position INTEGER, {sql_columns(rows)})")
        with cursor.copy("COPY t FROM STDIN") as copy:
            for position, row in enumerate(rows):
                copy.write_row([position, *row.values()])
        cursor.execute(f"SELECT {id3.export_sql(model, 'postgres')} FROM t ORDER BY position")
        assert [label for (label,) in cursor] == model.predict(rows).tolist()


@pytest.mark.parametrize("seed", range(24))
def test_awkward_text(seed):
    assert_agrees(*awkward_case(seed))


def test_large_trees_and_edge_values():
    for model, rows in [*large_cases(), edge_case()]:
        assert_agrees(model, rows)
