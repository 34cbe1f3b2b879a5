"""Schedulers that follow one another on a store whose commits can be made to fail, wait or crash."""

import asyncio
import threading
from contextlib import suppress

import psycopg

from kalends import KalendsError, MemoryStore, PostgresStore, Scheduler
from kalends._host.clock import seconds
from kalends._host.loop import Activity
from kalends.testing import ManualClock
from scenario_answers import Numbers, label, summary
from support import PATIENCE

DROPS = ("overlap", "catchup", "grace")


class Process:
    """One scheduler's life. Once it is dead, it reaches no store and nothing that it does is seen.

    It is also the scheduler's clock, which does not wait for a handler or a store that is asleep on it.
    """

    def __init__(self, world):
        self.world = world
        self.now, self.set_timer = world.clock.now, world.clock.set_timer
        self.is_dead = False
        self.store_is_asleep = threading.Event()
        self._asleep = {}
        store = world.store
        if isinstance(store, MemoryStore):
            store = _FaultyStore(store, self)
        on_run = (lambda record: self.see("heard", summary(record))) if world.hears else None
        self.scheduler = Scheduler(
            store,
            handlers={"work": self._work},
            clock=self,
            on_notice=self._hear,
            on_run=on_run,
            **world.options,
        )
        self._backend = self._loop._backend
        if hasattr(self._backend, "run"):
            self._intercept(self._backend.run)

    def follow(self, loop):
        """The manual clock follows this in the loop's place."""
        self._loop, self.stirred = loop, loop.stirred
        self.nudge, self.is_on_handlers_loop = loop.nudge, loop.is_on_handlers_loop
        self.world.clock.follow(self)

    def activity(self):
        # Read first, since the clock's own thread is the only one that wakes anything.
        asleep, store_is_asleep = set(self._asleep), self.store_is_asleep.is_set()
        activity = self._loop.activity()
        handlers = {attempt for attempt in activity.handlers if label(attempt.run) not in asleep}
        others = {other for other in activity.others if not (store_is_asleep and isinstance(other, tuple))}
        return Activity(handlers, others)

    def see(self, what, text):
        if not self.is_dead:
            self.world.seen[what].append(text)

    def see_cancels(self):
        for name, run in list(self._asleep.items()):
            try:
                run.raise_if_cancelled()
            except KalendsError as error:
                self.see("cancels", f"{name} {error.code}")
                del self._asleep[name]

    def commit(self, write):
        self._reach()
        fault = self.world.faults.pop(0) if self.world.faults else None
        if fault is None:
            return write()
        answer = write() if fault["stores"] else None
        if "takes" in fault:
            self._sleep_in_store(fault["takes"])
        self.is_dead |= fault["ending"] == "crashes"
        if fault["ending"] != "answers":
            raise OSError("the commit failed")
        return answer

    async def die(self):
        self.is_dead = True
        with suppress(KalendsError):
            await self.scheduler.aio.stop(timeout=0)
        if isinstance(self.world.store, PostgresStore):
            with psycopg.connect(self.world.store.url) as database:
                database.execute("UPDATE kalends_leases SET seen = seen - 2 * lease")

    def _reach(self):
        if self.is_dead or self.world.is_down:
            raise OSError("the store is out of reach")

    def _intercept(self, run):
        def run_with_faults(statements):
            self._reach()
            # Every change to a job rewrites its main record, which has its document.
            if any("document" in (value or "") for _, values in statements for value in values):
                return self.commit(lambda: run(statements))
            return run(statements)

        self._backend.run = run_with_faults

    def _sleep_in_store(self, duration):
        woken, settled = threading.Event(), threading.Event()

        def wake():
            self.store_is_asleep.clear()
            woken.set()
            # The clock itself does not wait for a transaction that has been given up.
            self._loop._store_thread.post(settled.set)
            assert settled.wait(PATIENCE)

        self.set_timer(seconds("takes", duration), wake)
        self.store_is_asleep.set()
        self.stirred.set()
        assert woken.wait(PATIENCE)

    def _hear(self, notice):
        parts = notice.kind, notice.job, notice.kind in DROPS and notice.count
        self.see("notices", " ".join(str(part) for part in parts if part))

    async def _work(self, run):
        name, loop, woken = label(run), asyncio.get_running_loop(), asyncio.Event()
        script = self.world.handlers.get(name, {})
        self.see("runs", name)
        self.world.handed[name] = run
        if "takes" in script:
            self.set_timer(
                seconds("takes", script["takes"]),
                lambda: (self._asleep.pop(name, None), loop.call_soon_threadsafe(woken.set)),
            )
            self._asleep[name] = run
            self.stirred.set()
            await woken.wait()
        if throws := script.get("throws"):
            raise RuntimeError("the handler failed" if throws is True else throws * script["repeats"])


class _FaultyStore:
    def __init__(self, records, process):
        self.load = records.load
        self.commit = lambda changes: process.commit(lambda: records.commit(changes))


class World:
    def __init__(self, store, start, row):
        self.store, self.clock, self.handlers = store, ManualClock(start), row.get("handlers", {})
        self.options, self.hears = {"history": True, **row.get("options", {})}, row.get("hears")
        self.seen = {"runs": [], "answers": [], "notices": [], "cancels": [], "heard": []}
        self.handed, self.page, self._numbers = {}, [], Numbers()
        self.faults = []
        """One for each of the next commits that change a job. None is a commit that goes well."""
        self.is_down = False
        self.process = None
        self._calls = []

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.crash()

    async def start(self):
        if self.process and self.process.is_dead:
            await self.crash()
        if self.process is None or self.process.is_dead:
            self.process = Process(self)
        await self.process.scheduler.aio.start()

    async def stop(self):
        await self.process.scheduler.aio.stop()

    async def crash(self):
        await self.process.die()

    async def down(self):
        self.is_down = True

    async def up(self):
        self.is_down = False

    async def rebase(self):
        await self.call("rebase")

    async def call(self, name, *values):
        """It does not wait for an answer that needs time to pass."""
        process = self.process

        async def ask():
            try:
                await getattr(process.scheduler.aio, name)(*values)
            except KalendsError as error:
                process.see("answers", f"{name} {error.code}")
            else:
                process.see("answers", name)

        self._calls.append(asking := asyncio.create_task(ask()))
        while not (await asyncio.wait([asking], timeout=0.005))[0] and not process.store_is_asleep.is_set():
            pass

    async def ask(self, name, values, options, by=None):
        if by is None:
            return await getattr(self.process.scheduler.aio, name)(*values, **options)
        other = Scheduler(self.store, clock=ManualClock(self.clock.now()), **by)
        try:
            return await getattr(other.aio, name)(*values, **options)
        finally:
            await other.aio.stop()

    async def history(self, where, by):
        if "before" in where:
            last = self.page[-1]
            where = where | {"before": {"record": last, "number": last.number}[where["before"]]}
        self.page = await self.ask("runs", [], where, by)
        self._numbers.check(self.page, is_whole=not where)
        return self.page

    async def advance(self, duration):
        await self.clock.advance_async(duration, patience=PATIENCE)
        # An answer takes a few turns of the event loop to reach its caller.
        for _ in range(5):
            await asyncio.sleep(0)
        self.process.see_cancels()

    async def outcomes(self):
        jobs = await self.process.scheduler.aio.jobs()
        return {job.id: job.last and job.last.outcome for job in jobs}
