"""A scheduler's operations for asyncio code."""

import asyncio
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from typing import Any, TypeVar

from kalends._engine import RunRecord, Synced
from kalends._host.clock import Wait
from kalends._host.operations import STOP_TIMEOUT, Operations
from kalends._host.runner import Handler
from kalends._names import RunOutcome
from kalends._native import Run, Status
from kalends._types import EventLike, TimeLike

T = TypeVar("T")


class AsyncOperations:
    """Each does what the `Scheduler` method of its name does, without blocking the event loop."""

    def __init__(self, operations: Operations) -> None:
        self._operations = operations

    async def add(self, job: Mapping[str, Any], handler: Handler | None = None) -> Status:
        return await asyncio.wrap_future(self._operations.add(job, handler))

    async def sync(self, jobs: Iterable[Mapping[str, Any]], group: str = "default") -> Synced:
        return await asyncio.wrap_future(self._operations.sync(jobs, group))

    async def remove(self, id: str) -> bool:
        return await asyncio.wrap_future(self._operations.remove(id))

    async def get(self, id: str) -> Status | None:
        return await asyncio.wrap_future(self._operations.get(id))

    async def jobs(self, prefix: str | None = None) -> list[Status]:
        return await asyncio.wrap_future(self._operations.jobs(prefix))

    async def runs(
        self,
        job: str | None = None,
        outcome: RunOutcome | None = None,
        since: TimeLike | None = None,
        limit: int = 100,
        before: RunRecord | int | None = None,
    ) -> list[RunRecord]:
        return await asyncio.wrap_future(self._operations.runs(job, outcome, since, limit, before))

    async def emit(self, event: EventLike) -> list[str]:
        return await asyncio.wrap_future(self._operations.emit(event))

    async def pause(self, id: str) -> Status:
        return await asyncio.wrap_future(self._operations.pause(id))

    async def resume(self, id: str) -> Status:
        return await asyncio.wrap_future(self._operations.resume(id))

    async def trigger(self, id: str, time: TimeLike | None = None, payload: object = None) -> str:
        return await asyncio.wrap_future(self._operations.trigger(id, time, payload))

    async def backfill(self, id: str, start: TimeLike, end: TimeLike, missing: bool = False) -> list[str]:
        return await asyncio.wrap_future(self._operations.backfill(id, start, end, missing))

    async def rerun(self, run_id: str) -> str:
        return await asyncio.wrap_future(self._operations.rerun(run_id))

    async def cancel(self, run_id: str) -> bool:
        return await asyncio.wrap_future(self._operations.cancel(run_id))

    async def rebase(self) -> list[str]:
        return await asyncio.wrap_future(self._operations.rebase())

    async def start(self) -> None:
        """Async handlers run on the calling event loop."""
        starting, _ = self._operations.start(asyncio.get_running_loop())
        if not self._operations.loop.is_inside_handler():
            await self._stopping_if_cancelled(starting)

    async def stop(self, *, grace: Wait = 0, timeout: Wait = STOP_TIMEOUT) -> None:
        stopping = self._operations.stop(grace, timeout)
        if not self._operations.loop.is_inside_handler():
            await asyncio.wrap_future(stopping)

    async def run_due(self, now: TimeLike | None = None) -> list[Run]:
        """Async handlers run on the calling event loop."""
        return await self._stopping_if_cancelled(self._operations.run_due(now, asyncio.get_running_loop()))

    async def _stopping_if_cancelled(self, future: Future[T]) -> T:
        """The work carries on, and would leave a scheduler running that nobody knows of."""
        try:
            return await asyncio.wrap_future(future)
        except asyncio.CancelledError:
            await self.stop()
            raise
