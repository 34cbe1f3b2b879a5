"""Plain forms of the rarer objects that may stand in a document."""

import sys
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, ValuesView
from datetime import datetime, time, timezone, tzinfo
from typing import Any, TypeGuard

from kalends._dateutil import duration, recurrence
from kalends._errors import KalendsError
from kalends._triggers import trigger_schedule
from kalends._zones import zone_name


def plain(value: object) -> object:
    """What the native module should read in place of `value`; None if there is nothing."""
    if isinstance(value, tzinfo):
        return zone_name(value)
    if isinstance(value, time):
        if value.tzinfo is not None:
            raise KalendsError(f"the time of day {value} has a zone", hint="give the zone as `timezone`")
        return value.isoformat()
    if isinstance(value, bytes | bytearray):
        raise KalendsError(f"expected text, not {type(value).__name__}", hint="decode it first")
    if _is_recurrence(value):
        return recurrence(value)
    if is_instance(value, "apscheduler.triggers.base", "BaseTrigger"):
        return trigger_schedule(value)
    _refuse_cron_iterator(value)
    if is_instance(value, "dateutil.relativedelta", "relativedelta"):
        return duration(value)
    # As text a Decimal keeps every digit, which a float would not.
    if is_instance(value, "uuid", "UUID") or is_instance(value, "decimal", "Decimal"):
        return str(value)
    numpy = sys.modules.get("numpy")
    # A finer datetime64 is refused, as it does not say whether it is in UTC or a wall time.
    if numpy and isinstance(value, numpy.generic) and (value.dtype.kind in "biuf" or value.dtype == "M8[D]"):
        return value.item()
    return None


def _is_recurrence(value: object) -> bool:
    return is_instance(value, "dateutil.rrule", "rrule", "rruleset")


def _refuse_cron_iterator(value: object) -> None:
    """These never end, and take a minute to reach the limit on a document's size."""
    for module, name, dialect in ("croniter", "croniter", "croniter"), ("cronsim", "CronSim", "unix"):
        if is_instance(value, module, name):
            raise KalendsError(
                f"a {name} is an endless iterator, not a schedule or a list",
                hint=f'give its expression, as in Schedule("0 9 * * *", dialect="{dialect}"); '
                "for a calendar, give a rule or a list of dates",
            )


def is_instance(value: object, module: str, *names: str) -> bool:
    """Asks without importing the module: if nobody has, nothing is of its classes."""
    return any(isinstance(value, getattr(sys.modules.get(module), name, ())) for name in names)


def offset_and_zone(value: datetime) -> tuple[str, str | None] | None:
    """The ISO text of an aware `datetime`, and its zone's name if that has one."""
    if value.tzinfo is None or (offset := value.utcoffset()) is None or offset.microseconds:
        return None
    try:
        name = None if isinstance(value.tzinfo, timezone) else zone_name(value.tzinfo)
    except KalendsError:
        name = None
    return value.isoformat(), name


def wall_time(value: Any) -> str | None:
    """The ISO text of a NumPy `datetime64`. In a query it is a wall time, as each row of its array is."""
    numpy = sys.modules.get("numpy")
    if not (numpy and isinstance(value, numpy.datetime64)) or numpy.isnat(value):
        return None
    unit = numpy.datetime_data(value.dtype)[0]
    return str(numpy.datetime_as_string(value, "D" if unit in ("Y", "M", "W", "D") else "ns"))


def seconds_and_nanos(value: Any) -> tuple[int, int] | None:
    """The length of a NumPy `timedelta64`, if it has one."""
    numpy = sys.modules.get("numpy")
    if not (numpy and isinstance(value, numpy.timedelta64)) or numpy.isnat(value):
        return None
    if numpy.datetime_data(value.dtype)[0] in ("generic", "Y", "M"):
        return None
    seconds = value.astype("m8[s]")
    return int(seconds.astype("int64")), int((value - seconds).astype("m8[ns]").astype("int64"))


def event(value: Any) -> str | dict[str, Any] | None:
    """The JSON text or the mapping for an event's bytes, or for an object of the CloudEvents SDK."""
    if isinstance(value, bytes | bytearray | memoryview):
        try:
            return bytes(value).decode()
        except UnicodeDecodeError:
            raise KalendsError("the event is not UTF-8", code="syntax", hint="decode it first") from None
    if not (hasattr(value, "get_attributes") and hasattr(value, "get_data")):
        return None
    attributes = {name: item for name, item in value.get_attributes().items() if item is not None}
    data = value.get_data()
    if isinstance(data, bytes | bytearray | memoryview):
        return {**attributes, "data_base64": b64encode(data).decode()}
    return attributes if data is None else {**attributes, "data": data}


def calendar_document(value: object) -> dict[str, Any] | None:
    """The document for an object that answers `date in value`, but not as a calendar should."""
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.ndarray) and value.dtype.kind == "M":
        return {"dates": value.astype("M8[D]")}
    if _is_recurrence(value):
        return {"rrule": value}
    if isinstance(value, Mapping) and isinstance(key := next(iter(value), None), str) and key.isalpha():
        raise KalendsError(
            f"a calendar document must be a plain dict, not {type(value).__name__}",
            hint="the keys of any other mapping are taken as dates; convert it with dict()",
        )
    # A list or a pandas index would say "no" to a date that it holds as text or as a datetime.
    if _only_looks_at_its_items(value):
        return {"dates": list(value)}
    return {"dates": value} if isinstance(value, Iterator) or hasattr(value, "__array__") else None


def _only_looks_at_its_items(value: object) -> TypeGuard[Iterable[object]]:
    """Whether `in` is that of a standard collection, and not code such as that of `holidays.US()`."""
    owner = next((kind for kind in type(value).__mro__ if "__contains__" in vars(kind)), None)
    is_standard = owner is not None and owner.__module__ in ("builtins", "collections", "collections.abc")
    return (is_standard and not isinstance(value, bytes | bytearray | range)) or isinstance(value, ValuesView)
