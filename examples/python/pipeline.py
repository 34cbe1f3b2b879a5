"""A daily pipeline on SQLite: extract on working days, then publish when the extract says it is done.

python pipeline.py           # runs until Ctrl-C; stop it for a day and it catches up
python pipeline.py --week    # shows the coming week at once, on a manual clock
"""

import logging
import sys

from kalends import Calendar, Run, Scheduler
from kalends.testing import ManualClock

WORKING_DAYS = Calendar("weekdays") - {"rrule": "FREQ=YEARLY;BYMONTH=12;BYMONTHDAY=25"} - {"easter": -2}


def define(scheduler: Scheduler) -> None:
    @scheduler.job(
        {"times": ["06:00"], "timezone": "Europe/London", "calendar": WORKING_DAYS},
        overlap="queue",
        timeout="1h",
        retry={"attempts": 3, "delay": "1m"},
    )
    def extract(run: Run) -> None:
        print(f"extract the rows from {run.previous} to {run.time}")
        # With the run's id as its own, the event is ignored if this run is delivered twice.
        event = {"specversion": "1.0", "id": run.id, "source": "/extract", "type": "rows.extracted"}
        scheduler.emit({**event, "data": {"day": run.local[:10]}})

    @scheduler.job(on={"one": {"with": {"type": "rows.extracted"}}})
    def publish(run: Run) -> None:
        print(f"publish the report of {run.input[0]['data']['day']}")


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO)
    if "--week" in sys.argv:
        clock = ManualClock()
        with Scheduler(clock=clock) as scheduler:
            define(scheduler)
            clock.advance("7 days")
    else:
        scheduler = Scheduler("pipeline.db")
        define(scheduler)
        scheduler.run()
