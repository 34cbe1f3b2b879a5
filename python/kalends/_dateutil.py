"""dateutil's `rrule` and `rruleset` as iCalendar text, and its `relativedelta` as a duration.

`str(rule)` drops the zone, and dateutil has no public way to read a rule's start or a set's members,
so this reads its private attributes.
"""

from collections.abc import Sequence
from datetime import datetime, timezone
from typing import Any

from kalends._errors import KalendsError
from kalends._zones import zone_name

_UNITS = "years", "months", "days", "hours", "minutes", "seconds"


def duration(value: Any) -> dict[str, float]:
    units = {unit: getattr(value, unit) for unit in _UNITS}
    if value != type(value)(**units, microseconds=value.microseconds):
        raise KalendsError(
            f"{value} is not a plain duration", hint="for a fixed day or time, use cron or an RRULE"
        )
    return units | {"milliseconds": value.microseconds / 1000}


def recurrence(value: Any) -> str | dict[str, Any]:
    """The text or document with the occurrences of a rule or a set."""
    if not hasattr(value, "_rrule"):
        return _text(value._dtstart, [value])
    rules, exrules, dates, exdates = value._rrule, value._exrule, value._rdate, value._exdate
    if rules and len({_start(rule._dtstart) for rule in rules + exrules}) == 1:
        return _text(rules[0]._dtstart, rules, exrules, dates, exdates)

    # iCalendar has one start for a whole set, where dateutil has one for each rule.
    document = {"union": _members(rules, dates), "except": _members(exrules, exdates) or None}
    first = rules[0]._dtstart if rules else next(iter(dates), None)
    zone = zone_name(first.tzinfo) if first and first.tzinfo else None
    # Nested, so that a caller's own `except_` adds to the set's and does not replace it.
    return {"union": [document], "timezone": zone}


def _members(rules: Sequence[Any], dates: Sequence[datetime]) -> list[object]:
    return [*rules, *([{"at": dates}] if dates else [])]


def _text(
    start: datetime,
    rules: Sequence[Any],
    exrules: Sequence[Any] = (),
    dates: Sequence[datetime] = (),
    exdates: Sequence[datetime] = (),
) -> str:
    return "\n".join(
        [
            _start(start),
            *(f"RRULE:{_parts(rule)}" for rule in rules),
            *(f"EXRULE:{_parts(rule)}" for rule in exrules),
            *(f"RDATE:{_moment(moment)}" for moment in dates),
            *(f"EXDATE:{_moment(moment)}" for moment in exdates),
        ]
    )


def _start(start: datetime) -> str:
    zone = zone_name(start.tzinfo) if start.tzinfo else None
    if zone in (None, "UTC"):
        return f"DTSTART:{_moment(start)}"
    return f'DTSTART;TZID="{zone}":{_moment(start.replace(tzinfo=None))}'


def _parts(rule: Any) -> str:
    parts = dict(part.split("=") for part in str(rule).rpartition("RRULE:")[2].split(";"))
    if rule._until:
        parts["UNTIL"] = _moment(rule._until)
    # dateutil gives a numbered week all its days, where the RFC takes the start's weekday.
    if "BYWEEKNO" in parts:
        parts.setdefault("BYDAY", "MO,TU,WE,TH,FR,SA,SU")
    return ";".join(f"{name}={value}" for name, value in parts.items())


def _moment(moment: datetime) -> str:
    """A wall time if it is naive, else an instant in UTC."""
    if moment.tzinfo is None:
        return f"{moment.year:04}{moment:%m%dT%H%M%S}"
    return _moment(moment.astimezone(timezone.utc).replace(tzinfo=None)) + "Z"
