"""Compares a crash test's history with what its handlers logged, and with its jobs' state."""

from collections import Counter


def whole_history(scheduler):
    records = page = scheduler.runs()
    while page:
        page = scheduler.runs(before=page[-1])
        records = records + page
    return records


def disagreements(records, jobs, log, skipped):
    """Examples of each kind, for a store at rest. `skipped` has each dropped occurrence's job and time."""
    made = [record for record in records if record.start]
    outcomes = {(record.id, record.attempt): record.outcome for record in made}
    starts = {(line.run, line.attempt): line for line in log.lines("start")}
    ends = {(line.run, line.attempt) for line in log.lines("end")}
    succeeded = {attempt for attempt, outcome in outcomes.items() if outcome == "succeeded"}
    ran = {(record.job, record.time.timestamp()) for record in made if record.cause == "schedule"}
    dropped = {
        (record.job, record.time.timestamp() + second)
        for record in records
        if record.reason == "overlap"
        for second in range(record.count)
    }
    processes = {
        (record.worker, starts[record.id, record.attempt].pid)
        for record in made
        if (record.id, record.attempt) in starts
    }
    found = {
        "left running": [attempt for attempt, outcome in outcomes.items() if outcome == "running"],
        "started with no record": starts.keys() - outcomes.keys(),
        "recorded twice": _repeated((record.id, record.attempt) for record in made),
        "succeeded without ending": succeeded - ends,
        "succeeded twice": _repeated(run for run, _ in succeeded),
        "ended on a live worker, but not succeeded": [
            attempt for attempt in ends - succeeded if starts[attempt].pid not in log.deaths
        ],
        "delivered again, but not interrupted": [
            (run, attempt)
            for run, attempt in outcomes
            if attempt > 1 and outcomes.get((run, attempt - 1)) != "interrupted"
        ],
        "dropped with no record": skipped - dropped,
        "both skipped and run": dropped & ran,
        "a worker in two processes": _repeated(worker for worker, _ in processes),
        "a last attempt that history denies": [
            job.id
            for job in jobs
            if job.last and outcomes.get((job.last.id, job.last.attempt)) != job.last.outcome
        ],
    }
    return {kind: sorted(examples)[:5] for kind, examples in found.items() if examples}


def _repeated(items):
    return [item for item, count in Counter(items).items() if count > 1]
