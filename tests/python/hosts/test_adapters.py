"""The APScheduler and Celery adapters, inside those frameworks."""

import pickle
import queue
import sys
from datetime import date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from apscheduler.jobstores.memory import MemoryJobStore
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.combining import OrTrigger
from celery import Celery
from celery.beat import PersistentScheduler

from kalends import KalendsError, Schedule
from kalends.apscheduler import PARKED, KalendsTrigger
from kalends.celery import KalendsSchedule
from support import PATIENCE, ROOT, eventually

at = datetime.fromisoformat
HERE = sys.modules[__name__]


def every_day(year):
    return [date(year, 1, 1) + timedelta(days) for days in range(366)]


NAMED = {"calendar": "open", "calendars": {"open": every_day}}


class Feed:
    """A code calendar of every day, which fails from some year on."""

    def __init__(self, fails_from=0):
        self.fails_from = fails_from

    def __call__(self, year):
        if year >= self.fails_from:
            raise OSError("the feed is down")
        return every_day(year)


def logged_codes(caplog):
    return [record.exc_info[1].code for record in caplog.records if record.name == "kalends"]


def ago(**units):
    return datetime.now(timezone.utc) - timedelta(**units)


@pytest.fixture
def scheduler():
    scheduler = BackgroundScheduler(timezone="UTC")
    yield scheduler
    scheduler.shutdown()


def settle(scheduler):
    """Returns when the scheduler's thread has been through all that is due, and has run another job."""
    ran = queue.Queue()
    scheduler.add_job(ran.put, args=[1], misfire_grace_time=None)
    ran.get(timeout=PATIENCE)


def test_apscheduler_runs_a_job_until_its_schedule_ends():
    fired, scheduler = queue.Queue(), BackgroundScheduler(timezone="UTC")
    first = datetime.now(timezone.utc)
    trigger = KalendsTrigger(every="20ms", start=first, limit=3)
    options = {"coalesce": False, "misfire_grace_time": None, "max_instances": 3}
    scheduler.add_job(fired.put, trigger, [1], next_run_time=trigger.schedule.next("2000-01-01"), **options)
    scheduler.start()
    assert [fired.get(timeout=PATIENCE) for _ in range(3)] == [1, 1, 1]
    assert scheduler.get_jobs() == []
    scheduler.shutdown()
    assert fired.empty()


@pytest.mark.parametrize("due", [False, True], ids=["at the start", "after a run"])
@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ({"calendar": Feed()}, "calendar_failed"),
        ({"except_": ["* * * * *"], "limits": {"steps": 1000}}, "search_limit"),
    ],
)
def test_a_schedule_that_fails_parks_only_its_own_job(scheduler, caplog, keys, code, due):
    ran = []
    options = {"next_run_time": ago(seconds=1), "misfire_grace_time": None} if due else {}
    job = scheduler.add_job(ran.append, KalendsTrigger("* * * * *", **keys), [1], **options)
    scheduler.start()
    settle(scheduler)
    eventually(lambda: len(ran) == due)
    assert scheduler.get_job(job.id).next_run_time == PARKED
    assert set(logged_codes(caplog)) == {code}
    caplog.clear()
    settle(scheduler)
    assert (len(ran), logged_codes(caplog)) == (due, [])


def test_a_parked_job_goes_on_when_it_is_resumed(scheduler):
    feed, ran = Feed(), queue.Queue()
    scheduler.start()
    job = scheduler.add_job(
        ran.put, KalendsTrigger(every="20ms", calendar=feed), [1], misfire_grace_time=None
    )
    assert job.resume().next_run_time == PARKED
    feed.fails_from = 9999
    job.resume()
    assert ran.get(timeout=PATIENCE) == 1


def test_a_stored_job_outlives_its_calendars_function(scheduler, monkeypatch, caplog):
    def reopened(pickled):
        store = MemoryJobStore()
        store.add_job(job := pickle.loads(pickled))
        job._scheduler, job._jobstore_alias = scheduler, "default"
        scheduler.remove_jobstore("default")
        scheduler.add_jobstore(store)
        return job

    scheduler.start()
    pickled = pickle.dumps(scheduler.add_job(print, KalendsTrigger("@yearly", **NAMED)))
    with monkeypatch.context() as patch:
        patch.delattr(HERE, "every_day")
        job = reopened(pickled).resume()
        assert (job.next_run_time, logged_codes(caplog)) == (PARKED, ["calendar_failed"])
        assert "every_day" in str(job)
        pickled = pickle.dumps(job)
    assert reopened(pickled).resume().next_run_time == Schedule("@yearly").next()


def test_a_one_time_job_that_is_added_late_runs_once(scheduler):
    ran = queue.Queue()
    scheduler.start()
    # Shorter than the lateness, as the default is, but long enough for a busy machine.
    job = scheduler.add_job(ran.put, KalendsTrigger(ago(seconds=30)), [1], misfire_grace_time=20)
    assert ran.get(timeout=PATIENCE) == 1
    assert scheduler.get_job(job.id) is None
    assert ran.empty()


