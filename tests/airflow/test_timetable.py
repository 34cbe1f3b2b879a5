"""The timetable inside Airflow, and beside Airflow's own."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pendulum
import pytest
from airflow.models.dag import DagModel
from airflow.models.serialized_dag import SerializedDagModel
from airflow.sdk import DAG, Asset
from airflow.serialization.decoders import decode_timetable
from airflow.serialization.encoders import encode_timetable
from airflow.serialization.serialized_objects import DagSerialization
from airflow.timetables.assets import AssetOrTimeSchedule
from airflow.timetables.base import DataInterval, TimeRestriction
from airflow.timetables.interval import CronDataIntervalTimetable
from airflow.timetables.trigger import CronTriggerTimetable

from kalends import KalendsError
from kalends.airflow import KalendsTimetable

at = pendulum.parse
# Airflow's timetables read the real clock. This rule is far from firing, so both sides see the same present.
NOW = pendulum.now("UTC")
CRON = f"0 {(NOW.hour + 12) % 24} * * *"
OCCURRENCE = NOW.subtract(days=9).at((NOW.hour + 12) % 24)


def runs(timetable, count, earliest=None, latest=None, catchup=True, last=None):
    found = []
    restriction = TimeRestriction(earliest, latest, catchup)
    while len(found) < count:
        info = timetable.next_dagrun_info(last_automated_data_interval=last, restriction=restriction)
        if info is None:
            break
        found.append(info)
        last = info.data_interval
    return found


def shown(infos):
    return [" ".join(time.format("MM-DD HH:mm") for time in info.data_interval) for info in infos]


@pytest.mark.parametrize("data_intervals", [False, True])
@pytest.mark.parametrize("catchup", [False, True])
@pytest.mark.parametrize("earliest", [OCCURRENCE, OCCURRENCE.add(seconds=1), NOW.add(days=3)], ids=range(3))
@pytest.mark.parametrize("latest", [None, OCCURRENCE.add(days=2), NOW.add(days=5)], ids=range(3))
def test_it_agrees_with_airflows_own(data_intervals, catchup, earliest, latest):
    ours = KalendsTimetable(CRON, data_intervals=data_intervals)
    theirs = (CronDataIntervalTimetable if data_intervals else CronTriggerTimetable)(CRON, timezone="UTC")
    assert runs(ours, 20, earliest, latest, catchup) == runs(theirs, 20, earliest, latest, catchup)
    assert ours.infer_manual_data_interval(run_after=NOW) == theirs.infer_manual_data_interval(run_after=NOW)


def test_both_passes_of_a_repeated_hour_run():
    timetable = KalendsTimetable("30 * * * *", timezone="America/New_York", data_intervals=True)
    assert shown(runs(timetable, 2, at("2027-11-07T05:00Z"))) == [
        "11-07 05:30 11-07 06:30",
        "11-07 06:30 11-07 07:30",
    ]


@pytest.mark.parametrize(("data_intervals", "count"), [(False, 2), (True, 1)])
def test_a_schedule_may_end(data_intervals, count):
    timetable = KalendsTimetable(at=["2020-01-01", "2020-01-02"], data_intervals=data_intervals)
    assert len(runs(timetable, 9, at("2019-01-01"))) == count
    assert len(runs(timetable, 9, at("2019-01-01"), catchup=False)) == 1


@pytest.mark.parametrize(("now", "first"), [("09:04", "01-04 09:00"), ("09:06", "01-05 09:00")])
def test_with_no_start_date_it_begins_at_the_present(monkeypatch, now, first):
    monkeypatch.setattr(time, "time", at(f"2027-01-04T{now}Z").timestamp)
    assert shown(runs(KalendsTimetable("0 9 * * *"), 1)) == [f"{first} {first}"]


def test_an_edit_leaves_no_gap_and_repeats_no_logical_date():
    timetable = KalendsTimetable("0 12 * * *", data_intervals=True)
    end = at("2027-01-04T09:00Z")
    assert shown(runs(timetable, 1, last=DataInterval(end.subtract(days=1), end))) == [
        "01-04 09:00 01-04 12:00"
    ]
    assert shown(runs(timetable, 1, last=DataInterval.exact(end))) == ["01-04 12:00 01-05 12:00"]


def fixture(version):
    return json.loads((Path(__file__).parents[1] / f"fixtures/airflow-v{version}.json").read_text())


@pytest.mark.parametrize("version", [1, 2])
def test_every_stored_version_is_read(version):
    timetable = decode_timetable(fixture(version))
    assert shown(runs(timetable, 1, at("2027-01-04"))) == ["01-04 00:00 01-05 00:00"]


def test_version_2_is_stored_and_a_newer_one_is_refused():
    keys = {"timezone": "Asia/Tokyo", "calendar": {"difference": ["all", "weekends"]}}
    assert encode_timetable(KalendsTimetable("0 9 * * *", data_intervals=True, **keys)) == fixture(2)
    with pytest.raises(KalendsError) as raised:
        KalendsTimetable.deserialize({"version": 3})
    assert raised.value.code == "unsupported"


def serialized(timetable):
    return DagSerialization.to_dict(DAG("report", schedule=timetable))


def dag_hash(**keys):
    return SerializedDagModel.hash(serialized(KalendsTimetable(**keys)))


@pytest.mark.parametrize(
    "place",
    [
        lambda calendar: {"cron": "@daily", "calendar": calendar},
        lambda calendar: {"cron": "@daily", "calendar": "a", "calendars": {"a": calendar}},
        lambda calendar: {"cron": "@daily", "calendar": {"difference": ["all", calendar]}},
        lambda calendar: {"union": ["@weekly", {"cron": "@daily", "calendar": calendar}]},
    ],
)
def test_a_swap_in_a_difference_is_an_edit(place):
    before, after = {"difference": ["all", "weekends"]}, {"difference": ["weekends", "all"]}
    assert dag_hash(**place(before)) == dag_hash(**place(before)) != dag_hash(**place(after))


def test_the_order_of_a_set_of_dates_is_no_edit():
    dates = ["2027-01-04", "2027-01-05"]
    assert dag_hash(cron="@daily", calendar=dates) == dag_hash(cron="@daily", calendar=dates[::-1])


@pytest.mark.parametrize("with_assets", [False, True])
def test_a_long_description_is_cut_to_fit_airflows_columns(with_assets):
    timetable = KalendsTimetable(union=[f"{n % 60} {n // 60} * * *" for n in range(100)])
    words = timetable.schedule.describe()
    if with_assets:
        timetable = AssetOrTimeSchedule(timetable=timetable, assets=Asset("orders"))
    stored = DagSerialization.from_dict(serialized(timetable)).timetable
    for text in (stored.description, stored.summary):
        assert len(text) <= DagModel.timetable_description.type.length < len(words)
        assert words[:500] in text
        assert text.endswith("...")


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ({"calendar": lambda year: []}, "invalid"),
        ({"calendar": "a", "calendars": {"a": lambda year: []}}, "unknown_calendar"),
    ],
)
def test_a_code_calendar_is_refused_in_the_dags_own_file(keys, code):
    with pytest.raises(KalendsError) as raised:
        KalendsTimetable("@daily", **keys)
    assert raised.value.code == code
    assert "freeze" in raised.value.hint


def airflow(*arguments):
    done = subprocess.run([sys.executable, "-m", "airflow", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_airflow_stores_schedules_and_runs_the_example():
    airflow("db", "migrate")
    airflow("dags", "reserialize")
    with closing(sqlite3.connect(Path(os.environ["AIRFLOW_HOME"], "airflow.db"))) as database:
        query = "SELECT next_dagrun_data_interval_start, next_dagrun_create_after, timetable_summary FROM dag"
        [(start, due, summary)] = database.execute(query)
    assert (start[:16], due[:16]) == ("2026-01-07 23:00", "2026-02-05 23:00")
    assert "New_York" in summary
    printed = airflow("dags", "test", "month_end", "2026-03-10")
    assert "closing the books from 2026-02-05 23:00:00+00:00 to 2026-03-05 23:00:00+00:00" in printed
