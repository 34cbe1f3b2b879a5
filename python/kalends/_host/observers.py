"""How instrumentation follows a scheduler's attempts."""

from contextlib import AbstractContextManager
from typing import Protocol

from kalends._engine import RunRecord
from kalends._native import Run


class Trace(Protocol):
    """Follows one attempt."""

    def scope(self) -> AbstractContextManager[object]:
        """Is entered around the handler, on the handler's own thread or task."""

    def end(self, error: BaseException | None, nanoseconds: int) -> None:
        """Comes once, on the callbacks' thread, with the system's time at which the attempt ended."""


class Observer(Protocol):
    def begin(self, run: Run) -> Trace:
        """Comes on the loop's thread, so it must not wait."""

    def record(self, record: RunRecord) -> None:
        """Comes on the callbacks' thread, also for a record that stands for no attempt."""
