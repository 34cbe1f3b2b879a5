"""Async handlers, and the scheduler inside an event loop."""

import asyncio
import threading

import pytest

from kalends import KalendsError, MemoryStore
from support import HOURLY, ON_DEMAND, PATIENCE, event, eventually


def test_async_handlers_run_on_the_callers_loop_and_plain_ones_do_not(make, store, clock):
    threads = {}

    async def note(run):
        await asyncio.sleep(0)
        threads[run.job] = threading.current_thread()

    async def main():
        async with make(store) as scheduler:
            await scheduler.aio.add({**HOURLY, "id": "async"}, note)
            await scheduler.aio.add({**HOURLY, "id": "wrapped"}, lambda run: note(run))
            await scheduler.aio.add(HOURLY, lambda run: threads.update(plain=threading.current_thread()))
            await clock.advance_async("1h")

    asyncio.run(main())
    assert threads["async"] is threads["wrapped"] is threading.main_thread() is not threads["plain"]


def test_every_operation_can_be_awaited(make, calls):
    async def main(aio):
        await aio.add({**HOURLY, "on": {"any": []}}, calls)
        assert (await aio.pause("report")).paused
        assert not (await aio.resume("report")).paused
        assert await aio.trigger("report") == "report#1"
        assert await aio.emit(event("a")) == ["report#2"]
        assert await aio.backfill("report", "2027-01-03T23:00", "2027-01-04") == ["report#3"]
        assert len(await aio.run_due("2027-01-04T01:00Z")) == len(calls) == 4
        assert await aio.jobs() == [await aio.get("report")]
        assert await aio.rebase() == ["report"]
        assert await aio.remove("report")
        with pytest.raises(KalendsError, match="no job"):
            await aio.trigger("report")

    asyncio.run(main(make().aio))


def test_a_timeout_cancels_the_task(make, clock, notices):
    cancelled = threading.Event()

    async def hang(run):
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    scheduler = make()
    scheduler.add({**HOURLY, "timeout": "1m"}, hang)
    scheduler.start()
    clock.advance("61m", patience=0)
    assert cancelled.wait(60)
    assert notices.kinds == ["timeout"]


@pytest.mark.parametrize("error", [ValueError(), asyncio.CancelledError(), SystemExit()])
def test_whatever_an_async_handler_raises_is_a_failure(make, notices, error):
    async def fail(run):
        raise error

    scheduler = make()
    scheduler.add(HOURLY, fail)
    assert len(scheduler.run_due("2027-01-04T02:00Z")) == 2
    assert notices.kinds == ["threw", "failed"] * 2


@pytest.mark.parametrize("ending", ["cancel", "stop", "blocking stop", "loop closes"])
def test_a_run_that_serve_was_running_comes_again(make, notices, calls, ending):
    scheduler = make()

    async def main():
        entered = asyncio.Event()

        async def hang(run):
            entered.set()
            await asyncio.Event().wait()

        scheduler.add(ON_DEMAND, hang)
        scheduler.trigger("work")
        serving = asyncio.create_task(scheduler.serve())
        await entered.wait()
        if ending == "cancel":
            serving.cancel()
        elif ending == "stop":
            await scheduler.aio.stop()
        elif ending == "blocking stop":
            scheduler.stop()
        if ending != "loop closes":
            await asyncio.wait([serving])

    asyncio.run(main())
    scheduler.handle("work", calls)
    scheduler.run_due()
    assert (calls.attempts, notices) == ([("work#1", 2)], [])


def test_serve_cancelled_as_it_starts_leaves_nothing_running(make):
    async def main():
        serving = asyncio.create_task(scheduler.serve())
        await asyncio.sleep(0)
        serving.cancel()
        await asyncio.wait([serving])

    scheduler = make()
    asyncio.run(main())
    assert scheduler.run_due() == []


def test_advance_says_so_when_it_would_block_the_handlers(make, clock):
    async def handler(run):
        pass

    async def main():
        async with make(handlers={"report": handler}) as scheduler:
            scheduler.add(HOURLY)
            with pytest.raises(KalendsError, match="blocks the event loop"):
                clock.advance("1h")

    asyncio.run(main())


def test_a_generator_is_refused_as_it_would_succeed_without_running(make):
    def plain(run):
        yield

    async def asynchronous(run):
        yield

    for handler in plain, asynchronous:
        with pytest.raises(KalendsError, match="generator"):
            make().add(HOURLY, handler)


def test_a_stop_ends_a_serve_that_is_still_opening_its_store(make):
    store, opened = MemoryStore(), threading.Event()
    store.load = lambda: opened.wait(PATIENCE) and []

    async def main():
        scheduler = make(store)
        serving = asyncio.create_task(scheduler.serve())
        stopping = asyncio.create_task(scheduler.aio.stop())
        await asyncio.sleep(0)
        opened.set()
        await asyncio.wait_for(asyncio.gather(serving, stopping), PATIENCE)

    asyncio.run(main())


def test_a_serve_that_has_been_stopped_leaves_the_next_start_alone(make, clock, calls):
    async def main():
        scheduler = make(MemoryStore())
        scheduler.add(HOURLY, calls)
        scheduler.trigger("report")
        serving = asyncio.create_task(scheduler.serve())
        await asyncio.to_thread(eventually, lambda: calls)
        # Without yielding to the loop, so that `serve` hears of the stop only after the start.
        stopper = threading.Thread(target=scheduler.stop)
        stopper.start()
        stopper.join()
        scheduler.start()
        await serving
        await clock.advance_async("1h")

    asyncio.run(main())
    assert calls.times == ["00:00", "01:00"]
