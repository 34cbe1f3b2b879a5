"""APScheduler 3's cron, interval and date triggers as documents."""

import sys
from datetime import datetime, timedelta, timezone
from typing import Any

from kalends._errors import KalendsError
from kalends._zones import zone_name

_WEEKDAYS = "MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"
_MILLISECOND = timedelta(milliseconds=1)
# The `apscheduler` dialect's, for the triggers that its five fields cannot say.
_DST = {"gap": "shift", "fold": "both"}


def trigger_schedule(trigger: Any) -> object:
    """The document or schedule with the trigger's fire times."""
    if getattr(trigger, "jitter", None):
        raise _unsupported(
            f"the trigger has a jitter of {trigger.jitter} seconds, but a schedule's times are fixed",
            hint='leave it out; to spread jobs, use H with a "seed" in cron, or give each its own "offset"',
        )
    try:
        if _fires_as(trigger, "apscheduler.triggers.cron", "CronTrigger"):
            return _cron(trigger)
        if _fires_as(trigger, "apscheduler.triggers.interval", "IntervalTrigger"):
            return _interval(trigger)
        if _fires_as(trigger, "apscheduler.triggers.date", "DateTrigger"):
            return {"at": _in_utc(trigger.run_date), "timezone": zone_name(trigger.run_date.tzinfo)}
    except OverflowError:
        raise _unsupported(
            "a date of the trigger is outside years 1 to 9999 in UTC", hint="for no bound, leave it out"
        ) from None
    if _fires_as(trigger, "kalends.apscheduler", "KalendsTrigger"):
        return trigger.schedule
    raise _unsupported(
        f"{type(trigger).__name__} cannot be read as a schedule",
        hint='give a cron, interval or date trigger; for an OrTrigger, list its triggers as "union"',
    )


def _unsupported(message: str, *, hint: str) -> KalendsError:
    return KalendsError(message, code="unsupported", hint=hint)


def _fires_as(trigger: Any, module: str, name: str) -> bool:
    """A subclass counts unless it has its own idea of when to fire."""
    kind = getattr(sys.modules.get(module), name, None)
    return kind is not None and type(trigger).get_next_fire_time is kind.get_next_fire_time


def _in_utc(time: datetime) -> datetime:
    return time.astimezone(timezone.utc)


def _interval(trigger: Any) -> dict[str, Any]:
    if trigger.interval % _MILLISECOND:
        raise _unsupported(
            f"the trigger's interval, {trigger.interval}, has a fraction of a millisecond",
            hint="round it to whole milliseconds",
        )
    # The runs lose the start's fraction of a millisecond. So does the end, to keep the same last run.
    fraction = timedelta(microseconds=trigger.start_date.microsecond % 1000)
    return {
        "every": trigger.interval,
        "timezone": zone_name(trigger.timezone),
        "start": _in_utc(trigger.start_date) - fraction,
        "end": trigger.end_date and _in_utc(trigger.end_date) - fraction,
    }


def _cron(trigger: Any) -> dict[str, Any]:
    members = _members({field.name: field.expressions for field in trigger.fields})
    # Nested, so that a caller's own `calendar` adds to the trigger's and does not replace it.
    source = members[0] if len(members) == 1 and "calendar" not in members[0] else {"union": members}
    start = trigger.start_date
    return {
        **source,
        "timezone": zone_name(trigger.timezone),
        # Rounded up, as a run just before the start does not count.
        "start": start and _in_utc(start) + timedelta(microseconds=-start.microsecond % 1000),
        "end": trigger.end_date and _in_utc(trigger.end_date),
    }


def _members(fields: dict[str, list[Any]]) -> list[dict[str, Any]]:
    """Cron documents whose runs together are those of a trigger's fields."""
    text = {name: _text(items) for name, items in fields.items()}
    numbered = [item for item in fields["day"] if hasattr(item, "option_num")]
    if not numbered and (text["second"], text["week"], text["year"]) == ("0", "*", "*"):
        cron = "{minute} {hour} {day} {month} {day_of_week}".format_map(text)
        return [{"cron": cron, "dialect": "apscheduler"}]

    weekdays = [_WEEKDAYS[day] for day in _values(fields["day_of_week"], 0, 6)]
    days = _text([item for item in fields["day"] if not hasattr(item, "option_num")]).replace("last", "L")
    # Cron takes either day field where APScheduler needs both, so one is `*` and a calendar does the rest.
    calendars: list[dict[str, Any]] = []
    if text["day"] == "*" and len(weekdays) < 7:
        day_fields = [("*", ",".join(weekdays))]
    else:
        day_fields = [(days, "*"), ("*", ",".join(map(_numbered_weekday, numbered)))]
        calendars += [{"weekdays": [day.lower() for day in weekdays]}] if len(weekdays) < 7 else []
    if text["week"] != "*":
        weeks = ",".join(map(str, _values(fields["week"], 1, 53)))
        calendars.append({"rrule": f"FREQ=YEARLY;BYWEEKNO={weeks};BYDAY=MO,TU,WE,TH,FR,SA,SU"})
    keys: dict[str, Any] = {"dst": _DST}
    if calendars:
        keys["calendar"] = calendars[0] if len(calendars) == 1 else {"intersection": calendars}
    layout = "{second} {minute} {hour} {0} {month} {1} {year}"
    return [{"cron": layout.format(*pair, **text), **keys} for pair in day_fields if all(pair)]


def _text(items: list[Any]) -> str:
    # APScheduler prints `0-0/5`, which is 0 alone, as `0/5`.
    return ",".join("0" if getattr(item, "last", None) == 0 and item.step else str(item) for item in items)


def _numbered_weekday(item: Any) -> str:
    """`2nd fri` or `last sun`."""
    weekday: str = _WEEKDAYS[item.weekday]
    return f"{weekday}L" if item.options[item.option_num] == "last" else f"{weekday}#{item.option_num + 1}"


def _values(items: list[Any], least: int, most: int) -> list[int]:
    def of_item(item: Any) -> range:
        last = getattr(item, "last", None)
        return range(getattr(item, "first", least), (most if last is None else last) + 1, item.step or 1)

    return sorted({value for item in items for value in of_item(item)})
