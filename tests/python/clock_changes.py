"""Changes of clocks, and cron times near them, for the differential tests."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from random import Random
from zoneinfo import ZoneInfo

from seeds import some

HOUR = timedelta(hours=1)
# An hour in the night, half an hour, an hour at midnight, and two hours.
ZONES = [
    "America/New_York",
    "Europe/Berlin",
    "Australia/Lord_Howe",
    "America/Santiago",
    "America/Havana",
    "Antarctica/Troll",
]

Step = Callable[[datetime], datetime | None]


@dataclass(frozen=True)
class Change:
    zone: ZoneInfo
    at: datetime
    jump: timedelta
    """Positive for a gap, and negative for a fold."""

    def is_just_after_gap(self, time: datetime) -> bool:
        """Whether a wall time of the gap could land here."""
        return self.at <= time < self.at + self.jump


def _changes(zone: ZoneInfo) -> Iterator[Change]:
    # A past year, on which the host's zone data and the bundled data agree.
    times = [datetime(2024, 1, 1, tzinfo=timezone.utc) + HOUR / 2 * index for index in range(366 * 48)]
    offsets = [time.astimezone(zone).utcoffset() for time in times]
    for time, before, after in zip(times[1:], offsets, offsets[1:], strict=False):
        if before != after:
            yield Change(zone, time, after - before)


CHANGES = [change for name in ZONES for change in _changes(ZoneInfo(name))]


def night_cron(random: Random) -> str:
    """Five fields that run in the hours when clocks change. All of those changes fall on a weekend."""
    minute = random.choice(["0", "30", "15,45", "*/20", str(random.randrange(60))])
    listed = ",".join(map(str, some(random, [23, 0, 1, 2, 3, 4])))
    hour = random.choice([listed, listed, listed, "*", "0-23", "*/2", "1-3", "0-22"])
    return f"{minute} {hour} * * {random.choice(['*', '*', '*', 'sun', 'sat'])}"


def walk(step: Step, start: datetime, end: datetime) -> list[datetime]:
    """The instants that repeated steps reach between two others, in UTC."""
    found, time = [], start
    while (reached := step(time)) and min(start, end) < reached < max(start, end):
        assert (reached > time) == (end > start), f"the step from {time} does not advance"
        time = reached.astimezone(timezone.utc)
        found.append(time)
    return found
