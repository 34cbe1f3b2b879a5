"""What a handler is given, and how long it is kept."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from kalends import KalendsError
from support import HOURLY, ON_DEMAND, PATIENCE, Calls, code_of, event, eventually


def test_two_decorators_make_two_jobs_or_are_refused(make, clock):
    scheduler, jobs = make(), []

    @scheduler.job("0 9 * * *", id="morning")
    @scheduler.job("0 17 * * *")
    def report(run):
        jobs.append(run.job)

    scheduler.run_due("2027-01-05")
    assert sorted(jobs) == ["morning", "report"]
    with pytest.raises(KalendsError, match="two decorators") as raised:

        @scheduler.job("0 9 * * *")
        @scheduler.job("0 12 * * *", id="noon")
        @scheduler.job("0 17 * * *")
        def twice(run):
            pass

    assert raised.value.code == "invalid"


def test_a_function_whose_job_was_removed_may_be_decorated_again(make):
    scheduler = make()
    scheduler.job("0 9 * * *")(print)
    scheduler.remove("print")
    scheduler.job("0 17 * * *")(print)
    assert scheduler.get("print").next.hour == 17


def test_a_handler_that_gives_up_at_a_stop_is_delivered_again(make, store, calls, notices):
    entered = []

    def work(run):
        entered.append(run.raise_if_cancelled())
        run.cancelled.wait()
        run.raise_if_cancelled()

    with make(store) as scheduler:
        scheduler.add(ON_DEMAND, work)
        scheduler.trigger("work")
        eventually(lambda: entered)
    scheduler.handle("work", calls)
    scheduler.run_due()
    assert (calls.attempts, notices) == ([("work#1", 2)], [])


@pytest.mark.parametrize(
    ("policy", "code"), [({"timeout": "1m"}, "timeout"), ({"overlap": "replace"}, "replaced")]
)
def test_raise_if_cancelled_says_why(make, clock, held, policy, code):
    scheduler = make()
    scheduler.add({**HOURLY, **policy}, held)
    scheduler.start()
    clock.advance("1h", patience=0)
    eventually(lambda: held)
    clock.advance("1h", patience=0)
    assert code_of(held[0].raise_if_cancelled) == code


def test_an_event_from_a_handler_has_the_time_of_run_due(make, store, calls):
    scheduler = make(store)
    scheduler.add(HOURLY, lambda run: scheduler.emit(event("1")))
    scheduler.add(ON_DEMAND, calls)
    assert [run.job for run in scheduler.run_due("2027-01-04T01:30Z")] == ["report", "work"]
    assert calls.times == ["01:30"]


def test_a_key_is_shared_by_the_attempts_of_a_run_and_by_nothing_else(make, store, clock):
    runs = []

    def fail(run):
        runs.append(run)
        raise ValueError

    def trigger_anew(scheduler):
        with scheduler:
            scheduler.add({"id": "work", "retry": {"attempts": 2, "delay": "1m"}}, fail)
            scheduler.trigger("work")
            clock.advance("5m")
            scheduler.remove("work")
            clock.advance("8 days")

    scheduler = make(store)
    for each in (scheduler, scheduler, make()):
        trigger_anew(each)
    keys = [run.key for run in runs]
    assert (keys[::2], len({*keys})) == (keys[1::2], 3)
    assert runs[0].id != runs[2].id


def test_a_key_outlives_a_restart(make, lasting, held, calls):
    first = make(lasting)
    first.add(ON_DEMAND, held)
    first.trigger("work")
    first.start()
    eventually(lambda: held)
    first.stop(timeout=0)
    make(lasting, handlers={"work": calls}).run_due()
    assert [(run.key, run.attempt) for run in calls] == [(held[0].key, 2)]


def test_a_jobs_own_handler_goes_with_it(make, store, clock):
    def add(job):
        handler = Calls()
        scheduler.add(job, handler)
        return weakref.ref(handler)

    scheduler = make(store)
    scheduler.start()
    own = [add({"id": f"once-{number}", "schedule": "2027-01-04T01:00Z"}) for number in range(5)]
    own.append(add(HOURLY))
    shared = add({"id": "user-7", "handler": "remind", "schedule": "2027-01-04T01:00Z"})
    clock.advance("1h")
    scheduler.remove("report")
    clock.advance("8 days")
    gc.collect()
    assert ([handler() for handler in own], len(shared())) == ([None] * 6, 1)


def test_a_decorated_handler_goes_with_its_job(make):
    scheduler = make()
    handler = weakref.ref(scheduler.job("@daily", id="once")(Calls()))
    scheduler.remove("once")
    gc.collect()
    assert handler() is None


def test_runs_end_while_a_code_calendar_is_being_read(make, lasting, clock, held):
    reading, leave = threading.Event(), threading.Event()

    def slow(year):
        if held:
            reading.set()
            assert leave.wait(PATIENCE)
        return [f"{year}-06-01"]

    job = {"id": "far", "schedule": {"cron": "@daily", "calendar": "slow", "start": "2100-01-01"}}
    scheduler = make(lasting, calendars={"slow": slow})
    scheduler.add(ON_DEMAND, held)
    scheduler.trigger("work")
    scheduler.start()
    eventually(lambda: held)
    with ThreadPoolExecutor() as pool:
        adding = pool.submit(scheduler.add, job)
        assert reading.wait(PATIENCE)
        held.gate.set()
        threading.Timer(0.1, leave.set).start()
        assert f"{adding.result(PATIENCE).next:%F}" == "2100-06-01"
    clock.advance(0)
    assert scheduler.get("work").last.outcome == "succeeded"
