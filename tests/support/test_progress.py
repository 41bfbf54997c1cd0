import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.helpers import TENNIS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="opens a pseudo-terminal")

# The command waits for its standard input, and the estimator for its classes.
SLOWLY = f"""
import io, sys, time, numpy, id3, id3.cli

class SlowInput(io.FileIO):
    def read(self, size=-1):
        time.sleep(0.7)
        return super().read(size)

class SlowClasses:
    def __array__(self, dtype=None, copy=None):
        time.sleep(1.4)
        return numpy.array([0, 1, 0, 1])

table = {str(TENNIS)!r}
sys.stdin = io.TextIOWrapper(SlowInput(table))
"""
COMMAND = "id3.cli.run(['fit', '-'])"
CALL = "id3.ID3Classifier().fit([['a'], ['b'], ['a'], ['b']], SlowClasses())"
JOB = "id3.support.progress.shown('Learning')(time.sleep)(1.1)"  # needs no scikit-learn
IN_A_THREAD = f"import threading; t = threading.Thread(target=lambda: {JOB}); t.start(); t.join()"
IN_A_PROCESS = (
    "from multiprocessing import get_context; "
    f"get_context('fork').Process(target=lambda: {JOB}).start()"
)


def on_a_terminal(script, **environment):
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with subprocess.Popen(
        [sys.executable, "-c", SLOWLY + script],
        stdout=subprocess.DEVNULL,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm", "ID3_PROGRESS": ""} | environment,
    ) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # which is how a terminal says that it has closed
            while more := os.read(screen, 2**16):
                shown += more
    os.close(screen)
    assert process.returncode == 0
    return shown.decode()


def left_on_screen(shown):
    """The first line, once each carriage return has had its effect."""
    line = ""
    for part in shown.split("\n")[0].split("\r"):
        line = part + line[len(part) :]
    return line.strip()


@pytest.mark.parametrize(
    "script",
    [COMMAND, *(pytest.param(each, marks=pytest.mark.slow) for each in (JOB, CALL))],
    ids=["command", "any job", "estimator"],
)
def test_progress_shows_on_a_terminal_only_and_is_erased(script):
    shown = on_a_terminal(script)
    assert re.search(r"(Reading -|Learning) \(\d+ s\)", shown)
    assert " s)" not in left_on_screen(shown)
    piped = subprocess.run([sys.executable, "-c", SLOWLY + script], capture_output=True, check=True)
    assert b" s)" not in piped.stderr


def test_a_quick_job_shows_nothing_and_does_not_import_tqdm():
    script = "with id3.support.progress.shown('Quick'): time.sleep(0.2)\n"
    assert on_a_terminal(script + "assert 'tqdm' not in sys.modules") == ""


@pytest.mark.slow
def test_progress_can_be_turned_off():
    assert on_a_terminal(JOB, ID3_PROGRESS="0") == ""


@pytest.mark.slow
@pytest.mark.parametrize("script", [IN_A_THREAD, IN_A_PROCESS], ids=["thread", "process"])
def test_workers_keep_quiet(script):
    assert on_a_terminal(script) == ""
