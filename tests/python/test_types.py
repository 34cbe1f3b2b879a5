"""The type declarations match the native module and suit a strictly checked program."""

import subprocess
import sys

PROGRAM = """
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import holidays
import numpy as np
from kalends import Calendar, History, Hours, RunRecord, Schedule, Scheduler, Synced, load_jobs

working = Calendar("weekdays") - holidays.country_holidays("US") - {date(2027, 1, 4)}
daily = Schedule(times=[time(9)], timezone=ZoneInfo("UTC"), calendar=working, except_=["0 9 1 * *"])
runs: list[datetime] = daily.take(3) + Schedule(timedelta(hours=1), limits={"results": 5}).take(1)
day: date | None = working.add("2027-01-01", 2)
support = Hours(open={"mon-fri": ["09:00-17:00"]}, calendar=working, overrides={date(2027, 1, 5): []})
waited: timedelta = support.elapsed("2027-01-01", datetime.now())
support.add(np.array([], "M8[s]"), "8h").astype("M8[D]")
start, end = Schedule(closes=support, offset=timedelta(minutes=-10)).window("2027-01-01")

heard: list[RunRecord] = []
scheduler = Scheduler(history=History(keep=timedelta(days=7)), timezone=ZoneInfo("UTC"), on_run=heard.append)
synced: Synced = scheduler.sync(load_jobs("[]"), group="files")
older: list[RunRecord] = scheduler.runs(outcome="failed", before=heard[-1])

scheduler.runs(outcome="broken")  # type: ignore[arg-type]
Scheduler(history={"keep": "1 day", "rows": 5})  # type: ignore[arg-type]
Schedule("@daily", time_zone="UTC")  # type: ignore[call-arg]
daily.next(1800000000)  # type: ignore[call-overload]
support.add("2027-01-01", 8)  # type: ignore[call-overload]
daily.next().year  # type: ignore[union-attr]
"""


def check(folder, *arguments):
    done = subprocess.run([sys.executable, "-m", *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_stub_matches_the_native_module(tmp_path):
    check(tmp_path, "mypy.stubtest", "kalends._native")


def test_a_typed_program_passes_and_its_mistakes_are_found(tmp_path):
    check(tmp_path, "mypy", "--strict", "-c", PROGRAM)
