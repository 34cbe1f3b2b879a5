"""A PostgreSQL server that crashes, falls silent or is replaced."""

import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from kalends import KalendsError, PostgresStore
from postgres_proxy import Proxy
from support import HOURLY, ON_DEMAND, code_of, eventually, query


def succeeds(call):
    try:
        call()
    except KalendsError:
        return False
    return True


def begin(scheduler, held, **policy):
    scheduler.add({**ON_DEMAND, **policy}, held)
    scheduler.trigger("work")
    scheduler.start()
    eventually(lambda: held)


def test_a_live_workers_run_stays_through_a_database_outage(make, server, url, held, calls, notices):
    store = PostgresStore(url, lease=1.5, poll=0.05)
    busy, idle = make(store, clock=None), make(store, clock=None, handlers={"work": calls})
    begin(busy, held)
    idle.start()
    server.crash()
    try:
        assert code_of(lambda: idle.trigger("work")) == "store_failed"
        time.sleep(1.6)
    finally:
        server.start()
    time.sleep(2)
    held.gate.set()
    eventually(lambda: idle.get("work").last)
    assert notices.kinds == ["store", "store"]
    assert (held.attempts, held[0].cancelled.is_set(), calls) == ([("work#1", 1)], False, [])


def test_a_live_worker_keeps_its_run_when_a_standby_is_promoted(make, primary, standby, clock, held, calls):
    url = primary.new_url()
    with Proxy(primary) as proxy:
        busy = make(PostgresStore(proxy.route(url), lease="1h"))
        begin(busy, held)
        # The last beat that the standby has is older than the lease, as after any slow failover.
        query(url, "UPDATE kalends_leases SET seen = seen - 2 * lease RETURNING worker")
        standby.catch_up()
        primary.crash()
        standby.promote()
        newcomer = make(standby.route(url), handlers={"work": calls})
        assert newcomer.run_due() == []
        proxy.switch(standby)
        held.gate.set()
        clock.advance("1m")
        busy.stop()
    last = newcomer.get("work").last
    assert (last.attempt, last.outcome, held[0].cancelled.is_set(), calls) == (1, "succeeded", False, [])


def test_a_connection_that_is_left_read_only_is_replaced(make, primary, standby, clock, calls, notices):
    url = primary.new_url()
    with Proxy(primary) as proxy:
        scheduler = make(proxy.route(url))
        scheduler.add(HOURLY, calls)
        scheduler.start()
        standby.catch_up()
        standby.promote()
        primary.execute("ALTER SYSTEM SET default_transaction_read_only = on")
        primary.execute("SELECT pg_reload_conf()")
        eventually(lambda: primary.execute("SHOW transaction_read_only") == "on")
        proxy.switch(standby)
        clock.advance("2h")
        scheduler.stop()
    assert (calls.times, notices.kinds) == (["01:00", "02:00"], ["store"])
    assert "read-only" in notices[0].message


def test_a_timeout_fires_and_a_stop_returns_while_the_server_is_silent(
    make, url, proxy, clock, held, notices
):
    scheduler = make(PostgresStore(proxy.route(url), poll=0.01))
    begin(scheduler, held, timeout="10s")
    trap = proxy.hold_commit()
    trap.wait()
    proxy.silence()
    clock.jump("10s")
    scheduler.handle("other", print)  # It wakes the scheduler, and needs no store.
    eventually(held[0].cancelled.is_set)
    assert code_of(lambda: scheduler.stop(timeout=0)) == "store_failed"
    eventually(lambda: sorted(notices.kinds) == ["store", "stuck", "timeout"])
    proxy.resume()
    trap.release()
    eventually(lambda: succeeds(scheduler.run_due))
    assert (scheduler.get("work").last.outcome, len(held)) == ("timeout", 1)


@pytest.mark.parametrize("operation", ["jobs", "start", "run_due"])
def test_silence_is_an_outage_after_thirty_seconds(make, url, proxy, clock, calls, operation):
    # Without `follow`, the clock does not wait for the store.
    scheduler = make(proxy.route(url), clock=SimpleNamespace(now=clock.now, set_timer=clock.set_timer))
    scheduler.add(ON_DEMAND, calls)
    trap = proxy.hold_commit()
    with ThreadPoolExecutor() as pool:
        failure = pool.submit(getattr(scheduler, operation))
        trap.wait()
        eventually(lambda: clock.advance(1) or failure.done())
    assert code_of(failure.result) == "store_failed"
    assert "has not answered for 30 seconds" in str(failure.exception())
    trap.release()
    eventually(lambda: succeeds(lambda: scheduler.trigger("work")))
    assert [run.id for run in scheduler.run_due()] == ["work#1"]
