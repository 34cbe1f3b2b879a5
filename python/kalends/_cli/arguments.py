"""The command line's grammar, but for the commands whose arguments the core reads."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from typing import NoReturn

from kalends import TZDB_VERSION, __version__
from kalends._cli.report import Report, printable, without_passwords
from kalends._cli.store_arguments import add_store_commands
from kalends._native import COMMANDS


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """The message may quote an argument."""
        super().error(printable(without_passwords(message)))


def parse(argv: Sequence[str]) -> Namespace:
    """The options, with the command as `run`. Exits with 2 if they cannot be read."""
    return _parser().parse_args(argv)


def _parser() -> ArgumentParser:
    parser = _Parser(
        prog="kalends",
        description="Preview, explain, convert and check schedules, and operate a running scheduler.",
    )
    parser.add_argument("--version", action="version", version=f"kalends {__version__} (tzdb {TZDB_VERSION})")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS:
        commands.add_parser(name, help=summary)

    def command(name: str, run: Callable[[Namespace], Report], summary: str) -> ArgumentParser:
        added = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        added.set_defaults(run=run)
        added.add_argument("--json", action="store_true", help="print the answer or the error as JSON")
        return added

    add_store_commands(command)
    return parser
