"""The id3 command line. This module runs a command, and turns its errors into an exit status.

group.py lists the commands. Each command is in a module named for it or for its purpose.
"""

import os
import signal
import sys
from types import FrameType
from typing import NoReturn

import click

from id3.cli.group import id3
from id3.cli.mistakes import CommandLineMistake
from id3.cli.terminal import discard_output, ignoring_write_error, prepare_streams, print_notes
from id3.support import progress
from id3.support.errors import InputError, Message

SUCCESS_STATUS = 0
ERROR_STATUS = 2  # the status that click gives to a usage error
SIGNAL_STATUS_OFFSET = 128  # shells report a process that signal N stopped as 128 + N


def main() -> NoReturn:
    """Set up the process, run the command in `sys.argv`, and exit with the command's status."""
    _exit_cleanly_on_signals()
    _restart_in_utf8_mode_if_needed()
    prepare_streams()
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    """Run one id3 command, such as ["fit", "weather.csv"], and return its exit status.

    An error that the user can correct is printed to standard error, without a traceback.
    """
    try:
        with progress.shown(), id3.make_context("id3", arguments) as context:
            id3.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as early_exit:
        return early_exit.exit_code
    except click.ClickException as error:
        with ignoring_write_error(sys.stderr, OSError):
            error.show()
        return ERROR_STATUS
    except KeyboardInterrupt:
        print_notes("Interrupted.")
        return SIGNAL_STATUS_OFFSET + signal.SIGINT
    except BrokenPipeError:  # the reading program, such as head, needs no more output
        discard_output(sys.stdout)
    except CommandLineMistake as error:
        print_notes(Message("Error: ", error.message))
        print_notes(*(f"  {command_line}" for command_line in error.corrected_commands))
        return ERROR_STATUS
    except InputError as error:
        print_notes(Message("Error: ", error.message))
        print_notes(*getattr(error, "__notes__", ()))  # such as corrected lines of an outline
        return ERROR_STATUS
    except OSError as error:
        print_notes(f"Error: {error.filename or 'output'}: {error.strerror or error}.")
        if error.filename is None:
            discard_output(sys.stdout)
        return ERROR_STATUS
    except MemoryError:
        print_notes(
            "Error: The computer ran out of memory. To learn from a table of this size, use "
            "id3 fit with --memory-limit 1GB."
        )
        return ERROR_STATUS
    return SUCCESS_STATUS


def _exit_cleanly_on_signals() -> None:
    """Make SIGTERM and SIGHUP raise SystemExit, so that half-written files are deleted."""

    def exit_with_signal_status(signal_number: int, _frame: FrameType | None) -> NoReturn:
        """Handle a signal by exiting with the status 128 + `signal_number`, which is what a shell
        reports for a process that the signal stopped.
        """
        sys.exit(SIGNAL_STATUS_OFFSET + signal_number)

    for name in "SIGTERM", "SIGHUP":
        stop_signal = getattr(signal, name, None)  # Windows has no SIGHUP
        if stop_signal and signal.getsignal(stop_signal) != signal.SIG_IGN:  # nohup ignores SIGHUP
            signal.signal(stop_signal, exit_with_signal_status)


def _restart_in_utf8_mode_if_needed() -> None:
    """Restart Python in UTF-8 mode if the locale limits arguments and file names to ASCII.

    Otherwise, a value such as kühl could not be decoded.
    """
    is_in_utf8_mode = sys.orig_argv[1:3] == ["-X", "utf8"]
    if sys.getfilesystemencoding() == "ascii" and not is_in_utf8_mode:
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
