"""One job's trouble costs the others nothing."""

import threading

import pytest

from kalends import KalendsError
from support import HOURLY, ON_DEMAND, PATIENCE, Calls, event, eventually


@pytest.mark.parametrize("policy", [{}, {"grace": "1m"}])
def test_a_due_run_takes_the_next_slot_from_a_backfill(make, store, clock, notices, policy):
    order, turns = [], threading.Semaphore(0)

    def work(run):
        order.append(run.job)
        assert turns.acquire(timeout=PATIENCE)

    scheduler = make(store, handlers={"work": work}, concurrency=2)
    scheduler.add({"id": "old", "handler": "work", "schedule": "@daily", "overlap": "allow"})
    scheduler.add({**HOURLY, "handler": "work", **policy})
    assert len(scheduler.backfill("old", "2026-12-01", "2026-12-11")) == 10
    scheduler.start()
    clock.advance("65m", patience=0)
    eventually(lambda: len(order) == 2)
    turns.release()
    eventually(lambda: len(order) == 3)
    turns.release(20)
    clock.advance(0)
    assert order == ["old"] * 2 + ["report"] + ["old"] * 8
    assert "grace" not in notices.kinds


def test_a_backfill_does_not_cost_its_own_job_an_occurrence(make, store, clock, held, notices):
    scheduler = make(store)
    scheduler.add({"id": "daily", "schedule": "0 1 * * *"}, held)
    scheduler.backfill("daily", "2026-12-01", "2027-01-01")
    scheduler.start()
    clock.advance("2h", patience=0)
    held.gate.set()
    clock.advance(0)
    assert ([run.cause for run in held], notices) == (["backfill", "schedule"] + ["backfill"] * 30, [])


def test_a_full_job_with_no_handler_keeps_no_event_from_a_live_one(make, store, clock, calls):
    scheduler = make(store, limits={"requests": 3})
    scheduler.add({**ON_DEMAND, "id": "abandoned"})
    scheduler.add(ON_DEMAND, calls)
    scheduler.start()
    for number in range(3):
        scheduler.emit(event(str(number)))
        clock.advance(0)
    for number in (3, 4, 4):
        with pytest.raises(KalendsError, match="abandoned") as raised:
            scheduler.emit(event(str(number)))
        assert raised.value.code == "queue_full"
        clock.advance(0)
    assert [run.input[0]["id"] for run in calls] == [*"01234"]
    scheduler.handle("abandoned", Calls())
    clock.advance(0)
    assert scheduler.emit(event("4")) == ["abandoned#4"]


def test_hung_handlers_that_fill_every_slot_are_reported(make, store, clock, held, calls, caplog):
    scheduler = make(store, concurrency=2, on_notice=None)
    scheduler.add({**ON_DEMAND, "overlap": "allow"}, held)
    scheduler.add(HOURLY, calls)
    for _ in range(2):
        scheduler.trigger("work")
    scheduler.start()
    clock.advance("1h59s", patience=0)
    assert caplog.records == []
    clock.advance("10m", patience=0)
    [record] = caplog.records
    assert (record.levelname, record.notice.kind, record.notice.job, calls) == (
        "WARNING",
        "waiting",
        "report",
        [],
    )
