"""A scheduler's options. The core judges the values that it is given; these are the host's own checks."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import tzinfo

from kalends._engine import Notice, RunRecord
from kalends._errors import KalendsError
from kalends._host.clock import Clock
from kalends._types import CalendarLike, History, Limits


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    concurrency: int = 10
    clock: Clock | None = None
    calendars: Mapping[str, CalendarLike] | None = None
    limits: Limits | None = None
    history: bool | History | None = None
    timezone: str | tzinfo | None = None
    on_notice: Callable[[Notice], object] | None = None
    on_run: Callable[[RunRecord], object] | None = None
    is_visitor: bool = False
    """For the command line, which creates no tables and has none of the program's calendars."""

    def __post_init__(self) -> None:
        if type(self.concurrency) is not int or self.concurrency < 1:
            raise KalendsError(f"`concurrency` must be a whole number from 1, not {self.concurrency!r}")
        if self.clock is not None and not (hasattr(self.clock, "now") and hasattr(self.clock, "set_timer")):
            raise KalendsError("`clock` must have now() and set_timer()")
        _check_callback("on_notice", self.on_notice, "a notice")
        _check_callback("on_run", self.on_run, "a run's record")


def _check_callback(name: str, callback: object, argument: str) -> None:
    if callback is not None and (not callable(callback) or inspect.iscoroutinefunction(callback)):
        raise KalendsError(f"`{name}` must be a plain function that takes {argument}")
