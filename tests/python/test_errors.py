"""Bad input is a `KalendsError` that says what and where."""

import pickle
import sys
import traceback
from datetime import date, datetime, time, timedelta, timezone

import numpy as np
import pandas as pd
import pytest

from kalends import Calendar, KalendsError, Schedule
from refusals import refusal

DAILY = Schedule("@daily")


def test_an_error_points_at_its_cause():
    error = refusal(lambda: Schedule(union=["@daily", {"cron": "30 24 * * MON"}]))
    assert isinstance(error, ValueError)
    assert (error.code, error.path, error.text[slice(*error.span)]) == ("out_of_range", "union[1].cron", "24")
    assert str(error) == error.message


def test_a_span_counts_characters():
    error = refusal(lambda: Schedule("0\u00a09 * * 🕘"))
    assert error.text[slice(*error.span)] == "🕘"


def test_an_error_pickles_whole():
    error = refusal(lambda: Schedule(cron="30 24 * * MON"))
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), copy.args, vars(copy)) == (KalendsError, error.args, vars(error))


@pytest.mark.skipif(sys.version_info < (3, 11), reason="tracebacks have no notes")
def test_a_traceback_shows_the_span_the_path_and_the_hint():
    error = refusal(lambda: Schedule(union=[{"cron": "30 24 * * MON"}]))
    assert "".join(traceback.format_exception_only(error)).splitlines() == [
        f"kalends.KalendsError: {error.message}",
        "  30 24 * * MON",
        "     ^^",
        "  at: union[0].cron",
        f"  hint: {error.hint}",
    ]


@pytest.mark.parametrize(
    ("call", "code", "path", "mentions"),
    [
        (lambda: Schedule("@daily", time_zone="UTC"), "unknown_key", "time_zone", "timezone"),
        (lambda: Schedule(union=[{"cron": object()}]), "invalid", "union[0].cron", "not object"),
        (lambda: Schedule(cron=b"@daily"), "invalid", "cron", "decode"),
        (lambda: Schedule({1: "@daily"}), "invalid", None, "key"),
        (lambda: Schedule(cron="\ud800"), "syntax", "cron", "surrogate"),
        (lambda: Schedule("@daily", start="2027-01-01", limit=10**30), "out_of_range", "limit", "64 bits"),
        (lambda: Schedule(times=[time(9, tzinfo=timezone.utc)]), "invalid", "times[0]", "zone"),
        (lambda: Schedule(at=[np.datetime64("2027-01-01T09:00")]), "invalid", "at[0]", "datetime64"),
        (lambda: Schedule("@daily", calendar=5), "invalid", "calendar", "not int"),
        (lambda: DAILY.next(1_800_000_000), "invalid", None, "not int"),
        (lambda: DAILY.next(pd.NaT), "invalid", None, "NaT"),
        (lambda: DAILY.between("2027-01-01", None), "invalid", None, "None"),
        (lambda: DAILY.next("soon"), "syntax", None, "soon"),
        (lambda: DAILY.iter("soon"), "syntax", None, "soon"),
        (lambda: DAILY.take(-1), "out_of_range", None, "negative"),
        (lambda: DAILY.take(1.5), "invalid", None, "whole number"),
        (lambda: DAILY.take(10**30), "too_large", None, "iter"),
        (lambda: Calendar("all").next(20270101), "invalid", None, "not int"),
        (lambda: Calendar("all").next(pd.NaT), "invalid", None, "NaT"),
    ],
)
def test_bad_arguments(call, code, path, mentions):
    error = refusal(call)
    assert (error.code, error.path) == (code, path)
    assert mentions in f"{error.message} {error.hint}"


@pytest.mark.parametrize(
    "every", [timedelta(0), timedelta(seconds=-1), timedelta(microseconds=1500), float("nan"), True]
)
def test_unusable_durations(every):
    assert refusal(lambda: Schedule(every=every)).path.startswith("every")


def test_an_instant_whose_utc_year_is_zero_is_before_everything():
    first = datetime.min.replace(tzinfo=timezone(timedelta(hours=23)))
    assert DAILY.next(first) == datetime.min.replace(tzinfo=timezone.utc)


def test_the_limits_option():
    few = Schedule("@daily", limits={"results": 3})
    assert len(few.take(3, "2027-01-01")) == 3
    assert refusal(lambda: few.between(date(2027, 1, 1), date(2027, 1, 5))).code == "too_large"
    assert "interval" in str(
        refusal(lambda: Schedule("* * * * *", limits={"interval": timedelta(minutes=5)}))
    )
    assert refusal(lambda: Calendar(["2027-01-01"] * 50, limits={"document": 100})).code == "too_large"
    assert refusal(lambda: Schedule("@daily", limits={"result": 3})).code == "unknown_key"
    assert refusal(lambda: Schedule({"cron": "@daily", "limits": {"results": 3}})).code == "unknown_key"
