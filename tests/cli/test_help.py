"""The short help, the full help and the list of commands."""

import re

import click
import pytest

from id3.cli.group import id3 as group


def listed_options(help_text):
    return re.findall(r"^  (?:-\w, )?(--[\w-]+)", help_text, re.MULTILINE)


def test_fit_draw_and_predict_are_listed_first(cli):
    listed = re.findall(r"^  ([a-z]+)  ", cli("--help").out, re.MULTILINE)
    assert listed[:3] == ["fit", "draw", "predict"]
    assert sorted(listed) == sorted(group.commands)


@pytest.mark.parametrize("command", group.commands)
def test_help_has_examples_and_at_most_ten_options(command, cli):
    text = cli(command, "--help").out
    assert f"    id3 {command}" in text
    assert 0 < len(listed_options(text)) <= 10
    assert "--help-all" in text
    assert "x>=" not in text


@pytest.mark.parametrize("command", group.commands)
def test_help_all_explains_every_option(command, cli):
    listed = listed_options(cli(command, "--help-all").out)
    for option in group.commands[command].params:
        if isinstance(option, click.Option):
            assert set(option.opts) & set(listed)
            assert not option.hidden
            assert option.help[0].isupper()


def test_top_level_help_all_covers_every_command(cli):
    text = cli("--help-all").out
    assert re.findall(r"Usage: id3 (\w+)", text) == list(group.commands)
    assert "--min-samples-leaf" in text


@pytest.mark.parametrize("arguments", [[], ["fit"], ["draw"], ["predict"]])
def test_no_arguments_shows_the_help(arguments, cli):
    assert cli(*arguments, status=2).err == cli(*arguments, "--help").out
