"""Plain forms of the rarer objects that may stand in a document."""

import sys
from base64 import b64encode
from collections.abc import Iterator, Mapping
from datetime import time, tzinfo
from typing import Any

from kalends._dateutil import duration, is_recurrence, is_relative, recurrence
from kalends._errors import KalendsError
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
    if is_recurrence(value):
        return recurrence(value)
    if is_relative(value):
        return duration(value)
    # As text a Decimal keeps every digit, which a float would not.
    if _is_instance(value, "uuid", "UUID") or _is_instance(value, "decimal", "Decimal"):
        return str(value)
    numpy = sys.modules.get("numpy")
    # A finer datetime64 is refused, as it does not say whether it is in UTC or a wall time.
    if numpy and isinstance(value, numpy.generic) and (value.dtype.kind in "biuf" or value.dtype == "M8[D]"):
        return value.item()
    return None


def _is_instance(value: object, module: str, name: str) -> bool:
    """Asks without importing the module: if nobody has, nothing is of its classes."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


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
    # A list or a pandas index would say "no" to a date that it holds as text or as a datetime.
    if (
        type(value) in (list, tuple, set, frozenset)
        or isinstance(value, Iterator)
        or hasattr(value, "__array__")
    ):
        return {"dates": value}
    if is_recurrence(value):
        return {"rrule": value}
    if isinstance(value, Mapping) and isinstance(key := next(iter(value), None), str) and key.isalpha():
        raise KalendsError(
            f"a calendar document must be a plain dict, not {type(value).__name__}",
            hint="any other mapping is asked `date in mapping`; convert it with dict()",
        )
    return None
