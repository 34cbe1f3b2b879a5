"""The command line's grammar, but for the commands whose arguments the core reads."""

import importlib
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from typing import NoReturn, TypeAlias, get_args

from kalends import TZDB_VERSION, RunOutcome, __version__
from kalends._cli.report import Report, printable, without_passwords
from kalends._native import COMMANDS

_Command: TypeAlias = Callable[[Namespace], Report]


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

    def on_store(name: str, summary: str, module: str = "operate") -> ArgumentParser:
        added = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        added.set_defaults(run=_deferred(module, name))
        added.add_argument("--json", action="store_true", help="print the answer or the error as JSON")
        added.add_argument(
            "--store",
            metavar="PATH_OR_URL",
            help="a SQLite file or a postgresql:// URL (default: $KALENDS_STORE)",
        )
        added.add_argument("--schema", help="the PostgreSQL schema of the tables (default: $KALENDS_SCHEMA)")
        return added

    def on_job(name: str, summary: str) -> ArgumentParser:
        added = on_store(name, summary)
        added.add_argument("job", metavar="JOB", help="the job's id")
        return added

    jobs = on_store("jobs", "list a store's jobs")
    jobs.add_argument("--prefix", metavar="TEXT", help="only those whose ids start so")
    jobs.add_argument(
        "--overdue", metavar="DURATION", help="only those this late, such as 5m; exit with 1 if there are any"
    )

    runs = on_store("runs", "list the history of runs, newest first")
    runs.add_argument("job", nargs="?", metavar="JOB", help="only this job's")
    runs.add_argument("--outcome", help=f"one of: {', '.join(get_args(RunOutcome))}")
    runs.add_argument("--since", metavar="TIME", help="a time (UTC by default), or how long ago, such as 12h")
    runs.add_argument("-n", "--limit", type=int, default=100, metavar="N", help="how many (default: 100)")
    runs.add_argument("--before", type=int, metavar="NUMBER", help="the last NUMBER of the previous page")
    runs.add_argument(
        "-v", "--verbose", action="store_true", help="show each run's worker, and its whole error and stack"
    )

    on_job("pause", "start none of a job's runs until it is resumed")
    on_job("resume", "end a job's pause")
    on_job("remove", "remove a job and what it has waiting")

    trigger = on_job("trigger", "queue one run of a job")
    trigger.add_argument("--time", help="its nominal time, by default in the job's zone (default: now)")
    trigger.add_argument("--payload", metavar="JSON", help="its payload, in place of the job's")

    backfill = on_job("backfill", "queue a run for each of a job's past occurrences in a span")
    backfill.add_argument("start", metavar="START", help="a time or date, by default in the job's zone")
    backfill.add_argument("end", metavar="END", help="the same; it is not included")
    backfill.add_argument("--missing", action="store_true", help="leave out those that succeeded or wait")

    rerun = on_store("rerun", "queue a run from the history again")
    cancel = on_store("cancel", "end a run that is in progress or waiting")
    for on_run in rerun, cancel:
        on_run.add_argument("run_id", metavar="RUN", help="the run's id, as `kalends runs` shows it")

    backup = on_store("backup", "copy a SQLite store, even while it is in use", "backup")
    backup.add_argument("file", metavar="FILE", help="the copy, which must not exist yet")
    return parser


def _deferred(module: str, name: str) -> _Command:
    """Importing the host would slow the commands that need no store."""

    def run(options: Namespace) -> Report:
        command: _Command = getattr(importlib.import_module(f"kalends._cli.{module}"), name)
        return command(options)

    return run
