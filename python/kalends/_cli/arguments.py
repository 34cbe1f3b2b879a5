"""The command line's grammar."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from typing import NoReturn

from kalends import DIALECTS, TZDB_VERSION, __version__
from kalends._cli import queries
from kalends._cli.check import check
from kalends._cli.report import Report, printable, without_passwords
from kalends._cli.store_arguments import add_store_commands


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """The message may quote an argument."""
        super().error(printable(without_passwords(message)))


def parse(argv: Sequence[str] | None) -> Namespace:
    """The options, with the command as `run`. Exits with 2 if they cannot be read."""
    parser = _parser()
    options, extra = parser.parse_known_args(argv)
    if extra and "schedule" in options and not extra[0].startswith("-"):
        parser.error('too many arguments: put the schedule in quotes, as in "0 9 * * 1-5"')
    if extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    return options


def _parser() -> ArgumentParser:
    parser = _Parser(
        prog="kalends",
        description="Preview, explain, convert and check schedules, and operate a running scheduler.",
    )
    parser.add_argument("--version", action="version", version=f"kalends {__version__} (tzdb {TZDB_VERSION})")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Callable[[Namespace], Report], summary: str) -> ArgumentParser:
        added = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        added.set_defaults(run=run, error_status=1)
        added.add_argument("--json", action="store_true", help="print the answer or the error as JSON")
        return added

    def query(name: str, run: Callable[[Namespace], Report], summary: str) -> ArgumentParser:
        added = command(name, run, summary)
        added.add_argument(
            "schedule",
            metavar="SCHEDULE",
            help="cron, an RRULE, a duration or a JSON document, in quotes; - reads standard input",
        )
        added.add_argument(
            "--tz", "--timezone", metavar="ZONE", help="a zone's name, or local (default: UTC)"
        )
        added.add_argument("--dialect", help=f"read cron as one of: {', '.join(DIALECTS)}")
        added.add_argument("--seed", help="the text that H is hashed from")
        added.add_argument("--start", metavar="TIME", help="when the schedule starts")
        return added

    listing = query("next", queries.next_runs, "list the next runs")
    listing.add_argument("-n", "--count", type=int, default=5, metavar="N", help="how many (default: 5)")
    listing.add_argument("--after", metavar="TIME", help="an ISO 8601 time or date (default: now)")

    explain = query("explain", queries.explain, "say what a schedule means, or why it runs at a time or not")
    explain.add_argument("--at", metavar="TIME", help="the time, or the whole date, to ask about")
    explain.add_argument("--clock", type=int, choices=[12, 24], default=24, help="how to write times of day")

    convert = query("convert", queries.convert, "write a schedule as an RRULE or in another cron dialect")
    convert.add_argument("--to", required=True, metavar="TARGET", help="rrule, or a cron dialect")

    files = command("check", check, "check workflow files, job documents and crontabs")
    files.add_argument("files", nargs="+", metavar="FILE", help="- reads standard input")
    files.add_argument("--strict", action="store_true", help="fail on warnings too")
    files.add_argument(
        "--tz", "--timezone", metavar="ZONE", help="the zone of a crontab with no CRON_TZ (default: UTC)"
    )
    files.add_argument(
        "--calendar",
        action="append",
        default=[],
        metavar="NAME",
        help="a calendar that your program supplies; may be repeated",
    )

    for warns in explain, files:
        warns.add_argument("--now", metavar="TIME", help="the time that warnings look ahead from")

    add_store_commands(command)
    return parser
