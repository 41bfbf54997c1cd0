import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.helpers import TENNIS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="opens a pseudo-terminal")

# Every fit is made to outlast the wait before the line appears.
SLOWLY = f"""
import time, id3, id3.builder, id3.support.status_line
id3.support.status_line._PATIENCE_SECONDS = id3.support.status_line._TICK_SECONDS = 0.01
assemble = id3.builder._assemble
id3.builder._assemble = lambda *parts: time.sleep(0.5) or assemble(*parts)
table = {str(TENNIS)!r}
"""
COMMAND = "import id3.cli; id3.cli.run(['fit', table])"
CALL = "id3.ID3Classifier().fit(*id3.read_table(table))"
IN_A_THREAD = f"import threading; t = threading.Thread(target=lambda: {CALL}); t.start(); t.join()"
IN_A_PROCESS = (
    "from multiprocessing import get_context; "
    f"get_context('fork').Process(target=lambda: {CALL}).start()"
)


def on_a_terminal(script, **environment):
    screen, terminal = os.openpty()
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


@pytest.mark.parametrize("script", [COMMAND, CALL], ids=["command", "Python"])
def test_progress_shows_on_a_terminal_only_and_is_erased(script):
    shown = on_a_terminal(script)
    assert re.search(r"Growing level 2, at node \d \(\d+ s\)", shown)
    assert shown.endswith("\x1b[K\x1b[?7h\x1b8")
    assert not re.sub("\x1b7[^\r\n]*?\x1b8", "", shown)  # the cursor is always put back
    piped = subprocess.run([sys.executable, "-c", SLOWLY + script], capture_output=True, check=True)
    assert piped.stderr == b""


def test_progress_can_be_turned_off():
    assert on_a_terminal(CALL, ID3_PROGRESS="0") == ""


@pytest.mark.parametrize("script", [IN_A_THREAD, IN_A_PROCESS], ids=["thread", "process"])
def test_workers_keep_quiet(script):
    assert on_a_terminal(script) == ""
