"""The zones that Python may name, and the `tzinfo` that answers carry."""

import copy
import pickle
import re
from datetime import datetime, timedelta, timezone
from importlib.resources import files
from zoneinfo import ZoneInfo

import pandas as pd
import pytest
from dateutil import tz

import kalends
from kalends import KalendsError, Schedule
from kalends._zones import load


def test_answers_use_the_bundled_data_even_where_the_hosts_is_older():
    run = Schedule("0 9 * * *", timezone="america/vancouver").next("2027-01-04")
    assert isinstance(run.tzinfo, ZoneInfo)
    assert run.tzinfo is kalends.zone_info("America/Vancouver")
    assert run.tzinfo.key == "America/Vancouver"
    assert pd.Timestamp(run).value == 1_799_078_400 * 10**9
    for same in run, pickle.loads(pickle.dumps(run)), copy.deepcopy(run):
        assert same.isoformat() == "2027-01-04T09:00:00-07:00"
        assert same.tzinfo is run.tzinfo


def test_pandas_shows_a_column_of_answers_by_the_bundled_data():
    # The rules are Tokyo's, so they differ from the host's for that name however new its data is.
    tokyo = files("tzdata.zoneinfo").joinpath("Asia/Tokyo").read_bytes()
    column = pd.Series([datetime(2027, 1, 4, 9, tzinfo=load("America/Vancouver", tokyo))])
    assert column.to_csv(index=False, header=False).strip() == "2027-01-04 09:00:00+09:00"


def test_both_passes_of_a_fold():
    first, second = Schedule("30 * * * *", timezone="America/New_York").take(2, "2027-11-07T01:00")
    assert [(run.hour, run.fold, run.tzname()) for run in (first, second)] == [(1, 0, "EDT"), (1, 1, "EST")]
    assert pickle.loads(pickle.dumps(second)).timestamp() - first.timestamp() == 3600


@pytest.mark.parametrize("year", [1919, 2027, 2150])
def test_python_and_the_core_agree_on_every_zone(year):
    span = f"{year}-01-01T00:00Z", f"{year + 1}-01-01T00:00Z"
    for name in kalends.zones():
        schedule = Schedule(every="PT31H", timezone=name)
        instants = [run.timestamp() * 1000 for run in schedule.between(*span)]
        assert instants == schedule.epochs(*span).tolist(), name


def test_the_default_zone_is_utc():
    schedule = Schedule("@daily")
    assert schedule.timezone == schedule.next().tzinfo.key == "UTC"


def test_a_fixed_offset_is_a_plain_timezone():
    assert Schedule("@daily", timezone="-03:30").next().tzinfo == timezone(timedelta(hours=-3.5))


@pytest.mark.parametrize(
    ("zone", "name"),
    [
        (ZoneInfo("Asia/Tokyo"), "Asia/Tokyo"),
        (kalends.zone_info("Tokyo Standard Time"), "Asia/Tokyo"),
        (tz.gettz("Asia/Tokyo"), "Asia/Tokyo"),
        (timezone.utc, "UTC"),
        (tz.UTC, "UTC"),
        (timezone(timedelta(hours=-3.5), "NST"), "-03:30"),
        (tz.tzoffset(None, 19800), "+05:30"),
    ],
)
def test_tzinfo_objects_name_zones(zone, name):
    assert Schedule("@daily", timezone=zone) == Schedule("@daily", timezone=name)


def test_a_tzinfo_with_no_name_is_refused():
    with pytest.raises(KalendsError, match="has no name") as caught:
        Schedule("@daily", timezone=tz.tzstr("EST5EDT,M3.2.0,M11.1.0"))
    assert (caught.value.code, caught.value.path) == ("unknown_zone", "timezone")


@pytest.mark.parametrize("setting", ["Asia/Tokyo", ":Asia/Tokyo", "/usr/share/zoneinfo/Asia/Tokyo"])
@pytest.mark.parametrize("local", ["local", tz.tzlocal()])
def test_local_is_read_once_when_the_schedule_is_built(monkeypatch, setting, local):
    monkeypatch.setenv("TZ", setting)
    schedule = Schedule("@daily", timezone=local)
    monkeypatch.setenv("TZ", "Europe/Paris")
    assert schedule.to_dict()["timezone"] == "Asia/Tokyo"
    assert schedule.next(datetime(2027, 1, 1)).isoformat() == "2027-01-02T00:00:00+09:00"


def test_a_posix_rule_is_not_taken_for_an_offset(monkeypatch):
    monkeypatch.setenv("TZ", "UTC+3")
    with pytest.raises(KalendsError) as caught:
        Schedule("@daily", timezone="local")
    assert caught.value.code == "unknown_zone"


def test_local_time_and_next_transition():
    assert kalends.local_time("2027-01-04T16:00Z", "America/Vancouver") == "2027-01-04T09:00:00-07:00"
    assert kalends.local_time(datetime(2027, 3, 28, 2, 30), "Europe/Berlin") == "2027-03-28T03:30:00+02:00"
    change = kalends.next_transition("Europe/Berlin", "2027-06-01")
    assert (change.isoformat(), change.fold) == ("2027-10-31T02:00:00+01:00", 1)
    assert kalends.next_transition("Europe/Berlin", change).isoformat() == "2028-03-26T03:00:00+02:00"
    assert kalends.next_transition("Asia/Tokyo") is None


def test_the_bundled_release_is_named():
    assert re.fullmatch(r"20\d\d[a-z]", kalends.TZDB_VERSION)
    assert {"UTC", "Europe/Kyiv", "America/Coyhaique"} <= set(kalends.zones())
