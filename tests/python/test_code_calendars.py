"""Functions and containers as calendars."""

import gc
import pickle
import weakref
from datetime import date
from itertools import repeat

import holidays
import pytest

from kalends import Calendar, KalendsError, Schedule


def new_year(year):
    return [date(year, 1, 1)]


class Thirteenths:
    def __contains__(self, day):
        return day.day == 13


def test_holidays_objects_work_as_they_are():
    nine = Schedule("0 9 * * *", timezone="America/New_York", calendar=Calendar("weekdays") - holidays.US())
    assert nine.next("2027-07-03").isoformat() == "2027-07-06T09:00:00-04:00"
    assert "2027-12-27" in holidays.UK() & Calendar("weekdays")
    assert Calendar(holidays.US() + holidays.DE()).next("2027-10-01") == date(2027, 10, 3)
    assert Calendar(holidays.financial_holidays("NYSE")).next("2027-03-01") == date(2027, 3, 26)


@pytest.mark.parametrize(
    "source",
    [Thirteenths(), lambda year: (f"{year}-{month:02}-13" for month in range(1, 13))],
    ids=["container", "function"],
)
@pytest.mark.parametrize(
    ("keys", "day"),
    [
        (lambda code: {"calendar": code}, 13),
        (lambda code: {"calendar": "odd", "calendars": {"odd": code}}, 13),
        (lambda code: {"calendar": {"intersection": ["all", code]}}, 13),
        (lambda code: {"calendar": {"source": code, "offset": 1}}, 14),
        (lambda code: {"calendar": {"source": ["2027-01-01"], "offset": 1, "along": code}}, 13),
        (lambda code: {"calendar": {"source": code, "reschedule": {"skip": code, "by": 2}}}, 15),
        (lambda code: {"reschedule": {"skip": code, "by": 1}}, 14),
        (lambda code: {"except": [{"cron": "0 9 * * *", "calendar": code}]}, 14),
    ],
)
def test_one_stands_wherever_a_calendar_does(source, keys, day):
    assert Schedule({"cron": "0 9 * * *", **keys(source)}).next("2027-01-12T12:00").day == day


def test_each_year_is_asked_for_once_however_often_it_is_used():
    asked = []

    def counted(year):
        asked.append(year)
        return new_year(year)

    calendar = Calendar({"union": [counted, {"intersection": [counted, "all"]}]})
    for _ in range(3):
        assert calendar.count("2027-01-01", "2028-12-31") == 2
    assert sorted(asked) == [2027, 2028]


def test_they_compare_by_identity():
    us = holidays.US()
    assert len({Calendar(us), Calendar(us), Calendar(holidays.US())}) == 2
    assert Schedule("@daily", calendar=us) == Schedule("@daily", calendar=us)


def test_an_exception_is_the_cause_and_is_not_cached():
    outage = [ConnectionError("the holiday service is down")]

    def flaky(year):
        if outage:
            raise outage.pop()
        return new_year(year)

    runs = Schedule("@daily", calendar=flaky).iter("2027-06-01")
    with pytest.raises(KalendsError, match="the holiday service is down") as caught:
        next(runs)
    assert caught.value.code == "calendar_failed"
    assert isinstance(caught.value.__cause__, ConnectionError)
    assert caught.value.__cause__.__traceback__.tb_next.tb_frame.f_code.co_name == "flaky"
    assert next(runs).date() == date(2028, 1, 1)


@pytest.mark.parametrize("interruption", [KeyboardInterrupt, SystemExit])
def test_an_interruption_stays_itself(interruption):
    def interrupted(year):
        raise interruption

    inner = Calendar(interrupted)
    with pytest.raises(interruption):
        Schedule("@daily", calendar=lambda year: [inner.next(date(year, 1, 1))]).next()


@pytest.mark.parametrize("answer", [None, [20270101], ["1 January"], repeat(date(2027, 1, 1))])
def test_a_wrong_answer_fails_the_query(answer):
    with pytest.raises(KalendsError) as caught:
        Calendar(lambda year: answer).contains("2027-01-01")
    assert caught.value.code == "calendar_failed"


def test_one_may_query_another():
    working = Calendar("weekdays") - new_year
    first_working_day = Calendar(lambda year: [working.add(date(year, 1, 1), 0)])
    assert first_working_day.next("2026-06-01") == date(2027, 1, 4)


def test_one_that_queries_itself_fails_cleanly():
    circular = Calendar(lambda year: [circular.next(date(year, 1, 1))])
    with pytest.raises(KalendsError, match="recursion"):
        circular.contains("2027-01-01")


def test_a_named_one_serialises_as_its_name():
    schedule = Schedule("@daily", calendar="closed", calendars={"closed": new_year})
    document = schedule.to_dict()
    assert (document["calendar"], "calendars" in document) == ("closed", False)
    assert (
        Schedule(document, calendars={"closed": new_year}) == schedule == pickle.loads(pickle.dumps(schedule))
    )
    with pytest.raises(KalendsError) as caught:
        Schedule(document)
    assert caught.value.code == "unknown_calendar"


@pytest.mark.parametrize("serialise", [pickle.dumps, lambda value: value.to_dict()])
@pytest.mark.parametrize("build", [Calendar, lambda calendar: Schedule("@daily", calendar=calendar)])
def test_an_unnamed_one_must_be_frozen_to_be_serialised(serialise, build):
    with pytest.raises(KalendsError, match="freeze"):
        serialise(build(new_year))
    frozen = Calendar(new_year).freeze("2027-01-01", "2029-01-01")
    assert serialise(build(frozen))
    assert frozen.between("2000-01-01", "2100-01-01") == new_year(2027) + new_year(2028)


class Office:
    """Refers to itself through its calendar."""

    def __init__(self):
        self.day = 13
        self.calendar = Calendar(self.closed) | "weekends"
        self.schedule = Schedule("@daily", calendar=self.calendar)
        self.runs = self.schedule.iter()

    def closed(self, year):
        return [date(year, 1, self.day)]


def test_a_reference_cycle_is_collected_but_only_once_nothing_uses_it():
    office = Office()
    alive = weakref.ref(office)
    derived = Schedule(union=[office.schedule])
    del office
    gc.collect()
    assert derived.next("2027-01-11").day == 13
    del derived
    gc.collect()
    assert alive() is None
