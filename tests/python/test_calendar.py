"""The `Calendar` class."""

import operator
from collections import OrderedDict, UserList, deque
from datetime import date, datetime
from types import MappingProxyType

import numpy as np
import pandas as pd
import polars as pl
import pytest
from dateutil.rrule import FR, MONTHLY, rrule

from kalends import Calendar, KalendsError, Schedule

WEEKDAYS = Calendar("weekdays")
JANUARY = "2027-01-01", "2027-02-01"


def january(*days):
    return [date(2027, 1, day) for day in days]


@pytest.mark.parametrize(
    "saturday", [date(2027, 1, 2), datetime(2027, 1, 2, 23), "2027-01-02", np.datetime64("2027-01-02")]
)
def test_queries(saturday):
    assert saturday not in WEEKDAYS
    assert Calendar("weekends").contains(saturday)
    assert [WEEKDAYS.prev(saturday), WEEKDAYS.next(saturday)] == january(1, 4)
    assert [WEEKDAYS.add(saturday, n) for n in (-1, 0, 1, np.int64(6))] == january(1, 4, 4, 11)
    assert WEEKDAYS.between(saturday, "2027-01-06") == january(4, 5)
    assert WEEKDAYS.count(saturday, "2027-01-06") == 2


def test_no_such_date_is_none():
    assert WEEKDAYS.next(date.max) is None
    assert WEEKDAYS.prev(date.min) is None
    assert WEEKDAYS.add("2027-01-01", 10**30) is None
    assert WEEKDAYS.add("2027-01-01", -(10**30)) is None


@pytest.mark.parametrize(
    ("operation", "method"),
    [
        (operator.or_, "union"),
        (operator.and_, "intersection"),
        (operator.sub, "difference"),
        (operator.xor, "symmetric_difference"),
    ],
)
def test_algebra_is_that_of_sets(operation, method):
    a, b, c = set(january(1, 2, 3, 4)), set(january(3, 4, 5)), set(january(1, 4, 6))
    for combined in operation(Calendar(a), Calendar(b)), operation(Calendar(a), b), operation(a, Calendar(b)):
        assert combined.between(*JANUARY) == sorted(operation(a, b))
    folded = getattr(Calendar(a), method)(b, {"dates": c})
    assert folded.between(*JANUARY) == sorted(operation(operation(a, b), c))
    with pytest.raises(TypeError, match="unsupported operand"):
        operation(WEEKDAYS, 1)


@pytest.mark.parametrize(
    "dates",
    [
        ["2027-01-15"],
        (datetime(2027, 1, 15, 12),),
        frozenset(january(15)),
        {"2027-01-15": "Payday"}.keys(),
        {"Payday": "2027-01-15"}.values(),
        OrderedDict({"2027-01-15": "Payday"}),
        MappingProxyType({datetime(2027, 1, 15): "Payday"}),
        deque(["2027-01-15"]),
        UserList(["2027-01-15"]),
        pl.Series([date(2027, 1, 15)]),
        np.array(["2027-01-15"], "datetime64[D]"),
        np.array(["2027-01-15"], "datetime64[ns]"),
        pd.DatetimeIndex(["2027-01-15"]),
        rrule(MONTHLY, datetime(2020, 1, 1), byweekday=FR(3)),
    ],
    ids=lambda dates: type(dates).__name__,
)
def test_collections_of_dates_are_plain_calendars(dates):
    assert Calendar(Calendar(dates).to_dict()).between(*JANUARY) == january(15)
    assert Schedule("0 9 * * *", calendar=dates).next("2027-01-01").day == 15


def test_a_strict_freeze_knows_where_it_ends():
    frozen = WEEKDAYS.freeze("2027-01-01", "2027-01-05", strict=True)
    assert frozen.to_dict() == {"dates": ["2027-01-01", "2027-01-04"], "covers": "2027-01-01/2027-01-04"}
    with pytest.raises(KalendsError, match="2027-01-05") as caught:
        frozen.next("2027-01-04")
    assert caught.value.code == "not_covered"


def test_a_generator_is_read_once():
    assert Calendar(day for day in january(15)).between(*JANUARY) == january(15)


def test_a_dict_of_dates_is_refused_with_a_hint():
    with pytest.raises(KalendsError) as caught:
        Calendar({date(2027, 1, 1): "New Year"})
    assert "set(" in caught.value.hint


def test_a_document_in_another_mapping_is_not_taken_for_an_empty_calendar():
    with pytest.raises(KalendsError, match="plain dict"):
        Calendar(OrderedDict(weekdays=["mon"]))


def test_calendars_are_values():
    mondays = Calendar({"weekdays": ["mon"]})
    assert {mondays: 1}[Calendar({"weekdays": ["mon"]})] == 1
    assert mondays != WEEKDAYS
    assert eval(repr(WEEKDAYS - mondays)) == WEEKDAYS - mondays
