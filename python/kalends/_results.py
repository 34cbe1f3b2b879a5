"""The records that queries return."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from datetime import date, datetime
from typing import Any, Literal

from kalends._errors import KalendsError
from kalends._native import Schedule


@dataclass(frozen=True, slots=True)
class Preview:
    """One occurrence, for display."""

    time: datetime
    local: str
    """ISO text with the bundled zone's offset."""
    origin: date | None
    """The date that a rescheduled occurrence came from."""
    note: str | None
    """Tells of a move, or of a change of clocks."""
    original: datetime
    """When it would be, had neither `overrides` nor `reschedule` moved it. It is `time` if they did not."""


@dataclass(frozen=True, slots=True)
class LintWarning:
    """Something valid that may not be as it was meant."""

    code: str
    """A stable name, such as `uneven_step`."""
    message: str
    hint: str
    """What to try."""
    fix: str | None
    """The whole of `text` corrected, where an edit is the likely fix."""
    text: str | None
    """The expression that `span` points into."""
    span: tuple[int, int] | None
    path: str | None
    """Where in the document, such as `union[0].cron`."""


@dataclass(frozen=True, slots=True)
class Explanation:
    """Whether a schedule runs at a time, and why."""

    matches: bool
    code: Literal[
        "source",
        "calendar",
        "reschedule",
        "dst",
        "offset",
        "during",
        "except",
        "start",
        "end",
        "limit",
        "overrides",
    ]
    """The stage that decided."""
    reason: str


@dataclass(frozen=True, slots=True)
class Conversion:
    """A schedule in another notation."""

    text: str
    """The expression or rule, to be run in the schedule's zone."""
    schedule: Schedule
    """Built from `text`, with the zone and any `dst` key that keeps the occurrences the same."""
    warnings: list[LintWarning]
    """`dst_policy` if the target's own treatment of clock changes alters a run."""

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class InspectedField:
    """One part of a schedule's text."""

    name: str
    """Such as `day of week` or `BYDAY`, in every language."""
    span: tuple[int, int]
    help: str
    """What may be written there."""
    label: str = ""
    """The name for people to read."""
    values: list[int] | None = field(default=None, hash=False)
    """What a cron field selects, ascending and numbered as in its dialect. None for other fields, and for one
    with an error, `L`, `W`, `#` or `H`."""


@dataclass(frozen=True, slots=True)
class Inspection:
    """The parts of a schedule's text."""

    form: str | None
    """`cron`, `macro`, `rate`, `rrule`, `time`, `duration` or `interval`."""
    fields: list[InspectedField]
    """In the order of the text, and found even if it has an error."""
    error: KalendsError | None


def _migrate(cls: type[Any], added: Callable[[Any], list[object]]) -> None:
    """A record is pickled as its values. `added` works out those that format version 1 lacked."""

    def restore(self: object, values: list[object]) -> None:
        for each, value in zip(fields(cls), values, strict=False):
            object.__setattr__(self, each.name, value)
        if lacking := fields(cls)[len(values) :]:
            for each, value in zip(lacking, added(self), strict=True):
                object.__setattr__(self, each.name, value)

    cls.__setstate__ = restore


_migrate(Preview, lambda old: [datetime.combine(old.origin, old.time.timetz()) if old.origin else old.time])
_migrate(InspectedField, lambda old: [old.name, None])
