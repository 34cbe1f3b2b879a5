"""How the engine's arguments and results cross into Python. Its decisions are tested in core/tests."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta, timezone
from time import sleep

import holidays
import pytest

from case_tables import ROOT
from kalends import Abort, Calendar, Engine, KalendsError, LastRun, Notice, Routing, Schedule, load_jobs

EVENT = {"specversion": "1.0", "id": "1", "source": "/test", "type": "t", "data": {"n": [1, None, 0.5]}}


def at(hour, minute=0):
    return datetime(2027, 1, 4, hour, minute, tzinfo=timezone.utc)


def test_results_are_typed_objects():
    engine = Engine(handlers=["send"])
    schedule = Schedule("0 11 * * *", timezone="Europe/Paris")
    job = {"id": "j", "handler": "send", "schedule": schedule, "timeout": timedelta(minutes=5)}
    assert engine.add({**job, "payload": {"to": None, "day": date(2027, 1, 4)}}, at(9)).next == at(10)
    [run] = engine.tick(at(10, 1))
    assert (run.id, run.job, run.handler) == ("j@2027-01-04T10:00:00Z", "j", "send")
    assert run.time.isoformat() == run.local == "2027-01-04T11:00:00+01:00"
    assert (run.previous, run.start, run.deadline) == (at(10) - timedelta(days=1), at(10, 1), at(10, 6))
    assert (run.origin, run.cause, run.attempt, run.input) == (None, "schedule", 1, [])
    assert run.payload == {"to": None, "day": "2027-01-04"}
    assert set(engine.get("j").running) == {run}
    assert engine.routing("j") == Routing("send", True, [], None)
    assert engine.next_deadline() == at(10, 6)
    run.cancelled.set()
    assert run.cancelled.is_set()

    assert engine.tick(at(10, 7), limit=0) == []
    assert engine.aborts() == [Abort(run.id, "j", 1, "timeout")]
    message = "j@2027-01-04T10:00:00Z (attempt 1) timed out"
    assert engine.notices() == [Notice("timeout", "j", message, at(10, 7), 1, at(10), at(10), run.id, 1)]
    assert engine.jobs()[0].last == LastRun(run.id, at(10), 1, "timeout", at(10, 6), None)
    [record] = engine.changes()
    assert (record.job, record.key, record.wake) == ("j", "job", at(10) + timedelta(days=1))


@pytest.mark.parametrize("form", [lambda row: row, lambda row: row[:3], lambda row: row._asdict()])
def test_an_event_reaches_its_run_whole_through_a_store(form):
    engine, other = Engine(), Engine()
    engine.add({"id": "j", "on": {"one": {"with": {"type": "t"}}}}, at(9))
    assert engine.emit(EVENT, at(9)) == ["j#1"]
    other.load(map(form, engine.changes()))
    [run] = other.tick(at(9))
    assert run.input == [EVENT]
    assert other.finish({"id": run.id, "attempt": 1}, at(9, 1), KeyError("boom"))
    assert other.get("j").last.error == "KeyError: 'boom'"
    other.unload(["j"])
    assert other.get("j") is None


def test_an_omitted_now_is_the_hosts_clock(monkeypatch):
    engine = Engine(handlers=[])
    monkeypatch.setattr("time.time", at(9).timestamp)
    engine.add({"id": "j", "schedule": "1 * * * *"})
    assert engine.materialize(lookahead=timedelta(minutes=1))[0].start == at(9, 1)
    monkeypatch.setattr("time.time", at(9, 1).timestamp)
    assert engine.tick() == []
    engine.add_handler("j")
    assert engine.release(engine.tick()[0])
    engine.remove_handler("j")
    assert engine.tick() == []


def test_named_calendars_are_stored_by_name_and_given_again():
    us = holidays.US()
    calendars = {"us": us, "closed": Calendar("weekends") | (lambda year: [date(year, 1, 5)])}
    engine = Engine(calendars=calendars, durable=True)
    midnight = {"cron": "0 0 * * *"}
    engine.add({"id": "a", "schedule": {**midnight, "calendar": {"difference": ["all", "closed"]}}}, at(9))
    engine.add({"id": "b", "schedule": Schedule(midnight, calendars={"us": us}, calendar="us")}, at(9))
    with pytest.raises(KalendsError, match="cannot be stored"):
        engine.add({"id": "c", "schedule": {**midnight, "calendar": us}})

    restored = Engine.restore(engine.snapshot(), calendars=calendars)
    assert [status.next.date() for status in restored.jobs()] == [date(2027, 1, 6), date(2027, 1, 18)]
    restored.changes()
    for status in restored.jobs():
        restored.add(status.document, at(10))
    assert restored.changes() == []
    with pytest.raises(KalendsError) as refusal:
        Engine.restore(engine.snapshot())
    assert refusal.value.code == "unknown_calendar"


def test_a_calendar_that_calls_its_own_engine_is_reported():
    engine = Engine()
    engine.add({"id": "j", "schedule": {"cron": "0 0 * * *", "calendar": lambda _: engine.tick()}}, at(9))
    assert "within one of its own calls" in engine.notices()[0].error
    assert engine.remove("j", at(9))


def test_threads_share_an_engine_whose_calendars_release_the_gil():
    engine = Engine()

    def work(number):
        def calendar(year):
            sleep(0)
            return [date(year, 1, 4)]

        engine.add({"id": str(number), "schedule": {"cron": "0 10 * * *", "calendar": calendar}}, at(9))
        return [run.job for run in engine.tick(at(10))]

    with ThreadPoolExecutor(8) as pool:
        assert sorted(int(job) for jobs in pool.map(work, range(200)) for job in jobs) == list(range(200))


@pytest.mark.parametrize(
    ("code", "call"),
    [
        ("queue_full", lambda engine: [engine.trigger("j"), engine.trigger("j")]),
        ("unknown_job", lambda engine: engine.pause("k")),
        ("unsupported", lambda _: Engine.restore('{"version": 3}')),
        ("out_of_range", lambda engine: engine.tick(limit=-1)),
        ("invalid", lambda engine: engine.emit({**EVENT, "source": None})),
        ("invalid", lambda engine: engine.get(7)),
        ("invalid", lambda engine: engine.finish("j#1")),
        ("invalid", lambda engine: engine.load([{"job": "j"}])),
        ("invalid", lambda engine: engine.recover(jobs="j")),
        ("invalid", lambda engine: engine.add({"id": "k", "payload": float("nan")})),
        ("invalid", lambda _: Engine.restore("{")),
    ],
)
def test_bad_arguments_are_refused(code, call):
    engine = Engine(limits={"requests": 1})
    engine.add({"id": "j"})
    with pytest.raises(KalendsError) as refusal:
        call(engine)
    assert refusal.value.code == code


def test_load_jobs_takes_what_pyyaml_makes_of_on():
    text = "schedule:\n  on:\n    one:\n      with: {type: t}\n"
    parsed = {"schedule": {True: {"one": {"with": {"type": "t"}}}}}
    assert load_jobs(parsed, id="j") == load_jobs(text, id="j")


def test_the_version_1_fixture_opens():
    engine = Engine.restore((ROOT / "tests/fixtures/engine-v1.json").read_text(encoding="utf-8"))
    assert engine.get("retrying").document["payload"] == {"to": "é", "n": [1, 0.5, None]}
