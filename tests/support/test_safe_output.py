"""Nothing is lost, whatever the shell has done with the standard streams and the files."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import id3
from tests.helpers import TENNIS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's shell and devices")
ID3 = [sys.executable, "-m", "id3"]


@pytest.fixture
def shell(tmp_path, monkeypatch, write):
    """Runs id3 with redirections, beside a table that gets two notes."""
    monkeypatch.chdir(tmp_path)
    write(f"Tennis\n{TENNIS.read_text()}Sunny,Hot,High,Weak,\n", "t.csv")
    return lambda line: subprocess.run(
        ["bash", "-c", f"{shlex.join(ID3)} {line}"], capture_output=True, text=True, check=False
    )


@pytest.mark.parametrize(
    "outputs", [["-o", "m.json"], ["-o", "/dev/stdout", "--image", "m.svg"]], ids=["model", "image"]
)
def test_files_are_written_though_nobody_reads_the_pipe(outputs, shell):
    reader, writer = os.pipe()
    os.close(reader)
    status = subprocess.call([*ID3, "fit", "t.csv", *outputs], stdout=writer, stderr=writer)
    os.close(writer)
    assert status == 0
    assert "Outlook" in Path(outputs[-1]).read_text()


@pytest.mark.parametrize(
    ("redirection", "status"), [("2>&-", 0), ("2>/dev/full", 0), ("<&-", 0), (">&-", 2)]
)
def test_the_model_is_saved_whichever_stream_is_closed(redirection, status, shell):
    result = shell(f"fit t.csv -o m.json {redirection}")
    assert (result.returncode, id3.load("m.json").get_n_leaves()) == (status, 5)
    assert "Traceback" not in result.stderr
    assert "Skipped" not in result.stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit - <&-", "standard input is empty"),
        ("predict tennis.json t.csv >&-", "Error: output"),
        ("fit --nonsense 2>&-", ""),
    ],
)
def test_a_closed_stream_that_is_needed_is_an_error(line, message, shell, tennis_file):
    result = shell(line)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    "output", ["/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/3 3>>", "link >>"]
)
def test_a_log_is_appended_to(output, shell, write, tennis_file):
    log = write("earlier\n", "log.txt")
    Path("link").symlink_to("/dev/stdout")
    assert shell(f"export tennis.json -o {output} log.txt").returncode == 0
    assert log.read_text().startswith("earlier\nPlay")


def test_a_read_only_file_is_kept(cli, write, tennis):
    model = write("old", "m.json")
    model.chmod(0o444)
    assert "read-only" in cli("fit", TENNIS, "-o", model, status=2).err
    with pytest.raises(id3.InputError, match="read-only"):
        id3.save(tennis, model)
    assert model.read_text() == "old"


@pytest.mark.parametrize("path", ["loop", "loop/m.json"])
def test_a_loop_of_links_is_named(path, cli):
    Path("loop").symlink_to("loop")
    for arguments in [TENNIS, "-o", path], [path, "-o", "m.json"]:
        assert "symbolic links" in cli("fit", *arguments, status=2).err
    assert "symbolic links" in cli("export", path, status=2).err


def test_a_link_is_written_through(cli):
    Path("link.json").symlink_to("real.json")
    cli("fit", TENNIS, "-o", "link.json")
    assert (Path("link.json").is_symlink(), id3.load("real.json").get_n_leaves()) == (True, 5)
