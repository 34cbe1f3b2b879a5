"""Prints the next runs of the schedules in schedules.json."""

import json
from pathlib import Path

from kalends import Schedule

for entry in json.loads(Path(__file__).with_name("schedules.json").read_text(encoding="utf-8")):
    print(entry["title"])
    for run in Schedule(entry["schedule"]).preview(entry["count"], entry["after"]):
        print(f"  {run.local}  {run.note}" if run.note else f"  {run.local}")
