"""The commands that ask about one schedule: `next`, `explain` and `convert`."""

from argparse import Namespace
from dataclasses import asdict

from kalends import Schedule, local_time
from kalends._cli.files import parse_json, read
from kalends._cli.report import Problem, Report


def next_runs(options: Namespace) -> Report:
    schedule = _schedule(options)
    runs = schedule.preview(options.count, options.after)
    rows = [
        {
            "time": local_time(run.time, "UTC").replace("+00:00", "Z"),
            "local": run.local,
            "origin": run.origin and run.origin.isoformat(),
            "note": run.note,
        }
        for run in runs
    ]
    return Report(
        {"timezone": schedule.timezone, "runs": rows},
        [f"{run.local}  {run.note}" if run.note else run.local for run in runs],
        ["There are no more runs."] if len(runs) < options.count else [],
    )


def explain(options: Namespace) -> Report:
    schedule = _schedule(options)
    description = schedule.describe(clock=options.clock)
    answer = None if options.at is None else schedule.explain(options.at)
    warnings = [Problem.of(warning) for warning in schedule.lint(options.now)]
    return Report(
        {
            "description": description,
            "explanation": answer and asdict(answer),
            "warnings": [warning.to_json() for warning in warnings],
        },
        [description, *([answer.reason] if answer else []), *_lines(warnings)],
    )


def convert(options: Namespace) -> Report:
    conversion = _schedule(options).convert(options.to)
    warnings = [Problem.of(warning) for warning in conversion.warnings]
    return Report(
        {
            "text": conversion.text,
            "schedule": conversion.schedule.to_dict(),
            "warnings": [warning.to_json() for warning in warnings],
        },
        conversion.text.splitlines(),
        _lines(warnings),
    )


def _lines(problems: list[Problem]) -> list[str]:
    return [line for problem in problems for line in problem.lines()]


def _schedule(options: Namespace) -> Schedule:
    text = read("-") if options.schedule == "-" else options.schedule
    source = parse_json(text) if text.lstrip().startswith("{") else text
    return Schedule(
        source, timezone=options.tz, dialect=options.dialect, seed=options.seed, start=options.start
    )
