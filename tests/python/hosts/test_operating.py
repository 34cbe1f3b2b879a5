"""What is particular to Python in history, `on_run` and `sync`. The scenario table has their rules."""

import asyncio
import os
import socket
import threading
from dataclasses import FrozenInstanceError
from datetime import datetime, timedelta, timezone
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest

from kalends import KalendsError, MemoryStore, RunRecord, Schedule, Scheduler, Synced, load_jobs
from support import HOURLY, PATIENCE, code_of, eventually


def fail(run):
    raise OSError("no space left")


async def fail_async(run):
    raise OSError("no space left")


@pytest.mark.parametrize("handler", [fail, fail_async])
def test_a_record_has_the_traceback_and_names_the_process(make, clock, handler):
    with make() as scheduler:
        scheduler.add(HOURLY, handler)
        clock.advance("1h")
        [record] = scheduler.runs()
    assert isinstance(record, RunRecord)
    assert record.time == record.start == record.end == datetime(2027, 1, 4, 1, tzinfo=timezone.utc)
    assert record.error.splitlines()[0] == "OSError: no space left"
    assert f"in {handler.__name__}\n" in record.error
    assert record.worker.startswith(f"{socket.gethostname()}:{os.getpid()}:")
    with pytest.raises(FrozenInstanceError):
        record.outcome = "succeeded"


def test_on_run_and_on_notice_share_one_order_and_thread(make, clock):
    heard = []

    def hear(what):
        heard.append((what, threading.current_thread().name))

    options = {"on_run": lambda record: hear(record.outcome), "on_notice": lambda notice: hear(notice.kind)}
    with make(**options) as scheduler:
        scheduler.add(HOURLY, fail)
        clock.advance("2h")
    words = [what for what, _ in heard]
    assert words[:4] == words[4:]
    assert (words[0], sorted(words[1:4])) == ("running", ["failed", "failed", "threw"])
    assert {thread for _, thread in heard} == {"kalends-callbacks"}


def test_on_run_may_call_the_scheduler_and_finds_its_record_committed(make, clock, tmp_path):
    found = []

    def on_run(record):
        if record.outcome == "failed" and record.cause == "schedule":
            found.append(make(tmp_path / "jobs.db").runs() == [record])
            scheduler.rerun(record.id)

    with make(tmp_path / "jobs.db", on_run=on_run) as scheduler:
        scheduler.add(HOURLY, fail)
        clock.advance("1h")
        assert [record.cause for record in scheduler.runs()] == ["rerun", "schedule"]
    assert found == [True]


def test_an_on_run_that_raises_is_logged_and_called_again(make, clock, calls, caplog):
    with make(on_run=fail) as scheduler:
        scheduler.add(HOURLY, calls)
        clock.advance("1h")
        assert [record.outcome for record in scheduler.runs()] == ["succeeded"]
    assert caplog.messages == ["on_run raised for: report@2027-01-04T01:00:00Z"] * 2


def test_an_on_run_that_hangs_holds_up_no_run(make, calls, held):
    with make(on_run=held, concurrency=1) as scheduler:
        scheduler.add({"id": "work"}, calls)
        ids = [scheduler.trigger("work") for _ in range(3)]
        eventually(lambda: len(scheduler.runs(outcome="succeeded")) == 3)
        assert len(held) <= 1
        held.gate.set()
    assert [(it.id, it.outcome) for it in held] == [(id, it) for id in ids for it in ("running", "succeeded")]


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"on_run": "alert"}, "invalid"),
        ({"on_run": fail_async}, "invalid"),
        ({"history": {"rows": 5}}, "unknown_key"),
        ({"history": "yes"}, "invalid"),
        ({"timezone": "Mars/Olympus"}, "unknown_zone"),
    ],
)
def test_bad_options(options, code):
    assert code_of(lambda: Scheduler(**options)) == code


def test_options_take_pythons_own_values(make, clock, calls):
    with make(timezone=ZoneInfo("Asia/Tokyo"), history={"keep": timedelta(hours=2)}) as scheduler:
        scheduler.job("0 * * * *", id="hourly")(calls)
        scheduler.job("0 9 * * *", id="own", timezone="UTC")(print)
        scheduler.add({"id": "object", "schedule": Schedule("0 9 * * *", timezone="UTC")}, print)
        assert [job.next.utcoffset() for job in scheduler.jobs()] == [timedelta(hours=h) for h in (9, 0, 0)]
        clock.advance("8h")
        assert len(calls) == 8
        assert 2 <= len(scheduler.runs()) <= 4


