"""The exported SQL on a MariaDB server that these tests start in a temporary folder."""

import datetime as dt
import getpass
import math
import subprocess
import time

import pymysql
import pytest

import id3
from tests.sql_cases import MOMENTS, AgreesWithPredict, create_table, query, zigzag


@pytest.fixture(scope="module")
def socket(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mariadb")
    options = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
    subprocess.run(["mariadb-install-db", *options], check=True, capture_output=True)
    private = ["--skip-networking", "--skip-grant-tables", f"--socket={folder}/socket"]
    with subprocess.Popen(["mariadbd", *options, *private, f"--log-error={folder}/log"]) as server:
        while not (folder / "socket").exists():
            assert server.poll() is None, (folder / "log").read_text()
            time.sleep(0.1)
        yield str(folder / "socket")
        server.terminate()


class TestMariaDB(AgreesWithPredict):
    dialect, error = "mysql", pymysql.Error

    @pytest.fixture(autouse=True)
    def _server(self, socket):
        self.socket = socket

    def keywords(self):
        with pymysql.connect(unix_socket=self.socket) as connection:
            cursor = connection.cursor()
            cursor.execute("SELECT word FROM information_schema.keywords")
            return [word for (word,) in cursor]

    @pytest.mark.parametrize("plain", [False, True])
    @pytest.mark.parametrize("cells", [[True, False], ["TRUE", "FALSE"], [1, 0], ["1", "0"]])
    def test_a_bit_column_is_read_as_booleans(self, cells, plain):
        model = id3.ID3Classifier().fit({"x": [*cells, None, None]}, [*"pqrr"])
        sql = id3.export_sql(model, "mysql", plain=plain)
        answers = self.select([sql], [{"x": True}, {"x": False}, {"x": None}], boolean="BIT(1)")
        assert [label for (label,) in answers] == [*"pqr"]

    def select(self, expressions, rows, boolean="BOOLEAN"):
        types = {str: "TEXT CHARACTER SET utf8mb4", dt.datetime: "DATETIME", bool: boolean}
        types[dt.timedelta] = "TIME(6)"
        with pymysql.connect(unix_socket=self.socket, database="test") as connection:
            cursor = connection.cursor()
            cursor.execute(create_table(rows, types, "`"))
            cells = [[i, *map(storable, row.values())] for i, row in enumerate(rows)]
            cursor.executemany(f"INSERT INTO t VALUES (%s{', %s' * len(rows[0])})", cells)
            cursor.execute(query(expressions))
            return cursor.fetchall()

    def test_timestamps_with_a_zone_agree_with_predict_or_are_refused(self):
        """MariaDB has no type for them, and their text must not be read as if it had no zone."""
        with pytest.raises(self.error, match="more than 1 row"):
            self.answers(zigzag(MOMENTS), [{"x": "2024-03-30 10:00:00-11:00"}])


def storable(cell):
    """A DOUBLE holds neither NaN nor infinity."""
    if not isinstance(cell, float):
        return cell
    return None if math.isnan(cell) else max(-1e308, min(cell, 1e308))
