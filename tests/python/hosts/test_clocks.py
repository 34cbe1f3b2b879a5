"""Timers that fire early or not at all, and clocks that step."""

import queue
import time
from datetime import datetime, timedelta, timezone
from types import SimpleNamespace

import pytest

from kalends import KalendsError
from kalends.testing import ManualClock
from support import HOURLY, PATIENCE, eventually


class SleepyClock:
    """Its wall time and its timers move separately, as a real machine's do."""

    def __init__(self):
        self.time = datetime(2027, 1, 4, tzinfo=timezone.utc)
        self.timers = queue.Queue()

    def now(self):
        return self.time

    def set_timer(self, seconds, callback):
        self.timers.put((seconds, callback))
        return lambda: None

    def wake_after(self, **passed):
        """Fires the scheduler's timer once that much wall time has passed. Returns what it had asked for."""
        seconds, callback = self.timers.get(timeout=PATIENCE)
        self.time += timedelta(**passed)
        callback()
        return seconds


@pytest.fixture
def sleepy(make, calls):
    def start(job):
        clock = SleepyClock()
        scheduler = make(clock=clock)
        scheduler.add(job, calls)
        scheduler.start()
        return clock

    return start


def test_an_early_timer_runs_nothing(sleepy, calls):
    clock = sleepy(HOURLY)
    clock.wake_after(hours=1, milliseconds=-1)
    eventually(clock.timers.qsize)
    assert not calls
    assert clock.wake_after(milliseconds=1) == 0.001
    eventually(lambda: calls.times == ["01:00"])


def test_a_job_forty_days_away_is_reached_in_short_sleeps(sleepy, calls):
    clock = sleepy({"id": "far", "schedule": "2027-02-13T00:00Z"})
    assert [clock.wake_after(days=1) for _ in range(39)] == [30] * 39
    eventually(clock.timers.qsize)
    assert not calls
    clock.wake_after(days=1)
    eventually(lambda: calls.attempts == [("far@2027-02-13T00:00:00Z", 1)])


def test_a_suspend_is_noticed_within_one_sleep(sleepy, calls):
    assert sleepy({"id": "daily", "schedule": "0 9 * * *"}).wake_after(days=2) == 30
    eventually(lambda: [run.time.day for run in calls] == [4, 5])


def test_after_a_step_forward_the_jobs_policy_decides(make, store, clock, calls, notices):
    scheduler = make(store)
    scheduler.add({"id": "poll", "schedule": "@every 5s", "catchup": "latest"}, calls)
    scheduler.start()
    clock.advance(0)
    clock.jump("1h")
    clock.advance(0)
    assert (calls.times, [(notice.kind, notice.count) for notice in notices]) == (
        ["01:00"],
        [("catchup", 719)],
    )


def test_after_a_step_back_nothing_runs_twice(make, store, clock, calls):
    scheduler = make(store)
    scheduler.add(HOURLY, calls)
    scheduler.start()
    clock.advance("1h")
    clock.jump(timedelta(minutes=-30))
    clock.advance("90m")
    assert calls.times == ["01:00", "02:00"]


def test_a_wrong_clock_is_reported_and_rebase_recovers(make, clock, calls, notices):
    scheduler = make()
    scheduler.add({**HOURLY, "catchup": "latest"}, calls)
    scheduler.start()
    clock.advance(0)
    clock.jump("10h")
    clock.advance(0)
    clock.jump(timedelta(hours=-10))
    clock.advance("1h")
    assert notices.kinds == ["catchup", "clock"]
    assert scheduler.rebase() == ["report"]
    clock.advance("1h")
    assert calls.times == ["10:00", "02:00"]


def test_the_default_clock_obeys_a_fake_time(make, calls, monkeypatch):
    scheduler = make(clock=None)
    monkeypatch.setattr(time, "time", lambda: 0)
    scheduler.add(HOURLY, calls)
    monkeypatch.setattr(time, "time", lambda: 3600)
    assert [run.id for run in scheduler.run_due()] == ["report@1970-01-01T01:00:00Z"]


def test_the_manual_clock(clock):
    fired = []
    clock.set_timer(20, lambda: fired.append(clock.now().second))
    clock.set_timer(10, lambda: fired.append(clock.now().second))
    clock.set_timer(15, lambda: fired.append("cancelled"))()
    for duration in (5, "0s", timedelta(seconds=25), {"months": 1}):
        clock.advance(duration)
    assert (fired, clock.now().isoformat()) == ([10, 20], "2027-02-04T00:00:30+00:00")
    with pytest.raises(KalendsError, match="back"):
        clock.advance(-1)


def test_a_manual_clock_starts_at_the_present_and_steps_back_by_text(monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1_799_020_800)
    clock = ManualClock()
    clock.jump(" -2h")
    assert clock.now().isoformat() == "2027-01-03T22:00:00+00:00"


def test_a_clock_that_fails_for_a_while_loses_no_end(make, clock, held, caplog):
    def now():
        if is_broken:
            raise OSError("no time")
        return clock.now()

    is_broken = False
    scheduler = make(clock=SimpleNamespace(now=now, set_timer=clock.set_timer))
    scheduler.add({"id": "work"}, held)
    scheduler.trigger("work")
    scheduler.start()
    eventually(lambda: held)
    is_broken = True
    held.gate.set()
    eventually(lambda: "no time" in caplog.text)
    is_broken = False
    eventually(lambda: clock.advance(1) or scheduler.get("work").last)
    assert (scheduler.get("work").last.outcome, len(held)) == ("succeeded", 1)
