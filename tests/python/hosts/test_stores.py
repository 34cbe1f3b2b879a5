"""Restarts, and stores that fail."""

import random

import holidays
import pytest

from kalends import MemoryStore
from support import HOURLY, FlakyStore, code_of, event, eventually, run_sql


def test_jobs_and_waiting_events_survive_a_restart(make, durable, clock, calls):
    odd = "o'; DROP TABLE kalends_records; -- %s é"
    first = make(durable)
    first.add({**HOURLY, "id": odd, "handler": "work", "payload": "\0"})
    first.add({"id": "pair", "handler": "work", "on": {"all": [{"with": {"type": t}} for t in "ab"]}})
    first.emit(event("1", "a"))
    first.stop()
    clock.jump("2h")
    second = make(durable, handlers={"work": calls}, concurrency=1)
    second.emit(event("2", "b"))
    second.run_due()
    assert [(run.job, run.payload, len(run.input)) for run in calls] == [
        *[(odd, "\0", 0)] * 2,
        ("pair", None, 2),
    ]


def test_a_named_calendar_is_supplied_again(make, durable):
    first = make(durable, calendars={"closed": holidays.US()})
    first.add({"id": "a", "schedule": {"cron": "@daily", "calendar": "closed"}})
    first.stop()
    assert "closed" in make(durable).get("a").error
    assert f"{make(durable, calendars={'closed': holidays.US()}).get('a').next:%F}" == "2027-01-18"


def test_a_newer_layout_is_refused(make, durable):
    run_sql(durable, "CREATE TABLE kalends_version (version integer); INSERT INTO kalends_version VALUES (3)")
    assert code_of(make(durable).start) == "store_version"


def test_a_write_costs_the_jobs_that_changed(make, calls):
    store = FlakyStore()
    scheduler = make(store, handlers={"report": calls})
    for number in range(100):
        scheduler.add({"id": f"job-{number}", "schedule": "@yearly"})
    scheduler.add(HOURLY)
    store.commits.clear()
    scheduler.add(HOURLY)
    scheduler.run_due("2027-01-04T01:00Z")
    assert [[record.job for record in commit] for commit in store.commits] == [["report"], ["report"]]


def test_a_spent_job_leaves_the_store(make, clock, calls):
    store = MemoryStore()
    scheduler = make(store)
    scheduler.add({"id": "once", "schedule": "2027-01-04T01:00Z"}, calls)
    scheduler.start()
    clock.advance("8 days")
    assert (len(calls), store.load()) == (1, [])


@pytest.mark.parametrize("saves_while_down", [False, True])
def test_an_outage_is_downtime(make, clock, calls, notices, saves_while_down):
    store = FlakyStore()
    scheduler = make(store)
    scheduler.add({"id": "poll", "schedule": "* * * * *", "timeout": "10s"}, calls)
    scheduler.start()
    store.down, store.saves_while_down = True, saves_while_down
    clock.advance("3m")
    assert (calls, notices.kinds) == ([], ["store"])
    assert isinstance(notices[0].exception.__cause__, OSError)
    store.down = False
    clock.advance("30s")
    assert [(run.time.minute, run.attempt) for run in calls] == [(1, 1), (2, 1), (3, 1)]
    assert notices.kinds == ["store"]


def test_a_run_that_ends_in_an_outage_is_saved_afterwards(make, clock, held):
    store = FlakyStore()
    scheduler = make(store)
    scheduler.add(HOURLY, held)
    scheduler.start()
    clock.advance("1h", patience=0)
    store.down = True
    held.gate.set()
    clock.advance("1m")
    store.down = False
    scheduler.stop()
    assert make(store).get("report").last.outcome == "succeeded"


def test_a_run_times_out_in_an_outage(make, clock, held):
    store = FlakyStore()
    scheduler = make(store)
    scheduler.add({**HOURLY, "timeout": "1m"}, held)
    scheduler.start()
    clock.advance("1h", patience=0)
    store.down = True
    clock.advance("2m", patience=0)
    eventually(lambda: held and held[0].cancelled.is_set())
    store.down = False
    clock.advance(0)
    assert make(store).get("report").last.outcome == "timeout"


def test_operations_that_fail_in_an_outage_change_nothing(make, calls):
    store = FlakyStore()
    scheduler = make(store)
    scheduler.add(HOURLY, calls)
    store.down = True
    assert [code_of(lambda: scheduler.trigger("report")) for _ in range(2)] == ["store_failed"] * 2
    assert (code_of(lambda: scheduler.run_due("2027-01-04T01:00Z")), calls) == ("store_failed", [])
    store.down = False
    assert [run.id for run in scheduler.run_due("2027-01-04T01:00Z")] == ["report@2027-01-04T01:00:00Z"]


def test_stop_says_when_it_could_not_save(make):
    store = FlakyStore()
    scheduler = make(store)
    store.down = True
    assert code_of(lambda: scheduler.add(HOURLY)) == code_of(scheduler.stop) == "store_failed"


def test_calls_in_an_outage_do_not_put_off_the_next_try(make, clock, calls):
    store = FlakyStore()
    scheduler = make(store)
    scheduler.add({"id": "poll", "schedule": "@every 1s"}, calls)
    scheduler.start()
    store.down = True
    clock.advance(1)
    for _ in range(10):
        assert code_of(lambda: scheduler.trigger("poll")) == "store_failed"
        clock.advance(0.05)
    store.down = False
    assert calls == []
    clock.advance(0.5)
    assert [run.time.second for run in calls] == [1, 2]


def test_an_event_type_may_be_kilobytes_long(make, store):
    # Random, because PostgreSQL compresses what it indexes.
    kind, scheduler = random.Random(1).randbytes(4000).hex(), make(store)
    scheduler.add({"id": "work", "on": {"one": {"with": {"type": kind}}}})
    assert [scheduler.emit(event(str(len(each)), each)) for each in (kind + "0", kind)] == [[], ["work#1"]]


def test_a_database_in_sql_ascii_keeps_any_text(make, ascii_url, calls):
    url, text = ascii_url, "é \N{CALENDAR} \\u00e9"
    scheduler = make(url)
    scheduler.add({"id": text, "on": {"one": {"with": {"type": text}}}, "payload": text}, calls)
    assert scheduler.emit(event("1", text, note=text)) == [f"{text}#1"]
    [run] = scheduler.run_due()
    assert (run.job, run.payload, run.input) == (text, text, [event("1", text, note=text)])
    assert [status.id for status in make(url).jobs()] == [text]
