"""The exported SQL on a real server, which the usual PGHOST, PGPORT and PGUSER name."""

import psycopg

from tests.sql_cases import AgreesWithPredict, create_table, query


class TestPostgres(AgreesWithPredict):
    dialect, error = "postgres", psycopg.Error
    reads_words = reads_dates_from_text = False

    def select(self, expressions, rows):
        with psycopg.connect() as connection, connection.cursor() as cursor:
            cursor.execute("SET TIME ZONE 'America/New_York'")
            cursor.execute(create_table(rows, {}))
            with cursor.copy("COPY t FROM STDIN") as copy:
                for position, row in enumerate(rows):
                    copy.write_row([position, *row.values()])
            return cursor.execute(query(expressions)).fetchall()
