"""Schedules shared between threads."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import holidays
import pytest

from kalends import Calendar, Schedule


@pytest.fixture
def switch_interval():
    before = sys.getswitchinterval()
    yield sys.setswitchinterval
    sys.setswitchinterval(before)


def test_threads_sharing_a_holidays_object_get_whole_years(switch_interval):
    def working_days(closed):
        return Schedule("0 9 * * 1-5", calendar=Calendar("all") - closed)

    span = "2020-01-01", "2040-01-01"
    expected = working_days(holidays.US()).between(*span)
    closed = holidays.US()
    switch_interval(1e-6)
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda each: each.between(*span), [working_days(closed), working_days(closed)] * 4)
    assert list(answers) == [expected] * 8


EXCEPTED = Schedule("* * * * *", except_=["* * * 1-6 *"])


@pytest.mark.parametrize(
    "query",
    [
        lambda: Schedule("* * * * *").epochs("2027-01-01", "2028-01-01"),
        lambda: Schedule("* * * * *").take(50_000),
        lambda: EXCEPTED.count("2027-06-30", "2027-07-02"),
        lambda: EXCEPTED.next("2027-06-01"),
        lambda: Calendar({"easter": 0}).count("1600-01-01", "9999-01-01"),
    ],
    ids=["epochs", "take", "count", "next", "calendar"],
)
def test_a_query_that_may_be_long_lets_other_threads_run(switch_interval, query):
    query()
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    # From here on, the other thread runs only if this one gives the GIL up.
    switch_interval(1000)
    other.start()
    go.set()
    let_it_run = any(query() and ran for _ in range(2000))
    other.join()
    assert let_it_run
