"""The APScheduler and Celery adapters, inside those frameworks."""

import pickle
import queue
from datetime import datetime, timedelta, timezone

import pytest
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.combining import OrTrigger
from celery import Celery
from celery.beat import PersistentScheduler

from kalends import KalendsError, Schedule
from kalends.apscheduler import KalendsTrigger
from kalends.celery import KalendsSchedule
from support import PATIENCE, ROOT

at = datetime.fromisoformat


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

    def run(self, start, end, *arguments, deadline=None, **keys):
        app = Celery(broker="memory://")
        schedule = KalendsSchedule(*arguments, nowfun=fake_now, **keys)
        app.conf.beat_schedule = {"report": {"task": "report", "schedule": schedule}}
        app.conf.update(beat_cron_starting_deadline=deadline, result_expires=None)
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


def test_beat_can_tell_an_edit():
    assert KalendsSchedule("0 9 * * *") == KalendsSchedule(cron="0 9 * * *") != KalendsSchedule("0 8 * * *")


def test_the_remaining_time_is_elapsed_time():
    now = at("2027-03-13T09:00-05:00")
    schedule = KalendsSchedule("0 9 * * *", timezone="America/New_York", nowfun=lambda: now)
    assert schedule.remaining_estimate(now) == timedelta(hours=23)


def test_version_1_pickles_load_and_newer_ones_are_refused():
    adapters = pickle.loads((ROOT / "tests/fixtures/adapters-v1.pickle").read_bytes())
    assert [adapter.schedule for adapter in adapters] == [Schedule("0 9 * * *", timezone="Asia/Tokyo")] * 3
    for adapter in adapters:
        with pytest.raises(KalendsError, match="version 2"):
            adapter.__setstate__({"version": 2})