def test_the_decorator_takes_phase(make, clock):
    clock.jump("7m")
    scheduler = make()
    scheduler.job(timedelta(hours=1), id="poll", phase="added")(print)
    assert f"{scheduler.get('poll').next:%H:%M}" == "01:07"


def test_sync_takes_any_iterable(make):
    scheduler = make()
    assert scheduler.sync(load_jobs('[{"id": "a"}, {"id": "b"}]')) == Synced(["a", "b"], [], [])
    # A generator may call the scheduler.
    kept = (scheduler.get(id).document | {"payload": 1} for id in ["b"])
    assert scheduler.sync(kept) == Synced([], ["b"], ["a"])
    assert scheduler.sync({"c": {"id": "c"}}.values(), "other") == Synced(["c"], [], [])


def test_sync_removes_nothing_for_what_is_no_list(make):
    def broken():
        yield {"id": "other"}
        raise OSError("the file ended early")

    scheduler = make()
    scheduler.sync([HOURLY])
    assert {code_of(lambda it=it: scheduler.sync(it)) for it in ({}, HOURLY, "", b"", None)} == {"invalid"}
    with pytest.raises(OSError, match="ended early"):
        scheduler.sync(broken())
    assert [job.id for job in scheduler.jobs()] == ["report"]


def test_pages_follow_a_record_or_its_number(make, clock, calls):
    with make() as scheduler:
        scheduler.add(HOURLY, calls)
        clock.advance("3h")
        newest, *rest = scheduler.runs()
        assert scheduler.runs(before=newest) == scheduler.runs(before=newest.number) == rest
        assert scheduler.runs(since=newest.start) == [newest]
        assert code_of(lambda: scheduler.runs(before=newest.id)) == "invalid"


def test_cancel_reaches_a_thread_with_its_reason(make):
    began, codes = threading.Event(), []

    def work(run):
        began.set()
        assert run.cancelled.wait(PATIENCE)
        codes.append(code_of(run.raise_if_cancelled))

    with make() as scheduler:
        scheduler.add({"id": "work"}, work)
        id = scheduler.trigger("work")
        assert began.wait(PATIENCE)
        assert scheduler.cancel(id)
        eventually(lambda: codes)
        assert (codes, [record.outcome for record in scheduler.runs()]) == (["cancelled"], ["cancelled"])


def test_aio_has_every_addition(make, clock):
    async def main():
        began, cancelled = asyncio.Queue(), asyncio.Event()

        async def work(run):
            began.put_nowait(run)
            try:
                await asyncio.sleep(PATIENCE if run.cause == "manual" else 0)
            except asyncio.CancelledError:
                cancelled.set()
                raise

        async with make(handlers={"report": work}) as scheduler:
            aio = scheduler.aio
            assert (await aio.sync([HOURLY, {"id": "other"}], group="app")).added == ["other", "report"]
            assert [job.id for job in await aio.jobs(prefix="rep")] == ["report"]
            id = await aio.trigger("report", time="2027-01-03T05:00", payload={"rows": 3})
            run = await began.get()
            assert (run.time.hour, run.payload, await aio.cancel(id)) == (5, {"rows": 3}, True)
            await cancelled.wait()
            again = await aio.rerun(id)
            await clock.advance_async(0)
            assert [record.id for record in await aio.runs("report", "succeeded", limit=5)] == [again]
            assert (
                len(await aio.backfill("report", "2027-01-03T04:00", "2027-01-03T07:00", missing=True)) == 2
            )
            with pytest.raises(KalendsError) as raised:
                await aio.rerun("report#99")
            assert raised.value.code == "unknown_run"

    asyncio.run(asyncio.wait_for(main(), PATIENCE))


def test_a_handler_may_end_between_a_cancels_commit_and_its_signal(make, caplog):
    began, released, is_queued = threading.Event(), threading.Event(), threading.Event()
    records = MemoryStore()

    def commit(changes):
        records.commit(changes)
        if began.is_set() and not released.is_set():
            # The loop then finds the commit's answer and the handler's end waiting together.
            loop.tell(lambda: is_queued.wait(PATIENCE))
            loop._store_thread.post(released.set)

    def work(run):
        began.set()
        assert released.wait(PATIENCE)

    scheduler = make(SimpleNamespace(load=records.load, commit=commit), clock=None)
    loop = scheduler._operations.loop
    ended = loop._ended
    loop._ended = lambda *given: (ended(*given), is_queued.set())
    with scheduler:
        scheduler.add({"id": "work"}, work)
        id = scheduler.trigger("work")
        assert began.wait(PATIENCE)
        assert scheduler.cancel(id)
        assert [record.outcome for record in scheduler.runs()] == ["cancelled"]
    assert caplog.messages == []
