import io
import re

import pytest

import id3
from id3.support import limits
from id3.web.server import create_app, listen
from tests.helpers import DATASETS, TENNIS


@pytest.fixture
def client():
    return create_app().test_client()


def test_the_report_is_small_and_offline(cli, tmp_path):
    cli("report", TENNIS, "-o", "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert len(page.encode()) < 300_000
    assert "0.247" in page
    assert set(re.findall(r"https?://([^/]*)", page)) == {"www.w3.org"}  # XML namespaces


def test_the_report_holds_nothing_of_a_column_left_out(cli, tmp_path):
    cli("report", DATASETS / "churn.csv", "-o", "page.html", "--ignore", "region", "--accurate")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<b>customer</b>: an identifier" in page
    assert not re.search(r"\bC1007\b|\bnorth\b", page)


def test_every_node_of_a_report_is_in_a_picture(tmp_path):
    id3.report(*id3.read_table(DATASETS / "tic-tac-toe.csv"), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert page.count('<template id="working-') == page.count('"picture": ') == 343


def test_it_starts_with_play_tennis(client):
    assert TENNIS.read_text() in client.get("/").text


def test_choices(client):
    form = {"table": TENNIS.read_text().replace(",", "\t"), "target": "Wind", "digits": "5"}
    assert "The entropy of Wind is <b>0.98523</b>" in client.post("/", data=form).json["html"]
    upload = {
        "table": "",
        "file": (
            io.BytesIO((DATASETS / "play-tennis-de.csv").read_text("utf-8").encode("utf-16")),
            "x.csv",
        ),
    }
    assert "bewölkt" in client.post("/", data=upload).json["html"]


def test_a_downloaded_model_loads(client, write, tennis):
    model = client.post("/download/json", data={"table": TENNIS.read_text()}).data
    assert id3.export_text(id3.load(write(model))) == id3.export_text(tennis)


def test_a_mistake_gets_the_readers_message(client):
    assert (
        "line 3: this row has 1 cell"
        in client.post("/", data={"table": "a,y\nx,p\nz\nw,q"}).json["error"]
    )
    assert (
        "digits"
        in client.post("/", data={"table": TENNIS.read_text(), "digits": "x"}).json["error"]
    )


def test_a_path_is_only_text(client):
    assert "no rows" in client.post("/", data={"table": str(TENNIS)}).json["error"]
    assert "is empty" in client.post("/", data={"file": (io.BytesIO(), str(TENNIS))}).json["error"]
    assert client.get("/static/page.css").status_code == 404


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8313", "Origin": "http://127.0.0.1:8313"}, 200),
        ({"Host": "elsewhere.example"}, 400),
        ({"Host": "localhost.elsewhere.example"}, 400),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_sites_are_refused(headers, status, client):
    assert (
        client.post("/", data={"table": TENNIS.read_text()}, headers=headers).status_code == status
    )


def test_a_large_body_is_refused(client):
    response = client.post("/", data={"table": "x" * (limits.UPLOAD_BYTES + 1)})
    assert (response.status_code, "10 MB" in response.json["error"]) == (413, True)


def test_it_listens_on_loopback_and_names_a_busy_port():
    server = listen(0)
    assert server.socket.getsockname()[0] == "127.0.0.1"
    with pytest.raises(id3.InputError, match="--port"):
        listen(server.port)
    server.server_close()
