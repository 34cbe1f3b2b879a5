"""The commands that read and change a store's jobs."""

import json
import re
from argparse import Namespace
from datetime import datetime, timezone
from typing import Any

from kalends import KalendsError
from kalends._cli.listings import job_json, job_lines, record_json, run_lines
from kalends._cli.report import Report
from kalends._cli.tables import escaped
from kalends._cli.visit import visit
from kalends._host.clock import span


def jobs(options: Namespace) -> Report:
    with visit(options) as store:
        found = store.jobs(options.prefix, options.overdue).result()
    is_check = options.overdue is not None
    # A check that passes says nothing, so cron sends no mail.
    lines = job_lines(found) if found or not is_check else []
    return Report({"jobs": [job_json(job) for job in found]}, lines, status=int(is_check and bool(found)))


def runs(options: Namespace) -> Report:
    job, since = options.job, _since(options.since)
    with visit(options) as store:
        found = store.runs(job, options.outcome, since, options.limit, options.before).result()
        is_known = bool(found) or job is None or store.get(job).result() is not None
        if not (is_known or store.runs(job, None, None, 1, None).result()):
            raise _unknown_job(job)
    lines = run_lines(found, verbose=options.verbose)
    return Report({"runs": [record_json(record) for record in found]}, lines)


def pause(options: Namespace) -> Report:
    with visit(options) as store:
        job = store.pause(options.job).result()
    return Report({"job": job_json(job)}, [f"Paused {escaped(job.id)}"])


def resume(options: Namespace) -> Report:
    with visit(options) as store:
        job = store.resume(options.job).result()
    return Report({"job": job_json(job)}, [f"Resumed {escaped(job.id)}"])


def remove(options: Namespace) -> Report:
    with visit(options) as store:
        if not store.remove(options.job).result():
            raise _unknown_job(options.job)
    return Report({"removed": options.job}, [f"Removed {escaped(options.job)}"])


def trigger(options: Namespace) -> Report:
    payload = None if options.payload is None else _parse_json(options.payload)
    with visit(options) as store:
        run = store.trigger(options.job, options.time, payload).result()
    return Report({"run": run}, [f"Queued {escaped(run)}"])


def backfill(options: Namespace) -> Report:
    with visit(options) as store:
        queued = store.backfill(options.job, options.start, options.end, options.missing).result()
    return Report({"runs": queued}, [f"Queued {escaped(run)}" for run in queued] or ["Queued nothing"])


def rerun(options: Namespace) -> Report:
    with visit(options) as store:
        run = store.rerun(options.run_id).result()
    return Report({"run": run}, [f"Queued {escaped(run)}"])


def cancel(options: Namespace) -> Report:
    with visit(options) as store:
        if not store.cancel(options.run_id).result():
            message = f'no run "{escaped(options.run_id)}" is in progress or waiting'
            raise KalendsError(message, code="unknown_run", hint="`kalends runs` lists the runs' ids")
    return Report({"cancelled": options.run_id}, [f"Cancelled {escaped(options.run_id)}"])


def _parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        span = error.pos, min(error.pos + 1, len(text))
        raise KalendsError(f"invalid JSON: {error.msg}", code="syntax", text=text, span=span) from error
    except (RecursionError, ValueError) as error:
        raise KalendsError("the JSON nests too deeply or has too long a number", code="too_large") from error


def _since(text: str | None) -> datetime | str | None:
    """A time as it is, or else a duration back from now."""
    if text is None or re.match(r"\s*\d{4}-|\s*\d{8}(T|\s*$)", text):
        return text
    now = datetime.now(timezone.utc)
    try:
        return now - span(text, now)
    except (KalendsError, OverflowError) as error:
        message = f'--since must be a time or a duration, not "{escaped(text)}"'
        raise KalendsError(message, hint="as in 2027-01-04T09:00Z, or 12h") from error


def _unknown_job(id: str) -> KalendsError:
    return KalendsError(
        f'there is no job "{escaped(id)}"', code="unknown_job", hint="`kalends jobs` lists them"
    )
