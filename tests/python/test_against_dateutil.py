"""Recurrence rules agree with python-dateutil, outside the differences that the docs list."""

from contextlib import suppress
from datetime import datetime, timedelta, timezone
from itertools import takewhile

import dateutil.rrule
import pytest
from dateutil.rrule import rrulestr

from kalends import Schedule, zone_info
from seeds import draws, each_seed, some

DAYS = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"]
ZONES = ["UTC", "America/New_York", "Europe/Dublin", "Australia/Lord_Howe", "America/Santiago"]
# How far each frequency is followed. dateutil visits every period, matching or not.
SPANS = {
    "YEARLY": timedelta(days=9000),
    "MONTHLY": timedelta(days=1500),
    "WEEKLY": timedelta(days=800),
    "DAILY": timedelta(days=400),
    "HOURLY": timedelta(days=40),
    "MINUTELY": timedelta(days=2),
    "SECONDLY": timedelta(hours=1),
}


def signed(limit):
    return [*range(-limit, 0), *range(1, limit + 1)]


def day_parts(random, frequency):
    choices = {"BYMONTH": some(random, range(1, 13), 8), "BYDAY": some(random, DAYS, 6)}
    if frequency != "WEEKLY":
        choices["BYMONTHDAY"] = some(random, signed(31), 20)
    if frequency not in ("MONTHLY", "WEEKLY", "DAILY"):
        choices["BYYEARDAY"] = some(random, signed(366), 200)
    parts = {name: values for name, values in choices.items() if random.random() < 0.3}
    if frequency == "YEARLY" and random.random() < 0.25:
        # Clear of the year's edges, where dateutil cuts weeks, and with the weekdays spelled out.
        parts |= {"BYWEEKNO": some(random, [*range(-50, -2), *range(2, 51)], 10), "BYDAY": choices["BYDAY"]}
    elif frequency in ("YEARLY", "MONTHLY") and random.random() < 0.3:
        # All numbered: dateutil intersects numbered weekdays with plain ones.
        most = 53 if frequency == "YEARLY" and "BYMONTH" not in parts else 5
        parts["BYDAY"] = [f"{random.choice(signed(most))}{day}" for day in choices["BYDAY"]]
    return parts


def sample(random, frequency, start):
    parts = day_parts(random, frequency)
    for name, size in ("BYHOUR", 24), ("BYMINUTE", 60), ("BYSECOND", 60):
        if random.random() < 0.25:
            parts[name] = some(random, range(size), 4)
    week_start = random.randrange(7)
    if parts and random.random() < 0.3:
        parts["BYSETPOS"] = [random.choice([1, -1]), *some(random, signed(5))]
        if frequency == "WEEKLY":
            # dateutil numbers the first week from the start, so begin the week there.
            week_start = start.weekday()
    parts["WKST"] = [DAYS[week_start]]
    parts["INTERVAL"] = [random.choice([1, 1, 1, 2, 3, 5, 7, 13, 45, 100])]
    ending = random.random()
    if ending < 0.25:
        parts["COUNT"] = [random.randint(1, 200)]
    elif ending < 0.5:
        parts["UNTIL"] = [f"{start + SPANS[frequency] * random.random():%Y%m%dT%H%M%SZ}"]
    return ";".join(
        [f"FREQ={frequency}", *(f"{name}={','.join(map(str, each))}" for name, each in parts.items())]
    )


def sample_start(random, zone):
    """Often shortly before the clocks change."""
    start = datetime(random.randint(1995, 2035), 1, 1) + timedelta(seconds=random.randrange(365 * 86400))
    if random.random() < 0.5:
        days = (start + timedelta(days) for days in range(365))
        changes = (day for day in days if zone.utcoffset(day) != zone.utcoffset(day + timedelta(1)))
        start = next(changes, start)
    return start


def instants_by_dateutil(rule, start, end, monkeypatch):
    """Sorted and distinct, as dateutil gives them in wall-clock order."""
    # dateutil would search on to the year 9999 for a rule that has run dry.
    monkeypatch.setattr(dateutil.rrule.datetime, "MAXYEAR", end.year + 1)
    found = set()
    # It raises where INTERVAL can never reach the listed hours, minutes or seconds.
    with suppress(ValueError):
        for time in takewhile(lambda time: time < end + timedelta(hours=2), rrulestr(rule, dtstart=start)):
            found.add(time.timestamp())
    return sorted(instant for instant in found if instant < end.timestamp())


@each_seed
@pytest.mark.parametrize("frequency", SPANS)
def test_occurrences(seed, frequency, monkeypatch):
    for random in draws(f"{seed}{frequency}", 3):
        zone = zone_info(random.choice(ZONES))
        start = sample_start(random, zone)
        rule = sample(random, frequency, start)
        text = f"DTSTART;TZID={zone.key}:{start:%Y%m%dT%H%M%S}\nRRULE:{rule}"
        end = (start + SPANS[frequency]).replace(tzinfo=zone)
        expected = instants_by_dateutil(rule, start.replace(tzinfo=zone), end, monkeypatch)

        schedule = Schedule(text)
        assert [time.timestamp() for time in schedule.between("1990-01-01", end)] == expected, text
        assert schedule.count("1990-01-01", end) == len(expected), text
        if len(expected) > 2:
            index = random.randrange(1, len(expected) - 1)
            middle = datetime.fromtimestamp(expected[index], timezone.utc)
            assert schedule.prev(middle).timestamp() == expected[index - 1], text
            assert schedule.next(middle).timestamp() == expected[index + 1], text
