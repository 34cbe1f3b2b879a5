"""The `kalends` command."""

import io
import json
import os
import signal
import sys
from collections.abc import Sequence
from dataclasses import replace

from kalends._cli.arguments import parse
from kalends._cli.report import Problem, Report, printable, without_passwords
from kalends._errors import KalendsError


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command, and returns its exit code."""
    options = parse(argv)
    try:
        report: Report = options.run(options)
    except KalendsError as error:
        problem = Problem.of(error)
        problem = replace(problem, message=without_passwords(problem.message))
        report = Report({"error": problem.to_json()}, remarks=problem.lines(), status=options.error_status)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    try:
        _show(report, as_json=options.json)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return report.status


def _show(report: Report, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(report.data, indent=2), flush=True)
        return
    for stream, lines in (sys.stdout, report.lines), (sys.stderr, report.remarks):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
        stream.writelines(f"{printable(line)}\n" for line in lines)
        stream.flush()
