"""What pickles call when they load. Stored pickles name this module and these functions for good."""

from datetime import tzinfo
from typing import Any

from kalends._errors import KalendsError
from kalends._native import Calendar, Hours, Schedule, zone_info


def restore_schedule(version: int, state: dict[str, Any]) -> Schedule:
    check_version(version)
    return Schedule(state["document"], calendars=state["calendars"] or None, limits=state["limits"])


def restore_calendar(version: int, state: dict[str, Any]) -> Calendar:
    check_version(version)
    return Calendar(state["document"], limits=state.get("limits"))


def restore_hours(version: int, state: dict[str, Any]) -> Hours:
    check_version(version)
    return Hours(state["document"], calendars=state["calendars"] or None, limits=state["limits"])


def restore_zone(name: str) -> tzinfo:
    return zone_info(name)


def check_version(version: int, newest: int = 1) -> None:
    if version not in range(1, newest + 1):
        raise KalendsError(
            f"the stored value has format version {version}, and this release reads up to version {newest}",
            code="unsupported",
            hint="upgrade kalends",
        )
