"""Jobs and their history, as tables and as JSON."""

from collections.abc import Sequence
from dataclasses import fields
from datetime import date, datetime, timezone
from typing import Any

from kalends import LastRun, Run, RunRecord, Status
from kalends._cli.tables import escaped, table

_NOTHING = "-"
_LONGEST_DETAIL = 100


def job_json(job: Status) -> dict[str, Any]:
    return {
        "id": job.id,
        "handler": job.handler,
        "next": _plain(job.next),
        "paused": job.paused,
        "running": [_running_json(run) for run in job.running],
        "waiting": job.waiting,
        "last": job.last and record_json(job.last),
        "error": job.error,
        "document": job.document,
    }


def record_json(record: RunRecord | LastRun) -> dict[str, Any]:
    return {field.name: _plain(getattr(record, field.name)) for field in fields(record)}


def job_lines(jobs: Sequence[Status]) -> list[str]:
    return table([("JOB", "STATE", "NEXT", "WAITING", "LAST", "ENDED", "DETAIL"), *map(_job_row, jobs)])


def run_lines(records: Sequence[RunRecord], *, verbose: bool) -> list[str]:
    heads = "NUMBER", "RUN", "ATTEMPT", "OUTCOME", "START", "TOOK", "DETAIL"
    head, *rows = table([heads, *map(_run_row, records)])
    lines = [head]
    for row, record in zip(rows, records, strict=True):
        lines += [row, *(_particulars(record) if verbose else ())]
    return lines


def _running_json(run: Run) -> dict[str, Any]:
    return {name: _plain(getattr(run, name)) for name in ("id", "time", "cause", "attempt", "start")}


def _job_row(job: Status) -> tuple[str, ...]:
    last = job.last
    state = "error" if job.error else "paused" if job.paused else "running" if job.running else "idle"
    detail = job.error or ", ".join(run.id for run in job.running) or (last and last.error) or ""
    outcome, end = (last.outcome, last.end) if last else (_NOTHING, None)
    return job.id, state, _time(job.next), str(job.waiting), outcome, _time(end), _brief(detail)


def _run_row(record: RunRecord) -> tuple[str, ...]:
    detail = _brief(record.error or "")
    if record.reason:
        detail = record.reason
        if record.count != 1:
            detail += f": {record.count or 'many'} runs, to {_time(record.last)}"
    took = _took(record.end.timestamp() - record.start.timestamp()) if record.start and record.end else None
    start = _time(record.start)
    return str(record.number), record.id, str(record.attempt), record.outcome, start, took or _NOTHING, detail


def _particulars(record: RunRecord) -> list[str]:
    facts = {
        "time": _time(record.time),
        "cause": record.cause,
        "handler": record.handler,
        "worker": record.worker,
    }
    summary = ", ".join(f"{name} {value}" for name, value in facts.items() if value)
    stack = record.error.rstrip("\n").split("\n") if record.error else []
    return [f"    {escaped(line.expandtabs(4))}".rstrip() for line in (summary, *stack)]


def _brief(text: str) -> str:
    line = text.partition("\n")[0]
    return line if len(line) <= _LONGEST_DETAIL else f"{line[: _LONGEST_DETAIL - 3]}..."


def _took(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds * 1000:.0f}ms" if seconds < 1 else f"{seconds:.1f}s"
    minutes = int(seconds) // 60
    return f"{minutes}m{int(seconds) % 60:02}s" if minutes < 60 else f"{minutes // 60}h{minutes % 60:02}m"


def _time(time: datetime | None) -> str:
    return _NOTHING if time is None else _utc(time, "seconds")


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return _utc(value, "milliseconds" if value.microsecond else "seconds")
    return value.isoformat() if isinstance(value, date) else value


def _utc(time: datetime, precision: str) -> str:
    return time.astimezone(timezone.utc).isoformat(timespec=precision).replace("+00:00", "Z")
