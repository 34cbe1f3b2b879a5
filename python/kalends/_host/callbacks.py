"""Hands notices and records to the user's callbacks, or to the log, on a thread of their own."""

import logging
from collections.abc import Callable
from functools import partial

from kalends._engine import Notice, RunRecord
from kalends._host.options import Options
from kalends._host.worker import Worker

logger = logging.getLogger("kalends")

_LEVELS = {"info": logging.INFO, "warning": logging.WARNING, "error": logging.ERROR}


class Callbacks:
    """Only the loop's thread gives it work. However long that takes, it holds up no run."""

    def __init__(self, options: Options, done: Callable[[], None]) -> None:
        self.worker = Worker("kalends-callbacks")
        self._on_notice, self._on_run = options.on_notice, options.on_run
        self._done = done
        self._given = self._taken = 0

    @property
    def backlog(self) -> range:
        """A number for each call that has not returned."""
        return range(self._taken, self._given)

    def report(self, notice: Notice, level: str) -> None:
        self.call("on_notice", notice.message, partial(self._report, notice, level))

    def record(self, record: RunRecord) -> None:
        if self._on_run is not None:
            self.call("on_run", record.id, partial(self._on_run, record))

    def call(self, name: str, subject: str, action: Callable[[], object]) -> None:
        """What it raises is only logged."""

        def guarded() -> None:
            try:
                action()
            except BaseException:
                logger.exception("%s raised for: %s", name, subject)

        self._post(guarded)

    def afterwards(self, action: Callable[[], object]) -> None:
        """Does this once the notices and records so far have been heard."""
        if self.backlog:
            self._post(action)
        else:
            action()

    def _post(self, action: Callable[[], object]) -> None:
        def perform() -> None:
            action()
            self._taken += 1
            self._done()

        self._given += 1
        self.worker.post(perform)

    def _report(self, notice: Notice, level: str) -> None:
        if self._on_notice is not None:
            self._on_notice(notice)
        else:
            logger.log(
                _LEVELS[level], "%s", notice.message, exc_info=notice.exception, extra={"notice": notice}
            )
