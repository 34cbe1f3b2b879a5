"""dateutil's `rrule` and `rruleset` objects as schedules."""

from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from dateutil import tz
from dateutil.relativedelta import relativedelta
from dateutil.rrule import DAILY, FR, HOURLY, MONTHLY, SU, WEEKLY, YEARLY, rrule, rruleset, rrulestr

from kalends import KalendsError, Schedule

ZONES = [
    None,
    timezone.utc,
    ZoneInfo("Europe/Berlin"),
    tz.gettz("Asia/Tokyo"),
    timezone(timedelta(hours=5.5)),
]


def check(rule, schedule):
    expected = [time.replace(tzinfo=time.tzinfo or timezone.utc).isoformat() for time in rule]
    assert expected
    assert [time.isoformat() for time in schedule.iter("0001-01-02")] == expected


def build_set(rules=(), exrules=(), dates=(), exdates=()):
    result = rruleset()
    for add, items in zip(
        (result.rrule, result.exrule, result.rdate, result.exdate),
        (rules, exrules, dates, exdates),
        strict=True,
    ):
        for item in items:
            add(item)
    return result


@pytest.mark.parametrize("zone", ZONES, ids=str)
@pytest.mark.parametrize(
    "make",
    [
        lambda start: rrule(MONTHLY, start, count=12, byweekday=FR(-1)),
        lambda start: rrule(WEEKLY, start, interval=2, wkst=SU, byweekday=(SU, FR), count=9),
        lambda start: rrule(HOURLY, start, until=start + timedelta(hours=5)),
        lambda start: rrule(YEARLY, start, byweekno=20, count=9),
        lambda start: build_set(
            [rrule(DAILY, start, count=20)],
            [rrule(WEEKLY, start, count=2)],
            [start - timedelta(hours=1)],
            [start + timedelta(days=1)],
        ),
        lambda start: build_set(
            [rrule(DAILY, start, count=20), rrule(WEEKLY, start + timedelta(hours=3), count=5)],
            [rrule(WEEKLY, start + timedelta(days=2), count=2)],
            [start - timedelta(hours=1)],
            [start + timedelta(days=1)],
        ),
        lambda start: build_set(dates=[start + timedelta(days=100), start]),
    ],
)
def test_the_same_occurrences(make, zone):
    rule = make(datetime(2027, 3, 19, 9, 30, tzinfo=zone))
    check(rule, Schedule(rule))


def test_until_in_another_zone():
    start = datetime(2027, 1, 1, 9, tzinfo=ZoneInfo("Asia/Tokyo"))
    rule = rrule(HOURLY, start, until=datetime(2027, 1, 1, tzinfo=ZoneInfo("America/New_York")))
    check(rule, Schedule(rrule=rule))


def test_a_parsed_set_stands_under_the_rrule_key():
    rule = rrulestr("DTSTART:09990101T090000\nRRULE:FREQ=DAILY;COUNT=4\nEXDATE:09990102T090000")
    check(rule, Schedule({"rrule": rule}))


def test_a_naive_rule_runs_in_the_schedules_zone_and_takes_more_keys():
    start = datetime(2027, 1, 1, 9)
    rules = build_set([rrule(DAILY, start), rrule(DAILY, start.replace(year=2030))], exdates=[start])
    schedule = Schedule(rules, timezone="Asia/Tokyo", except_=["0 9 2 * *"])
    assert schedule.next("2026-01-01").isoformat() == "2027-01-03T09:00:00+09:00"


def test_a_relativedelta_is_a_duration():
    assert Schedule(every=relativedelta(months=1, weeks=1, hours=2)) == Schedule(every="P1M7DT2H")
    with pytest.raises(KalendsError, match="not a plain duration"):
        Schedule(every=relativedelta(months=1, day=31))


def test_dateutils_easter_extension_is_refused_by_name():
    with pytest.raises(KalendsError, match="BYEASTER"):
        Schedule(rrule(YEARLY, datetime(2027, 1, 1), byeaster=0))