def test_resuming_does_not_repeat_a_late_run(scheduler):
    ran = queue.Queue()
    trigger = OrTrigger([KalendsTrigger(ago(seconds=5)), KalendsTrigger("2999-01-01")])
    job = scheduler.add_job(ran.put, trigger, [1], misfire_grace_time=None)
    scheduler.start()
    ran.get(timeout=PATIENCE)
    job.modify(trigger=pickle.loads(pickle.dumps(scheduler.get_job(job.id).trigger)))
    assert job.resume().next_run_time == at("2999-01-01T00:00+00:00")


@pytest.mark.parametrize(
    ("keys", "now", "expected"),
    [
        ({"at": "2027-01-04T09:00"}, "09:01:00", "09:01:00"),
        ({"at": "2027-01-04T09:00"}, "09:01:00.001", None),
        ({"every": "1h", "start": "2027-01-04T09:00", "limit": 1}, "09:00:30", "09:00:30"),
        ({"at": ["2027-01-04T08:00", "2027-01-04T09:00"]}, "09:00:30", None),
        ({"at": ["2027-01-04T09:00", "2027-01-04T09:00:10"]}, "09:00:30", None),
        ({"cron": "@hourly"}, "09:00:30", "10:00:00"),
    ],
)
def test_only_a_one_time_schedule_may_be_a_minute_late(keys, now, expected):
    time = KalendsTrigger(**keys).get_next_fire_time(None, at(f"2027-01-04T{now}+00:00"))
    assert time == (expected and at(f"2027-01-04T{expected}+00:00"))


@pytest.mark.parametrize(
    ("previous", "now", "expected"),
    [
        (None, "2027-11-07T05:30:00+00:00", "2027-11-07T05:30:00+00:00"),
        (None, "2027-11-07T05:30:00.000001+00:00", "2027-11-07T06:30:00+00:00"),
        ("2027-11-07T05:30:00+00:00", "2028-01-01T00:00:00+00:00", "2027-11-07T06:30:00+00:00"),
    ],
)
def test_the_trigger_gives_both_passes_of_a_repeated_hour(previous, now, expected):
    trigger = OrTrigger([KalendsTrigger("30 * * * *", timezone="America/New_York")])
    restored = pickle.loads(pickle.dumps(trigger))
    assert restored.get_next_fire_time(previous and at(previous), at(now)).isoformat() == expected


@pytest.mark.parametrize(
    ("arguments", "zone"),
    [
        ({"schedule": "0 9 * * *"}, "Europe/Paris"),
        ({"schedule": "CRON_TZ=Asia/Tokyo 0 9 * * *", "timezone": None}, "Asia/Tokyo"),
        ({"cron": "0 9 * * *", "timezone": "Asia/Tokyo"}, "Asia/Tokyo"),
        ({"schedule": {"cron": "0 9 * * *", "timezone": "Asia/Tokyo"}}, "Asia/Tokyo"),
        ({"schedule": Schedule("0 9 * * *", timezone="Asia/Tokyo")}, "Asia/Tokyo"),
        ({"schedule": Schedule("0 9 * * *")}, "UTC"),
        ({"schedule": Schedule("0 9 * * *"), "timezone": "Asia/Tokyo"}, "Asia/Tokyo"),
        ({"schedule": Schedule("0 9 * * *"), "timezone": "Europe/Paris"}, "Europe/Paris"),
        ({"schedule": Schedule("0 9 * * *"), "timezone": ZoneInfo("Asia/Tokyo")}, "Asia/Tokyo"),
        ({"schedule": {"cron": "0 9 * * *", "timezone": "UTC"}, "timezone": "Asia/Tokyo"}, "Asia/Tokyo"),
    ],
)
def test_the_alias_takes_the_schedulers_zone_as_a_default(arguments, zone):
    job = BackgroundScheduler(timezone="Europe/Paris").add_job(print, "kalends", **arguments)
    assert job.trigger.schedule.timezone == zone


class Beat:
    """Celery's own beat scheduler and state file, on a fake time, sending to an in-memory broker."""

    now = None

    def __init__(self, path):
        self.path, self.sent = str(path), []

    def run(self, start, end, *arguments, deadline=None, sync_every=None, **keys):
        app = Celery(broker="memory://")
        schedule = KalendsSchedule(*arguments, nowfun=fake_now, **keys)
        app.conf.beat_schedule = {"report": {"task": "report", "schedule": schedule}}
        app.conf.update(beat_cron_starting_deadline=deadline, result_expires=None, beat_sync_every=sync_every)
        Beat.now = at(start)
        beat = PersistentScheduler(app, schedule_filename=self.path, max_interval=86_400)
        with app.connection() as connection, connection.SimpleQueue("celery") as messages:
            while Beat.now < at(end):
                delay = beat.tick()
                while messages.qsize():
                    messages.get_nowait().ack()
                    self.sent.append(f"{Beat.now:%d %H:%M}")
                Beat.now += timedelta(seconds=max(delay, 0.001))
        beat.close()
        return self.sent


