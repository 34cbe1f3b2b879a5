"""The `kalends` command."""

import io
import json
import os
import signal
import sys
from collections.abc import Sequence

from kalends._cli import files
from kalends._cli.arguments import parse
from kalends._cli.report import Report, printable
from kalends._errors import KalendsError
from kalends._native import COMMANDS, run_command


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command, and returns its exit code."""
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        is_of_the_core = bool(words) and words[0] in dict(COMMANDS)
        output, remarks, status = run_command(words, files) if is_of_the_core else _on_a_store(words)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    try:
        for stream, text in (sys.stdout, output), (sys.stderr, remarks):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace")
            stream.write(text)
            stream.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return status


def _on_a_store(words: list[str]) -> tuple[str, str, int]:
    options = parse(words)
    try:
        report: Report = options.run(options)
    except KalendsError as error:
        report = Report.of(error)
    if options.json:
        return f"{json.dumps(report.data, indent=2)}\n", "", report.status
    return _text(report.lines), _text(report.remarks), report.status


def _text(lines: Sequence[str]) -> str:
    return "".join(f"{printable(line)}\n" for line in lines)
