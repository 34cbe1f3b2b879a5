"""A scheduler's operations for asyncio code."""

import asyncio
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from kalends._host.clock import Wait
from kalends._host.dispatcher import STOP_TIMEOUT, Dispatcher
from kalends._host.ledger import Cutoff, Event, Handler
from kalends._native import Run, Status
from kalends._types import TimeLike

if TYPE_CHECKING:
    from kalends._host.scheduler import Scheduler


class AsyncOperations:
    """Each does what the `Scheduler` method of its name does, and waits for the store on another thread."""

    def __init__(self, scheduler: "Scheduler") -> None:
        self._scheduler = scheduler

    async def add(self, job: Mapping[str, Any], handler: Handler | None = None) -> Status:
        return await asyncio.to_thread(self._scheduler.add, job, handler)

    async def remove(self, id: str) -> bool:
        return await asyncio.to_thread(self._scheduler.remove, id)

    async def get(self, id: str) -> Status | None:
        return await asyncio.to_thread(self._scheduler.get, id)

    async def jobs(self) -> list[Status]:
        return await asyncio.to_thread(self._scheduler.jobs)

    async def emit(self, event: Event) -> list[str]:
        return await asyncio.to_thread(self._scheduler.emit, event)

    async def pause(self, id: str) -> Status:
        return await asyncio.to_thread(self._scheduler.pause, id)

    async def resume(self, id: str) -> Status:
        return await asyncio.to_thread(self._scheduler.resume, id)

    async def trigger(self, id: str) -> str:
        return await asyncio.to_thread(self._scheduler.trigger, id)

    async def backfill(self, id: str, start: TimeLike, end: TimeLike) -> list[str]:
        return await asyncio.to_thread(self._scheduler.backfill, id, start, end)

    async def rebase(self) -> list[str]:
        return await asyncio.to_thread(self._scheduler.rebase)

    async def start(self) -> None:
        """Async handlers run on the calling event loop."""
        await self._launch(None)

    async def stop(self, *, grace: Wait = 0, timeout: Wait = STOP_TIMEOUT) -> None:
        dispatcher = self._scheduler._request_stop(grace, timeout)
        if dispatcher and dispatcher.awaits_caller(blocking=False):
            return
        if dispatcher:
            await asyncio.wrap_future(dispatcher.done)
        await asyncio.to_thread(self._scheduler._close)

    async def run_due(self, now: TimeLike | None = None) -> list[Run]:
        """Async handlers run on the calling event loop."""
        dispatcher = await self._launch(self._scheduler._cutoff(now))
        try:
            return await asyncio.wrap_future(dispatcher.done)
        except asyncio.CancelledError:
            await self.stop()
            raise

    async def _launch(self, cutoff: Cutoff | None) -> Dispatcher:
        loop = asyncio.get_running_loop()
        launching = loop.run_in_executor(None, self._scheduler._launch, self._scheduler._stops, cutoff, loop)
        try:
            return await asyncio.shield(launching)
        except asyncio.CancelledError:
            if cutoff is None:
                # Handlers may have begun, and a closing loop is cancelling them now.
                self._scheduler._request_stop(0, STOP_TIMEOUT)
            # The thread carries on, and would leave a scheduler running that nobody knows of.
            await asyncio.wait([launching])
            if launching.exception() is None:
                await self.stop()
            raise
