"""`tzinfo` objects: those that answers carry, and the names of those that users pass."""

from collections.abc import Callable
from datetime import timezone, tzinfo
from io import BytesIO
from typing import SupportsIndex
from zoneinfo import ZoneInfo

from kalends._errors import KalendsError
from kalends._pickles import restore_zone


class BundledZone(ZoneInfo):
    """A zone read from the bundled data, which may be newer than the host's."""

    # pandas takes a zone whose `__reduce__` works to be the host's zone of that name, and mixes the two.
    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Callable[[str], tzinfo], tuple[str]]:
        return restore_zone, (self.key,)

    def __repr__(self) -> str:
        return f"kalends.zone_info({self.key!r})"


def load(name: str, tzif: bytes) -> ZoneInfo:
    return BundledZone.from_file(BytesIO(tzif), key=name)


def zone_name(zone: tzinfo) -> str:
    """The name or fixed offset of a zone from the standard library, dateutil or pytz."""
    # dateutil before version 3 knows only the file that it read.
    for attribute in ("key", "zone", "_filename"):
        if isinstance(name := getattr(zone, attribute, None), str):
            return name.rpartition("zoneinfo/")[2]
    if type(zone).__name__ == "tzlocal":
        return "local"
    if (offset := zone.utcoffset(None)) is not None:
        return str(timezone(offset)).removeprefix("UTC") or "UTC"
    raise KalendsError(
        f"the zone {zone!r} has no name",
        code="unknown_zone",
        hint='give an IANA name, such as "Europe/London", or a ZoneInfo',
    )
