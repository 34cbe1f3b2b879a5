"""Runs the shared case tables, and checks on each case that the queries agree with one another."""

import json
import pickle
from datetime import date, datetime, timedelta, timezone
from functools import partial
from itertools import islice

import pytest

from case_tables import cases
from kalends import Calendar, Hours, KalendsError, Schedule

UTC = timezone.utc
MILLISECOND = timedelta(milliseconds=1)
CLASSES = {"schedule": Schedule, "calendar": Calendar, "hours": Hours}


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


@pytest.mark.parametrize("case", cases("schedule", "after", "expect") + cases("schedule", "before", "expect"))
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


def build(case):
    (built,) = (kind(case[key]) for key, kind in CLASSES.items() if key in case)
    return built


def check_fails(case, code, attempt):
    with pytest.raises(KalendsError) as caught:
        attempt()
    assert caught.value.code == (code or caught.value.code)
    assert case.get("mentions", "").lower() in f"{caught.value.message}\n{caught.value.hint or ''}".lower()


@pytest.mark.parametrize("case", [row for kind in CLASSES for row in cases(kind, "error")])
def test_error(case):
    check_fails(case, case.get("code"), lambda: build(case))


def as_in_a_table(answer):
    if isinstance(answer, Schedule):
        return answer.to_dict()
    if isinstance(answer, list | tuple):
        return [as_in_a_table(each) for each in answer]
    if isinstance(answer, datetime):
        return texts([answer.astimezone(UTC)])[0].replace("+00:00", "Z")
    if isinstance(answer, timedelta):
        return answer / MILLISECOND
    return answer.isoformat() if isinstance(answer, date) else answer


@pytest.mark.parametrize("case", cases("call"))
def test_call(case):
    built = build(case)
    for copy in (
        built,
        type(built)(json.loads(json.dumps(built.to_dict()))),
        pickle.loads(pickle.dumps(built)),
    ):
        assert (copy, hash(copy)) == (built, hash(built))
        call = partial(getattr(copy, case["call"]), *case["args"])
        if "fails" in case:
            check_fails(case, case["fails"], call)
        else:
            assert as_in_a_table(call()) == case["expect"]


@pytest.mark.parametrize("case", cases("calendar", "between", "expect"))
def test_calendar(case):
    calendar = Calendar(case["calendar"])
    expected = [date.fromisoformat(day) for day in case["expect"]]
    assert calendar.between(*case["between"]) == expected
    assert calendar.count(*case["between"]) == len(expected)
    assert all(day in calendar for day in expected)
    assert [calendar.next(day) for day in expected[:-1]] == expected[1:]
    assert [calendar.prev(day) for day in expected[1:]] == expected[:-1]
    assert Calendar(calendar.to_dict()) == calendar == pickle.loads(pickle.dumps(calendar))
