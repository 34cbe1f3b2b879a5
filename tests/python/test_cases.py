"""Runs the shared case tables, and checks on each case that the queries agree with one another."""

import json
import pickle
from datetime import date, timedelta, timezone
from itertools import islice

import pytest

from case_tables import cases
from kalends import Calendar, KalendsError, Schedule

UTC = timezone.utc
MILLISECOND = timedelta(milliseconds=1)


def nearest(schedule, case):
    """The occurrences that a case asks for, and one more if there should be no more."""
    step, time = (schedule.next, case["after"]) if "after" in case else (schedule.prev, case["before"])
    found = []
    while len(found) < len(case["expect"]) + case.get("complete", False) and (time := step(time)):
        found.append(time)
    return found


def texts(times):
    return [time.isoformat(timespec="milliseconds" if time.microsecond else "seconds") for time in times]


def check_queries_agree(schedule, times):
    before, past = times[0].astimezone(UTC) - MILLISECOND, times[-1].astimezone(UTC) + MILLISECOND
    expected = texts(times)
    assert texts(schedule.take(len(times), before)) == expected
    assert texts(islice(schedule.iter(before), len(times))) == expected
    assert texts(schedule.between(times[0], past)) == expected
    assert [row.local for row in schedule.preview(len(times), before)] == expected
    assert schedule.epochs(times[0], past).tolist() == [round(time.timestamp() * 1000) for time in times]
    assert schedule.count(times[0], past) == len(times)
    assert texts(map(schedule.prev, [*times[1:], past])) == expected
    assert all(map(schedule.matches, times))


@pytest.mark.parametrize("case", cases("schedule", "expect"))
def test_occurrences(case):
    try:
        schedule = Schedule(case["schedule"])
        found = nearest(schedule, case)
    except KalendsError as error:
        if error.code == case.get("or"):
            return
        raise
    assert texts(found) == case["expect"]
    if found:
        check_queries_agree(schedule, found if "after" in case else found[::-1])
    for copy in Schedule(json.loads(json.dumps(schedule.to_dict()))), pickle.loads(pickle.dumps(schedule)):
        assert (copy, hash(copy)) == (schedule, hash(schedule))
        assert texts(nearest(copy, case)) == case["expect"]


@pytest.mark.parametrize("case", cases("schedule", "count"))
def test_count(case):
    assert Schedule(case["schedule"]).count(*case["between"]) == case["count"]


@pytest.mark.parametrize("case", cases("schedule", "error"))
def test_error(case):
    with pytest.raises(KalendsError) as caught:
        Schedule(case["schedule"])
    assert caught.value.code == case.get("code", caught.value.code)
    assert case.get("mentions", "").lower() in f"{caught.value.message}\n{caught.value.hint or ''}".lower()


@pytest.mark.parametrize("case", cases("calendar", "expect"))
def test_calendar(case):
    calendar = Calendar(case["calendar"])
    expected = [date.fromisoformat(day) for day in case["expect"]]
    assert calendar.between(*case["between"]) == expected
    assert calendar.count(*case["between"]) == len(expected)
    assert all(day in calendar for day in expected)
    assert [calendar.next(day) for day in expected[:-1]] == expected[1:]
    assert [calendar.prev(day) for day in expected[1:]] == expected[:-1]
    assert Calendar(calendar.to_dict()) == calendar == pickle.loads(pickle.dumps(calendar))
