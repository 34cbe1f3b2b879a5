"""Hours and fiscal periods agree with pandas' offsets, and market sessions with `exchange_calendars`."""

from datetime import date, datetime, timedelta

import exchange_calendars
import holidays
import pandas as pd
import pytest
from pandas.tseries.offsets import FY5253, CustomBusinessHour, FY5253Quarter

from kalends import Calendar, Hours, Schedule
from seeds import draws, each_seed, some

NAMES = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
SPANS = [["09:00-17:00"], ["08:30-12:00", "13:15-18:00"], ["22:00-06:00"], ["06:00-09:00", "20:00-02:00"]]


@each_seed
def test_custom_business_hour(seed):
    for random in draws(seed, 3):
        spans, weekdays = random.choice(SPANS), some(random, NAMES, 7)
        closed = [date(2027, 12, 20) + timedelta(random.randrange(25)) for _ in range(6)]
        ours = Hours(open={",".join(weekdays): spans}, calendar=Calendar("all") - closed)
        starts, ends = zip(*(span.split("-") for span in spans), strict=True)
        for _ in range(15):
            time = datetime(2027, 12, 20) + timedelta(minutes=15 * random.randrange(2400))
            # pandas adds whole days by the date, which for a night shift can land it on a closed time.
            n = random.choice([1, -1]) * random.randint(1, 7 if ends[-1] < starts[-1] else 40)
            theirs = CustomBusinessHour(
                n, weekmask=" ".join(weekdays), holidays=closed, start=starts, end=ends
            )
            # At a bound pandas goes on to the other side of the closed time. No open time lies between them.
            found, expected = ours.add(time, f"{n}h").replace(tzinfo=None), pd.Timestamp(time) + theirs
            assert ours.elapsed(time, expected) == timedelta(hours=n), (ours, time, n)
            is_bound = ours.contains(found) != ours.contains(found - timedelta(minutes=1))
            assert found == expected or (is_bound and (found < expected) == (n > 0)), (ours, time, n)


@pytest.mark.parametrize("rule", ["last", "nearest"])
@pytest.mark.parametrize("month", range(1, 13))
def test_fy5253(month, rule):
    for weekday in month % 7, (month + 3) % 7:
        fiscal = {"ends": NAMES[weekday], "month": month, "rule": rule}
        options = {"weekday": weekday, "startingMonth": month, "variation": rule}
        offsets = {"year": FY5253(**options), "quarter": FY5253Quarter(qtr_with_extra_week=4, **options)}
        for per, offset in offsets.items():
            last_days = pd.date_range("2010-01-01", "2039-12-31", freq=offset)
            first_days = Calendar({"fiscal": fiscal, "per": per}).between("2010-01-02", "2040-01-02")
            assert first_days == [day.date() + timedelta(1) for day in last_days], (fiscal, per)


def test_ten_years_of_nyse_sessions():
    theirs = exchange_calendars.get_calendar("XNYS", start="2015-01-01", end="2024-12-31")
    market = Hours(
        open={"mon-fri": "09:30-16:00"},
        timezone="America/New_York",
        calendar=Calendar("all") - holidays.financial_holidays("NYSE"),
        overrides={day.date(): "09:30-13:00" for day in theirs.early_closes},
    )
    span = "2015-01-01", "2025-01-01"
    assert len(theirs.early_closes) == 20
    assert Schedule(opens=market).between(*span) == theirs.opens.tolist()
    assert Schedule(closes=market).between(*span) == theirs.closes.tolist()
    assert market.next_close(theirs.opens).tolist() == theirs.closes.tolist()
    assert market.elapsed(*span) == (theirs.closes - theirs.opens).sum()
