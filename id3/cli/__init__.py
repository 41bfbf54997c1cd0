"""The id3 command: its list of subcommands, and how a run ends."""

import os
import signal
import sys
from typing import NoReturn

import click

from id3 import __version__
from id3.cli import exporting, learning, predicting
from id3.cli.terminal import carrying_on, discard, note, prepare_streams
from id3.support import progress
from id3.support.errors import InputError, Message

MISTAKE = 2


@click.group(
    commands=[
        *learning.COMMANDS,
        *predicting.COMMANDS,
        *exporting.COMMANDS,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="id3 %(version)s")
def id3() -> None:
    """Learn a decision tree from a table by information gain, draw it, and classify with it.

    \b
    Examples:
      id3 gain weather.csv --steps
      id3 fit weather.csv -o tree.json --image tree.png
      id3 predict tree.json Outlook=Sunny Humidity=High Wind=Weak
    """


def main() -> NoReturn:
    # Being stopped should tidy away draft files just as Ctrl-C does.
    for name in "SIGTERM", "SIGHUP":
        stop = getattr(signal, name, None)  # Windows has no SIGHUP, and nohup ignores it
        if stop and signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    if sys.getfilesystemencoding() == "ascii" and sys.orig_argv[1:3] != ["-X", "utf8"]:
        # Python could not decode names such as kühl, in arguments or paths. In UTF-8 mode it can.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    prepare_streams()
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    try:
        with progress.shown(), id3.make_context("id3", arguments) as context:
            id3.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        with carrying_on(sys.stderr, OSError):
            error.show()
        return MISTAKE
    except KeyboardInterrupt:
        note("Interrupted.")
        return 128 + signal.SIGINT
    except BrokenPipeError:  # the reader, such as head, has all that it wants
        discard(sys.stdout)
    except InputError as error:
        note(Message("Error: ", error.message))
        return MISTAKE
    except OSError as error:
        note(f"Error: {error.filename or 'output'}: {error.strerror or error}.")
        if error.filename is None:
            discard(sys.stdout)
        return MISTAKE
    except MemoryError:
        note("Error: out of memory. For a table this large, use id3 fit --memory-limit 1GB.")
        return MISTAKE
    return 0
