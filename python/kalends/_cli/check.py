"""The `check` command."""

from argparse import Namespace
from dataclasses import dataclass, field, replace

from kalends import KalendsError, Schedule, ScheduleLike, load_jobs, local_time
from kalends._cli.files import read
from kalends._cli.report import Problem, Report
from kalends._native import crontab_lines

# Each look-up reads the whole file, so past this many problems the rest go without a line number.
_MOST_LOCATED = 200


@dataclass
class Checked:
    """What was found in one file."""

    name: str
    jobs: int = 0
    problems: list[Problem] = field(default_factory=list)


def check(options: Namespace) -> Report:
    # A faulty option is reported once, not as the fault of every job.
    zone = Schedule("@daily", timezone=options.tz).timezone
    if options.now is not None:
        local_time(options.now, zone)

    files = [_check_file(name, zone, options) for name in options.files]
    severities = [problem.severity for file in files for problem in file.problems]
    errors, warnings = severities.count("error"), severities.count("warning")
    failed = errors > 0 or (options.strict and warnings > 0)
    rows = [
        {"file": file.name, "jobs": file.jobs, "problems": [problem.to_json() for problem in file.problems]}
        for file in files
    ]
    summary = (
        f"{_counted(sum(file.jobs for file in files), 'job')} in {_counted(len(files), 'file')}: "
        f"{_counted(errors, 'error')}, {_counted(warnings, 'warning')}"
    )
    lines = [line for file in files for problem in file.problems for line in problem.lines(file.name)]
    return Report({"ok": not failed, "files": rows}, [*lines, summary], status=int(failed))


def _check_file(name: str, zone: str, options: Namespace) -> Checked:
    try:
        text = read(name)
        lines = crontab_lines(text)
    except KalendsError as error:
        return Checked(name, problems=[Problem.of(error)])
    if lines is None:
        return _check_jobs(name, text, options)

    checked = Checked(name, len(lines))
    for number, schedule, caveat in lines:
        found = [replace(Problem.of(caveat), severity="warning")] if caveat else []
        if isinstance(schedule, KalendsError):
            found.append(Problem.of(schedule))
        elif schedule:
            found += _schedule_problems({"timezone": zone, **schedule}, options)
        checked.problems += (replace(problem, line=number, path=None) for problem in found)
    return checked


def _check_jobs(name: str, text: str, options: Namespace) -> Checked:
    try:
        jobs = load_jobs(text)
    except KalendsError as error:
        return Checked(name, problems=[_located(Problem.of(error), text)])
    problems = [
        replace(problem, job=str(job["id"]), path=".".join(filter(None, ["schedule", problem.path])))
        for job in jobs
        if job.get("schedule") is not None
        for problem in _schedule_problems(job["schedule"], options)
    ]
    problems[:_MOST_LOCATED] = [_located(problem, text) for problem in problems[:_MOST_LOCATED]]
    return Checked(name, len(jobs), problems)


def _schedule_problems(document: ScheduleLike, options: Namespace) -> list[Problem]:
    try:
        return [Problem.of(warning) for warning in Schedule(document).lint(options.now)]
    except KalendsError as error:
        if error.code != "unknown_calendar":
            return [Problem.of(error)]
    # Without the dates that the program supplies, only the names can be checked.
    try:
        Schedule(document, calendars=dict.fromkeys(options.calendar, "all"))
    except KalendsError as error:
        return [Problem.of(error)]
    return []


def _located(problem: Problem, file: str) -> Problem:
    """Adds the line, if the text at fault stands in the file exactly once."""
    if not problem.text or not problem.span or file.count(problem.text) != 1:
        return problem
    return replace(problem, line=file.count("\n", 0, file.index(problem.text) + problem.span[0]) + 1)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
