"""The top-level `id3` command, which lists the other commands and chooses one to run."""

import click

from id3 import __version__
from id3.cli.calculations import gain, steps
from id3.cli.command import help_all_option
from id3.cli.comparisons import compare, sizes
from id3.cli.draw import draw
from id3.cli.evaluate import evaluate
from id3.cli.export import export
from id3.cli.fit import fit
from id3.cli.mistakes import unknown_command_mistake
from id3.cli.pages import report, serve
from id3.cli.predict import predict
from id3.cli.segments import segments

COMMANDS_BY_PURPOSE: dict[str, list[click.Command]] = {
    "Start here": [fit, draw, predict],
    "See how the tree is calculated": [gain, steps, serve],
    "Measure how good the tree is": [evaluate, compare, sizes],
    "Share the tree": [report, segments, export],
}
_MAX_HELP_WIDTH = 100  # in characters; longer lines are hard to read


class CommandGroup(click.Group):
    """A click group that lists its commands by purpose, and corrects a wrong command name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Return the names of the commands in the order of the help, not alphabetically."""
        return list(self.commands)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write the commands to the help text, under headings, and then the group's options."""
        name_width = max(map(len, self.commands))
        for purpose, commands in COMMANDS_BY_PURPOSE.items():
            rows = [(f"{each.name:{name_width}}", each.short_help or "") for each in commands]
            with formatter.section(purpose):
                formatter.write_dl(rows)
        click.Command.format_options(self, ctx, formatter)

    def get_full_help(self, ctx: click.Context) -> str:
        """Return the text of `id3 --help-all`: the main help, then every command's full help."""
        texts = [self.get_help(ctx)]
        for name, command in self.commands.items():
            command_context = click.Context(command, parent=ctx, info_name=name)
            texts.append(command.get_full_help(command_context))  # type: ignore[attr-defined]
        return "\n\n\n".join(texts)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Look up the subcommand that the first of the command-line arguments `args` names. Return
        its name, its click command and the remaining arguments.

        If the first argument is not a command, the error suggests the command that was meant.
        """
        if args[0] not in self.commands:
            raise unknown_command_mistake(args, list(self.commands))
        return super().resolve_command(ctx, args)


@click.group(
    cls=CommandGroup,
    commands=[command for commands in COMMANDS_BY_PURPOSE.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": _MAX_HELP_WIDTH},
    params=[help_all_option("Show every option of every command.")],
    epilog="For help with one command, run it with --help, as in: id3 fit --help",
)
@click.version_option(__version__, message="id3 %(version)s", help="Show the version number.")
def id3() -> None:
    """Learn a decision tree from a table, draw the tree, and classify new examples.

    The table is a file such as a CSV file. Its first row has the column names, and its last
    column is the class, which is the value that the tree learns to predict.

    \b
    Examples:
      id3 fit weather.csv -o tree.json
      id3 draw tree.json -o tree.png
      id3 predict tree.json Outlook=Sunny Humidity=High Wind=Weak
    """
