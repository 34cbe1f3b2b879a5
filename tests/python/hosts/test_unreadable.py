"""A job that cannot be read, or lacks its calendar, waits by itself."""

import json

import pytest

from kalends import MemoryStore
from support import HOURLY, code_of, event, query, run_sql

CALENDARS = {"open": "weekdays"}
NAMED = {"id": "odd", "handler": "report", "schedule": {"cron": "@hourly", "calendar": "open"}}
LISTENS = {"on": {"any": []}}


def rewrite(store, change):
    """Changes the text of the main record of the job `odd`."""
    if isinstance(store, MemoryStore):
        [record] = [record for record in store.load() if record[:2] == ("odd", "job")]
        store.commit([record._replace(value=change(record.value))])
        return
    where = "WHERE job = 'odd' AND key = 'job'"
    [(text,)] = query(store, f"SELECT value FROM kalends_records {where}")
    run_sql(store, f"UPDATE kalends_records SET value = '{change(text)}' {where}")


@pytest.fixture
def author(make, lasting):
    with make(lasting, calendars=CALENDARS, handlers={"report": print}) as scheduler:
        scheduler.add({**NAMED, **LISTENS})
        scheduler.add({**HOURLY, **LISTENS})
    return scheduler


@pytest.fixture(params=["cut short", "no calendar"])
def scheduler(request, make, lasting, author, calls):
    if request.param == "no calendar":
        return make(lasting, handlers={"report": calls})
    rewrite(lasting, lambda text: text[:-20])
    return make(lasting, handlers={"report": calls}, calendars=CALENDARS)


def test_the_other_jobs_go_on(scheduler, clock, calls, notices):
    scheduler.start()
    clock.advance("2h")
    assert [(run.job, run.time.hour) for run in calls] == [("report", 1), ("report", 2)]
    assert "report#1" in scheduler.emit(event("1"))
    assert [(status.id, bool(status.error)) for status in scheduler.jobs()] == [
        ("odd", True),
        ("report", False),
    ]
    assert [(notice.kind, notice.job) for notice in notices] == [("error", "odd")]


def test_it_can_be_removed(scheduler):
    assert scheduler.remove("odd")
    scheduler.stop()
    assert [status.id for status in scheduler.jobs()] == ["report"]


def test_it_can_be_replaced(scheduler, clock, calls):
    scheduler.start()
    assert scheduler.add({**NAMED, "schedule": "30 * * * *"}).error is None
    clock.advance("45m")
    assert [run.id for run in calls] == ["odd@2027-01-04T00:30:00Z"]


def test_a_job_from_a_newer_release_is_not_replaced(make, lasting, author):
    rewrite(lasting, lambda text: json.dumps({**json.loads(text), "version": 3}))
    scheduler = make(lasting, calendars=CALENDARS)
    assert code_of(lambda: scheduler.add(NAMED)) == "unsupported"
    assert scheduler.get("odd").error


def test_nothing_is_lost_while_a_calendar_is_missing(make, lasting, author, clock, calls):
    with make(lasting, handlers={"report": calls}) as lacking:
        clock.advance("2h")
        assert lacking.emit(event("1")) == ["odd#1", "report#1"]
        clock.advance(0)
    make(lasting, handlers={"report": calls}, calendars=CALENDARS).run_due()
    assert sorted(run.id for run in calls if run.job == "odd") == [
        "odd#1",
        "odd@2027-01-04T01:00:00Z",
        "odd@2027-01-04T02:00:00Z",
    ]