def fake_now():
    return Beat.now


@pytest.fixture
def beat(tmp_path):
    return Beat(tmp_path / "beat")


def test_beat_sends_each_occurrence_across_a_repeated_hour(beat):
    sent = beat.run("2027-11-07T05:00+00:00", "2027-11-07T08:00+00:00", "30 * * * *", timezone="US/Eastern")
    assert sent == ["07 05:30", "07 06:30", "07 07:30"]


def test_beat_goes_quiet_when_the_schedule_ends(beat):
    assert beat.run("2027-01-04T00:00+00:00", "2027-01-09T00:00+00:00", at="2027-01-05T09:00") == ["05 09:00"]


@pytest.mark.parametrize(("deadline", "late"), [(None, ["07 12:00"]), (4 * 3600, ["07 12:00"]), (3600, [])])
def test_beat_sends_one_run_for_all_that_it_missed(beat, deadline, late):
    beat.run("2027-01-04T00:00+00:00", "2027-01-04T12:00+00:00", "0 9 * * *")
    sent = beat.run("2027-01-07T12:00+00:00", "2027-01-08T12:00+00:00", "0 9 * * *", deadline=deadline)
    assert sent == ["04 09:00", *late, "08 09:00"]


def test_beat_starts_after_a_calendars_function_is_removed(beat, monkeypatch):
    beat.run("2027-01-04T00:00+00:00", "2027-01-04T12:00+00:00", "0 9 * * *", **NAMED)
    monkeypatch.delattr(HERE, "every_day")
    sent = beat.run("2027-01-05T12:00+00:00", "2027-01-06T12:00+00:00", "0 9 * * *")
    # The late run shows that beat kept its file.
    assert sent == ["04 09:00", "05 12:00", "06 09:00"]


@pytest.mark.parametrize(
    "keys",
    [{"calendar": every_day}, {"calendar": "open", "calendars": {"open": lambda year: every_day(year)}}],
    ids=["unnamed", "lambda"],
)
def test_beat_runs_and_restarts_with_a_calendar_that_cannot_be_pickled(beat, monkeypatch, keys):
    beat.run("2027-01-04T00:00+00:00", "2027-01-06T12:00+00:00", "0 9 * * *", sync_every=1, **keys)
    monkeypatch.setattr("kalends.celery._unpicklable", {})  # As in a new process.
    sent = beat.run("2027-01-07T12:00+00:00", "2027-01-08T12:00+00:00", "0 9 * * *", **keys)
    assert sent == ["04 09:00", "05 09:00", "06 09:00", "07 12:00", "08 09:00"]


def test_a_calendar_that_cannot_be_pickled_is_an_error_in_another_process(monkeypatch):
    pickled = pickle.dumps(KalendsSchedule("@daily", calendar=every_day))
    monkeypatch.setattr("kalends.celery._unpicklable", {})
    restored = pickle.loads(pickled)
    assert restored != KalendsSchedule("@daily")
    with pytest.raises(KalendsError, match="another process") as raised:
        restored.remaining_estimate(ago(days=1))
    assert raised.value.code == "calendar_failed"


def test_beat_sends_what_is_due_and_asks_a_failing_calendar_each_minute(beat, caplog):
    def calendar(year):
        if year > 2027 and Beat.now < at("2028-01-01T00:10:30+00:00"):
            raise OSError("the feed is down")
        return every_day(year)

    sent = beat.run("2027-12-31T00:00+00:00", "2028-01-02T12:00+00:00", "0 0,23 * * *", calendar=calendar)
    assert sent == ["31 23:00", "01 00:10", "01 23:00", "02 00:00"]
    assert set(logged_codes(caplog)) == {"calendar_failed"}


def test_beat_can_tell_an_edit():
    assert KalendsSchedule("0 9 * * *") == KalendsSchedule(cron="0 9 * * *") != KalendsSchedule("0 8 * * *")


def test_the_remaining_time_is_elapsed_time():
    now = at("2027-03-13T09:00-05:00")
    schedule = KalendsSchedule("0 9 * * *", timezone="America/New_York", nowfun=lambda: now)
    assert schedule.remaining_estimate(now) == timedelta(hours=23)


@pytest.mark.parametrize("version", [1, 2])
def test_stored_pickles_load_and_newer_ones_are_refused(version):
    stored = pickle.loads((ROOT / f"tests/fixtures/adapters-v{version}.pickle").read_bytes())
    adapters = pickle.loads(pickle.dumps(stored))
    assert [adapter.schedule for adapter in adapters] == [Schedule("0 9 * * *", timezone="Asia/Tokyo")] * 3
    for adapter in adapters:
        with pytest.raises(KalendsError, match="version 3") as raised:
            adapter.__setstate__({"version": 3})
        assert raised.value.code == "unsupported"
